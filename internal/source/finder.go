// Package source finds and reads source files.
package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"
)

// After a walk, a root rests for minRest, or for restPerWalk times as long as the walk took if that is more.
const (
	minRest     = 3 * time.Second
	restPerWalk = 30
)

// conventionalFolders are where Maven, Gradle and plain projects keep packages.
var conventionalFolders = []string{".", "src/main/java", "src/main/kotlin", "src/test/java", "src/test/kotlin", "src"}

// Finder finds files under some folders. It is safe for concurrent use.
type Finder struct {
	roots    []*root
	archives []string
	now      func() time.Time
}

// NewFinder returns a Finder in which earlier roots win. It reads nothing yet. Roots may be archives too.
func NewFinder(roots ...string) *Finder {
	f := &Finder{now: time.Now}
	for _, dir := range roots {
		if dir == "" {
			continue
		}
		dir = filepath.Clean(dir)
		if isArchive(dir) {
			f.archives = append(f.archives, dir)
		} else if !slices.ContainsFunc(f.roots, func(r *root) bool { return r.dir == dir }) {
			f.roots = append(f.roots, &root{dir: dir})
		}
	}
	return f
}

// Archives returns the roots that are archives, which are for a Cache to read.
func (f *Finder) Archives() []string { return slices.Clone(f.archives) }

// Find maps a package-relative name, such as "demo/Vals.java", to files: the likeliest first, and each once.
// A Java or Kotlin file matches by the package that it declares, wherever it is; any other by its path.
func (f *Finder) Find(relative string) []string {
	want, ok := newWanted(relative)
	if !ok {
		return nil
	}
	found := f.find(want)
	if len(found) > 0 || want.inJDK() {
		return found
	}
	for _, root := range f.roots {
		root.refresh(f.now)
	}
	return f.find(want)
}

// Walk indexes the roots, if that has not been done.
func (f *Finder) Walk() {
	for _, root := range f.roots {
		root.current(f.now)
	}
}

// Has is a Find that, after Walk, never waits for another, and so misses files that are newer.
func (f *Finder) Has(relative string) bool {
	want, ok := newWanted(relative)
	return ok && slices.ContainsFunc(f.roots, func(root *root) bool { return len(root.current(f.now).find(want)) > 0 })
}

func (f *Finder) find(want wanted) (found []string) {
	for _, root := range f.roots {
		var paths []string
		for _, folder := range conventionalFolders { // found even where the index does not go
			paths = append(paths, filepath.Join(root.dir, folder, want.relative))
		}
		for _, path := range append(paths, root.current(f.now).find(want)...) {
			if want.is(path) && !slices.ContainsFunc(found, func(known string) bool { return Same(known, path) }) {
				found = append(found, path)
			}
		}
	}
	return found
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// Match lists the files under the roots whose path ends with name, in whole segments:
// by root, and then shallowest first.
func (f *Finder) Match(name string) []string {
	name = filepath.Clean(strings.ReplaceAll(name, `\`, "/"))
	var matches []string
	seen := map[string]bool{} // roots may overlap, and links lead to files that have a path of their own
	for _, root := range f.roots {
		root.refresh(f.now)
		paths := root.current(f.now).paths(filepath.Base(name))
		if filepath.IsLocal(name) { // found even where the index does not go
			paths = slices.Insert(paths, 0, filepath.Join(root.dir, name))
		}
		for _, path := range paths {
			if !endsWith(path, name) || !isFile(path) {
				continue
			}
			if resolved := Real(path); !seen[resolved] {
				seen[resolved] = true
				matches = append(matches, path)
			}
		}
	}
	return matches
}

// root is a folder with its lazy index. Callers wait for the first walk; during a later one they use the old index.
type root struct {
	dir   string
	first sync.Once
	index atomic.Pointer[index]
	due   atomic.Pointer[time.Time] // of the next walk; nil before the first and during each
}

func (r *root) current(now func() time.Time) *index {
	r.first.Do(func() { r.rebuild(now) })
	return r.index.Load()
}

// refresh walks again if that is due.
func (r *root) refresh(now func() time.Time) {
	if due := r.due.Load(); due != nil && !now().Before(*due) && r.due.CompareAndSwap(due, nil) {
		r.rebuild(now)
	}
}

func (r *root) rebuild(now func() time.Time) {
	start := now()
	r.index.Store(walk(r.dir))
	end := now()
	r.due.Store(new(end.Add(max(minRest, restPerWalk*end.Sub(start)))))
}

// wanted is a file as a class names it.
type wanted struct {
	relative string
	pkg      string
}

// newWanted refuses names that leave a root, since they come from the debugged program.
func newWanted(relative string) (wanted, bool) {
	want := wanted{relative: filepath.Clean(relative)}
	if dir := filepath.Dir(want.relative); dir != "." {
		want.pkg = strings.ReplaceAll(dir, string(filepath.Separator), ".")
	}
	return want, filepath.IsLocal(relative)
}

func (w wanted) declaresPackage() bool {
	return filepath.Ext(w.relative) == ".java" || IsKotlin(w.relative)
}

// is says whether a file of the right base name is the wanted one.
func (w wanted) is(path string) bool {
	if !w.declaresPackage() {
		return endsWith(path, w.relative) && isFile(path)
	}
	name, err := Package(path)
	return err == nil && name == w.pkg
}

// inJDK is true of the misses that nearly every stack has, and that no new walk will cure.
func (w wanted) inJDK() bool {
	top, _, _ := strings.Cut(w.pkg, ".")
	return top == "java" || top == "jdk" || top == "sun"
}

func endsWith(path, name string) bool {
	path, name = norm.NFC.String(path), norm.NFC.String(name)
	return path == name || strings.HasSuffix(path, string(filepath.Separator)+name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
