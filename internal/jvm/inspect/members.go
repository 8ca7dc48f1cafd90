package inspect

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/target"
)

// maxPage bounds the elements of one answer, whatever was asked for.
const maxPage = 10_000

// Members returns what is behind a handle: fields first, then elements or entries. A page that selects neither
// selects both. Without a Count it holds up to MaxCollSize elements. Where members are left out unasked, a last row
// says how many, and its Ref leads to the elements that follow.
func (h *Handles) Members(r *mirror.Reader, ref target.Ref, page target.Page, reading target.Reading) ([]target.Variable, error) {
	parent, ok := h.lookup(ref)
	if !ok {
		return nil, fmt.Errorf("reference %d does not belong to this stop; read the variables again", ref)
	}
	if page.Start < 0 || page.Count < 0 {
		return nil, fmt.Errorf("start %d and count %d must not be negative", page.Start, page.Count)
	}
	if !page.Named && !page.Indexed {
		page.Named, page.Indexed = true, true
	}
	switch {
	case parent.role != roleMembers && !page.Named:
		return nil, nil
	case parent.role == roleToString:
		return callToString(r, parent, reading)
	case parent.role == rolePair:
		return h.variables(r, parent.thread, []row{{name: "key", value: parent.key}, {name: "value", value: parent.value}}, reading.Limits), r.Err()
	}
	shape := render.Describe(r, parent.value, reading.Limits.MaxStrLen)
	if shape.Type == nil {
		return nil, errors.New(shape.Value.String())
	}
	var named, lazy, indexed []target.Variable
	var reads []func() error
	if page.Named && parent.skipped == 0 {
		reads = append(reads,
			func() (err error) { named, err = h.fields(r, parent, shape, reading.Limits); return err },
			func() (err error) { lazy, err = h.offerToString(r, parent, shape, reading.Level); return err })
	}
	if page.Indexed && shape.Sequence != nil {
		reads = append(reads, func() error { indexed = h.elements(r, parent, shape, page, reading.Limits); return nil })
	}
	if err := r.All(reads...); err != nil {
		return nil, err
	}
	return append(append(named, lazy...), indexed...), r.Err()
}

func (h *Handles) fields(r *mirror.Reader, parent handle, shape *render.Shape, limits capture.Limits) ([]target.Variable, error) {
	all, err := shape.Fields()
	if err != nil {
		return nil, err
	}
	members := all[:min(len(all), limits.MaxFields)]
	values, errs := render.ReadMembers(r, shape.Object, members)
	rows := make([]row, len(members))
	for i, member := range members {
		rows[i] = row{name: member.Name, declaredType: member.DeclaredType(), value: values[i], err: errs[i]}
		if !shape.Proxied {
			rows[i].expression = fieldExpression(parent.operand, shape.Type, member.Field)
		}
	}
	variables := h.variables(r, parent.thread, rows, limits)
	for i, member := range members {
		if member.Field != nil {
			variables[i].Field = target.Field{Class: member.Field.Owner.Name, Name: member.Field.Name}
		}
	}
	if left := len(all) - len(members); left > 0 {
		variables = append(variables, restRow(fmt.Sprintf("%d more fields", left)))
	}
	return variables, nil
}

var unnameableClass = regexp.MustCompile(`\$\d|\$\$|/`)

func fieldExpression(operand string, t *mirror.Type, field *mirror.Field) string {
	switch {
	case operand == "" || field == nil:
		return ""
	case t.Field(field.Name) == field:
		return operand + "." + field.Name
	case unnameableClass.MatchString(field.Owner.Name):
		return ""
	}
	return fmt.Sprintf("((%s) %s).%s", strings.ReplaceAll(field.Owner.Name, "$", "."), operand, field.Name)
}

func restRow(text string) target.Variable {
	return target.Variable{Name: "…", Value: capture.Value{Kind: capture.KindUnexpanded, Text: text}}
}

