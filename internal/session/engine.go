package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// A breakpoint is costly once it has held threads for costlyAfter in all, over costlyPasses passes or more.
const (
	costlyAfter  = 500 * time.Millisecond
	costlyPasses = 20
)

// arming is what a target was told of a breakpoint, as far as that can change.
type arming struct {
	engine  target.Engine
	why     string
	stops   bool
	reading target.Reading
}

// The methods below need session.mu.

// askedEngine is empty when nobody has chosen one.
func (b *breakpoint) askedEngine() target.Engine {
	return cmp.Or(b.spec.Engine, b.owner.client.Settings().Engine, b.owner.session.run.engine)
}

// engine returns the engine that a target is given, and why if that is stop though nobody asked for it.
func (b *breakpoint) engine(t *liveTarget) (engine target.Engine, why string) {
	asked, counts := b.askedEngine(), b.hitCondition != capture.HitCondition{}
	engine = cmp.Or(asked, b.owner.session.registry.Engine)
	switch {
	case !t.run.runtime.TwoEngines:
		return target.EngineInline, ""
	case b.entry || !engine.MayInline():
		return target.EngineStop, ""
	case b.owner.level() == capture.Safe:
		why = "nothing is put into the program, since " + b.owner.whySafe()
	case b.spec.SafeMode:
		why = "nothing is put into the program, since this breakpoint has safe_mode"
	case asked == "" && t.run.servesOthers():
		why = "an attached program or a service is changed only on request, with engine auto"
	case counts && (t.run.listener != nil || t.run.shape != target.Direct):
		why = "its hit condition counts the passes of all the run's programs together"
	case counts && b.matches > 0 && !b.mayBeInline(t):
		why = "its hit condition has begun to count; set it again to have it inline"
	default:
		return engine, ""
	}
	return target.EngineStop, why
}

func (b *breakpoint) mayBeInline(t *liveTarget) bool {
	return b.armedIn[t] != nil && b.armedIn[t].engine.MayInline()
}

func (b *breakpoint) arming(t *liveTarget) arming {
	engine, why := b.engine(t)
	if !engine.MayInline() {
		return arming{engine: engine, why: why}
	}
	return arming{engine: engine, stops: b.willStop(), reading: b.reading()}
}

func (b *breakpoint) forTarget(t *liveTarget, a arming) target.Breakpoint {
	declared := target.Breakpoint{
		ID: b.id, Place: b.spec.Place, Condition: b.spec.Condition, Captures: b.spec.Captures,
		Stack: b.spec.Stack, SuspendAll: b.spec.SuspendAll,
		Engine: a.engine, HitCondition: b.hitCondition, MaxHits: b.spec.MaxHits, MaxRate: b.spec.MaxRate, Stops: a.stops,
		Waits: b.spec.Place.EndLine > 0 && !b.owner.session.run.servesOthers(),
	}
	if b.numberedHere(t) {
		declared.HitCondition, declared.MaxHits, declared.MaxRate = capture.HitCondition{}, 0, 0
	}
	return declared
}

// numberedHere reports a hit condition that the target's probes leave to the session.
func (b *breakpoint) numberedHere(t *liveTarget) bool {
	return !t.run.runtime.TwoEngines && b.hitCondition != capture.HitCondition{}
}

func (b *breakpoint) fellBack(binding target.Binding) bool {
	return binding.State == target.Bound && b.askedEngine() == target.EngineInline &&
		(binding.Engine != target.EngineInline || binding.EngineReason != "")
}

func (s *Session) sayIfFellBack(b *breakpoint) {
	binding := b.binding()
	if b.saidFellBack || !b.fellBack(binding) {
		return
	}
	b.saidFellBack = true
	where := ""
	if binding.Engine == target.EngineInline {
		where = " everywhere"
	}
	s.advise(b, fmt.Sprintf("is NOT inline%s, and holds its thread at each pass: %s", where, binding.EngineReason))
}

func (s *Session) sayIfCostly(b *breakpoint) {
	if b.saidCostly || b.heldFor < costlyAfter || b.passes < costlyPasses || !s.run.servesOthers() || !s.run.runtime.TwoEngines {
		return
	}
	place := b.spec.Place
	if b.askedEngine() != "" || b.owner.level() == capture.Safe || b.spec.SafeMode || place.Exception != "" || place.Field != "" {
		return
	}
	b.saidCostly = true
	s.advise(b, fmt.Sprintf(`has held the program's threads for %s in %d passes. With engine "auto" it would cost far less, `+
		"by changing the class in the running program until the breakpoint is removed", b.heldFor.Round(time.Millisecond), b.passes))
}

func (s *Session) advise(b *breakpoint, note string) {
	b.owner.notify("%s %s", b.id, note)
	s.publish(Event{Kind: Advised, Breakpoint: new(b.view(false)), Note: note})
}
