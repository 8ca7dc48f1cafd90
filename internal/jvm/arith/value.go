// Package arith computes with Java's primitive values exactly as a JVM does, without one.
// Operators are named by their source text, such as ">>>". Type errors use javac's words.
package arith

import "math"

// Kind is a primitive type. The zero Kind is none of them.
type Kind uint8

// The primitive types. The numeric ones are in the order of promotion.
const (
	Boolean Kind = iota + 1
	Byte
	Short
	Char
	Int
	Long
	Float
	Double
)

// String returns the type's keyword.
func (k Kind) String() string {
	if k < Boolean || k > Double {
		return "<no primitive>"
	}
	return [...]string{"boolean", "byte", "short", "char", "int", "long", "float", "double"}[k-Boolean]
}

// KindNamed returns the kind that a keyword such as "int" names.
func KindNamed(keyword string) (Kind, bool) {
	for k := Boolean; k <= Double; k++ {
		if k.String() == keyword {
			return k, true
		}
	}
	return 0, false
}

// IsNumeric reports whether k is a primitive type other than boolean.
func (k Kind) IsNumeric() bool { return Byte <= k && k <= Double }

// IsIntegral reports whether k is byte, short, char, int or long.
func (k Kind) IsIntegral() bool { return Byte <= k && k <= Long }

// IsFloating reports whether k is float or double.
func (k Kind) IsFloating() bool { return k == Float || k == Double }

// Value is a primitive value. Go's == compares kind and bits; for Java's, use Binary.
// The zero Value has no kind, and every operator refuses it.
type Value struct {
	kind Kind
	bits uint64
}

// OfBool returns a boolean.
func OfBool(b bool) Value {
	if b {
		return Value{Boolean, 1}
	}
	return Value{Boolean, 0}
}

// OfByte returns a byte.
func OfByte(n int8) Value { return Value{Byte, uint64(n)} }

// OfShort returns a short.
func OfShort(n int16) Value { return Value{Short, uint64(n)} }

// OfChar returns a char.
func OfChar(unit uint16) Value { return Value{Char, uint64(unit)} }

// OfInt returns an int.
func OfInt(n int32) Value { return Value{Int, uint64(n)} }

// OfLong returns a long.
func OfLong(n int64) Value { return Value{Long, uint64(n)} }

// OfFloat returns a float.
func OfFloat(f float32) Value { return Value{Float, uint64(math.Float32bits(f))} }

// OfDouble returns a double.
func OfDouble(f float64) Value { return Value{Double, math.Float64bits(f)} }

// OfBits returns the value that the low bits represent, as a JVM stores it. Bits beyond the kind's width are ignored.
func OfBits(kind Kind, bits uint64) Value {
	switch kind {
	case Boolean:
		return OfBool(uint8(bits) != 0)
	case Byte:
		return OfByte(int8(bits))
	case Short:
		return OfShort(int16(bits))
	case Char:
		return OfChar(uint16(bits))
	case Int:
		return OfInt(int32(bits))
	case Float:
		return Value{Float, uint64(uint32(bits))}
	default:
		return Value{kind, bits}
	}
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Bits is the inverse of OfBits. Signed integers are sign-extended.
func (v Value) Bits() uint64 { return v.bits }

// Bool reports whether v is the boolean true.
func (v Value) Bool() bool { return v == OfBool(true) }

// Int64 returns a numeric value as Java's (long) cast gives it.
func (v Value) Int64() int64 {
	if v.kind.IsFloating() {
		return saturate(v.Float64(), math.MinInt64, math.MaxInt64)
	}
	return int64(v.bits)
}

// Float32 returns a numeric value as Java's (float) cast gives it.
func (v Value) Float32() float32 {
	switch v.kind {
	case Float:
		return math.Float32frombits(uint32(v.bits))
	case Double:
		return float32(math.Float64frombits(v.bits))
	default:
		return float32(int64(v.bits)) // not by way of float64, which would round a long twice
	}
}

// Float64 returns a numeric value as Java's (double) cast gives it.
func (v Value) Float64() float64 {
	switch v.kind {
	case Float:
		return float64(v.Float32())
	case Double:
		return math.Float64frombits(v.bits)
	default:
		return float64(int64(v.bits))
	}
}

// saturate truncates as JLS 5.1.3 says. Go leaves NaN and values out of range to the processor.
func saturate(f float64, lowest, highest int64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f <= float64(lowest):
		return lowest
	case f >= float64(highest):
		return highest
	default:
		return int64(f)
	}
}
