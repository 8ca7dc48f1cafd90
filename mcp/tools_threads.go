package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultThreadFrames = 4
	maxThreadFrames     = 200
	// runtimeFrames is how many of the runtime's frames are searched for the program's own below them.
	runtimeFrames = 24
	// listedNames bounds the names that stand for folded threads, and the locks of one thread.
	listedNames = 20
)

var (
	threadArg       = text("thread", "Name or id, if another")
	threadNameArg   = text("name", "Only names with this, none folded")
	threadFramesArg = integer("max_frames", "For each thread").within(1, maxThreadFrames).or(defaultThreadFrames)
	threadOffsetArg = integer("offset", "Rows to skip").within(0, math.MaxInt32)
)

func threadTools() []tool {
	return []tool{{
		name: "get_threads", effect: reads, run: inSession(getThreads), params: takes(threadNameArg, threadFramesArg, threadOffsetArg, maxBytesArg),
		doc: "What each thread does, with no stop needed: deadlocks, locks and their owners. Idle and alike ones are folded.",
	}}
}

// thread finds the one that the call names, or returns zero if it names none.
func (c *call) thread(ctx context.Context) (session.ThreadID, error) {
	if !c.args.has(threadArg) {
		return 0, nil
	}
	wanted := threadArg.in(c.args)
	threads, err := c.member.Threads(ctx)
	if err != nil {
		return 0, err
	}
	var named []session.ThreadID
	for _, thread := range threads {
		if strconv.Itoa(int(thread.ID)) == wanted {
			return thread.ID, nil
		}
		if thread.Name == wanted {
			named = append(named, thread.ID)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return 0, fmt.Errorf("%d threads are called %q; give an id, such as one of %v", len(named), clip(wanted, longestQuote), named[:min(len(named), listedNames)])
	case len(threads) == 0:
		return 0, target.ErrGone
	}
	return 0, fmt.Errorf("no thread has the name or id %q; get_threads lists them", clip(wanted, longestQuote))
}

// threadRow is a thread, and those that do the same.
type threadRow struct {
	session.ThreadState
	deadlock int // from 1
	shown    []string
	alike    []string
}

func getThreads(ctx context.Context, c *call) (reply, error) {
	frames, offset := threadFramesArg.in(c.args), threadOffsetArg.in(c.args)
	dump, err := c.member.DumpThreads(ctx, runtimeFrames+frames)
	if err == nil && len(dump.Threads) == 0 {
		err = errors.New("there are no threads: the session has no live program; session_status says why")
	}
	rows, idle := arrangeThreads(dump, c.member.Status(ctx).Stops, threadNameArg.in(c.args), frames)
	page := rows[min(offset, len(rows)):]
	show := func(v view) fields {
		var deadlocks [][]fields
		threads := []fields{}
		for i, row := range first(v, page) {
			if row.deadlock == 0 {
				threads = append(threads, describeThread(row))
				continue
			}
			if i == 0 || page[i-1].deadlock != row.deadlock {
				deadlocks = append(deadlocks, nil)
			}
			deadlocks[len(deadlocks)-1] = append(deadlocks[len(deadlocks)-1], describeThread(row))
		}
		return fields{{"total", len(dump.Threads)}, {"deadlockCount", len(dump.Deadlocks)}}.withAny("deadlocks", deadlocks).with("threads", threads).
			withIf(len(idle) > 0, "idle", describeFolded(idle)).withIf(v.items < len(page), "next", offset+v.items)
	}
	rest := func(v view) string {
		return fmt.Sprintf("%d rows left out; go on with offset %d, or narrow with name", len(page)-v.items, offset+v.items)
	}
	return reply{items: len(page), rest: rest, show: show}, err
}

// arrangeThreads puts deadlocks first, whatever the name, and then the other threads by how much they tell.
func arrangeThreads(dump session.ThreadDump, stops []session.Stop, name string, frames int) (rows []*threadRow, idle []string) {
	placed, standsOut := map[session.ThreadID]bool{}, map[session.ThreadID]bool{}
	for i, cycle := range dump.Deadlocks {
		for _, thread := range cycle {
			rows = append(rows, &threadRow{ThreadState: thread, deadlock: i + 1, shown: tellingFrames(thread, frames)})
			placed[thread.Thread.ID] = true
		}
	}
	for _, thread := range dump.Threads {
		standsOut[thread.Owner.ID] = true
	}
	for _, stop := range stops {
		standsOut[stop.Thread.ID] = true
	}
	rank := func(t session.ThreadState) int {
		return slices.Index([]bool{standsOut[t.Thread.ID], t.WaitsFor != "", t.State == "running", true}, true)
	}
	byActivity := map[string]*threadRow{}
	for _, thread := range slices.SortedFunc(slices.Values(dump.Threads), func(a, b session.ThreadState) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Thread.ID, b.Thread.ID))
	}) {
		row := &threadRow{ThreadState: thread, shown: tellingFrames(thread, frames)}
		activity := fmt.Sprint(thread.State, row.shown, thread.Depth, thread.Holds, thread.WaitsFor, thread.Virtual, thread.Stop)
		switch {
		case placed[thread.Thread.ID] || !strings.Contains(thread.Thread.Name, name):
		case name != "" || standsOut[thread.Thread.ID]:
			rows = append(rows, row)
		case isIdle(thread):
			idle = append(idle, thread.Thread.Name)
		case byActivity[activity] != nil:
			byActivity[activity].alike = append(byActivity[activity].alike, thread.Thread.Name)
		default:
			rows, byActivity[activity] = append(rows, row), row
		}
	}
	return rows, idle
}

