package dap_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func (d desk) awkward(program string) attrs {
	return daptest.LaunchAttributes(d.Fixture, "desk.Awkward", program)
}

func TestAssignmentsAndTheConsole(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	id := e.Launch(d.awkward("rows"))
	same(t, "completions while nothing is stopped", complete(e, attrs{"text": "de", "column": 3}), nil)
	stop := d.runTo(e, 0, "INNER")
	inner, caller := stop.Frame.Id, e.StackTrace(stop.ThreadId)[1].Id
	locals := e.Locals(caller)
	order, byKey := locals["order"].VariablesReference, locals["byKey"].VariablesReference
	items := e.Variables(order)["items"].VariablesReference
	e.Variables(byKey)

	row := func(in int, name, value string) attrs {
		return attrs{"variablesReference": in, "name": name, "value": value}
	}
	set := func(arguments attrs) string {
		return ask[dap.SetVariableResponseBody](e, "setVariable", arguments).Value
	}
	same(t, "a caller's variable", set(row(caller, "depth", "depth + 2")), "42")
	same(t, "a field, from the caller's depth", set(row(order, "touched", "depth")), "42")
	same(t, "an element", set(row(items, "[1]", `"nib"`)), `"nib"`)
	same(t, "under a Long", set(row(byKey, "5", `"a"`)), `"a"`)
	same(t, "under a constant", set(row(byKey, "DAYS", `"b"`)), `"b"`)
	matches(t, e.Refused("setVariable", row(byKey, "6", `"c"`)), "2 keys of this map look alike")
	matches(t, e.Refused("setVariable", row(order, "id", "2")), "final")
	matches(t, e.Refused("setVariable", row(inner, "depth", `"text"`)), "not a number")

	hex := attrs{"hex": true}
	shown := ask[dap.VariablesResponseBody](e, "variables", attrs{"variablesReference": inner, "format": hex}).Variables[0]
	same(t, "a row in hex", shown.Name+"="+shown.Value, "depth=0xfffffffe")
	same(t, "an assignment in hex", ask[dap.SetExpressionResponseBody](e, "setExpression",
		attrs{"frameId": inner, "expression": "depth", "value": "255", "format": hex}).Value, "0xff")
	matches(t, e.Refused("setExpression", attrs{"frameId": inner, "expression": "depth + 1", "value": "1"}), "cannot be assigned")
	for expression, want := range map[string]string{"(byte) -1": "0xff", "-1L": "0xffffffffffffffff", "'7'": "'7'", "1.0": "1.0"} {
		same(t, expression, ask[dap.EvaluateResponseBody](e, "evaluate", attrs{"context": "watch", "expression": expression, "format": hex}).Result, want)
	}
	copied := func(frame int, expression string) string {
		return ask[dap.EvaluateResponseBody](e, "evaluate", attrs{"frameId": frame, "context": "clipboard", "expression": expression}).Result
	}
	same(t, "a copied string", copied(inner, "text"), "two\n\"lines\"")
	matches(t, copied(caller, "order"), `^Order\{id=1, items=\["pen", "nib"\].*touched=42`)

	same(t, "members", complete(e, attrs{"frameId": caller, "text": "1 +\n\"😀\"+order.touche + 1", "line": 2, "column": 18}),
		[]dap.CompletionItem{{Label: "touched", Type: "field", Detail: "int", Start: 16, Length: 6}})
	same(t, "a variable", complete(e, attrs{"frameId": inner, "text": "tex", "column": 4})[0].Label, "text")
	same(t, "a command", complete(e, attrs{"text": ":re", "column": 4})[0].Label, "reload")
	matches(t, e.Refused("evaluate", attrs{"context": "repl", "expression": ":rel"}), `(?s)no command :rel.*:reload.*:threads`)

	agent, joiner := d.agent(), d.editor()
	agent.Must(t, "start_session", mcptest.Args{"session": id})
	joiner.Attach(attrs{"session": id})
	e.AwaitOutput("console", `editor-3\) joined`)
	same(t, "invalidations for its own assignments", len(e.Client.Events("invalidated")), 0)
	agent.Must(t, "configure", mcptest.Args{"allowEval": true})
	agent.Must(t, "eval", mcptest.Args{"code": "depth = 7"})
	var invalidated dap.InvalidatedEventBody
	e.Await("invalidated", &invalidated)
	same(t, "after an agent's", []any{invalidated.Areas, e.Locals(inner)["depth"].Value}, []any{[]dap.InvalidatedAreas{"variables"}, "7"})
	joiner.Evaluate(0, "depth++")
	e.Await("invalidated", nil)

	e.Move("continue", stop.ThreadId)
	exitCode(t, e)
	matches(t, e.Client.Output("stdout"), `inner 8\s+42 \{5=a, DAYS=b, 6=int, 6=twin\} 42 \[pen, nib\]`)
}

