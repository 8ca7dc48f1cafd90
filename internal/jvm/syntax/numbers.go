package syntax

import (
	"strconv"
	"strings"
)

const (
	decimalDigits = "0123456789"
	hexDigits     = "0123456789abcdefABCDEF"
)

// number reads an integer or floating-point literal (JLS 3.10.1 and 3.10.2).
func (l *lexer) number() token {
	start := l.at
	base, digitSet, exponentMarks := 10, decimalDigits, "eE"
	switch {
	case l.accept("0x"), l.accept("0X"):
		base, digitSet, exponentMarks = 16, hexDigits, "pP"
	case l.accept("0b"), l.accept("0B"):
		base = 2
	}
	mantissa := l.digits(digitSet)
	hasPoint := base != 2 && l.accept(".")
	if hasPoint {
		mantissa += "." + l.digits(digitSet)
	}
	if mantissa == "" || mantissa == "." {
		l.badNumber(start, "expected a digit")
	}
	exponent := ""
	if base != 2 && l.acceptAny(exponentMarks) {
		exponent = l.exponent(start)
	}
	if base == 16 && hasPoint && exponent == "" {
		l.badNumber(start, "a hexadecimal fraction needs an exponent, as in 0x1.8p0")
	}
	var t token
	switch {
	case base != 2 && l.acceptAny("fF"):
		t = l.floating(start, FloatLiteral, base, mantissa, exponent)
	case base != 2 && l.acceptAny("dD"), hasPoint, exponent != "":
		t = l.floating(start, DoubleLiteral, base, mantissa, exponent)
	case l.acceptAny("lL"):
		t = l.integer(start, LongLiteral, base, mantissa)
	default:
		t = l.integer(start, IntLiteral, base, mantissa)
	}
	if continuesName(l.peek(0)) {
		l.badNumber(start, "a letter cannot follow it")
	}
	return t
}

func (l *lexer) badNumber(start int, why string) {
	for continuesName(l.peek(0)) {
		l.at++
	}
	fail(l.offsets[start], "malformed number %s: %s", l.quoteFrom(start), why)
}

// digits reads a run of digits, which may be empty, and drops its underscores.
func (l *lexer) digits(set string) string {
	start := l.at
	for strings.ContainsRune(set, l.peek(0)) || l.peek(0) == '_' {
		l.at++
	}
	run := string(l.chars[start:l.at])
	if strings.Trim(run, "_") != run {
		fail(l.offsets[start], "an underscore in a number must stand between digits, as in 1_000")
	}
	return strings.ReplaceAll(run, "_", "")
}

func (l *lexer) exponent(start int) string {
	sign := "+"
	if !l.accept("+") && l.accept("-") {
		sign = "-"
	}
	digits := l.digits(decimalDigits)
	if digits == "" {
		l.badNumber(start, "expected the digits of an exponent")
	}
	return sign + digits
}

func (l *lexer) integer(start int, kind LiteralKind, base int, digits string) token {
	if base == 10 && len(digits) > 1 && digits[0] == '0' {
		base = 8
	}
	switch {
	case base == 8 && strings.ContainsAny(digits, "89"):
		l.badNumber(start, "a leading 0 makes it octal, which has the digits 0 to 7")
	case base == 2 && strings.Trim(digits, "01") != "":
		l.badNumber(start, "binary has the digits 0 and 1")
	}
	size := 64
	if kind == IntLiteral {
		size = 32
	}
	// Other bases may set the sign bit. A decimal may reach it only to be negated.
	signBit := uint64(1) << (size - 1)
	n, err := strconv.ParseUint(digits, base, size)
	if err != nil || base == 10 && n > signBit {
		failTooLarge(l.offsets[start], l.quoteFrom(start), kind)
	}
	value := int64(n)
	if kind == IntLiteral {
		value = int64(int32(n))
	}
	return token{literal: &Literal{Kind: kind, Int: value}, needsMinus: base == 10 && n == signBit}
}

func failTooLarge(offset int, quoted string, kind LiteralKind) {
	if kind == IntLiteral {
		fail(offset, "%s is too large for an int; add L to make it a long", quoted)
	}
	fail(offset, "%s is too large for a long", quoted)
}

func (l *lexer) floating(start int, kind LiteralKind, base int, mantissa, exponent string) token {
	size, name := 64, "double"
	if kind == FloatLiteral {
		size, name = 32, "float"
	}
	text := mantissa
	switch {
	case base == 16:
		text = "0x" + mantissa + "p" + exponent
	case exponent != "":
		text += "e" + exponent
	}
	f, err := strconv.ParseFloat(text, size)
	switch {
	case err != nil:
		fail(l.offsets[start], "%s is too large for a %s", l.quoteFrom(start), name)
	case f == 0 && strings.Trim(mantissa, "0.") != "":
		fail(l.offsets[start], "%s is too small for a %s: it would be 0", l.quoteFrom(start), name)
	}
	return token{literal: &Literal{Kind: kind, Float: f}}
}
