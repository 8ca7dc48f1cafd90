//go:build all

package js_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

var fixtures = filepath.Join(jvmtest.Root(), "testdata", "node")

// rig is an agent whose workspace is testdata/node.
type rig struct {
	*sessiontest.Driver
	t testing.TB
}

func connect(t testing.TB) rig {
	t.Helper()
	r := rig{sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, jvmtest.Fixture{Sources: fixtures}), t}
	_, err := r.Client.Configure(func(s *session.Settings) { s.AllowEval = true })
	r.check(err)
	return r
}

func start(t testing.TB, spec launch.Spec) rig {
	t.Helper()
	r := connect(t)
	if spec.Runtime = "node"; spec.Dir == "" {
		spec.Dir = fixtures
	}
	r.Start(spec)
	return r
}

func (r rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) equal(got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("got  %v\nwant %v", got, want)
	}
}

func (r rig) contains(got any, want string) {
	r.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		r.t.Errorf("got %v\nwant it to contain %q", got, want)
	}
}

// mark returns the place of "file#marker".
func (r rig) mark(name string) target.Place {
	r.t.Helper()
	file, marker, _ := strings.Cut(name, "#")
	file = filepath.Join(fixtures, file)
	return target.Place{File: file, Line: jstest.Line(r.t, file, marker)}
}

func (r rig) isAt(at target.Location, name string) {
	r.t.Helper()
	if file, _, _ := strings.Cut(name, "#"); at.Source != file || at.Line != r.mark(name).Line {
		r.t.Fatalf("at %+v, want %s (line %d)", at, name, r.mark(name).Line)
	}
}

func (r rig) stopAt(name, condition string) {
	r.t.Helper()
	r.Set(session.BreakpointSpec{Place: r.mark(name), Condition: condition, Stop: session.StopOnce})
}

func (r rig) step(kind target.StepKind, name string) session.Stop {
	r.t.Helper()
	outcome, err := r.Step(r.Context(), session.At{}, kind, jvmtest.Patience)
	r.check(err)
	r.isAt(outcome.Stop.Location, name)
	return outcome.Stop
}

func (r rig) eval(expression string) string {
	r.t.Helper()
	results, _, err := r.Evaluate(r.Context(), session.At{}, session.Eval, expression)
	r.check(err)
	return results[0].String()
}

func (r rig) exitsWith(want int) {
	r.t.Helper()
	if code := r.RunToExit(); code != want {
		r.t.Errorf("the exit code is %d, want %d; output:\n%s", code, want, r.Printed())
	}
}
