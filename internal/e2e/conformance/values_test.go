//go:build all && unix

package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const unexpanded = "<unexpanded>"

// deepOrder is what tree gives for an order before its rate changes.
func deepOrder(id int) string {
	customer := fmt.Sprintf(`{name:"Customer %d" password:<redacted>}`, id)
	if id == 3 {
		customer = "null"
	}
	return order(id, customer, `["tea" "jam" "crème 🍰"]`, fmt.Sprintf(`{"tea"=>%d}`, id*2))
}

// shallowOrder is an order to a depth of one, which is also what an agent gets for a bare name.
func shallowOrder(id int) string { return order(id, unexpanded, unexpanded, unexpanded) }

func order(id int, customer, items, stock string) string {
	return fmt.Sprintf("{customer:%s even:%t id:%d items:%s rate:0.25 serial:9007199254740993 stock:%s}", customer, id%2 == 0, id, items, stock)
}

// tree writes all of a value but the names of its types, which are each language's own.
func tree(value reply) string {
	members := func(list string, show func(reply) string) string {
		shown := each(value.List(list), show)
		if value.Text("truncated") == "true" {
			shown = append(shown, "of "+value.Text("totalElements"))
		}
		return strings.Join(shown, " ")
	}
	if value.Has("redacted") {
		return "<redacted>"
	}
	switch kind := value.Text("kind"); kind {
	case "primitive", "string":
		if value.Text("type") == "bigint" { // which JavaScript spells with a suffix
			return strings.TrimSuffix(value.Text("value"), "n")
		}
		return value.Get("value").String()
	case "null":
		return kind
	case "array":
		return "[" + members("elements", tree) + "]"
	case "map":
		return "{" + members("entries", func(entry reply) string { return tree(entry.Get("key")) + "=>" + tree(entry.Get("value")) }) + "}"
	case "object":
		fields, _ := value.Get("fields").Value.(map[string]any)
		var shown []string
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			// A runtime may list a property or a getter, as long as it does not run it.
			if field := (reply{Value: fields[name]}); !strings.HasSuffix(field.Text("toStringValue"), "not run>") {
				shown = append(shown, name+":"+tree(field))
			}
		}
		return "{" + strings.Join(shown, " ") + "}"
	case "toString":
		return unexpanded
	}
	return value.String()
}

func named(variable reply) string { return variable.Text("name") + ":" + tree(variable.Get("value")) }

// shown is a capture's value, or else its status.
func shown(result reply) string {
	switch status := result.Text("status"); status {
	case "ok":
		return tree(result.Get("value"))
	case "null_break":
		return "<null at " + result.Text("nullBreakAt") + ">"
	default:
		return "<" + status + ">"
	}
}

func captured(hit reply) string { return strings.Join(each(hit.List("captures"), shown), " ") }

func each(list []reply, show func(reply) string) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = show(item)
	}
	return texts
}
