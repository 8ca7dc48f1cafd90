package session_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/investigate"
	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// scripted stands for programs whose probes report in an order that a real JVM will not give on demand.
type scripted struct {
	target.Backend
	coming    chan target.Target
	observers chan target.Observer
}

type scriptedTarget struct {
	target.Target
	observers chan target.Observer
	observer  target.Observer
}

func (s scripted) Listen(launch.Listen) (target.Listener, error) { return scriptedListener{s}, nil }

type scriptedListener struct{ s scripted }

func (scriptedListener) Address() string { return "scripted" }
func (scriptedListener) Option() string  { return "" }

func (l scriptedListener) Close() error {
	close(l.s.coming)
	return nil
}

func (l scriptedListener) Accept(context.Context) (target.Target, error) {
	if next, open := <-l.s.coming; open {
		return next, nil
	}
	return nil, target.ErrGone
}

func (t *scriptedTarget) Serve(observer target.Observer)                  { t.observer = observer }
func (*scriptedTarget) Info() target.Info                                 { return target.Info{} }
func (*scriptedTarget) Flush(context.Context) error                       { return nil }
func (*scriptedTarget) Disarm(context.Context, target.BreakpointID) error { return nil }
func (*scriptedTarget) Detach(context.Context)                            {}
func (*scriptedTarget) SourcePaths(context.Context, string) []string      { return nil }

func (t *scriptedTarget) Start(context.Context) error {
	t.observers <- t.observer
	return nil
}

func (*scriptedTarget) Arm(context.Context, target.Breakpoint) (target.Binding, error) {
	return target.Binding{State: target.Bound, Engine: target.EngineInline}, nil
}

func (*scriptedTarget) CodeLines(_ context.Context, _ string, from, to int) (lines []int, err error) {
	for line := from; line <= to; line++ {
		lines = append(lines, line)
	}
	return lines, nil
}

func (*scriptedTarget) ThreadStates(context.Context, []target.ThreadID, int) ([]target.ThreadState, error) {
	return nil, nil
}

func script(t testing.TB, programs int) (client *session.Client, observers []target.Observer) {
	t.Helper()
	log := logrus.New()
	log.SetOutput(io.Discard)
	s := scripted{Backend: jvm.New(log), coming: make(chan target.Target), observers: make(chan target.Observer)}
	client = session.NewRegistry(log, s).Connect(session.Identity{Role: session.Agent, Workspace: t.TempDir(), Host: launch.Local{}})
	t.Cleanup(client.Close)
	member, err := client.Start(t.Context(), launch.Spec{Listen: &launch.Listen{}}, session.StartOptions{})
	if err != nil {
		t.Fatal(err)
	}
	member.Go()
	for range programs {
		s.coming <- &scriptedTarget{observers: s.observers}
		observers = append(observers, <-s.observers)
	}
	return client, observers
}

func number(name string, n int) capture.Result {
	return capture.Result{Expr: name, Status: capture.StatusOK, Value: capture.Value{Kind: capture.KindPrimitive, Type: "int", Text: fmt.Sprint(n)}}
}

func entry(missed target.Unrecorded, at time.Duration) target.Entry {
	return target.Entry{Breakpoint: "bp-1", Unrecorded: missed, Hit: &target.Recorded{Time: time.Unix(0, int64(at))}}
}

func batch(entries ...target.Entry) target.Batch { return target.Batch{Entries: entries} }

var anywhere = target.Place{Class: "A", Line: 1}

func TestMaxHitsCountsDroppedHitsAndAllTargets(t *testing.T) {
	client, programs := script(t, 2)
	m := client.Current()
	must(m.SetBreakpoint(session.BreakpointSpec{Place: anywhere, MaxHits: 7}))(t)
	programs[0].Drained(batch(entry(target.Unrecorded{False: 2}, time.Second), entry(target.Unrecorded{Dropped: 3}, 2*time.Second)))
	programs[1].Drained(batch(entry(target.Unrecorded{}, 3*time.Second), entry(target.Unrecorded{Dropped: 5}, 4*time.Second), entry(target.Unrecorded{False: 9}, 0)))
	var got []string
	page := must(m.Hits(t.Context(), capture.Query{}, 0))(t)
	for _, hit := range page.Hits {
		got = append(got, fmt.Sprintf("#%d-%d@%d", hit.Ordinal, hit.DroppedBefore, hit.TimestampMs))
	}
	b, update, summary := m.Status(t.Context()).Breakpoints[0], must(m.Next(t.Context()))(t), must(m.Summarize(""))(t)
	const want = "[#1-0@1000 #5-3@2000 #6-0@3000] 7 9 2 true; dropped 4 4 4 4 map[bp-1:7]"
	if got := fmt.Sprint(got, b.Hits, b.Passes, b.ConditionFalse, b.Spent, "; dropped ", b.Dropped, page.Dropped, summary.Dropped, update.MissedHits, update.Gaps); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if text := string(summary.JSON(1, 1)); !strings.Contains(text, `"droppedInProgram":4`) || strings.Contains(text, "earlier") {
		t.Errorf("the summary is %s", text)
	}
}

