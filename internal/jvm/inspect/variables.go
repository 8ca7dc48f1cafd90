package inspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Variables returns "this", if the frame has one, and then the variables that are in scope.
func (h *Handles) Variables(r *mirror.Reader, frame *mirror.Frame, reading target.Reading) (target.Scope, error) {
	var table mirror.LocalTable
	if err := r.All(
		func() (err error) { table, err = r.InScope(frame); return err },
		func() error { _, err := r.FrameID(frame); return err },
	); err != nil {
		return target.Scope{}, err
	}
	locals := table.Locals
	variables := make([]target.Variable, 1+len(locals))
	r.Each(len(variables), func(i int) {
		var row row
		if i == 0 {
			row.name, row.declaredType = thisName(frame, locals), frame.Method.Owner.Name
			if row.value, row.err = r.This(frame); row.value.IsNull() && row.err == nil {
				return
			}
		} else {
			row = localRow(r, frame, locals[i-1])
		}
		if row.expression = row.name; i > 0 && locals[i-1].Foreign { // by its source name, a field would come first
			row.expression = locals[i-1].Alias
		}
		variables[i] = h.variable(r, frame.Thread, row, reading.Limits)
	})
	if variables[0].Name == "" {
		variables = variables[1:]
	}
	return target.Scope{Variables: variables, Note: missingNote(frame.Method, table)}, r.Err()
}

// sharedRow shows a Kotlin var that a lambda captures in place of the object that holds it.
func sharedRow(r *mirror.Reader, cell row) row {
	if cell.value.IsNull() {
		return cell
	}
	class, err := r.TypeOf(cell.value.Object())
	if cell.err = err; err != nil {
		return cell
	}
	if field := class.Field(layout.SharedField); field != nil {
		cell.declaredType = mirror.TypeName(field.Signature)
		cell.value, cell.err = r.Field(cell.value.Object(), field)
	}
	return cell
}

// thisName makes way for the receiver of a Kotlin extension, which is "this" to its source.
func thisName(frame *mirror.Frame, locals []*mirror.Local) string {
	if !slices.ContainsFunc(locals, func(local *mirror.Local) bool { return local.Name == "this" }) {
		return "this"
	}
	class := frame.Method.Owner.Name
	return class[strings.LastIndexAny(class, ".$")+1:] + ".this"
}

// Bound returns the debugger's own names for a stop, such as $return, as variables.
func (h *Handles) Bound(r *mirror.Reader, thread *mirror.Thread, bindings map[string]jdwp.Value, reading target.Reading) []target.Variable {
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		if value := bindings[name]; strings.HasPrefix(name, "$") && value.Tag != jdwp.TagVoid {
			rows = append(rows, row{name: name, expression: name, value: value})
		}
	}
	variables := h.variables(r, thread, rows, reading.Limits)
	for i, variable := range variables {
		variables[i].DeclaredType = variable.Value.Type
	}
	return variables
}

func missingNote(method *mirror.Method, table mirror.LocalTable) string {
	switch {
	case !method.HasCode():
		return "the method is native, or has been replaced since it was called, so its variables cannot be read"
	case !table.Named:
		return method.Owner.Name + " was compiled without the names of its variables, so only the arguments show, " +
			"as arg0, arg1…; compile it with javac -g to see the rest"
	}
	return ""
}

// row is a value that has been fetched, and is still to be shown.
type row struct {
	name, declaredType, expression string

	value jdwp.Value
	err   error
}

func (h *Handles) variable(r *mirror.Reader, thread *mirror.Thread, row row, limits capture.Limits) target.Variable {
	variable := target.Variable{Name: row.name, DeclaredType: row.declaredType, Expression: row.expression}
	if row.err != nil {
		variable.Value = render.Unreadable(row.declaredType, row.err)
		return variable
	}
	variable.Value = render.Tree(r, row.value, limits)
	wanted := handle{identity{thread: thread, value: row.value, expression: row.expression}, row.expression}
	variable.Ref, variable.Indexed = h.offer(wanted, variable.Value)
	return variable
}

func (h *Handles) variables(r *mirror.Reader, thread *mirror.Thread, rows []row, limits capture.Limits) []target.Variable {
	limits.MaxRenderNodes = max(1, limits.MaxRenderNodes/max(1, len(rows))) // the rows share one budget
	limits.MaxStrLen = render.TextShare(limits.MaxStrLen, len(rows))
	variables := make([]target.Variable, len(rows))
	r.Each(len(rows), func(i int) { variables[i] = h.variable(r, thread, rows[i], limits) })
	return variables
}
