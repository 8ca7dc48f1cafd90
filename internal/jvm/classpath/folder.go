package classpath

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// A class path of "." can be a whole home directory, so the listing of one folder stops at either limit.
const (
	maxFolderEntries = 100_000
	maxFolderTime    = 2 * time.Second
)

// folder is a directory on the class path.
type folder string

// names goes breadth first, so a cut listing still has the classes near the top.
func (f folder) names(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, maxFolderTime)
	defer cancel()
	var names []string
	budget := maxFolderEntries
	for queue := []string{""}; len(queue) > 0 && budget > 0 && ctx.Err() == nil; queue = queue[1:] {
		entries := readDir(filepath.Join(string(f), queue[0]), budget)
		budget -= len(entries)
		var here []string
		for _, entry := range entries {
			relative := path.Join(queue[0], entry.Name())
			if entry.IsDir() {
				if !strings.Contains(entry.Name(), ".") && entry.Name() != "node_modules" && relative != "META-INF" {
					queue = append(queue, relative)
				}
			} else if name, ok := className(relative); ok {
				here = append(here, name)
			}
		}
		if f.holdsAny(here) {
			names = append(names, here...)
		}
	}
	return names
}

// holdsAny samples the classes of one directory. Under ".", target/classes/demo/A.class is
// not the class target.classes.demo.A, and the JVM cannot load it.
func (f folder) holdsAny(names []string) bool {
	const samples = 3
	for _, name := range names[:min(len(names), samples)] {
		if _, ok := load(f, name); ok {
			return true
		}
	}
	return false
}

func (f folder) inPackage(pkg string) (names []string) {
	dir := strings.ReplaceAll(pkg, ".", "/")
	for _, entry := range readDir(filepath.Join(string(f), dir), maxFolderEntries) {
		if name, ok := className(path.Join(dir, entry.Name())); ok {
			names = append(names, name)
		}
	}
	return names
}

func (f folder) location() string { return string(f) }

func (f folder) read(name string) ([]byte, error) {
	file := filepath.Join(string(f), strings.ReplaceAll(name, ".", "/")+".class")
	if err := checkRegular(file); err != nil {
		return nil, err
	}
	return readBounded(os.Open(file))
}

// readDir returns up to limit entries; a directory that cannot be read has none.
func readDir(dir string, limit int) []fs.DirEntry {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(limit)
	return entries
}
