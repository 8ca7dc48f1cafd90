package js

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// point is an armed breakpoint. The loop changes Breakpoint under nodeTarget.mu, and owns the rest.
type point struct {
	target.Breakpoint
	reading target.Reading
	// version counts the changes to both, from 1.
	version int
	// file is Place.File without links.
	file string
	// outcomes has what came of each script that holds the place, in the order of their loading.
	outcomes []outcome
	told     target.Binding
	// broken says that V8 has failed to compile its file.
	broken bool
}

// outcome is how a point is bound in one script. Without locations, reason says why not.
type outcome struct {
	script    *loaded
	locations []target.Location
	reason    string
	stale     bool
}

func checkPlace(place target.Place) error {
	switch {
	case place.Field != "":
		return nodeRuntime.Lacks("watching a field", "set a capture point on the lines that assign it")
	case place.Exception == "" && place.File == "" && place.Method == "":
		return nodeRuntime.Lacks("a line of a class", "give the file and the line")
	}
	return nil
}

// Arm is part of target.Target.
func (t *nodeTarget) Arm(ctx context.Context, breakpoint target.Breakpoint) (target.Binding, error) {
	if err := checkPlace(breakpoint.Place); err != nil {
		return target.Binding{}, err
	}
	return t.changePoint(ctx, breakpoint.ID, func(ctx context.Context) (*point, error) {
		p := &point{Breakpoint: breakpoint, file: breakpoint.Place.File}
		if filepath.IsAbs(p.file) {
			p.file = source.Real(p.file)
		}
		t.bindUnseen(ctx)
		t.update(p, breakpoint)
		err := t.adjust(ctx)
		for _, s := range t.allScripts() {
			if err == nil {
				err = t.bindScript(ctx, p, s)
			}
		}
		if err != nil {
			t.note("take back a breakpoint", t.disarm(ctx, p.ID))
		}
		return p, err
	})
}

// Rearm is part of target.Target.
func (t *nodeTarget) Rearm(ctx context.Context, breakpoint target.Breakpoint) (target.Binding, error) {
	return t.changePoint(ctx, breakpoint.ID, func(ctx context.Context) (p *point, err error) {
		if p = t.points[breakpoint.ID]; p == nil {
			return nil, unknownBreakpoint(breakpoint.ID)
		}
		t.update(p, breakpoint)
		for _, r := range t.installedRealms() {
			if r.defined[p] == 0 {
				continue
			}
			if failure := r.define(ctx, p); !r.guest {
				err = errors.Join(err, failure)
			}
		}
		return p, err
	})
}

func (t *nodeTarget) update(p *point, breakpoint target.Breakpoint) {
	if reading, wanted := t.observer.Reading(p.ID); wanted {
		p.reading = reading
	}
	p.version++
	t.mu.Lock()
	defer t.mu.Unlock()
	p.Breakpoint, t.points[p.ID] = breakpoint, p
}

// changePoint does not wait for a program that is busy. The Observer then hears later what came of the change.
func (t *nodeTarget) changePoint(ctx context.Context, id target.BreakpointID, change func(context.Context) (*point, error)) (target.Binding, error) {
	var late target.Binding
	binding, err := inLoop(ctx, t, func(ctx context.Context) (target.Binding, error) {
		p, err := change(ctx)
		if err != nil {
			late = target.Binding{State: target.Unbindable, Reason: err.Error()}
			return late, err
		}
		p.told = t.bindingOf(p)
		late = p.told
		return late, nil
	})
	if errors.Is(err, errBusy) || err != nil && ctx.Err() != nil {
		t.later(func(context.Context) { t.observer.Rebound(id, late) })
		return target.Binding{Reason: errBusy.Error() + ", and the breakpoint is set when that returns"}, nil
	}
	return binding, err
}

// Explain is part of target.Target.
func (t *nodeTarget) Explain(ctx context.Context, id target.BreakpointID) (target.Binding, error) {
	return inLoop(ctx, t, func(context.Context) (target.Binding, error) {
		if p := t.points[id]; p != nil {
			return t.bindingOf(p), nil
		}
		return target.Binding{}, unknownBreakpoint(id)
	})
}

