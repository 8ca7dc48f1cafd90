package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// rememberedStops is how many ended stops can still say who resumed them.
const rememberedStops = 100

// StopID names a stop within a session: "stop-1".
type StopID string

// ErrNotStopped is the answer to a call that needs a stop when there is none.
var ErrNotStopped = errors.New("not suspended")

// ErrAlreadyResumed is the answer to the loser of a race for a stop.
var ErrAlreadyResumed = errors.New("already resumed")

// Stop is a stop that is, or was, in force.
type Stop struct {
	ID         StopID
	Thread     Thread
	Location   target.Location
	Reason     target.Reason
	AllThreads bool
	// Exception is the class of what was thrown, for target.ReasonException.
	Exception string
	// Returned names the method whose result is in $return. Note says what else the stop does to the program.
	Returned, Note string
	// Hits are those of the breakpoints that caused it, the reader's own first.
	Hits []capture.Hit
	// Holders are the clients it is kept for. With an editor among them it is a person's stop.
	Holders []Who
	// By is who stepped or paused.
	By Who
	// Remaining is what the reader, if an agent, may still do here.
	Remaining Budgets
}

// At says which stop, thread and frame a call means. With neither Stop nor Thread it is the stop last shown to the
// member, else the oldest. Thread alone means the stop that holds that thread.
type At struct {
	Stop   StopID
	Thread ThreadID
	Depth  int
}

type stop struct {
	Stop    // without Hits, Holders and Remaining
	target  *liveTarget
	halt    target.Halt
	causes  []stopCause
	holders []*Member
	shownTo map[*Member]bool
	spent   map[*Member]*Budgets
	idle    *time.Timer
}

type stopCause struct {
	breakpoint *breakpoint
	hit        *capture.Hit // nil at the entry
}

type endedStop struct {
	id     StopID
	thread ThreadID
	all    bool
	by     Who // zero when the program ended
}

func (e endedStop) err() error {
	if e.by == (Who{}) {
		return fmt.Errorf("%w; %s is over because the program ended", ErrNotStopped, e.id)
	}
	return fmt.Errorf("%s was %w by %s", e.id, ErrAlreadyResumed, e.by)
}

// Stop returns the stop that at means, which is thereby shown to the member.
func (m *Member) Stop(at At) (Stop, error) {
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	st, err := m.find(at)
	if err != nil {
		return Stop{}, err
	}
	return st.view(m), nil
}

// The methods below need session.mu.

// beginStop makes a stop of an arrival, or resumes the thread if nobody wants it any more.
func (s *Session) beginStop(t *liveTarget, arrival target.Arrival, causes []stopCause, pausedBy *Member) *stop {
	st := &stop{
		Stop: Stop{
			Thread: t.thread(arrival.Thread), Location: arrival.Location, Reason: arrival.Reason,
			AllThreads: arrival.AllThreads, Exception: arrival.Exception, Returned: arrival.Returned, Note: arrival.Note,
		},
		target: t, halt: answeringHalt{arrival.Halt, t}, causes: causes, shownTo: map[*Member]bool{}, spent: map[*Member]*Budgets{},
	}
	finished := s.takeStep(st.Thread.ID)
	if finished != nil {
		finished.end, st.By, st.spent = st, finished.by.Who(), finished.spent
		st.hold(finished.holders...)
	}
	for _, cause := range causes {
		st.hold(cause.breakpoint.owner)
		delete(st.spent, cause.breakpoint.owner)
		if cause.breakpoint.entry {
			st.Reason = target.ReasonEntry
		}
	}
	if pausedBy != nil {
		st.By = pausedBy.Who()
		st.hold(pausedBy)
	}
	if t.run.ending || t.gone {
		return nil
	}
	if len(st.holders) == 0 {
		s.spawn(st.resume)
		return nil
	}
	s.lastStop++
	st.ID = StopID(fmt.Sprint("stop-", s.lastStop))
	s.stops = append(s.stops, st)
	if t.run.servesOthers() {
		st.idle = time.AfterFunc(s.registry.IdleStopLimit, func() { s.releaseIfIdle(st) })
	}
	view := st.view(nil)
	s.publish(Event{Kind: Stopped, By: st.By, Stop: &view})
	return st
}

