package arith

import (
	"fmt"
	"math"
)

// Promote applies unary numeric promotion: byte, short and char become int. Other kinds stay.
func Promote(k Kind) Kind {
	if k.IsNumeric() {
		return max(k, Int)
	}
	return k
}

// PromoteBoth applies binary numeric promotion to two numeric kinds.
func PromoteBoth(a, b Kind) Kind { return max(a, b, Int) }

// Widens reports whether an identity or widening conversion leads from one kind to the other,
// which is what passing an argument allows.
func Widens(from, to Kind) bool {
	return from == to || from.IsNumeric() && to.IsNumeric() && from < to && to != Char
}

// Assignable reports whether v may be assigned to a variable of the given kind (JLS 5.2).
// The value of a constant expression no wider than int may also narrow, if it fits.
func Assignable(v Value, to Kind, constant bool) bool {
	if Widens(v.kind, to) {
		return true
	}
	return constant && Promote(v.kind) == Int && Promote(to) == Int && convert(v, to).Int64() == v.Int64()
}

// Assign converts v for a variable of the given kind, or says why it is not Assignable.
func Assign(v Value, to Kind, constant bool) (Value, error) {
	if v.kind.IsNumeric() && to.IsNumeric() && !Assignable(v, to, constant) {
		return Value{}, fmt.Errorf("incompatible types: possible lossy conversion from %s to %s", v.kind, to)
	}
	return Cast(v, to)
}

// Cast converts v as a cast does. It fails between boolean and a number.
func Cast(v Value, to Kind) (Value, error) {
	switch {
	case v.kind == Boolean && to == Boolean:
		return v, nil
	case v.kind.IsNumeric() && to.IsNumeric():
		return convert(v, to), nil
	default:
		return Value{}, inconvertible(v.kind, to)
	}
}

func inconvertible(from, to Kind) error {
	return fmt.Errorf("incompatible types: %s cannot be converted to %s", from, to)
}

// convert casts between numeric kinds.
func convert(v Value, to Kind) Value {
	switch {
	case to == Double:
		return OfDouble(v.Float64())
	case to == Float:
		return OfFloat(v.Float32())
	case v.kind.IsFloating() && to != Long:
		// A cast to byte, short or char saturates at int and then drops bits.
		return OfBits(to, uint64(saturate(v.Float64(), math.MinInt32, math.MaxInt32)))
	default:
		return OfBits(to, uint64(v.Int64()))
	}
}
