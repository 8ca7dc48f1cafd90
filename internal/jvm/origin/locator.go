// Package origin finds the source file that a JVM's code was compiled from, and tells whether it still matches.
package origin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxRemembered bounds the files whose shape is kept.
const maxRemembered = 2000

// Locator finds the sources of one JVM. It is safe for concurrent use. A method that takes a context may have to
// walk the workspace or scan the class path, so no thread of the program may be waiting for it.
type Locator struct {
	Finder    *source.Finder
	Cache     *source.Cache
	ClassPath *classpath.Index
	JavaHome  string // empty for a JVM on another machine
	Log       logrus.FieldLogger

	mu     sync.Mutex
	chosen map[string]string // by relative name
	files  map[string]*file  // by path
}

// file is what has been read of one version of a file.
type file struct {
	info    os.FileInfo
	text    func() (*source.Text, error)
	imports func() ([]string, error)
}

// Find returns the files that a relative name may mean, the likeliest first. There are several only when the
// class path does not tell them apart.
func (l *Locator) Find(ctx context.Context, relative string) []string {
	if relative == "" {
		return nil
	}
	files := l.Finder.Find(relative)
	chosen := l.Chosen(relative)
	if _, err := os.Stat(chosen); err == nil && (len(files) == 0 || !l.Cache.Holds(chosen)) {
		files = withFirst(chosen, files)
	}
	if files = l.narrow(ctx, relative, files); len(files) == 0 {
		files = l.extract(ctx, relative)
	}
	if len(files) == 1 {
		l.Choose(relative, files[0])
	}
	return files
}

func withFirst(first string, files []string) []string {
	return slices.Insert(slices.DeleteFunc(files, func(other string) bool { return source.Same(first, other) }), 0, first)
}

func (l *Locator) narrow(ctx context.Context, relative string, files []string) []string {
	if len(files) > 1 {
		if entry, ok := l.ClassPath.EntryOf(ctx, relative); ok {
			return source.BuiltInto(entry, files, relative)
		}
	}
	return files
}

func (l *Locator) extract(ctx context.Context, relative string) []string {
	from := func(archives []string) []string {
		for _, archive := range archives {
			copies, err := l.Cache.Extract(archive, relative)
			if err != nil {
				l.Log.WithError(err).Warn("could not extract a source file")
			} else if len(copies) > 0 {
				return copies
			}
		}
		return nil
	}
	if l.Cache == nil {
		return nil
	}
	if files := from(append(l.Finder.Archives(), jdkArchives(l.JavaHome)...)); files != nil {
		return files
	}
	return from(l.ClassPath.SourceArchives(ctx, relative))
}

func jdkArchives(home string) []string {
	switch {
	case home == "":
		return nil
	case filepath.Base(home) == "jre": // the home of JDK 8 is the JRE inside it
		return []string{filepath.Join(filepath.Dir(home), "src.zip")}
	}
	return []string{filepath.Join(home, "lib", "src.zip"), filepath.Join(home, "src.zip")}
}

// Rivals returns the other files that a file's classes may come from. If the class path rules the file itself out,
// runs is false.
func (l *Locator) Rivals(ctx context.Context, path, relative string) (rivals []string, runs bool) {
	if l.Cache.Holds(path) {
		return nil, true
	}
	files := l.narrow(ctx, relative, withFirst(path, l.Finder.Find(relative)))
	if files[0] == path {
		return files[1:], true
	}
	return files, false
}

// Choose makes a file the one that a relative name means, unless the class path says otherwise.
func (l *Locator) Choose(relative, path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.chosen == nil {
		l.chosen = map[string]string{}
	}
	l.chosen[relative] = path
}

// Chosen returns the file that has been found or chosen for a relative name so far, or "".
func (l *Locator) Chosen(relative string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.chosen[relative]
}

// Imports returns the imports of a file, or nil if it cannot be read.
func (l *Locator) Imports(path string) []string {
	known := l.file(path)
	if known == nil {
		return nil
	}
	imports, _ := known.imports()
	return imports
}

// Text returns the shape of a file, or nil if it cannot be read.
func (l *Locator) Text(path string) *source.Text {
	known := l.file(path)
	if known == nil {
		return nil
	}
	text, _ := known.text()
	return text
}

func (l *Locator) file(path string) *file {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.files[path]; known != nil && known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime()) {
		return known
	}
	if l.files == nil || len(l.files) >= maxRemembered {
		l.files = map[string]*file{}
	}
	l.files[path] = &file{
		info:    info,
		text:    sync.OnceValues(func() (*source.Text, error) { return source.Read(path) }),
		imports: sync.OnceValues(func() ([]string, error) { return source.Imports(path) }),
	}
	return l.files[path]
}

// Stale says how a file contradicts some classes that were compiled from it, and what to do; or it returns "".
func (l *Locator) Stale(path, relative string, classes ...Code) string {
	text := l.Text(path)
	if text == nil {
		return ""
	}
	advice := "build it, then restart or reload classes"
	if l.Cache.Holds(path) {
		advice = "its archive is of another version"
	}
	for _, code := range classes {
		if problem := code.Mismatch(relative, text); problem != "" {
			return fmt.Sprintf("%s does not match the class %s: %s; %s", filepath.Base(path), code.Class, problem, advice)
		}
	}
	return ""
}

// Best picks among the files that Find gave, by which of them the classes match.
func (l *Locator) Best(files []string, relative string, classes ...Code) target.File {
	matching := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return l.Stale(path, relative, classes...) != "" })
	switch {
	case len(files) == 0:
		return target.File{}
	case len(matching) == 0:
		return target.File{Path: files[0], Stale: true, Doubt: l.Stale(files[0], relative, classes...)}
	case len(matching) == 1:
		return target.File{Path: matching[0]}
	}
	return target.File{Path: matching[0], Doubt: fmt.Sprintf("the class may come from %s instead; the class path does not tell", matching[1])}
}
