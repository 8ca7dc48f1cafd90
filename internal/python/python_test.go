//go:build all

package python_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sirupsen/logrus/hooks/test"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/python"
	"github.com/tandem-debug/tandem/internal/pythontest"
	"github.com/tandem-debug/tandem/internal/service"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

var fixture = pythontest.Fixture("python/backend")

func agent(t *testing.T) *sessiontest.Driver {
	return sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture)
}

func script(py pythontest.Python, name string, args ...string) launch.Spec {
	return launch.Spec{Program: name, Args: args, RuntimeExec: py.Path, Dir: fixture.Sources}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %q, want %q in it", fmt.Sprint(got), want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCapturesAndPlaces(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		d := agent(t).Start(script(py, "orders.py", "a b", "crash"))
		onDef := d.Capture(d.At("add-def"), "price", "self.owner")
		contains(t, onDef.Binding.Reason, "where add begins to run")
		want := []struct {
			breakpoint session.Breakpoint
			hits       string
		}{
			{onDef, `3,"ann" 4,"ann" 5,"ann"`},
			{d.Set(session.BreakpointSpec{Place: d.At("add-first"), Condition: "price > 3", Captures: []string{"price"}}), "4 5"},
			{d.Capture(target.Place{Class: "Cart", Method: "add", AtExit: true}), "3 7 12"},
			{d.Capture(target.Place{Class: "shop.cart", Method: "parse"}, "text"), `"x" "boom"`},
			{d.Capture(d.At("blank"), "1"), "1"},
			{d.Capture(d.At("spread"), "1"), "1"},
			{d.Capture(d.At("comprehension"), "1"), "1"},
			{d.Capture(d.At("with"), "1"), "1"},
			{d.Capture(d.At("last-comprehension"), "count"), "2 3"},
			{d.Capture(d.At("one-line"), "count"), "4 6"},
			{d.Capture(target.Place{Class: "shop.cart", Method: "half", AtExit: true}), "2 3"},
			{d.Set(session.BreakpointSpec{Place: d.At("lambda"), Condition: `"count" in vars()`, Captures: []string{"count"}}), "7 8"},
			{d.Capture(target.Place{Exception: "ValueError", Caught: true, Uncaught: true}, "text"), `"x" "boom"`},
			{d.Capture(target.Place{Exception: "ValueError", Uncaught: true}, "text"), `"boom"`},
		}
		for place, reason := range map[target.Place]string{
			{File: "orders.py", Line: 900}:   "has no code",
			{Class: "Cart", Method: "ad"}:    "did you mean add",
			{Class: "Basket", Method: "add"}: "no module or class",
		} {
			_, err := d.SetBreakpoint(session.BreakpointSpec{Place: place})
			contains(t, err, reason)
		}
		same(t, "output before the start", d.Printed(), "")
		same(t, "exit code", d.RunToExit(), 1)
		for _, each := range want {
			same(t, fmt.Sprint(each.breakpoint.Spec.Place), d.Captured(each.breakpoint), each.hits)
		}
		hit := d.HitsOf(onDef)[0]
		same(t, "place", fmt.Sprint(hit.Source, " ", hit.Class, ".", hit.Method, " ", hit.Thread), "shop/cart.py Cart.add MainThread")
		contains(t, d.Printed(), "argv ['a b', 'crash'] __main__\nTraceback (most recent call last):\n  File \""+filepath.Join(fixture.Sources, "orders.py"))
	})
}

func TestStopsAndSteps(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		d := agent(t)
		var err error
		d.Member, err = d.Client.Start(d.Context(), script(py, "orders.py"), session.StartOptions{StopOnEntry: true})
		must(t, err)
		entry := d.NextStop()
		same(t, "entry", fmt.Sprint(entry.Reason, entry.Location.Line), fmt.Sprint(target.ReasonEntry, d.At("entry").Line))

		d.RunTo("call-add")
		d.StepTo(target.StepInto, "add-first")
		same(t, "price", d.Value("price"), "3")
		d.StepTo(target.StepOver, "add-return")
		same(t, "left", d.StepTo(target.StepOut, "call-add").Returned, "add")
		same(t, "$return", d.Value("$return"), "3")
		d.StepTo(target.StepOver, "print-total")

		d.RunTo("library")
		d.StepTo(target.StepInto, "call-receipt")
		// The thread stops there, is judged and goes on, all within the step.
		passed := d.Set(session.BreakpointSpec{Place: d.At("comprehension"), HitCondition: "2", Stop: session.StopAlways})
		stepped := d.Capture(d.At("after-receipt"), "total")
		d.StepTo(target.StepOver, "after-receipt")
		same(t, "passes", d.State(passed).Passes, 1)
		same(t, "a capture at a step's end", d.Captured(stepped), "12")

		d.Set(session.BreakpointSpec{Place: target.Place{Exception: "ValueError", Caught: true}, Stop: session.StopOnce})
		thrown := d.NextStop()
		same(t, "exception", fmt.Sprint(thrown.Exception, thrown.Location.Line), fmt.Sprint("ValueError", d.At("parse").Line))
		d.StepTo(target.StepOver, "handler")
		same(t, "exit code", d.RunToExit(), 3)
	})
}

