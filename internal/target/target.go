// Package target is the vocabulary of debugging (thread, frame, stop, location) and the interfaces that a
// back end fulfils. They are cut at what a user intends, so nothing above them knows the runtime.
package target

import (
	"context"
	"errors"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
)

// ErrGone is the answer of a target that has ended.
var ErrGone = errors.New("the program has ended")

// Backend debugs the programs of one runtime.
type Backend interface {
	Runtime() Runtime
	// Recognises reports whether a command line, as typed or as a process has it, runs a program of the runtime.
	// dir and getenv lead to the file that it names. It runs nothing.
	Recognises(argv []string, dir string, getenv func(string) string) bool
	// CheckExpression refuses text that is not an expression of the runtime's language.
	CheckExpression(text string) error
	// Prepare readies a launch. The caller runs its command.
	Prepare(ctx context.Context, spec launch.Spec, host launch.Host) (Launch, error)
	// Listen waits for programs that others start.
	Listen(at launch.Listen) (Listener, error)
	// Address spells the same program the same way, so that a second attach can join the first.
	Address(ctx context.Context, attach launch.Attach) (string, error)
	// Attach connects to the program at an address that Address gave.
	Attach(ctx context.Context, address string, attach launch.Attach) (Target, error)
}

// Discoverer is a Backend that can list its processes on this machine without disturbing them.
type Discoverer interface {
	Discover(ctx context.Context) ([]Process, error)
}

// Listener is an address that programs connect to.
type Listener interface {
	Address() string
	// Option is what a program must be started with to connect.
	Option() string
	// Accept waits for the next target. With Option, it comes held before its own code has run.
	// After a *StrangerError it can be called again.
	Accept(ctx context.Context) (Target, error)
	// Close lets go of the programs that Accept has not given out.
	Close() error
}

// Launch is a command whose processes connect back as targets. Closing it also kills the targets that are left,
// and removes its temporary files.
type Launch interface {
	Listener
	Command() launch.Command
	Shape() Shape
}

// Shape says when a launch's targets come.
type Shape int

const (
	// Direct is a command that is the program itself. Its child processes may be further targets.
	Direct Shape = iota
	// Build has any number of targets while it runs.
	Build
	// Script is like Build, but may exit and leave them in the background.
	Script
)

// Process is a program found on this machine.
type Process struct {
	PID  int
	Name string
	// Runtime is filled in by the session.
	Runtime string
	// Agent is nil when the program was started without a debug agent.
	Agent *Agent
}

// Agent is the debug agent of a Process.
type Agent struct {
	Server     bool
	Address    string // as the command line has it
	Port       int
	Attachable bool
}

// Target is one debugged process. Its methods may be called concurrently.
type Target interface {
	Info() Info
	// IsProcess reports whether the target is that process of this machine.
	IsProcess(ctx context.Context, pid int) bool
	// Serve starts reporting to the observer. It is called once, before any other method but Info and Detach.
	Serve(Observer)
	// Arm installs a breakpoint where it can, and goes on installing it in code that loads later.
	// On an error nothing stays installed.
	Arm(ctx context.Context, breakpoint Breakpoint) (Binding, error)
	// Rearm takes up a change in an armed breakpoint's Engine, Stops or Reading. Its counts go on, and no pass is lost.
	Rearm(ctx context.Context, breakpoint Breakpoint) (Binding, error)
	// Flush returns once the Observer has been told of all that the probes had seen when it was called.
	// Disarm and Detach do the same, and so does the end of the program. Without probes it costs nothing.
	Flush(ctx context.Context) error
	// Explain looks again at why a breakpoint is bound as it is.
	Explain(ctx context.Context, id BreakpointID) (Binding, error)
	Disarm(ctx context.Context, id BreakpointID) error
	// Start lets a target that is waiting run. It does nothing the second time.
	Start(ctx context.Context) error
	Threads(ctx context.Context) ([]Thread, error)
	// Pause stops one thread, or all when asked to or when thread is zero.
	Pause(ctx context.Context, thread ThreadID, all bool) (Arrival, error)
	// CancelStep lets a thread that is in a step run freely.
	CancelStep(ctx context.Context, thread ThreadID) error
	// ThreadStates says what each thread does and waits for, all at one moment, with up to frames of its stack.
	// also names threads that the runtime may not list.
	ThreadStates(ctx context.Context, also []ThreadID, frames int) ([]ThreadState, error)
	// Reload replaces the code of the loaded classes whose compiled form has changed, all or none, and binds
	// breakpoints again. It looks in folders first, then where the program loaded them from.
	Reload(ctx context.Context, folders []string) (classes []string, err error)
	// Classes lists the loaded classes whose name contains part, sorted by name.
	Classes(ctx context.Context, part string) ([]Class, error)
	// SourcePaths returns the files that a Location's Source may mean, the likeliest first. It works after the end too.
	SourcePaths(ctx context.Context, relative string) []string
	// CodeLines returns the lines of a file, from and to included, that have code, loaded or not. They are sorted.
	CodeLines(ctx context.Context, file string, from, to int) ([]int, error)
	// KeepStopped readies a program that is about to be asked to exit, so that no stopped thread runs on as it does.
	KeepStopped(ctx context.Context) error
	// Detach leaves the program running as if it had never been debugged. The observer's Gone follows.
	Detach(ctx context.Context)
}

// Info describes a target as it was when it connected.
type Info struct {
	Name          string // its main class or file, when that is known
	Description   string // the runtime and its version
	Waiting       bool   // it runs nothing until Start
	LoadedClasses int
	// Entry is where the program's own code begins, when that is known.
	Entry *Place
	// Reach is set for a Gateway, and is as it is now.
	Reach *Reach
}

// Observer is the session, as one target sees it. No method waits for a target or a client.
type Observer interface {
	// Workspace is the folder from which the Source of a Location starts, where the runtime has no packages to go by.
	Workspace() string
	// OwnSource reports whether a Location's Source is one of the user's own files, and not a library's.
	OwnSource(source string) bool
	// Reading says how a breakpoint's expressions are read just now, or false if it is no longer wanted.
	Reading(id BreakpointID) (Reading, bool)
	// Judge counts a pass and decides what it becomes.
	Judge(id BreakpointID, pass Pass) Verdict
	// Arrived reports the hits of one thread at one place, its stop, or both. Hits are reported before the thread goes on.
	Arrived(Arrival)
	// Drained reports what probes have seen, and takes over the batch. A thread's earlier passes are reported before its next Judge or Arrived.
	Drained(Batch)
	// CallOverdue says that a call made for a breakpoint timed out, and that the thread is still inside it.
	CallOverdue(id BreakpointID, thread Thread)
	// StepAbandoned says that a step will end in no stop, because its thread ended.
	StepAbandoned(thread ThreadID)
	// Rebound says that a binding changed after Arm returned.
	Rebound(id BreakpointID, binding Binding)
	// Sources returns where source files are searched, and where those from archives go.
	Sources() (*source.Finder, *source.Cache)
	// ConnectionIs reports each change of the connection. Lost or Closed comes before Gone.
	ConnectionIs(Connection)
	// Gone says that the target ended, or that its connection did.
	Gone()
}

// Class is a loaded class.
type Class struct {
	Name      string
	Proxy     bool
	Interface bool
	Prepared  bool
}
