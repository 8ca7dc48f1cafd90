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
	// Class is the module's name for code that is in no class.
	Class string
	// Loader tells apart copies of one class. It is set for hits and bindings, and only where it is not the usual one.
	Loader string
	Method string
	Line   int // -1 without line data
	// Source names the source file relative to its root, with slashes: "shop/Order.java". It may be empty. In a
	// runtime without packages the root is the workspace, and a file outside that has its whole path.
	Source string
	// File is set only in the frames of a Halt, since finding it can take time.
	File File
	// Edition is set where several texts of one file can run at once, as in a page after a hot update.
	Edition *Edition
}

// Edition is the text that a file had when some code was made from it. It does not change.
type Edition struct{ Lines []string }

// File is a source file on this machine.
type File struct {
	Path string // empty when none was found
	// Stale says that the running code was not compiled from the file as it is now.
	Stale bool
	// Doubt says how it is stale, or which other file may be the right one.
	Doubt string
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
	ReasonField      Reason = "field"
	ReasonRestart    Reason = "restart"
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
	// Returned names the method whose result is in $return: the one that a step left, or that is at its exit.
	Returned string
	// Note says what else the stop does to the program.
	Note string
}

// ThreadState is what a thread was doing.
type ThreadState struct {
	Thread
	State   string // running, sleeping, waiting or blocked
	Virtual bool
	Frames  []Location
	Depth   int // of the whole stack
	// RuntimeFrames counts the Frames, from the top, that are the runtime's own code.
	RuntimeFrames int
	// Holds names the locks that it is known to own.
	Holds []string
	// WaitsFor names the lock that it is trying to take, and Owner has that, if known.
	WaitsFor string
	Owner    ThreadID
	// GivesUp says that the wait has a timeout, so that it cannot be part of a deadlock.
	GivesUp bool
}

// StepKind is a way to step.
type StepKind string

// The ways to step.
const (
	StepOver StepKind = "over"
	StepInto StepKind = "into"
	StepOut  StepKind = "out"
	// StepRestart runs a frame again from its start. What it has changed stays changed.
	StepRestart StepKind = "restart"
)

// Step is one step of a thread.
type Step struct {
	Kind StepKind
	// From is the thread, and for StepRestart the frame.
	From FrameRef
	// Call, from Halt.Calls, makes a StepInto pass over the calls before that one.
	Call   int
	Filter StepFilter
}

// StepFilter names code that a step passes through without stopping. It does not apply to a step that begins there.
type StepFilter struct {
	// Skip and Allow hold class names with a star at either end, SkipRuntime or SkipLibraries. Allow wins.
	Skip, Allow []string

	Synthetics, Proxies, StaticInitializers, Constructors bool
}

// The groups that a StepFilter can name, as launch.json spells them.
const (
	SkipRuntime   = "$JDK"
	SkipLibraries = "$Libraries"
)

// DefaultStepFilter skips the runtime's own code, and what compilers and frameworks generate.
func DefaultStepFilter() StepFilter {
	return StepFilter{Skip: []string{SkipRuntime}, Synthetics: true, Proxies: true}
}

// Call is a call that is still to come on a frame's line.
type Call struct {
	ID    int // never zero
	Label string
}

// Completion is a name that can stand at a place in an expression.
type Completion struct {
	Name   string
	Kind   string // variable, field or method
	Detail string
	// Replaces counts the UTF-16 units before the cursor that it stands in for.
	Replaces int
}

// Thrown describes the exception of a stop, or one of its causes.
type Thrown struct {
	Type string
	// Expression reads it at the stop.
	Expression string
	// Message is a string or null.
	Message capture.Result
	// Caught is false when the runtime found no handler for it.
	Caught bool
	Cause  *Thrown
}

// Assignment stores the value of an expression.
type Assignment struct {
	// Target is the name of a member of In as Members gave it, or, when In is zero, an expression.
	In     Ref
	Target string
	Value  string
}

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
	// Assign answers with the stored value. A refusal is a result, not an error.
	Assign(ctx context.Context, frame FrameRef, assignment Assignment, reading Reading) (Evaluation, error)
	// Complete lists what can stand at column, counted in UTF-16 units from 0. It runs none of the program's code.
	Complete(ctx context.Context, frame FrameRef, text string, column int) ([]Completion, error)
	// Exception describes what was thrown, for ReasonException.
	Exception(ctx context.Context, reading Reading) (Thrown, error)
	// Calls lists the calls that a step from the thread's top frame can go into.
	Calls(ctx context.Context, thread ThreadID) ([]Call, error)
	// CheckStep refuses a step that cannot be taken, and leaves the Halt as it is.
	CheckStep(ctx context.Context, step Step) error
	// Step lets the thread run to its next place, which the Observer is told of.
	Step(ctx context.Context, step Step) error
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
	// Field is set when it is one.
	Field Field
	// Lazy marks a variable whose value costs a call into the program. It is the only member behind Ref.
	Lazy bool
}

// Field names a field by the class that declares it.
type Field struct{ Class, Name string }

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
