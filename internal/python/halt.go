package python

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem-debug/tandem/internal/python/control"
	"github.com/tandem-debug/tandem/internal/python/probe"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// parkWait is how long a pause waits for its thread to finish a line. One that takes longer is shown inside it.
	parkWait  = 150 * time.Millisecond
	parkCheck = 5 * time.Millisecond

	insideCall = "the thread is inside a call that Python cannot interrupt, such as a sleep or a read, and stops when that returns"
)

// onStop judges a stopped thread, and reports it or lets it go on.
func (t *debuggee) onStop(stopped control.Stopped) {
	ctx := context.Background()
	h := t.newHalt(stopped.Thread, stopped.Hold)
	arrival, err := t.judge(ctx, stopped)
	if err == nil && arrival.Reason != "" {
		if arrival.AllThreads {
			var all control.Hold
			all, err = t.control.Hold(ctx, 0)
			h.holds = append(h.holds, all)
		}
		err = errors.Join(err, t.control.CancelStep(ctx, stopped.Thread))
		if arrival.Location, _ = h.top(ctx); err == nil {
			arrival.Halt = h
		}
	}
	if arrival.Halt != nil || len(arrival.Snapshots) > 0 {
		t.observer.Arrived(arrival)
	}
	if arrival.Halt == nil {
		err = errors.Join(err, h.Resume(ctx))
	}
	if err != nil && !errors.Is(err, target.ErrGone) {
		t.log.WithError(err).Warn("could not handle a stop")
	}
}

// judge leaves Reason empty if the thread is to go on.
func (t *debuggee) judge(ctx context.Context, stopped control.Stopped) (target.Arrival, error) {
	arrival := target.Arrival{Thread: target.Thread{ID: stopped.Thread, Name: stopped.Name}, Returned: stopped.Returned}
	if stopped.Stepped {
		arrival.Reason = target.ReasonStep
	}
	stoppers, err := t.probe.Stopped(ctx, stopped.Thread)
	for _, stopper := range stoppers {
		p := t.point(stopper.Breakpoint)
		if p == nil {
			continue
		}
		hit := stopper.Hit.Recorded(p.Captures, t)
		pass := target.Pass{Holds: true, Thread: stopped.Thread}
		if hit.Step != nil {
			pass.Phase = hit.Step.Phase
		}
		hit.Breakpoint, hit.Verdict = p.ID, t.observer.Judge(p.ID, pass)
		if hit.Verdict != target.Skip {
			arrival.Location, arrival.Snapshots = hit.Location, append(arrival.Snapshots, hit.Snapshot)
		}
		if hit.Verdict != target.Stop {
			continue
		}
		arrival.Reason, arrival.AllThreads = target.ReasonBreakpoint, arrival.AllThreads || p.SuspendAll
		if p.Place.AtExit {
			arrival.Returned = hit.Location.Method
		}
		if p.Place.Exception != "" {
			arrival.Reason, arrival.Exception = target.ReasonException, stopper.Exception
		}
	}
	return arrival, err
}

// Pause is part of target.Target.
func (t *debuggee) Pause(ctx context.Context, id target.ThreadID, all bool) (target.Arrival, error) {
	threads, err := t.Threads(ctx)
	if err != nil {
		return target.Arrival{}, err
	}
	at := slices.IndexFunc(threads, func(thread target.Thread) bool { return id == 0 || thread.ID == id })
	if at < 0 {
		return target.Arrival{}, errors.New("that thread has ended; list the threads again")
	}
	arrival := target.Arrival{Thread: threads[at], Reason: target.ReasonPause, AllThreads: all || id == 0, Note: insideCall}
	if arrival.AllThreads {
		id = 0
	}
	hold, err := t.control.Hold(ctx, id)
	if err != nil {
		return target.Arrival{}, err
	}
	h := t.newHalt(arrival.Thread.ID, hold)
	for deadline := time.Now().Add(parkWait); time.Now().Before(deadline); time.Sleep(parkCheck) {
		if parked, err := t.control.Parked(ctx); err != nil || slices.Contains(parked, h.thread) {
			arrival.Note = ""
			break
		}
	}
	if arrival.Location, err = h.top(ctx); err != nil {
		return target.Arrival{}, cmp.Or(h.Resume(ctx), err)
	}
	arrival.Halt = h
	return arrival, nil
}

