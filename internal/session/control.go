package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/target"
)

// OutcomeKind says how a call that moves the program, or waits for it, came out.
type OutcomeKind int

const (
	// Released means that Stop is over and its thread runs.
	Released OutcomeKind = iota
	// StillHeld means that the member let go, but others hold Stop, which keeps the thread from running.
	StillHeld
	// Reached means that Stop is in force and now shown.
	Reached
	// Running means that the program runs and no stop came within the wait, if there was one.
	Running
	// Exited means that the program is over.
	Exited
)

// Outcome is the result of Resume, Continue or Step.
type Outcome struct {
	Kind     OutcomeKind
	Stop     Stop
	ExitCode *int
}

// step is a step in flight. Its stop will be held for those who held the one that it left, and for the stepper.
type step struct {
	target  *liveTarget
	thread  ThreadID
	native  target.ThreadID
	by      *Member
	holders []*Member
	spent   map[*Member]*Budgets
	end     *stop
}

func (st *step) cancel() {
	st.target.session.onTarget("cancel a step", func(ctx context.Context) error { return st.target.CancelStep(ctx, st.native) })
}

// Continue releases the stop that at names, whoever holds it, and every other stop that would keep its thread from
// running. An agent has no say over those of the others that it did not name.
func (m *Member) Continue(at At) (Outcome, error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.mayControl("resuming"); err != nil {
		return Outcome{}, err
	}
	st, err := m.find(at)
	if err != nil {
		return Outcome{}, err
	}
	return m.free(st, cmp.Or(at.Thread, st.Thread.ID)), nil
}

// free releases a stop and what else the member may release of those that hold a thread. It needs s.mu.
func (m *Member) free(st *stop, thread ThreadID) Outcome {
	outcome := Outcome{Kind: Released, Stop: st.view(m)}
	allowed, barred := m.sayOver(st, thread)
	for _, other := range allowed {
		outcome.Stop.AllThreads = outcome.Stop.AllThreads || other.AllThreads
	}
	if len(barred) > 0 {
		outcome = Outcome{Kind: StillHeld, Stop: barred[0].view(m)}
	}
	m.session.unlocked(m.release(allowed).run)
	return outcome
}

// sayOver divides the stops that hold a thread by whether the member, who named one, may end them. It needs s.mu.
func (m *Member) sayOver(named *stop, thread ThreadID) (allowed, barred []*stop) {
	for _, st := range m.session.covering(thread) {
		if st == named || m.role() == Editor || !st.heldByOtherThan(m) {
			allowed = append(allowed, st)
		} else {
			barred = append(barred, st)
		}
	}
	return allowed, barred
}

// release needs s.mu.
func (m *Member) release(stops []*stop) (after deferred) {
	for _, st := range stops {
		m.session.endStop(st, m.Who(), "")
		after = append(after, st.resume)
	}
	return after
}

// Resume is an agent's one verb for going on. With a stop's id it releases that stop. Without, it starts a program
// that waits for it, or releases its own shown stop, else reports the oldest stop that it has not been shown, else waits
// for one. With wait it goes on and then waits, for the next stop or the exit.
//
// When a bare Resume waits in vain that is an error, and the agent's StopOnce breakpoints no longer stop:
// an agent that has given up must not leave a trap behind.
func (m *Member) Resume(ctx context.Context, id StopID, wait bool) (Outcome, error) {
	if id != "" {
		if outcome, err := m.Continue(At{Stop: id}); err != nil || !wait || outcome.Kind == StillHeld {
			return outcome, err
		}
	}
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.mayRead(); err != nil {
		return Outcome{}, err
	}
	if id == "" && m.shown != nil && m.shown.heldBy(m) {
		if outcome := m.letGo(m.shown); !wait || outcome.Kind == StillHeld {
			return outcome, nil
		}
	}
	wasWaiting := !s.run.started
	s.unlocked(s.startFor(m).run)
	if !wait && m.unshown() == nil && !s.run.over {
		switch {
		case m.lost != nil && !m.awaitsOwnStop():
			return Outcome{}, m.lost.err()
		case s.mayStop():
		case wasWaiting:
			return Outcome{Kind: Running}, nil
		default:
			return Outcome{}, fmt.Errorf("%w and no mode-B wait pending. Set a breakpoint with mode B first, "+
				"or pass wait to wait for the program's exit", ErrNotStopped)
		}
	}
	return m.awaitStop(ctx, wait)
}

// letGo needs s.mu.
func (m *Member) letGo(st *stop) Outcome {
	if st.heldByOtherThan(m) {
		st.holders = slices.DeleteFunc(st.holders, func(holder *Member) bool { return holder == m })
		return Outcome{Kind: StillHeld, Stop: st.view(m)}
	}
	return m.free(st, st.Thread.ID)
}

