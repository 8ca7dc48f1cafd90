package jvm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/bytecode"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// A call is named by its code index, plus one since an id is never zero.
func callID(index int64) int { return int(index) + 1 }

func callIndex(id int) int64 { return int64(id) - 1 }

// Calls is part of target.Halt.
func (h *halt) Calls(ctx context.Context, id target.ThreadID) ([]target.Call, error) {
	return within(ctx, h, id, callsAhead)
}

// callsAhead lists the calls from the current instruction to the end of its line, in the order in which they run.
func callsAhead(r *mirror.Reader, thread *mirror.Thread) (calls []target.Call, err error) {
	at, err := positionOf(r, thread)
	if err != nil {
		return nil, err
	}
	code, err := r.Code(at.Method)
	if err != nil {
		return nil, err
	}
	pool, err := r.Pool(at.Method.Owner)
	for instruction := range bytecode.Instructions(code) {
		if instruction.Index < at.Index {
			continue
		}
		if line, _ := r.LineAt(at.Method, instruction.Index); line != at.line {
			break
		}
		if callee, isCall := instruction.Callee(); isCall {
			if class, name, _, ok := pool.Member(callee); ok {
				calls = append(calls, target.Call{ID: callID(instruction.Index), Label: callLabel(class, name)})
			}
		}
	}
	return calls, err
}

func callLabel(class, method string) string {
	class = class[strings.LastIndexAny(class, ".$")+1:]
	if method == "<init>" {
		return "new " + class + "()"
	}
	return class + "." + method + "()"
}

// CheckStep is part of target.Halt.
func (h *halt) CheckStep(ctx context.Context, step target.Step) error {
	_, err := within(ctx, h, step.From.Thread, func(r *mirror.Reader, thread *mirror.Thread) (none struct{}, err error) {
		if step.Kind == target.StepRestart {
			return none, checkRestart(r, thread, step.From.Depth)
		}
		if step.Call == 0 {
			if _, depth, err := r.Stack(thread, 0, 0); err != nil || depth > 0 {
				return none, err
			}
			return none, errors.New("this thread runs no Java code, so it cannot step; resume it, or step another")
		}
		calls, err := callsAhead(r, thread)
		if err == nil && !slices.ContainsFunc(calls, func(call target.Call) bool { return call.ID == step.Call }) {
			err = fmt.Errorf("call %d is not ahead on this line; list the calls again", step.Call)
		}
		return none, err
	})
	return err
}

// checkRestart applies the JVM's rules beforehand, since popping frames can fail halfway.
func checkRestart(r *mirror.Reader, thread *mirror.Thread, depth int) error {
	frames, total, err := r.Stack(thread, 0, depth+2)
	switch {
	case err != nil:
		return err
	case depth >= total:
		return fmt.Errorf("there is no frame %d: the thread has %d, counted from 0", depth, total)
	case depth == total-1:
		return errors.New("a thread's first frame cannot be restarted, since nothing could call it again; restart the program instead")
	case thread.Overdue() != nil:
		return errors.New("no frame can be restarted while the thread is inside a call that timed out")
	case slices.ContainsFunc(frames, func(at jdwp.Location) bool { return at.Index < 0 }):
		return errors.New("this frame cannot be restarted: it, its caller or a frame above it is native")
	}
	for _, at := range frames[:depth+1] {
		if method, err := r.MethodAt(at); err == nil && method.Name == "<clinit>" {
			return errors.New("this frame cannot be restarted: it or a frame above it is a static initialiser, which only the JVM can call")
		}
	}
	return nil
}

// isHidden reports a class that the JVM made for a lambda or a method handle.
func isHidden(class *mirror.Class) bool { return strings.Contains(class.Name, "/") }
