package jvm

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

var errNowhereToStop = errors.New("the thread will not come back to code that a step stops in")

// stepper is a user's step. It can take several of the JVM's: past filtered methods, and back to where it began
// after a capture point has interrupted it. Each is planned from where the thread is, relative to that origin.
//
// Its fields are used only while its thread is suspended for one goroutine, but for those that vmTarget.mu guards.
type stepper struct {
	target *vmTarget
	thread jdwp.ThreadID
	wanted target.Step
	all    bool

	kind   target.StepKind // what is left to do
	call   int             // the call that it is on its way to
	filter stepFilter
	origin position
	// returns are those of the origin's method whose result is wanted.
	returns []int64
	// leavesInlined is true of a step out of a function that has no frame of its own.
	leavesInlined bool
	// detour is true when the JVM's step began in a frame above the origin, where the user's was not meant to stop.
	detour bool

	// Guarded by vmTarget.mu.
	requests []*events.Request // of the JVM's current step
	death    *events.Request
	result   *result
}

// position is where a thread is.
type position struct {
	*mirror.Frame
	depth int // of the whole stack
	line  int
}

func positionOf(r *mirror.Reader, thread *mirror.Thread) (at position, err error) {
	err = r.All(
		func() (err error) { _, at.depth, err = r.Stack(thread, 0, 0); return err },
		func() (err error) {
			if at.Frame, err = r.Frame(thread, 0); err == nil {
				at.line, err = r.LineAt(at.Method, at.Index)
			}
			return err
		})
	return at, err
}

// exiting reports the method that the JVM runs when a thread's own code is over.
func (p position) exiting() bool {
	return p.depth == 1 && p.Method.Owner.Name == "java.lang.Thread" && p.Method.Name == "exit"
}

func (s *stepper) reason() target.Reason {
	if s.wanted.Kind == target.StepRestart {
		return target.ReasonRestart
	}
	return target.ReasonStep
}

// passesThrough is true of filtered code, and of code that is in no source.
func (s *stepper) passesThrough(r *mirror.Reader, at position) bool {
	return at.exiting() || at.Method.ID == 0 || at.line < 0 && s.origin.line >= 0 || bind.Forwards(at.Method) || s.filter.skips(r, s.target, at.Method)
}

// endsAt says whether a step event is the end of the user's step.
func (s *stepper) endsAt(r *mirror.Reader, thread *mirror.Thread) bool {
	at, err := positionOf(r, thread)
	switch {
	case err != nil:
		return true
	case s.passesThrough(r, at) || s.passesInlined(r, at):
		return false
	case !s.detour || at.depth < s.origin.depth:
		return true
	case at.depth > s.origin.depth:
		return s.kind == target.StepInto
	}
	return s.kind != target.StepOut && (at.Method != s.origin.Method || at.line != s.origin.line)
}

// begin fixes the origin. It returns the thread as it is after a restart has popped its frames.
func (s *stepper) begin(r *mirror.Reader, thread *mirror.Thread) (_ *mirror.Thread, err error) {
	if thread.Refresh(); s.kind == target.StepRestart {
		frame, err := r.Frame(thread, s.wanted.From.Depth)
		if err != nil {
			return nil, err
		}
		s.target.dropExit(s.thread)
		s.target.forgetActivations(s.thread)
		if thread, err = r.Pop(frame); err != nil {
			return nil, err
		}
		s.kind, s.filter = target.StepInto, stepFilter{}
	}
	if s.origin, err = positionOf(r, thread); err != nil {
		return nil, err
	}
	if s.filter.skips(r, s.target, s.origin.Method) {
		s.filter = stepFilter{}
	}
	if s.leavesInlined = s.kind == target.StepOut && isInlined(r, s.origin); s.call != 0 || s.leavesInlined {
		s.kind = target.StepOver
	}
	if s.origin.Method.Result != "V" && s.wanted.Kind != target.StepRestart {
		s.returns, _ = r.Returns(s.origin.Method) // a step is worth taking without the result
		s.returns = slices.DeleteFunc(s.returns, func(index int64) bool {
			line, _ := r.LineAt(s.origin.Method, index)
			return s.kind != target.StepOut && line != s.origin.line
		})
	}
	return thread, nil
}

