package session

import (
	"context"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// keptEvents bounds the log. Hits and output have stores of their own, so they cannot flood it.
	keptEvents = 4096
	// eventLocations bounds a breakpoint's locations in an event. Each copy of its class adds one, and an event with them all.
	eventLocations = 20
	// backlogOutputBytes is how much of the running program's earlier output a joiner is shown.
	backlogOutputBytes = 16 << 10
)

// EventKind says what happened, and which fields of an Event apply.
type EventKind int

// The kinds of event.
const (
	Stopped           EventKind = iota // Stop; By if someone stepped or paused
	Resumed                            // Stop; By unless its target ended; Step if it was a step
	BreakpointAdded                    // Breakpoint, By
	BreakpointChanged                  // Breakpoint: its binding
	BreakpointRemoved                  // Breakpoint, By
	ConditionFailed                    // Breakpoint: the first failure in a run
	BreakpointPaused                   // Breakpoint: a guard has disarmed it
	CallsStopped                       // Breakpoint: one of its calls timed out
	Advised                            // Breakpoint, Note: the rest of a sentence about its engine, for its owner
	Reloaded                           // Classes, By: frames and variables may have changed
	Assigned                           // By: a variable may have changed
	ClientJoined                       // By
	ClientLeft                         // By; Note if those who stay must know something
	AccessChanged                      // Access, By
	ProgramEnded                       // Run; ExitCode if it is known
	ConnectionChanged                  // Note: a target fell silent, answers again or was lost, or a stranger connected
	Restarted                          // Run, the new one; By
)

// Event is an entry of the session's log. Nothing in it is masked, so it is for editors only.
type Event struct {
	Kind       EventKind
	By         Who
	Stop       *Stop
	Step       target.StepKind
	Breakpoint *Breakpoint
	Access     Access
	Classes    []string
	Run        int
	ExitCode   *int
	Note       string
}

// eventLog numbers its events from zero.
type eventLog struct {
	events []Event
	first  int
}

func (l *eventLog) end() int { return l.first + len(l.events) }

// publish needs s.mu.
func (s *Session) publish(event Event) {
	if event.Breakpoint != nil && len(event.Breakpoint.Binding.Locations) > eventLocations {
		event.Breakpoint = new(*event.Breakpoint)
		event.Breakpoint.Binding.Locations = slices.Clone(event.Breakpoint.Binding.Locations[:eventLocations])
	}
	if len(s.events.events) == keptEvents {
		s.events.events[0] = Event{}
		s.events.events = s.events.events[1:]
		s.events.first++
	}
	s.events.events = append(s.events.events, event)
	s.noteEvent(event)
	s.wake()
}

// feed is how far a member has followed the session.
type feed struct {
	backlog  []Event
	event    int
	hit      int
	skipped  int
	output   int64
	activity int
}

// newFeed needs s.mu.
func (s *Session) newFeed() feed {
	return feed{
		backlog: s.stateAsEvents(), event: s.events.end(), hit: s.lastHit, skipped: s.skippedHits,
		output: max(s.run.firstOutput, s.output.end-backlogOutputBytes),
	}
}

func (s *Session) stateAsEvents() []Event {
	var events []Event
	for _, m := range s.members {
		events = append(events, Event{Kind: ClientJoined, By: m.Who()})
	}
	for _, b := range s.breakpoints {
		if b.announced {
			view := b.view(false)
			events = append(events, Event{Kind: BreakpointAdded, By: view.Owner, Breakpoint: &view})
		}
	}
	for _, st := range s.stops {
		view := st.view(nil)
		events = append(events, Event{Kind: Stopped, By: st.By, Stop: &view})
	}
	if s.run.over && s.run.number > 0 {
		events = append(events, Event{Kind: ProgramEnded, Run: s.run.number, ExitCode: s.run.exitCode})
	}
	return events
}

// Update is what happened since the last one. Show its output and hits before its events.
type Update struct {
	Output []Chunk
	Hits   []capture.Hit
	Events []Event
	// Activity is what agents did. The first update has their latest doings from before the member joined.
	Activity []Activity
	// MissedOutput and MissedHits count the bytes and hits that were not kept until the member came for them.
	MissedOutput int64
	MissedHits   int
	// Gaps has the number of hits so far of each breakpoint whose latest were dropped, which no Hit's ordinal shows.
	Gaps map[string]int
	// Restated says that the member fell so far behind that Events describe the present state instead.
	Restated bool
}

// Next waits for an editor's next update. The first describes the state at its joining as events: who is in,
// the breakpoints, and the stops in force. It fails with ErrNoSession once the member has left.
func (m *Member) Next(ctx context.Context) (Update, error) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	at := &m.feed
	err := s.await(ctx, -1, func() bool {
		return m.left || len(at.backlog) > 0 || at.event < s.events.end() || at.hit < s.lastHit || at.output < s.output.end ||
			at.activity < s.activity.end() || at.skipped < s.skippedHits
	})
	if err != nil {
		return Update{}, err
	}
	if m.left {
		return Update{}, ErrNoSession
	}
	output := s.output.read(at.output, 2*outputBytes)
	update := Update{
		Output: output.Chunks, MissedOutput: output.Start - at.output,
		Hits: s.hits.Find(capture.Query{After: at.hit}).Hits, Restated: at.event < s.events.first,
		Activity: s.activity.from(at.activity),
	}
	update.MissedHits = s.lastHit - at.hit - len(update.Hits) + s.skippedHits - at.skipped
	if at.skipped < s.skippedHits {
		update.Gaps = s.hits.Gaps()
	}
	if update.Restated {
		update.Events = s.stateAsEvents()
	} else {
		update.Events = slices.Concat(at.backlog, s.events.events[at.event-s.events.first:])
	}
	*at = feed{event: s.events.end(), hit: s.lastHit, skipped: s.skippedHits, output: output.Next, activity: s.activity.end()}
	return update, nil
}
