package script

import "sort"

// Binding is the way in which a variable is declared.
type Binding uint8

// The ways to declare a variable.
const (
	Var Binding = iota
	Let
	// Const is also using.
	Const
	Parameter
	// Caught is the parameter of a catch.
	Caught
	Imported
	// Hoisted is a declared function.
	Hoisted
	// Class is a declared class.
	Class
	// OwnName is the name of a function or class expression, seen only inside it.
	OwnName
)

// Variable is a declared name.
type Variable struct {
	Name string
	Kind Binding
	// Declared is the offset of its name, and Ready the one from which it has been given its first value.
	Declared, Ready int
	// Assigned says that something besides its declaration gives it a value.
	Assigned bool
	// Repeated says that its scope declares it more than once.
	Repeated bool
	// Function is nil at the top level.
	Function *Function

	scope *scope
}

// Dead reports whether the variable is sure not to be initialised at an offset. V8 may show it as undefined there.
func (v *Variable) Dead(s *Script, offset int) bool {
	return (v.Kind == Let || v.Kind == Const || v.Kind == Class) && offset < v.Ready && s.FunctionAt(offset) == v.Function
}

// LostAtReturn reports whether V8 hides the variable at a function's break locations of the type "return". There it
// looks in the function's outermost scope alone, and gives a namesake from further out in the variable's place.
func (v *Variable) LostAtReturn(f *Function) bool {
	return f != nil && v.Function == f && (v.scope != f.scope || !f.plain && v.Kind != Parameter)
}

// Droppable returns the variables that optimised code need not keep at an offset: the function's own that no inner
// function uses, and that are assigned somewhere or not named again. V8 shows one that it has dropped as undefined.
func (s *Script) Droppable(offset int) (droppable []*Variable) {
	f, body := s.FunctionAt(offset), Span{End: s.Len()}
	if f != nil {
		body = f.Span
	}
	captured, needed := map[*Variable]bool{}, map[*Variable]bool{}
	for _, r := range s.referencesIn(body) {
		v := s.Lookup(r.name, r.start)
		captured[v] = captured[v] || s.FunctionAt(r.start) != f
		needed[v] = needed[v] || r.start >= offset
	}
	for _, v := range s.Variables(offset) {
		if v.Function == f && v.Kind != Parameter && v.Ready <= offset && !captured[v] && (v.Assigned || !needed[v]) {
			droppable = append(droppable, v)
		}
	}
	return droppable
}

type scope struct {
	Span
	parent    *scope
	function  *Function
	variables []*Variable
	byName    map[string]*Variable
}

// reference is a name where it is used.
type reference struct {
	start int
	name  string
	// member is the property that is read of it at once, or "".
	member string
	// declares says that it turned out to be a declaration.
	written, declares bool
}

func (s *Script) scopeAt(offset int) *scope {
	found := lastFrom(s.scopes, offset)
	for found != nil && !found.Holds(offset) {
		found = found.parent
	}
	return found
}

// Lookup returns the variable that a name means at an offset, or nil if the script declares none.
func (s *Script) Lookup(name string, offset int) *Variable { return s.scopeAt(offset).lookup(name) }

func (s *scope) lookup(name string) *Variable {
	for ; s != nil; s = s.parent {
		if v := s.byName[name]; v != nil {
			return v
		}
	}
	return nil
}

// Variables returns those in scope at an offset: innermost first, and in each scope as they are declared.
// A function declared in a block counts as the block's alone.
func (s *Script) Variables(offset int) (visible []*Variable) {
	innermost := s.scopeAt(offset)
	for in := innermost; in != nil; in = in.parent {
		for _, v := range in.variables {
			if innermost.lookup(v.Name) == v {
				visible = append(visible, v)
			}
		}
	}
	return visible
}

// Uses returns the variables that are named in a span, each once, in the order of their first use.
func (s *Script) Uses(span Span) (used []*Variable) {
	seen := map[*Variable]bool{nil: true}
	for _, r := range s.referencesIn(span) {
		if v := s.Lookup(r.name, r.start); !seen[v] {
			seen[v] = true
			used = append(used, v)
		}
	}
	return used
}

func (s *Script) referencesIn(span Span) []reference {
	from := func(offset int) int {
		return sort.Search(len(s.references), func(i int) bool { return s.references[i].start >= offset })
	}
	return s.references[from(span.Start):from(max(span.Start, span.End))]
}

func (s *scope) declare(name string, kind Binding, at int) *Variable {
	if v := s.byName[name]; v != nil {
		v.Assigned, v.Repeated = true, true
		return v
	}
	if s.byName == nil {
		s.byName = map[string]*Variable{}
	}
	v := &Variable{Name: name, Kind: kind, Declared: at, Function: s.function, scope: s}
	s.byName[name], s.variables = v, append(s.variables, v)
	return v
}
