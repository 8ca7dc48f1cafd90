package javacmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/source"
)

// converted is UTF-8 copies of the sources that javac cannot take as they are: it reads all files in one encoding,
// and refuses a byte order mark. A copy has the name and the lines of its original.
type converted struct {
	dir        string
	copies     map[string]string // by original
	unreadable map[string]error  // by copy
}

// convert copies those of the files, all under root, that need it.
func (b *builder) convert(root string, files []string) (c converted, err error) {
	c = converted{copies: map[string]string{}, unreadable: map[string]error{}}
	if c.dir, err = b.scratch.Path("sources"); err != nil {
		return c, err
	}
	for _, file := range files {
		content, err := source.Load(file)
		if err != nil || !content.Converted { // javac says best what is wrong with a file, if it needs it
			continue
		}
		to := filepath.Join(c.dir, strings.TrimPrefix(file, root))
		if c.copies[file] = to; content.Unreadable != nil {
			// The program would run with wrong text. This stops javac, but only if it needs the file.
			c.unreadable[to], content.Text = content.Unreadable, "#"
		}
		if err = os.MkdirAll(filepath.Dir(to), 0o700); err == nil {
			err = os.WriteFile(to, []byte(content.Text), 0o600)
		}
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c converted) replace(files []string) []string {
	files = slices.Clone(files)
	for i, file := range files {
		if to, ok := c.copies[file]; ok {
			files[i] = to
		}
	}
	return files
}

// explain gives the true cause of a failure that an unreadable file led to.
func (c converted) explain(failure error) error {
	for path, cause := range c.unreadable {
		if strings.Contains(failure.Error(), path) {
			return cause
		}
	}
	return failure
}
