//go:build unix

package hub

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDefaultDirectoryIgnoresTheEnvironment(t *testing.T) {
	t.Setenv(dirVariable, "")
	usual, err := findRuntimeDir()
	check(t, err)
	for _, value := range []string{"", "/elsewhere"} {
		for _, name := range []string{"HOME", "USER", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"} {
			t.Setenv(name, value)
		}
		got, err := findRuntimeDir()
		check(t, err)
		same(t, got, usual)
	}
}

func TestUnsafeDirectoriesAreRefused(t *testing.T) {
	top := t.TempDir()
	path := func(name string) string { return filepath.Join(top, name) }
	for _, name := range []string{"made/safe", "loose"} {
		_, err := openRuntimeDir(path(name))
		check(t, err)
	}
	check(t, os.Chmod(path("loose"), 0o701))
	check(t, os.Symlink(path("made/safe"), path("link")))
	check(t, os.WriteFile(path("file"), nil, 0o600))
	for name, want := range map[string]string{
		"loose": "chmod 700", "link": "is a link", "file": "not a directory", "file/below": "cannot be made",
	} {
		_, err := openRuntimeDir(path(name) + "/")
		contains(t, fmt.Sprint(err), path(name), want, dirVariable)
	}

	// Only root could really give a directory away.
	info, err := os.Lstat(path("made/safe"))
	check(t, err)
	contains(t, fmt.Sprint(checkPrivate("", foreign{info})), "another user")
}

type foreign struct{ fs.FileInfo }

func (foreign) Sys() any { return &syscall.Stat_t{Uid: uint32(os.Geteuid() + 1)} }

func TestLogIsBounded(t *testing.T) {
	dir := runtimeDir(t.TempDir())
	file, err := dir.openLog()
	check(t, err)
	defer file.Close()
	for i, size := range []int{maxLog / 2, maxLog / 3, 2 * maxLog, maxLog / 2, maxLog / 2, 1} {
		_, err := fmt.Fprintf(boundedLog{file}, "entry %d %s\n", i, strings.Repeat("x", size))
		check(t, err)
		newer, _ := os.ReadFile(dir.file(logName))
		older, _ := os.ReadFile(dir.file(logName + ".1"))
		if len(newer) > maxLog || len(older) > maxLog {
			t.Errorf("after entry %d the files have %d and %d bytes", i, len(newer), len(older))
		}
		same(t, strings.Contains(string(newer), fmt.Sprint("entry ", i)), true)
		same(t, strings.Contains(string(older)+string(newer), fmt.Sprint("entry ", max(i-1, 0))), true)
	}
}
