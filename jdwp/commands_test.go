package jdwp

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestCommands(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := start(t, jdk)
		d.runToLock(t)
		t.Run("vm", d.testVM)
		t.Run("types", d.testTypes)
		t.Run("methods", d.testMethods)
		t.Run("fields", d.testFields)
		t.Run("arrays", d.testArrays)
		t.Run("strings", d.testStrings)
		t.Run("big string", d.testBigString)
		t.Run("invokes", d.testInvokes)
		t.Run("threads", d.testThreads)
		t.Run("pipelining", d.testPipelining)
		t.Run("redefine", d.testRedefine)
		t.Run("frames", d.testFrames)

		get(t, d.Dispose())
		d.jvm.Expect(t, `round 98\b`) // testFrames made the seed 100
		if _, err := d.NextEvents(patience(t)); err == nil || d.Err() == nil {
			t.Error("the connection outlived Dispose")
		}
		fails(t, d.Version(), ErrClosed)
	})
}

func (d *debuggee) testVM(t *testing.T) {
	version := get(t, d.Version())
	release := version.Major
	if release == 1 {
		release = version.Minor
	}
	same(t, release, d.fixture.JDK.Release)
	same(t, strings.Contains(version.VMName, "VM"), true)
	can := get(t, d.Capabilities())
	same(t, []bool{can.RedefineClasses, can.AddMethod, can.PopFrames, can.GetConstantPool}, []bool{true, false, true, true})
	same(t, get(t, d.ClassPaths()).ClassPath, []string{d.fixture.Classes})
	same(t, find(t, get(t, d.AllClasses()), func(c Class) bool { return c.ID == d.wire }),
		Class{TypeClass, d.wire, "Lwire/Wire;", "", ClassVerified | ClassPrepared | ClassInitialized})
	same(t, len(get(t, d.ClassesBySignature("Lwire/Absent;"))), 0)

	get(t, d.SuspendVM())
	same(t, get(t, d.SuspendCount(d.main)), 2)
	get(t, d.ResumeVM())
	same(t, get(t, d.SuspendCount(d.main)), 1)

	id := get(t, d.CreateString("given back"))
	get(t, d.DisposeObjects([]Receipt{{id, 1}}))
	fails(t, d.ObjectType(id), ErrInvalidObject)
}

func (d *debuggee) testTypes(t *testing.T) {
	object := d.class(t, "Ljava/lang/Object;")
	same(t, get(t, d.Signature(d.wire)), "Lwire/Wire;")
	same(t, get(t, d.GenericSignature(get(t, d.ClassesBySignature("Ljava/lang/Comparable;"))[0].ID)), "<T:Ljava/lang/Object;>Ljava/lang/Object;")
	same(t, get(t, d.SourceFile(d.wire)), "Wire.java")
	same(t, get(t, d.Modifiers(d.wire))&(AccPublic|AccInterface), AccPublic)
	same(t, get(t, d.ClassStatus(d.wire)), ClassVerified|ClassPrepared|ClassInitialized)
	same(t, get(t, d.Superclass(d.wire)), object)
	same(t, get(t, d.Superclass(object)), 0)
	same(t, get(t, d.Interfaces(d.wire)), []TypeID{d.class(t, "Lwire/Greeter;")})
	same(t, get(t, d.ReflectedType(get(t, d.ClassObject(d.wire)))), Type{TypeClass, d.wire})
	same(t, get(t, d.ClassLoader(object)), 0)
	same(t, slices.Contains(get(t, d.VisibleClasses(get(t, d.ClassLoader(d.wire)))), Type{TypeClass, d.wire}), true)
	fails(t, d.SourceDebugExtension(d.wire), ErrAbsentInformation)
	pool := get(t, d.ConstantPool(d.wire))
	same(t, pool.Count > 1 && bytes.Contains(pool.Bytes, []byte("motto-old")), true)
	names := find(t, get(t, d.Fields(d.wire)), func(f Field) bool { return f.Name == "names" })
	same(t, names, Field{names.ID, "names", "Ljava/util/List;", "Ljava/util/List<Ljava/lang/String;>;", names.Modifiers})
	same(t, names.Modifiers&(AccPrivate|AccStatic), AccPrivate)
}

