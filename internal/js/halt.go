package js

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxRealms bounds the contexts that the frames of one stop can be read in. A Ref's remainder says which one it is of.
const maxRealms = 16

// halt is a pause as the user sees it. All its work is done in the loop.
type halt struct {
	target *nodeTarget
	pause  *pause
	// frames are the pause's without ours. An idle program keeps the one that paused it.
	frames []cdp.CallFrame
	// thrown and returned are RemoteObjects, or nil.
	thrown, returned json.RawMessage
	caught           bool
	secretReturn     bool
	// unwound is the stack of an exception that has left its frames. It stands in for frames, where it is set.
	unwound []target.Location
	// pausedOnly says that no breakpoint or step has a part in it.
	pausedOnly bool

	realms []*realm
	stops  []*probe.Stop // one for each of realms
}

func (t *nodeTarget) newHalt(p *pause) *halt {
	h := &halt{target: t, pause: p}
	h.frames = slices.DeleteFunc(slices.Clone(p.Frames), func(f cdp.CallFrame) bool { return t.script(f.Location.Script).isOurs() })
	if t.script(p.Frames[0].Location.Script).isOurs() {
		h.frames = p.Frames[:1]
	}
	return h
}

func (h *halt) isIdle() bool { return h.target.script(h.frames[0].Location.Script).isOurs() }

func (h *halt) depth() int { return cmp.Or(len(h.unwound), len(h.frames)) }

func (h *halt) locate(ctx context.Context, depth int) target.Location {
	switch {
	case h.unwound != nil:
		return h.unwound[min(depth, len(h.unwound)-1)]
	case h.isIdle():
		return target.Location{Class: "<event loop>", Method: "<idle>", Line: -1}
	}
	return h.target.locateFrame(ctx, h.frames[depth])
}

// read runs work in the loop, unless the halt is over by then. An answer that comes after its end is not believed.
func read[T any](ctx context.Context, h *halt, work func(context.Context) (T, error)) (T, error) {
	return inLoop(ctx, h.target, func(context.Context) (value T, err error) {
		if !h.pause.over.Load() {
			value, err = work(ctx)
		}
		if h.pause.over.Load() {
			return *new(T), target.ErrResumed
		}
		return value, err
	})
}

// enter readies a frame for the probe runtime of its context.
func (h *halt) enter(ctx context.Context, depth int) (*probe.Stop, probe.Frame, error) {
	if depth >= h.depth() {
		return nil, probe.Frame{}, fmt.Errorf("there is no frame %d: the stack has %d", depth, h.depth())
	}
	t, at := h.target, h.frames[0]
	if h.unwound == nil {
		at = h.frames[depth]
	}
	r, err := t.realmOf(ctx, at)
	if err != nil {
		return nil, probe.Frame{}, err
	}
	if !slices.Contains(h.realms, r) {
		if len(h.realms) == maxRealms {
			return nil, probe.Frame{}, fmt.Errorf("frames of more than %d contexts cannot be read at one stop", maxRealms)
		}
		h.realms, h.stops = append(h.realms, r), append(h.stops, r.remote.Stop(at.ID, h.thrown))
	}
	s := t.script(at.Location.Script)
	frame := probe.Frame{ID: at.ID, Return: t.resultOf(ctx, at), Names: t.namesAtBreak(ctx, s, at.Location, at.Return != nil)}
	frame.SecretReturn = t.returnsSecret(ctx, at)
	frame.Names.Droppable = t.droppableAt(ctx, s, at.Location, depth == 0 && len(h.pause.Breakpoints) > 0)
	if depth == 0 && h.returned != nil {
		frame.Return, frame.SecretReturn = h.returned, h.secretReturn
	}
	for _, scope := range at.Scopes {
		if h.unwound == nil {
			frame.Scopes = append(frame.Scopes, probe.Scope{Type: scope.Type, ObjectID: scope.Object.ID})
		}
	}
	return h.stops[slices.Index(h.realms, r)], frame, nil
}

func (h *halt) refOut(stop *probe.Stop, ref *target.Ref) {
	if *ref != 0 {
		*ref = *ref*maxRealms + target.Ref(slices.Index(h.stops, stop))
	}
}

func (h *halt) refIn(ref target.Ref) (*probe.Stop, target.Ref, error) {
	if ref < maxRealms || int(ref%maxRealms) >= len(h.stops) {
		return nil, 0, errors.New("no such value at this stop")
	}
	return h.stops[ref%maxRealms], ref / maxRealms, nil
}

// Frames is part of target.Halt.
func (h *halt) Frames(ctx context.Context, _ target.ThreadID, start, count int) ([]target.Location, int, error) {
	frames, err := read(ctx, h, func(ctx context.Context) (frames []target.Location, _ error) {
		for depth := start; depth < h.depth() && len(frames) < count; depth++ {
			at := h.locate(ctx, depth)
			at.File = h.fileAt(ctx, depth, at)
			frames = append(frames, at)
		}
		return frames, nil
	})
	return frames, h.depth(), err
}

