// Package mcp serves an agent: it translates the Model Context Protocol to a debug session and back.
// docs/mcp.md describes the tools.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/session"
)

// progressInterval is how often a call that takes long says that it is still at work.
const progressInterval = time.Second

const instructions = `Tandem debugs JVM programs. Declare what you want to see, let the program run, then read it:
1. start_session, with breakpoints whose captures are the expressions that would settle your question.
2. list_hits (wait_ms waits for one) and get_output. The program never stops for these.
3. Narrow down with condition, hit_condition and max_hits. With no hits, session_status says why.
Stop (mode B, then resume) only when you cannot know beforehand what to capture: a stop has small budgets, and its thread waits until you resume again.
For a program that hangs, get_threads gives deadlocks and what each thread waits for.
A person in an editor may share the session. Without start_session you join theirs and can read their stop; notices tell you what they did. Leave their stops to them unless asked. Call stop_session when done.`

// Serve answers one agent on stream until its input ends or ctx is cancelled, and closes the stream.
// Either cancels the calls in progress. None is still running when Serve returns, so the client can then be closed.
func Serve(ctx context.Context, stream io.ReadWriteCloser, client *session.Client, log logrus.FieldLogger) error {
	calls, endCalls := context.WithCancel(ctx)
	defer endCalls()
	conn := newConnection(stream, endCalls)
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	s := &server{client: client, log: log, calls: calls}
	connected, err := s.protocolServer().Connect(ctx, conn, nil)
	if err != nil {
		return err
	}
	if err := connected.Wait(); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

// server starts one goroutine for each call that asks for progress. It ends before that call is answered.
type server struct {
	client *session.Client
	log    logrus.FieldLogger
	calls  context.Context // cancelled when the agent has gone
}

func (s *server) protocolServer() *sdk.Server {
	protocol := sdk.NewServer(&sdk.Implementation{Name: "tandem", Version: s.client.Identity().Build}, &sdk.ServerOptions{
		Instructions: instructions,
		Logger:       slogTo(s.log),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range allTools() {
		protocol.AddTool(t.listing(), func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.handle(ctx, t, request), nil
		})
	}
	return protocol
}

func (s *server) handle(ctx context.Context, t tool, request *sdk.CallToolRequest) (result *sdk.CallToolResult) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.WithField("stack", string(debug.Stack())).Errorf("panic in %s: %v", t.name, cause)
			result = textResult(failure(errors.New("an internal error ended this call; the log has the details")).fit(defaultReplyBytes, nil), true)
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.calls, cancel)()
	defer reportProgress(ctx, request)()
	// Under the newest protocol there is no handshake, and the name comes with each request.
	if info := request.ClientInfo(); info != nil {
		const longestName = 60
		s.client.SetName(clip(info.Name, longestName))
	}

	c := &call{client: s.client}
	answer, err := t.perform(ctx, c, request.Params.Arguments)
	if err != nil {
		answer = failure(err)
	}
	var extra fields
	if actions := s.client.Actions(); answer.warns && actions >= warnAfterActions {
		extra = extra.with("warning", actionWarning(actions))
	}
	if ctx.Err() == nil { // nobody reads the answer to a cancelled call
		extra = extra.withAny("notices", c.takeNotices())
	}
	return textResult(answer.fit(maxBytesArg.in(c.args), extra), err != nil)
}

func textResult(text []byte, failed bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, IsError: failed}
}

func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		ticks := time.Tick(progressInterval)
		for seconds := progressInterval.Seconds(); ; seconds += progressInterval.Seconds() {
			select {
			case <-done:
				return
			case <-ticks:
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
					ProgressToken: token, Progress: seconds, Message: fmt.Sprintf("%s has waited %.0f s", request.Params.Name, seconds),
				})
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}
