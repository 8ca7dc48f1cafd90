package dap_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func newTill(t *testing.T, more attrs) (desk, *daptest.Editor) {
	d := newDeskWith(t, jvmtest.Default(t), "debugging")
	e := d.editor()
	e.Launch(with(daptest.LaunchAttributes(d.Fixture, "shop.Till"), more))
	return d, e
}

func TestStepTargetsFiltersResultsAndRestarts(t *testing.T) {
	d, e := newTill(t, attrs{"stepFilters": attrs{"allowClasses": []string{"java.util.ArrayList"}, "skipConstructors": true}})
	same(t, "lines with code, in a class that is not loaded", ask[dap.BreakpointLocationsResponseBody](e, "breakpointLocations",
		attrs{"source": attrs{"path": d.file("PRICE")}, "line": d.line("PRICE") - 1, "endLine": d.line("PRICE") + 1}).Breakpoints,
		[]dap.BreakpointLocation{{Line: d.line("PRICE")}})
	thread := d.runTo(e, 0, "JDK-CALL").ThreadId
	e.Move("stepIn", thread)
	same(t, "an allowed class", e.AwaitStop().Frame.Name, "ArrayList.add")
	d.runTo(e, thread, "AFTER-FOR-EACH")
	e.Move("stepIn", thread)
	same(t, "past a constructor", e.AwaitStop().Frame.Name, "Till.main")

	calls := ask[dap.StepInTargetsResponseBody](e, "stepInTargets", attrs{"frameId": d.runTo(e, thread, "CHOICE").Frame.Id}).Targets
	same(t, "the calls", []string{calls[0].Label, calls[1].Label}, []string{"Till.left()", "Till.right()"})
	matches(t, e.Refused("stepIn", attrs{"threadId": thread, "targetId": 9999}), "not ahead on this line")
	e.Call("stepIn", attrs{"threadId": thread, "targetId": calls[1].Id}, nil)
	d.stopsAt(e, "step", "RIGHT")
	e.Move("stepOut", thread)
	result := e.Locals(d.stopsAt(e, "step", "CHOICE").Frame.Id)["$return from right()"]
	same(t, "the result", []string{result.Value, e.Evaluate(0, result.EvaluateName).Result}, []string{"2", "2"})

	d.runTo(e, thread, "LOW")
	frames := e.StackTrace(thread)
	same(t, "a caller's calls", len(ask[dap.StepInTargetsResponseBody](e, "stepInTargets", attrs{"frameId": frames[1].Id}).Targets), 0)
	matches(t, e.Refused("restartFrame", attrs{"frameId": frames[1].Id}), "first frame cannot be restarted")
	e.Call("restartFrame", attrs{"frameId": frames[0].Id}, nil)
	d.stopsAt(e, "restart", "GRADE")

	joiner := d.editor()
	join := attrs{"session": "auto", "stepFilters": attrs{"skipClasses": []string{"a.*.b"}}}
	matches(t, joiner.Refused("attach", join), "stepFilters: .*takes one star")
	joiner.Attach(with(join, attrs{"stepFilters": attrs{"classNameFilters": []string{"$JDK", "shop.Till$*"}}}))
	d.runTo(e, thread, "FIB-CALL")
	e.Move("next", thread)
	e.AwaitStop()
	joiner.Move("stepIn", thread)
	same(t, "by the joiner's filter", e.AwaitStop().Frame.Name, "Till.main")
}

func TestDataBreakpoints(t *testing.T) {
	d, e := newTill(t, attrs{"captures": []attrs{
		{"class": "Till", "method": "left", "at": "exit"},
		{"class": "Account", "field": "opened", "maxRate": 10, "expiresSec": 0, "maxLoad": 1},
	}})
	stop := d.runTo(e, 0, "DEPOSIT")
	e.AwaitOutput("console", `(?s)\$return=1\n.*\$old=0, \$new=1\n`)
	account := e.Locals(stop.Frame.Id)["this"].VariablesReference
	for _, c := range []struct {
		in   int
		name string
		want any
	}{
		{account, "balance", "shop.Till$Account#balance"},
		{account, "Till$Base.level", "shop.Till$Base#level"},
		{0, "this.level", "shop.Till$Account#level"},
		{0, "Till.entries", "Till#entries"},
		{stop.Frame.Id, "amount", nil},
		{e.Variables(account)["digits"].VariablesReference, "[0]", nil},
	} {
		same(t, c.name, ask[dap.DataBreakpointInfoResponseBody](e, "dataBreakpointInfo", attrs{"variablesReference": c.in, "name": c.name}).DataId, c.want)
	}

	watch := func(breakpoints ...attrs) []dap.Breakpoint {
		return ask[dap.SetDataBreakpointsResponseBody](e, "setDataBreakpoints", attrs{"breakpoints": breakpoints}).Breakpoints
	}
	next := func(mark dap.Breakpoint, method, description string) {
		t.Helper()
		e.Move("continue", stop.ThreadId)
		got := e.AwaitStop()
		same(t, "the stop", []any{got.Reason, got.Frame.Name, got.Description, got.HitBreakpointIds}, []any{"data breakpoint", method, description, []int{mark.Id}})
	}
	const balance = "shop.Till$Account#balance"
	set := watch(attrs{"dataId": balance, "accessType": "readWrite"}, attrs{"dataId": "balance"}, attrs{"dataId": "Account#balanse"})
	same(t, "verified", []bool{set[0].Verified, set[1].Verified, set[2].Verified}, []bool{true, false, false})
	next(set[0], "Till$Account.deposit", "Reading balance: 0")
	next(set[0], "Till$Account.deposit", "Writing balance: 0 → 10")
	set = watch(attrs{"dataId": balance}, attrs{"dataId": balance, "accessType": "read", "condition": "$old == 7"})
	next(set[0], "Till$Account.charge", "Writing balance: 10 → 7")
	next(set[1], "Till.main", "Reading balance: 7")
}

