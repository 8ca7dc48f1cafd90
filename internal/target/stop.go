package target

import (
	"context"
	"errors"
	"path"

	"github.com/tandem-debug/tandem/capture"
)

// ErrResumed is the answer of a Halt that is over.
var ErrResumed = errors.New("the thread has been resumed")

// ThreadID names a thread within a target. It is never zero.
type ThreadID uint64

// Thread is a thread of a target.
type Thread struct {
	ID   ThreadID
	Name string
}

// Location is a place in loaded code.
type Location struct {
	Class  string
	Method string
	Line   int // -1 without line data
	// Source names the source file relative to its root, with slashes: "shop/Order.java". It may be empty.
	Source string
}

// SourceFile returns the source's name without its folders.
func (l Location) SourceFile() string {
	if l.Source == "" {
		return ""
	}
	return path.Base(l.Source)
}

// Reason says why a thread stopped.
type Reason string

// The reasons for a stop.
const (
	ReasonBreakpoint Reason = "breakpoint"
	ReasonException  Reason = "exception"
	ReasonStep       Reason = "step"
	ReasonPause      Reason = "pause"
	ReasonEntry      Reason = "entry"
)

// Arrival is one thread at one place, with what was captured there.
type Arrival struct {
	Thread    Thread
	Location  Location
	Snapshots []Snapshot

	// Halt is nil when the thread goes on. Otherwise the receiver must end it, and the fields below apply.
	Halt       Halt
	Reason     Reason
	AllThreads bool
	// Exception is the class of what was thrown, for ReasonException.
	Exception string
}

// StepKind is a way to step.
type StepKind string

// The ways to step.
const (
	StepOver StepKind = "over"
	StepInto StepKind = "into"
	StepOut  StepKind = "out"
)

// FrameRef names a frame of a Halt by its depth, 0 at the top, so that it survives calls into the program.
type FrameRef struct {
	Thread ThreadID
	Depth  int
}

// Halt is one suspension, of one thread or of all. Step or Resume ends it, once.
// Its methods may be called concurrently.
type Halt interface {
	// Frames returns up to count frames from start, and how many the thread has.
	Frames(ctx context.Context, thread ThreadID, start, count int) (frames []Location, total int, err error)
	// Variables returns the receiver (as "this"), the parameters and the locals that are in scope.
	Variables(ctx context.Context, frame FrameRef, reading Reading) (Scope, error)
	// Evaluate reads expressions together. One that fails is a result, not an error.
	Evaluate(ctx context.Context, frame FrameRef, expressions []string, reading Reading) ([]Evaluation, error)
	// Members returns part of what a Variable holds.
	Members(ctx context.Context, ref Ref, page Page, reading Reading) ([]Variable, error)
	// Step lets the thread run to its next place, which the Observer is told of.
	Step(ctx context.Context, thread ThreadID, kind StepKind) error
	Resume(ctx context.Context) error
}

// Ref names something with members for as long as its Halt lasts. Zero means that there are none.
type Ref int

// Scope is the variables of a frame.
type Scope struct {
	Variables []Variable
	// Note says why some may be missing, and how to get them.
	Note string
}

// Variable is a named value at a stop. Its tree is as deep as the Reading allowed; Ref leads on from there.
type Variable struct {
	Name         string
	DeclaredType string
	Value        capture.Value
	// Expression reads the same value again in the same frame, where one does.
	Expression string
	Ref        Ref
	// Indexed counts the members that can be paged by index.
	Indexed int
	// Lazy marks a variable whose value costs a call into the program. It is the only member behind Ref.
	Lazy bool
}

// Evaluation is the result of an expression at a stop.
type Evaluation struct {
	capture.Result
	Ref     Ref
	Indexed int
}

// Page selects members: named ones (fields), indexed ones (elements and entries), or both.
type Page struct {
	Named, Indexed bool
	// Start and Count apply to indexed members. A Count of zero means as many as the limits allow.
	Start, Count int
}
