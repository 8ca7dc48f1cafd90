package jvm

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxActivations bounds what one trace remembers. The one that has been idle longest goes, and enters anew at its next line.
const maxActivations = 512

// activation is one frame's stay in a traced range.
type activation struct {
	thread jdwp.ThreadID
	depth  int
	method *mirror.Method
	span   *bind.Span
	// entered is false when all that has been recorded of it is an exception.
	entered bool
	// index is that of its last line, and variables are those of its last hit.
	index     int64
	variables []capture.Result
	// doubtful says that the frame may have gone unnoticed, so that only an exception can continue the activation.
	doubtful bool
	// gap says that a probe may have dropped a later record of it. Only that probe's next record can tell.
	gap bool
	// caught is the last exception that was shown and went to a handler in this frame.
	caught  jdwp.ObjectID
	handler int64
}

// next gives the phase of the frame's arrival at a traced line, at a return, or else outside the range, and says whether
// that follows its last hit. The phase is empty if there is nothing to tell.
func (open *activation) next(line *bind.Trigger, returns bool) (phase capture.Phase, follows bool) {
	follows = open.entered && !open.doubtful && !open.gap
	switch {
	case line != nil && (!follows || line.Opens):
		open.span = line.Span
		return capture.PhaseEnter, false
	case !follows:
		return "", false
	case returns:
		return capture.PhaseReturn, true
	case line != nil:
		return capture.PhaseLine, true
	}
	return capture.PhaseLeave, true
}

// activations are the open ones of a trace, the least recently hit first. Both engines go through them, so one
// activation can have hits of each. It is safe for concurrent use.
type activations struct {
	mu   sync.Mutex
	open []activation
}

// spanIn returns the span of a method in which the thread has an activation, or nil. It does not need the depth,
// which would cost a round trip.
func (a *activations) spanIn(thread jdwp.ThreadID, method *mirror.Method) *bind.Span {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, open := range a.open {
		if open.thread == thread && open.method == method {
			return open.span
		}
	}
	return nil
}

// take removes a frame's activation and returns it. Those of deeper frames go too, since their calls are over.
func (a *activations) take(thread jdwp.ThreadID, depth int, method *mirror.Method) (taken activation, found bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	taken = activation{thread: thread, depth: depth, method: method}
	a.open = slices.DeleteFunc(a.open, func(open activation) bool {
		if open.thread == thread && open.depth == depth && open.method == method {
			taken, found = open, true
		}
		return open.thread == thread && open.depth >= depth
	})
	return taken, found
}

func (a *activations) put(open activation) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.open) == maxActivations {
		a.open = slices.Delete(a.open, 0, 1)
	}
	a.open = append(a.open, open)
}

// record completes a step that has its variables, and keeps the activation unless the step ends it.
func (a *activations) record(open activation, step *target.TraceStep, index int64, follows bool) {
	if follows {
		step.Before = open.variables
	}
	if !step.Ends() {
		open.variables, open.entered = step.Variables, follows || step.Phase == capture.PhaseEnter
		if open.doubtful, open.gap = false, false; step.Phase != capture.PhaseThrow {
			open.index = index
		}
		a.put(open)
	}
	if !follows {
		step.Variables = slices.Clone(step.Variables)
		for i, variable := range step.Variables {
			step.Variables[i].Value = withoutMachinery(variable.Value)
		}
	}
}

// Replay is part of probe.Tracer.
func (a *activations) Replay(seen probe.Sighting) *target.TraceStep {
	open, _ := a.take(seen.Thread, seen.Depth, seen.At.Method)
	open.gap = !seen.Joined
	var line *bind.Trigger
	if seen.Traced {
		line = seen.At.Trigger
	}
	phase, follows := open.next(line, seen.At.Trigger.Role == bind.Returns)
	if phase == "" {
		return nil
	}
	step := &target.TraceStep{Step: capture.Step{Phase: phase, Depth: seen.Depth}, Variables: seen.Variables}
	if a.record(open, step, seen.At.Index, follows); seen.Unreadable { // or all its variables would be the next line's changes
		a.take(seen.Thread, seen.Depth, nil)
	}
	return step
}

// Missed is part of probe.Tracer.
func (a *activations) Missed() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range a.open {
		a.open[i].gap = true
	}
}

func (a *activations) doubt(thread jdwp.ThreadID, depth int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, open := range a.open {
		if open.thread == thread && open.depth == depth {
			a.open[i].doubtful = true
		}
	}
}

// forgetActivations follows the popping of a thread's frames, of which the JVM sends no event.
func (t *vmTarget) forgetActivations(thread jdwp.ThreadID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.points {
		p.activations.take(thread, 0, nil)
	}
}

// tracedObjects lists what open activations have seen. Under a new id, an object would look assigned at the next line.
func (t *vmTarget) tracedObjects() (objects []jdwp.ObjectID) {
	var open []activation
	t.mu.Lock()
	for _, p := range t.points {
		p.activations.mu.Lock()
		open = append(open, p.activations.open...)
		p.activations.mu.Unlock()
	}
	t.mu.Unlock()
	for _, activation := range open {
		objects = append(objects, activation.caught, jdwp.ObjectID(activation.thread))
		for _, variable := range activation.variables {
			objects = appendObjects(objects, variable.Value)
		}
	}
	return objects
}

func appendObjects(objects []jdwp.ObjectID, v capture.Value) []jdwp.ObjectID {
	if v.ID != "" {
		id, _ := strconv.ParseUint(v.ID, 16, 64)
		objects = append(objects, jdwp.ObjectID(id))
	}
	for _, field := range v.Fields {
		objects = appendObjects(objects, field.Value)
	}
	for _, element := range v.Elements {
		objects = appendObjects(objects, element)
	}
	for _, entry := range v.Entries {
		objects = appendObjects(appendObjects(objects, entry.Key), entry.Value)
	}
	return objects
}