func TestExceptionConditionsAndInfo(t *testing.T) {
	d, e := newTill(t, nil)
	thread := d.runTo(e, 0, "REPORT").ThreadId
	matches(t, e.Refused("exceptionInfo", attrs{"threadId": thread}), "not at an exception")
	filter := func(id, condition string) attrs { return attrs{"filterId": id, "condition": condition} }
	set := ask[dap.SetExceptionBreakpointsResponseBody](e, "setExceptionBreakpoints", attrs{"filters": []string{"uncaught"}, "filterOptions": []attrs{
		filter("caught", "java.io.IOException, IllegalArgumentException if score == -1"),
		filter("unhandled", `e.getMessage().contains("lost")`),
		filter("caught", "IOException if"),
		filter("caught", "NullPointerException, NoSuchMistake"),
	}}).Breakpoints
	same(t, "verified", []bool{set[0].Verified, set[2].Verified, set[3].Verified, set[4].Verified}, []bool{true, true, false, false})
	matches(t, set[4].Message, "NoSuchMistake")

	next := func(mark dap.Breakpoint) dap.ExceptionInfoResponseBody {
		e.Move("continue", thread)
		stop := e.AwaitStop()
		same(t, "the stop", []any{stop.Reason, stop.HitBreakpointIds}, []any{"exception", []int{mark.Id}})
		thread = stop.ThreadId
		return ask[dap.ExceptionInfoResponseBody](e, "exceptionInfo", attrs{"threadId": thread})
	}
	info := next(set[1])
	same(t, "the exception", fmt.Sprintln(info.ExceptionId, info.Description, info.BreakMode), "java.lang.IllegalArgumentException negative always\n")
	matches(t, info.Details.StackTrace,
		`(?s)^java.lang.IllegalArgumentException: negative\n\tat shop.Till.grade\(Till.java:\d+\)\n\tat shop.Till.handled.*\nCaused by: java.lang.ArithmeticException: sign$`)
	cause := info.Details.InnerException[0]
	same(t, "its cause", []string{cause.TypeName, e.Evaluate(0, cause.EvaluateName+".getMessage()").Result}, []string{"ArithmeticException", `"sign"`})
	info = next(set[2])
	same(t, "one that a pool swallows", fmt.Sprintln(info.ExceptionId, info.BreakMode), "java.lang.NumberFormatException userUnhandled\n")
	e.Move("continue", thread)
	same(t, "exit code", exitCode(t, e), 0)
}

func TestDeadlocksAreNamed(t *testing.T) {
	d := newDeskWith(t, jvmtest.Default(t), "debugging")
	e := d.editor()
	e.Launch(daptest.LaunchAttributes(d.Fixture, "shop.Locked"))
	e.ConfigurationDone()
	e.AwaitOutput("stdout", "stuck")
	type thread struct {
		ID, OwnerID           int
		Name, State, WaitsFor string
		Holds                 []string
		Frames                []location
	}
	dump := ask[struct {
		Threads   []thread
		Deadlocks [][]int
	}](e, "tandem/threads", attrs{"frames": 1})
	named := map[string]thread{}
	for _, thread := range dump.Threads {
		named[thread.Name] = thread
	}
	ann, bob := named["ann"], named["bob"]
	same(t, "ann", []any{ann.ID, ann.State, ann.OwnerID, []string{ann.WaitsFor}, ann.Frames}, []any{
		threadNamed(t, e, "ann"), "blocked", bob.ID, bob.Holds, []location{{"shop.Locked", "both", d.file("SECOND-MONITOR"), d.line("SECOND-MONITOR")}},
	})
	if len(dump.Deadlocks) != 2 || !slices.ContainsFunc(dump.Deadlocks, func(ids []int) bool { return slices.Contains(ids, ann.ID) && slices.Contains(ids, bob.ID) }) {
		t.Errorf("the deadlocks are %v", dump.Deadlocks)
	}
	text := e.Evaluate(0, ":threads").Result
	matches(t, text, fmt.Sprintf(`(?s)2 deadlocks.*Deadlock:.*  ann at Locked.java:%d waits for shop.Locked.class, held by bob\n`, d.line("SECOND-MONITOR")))
	matches(t, text, `Waiting for a lock:\n(?s:.*)patient at Locked.java:\d+ waits for .*, held by timed`)
}

func TestALogpointExpires(t *testing.T) {
	d := newDeskWith(t, jvmtest.Default(t), "debugging")
	running := d.Listen(t, false, "shop.Busy")
	running.Expect(t, "ready")
	e := d.editor()
	matches(t, e.Refused("attach", attrs{"port": running.Port, "maxLoad": 2}), "maxLoad is 2")
	matches(t, e.Refused("attach", attrs{"port": running.Port, "captures": []attrs{{"class": "Busy", "method": "pass", "at": "end"}}}), `at is "end"`)
	e.Attach(attrs{"port": running.Port, "expiresSec": 1, "maxLoad": 1})
	set := e.SetBreakpoints(d.file("HOT"), dap.SourceBreakpoint{Line: d.line("HOT"), LogMessage: "{n}", Condition: "n < 0"})[0]
	e.ConfigurationDone()
	matches(t, awaitMark(e, set.Id, false).Message, "^paused: it expired after 1s.*expiresSec")
	e.AwaitOutput("console", `bp-1 at Busy.java.* is paused: it expired`)
	matches(t, awaitBreakpoint(e, "changed").Paused, "expired")
	running.Send(t, "")
	running.Expect(t, "recovered")
}
