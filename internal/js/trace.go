package js

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/trace"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// maxTraceSites bounds the breakpoints of one range in one script.
	maxTraceSites = 5000
	// maxSurfacings is how many of the innermost traced frames are told of an exception.
	maxSurfacings = 64
)

// tracing reports whether a range is armed, which needs a pause at every exception.
func (t *nodeTarget) tracing() bool {
	return len(t.pointsWhere(func(p *point) bool { return p.Place.EndLine != 0 })) > 0
}

// bindRange plants a range's sites in one copy of its file.
func (t *nodeTarget) bindRange(ctx context.Context, p *point, c copyOf) (result outcome, err error) {
	s := c.script
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return outcome{reason: "the script's syntax is not understood, so its lines cannot be traced; set a capture point on each"}, nil
	}
	at := func(offset int) cdp.Location {
		position := outline.Position(offset)
		return s.at(position.Line, position.Column)
	}
	lines := trace.Range{Outline: outline, First: p.Place.Line, Last: p.Place.EndLine, LineAt: func(offset int) int {
		if from := t.originIn(c, at(offset)); from.index == c.index {
			return from.line
		}
		return 0
	}}
	if c.index >= 0 {
		lines.Map = s.maps
	}
	sites, err := t.planRange(ctx, c, lines)
	switch {
	case err != nil:
		return result, err
	case len(sites) == 0:
		return outcome{reason: fmt.Sprintf("there is no code in lines %d to %d", lines.First, lines.Last)}, nil
	case len(sites) > maxTraceSites:
		return outcome{reason: fmt.Sprintf("the range has %d statements, and the limit is %d; trace fewer lines", len(sites), maxTraceSites)}, nil
	}
	from := t.originIn(c, at(sites[slices.IndexFunc(sites, func(s *trace.Site) bool { return s.Kind == probe.SiteLine })].Inside))
	for _, planned := range sites {
		planned.Names = t.namesAt(ctx, s, at(planned.Inside))
		if planned.AtReturn {
			withholdLost(planned.Names, outline, planned.In, planned.Inside)
		}
		from.line = planned.Line
		planted := &site{point: p, script: s, location: t.describe(ctx, s, at(planned.Inside), from, ""), traced: planned}
		planted.register = func(ctx context.Context, remote *probe.Remote, number int) (string, error) {
			return remote.TraceSite(ctx, p.ID, number, planned.TraceSite)
		}
		if err := t.plant(ctx, planted, at(planned.Offset)); err != nil {
			return result, err
		}
		if planned.Kind == probe.SiteLine {
			result.locations = append(result.locations, planted.location)
		}
	}
	slices.SortStableFunc(result.locations, func(a, b target.Location) int { return a.Line - b.Line })
	return result, nil
}

func (t *nodeTarget) planRange(ctx context.Context, c copyOf, lines trace.Range) (sites []*trace.Site, err error) {
	outline := lines.Outline
	near, err := t.locationsIn(ctx, c.script, lines.Extent(c.index, segmentReach))
	if err != nil {
		return nil, err
	}
	for _, function := range lines.Functions(near) {
		whole := script.Span{End: outline.Len()}
		if function != nil {
			whole = function.Body
		}
		all, err := t.locationsIn(ctx, c.script, whole)
		if err != nil {
			return nil, err
		}
		sites = append(sites, lines.Plan(function, all)...)
	}
	return sites, nil
}

// locationsIn lists the break locations of a span and at its end.
func (t *nodeTarget) locationsIn(ctx context.Context, s *loaded, span script.Span) (found []trace.Location, err error) {
	from, to := s.outline.Position(span.Start), s.outline.Position(span.End)
	between := cdp.Params{"start": s.at(from.Line, from.Column)}
	if span.End < s.outline.Len() { // no end reaches the return of the top level
		between["end"] = s.at(to.Line, to.Column+1)
	}
	for more := span.Start < span.End; more; {
		var some struct{ Locations []cdp.BreakLocation }
		if err := t.conn.Call(ctx, "Debugger.getPossibleBreakpoints", between, &some); err != nil {
			return nil, err
		}
		for _, at := range some.Locations {
			found = append(found, trace.Location{Offset: s.outline.Offset(positionOf(at.Location)), Type: at.Type})
			between["start"] = s.at(at.Line, at.Column+1)
		}
		more = len(some.Locations) >= locationsAtOnce
	}
	return found, nil
}

// traceThrow tells the ranges of the exception at a pause, in each frame that it may reach.
func (t *nodeTarget) traceThrow(ctx context.Context, p *pause) error {
	if !p.isException() || !t.tracing() {
		return nil
	}
	byScript := map[string][]*site{}
	for _, s := range t.sites {
		if s.traced != nil && s.traced.Kind == probe.SiteLine {
			byScript[s.script.ID] = append(byScript[s.script.ID], s)
		}
	}
	last := len(p.Frames) - 1
	for last >= 0 && byScript[p.Frames[last].Location.Script] == nil {
		last--
	}
	var reached []probe.Surfacing
	var inner cdp.CallFrame
	sure := p.Reason == "exception"
	for i, frame := range p.Frames[:last+1] {
		s := t.script(frame.Location.Script)
		t.textOf(ctx, s)
		if s.outline == nil || s.isOurs() {
			sure = false
			continue
		}
		offset := s.outline.Offset(positionOf(frame.Location))
		function, statement := s.outline.FunctionAt(offset), s.outline.StatementAt(offset)
		if statement != nil && statement.Function != function {
			statement = nil
		}
		// V8 gives one reason for a throw in an async function and for a call of reject.
		sure = sure || i == 0 && statement != nil && statement.Kind == script.Throw && offset == statement.Start
		if i > 0 && strings.HasPrefix(s.outline.Slice(script.Span{Start: offset, End: s.outline.Len()}), "new Promise") {
			break
		}
		for _, at := range sitesOf(byScript[s.ID], function, statement, offset) {
			reached, inner = append(reached, probe.Surfacing{FrameID: frame.ID, Site: at.number, Depth: len(p.Frames) - i, Sure: sure}), frame
		}
		catch, finally := statement.Handlers()
		if sure = sure && !finally; catch || function != nil && function.Async || len(reached) >= maxSurfacings {
			break
		}
	}
	if len(reached) == 0 {
		return nil
	}
	r, err := t.realmOf(ctx, inner)
	if err != nil {
		return err
	}
	return r.remote.Threw(ctx, p.Data, reached)
}

// sitesOf returns the site of each range that stands for an offset in a statement: the last before it, or else the first.
func sitesOf(sites []*site, function *script.Function, statement *script.Statement, offset int) (found []*site) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.traced.In != function || s.traced.Statement != statement })
	slices.SortFunc(sites, func(a, b *site) int { return a.traced.Offset - b.traced.Offset })
	for _, s := range sites {
		if i := slices.IndexFunc(found, func(other *site) bool { return other.point == s.point }); i < 0 {
			found = append(found, s)
		} else if s.traced.Offset <= offset {
			found[i] = s
		}
	}
	return found
}