func (st *stop) hold(members ...*Member) {
	for _, m := range members {
		if !m.left && m.access() == Full && !st.heldBy(m) {
			st.holders = append(st.holders, m)
		}
	}
}

func (st *stop) heldBy(m *Member) bool { return slices.Contains(st.holders, m) }

func (st *stop) heldByOtherThan(m *Member) bool {
	return slices.ContainsFunc(st.holders, func(holder *Member) bool { return holder != m })
}

func (st *stop) holdsThread(thread ThreadID, on *liveTarget) bool {
	return st.Thread.ID == thread || st.AllThreads && st.target == on
}

func (st *stop) resume() { st.target.session.onTarget("resume", st.halt.Resume) }

// view describes the stop to a member, or to the editors when that is nil.
func (st *stop) view(m *Member) Stop {
	view := st.Stop
	for _, holder := range st.holders {
		view.Holders = append(view.Holders, holder.Who())
	}
	for _, cause := range st.causes {
		if cause.hit == nil {
			continue
		}
		hit, at := *cause.hit, len(view.Hits)
		if m != nil && m.redacts() {
			hit = hit.Redact()
		}
		if cause.breakpoint.owner == m {
			at = 0
		}
		view.Hits = slices.Insert(view.Hits, at, hit)
	}
	if m != nil {
		allowed, spent := m.client.Settings().Budgets, st.spentBy(m)
		view.Remaining = Budgets{max(0, allowed.Explore-spent.Explore), max(0, allowed.Eval-spent.Eval), max(0, allowed.Step-spent.Step)}
	}
	return view
}

func (st *stop) spentBy(m *Member) *Budgets {
	if st.spent[m] == nil {
		st.spent[m] = &Budgets{}
	}
	return st.spent[m]
}

func (m *Member) show(st *stop) {
	m.shown, m.follows, m.lost, st.shownTo[m] = st, 0, nil, true
}

// find returns the stop that at means, and shows it.
func (m *Member) find(at At) (*stop, error) {
	if err := m.mayRead(); err != nil {
		return nil, err
	}
	s := m.session
	var found *stop
	switch {
	case at.Stop != "":
		found = s.firstStop(func(st *stop) bool { return st.ID == at.Stop })
	case at.Thread != 0:
		if covering := s.covering(at.Thread); len(covering) > 0 {
			found = covering[0]
		}
	default:
		found = m.current()
	}
	if found == nil {
		return nil, m.whyNoStop(at)
	}
	m.show(found)
	return found, nil
}

// current is the stop that a call means when it names none. While another steps the thread that the member was
// looking at, that is this thread's next stop, and never another thread's.
func (m *Member) current() *stop {
	s := m.session
	switch {
	case m.shown != nil:
		return m.shown
	case m.stepOfFollowed() != nil:
		return nil
	}
	return cmp.Or(s.firstStop(func(st *stop) bool { return st.Thread.ID == m.follows }), s.firstStop(func(*stop) bool { return true }))
}

func (m *Member) stepOfFollowed() *step {
	if at := slices.IndexFunc(m.session.steps, func(step *step) bool { return step.thread == m.follows }); at >= 0 {
		return m.session.steps[at]
	}
	return nil
}

func (m *Member) whyNoStop(at At) error {
	s := m.session
	if s.run.lost {
		return fmt.Errorf("%w; %w", ErrNotStopped, target.ErrLost)
	}
	for _, ended := range slices.Backward(s.ended) {
		if at.Stop == ended.id || at.Stop == "" && at.Thread != 0 && (at.Thread == ended.thread || ended.all) {
			return ended.err()
		}
	}
	switch {
	case at.Stop != "":
		return fmt.Errorf("there is no stop %q; the session's status lists those in force", at.Stop)
	case !s.live() && s.run.detached:
		return fmt.Errorf("%w; the debugger has detached, and the program runs on without it", ErrNotStopped)
	case !s.live():
		return fmt.Errorf("%w; the program has ended", ErrNotStopped)
	case at.Thread != 0:
		return fmt.Errorf("%w; that thread is running: pause it first", ErrNotStopped)
	case m.lost != nil:
		return fmt.Errorf("%w; %w", ErrNotStopped, m.lost.err())
	case m.stepOfFollowed() != nil:
		return fmt.Errorf("%w; a step by %s is under way, and resume waits for its stop", ErrNotStopped, m.stepOfFollowed().by.Who())
	}
	return fmt.Errorf("%w; set a breakpoint with mode B, then call resume to wait for it", ErrNotStopped)
}

