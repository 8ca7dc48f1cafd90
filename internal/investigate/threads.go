package investigate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// searchedFrames reaches the program's own code below the runtime's way of waiting.
	searchedFrames = 32
	deadlockFrames = 2
	maxDeadlocks   = 5
)

// Threads says what each thread does, with up to frames of its stack.
func (r *Run) Threads(ctx context.Context, frames int) (session.ThreadDump, error) {
	dump, err := r.member.DumpThreads(ctx, frames)
	return dump, coded(err, NotReady, lookAgain)
}

// deadlocks describes the cycles. A program that cannot be asked has none.
func (r *Run) deadlocks(ctx context.Context) (cycles [][]string) {
	if r.inPages {
		return nil
	}
	dump, _ := r.member.DumpThreads(ctx, searchedFrames)
	for _, cycle := range dump.Deadlocks[:min(maxDeadlocks, len(dump.Deadlocks))] {
		var waits []string
		for _, thread := range cycle {
			waits = append(waits, fmt.Sprintf("%.80s, in %s, waits for %s, held by %.80s", thread.Thread.Name, r.ownPlace(thread), thread.WaitsFor, thread.Owner.Name))
		}
		cycles = append(cycles, waits)
	}
	return cycles
}

// ownPlace names the top frames whose source is in the workspace, else the very top.
func (r *Run) ownPlace(thread session.ThreadState) string {
	isOwn := func(at target.Location) bool {
		return at.Source != "" && filepath.IsLocal(r.member.SourcePath(at.Source))
	}
	from := max(0, slices.IndexFunc(thread.Frames, isOwn))
	var places []string
	for _, at := range thread.Frames[from:] {
		if len(places) < deadlockFrames && at.Source != "" && (len(places) == 0 || isOwn(at)) {
			places = append(places, Place(at))
		}
	}
	return strings.Join(places, " called from ")
}

// Place gives, for example, "total (Order.java:42)".
func Place(at target.Location) string {
	if at.Source == "" || at.Line < 1 {
		return at.Class + "." + at.Method
	}
	return fmt.Sprintf("%s (%s:%d)", at.Method, at.SourceFile(), at.Line)
}
