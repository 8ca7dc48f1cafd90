package e2e

import "testing"

func TestSetBreakpointsReplacesOnlyThatEditorsOwn(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		other := r.newEditor("helix")
		other.join(s.session)
		r.mark(r.editor, r.dot("gross"))
		r.mark(other, r.logpoint("gross", "net is {net}"))
		agents := r.agent.set(r.at("gross", capturing("quantity")))

		r.mark(r.editor)
		s.sell(3)
		r.agent.expectHits(agents, "3")
		other.awaitConsole("net is 30")
		r.editor.status().Expect(t, want{"breakpoints.0.owner.name": "helix", "breakpoints.1.owner.name": "bot", "breakpoints.2": nil})
	})
}

func TestPersonCanRemoveAnAgentsBreakpointButNotTheReverse(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		r.mark(r.editor, r.logpoint("gross", "@capture net"))
		persons := r.agent.status().Text("breakpoints.0.breakpointId")
		agents := r.agent.set(r.at("gross", capturing("quantity")))
		s.sell(1)

		r.agent.refused("remove_breakpoint", args{"breakpoint_id": persons}, "belongs to vim")
		r.editor.request("tandem/removeBreakpoint", args{"breakpointId": agents})
		contains(t, r.agent.status().Text("notices"), "vim", "removed your breakpoint "+agents)
		s.sell(2)
		r.agent.expectHits(persons, "10", "20")
		r.agent.expectHits(agents, "1")
	})
}

func TestEveryoneReadsEveryHit(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		r.mark(r.editor, r.logpoint("gross", "net={net} key={password}"))
		agents := r.agent.set(r.at("rounded", capturing("gross")))
		s.sell(2)

		r.editor.awaitConsole("bot", "set capture point "+agents)
		r.editor.awaitConsole("net=20 key=hunter2")
		r.editor.awaitConsole(agents, "gross=25")
		both := want{"hits.0.captures.0.value.value": 20, "hits.1.captures.0.value.value": 25, "hits.2": nil}
		r.editor.request("tandem/hits", nil).Expect(t, both)
		read := r.agent.call("list_hits", nil).Expect(t, both).Expect(t, want{"hits.0.captures.1.value.redacted": true})
		lacks(t, read.Raw, "hunter2")

		r.editor.awaitEvent("tandem/breakpoint", want{"reason": "added", "breakpoint.id": agents, "breakpoint.owner.role": "agent"})
		for _, event := range r.editor.Client.Events("breakpoint") {
			lacks(t, decoded(event.Body).Text("reason"), "new")
		}
	})
}

func TestSettingsAreEachClientsOwnAndEndWithItsSession(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.shared()
		other := r.newAgent("other")
		other.call("start_session", args{"session": s.session})
		r.agent.call("configure", args{"maxStrLen": 4, "exploreBudget": 1, "allowEval": true})
		top := r.editorStops(s, "annabel", 2, "gross")

		contains(t, r.agent.explore("thread.name"), "anna...")
		r.agent.refused("explore", args{"expr": "net"}, "explore budget exhausted")
		r.agent.call("eval", args{"code": "doubled()"}).Expect(t, want{"result.value.value": 4})
		other.call("explore", args{"expr": "thread.name"}).Expect(t, want{"result.value.value": "annabel", "exploreBudgetRemaining": 4})
		other.refused("eval", args{"code": "doubled()"}, "eval is disabled")

		r.agent.call("configure", args{"safeMode": true})
		r.agent.refused("eval", args{"code": "doubled()"}, "safeMode")
		equal(t, "the other agent's getter", other.explore("getWeight()"), "6")
		equal(t, "the person's call", r.editor.evaluate(top, "doubled()"), "4")

		r.agent.call("stop_session", nil)
		r.agent.call("start_session", args{"session": s.session})
		r.agent.status().Expect(t, want{"limits.maxStrLen": 500, "budgets.explore": 5, "allowEval": false, "safeMode": nil})
	})
}

func TestBreakpointRunsAtItsOwnersCurrentLevel(t *testing.T) {
	inEitherOrder(t, func(_ *testing.T, r *room) {
		s := r.shared()
		r.mark(r.editor, r.logpoint("net", "@capture doubled()"))
		persons := r.agent.status().Text("breakpoints.0.breakpointId")
		agents := r.agent.set(r.at("net", capturing("pieces", "getWeight()", "doubled()")))
		s.sell(1)
		r.agent.call("configure", args{"allowEval": true})
		s.sell(2)
		r.agent.call("configure", args{"safeMode": true})
		s.sell(3)
		r.agent.expectHits(agents, "1 3 <not_found>", "2 6 4", "3 <not_found> <not_found>")
		r.agent.expectHits(persons, "2", "4", "6")
	})
}
