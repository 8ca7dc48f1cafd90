package jvm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/locks"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Threads is part of target.Target. The JVM does not list virtual threads.
func (t *vmTarget) Threads(ctx context.Context) ([]target.Thread, error) {
	return read(ctx, t, threads)
}

func threads(r *mirror.Reader) ([]target.Thread, error) {
	ids, err := mirror.Await(r, r.VM.Conn.AllThreads())
	if err != nil {
		return nil, err
	}
	names := make([]*jdwp.Call[string], len(ids))
	for i, id := range ids {
		names[i] = r.VM.Conn.ThreadName(id)
	}
	var all []target.Thread
	for i, id := range ids {
		if name, err := mirror.Await(r, names[i]); err == nil && name != probe.ThreadName { // with an error it has just ended
			all = append(all, namedThread(id, name))
		}
	}
	// Editors pause the first thread when none is chosen.
	if at := slices.IndexFunc(all, func(thread target.Thread) bool { return thread.Name == "main" }); at > 0 {
		all = slices.Concat(all[at:at+1], all[:at], all[at+1:])
	}
	return all, r.Err()
}

func namedThread(id jdwp.ThreadID, name string) target.Thread {
	if name == "" { // as virtual threads are, unless the program names them
		name = fmt.Sprintf("unnamed@%x", id)
	}
	return target.Thread{ID: target.ThreadID(id), Name: name}
}

// ThreadStates is part of target.Target. The threads stand still meanwhile, or locks would seem to have two owners.
func (t *vmTarget) ThreadStates(ctx context.Context, also []target.ThreadID, frames int) ([]target.ThreadState, error) {
	return read(ctx, t, func(r *mirror.Reader) ([]target.ThreadState, error) {
		hold, release := t.standStill(r)
		defer release()
		ids, err := mirror.Await(r, t.vm.Conn.AllThreads())
		if err != nil {
			return nil, err
		}
		ids = slices.DeleteFunc(ids, t.probes.Owns)
		for _, id := range also {
			if !slices.Contains(ids, jdwp.ThreadID(id)) {
				ids = append(ids, jdwp.ThreadID(id))
			}
		}
		states, err := locks.Read(r, ids, min(frames, maxFramesPerRead), hold)
		for i, state := range states {
			states[i].Thread = namedThread(jdwp.ThreadID(state.ID), state.Name)
			states[i].RuntimeFrames = framesInJDK(state.Frames)
		}
		return states, err
	})
}

// framesInJDK counts from the top.
func framesInJDK(frames []target.Location) int {
	for i, at := range frames {
		if !slices.ContainsFunc([]string{"java.", "jdk.", "sun.", "com.sun."}, func(prefix string) bool { return strings.HasPrefix(at.Class, prefix) }) {
			return i
		}
	}
	return len(frames)
}

// standStill suspends all threads, or in a program with virtual threads only those that are given to hold.
// HotSpot's time to resume all of those grows with the square of their number, and is seconds for 100,000.
func (t *vmTarget) standStill(r *mirror.Reader) (hold func([]jdwp.ThreadID), release func()) {
	if virtual, _ := r.VirtualThreadClass(); virtual != 0 {
		return t.traffic.freezeSome()
	}
	t.traffic.freeze()
	return func([]jdwp.ThreadID) {}, t.traffic.thaw
}

// freezeSome is freeze for the threads that are given to hold.
func (t *traffic) freezeSome() (hold func([]jdwp.ThreadID), thaw func()) {
	t.change(func() {
		t.allStops++
		t.await(func() bool { return len(t.visits) == 0 })
	})
	var held []jdwp.ThreadID
	hold = func(threads []jdwp.ThreadID) {
		t.change(func() {
			for _, thread := range threads {
				if !t.closed {
					t.conn.SuspendThread(thread)
					held = append(held, thread)
				}
			}
		})
	}
	return hold, func() {
		t.change(func() {
			for _, thread := range held {
				t.conn.ResumeThread(thread)
			}
			t.allStops--
		})
		_ = t.conn.Flush() // the dispatcher notices a broken connection
	}
}

// holdCarrier counts the stop of a virtual thread, which keeps the carrier that it runs on. The note warns
// when that leaves none for the others. release is nil for a platform thread.
func (t *vmTarget) holdCarrier(r *mirror.Reader, thread jdwp.ThreadID) (note string, release func()) {
	if !locks.IsVirtual(r, thread) {
		return "", nil
	}
	count := func(change int) int {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.virtualStops += change
		return t.virtualStops
	}
	if carriers, held := locks.Carriers(r), count(1); carriers > 0 && held >= carriers {
		note = fmt.Sprintf("stopped virtual threads hold all %d carrier threads, so no other virtual thread can run until one is resumed; "+
			"a capture point holds none, and -Djdk.virtualThreadScheduler.parallelism=N gives more", carriers)
	}
	return note, func() { count(-1) }
}
