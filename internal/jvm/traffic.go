package jvm

import (
	"sync"

	"github.com/tandem-debug/tandem/jdwp"
)

// traffic keeps visits apart from the suspensions that we make by command. Under one of those a capture's call could
// not run, and its frames would pass for the program's. So a suspension waits for the visits under way, which their
// call timeouts bound, and new ones wait until it is over.
//
// Commands are queued under the lock, which keeps their order; queueing is not I/O.
type traffic struct {
	conn *jdwp.Conn

	mu       sync.Mutex
	changed  sync.Cond
	closed   bool
	visits   map[jdwp.ThreadID]int
	paused   map[jdwp.ThreadID]int
	allStops int
	// A brief freeze is one that no user has asked for, so it must not fail a call that a stop is making.
	briefFreezes, steadyUsers int
}

func newTraffic(conn *jdwp.Conn) *traffic {
	t := &traffic{conn: conn, visits: map[jdwp.ThreadID]int{}, paused: map[jdwp.ThreadID]int{}}
	t.changed.L = &t.mu
	return t
}

// enter begins a visit. leave may be called more than once.
func (t *traffic) enter(thread jdwp.ThreadID) (leave func()) {
	t.change(func() {
		t.await(func() bool { return t.allStops == 0 && t.paused[thread] == 0 })
		t.visits[thread]++
	})
	return sync.OnceFunc(func() { t.change(func() { decrement(t.visits, thread) }) })
}

// occupy is a visit that begins at once, for calls on a borrowed thread; 0 stands for one that is yet to be chosen.
// It holds off later suspensions only, so the borrower must see whether its thread is free.
func (t *traffic) occupy(thread jdwp.ThreadID) (leave func()) {
	t.change(func() { t.visits[thread]++ })
	return func() { t.change(func() { decrement(t.visits, thread) }) }
}

// freeze suspends every thread, with the next flush. A visit must leave before it calls this.
func (t *traffic) freeze() { t.change(t.suspendAll) }

// freezeInTurn is freeze once no other is in force, so that a second stop does not take the person away from the first.
func (t *traffic) freezeInTurn() {
	t.change(func() {
		t.await(func() bool { return t.allStops == 0 })
		t.suspendAll()
	})
}

// freezeBriefly is freeze between the uses of steady.
func (t *traffic) freezeBriefly() (thaw func()) {
	t.change(func() {
		t.await(func() bool { return t.steadyUsers == 0 }) // which can take long, so visits go on meanwhile
		t.allStops++
		t.await(func() bool { return t.steadyUsers == 0 && len(t.visits) == 0 })
		if t.briefFreezes++; !t.closed {
			t.conn.SuspendVM()
		}
	})
	return func() {
		t.thaw()
		t.change(func() { t.briefFreezes-- })
	}
}

// steady keeps brief freezes away until done.
func (t *traffic) steady() (done func()) {
	t.change(func() {
		t.await(func() bool { return t.briefFreezes == 0 })
		t.steadyUsers++
	})
	return func() { t.change(func() { t.steadyUsers-- }) }
}

func (t *traffic) suspendAll() {
	t.allStops++
	if t.await(func() bool { return len(t.visits) == 0 }); !t.closed {
		t.conn.SuspendVM()
	}
}

// thaw undoes one freeze.
func (t *traffic) thaw() {
	t.change(func() {
		t.conn.ResumeVM()
		t.allStops--
	})
	_ = t.conn.Flush() // the dispatcher notices a broken connection
}

// pause suspends one thread. Whatever the reply, unpause follows, after the thread's resume if it had one.
func (t *traffic) pause(thread jdwp.ThreadID) (suspended *jdwp.Call[struct{}]) {
	t.change(func() {
		t.paused[thread]++
		t.await(func() bool { return t.visits[thread] == 0 })
		suspended = t.conn.SuspendThread(thread)
	})
	return suspended
}

func (t *traffic) unpause(thread jdwp.ThreadID) { t.change(func() { decrement(t.paused, thread) }) }

// close ends every wait, when the target is going.
func (t *traffic) close() { t.change(func() { t.closed = true }) }

func (t *traffic) change(locked func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	locked()
	t.changed.Broadcast()
}

func (t *traffic) await(ready func() bool) {
	for !t.closed && !ready() {
		t.changed.Wait()
	}
}

func decrement(counts map[jdwp.ThreadID]int, thread jdwp.ThreadID) {
	if counts[thread]--; counts[thread] == 0 {
		delete(counts, thread)
	}
}
