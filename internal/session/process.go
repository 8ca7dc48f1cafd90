package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// launchTimeout bounds the time from starting a program to its becoming a target.
	launchTimeout = 2 * time.Minute
	// quickFailure is how long a command that has no target yet is watched, so that its start can fail with it.
	quickFailure = time.Second
	// backgroundDelay is how long the processes that a script left behind get to produce a target.
	backgroundDelay = 10 * time.Second
	// exitDelay is how long a process may take to be gone once it was killed, or has closed its connection.
	exitDelay = 5 * time.Second
	// lastWordsBytes is how much of a failed launch's output its error quotes.
	lastWordsBytes = 2000
)

// EarlyExitError is the failure of a launch whose process exited before there was anything to debug.
type EarlyExitError struct {
	Code   int
	direct bool
}

func (e *EarlyExitError) Error() string {
	if e.direct {
		return fmt.Sprintf("the program exited with code %d before it could be debugged", e.Code)
	}
	return fmt.Sprintf("the command exited with code %d and started nothing to debug", e.Code)
}

// launch starts three goroutines, which end with the process tree: one adopts targets, one waits for the process,
// and one for its descendants.
func (s *Session) launch(ctx context.Context, r *run) error {
	host := r.creator.client.identity.Host
	encoding, err := launch.FindEncoding(r.spec.Encoding)
	if err != nil {
		return err
	}
	if err := s.awaitEarlierService(ctx, r); err != nil {
		return err
	}
	prepared, err := r.backend.Prepare(ctx, r.spec, host)
	if err != nil {
		return err
	}
	s.mu.Lock()
	r.firstOutput, r.shape = s.output.end, prepared.Shape()
	s.mu.Unlock()
	stdout, stderr := s.newOutput(Stdout, encoding), s.newOutput(Stderr, encoding)
	var process launch.Process
	if terminal := r.spec.Terminal; terminal != nil {
		process, err = launch.StartInTerminal(ctx, host, terminal, prepared.Command())
	} else {
		process, err = host.Start(ctx, prepared.Command(), stdout, stderr)
	}
	if err != nil {
		s.keepReceipt(r, err)
		return errors.Join(err, prepared.Close())
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	r.process, r.pid, r.address = process, process.PID(), fmt.Sprint("process ", process.PID())
	if r.spec.Replace != nil {
		s.watchService(r)
	}
	if r.ending { // it was abandoned meanwhile
		process.End(0)
	}
	accepting, stopAccepting := context.WithCancel(context.Background())
	s.spawn(func() { s.adoptAll(accepting, r, prepared) })
	s.spawn(func() {
		<-process.Gone()
		_, _ = stdout.Close(), stderr.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		r.treeGone = true
		s.wake()
	})
	s.spawn(func() {
		defer stopAccepting()
		s.seeOut(r, prepared)
	})
	return s.awaitLaunch(ctx, r)
}

func (s *Session) adoptAll(ctx context.Context, r *run, from target.Listener) {
	for {
		next, err := from.Accept(ctx)
		if s.turnedAway(r, err) {
			continue
		}
		if err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			r.acceptFailure = err
			s.wake()
			return
		}
		s.adopt(r, next)
	}
}

// seeOut finishes a launched run. Nothing that it started outlives it, and it listens until then: a JVM that finds
// nobody at its agent's address aborts.
func (s *Session) seeOut(r *run, prepared target.Launch) {
	<-r.process.Done()
	code := r.process.ExitCode()
	s.mu.Lock()
	defer s.mu.Unlock()
	forever := context.Background()
	for r.shape == target.Script && !r.ending {
		_ = s.await(forever, -1, func() bool { return r.ending || !r.hasTargets() })
		if code == 0 {
			_ = s.await(forever, backgroundDelay, func() bool { return r.ending || r.treeGone || r.hasTargets() })
		}
		if !r.hasTargets() {
			break
		}
	}
	r.exitCode = &code
	s.beginEnding(r)
	_ = s.await(forever, max(0, time.Until(r.deadline)), func() bool { return r.treeGone && !r.hasTargets() })
	_ = s.await(forever, exitDelay, func() bool { return r.treeGone })
	s.unlocked(func() {
		if err := prepared.Close(); err != nil {
			s.log.WithError(err).Warn("could not clean up after a launch")
		}
	})
	s.finishRun(r)
}

// The methods below need s.mu.

// awaitLaunch waits for the program itself, but not for a command's targets, which may take minutes or never come.
func (s *Session) awaitLaunch(ctx context.Context, r *run) error {
	limit := quickFailure
	if r.shape == target.Direct {
		limit = launchTimeout
	}
	adopted := func() bool { return len(r.targets) > 0 && r.targets[0].armed }
	failed := func() bool { return r.ending || r.acceptFailure != nil }
	err := s.await(ctx, limit, func() bool { return adopted() || failed() })
	switch {
	case err != nil || adopted() || !failed() && r.shape != target.Direct:
		return err
	case !failed():
		return s.launchFailure(r, fmt.Errorf("the program did not connect to the debugger within %s", launchTimeout))
	}
	_ = s.await(ctx, shutdownGrace+exitDelay, func() bool { return r.over })
	if r.exitCode != nil {
		return s.launchFailure(r, &EarlyExitError{Code: *r.exitCode, direct: r.shape == target.Direct})
	}
	return s.launchFailure(r, cmp.Or(r.acceptFailure, target.ErrGone))
}

// launchFailure adds the program's own words. A program says first what is wrong, and a build last.
func (s *Session) launchFailure(r *run, cause error) error {
	if r.spec.Terminal != nil {
		return fmt.Errorf("%w; its output is in the terminal", cause)
	}
	from := r.firstOutput
	if r.shape != target.Direct {
		from = max(from, s.output.end-lastWordsBytes)
	}
	var printed strings.Builder
	for _, chunk := range s.output.read(from, lastWordsBytes).Chunks {
		printed.WriteString(chunk.Text)
	}
	if text := strings.TrimSpace(printed.String()); text != "" {
		return fmt.Errorf("%w: %s", cause, text)
	}
	return cause
}
