// Package locks reads what a JVM's threads are doing, which locks they hold and which they wait for.
package locks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/bytecode"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// parkFrames is how deep the search for a timed park goes.
	parkFrames = 6
	// maxUnlisted bounds the virtual threads that are followed from one lock to the next.
	maxUnlisted = 1000
)

// survey is one thread, with its locks still as objects.
type survey struct {
	target.ThreadState
	monitors  []jdwp.ObjectID
	contended jdwp.ObjectID
}

// Read surveys threads, and the unlisted ones that own a lock which one of them waits for. It calls hold once with
// each, which must see to it that they are suspended. A thread that has ended is left out.
func Read(r *mirror.Reader, ids []jdwp.ThreadID, frames int, hold func([]jdwp.ThreadID)) ([]target.ThreadState, error) {
	surveyAll := func(ids []jdwp.ThreadID) []survey {
		found, _ := mirror.Map(r, ids, func(id jdwp.ThreadID) (survey, error) { return surveyThread(r, id, frames), nil })
		return slices.DeleteFunc(found, func(thread survey) bool { return thread.ID == 0 })
	}
	var surveys []survey
	listed := len(ids)
	for asked := 0; asked < len(ids); {
		hold(ids[asked:])
		surveys, asked = surveyAll(ids[asked:]), len(ids)
		for _, thread := range surveys {
			if owner := jdwp.ThreadID(thread.Owner); owner != 0 && len(ids) < listed+maxUnlisted && !slices.Contains(ids, owner) {
				ids = append(slices.Clip(ids), owner)
			}
		}
	}
	if len(ids) > listed { // an owner may have let go before it was held, and a stale edge can make a false deadlock
		surveys = surveyAll(ids)
	}
	return linkOwners(surveys), r.Err()
}

// linkOwners tells waiters who has their monitor, and owners which of their other locks are wanted.
func linkOwners(surveys []survey) []target.ThreadState {
	monitorOwners, wanted := map[jdwp.ObjectID]target.ThreadID{}, map[target.ThreadID][]string{}
	for _, thread := range surveys {
		for _, monitor := range thread.monitors {
			monitorOwners[monitor] = thread.ID
		}
		if thread.Owner != 0 && !slices.Contains(wanted[thread.Owner], thread.WaitsFor) {
			wanted[thread.Owner] = append(wanted[thread.Owner], thread.WaitsFor)
		}
	}
	states := make([]target.ThreadState, len(surveys))
	for i, thread := range surveys {
		if thread.contended != 0 {
			thread.Owner = monitorOwners[thread.contended]
		}
		thread.Holds = append(thread.Holds, wanted[thread.ID]...)
		states[i] = thread.ThreadState
	}
	return states
}

// surveyThread leaves out whatever the JVM will not say.
func surveyThread(r *mirror.Reader, id jdwp.ThreadID, frames int) (s survey) {
	conn := r.VM.Conn
	var status jdwp.ThreadStatus
	var parked survey
	var contended jdwp.Value
	var locations []jdwp.Location
	var gone error
	_ = r.All(
		func() error { s.Name, gone = mirror.Await(r, conn.ThreadName(id)); return nil },
		func() (err error) { status, err = mirror.Await(r, conn.ThreadStatus(id)); return err },
		func() (err error) { contended, err = mirror.Await(r, conn.ContendedMonitor(id)); return err },
		func() error { s.Virtual = IsVirtual(r, id); return nil },
		func() error { parked = surveyPark(r, id); return nil },
		func() error {
			owned, err := mirror.Await(r, conn.OwnedMonitors(id))
			r.Received(owned...)
			for _, monitor := range owned {
				s.monitors = append(s.monitors, monitor.Object())
			}
			s.Holds, _ = mirror.Map(r, s.monitors, func(monitor jdwp.ObjectID) (string, error) { return lockName(r, monitor), nil })
			return err
		},
		func() (err error) {
			locations, s.Depth, err = r.Stack(r.VM.Paused(id), 0, max(frames, parkFrames))
			return err
		})
	if gone != nil || status.State == jdwp.ThreadZombie {
		return survey{}
	}
	if status.State == jdwp.ThreadMonitor && len(locations) > 0 {
		locations[0] = atMonitorEnter(r, locations[0])
	}
	s.Frames, _ = mirror.Map(r, locations, func(at jdwp.Location) (target.Location, error) { return origin.Describe(r, at) })
	r.Received(contended)
	s.ID, s.State = target.ThreadID(id), stateName(status.State)
	switch {
	case status.State == jdwp.ThreadMonitor && contended.Object() != 0: // older JVMs also name the monitor of Object.wait
		s.contended, s.WaitsFor = contended.Object(), lockName(r, contended.Object())
	case status.State == jdwp.ThreadWaiting && parked.WaitsFor != "":
		s.WaitsFor, s.Owner = parked.WaitsFor, parked.Owner
		s.GivesUp = slices.ContainsFunc(s.Frames[:min(parkFrames, len(s.Frames))], func(at target.Location) bool {
			return at.Method == "parkNanos" || at.Method == "parkUntil"
		})
	}
	s.Frames = s.Frames[:min(frames, len(s.Frames))]
	return s
}

