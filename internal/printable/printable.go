// Package printable keeps text from programs and clients from steering the terminal that shows it.
package printable

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line spells out, as Java and JSON do, control characters, line breaks, and the unseen marks that reorder or hide text.
func Line(text string) string { return escape(text, "") }

// Lines is Line for text that keeps its line ends and tabs.
func Lines(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

// JSON encodes a value as one line. Unlike encoding/json it also escapes DEL and the C1 controls, which terminals obey.
func JSON(value any) (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return escape(encoded.String(), "\n"), nil
}

// steers spares the two joiners, which Persian, the Indic scripts and emoji are written with.
func steers(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// escape also replaces bytes that are not UTF-8, since a terminal may take one as a C1 control.
func escape(text, kept string) string {
	spelled := func(r rune) bool { return steers(r) && !strings.ContainsRune(kept, r) }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, spelled) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if !spelled(r) {
			out.WriteRune(r)
		} else if at := strings.IndexRune("\n\r\t", r); at >= 0 {
			out.WriteString(`\` + "nrt"[at:at+1])
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return out.String()
}
