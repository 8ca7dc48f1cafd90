package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	keywordToken
	symbolToken
	literalToken
)

type token struct {
	Span
	kind    tokenKind
	text    string // of a name, keyword or symbol
	literal *Literal
	// needsMinus marks 2147483648 and 9223372036854775808L, whose literal holds the negated value.
	needsMinus bool
}

func isPrimitive(word string) bool {
	switch word {
	case "boolean", "byte", "short", "char", "int", "long", "float", "double":
		return true
	}
	return false
}

func isStatementKeyword(word string) bool {
	switch word {
	case "assert", "break", "continue", "do", "for", "if", "return", "synchronized", "throw", "try", "while":
		return true
	}
	return false
}

func isKeyword(word string) bool {
	switch word {
	case "abstract", "case", "catch", "class", "const", "default", "else", "enum", "extends", "final", "finally", "goto",
		"implements", "import", "instanceof", "interface", "native", "new", "package", "private", "protected", "public",
		"static", "strictfp", "super", "switch", "this", "throws", "transient", "void", "volatile":
		return true
	}
	return isPrimitive(word) || isStatementKeyword(word)
}

// symbols has the longer ones first. Each > stands alone, since it may close type arguments; the parser joins them.
const symbols = "<<= ... -> :: ++ -- && || == != <= << += -= *= /= %= &= |= ^= ( ) [ ] { } ; , . @ = < > ! ~ ? : + - * / % & | ^"

const endOfText rune = -1

// lexer reads characters after the translation of Unicode escapes, which Java does first and everywhere (JLS 3.3).
type lexer struct {
	source  string
	chars   []rune
	offsets []int // in source, of each of chars and of the end
	at      int
}

// tokenize returns the tokens of source, of which the last is an endToken.
func tokenize(source string) []token {
	l := &lexer{source: source}
	l.translate()
	var tokens []token
	for {
		l.skipBlanks()
		start := l.at
		t := l.token()
		t.Span = Span{l.offsets[start], l.offsets[l.at]}
		if t.literal != nil {
			t.kind, t.literal.Span = literalToken, t.Span
		}
		tokens = append(tokens, t)
		if t.kind == endToken {
			return tokens
		}
	}
}

func (l *lexer) translate() {
	backslashes, escaped := 0, false
	for offset := 0; offset < len(l.source); {
		r, size := utf8.DecodeRuneInString(l.source[offset:])
		if r == utf8.RuneError && size == 1 {
			fail(offset, "the text is not valid UTF-8")
		}
		escaped = (escaped || backslashes%2 == 0) && strings.HasPrefix(l.source[offset:], `\u`)
		if escaped {
			r, size = l.unicodeEscape(offset)
		}
		backslashes++
		if r != '\\' {
			backslashes = 0
		}
		if last := len(l.chars) - 1; last >= 0 && utf16.DecodeRune(l.chars[last], r) != unicode.ReplacementChar {
			l.chars[last] = utf16.DecodeRune(l.chars[last], r)
		} else {
			l.chars, l.offsets = append(l.chars, r), append(l.offsets, offset)
		}
		offset += size
	}
	l.offsets = append(l.offsets, len(l.source))
}

func (l *lexer) unicodeEscape(offset int) (r rune, size int) {
	digits := strings.TrimLeft(l.source[offset+1:], "u")
	unit, err := strconv.ParseUint(digits[:min(4, len(digits))], 16, 16)
	if err != nil || len(digits) < 4 {
		fail(offset, `expected four hex digits after \u; write a backslash as \\`)
	}
	return rune(unit), len(l.source) - len(digits) + 4 - offset
}

func (l *lexer) peek(ahead int) rune {
	if l.at+ahead >= len(l.chars) {
		return endOfText
	}
	return l.chars[l.at+ahead]
}

// accept skips the given ASCII text if it comes next.
func (l *lexer) accept(text string) bool {
	for i, r := range text {
		if l.peek(i) != r {
			return false
		}
	}
	l.at += len(text)
	return true
}

// acceptAny skips the next character if it is in the set.
func (l *lexer) acceptAny(set string) bool {
	if !strings.ContainsRune(set, l.peek(0)) {
		return false
	}
	l.at++
	return true
}

func (l *lexer) atLineEnd() bool {
	return slices.Contains([]rune{'\n', '\r', endOfText}, l.peek(0))
}

// quoteFrom quotes the source from the given character to the current one.
func (l *lexer) quoteFrom(start int) string {
	return quote(l.source[l.offsets[start]:l.offsets[l.at]])
}

func (l *lexer) skipBlanks() {
	for {
		start := l.at
		switch {
		case l.acceptAny(" \t\f\r\n"):
		case l.accept("//"):
			for !l.atLineEnd() {
				l.at++
			}
		case l.accept("/*"):
			for ; !l.accept("*/"); l.at++ {
				if l.peek(0) == endOfText {
					fail(l.offsets[start], "this comment is not closed: expected `*/`")
				}
			}
		default:
			return
		}
	}
}

func (l *lexer) token() token {
	r := l.peek(0)
	switch {
	case r == endOfText:
		return token{kind: endToken}
	case startsName(r):
		return l.word()
	case isDigit(r), r == '.' && isDigit(l.peek(1)):
		return l.number()
	case r == '\'':
		return token{literal: l.charLiteral()}
	case r == '"':
		return token{literal: l.stringLiteral()}
	}
	for symbol := range strings.SplitSeq(symbols, " ") {
		if l.accept(symbol) {
			return token{kind: symbolToken, text: symbol}
		}
	}
	hint := ""
	switch {
	case strings.ContainsRune("“”‘’`", r):
		hint = `; write text in plain double quotes, as in "text"`
	case r == '\\':
		hint = "; a backslash belongs only inside quotes, so the expression may have been escaped once too often"
	}
	fail(l.offsets[l.at], "unexpected character %#U%s", r, hint)
	return token{}
}

func (l *lexer) word() token {
	var name []rune
	for ; continuesName(l.peek(0)); l.at++ {
		if !unicode.Is(unicode.Cf, l.peek(0)) { // Java ignores format characters in names
			name = append(name, l.peek(0))
		}
	}
	switch word := string(name); {
	case word == "null":
		return token{literal: &Literal{Kind: NullLiteral}}
	case word == "true", word == "false":
		return token{literal: &Literal{Kind: BoolLiteral, Bool: word == "true"}}
	case isKeyword(word):
		return token{kind: keywordToken, text: word}
	default:
		return token{kind: nameToken, text: word}
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsName(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Sc, unicode.Pc) }

func continuesName(r rune) bool {
	return startsName(r) || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Cf)
}
