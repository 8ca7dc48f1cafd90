package session

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// flushTimeout keeps a read quick when a target is not.
	flushTimeout = 5 * time.Second
	// entriesAtOnce bounds the work done under the lock in one go, to a few milliseconds.
	entriesAtOnce = 2048
)

// Drained is part of target.Observer.
func (t *liveTarget) Drained(batch target.Batch) {
	for _, entry := range batch.Entries {
		if entry.Hit != nil {
			addChanges(&entry.Hit.Snapshot)
		}
	}
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for entries := range slices.Chunk(batch.Entries, entriesAtOnce) {
		var b *breakpoint
		for _, entry := range entries {
			if b == nil || b.id != entry.Breakpoint {
				b = s.probed(entry.Breakpoint)
			}
			if b != nil && t.run == s.run {
				s.take(t, b, entry)
			}
		}
		if len(entries) == entriesAtOnce {
			s.unlocked(func() {}) // a client that has waited for the lock gets it
		}
	}
	for _, cost := range batch.Costs {
		if b := s.breakpoint(cost.Breakpoint); b != nil && t.run == s.run {
			s.chargeProbe(b, cost)
		}
	}
	s.wake()
}

// The methods below need s.mu.

func (s *Session) probed(id target.BreakpointID) *breakpoint {
	if at := slices.IndexFunc(s.leaving, func(b *breakpoint) bool { return b.id == id && !b.cleared }); at >= 0 {
		return s.leaving[at]
	}
	return s.breakpoint(id)
}

// take books passes that are over. So they count even if the breakpoint has since been paused, or its program is ending.
func (s *Session) take(t *liveTarget, b *breakpoint, entry target.Entry) {
	if b.spent {
		return
	}
	if b.numberedHere(t) {
		entry = b.withHitCondition(entry)
	}
	missed := entry.Unrecorded
	if b.spec.MaxHits > 0 {
		missed.Dropped = min(missed.Dropped, b.spec.MaxHits-b.admitted)
	}
	b.passes, b.probed = b.passes+missed.Passes(), b.probed+missed.Passes()
	b.conditionFalse += missed.False
	b.matches += missed.Passes() - missed.False - missed.OutOfScope - missed.Failed
	b.rateLimited += missed.RateLimited
	b.takeScopeMisses(entry)
	if missed.Failed > 0 {
		s.conditionFailed(b, missed.Failed, missed.Failure)
	}
	if missed.Dropped > 0 {
		b.admitted += missed.Dropped
		b.hits += missed.Dropped
		s.skippedHits += missed.Dropped
		s.hits.Skip(string(b.id), missed.Dropped)
	}
	if hit := entry.Hit; hit != nil && !b.full() && hit.Step != nil {
		s.takeTraceHit(t, b, hit)
	} else if hit != nil && !b.full() {
		b.passes, b.probed, b.matches = b.passes+1, b.probed+1, b.matches+1
		if b.withinRate(hit.Time, t) {
			b.admitted++
			s.record(t, b, hit)
		}
	}
	s.checkSpent(b)
}

// withHitCondition returns the entry that a probe would have made, had it known the hit condition.
func (b *breakpoint) withHitCondition(entry target.Entry) target.Entry {
	number := b.matches
	for range entry.Dropped {
		if number++; !b.hitCondition.Holds(number) {
			entry.Dropped, entry.Filtered = entry.Dropped-1, entry.Filtered+1
		}
	}
	if entry.Hit != nil && entry.Hit.Step == nil && !b.hitCondition.Holds(number+1) {
		entry.Hit, entry.Filtered = nil, entry.Filtered+1
	}
	return entry
}

// flush lets go of the lock until the hits that have happened are in the store.
func (s *Session) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	for _, t := range s.liveTargets() {
		s.unlocked(func() {
			if err := t.Flush(ctx); err != nil {
				s.log.WithError(err).Debug("could not fetch the latest hits")
			}
		})
	}
}
