package mcp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const atExit = "exit"

var (
	classArg  = text("class", "Full or simple name, loaded or not")
	fileArg   = text("file", "Or a source path, or its end")
	lineArg   = integer("line", "Values are read before the line runs")
	methodArg = text("method", "Or the entry of every overload")
	atArg     = choice("at", "exit: where the method returns, with $return", "entry", atExit)
	fieldArg  = text("field", "Or each write to this field of class, with $old, $new and $object")

	exceptionArg = text("exception_class", "Subclasses match too; * is any").needed()
	caughtArg    = boolean("caught", "Throws that are caught").or(true)
	uncaughtArg  = boolean("uncaught", "Throws that are not").or(true)
	unhandledArg = boolean("unhandled", "Throws that leave your code; the other two then default to false")

	capturesArg     = expressions("captures", `Expressions to record at each hit: order.items[0].price, map["k"], a * b`)
	modeArg         = choice("mode", "A records and goes on. B also stops the thread, once; resume waits for that", "A", "B").or("A")
	conditionArg    = text("condition", "Only where this expression holds")
	hitConditionArg = text("hit_condition", "Which passes count: 5, >5, <=5, %5")
	maxHitsArg      = integer("max_hits", "Disarm after this many hits")
	stackArg        = integer("stack", "Frames to record per hit")
	holdArg         = boolean("hold", "Do not start the program yet")
	suspendArg      = choice("suspend", "What mode B stops", "thread", "all").or("thread")
	timeoutArg      = integer("timeout", "Seconds that resume waits for it")

	engineArg = choice("engine", "inline patches the class and is far faster. Default: auto; attached: stop",
		string(target.EngineAuto), string(target.EngineInline), string(target.EngineStop))
	maxRateArg = integer("max_rate", "Hits to record a second")
	expiresArg = integer("expires_sec", "Pause it after this long; 0 is never. Attached: 3600").within(0, math.MaxInt32)
	maxLoadArg = share("max_load", "Pause it above this share of its threads' time; 1 is never. Attached: 0.5")

	ownDepthArg    = integer("max_depth", "Its own maxDepth")
	ownStrLenArg   = integer("max_str_len", "Its own maxStrLen")
	ownCollSizeArg = integer("max_coll_size", "Its own maxCollSize")
	ownSafeModeArg = boolean("safe_mode", "Its own safeMode")

	breakpointIDArg = text("breakpoint_id", "Such as bp-1").alias("breakpointId", "id")

	hitParams = takes(capturesArg, modeArg, conditionArg, hitConditionArg, maxHitsArg, stackArg, holdArg, suspendArg, timeoutArg,
		engineArg, maxRateArg, expiresArg, maxLoadArg, proxiesArg, ownDepthArg, ownStrLenArg, ownCollSizeArg, ownSafeModeArg)
	lineParams      = slices.Concat(takes(classArg, fileArg, lineArg, methodArg, atArg, fieldArg), hitParams)
	exceptionParams = slices.Concat(takes(exceptionArg, caughtArg, uncaughtArg, unhandledArg), each(hitParams, param.undescribed))
)

func breakpointTools() []tool {
	return []tool{
		{
			name: "set_breakpoint", effect: changes, run: inSession(setBreakpoint), params: lineParams,
			doc: "Record captures whenever a line or method is reached or a field written; list_hits reads them. Starts a waiting program unless hold is set.",
		},
		{
			name: "set_exception_breakpoint", effect: changes, run: inSession(setBreakpoint), params: exceptionParams,
			doc: "Like set_breakpoint, where an exception is thrown. Expressions also see it as e.",
		},
		{
			name: "remove_breakpoint", effect: destroys, run: inSession(removeBreakpoint), params: takes(breakpointIDArg.needed()),
			doc: "Remove your breakpoint and its hits.",
		},
	}
}

func breakpointParamsOf(item map[string]any) params {
	if _, found := item[exceptionArg.name]; found {
		return exceptionParams
	}
	return lineParams
}

