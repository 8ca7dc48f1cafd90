package load

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// Load is one kind of heavy work.
type Load struct {
	Name string
	// Unit is what its size counts, and Size the full one.
	Unit string
	Size int
	// Release is the oldest JDK that has what it needs, or zero.
	Release int
	// Garbage says that the program keeps nothing of it, so that its memory must not grow when the load is repeated.
	Garbage bool

	apply func(s script, size int)
}

// All returns the loads.
func All() []Load {
	const virtualThreads = 21
	return []Load{
		{Name: "hits", Unit: "hits", Size: 1_000_000, Garbage: true, apply: hits("small", "inline", 5000)},
		{Name: "hits-burst", Unit: "hits", Size: 1_000_000, Garbage: true, apply: hits("small", "inline", 1_000_000)},
		{Name: "hits-large", Unit: "hits", Size: 100_000, Garbage: true, apply: hits("large", "inline", 1000)},
		{Name: "hits-wide", Unit: "hits", Size: 100_000, Garbage: true, apply: hits("wide", "inline", 5000)},
		{Name: "hits-stop", Unit: "hits", Size: 50_000, Garbage: true, apply: hits("small", "stop", 50_000)},
		{Name: "virtual", Unit: "threads", Size: 100_000, Release: virtualThreads, Garbage: true, apply: hits("virtual", "inline", 2000)},
		{Name: "virtual-alive", Unit: "threads", Size: 100_000, Release: virtualThreads, apply: aliveAtOnce("inline")},
		{Name: "virtual-stop", Unit: "threads", Size: 100_000, Release: virtualThreads, apply: aliveAtOnce("stop")},
		{Name: "classes", Unit: "classes", Size: 50_000, apply: manyClasses},
		{Name: "copies", Unit: "loaders", Size: 5000, apply: manyCopies},
		{Name: "map", Unit: "entries", Size: 1_000_000, apply: largeMap},
		{Name: "string", Unit: "characters", Size: 50_000_000, apply: longString},
		{Name: "strings", Unit: "strings of 2 MB", Size: 1000, apply: longStrings},
		{Name: "output", Unit: "kB", Size: 200_000, apply: flood("lines")},
		{Name: "output-line", Unit: "kB", Size: 200_000, apply: flood("line")},
		{Name: "restart", Unit: "kB", Size: 50_000, apply: restartInFlood},
		{Name: "editor-stalls", Unit: "hits and kB", Size: 100_000, apply: editorStalls},
		{Name: "agent-stalls", Unit: "calls", Size: 100, apply: agentStalls},
	}
}

// point sets the agent's capture point in Load.pass, and returns its id.
func (s script) point(more rig.Args) string {
	file, line := s.mark("Load", "PASS")
	args := rig.Args{"file": file, "line": line, "captures": []string{"number", "value"}}
	maps.Copy(args, more)
	return s.call("set_breakpoint", args).Text("breakpointId")
}

func (s script) remove(id string) { s.call("remove_breakpoint", rig.Args{"breakpoint_id": id}) }

// expectHits returns the newest hit, once the kept and the dropped ones add up.
func (s script) expectHits(id string, want int) mcptest.Reply {
	page := s.call("list_hits", rig.Args{"breakpoint_id": id, "limit": 1})
	kept, dropped := page.Int("count")+page.Int("omitted"), page.Int("dropped")
	expect(kept > 0 && kept+dropped == want, "%d hits kept and %d dropped, of %d passes: %.300s", kept, dropped, want, page.Raw)
	return page.Get("hits.0")
}

