package dapclient

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-dap"
)

// Attributes are the arguments of a launch or an attach, or of any other request.
type Attributes = map[string]any

// Initialize introduces an editor with the usual dialect under a name that other clients see.
func (c *Client) Initialize(ctx context.Context, name string) (capabilities dap.Capabilities, err error) {
	err = c.Call(ctx, "initialize", dap.InitializeRequestArguments{
		ClientName: name, AdapterID: "tandem", LinesStartAt1: true, ColumnsStartAt1: true, PathFormat: "path",
		SupportsVariableType: true, SupportsVariablePaging: true, SupportsInvalidatedEvent: true,
	}, &capabilities)
	return capabilities, err
}

// Begin sends "launch" or "attach", waits until breakpoints can be set, and returns the session's id.
// ConfigurationDone comes after them.
func (c *Client) Begin(ctx context.Context, command string, attributes Attributes) (sessionID string, err error) {
	if err := c.Call(ctx, command, attributes, nil); err != nil {
		return "", err
	}
	if _, err := c.Await(ctx, "initialized", nil); err != nil {
		return "", err
	}
	var session struct{ ID string }
	_, err = c.Await(ctx, "tandem/session", &session)
	return session.ID, err
}

// SetBreakpoints replaces the editor's breakpoints in a file.
func (c *Client) SetBreakpoints(ctx context.Context, file string, breakpoints ...dap.SourceBreakpoint) ([]dap.Breakpoint, error) {
	var body dap.SetBreakpointsResponseBody
	err := c.Call(ctx, "setBreakpoints", dap.SetBreakpointsArguments{Source: dap.Source{Path: file}, Breakpoints: breakpoints}, &body)
	return body.Breakpoints, err
}

// ConfigurationDone lets a waiting program run.
func (c *Client) ConfigurationDone(ctx context.Context) error {
	return c.Call(ctx, "configurationDone", nil, nil)
}

// Move sends "continue", "pause", "next", "stepIn" or "stepOut". It does not wait for a stop.
func (c *Client) Move(ctx context.Context, command string, thread int) error {
	return c.Call(ctx, command, Attributes{"threadId": thread}, nil)
}

// Threads lists the program's threads.
func (c *Client) Threads(ctx context.Context) ([]dap.Thread, error) {
	var body dap.ThreadsResponseBody
	err := c.Call(ctx, "threads", nil, &body)
	return body.Threads, err
}

// StackTrace returns a stopped thread's frames.
func (c *Client) StackTrace(ctx context.Context, thread int) ([]dap.StackFrame, error) {
	var body dap.StackTraceResponseBody
	err := c.Call(ctx, "stackTrace", dap.StackTraceArguments{ThreadId: thread}, &body)
	return body.StackFrames, err
}

// Locals returns the variables of all of a frame's scopes.
func (c *Client) Locals(ctx context.Context, frame int) (locals []dap.Variable, err error) {
	var body dap.ScopesResponseBody
	if err := c.Call(ctx, "scopes", dap.ScopesArguments{FrameId: frame}, &body); err != nil {
		return nil, err
	}
	for _, scope := range body.Scopes {
		variables, err := c.Variables(ctx, scope.VariablesReference)
		if err != nil {
			return nil, err
		}
		locals = append(locals, variables...)
	}
	return locals, nil
}

// Variables returns what a reference holds.
func (c *Client) Variables(ctx context.Context, reference int) ([]dap.Variable, error) {
	var body dap.VariablesResponseBody
	err := c.Call(ctx, "variables", dap.VariablesArguments{VariablesReference: reference}, &body)
	return body.Variables, err
}

// Evaluate evaluates as the debug console does.
func (c *Client) Evaluate(ctx context.Context, frame int, expression string) (body dap.EvaluateResponseBody, err error) {
	err = c.Call(ctx, "evaluate", dap.EvaluateArguments{Expression: expression, FrameId: frame, Context: "repl"}, &body)
	return body, err
}

// Disconnect is the editor's Stop: it ends a program that this editor launched, and otherwise only leaves.
func (c *Client) Disconnect(ctx context.Context) error { return c.Call(ctx, "disconnect", nil, nil) }

// AwaitStopped takes the next stopped event.
func (c *Client) AwaitStopped(ctx context.Context) (body dap.StoppedEventBody, err error) {
	_, err = c.Await(ctx, "stopped", &body)
	return body, err
}

// AwaitHit takes the next expandable output event, which is one hit or a batch of them.
func (c *Client) AwaitHit(ctx context.Context) (body dap.OutputEventBody, err error) {
	_, err = c.Take(ctx, func(m Message) bool {
		body = outputOf(m)
		return body.VariablesReference != 0
	})
	if err != nil {
		return dap.OutputEventBody{}, fmt.Errorf("waiting for a hit: %w", err)
	}
	return body, nil
}

// AwaitOutput waits until a category's whole output ("stdout", "stderr" or "console") matches, and returns the
// submatches. It takes nothing.
func (c *Client) AwaitOutput(ctx context.Context, category string, pattern *regexp.Regexp) (match []string, err error) {
	var text strings.Builder
	err = c.scan(ctx, func(at int) bool {
		if body := outputOf(c.received[at]); body.Category == category {
			text.WriteString(body.Output)
			match = pattern.FindStringSubmatch(text.String())
		}
		return match != nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for %s to match %s: %w", category, pattern, err)
	}
	return match, nil
}

// Output returns a category's whole output so far.
func (c *Client) Output(category string) string {
	var text strings.Builder
	for _, event := range c.Events("output") {
		if body := outputOf(event); body.Category == category {
			text.WriteString(body.Output)
		}
	}
	return text.String()
}

func outputOf(m Message) (body dap.OutputEventBody) {
	if m.Event != "output" || m.Decode(&body) != nil {
		return dap.OutputEventBody{}
	}
	return body
}
