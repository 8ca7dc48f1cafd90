package dap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func (c *connection) scopes(_ context.Context, member *session.Member, arguments dap.ScopesArguments) (any, error) {
	frame, err := c.handles.get(arguments.FrameId)
	if err == nil {
		_, err = member.Stop(frame.at)
	}
	return dap.ScopesResponseBody{Scopes: []dap.Scope{
		{Name: "Locals", PresentationHint: "locals", VariablesReference: arguments.FrameId},
	}}, err
}

func (c *connection) variables(ctx context.Context, member *session.Member, arguments dap.VariablesArguments) (any, error) {
	page := target.Page{
		Named: arguments.Filter != "indexed", Indexed: arguments.Filter != "named", Start: arguments.Start, Count: arguments.Count,
	}
	switch {
	case page.Named && page.Indexed && arguments.Filter != "":
		return nil, fmt.Errorf(`filter is %q; give "indexed" or "named"`, arguments.Filter)
	case page.Start < 0 || page.Count < 0:
		return nil, errors.New("start and count cannot be negative")
	}
	variables, err := c.children(ctx, member, arguments.VariablesReference, page, arguments.Format)
	// Never nil, which would go out as null.
	return dap.VariablesResponseBody{Variables: append([]dap.Variable{}, variables...)}, err
}

func (c *connection) children(ctx context.Context, member *session.Member, reference int, page target.Page, format *dap.ValueFormat) ([]dap.Variable, error) {
	if reference >= firstHitHandle {
		expand, err := c.hitHandles.get(reference)
		if err != nil {
			return nil, err
		}
		rows, err := expand(ctx, member)
		return namedPage(rows, page), err
	}
	handle, err := c.handles.get(reference)
	switch {
	case err != nil:
		return nil, err
	case handle.ref == 0:
		scope, stop, err := member.Variables(ctx, handle.at)
		rows := c.variablesOut(handle.at, scope.Variables, format)
		if at := slices.IndexFunc(rows, func(row dap.Variable) bool { return row.Name == "$return" }); at >= 0 && stop.Returned != "" {
			rows[at].Name += " from " + printable(stop.Returned) + "()"
			rows[at].PresentationHint = &dap.VariablePresentationHint{Kind: "virtual", Attributes: []string{"readOnly"}}
		}
		if scope.Note != "" {
			rows = append(rows, remark("(note)", scope.Note))
		}
		return namedPage(rows, page), err
	case !handle.paged || !page.Indexed:
		rows, err := c.members(ctx, member, handle, target.Page{Named: true, Indexed: page.Indexed}, format)
		return namedPage(rows, page), err
	}
	page.Named = page.Named && page.Start == 0 && page.Count == 0 // or every page would repeat the fields
	return c.members(ctx, member, handle, page, format)
}

func (c *connection) members(ctx context.Context, member *session.Member, handle stopHandle, page target.Page, format *dap.ValueFormat) ([]dap.Variable, error) {
	members, err := member.Members(ctx, handle.at.Stop, handle.ref, page)
	return c.variablesOut(handle.at, members, format), err
}

// namedPage pages rows that all count as named.
func namedPage(rows []dap.Variable, page target.Page) []dap.Variable {
	if !page.Named {
		return nil
	}
	rows = rows[min(page.Start, len(rows)):]
	return rows[:min(cmp.Or(page.Count, len(rows)), len(rows))]
}

func (c *connection) variablesOut(at session.At, variables []target.Variable, format *dap.ValueFormat) []dap.Variable {
	rows := make([]dap.Variable, len(variables))
	for i, v := range variables {
		rows[i] = dap.Variable{
			Name: printable(v.Name), Value: valueOut(v.Value, format), EvaluateName: v.Expression,
			Type:               c.dialect.Load().typeOut(cmp.Or(v.Value.Type, v.DeclaredType)),
			VariablesReference: c.reference(at, v.Ref, v.Indexed), IndexedVariables: v.Indexed,
		}
		if v.Value.Kind == capture.KindNull && v.DeclaredType != "" {
			rows[i].Type = c.dialect.Load().typeOut(v.DeclaredType)
		}
		if v.Lazy {
			rows[i].PresentationHint = &dap.VariablePresentationHint{Lazy: true}
		}
	}
	return rows
}

func (c *connection) reference(at session.At, ref target.Ref, indexed int) int {
	if ref == 0 {
		return 0
	}
	return c.handles.add(stopHandle{at: at, ref: ref, paged: indexed > 0})
}

// remark is a row that is ours, not the program's.
func remark(name, text string) dap.Variable {
	return dap.Variable{Name: name, Value: printable(text), PresentationHint: &dap.VariablePresentationHint{Kind: "virtual"}}
}