// Disarm is part of target.Target.
func (t *nodeTarget) Disarm(ctx context.Context, id target.BreakpointID) error {
	if err := t.do(ctx, func(ctx context.Context) error { return t.disarm(ctx, id) }); !errors.Is(err, errBusy) && !errors.Is(err, target.ErrGone) {
		return err
	}
	return nil
}

func (t *nodeTarget) disarm(ctx context.Context, id target.BreakpointID) (failure error) {
	p := t.points[id]
	if p == nil {
		return nil
	}
	for _, r := range t.installedRealms() {
		if r.defined[p] == 0 {
			continue
		}
		delete(r.defined, p)
		if err := r.remote.Remove(ctx, id); !r.guest {
			failure = errors.Join(failure, err)
		}
	}
	t.uproot(ctx, func(s *site) bool { return s.point == p })
	t.mu.Lock()
	delete(t.points, id)
	t.mu.Unlock()
	return errors.Join(failure, t.adjust(ctx))
}

// adjust has V8 pause wherever the points need it to.
func (t *nodeTarget) adjust(ctx context.Context) error {
	if t.step == nil {
		t.note("set the scripts that V8 skips", t.skip(ctx, target.DefaultStepFilter()))
	}
	return errors.Join(t.adjustGates(ctx), t.adjustExceptions(ctx))
}

// pointsWhere lists them in the order of their ids.
func (t *nodeTarget) pointsWhere(wanted func(*point) bool) []*point {
	found := slices.DeleteFunc(slices.Collect(maps.Values(t.points)), func(p *point) bool { return !wanted(p) })
	slices.SortFunc(found, func(a, b *point) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return found
}

func (p *point) inCode() bool { return p.Place.Exception == "" }

// tell reports a binding that has changed.
func (t *nodeTarget) tell(p *point) {
	if binding := t.bindingOf(p); !reflect.DeepEqual(binding, p.told) {
		p.told = binding
		t.observer.Rebound(p.ID, binding)
	}
}

func (t *nodeTarget) bindingOf(p *point) (binding target.Binding) {
	if !p.inCode() {
		return target.Binding{State: target.Bound, Engine: target.EngineInline}
	}
	for _, outcome := range p.outcomes {
		if len(outcome.locations) == 0 && binding.State != target.Bound {
			binding = target.Binding{State: target.Unbindable, Reason: outcome.reason, Stale: outcome.stale}
		}
		for _, at := range outcome.locations {
			if !slices.Contains(binding.Locations, at) {
				binding.Locations = append(binding.Locations, at)
			}
			binding.State, binding.Engine, binding.Reason, binding.Stale = target.Bound, target.EngineInline, outcome.reason, outcome.stale
		}
	}
	if binding.Stale {
		binding.Reason = staleReason
	}
	if binding.State == target.Pending {
		binding.Reason = t.whyPending(p)
	}
	return binding
}

func (t *nodeTarget) whyPending(p *point) string {
	switch {
	case p.file == "":
		return fmt.Sprintf("no function %.80q has been loaded yet, outside node_modules", p.Place.Method)
	case p.broken:
		return filepath.Base(p.file) + " could not be compiled; the program's output has the syntax error"
	case filepath.IsAbs(p.file) && !isFile(p.file):
		return "there is no file " + p.file
	}
	name := filepath.Base(p.file)
	for _, s := range t.allScripts() {
		if !s.isOwn() || moduleName(withoutQuery(s.URL)) != moduleName(name) {
			continue
		}
		other := t.placeInScript(s, s.at(0, 0)).source
		switch maps := t.mapOf(s); {
		case s.mapFailure != nil:
			return fmt.Sprintf("%s has not been loaded; %s has, whose source map cannot be read: %v", name, other, s.mapFailure)
		case maps == nil && filepath.Ext(other) != filepath.Ext(name):
			return fmt.Sprintf("%s has not been loaded; %s has, which has no source map. If that is built from it, turn on sourceMap and build again", name, other)
		case maps == nil:
			return fmt.Sprintf("this %s has not been loaded yet; %s has", name, other)
		}
	}
	return name + " has not been loaded yet"
}
