package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/investigate"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func (c *call) prose(notes []string) string { return clip(c.reword(sentences(notes...)), longestError) }

func (c *call) refusal(e *investigate.Error) reply {
	body := fields{{"error", c.prose([]string{e.Message})}, {"code", e.Code}}
	if asked := e.Confirmation; asked != nil {
		body = body.with("pid", asked.PID).with("command", clip(asked.Command, longestMessage)).with("directory", asked.Dir).
			with("ports", append([]int{}, asked.Ports...)).withAny("note", asked.Output)
		if c.canAsk() {
			return plain(body.with("next", "call again, and the person is asked anew"))
		}
		body = body.with("confirmToken", asked.Token)
	}
	return plain(body.withAny("candidates", e.Candidates).withAny("service", describeService(e.Service)).with("next", c.reword(e.Next)))
}

func describeService(s *launch.Receipt) fields {
	if s == nil {
		return nil
	}
	return fields{{"restored", s.Restored}}.withAny("pid", s.PID).withAny("ports", s.Ports).withAny("silentPorts", s.SilentPorts).
		withAny("output", s.Output).withAny("problem", s.Problem)
}

func (c *call) report(r investigate.Report) reply {
	targets := each(r.Targets, func(t investigate.TargetReport) fields {
		return fields{{"target", t.Target}, {"passes", t.Passes}}.withAny("conditionFalse", t.ConditionFalse).withAny("empty", t.Empty).withAny("why", clip(c.reword(t.Why), longestNote))
	})
	body := fields{{"status", r.State}}.withAny("exitCode", r.ExitCode).withAny("deadlocks", r.Deadlocks)
	if r.Stop != nil {
		body = body.with("stop", fmt.Sprintf("%.80s, in %s", r.Stop.Thread.Name, investigate.Place(r.Stop.Location)))
	}
	body = body.withAny("trace", r.Trace).withIf(r.Cut, "cut", "debug_control read with a larger traceBytes gives more").
		withAny("output", r.Output).with("targets", targets).with("cursor", r.Cursor).
		withAny("address", r.Listening).withAny("jvmOption", r.Option).and(describeReach(r.Reach)).withAny("candidates", r.LANOffers).
		withAny("evidence", r.Evidence).withAny("note", c.prose(r.Notes))
	answer := plain(body.with("next", r.Next))
	answer.room = 2 * len(r.Trace) // it has its own limit, and may double in JSON
	return answer
}

func (c *call) stack(ctx context.Context, run *investigate.Run) (reply, error) {
	stack, err := run.Stack(ctx)
	if err != nil {
		return reply{}, err
	}
	if stack == nil {
		return c.threadLines(ctx, run)
	}
	lines := make([]string, len(stack.Frames))
	for i, at := range stack.Frames {
		lines[i] = fmt.Sprintf("#%d %s", i, briefLocation(at))
	}
	return reply{
		items: len(lines), rest: leftOut(len(lines), "frames", "they are the outermost"),
		show: func(v view) fields {
			return fields{{"thread", stack.Stop.Thread.Name}, {"frames", first(v, lines)}}.withIf(v.items < stack.Total, "total", stack.Total)
		},
	}, nil
}

// threadLines is get_threads in a line for each thread.
func (c *call) threadLines(ctx context.Context, run *investigate.Run) (reply, error) {
	const frames = 6
	dump, err := run.Threads(ctx, runtimeFrames+frames)
	rows, idle := arrangeThreads(dump, nil, "", frames)
	lines := each(rows, func(row *threadRow) string {
		line := fmt.Sprintf("%.80s: %s", row.Thread.Name, row.State)
		if len(row.alike) > 0 {
			line += fmt.Sprintf(" (and %d alike)", len(row.alike))
		}
		if row.deadlock > 0 {
			line += ", deadlocked"
		}
		if len(row.Holds) > 0 {
			line += ", holds " + strings.Join(someOf(row.Holds), ", ")
		}
		if row.WaitsFor != "" {
			line += ", waits for " + row.WaitsFor
		}
		if row.Owner != (session.Thread{}) {
			line += fmt.Sprintf(", held by %.80s", row.Owner.Name)
		}
		return sentences(line, strings.Join(row.shown, " "))
	})
	return reply{
		items: len(lines), rest: leftOut(len(lines), "threads", "those that tell the most come first"),
		show: func(v view) fields { return fields{{"threads", first(v, lines)}}.withAny("idleThreads", len(idle)) },
	}, err
}

func (c *call) scopes(scope target.Scope) reply {
	return reply{
		items: len(scope.Variables), values: true, rest: leftOut(len(scope.Variables), "variables", "evaluate reads one"), narrower: "evaluate a narrower path",
		show: func(v view) fields {
			lines := each(first(v, scope.Variables), func(variable target.Variable) string { return variable.Name + " = " + v.value(variable.Value).String() })
			return fields{{"variables", lines}}.withAny("note", c.reword(scope.Note))
		},
	}
}

func (c *call) evaluation(result capture.Result, notes []string) reply {
	return reply{values: true, narrower: "evaluate a narrower path", show: func(v view) fields {
		shown := v.result(result)
		body := fields{{"status", shown.Status}}
		if shown.Status == capture.StatusOK {
			body = body.with("value", shown.String()).withAny("type", shown.Value.Type)
		} else {
			body = body.with("why", c.reword(strings.TrimSuffix(strings.TrimPrefix(shown.String(), "<"), ">")))
		}
		return body.withAny("note", c.prose(notes))
	}}
}
