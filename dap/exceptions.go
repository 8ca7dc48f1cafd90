package dap

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	filterCaught    = "caught"
	filterUncaught  = "uncaught"
	filterUnhandled = "unhandled"
	// maxTraceFrames bounds the stack of exceptionInfo.
	maxTraceFrames = 100
)

func exceptionFilters() []dap.ExceptionBreakpointsFilter {
	filter := func(id, label, description string) dap.ExceptionBreakpointsFilter {
		return dap.ExceptionBreakpointsFilter{
			Filter: id, Label: label, Description: description, SupportsCondition: true,
			ConditionDescription: "Classes, an expression over e, or both: IOException, TypeError if retries > 2",
		}
	}
	return []dap.ExceptionBreakpointsFilter{
		filter(filterUncaught, "Uncaught Exceptions", "Stops where an exception is thrown that nothing will catch."),
		filter(filterCaught, "Caught Exceptions", "Stops where an exception is thrown that will be caught, in the runtime and in libraries too."),
		filter(filterUnhandled, "Not Caught by My Code", "Stops where an exception is thrown that will leave the workspace's code, whatever catches it then."),
	}
}

func (c *connection) setExceptionBreakpoints(_ context.Context, member *session.Member, arguments dap.SetExceptionBreakpointsArguments) (any, error) {
	bare := each(arguments.Filters, func(id string) dap.ExceptionFilterOptions { return dap.ExceptionFilterOptions{FilterId: id} })
	return c.replace(member, groupExceptions, each(append(bare, arguments.FilterOptions...), declareException)), nil
}

func declareException(filter dap.ExceptionFilterOptions) declaration {
	id := filter.FilterId
	if !slices.Contains([]string{filterCaught, filterUncaught, filterUnhandled}, id) {
		return declaration{err: fmt.Errorf("there is no exception filter %q; give %q, %q or %q", id, filterCaught, filterUncaught, filterUnhandled)}
	}
	classes, expression := parseExceptionCondition(filter.Condition)
	declared := stopping(expression, "")
	declared.places = each(classes, func(class string) target.Place {
		return target.Place{Exception: class, Caught: id == filterCaught, Uncaught: id == filterUncaught, Unhandled: id == filterUnhandled}
	})
	return declared
}

// className ends in a word with a capital, which tells it from a variable or a field.
const className = `(?:[\pL_$][\pL\pN_$]*\.)*\p{Lu}[\pL\pN_$]*`

var classesThenExpression = regexp.MustCompile(`(?s)^(` + className + `(?:\s*,\s*` + className + `)*)(?:\s+if\b(.+))?$`)

// parseExceptionCondition reads "A, B", "expression" or "A, B if expression".
func parseExceptionCondition(condition string) (classes []string, expression string) {
	match := classesThenExpression.FindStringSubmatch(strings.TrimSpace(condition))
	if match == nil {
		return []string{target.AnyException}, condition
	}
	return each(strings.Split(match[1], ","), strings.TrimSpace), match[2]
}

func (c *connection) exceptionInfo(ctx context.Context, member *session.Member, arguments threadArguments) (any, error) {
	if arguments.ThreadID == 0 {
		return nil, errNoThread
	}
	stack, err := member.Frames(ctx, session.At{Thread: arguments.ThreadID}, maxTraceFrames)
	if err != nil {
		return nil, err
	}
	if stack.Stop.Thread.ID != arguments.ThreadID {
		return nil, fmt.Errorf("this thread is not at an exception; the stop is that of %s", threadName(stack.Stop.Thread))
	}
	thrown, err := member.Exception(ctx, session.At{Stop: stack.Stop.ID})
	if err != nil {
		return nil, err
	}
	details := detailsOut(thrown)
	details.StackTrace = traceOut(details, stack)
	return dap.ExceptionInfoResponseBody{
		ExceptionId: details.FullTypeName, Description: details.Message, BreakMode: breakMode(thrown, stack.Stop, member.Status(ctx).Breakpoints), Details: &details,
	}, nil
}

func breakMode(thrown target.Thrown, stop session.Stop, breakpoints []session.Breakpoint) dap.ExceptionBreakMode {
	leavesOwnCode := func(b session.Breakpoint) bool {
		return b.Spec.Place.Unhandled && !b.Spec.Place.Caught &&
			slices.ContainsFunc(stop.Hits, func(hit capture.Hit) bool { return hit.BreakpointID == string(b.ID) })
	}
	switch {
	case !thrown.Caught:
		return "unhandled"
	case slices.ContainsFunc(breakpoints, leavesOwnCode):
		return "userUnhandled"
	}
	return "always"
}

func detailsOut(thrown target.Thrown) dap.ExceptionDetails {
	details := dap.ExceptionDetails{TypeName: printable(lastWord(thrown.Type)), FullTypeName: printable(thrown.Type), EvaluateName: thrown.Expression}
	if message := thrown.Message; message.Status != capture.StatusOK {
		details.Message = printable(message.String())
	} else if message.Value.Kind != capture.KindNull {
		details.Message = printableLines(plainText(message.Value))
	}
	if thrown.Cause != nil {
		details.InnerException = []dap.ExceptionDetails{detailsOut(*thrown.Cause)}
	}
	return details
}

// traceOut also names the causes, since VS Code shows this text and not innerException.
func traceOut(details dap.ExceptionDetails, stack session.Stack) string {
	heading := func(of dap.ExceptionDetails) string {
		if of.Message == "" {
			return of.FullTypeName
		}
		return of.FullTypeName + ": " + of.Message
	}
	lines := []string{heading(details)}
	for _, at := range stack.Frames {
		where := "Unknown Source"
		if at.Source != "" && at.Line > 0 {
			where = describeLocation(at)
		}
		lines = append(lines, fmt.Sprintf("\tat %s(%s)", printable(strings.TrimPrefix(at.Class+"."+at.Method, ".")), where))
	}
	if left := stack.Total - len(stack.Frames); left > 0 {
		lines = append(lines, fmt.Sprintf("\t... %d more", left))
	}
	for causes := details.InnerException; len(causes) > 0; causes = causes[0].InnerException {
		lines = append(lines, "Caused by: "+heading(causes[0]))
	}
	return strings.Join(lines, "\n")
}
