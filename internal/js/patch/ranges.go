package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/js/trace"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxRangeSites bounds the probes of one range in one script.
const maxRangeSites = 5000

// The kinds of mark.
const (
	lineMark    = "line"
	outsideMark = "outside" // a line that control can reach from the range
	endMark     = "end"     // a function's closing brace, in the range
)

// mark is what a site means to its range: Mark of frames.js.
type mark struct {
	Kind string `json:"kind"`
	// A site on the Line of the one before is a hit only if its Order is no higher, as in a loop's next round.
	Line  int `json:"line"`
	Order int `json:"order"`

	Returns   bool `json:"returns"`
	InFinally bool `json:"inFinally"`
	// InHandler is set in a catch or a finally.
	InHandler bool `json:"inHandler"`
	// Resumable marks a function that can leave the stack and come back. Pauses marks a statement that does so without
	// telling its Frame, and Nests one that awaits the function that it calls.
	Resumable bool `json:"resumable"`
	Pauses    bool `json:"pauses"`
	Nests     bool `json:"nests"`

	Variables    []variable `json:"variables"`
	SecretResult bool       `json:"secretResult"`
	// names are those of Variables in the source, and outer those that are not the function's own.
	names, outer []string
}

type variable struct {
	Slot  int  `json:"slot"`
	Outer bool `json:"outer"`
	Fixed bool `json:"fixed"`
}

func (r request) covers(line int) bool { return r.Place.Line <= line && line <= r.Place.EndLine }

func (u *unit) planRange(r request) Outcome {
	outcome := Outcome{Breakpoint: r.ID}
	var functions []*script.Function
	own := map[*script.Function][]place{}
	for _, at := range u.places(r.source) {
		if at.form == atEntry || u.InField(at.Start) || at.function != nil && !at.function.Body.Holds(at.Start) {
			continue
		}
		if own[at.function] = append(own[at.function], at); r.covers(at.line) && !slices.Contains(functions, at.function) {
			functions = append(functions, at.function)
		}
	}
	var probes []planned
	var lines []place
	for _, f := range functions {
		if obstacle := u.obstacleToFrame(f); obstacle != "" {
			outcome.Reason = fmt.Sprintf("the function at line %d %s, so its lines are not traced; set capture points on them", own[f][0].line, obstacle)
			continue
		}
		inside := u.linesOf(r, own[f])
		lines, probes = append(lines, inside...), append(probes, u.planFunction(r, f, own[f], inside)...)
	}
	switch {
	case len(probes) > maxRangeSites:
		outcome.Reason = fmt.Sprintf("the range has %d statements, and the limit is %d; trace fewer lines", len(probes), maxRangeSites)
		return outcome
	case len(probes) == 0 && outcome.Reason == "":
		outcome.Reason = fmt.Sprintf("there is no code in lines %d to %d", r.Place.Line, r.Place.EndLine)
	}
	for _, at := range probes {
		if !slices.Contains(u.traced, at.function) {
			u.traced = append(u.traced, at.function)
		}
	}
	u.probes = append(u.probes, probes...)
	slices.SortStableFunc(lines, byLine)
	for _, at := range lines {
		outcome.Locations = append(outcome.Locations, u.locate(at))
	}
	outcome.Locations = slices.CompactFunc(outcome.Locations, func(a, b target.Location) bool { return a == b })
	return outcome
}

var callsEval = regexp.MustCompile(`(^|[^.\w$])eval\s*\(`)

// obstacleToFrame says why a function's statements would mean something else in the block of a try, or is empty.
func (u *unit) obstacleToFrame(f *script.Function) string {
	if f == nil {
		return ""
	}
	var names, outermost []string
	for _, s := range u.statementsOf(f) {
		if s.Kind != script.FunctionDeclaration {
			continue
		}
		declared := u.FunctionAt(s.Start)
		if names = append(names, declared.Name); s.Parent != nil && s.Parent.Kind != script.Labeled {
			continue
		}
		outermost = append(outermost, declared.Name)
		if v := u.Lookup(declared.Name, declared.NameAt); v == nil || v.Repeated || v.Name == "arguments" {
			return "declares " + declared.Name + " twice"
		}
	}
	for _, name := range outermost {
		if slices.Contains(names[slices.Index(names, name)+1:], name) {
			return "declares " + name + " twice"
		}
	}
	if body := u.Slice(f.Body); len(outermost) > 0 && strings.Contains(body, "eval") && callsEval.MatchString(body) {
		return "calls eval"
	}
	return ""
}