// hits passes a capture point in bursts. A status after each has the hits fetched, so small bursts lose none.
func hits(command, engine string, burst int) func(script, int) {
	return func(s script, size int) {
		id := s.point(rig.Args{"engine": engine})
		for left := size; left > 0; left -= burst {
			s.program(command, min(left, burst))
			s.call("session_status", nil)
		}
		hit := s.expectHits(id, size)
		item := "captures.1.value."
		if command == "large" || command == "wide" {
			expect(hit.Int(item+"totalElements") == 25 && hit.Text(item+"truncated") == "true", "the cut is not stated: %.300s", hit)
			item += "elements.0."
		}
		expect(hit.Has(item+"fields.id") && hit.Int(item+"fields.id.value") == hit.Int("captures.0.value.value"), "wrong values: %.600s", hit)
		summary := s.call("list_hits", rig.Args{"breakpoint_id": id, "format": "summary"})
		expect(summary.Int("received") == size, "the summary is not of %d hits: %.300s", size, summary.Raw)
		s.remove(id)
	}
}

func aliveAtOnce(engine string) func(script, int) {
	return func(s script, size int) {
		id := s.point(rig.Args{"engine": engine})
		s.program("alive", size)
		s.expectHits(id, size)
		s.call("get_threads", nil)
		s.remove(id)
		s.atStop("virtual", func(int) {
			threads, err := s.editor.Threads(s.ctx)
			must(err)
			expect(len(threads) < 100, "the editor was sent %d threads", len(threads))
		})
	}
}

// atStop has the editor stop one pass of a command, and calls look with its top frame.
func (s script) atStop(command string, look func(frame int)) {
	file, line := s.mark("Load", "PASSED")
	set, err := s.editor.SetBreakpoints(s.ctx, file, dap.SourceBreakpoint{Line: line})
	must(err)
	expect(set[0].Verified, "the breakpoint is not in force: %s", set[0].Message)
	s.begin(command, 1)
	stopped, err := s.editor.AwaitStopped(s.ctx)
	must(err)
	frames, err := s.editor.StackTrace(s.ctx, stopped.ThreadId)
	must(err)
	look(frames[0].Id)
	_, err = s.editor.SetBreakpoints(s.ctx, file)
	must(err)
	must(s.editor.Move(s.ctx, "continue", stopped.ThreadId))
	s.finish()
}

// manyClasses loads them while breakpoints wait, and then sets more among them.
func manyClasses(s script, size int) {
	file, line := s.mark("Plugin", "PLUGIN")
	last := fmt.Sprintf("load.G%05d", size-1)
	waiting := s.call("set_breakpoint", rig.Args{"class": last, "line": line}).Text("breakpointId")
	s.call("set_breakpoint", rig.Args{"class": "NoSuchClass", "method": "run"})
	_, err := s.editor.SetBreakpoints(s.ctx, file, dap.SourceBreakpoint{Line: line, LogMessage: "{runs}"})
	must(err)
	s.program("classes", size)
	s.expectHits(waiting, 1)
	id := s.point(nil)
	s.program("small", 1)
	s.expectHits(id, 1)
	found := s.call("list_classes", rig.Args{"prefix": "load.G"})
	expect(found.Int("total") == size, "list_classes does not count %d: %.100s", size, found.Raw[max(0, len(found.Raw)-200):])
}

// manyCopies loads the class of a capture point again and again, as a server does that redeploys or compiles scripts.
func manyCopies(s script, size int) {
	file, line := s.mark("Plugin", "PLUGIN")
	id := s.call("set_breakpoint", rig.Args{"file": file, "line": line, "captures": []string{"runs"}, "engine": "stop"}).Text("breakpointId")
	s.program("copies", size)
	s.expectHits(id, size)
}

// captured returns the last thing that the program made, as each engine captures it.
func (s script) captured() (values []mcptest.Reply) {
	const passes = 3
	for _, engine := range []string{"inline", "stop"} {
		id := s.point(rig.Args{"engine": engine})
		s.program("show", passes)
		values = append(values, s.expectHits(id, passes).Get("captures.1.value"))
		s.remove(id)
	}
	return values
}

func (s script) evaluate(frame int, expression, context string) (body dap.EvaluateResponseBody) {
	must(s.editor.Call(s.ctx, "evaluate", dapclient.Attributes{"frameId": frame, "expression": expression, "context": context}, &body))
	return body
}

