package dap_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// Faults that are known from other debuggers, as an editor would meet them.

func TestAPortIsEnoughAndOneContinueUndoesTwoPauses(t *testing.T) {
	d := newDesk(t)
	running := d.Listen(t, true, "desk.Desk", "serve")
	e := d.editor()
	id := e.Attach(attrs{"port": running.Port})
	e.ConfigurationDone()
	running.Expect(t, "serving")
	agent, main := d.agent(), threadNamed(t, e, "main")
	agent.Must(t, "start_session", mcptest.Args{"session": id})
	e.Move("pause", main)
	agent.Must(t, "pause", nil)
	e.Move("pause", main)
	e.Move("continue", main)
	same(t, "stops", len(statusOf(e).Stops), 0)
	e.Await("stopped", nil)
	e.Await("stopped", nil)
	d.breakAt(e, "TICK")
	d.stopsAt(e, "breakpoint", "TICK")
	same(t, "with no project", e.Evaluate(0, "new Order(3).items.size()").Result, "2")
}

func TestToStringHidesAndHoldsUpNothing(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.awkward("texts"))
	stop := d.runTo(e, 0, "TEXTS")
	locals := e.Locals(stop.Frame.Id)
	fields := func(of string) map[string]dap.Variable { return e.Variables(locals[of].VariablesReference) }
	same(t, "fields", []string{fields("blocks")["size"].Value, fields("fails")["size"].Value, fields("counts")["calls"].Value}, []string{"1", "2", "0"})
	matches(t, e.Variables(fields("fails")["toString()"].VariablesReference)["toString()"].Value, "threw .*no text")
	matches(t, e.Refused("evaluate", attrs{"expression": "blocks.toString()"}), "timed out .*still inside it")
	same(t, "the thread, still listed", threadNamed(t, e, "main"), stop.ThreadId)
}

func TestCancelEndsTheWaitForACall(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.program("tour"))
	d.runTo(e, 0, "CALL")
	seq, err := e.Client.Send("evaluate", attrs{"expression": "order.hang()"})
	must(t, err)
	e.AwaitOutput("stdout", "hanging")
	e.Call("cancel", attrs{"requestId": seq}, nil)
	response, _ := e.Client.Response(e.Context(), seq)
	same(t, "the response", []any{response.Success, response.Text}, []any{false, "cancelled"})
	e.Call("cancel", attrs{"requestId": seq}, nil)
	matches(t, e.Refused("evaluate", attrs{"expression": "order.touch()"}), `hang\(\)`)
}

func TestLargeValuesInATightHeap(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(with(d.awkward("large"), attrs{"vmArgs": []string{"-Xmx600m", "-XX:+UseSerialGC"}}))
	stop := d.runTo(e, 0, "LARGE")
	locals := e.Locals(stop.Frame.Id)
	million := locals["million"]
	same(t, "entries", million.IndexedVariables, 1_000_000)
	page := func(start int) []dap.Variable {
		return ask[dap.VariablesResponseBody](e, "variables",
			attrs{"variablesReference": million.VariablesReference, "filter": "indexed", "start": start, "count": 100}).Variables
	}
	matches(t, page(999_900)[0].Value, "100 more that were not read: .*too deep")
	for _, start := range []int{0, 20_000} {
		keys := map[string]bool{}
		for _, entry := range page(start) {
			keys[entry.Name] = true
			same(t, "under "+entry.Name, entry.Value, fmt.Sprint(entry.Name[len(entry.Name)-1]%2 == 0))
		}
		same(t, fmt.Sprint("keys from ", start), []any{len(keys), keys[fmt.Sprint(start)], keys[fmt.Sprint(start+99)]}, []any{100, true, true})
	}
	same(t, "without paging", e.Variables(million.VariablesReference)["…"].Value, "999000 more")
	matches(t, locals["huge"].Value, `^"x+"\.\.\.\(50000000 chars\)$`)
	copied := ask[dap.EvaluateResponseBody](e, "evaluate", attrs{"context": "clipboard", "expression": "huge"}).Result
	same(t, "the copy", []any{strings.Count(copied, "x"), strings.TrimLeft(copied, "x")}, []any{1_000_000, "...(50000000 chars)"})
	same(t, "a cycle", e.Variables(locals["cycle"].VariablesReference)["self"].Value, locals["cycle"].Value)
	e.Move("continue", stop.ThreadId)
	same(t, "exit code", exitCode(t, e), 0)
	matches(t, e.Client.Output("stdout"), "survived 1000000 50000000")
}

