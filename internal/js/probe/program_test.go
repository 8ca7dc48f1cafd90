//go:build all

package probe

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

const fixture = "testdata/program.js"

// program is the fixture in a real Node.js, with the runtime installed.
type program struct {
	*Remote
	t      testing.TB
	ctx    context.Context
	conn   *cdp.Conn
	pauses chan pause
	ended  chan struct{}
	sites  int
	// deferred counts the pauses that watch has seen.
	deferred int

	mu      sync.Mutex
	entries []record.Entry
	// deaf takes batches without acknowledging them.
	deaf bool
}

type pause struct {
	Data       json.RawMessage
	CallFrames []struct {
		CallFrameID string
		ScopeChain  []struct {
			Type   string
			Object remoteObject
		}
	}
}

// eachNode runs a test with the node on PATH, and with the one that TANDEM_TEST_NODE22 names.
func eachNode(t *testing.T, test func(*testing.T, *program)) {
	for name, node := range map[string]string{"path": "node", "22": os.Getenv("TANDEM_TEST_NODE22")} {
		if node != "" {
			t.Run(name, func(t *testing.T) { test(t, start(t, node)) })
		}
	}
}

func start(t testing.TB, node string) *program {
	if _, err := exec.LookPath(node); err != nil {
		jvmtest.Missing(t, "Node.js on PATH")
	}
	p := &program{t: t, ctx: t.Context(), pauses: make(chan pause, 1), ended: make(chan struct{})}
	command := exec.CommandContext(p.ctx, node, "--inspect=127.0.0.1:0", fixture)
	must(command.StdinPipe())(t)
	lines := bufio.NewScanner(must(command.StderrPipe())(t))
	p.check(command.Start())
	t.Cleanup(func() {
		var said []string
		for lines.Scan() {
			said = append(said, lines.Text())
		}
		if err := command.Wait(); t.Failed() {
			t.Logf("node ended with %v, and said:\n%s", err, strings.Join(said, "\n"))
		}
	})
	var address string
	for lines.Scan() && lines.Text() != "ready" {
		address = cmp.Or(address, regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()))
	}
	p.conn = cdp.NewConn(must(cdp.Dial(p.ctx, address, must(cdp.List(p.ctx, address))(t)[0]))(t))
	t.Cleanup(p.conn.Close)
	go func() { _ = p.conn.Serve(p.handle) }()
	p.call("Runtime.enable", nil, nil)
	p.call("Debugger.enable", nil, nil)
	remote := must(Install(p.ctx, p.conn, 0))(t)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Remote = remote
	return p
}

func (p *program) handle(method string, raw json.RawMessage) {
	switch method {
	case "Debugger.paused":
		var at pause
		_ = json.Unmarshal(raw, &at)
		p.pauses <- at
	case "NodeRuntime.waitingForDisconnect":
		close(p.ended)
	case "Runtime.bindingCalled":
		var called struct{ Payload string }
		_ = json.Unmarshal(raw, &called)
		p.mu.Lock()
		defer p.mu.Unlock()
		var batch struct{ Entries []record.Entry }
		var err error
		if p.deaf {
			err = record.Decode([]byte(called.Payload), &batch)
		} else {
			batch.Entries, err = p.Received(called.Payload)
		}
		if err != nil {
			p.t.Error(err)
		}
		p.entries = append(p.entries, batch.Entries...)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (p *program) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *program) call(method string, with params, result any) {
	p.t.Helper()
	p.check(p.conn.Call(p.ctx, method, with, result))
}

// begin calls into the fixture, and returns what waits for the result.
func (p *program) begin(text string) func() string {
	call := p.conn.Send("Runtime.evaluate", params{"expression": text, "returnByValue": true})
	return func() string {
		var reply struct{ Result remoteObject }
		p.check(call.Wait(p.ctx, &reply))
		return string(reply.Result.Value)
	}
}

func (p *program) run(text string) string { return p.begin(text)() }

// breakAt sets a V8 breakpoint on a marked line, and returns what removes it.
func (p *program) breakAt(marker, condition string) func() {
	line := slices.IndexFunc(strings.Split(string(must(os.ReadFile(fixture))(p.t)), "\n"), func(line string) bool {
		return strings.HasSuffix(line, "// @"+marker)
	})
	var set struct{ BreakpointID string }
	p.call("Debugger.setBreakpointByUrl", params{"urlRegex": `program\.js$`, "lineNumber": line, "condition": condition}, &set)
	return func() { p.call("Debugger.removeBreakpoint", params{"breakpointId": set.BreakpointID}, nil) }
}

func (p *program) condition(b target.Breakpoint, how target.Reading, names Names) string {
	p.t.Helper()
	p.sites++
	p.check(p.Define(p.ctx, b, how))
	return must(p.Site(p.ctx, b.ID, p.sites, names))(p.t)
}

// seen is the sum of a breakpoint's entries.
type seen struct {
	record.Entry
	hits []*record.Hit
}

func (p *program) take() (sum seen) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.entries {
		sum.False, sum.RateLimited, sum.Dropped = sum.False+e.False, sum.RateLimited+e.RateLimited, sum.Dropped+e.Dropped
		sum.Failed, sum.Failure = sum.Failed+e.Failed, cmp.Or(e.Failure, sum.Failure)
		if e.Hit != nil {
			sum.hits = append(sum.hits, e.Hit)
		}
	}
	p.entries = nil
	return sum
}

