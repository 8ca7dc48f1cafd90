package jvm

import (
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// exitWait is a thread that stands on a return instruction whose result somebody wants. Only a method-exit event
// carries that, and while one is requested the thread runs interpreted, so it is requested for this one instruction.
// Its fields are guarded by vmTarget.mu.
type exitWait struct {
	request *events.Request
	method  *mirror.Method
	points  []*point
	step    *stepper
}

// result is what a method returned. An object in it is pinned.
type result struct {
	method *mirror.Method
	value  jdwp.Value
}

// awaitExit asks for the exit of a top frame, for breakpoints or for a step.
func (t *vmTarget) awaitExit(r *mirror.Reader, frame *mirror.Frame, points []*point, step *stepper) {
	thread := frame.Thread.ID
	t.mu.Lock()
	wait, asked := t.exits[thread]
	if !asked {
		wait = &exitWait{}
		t.exits[thread] = wait
	}
	if wait.method = frame.Method; step != nil {
		wait.step = step
	} else {
		wait.points = points
	}
	t.mu.Unlock()
	if asked {
		return
	}
	request, err := t.requests.Set(r, wait, jdwp.EventMethodExitWithReturnValue, jdwp.ThreadOnly(thread), jdwp.ClassOnly(frame.Method.Owner.ID))
	if err != nil {
		t.log.WithError(err).Debug("could not ask for a method's exit")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	wait.request = request
}

// dropExit returns what the thread's exit was wanted for.
func (t *vmTarget) dropExit(thread jdwp.ThreadID) (wanted exitWait) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait := t.exits[thread]; wait != nil {
		t.requests.Clear(wait.request)
		delete(t.exits, thread)
		wanted = *wait
	}
	return wanted
}

func (v *visit) pointsAtExit() []*point {
	t, value := v.target, v.event.Value
	v.reader.Received(value)
	wanted := t.dropExit(v.thread.ID)
	if wanted.method == nil || wanted.method.ID != v.event.Location.Method {
		return nil
	}
	v.bindings, v.report.Returned = map[string]jdwp.Value{resultName: value}, wanted.method.Name
	t.mu.Lock()
	defer t.mu.Unlock()
	if step := wanted.step; step != nil && t.steps[step.thread] == step && step.result == nil {
		step.result = &result{wanted.method, value}
		for _, object := range objectsOf(v.bindings) {
			t.vm.Pin(object)
		}
	}
	return wanted.points
}
