package patch

import (
	"slices"
	"strings"
)

// separators are the offsets of U+2028 and U+2029. They end a line for JavaScript, but not for HTML or an editor.
type separators []int

func separatorsIn(text string) (found separators) {
	for offset, c := range text {
		if c == '\u2028' || c == '\u2029' {
			found = append(found, offset)
		}
	}
	return found
}

func (s separators) before(offset int) int {
	count, _ := slices.BinarySearch(s, offset)
	return count
}

// withoutSeparatorsAround gives a page the lines that a browser's stacks have, and keeps its offsets and columns.
func withoutSeparatorsAround(scripts []inline, page string) string {
	spaces := strings.NewReplacer("\u2028", "\u2003", "\u2029", "\u2003")
	var out strings.Builder
	for _, in := range scripts {
		out.WriteString(spaces.Replace(page[out.Len():in.Start]))
		out.WriteString(page[in.Start:in.End])
	}
	return out.String() + spaces.Replace(page[out.Len():])
}
