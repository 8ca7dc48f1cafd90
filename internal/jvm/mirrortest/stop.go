// Package mirrortest gives tests a real JVM that is stopped at a line.
package mirrortest

import (
	"context"
	"net"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvmtest" //nolint:depguard // only tests import this package
	"github.com/tandem-debug/tandem/jdwp"
)

// StopAt runs a fixture until a thread reaches the marker's line, and leaves that thread stopped, with no event
// requests in force. Other threads run on. The JVM ends with the test.
func StopAt(t testing.TB, fixture jvmtest.Fixture, mainClass, marker string) (*mirror.VM, *mirror.Thread) {
	t.Helper()
	return Attach(t, fixture, fixture.Listen(t, true, mainClass), marker)
}

// Attach is StopAt for a JVM that the test started suspended, to give it options or to read its output.
func Attach(t testing.TB, fixture jvmtest.Fixture, jvm *jvmtest.JVM, marker string) (*mirror.VM, *mirror.Thread) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	defer cancel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("running to %s: %v; the JVM printed:\n%s", marker, err, jvm.Output())
		}
	}
	socket, err := net.Dial("tcp", jvm.Address())
	check(err)
	conn, err := jdwp.Open(ctx, socket)
	check(err)
	t.Cleanup(func() { conn.Close() })
	vm, err := mirror.Open(ctx, conn)
	check(err)
	file, line := fixture.Mark(t, marker)
	run := runner{ctx: ctx, vm: vm, file: filepath.Base(file), line: line, requests: map[jdwp.RequestID]jdwp.EventKind{}}
	thread, err := run.toLine()
	check(err)
	return vm, thread
}

// Reader returns a reader that is closed when the test ends.
func Reader(t testing.TB, vm *mirror.VM) *mirror.Reader {
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	r := vm.NewReader(ctx)
	t.Cleanup(func() {
		r.Close()
		cancel()
	})
	return r
}

// Local reads a variable of the thread's top frame.
func Local(t testing.TB, r *mirror.Reader, thread *mirror.Thread, name string) jdwp.Value {
	t.Helper()
	frame, err := r.Frame(thread, 0)
	if err != nil {
		t.Fatal(err)
	}
	table, err := r.InScope(frame)
	at := slices.IndexFunc(table.Locals, func(local *mirror.Local) bool { return local.Name == name })
	if at < 0 {
		t.Fatalf("no variable %s is in scope (error: %v)", name, err)
	}
	value, err := r.Local(frame, table.Locals[at])
	if err != nil {
		t.Fatalf("reading %s: %v", name, err)
	}
	return value
}

type runner struct {
	ctx      context.Context
	vm       *mirror.VM
	file     string
	line     int
	requests map[jdwp.RequestID]jdwp.EventKind
}

func (run runner) toLine() (*mirror.Thread, error) {
	conn := run.vm.Conn
	err := run.request(jdwp.EventClassPrepare, jdwp.ClassExclude("java.*"), jdwp.ClassExclude("jdk.*"), jdwp.ClassExclude("sun.*"))
	for err == nil {
		var set jdwp.EventSet
		if set, err = conn.NextEvents(run.ctx); err != nil {
			break
		}
		switch event := set.Events[0]; event.Kind {
		case jdwp.EventVMStart:
			_, err = conn.ResumeVM().Wait(run.ctx)
		case jdwp.EventClassPrepare:
			if err = run.breakIn(run.vm.KnownClass(event.Type.Kind, event.Type.ID, event.Signature)); err == nil {
				_, err = conn.ResumeThread(event.Thread).Wait(run.ctx)
			}
		case jdwp.EventBreakpoint:
			for id, kind := range run.requests {
				conn.ClearEventRequest(kind, id)
			}
			return run.vm.StoppedAt(event.Thread, event.Location), conn.Flush()
		}
	}
	return nil, err
}

func (run runner) request(kind jdwp.EventKind, modifiers ...jdwp.Modifier) error {
	id, err := run.vm.Conn.SetEventRequest(kind, jdwp.SuspendEventThread, modifiers...).Wait(run.ctx)
	run.requests[id] = kind
	return err
}

func (run runner) breakIn(class *mirror.Class) error {
	r := run.vm.NewReader(run.ctx)
	defer r.Close()
	if file, err := r.SourceFile(class); err != nil || file != run.file {
		return err
	}
	methods, err := r.Methods(class)
	if err != nil {
		return err
	}
	_, err = mirror.Map(r, methods, func(method *mirror.Method) (bool, error) {
		lines, err := r.Lines(method)
		at := slices.IndexFunc(lines, func(line mirror.Line) bool { return line.Number == run.line })
		if at < 0 {
			return false, err
		}
		return true, run.request(jdwp.EventBreakpoint, jdwp.LocationOnly(method.At(lines[at].Index)))
	})
	return err
}
