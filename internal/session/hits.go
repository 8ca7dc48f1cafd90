package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Bounds on one call into the program: at a capture point, where a thread is kept from its work, and at a stop.
const (
	captureCallTimeout = 2 * time.Second
	stopCallTimeout    = 5 * time.Second
)

// HitsPage is the answer to a query for hits.
type HitsPage struct {
	capture.Page
	// Last is the ID of the newest hit of the whole session, for use as a cursor.
	Last int
	// Ended says that the program is over, so that no more will come in this run.
	Ended bool
}

// Hits returns stored hits, anyone's. With a wait it returns as soon as one matches or the program ends.
func (m *Member) Hits(ctx context.Context, query capture.Query, wait time.Duration) (HitsPage, error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush(ctx)
	var page capture.Page
	err := s.await(ctx, max(wait, 0), func() bool {
		page = s.hits.Find(query)
		return page.Matching > 0 || s.run.over || m.mayRead() != nil
	})
	if err == nil {
		err = m.mayRead()
	}
	if err != nil {
		return HitsPage{}, err
	}
	s.noteActivity(Activity{
		By: m.Who(), Action: "read", Breakpoint: target.BreakpointID(query.BreakpointID),
		Text: "read the hits of " + listed([]string{cmp.Or(query.BreakpointID, "all breakpoints")}),
	})
	found, redact := HitsPage{Page: page, Last: s.lastHit, Ended: s.run.over}, m.redacts()
	s.unlocked(func() {
		for i := 0; redact && i < len(page.Hits); i++ {
			page.Hits[i] = page.Hits[i].Redact()
		}
	})
	return found, nil
}

// Reading is part of target.Observer.
func (t *liveTarget) Reading(id target.BreakpointID) (target.Reading, bool) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.breakpoint(id)
	if b == nil || !b.wanted() || t.run.ending {
		return target.Reading{}, false
	}
	return b.reading(), true
}

// reading needs session.mu.
func (b *breakpoint) reading() target.Reading {
	limits := b.owner.client.Settings().Limits
	if b.spec.tracesVariables() {
		limits = variableLimits(limits)
	}
	reading := target.Reading{
		Limits: overridden(limits, b.spec.Limits), Level: b.owner.level(),
		AgentPaths: b.owner.role() == Agent, CallTimeout: captureCallTimeout,
	}
	reading.ShallowRoots = reading.AgentPaths && b.spec.Limits.MaxDepth == 0
	switch {
	case reading.Level == capture.Safe:
		reading.WhySafe = b.owner.whySafe()
	case b.spec.SafeMode:
		reading.Level, reading.WhySafe = capture.Safe, "this breakpoint has safe_mode"
	case b.callsOff != "":
		reading.Level, reading.WhySafe = capture.Safe, "an earlier call of this breakpoint timed out"
	}
	return reading
}

// CallOverdue is part of target.Observer. Another such call would take another thread, so the breakpoint makes no more.
func (t *liveTarget) CallOverdue(id target.BreakpointID, thread target.Thread) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.breakpoint(id); b != nil && b.callsOff == "" {
		b.callsOff = fmt.Sprintf("a call timed out after %s, and thread %.80q stays inside it until it returns. "+
			"This breakpoint now only reads fields; set it again to allow calls", captureCallTimeout, thread.Name)
		b.owner.notify("%s: %s", id, b.callsOff)
		s.publishBreakpoint(CallsStopped, b, Who{})
		s.reconcileLater(b)
	}
}

