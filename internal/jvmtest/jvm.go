package jvmtest

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait in a test. It is never a measure of speed.
const Patience = 60 * time.Second

// QuickStart are JVM flags that make short-lived test JVMs cheaper.
func QuickStart() []string { return []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"} }

// JVM is a program that a test started with a debug agent on loopback. It is killed when the test ends.
// One goroutine waits for the process and ends with it.
type JVM struct {
	PID  int
	Port int

	stdin  io.Writer
	exited chan struct{}

	mu      sync.Mutex
	output  []byte
	unread  int
	changed chan struct{}
}

// Listen starts the fixture with an agent that waits for a debugger (suspend) or lets the program run.
// args are java's own: options, the main class, its arguments.
func (f Fixture) Listen(t testing.TB, suspend bool, args ...string) *JVM {
	t.Helper()
	return f.ListenOn(t, 0, suspend, args...)
}

// ListenOn is Listen with a fixed port, which the agent keeps between debuggers.
func (f Fixture) ListenOn(t testing.TB, port int, suspend bool, args ...string) *JVM {
	t.Helper()
	agent := fmt.Sprintf("-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:%d,suspend=n", port)
	if suspend {
		agent = agent[:len(agent)-1] + "y"
	}
	cmd := exec.Command(f.JDK.Tool("java"), slices.Concat(QuickStart(), []string{agent, "-cp", f.Classes}, args)...)
	jvm := &JVM{exited: make(chan struct{}), changed: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = (*outputWriter)(jvm), (*outputWriter)(jvm)
	var err error
	if jvm.stdin, err = cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	jvm.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait()
		close(jvm.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-jvm.exited
	})
	jvm.AwaitListening(t)
	return jvm
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// AwaitListening waits until the agent listens (again, after a debugger left) and updates Port.
func (j *JVM) AwaitListening(t testing.TB) {
	t.Helper()
	j.Port, _ = strconv.Atoi(j.Expect(t, `dt_socket at address: (\d+)\r?\n`)[1])
}

// Address is where the agent listens.
func (j *JVM) Address() string { return fmt.Sprintf("127.0.0.1:%d", j.Port) }

// Send writes a line to the program's input.
func (j *JVM) Send(t testing.TB, line string) {
	t.Helper()
	if _, err := fmt.Fprintln(j.stdin, line); err != nil {
		t.Fatal(err)
	}
}

// Expect waits for output that matches pattern, after what earlier calls matched, and returns the submatches.
func (j *JVM) Expect(t testing.TB, pattern string) []string {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	deadline := time.After(Patience)
	for exited := false; ; {
		j.mu.Lock()
		text, changed := string(j.output[j.unread:]), j.changed
		at := wanted.FindStringIndex(text)
		if at != nil {
			j.unread += at[1]
		}
		j.mu.Unlock()
		if at != nil {
			return wanted.FindStringSubmatch(text)
		}
		if exited {
			t.Fatalf("the JVM ended without printing %q; it printed:\n%s", pattern, j.Output())
		}
		select {
		case <-changed:
		case <-j.exited:
			exited = true
		case <-deadline:
			t.Fatalf("the JVM did not print %q; it printed:\n%s", pattern, j.Output())
		}
	}
}

// Output returns all that the program has printed.
func (j *JVM) Output() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return string(j.output)
}

// Exited is closed when the process has ended.
func (j *JVM) Exited() <-chan struct{} { return j.exited }

type outputWriter JVM

func (w *outputWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.output = append(w.output, p...)
	close(w.changed)
	w.changed = make(chan struct{})
	return len(p), nil
}
