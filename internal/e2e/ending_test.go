package e2e

import (
	"os"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// departure is one way in which a client goes.
type departure struct {
	name   string
	agent  func(agent)
	editor func(editor)
}

func departures() []departure {
	return []departure{
		{
			"leaves",
			func(a agent) { a.call("stop_session", nil) },
			func(e editor) { e.request("disconnect", args{"terminateDebuggee": false}) },
		},
		{"hangs up", agent.Close, editor.hangUp},
		{"is killed", agent.kill, editor.kill},
	}
}

func eachDeparture(t *testing.T, test func(t *testing.T, r *room, goes departure)) {
	t.Parallel()
	for _, goes := range departures() {
		t.Run(goes.name, func(t *testing.T) {
			inEitherOrder(t, func(t *testing.T, r *room) { test(t, r, goes) })
		})
	}
}

func TestAgentThatGoesLeavesItsHitsAndThePersonsStops(t *testing.T) {
	eachDeparture(t, func(t *testing.T, r *room, goes departure) {
		s := r.agentRuns(r.agent) // the program must outlive the process that started it
		r.editor.join(s.session)
		r.agent.set(r.at("priced", stopping()))
		both := r.editorStops(s, "both", 1, "priced")
		r.agentStops(s, "agents", 2, "net")
		r.agent.set(r.at("net", stopping()))

		goes.agent(r.agent)
		s.expectPriced("agents", 2)
		r.editor.awaitConsole("bot", "left")
		s.expectHeld("both")
		s.sell(3)
		r.editor.status().Expect(t, want{"breakpoints": []any{}, "stops.0.threadName": "both", "stops.1": nil})
		r.editor.request("tandem/hits", nil).Expect(t, want{"hits.2.threadName": "agents", "hits.2.captures.0.value.value": 2, "hits.3": nil})
		r.editor.Move("continue", both.ThreadId)
		s.expectPriced("both", 1)
	})
}

func TestEditorThatGoesLeavesItsHitsAndTheAgentsStops(t *testing.T) {
	eachDeparture(t, func(t *testing.T, r *room, goes departure) {
		s := r.shared()
		r.editorStops(s, "persons", 1, "priced")
		stop := r.agentStops(s, "agents", 2, "gross")
		r.mark(r.editor, r.dot("net"))

		goes.editor(r.editor)
		s.expectPriced("persons", 1)
		s.expectHeld("agents")
		s.sell(3)
		r.agent.status().Expect(t, want{"clients.1": nil, "breakpoints.1": nil, "stops.0.stopId": stop, "stops.1": nil})
		r.agent.call("list_hits", nil).Expect(t, want{"count": 2, "hits.0.threadName": "persons"})

		goes.agent(r.agent)
		s.awaitEnded()
	})
}

func TestAttachedProgramRunsOnUntouchedWhenTheLastClientGoes(t *testing.T) {
	eachDeparture(t, func(t *testing.T, r *room, goes departure) {
		s, jvm := r.service()
		r.agent.call("start_session", attaching(jvm))
		r.editor.join("auto")
		r.editorStops(s, "persons", 1, "priced")
		r.agentStops(s, "agents", 2, "net")
		r.mark(r.editor, r.dot("net"))

		goes.editor(r.editor)
		s.expectPriced("persons", 1)
		goes.agent(r.agent)
		s.expectPriced("agents", 2)
		s.sell(3)

		jvm.AwaitListening(t)
		r.agent = r.newAgent("next")
		r.agent.call("start_session", attaching(jvm))
		r.agentStops(s, "again", 4, "net")
		r.agent.call("list_hits", nil).Expect(t, want{"count": 1})
	})
}

func TestWaitingProgramEndsWithItsOnlyClient(t *testing.T) {
	eachDeparture(t, func(_ *testing.T, r *room, goes departure) {
		persons, agents := r.editorLaunches(r.editor), r.agentLaunches(r.agent)
		goes.editor(r.editor)
		goes.agent(r.agent)
		persons.awaitEnded()
		agents.awaitEnded()
		persons.expectWaiting() // it did not run on its way out
	})
}

func TestEditorsStopEndsItsProgramForEveryone(t *testing.T) {
	t.Parallel()
	for _, request := range []string{"terminate", "disconnect"} {
		t.Run(request, func(t *testing.T) {
			inEitherOrder(t, func(t *testing.T, r *room) {
				s := r.shared()
				joiner := r.newEditor("helix")
				joiner.join(s.session)
				r.agentStops(s, "ann", 1, "net")

				r.editor.request(request, nil)
				s.awaitEnded()
				joiner.awaitEvent("terminated", nil)
				r.agent.status().Expect(t, want{"state": "ended", "stops": nil})
				r.agent.refused("get_frames", nil, "the program has ended")
			})
		})
	}
}

func TestJoinersDisconnectOnlyLeaves(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.agentRuns(r.agent)
		for request, e := range map[string]editor{"disconnect": r.editor, "terminate": r.newEditor("helix")} {
			e.join(s.session)
			e.request(request, args{"terminateDebuggee": true})
			e.awaitEvent("terminated", nil)
			s.sell(1)
		}
		r.agent.status().Expect(t, want{"state": "running", "clients.1": nil})
	})
}

