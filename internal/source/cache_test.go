package source

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func zipped(t *testing.T, entries ...string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "sources.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	for pair := range slices.Chunk(entries, 2) {
		entry, _ := archive.Create(pair[0])
		fmt.Fprint(entry, pair[1])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func filesUnder(dir string) (count int, bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			info, _ := entry.Info()
			count, bytes = count+1, bytes+info.Size()
		}
		return nil
	})
	return count, bytes
}

func TestExtract(t *testing.T) {
	archive := zipped(t,
		"a/Flat.java", "package a; // flat",
		"other/a/Deep.java", "package other.a; // of another package",
		"java.base/a/Deep.java", "package a; // modular",
		"commonMain/Any.kt", "package a // common",
		"jvmMain/x/Any.kt", "package a // jvm",
		"../../a/Slip.java", "package a; // slips",
		"../Out.txt", "// out")
	top := t.TempDir()
	cache := NewCache(filepath.Join(top, "one", "two"))
	for relative, want := range map[string][]string{
		"a/Flat.java": {"flat"}, "a/Deep.java": {"modular"}, "a/Any.kt": {"jvm", "common"}, "a/Slip.java": {"slips"},
		"../Out.txt": nil, "b/Flat.java": nil, "Flat.java": nil, "": nil,
	} {
		copies, err := cache.Extract(archive, relative)
		var got []string
		for _, path := range copies {
			text, _ := os.ReadFile(path)
			_, comment, _ := strings.Cut(string(text), "// ")
			if got = append(got, comment); !cache.Holds(path) {
				t.Errorf("%s is outside the cache", path)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", relative, got, err, want)
		}
	}
	inside, _ := filesUnder(cache.dir)
	if all, _ := filesUnder(top); all != inside {
		t.Errorf("%d files were written outside the cache", all-inside)
	}
}

func TestExtractRefusesWhatItCannotRead(t *testing.T) {
	cache := NewCache(t.TempDir())
	notZip := filepath.Join(write(t, t.TempDir(), map[string]string{"bad.jar": "text"}), "bad.jar")
	for _, archive := range []string{notZip, zipped(t, "A.java", strings.Repeat(" ", maxFileBytes+1))} {
		if copies, err := cache.Extract(archive, "A.java"); err == nil {
			t.Errorf("%s gave %q and no error", archive, copies)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	cache := NewCache(t.TempDir())
	cache.limit = 16_000
	for range 50 {
		copies, err := cache.Extract(zipped(t, "A.java", strings.Repeat(" ", 900)), "A.java")
		if _, bytes := filesUnder(cache.dir); err != nil || !isFile(copies[0]) || bytes > cache.limit {
			t.Fatalf("the cache has %d bytes after %q (%v)", bytes, copies, err)
		}
	}
	if folders, _ := os.ReadDir(cache.dir); len(folders) > 20 {
		t.Errorf("%d folders are left", len(folders))
	}
}
