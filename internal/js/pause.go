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
	// idleURL names the statement at which a program that runs no code is paused.
	idleURL = "tandem:idle"
	// ourSource ends each text that we evaluate, so that no step or pause is made in it.
	ourSource = "\n//# sourceURL=" + probe.URL + "\n"
	// beforeScript is the reason of V8's pause before a script.
	beforeScript = "instrumentation"
	// idleAfter is how long a pause waits for the program's own code to run.
	idleAfter = 200 * time.Millisecond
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
	if len(p.Frames) == 0 || p.over.Load() {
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
			arrival.Returned, h.returned = t.step.returnedFrom, t.step.returned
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
	for _, s := range t.sitesHit(p) {
		if s.place.deferred && !slices.Contains(p.missed, s) {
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
	passes, err := r.remote.Passes(ctx)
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
		snapshot, failure := r.remote.Snapshot(ctx, pass)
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

func (h *halt) asPause(ctx context.Context) target.Arrival {
	arrival := target.Arrival{Thread: h.target.threadOf(), Location: h.locate(ctx, 0), Halt: h, Reason: target.ReasonPause}
	if h.isIdle() {
		arrival.Note = "the program was waiting for events, so only its globals can be read; a step goes to the next code that runs"
	}
	return arrival
}

// Pause is part of target.Target.
func (t *nodeTarget) Pause(ctx context.Context, _ target.ThreadID, all bool) (target.Arrival, error) {
	t.pausing.Lock()
	defer t.pausing.Unlock()
	arrived := make(chan target.Arrival, 1)
	t.later(func(ctx context.Context) {
		if p := t.currentPause(); p != nil && p.halt != nil { // a stop has come first
			p.halt.pausedOnly = false
			arrived <- p.halt.asPause(ctx)
			return
		}
		t.pauser = arrived
		t.conn.Send("Debugger.pause", nil)
	})
	nudge := time.NewTicker(idleAfter)
	defer nudge.Stop()
	for limit := time.After(target.SilenceLimit / 2); ; {
		select {
		case arrival := <-arrived:
			arrival.AllThreads = all
			return arrival, nil
		case <-nudge.C:
			t.later(t.pauseIdle)
			continue
		case <-t.life.Done():
			return target.Arrival{}, target.ErrGone
		case <-ctx.Done():
		case <-limit:
		}
		t.later(func(ctx context.Context) {
			if t.pauser = nil; len(arrived) > 0 {
				(<-arrived).Halt.(*halt).end(ctx, resume, nil)
			}
		})
		return target.Arrival{}, errBusy
	}
}

func (t *nodeTarget) pauseIdle(context.Context) {
	if t.pauser != nil && t.currentPause() == nil && t.conn.Unanswered() == 0 {
		t.conn.Send("Runtime.evaluate", cdp.Params{"expression": "debugger\n//# sourceURL=" + idleURL})
	}
}

// ThreadStates is part of target.Target. A running program is paused for the moment that it takes.
func (t *nodeTarget) ThreadStates(ctx context.Context, _ []target.ThreadID, frames int) ([]target.ThreadState, error) {
	state := target.ThreadState{Thread: t.threadOf(), State: "waiting"}
	if t.held.Load() {
		return []target.ThreadState{state}, nil
	}
	arrival, err := t.Pause(ctx, onlyThread, false)
	if errors.Is(err, errBusy) {
		state.State = "blocked"
		return []target.ThreadState{state}, nil
	}
	if err != nil {
		return nil, err
	}
	h := arrival.Halt.(*halt)
	err = t.do(context.WithoutCancel(ctx), func(ctx context.Context) error {
		if !h.isIdle() {
			state.State, state.Depth = "running", len(h.frames)
		}
		for depth := range min(frames, state.Depth) {
			state.Frames = append(state.Frames, h.locate(ctx, depth))
			if state.RuntimeFrames == depth && t.script(h.frames[depth].Location.Script).isRuntime() {
				state.RuntimeFrames++
			}
		}
		if h.pausedOnly {
			h.end(ctx, resume, nil)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return []target.ThreadState{state}, nil
}
