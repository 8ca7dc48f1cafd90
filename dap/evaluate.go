package dap

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
)

// evaluate uses the top frame of the stop last looked at when it is given no frame.
func (c *connection) evaluate(ctx context.Context, member *session.Member, arguments dap.EvaluateArguments) (any, error) {
	var frame stopHandle
	if arguments.FrameId != 0 {
		var err error
		if frame, err = c.handles.get(arguments.FrameId); err != nil {
			return nil, err
		}
	}
	purpose := session.Eval
	if arguments.Context == "hover" { // a pointer that passes over a call must not run it
		purpose = session.Peek
	}
	evaluations, stop, err := member.Evaluate(ctx, frame.at, purpose, arguments.Expression)
	if errors.Is(err, session.ErrNotStopped) {
		return nil, errors.New("no thread is stopped; pause one or stop at a breakpoint to evaluate, or use a logpoint such as @capture order.id")
	}
	if err != nil {
		return nil, err
	}
	result := evaluations[0]
	switch result.Status {
	case capture.StatusOK:
		return dap.EvaluateResponseBody{
			Result: printable(result.Value.String()), Type: c.dialect.Load().typeOut(result.Value.Type),
			VariablesReference: c.reference(stop.ID, result.Ref, result.Indexed), IndexedVariables: result.Indexed,
		}, nil
	case capture.StatusNullBreak:
		return nil, fmt.Errorf("%s is null", result.NullBreakAt)
	}
	return nil, errors.New(result.Error)
}
