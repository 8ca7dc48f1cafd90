// Package debugpy is a client of the Debug Adapter Protocol, for debugpy's adapter or for the server inside a program.
package debugpy

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-dap"
)

// maxMessageBytes leaves room for the quoting of the largest message that a probe may send.
const maxMessageBytes = 128 << 20

// ErrClosed is the answer once the connection has ended.
var ErrClosed = errors.New("the connection to debugpy has ended")

// Refusal is an error response.
type Refusal struct{ Text string }

func (r *Refusal) Error() string { return r.Text }

type message struct {
	Type       string          `json:"type"`
	Event      string          `json:"event"`
	RequestSeq int             `json:"request_seq"`
	Success    bool            `json:"success"`
	Text       string          `json:"message"`
	Body       json.RawMessage `json:"body"`
}

// Conn is safe for concurrent use. Its one goroutine reads until the socket ends.
type Conn struct {
	socket net.Conn
	done   chan struct{}
	// turn holds the next request's number while nobody writes.
	turn chan int

	mu      sync.Mutex
	pending map[int]chan message
	heard   time.Time
}

// Open takes over a socket. onEvent sees each event before any later response is delivered, so it must wait for none.
func Open(socket net.Conn, onEvent func(event string, body []byte)) *Conn {
	c := &Conn{socket: socket, done: make(chan struct{}), turn: make(chan int, 1), pending: map[int]chan message{}, heard: time.Now()}
	c.turn <- 1
	go func() {
		defer close(c.done)
		defer socket.Close()
		for input := bufio.NewReader(socket); ; {
			m, err := read(input)
			if err != nil {
				return
			}
			c.mu.Lock()
			c.heard = time.Now()
			waiting := c.pending[m.RequestSeq]
			delete(c.pending, m.RequestSeq)
			c.mu.Unlock()
			if m.Type == "event" {
				onEvent(m.Event, m.Body)
			} else if waiting != nil {
				waiting <- m
			}
		}
	}()
	return c
}

// read stands in for go-dap's, which stops at 4 MB.
func read(input *bufio.Reader) (m message, err error) {
	header, err := input.ReadSlice('\n')
	if err != nil {
		return m, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(string(header), "Content-Length:")))
	if err != nil || size < 0 || size > maxMessageBytes {
		return m, fmt.Errorf("bad header %.40q", header)
	}
	if _, err := input.ReadSlice('\n'); err != nil {
		return m, err
	}
	raw := make([]byte, size)
	if _, err := io.ReadFull(input, raw); err != nil {
		return m, err
	}
	return m, json.Unmarshal(raw, &m)
}

// Reply is a response that is still to come.
type Reply struct {
	conn    *Conn
	arrives chan message
}

// Send sends a request without waiting for its response.
func (c *Conn) Send(ctx context.Context, command string, arguments any) (Reply, error) {
	var seq int
	select {
	case seq = <-c.turn:
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
	raw, err := json.Marshal(struct {
		dap.Request
		Arguments any `json:"arguments"`
	}{dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: seq, Type: "request"}, Command: command}, arguments})
	if err != nil {
		c.turn <- seq
		return Reply{}, err
	}
	reply := Reply{c, make(chan message, 1)}
	c.mu.Lock()
	c.pending[seq] = reply.arrives
	c.mu.Unlock()
	go func() { // a program that is frozen reads nothing, and half a message must not be left behind
		if dap.WriteBaseMessage(c.socket, raw) != nil {
			_ = c.socket.SetReadDeadline(time.Now().Add(time.Second)) // what it sent last is still read
		}
		c.turn <- seq + 1
	}()
	return reply, nil
}

// Wait reads the body of the response into a pointer, which may be nil. An error response is a *Refusal.
func (r Reply) Wait(ctx context.Context, body any) error {
	select {
	case m := <-r.arrives:
		return m.decode(body)
	case <-ctx.Done():
		return ctx.Err()
	case <-r.conn.done:
		if len(r.arrives) > 0 {
			return (<-r.arrives).decode(body)
		}
		return ErrClosed
	}
}

func (m message) decode(body any) error {
	switch {
	case !m.Success:
		return &Refusal{m.Text}
	case body == nil:
		return nil
	}
	return json.Unmarshal(m.Body, body)
}

// Call is Send and Wait.
func (c *Conn) Call(ctx context.Context, command string, arguments, body any) error {
	reply, err := c.Send(ctx, command, arguments)
	if err != nil {
		return err
	}
	return reply.Wait(ctx, body)
}

// Evaluate runs text outside any frame, and returns its result.
func (c *Conn) Evaluate(ctx context.Context, expression, purpose string) (string, error) {
	var body dap.EvaluateResponseBody
	err := c.Call(ctx, "evaluate", dap.EvaluateArguments{Expression: expression, Context: purpose}, &body)
	return body.Result, err
}

// Heard says when the last message came.
func (c *Conn) Heard() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.heard
}

// Done is closed after the last event.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection.
func (c *Conn) Close() { _ = c.socket.Close() }
