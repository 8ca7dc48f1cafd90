package jvmtest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/shirou/gopsutil/v4/process"
)

const runtimeDirEntry = "TANDEM_RUNTIME_DIR="

// Binary returns the path of cmd/tandem, built from the checkout as it is, with the race detector if the test has it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	if err != nil {
		t.Fatalf("building tandem: %v", err)
	}
	return path
}

// buildBinary keeps one binary for each checkout in the user's cache, since a test process has no moment at which
// to remove one of its own. Go links it again only when it is out of date.
var buildBinary = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	info, _ := debug.ReadBuildInfo()
	race := info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	key := sha256.Sum256(fmt.Append(nil, Root(), race))
	dir := filepath.Join(cache, "tandem-test", fmt.Sprintf("bin-%x", key[:8]))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	name := "tandem"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	built, path := filepath.Join(dir, "new-"+name), filepath.Join(dir, name)
	cmd := exec.Command("go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(race), "-o", built, "./cmd/tandem")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	if err := noteSources(); err != nil {
		return "", err
	}
	return path, publish(built, path)
})

// noteSources looks at the binary's sources, which makes `go test` drop its cached results when one changes.
func noteSources() error {
	cmd := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "./cmd/tandem")
	cmd.Dir = Root()
	dirs, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("listing its packages: %w", err)
	}
	for dir := range strings.Lines(string(dirs)) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return err
		}
	}
	return nil
}

// publish replaces path in one step, as other test processes may be starting it.
func publish(built, path string) error {
	next := path + ".next"
	os.Remove(next)
	defer os.Remove(next) // renaming a link onto the same file leaves both names
	if err := os.Link(built, next); err != nil {
		return err
	}
	return os.Rename(next, path)
}

// Hub returns the environment entries that give Tandem's processes a hub of this test's own; the first is
// TANDEM_RUNTIME_DIR. When the test ends, so does that hub, and the test fails if its log shows a data race or a panic.
func Hub(t testing.TB) (env []string) {
	t.Helper()
	// Not t.TempDir: its path can be too long for a socket, and others may enter it.
	dir, err := os.MkdirTemp("", "hub")
	if err != nil {
		t.Fatal(err)
	}
	// By default the race detector delays each exit by a second.
	env = []string{runtimeDirEntry + dir, "GORACE=atexit_sleep_ms=0"}
	t.Cleanup(func() {
		defer os.RemoveAll(dir)
		endHub(t, dir)
		older, _ := os.ReadFile(filepath.Join(dir, "hub.log.1"))
		newer, _ := os.ReadFile(filepath.Join(dir, "hub.log"))
		log := slices.Concat(older, newer)
		if regexp.MustCompile(`DATA RACE|\bpanic(ked)?\b|fatal error:`).Match(log) {
			t.Errorf("the hub's log shows a data race or a panic:\n%s", log)
		} else if t.Failed() {
			t.Logf("the hub's log:\n%s", log)
		}
	})
	return env
}

// HubPID returns the id of the running hub of an environment from Hub, or 0 if there is none.
func HubPID(env []string) int {
	if hub := runningHub(strings.TrimPrefix(env[0], runtimeDirEntry)); hub != nil {
		return int(hub.Pid)
	}
	return 0
}

// runningHub checks the command line, since the recorded id may be another process's by now.
func runningHub(dir string) *process.Process {
	text, _ := os.ReadFile(filepath.Join(dir, "hub.pid"))
	pid, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32)
	if err != nil {
		return nil
	}
	hub := &process.Process{Pid: int32(pid)}
	if line, err := hub.Cmdline(); err != nil || !strings.Contains(line, dir) {
		return nil
	}
	return hub
}

func endHub(t testing.TB, dir string) {
	hub := runningHub(dir)
	if hub == nil {
		return
	}
	_ = hub.Terminate()
	// Only its parent can wait for a process.
	for deadline := time.Now().Add(Patience); runningHub(dir) != nil; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("the hub (pid %d) did not end when told to", hub.Pid)
			_ = hub.Kill()
			return
		}
	}
}
