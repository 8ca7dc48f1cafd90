package session

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

// Role tells a person's editor from an agent.
type Role string

// The roles.
const (
	Editor Role = "editor"
	Agent  Role = "agent"
)

// AutoSession is the id that means the one running session of the client's workspace.
const AutoSession = "auto"

// ErrNoSession is the answer to a client that is in no session and has none to join.
var ErrNoSession = errors.New("not attached")

// Identity is what a client's process said of itself.
type Identity struct {
	Role      Role
	Workspace string
	// ReadOnly fixes an agent at Observe, and keeps it from starting or ending a process.
	ReadOnly bool
	Host     launch.Host
	// Tools names the set of tools that an agent is offered. Empty means all.
	Tools string

	Build, HubBuild string
	// NotShared says why the client runs without a hub, if it does.
	NotShared string
}

// Who names a client to the others.
type Who struct {
	ID   string // "agent-2"
	Role Role
	Name string // as its protocol gave it; may be empty
}

func (w Who) String() string {
	if w.Name == "" {
		return w.ID
	}
	return w.Name + " (" + w.ID + ")"
}

// Client is one connected editor or agent. It is in at most one session, as a Member.
type Client struct {
	registry *Registry
	identity Identity

	member *Member // guarded by registry.mu

	mu       sync.Mutex
	who      Who
	settings Settings
	actions  int
}

// Identity returns what the client connected with.
func (c *Client) Identity() Identity { return c.identity }

// Who returns the client's name.
func (c *Client) Who() Who {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.who
}

// SetName records the name that the client gave in its protocol.
func (c *Client) SetName(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.who.Name = name
}

// Discover lists the debuggable programs on this machine.
func (c *Client) Discover(ctx context.Context) ([]target.Process, error) {
	var all []target.Process
	for _, backend := range c.registry.backends {
		if discoverer, able := backend.(target.Discoverer); able {
			found, err := discoverer.Discover(ctx)
			for i := range found {
				found[i].Runtime = backend.Runtime().Name
			}
			if all = append(all, found...); err != nil {
				return all, err
			}
		}
	}
	return all, nil
}

// Sessions lists every session of the hub.
func (c *Client) Sessions() []Summary {
	c.registry.mu.Lock()
	defer c.registry.mu.Unlock()
	return summaries(c.registry.sessions)
}

// Current returns the client's place in its session, or nil. It never joins.
func (c *Client) Current() *Member {
	c.registry.mu.Lock()
	defer c.registry.mu.Unlock()
	return c.member
}

// Member returns the client's place in its session. An agent that is in none joins the one session of its workspace
// that has an editor in it, and is told so in a notice.
func (c *Client) Member() (*Member, error) {
	r := c.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.member != nil {
		return c.member, nil
	}
	candidates := r.where(func(s *Session) bool { return s.workspace == c.identity.Workspace && s.has(Editor) })
	switch {
	case len(candidates) == 0 || c.identity.Role != Agent:
		return nil, ErrNoSession
	case len(candidates) > 1:
		return nil, &ChoiceError{"several sessions in this workspace have an editor in them", summaries(candidates)}
	}
	return c.enter(candidates[0], true)
}

// Join enters the session with an id, or AutoSession. workspace replaces the client's own unless it is empty.
func (c *Client) Join(id, workspace string) (*Member, error) {
	s, err := c.registry.choose(id, c.workspaceOr(workspace))
	if err != nil {
		return nil, err
	}
	if current := c.Current(); current != nil && current.session == s {
		current.makeExplicit()
		return current, nil
	}
	if err := c.leaveImplicitJoin(); err != nil {
		return nil, err
	}
	c.registry.mu.Lock()
	defer c.registry.mu.Unlock()
	if c.registry.byID(s.id) != s {
		return nil, fmt.Errorf("session %s has just ended", s.id)
	}
	return c.enter(s, false)
}

func (r *Registry) choose(id, workspace string) (*Session, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id != AutoSession {
		if s := r.byID(id); s != nil {
			return s, nil
		}
		return nil, &ChoiceError{fmt.Sprintf("there is no session %q", id), summaries(r.sessions)}
	}
	running := r.where(func(s *Session) bool { return s.workspace == workspace && s.live() })
	switch len(running) {
	case 0:
		return nil, &ChoiceError{"no session is running in " + workspace, summaries(r.sessions)}
	case 1:
		return running[0], nil
	}
	return nil, &ChoiceError{"several sessions are running in " + workspace, summaries(running)}
}

// enter needs registry.mu.
func (c *Client) enter(s *Session, implicit bool) (*Member, error) {
	if c.member != nil {
		return nil, c.alreadyIn(c.member)
	}
	member, err := s.admit(c, implicit)
	if err == nil {
		c.member = member
	}
	return member, err
}

func (c *Client) alreadyIn(member *Member) error {
	return fmt.Errorf("already attached; leave session %s first (an agent calls stop_session)", member.session.id)
}

func (c *Client) leaveImplicitJoin() error {
	current := c.Current()
	if current == nil {
		return nil
	}
	if !current.isImplicit() {
		return c.alreadyIn(current)
	}
	c.exit(current) // its settings stay, since it never asked for that session: safeMode must not lapse
	return nil
}

// Leave takes the client out of its session, if it is in one, and resets its settings. Its breakpoints go and
// threads that only it held go on. If nobody is left to keep the program, a launched one is ended and an attached one
// runs on. It returns when that is done.
func (c *Client) Leave() {
	if member := c.Current(); member != nil {
		c.exit(member)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings, c.actions = DefaultSettings(), 0
}

func (c *Client) exit(member *Member) {
	r := c.registry
	r.mu.Lock()
	if c.member != member {
		r.mu.Unlock()
		return
	}
	c.member = nil
	cleanUp, empty := member.session.dismiss(member)
	if empty {
		r.forget(member.session)
	}
	r.mu.Unlock()
	cleanUp.run()
}

// Close ends the client's connection. No other call may be in progress.
func (c *Client) Close() { c.Leave() }
