package js

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/preload"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/target"
)

// returnedGroup keeps the result of the function that a step leaves.
const returnedGroup = "tandem-returned"

const (
	maxNet = 32
	// runtimeMoves is how far a step follows the runtime's code in search of a call to the user's.
	runtimeMoves = 150
)

// V8's ways to go on.
const (
	resume   = "Debugger.resume"
	stepOver = "Debugger.stepOver"
	stepInto = "Debugger.stepInto"
	stepOut  = "Debugger.stepOut"
)

// stepping is a step in flight. V8 steps by statement and forgets a step at any pause, so one step of a user, which goes
// by line, takes several.
type stepping struct {
	target.Step
	// depth counts the frames on the stack, function is that of the top one, and from is where it stood.
	depth    int
	function cdp.Location
	from     origin
	callers  []cdp.CallFrame
	// passed are the locations of the line that it has come by. A loop within the line ends the step.
	passed []cdp.Location
	// climbing says that it is on the way back to its frame.
	climbing bool
	// returns are the sites at which a step out sees the result.
	returns []*site
	// net are sites in the frame that it climbs to. V8 loses a step out of a return within try and finally.
	net []*site
	// inRuntime counts its moves in code that V8 should have skipped, as Node.js 20 does not in its snapshot.
	inRuntime    int
	returned     json.RawMessage
	returnedFrom string
	secretReturn bool
}

func (s *stepping) reason() target.Reason {
	if s.Kind == target.StepRestart {
		return target.ReasonRestart
	}
	return target.ReasonStep
}

// CheckStep is part of target.Halt.
func (h *halt) CheckStep(ctx context.Context, step target.Step) error {
	switch {
	case step.Call != 0:
		_, err := h.Calls(ctx, onlyThread)
		return err
	case step.Kind == target.StepRestart && (h.unwound != nil || step.From.Depth >= len(h.frames) || !h.frames[step.From.Depth].Restartable):
		return errors.New("V8 cannot run this frame again: it, or one above it, is async, a generator, or called by native code")
	}
	return nil
}

// Step is part of target.Halt.
func (h *halt) Step(ctx context.Context, wanted target.Step) error {
	t := h.target
	return t.do(ctx, func(ctx context.Context) error {
		if h.pause.over.Load() {
			return target.ErrResumed
		}
		top := h.pause.Frames[0]
		s := t.script(top.Location.Script)
		if s.isOurs() {
			wanted.Kind = target.StepInto
		}
		t.step = &stepping{Step: wanted, depth: len(h.pause.Frames), function: top.Start, from: t.originOf(ctx, top), callers: h.pause.Frames[1:]}
		t.note("set the scripts that a step skips", t.skip(ctx, wanted.Filter))
		switch {
		case wanted.Kind == target.StepRestart:
			h.end(ctx, "Debugger.restartFrame", cdp.Params{"callFrameId": h.frames[wanted.From.Depth].ID, "mode": "StepInto"})
			return nil
		case wanted.Kind == target.StepOut && top.Return == nil:
			t.watchReturns(ctx, s, top.Location)
		}
		h.release(ctx)
		t.noteReturn(ctx, h.pause)
		t.step.passed = []cdp.Location{top.Location}
		t.goOn(h.pause, t.firstMove(ctx, h.pause), nil)
		return nil
	})
}

func (t *nodeTarget) firstMove(ctx context.Context, p *pause) string {
	switch t.step.Kind {
	case target.StepInto:
		return stepInto
	case target.StepOut:
		return t.climb(ctx, p)
	}
	return stepOver
}

// climb leaves the top frame. V8 drops a step out of the last frame that it would stop in, but not a step over its return.
func (t *nodeTarget) climb(ctx context.Context, p *pause) string {
	s := t.step
	if s.climbing = true; s.net == nil {
		below := p.Frames[min(len(p.Frames), max(1, len(p.Frames)-s.depth)):]
		if s.Kind == target.StepOut {
			below = s.callers
		}
		if at := slices.IndexFunc(below, func(f cdp.CallFrame) bool { return !t.skips(t.script(f.Location.Script)) }); at >= 0 {
			t.spreadNet(ctx, below[at].Location)
		}
	}
	if p.Frames[0].Return != nil {
		return stepOver
	}
	return stepOut
}

// spreadNet catches a frame at the places that follow its call.
func (t *nodeTarget) spreadNet(ctx context.Context, call cdp.Location) {
	s := t.script(call.Script)
	t.step.net = []*site{}
	locations, _ := t.conn.FunctionLocations(ctx, call) // without them there is only V8's step
	for _, at := range locations[:min(len(locations), maxNet)] {
		if at.Location != call {
			knot := &site{script: s}
			t.note("catch a step", t.plant(ctx, knot, at.Location))
			t.step.net = append(t.step.net, knot)
		}
	}
}

// throughRuntime is the next move in code that is to be skipped.
func (t *nodeTarget) throughRuntime(ctx context.Context, p *pause) string {
	s := t.step
	s.inRuntime++
	called := slices.ContainsFunc(p.Frames, func(f cdp.CallFrame) bool { return !t.skips(t.script(f.Location.Script)) })
	switch {
	case called && (s.Kind != target.StepInto || s.inRuntime > runtimeMoves):
		return t.climb(ctx, p)
	case s.inRuntime <= runtimeMoves*4:
		return stepInto
	}
	t.endStep(ctx)
	t.observer.StepAbandoned(onlyThread)
	return resume
}

