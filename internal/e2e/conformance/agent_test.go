//go:build all && unix

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// captures launches by program, and never stops it.
func captures(s *scene) {
	t := s.t
	s.call("start_session", args{"program": s.program, "args": s.programArgs()})
	hold := func(marker string, more args, captures ...string) string {
		t.Helper()
		return s.set(s.at(marker, merged(more, args{"hold": true}), captures...))
	}
	points := []struct {
		id   string
		hits []string
	}{
		{hold("net", args{"max_depth": 5}, "order"), []string{deepOrder(1), deepOrder(2), deepOrder(3), deepOrder(4)}},
		{
			hold("gross", nil, "net * 2 + 1", "order.customer.name", "order.customer.password", "order.items[1]", s.length, s.lookup, "quantiti"),
			[]string{
				`21 "Customer 1" <redacted> "jam" 3 2 <not_found>`, `41 "Customer 2" <redacted> "jam" 3 4 <not_found>`,
				`61 <null at customer> <null at customer> "jam" 3 6 <not_found>`, `81 "Customer 4" <redacted> "jam" 3 8 <not_found>`,
			},
		},
		// These share a line.
		{hold("priced", args{"condition": s.hasCustomer, "stack": 2}, "total", "order.rate"), []string{"44 0.5"}},
		{hold("priced", args{"hit_condition": "%2"}, "total"), []string{"24", "44"}},
		{hold("priced", args{"condition": "quantity > 1", "hit_condition": "2"}, "total"), []string{"34"}},
		{hold("priced", args{"max_hits": 3}, "gross"), []string{"15", "25", "35"}},
		{hold("priced", args{"condition": "order.customer.name == missing"}, "total"), nil},
		{hold("priced", args{"condition": `order.customer.name == "Customer 4"`}, "total"), []string{"44"}},

		{hold("rate", args{"max_hits": 1, "max_str_len": 4, "max_coll_size": 2}, "order.customer.name", "order.items"), []string{`"Cust...(10 chars)" ["tea" "jam" of 3]`}},
		{
			hold("rate", args{"max_hits": 1, "max_depth": 1}, "order", "order.customer.name"),
			[]string{shallowOrder(1) + " <depth_limit>"},
		},
		{hold("total", args{"max_hits": 1, "safe_mode": true}, s.getter, s.length), []string{"<not_found> 3"}},
		{hold("total", args{"condition": "quantity == 2"}, s.getter, "tax(1)"), []string{"6 <not_found>"}},
		{hold("weighed", nil), nil}, // the capture above runs through it
		{hold("taxed", args{"at": "exit"}, "$return", "fee"), []string{"15 5", "25 5", "35 5", "45 5"}},
	}
	s.refused("set_breakpoint", s.at("net", args{"condition": "quantity >"}), "quantity >")
	s.refused("set_breakpoint", s.at("net", nil, "quantity) + (1"), "quantity) + (1")
	check(t, os.WriteFile(filepath.Join(s.workspace, s.foreign), []byte("total = 1\n"), 0o600))
	s.refused("set_breakpoint", args{"file": s.foreign, "line": 1, "hold": true}, s.foreign, "this session debugs "+s.title)

	s.set(s.at("fee", args{"condition": "amount < 0"})) // and so starts it
	p := s.awaitProgram()
	// A line without code is refused, or the reply says where its breakpoint went.
	moved, refusal := s.agent.Call(t.Context(), "set_breakpoint", s.at("codeless", nil))
	p.sell(1, 2, 3, 4)
	if refusal != nil {
		contains(t, refusal.Error(), fmt.Sprint("line=", s.line("codeless")))
	} else {
		contains(t, moved.Expect(t, want{"line": s.line("total")}).Text("note"), "has no code", fmt.Sprint("line ", s.line("total")))
		s.expect("list_hits", args{"breakpoint_id": moved.Text("breakpointId")}, want{"count": 4, "hits.0.line": s.line("total")})
	}
	p.expectRan(1)
	s.expectLoopbackOnly(p)
	s.status(points[2].id).Expect(t, want{"hitCount": 1, "conditionFalse": 3, "conditionErrors": nil})
	s.status(points[5].id).Expect(t, want{"hitCount": 3, "spent": true})
	contains(t, s.status(points[6].id).Expect(t, want{"hitCount": 0, "conditionErrors": 4}).Text("conditionError"), "missing")
	s.status(points[7].id).Expect(t, want{"hitCount": 1, "conditionFalse": 2, "conditionErrors": 1})
	for _, point := range points {
		s.expectHits(point.id, point.hits...)
	}
	first := func(id string) reply { return s.call("list_hits", args{"breakpoint_id": id}).Get("hits.0") }
	contains(t, first(points[1].id).Text("captures.6.error"), "quantiti", "quantity")
	hit := first(points[2].id).Expect(t, want{"methodName": "price", "line": s.line("priced"), "hitOrdinal": 1, "mode": "A"})
	equal(t, "the hit names its thread", hit.Text("threadName") != "", true)
	equal(t, "the hit's stack", places(hit.List("stack")), fmt.Sprintf("price:%d answer:%d", s.line("priced"), s.line("sell")))
	if all := s.call("list_hits", args{"max_bytes": 1 << 20}).Raw; strings.Contains(all, "hunter2") {
		t.Errorf("the password shows in %s", all)
	}

	// Settings and breakpoints change while it runs, and the hits just before the exit are not lost.
	for _, point := range points[1:] {
		s.call("remove_breakpoint", args{"breakpoint_id": point.id})
	}
	s.call("configure", args{"redact": false, "allowEval": true})
	late := s.set(s.at("priced", nil, "order.customer.password", "tax(total)"))
	p.tell("sell", 5)
	p.tell("quit", 7)
	s.expect("resume", args{"wait": true}, want{"status": "exited", "exitCode": 7})
	s.expectHits(late, `"hunter2" 59`)
	s.status(points[0].id).Expect(t, want{"hitCount": 5})
	equal(t, "standard output", s.printed("stdout"), "closing\n")
	equal(t, "standard error", s.printed("stderr"), "till is open\n")
}

