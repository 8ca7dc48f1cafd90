package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// MarshalJSON writes the form that agents read. Fields keep their order and a long keeps its precision.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(out []byte) []byte {
	out = appendQuoted(append(out, `{"kind":`...), string(v.Kind), '"')
	if v.Kind == KindNull {
		v.Type = cmp.Or(v.Type, v.Text) // which tells undefined from null
	}
	out = appendQuoted(append(out, `,"type":`...), v.Type, '"')
	switch v.Kind {
	case KindPrimitive, KindString, KindEnum:
		out = append(out, `,"value":`...)
		switch literal := v.Kind == KindPrimitive && !v.Textual; {
		case literal && json.Valid([]byte(v.Text)):
			out = append(out, v.Text...)
		case literal && (v.Text == "True" || v.Text == "False"):
			out = strconv.AppendBool(out, v.Text == "True")
		default:
			out = appendQuoted(out, v.Text+v.cutMark(), '"')
		}
	case KindUnexpanded:
		out = appendQuoted(append(out, `,"toStringValue":`...), v.identity(v.Type), '"')
	case KindArray:
		out = append(appendEach(append(out, `,"elements":[`...), v.Elements, ",", Value.appendJSON), ']')
	case KindMap:
		out = append(appendEach(append(out, `,"entries":[`...), v.Entries, ",", Entry.appendJSON), ']')
	case KindObject:
		out = append(appendEach(append(out, `,"fields":{`...), v.Fields, ",", Field.appendJSON), '}')
	}
	if v.Truncated() || v.Kind == KindArray {
		out = strconv.AppendBool(append(out, `,"truncated":`...), v.Truncated())
	}
	if v.Kind == KindArray || v.Kind == KindMap || v.Kind == KindObject && v.Truncated() || v.Kind == KindUnexpanded && v.Sized {
		out = strconv.AppendInt(append(out, `,"totalElements":`...), int64(v.Total), 10)
	}
	if v.Redacted {
		out = append(out, `,"redacted":true`...)
	}
	if v.Note != "" {
		out = appendQuoted(append(out, `,"note":`...), v.Note, '"')
	}
	return append(out, '}')
}

func (f Field) appendJSON(out []byte) []byte {
	return f.Value.appendJSON(append(appendQuoted(out, f.Name, '"'), ':'))
}

func (e Entry) appendJSON(out []byte) []byte {
	out = e.Key.appendJSON(append(out, `{"key":`...))
	return append(e.Value.appendJSON(append(out, `,"value":`...)), '}')
}

func appendEach[T any](out []byte, items []T, separator string, appendOne func(T, []byte) []byte) []byte {
	for i, item := range items {
		if i > 0 {
			out = append(out, separator...)
		}
		out = appendOne(item, out)
	}
	return out
}

// appendQuoted writes a literal that is valid in both JSON and Java. Unlike encoding/json it keeps lone surrogates.
func appendQuoted(out []byte, text string, quote byte) []byte {
	out = append(out, quote)
	for len(text) > 0 {
		r, size := decodeRune(text)
		text = text[size:]
		switch {
		case r == rune(quote) || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case unicode.IsControl(r) || utf16.IsSurrogate(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, quote)
}
