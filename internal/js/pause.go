package js

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// ourSource ends each text that we evaluate, so that no step or pause is made in it.
	ourSource = "\n//# sourceURL=" + probe.URL + "\n"
	// beforeScript is the reason of V8's pause before a script.
	beforeScript = "instrumentation"
)

// pause is one Debugger.paused.
type pause struct {
	cdp.Paused
	// over is set at Debugger.resumed, which another debugger can bring about too, and before we ask for it.
	over atomic.Bool

	// The loop's own.
	halt *halt
	// forBinding says that we asked for it, to bind in a page's script.
	forBinding bool
	// missed are sites that were planted at the very location, after V8 had looked for breakpoints there.
	missed []*site
}

func (t *nodeTarget) setPause(next *pause) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paused != nil {
		t.paused.over.Store(true)
	}
	t.paused = next
}

func (t *nodeTarget) currentPause() *pause {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paused == nil || t.paused.over.Load() {
		return nil
	}
	return t.paused
}

// goOn ends a pause with a command that lets the program run.
func (t *nodeTarget) goOn(p *pause, method string, params any) {
	if !p.over.Swap(true) {
		t.conn.Send(method, params)
	}
}

// onPause decides once what becomes of a pause. Whatever fails, the program is not left held.
func (t *nodeTarget) onPause(ctx context.Context, p *pause) {
	if p.Reason == beforeScript && !p.over.Load() {
		t.beforeScript(ctx, p)
		return
	}
	// Node.js 20 pauses in its own code on the way to the task of pauseIdle.
	early := t.pauser != nil && t.nudged && len(p.Breakpoints) == 0 && !p.isException() &&
		!slices.ContainsFunc(p.Frames, func(f cdp.CallFrame) bool { return !t.script(f.Location.Script).isRuntime() })
	if len(p.Frames) == 0 || p.over.Load() || early {
		t.goOn(p, resume, nil)
		return
	}
	t.bindUnseen(ctx)
	t.passMissed(ctx, p)
	h := t.newHalt(p)
	arrival := target.Arrival{Thread: t.threadOf(), Reason: target.ReasonBreakpoint}
	t.note("judge a pause", h.judge(ctx, &arrival))

	stops := slices.ContainsFunc(arrival.Snapshots, func(s target.Snapshot) bool { return s.Verdict == target.Stop })
	var next string
	if !stops && t.pauser == nil {
		if next = t.continuation(ctx, p); next == "" {
			stops, arrival.Reason = true, t.step.reason()
			arrival.Returned, h.returned, h.secretReturn = t.step.returnedFrom, t.step.returned, t.step.secretReturn
		}
	}
	if arrival.Location == (target.Location{}) && (stops || t.pauser != nil || len(arrival.Snapshots) > 0) {
		arrival.Location = h.locate(ctx, 0)
	}
	if next == "" {
		t.endStep(ctx)
		p.halt, h.pausedOnly = h, !stops
	}
	if stops {
		arrival.Halt = h
	}
	if stops || len(arrival.Snapshots) > 0 {
		t.observer.Arrived(arrival)
	}
	if t.pauser != nil {
		t.pauser <- h.asPause(ctx)
		t.pauser = nil
	}
	if next != "" {
		h.end(ctx, next, nil)
	}
}

// passMissed does for a site that came too late, or whose place is deferred, what V8 would have done.
func (t *nodeTarget) passMissed(ctx context.Context, p *pause) {
	diverted := t.diverting && t.endDiversion(ctx)
	for _, s := range t.sitesHit(p) {
		if (diverted || s.place.deferred) && s.place.at == p.Frames[0].Location && !slices.Contains(p.missed, s) {
			p.missed = append(p.missed, s)
		}
	}
	for _, s := range p.missed {
		var answer cdp.Evaluated
		if s.condition != "" {
			t.note("pass a breakpoint", t.conn.Call(ctx, "Debugger.evaluateOnCallFrame", cdp.Params{
				"callFrameId": p.Frames[0].ID, "expression": "!!(" + s.condition + ")", "silent": true,
			}, &answer))
		}
		if (s.condition == "" || string(answer.Result.Value) == "true") && !slices.Contains(p.Breakpoints, s.place.id) {
			p.Breakpoints = append(p.Breakpoints, s.place.id)
		}
	}
}

