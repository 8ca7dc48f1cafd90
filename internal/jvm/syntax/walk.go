package syntax

import "slices"

// Inspect calls visit for e and, if that returns true, inspects e's children in source order.
func Inspect(e Expr, visit func(Expr) bool) {
	if visit(e) {
		for _, child := range children(e) {
			Inspect(child, visit)
		}
	}
}

func children(e Expr) []Expr {
	var all []Expr
	switch e := e.(type) {
	case *Paren:
		all = []Expr{e.X}
	case *Field:
		all = []Expr{e.X}
	case *Call:
		all = append([]Expr{e.X}, e.Args...)
	case *Index:
		all = []Expr{e.X, e.Index}
	case *New:
		all = append([]Expr{e.Outer}, e.Args...)
	case *NewArray:
		all = slices.Concat(e.Lengths, e.Elements)
	case *Cast:
		all = []Expr{e.X}
	case *InstanceOf:
		all = []Expr{e.X}
	case *Unary:
		all = []Expr{e.X}
	case *IncDec:
		all = []Expr{e.X}
	case *Binary:
		all = []Expr{e.X, e.Y}
	case *Assign:
		all = []Expr{e.Target, e.Value}
	case *Conditional:
		all = []Expr{e.Cond, e.Then, e.Else}
	case *Lambda:
		all = []Expr{e.Body}
	case *MethodRef:
		all = []Expr{e.X}
	}
	return slices.DeleteFunc(all, func(child Expr) bool { return child == nil })
}

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// LastSegment returns the last step of a path: "none" of user.none, "getNone()" of user.getNone(), "[1]" of users[1].
// It looks through parentheses and casts. Any other expression is its own last segment.
func LastSegment(e Expr) Span {
	switch e := Unparen(e).(type) {
	case *Field:
		return e.Segment
	case *Call:
		return e.Segment
	case *Index:
		return e.Segment
	case *Cast:
		return LastSegment(e.X)
	default:
		return e.Range()
	}
}

// DottedName returns "a.b.c" if e is a Name or a chain of Fields over one, and so might name a class or a package.
func DottedName(e Expr) (string, bool) {
	switch e := e.(type) {
	case *Name:
		return e.Name, true
	case *Field:
		if prefix, ok := DottedName(e.X); ok {
			return prefix + "." + e.Name, true
		}
	}
	return "", false
}
