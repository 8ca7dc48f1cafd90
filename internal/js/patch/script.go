package patch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxMove is how many lines down a capture point may move to find code.
const maxMove = 30

// unit is one script while it is patched.
type unit struct {
	*script.Script
	*served
	// lineShift is what to add to its lines for those of its own file.
	lineShift int
	notLines  separators
	placesOf  map[int][]place
	firstOf   map[int]map[int]place

	probes []planned
	// traced are the functions that need a Frame, with nil for the top level.
	traced []*script.Function
}

// planned is a probe that will be written.
type planned struct {
	place
	point *point
	// mark is set in a range.
	mark *mark
}

// request is a breakpoint in one of a script's sources.
type request struct {
	*point
	source int
}

func newUnit(s *served, text string, lineShift int) (*unit, error) {
	outline, err := script.Parse(text)
	return &unit{Script: outline, served: s, lineShift: lineShift, notLines: separatorsIn(text), placesOf: map[int][]place{}, firstOf: map[int]map[int]place{}}, err
}

// Script patches a script. Call it for every one, so that frames in it are led back to their sources.
func (p *Patcher) Script(source Source) *Result {
	s := p.newServed(source)
	defer p.history.add(s)
	result := &Result{Text: source.Text}
	var requests []request
	points, _ := p.current()
	for _, b := range points {
		held := s.sourcesOf(b.Place.File)
		if len(held) == 0 && s.evaluates(b.Place.File) {
			result.Outcomes = append(result.Outcomes, Outcome{Breakpoint: b.ID, Reason: evalReason})
		}
		for _, index := range held {
			if reason := s.refusal(index, b.Place); reason != "" {
				result.Outcomes = append(result.Outcomes, Outcome{Breakpoint: b.ID, Reason: reason})
			} else {
				requests = append(requests, request{b, index})
			}
		}
	}
	if len(requests) > 0 {
		var outcomes []Outcome
		s.insertions, outcomes = p.patch(s, source.Text, 0, requests, p.installed())
		result.Outcomes = append(result.Outcomes, outcomes...)
	}
	result.Text, result.Changed, result.Outcomes = insert(source.Text, s.insertions), len(s.insertions) > 0, merged(result.Outcomes)
	if result.Changed && s.Map != nil {
		result.Text += s.movedMap()
	}
	return result
}

const evalReason = "the bundle has this file in a string for eval, where no probe can go; set webpack's devtool to 'source-map'"

// merged leaves one Outcome for each breakpoint.
func merged(all []Outcome) (out []Outcome) {
	for _, o := range all {
		switch i := slices.IndexFunc(out, func(other Outcome) bool { return other.Breakpoint == o.Breakpoint }); {
		case i < 0:
			out = append(out, o)
		case out[i].Script == "":
			out[i] = o
		default:
			out[i].Locations = append(out[i].Locations, o.Locations...)
		}
	}
	return out
}

// patch returns the insertions for one script. runtime is an expression for the runtime.
func (p *Patcher) patch(s *served, text string, lineShift int, requests []request, runtime string) (insertions []insertion, outcomes []Outcome) {
	refuse := func(err error) ([]insertion, []Outcome) {
		refused := make([]Outcome, len(requests))
		for i, r := range requests {
			refused[i] = Outcome{Breakpoint: r.ID, Reason: fmt.Sprintf("%.200s is served unchanged: %v", s.URL, err)}
		}
		return nil, refused
	}
	u, err := newUnit(s, text, lineShift)
	if err != nil {
		return refuse(err)
	}
	var used []*point
	identity := []string{p.config.Run, text, fmt.Sprint(lineShift)}
	for _, r := range requests {
		outcome := u.plan(r)
		if outcomes = append(outcomes, outcome); len(outcome.Locations) > 0 {
			used, identity = append(used, r.point), append(identity, r.key)
		}
	}
	if len(used) == 0 {
		return nil, outcomes
	}
	sites := make([]site, len(u.probes))
	for i, at := range u.probes {
		sites[i] = site{at.point.key, u.locate(at.place)}
		identity = append(identity, fmt.Sprint(at.point.key, at.line, sites[i].location.Source))
	}
	id := digest(identity...)
	insertions = insertionsOf(u.write(id, p.number(id, sites), used, runtime))
	if !slices.IsSortedFunc(insertions, func(a, b insertion) int { return a.at - b.at }) {
		return refuse(errors.New("its probes would overlap; try other lines"))
	}
	if _, err := script.Parse(insert(text, insertions)); err != nil {
		return refuse(fmt.Errorf("with its probes it is %w; try other lines", err))
	}
	s.scripts = append(s.scripts, id)
	for i := range outcomes {
		if len(outcomes[i].Locations) > 0 {
			outcomes[i].Script = id
		}
	}
	return insertions, outcomes
}

