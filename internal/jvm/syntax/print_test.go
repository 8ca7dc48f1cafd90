package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

// show prints a tree in prefix form, which leaves no doubt about its shape.
func show(e Expr) string {
	var head string
	switch e := e.(type) {
	case *Literal:
		return showLiteral(e)
	case *Name:
		return e.Name
	case *This:
		return qualified(e.Qualifier, "this")
	case *Super:
		return qualified(e.Qualifier, "super")
	case *ClassLiteral:
		return qualified(&e.Type, "class")
	case *Paren:
		head = "paren"
	case *Field:
		head = "." + e.Name
	case *Call:
		head = e.Name + "()"
		if e.X != nil {
			head = "." + head
		}
	case *Index:
		head = "[]"
	case *New:
		head = "new " + showType(e.Type)
		if e.Outer != nil {
			head = "." + head
		}
	case *NewArray:
		head = "array " + showType(e.Type)
		if e.Lengths != nil {
			head = "sized " + showType(e.Type)
		}
	case *Cast:
		head = "cast " + showType(e.Type)
		for _, bound := range e.Bounds {
			head += "&" + showType(bound)
		}
	case *InstanceOf:
		head = strings.TrimSuffix("is "+showType(e.Type)+":"+e.Binding, ":")
	case *Unary:
		head = e.Op
	case *IncDec:
		head = e.Op + "_"
		if e.Postfix {
			head = "_" + e.Op
		}
	case *Binary:
		head = e.Op
	case *Assign:
		head = e.Op + "="
	case *Conditional:
		head = "?"
	case *Lambda:
		head = strings.Join(e.Params, ",") + "->"
	case *MethodRef:
		head = "::" + e.Name
		if e.Type != nil {
			head = showType(*e.Type) + head
		}
	}
	for _, child := range children(e) {
		head += " " + show(child)
	}
	return "(" + head + ")"
}

func showType(t Type) string { return t.Name + strings.Repeat("[]", t.Dims) }

func qualified(t *Type, keyword string) string {
	if t == nil {
		return keyword
	}
	return showType(*t) + "." + keyword
}

func showLiteral(e *Literal) string {
	switch e.Kind {
	case NullLiteral:
		return "null"
	case BoolLiteral:
		return strconv.FormatBool(e.Bool)
	case CharLiteral:
		return fmt.Sprintf("'%c'", e.Int)
	case IntLiteral:
		return fmt.Sprint(e.Int)
	case LongLiteral:
		return fmt.Sprint(e.Int, "L")
	case FloatLiteral:
		return fmt.Sprint(e.Float, "f")
	case DoubleLiteral:
		return fmt.Sprint(e.Float, "d")
	default:
		return fmt.Sprintf("%c", e.UTF16)
	}
}
