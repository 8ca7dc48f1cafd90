package js

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/trace"
	"github.com/tandem-debug/tandem/internal/target"
)

// site is one reason to break at a location: a point's or a step's.
type site struct {
	point    *point // nil unless it is a point's
	script   *loaded
	location target.Location
	// register makes the site known to a probe runtime, and returns its condition. Without it, condition is used as
	// it is, and an empty one always pauses.
	register  func(ctx context.Context, remote *probe.Remote, number int) (string, error)
	condition string
	traced    *trace.Site // set for a range

	// plant sets these.
	number int
	place  *place
}

// place is a breakpoint of V8, which allows one at a location. Its condition joins those of its sites.
type place struct {
	id    string
	at    cdp.Location
	sites []*site
	// deferred says that it always pauses, and that we then evaluate the conditions.
	deferred bool
}

// plant adds a site at a break location.
func (t *nodeTarget) plant(ctx context.Context, s *site, at cdp.Location) (err error) {
	t.lastSite++
	s.number = t.lastSite
	if s.register != nil {
		if s.condition, err = t.register(ctx, s.script.Context, s); err != nil {
			return err
		}
	}
	if s.place = t.places[at]; s.place == nil {
		s.place = &place{at: at}
		t.places[at] = s.place
	}
	s.place.sites = append(s.place.sites, s)
	t.mu.Lock()
	t.sites[s.number] = s
	t.mu.Unlock()
	if p := t.currentPause(); p != nil && len(p.Frames) > 0 && p.Frames[0].Location == at && s.point != nil {
		p.missed = append(p.missed, s)
	}
	if err := t.install(ctx, s.place); err != nil {
		t.uproot(ctx, func(other *site) bool { return other == s })
		return err
	}
	return nil
}

// uproot removes sites.
func (t *nodeTarget) uproot(ctx context.Context, unwanted func(*site) bool) {
	changed := map[*place]bool{}
	for number, s := range t.sites {
		if !unwanted(s) {
			continue
		}
		t.mu.Lock()
		delete(t.sites, number)
		t.mu.Unlock()
		s.place.sites = slices.DeleteFunc(s.place.sites, func(other *site) bool { return other == s })
		// The condition of a probe's site that is gone is false. Leaving it spares the others the gap of a change.
		changed[s.place] = changed[s.place] || s.register == nil || len(s.place.sites) == 0
	}
	for at, differs := range changed {
		if !differs {
			continue
		}
		if err := t.install(ctx, at); !errors.As(err, new(*cdp.Error)) { // else its script has gone
			t.note("remove a breakpoint", err)
		}
	}
}

func (t *nodeTarget) install(ctx context.Context, at *place) (err error) {
	if at.id != "" {
		t.conn.RemoveBreakpoint(at.id)
		if len(at.sites) == 0 {
			delete(t.placesByID, at.id)
		}
	}
	if len(at.sites) == 0 {
		delete(t.places, at.at)
		return nil
	}
	conditions := make([]string, len(at.sites))
	for i, s := range at.sites {
		if conditions[i] = s.condition; s.condition == "" {
			conditions[i] = "true"
		}
	}
	condition := probe.Join(conditions...)
	at.deferred = false
	if t.exceptions.state != "" && !slices.Contains(conditions, "true") {
		condition, at.deferred = t.unmuted(ctx, at, condition)
	}
	id, err := t.conn.SetBreakpoint(ctx, at.at, probe.Named(condition))
	if err == nil {
		at.id, t.placesByID[id] = id, at
	}
	return err
}

// unmuted adapts a condition to pauses at exceptions. At a throw, V8 evaluates the conditions of the statement once
// more, and does not pause if all are false: a hit would be doubled, and the exception missed. The frame's position
// tells that from a pass, but not in a throw statement.
func (t *nodeTarget) unmuted(ctx context.Context, at *place, condition string) (adapted string, deferred bool) {
	if outline := t.outlineOf(ctx, at.sites[0].script); outline != nil {
		if statement := outline.StatementAt(outline.Offset(positionOf(at.at))); statement != nil && statement.Kind == script.Throw {
			return "", true
		}
	}
	return fmt.Sprintf("__tandem.elsewhere(%d,%d)||(%s)", at.at.Line+1, at.at.Column+1, condition), false
}

// reinstall takes up a change in whether V8 pauses at exceptions.
func (t *nodeTarget) reinstall(ctx context.Context) {
	for _, at := range t.places {
		if err := t.install(ctx, at); !errors.As(err, new(*cdp.Error)) {
			t.note("change a breakpoint", err)
		}
	}
}

// sitesHit returns the sites of the places that a pause names.
func (t *nodeTarget) sitesHit(p *pause) (sites []*site) {
	for _, id := range p.Breakpoints {
		if at := t.placesByID[id]; at != nil {
			sites = append(sites, at.sites...)
		}
	}
	return sites
}
