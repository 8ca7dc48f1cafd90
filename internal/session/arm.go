package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/tandem-debug/tandem/internal/target"
)

// SetBreakpoint adds one breakpoint and arms it in every target. It is refused, and nothing is kept, when its place
// is known to have no code or its class name is ambiguous. It does not start a waiting program: Go does.
func (m *Member) SetBreakpoint(spec BreakpointSpec) (Breakpoint, error) {
	m.client.CountAction()
	b, err := m.declare(spec)
	if err != nil {
		return Breakpoint{}, err
	}
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.register(b); err != nil {
		return Breakpoint{}, err
	}
	s.unlocked(func() { err = s.reconcile(b) })
	if binding := b.binding(); err == nil && binding.State == target.Unbindable {
		err = fmt.Errorf("no executable location for %s: %s", describePlace(spec.Place), binding.Reason)
	}
	if err != nil {
		s.unlocked(s.remove(b, m.Who()))
		if b.hits == 0 && b.id == breakpointID(s.lastBreakpoint) { // a refusal leaves no gap in the ids
			s.lastBreakpoint--
		}
		return Breakpoint{}, err
	}
	s.announce(b)
	return b.view(m.redacts()), nil
}

// Placed is the outcome for one breakpoint of a set.
type Placed struct {
	Breakpoint
	// Err refuses the declaration; there is then no breakpoint.
	Err error
}

// ReplaceBreakpoints makes the member's breakpoints in a group (a file, say) exactly these, as an editor does.
// Unchanged ones keep their id and counts. One that cannot bind is kept, since new code may yet come.
func (m *Member) ReplaceBreakpoints(group string, specs []BreakpointSpec) []Placed {
	placed := make([]Placed, len(specs))
	wanted := make([]*breakpoint, len(specs))
	for i, spec := range specs {
		wanted[i], placed[i].Err = m.declare(spec)
	}
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	stale := slices.DeleteFunc(slices.Clone(s.breakpoints), func(b *breakpoint) bool { return b.owner != m || b.group != group || b.entry })
	var added []*breakpoint
	for i, b := range wanted {
		if b == nil {
			continue
		}
		if at := slices.IndexFunc(stale, func(old *breakpoint) bool { return reflect.DeepEqual(old.declared, b.declared) }); at >= 0 {
			wanted[i] = stale[at]
			stale = slices.Delete(stale, at, at+1)
			continue
		}
		b.group = group
		if placed[i].Err = m.register(b); placed[i].Err == nil {
			added = append(added, b)
		}
	}
	var after deferred
	for _, b := range stale {
		after = append(after, s.remove(b, m.Who()))
	}
	s.unlocked(append(deferred{func() { s.reconcileEach(added) }}, after...).run)
	for _, b := range added {
		s.announce(b)
	}
	for i, b := range wanted {
		if placed[i].Err == nil {
			placed[i].Breakpoint = b.view(m.redacts())
		}
	}
	return placed
}

// RemoveBreakpoint removes one of the member's own breakpoints with its hits, and returns how many those were.
// A person may also remove an agent's, whose hits then stay.
func (m *Member) RemoveBreakpoint(id target.BreakpointID) (clearedHits int, err error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush(context.Background())
	if err := m.mayRead(); err != nil {
		return 0, err
	}
	b := s.breakpoint(id)
	switch {
	case b == nil || b.entry:
		return 0, fmt.Errorf("no such breakpoint: %s", id)
	case b.owner == m:
		clearedHits, b.cleared = s.hits.Clear(string(id)), true
	case m.role() == Editor && b.owner.role() == Agent:
		b.owner.notify("%s removed your breakpoint %s; its hits stay", m.Who(), id)
	default:
		return 0, fmt.Errorf("%s belongs to %s, and only they can remove it", id, b.owner.Who())
	}
	s.unlocked(s.remove(b, m.Who()))
	return clearedHits, nil
}

func breakpointID(number int) target.BreakpointID {
	return target.BreakpointID(fmt.Sprint("bp-", number))
}

