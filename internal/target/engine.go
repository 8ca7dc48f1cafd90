package target

import (
	"fmt"
	"time"
)

// Engine is a way to carry out a breakpoint.
type Engine string

// The engines. A Binding has one of the first two.
const (
	// EngineStop holds the thread at each pass and reads from outside. It is also what the zero value means.
	EngineStop Engine = "stop"
	// EngineInline puts a probe into the program's code. Where that cannot be done it falls back, as EngineAuto does.
	EngineInline Engine = "inline"
	// EngineAuto is inline where that can be done.
	EngineAuto Engine = "auto"
)

// ParseEngine reads the name of an engine. The empty name stays empty, for the default.
func ParseEngine(name string) (Engine, error) {
	switch engine := Engine(name); engine {
	case "", EngineStop, EngineInline, EngineAuto:
		return engine, nil
	}
	return "", fmt.Errorf(`engine is %.40q; give "auto", "inline" or "stop"`, name)
}

// MayInline reports whether the engine allows a change to the program's code.
func (e Engine) MayInline() bool { return e == EngineInline || e == EngineAuto }

// Batch is what the probes of one target have seen since the last one, in the order in which it happened.
type Batch struct {
	Entries []Entry
	Costs   []Cost
}

// Entry is some passes of one breakpoint that left no record, and then, if Hit is set, one that did.
// A pass that goes to Observer.Judge is in no Entry.
type Entry struct {
	Breakpoint BreakpointID
	Unrecorded
	Hit *Recorded
}

// Unrecorded counts passes by what kept them from being recorded. Each is in one count.
type Unrecorded struct {
	// False failed the condition, Filtered the hit condition, and RateLimited the rate.
	False, Filtered, RateLimited int
	// OutOfScope are as in Pass, and ScopeError is the Failure of one of them.
	OutOfScope int
	ScopeError string
	// Failed had a condition without a value, and Failure says why for the last of them.
	Failed  int
	Failure string
	// Dropped were hits, for which the target had no room.
	Dropped int
}

// Passes adds up the counts.
func (u Unrecorded) Passes() int {
	return u.False + u.OutOfScope + u.Failed + u.Filtered + u.RateLimited + u.Dropped
}

// Recorded is a hit that a probe took.
type Recorded struct {
	// Time is on the clock of this machine.
	Time     time.Time
	Thread   Thread
	Location Location
	// Snapshot needs only its Captures, Stack and Step.
	Snapshot
}

// Cost is what the passes of one breakpoint in a Batch took.
type Cost struct {
	Breakpoint BreakpointID
	// Held is their time in all, estimated from a sample.
	Held time.Duration
	// Threads is about how many threads shared that time. Zero counts as one.
	Threads int
}