func TestAnAssignmentReachesAProxysTarget(t *testing.T) {
	d := newDeskWith(t, jvmtest.Default(t), "values/objects")
	e := d.editor()
	e.Launch(daptest.LaunchAttributes(d.Fixture, "Shapes"))
	entity := e.Locals(d.runTo(e, 0, "BUILT").Frame.Id)["loadedEntity"]
	e.Call("setVariable", attrs{"variablesReference": entity.VariablesReference, "name": "name", "value": `"renamed"`}, nil)
	same(t, "the target's field", e.Evaluate(0, "real.name").Result, `"renamed"`)
}

func complete(e *daptest.Editor, arguments attrs) []dap.CompletionItem {
	return slices.Concat(ask[dap.CompletionsResponseBody](e, "completions", arguments).Targets)
}

const swapSource = `import java.util.Scanner;
class Price {
    static int of(%s quantity) {
        int base = 10;
        %s
        return (int) (base * quantity); // RESULT
    }
}
public class Swap {
    public static void main(String[] args) {
        for (Scanner in = new Scanner(System.in); in.hasNextInt(); ) System.out.println("price " + Price.of(in.nextInt()) + ".");
    }
}
`

func TestReloadedCodeTakesBreakpoints(t *testing.T) {
	d, sources, classes := newDesk(t), t.TempDir(), t.TempDir()
	build := func(parameterType, addedLine string) {
		must(t, os.WriteFile(filepath.Join(sources, "Swap.java"), fmt.Appendf(nil, swapSource, parameterType, addedLine), 0o600))
		d.Fixture = jvmtest.Compile(t, d.JDK, sources)
	}
	build("int", "")
	must(t, os.CopyFS(classes, os.DirFS(d.Classes)))
	d.Classes = classes
	running := d.Listen(t, false, "Swap")
	price := func(quantity, want string) {
		running.Send(t, quantity)
		same(t, "the price", running.Expect(t, `price (\d+)\.`)[1], want)
	}
	price("1", "10")
	e := d.editor()
	e.Attach(attrs{"port": running.Port, "sourcePaths": []string{sources}})
	e.ConfigurationDone()
	matches(t, e.Evaluate(0, ":reload").Result, "No loaded class has changed")

	build("int", "base += 5; // ADDED")
	set := e.SetBreakpoints(d.file("RESULT"),
		dap.SourceBreakpoint{Line: d.line("ADDED"), LogMessage: "new {base}"}, dap.SourceBreakpoint{Line: d.line("RESULT"), LogMessage: "old {base}"})
	same(t, "verified before the reload", []bool{set[0].Verified, set[1].Verified}, []bool{false, true})
	same(t, "reloaded", ask[struct{ Classes []string }](e, "tandem/reloadClasses", attrs{"folders": []string{d.Classes}}).Classes, []string{"Price"})
	e.AwaitOutput("console", `editor-1\) reloaded Price\.`)
	e.Await("invalidated", nil)
	awaitMark(e, set[0].Id, true)
	price("2", "30")
	e.AwaitOutput("console", "new 10\nold 15\n")

	build("long", "base++;")
	matches(t, e.Refused("evaluate", attrs{"context": "repl", "expression": fmt.Sprintf(":reload '%s'", d.Classes)}), "signature changed")
	price("3", "45")
}

// awaitMark skips to the breakpoint event that gives one of the editor's marks a state.
func awaitMark(e *daptest.Editor, id int, verified bool) dap.Breakpoint {
	for {
		var event dap.BreakpointEventBody
		if e.Await("breakpoint", &event); event.Breakpoint.Id == id && event.Breakpoint.Verified == verified {
			return event.Breakpoint
		}
	}
}
