//go:build all

package js_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js"
	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestCapturesFromTheFirstLineToTheExit(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		r := start(t, launch.Spec{Program: "shop.js", RuntimeExec: node})
		want := map[string]session.Breakpoint{
			`"function"`:  r.Capture(r.mark("shop.js#first"), "typeof require"),
			`"object"`:    r.Capture(r.mark("lib/cart.js#first"), "typeof module"),
			`2`:           r.Capture(r.mark("lib/tax.mjs#first"), "1 + 1"),
			`"a" "b" "c"`: r.Capture(r.mark("lib/guest.js#first"), "guest"),
			`3`:           r.Capture(r.mark("shop.js#leaving"), "code"),
			`20100`:       r.Capture(target.Place{Class: "Cart", Method: "total", AtExit: true}, "$return.sum"),
			`20100,2`:     r.Capture(target.Place{File: "tax.mjs", Method: "tax"}, "sum", "rate"),
		}
		every := r.Capture(r.mark("lib/cart.js#add"), "price")
		some := r.Set(session.BreakpointSpec{Place: r.mark("lib/cart.js#add"), Condition: "price % 100 === 0", Captures: []string{"name", "this.owner"}, Stack: 2})
		moved := r.Capture(r.mark("shop.js#blank"), "cart.owner")
		never := r.Capture(r.mark("service.js#answer"))
		_, err := r.SetBreakpoint(session.BreakpointSpec{Place: target.Place{Class: "Cart", Field: "owner", OnWrite: true}})
		r.contains(err, "not available in Node.js")

		r.exitsWith(3)
		r.equal(r.Printed(), "due 40200\nleaving with 3\n")
		for values, breakpoint := range want {
			r.equal(r.Captured(breakpoint), values)
		}
		r.equal(r.State(every).Hits, 200)
		r.equal(r.Captured(some), `"item100","ann" "item200","ann"`)
		r.equal(r.State(some).ConditionFalse, 198)
		hit := r.HitsOf(some)[0]
		r.equal([]any{hit.Source, hit.Class, hit.Method, len(hit.Stack)}, "[lib/cart.js Cart add 2]")
		r.contains(hit.Thread, "shop.js (")
		r.equal([]any{hit.Stack[1].Method, hit.Stack[1].Line}, []any{"fill", r.mark("shop.js#fill").Line})
		r.isAt(r.State(moved).Binding.Locations[0], "shop.js#filled")
		r.contains(r.State(moved).Binding.Reason, "has no code")
		r.contains(r.State(never).Binding.Reason, "service.js has not been loaded")
	})
}

func TestWhatV8HidesIsNotReadAsAnotherValue(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		r := start(t, launch.Spec{Program: "hidden.js", RuntimeExec: node})
		exit := func(method string, captures ...string) session.Breakpoint {
			return r.Capture(target.Place{File: "hidden.js", Method: method, AtExit: true}, captures...)
		}
		lost := r.Capture(r.mark("hidden.js#lost"), "this.rate", "new Set([this]).size")
		kept := r.Capture(r.mark("hidden.js#kept"), "this.rate", "this.double")
		block, token, login, fails := exit("label", "$return", "name"), exit("getToken", "$return"), exit("login", "$return"), exit("fail")
		settled := r.Capture(r.mark("hidden.js#settled"), "spent", "spent.id", "needed", "needed.id")
		broken := r.Capture(target.Place{File: "broken.js", Line: 1})
		r.exitsWith(0)
		for _, result := range r.HitsOf(lost)[0].Captures {
			r.contains(result, "this cannot be read here")
		}
		r.equal(r.Captured(kept), "3,6")
		r.contains(r.Captured(block), `"inner",<name cannot be read here: V8 hides it`)
		r.equal([]any{r.HitsOf(token)[0].Captures[0].Redact(), r.HitsOf(login)[0].Captures[0].Redact()}, "[<redacted> <redacted>]")
		for i, result := range r.HitsOf(settled)[0].Captures {
			r.equal(strings.Contains(result.String(), "optimised it away"), i < 2)
		}
		r.contains(r.State(fails).Binding.Reason, "never returns")
		r.contains(r.State(broken).Binding.Reason, "could not be compiled")
	})
}

