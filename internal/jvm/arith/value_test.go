package arith

import (
	"errors"
	"math"
	"slices"
	"testing"
)

func TestString(t *testing.T) {
	for want, v := range map[string]Value{
		"true": OfBool(true), "-128": OfByte(-128), "-300": OfShort(-300), "é": OfChar('é'), "\ufffd": OfChar(0xd800),
		"-9223372036854775808": OfLong(math.MinInt64), "1.0E10": OfDouble(1e10), "1.0E-5": OfDouble(1e-5),
		"-0.0": OfDouble(math.Copysign(0, -1)), "100.0": OfDouble(100), "0.001": OfDouble(0.001), "9999999.0": OfDouble(9999999),
		"1.0E7": OfFloat(1e7), "2.0E23": OfDouble(2e23), "0.1": OfFloat(0.1), "NaN": OfDouble(math.NaN()),
		"4.9E-324": OfDouble(math.SmallestNonzeroFloat64), "1.4E-45": OfFloat(math.SmallestNonzeroFloat32),
		"3.4028235E38": OfFloat(math.MaxFloat32), "2.4414062E-4": OfFloat(0x1p-12), "-Infinity": OfDouble(math.Inf(-1)),
	} {
		if got := v.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUTF16KeepsALoneSurrogate(t *testing.T) {
	got := append(OfChar(0xd800).UTF16(), OfInt(-1).UTF16()...)
	if want := []uint16{0xd800, '-', '1'}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestKindNamed(t *testing.T) {
	for _, kind := range kinds {
		if got, ok := KindNamed(kind.String()); !ok || got != kind {
			t.Errorf("%s names %s", kind, got)
		}
	}
	if _, ok := KindNamed("void"); ok {
		t.Error("void names a kind")
	}
}

func TestDivisionByZeroIsRecognisable(t *testing.T) {
	if _, err := Compound("%", OfByte(1), OfLong(0)); !errors.Is(err, ErrDivideByZero) {
		t.Errorf("got %v", err)
	}
}

func TestZeroValueAndUnknownOperatorsAreRefused(t *testing.T) {
	for name, apply := range map[string]func() (Value, error){
		"zero ==":   func() (Value, error) { return Binary("==", Value{}, Value{}) },
		"zero -":    func() (Value, error) { return Unary("-", Value{}) },
		"zero cast": func() (Value, error) { return Cast(Value{}, Int) },
		"binary **": func() (Value, error) { return Binary("**", OfInt(1), OfInt(1)) },
		"unary *":   func() (Value, error) { return Unary("*", OfInt(1)) },
	} {
		if v, err := apply(); err == nil {
			t.Errorf("%s gave %s", name, v)
		}
	}
}
