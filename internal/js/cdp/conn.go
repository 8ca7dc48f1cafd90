// Package cdp is the wire of the Chrome DevTools Protocol: pipelined calls and events. It has no policy.
package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrClosed is the answer to every call once the connection has ended.
var ErrClosed = errors.New("the inspector's connection has ended")

// Transport carries whole messages. Close ends a Read or Write that is under way.
type Transport interface {
	Read() ([]byte, error)
	Write(message []byte) error
	Close() error
}

// Error is the peer's refusal of a call.
type Error struct {
	Method  string `json:"-"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// Params are the arguments of a call.
type Params map[string]any

type message struct {
	ID     int             `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Conn is one inspector session. Its methods may be called concurrently.
type Conn struct {
	transport Transport
	writing   sync.Mutex

	mu      sync.Mutex
	lastID  int
	pending map[int]*Call // nil once closed
	heard   time.Time     // the last message, or the first call after it
}

// NewConn owns the transport. No call is answered before Serve.
func NewConn(transport Transport) *Conn {
	return &Conn{transport: transport, pending: map[int]*Call{}}
}

// Serve reads until the connection ends, and says why. An event is handled before any later answer is given out,
// so handle must wait for no call.
func (c *Conn) Serve(handle func(method string, params json.RawMessage)) error {
	defer c.Close()
	for {
		data, err := c.transport.Read()
		if err != nil {
			return err
		}
		var m message
		if err := json.Unmarshal(data, &m); err != nil {
			return fmt.Errorf("the inspector sent what is not JSON: %w", err)
		}
		c.mu.Lock()
		call := c.pending[m.ID]
		delete(c.pending, m.ID)
		c.heard = time.Now()
		c.mu.Unlock()
		switch {
		case call != nil && m.Error != nil:
			m.Error.Method = call.method
			call.finish(nil, m.Error)
		case call != nil:
			call.finish(m.Result, nil)
		case m.Method != "":
			handle(m.Method, m.Params)
		}
	}
}

// Close fails the calls that are waiting.
func (c *Conn) Close() {
	c.mu.Lock()
	pending := c.pending
	c.pending = nil
	c.mu.Unlock()
	if pending != nil {
		_ = c.transport.Close() // the peer may have gone first
	}
	for _, call := range pending {
		call.finish(nil, ErrClosed)
	}
}

// Unanswered is how long nothing has come while a call was waiting.
func (c *Conn) Unanswered() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return 0
	}
	return time.Since(c.heard)
}

// Call is a command that has been sent.
type Call struct {
	method string
	done   chan struct{}
	result json.RawMessage
	err    error
}

func (c *Call) finish(result json.RawMessage, err error) {
	c.result, c.err = result, err
	close(c.done)
}

// Wait decodes the answer into result, unless that is nil.
func (c *Call) Wait(ctx context.Context, result any) error {
	select {
	case <-c.done:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if c.err != nil || result == nil {
		return c.err
	}
	if err := json.Unmarshal(c.result, result); err != nil {
		return fmt.Errorf("the answer to %s cannot be read: %w", c.method, err)
	}
	return nil
}

// Send does not wait for the answer. The peer carries out calls in the order in which they were sent.
func (c *Conn) Send(method string, params any) *Call {
	call := &Call{method: method, done: make(chan struct{})}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.lastID++
	data, err := json.Marshal(struct {
		ID     int    `json:"id"`
		Method string `json:"method"`
		Params any    `json:"params,omitempty"`
	}{c.lastID, method, params})
	c.mu.Lock()
	if c.pending == nil {
		err = ErrClosed
	}
	if err == nil {
		if len(c.pending) == 0 {
			c.heard = time.Now()
		}
		c.pending[c.lastID] = call
	}
	c.mu.Unlock()
	if err != nil {
		call.finish(nil, err)
		return call
	}
	// After a failure Serve still reads what the peer sent last, and then ends the call.
	_ = c.transport.Write(data)
	return call
}

// Call sends a command and waits for its answer.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	return c.Send(method, params).Wait(ctx, result)
}
