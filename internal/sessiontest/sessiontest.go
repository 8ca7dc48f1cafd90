// Package sessiontest drives a session in process, with the real JVM back end and no protocol in between.
package sessiontest

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js"
	"github.com/tandem-debug/tandem/internal/js/frontend"
	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/python"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// Driver is one client in a session. Its methods fail the test on an error.
type Driver struct {
	*session.Member
	Client  *session.Client
	Fixture jvmtest.Fixture
	t       testing.TB
}

// NewRegistry returns a registry whose log shows in the test's output when it reports an error.
func NewRegistry(t testing.TB) *session.Registry {
	log := logrus.New()
	log.SetOutput(io.Discard)
	log.AddHook(failOnError{t})
	return session.NewRegistry(log, jvm.New(log), python.New(log), js.New(log), frontend.New(log))
}

type failOnError struct{ t testing.TB }

func (failOnError) Levels() []logrus.Level { return []logrus.Level{logrus.ErrorLevel} }

func (f failOnError) Fire(entry *logrus.Entry) error {
	f.t.Errorf("logged: %s", entry.Message)
	return nil
}

// Connect returns a client with the fixture's sources as its workspace and budgets that do not run out.
func Connect(t testing.TB, registry *session.Registry, role session.Role, fixture jvmtest.Fixture) *Driver {
	t.Helper()
	client := registry.Connect(session.Identity{Role: role, Workspace: fixture.Sources, Host: launch.Local{Executable: jvmtest.Binary(t)}})
	t.Cleanup(client.Close)
	_, err := client.Configure(func(s *session.Settings) {
		s.Budgets, s.Engine = session.Budgets{Explore: 1000, Eval: 1000, Step: 1000}, target.Engine(jvmtest.Engine())
	})
	d := &Driver{Client: client, Fixture: fixture, t: t}
	d.check(err)
	return d
}

// Spec describes a launch of the fixture.
func Spec(fixture jvmtest.Fixture, mainClass string, args ...string) launch.Spec {
	return launch.Spec{MainClass: mainClass, ClassPaths: []string{fixture.Classes}, Args: args, JDK: fixture.JDK.Home, VMArgs: jvmtest.QuickStart()}
}

// Launch starts the fixture as an agent. The program waits.
func Launch(t testing.TB, fixture jvmtest.Fixture, mainClass string, args ...string) *Driver {
	t.Helper()
	return Connect(t, NewRegistry(t), session.Agent, fixture).Start(Spec(fixture, mainClass, args...))
}

// Attach attaches to a running fixture as an agent.
func Attach(t testing.TB, fixture jvmtest.Fixture, running *jvmtest.JVM) *Driver {
	t.Helper()
	return Connect(t, NewRegistry(t), session.Agent, fixture).Start(launch.Spec{Attach: &launch.Attach{Port: running.Port}})
}

// Start launches or attaches.
func (d *Driver) Start(spec launch.Spec) *Driver {
	d.t.Helper()
	var err error
	d.Member, err = d.Client.Start(d.Context(), spec, session.StartOptions{})
	d.check(err)
	return d
}

// Using chooses the engine of the driver's breakpoints.
func (d *Driver) Using(engine target.Engine) *Driver {
	d.t.Helper()
	_, err := d.Client.Configure(func(s *session.Settings) { s.Engine = engine })
	d.check(err)
	return d
}

// Context bounds one wait.
func (d *Driver) Context() context.Context {
	ctx, cancel := context.WithTimeout(d.t.Context(), jvmtest.Patience)
	d.t.Cleanup(cancel)
	return ctx
}

func (d *Driver) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// At returns the place of a marker, by file and line.
func (d *Driver) At(marker string) target.Place {
	d.t.Helper()
	file, line := d.Fixture.Mark(d.t, marker)
	return target.Place{File: file, Line: line}
}

