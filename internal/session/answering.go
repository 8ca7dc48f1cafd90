package session

import (
	"context"

	"github.com/tandem-debug/tandem/internal/target"
)

// The methods in this file stand in front of those of a target and of its halts, so that no call hangs on a silent one.

func (t *liveTarget) Arm(ctx context.Context, b target.Breakpoint) (target.Binding, error) {
	return whileAnswering(ctx, t.link, func(ctx context.Context) (target.Binding, error) { return t.Target.Arm(ctx, b) })
}

func (t *liveTarget) Rearm(ctx context.Context, b target.Breakpoint) (target.Binding, error) {
	return seeThrough(t, func() (target.Binding, error) { return t.Target.Rearm(ctx, b) }, nil)
}

func (t *liveTarget) Disarm(ctx context.Context, id target.BreakpointID) error {
	return t.deliver(func() error { return t.Target.Disarm(context.WithoutCancel(ctx), id) })
}

func (t *liveTarget) Flush(ctx context.Context) error {
	_, err := whileAnswering(ctx, t.link, func(ctx context.Context) (any, error) { return nil, t.Target.Flush(ctx) })
	return err
}

func (t *liveTarget) Explain(ctx context.Context, id target.BreakpointID) (target.Binding, error) {
	return whileAnswering(ctx, t.link, func(ctx context.Context) (target.Binding, error) { return t.Target.Explain(ctx, id) })
}

func (t *liveTarget) Threads(ctx context.Context) ([]target.Thread, error) {
	return whileAnswering(ctx, t.link, t.Target.Threads)
}

func (t *liveTarget) ThreadStates(ctx context.Context, also []target.ThreadID, frames int) ([]target.ThreadState, error) {
	return seeThrough(t, func() ([]target.ThreadState, error) { return t.Target.ThreadStates(ctx, also, frames) }, nil)
}

// Pause undoes a pause that comes about after its caller was told that it failed.
func (t *liveTarget) Pause(ctx context.Context, thread target.ThreadID, all bool) (target.Arrival, error) {
	return seeThrough(t, func() (target.Arrival, error) { return t.Target.Pause(ctx, thread, all) },
		func(late target.Arrival) { t.session.onTarget("undo a pause", late.Halt.Resume) })
}

func (t *liveTarget) Reload(ctx context.Context, folders []string) ([]string, error) {
	return seeThrough(t, func() ([]string, error) { return t.Target.Reload(ctx, folders) },
		func(classes []string) {
			t.session.mu.Lock()
			defer t.session.mu.Unlock()
			t.session.tellAll("the reload has gone through after all: " + listed(classes))
		})
}

func (t *liveTarget) Classes(ctx context.Context, part string) ([]target.Class, error) {
	return whileAnswering(ctx, t.link, func(ctx context.Context) ([]target.Class, error) { return t.Target.Classes(ctx, part) })
}

func (t *liveTarget) CodeLines(ctx context.Context, file string, from, to int) ([]int, error) {
	return whileAnswering(ctx, t.link, func(ctx context.Context) ([]int, error) { return t.Target.CodeLines(ctx, file, from, to) })
}

// answeringHalt is a halt of a target that may fall silent.
type answeringHalt struct {
	target.Halt
	of *liveTarget
}

func (h answeringHalt) Frames(ctx context.Context, thread target.ThreadID, start, count int) (frames []target.Location, total int, err error) {
	frames, err = whileAnswering(ctx, h.of.link, func(ctx context.Context) (frames []target.Location, err error) {
		frames, total, err = h.Halt.Frames(ctx, thread, start, count)
		return frames, err
	})
	return frames, total, err
}

func (h answeringHalt) Variables(ctx context.Context, frame target.FrameRef, reading target.Reading) (target.Scope, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) (target.Scope, error) { return h.Halt.Variables(ctx, frame, reading) })
}

func (h answeringHalt) Evaluate(ctx context.Context, frame target.FrameRef, texts []string, reading target.Reading) ([]target.Evaluation, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) ([]target.Evaluation, error) {
		return h.Halt.Evaluate(ctx, frame, texts, reading)
	})
}

func (h answeringHalt) Members(ctx context.Context, ref target.Ref, page target.Page, reading target.Reading) ([]target.Variable, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) ([]target.Variable, error) { return h.Halt.Members(ctx, ref, page, reading) })
}

func (h answeringHalt) Assign(ctx context.Context, frame target.FrameRef, what target.Assignment, reading target.Reading) (target.Evaluation, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) (target.Evaluation, error) { return h.Halt.Assign(ctx, frame, what, reading) })
}

func (h answeringHalt) Complete(ctx context.Context, frame target.FrameRef, text string, column int) ([]target.Completion, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) ([]target.Completion, error) {
		return h.Halt.Complete(ctx, frame, text, column)
	})
}

func (h answeringHalt) Exception(ctx context.Context, reading target.Reading) (target.Thrown, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) (target.Thrown, error) { return h.Halt.Exception(ctx, reading) })
}

func (h answeringHalt) Calls(ctx context.Context, thread target.ThreadID) ([]target.Call, error) {
	return whileAnswering(ctx, h.of.link, func(ctx context.Context) ([]target.Call, error) { return h.Halt.Calls(ctx, thread) })
}

func (h answeringHalt) CheckStep(ctx context.Context, step target.Step) error {
	_, err := whileAnswering(ctx, h.of.link, func(ctx context.Context) (any, error) { return nil, h.Halt.CheckStep(ctx, step) })
	return err
}

func (h answeringHalt) Step(ctx context.Context, step target.Step) error {
	return h.of.deliver(func() error { return h.Halt.Step(context.WithoutCancel(ctx), step) })
}

func (h answeringHalt) Resume(ctx context.Context) error {
	return h.of.deliver(func() error { return h.Halt.Resume(context.WithoutCancel(ctx)) })
}
