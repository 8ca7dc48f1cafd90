package dap

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/capture"
)

const (
	// maxHitsBytes ends a message's list of hits early.
	maxHitsBytes = 1 << 20
	// maxExactNumber is the largest whole number that JavaScript and Lua read from JSON without rounding.
	maxExactNumber = 1<<53 - 1
)

// hitList is the hits of a tandem/ message.
type hitList struct {
	Hits []json.RawMessage `json:"hits"`
	// Redacted has the masked form of those that hold a secret, for what an editor writes to disk.
	Redacted []json.RawMessage `json:"redactedHits,omitempty"`
}

// encodeHits takes hits from the front until they fill maxHitsBytes.
func encodeHits(hits []capture.Hit, pathOf func(string) string) hitList {
	list := hitList{Hits: []json.RawMessage{}}
	for size := 0; size < maxHitsBytes && len(list.Hits) < len(hits); {
		hit := hits[len(list.Hits)]
		path := pathOf(hit.Source)
		plain, masked := encodeHit(hit, path), encodeHit(hit.Redact(), path)
		list.Hits, size = append(list.Hits, plain), size+len(plain)
		if !bytes.Equal(plain, masked) {
			list.Redacted, size = append(list.Redacted, masked), size+len(masked)
		}
	}
	return list
}

func encodeHit(hit capture.Hit, path string) json.RawMessage {
	hit.Captures = each(hit.Captures, func(result capture.Result) capture.Result {
		result.Value = forEditors(result.Value)
		return result
	})
	raw, _ := json.Marshal(struct { // a hit has nothing that JSON cannot hold
		capture.Hit
		Path string `json:"path,omitempty"`
	}{hit, path})
	return raw
}

// forEditors respells what their JSON readers get wrong: they round long numbers, and Neovim refuses a whole message
// for one lone surrogate.
func forEditors(v capture.Value) capture.Value {
	if v.Kind == capture.KindPrimitive {
		// A whole number beyond 64 bits gives the nearest that fits.
		n, _ := strconv.ParseInt(v.Text, 10, 64)
		v.Textual = v.Textual || n > maxExactNumber || n < -maxExactNumber
	}
	if !utf8.ValidString(v.Text) {
		v.Text, v.Note = spellSurrogates(v.Text), strings.TrimPrefix(v.Note+"; lone surrogates are spelled out", "; ")
	}
	v.Fields, v.Elements, v.Entries = slices.Clone(v.Fields), slices.Clone(v.Elements), slices.Clone(v.Entries)
	for i, field := range v.Fields {
		v.Fields[i].Value = forEditors(field.Value)
	}
	for i, element := range v.Elements {
		v.Elements[i] = forEditors(element)
	}
	for i, entry := range v.Entries {
		v.Entries[i] = capture.Entry{Key: forEditors(entry.Key), Value: forEditors(entry.Value)}
	}
	return v
}

// spellSurrogates finds them as a capture.Value keeps them, in WTF-8.
func spellSurrogates(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if i+2 < len(text) && text[i] == 0xED && text[i+1] >= 0xA0 {
			fmt.Fprintf(&out, `\u%04x`, 0xD000|int(text[i+1]&0x3F)<<6|int(text[i+2]&0x3F))
			i += 2
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}
