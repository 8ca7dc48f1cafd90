//go:build linux || darwin

package discover

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const (
	secret    = "hunter2"
	listening = "-agentlib:jdwp=transport=dt_socket,server=y,"
)

// program is a process that a test started. Unlike jvmtest's, it takes any agent options, or none.
type program struct {
	pid   int
	input io.Writer
	lines *bufio.Scanner
	seen  []string
}

func start(t *testing.T, cmd *exec.Cmd) *program {
	t.Helper()
	output, sink, err := os.Pipe()
	must(t, err)
	defer sink.Close()
	must(t, output.SetReadDeadline(time.Now().Add(jvmtest.Patience)))
	cmd.Stdout, cmd.Stderr = sink, sink
	input, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		output.Close()
		_ = os.Remove(fmt.Sprintf("/tmp/.java_pid%d", cmd.Process.Pid)) // a killed JVM leaves its attach socket
	})
	return &program{pid: cmd.Process.Pid, input: input, lines: bufio.NewScanner(output)}
}

func startIdle(t *testing.T, jdk jvmtest.JDK, env []string, options ...string) *program {
	t.Helper()
	classes := jvmtest.Compile(t, jdk, "classfiles/idle").Classes
	cmd := exec.Command(jdk.Tool("java"), slices.Concat(jvmtest.QuickStart(), options,
		[]string{"-Dpassword=" + secret, "-cp", classes, "demo.Idle", secret, listening + "address=127.0.0.1:1"})...)
	cmd.Env = append(os.Environ(), env...)
	return start(t, cmd)
}

func (p *program) await(t *testing.T, prefix string) string {
	t.Helper()
	for p.lines.Scan() {
		p.seen = append(p.seen, p.lines.Text())
		if rest, ok := strings.CutPrefix(p.lines.Text(), prefix); ok {
			return rest
		}
	}
	t.Fatalf("no line %q (%v) in %q", prefix, p.lines.Err(), p.seen)
	return ""
}

func (p *program) awaitPort(t *testing.T) int {
	t.Helper()
	port, err := strconv.Atoi(p.await(t, "Listening for transport dt_socket at address: "))
	must(t, err)
	return port
}

// checkUndisturbed fails if the program printed a thread dump, a failed handshake or a probe of its own port.
func (p *program) checkUndisturbed(t *testing.T) {
	t.Helper()
	fmt.Fprintln(p.input, "done")
	p.await(t, "echo done")
	for _, line := range p.seen {
		if strings.Contains(line, "failed to attach") || strings.Contains(line, "thread dump") || strings.Contains(line, "probed") {
			t.Errorf("the program printed %q", line)
		}
	}
}

func (p *program) listed(t *testing.T) *JVM {
	t.Helper()
	jvms, err := List(t.Context())
	must(t, err)
	if at := slices.IndexFunc(jvms, func(jvm JVM) bool { return jvm.PID == p.pid }); at >= 0 {
		return &jvms[at]
	}
	return nil
}

func (p *program) checkListed(t *testing.T, agent *Agent) {
	t.Helper()
	if diff := cmp.Diff(&JVM{PID: p.pid, MainClass: "demo.Idle", Agent: agent}, p.listed(t)); diff != "" {
		t.Errorf("List (-want +got):\n%s", diff)
	}
}

func (p *program) checkAddress(t *testing.T, host string, port int) {
	t.Helper()
	want := net.JoinHostPort(host, strconv.Itoa(port))
	if got, err := Address(t.Context(), p.pid); got != want || err != nil {
		t.Errorf("Address = %q, %v; want %s", got, err, want)
	}
}

func (p *program) checkRefused(t *testing.T, wanted string) error {
	t.Helper()
	got, err := Address(t.Context(), p.pid)
	if err == nil || !strings.Contains(err.Error(), wanted) || strings.Contains(err.Error(), secret) {
		t.Errorf("Address = %q, %v; want an error with %q", got, err, wanted)
	}
	return err
}

// hold attaches as a debugger, and returns with the first packet's header, once the agent has answered a command.
func hold(t *testing.T, port int) (conn net.Conn, header []byte) {
	t.Helper()
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn, greet(t, conn)
}

func greet(t *testing.T, conn net.Conn) []byte {
	t.Helper()
	const handshake, idSizes = "JDWP-Handshake", "\x00\x00\x00\x0b\x00\x00\x00\x01\x00\x01\x07"
	must(t, conn.SetDeadline(time.Now().Add(jvmtest.Patience)))
	var reply []byte
	for _, message := range []string{handshake, idSizes} {
		_, err := io.WriteString(conn, message)
		must(t, err)
		reply = make([]byte, len(message))
		_, err = io.ReadFull(conn, reply)
		must(t, err)
	}
	return reply
}