func (u *unit) plan(r request) Outcome {
	if r.Place.EndLine != 0 {
		return u.planRange(r)
	}
	outcome, first := Outcome{Breakpoint: r.ID}, u.firstOnLines(r.source)
	for line := r.Place.Line; line <= r.Place.Line+maxMove; line++ {
		if at, found := first[line]; found {
			u.probes, outcome.Locations = append(u.probes, planned{place: at, point: r.point}), []target.Location{u.locate(at)}
			if line != r.Place.Line {
				outcome.Reason = fmt.Sprintf("line %d has no code, so it is at line %d", r.Place.Line, line)
			}
			return outcome
		}
	}
	outcome.Reason = fmt.Sprintf("there is no code at line %d, or in the %d lines after it", r.Place.Line, maxMove)
	return outcome
}

// write turns the plan into wraps. Sites are numbered from first.
func (u *unit) write(id string, first int, used []*point, runtime string) (wraps []wrap) {
	handle := "__tandem_" + id
	// The text of a function may be run elsewhere, as in a worker that is made of it.
	reach := "typeof " + handle + "=='function'&&" + handle + "()"
	sites := make([]members, len(u.probes))
	for i, at := range u.probes {
		reader, slots := u.reader(at)
		sites[i] = members{"number": first + i, "point": at.point.key, "slots": slots, "mark": at.mark}
		call := fmt.Sprintf("%s.hit(%d,0,%s)", reach, first+i, reader)
		if at.mark != nil {
			call = onFrame(at.function, handle, fmt.Sprintf("at(%d,%s)", first+i, reader))
		}
		wraps = append(wraps, wrapsFor(at.place, call)...)
	}
	wraps = append(wraps, u.frameWraps(handle, reach)...)
	end := ";" + handleFunction(handle, runtime, members{"id": id, "points": declarations(used), "sites": sites})
	if slices.Contains(u.traced, nil) {
		end = ";{let __tp=" + onFrame(nil, handle, "exit()") + "}" + end
	}
	return append(wraps, wrap{u.topLevel(), scriptLayer, "{let __tp=" + handle + "()}", end})
}

// topLevel spans the script's statements, without its directives.
func (u *unit) topLevel() script.Span {
	span := script.Span{Start: u.Len()}
	for _, s := range u.Statements {
		if s.Kind != script.Directive {
			span = script.Span{Start: min(span.Start, s.Start), End: max(span.End, s.End)}
		}
	}
	return span
}

// reader returns the text that reads a probe's names, and their Slots.
func (u *unit) reader(at planned) (string, any) {
	names := probe.Names{Spellings: u.Spellings(at.scope, u.mapFor(at.source)), Privates: u.Privates(at.scope)}
	originals := map[string]string{}
	for _, v := range u.Variables(at.scope) {
		if name, known := u.SourceName(v, at.scope, u.mapFor(at.source)); known {
			originals[v.Name], names.Known = name, append(names.Known, name)
		}
		if at.precedes(v) {
			names.Dead = append(names.Dead, v.Name)
		}
	}
	if at.function != nil {
		for _, name := range at.function.Params {
			names.Params = append(names.Params, cmp.Or(originals[name], name))
		}
	}
	var variables []string
	if at.mark != nil {
		variables = at.mark.names
	}
	text, slots, numbers := at.point.inline.Reader(names, variables, func(name string) string {
		if name == "arguments" && !u.HasArguments(at.scope) {
			return "there are no arguments here"
		}
		return ""
	})
	for i, number := range numbers {
		at.mark.Variables = append(at.mark.Variables, variable{Slot: number, Outer: slices.Contains(at.mark.outer, variables[i])})
	}
	return ascii(text), slots
}

// precedes reports whether a probe stands just outside a variable's scope, where its name would read another one.
// Within the scope, the engine itself refuses to read one that is not initialised.
func (at place) precedes(v *script.Variable) bool {
	if !at.Holds(v.Declared) || at.scope != at.Start || at.form == atEntry {
		return false
	}
	return v.Kind == script.OwnName || v.Kind == script.Parameter || v.Kind != script.Var && at.form == beforeStatement && at.statement.IsLoop()
}

func (u *unit) mapFor(source int) *sourcemap.Map {
	if source == ownFile {
		return nil
	}
	return u.Map
}

// originOf has no line if the code at an offset is not from the source.
func (u *unit) originOf(offset, source int) origin {
	at := u.Position(offset)
	if source == ownFile {
		return origin{ownFile, at.Line + 1 + u.lineShift - u.notLines.before(offset), at.Column}
	}
	if mapping, found := u.Map.Near(at); found && mapping.Source == source {
		return origin{source, mapping.Original.Line + 1, mapping.Original.Column}
	}
	return origin{}
}

func (u *unit) locate(at place) target.Location {
	if at.function == nil {
		return u.location(at.origin, "", "<module>")
	}
	return u.location(at.origin, at.function.Class, u.FunctionName(at.function, u.mapFor(at.source)))
}

func moduleName(file string) string {
	name := path.Base(filepath.ToSlash(file))
	return strings.TrimSuffix(name, path.Ext(name))
}
