//go:build all

package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// awaitJVMUnder returns the id of the JVM that a client's process is starting.
func awaitJVMUnder(t *testing.T, client int) (pid int) {
	t.Helper()
	eventually(t, "a JVM is started", func() bool {
		for family := []*process.Process{{Pid: int32(client)}}; len(family) > 0; family = family[1:] {
			if name, _ := family[0].Name(); name == "java" {
				if command, _ := family[0].Cmdline(); strings.Contains(command, "shop.Shop") {
					pid = int(family[0].Pid)
				}
			}
			children, _ := family[0].Children()
			family = append(family, children...)
		}
		return pid != 0
	})
	return pid
}

func TestLaunchedJVMEndsWithAnEditorThatGoesBeforeTheLaunchIsAnswered(t *testing.T) {
	t.Parallel()
	for name, goes := range map[string]func(editor){"hangs up": editor.hangUp, "is killed": editor.kill} {
		t.Run(name, func(t *testing.T) {
			r, s := emptyRoom(t), newShop(t)
			e := r.newEditor("vim")
			// This JVM waits early in its start-up for as long as the file that it makes is there.
			pause := args{"vmArgs": []string{"-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup", "-XX:PauseAtStartupFile=" + r.workspace + "/paused"}}
			launch := merged(daptest.LaunchAttributes(r.fixture, "shop.Shop", s.port()), pause)
			if _, err := e.Client.Send("launch", launch); err != nil {
				t.Fatal(err)
			}
			s.pid = awaitJVMUnder(t, e.Client.Process().Pid)
			goes(e)
			s.awaitEnded()
		})
	}
}

func TestAttachedJVMRunsOnWhenItsOnlyEditorGoesDuringStartUp(t *testing.T) {
	t.Parallel()
	r, s := emptyRoom(t), newShop(t)
	jvm := r.fixture.Listen(t, true, "shop.Shop", s.port())
	e := r.newEditor("vim")
	e.Attach(args{"port": jvm.Port})
	r.mark(e, r.dot("net"))
	s.expectWaiting()
	e.hangUp()
	s.awaitOpen()
	s.sell(1)
}

// rush keeps orders coming until the function that it returns is called, which checks every total.
func (s *shop) rush() (end func()) {
	const batch = 20
	enough, failure := make(chan struct{}), make(chan error, 1)
	go func() { failure <- rushUntil(enough, s, batch) }()
	return func() {
		s.t.Helper()
		close(enough)
		if err := <-failure; err != nil {
			s.t.Fatal(err)
		}
	}
}

func rushUntil(enough <-chan struct{}, s *shop, batch int) error {
	for {
		var orders, totals strings.Builder
		for i := range batch {
			fmt.Fprintf(&orders, "order rush%d 7\n", i)
			fmt.Fprintf(&totals, "total rush%d\n", i)
		}
		if _, err := fmt.Fprint(s.conn, orders.String(), totals.String()); err != nil {
			return err
		}
		if err := expectLines(s.answers, strings.Repeat("started\n", batch)+strings.Repeat("75\n", batch)); err != nil {
			return err
		}
		select {
		case <-enough:
			return nil
		default:
		}
	}
}

func expectLines(from *bufio.Reader, wanted string) error {
	for line := range strings.Lines(wanted) {
		if got, err := from.ReadString('\n'); strings.TrimSpace(got) != strings.TrimSpace(line) {
			return fmt.Errorf("the program answered %q, not %q (%w)", got, line, err)
		}
	}
	return nil
}

func TestLeavingDuringABurstOfCapturesFreezesNothing(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim"), r.newAgent("bot")
	s, jvm := r.service()
	leaveInABurst := func(goes func(agent)) {
		r.agent.call("start_session", attaching(jvm))
		id := r.agent.set(r.at("gross", capturing("net", "this"), args{"max_load": 1}))
		end := s.rush()
		r.agent.awaitHit(id, 50)
		goes(r.agent)
		end()
		s.sell(1)
	}
	r.editor.Attach(args{"port": jvm.Port})
	r.editor.ConfigurationDone()
	persons := r.editorStops(s, "persons", 1, "priced")
	leaveInABurst(agent.kill)
	s.expectHeld("persons")
	r.editor.Move("continue", persons.ThreadId)
	s.expectPriced("persons", 1)
	r.editor.request("disconnect", nil)

	r.agent = r.newAgent("next")
	jvm.AwaitListening(t)
	leaveInABurst(func(a agent) { a.call("stop_session", nil) }) // as the last client, so the debugger detaches
	jvm.AwaitListening(t)
	r.agent.call("start_session", attaching(jvm))
	r.agentStops(s, "again", 2, "net")
}

func TestWaitPauseAndFinishWorkDuringALongStep(t *testing.T) {
	t.Parallel()
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "reports")
	a := startAgent(t, mcptest.Options{})
	file, line := fixture.Mark(t, "nap")
	a.call("debug_start", args{"launch": launchArgs(fixture, "reports.Main", "nap"), "targets": []args{{"path": file, "startLine": line, "stop": true}}})
	a.call("debug_control", args{"action": "wait"}).Expect(t, want{"status": "stopped"})
	a.call("debug_control", args{"action": "next", "timeoutMs": 5000}).Expect(t, want{"status": "running"})
	a.call("debug_control", args{"action": "wait", "timeoutMs": 100}).Expect(t, want{"status": "running"})
	a.call("pause", nil).Expect(t, want{"className": "java.lang.Thread"})
	a.call("debug_finish", args{"outcome": "cancelled"}).Expect(t, want{"program": "ended"})
}

func TestAgentChoosesAmongThePersonsSessions(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim"), r.newAgent("bot")
	stopped, running := r.editorRuns(r.editor), r.editorRuns(r.newEditor("helix"))
	r.editorStops(stopped, "ann", 1, "net")
	listed := r.agent.status().List("sessions")
	named(t, listed, "sessionId", stopped.session).Expect(t, want{"state": "stopped"})
	named(t, listed, "sessionId", running.session).Expect(t, want{"state": "running"})
	r.agent.refused("explore", args{"expr": "quantity"}, stopped.session, running.session)
	r.agent.call("start_session", args{"session": stopped.session})
	equal(t, "quantity", r.agent.explore("quantity"), "1")
}
