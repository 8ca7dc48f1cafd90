package investigate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// endingTime bounds the wait for the exit code of a program that is on its way out.
	endingTime = 5 * time.Second
	// catchUpTime bounds the wait for the follower to have the hits that a status counts.
	catchUpTime = 2 * time.Second
	// noTrace is the cursor that nothing is newer than.
	noTrace = math.MaxInt
)

// State is where a run's program is.
type State string

// The states.
const (
	Waiting    State = "waiting_for_reproduction"
	Running    State = "running" // and a target has been reached
	Stopped    State = "stopped"
	Deadlocked State = "deadlocked"
	Ended      State = "ended"
)

// Ask says what a report should hold, and how long to wait for it.
type Ask struct {
	// Cursor selects what is newer. Nil means the last report's.
	Cursor     *int
	TraceBytes int
	// Wait is the longest wait. Nil means the default.
	Wait *time.Duration
	// Began is when the client asked.
	Began time.Time
}

// Report is what a run has to say at one moment.
type Report struct {
	Run      string
	State    State
	ExitCode *int
	// Listening and Option are those of session.Status.
	Listening, Option string
	// Reach is set for web pages. LANOffers are its Offers, once a wait has ended with no heartbeat.
	Reach     *target.Reach
	LANOffers []string
	Stop      *session.Stop
	// Deadlocks are cycles, with a line for each thread.
	Deadlocks [][]string
	Trace     string
	// Cut says that the trace lacks more than folding leaves out.
	Cut     bool
	Cursor  int
	Targets []TargetReport
	// Output is the end of what the program has printed.
	Output   string
	Evidence string
	Notes    []string
	Next     string
}

// Status reports the state and each target's counts, without the trace.
func (r *Run) Status(ctx context.Context) (Report, error) {
	return r.report(ctx, noTrace, 0, r.deadlocks(ctx))
}

// Read reports what is newer than the cursor, and without one the whole story.
func (r *Run) Read(ctx context.Context, ask Ask) (Report, error) {
	return r.report(ctx, r.validCursor(ask.Cursor, 0), ask.TraceBytes, r.deadlocks(ctx))
}

func (r *Run) report(ctx context.Context, after, traceBytes int, deadlocks [][]string) (Report, error) {
	status, err := r.settledStatus(ctx)
	if err != nil {
		return Report{}, err
	}
	rec := r.currentRecording()
	report := Report{
		Run: r.name, State: Waiting, ExitCode: status.ExitCode, Listening: status.Listening, Option: status.Option,
		Reach: status.Reach, Deadlocks: deadlocks, Cursor: r.cursorOr(nil), Stop: r.currentStop(status),
	}
	lines := linesToAccountFor(status)
	if r.inPages {
		for _, id := range r.noteEdits() {
			delete(lines, string(id)) // its hits and its lines may be of different texts
		}
	}
	if after != noTrace {
		told, cursor := rec.tell(after, traceBytes, lines)
		report.Trace, report.Cut, report.Cursor = strings.TrimSpace(told.Text), told.Cut, cursor
		report.Output = rec.tellOutput(status.State == session.ProgramOver && after == 0)
	}
	report.Evidence, report.Notes = rec.news(after == noTrace)
	r.locked(func() {
		for _, p := range r.probes {
			report.Targets = append(report.Targets, p.diagnose(status, after))
		}
		explainSilenceOnce(report.Targets)
		if reach := status.Reach; reach != nil && reach.Loads == 0 && r.waited {
			report.LANOffers = reach.Offers
		}
		report.Notes, r.notes = append(report.Notes, r.notes...), nil
		if b, found := r.exceptions.in(status); found && b.Spent {
			report.Notes = append(report.Notes, fmt.Sprintf("only the first %d uncaught exceptions were recorded", maxExceptions))
		}
	})
	report.State, report.Next = r.advise(status, report)
	return report, nil
}

