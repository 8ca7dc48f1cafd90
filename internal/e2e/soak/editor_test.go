//go:build all && linux

package soak

import (
	"context"
	"maps"
	"time"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/daptest"
)

type editor struct {
	*client
	dap     *dapclient.Client
	stopped int  // the thread of the stop that it looks at, or 0
	all     bool // that stop holds every thread
}

func newEditor(c *client) *editor {
	e := &editor{client: c, dap: daptest.Start(c.round.t, daptest.Options{Env: c.round.env, Dir: c.round.workspace}).Client}
	c.process = e.dap.Process()
	return e
}

func (e *editor) call(ctx context.Context, kind, command string, arguments args, body any) error {
	return e.do(kind, []any{command, arguments}, func() error { return e.dap.Call(ctx, command, arguments, body) })
}

func (e *editor) begin(ctx context.Context, kind, command string, attributes args) (session string, err error) {
	maps.Copy(attributes, args{"engine": pick(e.dice, e.round.engines...), "suspend": pick(e.dice, "thread", "thread", "all")})
	err = e.do(kind, attributes, func() (err error) {
		session, err = e.dap.Begin(ctx, command, attributes)
		return err
	})
	return session, err
}

func (e *editor) create(ctx context.Context) (string, error) {
	r := e.round
	if r.program == launched {
		return e.begin(ctx, "launch", "launch", daptest.LaunchAttributes(r.fixture, "Mill", r.mill.port, r.followed()))
	}
	return e.begin(ctx, "attach", "attach", args{"port": r.proxy.Port(), "sourcePaths": []string{r.fixture.Sources}})
}

func (e *editor) start(ctx context.Context) { _ = e.call(ctx, "start", "configurationDone", nil, nil) }

func (e *editor) join(ctx context.Context) error {
	_, err := e.begin(ctx, "join", "attach", args{"session": e.round.session})
	if err == nil {
		e.start(ctx)
	}
	return err
}

func (e *editor) leave(ctx context.Context) bool {
	_ = e.call(ctx, "leave", "disconnect", args{"terminateDebuggee": false}, nil)
	return false
}

func (e *editor) act(ctx context.Context) {
	if e.stopped == 0 {
		briefly, cancel := context.WithTimeout(ctx, 15*time.Millisecond)
		stop, _ := e.dap.AwaitStopped(briefly)
		cancel()
		e.stopped, e.all = stop.ThreadId, stop.AllThreadsStopped
	}
	switch roll := e.dice.IntN(10); {
	case e.stopped != 0 && roll < 8:
		e.actAtStop(ctx)
	case roll == 0:
		var body dap.ThreadsResponseBody
		if e.call(ctx, "threads", "threads", nil, &body) == nil && len(body.Threads) > 0 {
			_ = e.call(ctx, "pause", "pause", args{"threadId": pick(e.dice, body.Threads...).Id}, nil)
		}
	case roll == 1:
		filters := pick(e.dice, []string{}, []string{}, []string{"caught"})
		_ = e.call(ctx, "exception breakpoint", "setExceptionBreakpoints", args{"filters": filters}, nil)
	case roll < 5 || roll > 7:
		e.setBreakpoints(ctx)
	}
}

func (e *editor) setBreakpoints(ctx context.Context) {
	breakpoints := []args{}
	for range e.dice.IntN(4) {
		breakpoint := args{"line": e.line(), "condition": e.condition(), "hitCondition": pick(e.dice, "", "", "%5")}
		if e.dice.IntN(2) == 0 {
			breakpoint["logMessage"] = "saw {" + e.capture() + "}"
		}
		breakpoints = append(breakpoints, breakpoint)
	}
	file, _ := e.round.fixture.Mark(e.round.t, "counted")
	_ = e.call(ctx, "set breakpoints", "setBreakpoints", args{"source": args{"path": file}, "breakpoints": breakpoints}, nil)
}

func (e *editor) actAtStop(ctx context.Context) {
	if e.all {
		e.round.underWay.add("a stop of all threads", 1)
		defer e.round.underWay.add("a stop of all threads", -1)
	}
	thread := args{"threadId": e.stopped}
	var stack dap.StackTraceResponseBody
	switch roll := e.dice.IntN(8); {
	case roll < 2:
		e.stopped = 0
		_ = e.call(ctx, "resume", "continue", thread, nil)
	case roll < 5:
		e.stopped = 0
		_ = e.call(ctx, "step", pick(e.dice, "next", "stepIn", "stepOut"), thread, nil)
	case e.call(ctx, "stack", "stackTrace", thread, &stack) != nil || len(stack.StackFrames) == 0:
		e.stopped = 0
	case roll == 5:
		_ = e.do("variables", "", func() error {
			_, err := e.dap.Locals(ctx, stack.StackFrames[0].Id)
			return err
		})
	default:
		kind, text := e.expression()
		var body dap.EvaluateResponseBody
		if e.call(ctx, kind, "evaluate", args{"expression": text, "frameId": stack.StackFrames[0].Id, "context": "repl"}, &body) == nil {
			e.evaluated(text, body.Result)
		}
	}
}

func (e *editor) flood() {
	for range 150 {
		_, _ = e.dap.Send("tandem/hits", nil)
	}
}

func (e *editor) status(ctx context.Context) { _ = e.call(ctx, "threads", "threads", nil, nil) }

func (e *editor) awaitEnd(ctx context.Context) error {
	_, err := e.dap.Await(ctx, "terminated", nil)
	return err
}

func (e *editor) hangUp(ctx context.Context) { _ = e.dap.Close(ctx) }

func (e *editor) awaitExit(ctx context.Context) {
	select {
	case <-e.dap.Done():
	case <-ctx.Done():
	}
}
