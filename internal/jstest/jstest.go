// Package jstest gives tests real Node.js runtimes, running programs and a browser.
package jstest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// Node returns the node on PATH.
func Node(t testing.TB) string {
	t.Helper()
	return find(t, "", "Node.js 20 or later on PATH", "node")
}

// Node22 returns the one that TANDEM_TEST_NODE22 names.
func Node22(t testing.TB) string {
	t.Helper()
	return find(t, "TANDEM_TEST_NODE22", "Node.js 22 or later in TANDEM_TEST_NODE22")
}

// Chromium returns the browser that TANDEM_TEST_CHROMIUM names, else the one on PATH.
func Chromium(t testing.TB) string {
	t.Helper()
	return find(t, "TANDEM_TEST_CHROMIUM", "Chromium on PATH or in TANDEM_TEST_CHROMIUM", "chromium", "chromium-browser", "google-chrome")
}

func find(t testing.TB, variable, what string, names ...string) string {
	t.Helper()
	for _, name := range append([]string{os.Getenv(variable)}, names...) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	jvmtest.Missing(t, what)
	return ""
}

// Each runs test with Node and with Node22.
func Each(t *testing.T, test func(t *testing.T, node string)) {
	t.Helper()
	t.Run("node", func(t *testing.T) { test(t, Node(t)) })
	t.Run("node22", func(t *testing.T) { test(t, Node22(t)) })
}

// Line returns the line of a file that ends with the comment "// NAME".
func Line(t testing.TB, file, name string) int {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasSuffix(strings.TrimSpace(line), "// "+name) {
			return i + 1
		}
	}
	t.Fatalf("no marker %s in %s", name, file)
	return 0
}

// Process is a running program, which ends with the test.
type Process struct {
	PID int
	// Port is its inspector's, on loopback.
	Port  int
	Stdin io.WriteCloser
	lines chan string
	t     testing.TB
}

// Start runs a command.
func Start(t testing.TB, dir string, argv ...string) *Process {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	output, outputEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer outputEnd.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, outputEnd, outputEnd
	p := &Process{lines: make(chan string, 10_000), t: t}
	if p.Stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.PID = cmd.Process.Pid
	go func() {
		defer close(p.lines)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			select {
			case p.lines <- lines.Text():
			default:
			}
		}
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // a browser then takes its children along
		defer time.AfterFunc(3*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		output.Close()
	})
	return p
}

// Await returns the groups of the next line of output that matches. The whole match comes first.
func (p *Process) Await(pattern string) []string {
	p.t.Helper()
	wanted, limit := regexp.MustCompile(pattern), time.After(jvmtest.Patience)
	var passed []string
	for {
		select {
		case line, open := <-p.lines:
			if match := wanted.FindStringSubmatch(line); match != nil {
				return match
			}
			if passed = append(passed, line); open {
				continue
			}
		case <-limit:
		}
		p.t.Fatalf("the program did not print %q, only:\n%s", pattern, strings.Join(passed, "\n"))
	}
}

// Inspected is Start for a command with an inspector, such as node --inspect=127.0.0.1:0, and waits for its port.
func Inspected(t testing.TB, dir string, argv ...string) *Process {
	t.Helper()
	p := Start(t, dir, argv...)
	p.Port, _ = strconv.Atoi(p.Await(`listening on ws://127\.0\.0\.1:(\d+)/`)[1])
	return p
}

// Browse opens a page in a headless Chromium that can resolve no name.
func Browse(t testing.TB, address string) *Process {
	t.Helper()
	profile, err := os.MkdirTemp("", "tandem-browser")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // not TempDir, which fails if a child of the browser still writes
	return Inspected(t, profile, Chromium(t), "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--no-proxy-server",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-port=0", "--user-data-dir="+filepath.Join(profile, "data"), address)
}
