package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/python/probe"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// point is a breakpoint with where it is. It does not change once it is in the debuggee's map.
type point struct {
	target.Breakpoint
	site
}

func (t *debuggee) point(id target.BreakpointID) *point {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.points[id]
}

func (t *debuggee) keep(id target.BreakpointID, p *point) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.points[id] = p; p == nil {
		delete(t.points, id)
	}
}

// Captures is part of record.Context.
func (t *debuggee) Captures(id target.BreakpointID) ([]string, bool) {
	if p := t.point(id); p != nil {
		return p.Captures, true
	}
	return nil, false
}

// Arm is part of target.Target.
func (t *debuggee) Arm(ctx context.Context, bp target.Breakpoint) (target.Binding, error) {
	t.arming.Lock()
	defer t.arming.Unlock()
	at, err := t.place(ctx, bp.Place)
	if err != nil {
		return target.Binding{}, err
	}
	p := &point{bp, at}
	t.keep(bp.ID, p)
	if err = t.tell(ctx, p); err == nil {
		err = t.setLines(ctx, at)
	}
	if err != nil {
		_ = t.disarm(ctx, p)
		return target.Binding{}, err
	}
	if why, copied := t.whyUnused(ctx, at); copied {
		at.binding.Reason = why
	}
	return t.qualified(at.binding), nil
}

// Rearm is part of target.Target.
func (t *debuggee) Rearm(ctx context.Context, bp target.Breakpoint) (target.Binding, error) {
	t.arming.Lock()
	defer t.arming.Unlock()
	old := t.point(bp.ID)
	if old == nil {
		return target.Binding{}, fmt.Errorf("%s is not armed", bp.ID)
	}
	p := &point{bp, old.site}
	t.keep(bp.ID, p)
	return t.qualified(p.binding), t.tell(ctx, p)
}

// tell gives the probe a breakpoint as it is to be read now.
func (t *debuggee) tell(ctx context.Context, p *point) error {
	reading, wanted := t.observer.Reading(p.ID)
	if !wanted || p.binding.State != target.Bound {
		return nil
	}
	return t.probe.Arm(ctx, p.Breakpoint, reading)
}

// setLines gives each line of a site the condition that serves all the breakpoints there.
func (t *debuggee) setLines(ctx context.Context, at site) error {
	if len(at.lines) == 0 {
		return nil
	}
	conditions := map[int]string{}
	t.mu.Lock()
	for _, line := range at.lines {
		var ids []target.BreakpointID
		for id, p := range t.points {
			if p.path == at.path && slices.Contains(p.lines, line) {
				ids = append(ids, id)
			}
		}
		if conditions[line] = ""; len(ids) > 0 {
			slices.SortFunc(ids, oldestFirst)
			conditions[line] = probe.Condition(ids...)
		}
	}
	t.mu.Unlock()
	return t.control.SetLines(ctx, at.path, conditions)
}

func oldestFirst(a, b target.BreakpointID) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Disarm is part of target.Target.
func (t *debuggee) Disarm(ctx context.Context, id target.BreakpointID) error {
	t.arming.Lock()
	defer t.arming.Unlock()
	if p := t.point(id); p != nil {
		return t.disarm(ctx, p)
	}
	return nil
}

func (t *debuggee) disarm(ctx context.Context, p *point) error {
	err := t.probe.Disarm(ctx, p.ID) // its last records need the point
	t.keep(p.ID, nil)
	return errors.Join(err, t.setLines(ctx, p.site))
}

// Explain is part of target.Target. A breakpoint is set before its file is loaded, so it may be in one that never is.
func (t *debuggee) Explain(ctx context.Context, id target.BreakpointID) (target.Binding, error) {
	p := t.point(id)
	if p == nil {
		return target.Binding{}, fmt.Errorf("%s is not armed", id)
	}
	binding := p.binding
	if why, _ := t.whyUnused(ctx, p.site); why != "" {
		binding.Reason = why
	}
	return t.qualified(binding), nil
}

// noteUntraced tells the owners of all breakpoints about the first thread that no longer comes to them.
func (t *debuggee) noteUntraced(thread string) {
	t.mu.Lock()
	if t.untraced != "" {
		t.mu.Unlock()
		return
	}
	t.untraced = fmt.Sprintf("hits may be missing: the thread %.80q lost its trace function, to a RecursionError or a tool such as coverage.py; "+
		"run without that (pytest --no-cov), or use Python 3.12 or later with debugpy 1.8", thread)
	points := maps.Clone(t.points)
	t.mu.Unlock()
	for id, p := range points {
		t.observer.Rebound(id, t.qualified(p.binding))
	}
}

func (t *debuggee) qualified(binding target.Binding) target.Binding {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.untraced != "" && binding.State == target.Bound {
		binding.Reason = strings.TrimPrefix(binding.Reason+"; "+t.untraced, "; ")
	}
	return binding
}

// whyUnused is empty unless a running program has not imported a site's file. copied says that it has a namesake.
func (t *debuggee) whyUnused(ctx context.Context, at site) (why string, copied bool) {
	if len(at.lines) == 0 || t.info.Waiting && !t.started.Load() {
		return "", false
	}
	name := filepath.Base(at.path)
	loaded, err := t.control.Namesakes(ctx, name)
	if err != nil || slices.ContainsFunc(loaded, func(path string) bool { return path == at.path || source.Same(path, at.path) }) {
		return "", false
	}
	why = "the program has not imported " + at.path
	if namesake := closest(at.path, slices.DeleteFunc(loaded, isStandard)); namesake != "" && name != "__init__.py" {
		return why + ", but it has " + namesake + "; if that is a copy, set the breakpoint there", true
	}
	return why, false
}