func TestEditorsStopSparesAProgramThatItAttachedTo(t *testing.T) {
	inEitherOrder(t, func(_ *testing.T, r *room) {
		s, jvm := r.service()
		r.editor.Attach(args{"port": jvm.Port})
		r.editor.ConfigurationDone()
		r.editorStops(s, "ann", 1, "net")
		r.editor.request("disconnect", args{"terminateDebuggee": true})
		s.expectPriced("ann", 1)
	})
}

func TestNextLaunchReusesTheSessionWhileAnAgentIsIn(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		first := r.editorRuns(r.editor)
		id := r.agent.set(r.at("gross", capturing("net")))
		first.sell(1)
		first.tell("exit", 7)
		r.editor.awaitEvent("exited", want{"exitCode": 7})
		r.editor.request("disconnect", nil)
		r.agent.expectHits(id, "10")
		equal(t, "the output", r.agent.printed("stdout"), "shop is open\n")

		if elsewhere := r.editorLaunches(r.newEditor("far", "--workspace", t.TempDir())); elsewhere.session == first.session {
			t.Error("a launch in another workspace reused the session")
		}
		again := r.newEditor("vim")
		second := r.editorRuns(again)
		equal(t, "the session", second.session, first.session)
		second.sell(2)
		again.awaitConsole(id, "net=20")
		hits := r.agent.call("list_hits", nil).Expect(t, want{"hits.0.run": 1, "hits.1.run": 2, "hits.1.captures.0.value.value": 20, "ended": nil})
		contains(t, hits.Text("notices"), "run 2", id)
		r.agent.awaitPrinted("shop is open\nshop is open\n")
		r.agent.status().Expect(t, want{"state": "running", "exitCode": nil})

		again.request("disconnect", nil)
		r.agent.call("stop_session", nil)
		fresh := r.newEditor("vim")
		r.editorLaunches(fresh)
		fresh.status().Expect(t, want{"run": 1, "keptHits": 0, "breakpoints": []any{}})
	})
}

func TestProgramGetsItsOwnClientsEnvironmentAndNotTheHubs(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		equal(t, "in the editor's program", r.editorRuns(r.editor).ask("env", "STARTED_BY"), "vim")
		equal(t, "in the agent's program", r.agentRuns(r.agent).ask("env", "STARTED_BY"), "null")
	})
}

func TestKilledHubEndsALaunchedProgramAndFreesAnAttachedOne(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		launched := r.editorRuns(r.editor)
		r.editorStops(launched, "ann", 1, "net")
		attached, jvm := r.service()
		r.agent.call("start_session", args{"attach": args{"pid": jvm.PID}})
		r.agentStops(attached, "bob", 2, "net")

		pid := jvmtest.HubPID(r.hub)
		if pid == 0 {
			t.Fatal("there is no hub")
		}
		hub, err := os.FindProcess(pid)
		if err == nil {
			err = hub.Kill()
		}
		if err != nil {
			t.Fatal(err)
		}
		launched.awaitEnded()
		attached.expectPriced("bob", 2)
		r.editor.awaitExit()
		if _, err := r.agent.Call(t.Context(), "session_status", nil); err == nil {
			t.Error("the agent was answered without a hub")
		}

		jvm.AwaitListening(t)
		jvm.AwaitListening(t) // after the rescuer's visit
		r.agent = r.newAgent("next")
		r.agent.call("start_session", attaching(jvm))
		r.agent.status().Expect(t, want{"shared": true})
		r.agentStops(attached, "cat", 3, "net")
	})
}
