package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxTraceLines bounds a range.
const maxTraceLines = 1000

func checkRange(place target.Place) error {
	switch {
	case place.EndLine == 0:
	case place.Line < 1 || place.AtExit || place.Field != "" || place.Exception != "":
		return errors.New("a range of lines needs its first line, and cannot be at an exit, a field or an exception")
	case place.EndLine < place.Line:
		return fmt.Errorf("the range ends at line %d, before it starts at line %d", place.EndLine, place.Line)
	case place.EndLine-place.Line >= maxTraceLines:
		return fmt.Errorf("the range has %d lines; the limit is %d", place.EndLine-place.Line+1, maxTraceLines)
	}
	return nil
}

func describeLines(place target.Place) string {
	if place.EndLine > place.Line {
		return fmt.Sprintf("%d-%d", place.Line, place.EndLine)
	}
	return fmt.Sprint(place.Line)
}

// tracesVariables reports a range that reads every variable at every line.
func (spec BreakpointSpec) tracesVariables() bool {
	return spec.Place.EndLine > 0 && len(spec.Captures) == 0
}

// variableLimits bound each variable of such a range. They reach this.items[0].price.
func variableLimits(owners capture.Limits) capture.Limits {
	const depth, text, nodes = 3, 200, 150
	owners.MaxDepth, owners.MaxStrLen = min(owners.MaxDepth, depth), min(owners.MaxStrLen, text)
	owners.MaxRenderNodes = min(owners.MaxRenderNodes, nodes)
	return owners
}

// withChanges puts what has changed before the captures of a range's snapshots.
func withChanges(snapshots []target.Snapshot) []target.Snapshot {
	snapshots = slices.Clone(snapshots)
	for i := range snapshots {
		addChanges(&snapshots[i])
	}
	return snapshots
}

func addChanges(snapshot *target.Snapshot) {
	if step := snapshot.Step; step != nil {
		snapshot.Captures = append(append([]capture.Result{}, capture.Changes(step.Before, step.Variables)...), snapshot.Captures...)
	}
}

// takeTraceHit is take for a hit of a range. It needs s.mu. A range with a rate limit has no probes, since a hit that was
// held back here would take its changes with it.
func (s *Session) takeTraceHit(t *liveTarget, b *breakpoint, hit *target.Recorded) {
	if !hit.Step.Ends() { // a way out is no pass
		b.passes, b.probed, b.matches = b.passes+1, b.probed+1, b.matches+1
	}
	b.admitted++
	s.record(t, b, hit)
}

// scopeMisses are the passes of a range at which a variable of the condition was not in scope. They count as false
// once the condition has had a value somewhere, and until then as failures.
type scopeMisses struct {
	outOfScope int
	scopeError string
	evaluated  bool
}

func (m *scopeMisses) takeScopeMisses(entry target.Entry) {
	m.evaluated = m.evaluated || entry.Hit != nil || entry.Passes() > entry.OutOfScope+entry.Failed
	if entry.OutOfScope > 0 {
		m.outOfScope, m.scopeError = m.outOfScope+entry.OutOfScope, entry.ScopeError
	}
}

func (m *scopeMisses) countScopeMisses(view *Breakpoint) {
	if m.evaluated {
		view.ConditionFalse += m.outOfScope
	} else if view.ConditionErrors += m.outOfScope; view.ConditionError == "" {
		view.ConditionError = m.scopeError
	}
}
