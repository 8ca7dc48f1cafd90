package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/launch"
)

// Restart ends the run that this member started, and begins the next in the same session, with everyone's
// breakpoints. The others see no end in between. As after Start, the program waits for Go. If it cannot start, the
// session's program has ended. A service that the run replaced is restored first, and with spec.Replace stopped again.
func (m *Member) Restart(ctx context.Context, spec launch.Spec, stopOnEntry bool) error {
	if err := m.client.mayStart(spec); err != nil {
		return err
	}
	spec.Dir = m.client.absolute(spec.Dir)
	backend, err := m.client.backendOf(ctx, spec, nil)
	if err != nil {
		return err
	}
	s := m.session
	s.mu.Lock()
	s.flush(ctx)
	old := s.run
	if old.creator != m || m.left {
		s.mu.Unlock()
		return fmt.Errorf("%s started this program, and only they can restart it", old.creator.Who())
	}
	if spec.Replace != nil { // only the service that was confirmed for this session
		if old.spec.Replace == nil {
			s.mu.Unlock()
			return errors.New("a restart cannot take the place of a running service; leave the session and start another")
		}
		backend, spec = old.backend, old.spec
	}
	s.withdrawStops(func(*liveTarget) bool { return true })
	ending := s.endRun()
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *breakpoint) bool { return b.entry })
	s.beginRun(m, backend, spec, "")
	r := s.run
	s.publish(Event{Kind: Restarted, By: m.Who(), Run: r.number})
	s.mu.Unlock()
	ending.run()

	err = s.followService(ctx, r)
	if err == nil && spec.Attach != nil {
		var address string
		address, err = backend.Address(ctx, *spec.Attach)
		s.mu.Lock()
		r.address, r.program = address, address
		s.mu.Unlock()
	}
	if err == nil {
		err = s.connect(ctx, r, stopOnEntry)
	}
	s.settle(r, err)
	return s.withReceipt(ctx, r, err)
}
