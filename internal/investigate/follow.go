package investigate

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/investigate/story"
	"github.com/tandem-debug/tandem/internal/session"
)

// follow starts the follower. It reads the member's feed, which neither shows editors a read nor counts as the
// agent's activity. Nothing in the feed is masked, so absorb masks what it takes.
func (r *Run) follow() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	r.stopFollowing = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				r.in.log.WithField("stack", string(debug.Stack())).Errorf("panic in a run: %v", cause)
				r.note("an internal error ended the recording; the log has the details")
			}
		}()
		for last := false; !last; {
			last = ctx.Err() != nil // one more round takes what is already there
			update, err := r.member.Next(ctx)
			if errors.Is(err, session.ErrNoSession) {
				r.currentRecording().close(abandoned)
				r.locked(func() { r.finished = true; r.wake() })
				return
			}
			r.absorb(update)
		}
	}()
}

func (r *Run) absorb(update session.Update) {
	probes, redact := r.allProbes(), r.in.client.Settings().Redact || r.in.client.Identity().ReadOnly
	var rec *recording
	var access session.Access
	r.locked(func() {
		for _, event := range update.Events {
			if event.Kind == session.AccessChanged {
				r.access = event.Access
			}
		}
		rec, access = r.recording, r.access
	})
	if access != session.Off {
		rec.addOutput(update.Output)
	}
	for _, hit := range update.Hits {
		at := slices.IndexFunc(probes, func(p *probe) bool { return string(p.id) == hit.BreakpointID })
		if at < 0 {
			continue
		}
		p := probes[at]
		sources := map[string][]string{hit.Source: p.lines}
		if hit.SourceLines != nil {
			sources[hit.Source] = hit.SourceLines
		}
		if p.lines == nil { // an exception comes from any file, and so do its callers
			for _, place := range story.Places(hit) {
				if sources[place.Source] == nil {
					sources[place.Source] = r.sourceOf(place.Source)
				}
			}
		}
		rec.miss(hit.Ordinal - p.ordinal - 1) // only this goroutine writes ordinal
		rec.add(hit, sources, redact || access != session.Full)
		r.locked(func() {
			if p.ordinal, p.lastHit = hit.Ordinal, hit.ID; hit.Step != nil && hit.Step.Phase == capture.PhaseEnter {
				p.passes++
			}
		})
	}
	for _, p := range probes {
		if hits := update.Gaps[string(p.id)]; hits > p.ordinal {
			rec.miss(hits - p.ordinal)
			r.locked(func() { p.ordinal = hits })
		}
	}
	for _, event := range update.Events {
		if event.Kind == session.ProgramEnded && event.Run >= rec.firstRun {
			rec.setExit(event.ExitCode)
		}
	}
	r.locked(func() {
		r.events += len(update.Events)
		r.wake()
	})
}

func (r *Run) sourceOf(relative string) []string {
	if path := r.member.SourcePath(relative); path != "" {
		lines, _ := readLines(resolve(r.in.client.Identity().Workspace, path))
		return lines
	}
	return nil
}

// wake needs r.mu.
func (r *Run) wake() {
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// await returns when ready, which runs under r.mu, holds; or the run is finished; or the limit has passed.
func (r *Run) await(ctx context.Context, limit time.Duration, ready func() bool) error {
	for expired := time.After(limit); ; {
		r.mu.Lock()
		if r.changed == nil {
			r.changed = make(chan struct{})
		}
		finished, isReady, changed := r.finished, ready(), r.changed
		r.mu.Unlock()
		switch {
		case finished:
			return noRun()
		case isReady:
			return nil
		}
		select {
		case <-changed:
		case <-expired:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
