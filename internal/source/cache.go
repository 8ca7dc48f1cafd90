package source

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// maxFileBytes bounds one source file.
	maxFileBytes = 8 << 20
	// maxCacheBytes bounds a cache, which is trimmed whenever a sixteenth of that has been added.
	maxCacheBytes = 128 << 20
	// maxNamesakes bounds the entries that are opened to learn their package.
	maxNamesakes = 50
	// maxListings bounds the archives whose entries are remembered.
	maxListings = 256
)

// Cache is a folder of read-only files taken from archives, so that any editor can open them by a path.
// It is safe for concurrent use, by several processes too. A nil Cache finds nothing.
type Cache struct {
	dir     string
	limit   int64
	credit  atomic.Int64 // the bytes that may be added before the next trim
	mu      sync.Mutex
	entries map[string]listing // by an archive's folder in the cache
}

// listing is an archive's entries by their base names.
type listing map[string][]string

// NewCache returns the cache in a folder, which is made when it is first needed.
func NewCache(dir string) *Cache {
	return &Cache{dir: dir, limit: maxCacheBytes, entries: map[string]listing{}}
}

func isArchive(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".jar" || ext == ".zip"
}

// Holds reports whether a file is one of the cache's.
func (c *Cache) Holds(path string) bool {
	return c != nil && (Within(c.dir, path) || Within(Real(c.dir), path))
}

// Extract returns a copy of an archive's source file, given its package-relative name. That name alone decides
// where the copy goes, never the archive's name for the entry.
func (c *Cache) Extract(archive, relative string) (string, error) {
	want, ok := newWanted(relative)
	if c == nil || !ok {
		return "", fs.ErrNotExist
	}
	info, err := os.Stat(archive)
	if err != nil || !info.Mode().IsRegular() {
		return "", fs.ErrNotExist
	}
	key := sha256.Sum256(fmt.Append(nil, Real(archive), info.Size(), info.ModTime().UnixNano()))
	folder := fmt.Sprintf("%s-%x", filepath.Base(archive), key[:6])
	copied := filepath.Join(c.dir, folder, want.relative)
	if isFile(copied) {
		return copied, nil
	}
	entries, err := c.list(archive, folder)
	if err != nil {
		return "", err
	}
	data, err := readEntry(archive, entries[filepath.Base(want.relative)], want)
	if err != nil {
		return "", err
	}
	if c.credit.Add(-int64(len(data))) < 0 {
		c.credit.Store(c.limit / 16)
		c.trim(c.limit - c.limit/16 - int64(len(data)))
	}
	return copied, writeReadOnly(copied, data)
}

func (c *Cache) list(archive, folder string) (listing, error) {
	c.mu.Lock()
	entries := c.entries[folder]
	c.mu.Unlock()
	if entries != nil {
		return entries, nil
	}
	opened, err := zip.OpenReader(archive)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", archive, err)
	}
	defer opened.Close()
	entries = listing{}
	for _, file := range opened.File {
		if base := path.Base(file.Name); path.Ext(base) != ".class" {
			entries[base] = append(entries[base], file.Name)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) >= maxListings {
		clear(c.entries)
	}
	c.entries[folder] = entries
	return entries, nil
}

// readEntry allows folders above the package, as a modular src.zip has, and for Kotlin any folder at all.
func readEntry(archive string, namesakes []string, want wanted) ([]byte, error) {
	var names []string
	for _, inPlace := range []bool{true, false} {
		for _, name := range namesakes {
			if endsWith(filepath.FromSlash(name), want.relative) == inPlace && (inPlace || IsKotlin(name)) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil, fs.ErrNotExist
	}
	opened, err := zip.OpenReader(archive)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", archive, err)
	}
	defer opened.Close()
	for _, name := range names[:min(len(names), maxNamesakes)] {
		at := slices.IndexFunc(opened.File, func(file *zip.File) bool { return file.Name == name })
		if at < 0 {
			continue
		}
		data, err := readZipped(opened.File[at])
		if err != nil {
			return nil, fmt.Errorf("cannot read %s in %s: %w", name, archive, err)
		}
		if declared, _ := packageIn(name, data); !want.declaresPackage() || declared == want.pkg {
			return data, nil
		}
	}
	return nil, fs.ErrNotExist
}

func readZipped(file *zip.File) ([]byte, error) {
	if file.UncompressedSize64 > maxFileBytes { // the reader fails on an entry that is longer than it claims
		return nil, fmt.Errorf("it is larger than %d MB", maxFileBytes>>20)
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

func writeReadOnly(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(data)
	if err = errors.Join(err, partial.Chmod(0o400), partial.Close()); err != nil {
		return err
	}
	// Windows does not replace a read-only file, which another caller may have written meanwhile.
	if err := os.Rename(partial.Name(), path); err != nil && !isFile(path) {
		return err
	}
	return nil
}

// trim removes the oldest files until the rest fit. One that is wanted again is extracted again.
func (c *Cache) trim(limit int64) {
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	var total int64
	_ = filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files, total = append(files, file{path, info}), total+info.Size()
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return a.ModTime().Compare(b.ModTime()) })
	for ; total > limit && len(files) > 0; files = files[1:] {
		total -= files[0].Size()
		for path := files[0].path; path != filepath.Clean(c.dir) && os.Remove(path) == nil; { // and the folders that this empties
			path = filepath.Dir(path)
		}
	}
}