// resumeAtStart waits for the start event. A resume or a close before it can come too soon, and leave the JVM suspended.
func resumeAtStart(t *testing.T, conn net.Conn, header []byte) {
	t.Helper()
	for header[8] != 0 {
		_, err := io.CopyN(io.Discard, conn, int64(header[3])-int64(len(header)))
		must(t, err)
		_, err = io.ReadFull(conn, header)
		must(t, err)
	}
	const resumeVM = "\x00\x00\x00\x0b\x00\x00\x00\x02\x00\x01\x09"
	_, err := io.WriteString(conn, resumeVM)
	must(t, err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func server(address string, port int, listening bool) *Agent {
	return &Agent{Server: true, Address: address, Host: "127.0.0.1", Port: port, Listening: listening}
}

func TestSuspendedJVMKeepsWaiting(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		p := startIdle(t, jdk, nil, listening+"suspend=y,address=127.0.0.1:0")
		port := p.awaitPort(t)
		p.checkListed(t, server("127.0.0.1:0", port, true))
		vm, err := inspect(t.Context(), p.pid)
		must(t, err)
		if conn, err := vm.dialAttach(t.Context()); err == nil {
			conn.Close()
			t.Error("List started the Attach API")
		}
		p.checkAddress(t, "127.0.0.1", port)
		if asked, err := vm.askPort(t.Context()); asked != port {
			t.Errorf("the Attach API gave %d, %v; want %d", asked, err, port)
		}

		// Only a JVM that still waits for its first debugger sends it an event, VM_START, unasked.
		conn, header := hold(t, port)
		resumeAtStart(t, conn, header)
		p.await(t, "main started")
		p.checkUndisturbed(t)
	})
}

func TestChosenPortAmongTheApplications(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		p := startIdle(t, jdk, nil, listening+"suspend=n,address=127.0.0.1:0")
		port := p.awaitPort(t)
		p.await(t, "main started")
		p.checkListed(t, server("127.0.0.1:0", 0, true))
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() { p.checkAddress(t, "127.0.0.1", port) })
		}
		callers.Wait()

		// Now the only listening socket is the application's.
		conn, _ := hold(t, port)
		if err := p.checkRefused(t, "another debugger holds it"); !errors.Is(err, ErrNotListening) {
			t.Errorf("%v is not ErrNotListening", err)
		}
		if runtime.GOOS == "linux" && jdk.Release > 8 {
			p.checkListed(t, server("127.0.0.1:0", 0, false))
		}
		vm, err := inspect(t.Context(), p.pid)
		must(t, err)
		if asked, err := vm.askPort(t.Context()); asked != 0 || err != nil {
			t.Errorf("the Attach API gave %d, %v for a held agent", asked, err)
		}
		conn.Close()
		port = p.awaitPort(t)
		awaitListener(t, p.pid)
		p.checkAddress(t, "127.0.0.1", port)
		p.checkUndisturbed(t)
	})
}

// awaitListener lets the agent's threads for the last debugger end, which they may do after it listens again.
func awaitListener(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); hasDebugger(pid); time.Sleep(attachPoll) {
		if time.Now().After(deadline) {
			t.Fatal("the JVM still seems to have a debugger")
		}
	}
}

func TestChosenPortWithoutTheAttachAPI(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		for _, flags := range [][]string{{"-XX:-UsePerfData"}, {"-XX:+DisableAttachMechanism", "-Xrs"}} {
			t.Run(flags[0], func(t *testing.T) {
				p := startIdle(t, jdk, nil, append(flags, listening+"suspend=y,address=127.0.0.1:0")...)
				port := p.awaitPort(t)
				p.checkListed(t, server("127.0.0.1:0", port, true))
				p.checkAddress(t, "127.0.0.1", port)

				conn, header := hold(t, port)
				resumeAtStart(t, conn, header)
				fmt.Fprintln(p.input, "ready")
				p.await(t, "echo ready")
				conn.Close()
				port = p.awaitPort(t)
				awaitListener(t, p.pid)
				_ = p.checkRefused(t, "chose its own port")
				hold(t, port)
				_ = p.checkRefused(t, "another debugger holds it")
				p.checkUndisturbed(t)
			})
		}
	})
}

func TestWaysToGiveTheAgent(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		argfile := filepath.Join(t.TempDir(), "options")
		for _, c := range []struct {
			name, host string
			from       int
			env        string
			options    []string
		}{
			{name: "Xrunjdwp", host: "localhost:", options: []string{"-Xrunjdwp:transport=dt_socket,server=y,suspend=n,address=ADDRESS"}},
			{name: "JAVA_TOOL_OPTIONS", host: "127.0.0.1:", env: "JAVA_TOOL_OPTIONS=-ea AGENT", options: []string{"-XX:-UsePerfData"}},
			{name: "JDK_JAVA_OPTIONS and a bare port", from: 9, env: "JDK_JAVA_OPTIONS='AGENT'", options: []string{"-XX:-UsePerfData"}},
			{name: "argfile", host: "127.0.0.1:", from: 9, options: []string{"-XX:-UsePerfData", "@" + argfile}},
			{name: "after a long option", host: "127.0.0.1:", options: []string{"-Dlong=" + strings.Repeat("x", maxPerfString-125), "AGENT"}},
		} {
			if jdk.Release < c.from || c.env != "" && runtime.GOOS != "linux" {
				continue
			}
			t.Run(c.name, func(t *testing.T) {
				port := jvmtest.FreePort(t)
				address := c.host + strconv.Itoa(port)
				fill := strings.NewReplacer("AGENT", listening+"suspend=n,address="+address, "ADDRESS", address).Replace
				must(t, os.WriteFile(argfile, []byte(fill("# comment\n\"AGENT\"\n")), 0o600))
				for i := range c.options {
					c.options[i] = fill(c.options[i])
				}
				p := startIdle(t, jdk, strings.Split(fill(c.env), "\n"), c.options...)
				p.await(t, "main started")
				p.checkListed(t, server(address, port, true))
				p.checkAddress(t, "127.0.0.1", port)
				hold(t, port)
				p.checkListed(t, server(address, port, false))
				_ = p.checkRefused(t, "another debugger holds it")
				p.checkUndisturbed(t)
			})
		}
	})
}

