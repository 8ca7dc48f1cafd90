package eval

import (
	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// row marks an assignment to a row of a variables view.
type row struct {
	container *Expression // nil if no expression is known to lead to the row's object
}

// CompileRowAssignment is CompileAssignment for a member of an object in a variables view, where a number goes into the
// box that the row has. container is the expression that led to the object, for its type arguments. It may be "".
func CompileRowAssignment(target, value, container string) (*Expression, error) {
	assignment, err := CompileAssignment(target, value)
	if err != nil {
		return nil, err
	}
	assignment.row = &row{}
	if declared, err := Compile(container); err == nil {
		assignment.row.container = declared
	}
	return assignment, nil
}

func (ev evaluator) isRow(target syntax.Expr) bool {
	whole, isAssignment := ev.root.(*syntax.Assign)
	return ev.row != nil && isAssignment && whole.Target == target
}

// asDeclared gives a row's container its static type, if its expression still leads to it without running code.
func (ev evaluator) asDeclared(target syntax.Expr, container value) value {
	if !ev.isRow(target) || ev.row.container == nil {
		return container
	}
	declared, err := ev.row.container.start(ev.Scope).dryRun().eval(ev.row.container.root)
	if err != nil || declared.Object() != container.Object() {
		return container
	}
	return container.as(declared.static)
}

// reboxed converts a primitive for the box that a row is declared with, or else for the one that it holds.
// Any other value, and a primitive that does not convert, stays as it is.
func (ev evaluator) reboxed(target assignable, v value) (value, error) {
	declared := target.static
	if target.setter != "" {
		declared = elementType(target.container.static)
	}
	if !v.isPrimitive() || declared.kind() != 0 {
		return v, nil
	}
	kind := declared.unboxed()
	if kind == 0 && (target.field == nil || declared == unknownType) {
		old, err := ev.oldValue(target, nil)
		if err != nil {
			return value{}, err
		}
		was, isBox, err := ev.unbox(old)
		if !isBox || err != nil {
			return v, err
		}
		kind = was.Kind()
	}
	if kind == 0 || !arith.Assignable(v.primitive(), kind, v.constant) {
		return v, nil
	}
	p, err := arith.Cast(v.primitive(), kind)
	return ev.madeOf(primitiveValue(p), v), err
}
