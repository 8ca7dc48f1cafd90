package session_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

// crowd has a person launch shop.Crowd, which waits, and an agent join without asking to.
func crowd(t *testing.T, workers, passes string) (person, agent *sessiontest.Driver, registry *session.Registry) {
	t.Helper()
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "debugging")
	registry = sessiontest.NewRegistry(t)
	person = sessiontest.Connect(t, registry, session.Editor, fixture).Start(sessiontest.Spec(fixture, "shop.Crowd", workers, passes))
	agent = sessiontest.Connect(t, registry, session.Agent, fixture)
	agent.Member = must(agent.Client.Member())(t)
	return person, agent, registry
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestPausesAndDumpsCostNoCapturedValue(t *testing.T) {
	t.Parallel()
	person, agent, _ := crowd(t, "8", "40")
	point := agent.Capture(agent.At("WORK"), "getTwice() == 2 * id")
	person.Go()
	for seen, round := 0, 0; seen < 200; round++ {
		seen = must(agent.Hits(agent.Context(), capture.Query{After: seen}, jvmtest.Patience))(t).Last
		var thread session.ThreadID
		if threads := must(person.Threads(person.Context()))(t); round%2 == 1 && len(threads) > 0 {
			thread = threads[len(threads)-1].ID
		}
		if stop, err := person.Pause(person.Context(), thread); err == nil { // the thread may have ended
			if stop.Location.Method == "getTwice" {
				t.Errorf("the pause shows a call of ours")
			}
			must(person.Continue(session.At{Stop: stop.ID}))(t)
		}
		_, _ = person.DumpThreads(person.Context(), 1) // and so may the program
	}
	person.RunToExit()
	if got := agent.Captured(point); got != strings.TrimSpace(strings.Repeat("true ", 320)) {
		t.Errorf("captured %s", got)
	}
}

func TestABreakpointWhoseCallTimesOutMakesNoMore(t *testing.T) {
	t.Parallel()
	person, agent, _ := crowd(t, "1", "1")
	point := agent.Capture(agent.At("WORK"), "getBlocked()", "id")
	person.Go()
	must(agent.Hits(agent.Context(), capture.Query{}, jvmtest.Patience))(t)
	told := fmt.Sprint(agent.TakeNotices())
	if off := agent.State(point).CallsOff; !strings.Contains(off, `"worker-0" stays inside it`) || !strings.Contains(told, off) {
		t.Errorf("the breakpoint says %q, and the agent was told %s", off, told)
	}
}

func TestAnAgentFollowsTheThreadThatAPersonSteps(t *testing.T) {
	t.Parallel()
	person, agent, _ := crowd(t, "2", "1")
	person.Set(session.BreakpointSpec{Place: person.At("WORK"), Stop: session.StopAlways})
	first := person.NextStop()
	for len(person.Status(person.Context()).Stops) < 2 {
		must(person.Next(person.Context()))(t)
	}
	before := agent.Value("id")
	must(person.Step(person.Context(), session.At{Stop: first.ID}, target.StepOver, jvmtest.Patience))(t)
	if _, err := agent.Step(agent.Context(), session.At{}, target.StepOver, 0); !errors.Is(err, session.ErrAlreadyResumed) {
		t.Errorf("a step from the stop that is gone gave %v", err)
	}
	if got := agent.Value("id") + " " + agent.Value("seen"); got != before+" 0" {
		t.Errorf("the agent now reads %s, and read id %s before", got, before)
	}
}

func TestJoiningKeepsSettingsAndBreakpoints(t *testing.T) {
	t.Parallel()
	_, agent, _ := crowd(t, "1", "1")
	must(agent.Client.Configure(func(s *session.Settings) { s.SafeMode = true }))(t)
	point := agent.Capture(agent.At("WORK"))
	if joined := must(agent.Client.Join(session.AutoSession, ""))(t); joined != agent.Member || agent.State(point).ID != point.ID {
		t.Error("joining the same session left it first")
	}
	_, other, _ := crowd(t, "1", "1")
	must(other.Client.Configure(func(s *session.Settings) { s.SafeMode = true }))(t)
	other.Start(sessiontest.Spec(other.Fixture, "shop.Crowd", "1", "1"))
	if !agent.Client.Settings().SafeMode || !other.Client.Settings().SafeMode {
		t.Error("safeMode lapsed")
	}
}

func TestAccessEndsWithTheVisitOrTheRun(t *testing.T) {
	t.Parallel()
	person, agent, registry := crowd(t, "1", "1")
	access := func(d *sessiontest.Driver) session.Access { return d.Status(d.Context()).Access }
	must(0, person.SetAgentAccess(session.Off))(t)
	person.Client.Leave()
	if access(agent) != session.Off {
		t.Error("the person's word on their own program lapsed")
	}
	person.Start(sessiontest.Spec(person.Fixture, "shop.Crowd", "1", "1"))
	if access(agent) != session.Full {
		t.Error("the next launch kept the last one's access")
	}
	person.Client.Leave()

	owner := sessiontest.Connect(t, registry, session.Agent, agent.Fixture).Start(sessiontest.Spec(agent.Fixture, "shop.Crowd", "1", "1"))
	must(0, must(person.Client.Join(owner.SessionID(), ""))(t).SetAgentAccess(session.Off))(t)
	person.Client.Leave()
	if access(owner) != session.Full {
		t.Error("the agent is locked out of its own program")
	}
}

func TestAFailedStartLeavesTheLastRunAsItWas(t *testing.T) {
	t.Parallel()
	person, agent, _ := crowd(t, "1", "3")
	point := agent.Set(session.BreakpointSpec{Place: agent.At("WORK"), Condition: "pass < 0"})
	person.RunToExit()
	person.Client.Leave()
	agent.TakeNotices()
	if _, err := person.Client.Start(person.Context(), launch.Spec{MainClass: "Absent", JDK: person.Fixture.JDK.Home}, session.StartOptions{}); err == nil {
		t.Fatal("an absent class was launched")
	}
	status := agent.Status(agent.Context())
	if notices := agent.TakeNotices(); status.Run != 1 || status.Program != "shop.Crowd" || agent.State(point).Passes != 3 || len(notices) > 0 {
		t.Errorf("the agent sees %+v and was told %v", status, notices)
	}
}