func (s *Session) firstStop(wanted func(*stop) bool) *stop {
	if at := slices.IndexFunc(s.stops, wanted); at >= 0 {
		return s.stops[at]
	}
	return nil
}

// covering returns every stop that keeps a thread from running, its own first.
func (s *Session) covering(thread ThreadID) []*stop {
	var own, others []*stop
	for _, st := range s.stops {
		if st.Thread.ID == thread {
			own = append(own, st)
		} else if st.holdsThread(thread, s.run.threads[thread].target) {
			others = append(others, st)
		}
	}
	return append(own, others...)
}

// endStop takes a stop out of force. The caller ends its halt.
func (s *Session) endStop(st *stop, by Who, step target.StepKind) {
	s.stops = slices.DeleteFunc(s.stops, func(other *stop) bool { return other == st })
	if st.idle != nil {
		st.idle.Stop()
	}
	ended := endedStop{id: st.ID, thread: st.Thread.ID, all: st.AllThreads, by: by}
	s.ended = append(s.ended[max(0, len(s.ended)+1-rememberedStops):], ended)
	for _, m := range s.members {
		concerned := m.shown == st || st.heldBy(m)
		if concerned && by != (Who{}) && by.ID != m.Who().ID {
			m.notify("%v", ended.err())
			if m.shown == st {
				m.lost = &ended
			}
		}
		if m.shown == st {
			if m.shown = nil; step != "" {
				m.follows = st.Thread.ID
			}
		}
	}
	if by != (Who{}) {
		view := st.view(nil)
		s.publish(Event{Kind: Resumed, By: by, Stop: &view, Step: step})
	}
}

// forgetStops drops the stops and steps of targets that are going, without resuming anything.
func (s *Session) forgetStops(going func(*liveTarget) bool) {
	for _, st := range slices.Clone(s.stops) {
		if going(st.target) {
			s.endStop(st, Who{}, "")
		}
	}
	s.steps = slices.DeleteFunc(s.steps, func(step *step) bool { return going(step.target) })
	s.wake()
}

// dropHolds lets go of everything that a member keeps waiting: its stops, its steps and a program that it has not started.
func (s *Session) dropHolds(m *Member, by Who) deferred {
	after := s.startFor(m)
	isMember := func(holder *Member) bool { return holder == m }
	for _, st := range slices.Clone(s.stops) {
		if st.holders = slices.DeleteFunc(st.holders, isMember); len(st.holders) == 0 {
			s.endStop(st, by, "")
			after = append(after, st.resume)
		}
	}
	for _, step := range slices.Clone(s.steps) {
		if step.holders = slices.DeleteFunc(step.holders, isMember); len(step.holders) == 0 {
			s.takeStep(step.thread)
			after = append(after, step.cancel)
		}
	}
	return after
}

// releaseIfIdle keeps a forgetful agent from freezing a service. It takes the lock itself.
func (s *Session) releaseIfIdle(st *stop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.stops, st) {
		return
	}
	limit := s.registry.IdleStopLimit
	var left time.Duration
	for _, holder := range st.holders {
		left = max(left, limit-time.Since(holder.lastActive))
	}
	if s.has(Editor) {
		left = limit
	}
	if left > 0 {
		st.idle.Reset(left)
		return
	}
	s.endStop(st, Who{ID: fmt.Sprintf("Tandem, after %s idle", limit)}, "")
	s.unlocked(st.resume)
}
