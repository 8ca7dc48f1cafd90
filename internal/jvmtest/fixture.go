package jvmtest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// Fixture is a compiled folder of Java sources.
type Fixture struct {
	JDK     JDK
	Sources string // the source root
	Classes string // shared between tests: read only
}

// startDir is read before a test can change it. Under -trimpath, the binary does not know where its sources are.
var startDir, _ = os.Getwd()

// Root returns the top of the checkout.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("the tests must be started inside the checkout, not in " + startDir)
}

// Compile compiles testdata/NAME (or an absolute folder) with -g, or with the given javac flags instead.
// The result is cached by content, since starting javac costs more than most tests.
func Compile(t testing.TB, jdk JDK, name string, flags ...string) Fixture {
	t.Helper()
	fixture := Fixture{JDK: jdk, Sources: name}
	if !filepath.IsAbs(name) {
		fixture.Sources = filepath.Join(Root(), "testdata", name)
	}
	if len(flags) == 0 {
		flags = []string{"-g"}
	}
	fixture.compile(t, []any{jdk, flags}, func(classes string, files []string) *exec.Cmd {
		args := append([]string{"-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", classes}, flags...)
		return exec.Command(jdk.Tool("javac"), append(args, files...)...)
	})
	return fixture
}

// compile sets Classes. The options are whatever the result depends on besides the files.
func (f *Fixture) compile(t testing.TB, options []any, compiler func(classes string, files []string) *exec.Cmd) {
	t.Helper()
	files := f.files(t)
	key := sha256.New()
	fmt.Fprintln(key, options...)
	for _, file := range files {
		fmt.Fprintln(key, strings.TrimPrefix(file, f.Sources), read(t, file))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	f.Classes = filepath.Join(cache, "tandem-test", fmt.Sprintf("%x", key.Sum(nil)[:12]))
	if err := compileOnce(f.Classes, func(classes string) *exec.Cmd { return compiler(classes, files) }); err != nil {
		t.Fatalf("compiling %s: %v", f.Sources, err)
	}
}

func compileOnce(classes string, compiler func(classes string) *exec.Cmd) error {
	partial := classes + ".partial"
	if err := os.MkdirAll(filepath.Dir(classes), 0o755); err != nil {
		return err
	}
	lock := flock.New(classes + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(classes); err == nil {
		return nil
	}
	if err := os.MkdirAll(partial, 0o755); err != nil {
		return err
	}
	if out, err := compiler(partial).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return os.Rename(partial, classes)
}

// Mark returns the file and line that end with the comment "// NAME". The name must be unique in the fixture.
func (f Fixture) Mark(t testing.TB, name string) (file string, line int) {
	t.Helper()
	marker := regexp.MustCompile(`(//|#) ` + regexp.QuoteMeta(name) + `(:.*)?\s*$`)
	for _, path := range f.files(t) {
		for i, text := range strings.Split(read(t, path), "\n") {
			if !marker.MatchString(text) {
				continue
			}
			if file != "" {
				t.Fatalf("marker %s is at both %s:%d and %s:%d", name, file, line, path, i+1)
			}
			file, line = path, i+1
		}
	}
	if file == "" {
		t.Fatalf("no marker %s under %s", name, f.Sources)
	}
	return file, line
}

// Line is Mark without the file.
func (f Fixture) Line(t testing.TB, name string) int {
	t.Helper()
	_, line := f.Mark(t, name)
	return line
}

func (f Fixture) files(t testing.TB) []string {
	t.Helper()
	var files []string
	err := filepath.WalkDir(f.Sources, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".java") || strings.HasSuffix(path, ".kt") || strings.HasSuffix(path, ".py") {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
