package classpath

import (
	"context"
	"slices"
)

// HasFolders reports whether any entry is a folder. Only the classes of those change while a program runs.
func (x *Index) HasFolders(ctx context.Context) bool {
	return slices.ContainsFunc(x.roots.get(ctx, x.scan), func(r root) bool { _, loose := r.(folder); return loose })
}

// LooseFile returns a class's file if the first entry that has the class is a folder, and otherwise nil.
func (x *Index) LooseFile(ctx context.Context, name string) []byte {
	for _, root := range x.roots.get(ctx, x.scan) {
		if packed, isJar := root.(jar); isJar {
			if _, has := packed.files[name]; has {
				return nil
			}
		} else if file, err := root.read(name); err == nil {
			return file
		}
	}
	return nil
}
