// Package trace chooses the break locations at which a range of lines is followed, and tells the probe what each means.
package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

// Location is a place at which V8 can break. Type is "call", "return", "debuggerStatement" or empty.
type Location struct {
	Offset int
	Type   string
}

// Range is some lines of one source of a script.
type Range struct {
	Outline *script.Script
	// Map is nil if the script is its own source.
	Map         *sourcemap.Map
	First, Last int
	// LineAt gives the source's line for an offset, or 0 if the code there is not from the source.
	LineAt func(offset int) int
}

// Site is a location that the trace needs. The caller completes its Names.
type Site struct {
	probe.TraceSite
	Offset int
	// AtReturn marks a location of the type "return", where V8 hides some variables.
	AtReturn bool
	// Inside is an offset from which its function and scope can be told. A return's own is past them.
	Inside int
	// In is its function, and Statement its statement there. They are nil at the top level and in a concise arrow.
	In        *script.Function
	Statement *script.Statement
}

func (r Range) holds(line int) bool { return r.First <= line && line <= r.Last }

// Extent returns a span of the script that has all the range's code. Source is its index in the Map, and reach how
// far the code of a mapping may go.
func (r Range) Extent(source, reach int) script.Span {
	if r.Map == nil {
		return script.Span{Start: r.Outline.Offset(sourcemap.Position{Line: r.First - 1}), End: r.Outline.Offset(sourcemap.Position{Line: r.Last})}
	}
	extent := script.Span{Start: r.Outline.Len()}
	for line := r.First; line <= r.Last; line++ {
		for _, mapping := range r.Map.Generated(source, line-1) {
			offset := r.Outline.Offset(mapping.Generated)
			extent = script.Span{Start: min(extent.Start, offset), End: max(extent.End, min(offset+reach, r.Outline.Len()))}
		}
	}
	return extent
}

// Functions returns those that have some of the locations in the range, with nil for the top level.
func (r Range) Functions(locations []Location) (functions []*script.Function) {
	for _, at := range locations {
		if f, ok := r.functionOf(at); ok && at.Type != "return" && r.holds(r.LineAt(at.Offset)) && !slices.Contains(functions, f) {
			functions = append(functions, f)
		}
	}
	return functions
}

// functionOf has no use for a location in a parameter's default or in a field, which no frame's lines lead to.
func (r Range) functionOf(at Location) (*script.Function, bool) {
	if at.Type == "return" {
		f, statement := r.Outline.Returning(at.Offset)
		if f == nil {
			return nil, statement != nil || at.Offset >= r.Outline.Len()-1
		}
		return f, statement != nil || at.Offset >= f.End-1
	}
	f := r.Outline.FunctionAt(at.Offset)
	return f, (f == nil || at.Offset >= f.Body.Start) && !r.Outline.InField(at.Offset)
}

// Plan returns the sites of one function, given all its locations in order: those of the range's lines, those that
// control can reach next outside it, and the returns. They come in the order in which to plant them.
func (r Range) Plan(f *script.Function, locations []Location) []*Site {
	p := planner{Range: r, function: f}
	var returns []Location
	for _, at := range locations {
		switch in, ok := r.functionOf(at); {
		case !ok || in != f:
		case at.Type == "return":
			returns = append(returns, at)
		default:
			p.addLine(at)
		}
	}
	for _, at := range returns {
		p.addBareReturn(at)
	}
	slices.SortStableFunc(p.lines, func(a, b *Site) int { return cmp.Compare(a.Order, b.Order) })
	inRange := slices.DeleteFunc(slices.Clone(p.lines), func(s *Site) bool { return s.Kind != probe.SiteLine })
	if len(inRange) == 0 {
		return nil
	}
	inRange[0].First = p.onlyBegins(inRange[0])
	sites := slices.Concat(inRange, p.exits(inRange))
	for _, at := range returns {
		if s := p.returnSite(at, inRange); s != nil {
			sites = append(sites, s)
		}
	}
	for _, s := range sites {
		p.describe(s)
		s.Unseen = s.Result != "" && !slices.ContainsFunc(sites, func(end *Site) bool { return end.Kind == probe.SiteReturn && end.Statement == s.Statement })
	}
	// From the end back, so that in a running program a frame that has entered finds its way on. At one location, the line comes first.
	slices.SortStableFunc(sites, func(a, b *Site) int { return b.Offset - a.Offset })
	p.chooseVariables(sites, inRange)
	return sites
}

type planner struct {
	Range
	function *script.Function
	// lines has a site for each line of each statement, and of each part of a loop's head.
	lines []*Site
}

// statementAt returns the function's own statement at an offset, or nil.
func (p *planner) statementAt(offset int) *script.Statement {
	if s := p.Outline.StatementAt(offset); s != nil && s.Function == p.function {
		return s
	}
	return nil
}

// partOf returns the part of a loop's head that holds an offset, or else nothing.
func partOf(s *script.Statement, offset int) (part script.Span) {
	switch {
	case s == nil || !s.IsLoop():
	case s.Value.Holds(offset):
		return s.Value
	case s.Update.Holds(offset):
		return s.Update
	}
	return part
}

