package trace

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/script"
)

// maxVariables bounds what one line reads.
const maxVariables = 64

var loadsModule = regexp.MustCompile(`\b(require|import)\s*\(`)

// chooseVariables gives each site the function's variables that have a value there, and those from further out that the range uses.
func (p *planner) chooseVariables(sites, inRange []*Site) {
	f, used := p.function, map[*script.Variable]bool{}
	var text strings.Builder
	for _, s := range inRange {
		for _, span := range p.ownText(s) {
			text.WriteString(p.Outline.Slice(span) + "\n")
			for _, v := range p.Outline.Uses(span) {
				used[v] = true
			}
		}
	}
	exported := p.exportsIn(text.String(), inRange[0].Offset)
	for _, s := range sites {
		var own, outer []*script.Variable
		for _, v := range p.Outline.Variables(s.Inside) {
			switch {
			case !p.isData(v) || s.AtReturn && v.LostAtReturn(f):
			case v.Function == f && s.Inside < v.Ready && (v.Kind != script.Var || !v.Assigned):
			case v.Function == f && f != nil:
				own = append(own, v)
			case used[v]:
				outer = append(outer, v)
			}
		}
		slices.SortFunc(own, func(a, b *script.Variable) int { return a.Declared - b.Declared })
		for _, v := range slices.Concat(own, outer) {
			if name, ok := p.Outline.SourceName(v, s.Inside, p.Map); ok && !slices.Contains(s.Variables, name) && len(s.Variables) < maxVariables {
				s.Variables = append(s.Variables, name)
				if v.Function != f || f == nil {
					s.Outer = append(s.Outer, name)
				} else if !v.Assigned {
					s.Fixed = append(s.Fixed, name)
				}
			}
		}
		for _, name := range exported {
			if !slices.Contains(s.Variables, name) {
				s.Variables, s.Outer = append(s.Variables, name), append(s.Outer, name)
			}
		}
		if f != nil && f.UsesThis {
			s.Variables = append(s.Variables, "this")
		}
	}
}

// ownText returns the code that a site stands for, which is not the body of its if or its loop.
func (p *planner) ownText(s *Site) []script.Span {
	switch statement := s.Statement; {
	case statement == nil && s.In != nil:
		return []script.Span{s.In.Body}
	case statement == nil:
		return nil
	case statement.Kind == script.For || statement.Kind == script.ForEach:
		return []script.Span{{Start: statement.Start, End: max(statement.Value.End, statement.Update.End, s.Offset)}}
	case statement.Value != script.Span{}:
		return []script.Span{statement.Value}
	}
	return []script.Span{s.Statement.Span}
}

// isData leaves out functions, classes and modules.
func (p *planner) isData(v *script.Variable) bool {
	switch v.Kind {
	case script.Hoisted, script.Class, script.OwnName, script.Imported:
		return false
	case script.Parameter, script.Caught:
		return true
	}
	return v.Function != nil || !loadsModule.MatchString(p.Outline.Slice(script.Span{Start: v.Declared, End: max(v.Declared, v.Ready)}))
}

// exportsIn returns the source's own variables that some code uses as properties of exports.
func (p *planner) exportsIn(code string, offset int) (names []string) {
	spellings := p.Outline.Spellings(offset, p.Map)
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		if spelling := spellings[name]; strings.HasPrefix(spelling, "exports.") && strings.Contains(code, spelling) {
			names = append(names, name)
		}
	}
	return names
}
