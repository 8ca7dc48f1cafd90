package investigate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/session"
)

const (
	defaultWait = 20 * time.Second
	// callTime ends a default wait within the minute that clients give a call, however long its launch took.
	callTime = 50 * time.Second
	// quietTime without a hit means that a reproduction is over, and is when threads are first looked at.
	quietTime = 700 * time.Millisecond
	// maxSettling ends the wait for quiet in a program that others keep busy.
	maxSettling = 3 * time.Second
)

// until says what ends a wait, besides the program's end, a stop and a deadlock.
type until int

const (
	untilOver until = iota // nothing else
	untilHits              // new hits, once no more are coming
)

func (a Ask) waitOr(fallback time.Duration) time.Duration {
	return *cmp.Or(a.Wait, new(max(0, min(fallback, callTime-time.Since(a.Began)))))
}

// Watch reports on targets that were just armed. By default it waits only for a program that the run launched,
// since any other needs a reproduction first.
func (r *Run) Watch(ctx context.Context, ask Ask) (Report, error) {
	if r.runsByItself() {
		return r.waitAndReport(ctx, untilOver, ask.waitOr(defaultWait), ask)
	}
	limit := ask.waitOr(0)
	if r.replaced != nil {
		began := time.Now()
		if err := r.awaitPorts(ctx, ask.waitOr(defaultWait)); err != nil {
			return Report{}, err
		}
		limit -= time.Since(began)
	}
	return r.waitAndReport(ctx, untilHits, limit, ask)
}

// Wait waits for a reproduction, and reports it.
func (r *Run) Wait(ctx context.Context, ask Ask) (Report, error) {
	return r.waitAndReport(ctx, untilHits, ask.waitOr(defaultWait), ask)
}

func (r *Run) waitAndReport(ctx context.Context, goal until, limit time.Duration, ask Ask) (Report, error) {
	after := r.cursorOr(ask.Cursor)
	r.locked(func() { r.waited = r.waited || limit > 0 })
	deadlocks, err := r.wait(ctx, goal, time.Now().Add(limit), after)
	if err != nil {
		return Report{}, err
	}
	return r.report(ctx, after, ask.TraceBytes, deadlocks)
}

func (r *Run) wait(ctx context.Context, goal until, deadline time.Time, after int) (deadlocks [][]string, err error) {
	events, newest, quietSince, nextLook := -1, after, time.Now(), quietTime
	for {
		var nowEvents, nowNewest int
		r.locked(func() { nowEvents, nowNewest = r.events, r.newestHit() })
		if nowEvents != events {
			if events = nowEvents; r.needsAttention(r.member.Status(ctx)) {
				return nil, nil
			}
		}
		if nowNewest > newest {
			if settled := time.Now().Add(maxSettling); goal == untilHits && !r.runsByItself() && settled.Before(deadline) {
				deadline = settled
			}
			newest, quietSince, nextLook = nowNewest, time.Now(), quietTime
		}
		timeIsUp := !time.Now().Before(deadline)
		if quiet := time.Since(quietSince); quiet >= nextLook || timeIsUp {
			// A look holds the program still for a moment, so each waits twice as long as the last.
			if deadlocks = r.deadlocks(ctx); len(deadlocks) > 0 || timeIsUp || goal == untilHits && newest > after {
				return deadlocks, nil
			}
			nextLook = 2 * quiet
		}
		limit := min(time.Until(deadline), nextLook-time.Since(quietSince))
		if err := r.await(ctx, limit, func() bool { return r.events != events || r.newestHit() > newest }); err != nil {
			return nil, err
		}
	}
}

// needsAttention is true when waiting longer would bring nothing, or would keep a thread waiting for the agent.
func (r *Run) needsAttention(status session.Status) bool {
	return status.State == session.ProgramOver || status.Access == session.Off || slices.ContainsFunc(status.Stops, r.holds)
}

func (r *Run) holds(stop session.Stop) bool {
	return slices.ContainsFunc(stop.Holders, func(who session.Who) bool { return who.ID == r.member.Who().ID })
}

// cursorOr falls back on the last report's cursor.
func (r *Run) cursorOr(given *int) int {
	_, told, _ := r.currentRecording().progress()
	return r.validCursor(given, told)
}

// validCursor ignores one from beyond the newest hit. It is of an earlier program, and would hide hits of this one.
func (r *Run) validCursor(given *int, fallback int) int {
	if last, _, _ := r.currentRecording().progress(); given != nil && *given <= last {
		return *given
	}
	return fallback
}

// newestHit needs r.mu.
func (r *Run) newestHit() int {
	last, _, _ := r.recording.progress()
	return last
}
