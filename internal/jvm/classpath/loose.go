package classpath

import "context"

// Folders returns the entries that are folders, in order. Only their classes change while a program runs.
func (x *Index) Folders(ctx context.Context) []string {
	var folders []string
	for _, root := range x.roots.get(ctx, x.scan) {
		if path, loose := root.(folder); loose {
			folders = append(folders, string(path))
		}
	}
	return folders
}
