//go:build all

package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/python/debugpy"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

// program is testdata/traced.py under plain debugpy, with a probe and nothing else of Tandem's.
type program struct {
	*Probe
	t       *testing.T
	ctx     context.Context
	client  *debugpy.Client
	path    string
	lines   []string
	output  bytes.Buffer
	command *exec.Cmd
	stopped chan target.ThreadID
	armed   map[target.BreakpointID][]string
	atLine  map[int][]target.BreakpointID

	mu      sync.Mutex
	entries []record.Entry
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p *program) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func start(t *testing.T, python string) *program {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	p := &program{
		t: t, ctx: ctx, path: must(filepath.Abs("testdata/traced.py")), stopped: make(chan target.ThreadID, 16),
		armed: map[target.BreakpointID][]string{}, atLine: map[int][]target.BreakpointID{},
	}
	p.lines = strings.Split(string(must(os.ReadFile(p.path))), "\n")
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	p.command = exec.CommandContext(ctx, python, "-m", "debugpy", "--connect", listener.Addr().String(), "--wait-for-client", p.path)
	p.command.Env = append(os.Environ(), "PYDEVD_DISABLE_FILE_VALIDATION=1")
	p.command.Stdout, p.command.Stderr = &p.output, &p.output
	p.check(p.command.Start())
	t.Cleanup(func() { cancel(); _ = p.command.Wait() })
	p.client = must(debugpy.Attach(ctx, must(listener.Accept()), 0, p.onEvent))
	p.Probe = must(Load(ctx, func(ctx context.Context, text string) (string, error) { return p.client.Evaluate(ctx, text, "repl") }))
	return p
}

func (p *program) onEvent(event string, body []byte) {
	switch event {
	case Event:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.entries = append(p.entries, must(Entries(body))...)
	case "stopped":
		var stop struct{ ThreadID target.ThreadID }
		_ = json.Unmarshal(body, &stop)
		p.stopped <- stop.ThreadID
	}
}

func (p *program) line(marker string) int {
	return 1 + slices.IndexFunc(p.lines, func(line string) bool { return strings.HasSuffix(line, "# "+marker) })
}

func (p *program) arm(bp target.Breakpoint) {
	p.t.Helper()
	p.check(p.Arm(p.ctx, bp, at(capture.Getters)))
	p.armed[bp.ID] = bp.Captures
	for _, line := range must(p.CodeLines(p.ctx, p.path)) {
		if line == bp.Place.Line || line > bp.Place.Line && line <= bp.Place.EndLine {
			p.atLine[line] = append(p.atLine[line], bp.ID)
		}
	}
}

func (p *program) run() {
	var breakpoints []arguments
	for line, ids := range p.atLine {
		breakpoints = append(breakpoints, arguments{"line": line, "condition": Condition(ids...)})
	}
	p.check(p.client.Call(p.ctx, "setBreakpoints", arguments{"source": arguments{"path": p.path}, "breakpoints": breakpoints}, nil))
	p.check(p.client.Run(p.ctx))
}

func (p *program) awaitStop(want target.BreakpointID) (target.ThreadID, Stopper) {
	p.t.Helper()
	select {
	case thread := <-p.stopped:
		stoppers := must(p.Stopped(p.ctx, thread))
		if len(stoppers) != 1 || stoppers[0].Breakpoint != want || stoppers[0].Hit.Thread != thread {
			p.t.Fatalf("thread %d was stopped by %+v, not by %s", thread, stoppers, want)
		}
		return thread, stoppers[0]
	case <-p.client.Done():
		p.t.Fatalf("no stop at %s: %v\n%s", want, p.command.Wait(), &p.output)
		return 0, Stopper{}
	}
}

func (p *program) resume(thread target.ThreadID) {
	// The program may exit before it answers.
	if err := p.client.Call(p.ctx, "continue", arguments{"threadId": thread}, nil); !errors.Is(err, debugpy.ErrClosed) {
		p.check(err)
	}
}

func (p *program) Captures(id target.BreakpointID) ([]string, bool) { return p.armed[id], true }

func (p *program) Locate(f record.Frame) target.Location {
	return target.Location{Class: string(f.Class), Method: string(f.Function), Line: f.Line}
}

// finish waits for the end, and returns each breakpoint's hits and counts.
func (p *program) finish() (map[target.BreakpointID][]*target.Recorded, map[target.BreakpointID]int) {
	<-p.client.Done()
	p.check(p.command.Wait())
	p.mu.Lock()
	defer p.mu.Unlock()
	hits, others := map[target.BreakpointID][]*target.Recorded{}, map[target.BreakpointID]int{}
	for _, entry := range record.Batch(p.entries, p).Entries {
		if others[entry.Breakpoint] += entry.Passes(); entry.Hit != nil {
			hits[entry.Breakpoint] = append(hits[entry.Breakpoint], entry.Hit)
		}
	}
	return hits, others
}

func (p *program) want(what, got, want string) {
	p.t.Helper()
	if !matches(got, want) {
		p.t.Errorf("%s\n got %s\nwant %s", what, got, want)
	}
}

