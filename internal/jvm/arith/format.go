package arith

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// String returns what String.valueOf gives on JDK 19 and later; earlier ones print a few floating-point values with
// more digits than they need. A surrogate char, which UTF-8 cannot hold, becomes U+FFFD: see UTF16.
func (v Value) String() string {
	switch v.kind {
	case Boolean:
		return strconv.FormatBool(v.Bool())
	case Char:
		return string(rune(v.bits))
	case Byte, Short, Int, Long:
		return strconv.FormatInt(v.Int64(), 10)
	case Float:
		return formatFloating(v.Float64(), 32)
	case Double:
		return formatFloating(v.Float64(), 64)
	default:
		return v.kind.String()
	}
}

// UTF16 is String in the units of a Java string, exact for every char.
func (v Value) UTF16() []uint16 {
	if v.kind == Char {
		return []uint16{uint16(v.bits)}
	}
	return utf16.Encode([]rune(v.String()))
}

func formatFloating(f float64, size int) string {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case f == 0 || 1e-3 <= magnitude && magnitude < 1e7:
		text := strconv.FormatFloat(f, 'f', -1, size)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	}
	text := strconv.FormatFloat(f, 'e', -1, size)
	if !strings.Contains(text, ".") {
		// Java prints at least two digits and picks the nearest such number: 4.9E-324, not 5.0E-324.
		text = strconv.FormatFloat(f, 'e', 1, size)
	}
	digits, exponent, _ := strings.Cut(text, "e")
	return digits + "E" + strings.TrimPrefix(exponent[:1], "+") + strings.TrimLeft(exponent[1:], "0")
}
