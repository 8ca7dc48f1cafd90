package capture

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is the shape of a Value.
type Kind string

// The kinds of value. Their names are those of the JSON form.
const (
	KindPrimitive  Kind = "primitive" // a number, boolean or character, boxed or not
	KindString     Kind = "string"    // text, or a value that reads best as text, such as a date
	KindNull       Kind = "null"
	KindEnum       Kind = "enum"
	KindArray      Kind = "array" // also lists, sets and queues
	KindMap        Kind = "map"
	KindObject     Kind = "object"
	KindUnexpanded Kind = "toString" // an object whose members were not read
)

// Value is a bounded snapshot of a value in the debugged program. Treat it as immutable: trees are shared.
type Value struct {
	Kind Kind
	Type string
	// Text is the value of a primitive, string or enum. A lone UTF-16 surrogate is kept as its three WTF-8 bytes.
	// For KindUnexpanded it replaces the usual <Type@id>, and for KindNull the word null.
	Text string
	// ID tells one object from another while the program runs.
	ID string
	// Note says what a reader must know to trust the value, such as that it is a proxy.
	Note string
	// Total is how many elements, entries or fields the program's value has. For a string it is the whole length,
	// and set only when Text is cut. For KindUnexpanded it is a collection's size, and valid only when Sized.
	Total int
	Sized bool
	// Textual marks the program's own strings and characters, as against numbers and dates in text form.
	Textual bool
	// Secret marks a value that came from a secret, although no name around it need say so. Redact masks all text in it.
	Secret bool
	// Redacted marks text that was masked because it has a secret's name.
	Redacted bool

	Fields   []Field
	Elements []Value
	Entries  []Entry
}

// Field is a named member of an object.
type Field struct {
	Name  string
	Value Value
}

// Entry is one pair of a map.
type Entry struct {
	Key   Value
	Value Value
}

// Truncated reports whether some of the value's own text or members were left out.
func (v Value) Truncated() bool {
	switch v.Kind {
	case KindString:
		return v.Total > 0
	case KindArray, KindMap, KindObject:
		return v.members() < v.Total
	}
	return false
}

func (v Value) members() int { return len(v.Fields) + len(v.Elements) + len(v.Entries) }

func (v Value) composite() bool {
	return v.Kind == KindArray || v.Kind == KindMap || v.Kind == KindObject
}

// Within returns the value cut down to limits. Nodes are spent level by level, so that shallow members stay.
func (v Value) Within(limits Limits) Value {
	nodesLeft := limits.MaxRenderNodes - 1
	level := []*Value{&v}
	for depth := 0; len(level) > 0; depth++ {
		var next []*Value
		for _, node := range level {
			switch {
			case node.Kind == KindString && !node.Redacted:
				node.cutText(limits.MaxStrLen)
			case !node.composite() || node.Total == 0:
			case depth >= limits.MaxDepth || nodesLeft <= 0:
				*node = Value{
					Kind: KindUnexpanded, Type: node.Type, ID: node.ID, Note: node.Note,
					Total: node.Total, Sized: node.Kind != KindObject, Secret: node.Secret,
				}
			default:
				node.Fields = firstOf(node.Fields, min(limits.MaxFields, nodesLeft))
				node.Elements = firstOf(node.Elements, min(limits.MaxCollSize, nodesLeft))
				node.Entries = firstOf(node.Entries, min(limits.MaxCollSize, nodesLeft/2))
				before := len(next)
				next = node.appendChildren(next)
				nodesLeft -= len(next) - before
			}
		}
		level = next
	}
	return v
}

func firstOf[T any](items []T, n int) []T {
	return append([]T(nil), items[:min(n, len(items))]...)
}

func (v *Value) appendChildren(children []*Value) []*Value {
	for i := range v.Fields {
		children = append(children, &v.Fields[i].Value)
	}
	for i := range v.Elements {
		children = append(children, &v.Elements[i])
	}
	for i := range v.Entries {
		children = append(children, &v.Entries[i].Key, &v.Entries[i].Value)
	}
	return children
}

// cutText counts in UTF-16 units, as the debugged runtimes do.
func (v *Value) cutText(maxUnits int) {
	units, keep := 0, 0
	for at := 0; at < len(v.Text); {
		r, size := decodeRune(v.Text[at:])
		at += size
		units += max(1, utf16.RuneLen(r))
		if units <= maxUnits {
			keep = at
		}
	}
	if keep < len(v.Text) {
		v.Text, v.Total = strings.Clone(v.Text[:keep]), max(v.Total, units)
	}
}

// decodeRune is utf8.DecodeRuneInString, but it also reads a lone surrogate.
func decodeRune(text string) (rune, int) {
	if len(text) >= 3 && text[0] == 0xED && text[1]&0xE0 == 0xA0 {
		return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}
