package session

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// shutdownGrace is how long a program that is ended gets for its shutdown hooks.
	shutdownGrace = 3 * time.Second
	// keptTargets bounds the targets of a run that are gone, and still tell where a breakpoint was bound.
	keptTargets = 16
)

// run is one launch of, attachment to, or wait for a program. It is guarded by its session's lock.
type run struct {
	number      int
	creator     *Member
	backend     target.Backend
	runtime     target.Runtime
	spec        launch.Spec
	launched    bool
	stopOnEntry bool
	engine      target.Engine // the choice of the editor that started it
	program     string        // what to call it
	address     string        // what a second attach joins by
	sources     *source.Finder
	firstOutput int64

	process  launch.Process
	shape    target.Shape
	pid      int
	service  *replaced       // of this run, or else of the last that replaced one
	listener target.Listener // of a run that only listens
	targets  []*liveTarget
	threads  map[ThreadID]threadRef

	connected     bool   // its start has returned; failure says if that failed
	undo          func() // see saveRun; nil once it is connected
	failure       error
	acceptFailure error // why no more targets come
	started       bool
	ending        bool
	deadline      time.Time // when what is left of an ending run is killed
	treeGone      bool
	detached      bool
	lost          bool // the connection to an attached program ended, and the program may not have
	strangers     int  // that connected to its listener
	over          bool
	exitCode      *int
}

// howItEnded does not say of an attached program, which may well run on, that it ended.
func (r *run) howItEnded() string {
	if r.lost {
		return "the connection was lost"
	}
	if r.detached {
		return "the debugger detached"
	}
	return "the program ended"
}

// servesOthers is true of a program that was not started just to be debugged, so that holding it up does harm.
func (r *run) servesOthers() bool { return !r.launched || r.spec.Replace != nil }

func noRun() *run { return &run{ending: true, over: true} }

// liveTarget is a target of a run. It is that target's Observer.
type liveTarget struct {
	target.Target
	session *Session
	run     *run
	link    *link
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
	t := &liveTarget{Target: added, session: s, run: r, link: newLink(), threads: map[target.ThreadID]ThreadID{}}
	t.Serve(t)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ending {
		if !r.launched || r.started { // such as the program with which a script stops its server
			s.unlocked(t.detach)
		}
		return
	}
	if info := t.Info(); len(r.targets) == 0 {
		r.started = r.started || !info.Waiting
		if m := r.creator; r.stopOnEntry && info.Entry != nil && !m.left {
			s.add(&breakpoint{owner: m, entry: true, spec: BreakpointSpec{Place: *info.Entry, Stop: StopOnce, MaxHits: 1, SuspendAll: m.suspendAll}})
		}
	}
	s.forgetOldTargets(r)
	r.targets = append(r.targets, t)
	s.unlocked(s.reconcileAll().run)
	s.wake()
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
	itself := func(on *liveTarget) bool { return on == t }
	if t.run.listener != nil || t.run.shape != target.Direct || t.run.hasTargets() {
		s.withdrawStops(itself)
	}
	s.forgetStops(itself)
	if t.run.spec.Attach != nil { // a launched program is over when its process is
		s.finishRun(t.run)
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

func (r *run) hasTargets() bool {
	return slices.ContainsFunc(r.targets, func(t *liveTarget) bool { return !t.gone })
}

// whyNoTarget is the reason of a breakpoint that no target has had.
func (r *run) whyNoTarget() string {
	switch commanded := r.shape != target.Direct && len(r.targets) == 0; {
	case !r.ending && r.listener != nil:
		return "waiting for a program to connect to " + r.listener.Address()
	case !r.ending && commanded:
		return "waiting for the command to start a program to debug"
	case commanded:
		return "the command ended without starting a program to debug; see its output"
	}
	return "no program is running"
}

// noTarget is the answer to a request that needs a target and found none.
func (r *run) noTarget() error {
	if r.lost {
		return target.ErrLost
	}
	if r.ending || r.listener == nil && r.shape == target.Direct {
		return target.ErrGone
	}
	return errors.New("no program is connected just now; wait for the next to start")
}

// forgetOldTargets keeps a run that forks for every test from growing without end.
func (s *Session) forgetOldTargets(r *run) {
	gone := slices.DeleteFunc(slices.Clone(r.targets), func(t *liveTarget) bool { return !t.gone })
	for _, old := range gone[:max(0, len(gone)-keptTargets)] {
		r.targets = slices.DeleteFunc(r.targets, func(t *liveTarget) bool { return t == old })
		maps.DeleteFunc(r.threads, func(_ ThreadID, ref threadRef) bool { return ref.target == old })
		for _, b := range s.breakpoints {
			delete(b.bindings, old)
			delete(b.armedIn, old)
		}
	}
}

// withdrawStops tells editors that stops are over, where no end of the program will.
func (s *Session) withdrawStops(going func(*liveTarget) bool) {
	for _, st := range s.stops {
		if going(st.target) {
			view := st.view(nil)
			s.publish(Event{Kind: Resumed, Stop: &view})
		}
	}
}

// endRun ends a launched program or leaves the others. The deferred work waits until that has happened.
func (s *Session) endRun() (after deferred) {
	r := s.run
	if r.over {
		return nil
	}
	if listener := r.listener; listener != nil {
		after = append(after, func() { _ = listener.Close() })
	}
	if r.detached = !r.launched; r.detached {
		for _, t := range s.liveTargets() {
			after = append(after, t.detach)
		}
	}
	s.beginEnding(r)
	return append(after, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.process != nil {
			_ = s.await(context.Background(), shutdownGrace+targetTimeout, func() bool { return r.over })
		}
		s.finishRun(r)
	})
}

// beginEnding asks a run's processes to exit. Its stopped threads stay where they are.
func (s *Session) beginEnding(r *run) {
	if r.ending {
		return
	}
	if r.spec.Replace != nil && r.started && r.process != nil {
		r.ending, r.deadline = true, time.Now().Add(launch.ServiceGrace)
		s.forgetStops(func(t *liveTarget) bool { return t.run == r })
		s.endService(r)
		return
	}
	// Shutdown hooks cannot run while every thread is stopped, and a program that never started has none.
	grace := shutdownGrace
	if !r.started && (r.shape == target.Direct || r.hasTargets()) || slices.ContainsFunc(s.stops, func(st *stop) bool { return st.AllThreads }) {
		grace = 0
	}
	r.ending, r.deadline = true, time.Now().Add(grace)
	stopped := slices.DeleteFunc(slices.Clone(r.targets), func(t *liveTarget) bool {
		return grace == 0 || !slices.ContainsFunc(s.stops, func(st *stop) bool { return st.target == t })
	})
	s.forgetStops(func(t *liveTarget) bool { return t.run == r })
	if process := r.process; process != nil {
		s.spawn(func() {
			defer process.End(grace)
			ctx, cancel := context.WithTimeout(context.Background(), grace)
			defer cancel()
			for _, t := range stopped {
				if err := t.KeepStopped(ctx); err != nil {
					s.log.WithError(err).Debug("could not ready a target for its end")
				}
			}
		})
	}
}

func (s *Session) finishRun(r *run) {
	if r.over {
		return
	}
	r.ending, r.over = true, true
	s.forgetStops(func(t *liveTarget) bool { return t.run == r })
	if r == s.run { // otherwise it was restarted
		s.publish(Event{Kind: ProgramEnded, Run: r.number, ExitCode: r.exitCode})
	}
}
