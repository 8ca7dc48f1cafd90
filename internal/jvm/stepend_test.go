package jvm_test

import (
	"context"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

// The agent remembers where a step has ended and which thread is in a call, also from one debugger to the next.
func TestStepsAndCallsLeaveNothingInTheAgent(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "probes")
		running := fixture.ListenOn(t, jvmtest.FreePort(t), false, "Counter")
		running.Send(t, "pass 1")
		running.Expect(t, "pass done")
		attach := func() *sessiontest.Driver {
			d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Editor, fixture).Using(target.EngineStop)
			return d.Start(launch.Spec{Attach: &launch.Attach{Port: running.Port}})
		}
		d := attach()
		attachAgain := func() {
			d.Client.Close()
			running.Expect(t, `(?s)pass done.*address: \d+\r?\n|address: \d+\r?\n.*pass done`)
			d = attach()
		}
		remove := func(b session.Breakpoint) {
			t.Helper()
			if _, err := d.RemoveBreakpoint(b.ID); err != nil {
				t.Fatal(err)
			}
		}
		stopAt := func(marker string) {
			t.Helper()
			stopper := d.Set(session.BreakpointSpec{Place: d.At(marker), Stop: session.StopOnce})
			running.Send(t, "pass 1")
			d.NextStop()
			remove(stopper) // its next event would use the note up
		}
		stepToOther := func() {
			t.Helper()
			stopAt("PASS")
			for _, kind := range []target.StepKind{target.StepOut, target.StepInto} {
				if _, err := d.Step(d.Context(), session.At{}, kind, jvmtest.Patience); err != nil {
					t.Fatal(err)
				}
			}
			if top, _ := d.Frames(d.Context(), session.At{}, 1); len(top.Frames) == 0 || top.Frames[0].Line != d.At("OTHER").Line {
				t.Fatalf("the steps ended at %v", top.Frames)
			}
		}
		wantEveryPass := func(when string) {
			t.Helper()
			other := d.Capture(d.At("OTHER"), "n")
			running.Send(t, "pass 2")
			running.Expect(t, "pass done")
			wantText(t, when, d.Captured(other), "0 1")
			remove(other)
		}

		stepToOther()
		if _, err := d.Resume(d.Context(), "", false); err != nil {
			t.Fatal(err)
		}
		running.Expect(t, "pass done")
		wantEveryPass("after a resume")

		stepToOther()
		attachAgain()
		wantEveryPass("after a detach")

		stopAt("PASS")
		impatient, cancel := context.WithTimeout(d.Context(), 100*time.Millisecond)
		defer cancel()
		_, _, _ = d.Evaluate(impatient, session.At{}, session.Eval, "Thread.sleep(400L)")
		attachAgain()
		stopAt("PASS")
		results, _, err := d.Evaluate(d.Context(), session.At{}, session.Eval, `Long.toBinaryString(5L)`)
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, "a call after one that was given up", results[0].String(), `"101"`)
	})
}
