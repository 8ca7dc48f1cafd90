package dap

import (
	"context"
	"errors"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

var errNoThread = errors.New("threadId is required; the threads request lists them")

type threadArguments struct {
	ThreadID session.ThreadID `json:"threadId"`
}

func (c *connection) resume(_ context.Context, member *session.Member, arguments threadArguments) (any, error) {
	if arguments.ThreadID == 0 {
		return nil, errNoThread
	}
	outcome, err := member.Continue(session.At{Thread: arguments.ThreadID})
	return dap.ContinueResponseBody{AllThreadsContinued: outcome.Stop.AllThreads}, err
}

// pause stops every thread when it is given none.
func (c *connection) pause(ctx context.Context, member *session.Member, arguments threadArguments) (any, error) {
	_, err := member.Pause(ctx, arguments.ThreadID)
	return nil, err
}

// step does not wait: the feed tells of the stop.
func step(kind target.StepKind) handler {
	return inSession(func(_ *connection, ctx context.Context, member *session.Member, arguments threadArguments) (any, error) {
		if arguments.ThreadID == 0 {
			return nil, errNoThread
		}
		_, err := member.Step(ctx, session.At{Thread: arguments.ThreadID}, kind, 0)
		return nil, err
	})
}