func TestStopsAndSteps(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		r := connect(t)
		var err error
		r.Member, err = r.Client.Start(r.Context(), launch.Spec{Command: []string{node, "shop.js"}, Dir: fixtures, Runtime: "node"}, session.StartOptions{StopOnEntry: true})
		r.check(err)
		entry := r.NextStop()
		r.isAt(entry.Location, "shop.js#first")
		r.equal(entry.Reason, target.ReasonEntry)
		r.stopAt("lib/cart.js#add", "price === 7")
		outcome, err := r.Step(r.Context(), session.At{}, target.StepOver, jvmtest.Patience)
		r.check(err)
		r.equal([]any{outcome.Stop.Location.Source, outcome.Stop.Location.Line}, "[shop.js 2]") // over the loading of a module

		r.isAt(r.NextStop().Location, "lib/cart.js#add")
		stack, err := r.Frames(r.Context(), session.At{}, 100)
		r.check(err)
		r.isAt(stack.Frames[1], "shop.js#fill")
		r.equal([]any{stack.Frames[0].File, stack.Frames[2].Method}, []any{target.File{Path: filepath.Join("lib", "cart.js")}, "<module>"})
		caller, _, err := r.Evaluate(r.Context(), session.At{Depth: 1}, session.Peek, "i")
		r.check(err)
		r.equal(caller[0].String(), 7)
		r.equal(r.eval("price = 107"), 107)

		r.stopAt("shop.js#checkout", "")
		r.NextStop()
		r.step(target.StepInto, "lib/cart.js#total")
		r.equal(r.step(target.StepRestart, "lib/cart.js#total").Reason, target.ReasonRestart)
		r.equal(r.step(target.StepOut, "shop.js#await").Returned, "total")
		r.equal(r.Value("$return.sum"), 20200)
		r.step(target.StepOver, "shop.js#import")
		r.step(target.StepOver, "shop.js#taxed")
		r.step(target.StepInto, "lib/tax.mjs#tax")
		r.step(target.StepOver, "shop.js#taxed")
		r.step(target.StepOut, "shop.js#due")
		r.equal(r.Value("$return"), 40400) // of an async function
		r.exitsWith(3)
		r.contains(r.Printed(), "due 40400")
	})
}

func TestPausesInAHotLoopNeitherAddNorLoseAHit(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		r := start(t, launch.Spec{Program: "counting.js", RuntimeExec: node})
		counts := r.Capture(r.mark("counting.js#count"), "count")
		r.Go()
		_, err := r.Hits(r.Context(), capture.Query{}, jvmtest.Patience)
		r.check(err)
		for range 20 {
			dump, err := r.DumpThreads(r.Context(), 1)
			r.check(err)
			r.equal(dump.Threads[0].State, "running")
		}
		_, err = r.Pause(r.Context(), 0)
		r.check(err)
		r.eval("counting = false")
		r.RunToExit()
		r.equal(r.State(counts).Hits, strings.TrimSpace(r.Printed()))
	})
}

func TestExceptions(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		for _, how := range []string{"module", "rejection", "timer"} {
			t.Run(how, func(t *testing.T) {
				r := start(t, launch.Spec{Program: "failing.mjs", RuntimeExec: node, Args: []string{how}})
				onLine := r.Capture(r.mark("failing.mjs#throw"), "amount")
				var all, unhandled, other session.Breakpoint
				if how != "timer" {
					all = r.Capture(target.Place{Exception: "RangeError", Caught: true}, "e.message")
					unhandled = r.Capture(target.Place{Exception: "Refusal", Unhandled: true}, "e.message")
					other = r.Capture(target.Place{Exception: "TypeError", Caught: true, Uncaught: true})
				}
				r.Set(session.BreakpointSpec{Place: target.Place{Exception: target.AnyException, Uncaught: true}, Stop: session.StopAlways})
				stop := r.NextStop()
				r.isAt(stop.Location, "failing.mjs#throw")
				r.equal([]any{stop.Reason, stop.Exception, r.Value("$exception.message")}, `[exception Refusal "-3 is negative"]`)
				r.exitsWith(1)
				r.equal(r.Captured(onLine), "-1 -2 -3")
				if how != "timer" {
					r.contains(r.Captured(all), `"-1 is negative" "-2 is negative"`)
					r.equal(r.Captured(unhandled), `"-3 is negative"`)
					r.equal(r.State(other).Hits, 0)
				}
				if printed := r.Printed(); !strings.Contains(printed, "-3 is negative") || strings.Contains(strings.ToLower(printed), "debugger") {
					t.Errorf("the program printed:\n%s", printed)
				}
			})
		}
	})
}

