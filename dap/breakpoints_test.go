package dap_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-dap"
)

func TestConditionsAndRefusals(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.program("orders", "6"))
	each, file := d.line("EACH_ORDER"), d.file("EACH_ORDER")
	set := e.SetBreakpoints(file,
		dap.SourceBreakpoint{Line: each, Condition: "i =="},
		dap.SourceBreakpoint{Line: each, HitCondition: "often"},
		dap.SourceBreakpoint{Line: each, LogMessage: "{i"},
		dap.SourceBreakpoint{Line: each, Condition: "order.id % 2 == 0", HitCondition: "2"},
		dap.SourceBreakpoint{Line: each, Condition: "absent > 1"},
	)
	for i, want := range []string{`condition "i =="`, `hit condition "often"`, "not closed"} {
		matches(t, set[i].Message, want)
		same(t, "verified", set[i].Verified, false)
	}
	matches(t, e.SetBreakpoints("jar://x/Y.class", dap.SourceBreakpoint{Line: 1})[0].Message, "not a file")
	e.ConfigurationDone()
	stop := d.stopsAt(e, "breakpoint", "EACH_ORDER")
	same(t, "the second even order", []any{e.Locals(stop.Frame.Id)["i"].Value, stop.HitBreakpointIds}, []any{"4", []int{set[3].Id}})
	e.AwaitOutput("console", `The condition of .*Desk.java.* failed.*absent`)

	noCode := d.breakAt(e, "NO_CODE")[0]
	same(t, "verified", noCode.Verified, false)
	matches(t, noCode.Message, fmt.Sprint(each))

	var functions dap.SetFunctionBreakpointsResponseBody
	e.Call("setFunctionBreakpoints", attrs{"breakpoints": []attrs{
		{"name": "total"}, {"name": "desk.Order.total", "condition": "price == 5"}, {"name": "Order#total(java.lang.String)", "condition": "price == 6"},
	}}, &functions)
	matches(t, functions.Breakpoints[0].Message, "Class.method")
	matches(t, functions.Breakpoints[2].Message, "parameter list is ignored")
	for i, price := range []string{"5", "6"} {
		b := functions.Breakpoints[i+1]
		same(t, "the function's place", []any{b.Verified, b.Source.Path, b.Line}, []any{true, d.file("TOTAL"), d.line("TOTAL")})
		e.Move("continue", stop.ThreadId)
		stop = d.stopsAt(e, "function breakpoint", "TOTAL")
		same(t, "price", []any{e.Locals(stop.Frame.Id)["price"].Value, stop.HitBreakpointIds}, []any{price, []int{b.Id}})
	}
}

func TestExceptionFilters(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(with(d.program("throw"), attrs{"stopOnEntry": true}))
	e.ConfigurationDone()
	thread := e.AwaitStop().ThreadId
	for _, want := range []struct{ filter, class string }{
		{"caught", "java.lang.IllegalStateException"}, {"uncaught", "java.lang.UnsupportedOperationException"},
	} {
		var set dap.SetExceptionBreakpointsResponseBody
		e.Call("setExceptionBreakpoints", attrs{"filters": []string{want.filter, "other"}}, &set)
		same(t, "verified", []bool{set.Breakpoints[0].Verified, set.Breakpoints[1].Verified}, []bool{true, false})
		e.Move("continue", thread)
		same(t, "the exception", d.stopsAt(e, "exception", strings.ToUpper(want.filter)).Text, want.class)
	}
	e.Move("continue", thread)
	same(t, "exit code", exitCode(t, e), 1)
}