// judge asks the Observer of every breakpoint that has a part in the pause, and takes their snapshots.
func (h *halt) judge(ctx context.Context, arrival *target.Arrival) (failure error) {
	t := h.target
	sites := t.sitesHit(h.pause)
	if slices.ContainsFunc(sites, func(s *site) bool { return s.register != nil }) {
		failure = h.judgeProbes(ctx, arrival)
	}
	for _, s := range sites {
		if s.point != nil && s.register == nil {
			arrival.Location, arrival.Returned = s.location, s.location.Method
			failure = errors.Join(failure, h.judgeHere(ctx, s.point, arrival))
		}
	}
	return errors.Join(failure, t.traceThrow(ctx, h.pause), h.judgeException(ctx, arrival))
}

func (h *halt) judgeProbes(ctx context.Context, arrival *target.Arrival) error {
	t := h.target
	r, err := t.realmOf(ctx, h.pause.Frames[0])
	if err != nil {
		return err
	}
	passes, err := r.remote.Passes(ctx, h.pause.Frames[0].ID)
	for _, pass := range passes {
		s := t.sites[pass.Site]
		if s == nil {
			continue
		}
		if pass.Phase == capture.PhaseReturn {
			err = errors.Join(err, r.remote.Returned(ctx, pass, h.pause.Frames[0].Return))
			continue
		}
		pass.Thread = onlyThread
		verdict := t.observer.Judge(pass.Breakpoint, pass.Pass)
		if verdict == target.Skip {
			continue
		}
		snapshot, failure := r.remote.Snapshot(ctx, h.pause.Frames[0].ID, pass)
		err = errors.Join(err, failure)
		arrival.Location = s.location
		h.add(ctx, arrival, s.point, verdict, snapshot)
	}
	return err
}

// judgeHere is for a point that has no probe, and is read at the pause.
func (h *halt) judgeHere(ctx context.Context, p *point, arrival *target.Arrival) error {
	t, begun := h.target, time.Now()
	reading, wanted := t.observer.Reading(p.ID)
	if !wanted {
		return nil
	}
	stop, frame, err := h.enter(ctx, 0)
	pass := target.Pass{Holds: true}
	if err == nil && p.Condition != "" {
		pass, err = stop.Test(ctx, frame, p.Condition, reading)
	}
	if err != nil {
		return err
	}
	pass.Thread, pass.Cost = onlyThread, time.Since(begun)
	verdict := t.observer.Judge(p.ID, pass)
	if verdict == target.Skip {
		return nil
	}
	var snapshot target.Snapshot
	var evaluations []target.Evaluation
	if len(p.Captures) > 0 {
		evaluations, err = stop.Evaluate(ctx, frame, p.Captures, reading)
	}
	for _, evaluation := range evaluations {
		snapshot.Captures = append(snapshot.Captures, evaluation.Result)
	}
	snapshot.Cost = time.Since(begun) - pass.Cost
	h.add(ctx, arrival, p, verdict, snapshot)
	return err
}

func (h *halt) add(ctx context.Context, arrival *target.Arrival, p *point, verdict target.Verdict, snapshot target.Snapshot) {
	snapshot.Breakpoint, snapshot.Verdict, snapshot.Stack = p.ID, verdict, nil
	for depth := range min(p.Stack, len(h.frames)) {
		snapshot.Stack = append(snapshot.Stack, h.locate(ctx, depth))
	}
	arrival.Snapshots = append(arrival.Snapshots, snapshot)
}