func TestExceptionsThatEndLittle(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		d := agent(t).Start(script(py, "mishaps.py"))
		again := d.Capture(target.Place{Exception: "TimeoutError", Caught: true}, "attempt")
		uncaught := d.Capture(target.Place{Exception: "BaseException", Uncaught: true}, "1")
		late := d.Capture(d.At("after-recursion"), "1")
		d.Set(session.BreakpointSpec{Place: target.Place{Exception: "KeyError", Unhandled: true}, Stop: session.StopOnce})
		d.Go()
		same(t, "unhandled at", d.NextStop().Location.Line, d.At("unhandled").Line)
		d.StepTo(target.StepOver, "tear-down")
		same(t, "exit code", d.RunToExit(), 4)
		same(t, "one exception, raised twice", d.Captured(again), "0 1")
		same(t, "hits for sys.exit", d.Captured(uncaught), "")
		reason := d.State(late).Binding.Reason
		same(t, "a miss, and only a miss, is told of: "+reason, strings.Contains(reason, `"MainThread" lost its trace`), d.Captured(late) == "")
	})
}

func TestBreakpointsReachSuspendedFrames(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		d := agent(t).Start(script(py, "tasks.py"))
		d.RunTo("all-suspended")
		late := map[string]session.Breakpoint{}
		for _, mark := range []string{"resumed-generator", "resumed-task", "cancelled-task"} {
			late[mark] = d.Capture(d.At(mark), "1")
		}
		same(t, "exit code", d.RunToExit(), 2)
		for mark, breakpoint := range late {
			same(t, mark, d.Captured(breakpoint), "1")
		}
	})
}

func TestEntryOfAModule(t *testing.T) {
	t.Parallel()
	d := agent(t)
	var err error
	d.Member, err = d.Client.Start(d.Context(), launch.Spec{Module: "shop", RuntimeExec: pythontest.Default(t).Path, Dir: fixture.Sources},
		session.StartOptions{StopOnEntry: true, Workspace: jvmtest.Root()})
	must(t, err)
	same(t, "entry", d.NextStop().Location.File.Path, d.At("module-entry").File)
}

func TestAttachThreadsAndDetach(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		program := py.Listening(t, fixture.Sources, "--wait-for-client", "workers.py")
		d := agent(t).Start(launch.Spec{Runtime: "python", Attach: &launch.Attach{Port: program.Port, Timeout: jvmtest.Patience}})
		ticks := d.Capture(d.At("tick"), "ticks")
		same(t, "it waits", d.Status(d.Context()).State, session.Waiting)
		d.Go()
		awaitTick := func() {
			t.Helper()
			page, err := d.Hits(d.Context(), capture.Query{}, 0)
			must(t, err)
			page, err = d.Hits(d.Context(), capture.Query{BreakpointID: string(ticks.ID), After: page.Last}, jvmtest.Patience)
			must(t, err)
			same(t, "the ticker runs", len(page.Hits) > 0, true)
		}
		fmt.Fprintln(program.Input, "child")
		program.Await(t, "served child")

		d.Set(session.BreakpointSpec{Place: d.At("serve"), Stop: session.StopOnce})
		fmt.Fprintln(program.Input, "one")
		same(t, "thread", d.NextStop().Thread.Name, "MainThread")
		awaitTick()
		_, err := d.Continue(session.At{})
		must(t, err)
		program.Await(t, "served one")

		for range 5 {
			stop, err := d.Pause(d.Context(), 0)
			must(t, err)
			same(t, "paused in", stop.Location.Source, "workers.py")
			before := d.Value("ticks")
			same(t, "ticks in a pause", d.Value("ticks"), before)
			_, err = d.Continue(session.At{})
			must(t, err)
			awaitTick()
		}
		hits := strings.Fields(d.Captured(ticks))
		same(t, "the last tick, if no pause lost or doubled one", hits[len(hits)-1], strconv.Itoa(len(hits)-1))

		d.Set(session.BreakpointSpec{Place: d.At("serve"), Stop: session.StopAlways, SuspendAll: true})
		fmt.Fprintln(program.Input, "two")
		d.NextStop()
		d.Client.Close()
		program.Await(t, "served two")

		d = agent(t).Start(launch.Spec{Attach: &launch.Attach{PID: program.PID}})
		d.Set(session.BreakpointSpec{Place: d.At("serve"), Stop: session.StopOnce})
		fmt.Fprintln(program.Input, "three")
		d.NextStop()
		same(t, "word", d.Value("word"), `"three"`)
	})
}

func TestChildrenAreTargets(t *testing.T) {
	pythontest.Each(t, func(t *testing.T, py pythontest.Python) {
		d := agent(t).Start(launch.Spec{Runtime: "python", Command: []string{"sh", "-c", `"$0" family.py`, py.Path}, Dir: fixture.Sources})
		work := d.Capture(d.At("work"), "how")
		same(t, "exit code", d.RunToExit(), 0)
		same(t, "hits", d.Captured(work), `"exec" "fork" "pool" "parent"`)
		same(t, "output", d.Printed(), "worked exec\nworked isolated\nworked fork\nworked pool\nworked parent\n")
	})
}