func TestLogpointsAndCaptures(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(with(d.program("orders", "5"), attrs{"captures": []attrs{
		{"class": "Order", "method": "total", "captures": []string{"price"}, "condition": "price > 1", "hitCondition": ">1", "maxHits": 1, "stack": 2},
		{"file": "Desk.java", "line": d.line("ECHO"), "captures": []string{"args"}},
		{"file": "Desk.java", "line": d.line("NO_CODE"), "captures": []string{"i"}},
	}}))
	each, file := d.line("EACH_ORDER"), d.file("EACH_ORDER")
	e.SetBreakpoints(file,
		dap.SourceBreakpoint{Line: each, LogMessage: "order {order.id} says {order.note}", HitCondition: "1"},
		dap.SourceBreakpoint{Line: each, LogMessage: "@capture order, absent", HitCondition: "2"},
	)
	e.ConfigurationDone()
	exitCode(t, e)
	same(t, "stops", len(e.Client.Events("stopped")), 0)
	open := func(hit dap.OutputEventBody) map[string]dap.Variable {
		wrapped, err := e.Client.Variables(e.Context(), hit.VariablesReference)
		if err != nil || len(wrapped) != 1 {
			t.Fatalf("a hit must hold exactly one variable: %v, %v", wrapped, err)
		}
		return e.Variables(wrapped[0].VariablesReference)
	}

	logged := e.AwaitHit()
	same(t, "the logpoint", []any{logged.Output, logged.Source.Path, logged.Line}, []any{`order 1 says \u001b[2Jwiped\u0007` + "\n", file, each})
	same(t, "its capture", open(logged)["order.id"].Value, "1")

	captured := e.AwaitHit()
	matches(t, captured.Output, fmt.Sprintf(`^bp-\d Desk.java:%d: order=Order\{id=2, items=\["pen", "ink"\].*absent=<.*absent`, each))
	items := e.Variables(open(captured)["order"].VariablesReference)["items"]
	same(t, "deep in the tree", e.Variables(items.VariablesReference)["[1]"].Value, `"ink"`)

	declared := e.AwaitHit()
	matches(t, declared.Output, `price=3, called from Desk.orders`)
	same(t, "the caller", e.Variables(open(declared)["(stack)"].VariablesReference)["[1]"].Value, fmt.Sprint("Desk.orders:", each))
	e.AwaitOutput("console", `bp-1 .* not bound yet: .*Order`)
	e.AwaitOutput("console", `bp-3 .* cannot bind`)
	e.AwaitOutput("console", `bp-2 .* had no hits: the program ended without reaching it`)

	var page hits
	e.Call("tandem/hits", attrs{"limit": 2}, &page)
	same(t, "the first page", []any{len(page.Hits), page.More, page.Hits[0].Path}, []any{2, true, file})
	e.Call("tandem/hits", attrs{"after": page.Next}, &page)
	same(t, "the last page", []any{len(page.Hits), page.More, page.Hits[0].Captures[0].Value.Value}, []any{1, false, 3.0})
	e.Call("tandem/hits", attrs{"breakpointId": "bp-2"}, &page)
	same(t, "another breakpoint's hits", len(page.Hits), 0)

	e.Call("tandem/removeBreakpoint", attrs{"breakpointId": "bp-1"}, nil)
	matches(t, e.Variables(declared.VariablesReference)["hit 3"].Value, "expired")
}

func TestEveryHitOfAFloodIsShownOrCounted(t *testing.T) {
	const orders = 1200
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.program("orders", fmt.Sprint(orders)))
	e.SetBreakpoints(d.file("EACH_ORDER"), dap.SourceBreakpoint{Line: d.line("EACH_ORDER"), LogMessage: "order {i}"})
	e.ConfigurationDone()
	exitCode(t, e)
	sent, missed := 0, 0
	for _, event := range e.Client.Events("tandem/hits") {
		var body hits
		must(t, event.Decode(&body))
		sent, missed = sent+len(body.Hits), missed+body.Missed
	}
	same(t, "hits", sent+missed, orders)
	for printed := 0; printed < sent; {
		hit := e.AwaitHit()
		lines := strings.Count(hit.Output, "\n")
		if printed += lines; lines > 1 {
			batch := e.Variables(hit.VariablesReference)
			same(t, "a batch", []int{len(batch), len(e.Variables(batch["hits"].VariablesReference))}, []int{1, lines})
		}
	}
	matches(t, e.Client.Output("console"), fmt.Sprintf("order %d\n", orders))
}
