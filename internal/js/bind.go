package js

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// entryMethod, as Place.Method, is the first statement at a module's top level.
	entryMethod = "<entry>"
	// maxMove is how many lines down a breakpoint may move to find code.
	maxMove = 30
	// segmentReach is how far past the start of a line's last segment its break location is looked for.
	segmentReach = 200
	// locationsAtOnce is how many V8 lists.
	locationsAtOnce = 1000
)

// copyOf is one file as a script holds it.
type copyOf struct {
	script *loaded
	// index is that of the source in the script's map, or -1 when the script is the file itself.
	index int
}

// copiesIn returns where a script holds a file, which may be given by the end of its path.
func (t *nodeTarget) copiesIn(s *loaded, file string) (copies []copyOf) {
	if s.isRuntime() || isLibrary(s.URL) && !isLibrary(file) && t.page == "" {
		return nil
	}
	is := func(candidate string) bool {
		return candidate == file || !filepath.IsAbs(file) && strings.HasSuffix(filepath.ToSlash(candidate), "/"+filepath.ToSlash(file))
	}
	if maps := t.mapOf(s); maps != nil {
		for i, listed := range maps.Sources {
			if strings.Contains(listed.Name+" "+listed.URL, moduleName(file)) && is(t.sourceFile(s, i)) {
				copies = append(copies, copyOf{s, i})
			}
		}
	}
	if len(copies) == 0 && is(t.fileOf(s)) {
		copies = append(copies, copyOf{s, -1})
	}
	return copies
}

func (t *nodeTarget) originIn(c copyOf, at cdp.Location) origin {
	if c.index < 0 {
		return t.placeInScript(c.script, at)
	}
	return t.place(c.script, at)
}

// bindUnseen tries every point in the scripts that have come since it last ran.
func (t *nodeTarget) bindUnseen(ctx context.Context) {
	t.mu.Lock()
	unseen := t.unseen
	t.unseen = nil
	t.mu.Unlock()
	if slices.ContainsFunc(unseen, (*loaded).isRuntime) {
		t.note("watch the loading of scripts", t.adjust(ctx))
	}
	for _, p := range t.pointsWhere((*point).inCode) {
		before := len(p.outcomes)
		for _, s := range unseen {
			if err := t.bindScript(ctx, p, s); err != nil && !errors.Is(err, cdp.ErrClosed) {
				p.outcomes = append(p.outcomes, outcome{script: s, reason: err.Error()})
			}
		}
		if len(p.outcomes) != before {
			t.tell(p)
		}
	}
	t.equipGuests(ctx)
}

func (t *nodeTarget) unbindScripts(ctx context.Context, gone []*loaded) {
	t.uproot(ctx, func(s *site) bool { return slices.Contains(gone, s.script) })
	for _, p := range t.pointsWhere((*point).inCode) {
		p.outcomes = slices.DeleteFunc(p.outcomes, func(o outcome) bool { return slices.Contains(gone, o.script) })
		t.tell(p)
	}
}

// bindScript does nothing to a script that does not hold the place, or that has the point already.
func (t *nodeTarget) bindScript(ctx context.Context, p *point, s *loaded) error {
	if !p.inCode() || slices.ContainsFunc(p.outcomes, func(o outcome) bool { return o.script == s }) {
		return nil
	}
	var copies []copyOf
	if p.file != "" {
		copies = t.copiesIn(s, p.file)
		if len(copies) == 0 && p.Place.Method == entryMethod && t.fileOf(s) == p.file {
			copies = []copyOf{{s, -1}}
		}
	} else if s.isOwn() {
		copies = []copyOf{{s, -1}}
	}
	for _, c := range copies {
		bind := t.bindPlace
		if p.Place.EndLine != 0 {
			bind = t.bindRange
		}
		result, err := bind(ctx, p, c)
		if refusal, is := errors.AsType[*cdp.Error](err); is && strings.Contains(refusal.Message, "script") && len(p.outcomes) > 0 {
			continue // it has been collected
		}
		if err != nil {
			return err
		}
		if len(result.locations) > 0 || result.reason != "" {
			result.script = s
			result.stale = p.file != "" && t.isStale(ctx, s, origin{file: p.file, index: c.index})
			p.outcomes = append(p.outcomes, result)
		}
	}
	return nil
}