// plan returns the filters of the JVM's next step, and the instructions on the way at which the thread must check in.
func (s *stepper) plan(r *mirror.Reader, at position) (step []jdwp.Modifier, marks []int64, err error) {
	if at.depth < s.origin.depth { // it has returned into code that it passes through, and goes on from there
		if at.exiting() || !s.canStopBelow(r, at) {
			return nil, nil, errNowhereToStop
		}
		s.origin.depth, s.returns, s.call = at.depth, nil, 0
		if s.kind != target.StepInto {
			s.kind = target.StepOut
		}
	}
	probeFrames, _ := r.ProbeFrames(at.Thread)
	if s.detour = at.depth > s.origin.depth || probeFrames > 0; !s.detour {
		marks = s.checkIn(r, at)
	}
	if at.Method.ID == 0 { // the old code of a reloaded method has no lines to step by
		return []jdwp.Modifier{jdwp.Step(s.thread, jdwp.StepLine, jdwp.StepOut)}, nil, nil
	}
	switch {
	case s.kind == target.StepInto:
		return append([]jdwp.Modifier{jdwp.Step(s.thread, jdwp.StepLine, jdwp.StepInto)}, s.filter.modifiers()...), marks, nil
	case s.kind == target.StepOut || s.detour:
		return []jdwp.Modifier{jdwp.Step(s.thread, jdwp.StepLine, jdwp.StepOut)}, marks, nil
	}
	return []jdwp.Modifier{jdwp.Step(s.thread, jdwp.StepLine, jdwp.StepOver)}, marks, nil
}

// checkIn does what is due at this instruction of the origin's frame, and returns those at which more is.
// They are marked only while that frame is on top, so that a recursive method does not stop at each level's.
func (s *stepper) checkIn(r *mirror.Reader, at position) []int64 {
	if s.call == callID(at.Index) {
		s.kind, s.call, s.filter = target.StepInto, 0, stepFilter{} // a call that was chosen is entered wherever it leads
	}
	if slices.Contains(s.returns, at.Index) {
		s.target.awaitExit(r, at.Frame, nil, s)
		s.returns = nil
	}
	if s.call != 0 {
		return append(slices.Clone(s.returns), callIndex(s.call))
	}
	return s.returns
}

// canStopBelow is false in a pool's thread whose task is over. A step would wait there for ever, and slow the thread.
func (s *stepper) canStopBelow(r *mirror.Reader, at position) bool {
	callers, _, err := r.Stack(at.Thread, 1, deepestUnwind)
	stops, _ := mirror.Map(r, callers, func(caller jdwp.Location) (bool, error) {
		method, err := r.MethodAt(caller)
		return err != nil || method.HasCode() && !s.filter.skips(r, s.target, method) && !isHidden(method.Owner), nil
	})
	return err != nil || slices.Contains(stops, true)
}

