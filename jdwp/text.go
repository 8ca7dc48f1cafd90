package jdwp

import (
	"unicode/utf16"
	"unicode/utf8"
)

// longestChar is the most bytes that one character takes: a surrogate pair in modified UTF-8.
const longestChar = 6

// normalize turns the whole characters among the first limit bytes of raw, which is standard or modified UTF-8, into
// WTF-8, and returns how many bytes that used. A byte that belongs to neither form becomes U+FFFD.
func normalize(raw []byte, limit int) (text string, used int) {
	limit = min(limit, len(raw))
	if utf8.Valid(raw[:limit]) {
		return string(raw[:limit]), limit
	}
	out := make([]byte, 0, limit)
	for used < limit {
		char, size := nextChar(raw[used:])
		if used+size > limit {
			break
		}
		if utf16.IsSurrogate(char) {
			out = append(out, raw[used:used+size]...)
		} else {
			out = utf8.AppendRune(out, char)
		}
		used += size
	}
	return string(out), used
}

func nextChar(raw []byte) (char rune, size int) {
	if len(raw) >= 2 && raw[0] == 0xC0 && raw[1] == 0x80 {
		return 0, 2
	}
	first := surrogate(raw)
	if first == 0 {
		return utf8.DecodeRune(raw)
	}
	if pair := utf16.DecodeRune(first, surrogate(raw[3:])); pair != utf8.RuneError {
		return pair, longestChar
	}
	return first, 3
}

// surrogate returns the surrogate that raw begins with, or 0.
func surrogate(raw []byte) rune {
	if len(raw) < 3 || raw[0] != 0xED || raw[1]&0xE0 != 0xA0 || raw[2]&0xC0 != 0x80 {
		return 0
	}
	return 0xD000 | rune(raw[1]&0x3F)<<6 | rune(raw[2]&0x3F)
}

// countUnits counts UTF-16 units by first bytes alone, so the text may come in pieces that split characters.
func countUnits(raw []byte) (units int) {
	for _, b := range raw {
		if utf8.RuneStart(b) {
			units++
		}
		if b >= 0xF0 {
			units++
		}
	}
	return units
}
