package probe

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/probe/program"
	"github.com/tandem-debug/tandem/internal/jvm/probe/rewrite"
	"github.com/tandem-debug/tandem/internal/target"
)

// Point is one breakpoint, as the inline engine sees it.
type Point struct {
	// Tracer is set for a range, before it is placed.
	Tracer Tracer

	manager      *Manager
	id           target.BreakpointID
	hitCondition capture.HitCondition
	changed      func()

	// Guarded by Manager.mu.
	spec   target.Breakpoint
	probes map[*bind.Placement]*probe
	drops  int // of its site, when probes was last rid of them
	// refusal says why none of its placements is inline, whichever are still to come.
	refusal string
	counter *agent.Point // nil until it has had a probe
	// outside is what the stop engine has counted before that.
	outside           struct{ matches, hits int }
	inline, escalated int64 // passes

	// These are used only by deliver.
	lastPick     int64
	droppedEarly int64 // drops that were placed before they were counted
}

// probe is what has been decided for one placement.
type probe struct {
	*bind.Placement
	point    *Point
	inserted rewrite.Site
	site     *agent.Site
	program  atomic.Pointer[program.Program]

	// Guarded by Manager.mu. A probe that is neither on nor has a reason is still being placed, or has no placement any more.
	on  bool
	why string
}

// Add makes a point. changed is called when its Engine changes other than by Place, Update or Remove.
func (m *Manager) Add(spec target.Breakpoint, changed func()) *Point {
	p := &Point{
		manager: m, id: spec.ID, hitCondition: spec.HitCondition, changed: changed,
		spec: spec, probes: map[*bind.Placement]*probe{}, refusal: whyNotInline(spec),
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.points[p] = true
	return p
}

// MayInline says that the point's new requests should be left muted for Place. A thread that they stopped would be
// in the method, which could then not be changed.
func (p *Point) MayInline() bool {
	p.manager.mu.Lock()
	defer p.manager.mu.Unlock()
	return p.mayInline()
}

func (p *Point) mayInline() bool {
	return p.spec.Engine.MayInline() && p.refusal == "" && p.manager.points[p] && !p.manager.closed
}

// Engine adds the engine to a binding.
func (p *Point) Engine(binding target.Binding) target.Binding {
	if binding.State != target.Bound {
		return binding
	}
	p.manager.mu.Lock()
	defer p.manager.mu.Unlock()
	binding.Engine = target.EngineStop
	if !p.spec.Engine.MayInline() {
		return binding
	}
	var reasons []string
	for _, probe := range p.probes {
		if probe.on {
			binding.Engine = target.EngineInline
		} else if probe.why != "" {
			reasons = append(reasons, probe.why)
		}
	}
	if binding.EngineReason = p.refusal; p.refusal == "" && len(reasons) > 0 {
		binding.EngineReason = slices.Min(reasons)
	}
	return binding
}

// Update takes up a change in the point's Engine, Stops or Reading.
func (p *Point) Update(r *mirror.Reader, spec target.Breakpoint, site *bind.Site) {
	m, why := p.manager, whyNotInline(spec)
	m.mu.Lock()
	newlyAllowed := spec.Engine.MayInline() && !p.spec.Engine.MayInline()
	if newlyAllowed {
		clear(p.probes)
	}
	if p.spec = spec; newlyAllowed || p.refusal == "" {
		p.refusal = why
	}
	m.mu.Unlock()
	m.recompile(p)
	m.awaitWrites(r)
	if !p.MayInline() {
		m.handBack(r, p.liveProbes(), why)
	} else if newlyAllowed {
		m.Place(r, []Bound{{p, site}}, Occasion{})
	}
}

// Remove reports the point's last hits, and restores its classes where that can be done now.
func (p *Point) Remove(r *mirror.Reader) {
	m := p.manager
	m.mu.Lock()
	delete(m.points, p)
	m.mu.Unlock()
	live := p.liveProbes()
	m.retire(live)
	m.dropEscalations(func(e *Escalation) bool { return e.probe.point == p })
	m.mu.Lock()
	if p.counter != nil {
		p.counter.Free()
		p.counter = nil
	}
	m.mu.Unlock()
	if len(live) > 0 {
		m.restore(r)
	}
}

func (p *Point) liveProbes() []*probe {
	return p.manager.liveProbes(func(probe *probe) bool { return probe.point == p })
}

// liveProbes returns the wanted ones of the probes that are on.
func (m *Manager) liveProbes(wanted func(*probe) bool) (live []*probe) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.classes {
		for _, probe := range in.probes {
			if probe.on && wanted(probe) {
				live = append(live, probe)
			}
		}
	}
	return live
}

func requestsOf(probes []*probe) []*events.Request {
	requests := make([]*events.Request, len(probes))
	for i, probe := range probes {
		requests[i] = probe.Request
	}
	return requests
}

func pointsOf(probes []*probe) []*Point {
	points := map[*Point]bool{}
	for _, probe := range probes {
		points[probe.point] = true
	}
	return slices.Collect(maps.Keys(points))
}
