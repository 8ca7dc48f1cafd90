//go:build unix

package hub

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
)

// TestMain lets the test binary stand in for tandem, with a handler that takes one command a line.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		os.Exit(m.Run())
	}
	build := cmp.Or(os.Getenv("TEST_BUILD"), "plain")
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	var err error
	switch args := os.Args[2:]; os.Args[1] {
	case ServeCommand:
		err = Serve(ctx, args[0], build, newTestHandler)
	case launch.SuperviseCommand:
		err = Supervise(args, build)
	case "knock":
		err = knock(args[0])
	default:
		err = Run(ctx, Options{
			Protocol: os.Args[1], Workspace: "/space", Build: build, NewHandler: newTestHandler,
			ReadOnly: slices.Contains(args, "read-only"), Standalone: slices.Contains(args, "standalone"),
		})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// knock greets a socket without a client's checks.
func knock(socket string) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: socket})
	if err != nil {
		return err
	}
	if _, err = introduce(newLink(conn), hello{identity: identity{Version: helloVersion}, Protocol: StatusProtocol}); err == nil {
		fmt.Println("admitted")
	}
	return err
}

const floodSize = 2 << 20

func newTestHandler(log *logrus.Logger) Handler {
	var last launch.Process // the tests take turns at it
	turn := make(chan struct{}, 1)
	return func(ctx context.Context, c Client) error {
		say := func(values ...any) { fmt.Fprintln(c.Stream, values...) }
		lines := bufio.NewScanner(c.Stream)
		for lines.Scan() {
			switch verb, rest, _ := strings.Cut(lines.Text(), " "); verb {
			case "pid":
				say(os.Getpid())
			case "who":
				say(c.Protocol, c.Workspace, c.ReadOnly, c.Build, c.HubBuild)
			case "why":
				say(c.NotShared)
			case "client":
				say(c.Host.Dir(), c.Host.Getenv(rest))
			case "self":
				dir, _ := os.Getwd()
				say(dir, os.Getenv(rest))
			case "run":
				p, err := c.Host.Start(ctx, launch.Command{Argv: strings.Split(rest, "~")}, c.Stream, panicker{})
				if err != nil {
					say(err)
					continue
				}
				turn <- struct{}{}
				last = p
				<-turn
			case "finish":
				turn <- struct{}{}
				fmt.Fprintln(last, rest)
				<-last.Done()
				say("exit", last.ExitCode())
				<-turn
			case "linger":
				say("lingering")
				<-ctx.Done()
				say("cancelled")
				return os.WriteFile(rest, nil, 0o600)
			case "hang":
				say("hanging")
				time.Sleep(time.Hour)
			case "flood":
				_, _ = c.Stream.Write(make([]byte, floodSize))
				return nil
			case "fail":
				return errors.New(rest)
			case "log":
				log.Debug(rest)
				say("logged")
			case "crash":
				panic("on purpose")
			}
		}
		say("eof")
		return lines.Err()
	}
}

type panicker struct{}

func (panicker) Write([]byte) (int, error) { panic("in a writer") }

// world is a runtime directory of one test's own.
type world struct {
	t   *testing.T
	env []string
	dir runtimeDir
}

func newWorld(t *testing.T) world {
	t.Parallel()
	env := jvmtest.Hub(t)
	return world{t, env, runtimeDir(strings.TrimPrefix(env[0], dirVariable+"="))}
}

// with returns the world with more in its clients' environment.
func (w world) with(env ...string) world {
	w.env = slices.Concat(w.env, env)
	return w
}

// takeLog returns the hub's log and empties it.
func (w world) takeLog() string {
	text, _ := os.ReadFile(w.dir.file(logName))
	if strings.Contains(string(text), "DATA RACE") {
		w.t.Error(string(text))
	}
	_ = os.Truncate(w.dir.file(logName), 0)
	return string(text)
}

// peer is a client's process.
type peer struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

// start gives a client nothing of the test's environment, as MCP clients do.
func (w world) start(args ...string) *peer {
	w.t.Helper()
	executable, err := os.Executable()
	check(w.t, err)
	p := &peer{t: w.t, cmd: exec.Command(executable, args...)}
	p.cmd.Env, p.cmd.Stderr = w.with("PATH=/usr/bin:/bin").env, &p.stderr
	p.cmd.Dir, err = filepath.EvalSymlinks(w.t.TempDir())
	check(w.t, err)
	p.stdin, err = p.cmd.StdinPipe()
	check(w.t, err)
	output, theirs, err := os.Pipe()
	check(w.t, err)
	defer theirs.Close()
	// A careless parent leaks descriptors, and still waits for the output to close.
	p.cmd.Stdout, p.cmd.ExtraFiles, p.stdout = theirs, []*os.File{theirs}, bufio.NewReader(output)
	check(w.t, output.SetReadDeadline(time.Now().Add(jvmtest.Patience)))
	check(w.t, p.cmd.Start())
	w.t.Cleanup(func() {
		p.kill()
		output.Close()
		if strings.Contains(p.stderr.String(), "DATA RACE") {
			w.t.Error(p.stderr.String())
		}
	})
	return p
}

func (p *peer) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *peer) tell(line string) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.stdin, line)
	check(p.t, err)
}

func (p *peer) hear() string {
	p.t.Helper()
	line, err := p.stdout.ReadString('\n')
	if err != nil {
		p.kill()
		p.t.Fatalf("no answer (%v); the client said: %s", err, &p.stderr)
	}
	return strings.TrimSpace(line)
}

func (p *peer) ask(line string) string {
	p.t.Helper()
	p.tell(line)
	return p.hear()
}

func (p *peer) numbers(question string) (numbers []int) {
	p.t.Helper()
	for field := range strings.FieldsSeq(p.ask(question)) {
		n, err := strconv.Atoi(field)
		check(p.t, err)
		numbers = append(numbers, n)
	}
	return numbers
}

// servedBy returns the id of the process that runs the handler.
func (p *peer) servedBy() int {
	p.t.Helper()
	return p.numbers("pid")[0]
}

// wantExit waits for the client's output to close and its process to end, and returns the rest of that output.
func (p *peer) wantExit(code int, complaints ...string) string {
	p.t.Helper()
	rest, err := io.ReadAll(p.stdout)
	check(p.t, err)
	_ = p.cmd.Wait()
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Errorf("exit code %d, want %d; the client said: %s", got, code, &p.stderr)
	}
	contains(p.t, p.stderr.String(), complaints...)
	return string(rest)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// alive is false for a zombie too, which has no command line.
func alive(pid int) bool {
	line, err := (&process.Process{Pid: int32(pid)}).Cmdline()
	return err == nil && line != ""
}

// eventually is for what sends no event: the end of a process that is not the test's child, or a file's coming.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func awaitGone(t *testing.T, pids ...int) {
	t.Helper()
	eventually(t, fmt.Sprint("the end of ", pids), func() bool { return !slices.ContainsFunc(pids, alive) })
}
