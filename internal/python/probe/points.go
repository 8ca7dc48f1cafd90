package probe

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

// Event is the DAP event that carries records. It is ordered with debugpy's own events and responses.
const Event = "tandemRecords"

// UntracedEvent is the DAP event whose body is an Untraced.
const UntracedEvent = "tandemUntraced"

// Untraced names a thread that has lost debugpy's trace function, and so comes to no more breakpoints.
type Untraced struct {
	Thread string `json:"thread"`
}

// Entries decodes the body of an Event.
func Entries(body []byte) (entries []record.Entry, err error) {
	// The entries come as one string, which debugpy's adapter passes on without parsing it.
	var event struct {
		Entries string `json:"entries"`
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return nil, fmt.Errorf("the program sent what no probe would: %w", err)
	}
	err = record.Decode([]byte(event.Entries), &entries)
	return entries, err
}

// Condition is that of the debugpy breakpoint which serves these breakpoints. Without a probe it is false.
func Condition(ids ...target.BreakpointID) string {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = key(id)
	}
	return "False #tandem " + strings.Join(keys, " ")
}

func key(id target.BreakpointID) string { return hex.EncodeToString([]byte(id)) }

// reading is a target.Reading as the probe takes it.
type reading struct {
	record.Reading
	Timeout float64 `json:"timeout"` // seconds
}

func readingOf(r target.Reading) reading {
	return reading{record.ReadingOf(r), callTimeout(r).Seconds()}
}

// Arm tells the probe of a breakpoint, or of a change in it. A line needs a debugpy breakpoint with its Condition as
// well: a range on each of its lines, and an exit on the first line of the function. An exception needs nothing more.
func (p *Probe) Arm(ctx context.Context, bp target.Breakpoint, r target.Reading) error {
	place := bp.Place
	return p.call(ctx, "arm", arguments{"key": key(bp.ID), "reading": readingOf(r), "spec": arguments{
		"id": bp.ID, "condition": bp.Condition, "captures": append([]string{}, bp.Captures...), "stack": bp.Stack,
		"maxHits": bp.MaxHits, "maxRate": bp.MaxRate, "stops": bp.Stops, "waits": bp.Waits,
		"line": place.Line, "endLine": place.EndLine, "atExit": place.AtExit,
		"exception": place.Exception, "caught": place.Caught, "uncaught": place.Uncaught, "unhandled": place.Unhandled,
	}}, nil)
}

// Disarm forgets a breakpoint, and flushes.
func (p *Probe) Disarm(ctx context.Context, id target.BreakpointID) error {
	return p.call(ctx, "disarm", arguments{"key": key(id)}, nil)
}

// Flush has all that is buffered sent as events, ahead of its own answer.
func (p *Probe) Flush(ctx context.Context) error { return p.call(ctx, "flush", nil, nil) }

// Stopper is a pass of a breakpoint with Stops, at which its thread is stopped.
type Stopper struct {
	Breakpoint target.BreakpointID `json:"bp"`
	Hit        *record.Hit         `json:"hit"`
	// Exception is the class of what was raised.
	Exception string `json:"exception"`
}

// Stopped returns the passes that stopped a thread, once. The records before them have been sent.
func (p *Probe) Stopped(ctx context.Context, thread target.ThreadID) ([]Stopper, error) {
	var stoppers []Stopper
	if err := p.call(ctx, "stopped", arguments{"thread": thread}, &stoppers); err != nil {
		return nil, err
	}
	for _, stopper := range stoppers {
		if stopper.Hit == nil {
			return nil, fmt.Errorf("the program sent a stop at %.40q without its hit", stopper.Breakpoint)
		}
	}
	return stoppers, nil
}
