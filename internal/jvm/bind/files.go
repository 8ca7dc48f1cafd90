package bind

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/source"
)

// fileSelector picks the classes that were compiled from a file. A class records only its file's name,
// so the package tells files of one name apart.
type fileSelector struct {
	name         string
	folder       string // with slashes
	packageName  string
	packageKnown bool
}

func newFileSelector(file string) *fileSelector {
	slashed := strings.ReplaceAll(file, `\`, "/")
	selector := &fileSelector{name: path.Base(slashed), folder: path.Dir(slashed)}
	if filepath.IsAbs(file) {
		declared, err := source.Package(file)
		selector.packageName, selector.packageKnown = declared, err == nil
	}
	return selector
}

// mayHold judges by a class's name alone. For a file that cannot be read, its folders stand in for its package.
func (s *fileSelector) mayHold(className string) bool {
	if s.packageKnown {
		return mirror.PackageOf(className) == s.packageName
	}
	folders := "/" + strings.ReplaceAll(mirror.PackageOf(className), ".", "/")
	return s.folder == "." || folders == "/" || strings.HasSuffix("/"+s.folder, folders) || strings.HasSuffix(folders, "/"+s.folder)
}

// stem is the name that the file's main class has, as a rule.
func (s *fileSelector) stem() string { return strings.TrimSuffix(s.name, path.Ext(s.name)) }

// Source returns a class's source file relative to its root, or "".
func Source(r *mirror.Reader, class *mirror.Class) (string, error) {
	file, err := r.SourceFile(class)
	if file == "" || class.Package() == "" {
		return file, err
	}
	return strings.ReplaceAll(class.Package(), ".", "/") + "/" + file, err
}
