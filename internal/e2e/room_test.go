package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// room is one hub and one workspace, with an editor and an agent that are in no session yet.
type room struct {
	t         *testing.T
	hub       []string
	workspace string
	fixture   jvmtest.Fixture

	editor editor
	agent  agent
}

// inEitherOrder runs test twice, since the hub is started by the first process and so has that one's environment.
func inEitherOrder(t *testing.T, test func(t *testing.T, r *room)) {
	t.Parallel()
	t.Run("editor first", func(t *testing.T) {
		r := emptyRoom(t)
		r.editor = r.newEditor("vim")
		r.agent = r.newAgent("bot")
		test(t, r)
	})
	t.Run("agent first", func(t *testing.T) {
		r := emptyRoom(t)
		r.agent = r.newAgent("bot")
		r.editor = r.newEditor("vim")
		test(t, r)
	})
}

func emptyRoom(t *testing.T) *room {
	t.Helper()
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &room{t: t, hub: jvmtest.Hub(t), workspace: workspace, fixture: jvmtest.Compile(t, jvmtest.Default(t), "sharing")}
}

// newAgent has only the few variables that MCP clients pass on.
func (r *room) newAgent(name string, flags ...string) agent {
	r.t.Helper()
	return startAgent(r.t, mcptest.Options{Env: r.hub, Dir: r.workspace, Name: name, Flags: flags})
}

// newEditor has a desktop's environment, and one variable by which its programs can be told.
func (r *room) newEditor(name string, flags ...string) editor {
	r.t.Helper()
	desktop := []string{"XDG_RUNTIME_DIR=" + r.t.TempDir(), "STARTED_BY=" + name}
	return startEditor(r.t, name, r.workspace, slices.Concat(r.hub, desktop), flags...)
}

func (r *room) line(marker string) int {
	r.t.Helper()
	return r.fixture.Line(r.t, marker)
}

// at is an agent's breakpoint on a marked line.
func (r *room) at(marker string, more ...args) args {
	r.t.Helper()
	file, line := r.fixture.Mark(r.t, marker)
	return merged(append(more, args{"file": file, "line": line})...)
}

// mark replaces an editor's breakpoints in Order.java.
func (r *room) mark(e editor, breakpoints ...args) {
	r.t.Helper()
	file, _ := r.fixture.Mark(r.t, "net")
	e.request("setBreakpoints", args{"source": args{"path": file}, "breakpoints": append([]args{}, breakpoints...)})
}

// dot is an editor's breakpoint, for mark.
func (r *room) dot(marker string) args { return args{"line": r.line(marker)} }

// logpoint is an editor's logpoint, for mark.
func (r *room) logpoint(marker, message string) args {
	return args{"line": r.line(marker), "logMessage": message}
}

// editorLaunches leaves the program waiting for configurationDone.
func (r *room) editorLaunches(e editor, more ...args) *shop {
	r.t.Helper()
	s := newShop(r.t)
	e.Launch(merged(append(more, daptest.LaunchAttributes(r.fixture, "shop.Shop", s.port()))...))
	status := e.status()
	s.session, s.pid = status.Text("id"), status.Int("processId")
	return s
}

func (r *room) editorRuns(e editor, more ...args) *shop {
	r.t.Helper()
	s := r.editorLaunches(e, more...)
	e.ConfigurationDone()
	s.awaitOpen()
	return s
}

// agentLaunches leaves the program waiting, unless more says otherwise.
func (r *room) agentLaunches(a agent, more ...args) *shop {
	r.t.Helper()
	s := newShop(r.t)
	started := a.call("start_session", merged(append(more, launchArgs(r.fixture, "shop.Shop", s.port()), args{"sourcePaths": []string{r.fixture.Sources}})...))
	s.session, s.pid = started.Text("sessionId"), started.Int("pid")
	return s
}

func (r *room) agentRuns(a agent) *shop {
	r.t.Helper()
	s := r.agentLaunches(a, args{"suspend": false})
	s.awaitOpen()
	return s
}

// shared is the usual scene: the room's editor runs the program, and its agent has joined by the id.
func (r *room) shared(more ...args) *shop {
	r.t.Helper()
	s := r.editorRuns(r.editor, more...)
	r.agent.call("start_session", args{"session": s.session})
	return s
}

// service starts the program without Tandem, to be attached to.
func (r *room) service() (*shop, *jvmtest.JVM) {
	r.t.Helper()
	s := newShop(r.t)
	jvm := r.fixture.Listen(r.t, false, "shop.Shop", s.port())
	s.pid = jvm.PID
	s.awaitOpen()
	return s, jvm
}

func attaching(jvm *jvmtest.JVM) args {
	return args{"attach": args{"host": "127.0.0.1", "port": jvm.Port}}
}

// shop is the test's own line to the program in testdata/sharing. It tells what the program really does,
// whatever Tandem says.
type shop struct {
	session string
	pid     int

	t        *testing.T
	listener *net.TCPListener
	conn     net.Conn
	answers  *bufio.Reader
}

func newShop(t *testing.T) *shop {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &shop{t: t, listener: listener}
}

func (s *shop) port() string { return strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port) }

// briefly is how long a test watches for something that must not happen. A slow machine cannot fail it.
const briefly = 200 * time.Millisecond

func (s *shop) expectWaiting() {
	s.t.Helper()
	_ = s.listener.SetDeadline(time.Now().Add(briefly))
	if _, err := s.listener.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
		s.t.Fatalf("the program has started (%v)", err)
	}
}

func (s *shop) awaitOpen() {
	s.t.Helper()
	_ = s.listener.SetDeadline(time.Now().Add(jvmtest.Patience))
	conn, err := s.listener.Accept()
	if err != nil {
		s.t.Fatalf("the program did not start: %v", err)
	}
	s.t.Cleanup(func() { conn.Close() })
	s.conn, s.answers = conn, bufio.NewReader(conn)
}

func (s *shop) tell(words ...any) {
	s.t.Helper()
	_ = s.conn.SetDeadline(time.Now().Add(jvmtest.Patience))
	if _, err := fmt.Fprintln(s.conn, words...); err != nil {
		s.t.Fatalf("telling the program %v: %v", words, err)
	}
}

func (s *shop) ask(words ...any) string {
	s.t.Helper()
	s.tell(words...)
	line, err := s.answers.ReadString('\n')
	if err != nil {
		s.t.Fatalf("the program did not answer %v: %v", words, err)
	}
	return strings.TrimSpace(line)
}

// order starts a thread of that name, which goes through Order.price.
func (s *shop) order(name string, quantity int) {
	s.t.Helper()
	s.ask("order", name, quantity)
}

// expectPriced waits for an order's thread to end, with the right total.
func (s *shop) expectPriced(name string, quantity int) {
	s.t.Helper()
	equal(s.t, "the total of "+name, s.ask("total", name), strconv.Itoa(quantity*10+5))
}

// sell sends one order all the way through, which shows that the program runs and that nothing stops it.
func (s *shop) sell(quantity int) {
	s.t.Helper()
	s.order("sale", quantity)
	s.expectPriced("sale", quantity)
}

func (s *shop) expectHeld(name string) {
	s.t.Helper()
	equal(s.t, name+" is held", s.ask("busy", name), "true")
}

func (s *shop) awaitEnded() {
	s.t.Helper()
	program := &process.Process{Pid: int32(s.pid)}
	eventually(s.t, "the program ends", func() bool {
		states, err := program.Status()
		return err != nil || slices.Contains(states, process.Zombie)
	})
}

// eventually polls for what has no event: the end of another's child, or a change that only a status shows.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