func values(results []capture.Result) (text string) {
	for _, result := range results {
		text += " " + result.Expr + "=" + describe(result)
	}
	return text
}

// story gives each hit of a trace with its line, counted from the range's first, and its depth, counted from the first hit's.
func story(hits []*target.Recorded, first int) string {
	var steps []string
	for _, hit := range hits {
		step := fmt.Sprintf("%s%s %d", strings.Repeat(">", max(0, hit.Step.Depth-hits[0].Step.Depth)), hit.Step.Phase, hit.Location.Line-first)
		if hit.Step.Unwinds {
			step += " unwinds"
		}
		if hit.Step.Suspends {
			step += " suspends"
		}
		steps = append(steps, step+values(capture.Changes(hit.Step.Before, hit.Step.Variables))+values(hit.Captures))
	}
	return strings.Join(steps, "; ")
}

func TestPointsAndTraces(t *testing.T) {
	traces := map[string]string{
		"quantity": `enter 0 row="4" total=0; line 1 count=0; line 2; line 5 count=4; leave 6 total=4; ` +
			`enter 0 row="x" total=4; line 1 count=0; line 2; throw 2 $exception=ValueError{…}; line 3; line 4; line 5 count=-1; leave 6 total=3`,
		"factorial": `enter 0 n=2; line 2; >enter 0 n=1; >line 1; >return 1 $return=1; return 2 $return=2`,
		"failing":   `enter 0 key="k"; line 1; throw 1 $exception=KeyError{message="k"}; line 3; leave … unwinds key=None`,
		"countdown": `enter 0 n=1; line 1; leave 1 suspends; enter 2 n=1; line 0 n=0; line 3; return 3 $return="done"`,
		"fetch": `enter 0 name="a"; leave 0 suspends; enter 0 name="b"; leave 0 suspends; ` +
			`enter 1 name="a"; leave 1 suspends; enter 1 name="b"; leave 1 suspends; ` +
			`enter 1 name="a"; return 1 $return="a"; enter 1 name="b"; return 1 $return="b"`,
	}
	eachPython(t, func(t *testing.T, python string) {
		p := start(t, python)
		for name := range traces {
			p.arm(target.Breakpoint{ID: target.BreakpointID(name), Place: target.Place{Line: p.line(name + "-from"), EndLine: p.line(name + "-to")}})
		}
		work := target.Place{Line: p.line("work")}
		p.arm(target.Breakpoint{ID: "even", Place: work, Condition: "i % 2 == 0", Captures: []string{"worker", "i"}})
		p.arm(target.Breakpoint{ID: "few", Place: work, MaxHits: 7})
		p.arm(target.Breakpoint{ID: "broken", Place: work, Condition: "1 / 0"})
		p.arm(target.Breakpoint{ID: "threads", Place: target.Place{Line: work.Line, EndLine: work.Line}, Captures: []string{"i"}})
		p.arm(target.Breakpoint{ID: "pay", Place: target.Place{Line: p.line("pay")}, Stack: 5, Captures: []string{"args[0]", "self.__pin", "later"}})
		p.arm(target.Breakpoint{ID: "exit", Place: target.Place{Line: p.line("pay-first"), AtExit: true}, Captures: []string{"$return"}})
		p.arm(target.Breakpoint{ID: "raise", Place: target.Place{Exception: "ValueError", Caught: true}, Captures: []string{"type(e).__name__"}})
		p.arm(target.Breakpoint{ID: "last", Place: target.Place{Line: p.line("last")}, Captures: []string{"last"}})
		p.want("a syntax error", fmt.Sprint(p.Arm(p.ctx, target.Breakpoint{ID: "bad", Condition: "a if b"}, at(capture.Safe))), `'a if b': syntax error…`)
		functions := must(p.Functions(p.ctx, p.path))
		if pay := (Function{"Account", "pay", p.line("pay") - 2, p.line("pay-first"), p.line("pay") + 1}); !slices.Contains(functions, pay) {
			t.Errorf("%+v is not among %+v", pay, functions)
		}
		p.run()

		hits, others := p.finish()
		for name, want := range traces {
			p.want(name, story(hits[target.BreakpointID(name)], p.line(name+"-from")), want)
		}
		p.want("counts", fmt.Sprint(len(hits["even"]), others["even"], len(hits["few"]), len(hits["broken"]), others["broken"]), "150 150 7 0 300")
		byThread := map[target.ThreadID]string{}
		for _, hit := range hits["threads"] {
			byThread[hit.Thread.ID] += string(hit.Step.Phase) + " "
		}
		for _, phases := range byThread {
			p.want("a thread's trace", phases, strings.Repeat("enter leave ", 100))
		}
		p.want("threads", fmt.Sprint(len(byThread)), "3")
		told := func(id target.BreakpointID) (text string) {
			for _, hit := range hits[id] {
				text += hit.Location.Class + "." + hit.Location.Method + values(hit.Captures)
				for _, frame := range hit.Stack {
					text += " < " + frame.Method
				}
				text += "; "
			}
			return text
		}
		p.want("pay", told("pay"), `Account.pay args[0]=10 self.__pin=4 later=not_found later has no value at this line < pay < main < <module>; `)
		p.want("exit", told("exit"), `Account.pay $return=11; `)
		p.want("raise", strings.ReplaceAll(told("raise"), " type(e).__name__", ""),
			`traced.quantity="ValueError"; traced.decline="ValueError"; traced.decline="Declined"; `)
		p.want("the hit before os._exit", told("last"), `traced.main last=[]; `)
		p.want("output", p.output.String(), "paid 11\n")
	})
}

