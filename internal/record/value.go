// Package record is the JSON in which probes that run inside a Python or JavaScript program are told what to read,
// and answer. What a program sends is data: Decode bounds it, and believes nothing that it can check.
package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/capture"
)

// Text is a JSON string that keeps a lone surrogate, which encoding/json replaces.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch {
	case data[0] != '"':
		return json.Unmarshal(data, new(string)) // null, or an error
	case !bytes.ContainsRune(data, '\\'):
		*t = Text(strings.ToValidUTF8(string(data[1:len(data)-1]), "\uFFFD"))
		return nil
	}
	var text capture.Value
	err := text.UnmarshalJSON(fmt.Appendf(nil, `{"value":%s}`, data))
	*t = Text(text.Text)
	return err
}

// Value is capture.Value with short names, each of which may be left out.
type Value struct {
	// Kind is the first letter of primitive, string, null, enum, array, map, object or unexpanded.
	Kind    string `json:"k"`
	Type    Text   `json:"t"`
	Text    Text   `json:"v"`
	ID      string `json:"i"`
	Note    Text   `json:"m"`
	Total   int    `json:"n"`
	Sized   bool   `json:"z"`
	Textual bool   `json:"x"`
	Secret  bool   `json:"c"`
	// Name is set for the members of an object.
	Name Text `json:"f"`
	// Members are an object's fields, an array's elements, or a map's keys and values in turn.
	Members []Value `json:"e"`
}

var kinds = map[string]capture.Kind{
	"p": capture.KindPrimitive, "s": capture.KindString, "n": capture.KindNull, "e": capture.KindEnum,
	"a": capture.KindArray, "m": capture.KindMap, "o": capture.KindObject, "u": capture.KindUnexpanded,
}

// Capture converts the value. One of an unknown kind says so.
func (v Value) Capture() capture.Value {
	out := capture.Value{
		Kind: kinds[v.Kind], Type: string(v.Type), Text: string(v.Text), ID: v.ID, Note: string(v.Note),
		Total: max(0, v.Total), Sized: v.Sized, Textual: v.Textual, Secret: v.Secret,
	}
	switch out.Kind {
	case "":
		return capture.Value{Kind: capture.KindUnexpanded, Type: out.Type, Text: fmt.Sprintf("<a value of the unknown kind %.20q>", v.Kind)}
	case capture.KindObject:
		for _, member := range v.Members {
			out.Fields = append(out.Fields, capture.Field{Name: string(member.Name), Value: member.Capture()})
		}
	case capture.KindArray:
		for _, member := range v.Members {
			out.Elements = append(out.Elements, member.Capture())
		}
	case capture.KindMap:
		for i := 1; i < len(v.Members); i += 2 {
			out.Entries = append(out.Entries, capture.Entry{Key: v.Members[i-1].Capture(), Value: v.Members[i].Capture()})
		}
	}
	out.Total = max(out.Total, len(out.Fields)+len(out.Elements)+len(out.Entries))
	return out
}

// Result is capture.Result. With neither Status nor Error it has a Value.
type Result struct {
	// Expr may be left out where it is one of the breakpoint's Captures, in their order.
	Expr        Text           `json:"q"`
	Status      capture.Status `json:"s"`
	Value       Value          `json:"v"`
	NullBreakAt Text           `json:"b"`
	Error       Text           `json:"e"`
	SecretError bool           `json:"c"`
}

// Capture converts the result.
func (r Result) Capture() capture.Result {
	out := capture.Result{Expr: string(r.Expr), Status: r.Status}
	switch {
	case r.Status == capture.StatusNullBreak:
		out.NullBreakAt = string(r.NullBreakAt)
	case r.Error == "" && (r.Status == "" || r.Status == capture.StatusOK):
		out.Status, out.Value = capture.StatusOK, r.Value.Capture()
	case r.Status != capture.StatusNotFound && r.Status != capture.StatusDepthLimit:
		out.Status = capture.StatusError
		fallthrough
	default:
		out.Error, out.SecretError = string(r.Error), r.SecretError
	}
	return out
}
