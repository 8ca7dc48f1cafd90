package frontend

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxVersions is how many patched scripts of one point may be on their way to a page.
const maxVersions = 64

// point is an armed breakpoint, under gateway.mu.
type point struct {
	target.Breakpoint
	// late says that a page was there before it.
	late bool
	// behind has the ids of the pages that were there before it, and have run no script with its probes since.
	behind map[string]bool
	// served has the scripts with its probes that no page has yet run, and loaded the latest that one has.
	served []version
	loaded *version
	// refusal is why the latest script with its file got no probe.
	refusal string
	told    target.Binding
}

// version is a script as it was patched once.
type version struct {
	patch.Outcome
	address string
}

func checkPlace(place target.Place) error {
	switch {
	case place.Field != "":
		return webRuntime.Lacks("watching a field", "set a capture point on the lines that assign it")
	case place.Exception != "" && place.Caught:
		return webRuntime.Lacks("seeing caught exceptions", "ask for uncaught ones only, or set a capture point in the catch block")
	case place.Exception != "":
		return nil
	case place.AtExit:
		return webRuntime.Lacks("a function's exit", "trace its lines, which shows what it returns")
	case place.File == "" || place.Line == 0:
		return webRuntime.Lacks("a place by its class or function", "give the file and the line")
	}
	return nil
}

// Arm is part of target.Target.
func (g *gateway) Arm(_ context.Context, b target.Breakpoint) (target.Binding, error) {
	if err := checkPlace(b.Place); err != nil {
		return target.Binding{}, err
	}
	if filepath.IsAbs(b.Place.File) {
		b.Place.File = source.Real(b.Place.File)
		g.files.name(b.Place.File)
	}
	reading, _ := g.observer.Reading(b.ID)
	g.arming.Lock()
	defer g.arming.Unlock()
	if b.Stops {
		g.patcher.Remove(b.ID)
	} else if err := g.patcher.Set(b, reading); err != nil {
		return target.Binding{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.points[b.ID]
	if p == nil || p.Stops != b.Stops || p.Place != b.Place || p.Condition != b.Condition || !slices.Equal(p.Captures, b.Captures) {
		p = &point{late: g.loads > 0, behind: map[string]bool{}}
		for id := range g.pages {
			p.behind[id] = true
		}
		g.points[b.ID] = p
	}
	p.Breakpoint = b
	p.told = g.bindingOf(p)
	return p.told, nil
}

// Rearm is part of target.Target.
func (g *gateway) Rearm(ctx context.Context, b target.Breakpoint) (target.Binding, error) {
	return g.Arm(ctx, b)
}

// Explain is part of target.Target.
func (g *gateway) Explain(_ context.Context, id target.BreakpointID) (target.Binding, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p := g.points[id]; p != nil {
		return g.bindingOf(p), nil
	}
	return target.Binding{}, fmt.Errorf("%s is not armed", id)
}

// Disarm is part of target.Target.
func (g *gateway) Disarm(ctx context.Context, id target.BreakpointID) error {
	_ = g.Flush(ctx)
	g.arming.Lock()
	defer g.arming.Unlock()
	g.patcher.Remove(id)
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.points, id)
	return nil
}

// CodeLines is part of target.Target. It knows only the scripts that have been served.
func (g *gateway) CodeLines(_ context.Context, file string, from, to int) ([]int, error) {
	return g.patcher.CodeLines(source.Real(file), from, to), nil
}

// tell makes a change under mu, and then reports the bindings that differ, and the batch that the change gives.
func (g *gateway) tell(change func() target.Batch) {
	g.telling.Lock()
	defer g.telling.Unlock()
	rebound := map[target.BreakpointID]target.Binding{}
	batch := func() (batch target.Batch) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.gone {
			return batch
		}
		batch = change()
		for id, p := range g.points {
			if now := g.bindingOf(p); !reflect.DeepEqual(now, p.told) {
				p.told, rebound[id] = now, now
			}
		}
		return batch
	}()
	for id, binding := range rebound {
		g.observer.Rebound(id, binding)
	}
	if len(batch.Entries) > 0 {
		g.observer.Drained(batch)
	}
}

// The methods below need mu.

func (p *point) wasServed(address string, outcome patch.Outcome) {
	if outcome.Script != "" {
		p.served = slices.DeleteFunc(p.served, func(v version) bool { return v.Script == outcome.Script })
		p.served, p.refusal = append(p.served[max(0, len(p.served)+1-maxVersions):], version{outcome, address}), ""
		return
	}
	p.served, p.refusal = slices.DeleteFunc(p.served, func(v version) bool { return v.address == address }), outcome.Reason
	if p.loaded != nil && p.loaded.address == address {
		p.loaded = nil
	}
}

func (p *point) wasLoaded(report *patch.Report) {
	p.served = slices.DeleteFunc(p.served, func(v version) bool {
		ran := slices.Contains(report.Loaded, v.Script)
		if ran {
			p.loaded = &v
		}
		return ran
	})
	if report.Worker || p.loaded != nil && slices.Contains(report.Loaded, p.loaded.Script) {
		delete(p.behind, report.Page)
	}
}

// pageBehind names an open page in which a point that is bound elsewhere would be missed.
func (g *gateway) pageBehind(p *point) string {
	var oldest *page
	for id := range p.behind {
		if open := g.pages[id]; open != nil && open.openUntil.After(time.Now()) && (oldest == nil || open.thread.ID < oldest.thread.ID) {
			oldest = open
		}
	}
	if oldest == nil {
		return ""
	}
	return oldest.thread.Name + " was loaded before it was set, and needs a reload"
}

func (g *gateway) bindingOf(p *point) target.Binding {
	file, down := filepath.Base(p.Place.File), g.proxy.Troubles().Down
	switch {
	case p.Stops:
		return target.Binding{State: target.Unbindable, Reason: webRuntime.Lacks("stopping", insteadOfStops).Error()}
	case p.Place.Exception != "" && g.loads > 0:
		return target.Binding{State: target.Bound, Engine: target.EngineInline}
	case p.loaded != nil:
		why := sentences(p.loaded.Reason, p.refusal, g.pageBehind(p))
		return target.Binding{State: target.Bound, Engine: target.EngineInline, Locations: p.loaded.Locations, Reason: why}
	case len(p.served) > 0:
		why := cmp.Or(g.hazards.policy, "reload the page, and see whether the browser's console has an error")
		return target.Binding{Reason: fmt.Sprintf("%s was served with its probes, but no page has reported running it; %s", file, why)}
	case p.refusal != "":
		return target.Binding{State: target.Unbindable, Reason: p.refusal}
	case down != "":
		return target.Binding{Reason: down + "; start it, and reload the page"}
	case g.loads == 0:
		return target.Binding{Reason: "no page has come through the proxy yet; open its address in a browser"}
	case p.late:
		return target.Binding{Reason: sentences("it was set after the page had loaded; reload the page, and go to where it loads "+file, g.hazards.bypass())}
	}
	return target.Binding{Reason: sentences(fmt.Sprintf("no script that a page has loaded holds %s; go to the part of the page that uses it, "+
		"and if it is compiled or bundled, turn on source maps", file), g.hazards.bypass())}
}
