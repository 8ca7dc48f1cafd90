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
	maxListings = 64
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
type listing map[string][]*zip.File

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

// Extract returns copies of an archive's files with a package-relative name: one at most, but for Kotlin, where files
// of one name and package can lie in several folders. The archive's name for an entry never decides where a copy goes.
func (c *Cache) Extract(archive, relative string) (copies []string, err error) {
	want, ok := newWanted(relative)
	if c == nil || !ok || !isFile(archive) {
		return nil, nil
	}
	info, err := os.Stat(archive)
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(fmt.Append(nil, Real(archive), info.Size(), info.ModTime().UnixNano()))
	folder := fmt.Sprintf("%s-%x", filepath.Base(archive), key[:6])
	entries, err := c.list(archive, info.Size(), folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range likely(entries[filepath.Base(want.relative)], want) {
		data, err := readZipped(entry)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s in %s: %w", entry.Name, archive, err)
		}
		if declared, _ := packageIn(entry.Name, data); want.declaresPackage() && declared != want.pkg {
			continue
		}
		path := filepath.Join(c.dir, folder+strings.Repeat("+", len(copies)), want.relative)
		if err := c.keep(path, data); err != nil {
			return nil, err
		}
		if copies = append(copies, path); !IsKotlin(path) {
			break
		}
	}
	return copies, nil
}

func (c *Cache) keep(path string, data []byte) error {
	if isFile(path) {
		return nil
	}
	if c.credit.Add(-int64(len(data))) < 0 {
		c.credit.Store(c.limit / 16)
		c.trim(c.limit - c.limit/16 - int64(len(data)))
	}
	return writeReadOnly(path, data)
}

func (c *Cache) list(archive string, size int64, folder string) (listing, error) {
	c.mu.Lock()
	entries := c.entries[folder]
	c.mu.Unlock()
	if entries != nil {
		return entries, nil
	}
	opened, err := zip.NewReader(reopened(archive), size)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", archive, err)
	}
	entries = listing{}
	for _, file := range opened.File {
		if base := path.Base(file.Name); path.Ext(base) != ".class" {
			entries[base] = append(entries[base], file)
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

// reopened reads a file without keeping it open, which on Windows would keep a build from replacing it.
type reopened string

func (path reopened) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

// likely allows folders above the package, as a modular src.zip has, and for Kotlin any folder at all.
func likely(namesakes []*zip.File, want wanted) []*zip.File {
	var forJVM, others []*zip.File
	for _, file := range namesakes {
		switch {
		case !IsKotlin(file.Name) && !endsWith(filepath.FromSlash(file.Name), want.relative):
		case strings.HasPrefix(file.Name, "jvm"): // a Kotlin library's common file may only declare what this implements
			forJVM = append(forJVM, file)
		default:
			others = append(others, file)
		}
	}
	files := slices.Concat(forJVM, others)
	return files[:min(len(files), maxNamesakes)]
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
