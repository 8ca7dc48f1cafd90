package probe

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// units is a JavaScript string, which may hold a lone surrogate.
type units []uint16

func unitsOf(text string) units { return utf16.Encode([]rune(text)) }

// MarshalJSON writes ASCII alone, which is the same string in JSON, in a script, and in a script within HTML.
func (u units) MarshalJSON() ([]byte, error) {
	out := []byte{'"'}
	for _, c := range u {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' {
			out = fmt.Appendf(out, `\u%04x`, c)
		} else {
			out = append(out, byte(c))
		}
	}
	return append(out, '"'), nil
}

var simpleEscapes = map[rune]uint16{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v', '0': 0}

// unescape reads the inside of a string literal, or a part of a template.
func unescape(text string) (out units, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	next := func() rune {
		r, size := utf8.DecodeRuneInString(text)
		text = text[size:]
		return r
	}
	for text != "" {
		r := next()
		if r != '\\' {
			out = utf16.AppendRune(out, r)
			continue
		}
		r = next()
		switch simple, isSimple := simpleEscapes[r]; {
		case '1' <= r && r <= '9' || r == '0' && text != "" && '0' <= text[0] && text[0] <= '9':
			return nil, errors.New(`the expression has an octal escape; write it as \x or \u`)
		case isSimple:
			out = append(out, simple)
		case r == 'x' || r == 'u':
			if r, text, err = hexEscape(r, text); err != nil {
				return nil, err
			}
			if utf16.IsSurrogate(r) {
				out = append(out, uint16(r))
			} else {
				out = utf16.AppendRune(out, r)
			}
		case r != '\n' && r != '\u2028' && r != '\u2029':
			out = utf16.AppendRune(out, r)
		}
	}
	return out, nil
}

func hexEscape(letter rune, text string) (r rune, rest string, err error) {
	digits, length := "", 2
	if letter == 'u' {
		length = 4
	}
	if inside, after, closed := strings.Cut(text, "}"); letter == 'u' && closed && strings.HasPrefix(inside, "{") {
		digits, rest = inside[1:], after
	} else if len(text) >= length {
		digits, rest = text[:length], text[length:]
	}
	code, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || code > utf8.MaxRune {
		return 0, "", fmt.Errorf(`the expression has a \%c escape without the right hexadecimal digits`, letter)
	}
	return rune(code), rest, nil
}
