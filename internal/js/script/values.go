package script

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// Value is an expression of which only the value matters, so that another with that value may stand in its place. It is
// no target of an assignment, no callee in parentheses, and no function that would take a name from where it stands.
type Value struct {
	Span
	// Operand says that it follows a binary operator. Any other may be replaced by a conditional without parentheses.
	Operand bool

	// Function is the one that evaluates it, or nil.
	Function *Function
}

// Privates returns the #names that can be used at an offset.
func (s *Script) Privates(offset int) (names []string) {
	for _, c := range s.classes {
		if c.Holds(offset) {
			names = append(names, c.privates...)
		}
	}
	return names
}

// HasArguments reports whether the name "arguments" means those of a function at an offset.
func (s *Script) HasArguments(offset int) bool {
	for !s.InField(offset) {
		f := s.FunctionAt(offset)
		if f == nil || !f.Arrow {
			return f != nil && f.Name != staticBlock
		}
		if slices.ContainsFunc(s.fields[f.Parent], func(field Span) bool { return field.Holds(f.Start) }) || f.Parent == nil {
			break
		}
		offset = f.Parent.Body.Start
	}
	return false
}

func (p *parser) noteValue(start int, operand bool) {
	if p.lastElement = p.since(start); p.lastElement != p.nameless {
		p.Values = append(p.Values, Value{p.lastElement, operand, p.function})
	}
}

// forgetValues takes back those from an offset on, which have turned out to be more than values. Inner functions keep theirs.
func (p *parser) forgetValues(start int) {
	from := len(p.Values)
	for from > 0 && p.Values[from-1].Start >= start {
		from--
	}
	kept := slices.DeleteFunc(p.Values[from:], func(v Value) bool { return v.Function == p.function })
	p.Values = p.Values[:from+len(kept)]
}

// group reads a list in parentheses where an operand begins.
func (p *parser) group() []string {
	start := p.next.Start
	params := p.list()
	if len(params) == 1 && p.lastElement == p.nameless {
		p.nameless = p.since(start)
	}
	return params
}

func (p *parser) atCall() bool {
	return p.at(js.OpenParenToken) || p.at(js.OptChainToken) || p.at(js.TemplateToken) || p.at(js.TemplateStartToken)
}

// afterCount reports a ++ or -- just taken. A parenthesis after it could join the next line to its own.
func (p *parser) afterCount() bool {
	return p.previous.kind == js.IncrToken || p.previous.kind == js.DecrToken
}
