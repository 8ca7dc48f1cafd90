package jdwp

import (
	"context"
	"fmt"
)

// EventKind says what happened.
type EventKind byte

// The kinds of event.
const (
	EventSingleStep                EventKind = 1
	EventBreakpoint                EventKind = 2
	EventException                 EventKind = 4
	EventThreadStart               EventKind = 6
	EventThreadDeath               EventKind = 7
	EventClassPrepare              EventKind = 8
	EventClassUnload               EventKind = 9
	EventFieldAccess               EventKind = 20
	EventFieldModification         EventKind = 21
	EventMethodEntry               EventKind = 40
	EventMethodExit                EventKind = 41
	EventMethodExitWithReturnValue EventKind = 42
	EventMonitorContendedEnter     EventKind = 43
	EventMonitorContendedEntered   EventKind = 44
	EventMonitorWait               EventKind = 45
	EventMonitorWaited             EventKind = 46
	EventVMStart                   EventKind = 90
	EventVMDeath                   EventKind = 99
)

// SuspendPolicy says which threads an event suspends.
type SuspendPolicy byte

// The policies, from weakest to strongest.
const (
	SuspendNone        SuspendPolicy = 0
	SuspendEventThread SuspendPolicy = 1
	SuspendAll         SuspendPolicy = 2
)

// EventSet is events that happened together. They share one suspension, under the strongest of their policies.
type EventSet struct {
	Policy SuspendPolicy
	Events []Event
}

// Event is an event of any kind. Fields that its kind lacks are zero.
type Event struct {
	Kind     EventKind
	Request  RequestID
	Thread   ThreadID // 0 for class unload and VM death, and for a class prepared on the agent's own thread
	Location Location // all but the thread, class and VM events

	Type      Type        // the prepared class, or the class that declares the field
	Signature string      // class prepare and unload
	Status    ClassStatus // class prepare

	Exception     ObjectID
	CatchLocation Location // its Class is 0 when the JVM found no handler

	Field  FieldID
	Object Value // the monitor, or the field's object: null for a static field
	Value  Value // the value returned, or the one that the field is about to get

	Timeout  int64 // monitor wait, in milliseconds
	TimedOut bool  // monitor waited
}

// maxEventBacklog bounds the memory of sets that nobody has taken: some three million breakpoint hits. Dropping a set
// could leave a thread suspended for ever, so the connection ends instead, which resumes them all.
const (
	maxEventBacklog  = 256 << 20
	eventSetOverhead = 32
)

// eventQueue holds sets undecoded, since VM start can arrive before the id sizes are known.
type eventQueue struct {
	sets  [][]byte
	bytes int
}

func (c *Conn) queueEvents(body []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	if c.events.bytes+len(body) > maxEventBacklog {
		return fmt.Errorf("%d event sets are waiting, so the JVM sends them faster than they are handled", len(c.events.sets))
	}
	c.events.sets = append(c.events.sets, body)
	c.events.bytes += len(body) + eventSetOverhead
	c.signalEvents()
	return nil
}

func (c *Conn) signalEvents() {
	select {
	case c.eventReady <- struct{}{}:
	default:
	}
}

// takeEvents returns the oldest set. With none, it returns nil and the connection's error, if any.
func (c *Conn) takeEvents() (*decoder, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := &c.events
	if len(q.sets) == 0 {
		return nil, c.err
	}
	body := q.sets[0]
	q.sets[0] = nil
	q.bytes -= len(body) + eventSetOverhead
	if len(q.sets) == 1 {
		q.sets = q.sets[:0] // keeps the slot for the next set
	} else {
		q.sets = q.sets[1:]
		c.signalEvents()
	}
	return &decoder{rest: body, sizes: c.sizes}, nil
}

// NextEvents waits for the next event set. It does not flush. Sets that arrived before the connection ended are still
// delivered, and then the error matches [ErrClosed]. A set that cannot be decoded ends the connection, as does a
// backlog of 256 MB; either would otherwise leave threads suspended.
//
// An event can arrive before the reply that names its request, and after the request was cleared.
func (c *Conn) NextEvents(ctx context.Context) (EventSet, error) {
	for {
		d, err := c.takeEvents()
		if err != nil {
			return EventSet{}, err
		}
		if d != nil {
			set := d.eventSet()
			if d.err == nil {
				return set, nil
			}
			c.end(d.err)
			continue
		}
		select {
		case <-c.eventReady:
		case <-c.done:
		case <-ctx.Done():
			return EventSet{}, ctx.Err()
		}
	}
}

func (d *decoder) eventSet() EventSet {
	return EventSet{SuspendPolicy(d.byte()), list(d, (*decoder).event)}
}

func (d *decoder) event() Event {
	e := Event{Kind: EventKind(d.byte()), Request: d.request()}
	switch e.Kind {
	case EventVMDeath:
	case EventVMStart, EventThreadStart, EventThreadDeath:
		e.Thread = d.thread()
	case EventSingleStep, EventBreakpoint, EventMethodEntry, EventMethodExit:
		e.Thread, e.Location = d.thread(), d.location()
	case EventMethodExitWithReturnValue:
		e.Thread, e.Location, e.Value = d.thread(), d.location(), d.value()
	case EventException:
		e.Thread, e.Location, e.Exception, e.CatchLocation = d.thread(), d.location(), d.value().Object(), d.location()
	case EventClassPrepare:
		e.Thread, e.Type, e.Signature, e.Status = d.thread(), d.taggedType(), d.string(), d.status()
	case EventClassUnload:
		e.Signature = d.string()
	case EventFieldAccess, EventFieldModification:
		e.Thread, e.Location, e.Type, e.Field, e.Object = d.thread(), d.location(), d.taggedType(), d.field(), d.value()
		if e.Kind == EventFieldModification {
			e.Value = d.value()
		}
	case EventMonitorContendedEnter, EventMonitorContendedEntered:
		e.Thread, e.Object, e.Location = d.thread(), d.value(), d.location()
	case EventMonitorWait:
		e.Thread, e.Object, e.Location, e.Timeout = d.thread(), d.value(), d.location(), d.long()
	case EventMonitorWaited:
		e.Thread, e.Object, e.Location, e.TimedOut = d.thread(), d.value(), d.location(), d.bool()
	default:
		d.fail("unknown event kind %d", e.Kind) // events have no length, so the rest of the set is lost
	}
	return e
}
