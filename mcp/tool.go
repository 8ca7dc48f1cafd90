package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/investigate"
	"github.com/tandem-debug/tandem/internal/session"
)

// warnAfterActions is the count of debug actions from which answers carry a warning.
const warnAfterActions = 8

// allTools lists the families, each of which has a file.
func allTools() []tool {
	return slices.Concat(sessionTools(), settingsTools(), statusTools(), lookupTools(), breakpointTools(), recordTools(), controlTools(),
		inspectTools(), threadTools(), reloadTools(), investigationTools())
}

// effect is the most that a tool does to the world.
type effect int

const (
	reads    effect = iota
	changes         // the session, or where the program is
	destroys        // may end a program, change its data or delete hits
)

type tool struct {
	name   string
	doc    string
	effect effect
	params params
	run    func(ctx context.Context, c *call) (reply, error)
	// refuse, if set, words the error of arguments that cannot be read.
	refuse func(error) error
}

func (t tool) listing() *sdk.Tool {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.effect == reads}
	if !hints.ReadOnlyHint { // the protocol gives it no meaning otherwise
		hints.DestructiveHint = new(t.effect == destroys)
	}
	return &sdk.Tool{Name: t.name, Description: t.doc, InputSchema: json.RawMessage(encode(t.params.schema())), Annotations: hints}
}

func (t tool) perform(ctx context.Context, c *call, arguments json.RawMessage) (_ reply, err error) {
	if c.args, err = t.params.parse(arguments); err != nil {
		if t.refuse != nil {
			err = t.refuse(err)
		}
		return reply{}, err
	}
	return t.run(ctx, c)
}

// call is one use of a tool.
type call struct {
	client *session.Client
	args   args
	member *session.Member // set for the tools that inSession wraps

	investigator *investigate.Investigator
	request      *sdk.CallToolRequest
	// reword takes the advice out of a text that the agent has no tool to follow.
	reword func(string) string
}

// inSession is for a tool that needs a session. The client may join a person's for it.
func inSession(run func(context.Context, *call) (reply, error)) func(context.Context, *call) (reply, error) {
	return func(ctx context.Context, c *call) (_ reply, err error) {
		if c.member, err = c.client.Member(); errors.Is(err, session.ErrNoSession) {
			return reply{}, fmt.Errorf("%w; call start_session first", err)
		} else if err != nil {
			return reply{}, err
		}
		return run(ctx, c)
	}
}

func (c *call) takeNotices() []string {
	member := c.client.Current()
	if member == nil {
		member = c.member // it has just left
	}
	if member == nil {
		return nil
	}
	notices := member.TakeNotices()
	for i, notice := range notices {
		notices[i] = clip(c.reword(notice), longestNote)
	}
	return notices
}

func actionWarning(actions int) string {
	return fmt.Sprintf("Debug-action count this session: %d. If you are not closing in, reread the code and capture what would test one hypothesis.", actions)
}

// Arguments that several families take.
var (
	maxBytesArg = integer("max_bytes", "").within(minReplyBytes, maxReplyBytes).or(defaultReplyBytes)
	waitMsArg   = integer("wait_ms", "Longest wait for more").within(0, int(session.MaxWait.Milliseconds()))
	stopIDArg   = text("stop_id", "Default: last shown").alias("stopId")
	proxiesArg  = boolean("include_proxies", "Generated classes too")
)

func (c *call) wait() time.Duration { return time.Duration(waitMsArg.in(c.args)) * time.Millisecond }

func (c *call) stopID() session.StopID { return session.StopID(stopIDArg.in(c.args)) }

func (c *call) at(ctx context.Context) (session.At, error) {
	thread, err := c.thread(ctx)
	return session.At{Stop: c.stopID(), Thread: thread, Depth: frameIndexArg.in(c.args)}, err
}