func places(frames []reply) string {
	return strings.Join(each(frames, func(frame reply) string { return frame.Text("method") + ":" + frame.Text("line") }), " ")
}

// stops launches by command.
func stops(s *scene) {
	t := s.t
	s.call("start_session", args{"command": s.command(), "suspend": false, "stepBudget": 20, "exploreBudget": 20, "evalBudget": 20})
	p := s.awaitProgram()
	variables := func(frame int) string {
		t.Helper()
		all := each(s.call("get_variables", args{"frame_index": frame}).List("variables"), named)
		// A name in brackets stands for an outer scope.
		own := slices.DeleteFunc(all, func(variable string) bool { return strings.HasPrefix(variable, "[") })
		return strings.Join(slices.Sorted(slices.Values(own)), " ")
	}
	explore := func(expression string, frame int) string {
		t.Helper()
		return shown(s.call("explore", args{"expr": expression, "frame_index": frame}).Get("result"))
	}
	step := func(kind, method, marker string) {
		t.Helper()
		s.expect("step", args{"kind": kind}, want{"status": "stepped", "method": method, "line": s.line(marker)})
	}

	stop := s.stopAt(p, "net", 2)
	equal(t, "the variables", variables(0), "order:"+deepOrder(2)+" quantity:2")
	equal(t, "a variable that has no value yet", explore("total", 0), "<not_found>")
	threads := s.call("get_threads", nil).Expect(t, want{"deadlockCount": 0, "threads.0.stopId": stop.Text("stopId"), "threads.0.name": stop.Text("hit.threadName")})
	contains(t, threads.Text("threads.0.frames.0"), fmt.Sprint("price:", s.line("net")))
	step("over", "price", "gross")
	step("into", "tax", "fee")
	frames := s.expect("get_frames", args{"max_frames": 3}, want{"frames.0.path": s.source, "frames.2.path": s.source}).List("frames")
	equal(t, "the stack", places(frames), fmt.Sprintf("tax:%d price:%d answer:%d", s.line("fee"), s.line("gross"), s.line("sell")))
	equal(t, "the callee's variables", variables(0), "amount:20")
	equal(t, "the caller's variables", variables(1), "net:20 order:"+deepOrder(2)+" quantity:2")
	equal(t, "in the caller", explore("net + quantity", 1), "22")
	equal(t, "the caller's variable in the callee", explore("net", 0), "<not_found>")
	step("over", "tax", "taxed")
	// A runtime may or may not stop once more in the line of the call.
	out := s.expect("step", args{"kind": "out"}, want{"status": "stepped", "method": "price", "returned.value.value": 25})
	if out.Int("line") == s.line("gross") {
		out = s.call("step", nil)
	}
	out.Expect(t, want{"line": s.line("rate")})
	step("over", "price", "total")
	equal(t, "the changed field", explore("order.rate", 0), "0.5")
	equal(t, "a secret", explore("order.customer.password", 0), "<redacted>")
	equal(t, "a call", explore("tax(gross)", 0), "<not_found>")
	s.refused("eval", args{"code": "tax(gross)"}, "eval is disabled")
	s.call("configure", args{"safeMode": true})
	equal(t, "a getter in safe mode", explore(s.getter, 0), "<not_found>")
	s.expect("resume", nil, want{"status": "resumed"})
	p.expectSold(2)
	p.expectRan(0)

	s.call("configure", args{"safeMode": false, "allowEval": true})
	s.stopAt(p, "total", 3)
	equal(t, "a path through null", explore("order.customer.name", 0), "<null at customer>")
	equal(t, "a getter", explore(s.getter, 0), "9")
	equal(t, "a call", shown(s.call("eval", args{"code": "tax(gross)"}).Get("result")), "40")
	thrown := s.expect("eval", args{"code": "reserve(6)"}, want{"result.status": "error"})
	contains(t, thrown.Text("result.error"), "SoldOut", "short by 2")
	s.call("eval", args{"code": "order.id = 8"})
	equal(t, "an assigned field", explore(s.getter, 0), "24")
	classTools(s)
	s.call("resume", nil)
	p.expectSold(3)
	p.expectRan(2)

	s.stopAt(p, "gross", 1)
	optionalStep(s, args{"kind": "restart"}, "net")
	s.call("resume", nil)
	p.expectSold(1)
	s.stopAt(p, "gross", 4)
	optionalStep(s, args{"call": "tax"}, "fee")
	s.call("stop_session", nil)
	p.awaitEnd()
}

