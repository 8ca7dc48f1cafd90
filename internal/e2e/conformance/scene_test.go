//go:build all && unix

package conformance

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

type (
	args  = mcptest.Args
	want  = mcptest.Want
	reply = mcptest.Reply
)

func TestConformance(t *testing.T) {
	eachLanguage(t, func(t *testing.T, l language) {
		for name, scenario := range map[string]func(*scene){
			"captures": captures, "stops": stops, "exceptions": exceptions, "trace": trace,
			"service": service, "attach": attach, "shared": shared,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(newScene(t, l))
			})
		}
	})
}

// scene is a hub, an agent, and a workspace with a copy of the program, which no other scene can take for its service.
type scene struct {
	language
	t         *testing.T
	workspace string
	hub, env  []string
	agent     *mcptest.Client
	// control is where each process of the program reports, and ownPort the one that it listens on.
	control *net.TCPListener
	ownPort int
}

func newScene(t *testing.T, l language) *scene {
	s := &scene{language: l, t: t, hub: jvmtest.Hub(t)}
	var err error
	s.workspace, err = filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, folder := range l.folders {
		check(t, os.CopyFS(s.workspace, os.DirFS(folder)))
	}
	s.control, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { s.control.Close() })
	s.env = append(slices.Clone(s.hub), "JAVA_HOME=", "PATH="+filepath.Dir(l.executable)+":"+os.Getenv("PATH"))
	s.startAgent()
	return s
}

func (s *scene) startAgent() {
	s.agent = mcptest.Start(s.t, mcptest.Options{Env: s.env, Dir: s.workspace, Name: "bot"})
}

func (s *scene) startEditor() *daptest.Editor {
	return daptest.Start(s.t, daptest.Options{Env: s.env, Dir: s.workspace})
}

func (s *scene) path() string { return filepath.Join(s.workspace, s.source) }

// line returns the number of the line that ends with a marker comment.
func (s *scene) line(marker string) int {
	s.t.Helper()
	text, err := os.ReadFile(s.path())
	check(s.t, err)
	at := slices.IndexFunc(strings.Split(string(text), "\n"), regexp.MustCompile(`(//|#) `+marker+`$`).MatchString)
	if at < 0 {
		s.t.Fatalf("no marker %s in %s", marker, s.source)
	}
	return at + 1
}

// at is an agent's breakpoint.
func (s *scene) at(marker string, more args, captures ...string) args {
	s.t.Helper()
	return merged(more, args{"file": s.source, "line": s.line(marker), "captures": append([]string{}, captures...)})
}

func (s *scene) programArgs() []string {
	return []string{strconv.Itoa(s.control.Addr().(*net.TCPAddr).Port), strconv.Itoa(s.ownPort)}
}

func (s *scene) command(options ...string) []string {
	return slices.Concat([]string{s.executable}, options, s.arguments, s.programArgs())
}

// misnamedCommand runs the program through a shell script whose ending is another runtime's.
func (s *scene) misnamedCommand() []string {
	path := filepath.Join(s.workspace, s.foreign)
	check(s.t, os.WriteFile(path, []byte("#!/bin/sh\nexec \"$@\"\n"), 0o700))
	return append([]string{path}, s.command()...)
}

func (s *scene) call(tool string, given args) reply {
	s.t.Helper()
	return s.agent.Must(s.t, tool, given)
}

func (s *scene) expect(tool string, given args, wanted want) reply {
	s.t.Helper()
	return s.call(tool, given).Expect(s.t, wanted)
}

// refused calls a tool that has to fail with an error that contains every part.
func (s *scene) refused(tool string, given args, parts ...string) reply {
	s.t.Helper()
	refusal := s.agent.Refused(s.t, tool, given, "")
	contains(s.t, refusal.Text("error"), parts...)
	return refusal
}

func (s *scene) set(breakpoint args) string {
	s.t.Helper()
	return s.call("set_breakpoint", breakpoint).Text("breakpointId")
}

// status returns what session_status says of one breakpoint.
func (s *scene) status(id string) reply {
	s.t.Helper()
	all := s.call("session_status", args{"max_bytes": 1 << 20}).List("breakpoints")
	at := slices.IndexFunc(all, func(point reply) bool { return point.Text("breakpointId") == id })
	if at < 0 {
		s.t.Fatalf("there is no breakpoint %q in %s", id, all)
	}
	return all[at]
}

// expectHits compares all of a breakpoint's hits, each as its values with spaces between.
func (s *scene) expectHits(id string, wanted ...string) {
	s.t.Helper()
	hits := s.call("list_hits", args{"breakpoint_id": id, "max_bytes": 1 << 20}).List("hits")
	if got := each(hits, captured); !slices.Equal(got, wanted) {
		s.t.Errorf("captured\n%s\nwant\n%s\nat %s\nfirst %.1500s", strings.Join(got, "\n"), strings.Join(wanted, "\n"), s.status(id), hits[:min(1, len(hits))])
	}
}