func (d *debuggee) classFile(t *testing.T) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(d.fixture.Classes, "wire", "Wire.class"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func (d *debuggee) testMethods(t *testing.T) {
	motto := find(t, get(t, d.Methods(d.wire)), func(m Method) bool { return m.Name == "motto" })
	same(t, motto, Method{motto.ID, "motto", "()Ljava/lang/String;", "", AccStatic})
	same(t, get(t, d.IsObsolete(d.wire, motto.ID)), false)

	round := d.method(t, "round")
	code, lines := get(t, d.Bytecodes(d.wire, round)), get(t, d.LineTable(d.wire, round))
	same(t, bytes.Contains(d.classFile(t), code), true)
	same(t, []int64{lines.Start, lines.End}, []int64{0, int64(len(code) - 1)})
	table := get(t, d.VariableTable(d.wire, round))
	same(t, table.ArgSlots, 4)
	same(t, find(t, table.Variables, func(v Variable) bool { return v.Name == "label" }),
		Variable{Name: "label", Signature: "Ljava/lang/String;", Length: len(code), Slot: 3})
}

func (d *debuggee) testFields(t *testing.T) {
	instance, ids := d.static(t, "INSTANCE").Object(), d.fields(t, "z", "b", "c", "s", "i", "j", "f", "d", "none")
	before := get(t, d.FieldValues(instance, ids))
	same(t, before, []Value{
		BoolValue(true), ByteValue(-2), CharValue(0xffee), ShortValue(-3), IntValue(-4), LongValue(math.MinInt64),
		FloatValue(-1.5), DoubleValue(2.25), ObjectValue(0),
	})
	same(t, []int64{before[1].Int(), before[2].Int(), before[3].Int(), before[4].Int()}, []int64{-2, 0xffee, -3, -4})
	same(t, []float64{before[4].Float(), before[6].Float(), before[7].Float()}, []float64{-4, -1.5, 2.25})
	same(t, []bool{before[0].Bool(), before[8].IsNull(), IntValue(0).IsNull()}, []bool{true, true, false})

	changed := []Value{
		BoolValue(false), ByteValue(-128), CharValue('x'), ShortValue(-300), IntValue(math.MinInt32), LongValue(-1),
		FloatValue(0.1), DoubleValue(math.Inf(-1)), ObjectValue(instance),
	}
	for _, values := range [][]Value{changed, before} {
		var writes []FieldValue
		for i, v := range values {
			writes = append(writes, FieldValue{ids[i], v})
		}
		get(t, d.SetFieldValues(instance, writes))
		same(t, get(t, d.FieldValues(instance, ids)), values)
	}
	get(t, d.SetStaticValues(d.wire, []FieldValue{{d.fields(t, "counter")[0], IntValue(-70)}}))
	same(t, d.static(t, "counter"), IntValue(-70))
	get(t, d.DisableCollection(instance))
	get(t, d.EnableCollection(instance))
}

func (d *debuggee) testArrays(t *testing.T) {
	shorts := d.static(t, "shorts").Object()
	same(t, get(t, d.ArrayLength(shorts)), 3)
	get(t, d.SetArrayValues(shorts, 1, []Value{ShortValue(-20)}))
	same(t, get(t, d.ArrayValues(shorts, 1, 2)), []Value{ShortValue(-20), ShortValue(-3)})
	fails(t, d.ArrayValues(shorts, 1, 3), ErrInvalidLength)
	fails(t, d.ArrayBytes(shorts, 0, 3), errMalformed)

	objects := d.static(t, "objects").Object()
	elements := get(t, d.ArrayValues(objects, 0, -1))
	same(t, []Tag{elements[0].Tag, elements[1].Tag, elements[2].Tag}, []Tag{TagString, TagObject, TagArray})
	get(t, d.SetArrayValues(objects, 1, elements[:1]))
	same(t, get(t, d.ArrayValues(objects, 1, 1)), elements[:1])

	byteArray := get(t, d.ObjectType(d.static(t, "bytes").Object()))
	same(t, byteArray.Kind, TypeArray)
	data := bytes.Repeat([]byte{1, 0xfe, 3}, 100_000)
	made := get(t, d.NewArray(byteArray.ID, len(data)))
	get(t, d.DisableCollection(made))
	d.SetArrayBytes(made, 0, data)
	same(t, bytes.Equal(get(t, d.ArrayBytes(made, 0, len(data))), data), true)

	huge := get(t, d.NewArray(byteArray.ID, MaxPacket))
	get(t, d.DisableCollection(huge))
	fails(t, d.ArrayBytes(huge, 0, MaxPacket), ErrTooLarge)
	fails(t, d.SetArrayBytes(huge, 0, make([]byte, MaxPacket)), ErrTooLarge)
	get(t, d.EnableCollection(huge))
}

func (d *debuggee) testStrings(t *testing.T) {
	const odd, lone = "a\x00é€😀z", "x\xed\xa0\x80y\xed\xb0\x80"
	id := d.static(t, "odd").Object()
	same(t, get(t, d.StringValue(id, 100)), Text{odd, 7, false})
	same(t, get(t, d.StringValue(id, len(odd))), Text{odd, 7, false})
	same(t, get(t, d.StringValue(id, len(odd)-2)), Text{"a\x00é€", 7, true})
	same(t, get(t, d.StringValue(id, 0)), Text{"", 7, true})
	same(t, get(t, d.StringValue(d.static(t, "lone").Object(), 100)), Text{lone, 4, false})
	for sent, want := range map[string]Text{
		odd: {odd, 7, false}, lone: {lone, 4, false}, "": {}, "bad\xff": {"bad\ufffd", 4, false},
	} {
		same(t, get(t, d.StringValue(get(t, d.CreateString(sent)), 100)), want)
	}
	fails(t, d.StringValue(1<<40, 100), ErrInvalidObject)
}

func (d *debuggee) testBigString(t *testing.T) {
	const repeats = 6 << 20 // 48 MB on the wire
	same(t, d.call(t, "makeBig", IntValue(repeats)), InvokeResult{Value: Value{Tag: TagVoid}})
	id := d.static(t, "big").Object()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := get(t, d.StringValue(id, 14))
	runtime.ReadMemStats(&after)
	same(t, text, Text{"a€😀a€", 4 * repeats, true})
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<20 {
		t.Errorf("reading the start of the string allocated %d bytes", spent)
	}
}

func (d *debuggee) testInvokes(t *testing.T) {
	constructor := find(t, get(t, d.Methods(d.wire)), func(m Method) bool { return m.Name == "<init>" && m.Signature == "(I)V" })
	made := get(t, d.NewInstance(d.wire, d.main, constructor.ID, []Value{IntValue(1000)}, InvokeSingleThreaded)).Value.Object()
	get(t, d.DisableCollection(made))
	args := []Value{ByteValue(-1), LongValue(20), FloatValue(0.5), d.static(t, "odd")}
	same(t, get(t, d.InvokeMethod(made, d.main, d.wire, d.method(t, "sum"), args, InvokeSingleThreaded)),
		InvokeResult{Value: DoubleValue(1026.5)})

	greeter := d.class(t, "Lwire/Greeter;")
	twice := get(t, d.Methods(greeter))[0].ID
	same(t, get(t, d.InvokeInterfaceStatic(greeter, d.main, twice, []Value{IntValue(-21)}, InvokeSingleThreaded)),
		InvokeResult{Value: IntValue(-42)})
	same(t, d.typeOf(t, d.call(t, "fail").Exception), "Ljava/lang/IllegalStateException;")
}

func (d *debuggee) testThreads(t *testing.T) {
	d.call(t, "startRival")
	lock, rival := d.static(t, "LOCK"), ThreadID(d.static(t, "rival").Object())
	same(t, slices.Contains(get(t, d.AllThreads()), rival), true)
	same(t, get(t, d.ThreadName(rival)), "rival")
	same(t, get(t, d.ThreadStatus(d.main)), ThreadStatus{ThreadRunning, true})
	same(t, get(t, d.ThreadStatus(rival)), ThreadStatus{ThreadMonitor, false})
	fails(t, d.FrameCount(rival), ErrThreadNotSuspended)
	get(t, d.SuspendThread(rival))
	same(t, get(t, d.ContendedMonitor(rival)), lock)
	same(t, get(t, d.ContendedMonitor(d.main)).IsNull(), true)
	same(t, get(t, d.OwnedMonitors(d.main)), []Value{lock})
	same(t, get(t, d.OwnedMonitorsStackDepth(d.main)), []OwnedMonitor{{lock, 0}})
	monitor := get(t, d.MonitorInfo(lock.Object()))
	same(t, monitor.Owner, d.main)
	same(t, monitor.EntryCount, 1)
	if d.fixture.JDK.Release >= 21 {
		same(t, get(t, d.IsVirtual(rival)), false)
	}
	get(t, d.ResumeThread(rival))
}

func (d *debuggee) testPipelining(t *testing.T) {
	const batch = 2000
	shorts := d.static(t, "shorts").Object()
	want := get(t, d.ArrayValues(shorts, 0, 3))
	var callers sync.WaitGroup
	for caller := range 4 {
		ctx := patience(t)
		callers.Go(func() {
			var calls []*Call[[]Value]
			for i := range batch {
				d.Version() // dropped
				calls = append(calls, d.ArrayValues(shorts, (caller+i)%3, 1))
			}
			for i, call := range slices.Backward(calls) {
				if got, err := call.Wait(ctx); err != nil || got[0] != want[(caller+i)%3] {
					t.Errorf("call %d of caller %d got %v, %v", i, caller, got, err)
					return
				}
			}
		})
	}
	callers.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	same(t, len(d.pending), 0)
}

func (d *debuggee) testRedefine(t *testing.T) {
	fails(t, d.RedefineClasses([]ClassDefinition{{d.wire, []byte("not a class file")}}), ErrInvalidClassFormat)
	same(t, d.text(t, d.call(t, "motto").Value), "motto-old")
	get(t, d.RedefineClasses([]ClassDefinition{{d.wire, bytes.Replace(d.classFile(t), []byte("motto-old"), []byte("motto-new"), 1)}}))
	same(t, d.text(t, d.call(t, "motto").Value), "motto-new")
}

func (d *debuggee) testFrames(t *testing.T) {
	frames := get(t, d.Frames(d.main, 0, AllFrames))
	same(t, []int{len(frames), get(t, d.FrameCount(d.main))}, []int{2, 2})
	same(t, get(t, d.Frames(d.main, 1, 1)), frames[1:])
	top := frames[0].ID
	same(t, get(t, d.ThisObject(d.main, top)), d.static(t, "INSTANCE"))
	same(t, get(t, d.ThisObject(d.main, frames[1].ID)).IsNull(), true)
	locals := get(t, d.FrameValues(d.main, top, []Slot{{1, TagLong}, {4, TagLong}, {3, TagObject}}))
	same(t, locals[:2], []Value{LongValue(40), LongValue(42)})
	same(t, d.text(t, locals[2]), "label")

	get(t, d.SetFrameValues(d.main, top, []SlotValue{{1, LongValue(100)}}))
	get(t, d.PopFrames(d.main, top))
	same(t, get(t, d.FrameCount(d.main)), 1)
	fails(t, d.ThisObject(d.main, top), ErrInvalidFrameID)
}