func (m *Member) declare(spec BreakpointSpec) (*breakpoint, error) {
	b, err := m.client.declare(spec, m.backend())
	if err != nil {
		return nil, err
	}
	b.owner = m
	if spec.Place.File != "" {
		b.spec.Place.File, err = m.findFile(spec.Place.File)
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

// reconcile arms or disarms a breakpoint in each target, so that they match what is wanted now.
// Every change goes through here, one at a time for each breakpoint, so no order of changes can leave one behind.
func (s *Session) reconcile(b *breakpoint) (failure error) {
	b.reconciling <- struct{}{}
	defer func() { <-b.reconciling }()
	ctx, cancel := context.WithTimeout(context.Background(), targetTimeout)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(b.bindings, func(t *liveTarget, _ target.Binding) bool { return t.run != s.run })
	maps.DeleteFunc(b.armedIn, func(t *liveTarget, _ *arming) bool { return t.run != s.run })
	for _, t := range s.liveTargets() {
		switch wanted, armed := b.wanted(), b.armedIn[t]; {
		case wanted && (armed == nil || *armed != b.arming(t)):
			failure = errors.Join(failure, s.arm(ctx, b, t))
		case !wanted && armed != nil:
			delete(b.armedIn, t)
			s.unlocked(func() { failure = errors.Join(failure, t.Disarm(ctx, b.id)) })
		}
	}
	return failure
}

// reconcileEach works side by side, so that a distant target is not waited for once for each breakpoint.
// A failure shows in the breakpoint's binding.
func (s *Session) reconcileEach(breakpoints []*breakpoint) {
	var all sync.WaitGroup
	for _, b := range breakpoints {
		all.Add(1)
		s.spawn(func() {
			defer all.Done()
			_ = s.reconcile(b)
		})
	}
	all.Wait()
}

// Rebound is part of target.Observer.
func (t *liveTarget) Rebound(id target.BreakpointID, binding target.Binding) {
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	if b := t.session.breakpoint(id); b != nil {
		if !slices.Contains(b.rebound, t) {
			b.rebound = append(b.rebound, t)
		}
		t.session.bind(b, t, binding)
	}
}

// The methods below need s.mu.

func (s *Session) arm(ctx context.Context, b *breakpoint, t *liveTarget) (err error) {
	if why := t.whyForeign(b.spec.Place); why != "" {
		s.bind(b, t, target.Binding{State: target.Unbindable, Reason: why})
		return nil
	}
	install := t.Arm
	if b.armedIn[t] != nil {
		install = t.Rearm
	}
	wanted := b.arming(t)
	b.rebound = nil
	declared := b.forTarget(t, wanted)
	var binding target.Binding
	s.unlocked(func() { binding, err = install(ctx, declared) })
	switch {
	case errors.Is(err, target.ErrGone):
		return nil
	case errors.Is(err, target.ErrSilent): // it is reconciled again when the target answers
		s.bind(b, t, target.Binding{State: target.Pending, Reason: err.Error()})
		return nil
	case err != nil:
		s.bind(b, t, target.Binding{State: target.Unbindable, Reason: err.Error()})
		return err
	case !slices.Contains(b.rebound, t): // otherwise the target has reported something newer meanwhile
		s.bind(b, t, binding)
	}
	b.armedIn[t] = &wanted
	s.startExpiry(b)
	return nil
}

func (s *Session) bind(b *breakpoint, t *liveTarget, binding target.Binding) {
	before := b.binding()
	if _, why := b.engine(t); why != "" && binding.Engine != target.EngineInline {
		binding.EngineReason = why
	} else if runtime := t.run.runtime; !runtime.TwoEngines && b.askedEngine() == target.EngineStop {
		binding.EngineReason = runtime.Lacks(`engine "stop"`, "its probes change no code").Error()
	}
	b.bindings[t] = binding
	if b.announced && !b.removed && !reflect.DeepEqual(before, b.binding()) {
		s.publishBreakpoint(BreakpointChanged, b, Who{})
		s.sayIfFellBack(b)
	}
}

func (m *Member) register(b *breakpoint) error {
	err := m.mayRead()
	if b.spec.Stop != StopNever {
		err = m.mayControl("a breakpoint that stops")
	}
	if err == nil && len(m.session.breakpoints) >= maxBreakpoints {
		err = fmt.Errorf("this session has %d breakpoints, which is the limit; remove some", maxBreakpoints)
	}
	if err == nil {
		b.spec.SuspendAll = b.spec.SuspendAll || m.suspendAll
		m.session.add(b)
	}
	return err
}

func (s *Session) add(b *breakpoint) {
	if b.entry {
		b.id = target.BreakpointID(fmt.Sprint("entry-", s.run.number))
	} else {
		s.lastBreakpoint++
		b.id = breakpointID(s.lastBreakpoint)
	}
	b.reconciling, b.bindings, b.armedIn = make(chan struct{}, 1), map[*liveTarget]target.Binding{}, map[*liveTarget]*arming{}
	s.breakpoints = append(s.breakpoints, b)
}

func (s *Session) announce(b *breakpoint) {
	if !b.removed {
		b.announced = true
		s.publishBreakpoint(BreakpointAdded, b, b.owner.Who())
		s.sayIfFellBack(b)
	}
}

// remove returns the I/O that is left to do.
func (s *Session) remove(b *breakpoint, by Who) func() {
	b.removed = true
	b.stopExpiry()
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(other *breakpoint) bool { return other == b })
	if b.announced {
		s.publishBreakpoint(BreakpointRemoved, b, by)
	}
	s.leaving = append(s.leaving, b)
	return func() {
		_ = s.reconcile(b)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.leaving = slices.DeleteFunc(s.leaving, func(other *breakpoint) bool { return other == b })
	}
}

func (s *Session) reconcileLater(b *breakpoint) { s.spawn(func() { _ = s.reconcile(b) }) }

func (s *Session) reconcileAll() deferred {
	breakpoints := slices.Clone(s.breakpoints)
	return deferred{func() { s.reconcileEach(breakpoints) }}
}

func (s *Session) breakpoint(id target.BreakpointID) *breakpoint {
	if at := slices.IndexFunc(s.breakpoints, func(b *breakpoint) bool { return b.id == id }); at >= 0 {
		return s.breakpoints[at]
	}
	return nil
}

func (s *Session) publishBreakpoint(kind EventKind, b *breakpoint, by Who) {
	view := b.view(false)
	s.publish(Event{Kind: kind, By: by, Breakpoint: &view})
}
