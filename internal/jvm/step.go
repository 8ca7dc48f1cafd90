package jvm

import (
	"context"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// stepper is a user's step. It can take several of the JVM's: past generated methods, and back to where it began
// after a capture point has interrupted it. Each is planned from where the thread is, relative to that origin.
//
// Its fields other than the requests are used only while its thread is suspended for one goroutine.
type stepper struct {
	thread jdwp.ThreadID
	kind   target.StepKind
	all    bool

	origin *position // nil until the first plan
	// detour is true when the JVM's step began in a frame above the origin, where the user's was not meant to stop.
	detour bool

	request, death *events.Request // guarded by vmTarget.mu
}

// position is where a thread is.
type position struct {
	depth  int
	method *mirror.Method
	line   int
}

func positionOf(r *mirror.Reader, thread *mirror.Thread) (at position, err error) {
	err = r.All(
		func() (err error) { _, at.depth, err = r.Stack(thread, 0, 0); return err },
		func() error {
			frame, err := r.Frame(thread, 0)
			if err == nil {
				at.method = frame.Method
				at.line, err = r.LineAt(frame.Method, frame.Index)
			}
			return err
		})
	return at, err
}

// hidden reports code that is in no source: the compiler's forwarding methods and generated classes.
func (p position) hidden() bool { return p.line < 0 || bind.Forwards(p.method) }

// exiting reports the method that the JVM runs when a thread's own code is over.
func (p position) exiting() bool {
	return p.depth == 1 && p.method.Owner.Name == "java.lang.Thread" && p.method.Name == "exit"
}

// endsAt says whether a step event is the end of the user's step.
func (s *stepper) endsAt(r *mirror.Reader, thread *mirror.Thread) bool {
	at, err := positionOf(r, thread)
	origin := s.origin
	switch {
	case err != nil:
		return true
	case at.exiting() || at.hidden() && origin.line >= 0:
		return false
	case !s.detour || at.depth < origin.depth:
		return true
	case at.depth > origin.depth:
		return s.kind == target.StepInto
	}
	return s.kind != target.StepOut && (at.method != origin.method || at.line != origin.line)
}

// plan returns the JVM's next step.
func (s *stepper) plan(at position) jdwp.StepDepth {
	if s.origin == nil {
		s.origin = &at
	}
	s.detour = at.depth > s.origin.depth
	switch {
	case s.kind == target.StepOut || at.depth < s.origin.depth || s.detour && s.kind == target.StepOver:
		return jdwp.StepOut
	case s.kind == target.StepInto:
		return jdwp.StepInto
	}
	return jdwp.StepOver
}

func (t *vmTarget) newStep(thread jdwp.ThreadID, kind target.StepKind, all bool) *stepper {
	step := &stepper{thread: thread, kind: kind, all: all}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endStep(t.steps[thread]) // the agent keeps one step for each thread
	t.steps[thread] = step
	return step
}

// continueStep makes the step's next request. The caller resumes the thread.
func (t *vmTarget) continueStep(step *stepper, thread *mirror.Thread) {
	r := t.vm.NewReader(t.life)
	defer r.Close()
	first := step.origin == nil
	at, err := positionOf(r, thread)
	if err != nil || at.exiting() {
		t.abandonStep(step)
		return
	}
	depth := step.plan(at)
	var request, death *events.Request
	err = r.All(
		func() (err error) {
			request, err = t.requests.Set(r, step, jdwp.EventSingleStep, jdwp.Step(step.thread, jdwp.StepLine, depth))
			return err
		},
		func() (err error) {
			if first {
				death, err = t.requests.Set(r, step, jdwp.EventThreadDeath, jdwp.ThreadOnly(step.thread))
			}
			return err
		})
	t.mu.Lock()
	if step.request = request; first {
		step.death = death
	}
	if t.steps[step.thread] != step { // cancelled meanwhile
		t.requests.Clear(request, death)
	}
	t.mu.Unlock()
	if err != nil {
		t.abandonStep(step)
	}
}

// interruptStep takes away the request of a thread's step, if it is in one, and returns that step.
func (t *vmTarget) interruptStep(thread jdwp.ThreadID) *stepper {
	t.mu.Lock()
	defer t.mu.Unlock()
	step := t.steps[thread]
	if step != nil {
		t.requests.Clear(step.request)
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
	t.requests.Clear(step.request, step.death)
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
