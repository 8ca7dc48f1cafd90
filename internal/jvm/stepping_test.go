package jvm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestStepsLandWhereTheSourceSays(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := sessiontest.Launch(t, jvmtest.Compile(t, jdk, "stepping"), "walk.Walk")
		// Its getter runs in the program, in the middle of the steps below.
		inner := d.Capture(d.At("INNER"), "label.getText()")
		d.RunTo("FIRST")
		d.StepTo(target.StepOver, "SECOND")
		wantText(t, "first", d.Value("first"), "6")
		d.StepTo(target.StepInto, "OUTER")
		d.StepTo(target.StepOut, "SECOND")
		d.StepTo(target.StepOver, "THIRD")
		d.StepTo(target.StepOver, "BRIDGED")
		d.StepTo(target.StepInto, "APPLY")
		d.StepTo(target.StepOut, "BRIDGED")
		d.RunTo("PEEK")
		d.StepTo(target.StepInto, "AFTER-PEEK")
		d.RunTo("END")
		if outcome, err := d.Step(d.Context(), session.At{}, target.StepOver, jvmtest.Patience); err != nil || outcome.Kind == session.Reached {
			t.Errorf("a step past the end of main gave %+v, %v; want no stop", outcome, err)
		}
		d.RunToExit()
		wantText(t, "captured meanwhile", d.Captured(inner), `"call 1" "call 2" "call 3" "call 4" "call 5" "call 6"`)
	})
}

func TestABreakpointEndsAStep(t *testing.T) {
	t.Parallel()
	d := sessiontest.Launch(t, jvmtest.Compile(t, jvmtest.Default(t), "stepping"), "walk.Walk")
	d.RunTo("FIRST")
	d.Set(session.BreakpointSpec{Place: d.At("INNER"), Stop: session.StopOnce})
	if stop := d.StepTo(target.StepOver, "INNER"); stop.Reason != target.ReasonBreakpoint {
		t.Errorf("the reason is %s", stop.Reason)
	}
	d.RunToExit() // and no step is left to stop it
}

func TestSuspendAllFreezesEveryThreadUntilOneContinue(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "stepping")
		running := fixture.Listen(t, false, "walk.Counters")
		running.Expect(t, "ready")
		d := sessiontest.Attach(t, fixture, running)
		d.Set(session.BreakpointSpec{Place: d.At("ANSWER"), Stop: session.StopOnce, SuspendAll: true})
		running.Send(t, "one")
		if stop := d.NextStop(); !stop.AllThreads {
			t.Fatalf("the stop holds only %s", stop.Thread.Name)
		}
		frozen := d.Value("plain")
		wantPart(t, "a call under the stop", d.Value("counts.toString()"), `"[`)
		threads, err := d.Threads(d.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, thread := range threads {
			if strings.HasPrefix(thread.Name, "counter-") {
				if stack, err := d.Frames(d.Context(), session.At{Thread: thread.ID}, 20); err != nil || len(stack.Frames) == 0 {
					t.Errorf("%s has frames %v, %v", thread.Name, stack.Frames, err)
				}
			}
		}
		wantText(t, "the counters, later", d.Value("plain"), frozen)
		if _, err := d.Resume(d.Context(), "", false); err != nil {
			t.Fatal(err)
		}
		running.Expect(t, "got one")
	})
}

func TestPausesDoNotPileUp(t *testing.T) {
	t.Parallel()
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "stepping")
	running := fixture.Listen(t, true, "walk.Counters")
	registry, spec := sessiontest.NewRegistry(t), launch.Spec{Attach: &launch.Attach{Port: running.Port}}
	person := sessiontest.Connect(t, registry, session.Editor, fixture).Start(spec)
	agent := sessiontest.Connect(t, registry, session.Agent, fixture).Start(spec)
	person.Go()
	running.Expect(t, "ready")
	threads, err := person.Threads(person.Context())
	if err != nil {
		t.Fatal(err)
	}
	main := threads[0].ID
	for _, pause := range []struct {
		by     *sessiontest.Driver
		thread session.ThreadID
	}{{person, main}, {agent, 0}, {person, 0}, {agent, main}} {
		if _, err := pause.by.Pause(person.Context(), pause.thread); err != nil {
			t.Fatal(err)
		}
	}
	wantPart(t, "a call after a pause", agent.Value("walk.Counters.counts.toString()"), "step once, or read fields instead")
	if _, err := person.Continue(session.At{Thread: main}); err != nil {
		t.Fatal(err)
	}
	running.Send(t, "two")
	running.Expect(t, "got two")
}

func TestVirtualThreadsAreCapturedStoppedAndStepped(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		d := sessiontest.Launch(t, jvmtest.Compile(t, jdk, "virtual"), "Virtual", "200")
		all := d.Capture(d.At("HANDLED"), "doubled == 2 * job.id()", "job.getLabel().length() > 3")
		d.Set(session.BreakpointSpec{Place: d.At("HANDLE"), Condition: "job.id() == 150", Stop: session.StopOnce})
		stop := d.NextStop()
		threads, err := d.Threads(d.Context())
		if err != nil || !slices.Contains(threads, stop.Thread) || stop.Thread.Name == "" {
			t.Errorf("the stopped thread %+v is not among %v (%v)", stop.Thread, threads, err)
		}
		d.StepTo(target.StepOver, "HANDLED")
		wantText(t, "doubled", d.Value("doubled"), "300")
		d.RunToExit()
		wantText(t, "the captures", d.Captured(all), strings.TrimSpace(strings.Repeat("true,true ", 200)))
	})
}
