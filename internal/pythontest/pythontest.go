// Package pythontest gives tests real Python interpreters with debugpy, and programs that run in them.
package pythontest

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// Python is an interpreter that has debugpy.
type Python struct {
	Path string
	// Name is such as "python3.13-debugpy1.8".
	Name      string
	HasPytest bool
}

const describe = `import debugpy, sys, importlib.util as u
print("python%d.%d-debugpy%s" % (*sys.version_info[:2], debugpy.__version__[:3]), bool(u.find_spec("pytest")))`

var find = sync.OnceValues(func() (found []Python, lacking string) {
	paths := filepath.SplitList(os.Getenv("TANDEM_TEST_PYTHONS"))
	if len(paths) == 0 {
		path, _ := exec.LookPath("python3")
		paths = []string{path}
	}
	for _, path := range paths {
		out, err := exec.Command(path, "-c", describe).Output()
		if err != nil {
			return nil, path
		}
		name, pytest, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
		found = append(found, Python{path, name, pytest == "True"})
	}
	return found, ""
})

// All returns the interpreters of TANDEM_TEST_PYTHONS, a list of paths, or else python3.
func All(t testing.TB) []Python {
	t.Helper()
	found, lacking := find()
	if len(found) == 0 {
		jvmtest.Missing(t, "Pythons with debugpy in TANDEM_TEST_PYTHONS, as `.ci/with debugpy` sets it; "+strconv.Quote(lacking)+" has none")
	}
	return found
}

// Default returns the first of All.
func Default(t testing.TB) Python {
	t.Helper()
	return All(t)[0]
}

// Each runs a parallel subtest for each interpreter.
func Each(t *testing.T, test func(t *testing.T, python Python)) {
	t.Helper()
	for _, python := range All(t) {
		t.Run(python.Name, func(t *testing.T) {
			t.Parallel()
			test(t, python)
		})
	}
}

// Fixture returns the programs of testdata/NAME, whose markers are comments such as "# total".
func Fixture(name string) jvmtest.Fixture {
	return jvmtest.Fixture{Sources: filepath.Join(jvmtest.Root(), "testdata", name)}
}

// Program is a running process, which is killed at the end of its test.
type Program struct {
	PID, Port int
	// Input is its standard input.
	Input io.Writer
	lines chan string
}

// FreePort returns a port of loopback that nothing listens on just now.
func FreePort(t testing.TB) int {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	return socket.Addr().(*net.TCPAddr).Port
}

// Listening starts `python -m debugpy --listen 127.0.0.1:PORT ARGS` in a folder.
func (p Python) Listening(t testing.TB, dir string, args ...string) *Program {
	t.Helper()
	port := FreePort(t)
	program := p.Start(t, dir, append([]string{"-m", "debugpy", "--listen", "127.0.0.1:" + strconv.Itoa(port)}, args...)...)
	program.Port = port
	return program
}

// Start starts `python ARGS` in a folder.
func (p Python) Start(t testing.TB, dir string, args ...string) *Program {
	t.Helper()
	output, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	cmd := exec.Command(p.Path, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, theirs, theirs
	cmd.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "PYDEVD_DISABLE_FILE_VALIDATION=1")
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	program := &Program{PID: cmd.Process.Pid, Input: input, lines: make(chan string, 1<<12)}
	go func() {
		defer close(program.lines)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			select {
			case program.lines <- lines.Text():
			default: // nobody is reading
			}
		}
	}()
	go func() { _, _ = cmd.Process.Wait() }()
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), input.Close(), output.Close() })
	return program
}

// Await returns the next line of output that has a prefix.
func (p *Program) Await(t testing.TB, prefix string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	defer cancel()
	var passed []string
	for {
		select {
		case line, open := <-p.lines:
			if strings.HasPrefix(line, prefix) {
				return line
			}
			if passed = append(passed, line); open {
				continue
			}
		case <-ctx.Done():
		}
		t.Fatalf("the program did not print %q, but:\n%s", prefix, strings.Join(passed, "\n"))
	}
}
