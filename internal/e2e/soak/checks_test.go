//go:build all && linux

package soak

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// briefly bounds a wait for what cannot come, so a slow machine cannot fail it.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func wantFailure(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("want a failure with %q, got %v", words, err)
	}
}

// TestChecksCanFail does for real each harm that the soak looks for.
func TestChecksCanFail(t *testing.T) {
	l := newLane(t, jvmtest.Compile(t, jvmtest.Default(t), "soak"), &tally{})
	l.startHub()
	l.startJVM(false)

	t.Run("in an attached program", func(t *testing.T) {
		r := l.newRound(t, scene{program: running})
		c := r.newClient(0)
		var err error
		r.session, err = c.create(patience(t))
		must(t, err)
		r.startCounter()
		bot := r.counter
		bot.Must(t, "configure", args{"allowEval": true})
		count := func() error {
			r.mill.begin()
			return r.checkHits(r.settle(patience(t)))
		}
		must(t, count())
		bot.Must(t, "remove_breakpoint", args{"breakpoint_id": r.countedBy})
		counted := args{"class": "Stone", "line": r.fixture.Line(t, "counted"), "captures": []string{"turn", "id", "flour"}}
		r.countedBy = bot.Must(t, "set_breakpoint", counted).Text("breakpointId")
		wantFailure(t, count(), "wrong values")
		counted["max_hits"] = 10
		r.countedBy = bot.Must(t, "set_breakpoint", counted).Text("breakpointId")
		wantFailure(t, count(), "10 hits were kept and 0 dropped")

		bot.Must(t, "pause", args{"thread": "Finalizer"})
		wantFailure(t, r.mill.suspended(patience(t)), "left suspended: Finalizer")
		bot.Must(t, "resume", nil)

		bot.Must(t, "set_breakpoint", args{"class": "Stone", "line": r.fixture.Line(t, "begun"), "mode": "B"})
		r.mill.begin()
		bot.Must(t, "resume", nil)
		bot.Must(t, "eval", args{"code": "flour = flour + 1"})
		<-r.mill.begun
		_, err = r.mill.settle(briefly(t))
		wantFailure(t, err, "the workers did not finish")
		bot.Must(t, "resume", nil)
		results, err := r.mill.answer(patience(t))
		must(t, err)
		_, err = checkResults(results)
		wantFailure(t, err, "wrong result")

		wantFailure(t, r.counterIsAlone(briefly(t)), "keeps something")
		wantFailure(t, checkValue("sacks.get(1)", "rye"), "wrong value")
		wantFailure(t, c.toldOfTheEnd(briefly(t)), "not told")
		wantFailure(t, noneLeft(briefly(t), rescuersOf(r.proxy.Port())), " rescue ")
		wantFailure(t, r.hubEnded(briefly(t)), "still runs")
		wantFailure(t, r.hubAtRest(briefly(t)), "still serves 2 clients")
		must(t, c.process.Signal(syscall.SIGSTOP))
		must(t, eventually(patience(t), func() error { return stopped(c.process.Pid) }))
		wantFailure(t, c.served(briefly(t)), "not answered")
		wantFailure(t, c.depart(briefly(t), false), "does not exit")
	})

	// The keeper is the one client that an audit expects, so its session stands for one that was never ended.
	m := newMill(t)
	l.keeper.Launch(daptest.LaunchAttributes(l.fixture, "Mill", m.port, l.followed()))
	l.keeper.ConfigurationDone()
	<-m.opened
	left := noneLeft(briefly(t), l.launchedProcesses)
	for _, process := range []string{" supervise ", " Mill ", "tail -f"} {
		wantFailure(t, left, process)
	}
	held := l.auditHub()
	wantFailure(t, held, "a socket")
	wantFailure(t, held, "a goroutine of github.com/tandem-debug/tandem/internal/jvm")
}

// stopped holds once a signal has stopped every thread of a process.
func stopped(pid int) error {
	if strings.Trim(threadStates(pid), "T") != "" {
		return errors.New("it still runs")
	}
	return nil
}
