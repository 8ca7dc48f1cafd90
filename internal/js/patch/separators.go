package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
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

// doubtOfLines is empty if a map's numbers are an editor's up to a line. Some compilers count a separator, and some do not.
func doubtOfLines(compiled sourcemap.Source, last int) string {
	if compiled.Content == nil {
		return ""
	}
	at := strings.IndexAny(*compiled.Content, "\u2028\u2029")
	if line := 1 + strings.Count((*compiled.Content)[:max(at, 0)], "\n"); at >= 0 && line <= last {
		return fmt.Sprintf(`line %d has the character U+2028 or U+2029, after which a source map's lines cannot be trusted; write it as \u2028 or \u2029`, line)
	}
	return ""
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