func (p *planner) addLine(at Location) {
	line, statement := p.LineAt(at.Offset), p.statementAt(at.Offset)
	if line == 0 {
		return
	}
	s := &Site{Offset: at.Offset, Inside: at.Offset, In: p.function, Statement: statement}
	s.Kind, s.Line, s.Order = probe.SiteOutside, line, at.Offset
	if p.holds(line) {
		s.Kind = probe.SiteLine
	}
	part := partOf(statement, at.Offset)
	switch {
	case part == script.Span{}:
	case part == statement.Update:
		s.Order = statement.Value.Start - 1
		if statement.Value == (script.Span{}) {
			s.Order = part.Start
		}
	case statement.Kind == script.ForEach:
		s.Order = statement.Start
	}
	if last := len(p.lines) - 1; last >= 0 && p.lines[last].Statement == statement && p.lines[last].Line == line && partOf(statement, p.lines[last].Offset) == part {
		// V8 puts the start of a bare expression at its last operator, behind calls that run after it.
		if at.Type == "" && (statement == nil || part != script.Span{}) {
			p.lines[last] = s
		}
		return
	}
	p.lines = append(p.lines, s)
}

// addBareReturn adds the line of a return that has no location but its end, as when its value is at hand from the line before.
func (p *planner) addBareReturn(at Location) {
	f, statement := p.Outline.Returning(at.Offset)
	if statement == nil && (f == nil || !f.Concise) || len(p.ofStatement(statement)) > 0 {
		return
	}
	start, count := at.Offset-1, len(p.lines)
	if statement != nil {
		start = statement.Start
	}
	if p.addLine(Location{Offset: start}); len(p.lines) > count {
		p.lines[count].Offset, p.lines[count].AtReturn = at.Offset, true
	}
}

// onlyBegins reports whether no other site of the range can come before its first in one call.
func (p *planner) onlyBegins(first *Site) bool {
	for s := first.Statement; s != nil; s = s.Parent {
		if s.IsLoop() {
			return false
		}
	}
	ofStatement := p.ofStatement(first.Statement)
	return len(ofStatement) == 1 || first.Statement != nil && ofStatement[0] == first
}

func (p *planner) ofStatement(statement *script.Statement) []*Site {
	return slices.DeleteFunc(slices.Clone(p.lines), func(s *Site) bool { return s.Statement != statement })
}

// exits returns the sites outside the range that may follow one in it. Since each costs an evaluation whenever it is
// passed, the function's other lines get none.
func (p *planner) exits(inRange []*Site) []*Site {
	reached := map[*script.Statement]bool{}
	reachFrom := func(offset int) {
		if i, _ := slices.BinarySearchFunc(p.lines, offset, func(s *Site, offset int) int { return s.Order - offset }); i < len(p.lines) {
			reached[p.lines[i].Statement] = true
		}
	}
	branching := map[*script.Statement]bool{}
	for _, site := range inRange {
		reached[site.Statement], branching[site.Statement] = true, true
		for s := site.Statement; s != nil; s = s.Parent {
			reachFrom(s.End)
			reached[s] = reached[s] || s.IsLoop()
			branching[s] = branching[s] || s.IsLoop() || s.Kind == script.Try
		}
	}
	for _, s := range p.Outline.Statements {
		if s.Parent != nil && branching[s.Parent] {
			reachFrom(s.Start)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.lines), func(s *Site) bool { return s.Kind == probe.SiteLine || !reached[s.Statement] })
}

// describe says what the function and the statement around a site can do.
func (p *planner) describe(s *Site) {
	f, own := p.function, script.Span{}
	suspensions := p.Outline.Suspensions
	s.Function = -1
	if f != nil {
		suspensions, own = f.Suspensions, f.Body
		s.Function, s.FunctionName, s.Async, s.Generator = f.Start, p.Outline.FunctionName(f, p.Map), f.Async, f.Generator
	}
	s.Resumable = len(suspensions) > 0
	s.Suspends = slices.ContainsFunc(suspensions, func(offset int) bool { return p.statementAt(offset) == s.Statement })
	if s.Statement != nil {
		own = s.Statement.Span
	}
	s.Nests = s.Suspends && !strings.Contains(p.Outline.Slice(own), "Promise.")
	s.Guarded, s.Finalized = s.Statement.Handlers()
	for block := s.Statement; block != nil && block.Parent != nil; block = block.Parent {
		try := block.Parent
		s.InFinally = s.InFinally || block == try.Finally
		if block == try.Catch {
			s.Catches = append(s.Catches, try.Start)
			if try.Caught != nil && len(s.Catches) == 1 {
				s.Caught = try.Caught.Name
			}
		}
	}
	if s.Kind != probe.SiteLine || s.Statement != nil && s.Statement.Kind != script.Return {
		return
	}
	if s.Statement != nil {
		own = s.Statement.Value
	}
	s.Result = cmp.Or(p.Outline.Slice(own), "void 0")
}

// returnSite returns nil for a return that an activation cannot reach before it has left.
func (p *planner) returnSite(at Location, inRange []*Site) *Site {
	f, statement := p.Outline.Returning(at.Offset)
	s := &Site{Offset: at.Offset, Inside: at.Offset, In: f, Statement: statement, AtReturn: true}
	s.Kind, s.Line = probe.SiteReturn, p.LineAt(at.Offset)
	if statement != nil || f != nil && f.Concise {
		first := slices.IndexFunc(inRange, func(site *Site) bool { return site.Statement == statement })
		if first < 0 {
			return nil
		}
		// An async generator has handed its result on by then.
		s.Inside, s.Line, s.Computed = at.Offset-1, inRange[first].Line, f == nil || !f.Async || !f.Generator
	} else if last := p.lines[len(p.lines)-1]; s.Line == 0 || f == nil {
		s.Line = last.Line
	}
	if !p.holds(s.Line) {
		s.Kind = probe.SiteOutside
	}
	return s
}
