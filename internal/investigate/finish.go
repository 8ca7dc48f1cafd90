package investigate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// putBackTime keeps a receipt within the minute that clients give a call. A slow service is still restored after it.
const putBackTime = 45 * time.Second

// Receipt says what a finish did.
type Receipt struct {
	Run     string
	Outcome Outcome
	// Removed counts the targets that were disarmed, and Released the stops that were let go.
	Removed, Released int
	// Program says what became of it.
	Program  string
	Service  *launch.Receipt
	Evidence string
	// NotRestored lists what could not be put back.
	NotRestored []string
	Notes       []string
}

func (r *Run) finish(ctx context.Context, outcome Outcome, restartService bool) Receipt {
	_, _ = r.settledStatus(ctx) // for the exit code of a program that is ending
	r.endRecording(outcome)
	receipt := r.putBack(ctx, restartService)
	receipt.Run, receipt.Outcome = r.name, outcome
	receipt.Evidence, receipt.Notes = r.currentRecording().news(true)
	return receipt
}

// endRecording needs the turn.
func (r *Run) endRecording(outcome Outcome) {
	r.stopFollowing()
	rec := r.currentRecording()
	rec.close(outcome)
	r.in.previous = rec.path
	r.locked(func() { r.finished = true; r.wake() })
}

// putBack leaves a session that the run entered. In any other it takes back the run's own breakpoints and stops.
func (r *Run) putBack(ctx context.Context, restartService bool) Receipt {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), putBackTime)
	defer cancel()
	status := r.member.Status(ctx)
	receipt := Receipt{Program: "left running"}
	for _, p := range r.probes {
		if _, armed := p.in(status); armed || status.Access == session.Off {
			receipt.Removed++
		}
	}
	others := slices.ContainsFunc(status.Clients, func(who session.Who) bool { return who.ID != r.member.Who().ID })
	ownsProxy := r.proxied && status.Created
	switch {
	case status.Connection == target.Lost:
		receipt.Program = "unknown: the connection was lost"
	case status.State == session.ProgramOver:
		receipt.Program = "had ended"
	case ownsProxy:
		r.member.CloseGateway()
		receipt.Program = "the proxy is closed; open the dev server's own address again"
	case r.proxied:
		receipt.NotRestored = append(receipt.NotRestored, "the proxy stays open, since another client started it")
	case r.replaced != nil || r.launched != nil && !others:
		receipt.Program = "ended"
	case status.Connection == target.Silent:
		receipt.Program = "unknown: it is not answering"
		receipt.NotRestored = append(receipt.NotRestored, "the program has not heard of the finish, so a thread at a target or a stop "+
			"can stay suspended until it answers, or until its own end of the connection closes")
	}
	if r.replaced != nil {
		receipt.Service, receipt.NotRestored = r.endService(ctx, restartService)
	}
	leaves := r.launched != nil || ownsProxy || r.member != r.outside && !r.clientHasMore(status)
	if leaves {
		receipt.Released = len(slices.DeleteFunc(r.ownStops(status), heldByOthersToo))
		r.in.client.Leave()
		if r.launched != nil && receipt.Program == "left running" {
			receipt.Program = r.afterLeaving(status.ID)
		}
	} else {
		r.withdraw(ctx, &receipt)
	}
	if leaves || r.configured { // leaving resets them, and safeMode must not lapse
		_, _ = r.in.client.Configure(func(s *session.Settings) { *s = r.settings })
	}
	return receipt
}

// afterLeaving asks whether the others in the session kept the program: an agent that only looks on does not.
func (r *Run) afterLeaving(id string) string {
	if slices.ContainsFunc(r.in.client.Sessions(), func(s session.Summary) bool { return s.ID == id && s.State != session.ProgramOver }) {
		return "left running, since others have joined its session; it ends when they leave"
	}
	return "ended"
}

// clientHasMore reports whether the client has made breakpoints or stops of its own beside the run.
func (r *Run) clientHasMore(status session.Status) bool {
	probes := r.allProbes()
	return slices.ContainsFunc(status.Stops, func(stop session.Stop) bool { return r.holds(stop) && !r.madeStop(stop) }) ||
		slices.ContainsFunc(status.Breakpoints, func(b session.Breakpoint) bool {
			return b.Owner.ID == r.member.Who().ID && !slices.ContainsFunc(probes, func(p *probe) bool { return p.id == b.ID })
		})
}

func (r *Run) ownStops(status session.Status) []session.Stop {
	return slices.DeleteFunc(slices.Clone(status.Stops), func(stop session.Stop) bool { return !r.holds(stop) || !r.madeStop(stop) })
}

// heldByOthersToo says that one of the run's stops outlasts it, as after a step from a person's stop.
func heldByOthersToo(stop session.Stop) bool { return len(stop.Holders) > 1 }

// withdraw removes the breakpoints first, so that no thread stops behind its back.
func (r *Run) withdraw(ctx context.Context, receipt *Receipt) {
	r.remove(r.allProbes())
	status := r.member.Status(ctx)
	if status.Access == session.Off && len(r.probes) > 0 {
		receipt.Removed = 0
		receipt.NotRestored = append(receipt.NotRestored,
			fmt.Sprintf("%d targets are only disarmed, since agentAccess is off; they go when you leave the session", len(r.probes)))
	}
	var underWay session.ThreadID
	r.locked(func() { underWay = r.stepping })
	for _, stop := range r.ownStops(status) {
		if r.letGo(stop) && !heldByOthersToo(stop) {
			receipt.Released++
		}
		if stop.Thread.ID == underWay {
			underWay = 0
		}
	}
	if underWay != 0 && status.State != session.ProgramOver {
		receipt.NotRestored = append(receipt.NotRestored, "a step may still be under way, and its thread would then stop; it goes on when you leave the session")
	}
}