func breakpointSpec(given args) session.BreakpointSpec {
	spec := session.BreakpointSpec{
		Place: target.Place{
			Class: classArg.in(given), File: fileArg.in(given), Line: lineArg.in(given), Method: methodArg.in(given),
			AtExit: atArg.in(given) == atExit, Field: fieldArg.in(given), OnWrite: given.has(fieldArg),
			Exception: exceptionArg.in(given), IncludeProxies: proxiesArg.in(given),
		},
		Captures: capturesArg.in(given), Condition: conditionArg.in(given), HitCondition: hitConditionArg.in(given),
		MaxHits: maxHitsArg.in(given), Stack: stackArg.in(given), SuspendAll: suspendArg.in(given) == "all",
		Limits:   capture.Limits{MaxDepth: ownDepthArg.in(given), MaxStrLen: ownStrLenArg.in(given), MaxCollSize: ownCollSizeArg.in(given)},
		SafeMode: ownSafeModeArg.in(given), StopWait: time.Duration(timeoutArg.in(given)) * time.Second,
		Engine: target.Engine(engineArg.in(given)),
		Guards: session.Guards{MaxRate: maxRateArg.in(given), Expires: time.Duration(expiresArg.in(given)) * time.Second, MaxLoad: maxLoadArg.in(given)},
	}
	if given.has(expiresArg) && spec.Expires == 0 {
		spec.Expires = session.Never
	}
	if given.has(exceptionArg) {
		spec.Place.Unhandled = unhandledArg.in(given)
		wanted := func(a arg[bool]) bool { return a.in(given) && (given.has(a) || !spec.Place.Unhandled) }
		spec.Place.Caught, spec.Place.Uncaught = wanted(caughtArg), wanted(uncaughtArg)
	}
	if modeArg.in(given) == "B" {
		spec.Stop = session.StopOnce
	}
	return spec
}

func setBreakpoint(_ context.Context, c *call) (reply, error) {
	b, err := c.member.SetBreakpoint(breakpointSpec(c.args))
	if err != nil {
		return reply{}, err
	}
	if !holdArg.in(c.args) {
		c.member.Go()
	}
	return plain(describeArmed(b)).warning(), nil
}

func describeArmed(b session.Breakpoint) fields {
	place, locations := b.Spec.Place, b.Binding.Locations
	mode, status, next := "A", "armed", "list_hits reads its hits"
	if b.Spec.Stop != session.StopNever {
		mode, next = "B", "resume waits for its stop"
	}
	if b.Binding.State != target.Bound {
		status = "armed_deferred"
	}
	body := fields{{"status", status}, {"mode", mode}, {"breakpointId", b.ID}}
	switch {
	case place.Exception != "":
		body = body.with("exceptionClass", cmp.Or(b.Binding.Class, place.Exception))
	case place.Field != "":
		body = body.with("resolvedClass", cmp.Or(b.Binding.Class, place.Class)).with("field", place.Field)
	default:
		onItsLine := slices.ContainsFunc(locations, func(at target.Location) bool { return at.Line == place.Line })
		if len(locations) > 0 && (place.Line == 0 || !onItsLine && !place.AtExit) {
			place.Line = locations[0].Line
		}
		body = body.withAny("resolvedClass", cmp.Or(b.Binding.Class, place.Class)).withAny("file", place.File).
			withAny("method", place.Method).withAny("line", place.Line).withIf(place.AtExit, "at", atExit).
			withIf(len(locations) > 1, "locations", describeLocations(place, locations))
	}
	return body.with("captures", append([]string{}, b.Spec.Captures...)).with("hitCount", b.Hits).
		withIf(mode == "B", "jvmSuspended", false).withAny("staleSource", b.Binding.Stale).and(describeEngine(b)).with("note", cmp.Or(b.Binding.Reason, next))
}

func describeEngine(b session.Breakpoint) fields {
	return fields{}.withAny("engine", b.Binding.Engine).withAny("engineReason", clip(b.Binding.EngineReason, longestNote))
}

func removeBreakpoint(_ context.Context, c *call) (reply, error) {
	id := breakpointIDArg.in(c.args)
	cleared, err := c.member.RemoveBreakpoint(target.BreakpointID(id))
	return plain(fields{{"status", "removed"}, {"breakpointId", id}, {"clearedHits", cleared}}), err
}
