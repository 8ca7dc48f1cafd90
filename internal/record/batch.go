package record

import (
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Reading is target.Reading, for a probe.
type Reading struct {
	capture.Limits
	Level        capture.Level `json:"level"` // 0 runs nothing, 1 may read properties, 2 may do anything
	WhySafe      string        `json:"whySafe,omitempty"`
	AgentPaths   bool          `json:"agentPaths,omitempty"`
	ShallowRoots bool          `json:"shallowRoots,omitempty"`
}

// ReadingOf converts a reading.
func ReadingOf(r target.Reading) Reading {
	return Reading{Limits: r.Limits, Level: r.Level, WhySafe: r.WhySafe, AgentPaths: r.AgentPaths, ShallowRoots: r.ShallowRoots}
}

// Entry is target.Entry: some passes of a breakpoint that left no record, and then perhaps one that did.
type Entry struct {
	Breakpoint  target.BreakpointID `json:"bp"`
	False       int                 `json:"false"`
	RateLimited int                 `json:"limited"`
	Dropped     int                 `json:"dropped"`
	Failed      int                 `json:"failed"`
	OutOfScope  int                 `json:"unscoped"`
	// Failure is why the last of Failed, or else of OutOfScope, had no value.
	Failure Text `json:"failure"`
	// HeldMicros is how long the probe took over all these passes.
	HeldMicros float64 `json:"held"`
	Hit        *Hit    `json:"hit"`
}

// Hit is one recorded pass.
type Hit struct {
	// TimeMs counts from 1970.
	TimeMs     float64         `json:"time"`
	Thread     target.ThreadID `json:"thread"`
	ThreadName Text            `json:"threadName"`
	At         Frame           `json:"at"`
	Captures   []Result        `json:"captures"`
	Stack      []Frame         `json:"stack"`

	// The rest is for a range. Variables are the frame's, and Before those of the activation's last hit. One that
	// reads the same in both may be left out of both.
	Phase     capture.Phase `json:"phase"`
	Depth     int           `json:"depth"`
	Unwinds   bool          `json:"unwinds"`
	Suspends  bool          `json:"suspends"`
	Variables []Result      `json:"variables"`
	Before    []Result      `json:"before"`
}

// Frame is a place in the code as the program knows it. The back end makes a target.Location of it.
type Frame struct {
	// Site is a number that the back end gave to one of a breakpoint's locations, in place of the rest.
	Site     int  `json:"site"`
	File     Text `json:"file"`
	Class    Text `json:"class"`
	Function Text `json:"function"`
	Line     int  `json:"line"`
	Column   int  `json:"column"`
}

// Context is what only the back end knows of an Entry.
type Context interface {
	// Captures returns the expressions of a breakpoint, or false if it was never armed.
	Captures(target.BreakpointID) ([]string, bool)
	Locate(Frame) target.Location
}

// Batch converts entries, and leaves out those of unknown breakpoints.
func Batch(entries []Entry, known Context) (batch target.Batch) {
	held := map[target.BreakpointID]time.Duration{}
	for _, e := range entries {
		captures, armed := known.Captures(e.Breakpoint)
		if !armed {
			continue
		}
		entry := target.Entry{Breakpoint: e.Breakpoint, Unrecorded: target.Unrecorded{
			False: count(e.False), RateLimited: count(e.RateLimited), Dropped: count(e.Dropped),
			Failed: count(e.Failed), Failure: string(e.Failure), OutOfScope: count(e.OutOfScope), ScopeError: string(e.Failure),
		}}
		if e.Hit != nil {
			entry.Hit = e.Hit.Recorded(captures, known)
		}
		batch.Entries = append(batch.Entries, entry)
		held[e.Breakpoint] += time.Duration(min(max(0, e.HeldMicros), maxCount) * float64(time.Microsecond))
	}
	for id, total := range held {
		batch.Costs = append(batch.Costs, target.Cost{Breakpoint: id, Held: total})
	}
	return batch
}

// maxCount keeps sums from overflowing.
const maxCount = 1 << 30

func count(n int) int { return min(max(0, n), maxCount) }

// Recorded converts a hit of a breakpoint with these captures.
func (h *Hit) Recorded(captures []string, known Context) *target.Recorded {
	out := &target.Recorded{
		Time: time.UnixMicro(int64(h.TimeMs * 1000)), Thread: target.Thread{ID: max(1, h.Thread), Name: string(h.ThreadName)},
		Location: known.Locate(h.At), Snapshot: target.Snapshot{Captures: results(h.Captures, captures)},
	}
	for _, frame := range h.Stack {
		out.Stack = append(out.Stack, known.Locate(frame))
	}
	switch h.Phase {
	case capture.PhaseEnter, capture.PhaseLine, capture.PhaseLeave, capture.PhaseReturn, capture.PhaseThrow:
		out.Step = &target.TraceStep{
			Step:      capture.Step{Phase: h.Phase, Depth: h.Depth, Unwinds: h.Unwinds, Suspends: h.Suspends},
			Variables: results(h.Variables, nil), Before: results(h.Before, nil),
		}
	}
	return out
}

func results(given []Result, expressions []string) []capture.Result {
	out := make([]capture.Result, len(given))
	for i, result := range given {
		if out[i] = result.Capture(); out[i].Expr == "" && i < len(expressions) {
			out[i].Expr = expressions[i]
		}
	}
	return out
}
