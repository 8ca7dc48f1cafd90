package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The install tests make only this machine's packages, which are never zip files.
func TestWindowsArchive(t *testing.T) {
	r := release{version: "1.2.0", time: time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC)}
	windows := platform{"windows", "amd64"}
	p := program{windows, file{windows.executable(), 0o755, []byte("MZ")}, file{"LICENSE", 0o644, nil}, file{"NOTICES", 0o644, nil}}
	dir := t.TempDir()
	check(t, r.packArchive(p, dir))
	check(t, r.packNPMBinary(p, dir))
	_, err := os.Stat(filepath.Join(dir, "tandem-debug-win32-x64-1.2.0.tgz"))
	check(t, err)

	archive, err := zip.OpenReader(filepath.Join(dir, "tandem_1.2.0_windows_amd64.zip"))
	check(t, err)
	defer archive.Close()
	binary, err := fs.ReadFile(archive, "tandem_1.2.0_windows_amd64/tandem.exe")
	if err != nil || !bytes.Equal(binary, p.binary.data) || len(archive.File) != 3 {
		t.Errorf("%d files; the program is %q, %v", len(archive.File), binary, err)
	}
	for _, entry := range archive.File {
		if !entry.Modified.Equal(r.time) {
			t.Errorf("%s has the time %v, not the commit's", entry.Name, entry.Modified)
		}
	}
}
