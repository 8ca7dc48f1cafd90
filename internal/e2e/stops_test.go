package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/daptest"
)

// agentStops holds a new order's thread at a line, for the room's agent, which is not shown the stop.
func (r *room) agentStops(s *shop, name string, quantity int, marker string) (stopID string) {
	r.t.Helper()
	id := r.agent.set(r.at(marker, stopping(), capturing("quantity"), args{"max_hits": 1}))
	s.order(name, quantity)
	r.agent.awaitHit(id, 1)
	return named(r.t, r.agent.status().List("stops"), "thread", name).Text("stopId")
}

// editorStops holds a new order's thread at a line, for the room's editor.
func (r *room) editorStops(s *shop, name string, quantity int, marker string) daptest.Stop {
	r.t.Helper()
	r.mark(r.editor, r.dot(marker))
	s.order(name, quantity)
	top := r.editor.awaitStop(name, r.line(marker))
	r.mark(r.editor)
	return top
}

func TestDefaultStopIsTheLastShownElseTheOldest(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		ann, bob := r.agentStops(s, "ann", 1, "net"), r.agentStops(s, "bob", 2, "net")
		equal(t, "the oldest", r.agent.explore("quantity"), "1")
		r.agent.call("get_variables", args{"stop_id": bob}).Expect(t, want{"stopId": bob, "variables.0.value.value": 2})
		equal(t, "the last shown", r.agent.explore("quantity"), "2")
		r.newAgent("other").call("get_frames", nil).Expect(t, want{"stopId": ann})
		r.agent.refused("get_frames", args{"stop_id": "stop-99"}, "there is no stop")

		r.agent.call("resume", nil).Expect(t, want{"status": "resumed", "stopId": bob})
		s.expectPriced("bob", 2)
		s.expectHeld("ann")
		r.agent.call("get_frames", nil).Expect(t, want{"stopId": ann})
		r.agent.call("resume", nil).Expect(t, want{"status": "resumed", "stopId": ann})
		s.expectPriced("ann", 1)
	})
}

func TestBareResumeReleasesElseReportsElseWaits(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		ann, bob := r.agentStops(s, "ann", 1, "net"), r.agentStops(s, "bob", 2, "net")
		for i, stop := range []struct{ id, thread string }{{ann, "ann"}, {bob, "bob"}} {
			r.agent.call("resume", nil).Expect(t, want{"status": "hit", "stopId": stop.id, "hit.threadName": stop.thread})
			s.expectHeld(stop.thread)
			r.agent.call("resume", nil).Expect(t, want{"status": "resumed", "stopId": stop.id})
			s.expectPriced(stop.thread, i+1)
		}

		r.agent.set(r.at("net", stopping(), args{"condition": "quantity == 4"}))
		waiting := r.agent.begin("resume", nil)
		s.sell(3)
		equal(t, "answers before the stop", len(waiting), 0)
		s.order("cat", 4)
		(<-waiting).Expect(t, want{"status": "hit", "hit.threadName": "cat"})
	})
}

func TestReleasingAPersonsStopNeedsItsID(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		top := r.editorStops(s, "ann", 1, "net")
		stop := r.agent.awaitStop()
		contains(t, stop.Text("heldBy"), "vim")

		r.agent.call("configure", args{"modeBTimeoutSec": 1})
		r.agent.refused("resume", nil, "needs its stop_id")
		s.expectHeld("ann")

		r.agent.call("resume", args{"stop_id": stop.Text("stopId")}).Expect(t, want{"status": "resumed"})
		r.editor.awaitEvent("continued", want{"threadId": top.ThreadId, "allThreadsContinued": false})
		r.editor.awaitConsole("bot", "resumed thread ann")
		s.expectPriced("ann", 1)
	})
}

func TestStopThatBothHoldOutlastsTheAgentsBareResume(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		r.agent.set(r.at("net", stopping()))
		top := r.editorStops(s, "ann", 1, "net")
		r.agent.awaitStop()
		r.agent.call("resume", nil).Expect(t, want{"status": "held", "resumed": false})
		s.expectHeld("ann")
		r.editor.Move("continue", top.ThreadId)
		s.expectPriced("ann", 1)
	})
}

func TestAgentsOwnStopGivesItNoSayOverThePersonsPause(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared(args{"suspend": "all"})
		ann, bob := r.agentStops(s, "ann", 1, "net"), r.agentStops(s, "bob", 2, "net")
		main := r.editor.Threads()[0]
		r.editor.Move("pause", main.Id)
		pause := named(t, r.agent.status().List("stops"), "reason", "pause").Text("stopId")

		r.agent.refused("step", args{"stop_id": ann}, pause, "vim")
		r.agent.call("resume", nil).Expect(t, want{"status": "held", "stopId": pause})
		r.agent.call("resume", args{"stop_id": bob, "wait": true}).Expect(t, want{"status": "held", "stopId": pause})
		r.agent.status().Expect(t, want{"stops.0.stopId": pause, "stops.1": nil})

		r.editor.Move("continue", main.Id)
		s.expectPriced("ann", 1)
		s.expectPriced("bob", 2)
	})
}

func TestAnyoneStepsAndTheOthersSeeWho(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		r.editorStops(s, "ann", 2, "net")
		r.agent.call("step", nil).Expect(t, want{"status": "stepped", "line": r.line("gross")})
		top := r.editor.awaitStop("ann", r.line("gross"))
		contains(t, top.Description, "Stepped by bot")
		equal(t, "net", r.editor.evaluate(top, "net"), "20")

		r.editor.Move("next", top.ThreadId)
		r.editor.awaitStop("ann", r.line("rounded"))
		seen := r.agent.awaitStop().Expect(t, want{"line": r.line("rounded"), "reason": "step"})
		contains(t, seen.Text("by"), "vim")
		contains(t, seen.Text("notices"), "resumed by vim")
		equal(t, "gross", r.agent.explore("gross"), "25")

		// The agent's step has not made the stop its own to release.
		r.agent.call("resume", nil).Expect(t, want{"status": "held"})
		s.expectHeld("ann")
	})
}

func TestLoserOfARaceIsToldWhoResumed(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		top := r.editorStops(s, "ann", 1, "net")
		stale := r.agent.awaitStop().Text("stopId")
		r.editor.Move("next", top.ThreadId)
		r.editor.awaitStop("ann", r.line("gross"))
		r.agent.refused("step", nil, "already resumed by vim")
		r.agent.refused("resume", args{"stop_id": stale}, "already resumed by vim")

		r.agent.call("resume", args{"stop_id": r.agent.awaitStop().Text("stopId")})
		r.editor.refused("next", args{"threadId": top.ThreadId}, "already resumed by bot")
		s.expectPriced("ann", 1)

		for quantity := range 5 {
			name := fmt.Sprint("racer", quantity)
			top := r.editorStops(s, name, quantity, "net")
			resuming := r.agent.begin("resume", args{"stop_id": r.agent.awaitStop().Text("stopId")})
			editorErr := r.editor.Client.Move(r.editor.Context(), "continue", top.ThreadId)
			agentErr := (<-resuming).err
			lost := func(err error, to string) bool {
				return err != nil && strings.Contains(err.Error(), "already resumed by "+to)
			}
			if oneWon := editorErr == nil && lost(agentErr, "vim") || agentErr == nil && lost(editorErr, "bot"); !oneWon {
				t.Errorf("the editor got %v and the agent %v", editorErr, agentErr)
			}
			s.expectPriced(name, quantity)
		}
	})
}
