package dap

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// The names under which a field's breakpoint captures its values.
const (
	oldValue = "$old"
	newValue = "$new"
)

var fieldOfClass = regexp.MustCompile(`^` + className + `[.#][\pL_$][\pL\pN_$]*$`)

// dataBreakpointInfo gives "shop.Order#total" as the id, which holds in later sessions too.
func (c *connection) dataBreakpointInfo(ctx context.Context, member *session.Member, arguments dap.DataBreakpointInfoArguments) (any, error) {
	field, err := c.fieldNamed(ctx, member, arguments)
	if field == (target.Field{}) {
		return dap.DataBreakpointInfoResponseBody{
			Description: "Only a field can be watched: pick one of an object at a stop, or name it as Class.field.",
		}, err
	}
	return dap.DataBreakpointInfoResponseBody{
		DataId: field.Class + "#" + field.Name, Description: printable(lastWord(field.Class)+"."+field.Name) + " (any instance)",
		AccessTypes: []dap.DataBreakpointAccessType{"read", "write", "readWrite"}, CanPersist: true,
	}, nil
}

// fieldNamed gives zero for anything but a field.
func (c *connection) fieldNamed(ctx context.Context, member *session.Member, arguments dap.DataBreakpointInfoArguments) (target.Field, error) {
	var container stopHandle
	var err error
	owner, name, dotted := splitMember(arguments.Name)
	switch {
	case arguments.VariablesReference >= firstHitHandle:
	case arguments.VariablesReference != 0:
		name = arguments.Name
		container, err = c.handles.get(arguments.VariablesReference)
	case fieldOfClass.MatchString(arguments.Name):
		return target.Field{Class: owner, Name: name}, nil
	case dotted:
		var object target.Evaluation
		object, container.at, err = c.evaluateIn(ctx, member, arguments.FrameId, session.Peek, owner)
		container.ref = object.Ref
	}
	if err != nil || container.ref == 0 {
		return target.Field{}, err
	}
	rows, err := member.Members(ctx, container.at.Stop, container.ref, target.Page{Named: true})
	if at := slices.IndexFunc(rows, func(row target.Variable) bool { return row.Name == name }); at >= 0 {
		return rows[at].Field, nil
	}
	return target.Field{}, err
}

func (c *connection) setDataBreakpoints(_ context.Context, member *session.Member, arguments dap.SetDataBreakpointsArguments) (any, error) {
	return c.replace(member, groupData, each(arguments.Breakpoints, func(b dap.DataBreakpoint) declaration {
		class, field, ok := splitMember(b.DataId)
		place := target.Place{Class: class, Field: field, OnWrite: b.AccessType != "read", OnRead: b.AccessType == "read" || b.AccessType == "readWrite"}
		declared := stopping(b.Condition, b.HitCondition)
		switch declared.places = []target.Place{place}; {
		case !ok:
			declared.err = fmt.Errorf("%q is not a dataId; dataBreakpointInfo gives one, such as shop.Order#total", b.DataId)
		case !place.OnRead && b.AccessType != "write" && b.AccessType != "":
			declared.err = fmt.Errorf(`accessType is %q; give "read", "write" or "readWrite"`, b.AccessType)
		case place.OnWrite:
			declared.spec.Captures = []string{oldValue, newValue}
		}
		return declared
	})), nil
}

// shownCaptures leaves out the new value of a field that was only read.
func shownCaptures(hit capture.Hit) []capture.Result {
	if c := hit.Captures; len(c) == 2 && c[0].Expr == oldValue && c[0].Status == capture.StatusOK && c[1].Expr == newValue && c[1].Status == capture.StatusNotFound {
		return c[:1]
	}
	return hit.Captures
}

// describeFieldUse words the hit of one of the editor's data breakpoints, which comes before the write.
func describeFieldUse(field string, hit capture.Hit) string {
	values := each(shownCaptures(hit), func(result capture.Result) string { return clip(result.String(), maxValueInLine) })
	if len(values) == 1 {
		return fmt.Sprintf("Reading %s: %s", field, values[0])
	}
	return fmt.Sprintf("Writing %s: %s → %s", field, values[0], values[1])
}