// atMonitorEnter corrects the place of a blocked thread. The interpreter moves on to the next instruction before it
// takes a monitor, which would show the first line inside the block.
func atMonitorEnter(r *mirror.Reader, at jdwp.Location) jdwp.Location {
	method, err := r.MethodAt(at)
	if err != nil {
		return at
	}
	code, _ := r.Code(method)
	for instruction := range bytecode.Instructions(code) {
		if instruction.Locks() && instruction.Index+1 == at.Index {
			return method.At(instruction.Index)
		}
	}
	return at
}

// surveyPark finds the java.util.concurrent lock that a thread is parked on. The JVM knows nothing of those.
func surveyPark(r *mirror.Reader, id jdwp.ThreadID) (s survey) {
	const ownable = "java.util.concurrent.locks.AbstractOwnableSynchronizer"
	blocker, err := layout.ReadAs(r, jdwp.ObjectID(id), "java.lang.Thread", "parkBlocker")
	if err != nil || blocker[0].IsNull() {
		return s
	}
	lock := blocker[0].Object()
	if t, err := r.TypeOf(lock); err != nil || !t.Is(ownable) {
		return s
	}
	s.WaitsFor = lockName(r, lock)
	if owner, err := layout.ReadAs(r, lock, ownable, "exclusiveOwnerThread"); err == nil {
		s.Owner = target.ThreadID(owner[0].Object())
	}
	return s
}

func lockName(r *mirror.Reader, lock jdwp.ObjectID) string {
	t, err := r.TypeOf(lock)
	if err != nil {
		return fmt.Sprintf("<?@%x>", lock)
	}
	if t.Name == "java.lang.Class" {
		if ref, err := mirror.Await(r, r.VM.Conn.ReflectedType(lock)); err == nil {
			if class, err := r.Class(ref.Kind, ref.ID); err == nil {
				return class.Name + ".class"
			}
		}
	}
	return fmt.Sprintf("<%s@%x>", strings.TrimPrefix(t.Name, "java.util.concurrent.locks."), lock)
}

func stateName(state jdwp.ThreadState) string {
	switch state {
	case jdwp.ThreadSleeping:
		return "sleeping"
	case jdwp.ThreadMonitor:
		return "blocked"
	case jdwp.ThreadWaiting:
		return "waiting"
	}
	return "running"
}

// IsVirtual reports a virtual thread. It costs nothing on a JVM that has none.
func IsVirtual(r *mirror.Reader, id jdwp.ThreadID) bool {
	if !r.VM.MayHaveVirtualThreads() {
		return false
	}
	virtual, _ := mirror.Await(r, r.VM.Conn.IsVirtual(id))
	return virtual
}

// Carriers returns how many virtual threads can run at once, or zero if that cannot be read.
func Carriers(r *mirror.Reader) int {
	virtualThread, err := r.JDKType("java.lang.VirtualThread")
	if err != nil || virtualThread.Field("DEFAULT_SCHEDULER") == nil {
		return 0
	}
	scheduler, err := r.Static(virtualThread.Field("DEFAULT_SCHEDULER"))
	if err != nil || scheduler.IsNull() {
		return 0
	}
	pool, err := r.TypeOf(scheduler.Object())
	if err != nil {
		return 0
	}
	parallelism, err := layout.Read(r, scheduler.Object(), pool, "parallelism")
	if err != nil {
		return 0
	}
	return int(parallelism[0].Int())
}
