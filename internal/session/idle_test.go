package session_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// Sleeps let the limit pass; a slow machine cannot fail a test by stretching them.
const idleLimit = 400 * time.Millisecond

func newIdleRig(test *testing.T) rig {
	t := newRig(test, func(backend target.Backend) target.Backend { return backend })
	if t.registry.IdleStopLimit != 5*time.Minute {
		t.Errorf("the limit is %s by default", t.registry.IdleStopLimit)
	}
	t.registry.IdleStopLimit = idleLimit
	return t
}

func (t rig) expectStopOutlastsLimit(agent *session.Member, at session.At) {
	t.Helper()
	time.Sleep(3 * idleLimit)
	if _, _, err := agent.Variables(t.Context(), at); err != nil {
		t.Fatalf("the stop did not last: %v", err)
	}
}

func TestIdleStopInAnAttachedProgramIsReleased(test *testing.T) {
	t := newIdleRig(test)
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
	t := newIdleRig(test)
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
	t := newIdleRig(test)
	agent := t.launch("locals")
	t.expectStopOutlastsLimit(agent, t.runToStop(agent))
}