func TestAnAgentIsToldOfAnEditorsAutomaticContinue(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	id := e.Launch(d.awkward("requests"))
	first := d.runTo(e, 0, "FIRST_REQUEST").ThreadId
	agent := d.agent()
	agent.Must(t, "start_session", mcptest.Args{"session": id})
	agent.Must(t, "set_breakpoint", mcptest.Args{"class": "desk.Awkward", "line": d.line("SECOND_REQUEST"), "mode": "B"})
	e.Call("setExpression", attrs{"expression": "enough", "value": "true"}, nil)
	second := d.stopsAt(e, "breakpoint", "SECOND_REQUEST").ThreadId
	agent.Must(t, "step", mcptest.Args{"stop_id": "stop-2", "kind": "over"})
	d.stopsAt(e, "step", "SECOND_NEXT")

	e.Move("continue", second) // what nvim-dap sends by itself when a second thread stops
	e.AwaitOutput("stdout", "second done")
	agent.Refused(t, "step", mcptest.Args{"kind": "over"}, "stop-3 was already resumed by "+daptest.Name)
	e.Move("next", first)
	same(t, "the person's thread", d.stopsAt(e, "step", "FIRST_NEXT").ThreadId, first)
}

func TestSuspendAllFreezesEveryCounter(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(with(d.awkward("count"), attrs{"suspend": "all"}))
	stop := d.runTo(e, 0, "COUNTING")
	counts := func() map[string]dap.Variable {
		return e.Variables(e.Evaluate(stop.Frame.Id, "counters").VariablesReference)
	}
	before := counts()
	for i := range 8 {
		if len(e.StackTrace(threadNamed(t, e, fmt.Sprint("counter-", i)))) == 0 {
			t.Errorf("counter %d has no frames", i)
		}
	}
	same(t, "the counts", []any{stop.AllThreadsStopped, len(before), counts()}, []any{true, 8, before})
	same(t, "all continued", ask[dap.ContinueResponseBody](e, "continue", attrs{"threadId": stop.ThreadId}).AllThreadsContinued, true)
	e.AwaitOutput("stdout", "all eight went on")
}

func TestAStepOverAHeavyCallCanBePaused(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.awkward("heavy"))
	thread := d.runTo(e, 0, "HEAVY").ThreadId
	e.Move("next", thread)
	e.AwaitOutput("stdout", "grinding")
	e.Move("pause", thread)
	same(t, "the reason", e.AwaitStop().Reason, "pause")
	frames := e.StackTrace(thread)
	for frames[0].Name != "Awkward.grind" {
		frames = frames[1:]
	}
	e.Call("setExpression", attrs{"frameId": frames[0].Id, "expression": "enough", "value": "true"}, nil)
	e.Move("continue", thread)
	exitCode(t, e)
	same(t, "stops, with none from the step", len(e.Client.Events("stopped")), 2)
}

func TestHitsNameAnUnusualLoader(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.awkward("loaders"))
	e.SetBreakpoints(d.file("INNER"), dap.SourceBreakpoint{Line: d.line("INNER"), LogMessage: "depth {depth}"})
	e.ConfigurationDone()
	e.AwaitOutput("console", `depth 1\ndepth -2 \[URLClassLoader@\w+\]\n`)
}

func TestStarvedCarriersAreExplained(t *testing.T) {
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		d := newDeskOn(t, jdk)
		e := d.editor()
		e.Launch(with(d.program("virtual"), attrs{"vmArgs": "-Djdk.virtualThreadScheduler.parallelism=1"}))
		d.runTo(e, 0, "VIRTUAL")
		e.AwaitOutput("console", `has stopped: .*carrier`)
	})
}
