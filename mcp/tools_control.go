package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

var (
	releaseArg  = text(stopIDArg.name, "Release this stop, even a person's").alias(stopIDArg.aliases...)
	waitArg     = boolean("wait", "Go on, then wait for the next stop or the exit")
	stepKindArg = choice("kind", "restart runs the method again; what it changed stays",
		string(target.StepOver), string(target.StepInto), string(target.StepOut), string(target.StepRestart)).or(string(target.StepOver)).called("step kind")
	callArg         = text("call", "Step into the call of this name on the line")
	restartFrameArg = integer(frameIndexArg.name, "The frame to restart").unsigned()
	pauseThreadArg  = text(threadArg.name, "Name or id. Default: all")
)

func controlTools() []tool {
	return []tool{
		{
			name: "resume", effect: changes, run: inSession(resume), params: takes(waitArg, releaseArg, maxBytesArg),
			doc: "At your stop, let its thread go on. Otherwise start a waiting program, and wait for the next stop and report it.",
		},
		{
			name: "step", effect: changes, run: inSession(step), params: takes(stepKindArg, callArg, restartFrameArg, threadArg, stopIDArg, maxBytesArg),
			doc: "Move a stopped thread to its next line. Spends step budget.",
		},
		{
			name: "pause", effect: changes, run: inSession(pause), params: takes(pauseThreadArg),
			doc: "Stop all threads, or one, until resume. Expressions there read fields but call nothing.",
		},
	}
}

func resume(ctx context.Context, c *call) (reply, error) {
	outcome, err := c.member.Resume(ctx, c.stopID(), waitArg.in(c.args))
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
	return c.stopped(ctx, stop), nil
}

func pause(ctx context.Context, c *call) (reply, error) {
	thread, err := c.thread(ctx)
	if err != nil {
		return reply{}, err
	}
	stop, err := c.member.Pause(ctx, thread)
	if err != nil {
		return reply{}, err
	}
	return c.stopped(ctx, stop), nil
}

func (c *call) stopped(ctx context.Context, stop session.Stop) reply {
	body := fields{{"status", "stopped"}}.and(describeStop(stop))
	if len(stop.Hits) > 0 { // the hit says where
		body = fields{{"status", "hit"}, {"mode", "B"}, {"breakpointId", stop.Hits[0].BreakpointID}, {"stopId", stop.ID}}.
			withAny("exception", stop.Exception).withAny("allThreads", stop.AllThreads)
	}
	note := "the thread waits until you resume again"
	if stop.AllThreads {
		note = "all threads wait until you resume again; name another with thread to read it"
	}
	if len(stop.Holders) != 1 || stop.Holders[0].ID != c.member.Who().ID {
		body, note = body.with("heldBy", each(stop.Holders, session.Who.String)), "others hold this stop; resume releases it only with stop_id"
	}
	return c.withDetails(ctx, body.with("jvmSuspended", true).and(describeBudgets(stop.Remaining)).with("note", sentences(note, stop.Note)), stop)
}

func step(ctx context.Context, c *call) (reply, error) {
	kind := target.StepKind(stepKindArg.in(c.args))
	if c.args.has(callArg) && !c.args.has(stepKindArg) {
		kind = target.StepInto
	}
	outcome, err := c.takeStep(ctx, kind)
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
			withIf(stop.Reason != target.ReasonStep, "reason", stop.Reason).withAny("exception", stop.Exception).withAny("allThreads", stop.AllThreads)
		return c.withDetails(ctx, body.with("stepBudgetRemaining", stop.Remaining.Step).withAny("note", stop.Note), stop), nil
	case session.Running:
		return unfinished("running", "the step goes on; resume waits for its stop, and pause ends it. "+
			"Code runs slowly under a step, so a breakpoint past a heavy call is faster"), nil
	case session.Exited:
		return exited(outcome).warning(), nil
	}
	return unfinished("thread_ended", "the thread ended during the step; the program runs on"), nil
}

