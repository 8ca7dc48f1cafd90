package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tandem-debug/tandem/internal/mcptest"
)

func TestAgentJoinsByIDFromAnyWorkspace(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.editorRuns(r.editor)
		far := r.newAgent("far", "--workspace", t.TempDir())
		far.refused("list_hits", nil, "not attached")
		far.refused("start_session", args{"session": "s-none"}, "there is no session", s.session)
		far.call("start_session", args{"session": s.session}).Expect(t, want{"mode": "join", "sessionId": s.session, "state": "running"})
		far.status().Expect(t, want{"shared": true, "clients.0.name": "vim", "clients.1.name": "far", "clients.1.you": true})
		r.editor.awaitConsole("far", "joined")
	})
}

func TestOnlyACallThatNeedsASessionJoinsTheEditors(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.editorRuns(r.editor)
		r.agent.call("configure", args{"maxDepth": 3})
		r.agent.call("list_debuggable_jvms", args{"max_bytes": 1024})
		r.agent.status().Expect(t, want{"attached": false, "sessions.0.sessionId": s.session})
		r.editor.status().Expect(t, want{"clients.0.name": "vim", "clients.1": nil})

		contains(t, r.agent.call("list_hits", nil).Text("notices"), "joined session "+s.session)
		r.agent.status().Expect(t, want{"sessionId": s.session, "limits.maxDepth": 3, "notices": nil})
	})
}

func TestAgentDoesNotJoinASessionThatHasNoEditor(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.agentLaunches(r.newAgent("other"))
		r.agent.refused("list_hits", nil, "not attached")
		r.editor.join(s.session)
		contains(t, r.agent.call("list_hits", nil).Text("notices"), "joined session "+s.session)
	})
}

func TestSeveralSessionsAreListedAndNoneIsGuessed(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		stopped, running := r.editorRuns(r.editor), r.editorRuns(r.newEditor("helix"))
		r.mark(r.editor, r.dot("net"))
		stopped.order("ann", 1)
		r.editor.awaitStop("ann", r.line("net"))

		choices := []string{stopped.session + " (shop.Shop, stopped)", running.session + " (shop.Shop, running)"}
		r.agent.refused("get_frames", nil, choices...)
		r.agent.status().Expect(t, want{"attached": false})
		r.newEditor("emacs").refused("attach", args{"session": "auto"}, choices...)
	})
}

func TestStartSessionLeavesAnImplicitJoin(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		persons := r.editorRuns(r.editor)
		r.agent.set(r.at("net", stopping()))
		own := r.agentLaunches(r.agent)
		if own.session == persons.session {
			t.Error("the agent's launch is in the person's session")
		}
		r.editor.status().Expect(t, want{"clients.1": nil, "breakpoints": []any{}})
		persons.sell(1)
		r.agent.refused("start_session", args{"session": persons.session}, "already attached")
	})
}

func TestImplicitJoinKeepsNoProgramAlive(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.editorRuns(r.editor)
		id := r.agent.set(r.at("gross", capturing("net")))
		s.sell(4)
		r.editor.kill()
		s.awaitEnded()
		r.agent.expectHits(id, "40")
		r.agent.status().Expect(t, want{"state": "ended"})
	})
}

func TestEditorThatJoinsIsToldTheStopsInForce(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.agentRuns(r.agent)
		r.agentStops(s, "ann", 1, "gross")
		r.agentStops(s, "bob", 2, "rounded")
		for session, e := range map[string]editor{s.session: r.editor, "auto": r.newEditor("helix")} {
			e.join(session)
			equal(t, "ann's net", e.evaluate(e.awaitStop("ann", r.line("gross")), "net"), "10")
			equal(t, "bob's net", e.evaluate(e.awaitStop("bob", r.line("rounded")), "net"), "20")
		}
	})
}

func TestAttachingToAnAddressThatTheHubHoldsJoins(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s, jvm := r.service()
		session := r.agent.call("start_session", attaching(jvm)).Text("sessionId")
		r.agentStops(s, "ann", 1, "net")

		r.editor.Attach(args{"hostName": "localhost", "port": jvm.Port})
		r.editor.ConfigurationDone()
		r.editor.status().Expect(t, want{"id": session})
		r.editor.awaitStop("ann", r.line("net"))
		r.newAgent("by port").call("start_session", attaching(jvm)).Expect(t, want{"sessionId": session})
		r.newAgent("by pid").call("start_session", args{"attach": args{"pid": jvm.PID}}).Expect(t, want{"sessionId": session})
	})
}

func TestWorkspaceIsTheGitRootOrWhatTheClientNames(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		project := t.TempDir()
		for _, folder := range []string{".git", "module"} {
			if err := os.Mkdir(filepath.Join(project, folder), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		s := r.editorLaunches(r.editor, args{"workspace": project})
		r.agent.refused("list_hits", nil, "not attached")
		inside := startAgent(t, mcptest.Options{Env: r.hub, Dir: filepath.Join(project, "module")})
		for _, a := range []agent{inside, r.newAgent("told", "--workspace", project)} {
			contains(t, a.call("list_hits", nil).Text("notices"), "joined session "+s.session)
		}
	})
}

func TestEditorStartsItsProgramAtConfigurationDone(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		s := r.editorLaunches(r.editor)
		id := r.agent.set(r.at("open", capturing("args.length")))
		resumed := r.agent.begin("resume", args{"wait": true})
		s.expectWaiting()
		r.agent.status().Expect(t, want{"state": "waiting"})

		r.editor.ConfigurationDone()
		s.awaitOpen()
		r.agent.expectHits(id, "1")
		s.tell("exit", 0)
		(<-resumed).Expect(t, want{"status": "exited"})
	})
}

func TestAgentStartsItsProgram(t *testing.T) {
	inEitherOrder(t, func(t *testing.T, r *room) {
		first := r.at("open", capturing("args.length"))

		s := r.agentLaunches(r.agent)
		held := r.agent.set(merged(first, holding()))
		r.editor.join(s.session)
		s.expectWaiting()
		r.agent.set(r.at("net"))
		s.awaitOpen()
		r.agent.expectHits(held, "1")
		r.agent.call("stop_session", nil)

		r.agentLaunches(r.agent, args{"breakpoints": []args{first}}).awaitOpen()
		r.agent.expectHits("bp-1", "1")
		r.agent.call("stop_session", nil)

		s = r.agentLaunches(r.agent, args{"breakpoints": []args{merged(first, holding())}})
		s.expectWaiting()
		r.agent.call("resume", nil).Expect(t, want{"status": "running"})
		s.awaitOpen()
		r.agent.expectHits("bp-1", "1")
	})
}
