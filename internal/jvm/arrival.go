package jvm

import (
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// arrival is a thread that one event set suspended at a location.
type arrival struct {
	event    jdwp.Event
	triggers []*bind.Trigger
	exit     *exitWait
	stepped  bool
	atBreak  bool // the set has a breakpoint's event, whoever that is for
	inProbe  bool // the probes of its instruction have yet to run
}

// visit is the work of one arrival.
type visit struct {
	arrival
	target   *vmTarget
	reader   *mirror.Reader
	thread   *mirror.Thread
	frame    *mirror.Frame
	bindings map[string]jdwp.Value
	began    time.Time
	leave    func()
	overdue  bool // a call has timed out, and its breakpoint has been told

	described bool
	report    target.Arrival
}

// arrive evaluates conditions, takes captures, moves a step along, and then resumes the thread or hands it to a halt.
func (t *vmTarget) arrive(r *mirror.Reader, a arrival) {
	v := &visit{arrival: a, target: t, reader: r, thread: t.vm.StoppedAt(a.event.Thread, a.event.Location)}
	v.leave = t.traffic.enter(v.thread.ID)
	defer v.leave()
	v.thread.Refresh()
	v.began = time.Now()
	_ = t.probes.Flush(t.life) // what the thread has passed comes first; the reads below fail likewise
	var err error
	if v.frame, err = r.Frame(v.thread, 0); err != nil {
		t.log.WithError(err).Debug("could not read the frame of an event")
		t.resumeThread(v.thread.ID)
		return
	}
	points, surfacings := v.reachedPoints(), v.surfacings()
	var step *stepper
	if a.stepped || len(points)+len(surfacings) > 0 || a.event.Kind == jdwp.EventBreakpoint {
		// A call must not run under a step request, which would fire inside it. The step is planned anew below.
		step = t.interruptStep(v.thread.ID)
	}
	v.traceThrows(surfacings)
	stopAll := v.takeSnapshots(points)
	stops := slices.ContainsFunc(v.report.Snapshots, func(s target.Snapshot) bool { return s.Verdict == target.Stop })
	if !stops && a.stepped && step != nil && step.endsAt(r, v.thread) {
		stops, v.report.Reason = true, step.reason()
	}
	if stops || len(v.report.Snapshots) > 0 && r.Called() {
		_ = t.probes.Flush(t.life) // what other threads have passed meanwhile, for which a call may have waited
	}
	if stops && t.life.Err() == nil {
		v.stop(stopAll || step != nil && step.all, step)
		return
	}
	if len(v.report.Snapshots) > 0 && t.life.Err() == nil {
		t.observer.Arrived(v.report)
	}
	t.whenFree(v.thread, func() {
		if step != nil {
			t.continueStep(step, v.thread)
		}
		t.resumeThread(v.thread.ID)
	})
}

// takeSnapshots reads for all points side by side. It reports whether one of them stops every thread.
func (v *visit) takeSnapshots(points []*point) (stopAll bool) {
	r := v.reader
	r.TrustStrings = !slices.ContainsFunc(points, func(p *point) bool { return !p.recorded.Load() || p.sawHugeString.Load() })
	snapshots := make([]target.Snapshot, len(points))
	r.Each(len(points), func(i int) { snapshots[i] = v.snapshot(points[i]) })
	for i, snapshot := range snapshots {
		points[i].recorded.Store(true)
		if r.SawHugeString {
			points[i].sawHugeString.Store(true)
		}
		if snapshot.Verdict != target.Skip {
			snapshot.RoundTrips = r.Rounds() + 1 // and the resume
			v.report.Snapshots = append(v.report.Snapshots, snapshot)
			stopAll = stopAll || snapshot.Verdict == target.Stop && points[i].SuspendAll
		}
	}
	return stopAll
}

func (v *visit) snapshot(p *point) target.Snapshot {
	scope, wanted := v.scope(p, v.frame)
	if !wanted {
		return target.Snapshot{}
	}
	if p.Place.EndLine > 0 {
		return v.traceSnapshot(p, scope)
	}
	snapshot := v.judge(p, scope, "", false)
	if judged := time.Now(); snapshot.Verdict != target.Skip {
		v.readCaptures(p, scope, &snapshot)
		snapshot.Cost = time.Since(judged)
	}
	return snapshot
}

func (v *visit) scope(p *point, frame *mirror.Frame) (scope eval.Scope, wanted bool) {
	reading, wanted := v.target.observer.Reading(p.ID)
	if !wanted {
		return scope, false
	}
	return eval.Scope{Reader: v.reader, Frame: frame, Reading: reading, Bindings: v.bindings, Imports: v.target.importsInPassing(v.reader, frame)}, true
}

// judge evaluates the condition and asks for a verdict. phase and follows are for a range: see target.Pass.
func (v *visit) judge(p *point, scope eval.Scope, phase capture.Phase, follows bool) target.Snapshot {
	pass := target.Pass{Holds: true, Thread: target.ThreadID(v.thread.ID), Phase: phase, Follows: follows}
	_, pass.Picked = p.picked.LoadAndDelete(v.thread.ID)
	if p.condition != nil && !pass.Sequel() && !pass.Picked {
		var err error
		pass.Holds, err = p.condition.Test(scope)
		if v.checkOverdue(p); v.reader.Err() != nil {
			return target.Snapshot{}
		} else if err != nil {
			pass.Failure, pass.OutOfScope = err.Error(), phase != "" && eval.OutOfScope(v.reader, scope.Frame, err)
		}
	}
	pass.Cost = time.Since(v.began) + v.target.roundTrip // the event's way here, and the resume's way back
	verdict := v.target.observer.Judge(p.ID, pass)
	p.probes.Judged(pass, verdict)
	return target.Snapshot{Breakpoint: p.ID, Verdict: verdict}
}

func (v *visit) readCaptures(p *point, scope eval.Scope, snapshot *target.Snapshot) {
	snapshot.Captures = make([]capture.Result, len(p.captures))
	v.reader.Each(len(p.captures)+1, func(i int) {
		if i < len(p.captures) {
			snapshot.Captures[i], _ = p.captures[i].Capture(scope)
			v.checkOverdue(p)
		} else if v.describe(); p.Stack > 0 {
			snapshot.Stack, _ = stack(v.reader, v.thread, p.Stack) // the values are worth having without it
		}
	})
}

// checkOverdue follows each evaluation. Calls run one at a time, so the first to see an overdue one made it.
func (v *visit) checkOverdue(p *point) {
	if !v.overdue && v.thread.Overdue() != nil && v.reader.Err() == nil {
		v.overdue = true
		name, _ := mirror.Await(v.reader, v.reader.VM.Conn.ThreadName(v.thread.ID))
		v.target.observer.CallOverdue(p.ID, namedThread(v.thread.ID, name))
	}
}

// describe names the thread and its place, once. The name is read every time, since pools rename their threads.
func (v *visit) describe() {
	if v.described {
		return
	}
	v.described = true
	r := v.reader
	named := r.VM.Conn.ThreadName(v.thread.ID)
	v.report.Location, _ = origin.Describe(r, v.frame.Method.At(v.frame.Index))
	v.report.Location.Loader, _ = r.LoaderName(v.frame.Method.Owner)
	name, _ := mirror.Await(r, named)
	v.report.Thread = namedThread(v.thread.ID, name)
}

func (v *visit) stop(all bool, step *stepper) {
	t, r := v.target, v.reader
	if step != nil && step.result != nil && v.bindings == nil {
		v.bindings, v.report.Returned = map[string]jdwp.Value{resultName: step.result.value}, step.result.method.Name
	}
	halt := t.newHalt(v.thread, all, v.bindings)
	if t.finishStep(step); v.stepped && !v.atBreak {
		t.endedStep(halt)
	}
	halt.readAhead(v.frame.Method.At(v.frame.Index))
	halt.caught = v.event.CatchLocation.Class != 0
	_ = r.All( // the stop is reported with whatever can be read
		func() error { v.describe(); return nil },
		func() error { v.report.Note, halt.onEnd = t.holdCarrier(r, v.thread.ID); return nil },
		func() error {
			if v.event.Kind != jdwp.EventException {
				return nil
			}
			thrown, err := r.TypeOf(v.event.Exception)
			if err == nil {
				v.report.Exception = thrown.Name
			}
			return err
		})
	if all {
		// The event's own suspension is traded for the one of all threads. With both, no call could run.
		v.leave()
		t.traffic.freezeInTurn()
		t.resumeThread(v.thread.ID)
	}
	v.report.Halt, v.report.AllThreads = halt, all
	t.observer.Arrived(v.report)
}

func stack(r *mirror.Reader, thread *mirror.Thread, count int) ([]target.Location, error) {
	locations, _, err := r.Stack(thread, 0, count)
	if err != nil {
		return nil, err
	}
	return mirror.Map(r, locations, func(at jdwp.Location) (target.Location, error) { return origin.Describe(r, at) })
}
