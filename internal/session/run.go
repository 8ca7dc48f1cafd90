package session

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// shutdownGrace is how long a program that is ended gets for its shutdown hooks.
const shutdownGrace = 3 * time.Second

// run is one launch of, or attachment to, a program. It is guarded by its session's lock.
type run struct {
	number      int
	creator     *Member
	launched    bool
	program     string // what to call it
	address     string // what a second attach joins by
	sources     *source.Finder
	firstOutput int64

	process launch.Process
	pid     int
	targets []*liveTarget
	threads map[ThreadID]threadRef

	connected bool // its first target came, or failure says why not
	failure   error
	started   bool
	ending    bool
	over      bool
	exitCode  *int
}

func noRun() *run { return &run{ending: true, over: true} }

// liveTarget is a target of a run. It is that target's Observer.
type liveTarget struct {
	target.Target
	session *Session
	run     *run
	threads map[target.ThreadID]ThreadID
	armed   bool // it has every breakpoint that there was when it came
	gone    bool
}

// Go lets a waiting program run, if this member started it. It does nothing otherwise, and nothing the second time.
func (m *Member) Go() {
	s := m.session
	s.mu.Lock()
	after := s.startFor(m)
	s.mu.Unlock()
	after.run()
}

// Launched reports whether this member launched the session's program.
func (m *Member) Launched() bool {
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	return m.session.run.launched && m.session.run.creator == m
}

// EndProgram ends, for everyone, a program that this member launched, and waits for that. It reports whether there was one.
func (m *Member) EndProgram() bool {
	s := m.session
	s.mu.Lock()
	if !s.run.launched || s.run.creator != m {
		s.mu.Unlock()
		return false
	}
	after := s.endRun()
	s.mu.Unlock()
	after.run()
	return true
}

// adopt arms a new target, and starts it if the run has started.
func (s *Session) adopt(r *run, added target.Target) {
	t := &liveTarget{Target: added, session: s, run: r, threads: map[target.ThreadID]ThreadID{}}
	t.Serve(t)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ending {
		if !r.launched {
			s.unlocked(t.detach)
		}
		return
	}
	if len(r.targets) == 0 && !t.Info().Waiting {
		r.started = true
	}
	r.targets = append(r.targets, t)
	s.unlocked(s.reconcileAll().run)
	if t.armed = true; r.started {
		s.unlocked(t.start)
	}
}

func (t *liveTarget) start() { t.session.onTarget("start the target", t.Start) }

func (t *liveTarget) detach() {
	t.session.onTarget("detach", func(ctx context.Context) error {
		t.Detach(ctx)
		return nil
	})
}

// Gone is part of target.Observer.
func (t *liveTarget) Gone() {
	s := t.session
	s.mu.Lock()
	defer s.mu.Unlock()
	t.gone = true
	s.forgetStops(func(on *liveTarget) bool { return on == t })
	if !t.run.launched { // a launched program is over when its process is
		s.finishRun(t.run, nil)
	}
}

// The methods below need s.mu.

func (s *Session) live() bool { return !s.run.ending }

func (s *Session) liveTargets() []*liveTarget {
	if !s.live() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.run.targets), func(t *liveTarget) bool { return t.gone })
}

func (s *Session) startFor(m *Member) (after deferred) {
	if s.run.creator != m || s.run.started {
		return nil
	}
	s.run.started = true
	s.wake()
	for _, t := range s.liveTargets() {
		if t.armed {
			after = append(after, t.start)
		}
	}
	return after
}

// endRun ends a launched program or leaves an attached one. The deferred work waits until that has happened.
func (s *Session) endRun() (after deferred) {
	r := s.run
	if r.over {
		return nil
	}
	// Shutdown hooks cannot run while every thread is stopped, and a program that never started has none.
	grace := shutdownGrace
	if !r.started || slices.ContainsFunc(s.stops, func(st *stop) bool { return st.AllThreads }) {
		grace = 0
	}
	if !r.launched {
		for _, t := range s.liveTargets() {
			after = append(after, t.detach)
		}
	}
	r.ending = true
	s.forgetStops(func(*liveTarget) bool { return true })
	process := r.process
	return append(after, func() {
		if process != nil {
			process.End(grace)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if process != nil {
			_ = s.await(context.Background(), grace+targetTimeout, func() bool { return r.over })
		}
		s.finishRun(r, nil)
	})
}

func (s *Session) finishRun(r *run, exitCode *int) {
	if r.over {
		return
	}
	r.ending, r.over, r.exitCode = true, true, exitCode
	s.forgetStops(func(t *liveTarget) bool { return t.run == r })
	s.publish(Event{Kind: ProgramEnded, Run: r.number, ExitCode: exitCode})
}
