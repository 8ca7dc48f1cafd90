package jvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// These stand for the object whose member is assigned, and for a map's key. No expression need lead to them.
const (
	containerName = "$container"
	keyName       = "$key"
)

// Assign is part of target.Halt.
func (h *halt) Assign(ctx context.Context, ref target.FrameRef, assignment target.Assignment, reading target.Reading) (target.Evaluation, error) {
	if thread, known := h.handles.Thread(assignment.In); known && target.ThreadID(thread.ID) != ref.Thread {
		ref = target.FrameRef{Thread: target.ThreadID(thread.ID)}
	}
	return within(ctx, h, ref.Thread, func(r *mirror.Reader, thread *mirror.Thread) (target.Evaluation, error) {
		frame, err := r.Frame(thread, ref.Depth)
		if err != nil {
			return target.Evaluation{}, err
		}
		scope := h.scope(r, frame, reading)
		if assignment.In == 0 {
			expression, err := eval.CompileAssignment(assignment.Target, assignment.Value)
			return h.evaluate(scope, assignment.Target, expression, err), nil
		}
		container, known := h.handles.Container(assignment.In)
		if !known {
			return target.Evaluation{}, errors.New("this row is not a variable of the program, so it cannot be assigned")
		}
		scope.Bindings = map[string]jdwp.Value{containerName: container}
		maps.Copy(scope.Bindings, h.bindingsOf(frame))
		member, err := h.memberAssignment(scope, container, assignment)
		if err != nil {
			return target.Evaluation{}, err
		}
		expression, err := eval.CompileRowAssignment(member.Target, member.Value, h.handles.Expression(assignment.In))
		return h.evaluate(scope, "", expression, err), nil
	})
}

// memberAssignment turns the name of a row into an expression.
func (h *halt) memberAssignment(scope eval.Scope, container jdwp.Value, row target.Assignment) (target.Assignment, error) {
	shape := render.Describe(scope.Reader, container, 1)
	if shape.Proxied { // the rows are those of its target
		scope.Bindings[containerName] = jdwp.ObjectValue(shape.Object)
	}
	sequence, keys := shape.Sequence, h.handles.Keys(shape.Object, row.Target)
	owner, field, shadowed := strings.Cut(row.Target, ".")
	switch {
	case len(keys) > 1:
		return row, fmt.Errorf("%d keys of this map look alike; assign the entry with put() in an expression", len(keys))
	case len(keys) == 1:
		scope.Bindings[keyName], row.Target = keys[0], containerName+"["+keyName+"]"
	case strings.HasPrefix(row.Target, "["):
		row.Target = containerName + row.Target
	case sequence != nil && sequence.IsMap():
		row.Target = containerName + "[" + row.Target + "]"
	case shadowed:
		row.Target = fmt.Sprintf("((%s) %s).%s", owner, containerName, field)
	default:
		row.Target = containerName + "." + row.Target
	}
	return row, nil
}

// Complete is part of target.Halt.
func (h *halt) Complete(ctx context.Context, ref target.FrameRef, text string, column int) ([]target.Completion, error) {
	return within(ctx, h, ref.Thread, func(r *mirror.Reader, thread *mirror.Thread) ([]target.Completion, error) {
		frame, err := r.Frame(thread, ref.Depth)
		if err != nil {
			return nil, err
		}
		found, typed := eval.Complete(h.scope(r, frame, target.Reading{Limits: capture.DefaultLimits()}), text, column)
		completions := make([]target.Completion, len(found))
		for i, one := range found {
			completions[i] = target.Completion{Name: one.Name, Kind: string(one.Kind), Detail: one.Detail, Replaces: typed}
		}
		return completions, nil
	})
}

// Exception is part of target.Halt.
func (h *halt) Exception(ctx context.Context, reading target.Reading) (target.Thrown, error) {
	const mostCauses = 8
	if _, thrown := h.bindings[exceptionName]; !thrown {
		return target.Thrown{}, errors.New("this stop is not at an exception")
	}
	return within(ctx, h, target.ThreadID(h.own.ID), func(r *mirror.Reader, thread *mirror.Thread) (target.Thrown, error) {
		frame, err := r.Frame(thread, 0)
		if err != nil {
			return target.Thrown{}, err
		}
		ask := func(of jdwp.Value, member string) (capture.Result, jdwp.Value) {
			expression, _ := eval.Compile(exceptionName + "." + member)
			scope := h.scope(r, frame, reading)
			scope.Bindings = map[string]jdwp.Value{exceptionName: of}
			return expression.Capture(scope)
		}
		first := target.Thrown{Caught: h.caught, Expression: exceptionName}
		for link, exception, causes := &first, h.bindings[exceptionName], 0; ; causes++ {
			class, err := r.TypeOf(exception.Object())
			if err != nil {
				return first, err
			}
			link.Type = class.Name
			link.Message, _ = ask(exception, "getMessage()")
			if _, exception = ask(exception, "getCause()"); exception.Object() == 0 || causes == mostCauses {
				return first, nil
			}
			link.Cause = &target.Thrown{Expression: link.Expression + ".getCause()"}
			link = link.Cause
		}
	})
}
