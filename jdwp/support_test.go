package jdwp

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func patience(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	t.Cleanup(cancel)
	return ctx
}

func get[T any](t testing.TB, call *Call[T]) T {
	t.Helper()
	value, err := call.Wait(patience(t))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func fails[T any](t testing.TB, call *Call[T], want error) {
	t.Helper()
	if _, err := call.Wait(patience(t)); !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func find[T any](t testing.TB, items []T, wanted func(T) bool) T {
	t.Helper()
	at := slices.IndexFunc(items, wanted)
	if at < 0 {
		t.Fatalf("not among %d items: %.2000v", len(items), items)
	}
	return items[at]
}

func nextSet(t testing.TB, c *Conn) EventSet {
	t.Helper()
	set, err := c.NextEvents(patience(t))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func dial(t testing.TB, address string) net.Conn {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

// debuggee is testdata/wire, with its main class prepared and its main thread suspended.
type debuggee struct {
	*Conn
	fixture jvmtest.Fixture
	jvm     *jvmtest.JVM
	main    ThreadID
	wire    TypeID
}

func start(t *testing.T, jdk jvmtest.JDK) *debuggee {
	t.Helper()
	d := &debuggee{fixture: jvmtest.Compile(t, jdk, "wire")}
	d.jvm = d.fixture.Listen(t, true, "wire.Wire")
	var err error
	if d.Conn, err = Open(patience(t), dial(t, d.jvm.Address())); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	started := nextSet(t, d.Conn)
	d.main = started.Events[0].Thread
	same(t, started, EventSet{SuspendAll, []Event{{Kind: EventVMStart, Thread: d.main}}})

	request := d.SetEventRequest(EventClassPrepare, SuspendEventThread, ClassMatch("wire.W*"))
	get(t, d.ResumeVM())
	prepared := d.event(t, EventClassPrepare)
	d.wire = prepared.Type.ID
	same(t, prepared, Event{
		Kind: EventClassPrepare, Request: get(t, request), Thread: d.main,
		Type: Type{TypeClass, d.wire}, Signature: "Lwire/Wire;", Status: ClassVerified | ClassPrepared,
	})
	return d
}

func (d *debuggee) event(t *testing.T, kind EventKind) Event {
	t.Helper()
	set := nextSet(t, d.Conn)
	if len(set.Events) != 1 || set.Events[0].Kind != kind {
		t.Fatalf("got %+v, want one event of kind %d", set, kind)
	}
	return set.Events[0]
}

// runToLock starts a round and stops it at the marker "locked".
func (d *debuggee) runToLock(t *testing.T) {
	t.Helper()
	at := d.at(t, "round", "locked")
	request := get(t, d.SetEventRequest(EventBreakpoint, SuspendEventThread, LocationOnly(at)))
	d.jvm.Send(t, "go")
	get(t, d.ResumeThread(d.main))
	same(t, nextSet(t, d.Conn), EventSet{SuspendEventThread, []Event{{Kind: EventBreakpoint, Request: request, Thread: d.main, Location: at}}})
	get(t, d.ClearEventRequest(EventBreakpoint, request))
}

func (d *debuggee) class(t *testing.T, signature string) TypeID {
	t.Helper()
	return find(t, get(t, d.ClassesBySignature(signature)), func(c Class) bool { return c.Signature == signature }).ID
}

func (d *debuggee) method(t *testing.T, name string) MethodID {
	t.Helper()
	return find(t, get(t, d.Methods(d.wire)), func(m Method) bool { return m.Name == name }).ID
}

func (d *debuggee) fields(t *testing.T, names ...string) (ids []FieldID) {
	t.Helper()
	fields := get(t, d.Fields(d.wire))
	for _, name := range names {
		ids = append(ids, find(t, fields, func(f Field) bool { return f.Name == name }).ID)
	}
	return ids
}

func (d *debuggee) static(t *testing.T, name string) Value {
	t.Helper()
	return get(t, d.StaticValues(d.wire, d.fields(t, name)))[0]
}

func (d *debuggee) call(t *testing.T, name string, args ...Value) InvokeResult {
	t.Helper()
	return get(t, d.InvokeStatic(d.wire, d.main, d.method(t, name), args, InvokeSingleThreaded))
}

func (d *debuggee) text(t *testing.T, v Value) string {
	t.Helper()
	return get(t, d.StringValue(v.Object(), MaxPacket)).Value
}

func (d *debuggee) typeOf(t *testing.T, object ObjectID) string {
	t.Helper()
	return get(t, d.Signature(get(t, d.ObjectType(object)).ID))
}

func (d *debuggee) at(t *testing.T, method, marker string) Location {
	t.Helper()
	id, line := d.method(t, method), d.fixture.Line(t, marker)
	entry := find(t, get(t, d.LineTable(d.wire, id)).Lines, func(l Line) bool { return l.Line == line })
	return Location{TypeClass, d.wire, id, entry.Index}
}

func (d *debuggee) onLine(t *testing.T, at Location, marker string) {
	t.Helper()
	line := 0
	for _, entry := range get(t, d.LineTable(at.Class, at.Method)).Lines {
		if entry.Index <= at.Index {
			line = entry.Line
		}
	}
	same(t, line, d.fixture.Line(t, marker))
}