// stopAt has the program sell, and returns once that has stopped at a line.
func (s *scene) stopAt(p *program, marker string, quantity int) reply {
	s.t.Helper()
	id := s.set(s.at(marker, args{"mode": "B", "max_hits": 1}, "quantity"))
	p.tell("sell", quantity)
	return s.expect("resume", nil, want{"status": "hit", "breakpointId": id, "hit.line": s.line(marker), "hit.captures.0.value.value": quantity})
}

func (s *scene) printed(stream string) (text string) {
	s.t.Helper()
	for _, run := range s.call("get_output", args{"after": 0}).List("output") {
		if run.Text("stream") == stream {
			text += run.Text("text")
		}
	}
	return text
}

// program is the test's own line to one process, which tells what that really does, whatever Tandem says.
type program struct {
	*process.Process
	t       *testing.T
	conn    net.Conn
	answers *bufio.Reader
}

// awaitProgram returns the next process that reports. It ends with its connection, when the test does.
func (s *scene) awaitProgram() *program {
	s.t.Helper()
	_ = s.control.SetDeadline(time.Now().Add(jvmtest.Patience))
	conn, err := s.control.Accept()
	if err != nil {
		s.t.Fatalf("the program did not start: %v", err)
	}
	s.t.Cleanup(func() { conn.Close() })
	p := &program{t: s.t, conn: conn, answers: bufio.NewReader(conn)}
	p.Process = &process.Process{Pid: int32(p.answer())}
	running, err := p.Exe()
	check(s.t, err)
	chosen, err := filepath.EvalSymlinks(s.executable)
	check(s.t, err)
	equal(s.t, "the program's executable", running, chosen)
	return p
}

// run starts the program without Tandem.
func (s *scene) run(options ...string) *program {
	s.t.Helper()
	argv := s.command(options...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.workspace, []string{"PATH=" + os.Getenv("PATH"), "SHOP_FLAVOUR=mint"}
	output, err := os.Create(filepath.Join(s.t.TempDir(), "output"))
	check(s.t, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	check(s.t, cmd.Start())
	go func() { _ = cmd.Wait() }()
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if text, _ := os.ReadFile(output.Name()); s.t.Failed() {
			s.t.Logf("the program printed:\n%s", text)
		}
	})
	return s.awaitProgram()
}

func (p *program) tell(command string, number int) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.conn, command, number)
	check(p.t, err)
}

func (p *program) answer() (number int) {
	p.t.Helper()
	_ = p.conn.SetReadDeadline(time.Now().Add(jvmtest.Patience))
	if _, err := fmt.Fscanf(p.answers, "%d\n", &number); err != nil {
		p.t.Fatalf("the program did not answer: %v", err)
	}
	return number
}

func (p *program) ask(command string, number int) int {
	p.t.Helper()
	p.tell(command, number)
	return p.answer()
}

func (p *program) expectSold(quantity int) {
	p.t.Helper()
	equal(p.t, "the total", p.answer(), quantity*10+4)
}

// sell shows that the program runs, and that nothing stops it.
func (p *program) sell(quantities ...int) {
	p.t.Helper()
	for _, quantity := range quantities {
		p.tell("sell", quantity)
		p.expectSold(quantity)
	}
}

// expectRan checks how often the program's getter and its own way of printing an order have run.
func (p *program) expectRan(times int) {
	p.t.Helper()
	equal(p.t, "calls of the getter and of toString or __repr__", p.ask("ran", 0), times)
}

func (p *program) awaitEnd() {
	p.t.Helper()
	_ = p.conn.SetReadDeadline(time.Now().Add(jvmtest.Patience))
	if _, err := io.Copy(io.Discard, p.answers); os.IsTimeout(err) {
		p.t.Fatal("the program has not ended")
	}
}

// expectLoopbackOnly looks at the sockets of the program, the hub, the agent's server and all their descendants.
func (s *scene) expectLoopbackOnly(p *program) {
	s.t.Helper()
	seen := 0
	for queue := []*process.Process{p.Process, {Pid: int32(jvmtest.HubPID(s.hub))}, {Pid: int32(s.agent.Process.Pid)}}; len(queue) > 0; queue = queue[1:] {
		children, _ := queue[0].Children()
		queue = append(queue, children...)
		sockets, _ := queue[0].Connections()
		for _, socket := range sockets {
			if socket.Status != "LISTEN" || socket.Family == syscall.AF_UNIX {
				continue
			}
			if seen++; !net.ParseIP(socket.Laddr.IP).IsLoopback() {
				s.t.Errorf("process %d listens on %s", queue[0].Pid, socket.Laddr)
			}
		}
	}
	if seen == 0 {
		s.t.Error("not even the program's own port was seen")
	}
}

func merged(all ...args) args {
	sum := args{}
	for _, one := range all {
		maps.Copy(sum, one)
	}
	return sum
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not contain %q", text, part)
		}
	}
}
