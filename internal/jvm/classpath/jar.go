package classpath

import (
	"archive/zip"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// jar is an archive on the class path.
type jar struct {
	path     string
	files    map[string]string   // the entry that holds each class
	packages map[string][]string // the classes of each
	artifact artifact
}

// scanJar lists an archive's classes, and the paths that its manifest adds.
func scanJar(path string) (found jar, linked []string, err error) {
	archive, err := openJar(path)
	if err != nil {
		return jar{}, nil, err
	}
	defer archive.Close()
	found = jar{path: path, files: map[string]string{}, packages: map[string][]string{}}
	for _, file := range archive.File {
		relative, versioned := belowClassRoot(file.Name)
		name, ok := className(relative)
		if !ok {
			if artifact, ok := artifactOf(path, file.Name); ok {
				found.artifact = artifact
			}
			continue
		}
		// The base version of a class wins over its copies for later releases.
		earlier, seen := found.files[name]
		if !seen {
			pkg := packageOf(relative)
			found.packages[pkg] = append(found.packages[pkg], name)
		}
		if _, earlierVersioned := belowClassRoot(earlier); !seen || earlierVersioned && !versioned {
			found.files[name] = file.Name
		}
	}
	attribute, _ := manifestValue(archive, "Class-Path") // the classes are good without it
	return found, linkedPaths(path, attribute), nil
}

// belowClassRoot strips the folders under which Spring Boot, web and multi-release archives keep classes.
func belowClassRoot(entry string) (relative string, versioned bool) {
	for _, root := range []string{"BOOT-INF/classes/", "WEB-INF/classes/"} {
		entry = strings.TrimPrefix(entry, root)
	}
	if rest, ok := strings.CutPrefix(entry, "META-INF/versions/"); ok {
		_, relative, _ = strings.Cut(rest, "/")
		return relative, true
	}
	return entry, false
}

func (j jar) names(context.Context) []string { return slices.Collect(maps.Keys(j.files)) }

func (j jar) inPackage(pkg string) []string { return j.packages[pkg] }

func (j jar) location() string { return j.path }

func (j jar) read(name string) ([]byte, error) {
	entry, ok := j.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	archive, err := openJar(j.path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	at := slices.IndexFunc(archive.File, func(file *zip.File) bool { return file.Name == entry })
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	return readBounded(archive.File[at].Open())
}
