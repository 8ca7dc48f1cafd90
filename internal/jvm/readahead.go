package jvm

import (
	"runtime/debug"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/jdwp"
)

// framesReadAhead is about what an editor shows at first.
const framesReadAhead = 100

// readAhead learns the classes of a stop's frames and variables while the client is still asking for the threads.
// An editor asks one thing after the other, and a first look at a class costs several round trips, which is what makes
// a distant JVM slow. Only what is known of classes is kept; every value is read again when it is asked for.
//
// Its goroutine ends with the halt at the latest. It has a view of the thread to itself, so it keeps no reader
// waiting; if a call moves the thread meanwhile, its reads just fail.
func (h *halt) readAhead(top jdwp.Location) {
	t := h.target
	h.readers.Go(func() {
		defer func() { // it holds no suspension, so a fault here need not cost the session
			if cause := recover(); cause != nil {
				t.log.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		r := t.vm.NewReader(h.life)
		defer r.Close()
		thread := t.vm.StoppedAt(h.own.ID, top)
		_ = r.All(
			func() error { _, err := stack(r, thread, framesReadAhead); return err },
			func() error { _, err := r.JDKType("java.lang.String"); return err },
			func() error { return glanceAtVariables(r, thread) })
	})
}

func glanceAtVariables(r *mirror.Reader, thread *mirror.Thread) error {
	frame, err := r.Frame(thread, 0)
	if err != nil {
		return err
	}
	var table mirror.LocalTable
	if err := r.All(
		func() (err error) { table, err = r.InScope(frame); return err },
		func() error { _, err := r.FrameID(frame); return err },
	); err != nil {
		return err
	}
	r.Each(len(table.Locals)+1, func(i int) {
		var value jdwp.Value
		if i == len(table.Locals) {
			value, _ = r.This(frame)
		} else {
			value, _ = r.Local(frame, table.Locals[i])
		}
		if value.Object() != 0 && value.Tag != jdwp.TagString {
			render.Tree(r, value, capture.Limits{MaxStrLen: 1, MaxRenderNodes: 1})
		}
	})
	return nil
}
