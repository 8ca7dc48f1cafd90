package mcptest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// Reply is a tool's decoded answer, or a part of one. A path has names and indexes between dots: "hits.0.line".
type Reply struct {
	// Raw is the text as it came. A part has none.
	Raw string
	// Value holds numbers as json.Number, so that they stay exact.
	Value any
}

// Parse decodes the text of an answer.
func Parse(text string) (Reply, error) {
	reply := Reply{Raw: text}
	if !json.Valid([]byte(text)) {
		return reply, fmt.Errorf("the answer is not JSON: %s", text)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&reply.Value)
	return reply, err
}

// Get returns the part at a path. Its Value is nil if there is none.
func (r Reply) Get(path string) Reply {
	value := r.Value
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(list) {
			value = list[index]
		} else {
			value = object[step]
		}
	}
	return Reply{Value: value}
}

// Has reports whether there is a value at a path.
func (r Reply) Has(path string) bool { return r.Get(path).Value != nil }

// Text returns the string at a path, the JSON of any other value, or "" if there is none.
func (r Reply) Text(path string) string {
	switch part := r.Get(path); value := part.Value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return part.String()
	}
}

// Int returns the integer at a path, or 0.
func (r Reply) Int(path string) int {
	number, _ := strconv.Atoi(r.Text(path))
	return number
}

// List returns the items of the list at a path.
func (r Reply) List(path string) []Reply {
	list, _ := r.Get(path).Value.([]any)
	items := make([]Reply, len(list))
	for i, value := range list {
		items[i].Value = value
	}
	return items
}

// String returns JSON with sorted keys.
func (r Reply) String() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r.Value)
	return strings.TrimSpace(out.String())
}

// Want are the values that a reply should have, by path. Nil means that there is none.
type Want = map[string]any

// Expect fails the test for each path whose value differs, as JSON, from the one wanted.
func (r Reply) Expect(t testing.TB, want Want) Reply {
	t.Helper()
	var wrong []string
	for path, value := range want {
		if got, wanted := r.Get(path).String(), (Reply{Value: value}).String(); got != wanted {
			wrong = append(wrong, fmt.Sprintf("%s is %.300s, want %s", path, got, wanted))
		}
	}
	if len(wrong) > 0 {
		t.Errorf("%s\nin %.3000s", strings.Join(wrong, "\n"), r)
	}
	return r
}
