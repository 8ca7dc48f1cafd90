// Package script outlines JavaScript: where its statements and functions are, to the byte, and which variables a place
// sees. It reads the tokens of a library's lexer, since the parsers for Go either keep no ends and parentheses or lack
// current syntax. It follows the grammar, and leaves the language's further rules to the engine.
package script

import (
	"fmt"
	"slices"
	"sort"
	"sync"
)

const (
	// MaxSize is the most bytes that a script may have.
	MaxSize  = 64 << 20
	maxDepth = 4000
)

// Span is a part of a script, in bytes. End is just past it.
type Span struct{ Start, End int }

// Holds reports whether an offset is in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Kind is the kind of a statement.
type Kind uint8

// The kinds of statements.
const (
	Expression Kind = iota
	// Directive is "use strict" or its like. Code before it would make it a plain string.
	Directive
	// Declaration is var, let, const or using.
	Declaration
	FunctionDeclaration
	ClassDeclaration
	Import
	// Export spans what it declares, which is no statement of its own.
	Export
	Block
	Empty
	If
	For
	// ForEach is for-in, for-of and for await.
	ForEach
	While
	DoWhile
	Switch
	Try
	With
	// Labeled is the Parent of its statement. Nothing may come between a label and a loop.
	Labeled
	Return
	Throw
	// Jump is break or continue.
	Jump
	Debugger
)

// Statement spans its semicolon, if it has one. A function's body is not a statement.
type Statement struct {
	Span
	Kind Kind
	// Function is nil at the top level.
	Function *Function
	// Parent is the statement around it in the same function, or nil.
	Parent *Statement
	// Bare says that it is the body of an if, an else, a loop, a with or a label. A second statement there needs braces.
	Bare bool
	// Value is what is returned or thrown, the test of an if or a loop, or the subject of a switch, a with or a ForEach.
	// It is empty where there is none.
	Value Span
	// Update is the third part of a For.
	Update Span
	// Catch and Finally are those blocks of a Try, and Caught is the catch's parameter if that is a plain name.
	Catch, Finally *Statement
	Caught         *Variable

	outer *Statement // the statement around it, in whatever function
}

// IsLoop reports whether the statement repeats its body.
func (s *Statement) IsLoop() bool {
	return s.Kind == For || s.Kind == ForEach || s.Kind == While || s.Kind == DoWhile
}

// Handlers says whether an exception in the statement meets a catch in its function, and whether it meets a finally.
func (s *Statement) Handlers() (catch, finally bool) {
	for ; s != nil && s.Parent != nil; s = s.Parent {
		if try := s.Parent; try.Kind == Try && s != try.Finally {
			catch, finally = catch || try.Catch != nil && s != try.Catch, finally || try.Finally != nil
		}
	}
	return catch, finally
}

// Function is a function, an arrow, a method or a class's static block. A method starts at its first modifier.
type Function struct {
	Span
	// Name is its own, or that of the variable or property that it is given to, or "". NameAt is where that stands.
	Name   string
	NameAt int
	// Class is the name of the innermost class around it, or "".
	Class string
	// Params has the parameters' names by position, and "" for a pattern.
	Params []string
	// Body spans the braces, or a Concise arrow's expression with any parentheses.
	Body Span
	// Entry is where code can be put to run first: after the brace and the directives, the last of which may lack its semicolon.
	Entry                            int
	Arrow, Concise, Async, Generator bool
	// UsesThis says that it, or an arrow that shares its this, has this or super.
	UsesThis bool
	// Returns are its own return statements.
	Returns []*Statement
	// Suspensions are the offsets of its own await and yield keywords.
	Suspensions []int
	Parent      *Function

	class *class
	scope *scope
	// plain says that its parameters have no default, pattern or rest, and so share a scope with its body.
	plain bool
}

// Script is an outline. It does not change, and is safe for concurrent use.
type Script struct {
	*Text
	// Statements and Functions are in the order of their starts.
	Statements []*Statement
	Functions  []*Function
	// Suspensions are the offsets of the await keywords at the top level.
	Suspensions []int
	// Values and Awaited are in the order of their ends. Awaited are the operands of await.
	Values  []Value
	Awaited []Span

	classes    []*class // those with #names
	scopes     []*scope
	references []reference
	fields     map[*Function][]Span // the initialisers of the classes directly in each function
	origins    sync.Map             // originKey to *origin
}