func (u *unit) statementsOf(f *script.Function) (own []*script.Statement) {
	within := u.Statements
	if f != nil {
		from := func(offset int) int {
			i, _ := slices.BinarySearchFunc(u.Statements, offset, func(s *script.Statement, at int) int { return s.Start - at })
			return i
		}
		within = within[from(f.Body.Start):from(f.Body.End)]
	}
	for _, s := range within {
		if s.Function == f {
			own = append(own, s)
		}
	}
	return own
}

// linesOf picks a function's places in the range: its statements, and the lines of an expression whose statement begins before the range.
func (u *unit) linesOf(r request, own []place) (inside []place) {
	whole, seen := map[*script.Statement]bool{}, map[int]bool{}
	for _, at := range own {
		isPart := at.form == beforeValue || at.form == beforeOperand
		if !r.covers(at.line) || isPart && (whole[at.statement] || seen[at.line]) {
			continue
		}
		inside, seen[at.line] = append(inside, at), true
		whole[at.statement] = !isPart || at.function != nil && at.function.Concise && at.Span == at.function.Body
	}
	return inside
}

// planFunction returns the probes of a range in one function.
func (u *unit) planFunction(r request, f *script.Function, own, inside []place) []planned {
	around := map[*script.Statement]bool{}
	for _, at := range inside {
		for s := at.statement; s != nil; s = s.Parent {
			around[s] = true
		}
	}
	places := slices.Concat(inside, u.roundsOf(r, f, around), u.waysOut(r, f, own, around))
	if f == nil || !f.Concise {
		end := place{Span: u.topLevel(), form: atEnd, function: f}
		if f != nil {
			end.Span = insideOf(f)
		}
		if end.scope, end.origin = end.End, u.originOf(end.End, r.source); end.line > 0 {
			places = append(places, end)
		}
	}
	sites := make([]*trace.Site, len(places))
	for i, at := range places {
		sites[i] = &trace.Site{Offset: at.Start, Inside: at.scope, In: f, Statement: at.statement}
	}
	trace.Range{Outline: u.Script, Map: u.mapFor(r.source)}.ChooseVariables(f, sites, sites[:len(inside)])
	probes := make([]planned, len(places))
	for i, at := range places {
		probes[i] = planned{at, r.point, u.markOf(r, at)}
		probes[i].mark.names, probes[i].mark.outer = sites[i].Variables, sites[i].Outer
	}
	return probes
}

// roundsOf returns the places from which a for-of or for-in goes back to its head, which has no room for a probe.
func (u *unit) roundsOf(r request, f *script.Function, around map[*script.Statement]bool) (rounds []place) {
	for _, s := range u.statementsOf(f) {
		loop, at := s.Parent, place{Span: s.Span, form: afterRound, function: f, statement: s.Parent}
		add := func() {
			if loop == nil || loop.Kind != script.ForEach || !around[loop] {
				return
			}
			if at.origin = u.originOf(loop.Start, r.source); at.line > 0 && u.originOf(at.scope, r.source).line > 0 {
				rounds = append(rounds, at)
			}
		}
		if loop != nil {
			at.scope = loop.Value.End
			add()
		}
		if loop = u.continued(s); loop != nil {
			at.form, at.scope, at.statement = beforeContinue, s.Start, s
			add()
		}
	}
	return rounds
}

// continued returns the loop that a statement continues, or nil.
func (u *unit) continued(s *script.Statement) (loop *script.Statement) {
	rest, is := strings.CutPrefix(u.Slice(s.Span), "continue")
	if s.Kind != script.Jump || !is {
		return nil
	}
	label := strings.Trim(rest, "; \t\r\n")
	for s = s.Parent; s != nil; s = s.Parent {
		if s.IsLoop() {
			loop = s
		}
		name, _, _ := strings.Cut(u.Slice(s.Span), ":")
		if label == "" && loop != nil || s.Kind == script.Labeled && strings.TrimSpace(name) == label {
			return loop
		}
	}
	return nil
}

// waysOut returns the places outside the range that control may reach first. One too many does no harm.
func (u *unit) waysOut(r request, f *script.Function, own []place, around map[*script.Statement]bool) (ways []place) {
	own = slices.DeleteFunc(slices.Clone(own), func(at place) bool { return at.form == beforeValue || at.form == beforeOperand })
	wanted := make([]bool, len(own)+1)
	want := func(offset int) {
		i, _ := slices.BinarySearchFunc(own, offset, func(at place, offset int) int { return at.Start - offset })
		wanted[i] = true
	}
	for _, s := range u.statementsOf(f) {
		if around[s] || around[s.Parent] {
			want(s.End)
		}
		if around[s.Parent] {
			want(s.Start)
		}
	}
	for i, at := range own {
		if !r.covers(at.line) && (wanted[i] || at.form == inHead && around[at.statement]) {
			ways = append(ways, at)
		}
	}
	return ways
}