func (t *nodeTarget) watchReturns(ctx context.Context, s *loaded, inside cdp.Location) {
	returns, _, _ := t.findReturns(ctx, s, []cdp.BreakLocation{{Location: inside}}) // a module has none
	for _, at := range returns {
		watch := &site{script: s}
		t.note("watch for a result", t.plant(ctx, watch, at.Location))
		t.step.returns = append(t.step.returns, watch)
	}
}

// noteReturn keeps the result, if the step's frame is about to return.
func (t *nodeTarget) noteReturn(ctx context.Context, p *pause) {
	if s, top := t.step, p.Frames[0]; top.Return != nil && top.Start == s.function && len(p.Frames) == s.depth {
		if name := t.locateFrame(ctx, top).Method; name != topLevel {
			s.returned, s.returnedFrom, s.secretReturn = t.keep(ctx, t.resultOf(ctx, top), returnedGroup), name, t.returnsSecret(ctx, top)
		}
		t.uproot(ctx, func(other *site) bool { return slices.Contains(s.returns, other) })
	}
}

// continuation says how to go on from a pause at which no breakpoint stops, or "" if the step ends there.
func (t *nodeTarget) continuation(ctx context.Context, p *pause) string {
	s := t.step
	if s == nil {
		return resume
	}
	if s.Kind == target.StepRestart {
		return ""
	}
	top, depth := p.Frames[0], len(p.Frames)
	interrupted := len(p.Breakpoints) > 0 || p.isException() || p.forBinding
	onStack := depth >= s.depth && p.Frames[depth-s.depth].Start == s.function
	if interrupted && !onStack && top.Start == s.function { // it has come back from an await
		s.depth, onStack = depth, true
	}
	t.noteReturn(ctx, p)
	move := stepOver
	if s.Kind == target.StepInto {
		move = stepInto
	}
	switch {
	case p.isException() && (s.Kind != target.StepOut && depth == s.depth || s.Kind == target.StepInto):
		return move
	case (interrupted || s.climbing) && onStack && (s.Kind == target.StepOut || s.Kind == target.StepOver && depth > s.depth):
		return t.climb(ctx, p)
	case interrupted && !onStack && s.Kind != target.StepInto && !s.climbing && s.returned == nil && !t.isCaller(p):
		return resume // other code runs while the step's function awaits
	}
	script := t.script(top.Location.Script)
	at := t.originOf(ctx, top)
	if t.skips(script) {
		return t.throughRuntime(ctx, p)
	}
	if at.madeUp || top.Return != nil && t.endsModule(ctx, script, top.Location) {
		return move
	}
	if depth > s.depth && s.filters(t.locateFrame(ctx, top)) {
		return stepOut
	}
	if s.climbing = false; s.Kind != target.StepOut && onStack && depth == s.depth && at == s.from && !slices.Contains(s.passed[1:], top.Location) &&
		(top.Location != s.passed[0] || interrupted) {
		s.passed = append(s.passed, top.Location)
		return move
	}
	return ""
}

// isCaller reports whether a pause is in a frame that was below the step's.
func (t *nodeTarget) isCaller(p *pause) bool {
	callers := t.step.callers
	return len(p.Frames) <= len(callers) && callers[len(callers)-len(p.Frames)].Start == p.Frames[0].Start
}

// filters applies the filter's names to a location's class and source. V8 applies its groups.
func (s *stepping) filters(at target.Location) bool {
	matches := func(pattern string) bool {
		return slices.ContainsFunc([]string{at.Class, at.Source}, func(name string) bool {
			prefix, openEnd := strings.CutSuffix(pattern, "*")
			suffix, openStart := strings.CutPrefix(pattern, "*")
			return name == pattern || openEnd && strings.HasPrefix(name, prefix) || openStart && strings.HasSuffix(name, suffix)
		})
	}
	return !slices.ContainsFunc(s.Filter.Allow, matches) && (slices.ContainsFunc(s.Filter.Skip, matches) || s.Filter.Constructors && at.Method == "constructor")
}

func (t *nodeTarget) skips(s *loaded) bool {
	return slices.ContainsFunc(t.skipped, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(s.URL) })
}

// skip has V8 step through the filter's groups, and through our code.
func (t *nodeTarget) skip(ctx context.Context, filter target.StepFilter) error {
	patterns := []string{"^" + probe.ConditionURL + "$", "^" + probe.URL + "$", regexp.QuoteMeta(preload.Script) + "$"}
	// V8 does not pause at an exception that a skipped script throws, and a range must hear of it.
	if slices.Contains(filter.Skip, target.SkipRuntime) && (t.step != nil || !t.tracing()) {
		patterns = append(patterns, "^node:")
	}
	if slices.Contains(filter.Skip, target.SkipLibraries) {
		patterns = append(patterns, `[/\\]node_modules[/\\]`)
	}
	if slices.Equal(patterns, t.skipped) {
		return nil
	}
	t.skipped = patterns
	return t.conn.Call(ctx, "Debugger.setBlackboxPatterns", cdp.Params{"patterns": patterns}, nil)
}

func (t *nodeTarget) endStep(ctx context.Context) {
	if s := t.step; s != nil {
		t.step = nil
		t.uproot(ctx, func(other *site) bool { return slices.Contains(s.returns, other) || slices.Contains(s.net, other) })
		t.note("reset the scripts that a step skips", t.skip(ctx, target.DefaultStepFilter()))
	}
}

// CancelStep is part of target.Target. The pause that V8 may still make is let go.
func (t *nodeTarget) CancelStep(context.Context, target.ThreadID) error {
	t.later(t.endStep)
	return nil
}
