//go:build all && linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

type agent struct {
	*client
	mcp         *mcptest.Client
	breakpoints []string
}

func newAgent(c *client) *agent {
	a := &agent{client: c, mcp: mcptest.Start(c.round.t, mcptest.Options{Env: c.round.env, Dir: c.round.workspace, Name: c.name})}
	c.process = a.mcp.Process
	return a
}

func (a *agent) call(ctx context.Context, kind, tool string, arguments args) (reply mcptest.Reply, err error) {
	err = a.do(kind, []any{tool, arguments}, func() (err error) {
		reply, err = a.mcp.Call(ctx, tool, arguments)
		return err
	})
	return reply, err
}

// try gives up on a call that waits for a stop, as an agent's host may.
func (a *agent) try(ctx context.Context, kind, tool string, arguments args) mcptest.Reply {
	ctx, cancel := context.WithTimeout(ctx, pick(a.dice, 5*time.Millisecond, 100*time.Millisecond, 300*time.Millisecond))
	defer cancel()
	reply, _ := a.call(ctx, kind, tool, arguments)
	return reply
}

func (a *agent) begin(ctx context.Context, kind string, arguments args) (string, error) {
	a.breakpoints = nil
	maps.Copy(arguments, args{"allowEval": true, "evalBudget": 50, "stepBudget": 50})
	reply, err := a.call(ctx, kind, "start_session", arguments)
	return reply.Text("sessionId"), err
}

func (a *agent) create(ctx context.Context) (string, error) {
	r := a.round
	if r.program != launched {
		return a.begin(ctx, "attach", args{"attach": args{"port": r.proxy.Port()}, "sourcePaths": []string{r.fixture.Sources}})
	}
	return a.begin(ctx, "launch", args{
		"mainClass": "Mill", "args": []string{r.mill.port, r.followed()}, "classpath": []string{r.fixture.Classes},
		"jdkPath": r.fixture.JDK.Home, "jvmArgs": jvmtest.QuickStart(),
	})
}

func (a *agent) start(ctx context.Context) {
	_, _ = a.call(ctx, "start", "set_breakpoint", args{"class": "Stone", "line": a.line(), "max_hits": 1})
}

func (a *agent) join(ctx context.Context) error {
	_, err := a.begin(ctx, "join", args{"session": a.round.session})
	return err
}

func (a *agent) leave(ctx context.Context) bool {
	_, err := a.call(ctx, "leave", "stop_session", nil)
	return err == nil
}

func (a *agent) act(ctx context.Context) {
	switch roll := a.dice.IntN(12); {
	case roll < 4 && len(a.breakpoints) < 4:
		a.setBreakpoint(ctx)
	case roll < 5 && len(a.breakpoints) > 0:
		at := a.dice.IntN(len(a.breakpoints))
		_, _ = a.call(ctx, "remove breakpoint", "remove_breakpoint", args{"breakpoint_id": a.breakpoints[at]})
		a.breakpoints = slices.Delete(a.breakpoints, at, at+1)
	case roll == 5:
		a.try(ctx, "pause", "pause", args{"thread": pick(a.dice, "", "main", fmt.Sprint("worker-", a.dice.IntN(workers)))})
	case roll == 6:
		a.try(ctx, "threads", "get_threads", nil)
	default:
		status, _ := a.call(ctx, "status", "session_status", nil)
		if stops := status.List("stops"); len(stops) > 0 {
			a.actAtStop(ctx, pick(a.dice, stops...).Text("stopId"))
		}
	}
}

func (a *agent) setBreakpoint(ctx context.Context) {
	tool, breakpoint := "set_breakpoint", args{"class": "Stone", "line": a.line()}
	switch a.dice.IntN(12) {
	case 0:
		breakpoint = args{"class": "Stone", "method": "grind", "at": "exit"}
	case 1:
		breakpoint = args{"class": "Stone", "field": "flour"}
	case 2:
		tool, breakpoint = "set_exception_breakpoint", args{"exception_class": "ArithmeticException"}
	}
	maps.Copy(breakpoint, args{
		"captures": []string{a.capture()}, "condition": a.condition(), "engine": pick(a.dice, a.round.engines...), "hold": true,
	})
	if a.dice.IntN(2) == 0 {
		breakpoint["mode"], breakpoint["suspend"] = "B", pick(a.dice, "thread", "thread", "all")
	}
	if reply, err := a.call(ctx, "set breakpoints", tool, breakpoint); err == nil {
		a.breakpoints = append(a.breakpoints, reply.Text("breakpointId"))
	}
}

func (a *agent) actAtStop(ctx context.Context, stop string) {
	switch roll := a.dice.IntN(8); {
	case roll < 3:
		a.try(ctx, "resume", "resume", args{"stop_id": stop})
	case roll < 5:
		a.try(ctx, "step", "step", args{"stop_id": stop, "kind": pick(a.dice, "over", "into", "out")})
	case roll == 5:
		a.try(ctx, "variables", "get_variables", args{"stop_id": stop})
	default:
		kind, text := a.expression()
		if result := a.try(ctx, kind, "eval", args{"stop_id": stop, "code": text}).Get("result"); result.Text("status") == "ok" {
			a.evaluated(text, result.Text("value.value"))
		}
	}
}

// flood's calls end with the process.
func (a *agent) flood() {
	for range 30 {
		go func() { _, _ = a.mcp.Call(a.round.t.Context(), "list_hits", args{"max_bytes": 1 << 16, "limit": 100}) }()
	}
	time.Sleep(2 * time.Millisecond)
}

func (a *agent) status(ctx context.Context) { _, _ = a.call(ctx, "status", "session_status", nil) }

func (a *agent) awaitEnd(ctx context.Context) error {
	return eventually(ctx, func() error {
		status, err := a.mcp.Call(ctx, "session_status", nil)
		if err == nil && (status.Text("state") == "running" || status.Text("state") == "waiting" || status.Has("stops")) {
			return errors.New(status.Raw)
		}
		return err
	})
}

func (a *agent) hangUp(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { _ = a.process.Kill() })()
	a.mcp.Close()
}

func (a *agent) awaitExit(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { _ = a.process.Kill() })()
	_ = a.mcp.Session.Wait()
}