func TestPytest(t *testing.T) {
	all := pythontest.All(t)
	at := slices.IndexFunc(all, func(py pythontest.Python) bool { return py.HasPytest })
	if at < 0 {
		jvmtest.Missing(t, "a Python with pytest in TANDEM_TEST_PYTHONS")
	}
	t.Parallel()
	d := agent(t).Start(launch.Spec{Module: "pytest", Args: []string{"-q", "-p", "no:cacheprovider"}, RuntimeExec: all[at].Path, Dir: fixture.Sources})
	assertion := d.Capture(d.At("assertion"), "cart.owner")
	d.RunTo("add-return")
	same(t, "price", d.Value("price"), "2")
	d.Set(session.BreakpointSpec{Place: target.Place{Exception: "AssertionError", Unhandled: true}, Stop: session.StopOnce})
	_, err := d.Continue(session.At{})
	must(t, err)
	d.NextStop()
	same(t, "the test's variables, without pytest's", d.Value("len(vars())"), "1")
	same(t, "exit code", d.RunToExit(), 1)
	same(t, "hits", d.Captured(assertion), `"bob"`)
	contains(t, d.Printed(), "assert 2 == 3")
}

func TestTheProjectsEnvironmentLacksDebugpy(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	must(t, exec.Command(pythontest.Default(t).Path, "-m", "venv", "--without-pip", filepath.Join(project, ".venv")).Run())
	must(t, os.WriteFile(filepath.Join(project, "app.py"), []byte("open('ran', 'w')"), 0o600))
	d := agent(t)
	_, err := d.Client.Start(d.Context(), launch.Spec{Program: "app.py", Dir: project, Env: map[string]string{"VIRTUAL_ENV": ""}}, session.StartOptions{})
	contains(t, err, "install it with: "+filepath.Join(project, ".venv/bin/python")+" -m pip install debugpy")
	_, err = os.Stat(filepath.Join(project, "ran"))
	contains(t, err, "no such file")

	program := pythontest.Python{Path: filepath.Join(project, ".venv/bin/python")}.Start(t, fixture.Sources, "workers.py")
	program.Await(t, "ready")
	running, err := d.Client.FindService(d.Context(), service.Wanted{PID: program.PID})
	must(t, err)
	_, err = d.Client.Start(d.Context(), launch.Spec{Replace: &running.Service}, session.StartOptions{})
	contains(t, err, "-m pip install debugpy")
	fmt.Fprintln(program.Input, "on")
	program.Await(t, "served on")
}

func TestServiceIsReplacedAndRestored(t *testing.T) {
	t.Parallel()
	dir, port := t.TempDir(), strconv.Itoa(pythontest.FreePort(t))
	file, line := fixture.Mark(t, "greet")
	text, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "server.py"), text, 0o600))
	program := pythontest.Default(t).Start(t, dir, "server.py", port)
	program.Await(t, "ready")
	get := func(path string) {
		t.Helper()
		response, err := http.Get("http://127.0.0.1:" + port + path)
		must(t, err)
		must(t, response.Body.Close())
	}

	d := agent(t)
	running, err := d.Client.FindService(d.Context(), service.Wanted{Spec: launch.Spec{Program: "server.py", Dir: dir}})
	must(t, err)
	same(t, "process", running.PID, program.PID)
	d.Start(launch.Spec{Replace: &running.Service})
	greet := d.Capture(target.Place{File: filepath.Join(dir, "server.py"), Line: line}, "self.path")
	d.Go()
	_, err = d.Output(d.Context(), 0, 100, jvmtest.Patience)
	must(t, err)
	get("/debugged")
	same(t, "hits", d.Captured(greet), `"/debugged"`)

	receipt := d.EndService(d.Context(), true)
	if !receipt.Restored {
		t.Fatalf("not restored: %+v", receipt)
	}
	restored, err := os.FindProcess(receipt.PID)
	must(t, err)
	defer func() { must(t, restored.Kill()) }()
	get("/restored")
}

func TestOnlyTheLaunchsOwnProcessesConnect(t *testing.T) {
	log, _ := test.NewNullLogger()
	prepared, err := python.New(log).Prepare(t.Context(), script(pythontest.Default(t), "orders.py"), launch.Local{})
	must(t, err)
	defer prepared.Close()
	contains(t, prepared.Address(), "127.0.0.1:")
	folder, err := os.Stat(prepared.Command().Scratch)
	must(t, err)
	same(t, "who may read the tokens", folder.Mode().Perm(), 0o700)
	for _, hello := range []string{`{"token":"wrong"}`, `{}`, "GET / HTTP/1.1\r\n\r\n"} {
		peer, err := net.Dial("tcp", prepared.Address())
		must(t, err)
		fmt.Fprint(peer, hello)
		answer, _ := io.ReadAll(peer)
		same(t, "the answer to "+hello, string(answer), "")
		must(t, peer.Close())
	}
}
