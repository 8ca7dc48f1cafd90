package capture

import (
	"cmp"
	"fmt"
	"strings"
)

// String shows the value on one line, with strings quoted: Order{id=7, tags=["a", "b", … 3 more]}.
func (v Value) String() string { return string(v.appendText(nil)) }

func (v Value) appendText(out []byte) []byte {
	switch v.Kind {
	case KindNull:
		out = append(out, cmp.Or(v.Text, "null")...)
	case KindUnexpanded:
		out = append(out, v.identity(simpleName(v.Type))...)
		if v.Sized {
			out = fmt.Appendf(out, " size=%d", v.Total)
		}
	case KindArray:
		out = append(v.appendRest(appendEach(append(out, '['), v.Elements, ", ", Value.appendText)), ']')
	case KindMap:
		out = append(v.appendRest(appendEach(append(out, '{'), v.Entries, ", ", Entry.appendText)), '}')
	case KindObject:
		out = append(append(out, simpleName(v.Type)...), '{')
		out = append(v.appendRest(appendEach(out, v.Fields, ", ", Field.appendText)), '}')
	default:
		out = append(v.appendScalar(out), v.cutMark()...)
	}
	if v.Note != "" {
		out = fmt.Appendf(out, " (%s)", v.Note)
	}
	return out
}

func (v Value) appendScalar(out []byte) []byte {
	switch {
	case !v.Textual:
		return append(out, v.Text...)
	case v.Kind == KindPrimitive:
		return appendQuoted(out, v.Text, '\'')
	}
	return appendQuoted(out, v.Text, '"')
}

func (v Value) appendRest(out []byte) []byte {
	if !v.Truncated() {
		return out
	}
	if v.members() > 0 {
		out = append(out, ", "...)
	}
	return fmt.Appendf(out, "… %d more", v.Total-v.members())
}

func (f Field) appendText(out []byte) []byte {
	return f.Value.appendText(append(append(out, f.Name...), '='))
}

func (e Entry) appendText(out []byte) []byte {
	return e.Value.appendText(append(e.Key.appendText(out), '='))
}

func (v Value) cutMark() string {
	if v.Kind != KindString || !v.Truncated() {
		return ""
	}
	return fmt.Sprintf("...(%d chars)", v.Total)
}

func (v Value) identity(typeName string) string {
	if v.Text != "" {
		return v.Text
	}
	return "<" + typeName + "@" + v.ID + ">"
}

func simpleName(typeName string) string {
	return typeName[strings.LastIndexByte(typeName, '.')+1:]
}
