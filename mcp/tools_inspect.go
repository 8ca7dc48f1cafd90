package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultFrames = 200
	// maxFrames is more than the largest reply can hold.
	maxFrames = 20_000
)

var (
	frameIndexArg    = integer("frame_index", "0 is the top frame")
	maxFramesArg     = integer("max_frames", "At most this many").unsigned().or(defaultFrames)
	expandPathsArg   = expressions("expand_paths", "Expressions to read as well")
	exprArg          = text("expr", "As in captures").needed()
	codeArg          = text("code", "Any expression: calls, new, assignment").needed()
	frameOffsetArg   = integer("offset", "Frames to skip").within(0, math.MaxInt32)
	elementOffsetArg = integer("offset", "First element of a collection").within(0, math.MaxInt32)
)

func inspectTools() []tool {
	return []tool{
		{
			name: "get_frames", effect: reads, run: inSession(getFrames), params: takes(maxFramesArg, frameOffsetArg, threadArg, stopIDArg, maxBytesArg),
			doc: "At a stop: the thread's stack.",
		},
		{
			name: "get_variables", effect: reads, run: inSession(getVariables), params: takes(frameIndexArg, expandPathsArg, threadArg, stopIDArg, maxBytesArg),
			doc: "At a stop: a frame's parameters and locals. Spends no budget.",
		},
		{
			name: "explore", effect: reads, run: inSession(explore), params: takes(exprArg, elementOffsetArg, frameIndexArg, threadArg, stopIDArg, maxBytesArg),
			doc: "At a stop: read one expression, calling getters at most. Spends explore budget.",
		},
		{
			name: "eval", effect: destroys, run: inSession(eval), params: takes(codeArg, frameIndexArg, threadArg, stopIDArg, maxBytesArg),
			doc: "At a stop: run an expression that may change the program. Needs allowEval; spends eval budget.",
		},
	}
}

func getFrames(ctx context.Context, c *call) (reply, error) {
	at, err := c.at(ctx)
	if err != nil {
		return reply{}, err
	}
	at.Depth = frameOffsetArg.in(c.args)
	stack, err := c.member.Frames(ctx, at, min(cmp.Or(maxFramesArg.in(c.args), defaultFrames), maxFrames))
	return reply{
		items: len(stack.Frames),
		rest: func(v view) string {
			return fmt.Sprintf("%d frames left out; go on with offset %d", stack.Total-at.Depth-v.items, at.Depth+v.items)
		},
		show: func(v view) fields {
			frames := make([]fields, v.items)
			for i := range frames {
				file := stack.Frames[i].File
				frames[i] = fields{{"index", at.Depth + i}}.and(describeLocation(stack.Frames[i])).
					withAny("path", file.Path).withAny("staleSource", file.Stale).withAny("sourceNote", file.Doubt)
			}
			return fields{{"count", len(frames)}, {"stopId", stack.Stop.ID}, {"frames", frames}}.withIf(len(frames) < stack.Total, "total", stack.Total).
				withIf(at.Depth+len(frames) < stack.Total, "next", at.Depth+len(frames))
		},
	}, err
}

func getVariables(ctx context.Context, c *call) (reply, error) {
	at, err := c.at(ctx)
	if err != nil {
		return reply{}, err
	}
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
	result, stop, err := c.evaluate(ctx, session.Explore, exprArg.in(c.args))
	if err != nil {
		return reply{}, err
	}
	state := fields{{"exploreBudgetRemaining", stop.Remaining.Explore}, {"stopId", stop.ID}}
	if c.args.has(elementOffsetArg) && result.Status == capture.StatusOK {
		return c.elements(ctx, stop.ID, result, state)
	}
	return reply{values: true, warns: true, show: func(v view) fields {
		shown := v.result(result.Result)
		body := fields{{"status", "ok"}, {"result", shown}}.and(state)
		if count := elementsShown(shown.Value); count < result.Indexed {
			return body.with("next", count).with("note", fmt.Sprintf("go on with offset %d", count))
		}
		return body
	}}, nil
}

func elementsShown(collection capture.Value) int {
	if len(collection.Fields) > 0 { // a collection that has fields of its own shows its elements as the first
		collection = collection.Fields[0].Value
	}
	return len(collection.Elements) + len(collection.Entries)
}

func (c *call) elements(ctx context.Context, stop session.StopID, of target.Evaluation, state fields) (reply, error) {
	offset := elementOffsetArg.in(c.args)
	var page []target.Variable
	var err error
	if of.Indexed > 0 {
		page, err = c.member.Elements(ctx, stop, of, offset)
	} else if of.Value.Kind != capture.KindArray && of.Value.Kind != capture.KindMap {
		err = fmt.Errorf("offset is for an array, a collection or a map, and this is a %s; name one, or leave offset out", of.Value.Type)
	}
	whyNoMore := ""
	if last := len(page) - 1; last >= 0 && page[last].Name == "…" { // not an element, but word of those that were not read
		page, whyNoMore = page[:last], page[last].Value.Text
	}
	show := func(v view) fields {
		elements := each(first(v, page), func(e target.Variable) fields { return fields{{"name", e.Name}, {"value", v.value(e.Value)}} })
		// A collection that does not record its size may have more than Indexed.
		more := len(elements) > 0 && offset+len(elements) != of.Indexed
		return fields{{"status", "ok"}, {"offset", offset}, {"totalElements", of.Indexed}, {"elements", elements}}.
			withIf(more, "next", offset+len(elements)).and(state).withAny("note", whyNoMore)
	}
	rest := func(v view) string { return fmt.Sprintf("go on with offset %d", offset+v.items) }
	return reply{items: len(page), paged: true, values: true, warns: true, rest: rest, show: show}, err
}

func eval(ctx context.Context, c *call) (reply, error) {
	result, stop, err := c.evaluate(ctx, session.Eval, codeArg.in(c.args))
	return reply{values: true, warns: true, show: func(v view) fields {
		return fields{{"status", "ok"}, {"result", v.result(result.Result)}, {"evalBudgetRemaining", stop.Remaining.Eval}, {"stopId", stop.ID}}
	}}, err
}

func (c *call) evaluate(ctx context.Context, purpose session.Purpose, expression string) (target.Evaluation, session.Stop, error) {
	at, err := c.at(ctx)
	if err != nil {
		return target.Evaluation{}, session.Stop{}, err
	}
	results, stop, err := c.member.Evaluate(ctx, at, purpose, expression)
	if err != nil {
		return target.Evaluation{}, session.Stop{}, err
	}
	return results[0], stop, nil
}
