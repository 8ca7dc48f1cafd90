package dap

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func (c *connection) evaluate(ctx context.Context, member *session.Member, arguments dap.EvaluateArguments) (any, error) {
	purpose := session.Eval
	switch arguments.Context {
	case "hover": // a pointer that passes over a call must not run it
		purpose = session.Peek
	case "clipboard":
		purpose = session.Copy
	case "repl", "":
		if line := strings.TrimSpace(arguments.Expression); strings.HasPrefix(line, commandPrefix) {
			text, err := runCommand(ctx, member, line)
			return dap.EvaluateResponseBody{Result: printableLines(text)}, err
		}
	}
	result, at, err := c.evaluateIn(ctx, member, arguments.FrameId, purpose, arguments.Expression)
	// Not for a watch: editors evaluate those again when they hear of a change, and two would never stop.
	if arguments.Context == "repl" && at.Stop != "" {
		member.AnnounceChange()
	}
	if err != nil {
		return nil, err
	}
	if purpose == session.Copy && result.Value.Kind == capture.KindString {
		return dap.EvaluateResponseBody{Result: plainText(result.Value)}, nil
	}
	return dap.EvaluateResponseBody{
		Result: valueOut(result.Value, arguments.Format), Type: c.dialect.Load().typeOut(result.Value.Type),
		VariablesReference: c.reference(at, result.Ref, result.Indexed), IndexedVariables: result.Indexed,
	}, nil
}

// frameAt means the top frame of the stop last looked at when it is given no frame.
func (c *connection) frameAt(frameID int) (session.At, error) {
	if frameID == 0 {
		return session.At{}, nil
	}
	frame, err := c.handles.get(frameID)
	return frame.at, err
}

// evaluateIn also returns the frame, with its stop named if the expression was tried.
func (c *connection) evaluateIn(
	ctx context.Context, member *session.Member, frameID int, purpose session.Purpose, expression string,
) (target.Evaluation, session.At, error) {
	at, err := c.frameAt(frameID)
	if err != nil {
		return target.Evaluation{}, at, err
	}
	evaluations, stop, err := member.Evaluate(ctx, at, purpose, expression)
	if at.Stop = stop.ID; err != nil {
		return target.Evaluation{}, at, explainNoStop(err)
	}
	return evaluations[0], at, failureOf(evaluations[0].Result)
}

func explainNoStop(err error) error {
	if errors.Is(err, session.ErrNotStopped) {
		return errors.New("no thread is stopped; pause one or stop at a breakpoint to evaluate, or use a logpoint such as @capture order.id")
	}
	return err
}

func failureOf(result capture.Result) error {
	switch result.Status {
	case capture.StatusOK:
		return nil
	case capture.StatusNullBreak:
		return fmt.Errorf("%s is null", result.NullBreakAt)
	}
	return errors.New(result.Error)
}

// setVariable reads the value in the frame from which the row was reached.
func (c *connection) setVariable(ctx context.Context, member *session.Member, arguments dap.SetVariableArguments) (any, error) {
	if arguments.VariablesReference >= firstHitHandle {
		return nil, errors.New("this is a value recorded at a hit, not a variable of the program, so it cannot be assigned")
	}
	container, err := c.handles.get(arguments.VariablesReference)
	if err != nil {
		return nil, err
	}
	return c.assign(ctx, member, container.at, target.Assignment{In: container.ref, Target: arguments.Name, Value: arguments.Value}, arguments.Format)
}

func (c *connection) setExpression(ctx context.Context, member *session.Member, arguments dap.SetExpressionArguments) (any, error) {
	at, err := c.frameAt(arguments.FrameId)
	if err != nil {
		return nil, err
	}
	return c.assign(ctx, member, at, target.Assignment{Target: arguments.Expression, Value: arguments.Value}, arguments.Format)
}

func (c *connection) assign(ctx context.Context, member *session.Member, at session.At, assignment target.Assignment, format *dap.ValueFormat) (any, error) {
	stored, stop, err := member.Assign(ctx, at, assignment)
	if err != nil {
		return nil, explainNoStop(err)
	}
	at.Stop = stop.ID
	return dap.SetVariableResponseBody{
		Value: valueOut(stored.Value, format), Type: c.dialect.Load().typeOut(stored.Value.Type),
		VariablesReference: c.reference(at, stored.Ref, stored.Indexed), IndexedVariables: stored.Indexed,
	}, failureOf(stored.Result)
}

// valueOut shows a negative number in hex as its two's complement, as Integer.toHexString does.
func valueOut(value capture.Value, format *dap.ValueFormat) string {
	if format != nil && format.Hex && value.Kind == capture.KindPrimitive {
		bits := map[string]int{"byte": 8, "short": 16, "int": 32, "integer": 32, "long": 64}[strings.ToLower(lastWord(value.Type))]
		if number, err := strconv.ParseInt(value.Text, 10, 64); err == nil && bits > 0 {
			value.Text = fmt.Sprintf("%#x", uint64(number)<<(64-bits)>>(64-bits))
		}
	}
	return printable(value.String())
}

// plainText is a string without quotes or escapes. It still says if it was cut.
func plainText(value capture.Value) string {
	value.Textual = false
	return value.String()
}

// completion is go-dap's without omitempty, since an absent start means the cursor.
type completion struct {
	Label  string `json:"label"`
	Type   string `json:"type"`
	Detail string `json:"detail,omitempty"`
	Start  int    `json:"start"`
	Length int    `json:"length"`
}

type completionsBody struct {
	Targets []completion `json:"targets"`
}

// completions offers only the console's commands while nothing is stopped.
func (c *connection) completions(ctx context.Context, member *session.Member, arguments dap.CompletionsArguments) (any, error) {
	d := c.dialect.Load()
	lines := strings.SplitAfter(arguments.Text, "\n")
	earlier := strings.Join(lines[:max(0, min(d.lineIn(arguments.Line), len(lines))-1)], "")
	cursor := min(utf16Len(earlier)+max(0, arguments.Column-d.firstColumn), utf16Len(arguments.Text))
	at, err := c.frameAt(arguments.FrameId)
	var found []target.Completion
	if strings.HasPrefix(arguments.Text, commandPrefix) {
		found, err = completeCommand(arguments.Text[:cursor]), nil
	} else if err == nil {
		found, err = member.Complete(ctx, at, arguments.Text, cursor)
	}
	if errors.Is(err, session.ErrNotStopped) {
		err = nil
	}
	return completionsBody{each(found, func(one target.Completion) completion {
		return completion{printable(one.Name), one.Kind, printable(one.Detail), cursor - one.Replaces + d.firstColumn, one.Replaces}
	})}, err
}

func utf16Len(text string) int { return len(utf16.Encode([]rune(text))) }
