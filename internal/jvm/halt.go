package jvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/inspect"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxFramesPerRead bounds the frames that one call describes.
const maxFramesPerRead = 2000

// halt is one suspension, of its thread or of all. It is a token: whoever ends it undoes exactly that suspension.
type halt struct {
	target   *vmTarget
	own      *mirror.Thread
	all      bool
	paused   bool                  // its one thread was suspended by command
	bindings map[string]jdwp.Value // of its own top frame
	caught   bool                  // of its exception
	onEnd    func()
	handles  *inspect.Handles

	life    context.Context
	endLife context.CancelFunc
	readers sync.WaitGroup

	mu      sync.Mutex
	ended   bool
	threads map[jdwp.ThreadID]*mirror.Thread
}

func (t *vmTarget) newHalt(thread *mirror.Thread, all bool, bindings map[string]jdwp.Value) *halt {
	h := &halt{
		target: t, own: thread, all: all, bindings: bindings, handles: inspect.New(t.vm),
		threads: map[jdwp.ThreadID]*mirror.Thread{thread.ID: thread},
	}
	for _, object := range objectsOf(bindings) {
		t.vm.Pin(object)
	}
	h.life, h.endLife = context.WithCancel(context.Background())
	return h
}

func objectsOf(bindings map[string]jdwp.Value) (objects []jdwp.ObjectID) {
	for _, value := range bindings {
		if value.Tag.IsObject() && !value.IsNull() {
			objects = append(objects, value.Object())
		}
	}
	return objects
}

// thread needs h.mu.
func (h *halt) thread(id jdwp.ThreadID) (*mirror.Thread, error) {
	switch {
	case h.ended:
		return nil, target.ErrResumed
	case h.threads[id] == nil && !h.all:
		return nil, errors.New("that thread is running; pause it first")
	case h.threads[id] == nil:
		h.threads[id] = h.target.vm.Paused(id)
	}
	return h.threads[id], nil
}

// within reads a thread of the halt. Ending the halt cancels the read, and nothing read across that moment is returned.
func within[T any](ctx context.Context, h *halt, id target.ThreadID, work func(*mirror.Reader, *mirror.Thread) (T, error)) (T, error) {
	var none T
	h.mu.Lock()
	thread, err := h.thread(jdwp.ThreadID(id))
	if err != nil {
		h.mu.Unlock()
		return none, err
	}
	h.readers.Add(1)
	h.mu.Unlock()
	defer h.readers.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.life, cancel)()

	value, err := read(ctx, h.target, func(r *mirror.Reader) (T, error) {
		leave, err := thread.Enter(ctx)
		if err != nil {
			return none, err
		}
		defer leave()
		return work(r, thread)
	})
	switch {
	case h.life.Err() != nil:
		return none, target.ErrResumed
	case h.target.life.Err() != nil:
		return none, target.ErrGone
	case ctx.Err() != nil:
		return none, ctx.Err()
	}
	return value, err
}

// Frames is part of target.Halt.
func (h *halt) Frames(ctx context.Context, id target.ThreadID, start, count int) (frames []target.Location, total int, err error) {
	frames, err = within(ctx, h, id, func(r *mirror.Reader, thread *mirror.Thread) (frames []target.Location, err error) {
		var stack []jdwp.Location
		if stack, total, err = r.Stack(thread, start, min(count, maxFramesPerRead)); err != nil {
			return nil, err
		}
		return h.target.binder.Sources.Frames(ctx, r, stack)
	})
	return frames, total, err
}

// Variables is part of target.Halt.
func (h *halt) Variables(ctx context.Context, ref target.FrameRef, reading target.Reading) (target.Scope, error) {
	return within(ctx, h, ref.Thread, func(r *mirror.Reader, thread *mirror.Thread) (target.Scope, error) {
		frame, err := r.Frame(thread, ref.Depth)
		if err != nil {
			return target.Scope{}, err
		}
		var scope target.Scope
		var bound []target.Variable
		err = r.All(
			func() (err error) { scope, err = h.handles.Variables(r, frame, reading); return err },
			func() error { bound = h.handles.Bound(r, thread, h.bindingsOf(frame), reading); return nil })
		scope.Variables = append(bound, scope.Variables...)
		return scope, err
	})
}

// Members is part of target.Halt.
func (h *halt) Members(ctx context.Context, ref target.Ref, page target.Page, reading target.Reading) ([]target.Variable, error) {
	thread, known := h.handles.Thread(ref)
	if !known {
		return nil, fmt.Errorf("this stop has no variable %d", ref)
	}
	return within(ctx, h, target.ThreadID(thread.ID), func(r *mirror.Reader, _ *mirror.Thread) ([]target.Variable, error) {
		return h.handles.Members(r, ref, page, reading)
	})
}

