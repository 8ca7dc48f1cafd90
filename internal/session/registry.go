// Package session is the state that editors and agents share: who is in, the targets, breakpoints and their owners,
// stops, hits, output and the event log. Every rule of sharing lives here; the front ends only translate.
//
// Locks are taken in the order Registry, Session, Client, and none is held across I/O.
package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// Registry holds all sessions of a hub.
type Registry struct {
	// IdleStopLimit is how long an agent may leave a thread of an attached program stopped, with no editor in,
	// before it is released. Change it only before the first Connect.
	IdleStopLimit time.Duration
	// SourceCache takes the source files of archives, which without one are not found. Set it as early.
	SourceCache *source.Cache
	// LoadWindow is how long a breakpoint may exceed its MaxLoad before it is paused. The same rule applies.
	LoadWindow time.Duration
	// Engine serves the breakpoints of a launched program for which nobody has chosen one.
	Engine target.Engine

	backends []target.Backend
	log      logrus.FieldLogger

	mu       sync.Mutex
	sessions []*Session
	clients  int
}

// NewRegistry returns a registry whose sessions debug through backends. The first serves where nothing tells the runtime.
func NewRegistry(log logrus.FieldLogger, backends ...target.Backend) *Registry {
	return &Registry{IdleStopLimit: 5 * time.Minute, LoadWindow: 10 * time.Second, Engine: target.EngineAuto, backends: backends, log: log}
}

// Connect admits a client, which is in no session yet. The caller must Close it.
func (r *Registry) Connect(identity Identity) *Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clients++
	return &Client{
		registry: r, identity: identity, settings: DefaultSettings(),
		who: Who{ID: fmt.Sprintf("%s-%d", identity.Role, r.clients), Role: identity.Role},
	}
}

// The methods below need r.mu.

// Ids are random, so that one left over from an earlier hub does not name another session.
func (r *Registry) create(workspace string) *Session {
	for {
		if id := fmt.Sprintf("s-%04x", rand.N(1<<16)); r.byID(id) == nil {
			s := newSession(r, id, workspace)
			r.sessions = append(r.sessions, s)
			return s
		}
	}
}

func (r *Registry) byID(id string) *Session {
	return last(r.where(func(s *Session) bool { return s.id == id }))
}

// where calls wanted with each session locked.
func (r *Registry) where(wanted func(*Session) bool) []*Session {
	return slices.DeleteFunc(slices.Clone(r.sessions), func(s *Session) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return !wanted(s)
	})
}

func (r *Registry) forget(s *Session) {
	r.sessions = slices.DeleteFunc(r.sessions, func(other *Session) bool { return other == s })
}

func summaries(sessions []*Session) []Summary {
	all := make([]Summary, len(sessions))
	for i, s := range sessions {
		s.mu.Lock()
		all[i] = s.summary()
		s.mu.Unlock()
	}
	return all
}

// ChoiceError refuses to guess which session is meant.
type ChoiceError struct {
	Problem  string
	Sessions []Summary
}

func (e *ChoiceError) Error() string {
	if len(e.Sessions) == 0 {
		return e.Problem
	}
	choices := make([]string, len(e.Sessions))
	for i, s := range e.Sessions {
		choices[i] = fmt.Sprintf("%s (%s, %s)", s.ID, s.Program, s.State)
	}
	return e.Problem + "; join one by its id: " + strings.Join(choices, ", ")
}

func last[T any](items []*T) *T {
	if len(items) == 0 {
		return nil
	}
	return items[len(items)-1]
}
