//go:build unix

package launch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

const patience = 60 * time.Second

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == SuperviseCommand {
		if err := Supervise(pipes{os.Stdin, os.Stdout}); err != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Setenv("INHERITED", "from the client")
	os.Exit(m.Run())
}

func testHost(t *testing.T) Host {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Local{Executable: executable}
}

func start(t *testing.T, command Command, stdout, stderr io.Writer) Process {
	t.Helper()
	// The program must outlive the context of its start.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, err := testHost(t).Start(ctx, command, stdout, stderr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.End(0) })
	return p
}

func shell(script string) Command { return Command{Argv: []string{"sh", "-c", script}} }

// script is a running shell script whose output is read a line at a time.
type script struct {
	Process
	t     *testing.T
	lines *bufio.Reader
}

func startScript(t *testing.T, text string) script {
	t.Helper()
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pipes{output, input}.Close() })
	_ = output.SetReadDeadline(time.Now().Add(patience))
	return script{start(t, shell(text), input, io.Discard), t, bufio.NewReader(output)}
}

func (s script) line() string {
	s.t.Helper()
	line, err := s.lines.ReadString('\n')
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func (s script) number() int {
	s.t.Helper()
	n, err := strconv.Atoi(s.line())
	if err != nil {
		s.t.Fatal(err)
	}
	return n
}

func wantExit(t *testing.T, p Process, code int) {
	t.Helper()
	select {
	case <-p.Done():
	case <-time.After(patience):
		t.Fatal("the program did not end")
	}
	if p.ExitCode() != code {
		t.Errorf("exit code %d, want %d", p.ExitCode(), code)
	}
}

// alive is false for a zombie too, which has no command line.
func alive(pid int) bool {
	line, err := (&ps.Process{Pid: int32(pid)}).Cmdline()
	return err == nil && line != ""
}

func awaitGone(t *testing.T, pids ...int) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for _, pid := range pids {
		for alive(pid) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d is still there", pid)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func TestProgramGetsItsDirectoryEnvironmentAndGroup(t *testing.T) {
	t.Parallel()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	text := "#!/bin/sh\necho \"$$|$(pwd -P)|$INHERITED|$ADDED|$1\"; echo oops >&2; read line; exit 7\n"
	// Another test's fork could hold a file open that this process writes, and make it too busy to run.
	wantExit(t, start(t, Command{Argv: []string{"sh", "-c", `printf %s "$0" >tool; chmod +x tool`, text}, Dir: dir}, io.Discard, io.Discard), 0)
	for _, name := range []string{"tool", "./tool"} {
		var stdout, stderr bytes.Buffer
		p := start(t, Command{Argv: []string{name, "a $b"}, Dir: dir, Env: map[string]string{"ADDED": "x", "PATH": dir}}, &stdout, &stderr)
		if group, err := syscall.Getpgid(p.PID()); group != p.PID() {
			t.Errorf("process %d is in group %d (%v)", p.PID(), group, err)
		}
		fmt.Fprintln(p)
		wantExit(t, p, 7)
		want := fmt.Sprintf("%d|%s|from the client|x|a $b\n", p.PID(), dir)
		if stdout.String() != want || stderr.String() != "oops\n" {
			t.Errorf("printed %q and %q; want %q and oops", &stdout, &stderr, want)
		}
	}
}

func TestProgramThatCannotStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for want, command := range map[string]Command{
		"the command is empty":                           {},
		`"tandem-no-such-program": no such file on PATH`: {Argv: []string{"tandem-no-such-program"}},
		`"./absent": no such file in`:                    {Argv: []string{"./absent"}, Dir: dir},
		`no such directory "` + dir + `/absent"`:         {Argv: []string{"sh"}, Dir: dir + "/absent"},
		"permission denied":                              {Argv: []string{dir}},
		`variable "A=B" is invalid`:                      {Argv: []string{"sh"}, Env: map[string]string{"A=B": ""}},
		"over the limit":                                 {Argv: []string{"sh", strings.Repeat("x", maxFrame)}},
	} {
		_, err := testHost(t).Start(t.Context(), command, io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestStartCanBeCancelled(t *testing.T) {
	t.Parallel()
	ours, silent := net.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _, _ = (&frameReader{from: silent}).next()
		cancel()
	}()
	if _, err := StartOver(ctx, ours, shell("true"), io.Discard, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBytesPassUnchanged(t *testing.T) {
	t.Parallel()
	sent := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	var got bytes.Buffer
	p := start(t, Command{Argv: []string{"head", "-c", strconv.Itoa(len(sent))}}, &got, io.Discard)
	if n, err := p.Write(sent); n != len(sent) || err != nil {
		t.Errorf("wrote %d bytes: %v", n, err)
	}
	wantExit(t, p, 0)
	if !bytes.Equal(got.Bytes(), sent) {
		t.Errorf("the %d bytes that came back differ", got.Len())
	}
	if _, err := p.Write([]byte("late")); err == nil {
		t.Error("a write after the exit succeeded")
	}
}

func TestSlowReaderLosesNoOutput(t *testing.T) {
	t.Parallel()
	// The size lets the program finish while its output still waits in the pipes.
	const size = 100_000
	output, input := io.Pipe()
	p := start(t, shell(fmt.Sprintf("head -c %d /dev/zero", size)), input, io.Discard)
	time.Sleep(2 * lingerTime)
	go func() {
		<-p.Done()
		input.Close()
	}()
	if n, _ := io.Copy(io.Discard, output); n != size {
		t.Errorf("got %d bytes of %d", n, size)
	}
}

func TestEndAsksFirst(t *testing.T) {
	t.Parallel()
	s := startScript(t, `trap 'echo bye; exit 3' TERM; sh -c 'echo $$; exec sleep 600' & wait`)
	child := s.number()
	s.End(time.Hour)
	wantExit(t, s, 3)
	if line := s.line(); line != "bye" {
		t.Errorf("last words: %q", line)
	}
	awaitGone(t, child)
}

func TestEndKillsAtTheEarliestDeadline(t *testing.T) {
	t.Parallel()
	s := startScript(t, `trap '' TERM; sleep 600 & echo $!; wait`)
	child := s.number()
	s.End(time.Hour)
	s.End(50 * time.Millisecond)
	wantExit(t, s, 128+9)
	awaitGone(t, child)
}

func TestEndPassesBlockedInputAndOutput(t *testing.T) {
	t.Parallel()
	output, input := io.Pipe()
	p := start(t, shell("exec yes"), input, io.Discard)
	written := make(chan error)
	go func() {
		_, err := p.Write(make([]byte, 4<<20))
		written <- err
	}()
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	p.End(0)
	awaitGone(t, p.PID())
	output.Close()
	wantExit(t, p, 128+9)
	if <-written == nil {
		t.Error("input that nobody read was reported as written")
	}
}

func TestExitIsReportedThoughADescendantKeepsThePipes(t *testing.T) {
	t.Parallel()
	for _, descendant := range []string{"sleep 600", "yes >&2"} {
		s := startScript(t, descendant+` & echo $!; echo $PPID; exit 5`)
		child, supervisor := s.number(), s.number()
		wantExit(t, s, 5)
		if !alive(child) {
			t.Errorf("%s was ended with its parent", descendant)
		}
		s.End(time.Hour)
		awaitGone(t, child, supervisor)
	}
}

func TestLostConnectionEndsTheTree(t *testing.T) {
	t.Parallel()
	escape := ""
	if runtime.GOOS == "linux" {
		escape = "setsid"
	}
	s := startScript(t, `trap '' TERM; echo $PPID; (`+escape+` sh -c 'echo $$; exec sleep 600' &); exec yes >&2`)
	supervisor, daemon := s.number(), s.number()
	s.Process.(*process).conn.Close()
	wantExit(t, s, -1)
	awaitGone(t, s.PID(), daemon, supervisor)
}

func TestSignalledSupervisorLeavesNothing(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGTERM: 128 + 15} {
		s := startScript(t, `echo $PPID; sleep 600 & echo $!; wait`)
		supervisor, child := s.number(), s.number()
		if err := syscall.Kill(supervisor, signal); err != nil {
			t.Fatal(err)
		}
		wantExit(t, s, code)
		awaitGone(t, s.PID(), child)
	}
}

func TestKilledSupervisorLeavesNoDaemon(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs setsid")
	}
	other := startScript(t, `exec sleep 600`)
	// The daemon is in no session or family of the supervisor's, and its child has lost the environment too.
	s := startScript(t, `echo $PPID; (setsid sh -c 'echo $$; env -i sh -c "echo \$\$; exec sleep 600" & wait' &); exec sleep 600`)
	supervisor, daemon, child := s.number(), s.number(), s.number()
	if err := syscall.Kill(supervisor, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	awaitGone(t, s.PID(), daemon, child)
	if <-s.Gone(); !alive(other.PID()) {
		t.Error("another launch's program was ended")
	}
}