// settledStatus returns a status with the exit code of a program that is ending, once the recording has its hits.
func (r *Run) settledStatus(ctx context.Context) (session.Status, error) {
	status := r.member.Status(ctx)
	if status.Access == session.Off {
		return status, r.forbidden(status.Access)
	}
	var wait time.Duration
	if status.State == session.ProgramOver {
		wait = endingTime
	}
	// No hit is that new, so this only waits for the end, and shows editors that the agent reads.
	if _, err := r.member.Hits(ctx, capture.Query{After: noTrace}, wait); err != nil {
		return status, coded(err, NotReady, "call debug_finish")
	}
	if wait > 0 {
		status = r.member.Status(ctx)
	}
	probes := r.allProbes()
	return status, r.await(ctx, catchUpTime, func() bool {
		_, _, sawEnd := r.recording.progress()
		return (sawEnd || status.State != session.ProgramOver) && !slices.ContainsFunc(probes, func(p *probe) bool {
			b, _ := p.in(status)
			return p.ordinal < b.Hits
		})
	})
}

// linesToAccountFor gives the lines with code of the targets that have been reached, so that the story can name those
// that never ran. That misleads at a stop, where the rest is still to come, and under a condition.
func linesToAccountFor(status session.Status) map[string][]int {
	lines := map[string][]int{}
	for _, b := range status.Breakpoints {
		if b.Spec.Place.EndLine == 0 || b.Hits == 0 || b.Spec.Condition != "" || len(status.Stops) > 0 {
			continue
		}
		var own []int
		for _, at := range b.Binding.Locations {
			own = append(own, at.Line)
		}
		slices.Sort(own)
		lines[string(b.ID)] = slices.Compact(own)
	}
	return lines
}

// currentStop prefers one that waits for this client, and makes it the one that later calls mean.
func (r *Run) currentStop(status session.Status) *session.Stop {
	current := status.Current
	if at := slices.IndexFunc(status.Stops, r.holds); at >= 0 && (current == nil || !r.holds(*current)) {
		current = &status.Stops[at]
	}
	if current == nil {
		return nil
	}
	if stop, err := r.member.Stop(session.At{Stop: current.ID}); err == nil {
		return &stop
	}
	return nil
}

func (r *Run) advise(status session.Status, report Report) (State, string) {
	switch {
	case status.Connection == target.Lost:
		return Ended, "the connection was lost, and the program may still be running; call debug_finish, and start again"
	case status.State == session.ProgramOver && r.runsByItself():
		return Ended, "debug_finish; or debug_control reinstrument runs it again, with other targets or after a fix"
	case status.State == session.ProgramOver && r.replaced != nil:
		return Ended, "call debug_finish, whose receipt says whether the service is back"
	case status.State == session.ProgramOver:
		return Ended, "call debug_finish"
	case status.Connection == target.Silent:
		state := Running
		if report.Stop != nil {
			state = Stopped
		}
		return state, "the program is not answering, so this is what was last known; debug_control wait in case it is only frozen, " +
			"or debug_finish, restart the tunnel and start again"
	case len(report.Deadlocks) > 0:
		return Deadlocked, "these threads will never go on; debug_control stack shows their callers, and debug_finish ends the run"
	case report.Stop != nil && r.holds(*report.Stop):
		return Stopped, "the thread waits until you continue or step"
	case report.Stop != nil:
		return Stopped, "another holds this stop: read it with debug_control scopes, evaluate or stack, and leave it to them"
	case status.State == session.Waiting:
		return Waiting, "the program waits for whoever launched it; then debug_control wait"
	case slices.ContainsFunc(report.Targets, func(t TargetReport) bool { return t.Passes > 0 }):
		if status.Reach != nil {
			return Running, "debug_control wait gives what is newer; debug_finish when you have enough"
		}
		return Running, "debug_control wait gives what is newer, and stack the threads if it hangs; debug_finish when you have enough"
	case status.Reach != nil:
		return Waiting, adviseOnPages(status, report)
	}
	return Waiting, "reproduce the problem, or ask the person to, then debug_control wait; if it hangs, debug_control stack shows the threads"
}