// isIdle reports a thread that has only the runtime's code on its stack, and waits for work. The JVM calls one that
// waits in native code running.
func isIdle(thread session.ThreadState) bool {
	busy := thread.State == "running" && len(thread.Frames) > 0 && thread.Frames[0].Line >= 0
	return !busy && thread.WaitsFor == "" && thread.Depth == len(thread.Frames) && thread.RuntimeFrames == len(thread.Frames)
}

// tellingFrames starts at the runtime's method that the program called, since what lies above is how that waits.
// The classes that the JVM makes for lambdas are left out.
func tellingFrames(thread session.ThreadState, count int) (shown []string) {
	frames, from := thread.Frames, 0
	if thread.RuntimeFrames < len(frames) {
		from = max(0, thread.RuntimeFrames-1)
	}
	for i := from; i < len(frames) && len(shown) < count; i++ {
		if !strings.Contains(frames[i].Class, "$$Lambda") {
			shown = append(shown, fmt.Sprintf("#%d %s", i, briefLocation(frames[i])))
		}
	}
	return shown
}

func describeThread(row *threadRow) fields {
	owner := fields{{"id", row.Owner.ID}, {"name", clip(row.Owner.Name, longestNote)}}
	return fields{{"id", row.Thread.ID}, {"name", clip(row.Thread.Name, longestNote)}, {"state", row.State}}.
		withAny("virtual", row.Virtual).withAny("stopId", row.Stop).withAny("holds", someOf(row.Holds)).
		withAny("waitsFor", row.WaitsFor).withIf(row.Owner.ID != 0, "owner", owner).withAny("timed", row.GivesUp).
		withAny("frames", row.shown).withAny("depth", row.Depth).withIf(len(row.alike) > 0, "alike", describeFolded(row.alike))
}

var lastNumber = regexp.MustCompile(`\d+$`)

// describeFolded gives threads that differ in a final number as one name: "pool-1-thread-* (8)".
func describeFolded(names []string) fields {
	families := map[string][]string{}
	for _, name := range names {
		family := lastNumber.ReplaceAllString(name, "*")
		families[family] = append(families[family], name)
	}
	listed := each(slices.Sorted(maps.Keys(families)), func(family string) string {
		if members := families[family]; len(members) > 1 {
			return fmt.Sprintf("%s (%d)", clip(family, longestQuote), len(members))
		}
		return clip(families[family][0], longestQuote)
	})
	return fields{{"count", len(names)}, {"names", someOf(listed)}}
}

func someOf(names []string) []string {
	if len(names) <= listedNames {
		return names
	}
	return append(names[:listedNames:listedNames], fmt.Sprintf("and %d more", len(names)-listedNames))
}
