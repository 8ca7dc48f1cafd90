package jvm

import (
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// arrival is a thread that one event set suspended at a location.
type arrival struct {
	event    jdwp.Event
	triggers []*bind.Trigger
	stepped  bool
}

// visit is the work of one arrival.
type visit struct {
	target   *vmTarget
	reader   *mirror.Reader
	thread   *mirror.Thread
	event    jdwp.Event
	bindings map[string]jdwp.Value
	began    time.Time

	described bool
	report    target.Arrival
}

// arrive evaluates conditions, takes captures, moves a step along, and then resumes the thread or hands it to a halt.
func (t *vmTarget) arrive(r *mirror.Reader, a arrival) {
	t.awaitThaw()
	v := &visit{target: t, reader: r, thread: t.vm.StoppedAt(a.event.Thread, a.event.Location), event: a.event, began: time.Now()}
	if a.event.Kind == jdwp.EventException {
		exception := jdwp.ObjectValue(a.event.Exception)
		r.Received(exception)
		v.bindings = map[string]jdwp.Value{"e": exception, "$exception": exception}
	}
	// A call must not run under a step request, which would fire inside it. The step is planned anew below.
	step := t.interruptStep(a.event.Thread)
	stopAll := v.takeSnapshots(v.pointsOf(a.triggers))
	stops := slices.ContainsFunc(v.report.Snapshots, func(s target.Snapshot) bool { return s.Verdict == target.Stop })
	v.report.Reason = target.ReasonBreakpoint
	if !stops && a.stepped && step != nil && step.endsAt(r, v.thread) {
		stops, v.report.Reason = true, target.ReasonStep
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

// pointsOf returns the breakpoints that were really reached, each once.
func (v *visit) pointsOf(triggers []*bind.Trigger) []*point {
	var points []*point
	for _, trigger := range triggers {
		if p, _ := trigger.Owner.(*point); !slices.Contains(points, p) && v.receiverIs(trigger.Receiver) {
			points = append(points, p)
		}
	}
	return points
}

// receiverIs errs towards a hit too many, which shows, and not towards a miss, which does not.
func (v *visit) receiverIs(wanted *mirror.Type) bool {
	if wanted == nil {
		return true
	}
	frame, err := v.reader.Frame(v.thread, 0)
	if err != nil {
		return true
	}
	this, err := v.reader.This(frame)
	if err != nil || this.IsNull() {
		return true
	}
	actual, err := v.reader.TypeOf(this.Object())
	return err != nil || actual.Supertype(wanted.Name) == wanted
}

// takeSnapshots reads for all points side by side. It reports whether one of them stops every thread.
func (v *visit) takeSnapshots(points []*point) (stopAll bool) {
	r := v.reader
	if len(points) == 0 {
		return false
	}
	frame, err := r.Frame(v.thread, 0)
	if err != nil {
		v.target.log.WithError(err).Debug("could not read the frame of a hit")
		return false
	}
	r.TrustStrings = !slices.ContainsFunc(points, func(p *point) bool { return !p.recorded.Load() || p.sawHugeString.Load() })
	snapshots := make([]target.Snapshot, len(points))
	r.Each(len(points), func(i int) { snapshots[i] = v.snapshot(points[i], frame) })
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

func (v *visit) snapshot(p *point, frame *mirror.Frame) target.Snapshot {
	r, observer := v.reader, v.target.observer
	reading, wanted := observer.Reading(p.ID)
	if !wanted {
		return target.Snapshot{}
	}
	scope := eval.Scope{Reader: r, Frame: frame, Reading: reading, Bindings: v.bindings}
	pass := target.Pass{Holds: true}
	if p.condition != nil {
		var err error
		if pass.Holds, err = p.condition.Test(scope); r.Err() != nil {
			return target.Snapshot{}
		} else if err != nil {
			pass.Failure = err.Error()
		}
	}
	judged := time.Now()
	pass.Cost = judged.Sub(v.began)
	snapshot := target.Snapshot{Breakpoint: p.ID, Verdict: observer.Judge(p.ID, pass)}
	if snapshot.Verdict == target.Skip {
		return snapshot
	}
	snapshot.Captures = make([]capture.Result, len(p.captures))
	r.Each(len(p.captures)+1, func(i int) {
		if i < len(p.captures) {
			snapshot.Captures[i], _ = p.captures[i].Capture(scope)
		} else if v.describe(); p.Stack > 0 {
			snapshot.Stack, _, _ = stack(r, v.thread, 0, p.Stack) // the values are worth having without it
		}
	})
	snapshot.Cost = time.Since(judged)
	return snapshot
}

// describe names the thread and its place, once. The name is read every time, since pools rename their threads.
func (v *visit) describe() {
	if v.described {
		return
	}
	v.described = true
	r := v.reader
	named := r.VM.Conn.ThreadName(v.thread.ID)
	v.report.Location, _ = bind.Describe(r, v.event.Location)
	name, _ := mirror.Await(r, named)
	v.report.Thread = namedThread(v.thread.ID, name)
}

func (v *visit) stop(all bool, step *stepper) {
	t := v.target
	v.describe()
	t.finishStep(step)
	if v.event.Kind == jdwp.EventException {
		v.report.Reason = target.ReasonException
		if thrown, err := v.reader.TypeOf(v.event.Exception); err == nil {
			v.report.Exception = thrown.Name
		}
	}
	if all {
		// The event's own suspension is traded for the one of all threads. With both, no call could run.
		t.freeze()
		t.resumeThread(v.thread.ID)
	}
	v.report.Halt, v.report.AllThreads = t.newHalt(v.thread, all, v.bindings), all
	t.observer.Arrived(v.report)
}

func stack(r *mirror.Reader, thread *mirror.Thread, start, count int) ([]target.Location, int, error) {
	locations, total, err := r.Stack(thread, start, count)
	if err != nil {
		return nil, 0, err
	}
	frames, err := mirror.Map(r, locations, func(at jdwp.Location) (target.Location, error) { return bind.Describe(r, at) })
	return frames, total, err
}
