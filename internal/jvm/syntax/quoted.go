package syntax

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

func (l *lexer) charLiteral() *Literal {
	start := l.at
	units := l.quoted('\'', "character literal")
	if len(units) != 1 {
		fail(l.offsets[start], "single quotes hold exactly one char, found %s; write a string in double quotes, as in \"text\"",
			l.quoteFrom(start))
	}
	return &Literal{Kind: CharLiteral, Int: int64(units[0])}
}

func (l *lexer) stringLiteral() *Literal {
	if start := l.at; l.accept(`"""`) {
		return &Literal{Kind: StringLiteral, UTF16: l.textBlock(start)}
	}
	return &Literal{Kind: StringLiteral, UTF16: l.quoted('"', "string")}
}

func (l *lexer) quoted(mark rune, what string) []uint16 {
	start := l.at
	var units []uint16
	for l.at++; !l.accept(string(mark)); {
		if l.atLineEnd() {
			fail(l.offsets[start], "this %s is not closed: expected %c before the end of the line", what, mark)
		}
		units = appendUnits(units, l.character())
	}
	return units
}

// appendUnits keeps a lone surrogate, which utf16.AppendRune would replace.
func appendUnits(units []uint16, r rune) []uint16 {
	if r <= math.MaxUint16 {
		return append(units, uint16(r))
	}
	return utf16.AppendRune(units, r)
}

// character reads one character or escape sequence (JLS 3.10.7).
func (l *lexer) character() rune {
	start, r := l.at, l.peek(0)
	l.at++
	if r != '\\' {
		return r
	}
	if i := strings.IndexRune(`bstnfr"'\`, l.peek(0)); i >= 0 {
		l.at++
		return rune("\b \t\n\f\r\"'\\"[i])
	}
	r = 0
	for l.at-start <= 3 && r < 0o40 && l.acceptAny("01234567") {
		r = r*8 + l.peek(-1) - '0'
	}
	if l.at == start+1 {
		l.at = min(l.at+1, len(l.chars))
		fail(l.offsets[start], `unknown escape %s; write a backslash as \\`, l.quoteFrom(start))
	}
	return r
}

// blockChar is a character of a text block. An escape is never incidental white space, whatever it stands for.
type blockChar struct {
	r       rune
	escaped bool
}

// joinLines stands for a backslash at the end of a line.
const joinLines rune = -2

// textBlock reads what follows the opening quotes (JLS 3.10.6).
func (l *lexer) textBlock(start int) []uint16 {
	for strings.ContainsRune(" \t\f", l.peek(0)) {
		l.at++
	}
	if !l.acceptLineBreak() {
		fail(l.offsets[l.at], `expected a line break after the """ that opens a text block`)
	}
	var lines [][]blockChar
	var line []blockChar
	for !l.accept(`"""`) {
		switch {
		case l.peek(0) == endOfText:
			fail(l.offsets[start], `this text block is not closed: expected """`)
		case l.acceptLineBreak():
			lines, line = append(lines, line), nil
		case l.peek(0) == '\\' && (l.peek(1) == '\n' || l.peek(1) == '\r'):
			l.at++
			line = append(line, blockChar{joinLines, true})
		default:
			escaped := l.peek(0) == '\\'
			line = append(line, blockChar{l.character(), escaped})
		}
	}
	return stripIndent(append(lines, line))
}

func (l *lexer) acceptLineBreak() bool { return l.accept("\r\n") || l.acceptAny("\r\n") }

func stripIndent(lines [][]blockChar) []uint16 {
	last := len(lines) - 1
	indent := len(lines[last]) // the closing line counts even when it is blank
	for _, line := range lines {
		if first := slices.IndexFunc(line, blockChar.isContent); first >= 0 {
			indent = min(indent, first)
		}
	}
	var units []uint16
	for i, line := range lines {
		for len(line) > 0 && !line[len(line)-1].isContent() {
			line = line[:len(line)-1]
		}
		breaks := i < last
		for _, c := range line[min(indent, len(line)):] {
			if c.r == joinLines {
				breaks = false
			} else {
				units = appendUnits(units, c.r)
			}
		}
		if breaks {
			units = append(units, '\n')
		}
	}
	return units
}

// isContent is the opposite of Java's Character.isWhitespace, which leaves out the spaces that do not break.
func (c blockChar) isContent() bool {
	if c.escaped || strings.ContainsRune("\u00a0\u2007\u202f", c.r) {
		return true
	}
	return !unicode.Is(unicode.Z, c.r) && !strings.ContainsRune("\t\v\f\x1c\x1d\x1e\x1f", c.r)
}
