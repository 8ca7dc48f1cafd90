package dap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// floodPause lets hits gather while they flood.
const floodPause = 100 * time.Millisecond

// feed turns the session's updates into events. Only its own goroutine touches it.
type feed struct {
	*connection
	*debuggee
	me session.Who

	clients     []session.Who
	access      session.Access
	breakpoints map[target.BreakpointID]session.Breakpoint
	stops       []*knownStop // in force, oldest first
	flood       floodGauge
	console     consoleLoad
	toldAStop   bool
	over        bool
}

func newFeed(c *connection, d *debuggee, access session.Access) *feed {
	return &feed{connection: c, debuggee: d, me: d.member.Who(), access: access, breakpoints: map[target.BreakpointID]session.Breakpoint{}}
}

// run ends when the program does, or when the editor leaves or hangs up.
func (f *feed) run(ctx context.Context) {
	defer close(f.fed)
	if err := f.guarded("following the session", func() error { f.follow(ctx); return nil }); err != nil {
		f.say("%v", err)
		f.client.Leave() // its breakpoints would otherwise stop threads unseen
	}
	f.sendTerminated()
}

func (f *feed) follow(ctx context.Context) {
	wait := f.configuring // so that configurationDone wakes the feed, for the stops that it kept back
	for !f.over && ctx.Err() == nil {
		update, err := f.member.Next(wait)
		f.holds.wait()
		if errors.Is(err, session.ErrNoSession) {
			return
		}
		if err != nil {
			wait = ctx
		}
		f.tell(ctx, update)
		if f.flood.high() && len(update.Hits) > 0 && !f.over {
			select {
			case <-time.After(floodPause):
			case <-ctx.Done():
			}
		}
	}
}

func (f *feed) tell(ctx context.Context, update session.Update) {
	if update.MissedOutput > 0 {
		f.say("%d bytes of output were not shown: the program printed faster than this editor read.", update.MissedOutput)
	}
	for _, chunk := range update.Output {
		f.out.event("output", dap.OutputEventBody{Category: string(chunk.Stream), Output: f.programText(chunk.Text)})
	}
	f.tellHits(update.Hits, update.MissedHits)
	for _, activity := range update.Activity {
		f.out.event("tandem/activity", activityOut(activity, sourcePaths(f.member)))
	}
	if update.Restated {
		f.forgetAllBut(ctx, update.Events)
	}
	clients, access := slices.Clone(f.clients), f.access
	// What follows the program's end belongs to another editor's run.
	end := slices.IndexFunc(update.Events, func(e session.Event) bool { return e.Kind == session.ProgramEnded })
	for i, e := range update.Events {
		if end < 0 || i < end {
			f.tellEvent(ctx, e)
		}
	}
	if access != f.access || !slices.Equal(clients, f.clients) || update.Restated {
		f.out.event("tandem/session", f.sessionOut(f.member, f.clients, f.access))
	}
	if end >= 0 {
		f.programEnded(ctx, update.Events[end])
	} else {
		f.tellStops()
	}
}

func (f *feed) tellEvent(ctx context.Context, e session.Event) {
	switch e.Kind {
	case session.Stopped:
		f.stopped(*e.Stop)
	case session.Resumed:
		f.resumed(e)
	case session.BreakpointAdded:
		f.sayOf(e.By, "set %s", e.Breakpoint)
		f.breakpointIs("added", *e.Breakpoint)
	case session.BreakpointChanged:
		f.breakpointIs("changed", *e.Breakpoint)
	case session.BreakpointRemoved:
		f.sayOf(e.By, "removed %s", e.Breakpoint)
		f.breakpointGone(*e.Breakpoint)
	case session.ConditionFailed:
		f.say("The condition of %s failed, and such passes are skipped: %s", e.Breakpoint, e.Breakpoint.ConditionError)
	case session.CallsStopped:
		f.say("At the %s, %s.", e.Breakpoint, e.Breakpoint.CallsOff)
	case session.BreakpointPaused:
		f.say("The %s is paused: %s", e.Breakpoint, whyPaused(*e.Breakpoint))
		f.breakpointIs("changed", *e.Breakpoint)
	case session.Advised:
		if e.Breakpoint.Owner.ID == f.me.ID {
			f.say("The %s %s.", e.Breakpoint, e.Note)
		}
	case session.Reloaded:
		f.say("%s reloaded %s.", e.By, clip(strings.Join(e.Classes, ", "), maxHitLine))
		f.invalidate("stacks", "variables")
	case session.Assigned:
		if f.isOther(e.By) {
			f.invalidate("variables")
		}
	case session.ClientJoined:
		f.clients = append(f.clients, e.By)
		f.sayOf(e.By, "joined the session")
	case session.ClientLeft:
		f.clients = slices.DeleteFunc(f.clients, func(who session.Who) bool { return who.ID == e.By.ID })
		f.sayOf(e.By, "left the session")
		if e.Note != "" {
			f.say("%s.", e.Note)
		}
	case session.ConnectionChanged:
		f.say("%s%s.", strings.ToUpper(e.Note[:1]), e.Note[1:])
	case session.Restarted:
		f.sayOf(e.By, "restarted the program")
		f.tellProgram(f.member.Status(ctx))
	case session.AccessChanged:
		f.access = e.Access
		f.sayOf(e.By, "set agentAccess to %s", e.Access)
	}
}

