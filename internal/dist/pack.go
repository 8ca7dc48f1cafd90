package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const checksumFile = "SHA256SUMS"

// packAll replaces the packages in dir, and leaves its other files alone.
func (r release) packAll(platforms []platform, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The checksums go first and come last, so that a run which failed half way does not look complete.
	for _, name := range append([]string{checksumFile}, packagesIn(dir)...) {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for _, p := range platforms {
		fmt.Printf("tandem %s for %s\n", r.version, p)
		program, err := r.build(p)
		if err != nil {
			return err
		}
		if err := r.packArchive(program, dir); err != nil {
			return err
		}
		if err := r.packNPMBinary(program, dir); err != nil {
			return err
		}
		if err := r.packExtension(program, filepath.Join(dir, r.baseName(p)+".vsix")); err != nil {
			return err
		}
	}
	if err := r.packNPMLauncher(dir); err != nil {
		return err
	}
	return writeChecksums(dir)
}

func (r release) baseName(p platform) string {
	return fmt.Sprintf("tandem_%s_%s_%s", r.version, p.system, p.arch)
}

func (r release) packArchive(p program, dir string) error {
	name, extension := r.baseName(p.platform), ".tar.gz"
	if p.platform.system == "windows" {
		extension = ".zip"
	}
	return writeArchive(filepath.Join(dir, name+extension), name, r.time, p.binary, p.licence, p.notices)
}

func (r release) packExtension(p program, out string) error {
	dir, err := os.MkdirTemp("", "tandem-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, f := range []file{p.binary, p.notices} {
		if err := os.WriteFile(filepath.Join(dir, f.name), f.data, f.mode); err != nil {
			return err
		}
	}
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	// A zip file holds local times.
	env := []string{fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix()), "TZ=UTC"}
	_, err = output(filepath.Join(r.root, "vscode-extension"), env, "node", "scripts/package.mjs",
		"--target", p.platform.target(), "--version", r.version, "--out", out,
		"--binary", filepath.Join(dir, p.binary.name), "--notices", filepath.Join(dir, p.notices.name))
	return err
}

// packagesIn lists, in order, the files of any version that packAll makes.
func packagesIn(dir string) []string {
	var names []string
	entries, _ := os.ReadDir(dir) // writing there reports a folder that cannot be used
	for _, entry := range entries {
		matches := func(pattern string) bool { ok, _ := filepath.Match(pattern, entry.Name()); return ok }
		if !entry.IsDir() && slices.ContainsFunc([]string{"tandem_*.tar.gz", "tandem_*.zip", "tandem_*.vsix", npmName + "-*.tgz"}, matches) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func writeChecksums(dir string) error {
	var sums bytes.Buffer
	for _, name := range packagesIn(dir) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(dir, checksumFile), sums.Bytes(), 0o644)
}
