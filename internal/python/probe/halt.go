package probe

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf16"

	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultCallTimeout = 5 * time.Second
	// interruptGrace is how long the probe has to interrupt an evaluation that is overdue, and say so.
	interruptGrace = time.Second
)

func callTimeout(r target.Reading) time.Duration {
	if r.CallTimeout <= 0 {
		return defaultCallTimeout
	}
	return r.CallTimeout
}

// Frames returns a thread's frames from the top, without the debugger's. At an uncaught exception they are its traceback.
func (p *Probe) Frames(ctx context.Context, thread target.ThreadID) (frames []record.Frame, err error) {
	err = p.call(ctx, "frames", arguments{"thread": thread}, &frames)
	return frames, err
}

// Halt is the reading part of a target.Halt.
type Halt struct {
	probe *Probe
	id    int64
}

// Halt begins one. The program keeps the objects behind its refs until Release.
func (p *Probe) Halt() *Halt { return &Halt{p, p.halts.Add(1)} }

// Release lets go of the refs.
func (h *Halt) Release(ctx context.Context) error {
	return h.probe.call(ctx, "release", arguments{"halt": h.id}, nil)
}

var errOverdue = errors.New("the evaluation timed out inside a call that cannot be interrupted, such as a sleep or a wait for a lock; " +
	"the thread goes on when that returns, and its variables can still be read")

func (h *Halt) call(ctx context.Context, name string, with arguments, r target.Reading, result any) error {
	bounded, cancel := context.WithTimeoutCause(ctx, callTimeout(r)+interruptGrace, errOverdue)
	defer cancel()
	with["halt"], with["reading"] = h.id, readingOf(r)
	err := h.probe.call(bounded, name, with, result)
	if err != nil && errors.Is(context.Cause(bounded), errOverdue) {
		return errOverdue
	}
	return err
}

func in(frame target.FrameRef, with arguments) arguments {
	with["thread"], with["depth"] = frame.Thread, frame.Depth
	return with
}

// shown is a value with the way to its members.
type shown struct {
	record.Result
	Name    record.Text `json:"name"`
	Ref     target.Ref  `json:"ref"`
	Indexed int         `json:"indexed"`
	Lazy    bool        `json:"lazy"`
}

func (s shown) evaluation() target.Evaluation {
	return target.Evaluation{Result: s.Capture(), Ref: s.Ref, Indexed: max(0, s.Indexed)}
}

func variables(all []shown) []target.Variable {
	out := make([]target.Variable, len(all))
	for i, s := range all {
		out[i] = target.Variable{
			Name: string(s.Name), Value: s.Value.Capture(), Expression: string(s.Expr), Ref: s.Ref, Indexed: max(0, s.Indexed), Lazy: s.Lazy,
		}
	}
	return out
}

// Variables is part of target.Halt.
func (h *Halt) Variables(ctx context.Context, frame target.FrameRef, r target.Reading) (target.Scope, error) {
	var scope struct {
		Variables []shown `json:"variables"`
		Note      string  `json:"note"`
	}
	err := h.call(ctx, "variables", in(frame, arguments{}), r, &scope)
	return target.Scope{Variables: variables(scope.Variables), Note: scope.Note}, err
}

// Evaluate is part of target.Halt. At capture.Eval the text may be statements.
func (h *Halt) Evaluate(ctx context.Context, frame target.FrameRef, expressions []string, r target.Reading) ([]target.Evaluation, error) {
	out := make([]target.Evaluation, len(expressions))
	for i, text := range expressions {
		var result shown
		switch err := h.call(ctx, "evaluate", in(frame, arguments{"text": text}), r, &result); {
		case errors.Is(err, errOverdue):
			result.Error = record.Text(err.Error())
		case err != nil:
			return nil, err
		}
		result.Expr = record.Text(text)
		out[i] = result.evaluation()
	}
	return out, nil
}

// Members is part of target.Halt.
func (h *Halt) Members(ctx context.Context, ref target.Ref, page target.Page, r target.Reading) ([]target.Variable, error) {
	var members []shown
	err := h.call(ctx, "members", arguments{
		"ref": ref, "named": page.Named, "indexed": page.Indexed, "start": max(0, page.Start), "count": max(0, page.Count),
	}, r, &members)
	return variables(members), err
}

// Assign is part of target.Halt.
func (h *Halt) Assign(ctx context.Context, frame target.FrameRef, a target.Assignment, r target.Reading) (target.Evaluation, error) {
	var result shown
	if err := h.call(ctx, "assign", in(frame, arguments{"ref": a.In, "name": a.Target, "text": a.Value}), r, &result); err != nil {
		return target.Evaluation{}, err
	}
	return result.evaluation(), nil
}

// Complete is part of target.Halt.
func (h *Halt) Complete(ctx context.Context, frame target.FrameRef, text string, column int) ([]target.Completion, error) {
	units := utf16.Encode([]rune(text))
	if column < 0 || column > len(units) {
		return nil, fmt.Errorf("the column is %d, and the text ends at %d", column, len(units))
	}
	var answer struct {
		Typed string              `json:"typed"`
		Names []target.Completion `json:"names"`
	}
	before := string(utf16.Decode(units[:column]))
	if err := h.call(ctx, "complete", in(frame, arguments{"text": before}), target.Reading{}, &answer); err != nil {
		return nil, err
	}
	for i := range answer.Names {
		answer.Names[i].Replaces = len(utf16.Encode([]rune(answer.Typed)))
	}
	return answer.Names, nil
}

// Exception describes what a thread is stopped at, with its causes.
func (h *Halt) Exception(ctx context.Context, thread target.ThreadID, r target.Reading) (target.Thrown, error) {
	var chain []struct {
		Type    string        `json:"type"`
		Path    string        `json:"path"`
		Message record.Result `json:"message"`
		Caught  bool          `json:"caught"`
	}
	if err := h.call(ctx, "exception", in(target.FrameRef{Thread: thread}, arguments{}), r, &chain); err != nil {
		return target.Thrown{}, err
	}
	var first target.Thrown
	for i, link := 0, &first; i < len(chain); i++ {
		*link = target.Thrown{Type: chain[i].Type, Expression: chain[i].Path, Message: chain[i].Message.Capture(), Caught: chain[i].Caught}
		if i+1 < len(chain) {
			link.Cause = new(target.Thrown)
			link = link.Cause
		}
	}
	return first, nil
}