func TestDeletedArgfile(t *testing.T) {
	jvmtest.EachFrom(t, 9, func(t *testing.T, jdk jvmtest.JDK) {
		argfile := filepath.Join(t.TempDir(), "options")
		classes := jvmtest.Compile(t, jdk, "classfiles/idle").Classes
		must(t, os.WriteFile(argfile, fmt.Appendf(nil, "%ssuspend=n,address=127.0.0.1:0 -cp %q demo.Idle", listening, classes), 0o600))
		p := start(t, exec.Command(jdk.Tool("java"), "@"+argfile, secret))
		port := p.awaitPort(t)
		p.await(t, "main started")
		must(t, os.Remove(argfile))
		p.checkListed(t, server("127.0.0.1:0", 0, true))
		p.checkAddress(t, "127.0.0.1", port)
	})
}

func TestIPv6(t *testing.T) {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	probe.Close()
	jvmtest.EachFrom(t, 14, func(t *testing.T, jdk jvmtest.JDK) {
		p := startIdle(t, jdk, nil, listening+"suspend=n,address=[::1]:0")
		port := p.awaitPort(t)
		p.await(t, "main started")
		p.checkListed(t, &Agent{Server: true, Address: "[::1]:0", Host: "::1", Port: port, Listening: true})
		p.checkAddress(t, "::1", port)
	})
}

func TestNoAgent(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		p := startIdle(t, jdk, nil, "-DargLine=-ea "+listening+"address=127.0.0.1:1")
		p.await(t, "main started")
		p.checkListed(t, nil)
		_ = p.checkRefused(t, "restart it with -agentlib:jdwp=")
		p.checkUndisturbed(t)
	})
}

func TestAgentThatCallsOut(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		debugger, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		must(t, err)
		defer debugger.Close()
		must(t, debugger.SetDeadline(time.Now().Add(jvmtest.Patience)))
		address := debugger.Addr().(*net.TCPAddr)
		p := startIdle(t, jdk, nil, "-agentlib:jdwp=transport=dt_socket,suspend=n,address="+address.String())
		conn, err := debugger.Accept()
		must(t, err)
		defer conn.Close()
		greet(t, conn)
		p.checkListed(t, &Agent{Address: address.String(), Host: "127.0.0.1", Port: address.Port})
		_ = p.checkRefused(t, "server=n")
	})
}

// The pid of a killed JVM can go to a process that SIGQUIT would end.
func TestStalePerfDataMakesNoJVM(t *testing.T) {
	jvm := startIdle(t, jvmtest.Default(t), nil, listening+"suspend=n,address=127.0.0.1:0")
	jvm.await(t, "main started")
	vm, err := inspect(t.Context(), jvm.pid)
	must(t, err)
	files, _ := filepath.Glob(filepath.Join(vm.attachDir, "hsperfdata_*", strconv.Itoa(jvm.pid)))
	if len(files) != 1 {
		t.Fatalf("performance data files: %q", files)
	}
	data, err := os.ReadFile(files[0])
	must(t, err)
	whole := parsePerfData(data)
	if !whole.attachable || !strings.HasPrefix(whole.command, "demo.Idle ") || time.Since(whole.started).Abs() > time.Hour {
		t.Fatalf("read %+v", whole)
	}
	for size := 0; size < len(data); size += 7 {
		if cut := parsePerfData(data[:size]); cut.options != "" && cut.options != whole.options {
			t.Fatalf("a file cut at %d bytes gave the options %q", size, cut.options)
		}
	}

	cat := start(t, exec.Command("cat"))
	stale := filepath.Join(filepath.Dir(files[0]), strconv.Itoa(cat.pid))
	must(t, os.WriteFile(stale, data, 0o600))
	defer os.Remove(stale)
	if got := cat.listed(t); got != nil {
		t.Errorf("List has %+v", got)
	}
	_ = cat.checkRefused(t, "is not a JVM")
	if handlesQuit(cat.pid) || !handlesQuit(jvm.pid) {
		t.Error("the JVM handles SIGQUIT and cat does not")
	}
	fmt.Fprintln(cat.input, "alive")
	cat.await(t, "alive")
}

func TestNoSuchProcess(t *testing.T) {
	ended := exec.Command("true")
	must(t, ended.Run())
	for _, pid := range []int{ended.Process.Pid, 0, -1} {
		_ = (&program{pid: pid}).checkRefused(t, "there is no process")
	}
}
