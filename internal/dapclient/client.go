// Package dapclient plays an editor: it runs `tandem dap` and speaks the Debug Adapter Protocol to it.
package dapclient

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/google/go-dap"
)

// ErrEnded is the answer to a wait that the adapter's end cut short.
var ErrEnded = errors.New("the adapter has ended")

// Message is a response, an event or a request from the adapter.
type Message struct {
	Seq        int             `json:"seq"`
	Type       string          `json:"type"`
	Event      string          `json:"event"`
	Command    string          `json:"command"`
	RequestSeq int             `json:"request_seq"`
	Success    bool            `json:"success"`
	Text       string          `json:"message"`
	Body       json.RawMessage `json:"body"`
	Arguments  json.RawMessage `json:"arguments"`
}

// Decode reads the body into a pointer. It does nothing when either is absent.
func (m Message) Decode(body any) error {
	if body == nil || len(m.Body) == 0 {
		return nil
	}
	return json.Unmarshal(m.Body, body)
}

// Refusal is an error response.
type Refusal struct{ Command, Text string }

func (r *Refusal) Error() string { return r.Command + ": " + r.Text }

// Observer sees each raw message before anyone else does. Calls for the two directions may overlap.
type Observer func(fromAdapter bool, raw []byte)

// Client is safe for concurrent use. It keeps every message that it receives. Its one goroutine reads until the
// adapter's output ends, and then waits for the process.
type Client struct {
	cmd     *exec.Cmd
	observe Observer
	input   io.WriteCloser
	// turn holds the next request's number while nobody writes.
	turn chan int

	done    chan struct{}
	failure error // valid after done

	mu       sync.Mutex
	received []Message
	taken    map[int]bool // by index in received
	changed  chan struct{}
}

// Start runs cmd, which is `tandem dap` with its standard input and output unset. observe may be nil.
func Start(cmd *exec.Cmd, observe Observer) (*Client, error) {
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the adapter: %w", err)
	}
	if observe == nil {
		observe = func(bool, []byte) {}
	}
	c := &Client{
		cmd: cmd, observe: observe, input: input, turn: make(chan int, 1),
		done: make(chan struct{}), taken: map[int]bool{}, changed: make(chan struct{}),
	}
	c.turn <- 1
	go func() {
		defer close(c.done)
		err := c.read(bufio.NewReader(output))
		if err != nil {
			_ = cmd.Process.Kill()
		}
		c.failure = errors.Join(err, cmd.Wait())
	}()
	return c, nil
}

func (c *Client) read(output *bufio.Reader) error {
	for {
		raw, err := dap.ReadBaseMessage(output)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var message Message
		if err == nil {
			c.observe(true, raw)
			err = json.Unmarshal(raw, &message)
		}
		if err != nil {
			return fmt.Errorf("reading from the adapter: %w", err)
		}
		c.mu.Lock()
		c.received = append(c.received, message)
		close(c.changed)
		c.changed = make(chan struct{})
		c.mu.Unlock()
	}
}

// Process is the adapter's process.
func (c *Client) Process() *os.Process { return c.cmd.Process }

// Close ends the adapter's input, as an editor that quits does, and waits for it to exit. When ctx ends first, the
// adapter is killed. The error is that of its exit.
func (c *Client) Close(ctx context.Context) error {
	c.input.Close()
	defer context.AfterFunc(ctx, func() { _ = c.cmd.Process.Kill() })()
	<-c.done
	return c.failure
}

// Done is closed when the adapter has exited.
func (c *Client) Done() <-chan struct{} { return c.done }

// Send sends a request without waiting, and returns its number for Response.
func (c *Client) Send(command string, arguments any) (seq int, err error) {
	if attributes, is := arguments.(Attributes); is && attributes == nil { // it would go out as null
		arguments = nil
	}
	seq = <-c.turn
	defer func() { c.turn <- seq + 1 }()
	raw, err := json.Marshal(struct {
		dap.Request
		Arguments any `json:"arguments,omitempty"`
	}{dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: seq, Type: "request"}, Command: command}, arguments})
	if err != nil {
		return seq, err
	}
	return seq, c.write(raw)
}

// SendRaw sends any bytes as one message.
func (c *Client) SendRaw(raw []byte) error {
	seq := <-c.turn
	defer func() { c.turn <- seq }()
	return c.write(raw)
}

func (c *Client) write(raw []byte) error {
	c.observe(false, raw)
	return dap.WriteBaseMessage(c.input, raw)
}

// Response waits for the response to a request. An error response is also returned as a *Refusal.
func (c *Client) Response(ctx context.Context, seq int) (Message, error) {
	response, err := c.Take(ctx, func(m Message) bool { return m.Type == "response" && m.RequestSeq == seq })
	if err == nil && !response.Success {
		err = &Refusal{response.Command, response.Text}
	}
	return response, err
}

// Call sends a request and reads the body of its response into a pointer, which may be nil.
func (c *Client) Call(ctx context.Context, command string, arguments, body any) error {
	seq, err := c.Send(command, arguments)
	if err != nil {
		return fmt.Errorf("sending %s: %w", command, err)
	}
	response, err := c.Response(ctx, seq)
	if err != nil {
		return err
	}
	return response.Decode(body)
}

// Await takes the oldest event of a name that has not been taken, waiting for one if need be, and reads its body
// into a pointer, which may be nil. Events of other names stay; Message.Seq tells their order.
func (c *Client) Await(ctx context.Context, event string, body any) (Message, error) {
	message, err := c.Take(ctx, func(m Message) bool { return m.Event == event })
	if err != nil {
		return message, fmt.Errorf("waiting for the event %s: %w", event, err)
	}
	return message, message.Decode(body)
}

// Take is Await for any message. wanted sees each untaken message once, in order, and must not call the client.
func (c *Client) Take(ctx context.Context, wanted func(Message) bool) (found Message, err error) {
	err = c.scan(ctx, func(at int) bool {
		if found = c.received[at]; c.taken[at] || !wanted(found) {
			return false
		}
		c.taken[at] = true
		return true
	})
	if err != nil {
		return Message{}, err
	}
	return found, nil
}

// scan visits each message from the first, with c.mu held, until visit is content.
func (c *Client) scan(ctx context.Context, visit func(at int) bool) error {
	for at, ended := 0, false; ; {
		c.mu.Lock()
		content := false
		for ; !content && at < len(c.received); at++ {
			content = visit(at)
		}
		changed := c.changed
		c.mu.Unlock()
		switch {
		case content:
			return nil
		case ended:
			return errors.Join(ErrEnded, c.failure)
		}
		select {
		case <-changed:
		case <-c.done:
			ended = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Events returns every event of a name so far, taken or not.
func (c *Client) Events(event string) (events []Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, message := range c.received {
		if message.Event == event {
			events = append(events, message)
		}
	}
	return events
}

// Received returns every message so far, taken or not.
func (c *Client) Received() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.received)
}
