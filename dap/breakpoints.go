package dap

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// The sets that an editor replaces as a whole, apart from one for each file.
const (
	groupFunctions  = "functions"
	groupExceptions = "exceptions"
	groupData       = "data"
)

// declaration is one breakpoint of a request, or the reason why it could not be translated.
type declaration struct {
	spec session.BreakpointSpec
	// places has several entries for an exception filter that lists classes.
	places []target.Place
	// note says what was not honoured.
	note string
	err  error
}

func stopping(condition, hitCondition string) declaration {
	return declaration{spec: session.BreakpointSpec{Condition: condition, HitCondition: hitCondition, Stop: session.StopAlways}}
}

func (d *dialect) sourceIn(source dap.Source) (string, error) {
	if source.Path == "" {
		return "", errors.New("the source has no path; save the file first")
	}
	return d.pathIn(source.Path)
}

func (c *connection) setBreakpoints(_ context.Context, member *session.Member, arguments dap.SetBreakpointsArguments) (any, error) {
	d := c.dialect.Load()
	path, pathErr := d.sourceIn(arguments.Source)
	if arguments.Breakpoints == nil {
		for _, line := range arguments.Lines {
			arguments.Breakpoints = append(arguments.Breakpoints, dap.SourceBreakpoint{Line: line})
		}
	}
	return c.replace(member, "file "+path, each(arguments.Breakpoints, func(b dap.SourceBreakpoint) declaration {
		declared := stopping(b.Condition, b.HitCondition)
		declared.places, declared.err = []target.Place{{File: path, Line: d.lineIn(b.Line)}}, pathErr
		if b.LogMessage != "" {
			declared.spec.LogMessage, declared.spec.Stop, declared.spec.Guards = b.LogMessage, session.StopNever, *c.current.Load().guards.Load()
		}
		return declared
	})), nil
}

func (c *connection) breakpointLocations(ctx context.Context, member *session.Member, arguments dap.BreakpointLocationsArguments) (any, error) {
	d := c.dialect.Load()
	path, err := d.sourceIn(arguments.Source)
	if err != nil {
		return nil, err
	}
	lines, err := member.CodeLines(ctx, path, d.lineIn(arguments.Line), d.lineIn(max(arguments.Line, arguments.EndLine)))
	return dap.BreakpointLocationsResponseBody{Breakpoints: each(lines, func(line int) dap.BreakpointLocation {
		return dap.BreakpointLocation{Line: d.lineOut(line)}
	})}, err
}

func (c *connection) setFunctionBreakpoints(_ context.Context, member *session.Member, arguments dap.SetFunctionBreakpointsArguments) (any, error) {
	return c.replace(member, groupFunctions, each(arguments.Breakpoints, func(b dap.FunctionBreakpoint) declaration {
		declared := stopping(b.Condition, b.HitCondition)
		name, _, hasParameters := strings.Cut(b.Name, "(")
		class, method, ok := splitMember(name)
		if declared.places = []target.Place{{Class: class, Method: method}}; !ok {
			declared.err = fmt.Errorf("%q does not name a method; write Class.method or Class#method", b.Name)
		}
		if hasParameters {
			declared.note = "the parameter list is ignored, so it stops in every overload"
		}
		return declared
	})), nil
}

// splitMember reads Class.member or Class#member.
func splitMember(name string) (class, member string, ok bool) {
	name = strings.TrimSpace(name)
	at := strings.LastIndexAny(name, ".#")
	if at < 1 || at == len(name)-1 {
		return "", "", false
	}
	return name[:at], name[at+1:], true
}

// replace answers for each declaration in its place. One that is refused does not spoil the others.
func (c *connection) replace(member *session.Member, group string, declared []declaration) dap.SetBreakpointsResponseBody {
	var specs []session.BreakpointSpec
	var declaredBy []int
	for i, d := range declared {
		if c.current.Load().noDebug {
			declared[i].err = errors.New("the program runs without debugging")
		}
		for _, d.spec.Place = range d.places {
			if declared[i].err == nil {
				specs, declaredBy = append(specs, d.spec), append(declaredBy, i)
			}
		}
	}
	marks := each(declared, func(d declaration) *mark { return &mark{group: group, note: d.note} })
	for at, outcome := range member.ReplaceBreakpoints(group, specs) {
		if i := declaredBy[at]; outcome.Err != nil {
			declared[i].err = outcome.Err
		} else {
			marks[i].parts = append(marks[i].parts, markPart{outcome.ID, c.breakpointOut(member, outcome.Breakpoint)})
		}
	}
	answers := c.shown.replace(group, marks)
	for i, d := range declared {
		if d.err == nil {
			continue
		}
		if answers[i] = (dap.Breakpoint{Message: printable(d.err.Error())}); len(d.places) > 0 {
			answers[i].Line = c.dialect.Load().lineOut(d.places[0].Line)
		}
	}
	return dap.SetBreakpointsResponseBody{Breakpoints: answers}
}

// breakpointOut leaves the id to shownBreakpoints.
func (c *connection) breakpointOut(member *session.Member, b session.Breakpoint) dap.Breakpoint {
	d := c.dialect.Load()
	out := dap.Breakpoint{Verified: b.Binding.State == target.Bound, Message: printable(b.Binding.Reason), Line: d.lineOut(b.Spec.Place.Line)}
	if out.Verified && len(b.Binding.Locations) > 0 && b.Spec.Place.Exception == "" && b.Spec.Place.Field == "" {
		at := b.Binding.Locations[0]
		out.Line = d.lineOut(at.Line)
		if b.Spec.Place.File == "" {
			out.Source = d.sourceOut(member.SourcePath(at.Source))
		}
	}
	if b.Paused != "" {
		out.Verified, out.Message = false, "paused: "+whyPaused(b)
	}
	return out
}
