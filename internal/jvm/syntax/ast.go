// Package syntax parses Java expressions (JLS chapter 15) for a debugger.
//
// It resolves no names: a.b.c is two Field nodes over a Name, whether a is a variable, a class or a package.
// Type arguments are checked and dropped, since a running JVM has erased them. Operators are their source text.
// Unlike javac it takes most keywords as member names, as in config.default: other JVM languages declare such fields.
package syntax

// Span is a range of bytes in the parsed text.
type Span struct{ Start, End int }

// Range returns the span itself, which gives every node that method.
func (s Span) Range() Span { return s }

// Text returns the span's part of the text that was given to Parse.
func (s Span) Text(source string) string { return source[s.Start:s.End] }

// Expr is a pointer to one of the node types of this file.
type Expr interface {
	Range() Span
	Text(source string) string
}

// Type is a type as written, less its type arguments.
type Type struct {
	Span Span
	Name string // "int", "String", "java.util.Map.Entry"; "void" only in a ClassLiteral
	Dims int    // pairs of brackets
}

// IsPrimitive reports whether t is one of the eight primitive types. An array of them is not.
func (t Type) IsPrimitive() bool { return t.Dims == 0 && isPrimitive(t.Name) }

// LiteralKind is the type of a Literal.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral LiteralKind = iota
	BoolLiteral
	CharLiteral
	IntLiteral
	LongLiteral
	FloatLiteral
	DoubleLiteral
	StringLiteral
)

// Literal is a literal. A minus sign is a Unary above it, except in -2147483648 and -9223372036854775808L.
type Literal struct {
	Span
	Kind  LiteralKind
	Bool  bool
	Int   int64    // of a char, int or long; 0xFFFFFFFF is -1
	Float float64  // of a double, or of a float, already rounded to 32 bits
	UTF16 []uint16 // of a string or text block; may hold lone surrogates
}

// Name is an identifier on its own.
type Name struct {
	Span
	Name string
}

// This is "this" or "Qualifier.this".
type This struct {
	Span
	Qualifier *Type // may be nil
}

// Super is "super" or "Qualifier.super". It occurs only as the X of a Field, Call or MethodRef.
type Super struct {
	Span
	Qualifier *Type // may be nil
}

// ClassLiteral is "Type.class".
type ClassLiteral struct {
	Span
	Type Type
}

// Paren is "(X)".
type Paren struct {
	Span
	X Expr
}

// Field is "X.Name".
type Field struct {
	Span
	X       Expr
	Name    string
	Segment Span // the name
}

// Call is "X.Name(Args)" or "Name(Args)".
type Call struct {
	Span
	X       Expr // may be nil
	Name    string
	Args    []Expr
	Segment Span // from the name to the closing parenthesis
}

// Index is "X[Index]".
type Index struct {
	Span
	X, Index Expr
	Segment  Span // from bracket to bracket
}

// New is "new Type(Args)" or "Outer.new Type(Args)".
type New struct {
	Span
	Outer Expr // may be nil
	Type  Type
	Args  []Expr
}

// NewArray is "new int[2][]", which has Lengths, or "new int[]{1, 2}", which has none.
// An initialiser inside another is a NewArray too, with its Type filled in.
type NewArray struct {
	Span
	Type     Type // of the array itself, so Dims is at least 1
	Lengths  []Expr
	Elements []Expr
}

// Cast is "(Type) X" or "(Type & Bounds) X".
type Cast struct {
	Span
	Type   Type
	Bounds []Type
	X      Expr
}

// InstanceOf is "X instanceof Type" or "X instanceof Type Binding".
type InstanceOf struct {
	Span
	X       Expr
	Type    Type
	Binding string // may be empty
}

// Unary is one of + - ~ ! before X.
type Unary struct {
	Span
	Op string
	X  Expr
}

// IncDec is ++ or -- before or after X.
type IncDec struct {
	Span
	Op      string
	X       Expr // a Name, Field or Index, with any parentheses removed
	Postfix bool
}

// Binary is "X Op Y", && and || included.
type Binary struct {
	Span
	Op   string
	X, Y Expr
}

// Assign is "Target = Value" or "Target Op= Value".
type Assign struct {
	Span
	Op     string // empty for =, "+" for += and so on
	Target Expr   // a Name, Field or Index, with any parentheses removed
	Value  Expr
}

// Conditional is "Cond ? Then : Else".
type Conditional struct {
	Span
	Cond, Then, Else Expr
}

// Lambda is "(Params) -> Body" or "(Params) -> { return Body; }". The types of parameters are dropped.
type Lambda struct {
	Span
	Params []string
	Body   Expr
}

// MethodRef is "X::Name" or "Type::Name". Type is set in place of X only where the syntax rules out a value:
// for a constructor, an array type or a type with arguments. So String::length has the Name String as its X.
type MethodRef struct {
	Span
	X    Expr
	Type *Type
	Name string // "new" for a constructor
}