func (h *halt) fileAt(ctx context.Context, depth int, at target.Location) (file target.File) {
	t := h.target
	if h.unwound != nil {
		return target.File{Path: append(t.SourcePaths(ctx, at.Source), "")[0]}
	}
	s := t.script(h.frames[depth].Location.Script)
	if s.isOurs() {
		return file
	}
	from := t.originOf(ctx, h.frames[depth])
	if file.Path, file.Stale = from.file, t.isStale(ctx, s, from); file.Stale {
		file.Doubt = staleReason
	}
	return file
}

// Variables is part of target.Halt.
func (h *halt) Variables(ctx context.Context, ref target.FrameRef, reading target.Reading) (target.Scope, error) {
	return read(ctx, h, func(ctx context.Context) (target.Scope, error) {
		stop, frame, err := h.enter(ctx, ref.Depth)
		if err != nil {
			return target.Scope{}, err
		}
		scope, err := stop.Variables(ctx, frame, reading)
		if h.unwound != nil {
			scope.Note = unwoundNote
			scope.Variables = slices.DeleteFunc(scope.Variables, func(v target.Variable) bool { return v.Name == "this" })
		}
		for i := range scope.Variables {
			h.refOut(stop, &scope.Variables[i].Ref)
		}
		return scope, err
	})
}

// Evaluate is part of target.Halt.
func (h *halt) Evaluate(ctx context.Context, ref target.FrameRef, expressions []string, reading target.Reading) ([]target.Evaluation, error) {
	return read(ctx, h, func(ctx context.Context) ([]target.Evaluation, error) {
		stop, frame, err := h.enter(ctx, ref.Depth)
		if err != nil {
			return nil, err
		}
		evaluations, err := stop.Evaluate(ctx, frame, expressions, reading)
		for i := range evaluations {
			h.refOut(stop, &evaluations[i].Ref)
		}
		return evaluations, err
	})
}

// Members is part of target.Halt.
func (h *halt) Members(ctx context.Context, ref target.Ref, page target.Page, reading target.Reading) ([]target.Variable, error) {
	return read(ctx, h, func(ctx context.Context) ([]target.Variable, error) {
		stop, inner, err := h.refIn(ref)
		if err != nil {
			return nil, err
		}
		members, err := stop.Members(ctx, inner, page, reading)
		for i := range members {
			h.refOut(stop, &members[i].Ref)
		}
		return members, err
	})
}

// Assign is part of target.Halt.
func (h *halt) Assign(ctx context.Context, ref target.FrameRef, assignment target.Assignment, reading target.Reading) (target.Evaluation, error) {
	return read(ctx, h, func(ctx context.Context) (target.Evaluation, error) {
		stop, frame, err := h.enter(ctx, ref.Depth)
		if err == nil && assignment.In != 0 {
			var owner *probe.Stop
			if owner, assignment.In, err = h.refIn(assignment.In); err == nil && owner != stop {
				err = errors.New("the value belongs to another context than the frame; choose the frame that it was read in")
			}
		}
		if err != nil {
			return target.Evaluation{}, err
		}
		stored, err := stop.Assign(ctx, frame, assignment, reading)
		h.refOut(stop, &stored.Ref)
		return stored, err
	})
}

// Complete is part of target.Halt.
func (h *halt) Complete(ctx context.Context, ref target.FrameRef, text string, column int) ([]target.Completion, error) {
	return read(ctx, h, func(ctx context.Context) ([]target.Completion, error) {
		stop, frame, err := h.enter(ctx, ref.Depth)
		if err != nil {
			return nil, err
		}
		return stop.Complete(ctx, frame, text, column)
	})
}

// Exception is part of target.Halt.
func (h *halt) Exception(ctx context.Context, reading target.Reading) (target.Thrown, error) {
	return read(ctx, h, func(ctx context.Context) (target.Thrown, error) {
		if h.thrown == nil {
			return target.Thrown{}, errors.New("this stop is not at an exception")
		}
		stop, _, err := h.enter(ctx, 0)
		if err != nil {
			return target.Thrown{}, err
		}
		thrown, err := stop.Exception(ctx, reading)
		thrown.Caught = h.caught
		return thrown, err
	})
}

// Calls is part of target.Halt.
func (*halt) Calls(context.Context, target.ThreadID) ([]target.Call, error) {
	return nil, nodeRuntime.Lacks("choosing the call to step into", "step into each call and out again, or set a breakpoint in the one that is meant")
}

// Resume is part of target.Halt.
func (h *halt) Resume(ctx context.Context) error {
	return h.target.do(ctx, func(ctx context.Context) error {
		h.end(ctx, resume, nil)
		return nil
	})
}

// end lets go of the values that were read, and has the program go on.
func (h *halt) end(ctx context.Context, method string, params any) {
	if !h.pause.over.Load() {
		h.release(ctx)
		h.target.goOn(h.pause, method, params)
	}
}

func (h *halt) release(ctx context.Context) {
	t := h.target
	for _, stop := range h.stops {
		t.note("release a stop's values", stop.Release(ctx))
	}
	if h.returned != nil {
		t.conn.Send("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": returnedGroup})
	}
}
