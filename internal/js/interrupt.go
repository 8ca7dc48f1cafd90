package js

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// idleURL names the statement at which a program that runs no code is paused.
	idleURL = "tandem:idle"
	// idleAfter is how long a pause waits for the program's own code to run.
	idleAfter = 200 * time.Millisecond
	divertFor = 30 * time.Millisecond
)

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
		t.pauser, t.nudged = arrived, false
		calls := t.divert(true)
		go func() {
			for _, call := range calls {
				waiting, cancel := context.WithTimeout(ctx, idleAfter) // a page in a loop evaluates nothing
				_ = call.Wait(waiting, nil)
				cancel()
			}
			// An interrupt just after a pass cannot be told from one, so a hot breakpoint gets the time to pause first.
			time.Sleep(time.Duration(min(1, len(calls))) * divertFor)
			t.later(func(context.Context) { t.interrupt(arrived) })
			time.AfterFunc(idleAfter, func() { t.later(func(context.Context) { t.pauseIdle(arrived) }) })
		}()
	})
	select {
	case arrival := <-arrived:
		arrival.AllThreads = all
		return arrival, nil
	case <-t.life.Done():
		return target.Arrival{}, target.ErrGone
	case <-ctx.Done():
	case <-time.After(target.SilenceLimit / 2):
	}
	t.later(func(ctx context.Context) {
		if t.pauser = nil; len(arrived) > 0 {
			(<-arrived).Halt.(*halt).end(ctx, resume, nil)
		}
	})
	return target.Arrival{}, errBusy
}

func (t *nodeTarget) interrupt(pauser chan target.Arrival) {
	if t.pauser == pauser && t.currentPause() == nil {
		t.conn.Send("Debugger.pause", nil)
	}
}

// pauseIdle gives the program code to run. That is a task of its own, since Node.js can lose our further messages
// when it pauses inside one of them.
func (t *nodeTarget) pauseIdle(pauser chan target.Arrival) {
	schedule := `require("node:timers").setImmediate`
	if t.page != "" {
		schedule = "setTimeout"
	}
	if t.pauser == pauser {
		t.nudged = true
		t.conn.Send("Runtime.evaluate", cdp.Params{
			"expression": "void " + schedule + "(() => { debugger })\n//# sourceURL=" + idleURL, "includeCommandLineAPI": true, "disableBreaks": true,
		})
	}
}

// divert has the probes stop at any pass, and leave it to passMissed, until the next pause. V8 would take a pause in a
// statement with a breakpoint for one more pass, and drop the pause if the condition is false.
func (t *nodeTarget) divert(on bool) (calls []*cdp.Call) {
	t.diverting = on
	for _, r := range t.installedRealms() {
		calls = append(calls, t.conn.Send("Runtime.evaluate", cdp.Params{
			"expression": fmt.Sprintf("__tandem.divert(%t)", on) + ourSource, "contextId": r.id, "disableBreaks": true, "silent": true,
		}))
	}
	return calls
}

// endDiversion reports whether a pass was diverted.
func (t *nodeTarget) endDiversion(ctx context.Context) (diverted bool) {
	for _, call := range t.divert(false) {
		var answer cdp.Evaluated
		diverted = call.Wait(ctx, &answer) == nil && string(answer.Result.Value) == "true" || diverted
	}
	return diverted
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
