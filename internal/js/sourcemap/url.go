package sourcemap

import (
	"net/url"
	"path/filepath"
	"strings"
)

// FileURL returns the file URL of an absolute path.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// FilePath returns the path that a file URL or an absolute path names. A file on another host has none.
func FilePath(address string) (string, bool) {
	path := address
	if scheme(address) == "file" {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host != "" && parsed.Host != "localhost" {
			return "", false
		}
		path = filepath.FromSlash(parsed.Path)
		if len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	}
	if !filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "//") {
		return "", false
	}
	return filepath.Clean(path), true
}

// scheme returns a URL's scheme in lower case, or "". One letter is a drive.
func scheme(address string) string {
	for i, c := range address {
		switch {
		case c == ':' && i > 1:
			return strings.ToLower(address[:i])
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i == 0 || !strings.ContainsRune("0123456789+-.", c):
			return ""
		}
	}
	return ""
}

func isWeb(address string) bool { return scheme(address) == "http" || scheme(address) == "https" }

// isAbsolute reports whether a name stands without a sourceRoot.
func isAbsolute(name string) bool { return scheme(name) != "" || filepath.VolumeName(name) != "" }

func asURL(address string) string {
	if filepath.IsAbs(address) {
		return FileURL(address)
	}
	return address
}

// resolve returns the URL of a name in the document at base.
func resolve(base, name string) string {
	if scheme(name) != "" {
		return name
	}
	if filepath.VolumeName(name) != "" {
		return FileURL(name)
	}
	from, err := url.Parse(base)
	if err != nil || from.Scheme == "" || from.Opaque != "" {
		return name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	relative, err := url.Parse(name)
	if err != nil {
		relative = &url.URL{Path: name}
	}
	return from.ResolveReference(relative).String()
}

// spellings returns the local paths that a name may mean. It should be a URL, but many tools write a path as it is,
// with any "%", "#" or "?" in it.
func spellings(base, name string) (paths []string) {
	if path, ok := FilePath(resolve(base, name)); ok && scheme(resolve(base, name)) == "file" {
		paths = append(paths, path)
	}
	if from, ok := FilePath(base); ok && scheme(name) == "" && strings.ContainsAny(name, "%#?") {
		if path, ok := FilePath(name); ok {
			return append(paths, path)
		}
		paths = append(paths, filepath.Join(filepath.Dir(from), name))
	}
	return paths
}
