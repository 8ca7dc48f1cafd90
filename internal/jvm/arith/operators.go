package arith

import (
	"errors"
	"fmt"
	"math"
)

// ErrDivideByZero is the outcome of an integer / or % by zero.
var ErrDivideByZero = errors.New("java.lang.ArithmeticException: / by zero")

// UnaryKind returns the kind that Unary gives, or its type error.
func UnaryKind(op string, k Kind) (Kind, error) {
	switch {
	case (op == "+" || op == "-") && k.IsNumeric(), op == "~" && k.IsIntegral():
		return Promote(k), nil
	case (op == "++" || op == "--") && k.IsNumeric(), op == "!" && k == Boolean:
		return k, nil
	default:
		return 0, fmt.Errorf("bad operand type %s for unary operator '%s'", k, op)
	}
}

// Unary applies + - ~ or !. For ++ and -- it returns the variable's new value.
func Unary(op string, v Value) (Value, error) {
	kind, err := UnaryKind(op, v.kind)
	if err != nil {
		return Value{}, err
	}
	switch op {
	case "!":
		return OfBool(!v.Bool()), nil
	case "~":
		return OfBits(kind, ^v.bits), nil
	case "++", "--":
		return Compound(op[:1], v, OfInt(1))
	case "-":
		if kind.IsFloating() {
			return convert(OfDouble(-v.Float64()), kind), nil
		}
		return OfBits(kind, -v.bits), nil
	default:
		return convert(v, kind), nil
	}
}

// BinaryKind returns the kind that Binary gives, or its type error.
func BinaryKind(op string, a, b Kind) (Kind, error) {
	numeric := a.IsNumeric() && b.IsNumeric()
	integral := a.IsIntegral() && b.IsIntegral()
	logical := a == Boolean && b == Boolean
	var kind Kind
	var allowed bool
	switch op {
	case "+", "-", "*", "/", "%":
		kind, allowed = PromoteBoth(a, b), numeric
	case "<<", ">>", ">>>":
		kind, allowed = Promote(a), integral
	case "<", "<=", ">", ">=":
		kind, allowed = Boolean, numeric
	case "==", "!=":
		if !numeric && !logical {
			return 0, fmt.Errorf("incomparable types: %s and %s", a, b)
		}
		return Boolean, nil
	case "&", "|", "^":
		if logical {
			return Boolean, nil
		}
		kind, allowed = PromoteBoth(a, b), integral
	case "&&", "||":
		kind, allowed = Boolean, logical
	}
	if !allowed {
		return 0, fmt.Errorf("bad operand types for binary operator '%s': %s and %s", op, a, b)
	}
	return kind, nil
}

// Binary applies a binary operator. Not evaluating the right side of && and || is up to the caller.
func Binary(op string, a, b Value) (Value, error) {
	kind, err := BinaryKind(op, a.kind, b.kind)
	if err != nil {
		return Value{}, err
	}
	operands := PromoteBoth(a.kind, b.kind)
	switch op {
	case "<<", ">>", ">>>":
		return shift(op, kind, a.Int64(), b.bits), nil
	case "&", "&&":
		return OfBits(kind, a.bits&b.bits), nil
	case "|", "||":
		return OfBits(kind, a.bits|b.bits), nil
	case "^":
		return OfBits(kind, a.bits^b.bits), nil
	}
	if operands.IsFloating() {
		x, y := convert(a, operands).Float64(), convert(b, operands).Float64()
		if kind == Boolean {
			return OfBool(compare(op, x, y)), nil
		}
		if op == "%" {
			return convert(OfDouble(math.Mod(x, y)), kind), nil
		}
		// A double has over twice a float's precision, so rounding its result again gives the float result.
		return convert(OfDouble(calculate(op, x, y)), kind), nil
	}
	x, y := a.Int64(), b.Int64()
	switch {
	case kind == Boolean:
		return OfBool(compare(op, x, y)), nil
	case y == 0 && (op == "/" || op == "%"):
		return Value{}, ErrDivideByZero
	case op == "%":
		return OfBits(kind, uint64(x%y)), nil
	default:
		return OfBits(kind, uint64(calculate(op, x, y))), nil
	}
}

// Compound returns the new value of a variable after "variable op= operand". op has no "=".
func Compound(op string, variable, operand Value) (Value, error) {
	result, err := Binary(op, variable, operand)
	if err != nil {
		return Value{}, err
	}
	return Cast(result, variable.kind)
}

// ConditionalKind returns the kind of "c ? a : b" (JLS 15.25). constA and constB are the values of the branches
// that are constant expressions, else the zero Value. It returns false for a boolean and a number, which Java boxes.
func ConditionalKind(a, b Kind, constA, constB Value) (Kind, bool) {
	switch {
	case a == b:
		return a, true
	case !a.IsNumeric() || !b.IsNumeric():
		return 0, false
	case max(a, b) == Short:
		return Short, true
	case a < Int && constB.kind == Int && Assignable(constB, a, true):
		return a, true
	case b < Int && constA.kind == Int && Assignable(constA, b, true):
		return b, true
	default:
		return PromoteBoth(a, b), true
	}
}

func shift(op string, kind Kind, n int64, distance uint64) Value {
	unsigned := uint64(n)
	distance %= 64
	if kind == Int {
		unsigned = uint64(uint32(n))
		distance %= 32
	}
	switch op {
	case "<<":
		return OfBits(kind, unsigned<<distance)
	case ">>":
		return OfBits(kind, uint64(n>>distance))
	default:
		return OfBits(kind, unsigned>>distance)
	}
}

func calculate[T int64 | float64](op string, x, y T) T {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	default:
		return x / y
	}
}

func compare[T int64 | float64](op string, x, y T) bool {
	switch op {
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	case ">=":
		return x >= y
	case "==":
		return x == y
	default:
		return x != y
	}
}
