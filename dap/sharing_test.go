package dap_test

import (
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/mcptest"
)

func TestASecondEditor(t *testing.T) {
	d := newDesk(t)
	workspace := t.TempDir()
	launcher := d.editor()
	id := launcher.Launch(with(d.program("serve"), attrs{"workspace": workspace}))
	d.breakAt(launcher, "TICK")
	launcher.ConfigurationDone()
	thread := d.stopsAt(launcher, "breakpoint", "TICK").ThreadId

	joiner := d.editor()
	matches(t, joiner.Refused("attach", attrs{"session": "auto"}), "no session is running.*"+id)
	same(t, "the session", joiner.Attach(attrs{"session": "auto", "workspace": workspace}), id)
	theirs := awaitBreakpoint(joiner, "added")
	matches(t, joiner.Refused("tandem/removeBreakpoint", attrs{"breakpointId": theirs.ID}), "belongs to")
	same(t, "stops before configurationDone", len(joiner.Client.Events("stopped")), 0)
	joiner.ConfigurationDone()
	same(t, "whose stop", d.stopsAt(joiner, "breakpoint", "TICK").Description, "Paused on breakpoint for Test Editor (editor-1)")

	joiner.Move("next", thread)
	launcher.Await("continued", nil)
	same(t, "who stepped", d.stopsAt(launcher, "step", "AFTER_TICK").Description, "Stepped by Test Editor (editor-2)")
	launcher.AwaitOutput("console", `editor-2\) stepped over from Desk.java`)
	joiner.Disconnect()
	joiner.Await("terminated", nil)
	launcher.AwaitOutput("console", `editor-2\) left`)
	same(t, "state", statusOf(launcher).State, "stopped")

	launcher.Call("tandem/removeBreakpoint", attrs{"breakpointId": theirs.ID}, nil)
	for event := (dap.BreakpointEventBody{}); event.Reason != "removed"; {
		launcher.Await("breakpoint", &event)
	}
	last := d.editor()
	last.Attach(attrs{"session": id})
	launcher.Disconnect()
	exitCode(t, last)

	late := d.editor()
	same(t, "a session whose program is over", late.Attach(attrs{"session": id}), id)
	exitCode(t, late)
}

func TestAnAgent(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	id := e.Launch(with(d.program("serve"), attrs{"agentAccess": "observe"}))
	e.ConfigurationDone()
	e.AwaitOutput("stdout", "serving")
	agent := d.agent()
	agent.Must(t, "start_session", mcptest.Args{"session": id})
	var session status
	e.Await("tandem/session", &session)
	same(t, "the session", []any{session.ID, session.ClientID, session.AgentAccess, len(session.Clients)}, []any{id, "editor-1", "observe", 2})

	tick := d.line("TICK")
	agent.Must(t, "set_breakpoint", mcptest.Args{"class": "desk.Desk", "line": tick, "captures": []string{"tick"}, "max_hits": 1})
	point := awaitBreakpoint(e, "added")
	same(t, "the agent's capture point", []any{point.Owner, point.Captures, point.Stops, point.State, point.Locations}, []any{
		session.Clients[1], []string{"tick"}, "never", "bound", []location{{"desk.Desk", "serve", d.file("TICK"), tick}},
	})
	e.AwaitOutput("console", `agent-2\)? set capture point bp-1 .*\(tick\)`)
	matches(t, e.AwaitHit().Output, `tick=\d+`)
	e.Call("tandem/removeBreakpoint", attrs{"breakpointId": point.ID}, nil)
	same(t, "removed", awaitBreakpoint(e, "removed").ID, point.ID)

	matches(t, e.Refused("tandem/setAgentAccess", attrs{"agentAccess": "most"}), `give "full"`)
	e.Call("tandem/setAgentAccess", attrs{"agentAccess": "full"}, nil)
	e.Await("tandem/session", &session)
	same(t, "access", session.AgentAccess, "full")
	agent.Must(t, "set_breakpoint", mcptest.Args{"class": "desk.Desk", "line": tick, "mode": "B"})
	stop := d.stopsAt(e, "breakpoint", "TICK")
	matches(t, stop.Description, "agent-2")
	held := statusOf(e).Stops[0]
	same(t, "the stop", []any{held.ThreadID, held.Location.Line, held.HeldBy}, []any{stop.ThreadId, tick, session.Clients[1:]})
	e.Call("tandem/setAgentAccess", attrs{"agentAccess": "off"}, nil)
	e.Await("continued", nil)
	same(t, "breakpoint events", len(e.Client.Events("breakpoint")), 0)

	e.Call("disconnect", attrs{"terminateDebuggee": false}, nil)
	next := d.editor()
	same(t, "the session that the agent kept", next.Attach(attrs{"session": "auto"}), id)
}