func (t *nodeTarget) bindPlace(ctx context.Context, p *point, c copyOf) (result outcome, err error) {
	var found []cdp.BreakLocation
	switch {
	case p.Place.Line > 0:
		found, result.reason, err = t.findLine(ctx, c, p.Place.Line)
	case p.Place.Method == entryMethod:
		found, err = t.findEntry(ctx, c.script)
	default:
		found, result.reason, err = t.findFunctions(ctx, c, p.Place)
	}
	if p.Place.AtExit && err == nil {
		entered, unseen := len(found) > 0, false
		if found, unseen, err = t.findReturns(ctx, c.script, found); unseen {
			result.reason = "V8 cannot break as a return within for-of or try with finally ends, so those exits are missed; set a breakpoint on their lines"
		} else if entered && len(found) == 0 {
			result.reason = "the function never returns, so it has no exit; if it throws, set an exception breakpoint"
		}
	}
	for _, at := range found {
		inside := t.inside(ctx, c.script, at.Location, at.Type == "return")
		from := t.place(c.script, inside)
		if p.Place.Line > 0 {
			from = t.originIn(c, inside)
		}
		s := &site{point: p, script: c.script, location: t.describe(ctx, c.script, inside, from, "")}
		if !p.Place.AtExit { // a condition cannot see what is returned, so that site pauses
			names := t.namesAtBreak(ctx, c.script, at.Location, at.Type == "return")
			names.Droppable = t.droppableAt(ctx, c.script, inside, true)
			s.register = func(ctx context.Context, remote *probe.Remote, number int) (string, error) {
				return remote.Site(ctx, p.ID, number, names)
			}
		}
		if err := t.plant(ctx, s, at.Location); err != nil {
			return result, err
		}
		result.locations = append(result.locations, s.location)
	}
	return result, err
}

// findLine returns the first location of a line, counted from 1, or of the next that has code. reason says if it moved, or why there is none.
func (t *nodeTarget) findLine(ctx context.Context, c copyOf, line int) (found []cdp.BreakLocation, reason string, err error) {
	if s := c.script; c.index < 0 && filepath.Ext(t.fileOf(s)) == ".html" && (line-1 < s.StartLine || line-1 > s.EndLine) {
		return nil, "", nil // another of the page's scripts may have it
	}
	for next := line; next <= line+maxMove; next++ {
		locations, err := t.onLine(ctx, c, next)
		switch {
		case err != nil:
			return nil, "", err
		case len(locations) == 0:
			continue
		case next != line:
			reason = fmt.Sprintf("line %d has no code, so it is at line %d", line, next)
		}
		return locations[:1], reason, nil
	}
	return nil, fmt.Sprintf("there is no code at line %d, or in the %d lines after it", line, maxMove), nil
}

// onLine returns the break locations of a line, counted from 1, in the order in which its source has them.
func (t *nodeTarget) onLine(ctx context.Context, c copyOf, line int) (found []cdp.BreakLocation, err error) {
	s := c.script
	if c.index < 0 {
		return t.between(ctx, s, s.at(line-1, 0), s.at(line, 0))
	}
	segments := s.maps.Generated(c.index, line-1)
	columns := map[cdp.Location]int{}
	for first := 0; first < len(segments); {
		last := first
		for last+1 < len(segments) && segments[last+1].Generated.Line == segments[last].Generated.Line &&
			segments[last+1].Generated.Column < segments[last].Generated.Column+segmentReach {
			last++
		}
		from, to := segments[first].Generated, segments[last].Generated
		locations, err := t.between(ctx, s, s.at(from.Line, from.Column), t.reachFrom(ctx, s, to))
		if err != nil {
			return nil, err
		}
		for _, at := range locations {
			inside := t.inside(ctx, s, at.Location, at.Type == "return")
			if mapping, mapped := s.maps.Original(positionOf(inside)); mapped && mapping.Source == c.index && mapping.Original.Line == line-1 {
				found, columns[at.Location] = append(found, at), mapping.Original.Column
			}
		}
		first = last + 1
	}
	slices.SortStableFunc(found, func(a, b cdp.BreakLocation) int { return columns[a.Location] - columns[b.Location] })
	return found, nil
}

// reachFrom returns where the search from a segment ends. V8 would cut a column short at the line's end, and so leave
// out a return location there.
func (t *nodeTarget) reachFrom(ctx context.Context, s *loaded, segment sourcemap.Position) cdp.Location {
	end := s.at(segment.Line, segment.Column+segmentReach)
	if outline := t.outlineOf(ctx, s); outline != nil && outline.Position(outline.Offset(positionOf(end))) != positionOf(end) {
		return s.at(segment.Line+1, 0)
	}
	return end
}

// between lists break locations, without the return at the script's very end, which is no code of the user's.
func (t *nodeTarget) between(ctx context.Context, s *loaded, start, end cdp.Location) (found []cdp.BreakLocation, err error) {
	for start.Line <= s.EndLine {
		some, err := t.conn.BreakLocations(ctx, start, end)
		if err != nil {
			return nil, err
		}
		if found = append(found, some...); len(some) < locationsAtOnce {
			break
		}
		start = some[len(some)-1].Location
		start.Column++
	}
	return slices.DeleteFunc(found, func(at cdp.BreakLocation) bool {
		return at.Type == "return" && t.endsModule(ctx, s, at.Location) || positionOf(at.Location).Compare(positionOf(end)) >= 0
	}), nil
}