func (s script) page(of dap.EvaluateResponseBody, start, count int) []dap.Variable {
	var body dap.VariablesResponseBody
	must(s.editor.Call(s.ctx, "variables", dapclient.Attributes{
		"variablesReference": of.VariablesReference, "filter": "indexed", "start": start, "count": count,
	}, &body))
	return body.Variables
}

func largeMap(s script, size int) {
	s.program("map", size)
	for _, value := range s.captured() {
		expect(value.Int("totalElements") == size && value.Text("truncated") == "true", "the cut is not stated: %.300s", value)
	}
	s.atStop("show", func(frame int) {
		whole := s.evaluate(frame, "value", "watch")
		expect(whole.IndexedVariables == size, "the map has %d entries", whole.IndexedVariables)
		for _, page := range [][2]int{{0, 100}, {size/10 - 100, 100}, {0, size / 100}} {
			rows := s.page(whole, page[0], page[1])
			expect(len(rows) == page[1], "%d rows from %d, and not %d: %.300v", len(rows), page[0], page[1], rows[max(0, len(rows)-1):])
		}
		if rows := s.page(whole, size-100, 100); len(rows) != 100 {
			expect(len(rows) == 1 && strings.Contains(rows[0].Value, "not read"), "the last page is neither read nor refused: %.300v", rows)
		}
		last := s.evaluate(frame, fmt.Sprintf(`value.get("key-%d").id`, size-1), "watch")
		expect(last.Result == strconv.Itoa(size-1), "the last entry has the id %s", last.Result)
		s.evaluate(frame, "value", "clipboard")
		s.call("configure", rig.Args{"maxCollSize": max(1, size/10), "maxRenderNodes": max(1, size/10)})
		s.call("explore", rig.Args{"expr": "value"})
	})
}

func longString(s script, size int) {
	s.program("text", size)
	for _, value := range s.captured() {
		expect(strings.HasSuffix(value.Text("value"), fmt.Sprintf("...(%d chars)", size)), "the cut is not stated: %.700s", value)
	}
	s.atStop("show", func(frame int) {
		for _, context := range []string{"watch", "clipboard"} {
			shown := s.evaluate(frame, "value", context).Result
			expect(len(shown) < 1<<20 && strings.Contains(shown, strconv.Itoa(size)), "%d bytes that end in %s", len(shown), shown[max(0, len(shown)-50):])
		}
		length := s.evaluate(frame, "value.length()", "watch").Result
		expect(length == strconv.Itoa(size), "the length is %s", length)
		s.call("get_variables", nil)
	})
}

// longStrings asks for values whose limits, each within its own bounds, multiply.
func longStrings(s script, size int) {
	s.program("texts", size)
	s.atStop("show", func(frame int) {
		rows := s.page(s.evaluate(frame, "value", "watch"), 0, size)
		expect(len(rows) == size, "%d rows", len(rows))
		copied := s.evaluate(frame, "value", "clipboard").Result
		expect(len(copied) < 8<<20 && strings.Contains(copied, "2000000"), "%d bytes were copied", len(copied))
	})
}

// awaitMark has the program print a line, and takes the editor's output up to it. It returns the bytes shown, and
// those that the editor was told it has missed.
func (s script) awaitMark(number int) (shown, missed int) {
	s.program("mark", number)
	note, mark, tail := regexp.MustCompile(`(\d+) bytes of output were not shown`), fmt.Sprintf("mark %d\n", number), ""
	for !strings.HasSuffix(tail, mark) {
		var body dap.OutputEventBody
		_, err := s.editor.Await(s.ctx, "output", &body)
		expect(err == nil, "the console fell silent after %d bytes: %v", shown+missed, err)
		if body.Category == "stdout" {
			shown, tail = shown+len(body.Output), tail[max(0, len(tail)-len(mark)):]+body.Output
		} else if match := note.FindStringSubmatch(body.Output); match != nil {
			bytes, _ := strconv.Atoi(match[1])
			missed += bytes
		}
	}
	return shown - len(mark), missed
}