// watch runs a script with one capture point set.
func (p *program) watch(marker, script string, b target.Breakpoint, how target.Reading, names Names) (sum seen, result string) {
	p.t.Helper()
	b.ID = "bp"
	defer p.breakAt(marker, p.condition(b, how, names))()
	done := make(chan string)
	finish := p.begin(script)
	go func() {
		defer close(done)
		done <- finish()
	}()
	for running := true; running; {
		select {
		case result = <-done:
			running = false
		case at := <-p.pauses:
			p.deferred++
			must(p.Passes(p.ctx, at.CallFrames[0].CallFrameID))(p.t)
			p.resume()
		}
	}
	p.check(p.Remove(p.ctx, b.ID))
	return p.take(), result
}

// captured gives the captures of the one hit that a script makes.
func (p *program) captured(marker, script string, texts []string, how target.Reading, names Names) []capture.Result {
	p.t.Helper()
	sum, _ := p.watch(marker, script, target.Breakpoint{Captures: texts}, how, names)
	if len(sum.hits) != 1 {
		p.t.Fatalf("%d hits, want 1: %+v", len(sum.hits), sum.Entry)
	}
	return sum.hits[0].Recorded(texts, nowhere{}).Captures
}

// paused waits for a pause, and gives its top frame.
func (p *program) paused() (*Stop, Frame) {
	at := <-p.pauses
	frame := Frame{ID: at.CallFrames[0].CallFrameID}
	for _, scope := range at.CallFrames[0].ScopeChain {
		frame.Scopes = append(frame.Scopes, Scope{scope.Type, scope.Object.ObjectID})
	}
	return p.Stop(frame.ID, at.Data), frame
}

func (p *program) resume() { p.call("Debugger.resume", nil, nil) }

func at(level capture.Level) target.Reading {
	return target.Reading{Limits: capture.DefaultLimits(), Level: level, WhySafe: "safeMode is on"}
}

var objectIDs = regexp.MustCompile(`@\d+>`)

// brief is a result on one line, without object ids.
func brief(r capture.Result) string {
	text := objectIDs.ReplaceAllString(r.String(), ">")
	if r.Status != capture.StatusOK {
		return string(r.Status) + " " + text
	}
	return text
}

// fits takes … in want for any text.
func fits(got, want string) bool {
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + `$`).MatchString(got)
}

// cases reads lines of "expression  →  result".
func cases(table string) (texts, wants []string) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(line, "→")
		texts, wants = append(texts, strings.TrimSpace(text)), append(wants, strings.TrimSpace(want))
	}
	return texts, wants
}

// expect checks a table of captures, as an agent would see them.
func (p *program) expect(marker, script string, how target.Reading, names Names, table string) {
	p.t.Helper()
	texts, wants := cases(table)
	for i, result := range p.captured(marker, script, texts, how, names) {
		if got := brief(result.Redact()); !fits(got, wants[i]) {
			p.t.Errorf("%s\n got %s\nwant %s", texts[i], got, wants[i])
		}
	}
}
