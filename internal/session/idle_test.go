package session_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// The other rules of a session are tested between real processes, in internal/e2e. This one would take five minutes there.
// Sleeps let the limit pass; a slow machine cannot fail a test by stretching them.
const idleLimit = 400 * time.Millisecond

type idleTest struct {
	*testing.T
	registry *session.Registry
	fixture  jvmtest.Fixture
}

func newIdleTest(t *testing.T) idleTest {
	t.Parallel()
	log := logrus.New()
	log.SetOutput(io.Discard)
	registry := session.NewRegistry(jvm.New(log), log)
	if registry.IdleStopLimit != 5*time.Minute {
		t.Errorf("the limit is %s by default", registry.IdleStopLimit)
	}
	registry.IdleStopLimit = idleLimit
	return idleTest{t, registry, jvmtest.Compile(t, jvmtest.Default(t), "reports")}
}

func (t idleTest) connect(role session.Role) *session.Client {
	client := t.registry.Connect(session.Identity{Role: role, Workspace: os.TempDir(), Host: launch.Local{Executable: jvmtest.Binary(t)}})
	t.Cleanup(client.Close)
	return client
}

// start gives an agent a program that waits, and that will stop for it once.
func (t idleTest) start(spec launch.Spec) *session.Member {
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

func (t idleTest) attach() (*session.Member, *jvmtest.JVM) {
	t.Helper()
	program := t.fixture.Listen(t, true, "reports.Main", "locals")
	return t.start(launch.Spec{Attach: &launch.Attach{Host: "127.0.0.1", Port: program.Port}}), program
}

func (t idleTest) runToStop(agent *session.Member) session.At {
	t.Helper()
	outcome, err := agent.Resume(t.Context(), "", true)
	if err != nil || outcome.Kind != session.Reached {
		t.Fatalf("want a stop, got %+v (%v)", outcome, err)
	}
	return session.At{Stop: outcome.Stop.ID}
}

func (t idleTest) expectStopOutlastsLimit(agent *session.Member, at session.At) {
	t.Helper()
	time.Sleep(3 * idleLimit)
	if _, _, err := agent.Variables(t.Context(), at); err != nil {
		t.Fatalf("the stop did not last: %v", err)
	}
}

func TestIdleStopInAnAttachedProgramIsReleased(test *testing.T) {
	t := newIdleTest(test)
	agent, program := t.attach()
	active := time.Now()
	at := t.runToStop(agent)
	// Each call puts the release off.
	for began := active; time.Since(began) < 2*idleLimit; time.Sleep(idleLimit / 10) {
		calling := time.Now()
		if _, err := agent.Stop(at); err != nil {
			break
		}
		active = calling
	}
	program.Expect(t, "finished")
	if idle := time.Since(active); idle < idleLimit {
		t.Errorf("the stop was released after only %s idle", idle)
	}
	if _, err := agent.Stop(at); !errors.Is(err, session.ErrAlreadyResumed) {
		t.Errorf("the released stop gives %v", err)
	}
	if notices := strings.Join(agent.TakeNotices(), "\n"); !strings.Contains(notices, "idle") {
		t.Errorf("the agent is told %q", notices)
	}
}

func TestIdleStopLastsUntilTheEditorHasLeft(test *testing.T) {
	t := newIdleTest(test)
	agent, program := t.attach()
	editor := t.connect(session.Editor)
	if _, err := editor.Join(agent.SessionID(), ""); err != nil {
		t.Fatal(err)
	}
	t.expectStopOutlastsLimit(agent, t.runToStop(agent))
	editor.Leave()
	program.Expect(t, "finished")
}

func TestIdleStopInALaunchedProgramLasts(test *testing.T) {
	t := newIdleTest(test)
	agent := t.start(launch.Spec{
		MainClass: "reports.Main", Args: []string{"locals"}, ClassPaths: []string{t.fixture.Classes},
		JDK: t.fixture.JDK.Home, VMArgs: jvmtest.QuickStart(),
	})
	t.expectStopOutlastsLimit(agent, t.runToStop(agent))
}
