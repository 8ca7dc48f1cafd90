package mcphttp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxCalls bounds the requests of one session that await an answer.
	maxCalls = 64
	// callBacklog is how many messages wait for a client that reads slowly. Past that, progress is dropped.
	callBacklog = 16
	// leaveTime is what an agent has to leave in good order once its input has ended.
	leaveTime = 7 * time.Second
	// heartbeat keeps a quiet stream from a client's own timeout.
	heartbeat = 15 * time.Second

	cancellation = "notifications/cancelled"
)

// session is one agent. Beside run it has one goroutine, which reads the agent's output and ends with that.
type session struct {
	open context.Context
	end  context.CancelCauseFunc
	left chan struct{} // closed when the agent has left

	agentInput *io.PipeReader
	toAgent    *io.PipeWriter
	idleTime   time.Duration

	mu       sync.Mutex
	idle     *time.Timer
	requests int     // open HTTP requests
	calls    []*call // the oldest first
}

// call is a request that awaits its answer.
type call struct {
	id, progressToken jsonrpc.ID
	// messages is closed after the answer, or without one when the call is cancelled. Sends hold session.mu and never wait.
	messages chan []byte
}

// references holds what a message says about a call.
type references struct {
	RequestID     any `json:"requestId"`
	ProgressToken any `json:"progressToken"`
	Meta          struct {
		ProgressToken any `json:"progressToken"`
	} `json:"_meta"`
}

// referencesIn and idOf take what is malformed as naming no call. It is the agent's to refuse.
func referencesIn(request *jsonrpc.Request) (found references) {
	_ = json.Unmarshal(request.Params, &found)
	return found
}

func idOf(value any) jsonrpc.ID {
	id, _ := jsonrpc.MakeID(value)
	return id
}

func newSession(parent context.Context, idleTime time.Duration) *session {
	s := &session{left: make(chan struct{}), idleTime: idleTime}
	s.open, s.end = context.WithCancelCause(parent)
	s.agentInput, s.toAgent = io.Pipe()
	s.idle = time.AfterFunc(idleTime, func() { s.end(fmt.Errorf("it was idle for %v", idleTime)) })
	s.idle.Stop()
	return s
}

// run ends the agent's input when the session ends, so that it leaves as one on standard input does.
func (s *session) run(agent func(context.Context, io.Reader, io.Writer) error) {
	patience, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	context.AfterFunc(s.open, func() {
		s.toAgent.Close()
		time.AfterFunc(leaveTime, giveUp)
	})
	fromAgent, out := io.Pipe()
	var reader sync.WaitGroup
	reader.Go(func() {
		for lines := bufio.NewReader(fromAgent); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			s.deliver(bytes.TrimSpace(line))
		}
	})
	err := agent(patience, s.agentInput, out)
	out.Close()
	reader.Wait()
	s.end(cmp.Or(err, errors.New("its agent has left")))
}

// use keeps the session from idling until release.
func (s *session) use() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	s.idle.Stop()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.requests--; s.requests == 0 && s.open.Err() == nil {
			s.idle.Reset(s.idleTime)
		}
	}
}

// send fails only once the session has ended, which its callers see for themselves.
func (s *session) send(line []byte) { _, _ = s.toAgent.Write(append(line, '\n')) }

func (s *session) begin(in incoming) (*call, *refusal) {
	c := &call{in.ID, idOf(referencesIn(&in.Request).Meta.ProgressToken), make(chan []byte, callBacklog+1)}
	if no := s.add(c); no != nil {
		return nil, no
	}
	s.send(in.line)
	return c, nil
}

func (s *session) add(c *call) *refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case slices.ContainsFunc(s.calls, func(other *call) bool { return other.id == c.id }):
		return refuse(http.StatusBadRequest, "a request with this id still awaits its answer; give each its own id")
	case len(s.calls) >= maxCalls:
		return refuse(http.StatusTooManyRequests, "%d requests await their answers, which is the limit; cancel one, or wait", maxCalls)
	}
	s.calls = append(s.calls, c)
	return nil
}

// tell passes on a notification or an answer.
func (s *session) tell(in incoming) {
	s.send(in.line)
	if in.Method == cancellation { // such a call gets no answer, so nothing else would end its stream
		id := idOf(referencesIn(&in.Request).RequestID)
		s.finish(func(c *call) bool { return c.id == id }, nil)
	}
}

// abandon cancels a call whose stream has broken. Streams cannot be resumed, so nobody would read the answer,
// and a wait that went on would take the next stop for itself.
func (s *session) abandon(gone *call) {
	if s.finish(func(c *call) bool { return c == gone }, nil) {
		line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "method": cancellation, "params": map[string]any{"requestId": gone.id.Raw()}})
		s.send(line)
	}
}

// finish ends a call, with its answer if there is one, and reports whether it was still open.
func (s *session) finish(meant func(*call) bool, answer []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.calls, meant)
	if at < 0 {
		return false
	}
	if answer != nil {
		s.calls[at].messages <- answer // the last place is kept for it
	}
	close(s.calls[at].messages)
	s.calls = slices.Delete(s.calls, at, at+1)
	return true
}

// deliver puts the agent's message on the stream of the call that it is about.
func (s *session) deliver(line []byte) {
	switch message, _ := jsonrpc.DecodeMessage(line); message := message.(type) {
	case *jsonrpc.Response:
		s.finish(func(c *call) bool { return c.id == message.ID }, line)
	case *jsonrpc.Request:
		// A question does not name its call. That call is open, though, and a client takes a question from any stream.
		token := idOf(referencesIn(message).ProgressToken)
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, c := range slices.Backward(s.calls) {
			if (!token.IsValid() || c.progressToken == token) && len(c.messages) < callBacklog {
				c.messages <- line
				return
			}
		}
	}
}

// stream sends a call's messages as events, until the call, the request or the session ends. c may be nil.
func (s *session) stream(w http.ResponseWriter, r *http.Request, c *call) {
	var messages <-chan []byte
	if c != nil {
		messages = c.messages
	}
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	write := func(format string, args ...any) bool {
		_ = control.SetWriteDeadline(time.Now().Add(transferTime))
		_, err := fmt.Fprintf(w, format, args...)
		return err == nil && control.Flush() == nil
	}
	const event, comment = "event: message\ndata: %s\n\n", ":\n\n"
	beats := time.Tick(heartbeat)
	for alive := write(comment); alive; {
		select {
		case line, more := <-messages:
			alive = more && write(event, line)
		case <-beats:
			alive = write(comment)
		case <-r.Context().Done():
			return
		case <-s.open.Done():
			if c != nil {
				cause := jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprint("the MCP session has ended: ", context.Cause(s.open))}
				s.finish(func(other *call) bool { return other == c }, errorLine(c.id, cause))
				for line := range messages {
					write(event, line)
				}
			}
			return
		}
	}
}