func TestChildProcessesAndWorkersOfACommand(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		path := filepath.Dir(node) + string(os.PathListSeparator) + os.Getenv("PATH")
		r := start(t, launch.Spec{Command: []string{"npm", "test"}, Dir: filepath.Join(fixtures, "suite"), Env: map[string]string{"PATH": path, "npm_config_update_notifier": "false"}})
		work := r.Capture(r.mark("suite/work.js#work"), "who")
		r.stopAt("suite/work.js#work", "who === 'child'")
		r.NextStop() // while its parent is in spawnSync
		threads, err := r.Threads(r.Context())
		r.check(err)
		if names := fmt.Sprint(threads); strings.Contains(names, "npm") || !strings.Contains(names, "child.test.js") {
			t.Errorf("the threads are %s", names)
		}
		r.exitsWith(0)
		r.equal(slices.Sorted(slices.Values(strings.Fields(r.Captured(work)))), `["child" "worker"]`)
	})
}

func TestTypeScriptThroughSourceMaps(t *testing.T) {
	built := t.TempDir()
	if out, err := exec.Command(jstest.Node22(t), filepath.Join(fixtures, "typed", "build.cjs"), built).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	jstest.Each(t, func(t *testing.T, node string) {
		for _, program := range []string{"price.cjs", "price.mjs"} {
			r := start(t, launch.Spec{Program: filepath.Join(built, program), RuntimeExec: node})
			first := r.Capture(r.mark("typed/price.ts#first"), "Size.Large")
			last := r.Capture(r.mark("typed/price.ts#return"), "total") // V8 has only a return location there
			r.stopAt("typed/price.ts#total", "")
			r.isAt(r.NextStop().Location, "typed/price.ts#total")
			r.step(target.StepOver, "typed/price.ts#return")
			stack, err := r.Frames(r.Context(), session.At{}, 2)
			r.check(err)
			r.isAt(stack.Frames[1], "typed/price.ts#call")
			r.equal([]any{stack.Frames[0].Method, stack.Frames[0].File.Stale, r.Value("total"), r.Captured(first), r.Captured(last)}, "[price false 20 1 20]")
			r.exitsWith(0)
		}
	})
}

func TestLaunchRefusals(t *testing.T) {
	r := connect(t)
	for want, spec := range map[string]launch.Spec{
		"vmArgs is not available": {Program: "shop.js", VMArgs: []string{"-Xmx1g"}},
		"does not exist":          {Program: "shoop.js"},
		"another debugger":        {Command: []string{"node", "--inspect-brk", "shop.js"}},
		"bad option":              {Program: "shop.js", RuntimeExec: jstest.Node(t), RuntimeArgs: []string{"--nonsense"}},
	} {
		spec.Dir, spec.Runtime = fixtures, "node"
		_, err := r.Client.Start(r.Context(), spec, session.StartOptions{})
		r.contains(err, want)
	}
}

func TestAPeerWithoutTheSecretIsNoTarget(t *testing.T) {
	r := rig{t: t}
	prepared, err := js.New(logrus.New()).Prepare(t.Context(), launch.Spec{Command: []string{"node", "shop.js"}}, launch.Local{})
	r.check(err)
	defer prepared.Close()
	r.contains(prepared.Address(), "127.0.0.1:")
	conn, err := net.Dial("tcp", prepared.Address())
	r.check(err)
	defer conn.Close()
	_, err = io.WriteString(conn, strings.Repeat("A", 26)+`{"pid":1}`+"\n")
	r.check(err)
	answer, _ := io.ReadAll(conn) // it may be reset
	r.equal(string(answer), "")
}
