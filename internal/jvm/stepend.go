package jvm

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/jdwp"
)

// Where a step ends without a breakpoint, the agent notes the place, and drops the thread's next event if that is a
// breakpoint there. It means one that is set during the stop, but the note stays for any time, and even for the next
// debugger. So the thread is resumed into a decoy breakpoint, whose dropped event uses the note up.

// decoyTime is how long a resumed thread gets to reach its decoy, which is on its very next instruction.
const decoyTime = 250 * time.Millisecond

// decoy owns such a breakpoint. Should the agent report it after all, its thread just goes on.
type decoy struct{}

// endedStep marks a halt as one that needs a decoy.
func (t *vmTarget) endedStep(h *halt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stepEnds[h] = true
}

// takeStepEnd removes that mark, and reports whether it was there.
func (t *vmTarget) takeStepEnd(h *halt) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.stepEnds, h)
	return t.stepEnds[h]
}

// setDecoy comes before the resume of a halt that has ended. Its goroutine ends when the thread has had its time.
func (h *halt) setDecoy(ctx context.Context) {
	t := h.target
	if h.own.Overdue() != nil {
		return
	}
	select {
	case t.reloading <- struct{}{}: // see setStepsAside
		defer func() { <-t.reloading }()
	case <-ctx.Done():
		return
	}
	r := t.vm.NewReader(ctx)
	defer r.Close()
	h.own.Refresh()
	frame, err := r.Frame(h.own, 0)
	if err != nil || frame.Method.ID == 0 { // no breakpoint reaches the old code of a reloaded method
		return
	}
	request, err := t.requests.Breakpoint(r, decoy{}, frame.Method.At(frame.Index), jdwp.ThreadOnly(h.own.ID), jdwp.Count(1))
	if err != nil {
		return
	}
	over := make(chan struct{})
	t.mu.Lock()
	t.decoys[request] = over
	t.mu.Unlock()
	t.inBackground(func() {
		defer close(over)
		t.traffic.enter(h.own.ID)() // another stop may hold the thread yet
		time.Sleep(decoyTime)
		t.requests.Clear(request)
		_ = t.vm.Conn.Flush() // the dispatcher notices a broken connection
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.decoys, request)
	})
}

// clearDecoys comes before a reload, after which their code indexes would mean something else.
func (t *vmTarget) clearDecoys() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests.Clear(slices.Collect(maps.Keys(t.decoys))...)
}

// leaveStepEnds resumes the threads that rest where a step has ended, since a detach would leave their notes behind.
func (t *vmTarget) leaveStepEnds(ctx context.Context) {
	t.mu.Lock()
	halts := slices.Collect(maps.Keys(t.stepEnds))
	t.mu.Unlock()
	for _, h := range halts {
		_ = h.Resume(ctx) // somebody else may just have
	}
	t.awaitDecoys()
}

// awaitDecoys needs life to have ended, so that none waits for a stop.
func (t *vmTarget) awaitDecoys() {
	t.mu.Lock()
	waits := slices.Collect(maps.Values(t.decoys))
	t.mu.Unlock()
	for _, over := range waits {
		<-over
	}
}
