//go:build all && unix

package conformance

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
)

// shared has a person launch and stop the program, and an agent join in.
func shared(s *scene) {
	t := s.t
	editor := s.startEditor()
	editor.Launch(args{"program": filepath.Join(s.workspace, s.program), "args": s.programArgs()})
	editor.SetBreakpoints(s.path(),
		dap.SourceBreakpoint{Line: s.line("net"), Condition: "quantity > 1", HitCondition: "1"},
		dap.SourceBreakpoint{Line: s.line("priced"), LogMessage: "total={total} items={" + s.length + "} key={order.customer.password}"})
	// An editor sends the breakpoints of all its languages.
	foreign := filepath.Join(s.workspace, s.foreign)
	check(t, os.WriteFile(foreign, []byte("total = 1\n"), 0o600))
	elsewhere := editor.SetBreakpoints(foreign, dap.SourceBreakpoint{Line: 1})[0]
	equal(t, "a breakpoint in another language is verified", elsewhere.Verified, false)
	contains(t, elsewhere.Message, "this session debugs "+s.title)
	editor.ConfigurationDone()
	p := s.awaitProgram()
	console := func(text string) { t.Helper(); editor.AwaitOutput("console", regexp.QuoteMeta(text)) }
	awaitStop := func(reason, marker string) daptest.Stop {
		t.Helper()
		stop := editor.AwaitStop()
		if stop.Reason != reason || stop.Frame.Line != s.line(marker) || stop.Frame.Source == nil || stop.Frame.Source.Path != s.path() {
			t.Fatalf("want a %s at line %d of %s, got %+v in %+v", reason, s.line(marker), s.path(), stop, stop.Frame.Source)
		}
		return stop
	}
	p.sell(1)
	console("total=14 items=3 key=hunter2\n")

	p.tell("sell", 2)
	stop := awaitStop("breakpoint", "net")
	locals := editor.Locals(stop.Frame.Id)
	equal(t, "the quantity", locals["quantity"].Value, "2")
	fields := editor.Variables(locals["order"].VariablesReference)
	equal(t, "a long number", regexp.MustCompile(`\d+`).FindString(fields["serial"].Value), "9007199254740993")
	equal(t, "the person's view of a secret", editor.Variables(fields["customer"].VariablesReference)["password"].Value, `"hunter2"`)

	// The agent's first call joins, and it reads the person's stop.
	contains(t, s.expect("get_frames", nil, want{"frames.0.method": "price", "frames.0.line": s.line("net")}).Text("notices"), "joined session")
	console("bot")
	equal(t, "the agent's view", shown(s.call("explore", args{"expr": "order"}).Get("result")), shallowOrder(2))
	s.expect("step", nil, want{"status": "stepped", "line": s.line("gross")})
	stop = awaitStop("step", "gross")
	contains(t, stop.Description, "Stepped by bot")
	equal(t, "the person's call", editor.Evaluate(stop.Frame.Id, "tax(net)").Result, "25")

	editor.Move("next", stop.ThreadId)
	stop = awaitStop("step", "rate")
	contains(t, s.expect("resume", nil, want{"status": "stopped", "reason": "step", "line": s.line("rate")}).Text("by"), daptest.Name)
	editor.Call("setExpression", args{"frameId": stop.Frame.Id, "expression": "order.id", "value": "7"}, nil)
	equal(t, "what the person has set", shown(s.call("explore", args{"expr": "order.id"}).Get("result")), "7")
	s.expect("resume", nil, want{"status": "held"})

	agents := s.set(s.at("priced", nil, "order.id", "total"))
	console("set capture point " + agents)
	editor.Move("continue", stop.ThreadId)
	p.expectSold(2)
	p.sell(4)
	console("total=44 items=3 key=hunter2\n")
	editor.AwaitOutput("console", agents+`.*total=44`)
	s.expectHits(agents, "7 24", "4 44")
	persons := s.call("session_status", nil).Text("breakpoints.1.breakpointId")
	s.expectHits(persons, "14 3 <redacted>", "24 3 <redacted>", "44 3 <redacted>")
	s.refused("remove_breakpoint", args{"breakpoint_id": persons}, "belongs to "+daptest.Name)
	p.expectRan(0)

	editor.Call("setExceptionBreakpoints", args{"filters": []string{}, "filterOptions": []args{{"filterId": "caught", "condition": "SoldOut"}}}, nil)
	p.tell("reserve", 6)
	stop = awaitStop("exception", "short")
	var thrown dap.ExceptionInfoResponseBody
	editor.Call("exceptionInfo", args{"threadId": stop.ThreadId}, &thrown)
	contains(t, thrown.ExceptionId, "SoldOut")
	equal(t, "the exception's message", thrown.Description, "short by 2")
	s.expect("resume", nil, want{"message": "short by 2"})
	editor.Move("continue", stop.ThreadId)
	equal(t, "a caught exception", p.answer(), -1)

	// The person sees the agent's stop, and its going releases that.
	s.stopAt(p, "total", 5)
	awaitStop("breakpoint", "total")
	check(t, s.agent.Process.Kill())
	p.expectSold(5)

	p.tell("quit", 3)
	var exit dap.ExitedEventBody
	editor.Await("exited", &exit)
	equal(t, "the exit code", exit.ExitCode, 3)
	equal(t, "standard output", editor.Client.Output("stdout"), "closing\n")
	equal(t, "standard error", editor.Client.Output("stderr"), "till is open\n")
}
