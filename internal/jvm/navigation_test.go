package jvm_test

import (
	"slices"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func launchTill(t *testing.T, jdk jvmtest.JDK) *sessiontest.Driver {
	t.Helper()
	return sessiontest.Launch(t, jvmtest.Compile(t, jdk, "debugging"), "shop.Till")
}

func setFilter(t *testing.T, d *sessiontest.Driver, filter target.StepFilter) {
	t.Helper()
	if _, err := d.Client.Configure(func(s *session.Settings) { s.StepFilter = filter }); err != nil {
		t.Fatal(err)
	}
}

func step(t *testing.T, d *sessiontest.Driver, kind target.StepKind) session.Outcome {
	t.Helper()
	outcome, err := d.Step(d.Context(), session.At{}, kind, jvmtest.Patience)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestStepsPassThroughTheJDKAndProxies(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchTill(t, jdk)
		d.RunTo("JDK-CALL")
		d.StepTo(target.StepInto, "FOR-EACH")
		d.StepTo(target.StepInto, "CALLBACK")
		d.StepTo(target.StepOver, "CALLBACK-END")
		d.StepTo(target.StepOver, "AFTER-FOR-EACH")
		d.RunTo("PROXY-CALL")
		d.StepTo(target.StepInto, "HANDLER")
		d.StepTo(target.StepInto, "PRICE")
		d.RunTo("TASK")
		d.StepTo(target.StepOver, "TASK-END")
		if outcome := step(t, d, target.StepOver); outcome.Kind == session.Reached {
			t.Errorf("a step out of a pool's task stopped at %+v", outcome.Stop.Location)
		}
		d.RunToExit()
	})
}

func TestStepFiltersCanBeChanged(t *testing.T) {
	t.Parallel()
	d := launchTill(t, jvmtest.Default(t))
	d.RunTo("JDK-CALL")
	setFilter(t, d, target.StepFilter{Skip: []string{target.SkipRuntime}, Allow: []string{"java.util.Array*"}})
	wantText(t, "an allowed class", step(t, d, target.StepInto).Stop.Location.Class, "java.util.ArrayList")
	setFilter(t, d, target.DefaultStepFilter())
	wantText(t, "a step that begins in the JDK", step(t, d, target.StepOver).Stop.Location.Class, "java.util.ArrayList")
	d.RunTo("PROXY-CALL")
	setFilter(t, d, target.StepFilter{Skip: []string{target.SkipLibraries, "*Pricer"}})
	d.StepTo(target.StepInto, "HANDLER")
	d.StepTo(target.StepOut, "PROXY-CALL")
	_, err := d.Client.Configure(func(s *session.Settings) { s.StepFilter.Skip = []string{"a.*.b"} })
	wantPart(t, "a bad pattern", err, "takes one star")
}

func TestAStepShowsWhatTheMethodReturned(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchTill(t, jdk)
		d.RunTo("LEFT")
		wantText(t, "the method", d.StepTo(target.StepOver, "CHOICE").Returned, "left")
		wantText(t, "after a step over", d.Value("$return"), "1")
		d.RunTo("GRADE")
		d.StepTo(target.StepOut, "GRADE-CALL")
		scope, _, err := d.Variables(d.Context(), session.At{})
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, "the first variable", scope.Variables[0].Name+"="+scope.Variables[0].Value.String(), `$return="low"`)
		wantText(t, "the next step's", d.StepTo(target.StepOver, "AFTER-GRADE").Returned, "")
		d.Set(session.BreakpointSpec{Place: d.At("FIB"), Stop: session.StopOnce, MaxHits: 1})
		d.NextStop()
		d.StepTo(target.StepOut, "FIB-CALL")
		wantText(t, "out of a recursion", d.Value("$return"), "2584")
	})
}

func TestAStepGoesIntoTheChosenCall(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchTill(t, jdk)
		d.RunTo("CHOICE")
		calls, err := d.Calls(d.Context(), session.At{})
		var labels []string
		for _, call := range calls {
			labels = append(labels, call.Label)
		}
		if !slices.Equal(labels, []string{"Till.left()", "Till.right()", "Math.max()"}) {
			t.Fatalf("the calls are %v, %v", labels, err)
		}
		_, err = d.StepIntoCall(d.Context(), session.At{}, 9999, jvmtest.Patience)
		wantPart(t, "an unknown call", err, "is not ahead on this line")
		for _, choice := range []struct {
			call   int
			method string
		}{{1, "right"}, {2, "max"}} {
			outcome, err := d.StepIntoCall(d.Context(), session.At{}, calls[choice.call].ID, jvmtest.Patience)
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, "the method entered", outcome.Stop.Location.Method, choice.method)
			d.StepTo(target.StepOut, "CHOICE")
		}
	})
}

func TestARestartedFrameRunsAgain(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchTill(t, jdk)
		d.RunTo("LOW")
		_, err := d.Step(d.Context(), session.At{Depth: 1}, target.StepRestart, jvmtest.Patience)
		wantPart(t, "restarting main", err, "first frame cannot be restarted")
		if stop := d.StepTo(target.StepRestart, "GRADE"); stop.Reason != target.ReasonRestart {
			t.Errorf("the reason is %s", stop.Reason)
		}
		d.StepTo(target.StepOut, "GRADE-CALL")
		wantText(t, "one callback and two entries", d.Value("entries"), "3")
		d.RunTo("IN-INITIALISER")
		_, err = d.Step(d.Context(), session.At{Depth: 1}, target.StepRestart, jvmtest.Patience)
		wantPart(t, "restarting an initialiser", err, "only the JVM can call")
	})
}
