package session

import (
	"errors"
	"fmt"

	"github.com/tandem-debug/tandem/capture"
)

// Access is what a person lets agents do in a session.
type Access string

// The levels of access.
const (
	Full    Access = "full"
	Observe Access = "observe" // reads, and capture points that run no target code
	Off     Access = "off"
)

// ParseAccess reads a level of access.
func ParseAccess(text string) (Access, error) {
	if access := Access(text); access == Full || access == Observe || access == Off {
		return access, nil
	}
	return "", fmt.Errorf(`agentAccess is %q; give "full", "observe" or "off"`, text)
}

// SetAgentAccess is an editor's last word on what agents may do. Lowering it releases their stops.
func (m *Member) SetAgentAccess(access Access) error {
	if m.role() != Editor {
		return errors.New("only a person can change agentAccess")
	}
	s := m.session
	s.mu.Lock()
	after := s.setAccess(access, m.Who())
	s.mu.Unlock()
	after.run()
	return nil
}

// The methods below need session.mu.

func (s *Session) setAccess(access Access, by Who) (after deferred) {
	if access == s.access {
		return nil
	}
	s.access = access
	s.publish(Event{Kind: AccessChanged, By: by, Access: access})
	for _, m := range s.members {
		if m.role() != Agent {
			continue
		}
		if !s.has(Editor) {
			m.notify("%s left, so agentAccess is %s again", by, access)
			continue
		}
		if m.notify("%s set agentAccess to %s", by, access); access != Full {
			after = append(after, s.dropHolds(m, by)...)
		}
	}
	return append(after, s.reconcileAll()...)
}

func (m *Member) access() Access {
	switch {
	case m.role() == Editor:
		return Full
	case m.session.access == Full && m.client.identity.ReadOnly:
		return Observe
	}
	return m.session.access
}

var errAccessOff = errors.New("the person in this session set agentAccess to off; ask them to raise it, or call stop_session")

// mayRead is the check of every call. It also notes that the member is not idle.
func (m *Member) mayRead() error {
	m.touch()
	switch {
	case m.left:
		return ErrNoSession
	case m.access() == Off && !m.session.has(Editor):
		return errors.New("a person who has since left this session set agentAccess to off; call stop_session")
	case m.access() == Off:
		return errAccessOff
	}
	return nil
}

// mayControl is the check of whatever stops, moves or changes the program.
func (m *Member) mayControl(action string) error {
	if err := m.mayRead(); err != nil || m.access() == Full {
		return err
	}
	if m.client.identity.ReadOnly {
		return fmt.Errorf("%s is refused: this server runs with --read-only; use capture points (mode A) and reads", action)
	}
	return fmt.Errorf("%s is refused: the person in this session set agentAccess to observe; use capture points (mode A) and reads", action)
}

func (m *Member) level() capture.Level {
	settings := m.client.Settings()
	switch {
	case m.role() == Editor:
		return capture.Eval
	case m.access() != Full || settings.SafeMode:
		return capture.Safe
	case settings.AllowEval:
		return capture.Eval
	}
	return capture.Getters
}

func (m *Member) whySafe() string {
	switch {
	case m.client.identity.ReadOnly:
		return "this server runs with --read-only"
	case m.access() != Full:
		return "the person in this session set agentAccess to observe"
	}
	return "safeMode is on"
}

func (m *Member) redacts() bool {
	return m.role() == Agent && (m.client.Settings().Redact || m.access() != Full)
}
