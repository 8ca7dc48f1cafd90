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

	"github.com/tandem-debug/tandem/internal/investigate"
	"github.com/tandem-debug/tandem/internal/session"
)

// progressInterval is how often a call that takes long says that it is still at work.
const progressInterval = time.Second

// Serve answers one agent on stream until its input ends or ctx is cancelled, and closes the stream.
// Either cancels the calls in progress. None is still running when Serve returns, so the client can then be closed.
func Serve(ctx context.Context, stream io.ReadWriteCloser, client *session.Client, log logrus.FieldLogger) error {
	calls, endCalls := context.WithCancel(ctx)
	defer endCalls()
	conn := newConnection(stream, endCalls)
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	s := &server{
		client: client, log: log, calls: calls, conn: conn,
		offered: toolSetNamed(client.Identity().Tools), investigator: investigate.New(client, log),
	}
	defer s.investigator.Close()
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
	conn   *connection

	// fitting is held while a reply is put into words, which takes many times the memory of its text.
	fitting sync.Mutex

	offered      toolSet
	investigator *investigate.Investigator
}

func (s *server) protocolServer() *sdk.Server {
	protocol := sdk.NewServer(&sdk.Implementation{Name: "tandem", Version: s.client.Identity().Build}, &sdk.ServerOptions{
		Instructions: s.offered.instructions,
		Logger:       slogTo(s.log),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}},
	})
	protocol.AddPrompt(debugPrompt())
	for _, t := range s.offered.tools {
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

	c := &call{client: s.client, investigator: s.investigator, request: request, reword: s.offered.reword}
	answer, err := t.perform(ctx, c, request.Params.Arguments)
	if refusal, coded := errors.AsType[*investigate.Error](err); coded {
		if question := c.askPerson(refusal.Confirmation); question != nil {
			return question
		}
		answer = c.refusal(refusal)
	} else if err != nil {
		answer = failure(err)
	}
	var extra fields
	if actions := s.client.Actions(); answer.warns && actions >= warnAfterActions {
		extra = extra.with("warning", actionWarning(actions))
	}
	if ctx.Err() == nil { // nobody reads the answer to a cancelled call
		extra = extra.withAny("notices", c.takeNotices())
	}
	s.fitting.Lock()
	defer s.fitting.Unlock()
	s.conn.awaitWrites() // for the calls that were read before a write got stuck
	return textResult(answer.fit(maxBytesArg.in(c.args)+answer.room, extra), err != nil)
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
