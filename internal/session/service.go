package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/service"
	"github.com/tandem-debug/tandem/internal/target"
)

// replaced is a service that a member had stopped. Later runs of the session keep it, so that its receipt can still be had.
type replaced struct {
	by      *Member
	run     *run
	receipt *launch.Receipt // guarded by session.mu; nil until the supervisor has done its part
}

// FindService looks for a program that runs without a debug agent, as service.Find does. It changes nothing.
func (c *Client) FindService(ctx context.Context, wanted service.Wanted) (*service.Running, error) {
	asked := wanted.Spec
	if wanted.PID != 0 {
		asked.Attach = &launch.Attach{PID: wanted.PID}
	}
	backend, err := c.backendOf(ctx, asked, nil)
	if err != nil {
		return nil, err
	}
	runtime, able := backend.(service.Runtime)
	if !able {
		return nil, nil
	}
	wanted.Spec.Dir = c.absolute(wanted.Spec.Dir)
	return service.Find(ctx, wanted, runtime, c.identity.Host.PID())
}

// confirmService refuses again, since time has passed, and reduces a spec that replaces a service to what applies.
func (c *Client) confirmService(ctx context.Context, backend target.Backend, spec launch.Spec) (launch.Spec, error) {
	if spec.Replace == nil {
		return spec, nil
	}
	runtime, able := backend.(service.Runtime)
	if !able {
		return spec, errors.New("this runtime cannot restart a running program; restart it yourself with a debug agent, and attach")
	}
	running, err := service.Confirm(ctx, *spec.Replace, runtime, c.identity.Host.PID())
	if err != nil {
		return spec, err
	}
	reduced := launch.Spec{Runtime: spec.Runtime, Replace: spec.Replace, Encoding: spec.Encoding, Dir: running.Dir}
	for _, root := range spec.SourcePaths {
		reduced.SourcePaths = append(reduced.SourcePaths, resolve(spec.Dir, root))
	}
	return reduced, nil
}

// EndService ends, for everyone, the program that this member ran in place of a service, and waits until the service
// is back, or with restart false until it is left stopped. If the program had ended before, the service is back
// already. It may be called again, and after leaving. The receipt is empty if the member replaced nothing.
func (m *Member) EndService(ctx context.Context, restart bool) launch.Receipt {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.run.service
	if taken == nil || taken.by != m {
		return launch.Receipt{}
	}
	r := taken.run
	if !restart && !r.ending && r.process != nil {
		s.unlocked(r.process.ForgoRestore)
	}
	if s.run == r {
		s.spawn(s.endRun().run)
	}
	return s.awaitReceipt(ctx, taken)
}

// withReceipt waits for the service that a failed run had stopped.
func (s *Session) withReceipt(ctx context.Context, r *run, failure error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure == nil || r.service == nil || r.service.run != r {
		return failure
	}
	return &launch.ServiceError{Err: failure, Receipt: s.awaitReceipt(ctx, r.service)}
}

// keepReceipt notes what became of a service whose stand-in never started.
func (s *Session) keepReceipt(r *run, failure error) {
	if failed, ok := errors.AsType[*launch.ServiceError](failure); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.service = &replaced{by: r.creator, run: r, receipt: &failed.Receipt}
	}
}

// awaitEarlierService keeps a launch from taking the ports of a service that is still on its way back.
func (s *Session) awaitEarlierService(ctx context.Context, r *run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.service != nil {
		s.awaitReceipt(ctx, r.service)
	}
	return ctx.Err()
}

// followService points a restart that replaces a service at the process which that has since it was restored.
func (s *Session) followService(ctx context.Context, next *run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if next.service == nil || next.spec.Replace == nil {
		return nil
	}
	receipt := s.awaitReceipt(ctx, next.service)
	if !receipt.Restored {
		return &launch.ServiceError{Err: fmt.Errorf("the service cannot be restarted: %s", cmp.Or(receipt.Problem, "it was left stopped")), Receipt: receipt}
	}
	next.spec.Replace = &launch.Service{PID: receipt.PID, Birth: receipt.Birth, StopWait: next.spec.Replace.StopWait}
	return nil
}

// The methods below need s.mu.

// handOverService tells the agents that stay, and returns for the editors, that a service's restore now waits for them.
func (s *Session) handOverService(leaving *Member) (note string) {
	if !s.live() || s.run.spec.Replace == nil || s.run.creator != leaving {
		return ""
	}
	note = fmt.Sprintf("%s had restarted this service under the debugger. It stays there until everyone has left the session, "+
		"and is then restarted as it was", leaving.Who())
	for _, m := range s.members {
		m.notify("%s", note)
	}
	return note
}

// watchService starts a goroutine that ends with the run's supervisor.
func (s *Session) watchService(r *run) {
	taken := &replaced{by: r.creator, run: r}
	r.service = taken
	s.spawn(func() {
		receipt := r.process.Receipt()
		s.mu.Lock()
		defer s.mu.Unlock()
		taken.receipt = &receipt
		s.wake()
	})
}

func (s *Session) awaitReceipt(ctx context.Context, taken *replaced) launch.Receipt {
	_ = s.await(ctx, launch.ServiceGrace+launch.ServicePortWait+targetTimeout, func() bool { return taken.receipt != nil })
	if taken.receipt == nil {
		return launch.Receipt{Problem: "the wait ended before the service was back; its supervisor goes on restoring it, so check its ports in a moment"}
	}
	return *taken.receipt
}

// endService lets stopped threads go on before the signal: they serve real requests, which the shutdown hooks wait for.
func (s *Session) endService(r *run) {
	targets := slices.Clone(r.targets)
	s.spawn(func() {
		defer r.process.End(launch.ServiceGrace)
		for _, t := range targets {
			t.detach()
		}
	})
}