func (h *Handles) elements(r *mirror.Reader, parent handle, shape *render.Shape, page target.Page, limits capture.Limits) []target.Variable {
	sequence := shape.Sequence
	if page.Start > sequence.Size && !sequence.Uncounted {
		return nil
	}
	start, count := parent.skipped+page.Start, min(page.Count, maxPage)
	if count == 0 {
		count = min(limits.MaxCollSize, maxPage)
	}
	entries, err := sequence.Page(start, count)
	operand := parent.operand
	if shape.Proxied {
		operand = ""
	}
	var variables []target.Variable
	if sequence.IsMap() {
		variables = h.entries(r, parent.thread, operand, sequence.Collection, entries, limits)
		h.rememberKeys(shape.Object, variables, entries)
	} else {
		rows := make([]row, len(entries))
		for i, entry := range entries {
			rows[i] = row{name: fmt.Sprintf("[%d]", start+i), value: entry.Key, expression: elementExpression(operand, shape, start+i)}
		}
		variables = h.variables(r, parent.thread, rows, limits)
	}
	parent.skipped = start + len(entries)
	left := sequence.Size - parent.skipped
	switch {
	case err != nil:
		return append(variables, restRow(fmt.Sprintf("%d more that were not read: %v", max(left, 1), err)))
	case count == page.Count || len(entries) < count:
		return variables
	case sequence.Uncounted:
		rest := restRow("more may follow: the collection does not record its size")
		rest.Ref = h.add(parent)
		return append(variables, rest)
	case left > 0:
		rest := restRow(fmt.Sprintf("%d more", left))
		rest.Ref, rest.Indexed = h.add(parent), left
		return append(variables, rest)
	}
	return variables
}

func elementExpression(operand string, shape *render.Shape, index int) string {
	switch collection := shape.Sequence.Collection; {
	case operand == "":
		return ""
	case strings.HasSuffix(shape.Type.Name, "[]"):
		return fmt.Sprintf("%s[%d]", operand, index)
	case collection == nil || collection.Kind == layout.List: // the first is an atomic array
		return fmt.Sprintf("%s.get(%d)", operand, index)
	}
	return ""
}

// entries names each value by its key. Where the key is an object, the row opens to both.
func (h *Handles) entries(r *mirror.Reader, thread *mirror.Thread, operand string, from *layout.Collection, entries []layout.Entry, limits capture.Limits) []target.Variable {
	const keyText, keyMembers = 200, 4
	keyLimits := capture.Limits{MaxDepth: 1, MaxStrLen: keyText, MaxCollSize: keyMembers, MaxFields: keyMembers, MaxRenderNodes: 1 + 2*keyMembers}
	keys := make([]capture.Value, len(entries))
	rows := make([]row, len(entries))
	r.Each(len(entries), func(i int) {
		keys[i] = render.Tree(r, entries[i].Key, keyLimits)
		// Nothing above can mask a name.
		rows[i] = row{name: keys[i].Redact("").String(), value: entries[i].Value}
		if key := literal(keys[i]); key != "" && operand != "" && from.NaturalEquality {
			rows[i].expression = operand + ".get(" + key + ")"
		}
	})
	variables := h.variables(r, thread, rows, limits)
	for i, entry := range entries {
		if hasMembers(keys[i]) || keys[i].Truncated() {
			variables[i].Ref = h.add(handle{identity: identity{role: rolePair, thread: thread, key: entry.Key, value: entry.Value}})
			variables[i].Indexed = 0
		}
	}
	return variables
}

// literal returns the Java source for a key that is equal to this one, if there is any.
func literal(key capture.Value) string {
	switch {
	case key.Kind == capture.KindNull:
		return "null"
	case key.Kind == capture.KindUnexpanded || key.Truncated() || key.Note != "":
		return ""
	case key.Kind == capture.KindEnum && !unnameableClass.MatchString(key.Type):
		return strings.ReplaceAll(key.Type, "$", ".") + "." + key.Text
	}
	switch key.Type {
	case "java.lang.String", "java.lang.Integer", "java.lang.Boolean", "java.lang.Character":
		return key.String()
	case "java.lang.Long":
		return key.Text + "L"
	}
	return ""
}