func (t *vmTarget) newStep(wanted target.Step, all bool) *stepper {
	step := &stepper{
		target: t, thread: jdwp.ThreadID(wanted.From.Thread), wanted: wanted, all: all,
		kind: wanted.Kind, call: wanted.Call, filter: newStepFilter(wanted.Filter),
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endStep(t.steps[step.thread]) // the agent keeps one step for each thread
	t.steps[step.thread] = step
	return step
}

// beginStep makes the step's first requests. The caller resumes the thread, or on an error ends the step.
func (t *vmTarget) beginStep(step *stepper, thread *mirror.Thread) error {
	t.reloading <- struct{}{} // see setStepsAside
	defer func() { <-t.reloading }()
	r := t.vm.NewReader(t.life)
	defer r.Close()
	var death *events.Request
	err := r.All(
		func() (err error) { thread, err = step.begin(r, thread); return err },
		func() (err error) {
			death, err = t.requests.Set(r, step, jdwp.EventThreadDeath, jdwp.ThreadOnly(step.thread))
			return err
		})
	if t.keepFor(step, func() { step.death = death }, death); err != nil {
		return err
	}
	t.continueStep(step, thread)
	return nil
}

// setStepsAside takes away the requests of every step while classes are redefined, since one that is pending in
// a replaced method aborts the JVM. All threads must stay suspended until restore has planned the steps anew.
func (t *vmTarget) setStepsAside() (restore func()) {
	t.clearDecoys()
	t.mu.Lock()
	pending := slices.DeleteFunc(slices.Collect(maps.Values(t.steps)), func(step *stepper) bool { return step.requests == nil })
	t.mu.Unlock()
	for _, step := range pending {
		t.interruptStep(step.thread)
	}
	return func() {
		for _, step := range pending {
			step.returns, step.call = nil, 0 // code indexes of the old method
			t.continueStep(step, t.vm.Paused(step.thread))
		}
	}
}

// continueStep makes the step's next requests. The caller resumes the thread.
func (t *vmTarget) continueStep(step *stepper, thread *mirror.Thread) {
	r := t.vm.NewReader(t.life)
	defer r.Close()
	requests, err := step.request(r, thread)
	if t.keepFor(step, func() { step.requests = requests }, requests...); err != nil {
		t.abandonStep(step)
	}
}

func (s *stepper) request(r *mirror.Reader, thread *mirror.Thread) (requests []*events.Request, err error) {
	at, err := positionOf(r, thread)
	if err != nil {
		return nil, err
	}
	step, marks, err := s.plan(r, at)
	if err != nil {
		return nil, err
	}
	requests, failures := make([]*events.Request, 1+len(marks)), make([]error, 1+len(marks))
	r.Each(len(requests), func(i int) {
		if i == 0 {
			requests[i], failures[i] = s.target.requests.Set(r, s, jdwp.EventSingleStep, step...)
		} else {
			requests[i], failures[i] = s.target.requests.Breakpoint(r, s, at.Method.At(marks[i-1]), jdwp.ThreadOnly(s.thread))
		}
	})
	return requests, errors.Join(failures...)
}

// keepFor stores a step's requests, or clears them if it has been cancelled meanwhile.
func (t *vmTarget) keepFor(step *stepper, store func(), requests ...*events.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if store(); t.steps[step.thread] != step {
		t.requests.Clear(requests...)
	}
}

// interruptStep takes away the requests of a thread's step, if it is in one, and returns that step.
func (t *vmTarget) interruptStep(thread jdwp.ThreadID) *stepper {
	t.mu.Lock()
	defer t.mu.Unlock()
	step := t.steps[thread]
	if step != nil {
		t.requests.Clear(step.requests...)
		step.requests = nil
	}
	return step
}

// finishStep ends a step, which may be nil, and reports whether it was still going on.
func (t *vmTarget) finishStep(step *stepper) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.endStep(step)
}

// endStep needs t.mu.
func (t *vmTarget) endStep(step *stepper) bool {
	if step == nil || t.steps[step.thread] != step {
		return false
	}
	delete(t.steps, step.thread)
	t.requests.Clear(append(step.requests, step.death)...)
	if step.result != nil {
		t.vm.Unpin(objectsOf(map[string]jdwp.Value{resultName: step.result.value})...)
	}
	return true
}

func (t *vmTarget) abandonStep(step *stepper) {
	if t.finishStep(step) {
		t.observer.StepAbandoned(target.ThreadID(step.thread))
	}
}

// CancelStep is part of target.Target.
func (t *vmTarget) CancelStep(_ context.Context, thread target.ThreadID) error {
	t.mu.Lock()
	t.endStep(t.steps[jdwp.ThreadID(thread)])
	t.mu.Unlock()
	return t.vm.Conn.Flush()
}
