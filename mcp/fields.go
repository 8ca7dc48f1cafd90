package mcp

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/printable"
)

// Bounds on prose, in bytes.
const (
	longestQuote   = 80 // of the caller's own input
	longestNote    = 400
	longestMessage = 1000 // of an exception
	longestError   = 4000
)

// fields is a JSON object that keeps its order. Its methods leave it unchanged.
type fields []field

type field struct {
	name  string
	value any
}

// with sets a field.
func (f fields) with(name string, value any) fields {
	if at := slices.IndexFunc(f, func(old field) bool { return old.name == name }); at >= 0 {
		f = slices.Clone(f)
		f[at].value = value
		return f
	}
	return append(slices.Clip(f), field{name, value})
}

// withAny sets a field unless its value is zero or empty.
func (f fields) withAny(name string, value any) fields {
	v := reflect.ValueOf(value)
	return f.withIf(v.IsValid() && !v.IsZero() && (v.Kind() != reflect.Slice || v.Len() > 0), name, value)
}

func (f fields) withIf(wanted bool, name string, value any) fields {
	if !wanted {
		return f
	}
	return f.with(name, value)
}

func (f fields) and(more fields) fields {
	for _, field := range more {
		f = f.with(field.name, field.value)
	}
	return f
}

func (f fields) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, field := range f {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(field.name)...), ':'), encode(field.value)...)
	}
	return append(out, '}'), nil
}

// encode does not use json.Marshal, which writes < as \u003c even in what a MarshalJSON returned.
func encode(value any) []byte {
	text, err := printable.JSON(value) // a client may show it in a terminal
	if err != nil {
		panic(err) // only our own types come here, and all of them have a JSON form
	}
	return []byte(text[:len(text)-len("\n")])
}

// each is never nil, so that an empty list is not written as null.
func each[T, R any](items []T, describe func(T) R) []R {
	described := make([]R, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return text[:runeStart(text, maxBytes)] + "…"
}

// runeStart moves an index back to the start of its character.
func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