func rows(variables []target.Variable) (text string) {
	for _, v := range variables {
		text += fmt.Sprintf("%s=%s as %s; ", v.Name, v.Value.Redact(""), v.Expression)
	}
	return text
}

func TestHalts(t *testing.T) {
	eachPython(t, func(t *testing.T, python string) {
		p := start(t, python)
		ctx, eval := p.ctx, at(capture.Eval)
		p.arm(target.Breakpoint{ID: "pay", Place: target.Place{Line: p.line("pay")}, Stops: true})
		p.arm(target.Breakpoint{ID: "exit", Place: target.Place{Line: p.line("pay-first"), AtExit: true}, Stops: true})
		p.arm(target.Breakpoint{ID: "raise", Place: target.Place{Exception: "Declined", Caught: true}, Stops: true})
		p.run()

		thread, _ := p.awaitStop("pay")
		top, halt := target.FrameRef{Thread: thread}, p.Halt()
		evaluate := func(r target.Reading, texts ...string) (text string) {
			for _, result := range must(halt.Evaluate(ctx, top, texts, r)) {
				text += describe(result.Result) + "; "
			}
			return text
		}
		variables := must(halt.Variables(ctx, top, eval)).Variables
		p.want("variables", rows(variables), `self=Account{…} as self; amount=10 as amount; password=<redacted> as password; fee=1 as fee; `)
		fields := must(halt.Members(ctx, variables[0].Ref, target.Page{Named: true}, eval))
		p.want("fields", rows(fields), `_Account__pin=4 as self._Account__pin; rows=… as self.rows; by_key=…; size=<property, not run> as self.size; `)
		p.want("a page", rows(must(halt.Members(ctx, fields[1].Ref, target.Page{Indexed: true, Start: 28, Count: 5}, eval))),
			`[28]=28 as self.rows[28]; [29]=29 as self.rows[29]; `)
		p.want("entries", rows(must(halt.Members(ctx, fields[2].Ref, target.Page{Indexed: true}, eval))),
			`['a']=1 as self.by_key['a']; [(1, 2)]=2 as self.by_key[(1, 2)]; ['token']=<redacted> as self.by_key['token']; `)
		p.want("a property", rows(must(halt.Members(ctx, fields[3].Ref, target.Page{Named: true}, eval))), `size=30 as self.size; `)
		for _, a := range []target.Assignment{
			{Target: "fee", Value: "amount * 2"}, {In: fields[2].Ref, Target: "[(1, 2)]", Value: "20"}, {Target: "self.__pin", Value: "20"},
		} {
			p.want(a.Target, describe(must(halt.Assign(ctx, top, a, eval)).Result), "20")
		}
		p.want("a misspelt name", describe(must(halt.Assign(ctx, top, target.Assignment{Target: "fe", Value: "1"}, eval)).Result), "not_found …fee?")
		p.want("without leave", describe(must(halt.Assign(ctx, top, target.Assignment{Target: "fee", Value: "1"}, at(capture.Getters))).Result), "not_found …")
		p.want("statements, and a breakpoint inside a call", evaluate(eval, "amount += self.__pin - 19", "amount", "Account().pay(1)", "self.by_key[1, 2], self._Account__pin"),
			"None; 11; 2; [20, 20]; ")
		eval.CallTimeout = 200 * time.Millisecond
		p.want("an endless loop", evaluate(eval, "while True: pass"), "error …interrupted; ")
		p.want("completions", fmt.Sprint(must(halt.Complete(ctx, top, "'😀' + self.ro + 1", 14))), "[{rows field list 2}]")
		p.check(halt.Release(ctx))
		p.resume(thread)

		p.awaitStop("exit")
		halt = p.Halt()
		p.want("the result", evaluate(at(capture.Safe), "$return"), "31; ")
		p.resume(thread)

		_, stopper := p.awaitStop("raise")
		thrown := must(p.Halt().Exception(ctx, thread, at(capture.Safe)))
		frames := must(p.Frames(ctx, thread))
		p.want("the exception", fmt.Sprintf("%s %s; %s %s %s; line %d of %d", stopper.Exception, thrown.Message, thrown.Cause.Expression,
			thrown.Cause.Type, thrown.Cause.Message, frames[0].Line, len(frames)),
			fmt.Sprintf(`Declined "no funds"; $exception.__cause__ ValueError "invalid literal…"; line %d of 3`, p.line("decline")))
		p.check(p.Unload(ctx))
		p.resume(thread)
		p.finish()
		p.want("output", p.output.String(), "paid 31\n")
	})
}
