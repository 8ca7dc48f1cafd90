package dap

import (
	"context"
	"errors"
	"slices"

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

// step does not wait: the feed tells of the stop. Only stepIn's arguments have more than the thread.
func step(kind target.StepKind) handler {
	return inSession(func(_ *connection, ctx context.Context, member *session.Member, arguments dap.StepInArguments) (_ any, err error) {
		switch at := (session.At{Thread: session.ThreadID(arguments.ThreadId)}); {
		case at.Thread == 0:
			err = errNoThread
		case kind == target.StepInto && arguments.TargetId != 0:
			_, err = member.StepIntoCall(ctx, at, arguments.TargetId, 0)
		default:
			_, err = member.Step(ctx, at, kind, 0)
		}
		return nil, err
	})
}

// stepInTargets has none for a caller's frame, since a step begins at the top.
func (c *connection) stepInTargets(ctx context.Context, member *session.Member, arguments dap.StepInTargetsArguments) (any, error) {
	frame, err := c.handles.get(arguments.FrameId)
	var calls []target.Call
	if err == nil && frame.at.Depth == 0 {
		calls, err = member.Calls(ctx, frame.at)
	}
	return dap.StepInTargetsResponseBody{Targets: each(calls, func(call target.Call) dap.StepInTarget {
		return dap.StepInTarget{Id: call.ID, Label: printable(call.Label)}
	})}, err
}

func (c *connection) restartFrame(ctx context.Context, member *session.Member, arguments dap.RestartFrameArguments) (any, error) {
	frame, err := c.handles.get(arguments.FrameId)
	if err == nil {
		_, err = member.Step(ctx, frame.at, target.StepRestart, 0)
	}
	return nil, err
}

// stepFilterAttribute has the keys of Microsoft's Java debugger. An absent one keeps its default.
type stepFilterAttribute struct {
	SkipClasses            []string `json:"skipClasses"`
	ClassNameFilters       []string `json:"classNameFilters"` // the older name of skipClasses
	AllowClasses           []string `json:"allowClasses"`
	SkipSynthetics         *bool    `json:"skipSynthetics"`
	SkipStaticInitializers bool     `json:"skipStaticInitializers"`
	SkipConstructors       bool     `json:"skipConstructors"`
}

func (a stepFilterAttribute) filter() (target.StepFilter, error) {
	settings := session.DefaultSettings()
	filter := &settings.StepFilter
	if a.SkipClasses != nil || a.ClassNameFilters != nil {
		filter.Skip = slices.Concat(a.SkipClasses, a.ClassNameFilters)
	}
	if a.SkipSynthetics != nil {
		filter.Synthetics, filter.Proxies = *a.SkipSynthetics, *a.SkipSynthetics
	}
	filter.Allow, filter.StaticInitializers, filter.Constructors = a.AllowClasses, a.SkipStaticInitializers, a.SkipConstructors
	return *filter, settings.Validate()
}