func (c *call) takeStep(ctx context.Context, kind target.StepKind) (session.Outcome, error) {
	at, err := c.at(ctx)
	switch wait := c.client.Settings().StopWait; {
	case err != nil:
		return session.Outcome{}, err
	case at.Depth != 0 && kind != target.StepRestart:
		return session.Outcome{}, errors.New("frame_index is for kind restart; other steps start from the top frame")
	case !c.args.has(callArg):
		return c.member.Step(ctx, at, kind, wait)
	case kind != target.StepInto:
		return session.Outcome{}, errors.New("call is for kind into")
	default:
		return c.stepIntoCall(ctx, at, wait)
	}
}

func (c *call) stepIntoCall(ctx context.Context, at session.At, wait time.Duration) (session.Outcome, error) {
	stop, err := c.member.Stop(at)
	if err != nil {
		return session.Outcome{}, err
	}
	at.Stop = stop.ID // a call's id holds only at its stop
	calls, err := c.member.Calls(ctx, at)
	if err != nil {
		return session.Outcome{}, err
	}
	chosen, err := chooseCall(calls, callArg.in(c.args))
	if err != nil {
		return session.Outcome{}, err
	}
	return c.member.StepIntoCall(ctx, at, chosen.ID, wait)
}

// chooseCall takes a method's name, with or without its class, or a call's place in the order in which they run.
func chooseCall(calls []target.Call, wanted string) (target.Call, error) {
	name := strings.TrimSuffix(strings.TrimSpace(wanted), "()")
	var listed []string
	var matches []target.Call
	for i, candidate := range calls {
		label, number := strings.TrimSuffix(candidate.Label, "()"), strconv.Itoa(i+1)
		listed = append(listed, number+" "+candidate.Label)
		if slices.Contains([]string{number, label, label[strings.LastIndexAny(label, ". ")+1:]}, name) {
			matches = append(matches, candidate)
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	return target.Call{}, fmt.Errorf("call %q fits %d of the calls ahead on this line; give the name or number of one: %s",
		clip(wanted, longestQuote), len(matches), cmp.Or(strings.Join(listed, ", "), "there are none"))
}

func exited(outcome session.Outcome) reply {
	return plain(fields{{"status", "exited"}}.withAny("exitCode", outcome.ExitCode).with("note", "hits and output can be read until stop_session"))
}

// withDetails adds what was thrown or returned at a stop, and the hits of the breakpoints that caused it.
// A detail that cannot be read is left out, since the stop must be reported all the same.
func (c *call) withDetails(ctx context.Context, body fields, stop session.Stop) reply {
	at := session.At{Stop: stop.ID}
	if stop.Exception != "" {
		if thrown, err := c.member.Exception(ctx, at); err == nil {
			body = body.and(describeThrown(thrown))
		}
	}
	var returned []target.Evaluation
	if stop.Returned != "" {
		returned, _, _ = c.member.Evaluate(ctx, at, session.Peek, "$return")
	}
	return reply{
		items: len(stop.Hits), values: len(stop.Hits)+len(returned) > 0, warns: true, rest: leftOut(len(stop.Hits), "hits", "list_hits has them"),
		show: func(v view) fields {
			body := body
			if len(returned) > 0 && returned[0].Status == capture.StatusOK {
				body = body.with("returned", fields{{"method", stop.Returned}, {"value", v.value(returned[0].Value)}})
			}
			hits := each(first(v, stop.Hits), v.hit)
			if len(hits) == 0 {
				return body
			}
			return body.with("hit", hits[0]).withAny("otherHits", hits[1:])
		},
	}
}

func describeThrown(thrown target.Thrown) fields {
	var causes []fields
	for cause := thrown.Cause; cause != nil; cause = cause.Cause {
		causes = append(causes, fields{{"exception", cause.Type}}.and(describeMessage(cause.Message)))
	}
	return describeMessage(thrown.Message).withAny("uncaught", !thrown.Caught).withAny("causes", causes)
}

func describeMessage(message capture.Result) fields {
	text := message.Value.Text
	if message.Value.Truncated() {
		text += "…"
	}
	return fields{}.withAny("message", clip(text, longestMessage)).withAny("messageError", clip(message.Error, longestNote))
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
