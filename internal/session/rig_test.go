package session_test

import (
	"io"
	"os"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// rig is a registry in this process, with real JVMs. It is for the few rules that internal/e2e cannot reach from outside.
type rig struct {
	*testing.T
	registry *session.Registry
	fixture  jvmtest.Fixture
}

func newRig(t *testing.T, wrap func(target.Backend) target.Backend) rig {
	t.Parallel()
	log := logrus.New()
	log.SetOutput(io.Discard)
	return rig{t, session.NewRegistry(log, wrap(jvm.New(log))), jvmtest.Compile(t, jvmtest.Default(t), "reports")}
}

func (t rig) connect(role session.Role) *session.Client {
	client := t.registry.Connect(session.Identity{Role: role, Workspace: os.TempDir(), Host: launch.Local{Executable: jvmtest.Binary(t)}})
	t.Cleanup(client.Close)
	if _, err := client.Configure(func(s *session.Settings) { s.Engine = target.Engine(jvmtest.Engine()) }); err != nil {
		t.Fatal(err)
	}
	return client
}

// start gives an agent a program that waits, and that will stop for it once.
func (t rig) start(spec launch.Spec) *session.Member {
	t.Helper()
	agent, err := t.connect(session.Agent).Start(t.Context(), spec, session.StartOptions{})
	if err == nil {
		place := target.Place{Class: "reports.Calls", Line: t.fixture.Line(t, "locals")}
		_, err = agent.SetBreakpoint(session.BreakpointSpec{Place: place, Stop: session.StopOnce})
	}
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func (t rig) attach() (*session.Member, *jvmtest.JVM) {
	t.Helper()
	program := t.fixture.Listen(t, true, "reports.Main", "locals")
	return t.start(launch.Spec{Attach: &launch.Attach{Host: "127.0.0.1", Port: program.Port}}), program
}

func (t rig) runToStop(agent *session.Member) session.At {
	t.Helper()
	outcome, err := agent.Resume(t.Context(), "", true)
	if err != nil || outcome.Kind != session.Reached {
		t.Fatalf("want a stop, got %+v (%v)", outcome, err)
	}
	return session.At{Stop: outcome.Stop.ID}
}

// launch runs one of the fixture's scenarios.
func (t rig) launch(scenario string) *session.Member {
	t.Helper()
	return t.start(launch.Spec{
		MainClass: "reports.Main", Args: []string{scenario}, ClassPaths: []string{t.fixture.Classes},
		JDK: t.fixture.JDK.Home, VMArgs: jvmtest.QuickStart(),
	})
}
