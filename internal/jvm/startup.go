package jvm

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	launcherClass = "sun.launcher.LauncherHelper"
	// startEventDelay is how long an attach waits for the start event of a JVM that has not begun to run.
	startEventDelay = time.Second
)

// gate owns a request of the start-up. Its event comes with its thread suspended, which the receiver must resume.
type gate chan jdwp.Event

// finishAttach finds out whether the JVM waits in suspend=y. Only its start event says so, and that can come after
// our first replies. A JVM whose launcher has loaded is past that.
func (t *vmTarget) finishAttach(ctx context.Context) error {
	r := t.vm.NewReader(ctx)
	defer r.Close()
	launchers, err := r.ClassesNamed(launcherClass)
	if err != nil {
		return err
	}
	if len(launchers) == 0 {
		select {
		case <-t.startEvent:
		case <-time.After(startEventDelay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return t.takeStock(r)
}

// finishLaunch can run the JVM until its launcher has found the main class and method. A launch that fails then fails
// here, in the JVM's own words, and still none of the program's code has run.
func (t *vmTarget) finishLaunch(ctx context.Context, mainClass string, runLauncher bool) error {
	if _, err := receive(ctx, t, t.startEvent); err != nil {
		return err
	}
	r := t.vm.NewReader(ctx)
	defer r.Close()
	if t.info.Name = mainClass; mainClass == "" {
		t.identify(r)
	} else {
		t.info.Entry = &target.Place{Class: mainClass, Method: "main"}
	}
	if runLauncher {
		if err := t.runLauncher(ctx, r); err != nil {
			return err
		}
	}
	return t.takeStock(r)
}

func (t *vmTarget) runLauncher(ctx context.Context, r *mirror.Reader) error {
	if loaded, err := r.ClassesNamed(launcherClass); err != nil || len(loaded) > 0 {
		return err
	}
	prepared := make(gate, 1)
	watch, err := t.requests.Set(r, prepared, jdwp.EventClassPrepare, jdwp.ClassMatch(launcherClass))
	if err != nil {
		return err
	}
	event, err := t.runTo(ctx, prepared, watch)
	if err != nil {
		return err
	}
	exits, err := exitsOf(r, t.vm.KnownClass(event.Type.Kind, event.Type.ID, event.Signature), "checkAndLoadMain")
	if err != nil || len(exits) == 0 {
		return err // an unknown launcher stays held where it is
	}
	returning := make(gate, 1)
	breakpoints, err := mirror.Map(r, exits, func(at jdwp.Location) (*events.Request, error) {
		return t.requests.Set(r, returning, jdwp.EventBreakpoint, jdwp.LocationOnly(at))
	})
	if err == nil {
		_, err = t.runTo(ctx, returning, breakpoints...)
	}
	return err
}

// runTo moves the hold on a waiting JVM forward to a gate.
func (t *vmTarget) runTo(ctx context.Context, next gate, requests ...*events.Request) (jdwp.Event, error) {
	t.swapHold(nil)()
	event, err := receive(ctx, t, next)
	t.requests.Clear(requests...)
	if err == nil {
		t.swapHold(func() { t.resumeThread(event.Thread) })
	}
	return event, err
}

// exitsOf returns the lines of a method that end by returning an object.
func exitsOf(r *mirror.Reader, class *mirror.Class, name string) ([]jdwp.Location, error) {
	const areturn = 0xb0
	methods, err := r.Methods(class)
	at := slices.IndexFunc(methods, func(m *mirror.Method) bool { return m.Name == name })
	if at < 0 {
		return nil, err
	}
	method := methods[at]
	lines, err := r.Lines(method)
	if err != nil {
		return nil, err
	}
	code, err := mirror.Await(r, r.VM.Conn.Bytecodes(class.ID, method.ID))
	var exits []jdwp.Location
	for i, line := range lines {
		end := int64(len(code))
		if i+1 < len(lines) {
			end = min(end, lines[i+1].Index)
		}
		if end > 0 && code[end-1] == areturn {
			exits = append(exits, method.At(line.Index))
		}
	}
	return exits, err
}

func (t *vmTarget) takeStock(r *mirror.Reader) error {
	t.mu.Lock()
	t.info.Description, t.info.Waiting = t.vm.Description, t.hold != nil
	t.mu.Unlock()
	return r.All(
		func() error {
			classes, err := mirror.Await(r, t.vm.Conn.AllClasses())
			t.info.LoadedClasses = len(classes)
			return err
		},
		func() error { return t.readPaths(r) })
}

// started takes the JVM's start event, which suspends everything under suspend=y.
func (t *vmTarget) started(set jdwp.EventSet) {
	if set.Policy != jdwp.SuspendNone {
		t.swapHold(func() { t.resume(set) })
	}
	select {
	case t.startEvent <- struct{}{}:
	default:
	}
}

// swapHold sets what lets a waiting JVM run, and returns what did before. A hold that comes after Start is released at once.
func (t *vmTarget) swapHold(release func()) (previous func()) {
	t.mu.Lock()
	previous, t.hold = t.hold, release
	late := t.running && release != nil
	if late {
		t.hold = nil
	}
	t.mu.Unlock()
	if late {
		release()
	}
	if previous == nil {
		return func() {}
	}
	return previous
}

// Start is part of target.Target.
func (t *vmTarget) Start(context.Context) error {
	t.mu.Lock()
	t.running = true
	t.mu.Unlock()
	t.swapHold(nil)()
	return nil
}

func receive[T any](ctx context.Context, t *vmTarget, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-t.life.Done():
		err = target.ErrGone
	case <-ctx.Done():
		err = ctx.Err()
	}
	return value, err
}
