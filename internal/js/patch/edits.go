package patch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/js/script"
)

// layer orders the wraps of one span, outermost first.
type layer int

const (
	scriptLayer layer = iota
	frameLayer
	entryLayer
	roundLayer
	bracesLayer
	statementLayer
	resultLayer
	valueLayer
	awaitLayer
)

// wrap puts text around a span. The spans of a script's wraps nest.
type wrap struct {
	script.Span
	layer       layer
	open, close string
}

// insertion is text that goes before an offset.
type insertion struct {
	at   int
	text string
}

// insertionsOf orders the halves of some wraps as they will stand.
func insertionsOf(wraps []wrap) (all []insertion) {
	slices.SortStableFunc(wraps, func(a, b wrap) int { return cmp.Or(a.Start-b.Start, b.End-a.End, int(a.layer-b.layer)) })
	var open []wrap
	closeUpTo := func(offset int) {
		for ; len(open) > 0 && open[len(open)-1].End <= offset; open = open[:len(open)-1] {
			all = append(all, insertion{open[len(open)-1].End, open[len(open)-1].close})
		}
	}
	for _, w := range wraps {
		closeUpTo(w.Start)
		all, open = append(all, insertion{w.Start, w.open}), append(open, w)
	}
	if len(open) > 0 {
		closeUpTo(open[0].End)
	}
	return all
}

func insert(text string, insertions []insertion) string {
	var out strings.Builder
	from := 0
	for _, in := range insertions {
		out.WriteString(text[from:in.at])
		out.WriteString(in.text)
		from = in.at
	}
	return out.String() + text[from:]
}

// unpatched leads from an offset of the patched text to the original. One in inserted text gives the place of that.
func unpatched(offset int, insertions []insertion) int {
	for _, in := range insertions {
		if offset < in.at+len(in.text) {
			return min(offset, in.at)
		}
		offset -= len(in.text)
	}
	return offset
}

// ascii escapes all else, since a script may be in any encoding. Only names, strings and comments can hold such characters.
func ascii(code string) string {
	var out strings.Builder
	for _, c := range code {
		switch {
		case c < utf8.RuneSelf:
			out.WriteRune(c)
		case utf16.RuneLen(c) == 1:
			fmt.Fprintf(&out, `\u%04x`, c)
		default:
			fmt.Fprintf(&out, `\u{%x}`, c)
		}
	}
	return out.String()
}

// literal writes one of this package's own values as JSON. It has no "<", and so cannot end a script's tag.
func literal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}
