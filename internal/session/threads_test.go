package session_test

import (
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestOnlyThreadsThatAreLongGoneAreForgotten(t *testing.T) {
	client, programs := script(t, 1)
	m := client.Current()
	must(m.SetBreakpoint(session.BreakpointSpec{Place: anywhere}))(t)
	pass := func(thread target.ThreadID) {
		programs[0].Arrived(target.Arrival{
			Thread:    target.Thread{ID: thread},
			Snapshots: []target.Snapshot{{Breakpoint: "bp-1", Verdict: target.Record, Step: &target.TraceStep{}}},
		})
	}
	idOf := func(thread target.ThreadID) int {
		pass(thread)
		return must(m.Hits(t.Context(), capture.Query{Limit: 1}, 0))(t).Hits[0].Step.Thread
	}
	const gone, busy, others = 1, 2, 45_000
	goneID, busyID := idOf(gone), idOf(busy)
	for i := range target.ThreadID(others) {
		if pass(busy + 1 + i); i%10_000 == 0 {
			pass(busy)
		}
	}
	if id := idOf(busy); id != busyID {
		t.Errorf("the busy thread's id went from %d to %d", busyID, id)
	}
	if id := idOf(gone); id == goneID {
		t.Errorf("a thread is remembered after %d others", others)
	}
}
