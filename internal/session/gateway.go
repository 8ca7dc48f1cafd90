package session

import (
	"context"
	"errors"

	"github.com/tandem-debug/tandem/internal/target"
)

// OpenLAN lets devices on a network reach the session's proxy.
func (m *Member) OpenLAN(ctx context.Context, address string) error {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := m.mayControl("opening a LAN address"); err != nil {
		return err
	}
	gateway, reach := s.gateway()
	if reach == nil {
		return errors.New("this session has no proxy for web pages, so it has no endpoint to switch")
	}
	var err error
	s.unlocked(func() { err = gateway.OpenLAN(ctx, address) })
	if _, reach = s.gateway(); err == nil && reach != nil {
		s.noteActivity(Activity{By: m.Who(), Action: "start", Text: "opened the proxy to the LAN; tandem status shows its address"})
	}
	return err
}

// CloseGateway closes, for everyone, the proxy that this member opened, and waits for that.
func (m *Member) CloseGateway() {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, reach := s.gateway(); reach != nil && s.run.creator == m {
		s.flush(context.Background())
		s.unlocked(s.endRun().run)
	}
}

// gateway needs s.mu. Its results are nil for a run without one.
func (s *Session) gateway() (target.Gateway, *target.Reach) {
	for _, t := range s.liveTargets() {
		if gateway, is := t.Target.(target.Gateway); is {
			return gateway, t.Info().Reach
		}
	}
	return nil, nil
}