// awaitStop needs s.mu.
func (m *Member) awaitStop(ctx context.Context, patient bool) (Outcome, error) {
	s := m.session
	var limit time.Duration
	for _, b := range s.breakpoints {
		if b.owner == m && b.willStop() {
			limit = max(limit, b.spec.StopWait)
		}
	}
	limit = cmp.Or(limit, m.client.Settings().StopWait)
	refusal := m.mayRead
	if m.awaitsOwnStop() { // which cannot come once the person has lowered the agents' access
		refusal = func() error { return m.mayControl("stopping") }
	}
	err := s.await(ctx, beforeClientsGiveUp(limit), func() bool {
		return m.unshown() != nil || s.run.over || refusal() != nil || s.connection() == target.Silent
	})
	if err = cmp.Or(err, refusal()); err != nil {
		return Outcome{}, err
	}
	switch st := m.unshown(); {
	case st != nil:
		m.show(st)
		return Outcome{Kind: Reached, Stop: st.view(m)}, nil
	case s.run.lost:
		return Outcome{}, target.ErrLost
	case s.connection() == target.Silent:
		return Outcome{}, target.ErrSilent
	case s.run.over:
		return Outcome{Kind: Exited, ExitCode: s.run.exitCode}, nil
	case patient:
		return Outcome{Kind: Running}, nil
	}
	return Outcome{}, m.giveUp(limit)
}

// giveUp needs s.mu.
func (m *Member) giveUp(waited time.Duration) error {
	message := fmt.Sprintf("mode-B timed out after %.0fs with no new stop", waited.Seconds())
	for _, b := range m.session.breakpoints {
		if b.owner == m && b.willStop() {
			b.stopUsed = true
			message += fmt.Sprintf("; %s now only captures (%s)", b.id, m.session.whyNoHits(b, b.view(m.redacts())))
		}
	}
	if st := m.shown; st != nil {
		message += fmt.Sprintf("; %s is held by %s, and releasing it needs its stop_id", st.ID, st.holders[0].Who())
	}
	return errors.New(message + ". To stop there after all, set it again, and call resume with wait, which keeps mode B armed however long it takes")
}

// Step moves a stopped thread to its next place, and waits up to wait for it to get there. The thread is at.Thread,
// else the stop's own; at.Depth is the frame to restart. When the wait runs out the step goes on, and Resume reports its stop.
func (m *Member) Step(ctx context.Context, at At, kind target.StepKind, wait time.Duration) (Outcome, error) {
	return m.step(ctx, at, target.Step{Kind: kind}, wait)
}

// StepIntoCall is Step into one of the calls that Calls listed.
func (m *Member) StepIntoCall(ctx context.Context, at At, call int, wait time.Duration) (Outcome, error) {
	return m.step(ctx, at, target.Step{Kind: target.StepInto, Call: call}, wait)
}

func (m *Member) step(ctx context.Context, at At, wanted target.Step, wait time.Duration) (Outcome, error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.mayControl("stepping"); err != nil {
		return Outcome{}, err
	}
	if at.Stop == "" && at.Thread == 0 && m.lost != nil { // the thread is not where this member thinks it is
		return Outcome{}, m.lost.err()
	}
	st, err := m.find(at)
	if err != nil {
		return Outcome{}, err
	}
	thread := cmp.Or(at.Thread, st.Thread.ID)
	wanted.From, wanted.Filter = target.FrameRef{Thread: s.run.threads[thread].id, Depth: max(0, at.Depth)}, m.client.Settings().StepFilter
	s.unlocked(func() { err = st.halt.CheckStep(ctx, wanted) })
	if !slices.Contains(s.stops, st) {
		return Outcome{}, m.whyNoStop(At{Stop: st.ID})
	}
	if err = cmp.Or(err, m.mayControl("stepping")); err != nil {
		return Outcome{}, err
	}
	if _, barred := m.sayOver(st, thread); len(barred) > 0 {
		return Outcome{}, fmt.Errorf("%s, which is held by %s, also keeps that thread from running; wait until they go on, "+
			"or release it with resume and its stop_id", barred[0].ID, barred[0].holders[0].Who())
	}
	if err := m.spend("step", &st.spentBy(m).Step, m.client.Settings().Budgets.Step); err != nil {
		return Outcome{}, err
	}
	st.hold(m)
	moving := &step{target: st.target, thread: thread, native: wanted.From.Thread, by: m, holders: slices.Clone(st.holders), spent: st.spent}
	left := st.view(m)
	s.steps = append(s.steps, moving)
	s.endStop(st, m.Who(), wanted.Kind)
	others := m.release(s.covering(thread))
	s.unlocked(func() {
		s.onTarget("step", func(ctx context.Context) error { err = st.halt.Step(ctx, wanted); return err })
		others.run()
	})
	if err != nil {
		s.takeStep(thread)
		return Outcome{}, fmt.Errorf("the step failed and the thread runs on: %w", err)
	}
	return m.awaitStep(ctx, moving, left, wait)
}

