package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// again marks an expression that one hit has twice. A call may give another value the second time.
const again = " (again)"

// fact is something that a hit says besides its values. It is left out while every hit has the usual.
type fact struct {
	name  string
	usual jsonText
	of    func(*Hit) jsonText
}

var facts = []fact{
	{"run", "1", func(h *Hit) jsonText { return jsonInt(max(h.Run, 1)) }},
	{"className", "", func(h *Hit) jsonText { return jsonString(h.Class) }},
	{"methodName", "", func(h *Hit) jsonText { return jsonString(h.Method) }},
	{"line", "", func(h *Hit) jsonText { return jsonInt(h.Line) }},
	{"loader", `""`, func(h *Hit) jsonText { return jsonString(h.Loader) }},
	{"threadName", "", func(h *Hit) jsonText { return jsonString(h.Thread) }},
	{"mode", `"A"`, func(h *Hit) jsonText { return jsonString(h.Mode) }},
	{"phase", `""`, func(h *Hit) jsonText { return jsonString(string(h.stepOrZero().Phase)) }},
	{"thread", "0", func(h *Hit) jsonText { return jsonInt(h.stepOrZero().Thread) }},
	{"depth", "0", func(h *Hit) jsonText { return jsonInt(h.stepOrZero().Depth) }},
	{"unwinds", "false", func(h *Hit) jsonText { return jsonText(fmt.Sprint(h.stepOrZero().Unwinds)) }},
	{"suspends", "false", func(h *Hit) jsonText { return jsonText(fmt.Sprint(h.stepOrZero().Suspends)) }},
	{"message", `""`, func(h *Hit) jsonText { return jsonString(h.Message) }},
	{"stack", "[]", func(h *Hit) jsonText {
		return jsonList(h.Stack, func(f Frame) jsonText { return jsonString(fmt.Sprintf("%s.%s:%d", f.Class, f.Method, f.Line)) })
	}},
}

func (h *Hit) stepOrZero() Step {
	if h.Step == nil {
		return Step{}
	}
	return *h.Step
}

// Table returns hits as a JSON array with one table for each breakpoint. A table says once what its hits share, and
// has a row for each. It masks nothing: pass it redacted hits for that. docs/hits.md describes the form.
func Table(hits []Hit) json.RawMessage {
	var order []string
	grouped := map[string][]*Hit{}
	for i := range hits {
		id := hits[i].BreakpointID
		if grouped[id] == nil {
			order = append(order, id)
		}
		grouped[id] = append(grouped[id], &hits[i])
	}
	return json.RawMessage(jsonList(order, func(id string) jsonText { return tableOf(grouped[id]) }))
}

// column has a cell for each hit, which is empty where the hit has no such expression.
type column struct {
	name  string
	cells []jsonText
}

func (c column) constant() bool {
	return !slices.ContainsFunc(c.cells, func(other jsonText) bool { return other != c.cells[0] })
}

func columnOf(name string, hits []*Hit, of func(*Hit) jsonText) column {
	c := column{name, make([]jsonText, len(hits))}
	for i, hit := range hits {
		c.cells[i] = of(hit)
	}
	return c
}

// tableOf puts @ before the columns of facts, since an expression can be called line too.
func tableOf(hits []*Hit) jsonText {
	start := hits[0].TimestampMs
	head := jsonObject{}.with("breakpointId", jsonString(hits[0].BreakpointID))
	columns := []column{columnOf("@hitId", hits, func(h *Hit) jsonText { return jsonInt(h.ID) })}
	if slices.ContainsFunc(hits, func(h *Hit) bool { return h.Ordinal != h.ID }) {
		columns = append(columns, columnOf("@hitOrdinal", hits, func(h *Hit) jsonText { return jsonInt(h.Ordinal) }))
	}
	columns = append(columns, columnOf("@ms", hits, func(h *Hit) jsonText { return jsonText(fmt.Sprint(h.TimestampMs - start)) }))
	for _, f := range facts {
		if c := columnOf("@"+f.name, hits, f.of); c.constant() {
			head = head.withIf(c.cells[0] != f.usual, f.name, c.cells[0])
		} else {
			columns = append(columns, c)
		}
	}

	var same jsonObject
	values, types := valueColumns(hits)
	if hits[0].Step != nil || slices.ContainsFunc(values, func(c column) bool { return slices.Contains(c.cells, "") }) {
		columns, values = append(columns, byName(values, len(hits))), nil
	}
	for _, c := range values {
		if len(hits) > 1 && c.constant() {
			same = same.with(c.name, c.cells[0])
		} else {
			columns = append(columns, c)
		}
	}
	rows := make([]jsonText, len(hits))
	for i := range rows {
		rows[i] = jsonList(columns, func(c column) jsonText { return c.cells[i] })
	}
	return head.with("timestampMs", jsonText(fmt.Sprint(start))).
		withIf(len(types) > 0, "types", types.json()).withIf(len(same) > 0, "same", same.json()).
		with("columns", jsonList(columns, func(c column) jsonText { return jsonString(c.name) })).
		with("rows", jsonArray(rows...)).json()
}

// valueColumns gives each column the type of its first value that has one.
func valueColumns(hits []*Hit) (columns []column, types jsonObject) {
	index, typeOf := map[string]int{}, map[string]string{}
	for row, hit := range hits {
		for i := range hit.Captures {
			name, c := hit.Captures[i].Expr, cellOf(&hit.Captures[i])
			at, known := index[name]
			for known && columns[at].cells[row] != "" {
				name += again
				at, known = index[name]
			}
			if !known {
				at, index[name] = len(columns), len(columns)
				columns = append(columns, column{name, make([]jsonText, len(hits))})
			}
			typeOf[name] = cmp.Or(typeOf[name], c.typeName)
			columns[at].cells[row] = c.json(typeOf[name])
		}
	}
	for _, c := range columns {
		types = types.withIf(typeOf[c.name] != "", c.name, jsonString(typeOf[c.name]))
	}
	return columns, types
}

// byName folds columns into one, for hits that each have only some of the expressions.
func byName(columns []column, rows int) column {
	folded := column{"@values", make([]jsonText, rows)}
	for row := range rows {
		var values jsonObject
		for _, c := range columns {
			values = values.withIf(c.cells[row] != "", c.name, c.cells[row])
		}
		folded.cells[row] = values.json()
	}
	return folded
}
