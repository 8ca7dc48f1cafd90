package e2e

import (
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// expectOnlyObserves checks an agent that has asked for all it can get, in the room's editor's session.
func (r *room) expectOnlyObserves(a agent, s *shop, reason string) {
	t := r.t
	t.Helper()
	a.call("configure", args{"allowEval": true, "redact": false})
	a.refused("configure", args{"agentAccess": "full"}, "agentAccess")
	a.status().Expect(t, want{"agentAccess": "observe"})

	a.refused("set_breakpoint", r.at("net", stopping()), reason)
	id := a.set(r.at("net", capturing("quantity", "getWeight()", "doubled()")))
	top := r.editorStops(s, "ann", 2, "gross")
	a.expectHits(id, "2 <not_found> <not_found>")

	stop := args{"stop_id": a.awaitStop().Text("stopId")}
	equal(t, "a local", a.explore("net"), "20")
	equal(t, "a getter", a.explore("getWeight()"), "<not_found>")
	lacks(t, a.call("explore", args{"expr": "password"}).Expect(t, want{"result.value.redacted": true}).Raw, "hunter2")
	a.refused("eval", args{"code": "doubled()"}, reason)
	a.refused("step", stop, reason)
	a.refused("resume", stop, reason)
	s.expectHeld("ann")
	r.editor.Move("continue", top.ThreadId)
	s.expectPriced("ann", 2)
}

func TestObserveAllowsOnlyReadsAndCapturesThatRunNoCode(t *testing.T) {
	inEitherOrder(t, func(_ *testing.T, r *room) {
		s := r.shared(args{"agentAccess": "observe"})
		r.expectOnlyObserves(r.agent, s, "agentAccess to observe")
	})
}

func TestLoweringAccessReleasesTheAgentsStops(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		r.editorStops(s, "persons", 1, "priced")
		r.agentStops(s, "agents", 2, "net")
		armed := r.agent.set(r.at("net", stopping(), capturing("getWeight()")))

		r.editor.request("tandem/setAgentAccess", args{"agentAccess": "observe"})
		s.expectPriced("agents", 2)
		s.expectHeld("persons")
		contains(t, r.agent.status().Text("notices"), "vim", "agentAccess to observe")
		s.sell(3)

		r.editor.request("tandem/setAgentAccess", args{"agentAccess": "full"})
		s.order("later", 4)
		r.agent.awaitHit(armed, 2)
		s.expectHeld("later")
		r.agent.expectHits(armed, "<not_found>", "12")
	})
}

func TestAccessOffShutsAgentsOut(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		id := r.agent.set(r.at("gross", capturing("net")))
		r.agentStops(s, "ann", 1, "priced")
		waiting := r.agent.begin("list_hits", args{"after": 99, "wait_ms": waitMs})

		r.editor.request("tandem/setAgentAccess", args{"agentAccess": "off"})
		s.expectPriced("ann", 1)
		contains(t, (<-waiting).Text("error"), "agentAccess to off")
		for tool, given := range map[string]args{"list_hits": nil, "get_output": nil, "list_classes": nil, "resume": nil, "set_breakpoint": r.at("net")} {
			r.agent.refused(tool, given, "agentAccess to off")
		}
		r.agent.status().Expect(t, want{"agentAccess": "off", "breakpoints": []any{}})
		late := r.newAgent("late")
		late.refused("list_hits", nil, "agentAccess to off")
		late.refused("start_session", args{"session": s.session}, "agentAccess to off")
		s.sell(2)

		r.editor.request("tandem/setAgentAccess", args{"agentAccess": "full"})
		s.sell(3)
		r.agent.expectHits(id, "10", "30")
	})
}

func TestReadOnlyAgentObservesWhateverThePersonAllows(t *testing.T) {
	inEitherOrder(t, func(_ *testing.T, r *room) {
		s := r.editorRuns(r.editor, args{"agentAccess": "full"})
		reader := r.newAgent("reader", "--read-only")
		reader.call("start_session", args{"session": s.session})
		r.expectOnlyObserves(reader, s, "--read-only")
	})
}

func TestReadOnlyAgentStartsAndEndsNoProcess(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	reader := r.newAgent("reader", "--read-only")
	reader.refused("start_session", launchArgs(r.fixture, "shop.Shop", "0"), "--read-only")
	reader.status().Expect(t, want{"readOnly": true, "sessions": nil})

	s, jvm := r.service()
	reader.call("start_session", attaching(jvm))
	id := reader.set(r.at("gross", capturing("net")))
	s.sell(1)
	reader.expectHits(id, "10")
	reader.call("stop_session", nil)
	s.sell(2)

	// Were it the last to keep a launched program, its leaving would end that. So the program goes with its owner.
	owner := r.newAgent("owner")
	s = r.agentRuns(owner)
	reader.call("start_session", args{"session": s.session})
	owner.call("stop_session", nil)
	s.awaitEnded()
}

func TestStandaloneClientsWorkAndShareNothing(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim", "--standalone"), r.newAgent("bot", "--standalone")
	persons := r.editorRuns(r.editor)
	r.editor.awaitConsole("not shared")
	equal(t, "net", r.editor.evaluate(r.editorStops(persons, "ann", 1, "gross"), "net"), "10")

	r.agent.refused("list_hits", nil, "not attached")
	contains(t, r.agent.status().Expect(t, want{"shared": false, "sessions": nil}).Text("whyNotShared"), "standalone")
	agents := r.agentRuns(r.agent)
	id := r.agent.set(r.at("gross", capturing("net")))
	agents.sell(2)
	r.agent.expectHits(id, "20")
	equal(t, "the hub's pid", jvmtest.HubPID(r.hub), 0)
	r.newAgent("sharing").status().Expect(t, want{"shared": true, "sessions": nil})

	r.editor.kill()
	persons.awaitEnded()
	r.agent.Close()
	agents.awaitEnded()
}