func (s script) expectOutput(kilobytes int) {
	shown, missed := s.awaitMark(1)
	expect(shown+missed == kilobytes*1000, "%d bytes shown and %d missed, of %d kB", shown, missed, kilobytes)
	tail := s.call("get_output", nil)
	expect(strings.Contains(tail.Raw, `mark 1\n`), "the agent is not shown the newest output: %.200s", tail.Raw)
}

func flood(command string) func(script, int) {
	return func(s script, size int) {
		s.program(command, size)
		s.expectOutput(size)
	}
}

// restartInFlood restarts a program that floods the console with output and hits, while the editor is behind.
func restartInFlood(s script, size int) {
	file, line := s.mark("Load", "PASS")
	_, err := s.editor.SetBreakpoints(s.ctx, file, dap.SourceBreakpoint{Line: line, LogMessage: "pass {number}."})
	must(err)
	var restart int
	s.whileEditorStalls(func() {
		s.program("small", size)
		s.program("lines", size)
		s.begin("lines", 1<<30)
		restart, err = s.editor.Send("restart", dapclient.Attributes{})
		must(err)
		must(s.awaitProgram(s.ctx))
	})
	_, err = s.editor.Response(s.ctx, restart)
	must(err)
	s.awaitMark(2)
	s.program("small", 1)
	_, err = s.editor.Take(s.ctx, func(m dapclient.Message) bool {
		return m.Event == "output" && strings.Contains(string(m.Body), "pass 0.")
	})
	expect(err == nil, "the console did not show the new run's hit: %v", err)
}

func (s script) whileEditorStalls(work func()) {
	s.editorReads.Lock()
	defer s.editorReads.Unlock()
	work()
}

func editorStalls(s script, size int) {
	s.whileEditorStalls(func() {
		id := s.point(nil)
		for range 10 {
			s.program("large", size/10)
			s.program("lines", size/10)
			_, err := s.editor.Send("tandem/hits", dapclient.Attributes{"limit": 10_000})
			must(err)
		}
		s.expectHits(id, size)
	})
	s.expectOutput(size)
	for told := 0; told != size; {
		var body struct {
			Hits   []json.RawMessage
			Missed int
		}
		_, err := s.editor.Await(s.ctx, "tandem/hits", &body)
		told += len(body.Hits) + body.Missed
		expect(err == nil && told <= size, "the editor was told of %d hits, of %d: %v", told, size, err)
	}
}

// agentStalls has a third agent ask for much, and read none of it.
func agentStalls(s script, size int) {
	const passes = 200
	id := s.point(nil)
	s.program("large", passes)
	cmd := s.Hub.Command(s.ctx, "mcp")
	cmd.Dir = s.Sources
	input, err := cmd.StdinPipe()
	must(err)
	output, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	s.ClientPIDs = append(s.ClientPIDs, cmd.Process.Pid)
	s.later(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	requests, replies := json.NewEncoder(input), json.NewDecoder(output)
	send := func(id int, method string, params rig.Args) {
		must(requests.Encode(rig.Args{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
	}
	read := func() {
		var reply struct{ Result json.RawMessage }
		must(replies.Decode(&reply))
		expect(reply.Result != nil, "a call was not answered")
	}
	send(1, "initialize", rig.Args{"protocolVersion": "2024-11-05", "capabilities": rig.Args{}, "clientInfo": rig.Args{"name": "stalled", "version": "1"}})
	read()
	send(2, "tools/call", rig.Args{"name": "start_session", "arguments": rig.Args{"session": s.session}})
	read()
	for i := range size {
		send(3+i, "tools/call", rig.Args{"name": "list_hits", "arguments": rig.Args{"limit": passes, "max_bytes": 1 << 20}})
		s.program("large", 1)
		s.expectHits(id, passes+i+1)
	}
	for range size {
		read()
	}
}
