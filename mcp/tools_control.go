package mcp

import (
	"context"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

var (
	releaseArg  = text(stopIDArg.name, "Release this stop, even a person's").alias(stopIDArg.aliases...)
	waitArg     = boolean("wait", "Go on, then wait for the next stop or the exit")
	stepKindArg = choice("kind", "Over calls, into one, or out of the method", string(target.StepOver), string(target.StepInto), string(target.StepOut)).
			or(string(target.StepOver)).called("step kind")
)

func controlTools() []tool {
	return []tool{
		{
			name: "resume", effect: changes, run: inSession(resume), params: takes(waitArg, releaseArg, maxBytesArg),
			doc: "At your stop, let its thread go on. Otherwise start a waiting program, and wait for the next stop and report it.",
		},
		{
			name: "step", effect: changes, run: inSession(step), params: takes(stepKindArg, stopIDArg, maxBytesArg),
			doc: "Move a stopped thread to its next line. Spends step budget.",
		},
	}
}

func resume(ctx context.Context, c *call) (reply, error) {
	outcome, err := c.member.Resume(ctx, c.at().Stop, waitArg.in(c.args))
	if err != nil {
		return reply{}, err
	}
	stop := outcome.Stop
	switch outcome.Kind {
	case session.Released:
		return plain(fields{{"status", "resumed"}, {"thread", stop.Thread.Name}, {"resumed", true}, {"stopId", stop.ID}}), nil
	case session.StillHeld:
		return plain(fields{
			{"status", "held"}, {"thread", stop.Thread.Name}, {"resumed", false}, {"stopId", stop.ID},
			{"heldBy", each(stop.Holders, session.Who.String)}, {"note", "you let go, but others hold this stop; stop_id releases it for all"},
		}), nil
	case session.Running:
		return plain(fields{{"status", "running"}, {"note", "no stop so far; resume with wait waits for one, or for the exit"}}), nil
	case session.Exited:
		return exited(outcome), nil
	}
	body := fields{{"status", "stopped"}}.and(describeStop(stop))
	if len(stop.Hits) > 0 { // the hit says where
		body = fields{{"status", "hit"}, {"mode", "B"}, {"breakpointId", stop.Hits[0].BreakpointID}, {"stopId", stop.ID}}.
			withAny("exception", stop.Exception).withAny("allThreads", stop.AllThreads)
	}
	note := "the thread waits until you resume again"
	if len(stop.Holders) != 1 || stop.Holders[0].ID != c.member.Who().ID {
		body, note = body.with("heldBy", each(stop.Holders, session.Who.String)), "others hold this stop; resume releases it only with stop_id"
	}
	return withHits(body.with("jvmSuspended", true).and(describeBudgets(stop.Remaining)).with("note", note), stop), nil
}

func step(ctx context.Context, c *call) (reply, error) {
	kind := stepKindArg.in(c.args)
	outcome, err := c.member.Step(ctx, c.at(), target.StepKind(kind), c.client.Settings().StopWait)
	if err != nil {
		return reply{}, err
	}
	stop := outcome.Stop
	unfinished := func(status, note string) reply {
		return plain(fields{{"status", status}, {"kind", kind}, {"stepBudgetRemaining", stop.Remaining.Step}, {"note", note}}).warning()
	}
	switch outcome.Kind {
	case session.Reached:
		body := fields{{"status", "stepped"}, {"kind", kind}}.and(describeLocation(stop.Location)).with("stopId", stop.ID).
			withIf(stop.Reason != target.ReasonStep, "reason", stop.Reason).withAny("exception", stop.Exception)
		return withHits(body.with("stepBudgetRemaining", stop.Remaining.Step), stop), nil
	case session.Running:
		return unfinished("running", "the step goes on; resume waits for its stop"), nil
	case session.Exited:
		return exited(outcome).warning(), nil
	}
	return unfinished("thread_ended", "the thread ended during the step; the program runs on"), nil
}

func exited(outcome session.Outcome) reply {
	return plain(fields{{"status", "exited"}}.withAny("exitCode", outcome.ExitCode).with("note", "hits and output can be read until stop_session"))
}

// withHits adds the hits of the breakpoints that caused a stop.
func withHits(body fields, stop session.Stop) reply {
	return reply{
		items: len(stop.Hits), values: len(stop.Hits) > 0, warns: true, rest: leftOut(len(stop.Hits), "hits", "list_hits has them"),
		show: func(v view) fields {
			hits := each(first(v, stop.Hits), v.hit)
			if len(hits) == 0 {
				return body
			}
			return body.with("hit", hits[0]).withAny("otherHits", hits[1:])
		},
	}
}

func describeStop(stop session.Stop) fields {
	return fields{{"stopId", stop.ID}, {"reason", stop.Reason}, {"thread", stop.Thread.Name}}.and(describeLocation(stop.Location)).
		withAny("exception", stop.Exception).withAny("allThreads", stop.AllThreads).withAny("by", stop.By.String())
}

func describeLocation(at target.Location) fields {
	return fields{{"className", at.Class}, {"method", at.Method}, {"line", at.Line}}.withAny("sourceFile", at.SourceFile())
}

func describeBudgets(left session.Budgets) fields {
	return fields{{"exploreBudgetRemaining", left.Explore}, {"evalBudgetRemaining", left.Eval}, {"stepBudgetRemaining", left.Step}}
}
