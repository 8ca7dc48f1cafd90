package jdwp

import (
	"errors"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestEvents(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := start(t, jdk)
		d.runToLock(t)
		d.testRivalEvents(t)
		d.testRoundEvents(t)

		d.Exit(3)
		if err := d.Flush(); err != nil {
			t.Fatal(err)
		}
		select {
		case <-d.jvm.Exited():
		case <-patience(t).Done():
			t.Fatal("the JVM outlived Exit")
		}
		for {
			set, err := d.NextEvents(patience(t))
			if err != nil {
				same(t, errors.Is(err, ErrClosed), true)
				break
			}
			same(t, set.Events, []Event{{Kind: EventVMDeath}})
		}
	})
}

// until resumes the main thread and runs it to the first event of a new request.
func (d *debuggee) until(t *testing.T, kind EventKind, modifiers ...Modifier) Event {
	t.Helper()
	request := get(t, d.SetEventRequest(kind, SuspendEventThread, modifiers...))
	get(t, d.ResumeThread(d.main))
	event := d.event(t, kind)
	same(t, event.Request, request)
	same(t, event.Thread, d.main)
	get(t, d.ClearEventRequest(kind, request))
	return event
}

// testRivalEvents follows a second thread through the monitor, and leaves the main thread just after its wait.
func (d *debuggee) testRivalEvents(t *testing.T) {
	lock := d.static(t, "LOCK")
	var platformOnly []Modifier
	if d.fixture.JDK.Release >= 21 {
		platformOnly = append(platformOnly, PlatformThreadsOnly())
	}
	starts := get(t, d.SetEventRequest(EventThreadStart, SuspendNone, platformOnly...))
	prepares := get(t, d.SetEventRequest(EventClassPrepare, SuspendNone, SourceNameMatch("Wire.java")))
	get(t, d.SetEventRequest(EventMonitorContendedEnter, SuspendNone, ClassMatch("wire.Rival")))
	get(t, d.SetEventRequest(EventMonitorContendedEntered, SuspendNone, ClassMatch("wire.Rival")))
	d.call(t, "startRival")
	rival := ThreadID(d.static(t, "rival").Object())
	get(t, d.ClearEventRequest(EventThreadStart, starts))
	get(t, d.ClearEventRequest(EventClassPrepare, prepares))

	// The JVM may start threads of its own at any time.
	seen := map[EventKind]Event{}
	await := func(kinds ...EventKind) {
		for _, kind := range kinds {
			for seen[kind].Kind != kind {
				for _, event := range nextSet(t, d.Conn).Events {
					if event.Kind != EventThreadStart || event.Thread == rival {
						seen[event.Kind] = event
					}
				}
			}
		}
	}
	await(EventClassPrepare, EventThreadStart, EventMonitorContendedEnter)
	same(t, seen[EventClassPrepare].Signature, "Lwire/Rival;")
	same(t, seen[EventMonitorContendedEnter].Object, lock)
	same(t, seen[EventMonitorContendedEnter].Location.Class, seen[EventClassPrepare].Type.ID)
	get(t, d.Interrupt(rival))

	counter := d.fields(t, "counter")[0]
	write := d.until(t, EventFieldModification, FieldOnly(d.wire, counter))
	same(t, write, Event{
		Kind: write.Kind, Request: write.Request, Thread: d.main, Location: write.Location,
		Type: Type{TypeClass, d.wire}, Field: counter, Object: ObjectValue(0), Value: IntValue(8),
	})
	d.onLine(t, write.Location, "locked")
	wait := d.until(t, EventMonitorWait, ThreadOnly(d.main))
	same(t, []Value{wait.Object, LongValue(wait.Timeout)}, []Value{lock, LongValue(1)})

	get(t, d.SetEventRequest(EventThreadDeath, SuspendNone, ThreadOnly(rival)))
	get(t, d.SetEventRequest(EventMonitorWaited, SuspendNone, ThreadOnly(d.main), Count(1)))
	get(t, d.SetEventRequest(EventBreakpoint, SuspendEventThread, LocationOnly(d.at(t, "round", "calls"))))
	get(t, d.ResumeThread(d.main))
	await(EventMonitorContendedEntered, EventThreadDeath, EventMonitorWaited, EventBreakpoint)
	same(t, seen[EventMonitorContendedEntered].Thread, rival)
	same(t, seen[EventThreadDeath].Thread, rival)
	same(t, seen[EventMonitorWaited].Object, lock)
	same(t, seen[EventMonitorWaited].TimedOut, true)
	d.jvm.Expect(t, "rival interrupted true")
}

func (d *debuggee) testRoundEvents(t *testing.T) {
	instance := d.static(t, "INSTANCE")
	entry := d.until(t, EventMethodEntry, ThreadOnly(d.main), ClassOnly(d.wire))
	same(t, entry.Location, d.at(t, "fail", "throws"))
	exit := d.until(t, EventMethodExit, ThreadOnly(d.main), ClassMatch("java.lang.IllegalStateException"))
	thrown := d.until(t, EventException, ExceptionOnly(exit.Location.Class, true, false))
	same(t, d.typeOf(t, thrown.Exception), "Ljava/lang/IllegalStateException;")
	d.onLine(t, thrown.Location, "throws")
	d.onLine(t, thrown.CatchLocation, "catches")

	caught := d.until(t, EventBreakpoint, LocationOnly(thrown.CatchLocation), InstanceOnly(instance.Object()))
	same(t, caught.Location, thrown.CatchLocation)
	reads := d.at(t, "round", "reads")
	breakpoint := d.SetEventRequest(EventBreakpoint, SuspendNone, LocationOnly(reads))
	step := d.SetEventRequest(EventSingleStep, SuspendEventThread, Step(d.main, StepLine, StepOver), ClassExclude("java.*"), Count(1))
	get(t, d.ResumeThread(d.main))
	same(t, nextSet(t, d.Conn), EventSet{SuspendEventThread, []Event{
		{Kind: EventSingleStep, Request: get(t, step), Thread: d.main, Location: reads},
		{Kind: EventBreakpoint, Request: get(t, breakpoint), Thread: d.main, Location: reads},
	}})

	read := d.until(t, EventFieldAccess, FieldOnly(d.wire, d.fields(t, "i")[0]))
	same(t, read.Object, instance)
	returned := d.until(t, EventMethodExitWithReturnValue, ThreadOnly(d.main), ClassOnly(d.wire))
	same(t, returned.Value, LongValue(38))
}