// Evaluate is part of target.Halt.
func (h *halt) Evaluate(ctx context.Context, ref target.FrameRef, texts []string, reading target.Reading) ([]target.Evaluation, error) {
	return within(ctx, h, ref.Thread, func(r *mirror.Reader, thread *mirror.Thread) ([]target.Evaluation, error) {
		frame, err := r.Frame(thread, ref.Depth)
		if err != nil {
			return nil, err
		}
		scope := h.scope(r, frame, reading)
		return mirror.Map(r, texts, func(text string) (target.Evaluation, error) {
			expression, err := eval.Compile(text)
			return h.evaluate(scope, text, expression, err), nil
		})
	})
}

// evaluate takes the outcome of compiling, since a syntax error is a result too. again reads the value again.
func (h *halt) evaluate(scope eval.Scope, again string, expression *eval.Expression, syntaxError error) (evaluation target.Evaluation) {
	if syntaxError != nil {
		return target.Evaluation{Result: capture.Result{Expr: again, Status: capture.StatusError, Error: syntaxError.Error()}}
	}
	var value jdwp.Value
	if evaluation.Result, value = expression.Capture(scope); evaluation.Status == capture.StatusOK {
		evaluation.Ref, evaluation.Indexed = h.handles.Offer(scope.Reader, scope.Frame.Thread, value, evaluation.Value, again)
	}
	return evaluation
}

func (h *halt) scope(r *mirror.Reader, frame *mirror.Frame, reading target.Reading) eval.Scope {
	// Only a reader of one level at a time comes back to open a result.
	return eval.Scope{
		Reader: r, Frame: frame, Reading: reading, Bindings: h.bindingsOf(frame), Expandable: reading.Limits.MaxDepth == 0,
		Imports: h.target.importsAtStop(h.life, r, frame),
	}
}

func (h *halt) bindingsOf(frame *mirror.Frame) map[string]jdwp.Value {
	if frame.Thread != h.own || frame.Depth > 0 {
		return nil
	}
	return h.bindings
}

// Resume is part of target.Halt.
func (h *halt) Resume(ctx context.Context) error {
	if _, err := h.end(h.own.ID); err != nil {
		return err
	}
	if h.target.takeStepEnd(h) {
		h.setDecoy(ctx)
	}
	h.release(nil, nil)
	return nil
}

// Step is part of target.Halt.
func (h *halt) Step(_ context.Context, wanted target.Step) error {
	thread, err := h.end(jdwp.ThreadID(wanted.From.Thread))
	if err != nil {
		return err
	}
	h.target.takeStepEnd(h) // the step's own event replaces the agent's note
	step := h.target.newStep(wanted, h.all)
	t := h.target
	if thread.Overdue() != nil {
		h.release(thread, func() {
			if t.beginStep(step, thread) != nil {
				t.abandonStep(step)
			}
		})
	} else if err := t.beginStep(step, thread); err != nil {
		t.finishStep(step)
		h.stopAgain(thread.ID, err)
	} else {
		h.release(nil, nil)
	}
	return nil
}

// stopAgain hands the suspension to a new halt when a step cannot begin, so that the program does not run away.
// Frames may have been popped, so nothing that was read of the thread is kept.
func (h *halt) stopAgain(id jdwp.ThreadID, cause error) {
	t := h.target
	r := t.vm.NewReader(t.life)
	defer r.Close()
	thread := t.vm.Paused(id)
	again := t.newHalt(thread, h.all, nil)
	again.paused, again.threads = h.paused, maps.Clone(h.threads)
	again.threads[id] = thread
	arrival, _ := again.describePause(r) // the stop is reported with whatever can be read
	arrival.Reason, arrival.Note = target.ReasonStep, "the JVM refused the step: "+cause.Error()
	t.observer.Arrived(arrival)
}

// end waits for the readers, since a resume in the middle of a call would be lost.
func (h *halt) end(id jdwp.ThreadID) (*mirror.Thread, error) {
	h.mu.Lock()
	thread, err := h.thread(id)
	h.ended = h.ended || err == nil
	h.mu.Unlock()
	if err != nil {
		return nil, err
	}
	h.endLife()
	h.readers.Wait()
	h.handles.Release()
	h.target.vm.Unpin(objectsOf(h.bindings)...)
	if h.onEnd != nil {
		h.onEnd()
	}
	return thread, nil
}

// release undoes the suspension. If a thread is given, prepare runs while that is still suspended.
func (h *halt) release(stepping *mirror.Thread, prepare func()) {
	t := h.target
	for _, thread := range slices.Collect(maps.Values(h.threads)) {
		// A thread inside an overdue call is not suspended now, and will be when that returns. So it needs a
		// resume of its own then. The extra suspension makes the count right whenever the return comes.
		ownResume := !h.all || thread.Overdue() != nil
		if h.all && ownResume {
			t.vm.Conn.SuspendThread(thread.ID)
		}
		t.whenFree(thread, func() {
			if thread == stepping {
				prepare()
			}
			if ownResume {
				t.resumeThread(thread.ID)
			}
			if h.paused {
				t.traffic.unpause(thread.ID)
			}
		})
	}
	if h.all {
		t.traffic.thaw()
	}
}
