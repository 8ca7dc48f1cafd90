package session

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/target"
)

// explainTimeout keeps a status quick when a target is not.
const explainTimeout = 2 * time.Second

// State is where a session's program is.
type State string

// The states.
const (
	Starting    State = "starting"
	Waiting     State = "waiting" // for its creator to let it run
	InProgress  State = "running"
	Suspended   State = "stopped" // at least one stop is in force
	ProgramOver State = "ended"
)

// Summary describes a session to someone who may want to join it.
type Summary struct {
	ID        string
	Workspace string
	Program   string
	Runtime   string
	State     State
	Clients   []Who
}

// Status is a member's view of its session. Under Off it has no targets, stops or breakpoints.
type Status struct {
	Summary
	Run      int
	Launched bool
	// Created says that this member started the run, and Implicit that it joined without asking to.
	Created, Implicit bool
	PID               int // zero when it is not known
	ExitCode          *int
	// Connection is Silent or Lost, or else empty. After Lost the State is ProgramOver, though the program may run on.
	Connection target.Connection
	// Listening is the address of a run that listens, and Option what a program needs to connect to it.
	Listening, Option string
	// Reach is set for a run with a proxy for web pages.
	Reach *target.Reach
	// Access is what agents may do; for an agent, what it may do itself.
	Access      Access
	Targets     []target.Info
	Stops       []Stop
	Breakpoints []Breakpoint
	// Current is the stop that a call without a stop's id would mean, or nil.
	Current               *Stop
	KeptHits, DroppedHits int
}

// Status describes the session. It shows no stop to the member.
func (m *Member) Status(ctx context.Context) Status {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.mayRead() == nil {
		s.flush(ctx)
		s.explainPending(ctx)
	}
	r := s.run
	status := Status{
		Summary: s.summary(), Run: r.number, Launched: r.launched, Created: r.creator == m, Implicit: m.implicit,
		PID: r.pid, ExitCode: r.exitCode, Access: s.access, Connection: s.connection(),
	}
	if r.listener != nil && s.live() {
		status.Listening, status.Option = r.listener.Address(), r.listener.Option()
	}
	if m.role() == Agent {
		status.Access = m.access()
	}
	if m.mayRead() != nil {
		return status
	}
	_, status.Reach = s.gateway()
	for _, t := range s.liveTargets() {
		status.Targets = append(status.Targets, t.Info())
	}
	for _, st := range s.stops {
		view := st.view(m)
		if status.Stops = append(status.Stops, view); st == m.current() {
			status.Current = &view
		}
	}
	for _, b := range s.breakpoints {
		if b.announced {
			status.Breakpoints = append(status.Breakpoints, b.view(m.redacts()))
		}
	}
	status.KeptHits, status.DroppedHits = s.hits.Count("")
	return status
}

// The methods below need s.mu.

// explainPending refreshes the reasons of unbound breakpoints, since a nearer class name may have loaded.
func (s *Session) explainPending(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	for _, b := range slices.Clone(s.breakpoints) {
		for _, t := range s.liveTargets() {
			// Where a file can be bound before it is loaded, a copy of it may have been loaded in its place.
			before := b.bindings[t].State
			doubtful := before == target.Bound && b.passes == 0 && !t.run.runtime.TwoEngines
			if b.armedIn[t] == nil || before != target.Pending && !doubtful {
				continue
			}
			var binding target.Binding
			var err error
			s.unlocked(func() { binding, err = t.Explain(ctx, b.id) })
			if err == nil && b.bindings[t].State == before {
				s.bind(b, t, binding)
			}
		}
	}
}

func (s *Session) summary() Summary {
	summary := Summary{ID: s.id, Workspace: s.workspace, Program: s.run.program, Runtime: s.run.runtime.Name, State: InProgress}
	switch {
	case !s.live():
		summary.State = ProgramOver
	case !s.run.connected:
		summary.State = Starting
	case !s.run.started:
		summary.State = Waiting
	case len(s.stops) > 0:
		summary.State = Suspended
	}
	for _, m := range s.members {
		summary.Clients = append(summary.Clients, m.Who())
	}
	return summary
}