// Set sets a breakpoint.
func (d *Driver) Set(spec session.BreakpointSpec) session.Breakpoint {
	d.t.Helper()
	breakpoint, err := d.SetBreakpoint(spec)
	d.check(err)
	return breakpoint
}

// Capture sets a capture point.
func (d *Driver) Capture(place target.Place, captures ...string) session.Breakpoint {
	d.t.Helper()
	return d.Set(session.BreakpointSpec{Place: place, Captures: captures})
}

// RunTo lets the program run to the first pass of a marker.
func (d *Driver) RunTo(marker string) session.Stop {
	d.t.Helper()
	d.Set(session.BreakpointSpec{Place: d.At(marker), Stop: session.StopOnce})
	return d.NextStop()
}

// NextStop goes on and waits for a stop.
func (d *Driver) NextStop() session.Stop {
	d.t.Helper()
	return d.goOn(session.Reached).Stop
}

// RunToExit goes on and returns the exit code.
func (d *Driver) RunToExit() int {
	d.t.Helper()
	if code := d.goOn(session.Exited).ExitCode; code != nil {
		return *code
	}
	return -1
}

func (d *Driver) goOn(want session.OutcomeKind) session.Outcome {
	d.t.Helper()
	outcome, err := d.Resume(d.Context(), "", true)
	d.check(err)
	if outcome.Kind != want {
		d.t.Fatalf("resume came out as %+v, want kind %d; output:\n%s", outcome, want, d.Printed())
	}
	return outcome
}

// StepTo takes a step and checks that it ends on a marker's line.
func (d *Driver) StepTo(kind target.StepKind, marker string) session.Stop {
	d.t.Helper()
	outcome, err := d.Step(d.Context(), session.At{}, kind, jvmtest.Patience)
	d.check(err)
	place := d.At(marker)
	if at := outcome.Stop.Location; outcome.Kind != session.Reached || at.Line != place.Line || !strings.HasSuffix(place.File, at.SourceFile()) {
		d.t.Fatalf("step %s came out as kind %d at %+v, want %s (line %d)", kind, outcome.Kind, at, marker, place.Line)
	}
	return outcome.Stop
}

// Value evaluates an expression at the current stop and returns its one-line text.
func (d *Driver) Value(expression string) string {
	d.t.Helper()
	results, _, err := d.Evaluate(d.Context(), session.At{}, session.Peek, expression)
	d.check(err)
	return results[0].String()
}

// HitsOf returns a breakpoint's stored hits.
func (d *Driver) HitsOf(breakpoint session.Breakpoint) []capture.Hit {
	d.t.Helper()
	page, err := d.Hits(d.Context(), capture.Query{BreakpointID: string(breakpoint.ID)}, 0)
	d.check(err)
	return page.Hits
}

// Captured returns a breakpoint's hits as text: the captures of a hit joined by commas, and hits by spaces.
func (d *Driver) Captured(breakpoint session.Breakpoint) string {
	d.t.Helper()
	var hits []string
	for _, hit := range d.HitsOf(breakpoint) {
		var values []string
		for _, result := range hit.Captures {
			values = append(values, result.String())
		}
		hits = append(hits, strings.Join(values, ","))
	}
	return strings.Join(hits, " ")
}

// State returns a breakpoint as it is now.
func (d *Driver) State(breakpoint session.Breakpoint) session.Breakpoint {
	d.t.Helper()
	for _, now := range d.Status(d.Context()).Breakpoints {
		if now.ID == breakpoint.ID {
			return now
		}
	}
	d.t.Fatalf("%s is gone", breakpoint.ID)
	return breakpoint
}

// Printed returns the end of the program's output.
func (d *Driver) Printed() string {
	d.t.Helper()
	page, err := d.Output(d.Context(), session.Tail, 64<<10, 0)
	d.check(err)
	var text strings.Builder
	for _, chunk := range page.Chunks {
		text.WriteString(chunk.Text)
	}
	return text.String()
}
