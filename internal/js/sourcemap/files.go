package sourcemap

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/source"
)

// Path returns the file on disk that a source is, or "". The roots are folders that a bundler or a server may have
// run in. Where several files could be meant, one with the compiled text wins.
func (m *Map) Path(index int, roots ...string) string {
	s := m.Sources[index]
	named, guessed := m.candidates(s, roots)
	named = slices.DeleteFunc(named, func(path string) bool { return !isFile(path) })
	if len(named) == 1 && !s.isDerived() || len(named) > 0 && s.Content == nil {
		return named[0]
	}
	if i := slices.IndexFunc(slices.Concat(named, guessed), s.isTextOf); i >= 0 && (i < len(named) || len(named) == 0) {
		return slices.Concat(named, guessed)[i]
	}
	if len(named) == 0 || s.isDerived() {
		return ""
	}
	return named[0]
}

// Find returns the indexes of the sources that are a file.
func (m *Map) Find(file string, roots ...string) (indexes []int) {
	resolved := source.Real(file)
	for i, s := range m.Sources {
		if !s.mayBeNamed(filepath.Base(file)) && !s.mayBeNamed(filepath.Base(resolved)) {
			continue
		}
		found := m.Path(i, roots...)
		if found != "" && source.Same(found, file) {
			indexes = append(indexes, i)
			continue
		}
		// The project may lie in a folder below the roots, as in a repository of many packages.
		below := strings.HasSuffix(filepath.ToSlash(file), path.Clean("/"+s.inProject()))
		if scheme(s.URL) != "file" && below && s.isTextOf(file) && (found == "" || !s.isTextOf(found)) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Text returns a source's text without a byte order mark: the map's own copy, or else the file that it names.
func (m *Map) Text(index int) (string, bool) {
	if content := m.Sources[index].Content; content != nil {
		return strings.TrimPrefix(*content, byteOrderMark), true
	}
	text, err := readFile(m.Path(index))
	return strings.TrimPrefix(string(text), byteOrderMark), err == nil
}

// Stale reports whether a source was compiled from another text than the given one. A map without the text cannot tell.
func (m *Map) Stale(index int, onDisk []byte) bool {
	content := m.Sources[index].Content
	return content != nil && normalized(*content) != normalized(string(onDisk))
}

func normalized(text string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n"), "\n")
}

// candidates returns the paths that a source's name leads to, and those that count only if they have its text.
func (m *Map) candidates(s Source, roots []string) (named, guessed []string) {
	if s.Name == "" {
		return nil, nil
	}
	inProject := s.inProject()
	if scheme(s.URL) == "file" {
		named = spellings(m.base, s.Name)
	} else {
		// Vite serves files outside its root below /@fs, and some tools write a whole path after their scheme.
		absolute, outside := strings.CutPrefix(inProject, "@fs/")
		if file, ok := FilePath(FileURL(absolute)); ok && outside {
			return []string{file}, nil
		} else if ok {
			guessed = append(guessed, file)
		}
		for _, root := range slices.Concat(m.enclosingFolders(), roots) {
			if file := filepath.Join(root, inProject); root != "" && !slices.Contains(named, file) {
				named = append(named, file)
			}
		}
	}
	// It may have been built in another folder, or on another machine.
	const deepest = 32
	parts := strings.Split(inProject, "/")
	for parts = parts[max(len(parts)-deepest, 0):]; len(parts) > 0; parts = parts[1:] {
		for _, root := range roots {
			guessed = append(guessed, filepath.Join(root, filepath.Join(parts...)))
		}
	}
	return named, guessed
}

// enclosingFolders returns the folders around a local map, innermost first, up to that of its package.
func (m *Map) enclosingFolders() (folders []string) {
	file, ok := FilePath(m.base)
	for ; ok && file != filepath.Dir(file); file = filepath.Dir(file) {
		folders = append(folders, filepath.Dir(file))
		if isFile(filepath.Join(filepath.Dir(file), "package.json")) {
			break
		}
	}
	return folders
}

// inProject returns a source's path without scheme, host or webpack's namespace and layer, and without a query.
func (s Source) inProject() string {
	name, _, _ := strings.Cut(s.URL, "?")
	if prefix := scheme(name); prefix != "" {
		name = name[len(prefix)+1:]
		if _, relative, ok := strings.Cut(name, "/./"); ok {
			name = relative
		} else if rest, ok := strings.CutPrefix(name, "//"); ok {
			_, name, _ = strings.Cut(rest, "/")
		}
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.TrimLeft(strings.TrimPrefix(name, "[project]"), "/")
}

// isDerived reports whether the source may be a loader's output, which is named as its file is, with a query.
func (s Source) isDerived() bool { return strings.Contains(s.Name, "?") }

func (s Source) mayBeNamed(base string) bool {
	return strings.EqualFold(path.Base(s.inProject()), base) || path.Base(s.Name) == base
}

func (s Source) isTextOf(file string) bool {
	if s.Content == nil {
		return false
	}
	text, err := readFile(file)
	return err == nil && normalized(string(text)) == normalized(*s.Content)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func firstFile(paths []string) string {
	if i := slices.IndexFunc(paths, isFile); i >= 0 {
		return paths[i]
	}
	return ""
}