// Parse outlines a script, a CommonJS module or an ES module.
func Parse(text string) (*Script, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the script is larger than %d MiB; build smaller bundles for debugging", MaxSize>>20)
	}
	p := newParser(text)
	p.statements(true)
	if !p.atEnd() {
		p.unexpected()
	}
	if p.err != nil {
		return nil, p.err
	}
	p.link()
	return p.Script, nil
}

// FunctionAt returns the innermost function at an offset, or nil.
func (s *Script) FunctionAt(offset int) *Function {
	f := lastFrom(s.Functions, offset)
	for f != nil && !f.Holds(offset) {
		f = f.Parent
	}
	return f
}

// StatementAt returns the innermost statement at an offset, or nil. In a Concise arrow, it is one of a function around it.
func (s *Script) StatementAt(offset int) *Statement {
	statement := lastFrom(s.Statements, offset)
	for statement != nil && !statement.Holds(offset) {
		statement = statement.outer
	}
	return statement
}

// InField reports whether an offset is in the initialiser of a class's field, which runs as a function of its own.
func (s *Script) InField(offset int) bool {
	return slices.ContainsFunc(s.fields[s.FunctionAt(offset)], func(field Span) bool { return field.Holds(offset) })
}

// StatementFrom returns the first statement that starts at an offset or after it, or nil. A map may lead to a line's indent.
func (s *Script) StatementFrom(offset int) *Statement {
	if i := sort.Search(len(s.Statements), func(i int) bool { return s.Statements[i].Start >= offset }); i < len(s.Statements) {
		return s.Statements[i]
	}
	return nil
}

// Returning returns the function that V8's break location of the type "return" at an offset belongs to, or nil for the top
// level. V8 puts it just past a return statement, which it returns too, or a Concise arrow; else at the closing brace.
func (s *Script) Returning(offset int) (*Function, *Statement) {
	inner, statement := s.FunctionAt(offset-1), s.StatementAt(offset-1)
	switch {
	case inner != nil && inner.Concise && inner.End == offset:
		return inner, nil
	case statement != nil && statement.Kind == Return && statement.End == offset:
		return statement.Function, statement
	}
	return s.FunctionAt(offset), nil
}

// spanned is whatever embeds a Span.
type spanned interface{ span() Span }

func (s Span) span() Span { return s }

// lastFrom returns the last item that does not start after an offset.
func lastFrom[T spanned](items []T, offset int) (last T) {
	if after := sort.Search(len(items), func(i int) bool { return items[i].span().Start > offset }); after > 0 {
		return items[after-1]
	}
	return last
}

// nest sorts items by their starts, and tells each the one around it.
func nest[T spanned](items []T, adopt func(inner, outer T)) {
	sort.SliceStable(items, func(i, j int) bool {
		a, b := items[i].span(), items[j].span()
		return a.Start < b.Start || a.Start == b.Start && a.End > b.End
	})
	var open []T
	for _, item := range items {
		for len(open) > 0 && open[len(open)-1].span().End <= item.span().Start {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			adopt(item, open[len(open)-1])
		}
		open = append(open, item)
	}
}

// link joins the parts once all are read. Sooner it cannot: a list in parentheses turns out to be an arrow's parameters only at its end.
func (s *Script) link() {
	nest(s.Statements, func(inner, outer *Statement) {
		if inner.outer = outer; outer.Function == inner.Function {
			inner.Parent = outer
		}
	})
	nest(s.Functions, func(inner, outer *Function) { inner.Parent = outer })
	for _, f := range slices.Backward(s.Functions) {
		if f.Arrow && f.UsesThis && f.Parent != nil {
			f.Parent.UsesThis = true
		}
	}
	nest(s.scopes, func(inner, outer *scope) { inner.parent = outer })
	for _, f := range s.Functions {
		if f.class != nil {
			f.Class = f.class.name
		}
	}
	for _, r := range s.references {
		if r.written && !r.declares {
			if v := s.Lookup(r.name, r.start); v != nil {
				v.Assigned = true
			}
		}
	}
}