// endsModule reports whether a return location is that of a script's top level.
func (t *nodeTarget) endsModule(ctx context.Context, s *loaded, at cdp.Location) bool {
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return at.Line == s.EndLine && at.Column >= s.EndColumn-1
	}
	function, statement := outline.Returning(outline.Offset(positionOf(at)))
	return function == nil && statement == nil
}

func (t *nodeTarget) findEntry(ctx context.Context, s *loaded) ([]cdp.BreakLocation, error) {
	outline := t.outlineOf(ctx, s)
	locations, err := t.between(ctx, s, s.at(s.StartLine, s.StartColumn), s.at(s.EndLine+1, 0))
	for _, at := range locations {
		if (outline == nil || outline.FunctionAt(outline.Offset(positionOf(at.Location))) == nil) && !t.place(s, at.Location).madeUp {
			return []cdp.BreakLocation{at}, nil
		}
	}
	return nil, err
}

// findFunctions returns the first location of each function with the place's name, in its class or module if it names one.
func (t *nodeTarget) findFunctions(ctx context.Context, c copyOf, place target.Place) (found []cdp.BreakLocation, reason string, err error) {
	s := c.script
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return nil, "", nil
	}
	for _, function := range outline.Functions {
		if outline.FunctionName(function, t.mapOf(s)) != place.Method {
			continue
		}
		locations, err := t.locationsOf(ctx, s, function)
		if err != nil {
			return nil, "", err
		}
		if len(locations) == 0 {
			continue
		}
		at := locations[0].Location
		from := t.place(s, at)
		if (c.index < 0 || from.index == c.index) && slices.Contains([]string{"", function.Class, moduleName(from.source)}, place.Class) {
			found = append(found, locations[0])
		}
	}
	if len(found) == 0 && place.File != "" {
		reason = fmt.Sprintf("%s has no function %.80q", filepath.Base(place.File), place.Method)
	}
	return found, reason, nil
}

// locationsOf lists those of a function's body, without the functions within it.
func (t *nodeTarget) locationsOf(ctx context.Context, s *loaded, function *script.Function) ([]cdp.BreakLocation, error) {
	start, end := s.outline.Position(function.Body.Start), s.outline.Position(function.Body.End)
	locations, err := t.between(ctx, s, s.at(start.Line, start.Column), s.at(end.Line, end.Column+1))
	return slices.DeleteFunc(locations, func(at cdp.BreakLocation) bool {
		offset := s.outline.Offset(positionOf(at.Location))
		if at.Type == "return" {
			returning, _ := s.outline.Returning(offset)
			return returning != function
		}
		return s.outline.FunctionAt(offset) != function
	}), err
}

// findReturns returns the return locations of the functions around some locations. unseen says that a return statement has none.
func (t *nodeTarget) findReturns(ctx context.Context, s *loaded, inside []cdp.BreakLocation) (found []cdp.BreakLocation, unseen bool, err error) {
	outline := t.outlineOf(ctx, s)
	for _, at := range inside {
		var function *script.Function
		if outline != nil {
			function = outline.FunctionAt(outline.Offset(positionOf(t.inside(ctx, s, at.Location, at.Type == "return"))))
		}
		if function == nil {
			return nil, false, errors.New("the line is in no function, so there is no exit to stop at")
		}
		locations, err := t.locationsOf(ctx, s, function)
		if err != nil {
			return nil, false, err
		}
		seen := map[*script.Statement]bool{}
		for _, location := range locations {
			if location.Type == "return" {
				_, statement := outline.Returning(outline.Offset(positionOf(location.Location)))
				found, seen[statement] = append(found, location), true
			}
		}
		unseen = unseen || slices.ContainsFunc(function.Returns, func(statement *script.Statement) bool { return !seen[statement] })
	}
	return found, unseen, nil
}

// CodeLines is part of target.Target. Of a file that is not loaded it knows nothing.
func (t *nodeTarget) CodeLines(ctx context.Context, file string, from, to int) ([]int, error) {
	return inLoop(ctx, t, func(ctx context.Context) (lines []int, err error) {
		file := source.Real(file)
		for _, s := range slices.Backward(t.allScripts()) {
			for _, c := range t.copiesIn(s, file) {
				locations, failure := t.between(ctx, s, s.at(s.StartLine, s.StartColumn), s.at(s.EndLine+1, 0))
				for _, at := range locations {
					if found := t.originIn(c, t.inside(ctx, s, at.Location, at.Type == "return")); found.index == c.index && found.line >= from && found.line <= to {
						lines = append(lines, found.line)
					}
				}
				err = cmp.Or(err, failure)
			}
			if len(lines) > 0 && filepath.Ext(file) != ".html" {
				break
			}
		}
		slices.Sort(lines)
		return slices.Compact(lines), err
	})
}