// optionalStep takes a step from the line "gross". A runtime that lacks it says so, and stays there.
func optionalStep(s *scene, given args, marker string) {
	s.t.Helper()
	if _, err := s.agent.Call(s.t.Context(), "step", given); err != nil {
		contains(s.t, err.Error(), "is not available in "+s.title+"; ")
		marker = "gross"
	}
	s.expect("get_frames", nil, want{"frames.0.line": s.line(marker)})
}

// classTools calls, at a stop, the tools that only class files give a meaning to.
func classTools(s *scene) {
	for tool, given := range map[string]args{
		"list_classes": {"prefix": "Shop"}, "resolve_class": {"pattern": "Shop"}, "reload_classes": nil,
		"set_breakpoint": {"class": "Order", "field": "rate"},
	} {
		if s.classes {
			s.call(tool, given)
		} else {
			s.refused(tool, given, "is not available in "+s.title+"; ")
		}
	}
}

// exceptions launches a command that looks like another runtime's, and so has to name its own.
func exceptions(s *scene) {
	t := s.t
	launch := args{"command": s.misnamedCommand(), "runtime": "ruby"}
	s.refused("start_session", launch, `"ruby"`, "jvm", "python", "node")
	launch["runtime"] = s.runtime
	s.call("start_session", launch)
	catch := func(class string, more args) string {
		t.Helper()
		return s.call("set_exception_breakpoint", merged(args{"exception_class": class, "hold": true}, more)).Text("breakpointId")
	}
	caught := catch("SoldOut", args{"uncaught": false, "condition": "quantity < 9", "captures": []string{"left", s.message}})
	second := catch("SoldOut", args{"uncaught": false, "hit_condition": "2", "mode": "B", "captures": []string{"quantity"}})
	uncaught := catch(s.baseException, args{"caught": false, "mode": "B", "hold": false, "captures": []string{"quantity"}})
	p := s.awaitProgram()
	equal(t, "what is left", p.ask("reserve", 1), 3)
	equal(t, "a caught exception", p.ask("reserve", 5), -1)

	awaitThrow := func(id, message string, wanted want, caller string) {
		t.Helper()
		stop := s.expect("resume", nil, merged(wanted, want{"status": "hit", "breakpointId": id, "message": message, "hit.line": s.line("short")}))
		contains(t, stop.Text("exception"), "SoldOut")
		frames := s.call("get_frames", args{"max_frames": 2}).List("frames")
		equal(t, "the stack of the throw", places(frames), fmt.Sprintf("reserve:%d answer:%d", s.line("short"), s.line(caller)))
	}
	p.tell("reserve", 6)
	awaitThrow(second, "short by 2", want{"uncaught": nil}, "reserve")
	s.call("resume", nil)
	equal(t, "a caught exception after its stop", p.answer(), -1)

	p.tell("crash", 9)
	awaitThrow(uncaught, "short by 5", want{"uncaught": true}, "crash")
	equal(t, "a variable at the throw", shown(s.call("explore", args{"expr": "left"}).Get("result")), "-5")
	s.expect("resume", args{"wait": true}, want{"status": "exited", "exitCode": 1})
	contains(t, s.printed("stderr"), "SoldOut", "short by 5")
	s.expectHits(caught, `-1 "short by 1"`, `-2 "short by 2"`)
	s.expectHits(second, "6")
	s.expectHits(uncaught, "9")
}
