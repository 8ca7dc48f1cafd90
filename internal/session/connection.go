package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// verdictDelay is how long a call that found its target gone waits to learn whether the program has ended.
	verdictDelay = time.Second
	// maxStrangersTold bounds what a port scanner can make a run say.
	maxStrangersTold = 5
)

// link is the state of a target's connection. It needs no lock, since calls on targets are made without one.
type link struct {
	state atomic.Pointer[linkState]
}

type linkState struct {
	is target.Connection
	// lasts ends when the next state begins.
	lasts context.Context
	end   context.CancelFunc
}

func newLink() *link {
	l := &link{}
	l.set(target.Answering)
	return l
}

func (l *link) set(is target.Connection) {
	next := &linkState{is: is}
	next.lasts, next.end = context.WithCancel(context.Background())
	if previous := l.state.Swap(next); previous != nil {
		previous.end()
	}
}

func (l *link) is(state target.Connection) bool { return l.state.Load().is == state }

// ConnectionIs is part of target.Observer.
func (t *liveTarget) ConnectionIs(state target.Connection) {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == target.Lost && (t.run.ending || t.run.launched) { // we hung up, or its process will tell
		state = target.Closed
	}
	t.link.set(state)
	if t.run.ending {
		return
	}
	switch state {
	case target.Silent:
		s.tellAll(fmt.Sprintf("nothing has come for %v, so %v", target.SilenceLimit, target.ErrSilent))
	case target.Answering:
		s.tellAll("the program answers again")
		s.spawn(s.reconcileAll().run)
	case target.Lost:
		t.run.lost = t.run.spec.Attach != nil
		s.tellAll(target.ErrLost.Error())
	case target.Closed:
	}
}

// turnedAway reports whether a listener's failure was only a stranger.
func (s *Session) turnedAway(r *run, failure error) bool {
	stranger, is := errors.AsType[*target.StrangerError](failure)
	s.mu.Lock()
	defer s.mu.Unlock()
	if is && r.strangers < maxStrangersTold {
		r.strangers++
		s.tellAll(stranger.Advice)
	}
	return is
}

// tellAll needs s.mu.
func (s *Session) tellAll(note string) {
	s.publish(Event{Kind: ConnectionChanged, Note: note})
	for _, m := range s.members {
		m.notify("%s", note)
	}
}

// connection is Silent while any target is, and Lost once an attached program is. It needs s.mu.
func (s *Session) connection() target.Connection {
	switch {
	case s.run.lost:
		return target.Lost
	case slices.ContainsFunc(s.liveTargets(), func(t *liveTarget) bool { return t.link.is(target.Silent) }):
		return target.Silent
	}
	return target.Answering
}

// whileAnswering gives work up when the target falls silent, and does not begin it while that lasts.
func whileAnswering[T any](ctx context.Context, l *link, work func(context.Context) (T, error)) (T, error) {
	var none T
	before := l.state.Load()
	if before.is == target.Silent {
		return none, target.ErrSilent
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(before.lasts, func() {
		if l.is(target.Silent) {
			cancel(target.ErrSilent)
		}
	})()
	value, err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), target.ErrSilent) {
		return none, target.ErrSilent
	}
	if errors.Is(err, target.ErrGone) && before.is == target.Answering {
		select {
		case <-before.lasts.Done():
		case <-time.After(verdictDelay):
		}
	}
	if errors.Is(err, target.ErrGone) && l.is(target.Lost) {
		err = target.ErrLost
	}
	return value, err
}

// seeThrough is for work that must not be left half done. When the target falls silent only the wait ends: the work
// goes on in a goroutine, which ends when the target answers or goes, and gives its result to late if that is not nil.
func seeThrough[T any](t *liveTarget, work func() (T, error), late func(T)) (T, error) {
	return whileAnswering(context.Background(), t.link, func(waiting context.Context) (T, error) {
		var value, none T
		err := target.ErrGone // if it panics, which ends the run
		done := make(chan struct{})
		t.session.spawn(func() {
			defer func() {
				select {
				case done <- struct{}{}:
				case <-waiting.Done():
					if err == nil && late != nil {
						late(value)
					}
				}
			}()
			value, err = work()
		})
		select {
		case <-done:
			return value, err
		case <-waiting.Done():
			return none, waiting.Err()
		}
	})
}

// deliver is for work that lets go of something. It is done even for a silent target, where it takes effect later.
func (t *liveTarget) deliver(work func() error) error {
	begun := make(chan struct{}, 1)
	once := func() (struct{}, error) {
		select {
		case begun <- struct{}{}:
			return struct{}{}, work()
		default:
			return struct{}{}, nil
		}
	}
	_, err := seeThrough(t, once, nil)
	if errors.Is(err, target.ErrSilent) {
		t.session.spawn(func() { _, _ = once() }) // a failure then means that the target has gone
		return nil
	}
	return err
}
