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
		return shortest(f, 'f', size)
	}
	digits, exponent, _ := strings.Cut(shortest(f, 'e', size), "e")
	return digits + "E" + strings.TrimPrefix(exponent[:1], "+") + strings.TrimLeft(exponent[1:], "0")
}

// shortest returns the fewest digits that identify f. Unlike Go, Java keeps a digit after the point and uses it
// to come nearer (4.9E-324, not 5.0E-324), and settles every tie on the even digit (2.4414062E-4f).
func shortest(f float64, format byte, size int) string {
	text := strconv.FormatFloat(f, format, -1, size)
	digits, _, _ := strings.Cut(text, "e")
	_, fraction, _ := strings.Cut(digits, ".")
	nearest := strconv.FormatFloat(f, format, max(1, len(fraction)), size)
	// Below a power of two the values lie closer together, so the nearest digits may identify the neighbour.
	if back, err := strconv.ParseFloat(nearest, size); err == nil && back == f {
		return nearest
	}
	return text
}