// CancelStep is part of target.Target.
func (t *debuggee) CancelStep(ctx context.Context, thread target.ThreadID) error {
	return t.control.CancelStep(ctx, thread)
}

// halt implements target.Halt.
type halt struct {
	target *debuggee
	values *probe.Halt
	thread target.ThreadID
	holds  []control.Hold
	over   atomic.Bool
}

func (t *debuggee) newHalt(thread target.ThreadID, hold control.Hold) *halt {
	return &halt{target: t, values: t.probe.Halt(), thread: thread, holds: []control.Hold{hold}}
}

// during gives no answer that may have been read after the halt's end.
func during[T any](h *halt, read func() (T, error)) (none T, _ error) {
	if h.over.Load() {
		return none, target.ErrResumed
	}
	value, err := read()
	if h.over.Load() {
		return none, target.ErrResumed
	}
	return value, err
}

func (h *halt) top(ctx context.Context) (target.Location, error) {
	frames, _, err := h.Frames(ctx, h.thread, 0, 1)
	if len(frames) == 0 {
		return target.Location{Line: -1}, err
	}
	return frames[0], nil
}

func (h *halt) Frames(ctx context.Context, thread target.ThreadID, start, count int) (_ []target.Location, total int, _ error) {
	located, err := during(h, func() (located []target.Location, _ error) {
		frames, err := h.target.probe.Frames(ctx, thread)
		total = len(frames)
		if frames = frames[min(max(0, start), total):]; count > 0 {
			frames = frames[:min(count, len(frames))]
		}
		for _, frame := range frames {
			at := h.target.Locate(frame)
			at.File = h.target.fileOf(string(frame.File))
			located = append(located, at)
		}
		return located, err
	})
	return located, total, err
}

func (h *halt) Variables(ctx context.Context, frame target.FrameRef, r target.Reading) (target.Scope, error) {
	return during(h, func() (target.Scope, error) { return h.values.Variables(ctx, frame, r) })
}

func (h *halt) Evaluate(ctx context.Context, frame target.FrameRef, expressions []string, r target.Reading) ([]target.Evaluation, error) {
	return during(h, func() ([]target.Evaluation, error) { return h.values.Evaluate(ctx, frame, expressions, r) })
}

func (h *halt) Members(ctx context.Context, ref target.Ref, page target.Page, r target.Reading) ([]target.Variable, error) {
	return during(h, func() ([]target.Variable, error) { return h.values.Members(ctx, ref, page, r) })
}

func (h *halt) Assign(ctx context.Context, frame target.FrameRef, a target.Assignment, r target.Reading) (target.Evaluation, error) {
	return during(h, func() (target.Evaluation, error) { return h.values.Assign(ctx, frame, a, r) })
}

func (h *halt) Complete(ctx context.Context, frame target.FrameRef, text string, column int) ([]target.Completion, error) {
	return during(h, func() ([]target.Completion, error) { return h.values.Complete(ctx, frame, text, column) })
}

func (h *halt) Exception(ctx context.Context, r target.Reading) (target.Thrown, error) {
	return during(h, func() (target.Thrown, error) { return h.values.Exception(ctx, h.thread, r) })
}

var errNoCalls = python.Lacks("stepping into a chosen call", "step into, and out of the calls before it")

func (*halt) Calls(context.Context, target.ThreadID) ([]target.Call, error) { return nil, errNoCalls }

func (h *halt) CheckStep(_ context.Context, step target.Step) error {
	switch {
	case h.over.Load():
		return target.ErrResumed
	case step.Kind == target.StepRestart:
		return python.Lacks("restarting a frame", "evaluate the call again, or restart the program")
	case step.Call != 0:
		return errNoCalls
	}
	return nil
}

func (h *halt) Step(ctx context.Context, step target.Step) error { return h.end(ctx, &step) }

func (h *halt) Resume(ctx context.Context) error { return h.end(ctx, nil) }

// end outlasts ctx, since a thread must not stay held for want of patience.
func (h *halt) end(ctx context.Context, step *target.Step) error {
	if h.over.Swap(true) {
		return target.ErrResumed
	}
	ended := make(chan error, 1)
	go func() {
		ctx := context.WithoutCancel(ctx)
		_ = h.values.Release(ctx)
		ended <- h.target.control.Release(ctx, step, h.holds...)
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
