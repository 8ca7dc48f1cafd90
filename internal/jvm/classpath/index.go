// Package classpath finds the classes on a JVM's class path, loaded or not.
package classpath

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
)

// Limits on a class path, with its wildcards and manifests followed. What lies beyond them is left out.
const (
	maxRoots   = 5_000
	maxClasses = 1_000_000
)

// Index is a lazy view of a class path on this machine. It is safe for concurrent use and keeps no file open.
// Entries that are missing or unreadable hold no classes.
type Index struct {
	baseDir string
	entries []string

	roots lazy[[]root]
	names lazy[[]string]
}

// root is one folder or jar.
type root interface {
	names(ctx context.Context) []string
	inPackage(pkg string) []string
	read(name string) ([]byte, error)
	location() string
}

// New returns the index of entries, of which relative ones start at baseDir. It reads nothing yet.
func New(baseDir string, entries []string) *Index {
	return &Index{baseDir: baseDir, entries: slices.Clone(entries)}
}

// Names lists the dotted binary names of the classes, sorted, as they were at the first call.
// The list may be incomplete: when a limit was reached, or ctx ended.
func (x *Index) Names(ctx context.Context) []string {
	return slices.Clone(x.names.get(ctx, func(ctx context.Context) []string {
		var names []string
		for _, root := range x.roots.get(ctx, x.scan) {
			if len(names) >= maxClasses {
				break
			}
			names = append(names, root.names(ctx)...)
		}
		slices.Sort(names)
		return slices.Compact(names)
	}))
}

// Listed reports whether Names would answer at once.
func (x *Index) Listed() bool { return x.names.value.Load() != nil }

// Class reads the class of that dotted binary name from the first entry that has it.
func (x *Index) Class(ctx context.Context, name string) (*classfile.Class, bool) {
	if strings.ContainsAny(name, `/\`) {
		return nil, false
	}
	for _, root := range x.roots.get(ctx, x.scan) {
		if ctx.Err() != nil {
			break
		}
		if class, ok := load(root, name); ok {
			return class, true
		}
	}
	return nil, false
}

func load(from root, name string) (*classfile.Class, bool) {
	data, err := from.read(name)
	if err != nil {
		return nil, false
	}
	class, err := classfile.Parse(data)
	if err != nil || class.Name != name {
		return nil, false
	}
	return class, true
}

// scan puts the roots in the JVM's order: what a manifest adds comes straight after its jar.
func (x *Index) scan(ctx context.Context) []root {
	var pending []string
	for _, entry := range x.entries {
		pending = append(pending, expand(resolve(x.baseDir, entry))...)
	}
	var roots []root
	seen := map[string]bool{}
	for classes := 0; len(pending) > 0 && len(seen) < maxRoots && classes < maxClasses && ctx.Err() == nil; {
		path := pending[0]
		pending = pending[1:]
		// The JVM follows links too, before it resolves a manifest's paths.
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if seen[path] {
			continue
		}
		seen[path] = true
		if info, err := os.Stat(path); err != nil {
			continue
		} else if info.IsDir() {
			roots = append(roots, folder(path))
		} else if jar, linked, err := scanJar(path); err == nil {
			roots = append(roots, jar)
			classes += len(jar.files)
			pending = append(linked, pending...)
		}
	}
	return roots
}

// expand replaces "dir/*" with the jars in dir, in the directory's own order, as the java launcher does.
func expand(path string) []string {
	dir, base := filepath.Split(path)
	if base != "*" {
		return []string{path}
	}
	var jars []string
	for _, entry := range readDir(filepath.Clean(dir), maxFolderEntries) {
		if ext := filepath.Ext(entry.Name()); ext == ".jar" || ext == ".JAR" {
			jars = append(jars, filepath.Join(dir, entry.Name()))
		}
	}
	return jars
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// className names the class in a file, given its slash-separated path below a root.
func className(relative string) (string, bool) {
	name, ok := strings.CutSuffix(relative, ".class")
	if !ok || name == "" || name == "module-info" || strings.Contains(name, ".") || strings.HasPrefix(name, "META-INF/") {
		return "", false
	}
	return strings.ReplaceAll(name, "/", "."), true
}

// lazy keeps the first result that was not cut short by its context. Callers that come at once each
// do the work, so that none waits on another's context.
type lazy[T any] struct{ value atomic.Pointer[T] }

func (l *lazy[T]) get(ctx context.Context, compute func(context.Context) T) T {
	if kept := l.value.Load(); kept != nil {
		return *kept
	}
	value := compute(ctx)
	if ctx.Err() == nil {
		l.value.CompareAndSwap(nil, &value)
	}
	return value
}
