package source

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxFolderEntries bounds the search of one folder for a name in another Unicode form.
const maxFolderEntries = 10_000

// Resolve returns the absolute path that someone means who writes a path, of which a relative one starts at base.
// A path that exists as written stays so. Any other may be a file URI, have Windows' backslashes, or differ from
// the disk in how its accented letters are composed.
func Resolve(base, written string) string {
	join := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(base, path)
	}
	written = fromURI(written, runtime.GOOS == "windows")
	if path := join(written); exists(path) {
		return path
	}
	if runtime.GOOS != "windows" {
		written = strings.ReplaceAll(written, `\`, "/")
	}
	return onDisk(join(written))
}

// CheckLocal refuses a path with a drive or a share on a system that has neither.
func CheckLocal(written string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	path := fromURI(written, true)
	if hasDrive(path) || strings.HasPrefix(path, `\\`) {
		return fmt.Errorf("%.200s is a Windows path, and Tandem runs on %s; give a path of this machine, or a relative one", written, runtime.GOOS)
	}
	return nil
}

func hasDrive(path string) bool {
	return len(path) > 2 && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z' && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

// IsURI reports whether a path is written as a file URI.
func IsURI(written string) bool { return strings.HasPrefix(strings.ToLower(written), "file:/") }

// fromURI leaves all but a file URI as it is. It takes # and ? for parts of a name, since those who write a URI
// by hand do not escape them, and no file has a fragment or a query.
func fromURI(text string, windows bool) string {
	if !IsURI(text) {
		return text
	}
	_, path, _ := strings.Cut(text, ":")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if rest, hasHost := strings.CutPrefix(path, "//"); hasHost {
		if host, below, _ := strings.Cut(rest, "/"); host == "" || strings.EqualFold(host, "localhost") {
			path = "/" + below
		} else if hasDrive(rest) {
			path = "/" + rest
		}
	}
	if !windows {
		return path
	}
	if hasDrive(path[1:]) {
		path = path[1:]
	}
	return strings.ReplaceAll(path, "/", `\`)
}

// onDisk spells each name of a path as its folder does. A keyboard gives "é" as one code point, and files that come
// from macOS often have two.
func onDisk(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path || exists(path) {
		return path
	}
	parent = onDisk(parent)
	if composed := norm.NFC.String(name); composed != norm.NFD.String(name) && !exists(filepath.Join(parent, name)) {
		for _, entry := range readDir(parent, maxFolderEntries) {
			if norm.NFC.String(entry.Name()) == composed {
				return filepath.Join(parent, entry.Name())
			}
		}
	}
	return filepath.Join(parent, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
