package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

var errWrongKind = errors.New("wrong kind of value")

// kind is the type of an argument. Models often quote what should be a number, a boolean, a list or an object,
// so each kind also takes its own JSON text, where that has one meaning.
type kind struct {
	wanted  string // "an integer"
	schema  fields
	members params // of an object
	decode  func(value any) (any, error)
}

func define[T any](name, doc, wanted string, schema fields, decode func(any) (T, error)) arg[T] {
	return arg[T]{param{name: name, doc: doc, kind: kind{
		wanted: wanted, schema: schema, decode: func(value any) (any, error) { return decode(value) },
	}}}
}

func typed(name string) fields { return fields{{"type", name}} }

func text(name, doc string) arg[string] {
	return define(name, doc, "a string", typed("string"), asText)
}

func asText(value any) (string, error) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), nil
	}
	return "", errWrongKind
}

// choice ignores case.
func choice(name, doc string, choices ...string) arg[string] {
	wanted := "one of " + strings.Join(choices, ", ")
	return define(name, doc, wanted, typed("string").with("enum", choices), func(value any) (string, error) {
		given, _ := asText(value)
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, given) }); at >= 0 {
			return choices[at], nil
		}
		return "", errWrongKind
	})
}

func boolean(name, doc string) arg[bool] {
	return define(name, doc, "true or false", typed("boolean"), func(value any) (bool, error) {
		given, _ := asText(value)
		if given = strings.ToLower(given); given != "true" && given != "false" {
			return false, errWrongKind
		}
		return given == "true", nil
	})
}

// intArg is an argument whose range can be narrowed. Unless it is, the session judges the range.
type intArg struct{ arg[int] }

func integer(name, doc string) intArg {
	return intArg{define(name, doc, "an integer", typed("integer"), integerWithin(math.MinInt32, math.MaxInt32))}
}

func (a intArg) within(low, high int) arg[int] {
	return define(a.name, a.doc, fmt.Sprintf("an integer from %d to %d", low, high), a.schema, integerWithin(low, high))
}

func (a intArg) unsigned() arg[int] {
	const exactInJSON = min(1<<53, math.MaxInt)
	return define(a.name, a.doc, "an integer from 0", a.schema, integerWithin(0, exactInJSON))
}

func integerWithin(low, high int) func(any) (int, error) {
	return func(value any) (int, error) {
		given, _ := asText(value)
		number, err := strconv.ParseFloat(strings.TrimSpace(given), 64)
		if err != nil || number != math.Trunc(number) || number < float64(low) || number > float64(high) {
			return 0, errWrongKind
		}
		return int(number), nil
	}
}

func share(name, doc string) arg[float64] {
	return define(name, doc, "a number above 0, up to 1", typed("number"), func(value any) (float64, error) {
		given, _ := asText(value)
		if number, err := strconv.ParseFloat(strings.TrimSpace(given), 64); err == nil && number > 0 && number <= 1 {
			return number, nil
		}
		return 0, errWrongKind
	})
}

// unquoted returns the value as a T, which may have come as JSON text.
func unquoted[T []any | map[string]any](value any) (T, error) {
	plain, ok := value.(T)
	if quoted, isText := value.(string); isText {
		ok = parseJSON([]byte(quoted), &plain) == nil && plain != nil
	}
	if !ok {
		return nil, errWrongKind
	}
	return plain, nil
}

func listOf(item string) fields { return typed("array").with("items", typed(item)) }

// texts refuses a lone string, which could be one item or several.
func texts(name, doc string) arg[[]string] {
	return define(name, doc, "a list of strings", listOf("string"), asTexts)
}

func asTexts(value any) ([]string, error) {
	items, err := unquoted[[]any](value)
	decoded := make([]string, len(items))
	for i := 0; err == nil && i < len(items); i++ {
		decoded[i], err = asText(items[i])
	}
	return decoded, err
}

// expressions takes a lone string as one expression. If it holds several, its syntax is refused.
func expressions(name, doc string) arg[[]string] {
	return define(name, doc, "a list of strings", listOf("string"), func(value any) ([]string, error) {
		if lone, ok := value.(string); ok && !strings.HasPrefix(strings.TrimSpace(lone), "[") {
			return []string{lone}, nil
		}
		return asTexts(value)
	})
}

func textMap(name, doc string) arg[map[string]string] {
	schema := typed("object").with("additionalProperties", typed("string"))
	return define(name, doc, "an object of strings", schema, func(value any) (map[string]string, error) {
		members, err := unquoted[map[string]any](value)
		decoded := map[string]string{}
		for key, member := range members {
			if decoded[key], err = asText(member); err != nil {
				break
			}
		}
		return decoded, err
	})
}

func object(name, doc string, members params) arg[args] {
	a := define(name, doc, "an object", members.schema(), func(value any) (args, error) {
		given, err := unquoted[map[string]any](value)
		if err != nil {
			return nil, err
		}
		return members.decode(given)
	})
	a.members = members
	return a
}

// objects is a list whose items may differ in their members.
func objects(name, doc string, membersOf func(item map[string]any) params) arg[[]args] {
	return define(name, doc, "a list of objects", listOf("object"), func(value any) ([]args, error) {
		items, err := unquoted[[]any](value)
		decoded := make([]args, len(items))
		for i, item := range items {
			given, err := unquoted[map[string]any](item)
			if err != nil {
				return nil, err
			}
			if decoded[i], err = membersOf(given).decode(given); err != nil {
				return nil, fmt.Errorf("item %d: %w", i, err)
			}
		}
		return decoded, err
	})
}
