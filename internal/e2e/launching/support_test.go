package launching

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
)

func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func jobs(t *testing.T, jdk jvmtest.JDK) jvmtest.Fixture {
	t.Helper()
	return jvmtest.Compile(t, jdk, "launching/jobs")
}

// copied returns a fixture's files in a folder that the test may change.
func copied(t *testing.T, name string) jvmtest.Fixture {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(jvmtest.Root(), "testdata", "launching", name))))
	return jvmtest.Fixture{Sources: dir}
}

func agentIn(t *testing.T, fixture jvmtest.Fixture) *sessiontest.Driver {
	t.Helper()
	return sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture)
}

// refusal returns the error of a start that must fail.
func refusal(t *testing.T, fixture jvmtest.Fixture, spec launch.Spec) string {
	t.Helper()
	d := agentIn(t, fixture)
	_, err := d.Client.Start(d.Context(), spec, session.StartOptions{})
	if err == nil {
		t.Fatalf("%+v was started", spec)
	}
	return err.Error()
}

func awaitPrinted(t *testing.T, d *sessiontest.Driver, text string) {
	t.Helper()
	for from := int64(0); !strings.Contains(d.Printed(), text); {
		page, err := d.Output(d.Context(), from, 1<<20, jvmtest.Patience)
		if err != nil || page.Next == from {
			t.Fatalf("%q was not printed (%v):\n%s", text, err, d.Printed())
		}
		from = page.Next
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func commandLine(t *testing.T, pid int) []string {
	t.Helper()
	line, err := (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	check(t, err)
	return line
}

// alive is false for a zombie too, which has no command line.
func alive(pid int) bool {
	line, err := (&process.Process{Pid: int32(pid)}).Cmdline()
	return err == nil && line != ""
}

// processesWith finds processes by a text, such as a test's own folder, in their command line.
func processesWith(texts ...string) (pids []int) {
	all, _ := process.Processes()
	for _, p := range all {
		line, _ := p.Cmdline()
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) }) {
			pids = append(pids, int(p.Pid))
		}
	}
	return pids
}

// eventually polls for what has no event, such as the end of another's child.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
