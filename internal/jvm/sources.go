package jvm

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/jdwp"
)

// readPaths learns where a JVM on this machine takes its classes from. It reads none of those places yet.
func (t *vmTarget) readPaths(r *mirror.Reader) error {
	const homeProperty, modulesProperty = "java.home", "jdk.module.path"
	if !t.local {
		return nil
	}
	var paths jdwp.ClassPaths
	var properties map[string]string
	err := r.All(
		func() (err error) { paths, err = mirror.Await(r, t.vm.Conn.ClassPaths()); return err },
		func() error {
			properties, _ = systemProperties(r, homeProperty, modulesProperty) // without them fewer sources are found
			return nil
		})
	entries := paths.ClassPath
	for _, entry := range filepath.SplitList(properties[modulesProperty]) {
		entries = append(entries, entry, filepath.Join(entry, "*")) // a module, or a folder of them
	}
	t.binder.ClassPath = classpath.New(paths.BaseDir, entries)
	t.binder.Sources.ClassPath, t.binder.Sources.JavaHome = t.binder.ClassPath, properties[homeProperty]
	return err
}

// inBackground starts a goroutine that ends with its work, which the search of a workspace or class path bounds.
func (t *vmTarget) inBackground(work func()) {
	go func() {
		defer t.contain()
		work()
	}()
}

// SourcePaths is part of target.Target.
func (t *vmTarget) SourcePaths(ctx context.Context, relative string) []string {
	return t.binder.Sources.Find(ctx, relative)
}

// CodeLines is part of target.Target.
func (t *vmTarget) CodeLines(ctx context.Context, file string, from, to int) ([]int, error) {
	lines, err := read(ctx, t, func(r *mirror.Reader) ([]int, error) { return t.binder.CodeLines(ctx, r, file) })
	return slices.DeleteFunc(lines, func(line int) bool { return line < from || line > to }), err
}

// importsAtStop is eval.Scope.Imports for a frame that is stopped, and so can wait for its file to be found.
func (t *vmTarget) importsAtStop(ctx context.Context, r *mirror.Reader, frame *mirror.Frame) func() []string {
	return t.imports(r, frame, func(relative string) string {
		return append(t.binder.Sources.Find(ctx, relative), "")[0]
	})
}

// importsInPassing is eval.Scope.Imports for a capture, which waits for no search. Arming has usually found the file.
func (t *vmTarget) importsInPassing(r *mirror.Reader, frame *mirror.Frame) func() []string {
	return t.imports(r, frame, t.binder.Sources.Chosen)
}

func (t *vmTarget) imports(r *mirror.Reader, frame *mirror.Frame, find func(relative string) string) func() []string {
	var known mirror.Cell[[]string]
	return func() []string {
		imports, _ := known.Load(r, func() ([]string, error) {
			at, err := origin.Describe(r, frame.Method.At(frame.Index))
			return t.binder.Sources.Imports(find(at.Source)), err
		})
		return imports
	}
}
