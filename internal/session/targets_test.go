package session_test

import (
	"context"
	"testing"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// forking makes a launch seem to fork: each JVM whose address it is sent becomes a later target.
type forking struct {
	target.Backend
	forks chan string
}

type forkingLaunch struct {
	target.Launch
	backend  forking
	accepted bool
}

func (f forking) Prepare(ctx context.Context, spec launch.Spec, host launch.Host) (target.Launch, error) {
	prepared, err := f.Backend.Prepare(ctx, spec, host)
	return &forkingLaunch{Launch: prepared, backend: f}, err
}

func (l *forkingLaunch) Accept(ctx context.Context) (target.Target, error) {
	if !l.accepted {
		l.accepted = true
		return l.Launch.Accept(ctx)
	}
	select {
	case address := <-l.backend.forks:
		return l.backend.Attach(ctx, address, launch.Attach{})
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestLaterTargetStartsOnceItIsArmed(test *testing.T) {
	forks := make(chan string, 1)
	t := newRig(test, func(backend target.Backend) target.Backend { return forking{backend, forks} })
	agent := t.launch("crowd") // which runs for ever and never reaches the breakpoint
	agent.Go()

	fork := t.fixture.Listen(t, true, "reports.Main", "locals")
	forks <- fork.Address()
	at := t.runToStop(agent)
	values, _, err := agent.Evaluate(t.Context(), at, session.Peek, "count")
	if err != nil || values[0].String() != "7" {
		t.Errorf("count is %v (%v), want 7", values, err)
	}
	if targets := agent.Status(t.Context()).Targets; len(targets) != 2 {
		t.Errorf("the targets are %v", targets)
	}
	if _, err := agent.Continue(at); err != nil {
		t.Fatal(err)
	}
	fork.Expect(t, "finished")
}
