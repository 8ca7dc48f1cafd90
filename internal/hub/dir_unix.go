//go:build unix

package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

const shortTempDir = "/tmp"

// defaultRuntimeDir avoids the home directory: without cgo, only HOME names it for a user who is not in /etc/passwd.
func defaultRuntimeDir() (string, error) {
	return fmt.Sprintf("%s/tandem-%d", shortTempDir, os.Geteuid()), nil
}

func makePrivate(path string) error { return os.MkdirAll(path, 0o700) }

func checkPrivate(_ string, info fs.FileInfo) error {
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() {
		return fmt.Errorf("belongs to another user (id %d); have it removed", owner)
	}
	if mode := info.Mode().Perm(); mode&0o077 != 0 {
		return fmt.Errorf("is open to other users (mode %04o); run chmod 700 on it", mode)
	}
	return nil
}

// nobodyListens tells a missing or stale socket from one that is busy or forbidden, and so must not be replaced.
func nobodyListens(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTSOCK)
}
