package jvm

import (
	"context"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// shutdownClass runs the shutdown hooks, and then its method halt.
const shutdownClass = "java.lang.Shutdown"

// KeepStopped is part of target.Target. When a JVM exits, its agent first resumes every thread, and one that was
// stopped gets to run the very lines that it was stopped before. So the exit is caught once the hooks are done,
// and finished with JDWP's Exit, which resumes nothing. The goroutine ends with the connection.
func (t *vmTarget) KeepStopped(ctx context.Context) error {
	// Each has room for an event, in case another comes while the first is dealt with.
	prepared, halting := make(gate, 1), make(gate, 1)
	go func() {
		defer t.contain()
		for {
			select {
			case event := <-prepared:
				_ = t.catchHalt(t.life, halting) // without it the JVM exits in its usual way
				t.resumeThread(event.Thread)
			case event := <-halting:
				t.exitFor(event.Thread)
			case <-t.dispatched:
				return
			}
		}
	}()
	_, err := read(ctx, t, func(r *mirror.Reader) (any, error) {
		return t.requests.Set(r, prepared, jdwp.EventClassPrepare, jdwp.ClassMatch(shutdownClass))
	})
	if err != nil {
		return err
	}
	return t.catchHalt(ctx, halting)
}

// catchHalt does nothing while the class is not loaded.
func (t *vmTarget) catchHalt(ctx context.Context, halting gate) error {
	_, err := read(ctx, t, func(r *mirror.Reader) (any, error) {
		loaded, err := r.ClassesNamed(shutdownClass)
		if len(loaded) == 0 {
			return nil, err
		}
		methods, err := r.Methods(loaded[0])
		at := slices.IndexFunc(methods, func(m *mirror.Method) bool { return m.Name == "halt" })
		if at < 0 {
			return nil, err
		}
		return t.requests.Set(r, halting, jdwp.EventBreakpoint, jdwp.LocationOnly(methods[at].At(0)))
	})
	return err
}

// exitFor ends the JVM with the status that a thread has passed to halt.
func (t *vmTarget) exitFor(thread jdwp.ThreadID) {
	conn, status := t.vm.Conn, killedCode
	if top, err := conn.Frames(thread, 0, 1).Wait(t.life); err == nil && len(top) == 1 {
		if values, err := conn.FrameValues(thread, top[0].ID, []jdwp.Slot{{Index: 0, Tag: jdwp.TagInt}}).Wait(t.life); err == nil {
			status = int(values[0].Int())
		}
	}
	_, _ = conn.Exit(status).Wait(t.life)
}
