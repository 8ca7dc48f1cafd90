package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"
)

// A root can be a whole home directory, so one walk stops at either limit.
const (
	maxWalkEntries = 200_000
	maxWalkTime    = 3 * time.Second
)

// index is the files under one root at one moment.
type index struct {
	folders  map[string][]string // by a file's composed (NFC) base name, shallowest first
	packages sync.Map            // a file's path to the package it declared when first read
}

// walk goes breadth first, so a cut index still has the files near the top.
// Links to folders come last, and only those that lead somewhere new.
func walk(root string) *index {
	type folder struct {
		path   string
		output bool // a build tool's output, of which only generated sources are not copies
	}
	found := &index{folders: map[string][]string{}}
	budget, deadline := maxWalkEntries, time.Now().Add(maxWalkTime)
	queue, walked := []folder{{path: root}}, []string{Real(root)}
	var links []string
	for len(queue)+len(links) > 0 && budget > 0 && time.Now().Before(deadline) {
		if len(queue) == 0 {
			target := Real(links[0])
			if !slices.ContainsFunc(walked, func(known string) bool { return Within(known, target) || Within(target, known) }) {
				queue, walked = append(queue, folder{path: links[0]}), append(walked, target)
			}
			links = links[1:]
			continue
		}
		dir := queue[0]
		queue = queue[1:]
		entries := readDir(dir.path, budget)
		budget -= len(entries)
		for _, entry := range entries {
			name := entry.Name()
			switch {
			case dir.output && !strings.HasPrefix(name, "generated"):
			case entry.Type()&fs.ModeSymlink != 0 && isFolder(filepath.Join(dir.path, name)):
				// Bazel links its output into the workspace.
				if maySearch(name) && !strings.HasPrefix(name, "bazel-") && !isBuildOutput(name, entries) {
					links = append(links, filepath.Join(dir.path, name))
				}
			case !entry.IsDir():
				if filepath.Ext(name) != ".class" {
					name = norm.NFC.String(name)
					found.folders[name] = append(found.folders[name], dir.path)
				}
			case maySearch(name):
				queue = append(queue, folder{filepath.Join(dir.path, name), isBuildOutput(name, entries)})
			}
		}
	}
	return found
}

func maySearch(folder string) bool {
	return !strings.HasPrefix(folder, ".") && folder != "node_modules"
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isBuildOutput judges a folder by its neighbours, since "build" and "target" are also names of packages.
func isBuildOutput(name string, siblings []fs.DirEntry) bool {
	var signs []string
	switch name {
	case "target", "build", "out":
		signs = []string{"src", "pom.xml", "build.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", ".idea"}
	case "bin":
		signs = []string{".classpath"}
	default:
		return false
	}
	return slices.ContainsFunc(siblings, func(entry fs.DirEntry) bool { return slices.Contains(signs, entry.Name()) })
}

// readDir returns up to limit entries, by name; a directory that cannot be read has none.
func readDir(dir string, limit int) []fs.DirEntry {
	// The dot makes the open fail, not block, when a root is a pipe.
	file, err := os.Open(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(limit)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// paths lists the files of that base name.
func (x *index) paths(base string) []string {
	var paths []string
	base = norm.NFC.String(base)
	for _, folder := range x.folders[base] {
		path := filepath.Join(folder, base)
		if base != norm.NFD.String(base) {
			path = onDisk(path)
		}
		paths = append(paths, path)
	}
	return paths
}

// find lists the files that may be the wanted one, first those whose folder spells their package.
func (x *index) find(want wanted) (found []string) {
	paths := x.paths(filepath.Base(want.relative))
	for _, inPlace := range []bool{true, false} {
		for _, path := range paths {
			if endsWith(path, want.relative) == inPlace && x.mayBe(path, want) {
				found = append(found, path)
			}
		}
	}
	return found
}

// mayBe spares a miss from reading every namesake again.
func (x *index) mayBe(path string, want wanted) bool {
	if !want.declaresPackage() {
		return endsWith(path, want.relative)
	}
	name, ok := x.packages.Load(path)
	if !ok {
		name, _ = Package(path)
		x.packages.Store(path, name)
	}
	return name == want.pkg
}
