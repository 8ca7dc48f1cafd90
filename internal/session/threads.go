package session

import (
	"context"
	"maps"
	"slices"

	"github.com/tandem-debug/tandem/internal/target"
)

// rememberedThreads is how many new threads may be named before one that has not been seen meanwhile is forgotten.
// Should it come back, it gets a new id.
const rememberedThreads = 20_000

// ThreadID names a thread within a session, whichever target it is in. It is small and never zero.
type ThreadID int

// Thread is a thread of one of the session's targets.
type Thread struct {
	ID   ThreadID
	Name string
}

type threadRef struct {
	target *liveTarget
	id     target.ThreadID
	seen   ThreadID // the newest of the session when this one was last named
}

// thread needs session.mu.
func (t *liveTarget) thread(native target.Thread) Thread {
	s, id := t.session, t.threads[native.ID]
	if id == 0 {
		if s.lastThread++; s.lastThread%rememberedThreads == 0 {
			s.forgetThreads()
		}
		id = s.lastThread
		t.threads[native.ID] = id
	}
	t.run.threads[id] = threadRef{t, native.ID, s.lastThread}
	return Thread{ID: id, Name: native.Name}
}

// forgetThreads needs s.mu. A program may start a virtual thread for each request, and none tells of its end.
func (s *Session) forgetThreads() {
	held := map[ThreadID]bool{}
	for _, st := range s.stops {
		held[st.Thread.ID] = true
	}
	for _, step := range s.steps {
		held[step.thread] = true
	}
	maps.DeleteFunc(s.run.threads, func(id ThreadID, ref threadRef) bool {
		forget := s.lastThread-ref.seen > rememberedThreads && !held[id]
		if forget {
			delete(ref.target.threads, ref.id)
		}
		return forget
	})
}

// Threads lists the threads of every target. A stopped virtual thread is among them.
func (m *Member) Threads(ctx context.Context) ([]Thread, error) {
	var threads []Thread
	s := m.session
	err := m.eachTarget(func(t *liveTarget) error {
		native, err := t.Threads(ctx)
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, thread := range native {
			threads = append(threads, t.thread(thread))
		}
		return err
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.stops {
		if err == nil && !slices.ContainsFunc(threads, func(t Thread) bool { return t.ID == st.Thread.ID }) {
			threads = append(threads, st.Thread)
		}
	}
	return threads, err
}

// ThreadState is what a thread was doing.
type ThreadState struct {
	target.ThreadState
	// Thread and Owner replace those of the target. Owner's ID is zero when the lock has no known owner.
	Thread, Owner Thread
	// Stop is the stop that holds it, if any.
	Stop StopID
}

// ThreadDump is every thread at one moment.
type ThreadDump struct {
	Threads []ThreadState
	// Deadlocks are cycles: each thread waits, without a timeout, for a lock that the next one owns.
	Deadlocks [][]ThreadState
}

// DumpThreads says what each thread does, with up to frames of its stack. The program stands still while it is read.
func (m *Member) DumpThreads(ctx context.Context, frames int) (ThreadDump, error) {
	var dump ThreadDump
	m.did("read", target.Location{}, "read the threads and their locks")
	s := m.session
	err := m.eachTarget(func(t *liveTarget) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		var stopped []target.ThreadID
		for _, st := range s.stops {
			if st.target == t {
				stopped = append(stopped, t.run.threads[st.Thread.ID].id)
			}
		}
		var states []target.ThreadState
		var err error
		s.unlocked(func() { states, err = t.ThreadStates(ctx, stopped, frames) })
		named := map[target.ThreadID]Thread{}
		for _, native := range states {
			named[native.ID] = t.thread(native.Thread)
		}
		for _, native := range states {
			state := ThreadState{ThreadState: native, Thread: named[native.ID], Owner: named[native.Owner]}
			if covering := s.covering(state.Thread.ID); len(covering) > 0 {
				state.Stop = covering[0].ID
			}
			dump.Threads = append(dump.Threads, state)
		}
		return err
	})
	dump.Deadlocks = cycles(dump.Threads)
	return dump, err
}

// cycles follows each thread's one edge until it meets a thread that it, or an earlier walk, has passed.
func cycles(threads []ThreadState) (found [][]ThreadState) {
	unvisited := map[ThreadID]ThreadState{}
	for _, thread := range threads {
		if !thread.GivesUp {
			unvisited[thread.Thread.ID] = thread
		}
	}
	for _, start := range threads {
		var path []ThreadState
		next := start.Thread.ID
		for thread, open := unvisited[next]; open; thread, open = unvisited[next] {
			delete(unvisited, next)
			path, next = append(path, thread), thread.Owner.ID
		}
		if at := slices.IndexFunc(path, func(thread ThreadState) bool { return thread.Thread.ID == next }); at >= 0 {
			found = append(found, path[at:])
		}
	}
	return found
}
