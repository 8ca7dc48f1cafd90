package investigate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// Cause is why a target has nothing to tell.
type Cause string

// The causes.
const (
	ProgramGone    Cause = "program_gone"
	NeverLoaded    Cause = "class_never_loaded"
	NoCode         Cause = "no_code"
	NeverReached   Cause = "never_reached"
	ConditionFalse Cause = "condition_false"
	HeldBack       Cause = "held_back_by_limit"
	NotAnswering   Cause = "not_answering"
	// For web pages.
	NoHeartbeat       Cause = "no_heartbeat"
	ScriptNeverLoaded Cause = "script_never_loaded"
)

// TargetReport is how one target has fared.
type TargetReport struct {
	Target string
	// Passes counts the times that a thread went through the range and was traced.
	// ConditionFalse counts the lines at which the condition was false.
	Passes, ConditionFalse int
	// Empty is set when it has no hits, or none after the cursor.
	Empty Cause
	// Why says more of Empty; or, without that, what a reader of the hits must know.
	Why string
}

func (p *probe) in(status session.Status) (session.Breakpoint, bool) {
	at := slices.IndexFunc(status.Breakpoints, func(b session.Breakpoint) bool { return p != nil && b.ID == p.id })
	if at < 0 {
		return session.Breakpoint{}, false
	}
	return status.Breakpoints[at], true
}

// diagnose needs Run.mu.
func (p *probe) diagnose(status session.Status, after int) TargetReport {
	b, armed := p.in(status)
	report := TargetReport{Target: p.String(), Passes: p.passes, ConditionFalse: b.ConditionFalse}
	over, limit := status.State == session.ProgramOver, limitOf(b)
	if !armed && !over {
		limit = "it was removed from the session; reinstrument arms it again"
	}
	switch {
	case p.ordinal == 0 || after != noTrace && p.lastHit <= after:
		report.Empty, report.Why = p.whyEmpty(b, over, limit)
		if status.Reach != nil {
			report.Empty, report.Why = emptyInPages(status.Reach, report.Empty, report.Why)
		}
		// Without word from the program, nobody knows whether a thread came.
		switch unseen := slices.Contains([]Cause{NeverReached, NeverLoaded, ProgramGone}, report.Empty); {
		case unseen && status.Connection == target.Silent:
			report.Empty, report.Why = NotAnswering, "the program is not answering, so it may have been reached unseen"
		case unseen && status.Connection == target.Lost:
			report.Empty, report.Why = NotAnswering, "the connection was lost, so it may have been reached unseen"
		}
	case limit != "":
		report.Why = "later passes are missing: " + limit
	case b.ConditionErrors > 0:
		report.Why = failedCondition(b)
	}
	if b.Binding.Stale && !strings.Contains(report.Why, b.Binding.Reason) {
		report.Why = strings.TrimPrefix(report.Why+"; "+b.Binding.Reason, "; ")
	}
	if after != noTrace {
		p.reported = b
	}
	return report
}

func (p *probe) whyEmpty(b session.Breakpoint, over bool, limit string) (Cause, string) {
	switch falseSince := b.ConditionFalse - p.reported.ConditionFalse; {
	case limit != "":
		return HeldBack, limit
	case b.Hits > p.reported.Hits && b.Dropped-p.reported.Dropped >= b.Hits-p.reported.Hits:
		return HeldBack, "its hits came faster than they could be read, and were dropped; reinstrument with a condition or fewer lines"
	case p.ordinal > 0 && falseSince > 0:
		return ConditionFalse, "since the last report, the condition was false " + session.Times(falseSince)
	case over && (p.ordinal > 0 || b.ID == ""):
		return ProgramGone, "nothing more can come"
	case p.ordinal > 0:
		return NeverReached, "not reached again"
	case b.ConditionErrors > 0:
		return ConditionFalse, failedCondition(b)
	case b.ConditionFalse > 0:
		return ConditionFalse, "the condition was false " + session.Times(b.ConditionFalse)
	case b.Binding.State == target.Unbindable:
		return NoCode, b.Binding.Reason
	case b.Binding.State == target.Pending && over && b.WhyNoHits == b.Binding.Reason: // no program ever had it
		return ProgramGone, b.Binding.Reason
	case b.Binding.State == target.Pending:
		return NeverLoaded, b.WhyNoHits
	}
	return NeverReached, b.WhyNoHits
}

func failedCondition(b session.Breakpoint) string {
	return fmt.Sprintf("the condition was false %s, and had no value %s: %s",
		session.Times(b.ConditionFalse), session.Times(b.ConditionErrors), b.ConditionError)
}

func limitOf(b session.Breakpoint) string {
	switch {
	case b.Paused != "":
		reason, _, _ := strings.Cut(b.Paused, "; ") // the rest is advice for a breakpoint that was set by hand
		return reason + "; reinstrument arms it again"
	case b.Spent:
		return fmt.Sprintf("it was disarmed after %d hits; reinstrument with a condition or fewer lines", b.Spec.MaxHits)
	}
	return ""
}