// Judge is part of target.Observer. A condition without a value counts as false, and says so.
func (t *liveTarget) Judge(id target.BreakpointID, pass target.Pass) target.Verdict {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.breakpoint(id)
	if b == nil || !b.wanted() || t.run.ending {
		return target.Skip
	}
	s.charge(b, threadRef{target: t, id: pass.Thread}, pass.Cost)
	if pass.Sequel() { // it uses up the rate, but is never held back by it
		b.admitted++
		b.hitsInThatSecond++
		s.checkSpent(b)
		return target.Record
	}
	b.passes++
	b.evaluated = b.evaluated || pass.Failure == ""
	switch {
	case pass.OutOfScope:
		b.outOfScope, b.scopeError = b.outOfScope+1, pass.Failure
		return target.Skip
	case pass.Failure != "":
		s.conditionFailed(b, 1, pass.Failure)
		return target.Skip
	case !pass.Holds:
		b.conditionFalse++
		return target.Skip
	}
	b.matches++
	verdict := target.Skip
	var probe *liveTarget
	if pass.Picked {
		probe = t
	}
	if (pass.Picked || b.hitCondition.Holds(b.matches)) && b.withinRate(time.Now(), probe) {
		verdict = target.Record
		if b.admitted++; b.willStop() && (pass.Phase == "" || pass.Phase == capture.PhaseEnter) {
			verdict, b.stopUsed = target.Stop, true
			if b.stopsComing++; b.spec.Stop == StopOnce {
				s.reconcileLater(b)
			}
		}
	}
	s.checkSpent(b)
	return verdict
}

// conditionFailed needs s.mu.
func (s *Session) conditionFailed(b *breakpoint, passes int, why string) {
	b.conditionError = why
	if b.conditionErrors += passes; b.conditionErrors == passes {
		s.publishBreakpoint(ConditionFailed, b, Who{})
		b.owner.notify("the condition of %s failed, so that pass was skipped: %s", b.id, b.view(b.owner.redacts()).ConditionError)
	}
}

// checkSpent needs s.mu.
func (s *Session) checkSpent(b *breakpoint) {
	if b.hitCondition.Over(b.matches) || b.full() {
		b.spent = true
		s.reconcileLater(b)
	}
}

// Arrived is part of target.Observer.
func (t *liveTarget) Arrived(arrival target.Arrival) {
	arrival.Snapshots = withChanges(arrival.Snapshots)
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	var causes []stopCause
	for _, snapshot := range arrival.Snapshots {
		b := s.breakpoint(snapshot.Breakpoint)
		if b == nil {
			continue
		}
		cause := stopCause{breakpoint: b}
		if !b.entry {
			cause.hit = new(s.record(t, b, &target.Recorded{Time: time.Now(), Thread: arrival.Thread, Location: arrival.Location, Snapshot: snapshot}))
			s.charge(b, threadRef{target: t, id: arrival.Thread.ID}, snapshot.Cost)
		}
		if snapshot.Verdict == target.Stop {
			b.stopsComing = max(0, b.stopsComing-1)
			causes = append(causes, cause)
		}
	}
	if arrival.Halt != nil {
		s.beginStop(t, arrival, causes, nil)
	}
	s.wake()
}

// record needs s.mu.
func (s *Session) record(t *liveTarget, b *breakpoint, recorded *target.Recorded) capture.Hit {
	at, snapshot := &recorded.Location, &recorded.Snapshot
	hit := capture.Hit{
		BreakpointID: string(b.id), Run: t.run.number, Class: at.Class, Method: at.Method, Line: at.Line, Source: at.Source,
		Loader: at.Loader, Thread: recorded.Thread.Name, TimestampMs: recorded.Time.UnixMilli(), Mode: "A", Captures: snapshot.Captures,
	}
	if at.Edition != nil {
		hit.SourceLines = at.Edition.Lines
	}
	if snapshot.Verdict == target.Stop {
		hit.Mode = "B"
	}
	if snapshot.Step != nil {
		step := snapshot.Step.Step
		step.Thread = int(t.thread(recorded.Thread).ID)
		hit.Step = &step
	}
	for _, frame := range snapshot.Stack {
		hit.Stack = append(hit.Stack, capture.Frame{Class: frame.Class, Method: frame.Method, Line: frame.Line, SourceFile: frame.SourceFile()})
	}
	if b.logMessage != nil {
		b.logMessage.Fill(&hit)
	}
	hit = s.hits.Add(hit)
	s.lastHit = hit.ID
	b.hits++
	b.roundTrips = snapshot.RoundTrips
	return hit
}
