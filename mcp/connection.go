package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessageBytes bounds one line of input.
	maxMessageBytes = 4 << 20
	// lastAnswersTime is how long requests that came before the end of input have to be answered.
	lastAnswersTime = time.Second
	// crowdedCalls is how many calls may be unanswered before the next waits for the replies that are being written.
	crowdedCalls = 4

	cancellation = "notifications/cancelled"
)

// connection carries one JSON-RPC message a line. It stands in for the SDK's own, which ends at the first bad line
// (and the debugged program would end with it) and drops the answers that are due when input ends.
type connection struct {
	stream     io.ReadWriteCloser
	lines      *bufio.Reader
	inputEnded func()
	closeOnce  func() error
	turn       chan struct{} // holds a token during a write

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]string // the method of each, or cancellation
	answered   chan struct{}         // signals a change of unanswered
}

func newConnection(stream io.ReadWriteCloser, inputEnded func()) *connection {
	return &connection{
		stream: stream, lines: bufio.NewReader(stream), inputEnded: inputEnded, closeOnce: sync.OnceValue(stream.Close),
		turn: make(chan struct{}, 1), unanswered: map[jsonrpc.ID]string{}, answered: make(chan struct{}, 1),
	}
}

// Connect makes the connection its own transport.
func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error { return c.closeOnce() }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for {
		c.awaitWrites()
		line, err := c.readLine()
		if len(line) == 0 && err != nil {
			c.inputEnded()
			c.awaitAnswers()
			return nil, err
		}
		if len(line) <= maxMessageBytes && len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		message, refusal := decodeLine(line)
		if refusal != nil {
			if err := c.writeLine(encode(fields{{"jsonrpc", "2.0"}, {"id", nil}, {"error", refusal}})); err != nil {
				return nil, err
			}
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok {
			c.track(request)
		}
		return message, nil
	}
}

// awaitWrites keeps an agent that reads no replies from making the hub hold any number of them.
// It blocks only while a write is stuck, never for calls that merely wait.
func (c *connection) awaitWrites() {
	c.mu.Lock()
	crowded := len(c.unanswered) > crowdedCalls
	c.mu.Unlock()
	if crowded {
		c.turn <- struct{}{}
		<-c.turn
	}
}

func (c *connection) track(request *jsonrpc.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case request.Method == cancellation:
		var params sdk.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // a bad one names no request
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil && c.unanswered[id] != "" {
			c.unanswered[id] = cancellation
		}
	case request.IsCall() && request.Method != "subscriptions/listen": // which is answered only when the connection ends
		c.unanswered[request.ID] = request.Method
	}
}

// readLine keeps only the start of a line that is too long.
func (c *connection) readLine() (line []byte, err error) {
	for {
		part, err := c.lines.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func decodeLine(line []byte) (jsonrpc.Message, *jsonrpc.Error) {
	if len(line) > maxMessageBytes {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("a message may have at most %d bytes", maxMessageBytes)}
	}
	if !json.Valid(line) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON; send one JSON-RPC message a line"}
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not one JSON-RPC 2.0 message; batches are not supported"}
	}
	return message, nil
}

func (c *connection) awaitAnswers() {
	for timeIsUp := time.After(lastAnswersTime); ; {
		c.mu.Lock()
		left := len(c.unanswered)
		c.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-timeIsUp:
			return
		}
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		method := c.unanswered[response.ID]
		c.mu.Unlock()
		defer c.markAnswered(response.ID)
		if method == cancellation { // MCP wants no answer then, and the TypeScript client reports one as an error
			return nil
		}
		if method == "tools/call" && response.Error == nil {
			message = &jsonrpc.Response{ID: response.ID, Result: withIsError(response.Result)}
		}
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

// withIsError spells out the "isError":false that the SDK omits, since jdb-mcp's clients can count on the field.
// Inside the result's text the quotes are escaped, so that cannot match.
func withIsError(result []byte) []byte {
	if bytes.Contains(result, []byte(`"isError":`)) {
		return result
	}
	return slices.Concat([]byte(`{"isError":false,`), result[1:])
}

func (c *connection) markAnswered(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.unanswered, id)
	select {
	case c.answered <- struct{}{}:
	default:
	}
}

func (c *connection) writeLine(line []byte) error {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	_, err := c.stream.Write(append(line, '\n'))
	return err
}
