package patch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/script"
)

// form is the way in which a probe is written at a place.
type form int

const (
	beforeStatement form = iota
	atEntry              // of a function with braces
	inHead               // before a loop's test or update
	beforeValue
	beforeOperand
	afterRound     // after the body of a for-of or for-in
	beforeContinue // before a continue of such a loop, and after the probes of its own line
	atEnd          // of a function's statements, or the script's
)

// place is where a probe can go.
type place struct {
	script.Span
	form form
	// scope is an offset that sees the variables that the probe will.
	scope    int
	function *script.Function
	// statement is the innermost of that function, if there is one.
	statement *script.Statement
	origin
}

// origin is a place in a source. Its source is ownFile for the script itself, and its line counts from 1.
type origin struct{ source, line, column int }

const ownFile = -1

var exportsNoCode = regexp.MustCompile(`^export\s*(\{|\*|(default\s+)?(async\s+)?function\b)`)

// registersComponent matches the statements that React Fast Refresh adds, which maps give to the component's first line.
var registersComponent = regexp.MustCompile(`^(_c\d* = [\w$]+;|_s\d*\((\)|[\w$]+, ")|\$RefreshReg\$\(|var _c\d*[,;]|var _s\d* = \$RefreshSig\$)`)

// setsUpMeta matches the statements that Vite puts before a module's first line.
var setsUpMeta = regexp.MustCompile(`^import\.meta\.(env = \{|hot = __vite__)`)

// places lists those that come from a source, in the script's order.
func (u *unit) places(source int) []place {
	if known, ok := u.placesOf[source]; ok {
		return known
	}
	var all []place
	refreshes := u.Map != nil && strings.Contains(u.Source.Text, "$RefreshReg$")
	add := func(at place, mappedBy int) {
		if s := at.statement; s != nil && (refreshes && registersComponent.MatchString(u.Slice(s.Span)) || setsUpMeta.MatchString(u.Slice(s.Span))) {
			return
		}
		if at.origin = u.originOf(mappedBy, source); at.line > 0 && at.Start <= at.End {
			at.scope = at.Start
			all = append(all, at)
		}
	}
	taken := map[int]bool{}
	for _, s := range u.Statements {
		taken[s.Start] = true
		if u.runs(s) {
			add(place{Span: s.Span, form: beforeStatement, function: s.Function, statement: s}, s.Start)
		}
		for _, head := range []script.Span{s.Value, s.Update} {
			if s.IsLoop() && s.Kind != script.ForEach && head.End > 0 {
				taken[head.Start] = true
				add(place{Span: head, form: inHead, function: s.Function, statement: s}, head.Start)
			}
		}
	}
	for _, f := range u.Functions {
		if !f.Concise {
			add(place{Span: insideOf(f), form: atEntry, function: f}, f.Start)
		}
	}
	for _, v := range slices.Backward(u.Values) { // the outermost of those with one start comes first
		if at := (place{Span: v.Span, form: beforeValue, function: v.Function}); !taken[v.Start] {
			if taken[v.Start] = true; v.Operand {
				at.form = beforeOperand
			}
			if s := u.StatementAt(v.Start); s != nil && s.Function == v.Function {
				at.statement = s
			}
			add(at, v.Start)
		}
	}
	slices.SortStableFunc(all, func(a, b place) int { return a.Start - b.Start })
	u.placesOf[source] = all
	return all
}

// insideOf spans a function's statements, without its directives.
func insideOf(f *script.Function) script.Span {
	if f.Concise {
		return f.Body
	}
	return script.Span{Start: f.Entry, End: f.Body.End - 1}
}

// runs reports whether a statement does something of its own when control reaches its start.
func (u *unit) runs(s *script.Statement) bool {
	switch s.Kind {
	case script.Directive, script.FunctionDeclaration, script.Import, script.Block, script.Empty, script.Try, script.Labeled, script.While, script.DoWhile:
		return false
	case script.Export:
		return !exportsNoCode.MatchString(u.Slice(s.Span))
	}
	return true
}

// namesFunction reports a declaration that does nothing but give a function its name. Its line means the function's calls.
func (u *unit) namesFunction(at place) bool {
	if at.form != beforeStatement || at.statement.Kind != script.Declaration && at.statement.Kind != script.Export {
		return false
	}
	first, _ := slices.BinarySearchFunc(u.Functions, at.Start, func(f *script.Function, start int) int { return f.Start - start })
	if first == len(u.Functions) {
		return false
	}
	f := u.Functions[first]
	return f.End <= at.End && f.End >= at.End-1 && f.Start > at.Start && declaresOne.MatchString(u.Slice(script.Span{Start: at.Start, End: f.Start}))
}

var declaresOne = regexp.MustCompile(`^(export\s+)?((var|let|const)\s+[^\s=,]+\s*=|default)\s*$`)

// firstOnLines returns the place of a capture point on each line of a source that can have one.
func (u *unit) firstOnLines(source int) map[int]place {
	if known, ok := u.firstOf[source]; ok {
		return known
	}
	first := map[int]place{}
	for _, at := range u.places(source) {
		best, found := first[at.line]
		switch {
		case u.namesFunction(at):
		case !found, at.column < best.column:
			first[at.line] = at
		case at.form == inHead && at.Span == at.statement.Value && best.form == beforeStatement && best.statement == at.statement:
			// Before a for, its variables do not exist yet.
			at.column = best.column
			first[at.line] = at
		}
	}
	u.firstOf[source] = first
	return first
}

// wrapsFor returns what puts a call at a place. The call's value is never true.
func wrapsFor(at place, call string) []wrap {
	// A block with a declaration has no completion value, and cannot join a line that lacks its semicolon.
	statement := "{let __tp=" + call + "}"
	switch at.form {
	case atEntry:
		return []wrap{{at.Span, entryLayer, ";" + statement, ""}}
	case atEnd:
		return []wrap{{at.Span, entryLayer, "", ";" + statement}}
	case afterRound:
		return []wrap{{at.Span, roundLayer, "{", ";" + statement + "}"}}
	case beforeOperand:
		return []wrap{{at.Span, valueLayer, " (" + call + ",", ")"}}
	case inHead, beforeValue:
		return []wrap{{at.Span, valueLayer, " " + call + "?0:", ""}}
	}
	s := at.statement
	for s.Parent != nil && s.Parent.Kind == script.Labeled {
		s = s.Parent
	}
	wraps := []wrap{{s.Span, statementLayer, statement, ""}}
	if at.form == beforeContinue {
		wraps[0].layer = resultLayer
	}
	if s.Bare {
		wraps = append(wraps, wrap{s.Span, bracesLayer, "{", "}"})
	}
	return wraps
}

func byLine(a, b place) int { return cmp.Compare(a.line, b.line) }
