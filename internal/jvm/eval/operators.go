package eval

import (
	"fmt"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

func (ev evaluator) unary(x *syntax.Unary) (value, error) {
	v, err := ev.eval(x.X)
	if err != nil {
		return value{}, err
	}
	p, err := ev.primitiveOf(v)
	if err == nil {
		p, err = arith.Unary(x.Op, p)
	}
	result := primitiveValue(p)
	result.constant = v.constant
	return result, err
}

func (ev evaluator) binary(x *syntax.Binary) (value, error) {
	if x.Op == "&&" || x.Op == "||" {
		return ev.logical(x)
	}
	operands, err := ev.operands(x.X, x.Y)
	if err != nil {
		return value{}, err
	}
	result, err := ev.operate(x.Op, operands[0], operands[1])
	result.constant = operands[0].constant && operands[1].constant
	if result.identity != nil {
		result.identity.interned = result.constant
	}
	return result, err
}

func (ev evaluator) logical(x *syntax.Binary) (value, error) {
	holds, constant, err := ev.condition(x.X)
	if err == nil && holds == (x.Op == "&&") {
		var alsoConstant bool
		holds, alsoConstant, err = ev.condition(x.Y)
		constant = constant && alsoConstant
	} else if constant {
		constant = ev.constantOf(x.Y).Kind() != 0
	}
	result := boolValue(holds)
	result.constant = constant
	return result, err
}

func (ev evaluator) condition(x syntax.Expr) (holds, constant bool, err error) {
	v, err := ev.eval(x)
	if err == nil {
		holds, err = ev.truth(v)
	}
	return holds, v.constant, err
}

func (ev evaluator) operate(op string, a, b value) (value, error) {
	switch {
	case op == "+" && (a.isString() || b.isString() || a.static == stringType || b.static == stringType):
		return ev.join([]value{a, b}, "", "", "")
	case (op == "==" || op == "!=") && !a.isPrimitive() && !b.isPrimitive():
		same, err := ev.sameObject(a, b)
		return boolValue(same == (op == "==")), err
	}
	operands, err := both(ev, a, b, ev.primitiveOf)
	if err != nil {
		return value{}, err
	}
	p, err := arith.Binary(op, operands[0], operands[1])
	return primitiveValue(p), err
}

// both reads something of two values, side by side where both are in the JVM.
func both[T any](ev evaluator, a, b value, read func(value) (T, error)) ([]T, error) {
	if a.isObject() && b.isObject() {
		return mirror.Map(ev.Reader, []value{a, b}, read)
	}
	first, err := read(a)
	if err != nil {
		return nil, err
	}
	second, err := read(b)
	return []T{first, second}, err
}

// sameObject is == on references.
func (ev evaluator) sameObject(a, b value) (bool, error) {
	if a.isString() && b.isString() {
		return ev.sameString(a, b)
	}
	if a.held == nil {
		a, b = b, a
	}
	switch h := a.held.(type) {
	case nil:
		if a.isVoid() || b.isVoid() {
			return false, fmt.Errorf("a call without a result cannot be compared")
		}
		return a.Object() == b.Object(), nil
	case text:
		if b.IsNull() {
			return false, nil
		}
		return false, ev.checkComparableToText(b)
	case box:
		// Boxing gives the same object each time only for these values.
		if n := h.Int64(); h.Kind().IsFloating() || n < -128 || n > 127 {
			return false, nil
		}
		return ev.equals(a, b)
	}
	if b.IsNull() {
		return false, nil
	}
	return false, fmt.Errorf("%s was computed by the debugger, so == cannot compare it", ev.nameOf(a))
}

// checkComparableToText refuses what javac refuses, such as an enum == "NEW", which could only ever be false.
func (ev evaluator) checkComparableToText(v value) error {
	if v.static != unknownType {
		if possible, err := ev.isInstance(stringValue(""), v.static.erased(), nil); possible || err != nil {
			return err
		}
	} else if runtime, err := ev.runtimeType(v); err != nil || !runtime.Is("java.lang.Enum") {
		return err
	}
	return fmt.Errorf("%s is of type %s and can never be the same as a string; compare its name() or toString()", ev.nameOf(v), ev.typeName(v))
}

// stringOf is String.valueOf.
func (ev evaluator) stringOf(v value) (value, error) {
	switch {
	case v.isPrimitive():
		return ev.madeOf(heldValue(text(v.primitive().UTF16())), v), nil
	case v.IsNull():
		return stringValue("null"), nil
	case v.isString():
		return v, nil
	}
	result, err := ev.callOn(v, "toString", nil)
	if err != nil {
		return value{}, err
	}
	return ev.stringOf(result)
}
