package capture

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// cell is a result as tables and summaries show it. Cells that are equal look the same.
type cell struct {
	status         Status
	kind           Kind
	typeName, note string
	// text is a scalar's text, the one-line form of any other value, the segment that was null, or the error.
	text string
	// chars is the whole length of a string that was cut when it was read. clipped says that a summary cut text.
	chars                      int
	textual, redacted, clipped bool
}

func cellOf(r *Result) cell {
	v := &r.Value
	switch {
	case r.Status == StatusNullBreak:
		return cell{status: r.Status, text: r.NullBreakAt}
	case r.Status != StatusOK:
		return cell{status: r.Status, text: r.Error}
	case v.Kind == KindNull && v.Text == "undefined":
		return cell{status: r.Status, kind: KindNull, note: strings.TrimSuffix(v.Text+"; "+v.Note, "; ")}
	case v.Kind == KindNull:
		return cell{status: r.Status, kind: KindNull, note: v.Note}
	case v.composite() || v.Kind == KindUnexpanded:
		return cell{status: r.Status, kind: v.Kind, typeName: v.Type, text: v.String()}
	}
	c := cell{status: r.Status, kind: v.Kind, typeName: v.Type, note: v.Note, text: v.Text, textual: v.Textual, redacted: v.Redacted}
	if v.Truncated() {
		c.chars = v.Total
	}
	return c
}

// within copies what it keeps of a long text, so that the rest can be freed.
func (c cell) within(maxBytes int) cell {
	if len(c.text) > maxBytes {
		for maxBytes > 0 && !utf8.RuneStart(c.text[maxBytes]) {
			maxBytes--
		}
		c.text, c.clipped = strings.Clone(c.text[:maxBytes]), true
	}
	return c
}

// json is a bare JSON value only for null, and for a whole scalar of its column's type. All else is an object, which
// no value of the program can pass for.
func (c cell) json(columnType string) jsonText {
	value, name := jsonString(c.text), "value"
	switch {
	case c.status != StatusOK:
		name = string(c.status)
	case c.redacted:
		return jsonObject{}.with("redacted", jsonTrue).json()
	case c.kind == KindNull:
		value = "null"
	case c.kind == KindPrimitive && !c.textual && !c.clipped && json.Valid([]byte(c.text)):
		value = jsonText(c.text)
	case c.kind != KindPrimitive && c.kind != KindString && c.kind != KindEnum:
		name = "text"
	}
	full := jsonObject{}.with(name, value).
		withIf(c.typeName != "" && c.typeName != columnType, "type", jsonString(c.typeName)).
		withIf(c.clipped || c.chars > 0, "cut", jsonTrue).withCount("chars", c.chars).
		withIf(c.note != "", "note", jsonString(c.note))
	if name == "value" && len(full) == 1 {
		return value
	}
	return full.json()
}

// jsonText is encoded JSON. encoding/json would sort members, round longs and replace lone surrogates.
type jsonText string

const jsonTrue jsonText = "true"

func jsonString(text string) jsonText { return jsonText(appendQuoted(nil, text, '"')) }

func jsonInt(n int) jsonText { return jsonText(strconv.Itoa(n)) }

func jsonList[T any](items []T, encode func(T) jsonText) jsonText {
	return jsonText(append(appendEach([]byte{'['}, items, ",", func(item T, out []byte) []byte { return append(out, encode(item)...) }), ']'))
}

func jsonArray(items ...jsonText) jsonText {
	return jsonList(items, func(item jsonText) jsonText { return item })
}

// jsonObject is encoded members, in order.
type jsonObject []string

func (o jsonObject) with(name string, value jsonText) jsonObject {
	return append(o, string(jsonString(name)+":"+value))
}

func (o jsonObject) withIf(wanted bool, name string, value jsonText) jsonObject {
	if !wanted {
		return o
	}
	return o.with(name, value)
}

func (o jsonObject) withCount(name string, n int) jsonObject {
	return o.withIf(n > 0, name, jsonInt(n))
}

func (o jsonObject) json() jsonText { return jsonText("{" + strings.Join(o, ",") + "}") }