func (u *unit) markOf(r request, at place) *mark {
	f, s := at.function, at.statement
	m := &mark{Kind: lineMark, Line: at.line, Order: at.Start, Variables: []variable{}}
	suspensions := u.Suspensions
	if f != nil {
		suspensions, m.SecretResult = f.Suspensions, capture.NamesSecret(u.FunctionName(f, u.mapFor(r.source)))
	}
	switch {
	case !r.covers(at.line):
		m.Kind = outsideMark
	case at.form == atEnd:
		m.Kind = endMark
	}
	own := at.Span
	switch {
	case at.form == afterRound || at.form == beforeContinue:
		m.Order, own = -1, script.Span{}
	case at.form == inHead && at.Span == s.Update:
		m.Order = s.Start + 1 // it runs before the test
	case at.form == beforeStatement && (s.IsLoop() || s.Value != script.Span{}):
		own.End = s.Value.End
	}
	loop := s
	if at.form == beforeContinue {
		loop = u.continued(s)
	}
	m.Pauses = loop != nil && loop.Kind == script.ForEach && at.form != beforeValue && forAwait.MatchString(u.Slice(loop.Span))
	if m.Resumable = len(suspensions) > 0; slices.ContainsFunc(suspensions, own.Holds) {
		m.Pauses = m.Pauses || f == nil || f.Generator
		m.Nests = !strings.Contains(u.Slice(own), "Promise.")
	}
	m.Returns = at.form == beforeStatement && s.Kind == script.Return
	for ; s != nil && s.Parent != nil; s = s.Parent {
		m.InFinally = m.InFinally || s == s.Parent.Finally
		m.InHandler = m.InHandler || m.InFinally || s == s.Parent.Catch
	}
	return m
}

var forAwait = regexp.MustCompile(`^for\s*await\b`)

// onFrame calls a method of a function's Frame, where there is one.
func onFrame(f *script.Function, handle, call string) string {
	frame := "__ta"
	if f == nil {
		frame = handle + "().top"
	}
	return frame + "&&" + frame + "." + call
}

// frameWraps give each traced function its Frame, and tell that of results, exceptions and awaits.
func (u *unit) frameWraps(handle, reach string) (wraps []wrap) {
	for _, f := range u.traced {
		rethrow := func(unwinds bool) string {
			return fmt.Sprintf("catch(__te){%s;throw __te}", onFrame(f, handle, fmt.Sprintf("threw(__te,%t)", unwinds)))
		}
		// The comma keeps a function without a name from being named after the variable.
		passing := func(call string) (before, after string) {
			return " __tv=(0,", ")," + onFrame(f, handle, call) + ",__tv"
		}
		for _, s := range u.statementsOf(f) {
			if try := s.Parent; try != nil && try.Kind == script.Try && s != try.Finally && (s != try.Catch || try.Finally != nil) {
				wraps = append(wraps, wrap{s.Span, statementLayer, "{try", rethrow(false) + "}"})
			}
		}
		if f == nil {
			continue
		}
		head, tail := ";var __ta="+reach+".frame(),__tv;try{", "}"+rethrow(true)+"finally{"+onFrame(f, handle, "exit()")+"}"
		before, after := passing("returns(__tv)")
		if f.Concise {
			head, tail = "{"+head+"return"+before, after+tail+"}"
		}
		wraps = append(wraps, wrap{insideOf(f), frameLayer, head, tail})
		for _, s := range f.Returns {
			switch s.Value.End {
			case 0:
			case s.End:
				wraps = append(wraps, wrap{s.Value, resultLayer, before, after + ";"})
			default:
				wraps = append(wraps, wrap{s.Value, resultLayer, before, after})
			}
		}
		before, after = passing("pauses()")
		for _, operand := range u.Awaited {
			if f.Async && f.Body.Holds(operand.Start) && u.awaiter(operand) == f {
				wraps = append(wraps, wrap{operand, awaitLayer, " (" + before, after + ")"})
			}
		}
	}
	return wraps
}

// awaiter returns the function of an await. Its operand may itself begin with one.
func (u *unit) awaiter(operand script.Span) *script.Function { return u.FunctionAt(operand.Start - 1) }
