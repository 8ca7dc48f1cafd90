package python

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxSearchedFiles bounds the search of the workspace for a class.
const maxSearchedFiles = 20_000

var standardLibrary = regexp.MustCompile(`^<frozen |/lib(64)?/python3[\d.]*t?/|\\Lib\\`)

func isStandard(file string) bool {
	return standardLibrary.MatchString(file) && !strings.Contains(file, "-packages")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Locate is part of record.Context.
func (t *debuggee) Locate(frame record.Frame) target.Location {
	file := cmp.Or(t.localPath(string(frame.File)), string(frame.File))
	if workspace := t.observer.Workspace(); workspace != "" && source.Within(workspace, file) {
		if relative, err := filepath.Rel(workspace, file); err == nil {
			file = relative
		}
	}
	file = filepath.ToSlash(file)
	module := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return target.Location{Class: cmp.Or(string(frame.Class), module), Method: string(frame.Function), Line: frame.Line, Source: file}
}

// localPath returns the file of this machine that one of the program's is, or "". For a program elsewhere, as in a
// container, that is the only one whose path ends most like it.
func (t *debuggee) localPath(remote string) string {
	t.mu.Lock()
	local, known := t.sources[remote]
	t.mu.Unlock()
	if known {
		return local
	}
	if isFile(remote) {
		if local = remote; !source.Within(t.observer.Workspace(), remote) && source.Within(t.observer.Workspace(), source.Real(remote)) {
			local = source.Real(remote)
		}
	} else if t.address != "" && !isStandard(remote) && !strings.Contains(remote, "-packages") {
		finder, _ := t.observer.Sources()
		local = closest(remote, finder.Match(path.Base(filepath.ToSlash(remote))))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources[remote] = local
	return local
}

// closest returns the candidate that shares more of its last segments with a path than any other, or "".
func closest(wanted string, candidates []string) (best string) {
	segments, most := strings.Split(filepath.ToSlash(wanted), "/"), 0
	for _, candidate := range candidates {
		theirs, shared := strings.Split(filepath.ToSlash(candidate), "/"), 0
		for shared < min(len(segments), len(theirs)) && segments[len(segments)-1-shared] == theirs[len(theirs)-1-shared] {
			shared++
		}
		if shared == most {
			best = ""
		} else if shared > most {
			best, most = candidate, shared
		}
	}
	return best
}

// fileOf also tells whether the file has been edited under the program.
func (t *debuggee) fileOf(remote string) target.File {
	file := target.File{Path: t.localPath(remote)}
	if info, err := os.Stat(file.Path); err == nil && !t.born.IsZero() && info.ModTime().After(t.born) {
		file.Stale = true
		file.Doubt = filepath.Base(file.Path) + " was changed after the program started, so its lines may not be those that run; restart the program"
	}
	return file
}

// SourcePaths is part of target.Target.
func (t *debuggee) SourcePaths(_ context.Context, relative string) []string {
	if file := source.Resolve(t.observer.Workspace(), filepath.FromSlash(relative)); isFile(file) {
		return []string{file}
	}
	return nil
}

// CodeLines is part of target.Target.
func (t *debuggee) CodeLines(ctx context.Context, file string, from, to int) ([]int, error) {
	remote, _, err := t.findFile(ctx, target.Place{File: file})
	if err != nil {
		return nil, err
	}
	lines, err := t.probe.CodeLines(ctx, remote)
	return slices.DeleteFunc(lines, func(line int) bool { return line < from || line > to }), err
}

// findFile returns the program's path for a place, and the class in it that the place names, if it names one.
func (t *debuggee) findFile(ctx context.Context, place target.Place) (remote, class string, err error) {
	if place.File == "" {
		return t.findClass(ctx, place)
	}
	found, err := t.control.Locate(ctx, place.File)
	if err != nil {
		return "", "", err
	}
	if len(found) > 0 {
		return source.Real(found[0]), "", nil
	}
	if filepath.IsAbs(place.File) { // the program is elsewhere
		for name := place.File; name != ""; _, name, _ = strings.Cut(filepath.ToSlash(name), "/") {
			if found, err = t.control.Locate(ctx, name); err != nil {
				return "", "", err
			}
			if at := slices.IndexFunc(found, func(remote string) bool { return t.localPath(remote) == place.File }); at >= 0 {
				return found[at], "", nil
			}
		}
	}
	return "", "", noCode(fmt.Sprintf("the program has no file %s, neither loaded nor on sys.path; give its whole path", place.File))
}

// findClass takes Place.Class for a module, then for a class in a module, and last for a class of the workspace.
func (t *debuggee) findClass(ctx context.Context, place target.Place) (remote, class string, err error) {
	finder, _ := t.observer.Sources()
	words := strings.Split(place.Class, ".")
	packageFile := "/__init__.py"
	if place.Method == moduleCode {
		packageFile = "/__main__.py"
	}
	for n := len(words); n >= max(1, len(words)-1); n-- {
		var importable, others []string
		module := strings.Join(words[:n], "/")
		for _, name := range []string{module + packageFile, module + ".py"} {
			found, err := t.control.Locate(ctx, name)
			if err != nil {
				return "", "", err
			}
			importable, others = append(importable, found...), append(others, finder.Match(name)...)
		}
		for _, found := range [][]string{importable, others} {
			if len(found) > 0 {
				return t.only(ctx, place.Class, strings.Join(words[n:], ""), found)
			}
		}
	}
	if found := filesWithClass(ctx, t.observer.Workspace(), place.Class); len(found) > 0 {
		return t.only(ctx, place.Class, place.Class, found)
	}
	return "", "", noCode(fmt.Sprintf("there is no module or class %.80q; give the file", place.Class))
}

// only refuses a name that fits several of the workspace's files. One of those wins over a library's.
func (t *debuggee) only(ctx context.Context, name, class string, files []string) (remote, _ string, err error) {
	ambiguous := &target.AmbiguousError{Name: name}
	chosen := files[0]
	for _, file := range files {
		if at := t.Locate(record.Frame{File: record.Text(file)}); !filepath.IsAbs(filepath.FromSlash(at.Source)) && !strings.Contains(file, "-packages") {
			full := strings.ReplaceAll(strings.TrimSuffix(at.Source, ".py"), "/", ".") + "." + class
			chosen, ambiguous.Candidates = file, append(ambiguous.Candidates, target.Class{Name: strings.TrimSuffix(full, ".")})
		}
	}
	if len(ambiguous.Candidates) > 1 {
		return "", "", ambiguous
	}
	remote, _, err = t.findFile(ctx, target.Place{File: chosen})
	return remote, class, err
}

func filesWithClass(ctx context.Context, workspace, class string) (found []string) {
	declares, err := regexp.Compile(`(?m)^[ \t]*class[ \t]+` + regexp.QuoteMeta(class) + `\b`)
	if err != nil {
		return nil
	}
	left := maxSearchedFiles
	_ = filepath.WalkDir(workspace, func(path string, entry fs.DirEntry, err error) error {
		if left--; left < 0 || ctx.Err() != nil {
			return fs.SkipAll
		}
		switch {
		case err != nil || path == workspace:
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "site-packages"):
			return fs.SkipDir
		case entry.Type().IsRegular() && python.Owns(path):
			if text, _ := os.ReadFile(path); declares.Match(text) {
				found = append(found, path)
			}
		}
		return nil
	})
	return found
}