func (f *feed) invalidate(areas ...dap.InvalidatedAreas) {
	if f.dialect.Load().refetches {
		f.out.event("invalidated", dap.InvalidatedEventBody{Areas: areas})
	}
}

// sayOf tells what another client did. The editor's own doings need no line.
func (f *feed) sayOf(who session.Who, format string, args ...any) {
	if f.isOther(who) {
		f.say("%s %s.", who, fmt.Sprintf(format, args...))
	}
}

func (f *feed) isOther(who session.Who) bool { return who.ID != "" && who.ID != f.me.ID }

// forgetAllBut clears the way for events that describe the present state, after some were missed.
func (f *feed) forgetAllBut(ctx context.Context, present []session.Event) {
	f.say("This editor fell behind and missed some events. The session's present state follows.")
	f.clients, f.access = nil, f.member.Status(ctx).Access
	for id, b := range f.breakpoints {
		if !slices.ContainsFunc(present, func(e session.Event) bool { return e.Breakpoint != nil && e.Breakpoint.ID == id }) {
			f.breakpointGone(b)
		}
	}
	for _, stop := range slices.Clone(f.stops) {
		if !slices.ContainsFunc(present, func(e session.Event) bool { return e.Stop != nil && e.Stop.ID == stop.ID }) {
			f.stopGone(stop.ID)
		}
	}
}

// breakpointIs never sends a breakpoint event with the reason "new": editors would send that breakpoint back as a
// bare stopping one of their own, and keep it.
func (f *feed) breakpointIs(reason string, b session.Breakpoint) {
	f.breakpoints[b.ID] = b
	f.out.event("tandem/breakpoint", breakpointEvent{reason, breakpointInfoOut(b, sourcePaths(f.member))})
	switch {
	case !f.isCapturePoint(b.ID):
	case b.Binding.State == target.Unbindable:
		f.say("The %s cannot bind: %s", b, b.Binding.Reason)
	case b.Binding.State == target.Pending && reason == "added":
		f.say("The %s is not bound yet: %s", b, b.Binding.Reason)
	}
	if number, _ := f.shown.find(b.ID); number == 0 {
		return
	}
	if mark, changed := f.shown.change(b.ID, f.breakpointOut(f.member, b)); changed {
		f.out.event("breakpoint", dap.BreakpointEventBody{Reason: "changed", Breakpoint: mark})
	}
}

func (f *feed) breakpointGone(b session.Breakpoint) {
	delete(f.breakpoints, b.ID)
	f.out.event("tandem/breakpoint", breakpointEvent{"removed", breakpointInfoOut(b, sourcePaths(f.member))})
	if mark, shown := f.shown.remove(b.ID); shown {
		f.out.event("breakpoint", dap.BreakpointEventBody{Reason: "removed", Breakpoint: mark})
	}
}

func (f *feed) programEnded(ctx context.Context, e session.Event) {
	f.over = true
	for _, stop := range f.stops {
		f.handles.release(stop.ID)
	}
	for _, b := range f.member.Status(ctx).Breakpoints {
		// The final counts: an editor leaves too soon to ask for them.
		f.out.event("tandem/breakpoint", breakpointEvent{"changed", breakpointInfoOut(b, sourcePaths(f.member))})
		if f.isCapturePoint(b.ID) && b.Hits == 0 {
			f.say("The %s had no hits: %s", b, b.WhyNoHits)
		}
	}
	if e.ExitCode != nil {
		f.out.event("exited", dap.ExitedEventBody{ExitCode: *e.ExitCode})
	}
}
