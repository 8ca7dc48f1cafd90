package jvm

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/jdwp"
)

// dispatch gives each event set a goroutine. A set suspends its thread, so the sets of one thread stay in order,
// and a slow capture on one thread delays no other.
func (t *vmTarget) dispatch() {
	defer close(t.dispatched)
	idle := make(chan jdwp.EventSet)
	for {
		set, err := t.vm.Conn.NextEvents(context.Background())
		if err != nil {
			break
		}
		t.eventSets.Add(1)
		if len(set.Events) > 0 && set.Events[0].Kind == jdwp.EventVMDeath {
			t.died.Store(true)
		}
		if len(set.Events) > 0 && set.Events[0].Kind == jdwp.EventVMStart {
			t.started(set)
			continue
		}
		select {
		case idle <- set:
		default:
			t.handlers.Go(func() { t.handleAndStay(set, idle) })
		}
	}
	close(idle)
	t.endLife()
	t.handlers.Wait()
	_ = t.vm.Conn.Close()
}

// handleAndStay lets a few goroutines wait for more, since their stacks have grown to what a hit needs.
func (t *vmTarget) handleAndStay(set jdwp.EventSet, more <-chan jdwp.EventSet) {
	const mostIdle = 4
	for open := true; open; {
		t.handle(set)
		if open = t.idleHandlers.Add(1) <= mostIdle; open {
			set, open = <-more
		}
		t.idleHandlers.Add(-1)
	}
}

// handle judges all of a set's events and then decides once, since a set is one suspension.
func (t *vmTarget) handle(set jdwp.EventSet) {
	defer t.contain()
	r := t.vm.NewReader(t.life)
	defer r.Close()
	var reached arrival
	var sites []*bind.Site
	kept := false
	for _, event := range set.Events {
		if event.Kind == jdwp.EventVMDeath {
			_ = t.probes.Flush(t.life) // there is no later chance
		}
		var inProbe bool
		event.Location, inProbe = t.vm.Original(event.Location)
		event.CatchLocation, _ = t.vm.Original(event.CatchLocation)
		reached.inProbe = reached.inProbe || inProbe
		reached.atBreak = reached.atBreak || event.Kind == jdwp.EventBreakpoint
		switch owner := t.requests.Owner(event.Request).(type) {
		case gate:
			owner <- event
			kept = true
		case *agent.Loan:
			kept = owner.Offer(event) || kept
		case *agent.Runtime:
			if !t.vm.Calling(event.Thread) {
				t.probes.Serve(r, owner, event)
			}
		case *probe.Barrier:
			if !t.vm.Calling(event.Thread) {
				owner.Wait()
			}
		case *probe.Escalation:
			t.probes.Arrived(owner)
			reached.event, reached.triggers = event, append(reached.triggers, owner.Trigger)
			if p, _ := owner.Trigger.Owner.(*point); owner.Picked {
				p.picked.Store(event.Thread, true)
			}
		case landing:
			reached.event, reached.stepped = event, true
		case *bind.Site:
			if !slices.Contains(sites, owner) {
				sites = append(sites, owner)
			}
		case *bind.Trigger:
			reached.event, reached.triggers = event, append(reached.triggers, owner)
		case *stepper:
			if event.Kind == jdwp.EventThreadDeath {
				t.abandonStep(owner)
			} else {
				reached.event, reached.stepped = event, reached.stepped || event.Kind == jdwp.EventSingleStep
			}
		case *exitWait:
			reached.event, reached.exit = event, owner
		}
	}
	if len(sites) > 0 {
		t.prepared(r, set.Events[0], sites)
	}
	// Whatever fires inside a call of ours is let go, or that call could never return.
	if !kept && reached.event.Thread != 0 && !t.vm.Calling(reached.event.Thread) && !t.leavesProbe(r, &reached) {
		t.arrive(r, reached)
	} else if !kept {
		t.resume(set)
	}
}

// contain turns a panic into a detach, which leaves no thread suspended and ends only this target.
func (t *vmTarget) contain() {
	if cause := recover(); cause != nil {
		t.log.Errorf("panic: %v\n%s", cause, debug.Stack())
		_ = t.vm.Conn.Close()
	}
}

// resume obeys the set's policy and not the request's: the agent suspends everything for a class prepared on its own thread.
func (t *vmTarget) resume(set jdwp.EventSet) {
	switch {
	case set.Policy == jdwp.SuspendAll:
		t.vm.Conn.ResumeVM()
		_ = t.vm.Conn.Flush()
	case set.Policy == jdwp.SuspendEventThread && len(set.Events) > 0:
		t.resumeThread(set.Events[0].Thread)
	}
}

func (t *vmTarget) resumeThread(thread jdwp.ThreadID) {
	t.vm.Conn.ResumeThread(thread)
	_ = t.vm.Conn.Flush() // the dispatcher notices a broken connection
}

// whenFree runs next once the thread is suspended for us, which is at once unless it is inside an overdue call.
func (t *vmTarget) whenFree(thread *mirror.Thread, next func()) {
	returned := thread.Overdue()
	if returned == nil {
		next()
		return
	}
	go func() {
		defer t.contain()
		<-returned
		next()
	}()
}
