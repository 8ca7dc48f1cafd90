package dap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultDumpFrames = 10
	maxDumpFrames     = 200
	// maxListedThreads bounds the waiting threads that the console lists.
	maxListedThreads = 100
)

type threadsArguments struct {
	Frames int `json:"frames"`
}

type threadsBody struct {
	Threads   []threadInfo         `json:"threads"`
	Deadlocks [][]session.ThreadID `json:"deadlocks"`
}

type threadInfo struct {
	ID          session.ThreadID `json:"id"`
	Name        string           `json:"name"`
	State       string           `json:"state"`
	Virtual     bool             `json:"virtual,omitempty"`
	StopID      session.StopID   `json:"stopId,omitempty"`
	Holds       []string         `json:"holds"`
	WaitsFor    string           `json:"waitsFor,omitempty"`
	OwnerID     session.ThreadID `json:"ownerId,omitempty"`
	Frames      []locationInfo   `json:"frames"`
	TotalFrames int              `json:"totalFrames"`
}

func (c *connection) dumpThreads(ctx context.Context, member *session.Member, arguments threadsArguments) (any, error) {
	if arguments.Frames < 0 || arguments.Frames > maxDumpFrames {
		return nil, fmt.Errorf("frames is %d; give a number from 1 to %d", arguments.Frames, maxDumpFrames)
	}
	dump, err := member.DumpThreads(ctx, cmp.Or(arguments.Frames, defaultDumpFrames))
	pathOf := sourcePaths(member)
	return threadsBody{
		Threads: each(dump.Threads, func(t session.ThreadState) threadInfo {
			return threadInfo{
				ID: t.Thread.ID, Name: t.Thread.Name, State: t.State, Virtual: t.Virtual, StopID: t.Stop,
				Holds: append([]string{}, t.Holds...), WaitsFor: t.WaitsFor, OwnerID: t.Owner.ID, TotalFrames: t.Depth,
				Frames: each(t.Frames, func(at target.Location) locationInfo { return locationOut(at, pathOf) }),
			}
		}),
		Deadlocks: each(dump.Deadlocks, func(cycle []session.ThreadState) []session.ThreadID {
			return each(cycle, func(t session.ThreadState) session.ThreadID { return t.Thread.ID })
		}),
	}, err
}

func threadsCommand(ctx context.Context, member *session.Member, arguments []string) (string, error) {
	if len(arguments) > 0 {
		return "", fmt.Errorf("%sthreads takes no arguments", commandPrefix)
	}
	dump, err := member.DumpThreads(ctx, defaultDumpFrames)
	pathOf, deadlocked := sourcePaths(member), map[session.ThreadID]bool{}
	lines := []string{counted(len(dump.Threads), "thread", "threads") + ", " + counted(len(dump.Deadlocks), "deadlock", "deadlocks") + "."}
	for _, cycle := range dump.Deadlocks {
		lines = append(lines, "Deadlock:")
		for _, t := range cycle {
			lines, deadlocked[t.Thread.ID] = append(lines, describeWait(t, pathOf)), true
		}
	}
	waiting := slices.DeleteFunc(dump.Threads, func(t session.ThreadState) bool {
		return deadlocked[t.Thread.ID] || t.State != "blocked" && t.Owner.ID == 0
	})
	if len(waiting) > 0 {
		lines = append(lines, "Waiting for a lock:")
	}
	for _, t := range waiting[:min(len(waiting), maxListedThreads)] {
		lines = append(lines, describeWait(t, pathOf))
	}
	if left := len(waiting) - maxListedThreads; left > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", left))
	}
	return strings.Join(lines, "\n"), err
}

// describeWait prefers a frame that has a source to those inside the lock.
func describeWait(t session.ThreadState, pathOf func(string) string) string {
	line := "  " + threadName(t.Thread)
	if len(t.Frames) > 0 {
		own := slices.IndexFunc(t.Frames, func(at target.Location) bool { return pathOf(at.Source) != "" })
		line += " at " + describeLocation(t.Frames[max(0, own)])
	}
	line += " waits for " + cmp.Or(printable(t.WaitsFor), "a lock")
	if t.Owner.ID != 0 {
		line += ", held by " + threadName(t.Owner)
	}
	return line
}
