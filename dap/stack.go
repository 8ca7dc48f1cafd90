package dap

import (
	"context"
	"fmt"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
)

// maxFrames bounds one stackTrace response. totalFrames says how many there are.
const maxFrames = 2000

// threads is empty without a session, since editors ask while a launch is still in progress.
func (c *connection) threads(ctx context.Context, _ struct{}) (any, error) {
	body := dap.ThreadsResponseBody{Threads: []dap.Thread{}}
	d := c.current.Load()
	if d == nil {
		return body, nil
	}
	threads, err := d.member.Threads(ctx)
	for _, thread := range threads {
		body.Threads = append(body.Threads, dap.Thread{Id: int(thread.ID), Name: threadName(thread)})
	}
	return body, err
}

// threadName makes one up for a virtual thread, which has none by default.
func threadName(thread session.Thread) string {
	if thread.Name == "" {
		return fmt.Sprintf("unnamed #%d", thread.ID)
	}
	return printable(thread.Name)
}

func (c *connection) stackTrace(ctx context.Context, member *session.Member, arguments dap.StackTraceArguments) (any, error) {
	if arguments.ThreadId == 0 {
		return nil, errNoThread
	}
	count := maxFrames
	if arguments.Levels > 0 {
		count = min(count, arguments.Levels)
	}
	at := session.At{Thread: session.ThreadID(arguments.ThreadId), Depth: arguments.StartFrame}
	stack, err := member.Frames(ctx, at, count)
	if err != nil {
		return nil, err
	}
	at.Stop = stack.Stop.ID
	d := c.dialect.Load()
	frames := make([]dap.StackFrame, len(stack.Frames))
	for i, location := range stack.Frames {
		frames[i] = dap.StackFrame{
			Id: c.handles.add(stopHandle{at: at}), Name: methodName(location.Class, location.Method),
			Line: d.lineOut(location.Line), PresentationHint: "subtle",
		}
		if file := location.File; file.Path != "" && location.Line > 0 {
			frames[i].Source, frames[i].Column, frames[i].PresentationHint = d.sourceOut(file.Path), d.firstColumn, ""
			if frames[i].Source.Origin = printable(file.Doubt); file.Stale { // few editors show an origin
				frames[i].Name += " (source out of date)"
			}
		}
		at.Depth++
	}
	return dap.StackTraceResponseBody{StackFrames: frames, TotalFrames: stack.Total}, nil
}

// sourcePaths is Member.SourcePath for many frames or hits at once, which mostly share their files.
func sourcePaths(member *session.Member) func(relative string) string {
	found := map[string]string{"": ""}
	return func(relative string) string {
		if _, known := found[relative]; !known {
			found[relative] = member.SourcePath(relative)
		}
		return found[relative]
	}
}