// awaitStep needs s.mu.
func (m *Member) awaitStep(ctx context.Context, moving *step, left Stop, wait time.Duration) (Outcome, error) {
	s := m.session
	r := moving.target.run
	inFlight := func() bool { return slices.Contains(s.steps, moving) }
	if err := s.await(ctx, beforeClientsGiveUp(wait), func() bool { return !inFlight() || moving.target.link.is(target.Silent) }); err != nil {
		return Outcome{}, err
	}
	if moving.end != nil && moving.end.ID != "" {
		if slices.Contains(s.stops, moving.end) {
			m.show(moving.end)
		}
		return Outcome{Kind: Reached, Stop: moving.end.view(m)}, nil
	}
	if !inFlight() { // its thread ended, and if that was the last, the program is about to
		const exitDelay = 2 * time.Second
		_ = s.await(ctx, min(wait, exitDelay), func() bool { return r.over })
	}
	switch {
	case r.lost:
		return Outcome{}, target.ErrLost
	case r.over:
		return Outcome{Kind: Exited, ExitCode: r.exitCode}, nil
	case inFlight():
		return Outcome{Kind: Running, Stop: left}, nil
	}
	return Outcome{Kind: Released, Stop: left}, nil
}

// Pause stops a thread, or all threads when thread is zero or the member suspends all. What is stopped already
// stays so under the stop that it has, so that one resume is always enough.
func (m *Member) Pause(ctx context.Context, thread ThreadID) (Stop, error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.mayControl("pausing"); err != nil {
		return Stop{}, err
	}
	targets := s.liveTargets()
	ref, known := s.run.threads[thread]
	if known {
		targets = []*liveTarget{ref.target}
	}
	if !s.run.started {
		return Stop{}, errors.New("the program has not been started yet")
	}
	all := !known || m.suspendAll
	var first *stop
	for _, t := range targets {
		st := s.firstStop(func(st *stop) bool { return st.target == t && (st.AllThreads || !all && st.Thread.ID == thread) })
		if st == nil {
			var arrival target.Arrival
			var err error
			s.unlocked(func() { arrival, err = t.Pause(context.WithoutCancel(ctx), ref.id, all) })
			if err != nil {
				return Stop{}, err
			}
			st = s.beginStop(t, arrival, nil, m)
		}
		if st != nil {
			st.hold(m)
			first = cmp.Or(first, st)
		}
	}
	if first == nil || !slices.Contains(s.stops, first) {
		return Stop{}, s.run.noTarget()
	}
	m.show(first)
	return first.view(m), nil
}

// StepAbandoned is part of target.Observer.
func (t *liveTarget) StepAbandoned(thread target.ThreadID) {
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	t.session.takeStep(t.threads[thread])
}

// The methods below need s.mu.

func (s *Session) takeStep(thread ThreadID) *step {
	at := slices.IndexFunc(s.steps, func(step *step) bool { return step.thread == thread })
	if at < 0 {
		return nil
	}
	taken := s.steps[at]
	s.steps = slices.Delete(s.steps, at, at+1)
	s.wake()
	return taken
}

// spend takes one from an agent's budget. A person has none.
func (m *Member) spend(name string, spent *int, allowed int) error {
	if m.role() == Editor {
		return nil
	}
	if *spent >= allowed {
		return fmt.Errorf("%s budget exhausted (%d per suspend). Declare what you need as captures of a breakpoint, "+
			"or raise %sBudget with configure", name, allowed, name)
	}
	*spent++
	m.client.CountAction()
	return nil
}

func (m *Member) unshown() *stop {
	return m.session.firstStop(func(st *stop) bool { return !st.shownTo[m] })
}

func (m *Member) awaitsOwnStop() bool {
	return slices.ContainsFunc(m.session.breakpoints, func(b *breakpoint) bool { return b.owner == m && (b.willStop() || b.stopsComing > 0) })
}

// mayStop reports whether waiting for a stop makes sense. A person can make one at any time.
func (s *Session) mayStop() bool {
	return s.has(Editor) || len(s.steps) > 0 || slices.ContainsFunc(s.members, (*Member).awaitsOwnStop)
}
