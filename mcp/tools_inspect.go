package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultFrames = 200
	// maxFrames is more than the largest reply can hold.
	maxFrames = 20_000
)

var (
	frameIndexArg  = integer("frame_index", "0 is the top frame")
	maxFramesArg   = integer("max_frames", "Frames from the top").unsigned().or(defaultFrames)
	expandPathsArg = expressions("expand_paths", "Expressions to read as well")
	exprArg        = text("expr", "As in captures").needed()
	codeArg        = text("code", "A Java expression").needed()
)

func inspectTools() []tool {
	return []tool{
		{
			name: "get_frames", effect: reads, run: inSession(getFrames), params: takes(maxFramesArg, stopIDArg, maxBytesArg),
			doc: "At a stop: the thread's stack.",
		},
		{
			name: "get_variables", effect: reads, run: inSession(getVariables), params: takes(frameIndexArg, expandPathsArg, stopIDArg, maxBytesArg),
			doc: "At a stop: a frame's parameters and locals. Spends no budget.",
		},
		{
			name: "explore", effect: reads, run: inSession(explore), params: takes(exprArg, frameIndexArg, stopIDArg, maxBytesArg),
			doc: "At a stop: read one expression, calling getters at most. Spends explore budget.",
		},
		{
			name: "eval", effect: destroys, run: inSession(eval), params: takes(codeArg, frameIndexArg, stopIDArg, maxBytesArg),
			doc: "At a stop: run an expression that may change the program. Needs allowEval; spends eval budget.",
		},
	}
}

func getFrames(ctx context.Context, c *call) (reply, error) {
	stack, err := c.member.Frames(ctx, c.at(), min(cmp.Or(maxFramesArg.in(c.args), defaultFrames), maxFrames))
	return reply{
		items: len(stack.Frames), rest: leftOut(stack.Total, "frames", "raise max_bytes"),
		show: func(v view) fields {
			frames := make([]fields, v.items)
			for i := range frames {
				frames[i] = fields{{"index", i}}.and(describeLocation(stack.Frames[i]))
			}
			return fields{{"count", len(frames)}, {"stopId", stack.Stop.ID}, {"frames", frames}}.withIf(len(frames) < stack.Total, "total", stack.Total)
		},
	}, err
}

func getVariables(ctx context.Context, c *call) (reply, error) {
	at := c.at()
	stop, err := c.member.Stop(at)
	if err != nil {
		return reply{}, err
	}
	at.Stop = stop.ID // both reads must be of one stop
	scope, _, err := c.member.Variables(ctx, at)
	var expanded []target.Evaluation
	if paths := expandPathsArg.in(c.args); err == nil && len(paths) > 0 {
		expanded, _, err = c.member.Evaluate(ctx, at, session.Peek, paths...)
	}
	if err != nil {
		return reply{}, fmt.Errorf("get_variables failed: %w", err)
	}
	variables := slices.DeleteFunc(scope.Variables, func(v target.Variable) bool { return v.Name == "this" })
	show := func(v view) fields {
		return fields{{"frameIndex", at.Depth}, {"stopId", stop.ID}}.
			with("variables", each(first(v, variables), func(variable target.Variable) fields {
				return fields{{"name", variable.Name}, {"type", variable.DeclaredType}, {"value", v.value(variable.Value)}}
			})).
			with("expanded", each(first(v, expanded), func(e target.Evaluation) fields {
				return fields{{"expr", e.Expr}, {"result", v.result(e.Result)}}
			})).
			withAny("note", scope.Note)
	}
	rest := func(v view) string {
		return fmt.Sprintf("only the first %d of each list are shown (%d variables, %d expanded)", v.items, len(variables), len(expanded))
	}
	return reply{items: max(len(variables), len(expanded)), values: true, rest: rest, show: show}, nil
}

func explore(ctx context.Context, c *call) (reply, error) {
	results, stop, err := c.member.Evaluate(ctx, c.at(), session.Explore, exprArg.in(c.args))
	return evaluated(results, stop.ID, field{"exploreBudgetRemaining", stop.Remaining.Explore}), err
}

func eval(ctx context.Context, c *call) (reply, error) {
	results, stop, err := c.member.Evaluate(ctx, c.at(), session.Eval, codeArg.in(c.args))
	return evaluated(results, stop.ID, field{"evalBudgetRemaining", stop.Remaining.Eval}), err
}

func evaluated(results []target.Evaluation, stop session.StopID, budget field) reply {
	return reply{values: true, warns: true, show: func(v view) fields {
		return fields{{"status", "ok"}, {"result", v.result(results[0].Result)}, budget, {"stopId", stop}}
	}}
}