func TestMaxRateBelievesOneProbeAndJudgesSeveral(t *testing.T) {
	client, programs := script(t, 2)
	m := client.Current()
	must(m.SetBreakpoint(session.BreakpointSpec{Place: anywhere, Guards: session.Guards{MaxRate: 2}}))(t)
	at := func(ms time.Duration) target.Entry { return entry(target.Unrecorded{}, ms*time.Millisecond) }
	programs[0].Drained(batch(at(0), at(1), at(999), at(1000), at(5000)))
	programs[1].Drained(batch(at(5001), at(5002)))
	programs[0].Drained(batch(at(5003), at(6000)))
	if b := m.Status(t.Context()).Breakpoints[0]; b.Hits != 7 || b.RateLimited != 2 {
		t.Errorf("%d hits and %d over the rate, want 7 and 2", b.Hits, b.RateLimited)
	}
}

func TestAPickedPassKeepsItsNumberThoughOthersOvertakeIt(t *testing.T) {
	client, programs := script(t, 1)
	must(client.Current().SetBreakpoint(session.BreakpointSpec{Place: anywhere, HitCondition: "%5"}))(t)
	programs[0].Drained(batch(target.Entry{Breakpoint: "bp-1", Unrecorded: target.Unrecorded{Filtered: 6}}))
	if verdict := programs[0].Judge("bp-1", target.Pass{Holds: true, Picked: true}); verdict != target.Record {
		t.Errorf("the verdict is %v", verdict)
	}
}

func TestAStoryPutsNothingDownToALineBeforeDroppedHits(t *testing.T) {
	client, programs := script(t, 1)
	file, line := jvmtest.Fixture{Sources: jvmtest.Root() + "/testdata/engines"}.Mark(t, "GRIND")
	run := must(investigate.New(client, logrus.New()).Start(t.Context(), investigate.Request{
		Runtime: "auto", Targets: []investigate.Target{{Path: file, StartLine: line, EndLine: line + 1}},
	}))(t)
	step := func(dropped, line int, phase capture.Phase, before, now int) target.Entry {
		e := entry(target.Unrecorded{Dropped: dropped}, 0)
		e.Hit.Location, e.Hit.Thread = target.Location{Class: "mill.Mill", Method: "grind", Line: line}, target.Thread{ID: 1}
		e.Hit.Step = &target.TraceStep{
			Step: capture.Step{Phase: phase, Depth: 1}, Before: []capture.Result{number("flour", before)}, Variables: []capture.Result{number("flour", now)},
		}
		return e
	}
	programs[0].Drained(batch(step(0, line, capture.PhaseEnter, 0, 1), step(3, line+1, capture.PhaseLine, 1, 777),
		target.Entry{Breakpoint: "bp-1", Unrecorded: target.Unrecorded{Dropped: 2}}))
	story := must(run.Read(t.Context(), investigate.Ask{}))(t).Trace
	for told := range strings.Lines(story) {
		if strings.Contains(told, "2 * turn") && strings.Contains(told, "777") {
			t.Errorf("a value from after the gap is put down to the line before it:\n%s", story)
		}
	}
	if !strings.Contains(story, "5 hits were missed") || !strings.Contains(story, "2 * turn") {
		t.Errorf("the story is:\n%s", story)
	}
}

func BenchmarkDrainedHitOfFiveValues(b *testing.B) {
	client, programs := script(b, 1)
	if _, err := client.Current().SetBreakpoint(session.BreakpointSpec{Place: anywhere}); err != nil {
		b.Fatal(err)
	}
	entries := make([]target.Entry, 10_000)
	for i := range entries {
		entries[i] = entry(target.Unrecorded{}, 0)
		entries[i].Hit.Captures = []capture.Result{number("a", i), number("b", 7*i), number("c", i%3), number("d", 1), number("e", i%50)}
	}
	for b.Loop() {
		programs[0].Drained(batch(entries...))
	}
	b.ReportMetric(float64(b.N*len(entries))/b.Elapsed().Seconds(), "hits/s")
}
