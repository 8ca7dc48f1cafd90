package script

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

// Text converts between byte offsets and positions, in a time that does not grow with the length of a line.
type Text struct {
	text  string
	lines []int // the offset at which each starts
	wide  []mark
}

// mark is the place after a character of more than one byte.
type mark struct{ offset, units int32 }

// NewText indexes a text. Lines end as JavaScript has it: also at a lone CR, U+2028 and U+2029.
func NewText(text string) *Text {
	t := &Text{text: text, lines: []int{0}}
	units := 0
	for offset := 0; offset < len(text); {
		c, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
		units += utf16.RuneLen(c)
		if size > 1 {
			t.wide = append(t.wide, mark{int32(offset), int32(units)})
		}
		if c == '\n' || c == '\u2028' || c == '\u2029' || c == '\r' && (offset == len(text) || text[offset] != '\n') {
			t.lines = append(t.lines, offset)
		}
	}
	return t
}

// Slice returns the text of a span.
func (t *Text) Slice(span Span) string { return t.text[span.Start:span.End] }

// Len returns the text's size in bytes.
func (t *Text) Len() int { return len(t.text) }

// Position returns the line and column of an offset.
func (t *Text) Position(offset int) sourcemap.Position {
	offset = min(max(offset, 0), len(t.text))
	line := sort.SearchInts(t.lines, offset+1) - 1
	return sourcemap.Position{Line: line, Column: t.units(offset) - t.units(t.lines[line])}
}

// Offset returns the offset of a position. One beyond its line gives the line's last byte, and one beyond the text its end.
func (t *Text) Offset(at sourcemap.Position) int {
	if at.Line < 0 {
		return 0
	} else if at.Line >= len(t.lines) {
		return len(t.text)
	}
	start, last := t.lines[at.Line], len(t.text)
	if at.Line+1 < len(t.lines) {
		last = t.lines[at.Line+1] - 1
	}
	units := t.units(start) + min(max(at.Column, 0), len(t.text))
	from := t.markBefore(func(m mark) bool { return int(m.units) > units })
	return min(int(from.offset)+units-int(from.units), last)
}

// units counts the UTF-16 units before an offset.
func (t *Text) units(offset int) int {
	from := t.markBefore(func(m mark) bool { return int(m.offset) > offset })
	return int(from.units) + offset - int(from.offset)
}

func (t *Text) markBefore(isAfter func(mark) bool) mark {
	if i := sort.Search(len(t.wide), func(i int) bool { return isAfter(t.wide[i]) }); i > 0 {
		return t.wide[i-1]
	}
	return mark{}
}
