package jdwp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

const (
	// MaxPacket is the size limit in bytes of a packet, in either direction. Only [Conn.StringValue] can read more.
	MaxPacket = 64 << 20
	// HandshakeTimeout is the longest that [Open] waits for the peer.
	HandshakeTimeout = 10 * time.Second

	greeting   = "JDWP-Handshake"
	headerSize = 11
	flagReply  = 0x80
)

// Conn is a connection to a JVM. Any goroutine may use it.
//
// It runs a reader, which never waits on a consumer and ends with the socket, and at times a writer, which takes over
// writes that might block and ends when nothing is queued or the socket closes. [Conn.Close] waits for both.
type Conn struct {
	socket     net.Conn
	goroutines sync.WaitGroup
	done       chan struct{}
	eventReady chan struct{} // holds a token while a consumer may have something to take

	mu      sync.Mutex // never held across I/O
	err     error
	sizes   idSizes
	lastID  uint32
	pending map[uint32]*reply
	out     outbox
	events  eventQueue
}

// Open makes the handshake on socket and learns the JVM's id sizes. It owns the socket, and closes it on failure.
// ctx bounds only Open itself.
func Open(ctx context.Context, socket net.Conn) (*Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, HandshakeTimeout, fmt.Errorf("no answer in %v", HandshakeTimeout))
	defer cancel()
	if err := handshake(ctx, socket); err != nil {
		socket.Close()
		return nil, err
	}
	c := &Conn{
		socket:     socket,
		done:       make(chan struct{}),
		eventReady: make(chan struct{}, 1),
		pending:    map[uint32]*reply{},
	}
	c.goroutines.Go(func() { c.end(newReader(c).run()) })
	sizes, err := c.idSizes().Wait(ctx)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("asking the JVM for its id sizes: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sizes = sizes
	return c, nil
}

func handshake(ctx context.Context, socket net.Conn) error {
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	err := exchangeGreetings(socket)
	if !stop() {
		if errors.Is(ctx.Err(), context.Canceled) {
			return ctx.Err()
		}
		err = context.Cause(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w (%w); check that %v is the address in the JVM's -agentlib:jdwp option, and that no other debugger is attached",
			ErrNotJVM, err, socket.RemoteAddr())
	}
	return nil
}

func exchangeGreetings(socket net.Conn) error {
	if _, err := io.WriteString(socket, greeting); err != nil {
		return err
	}
	answer := make([]byte, len(greeting))
	for have := 0; have < len(answer); {
		n, err := socket.Read(answer[have:])
		have += n
		switch {
		case string(answer[:have]) != greeting[:have]:
			return fmt.Errorf("it sent %q", answer[:have])
		case errors.Is(err, io.EOF):
			return errors.New("it closed the connection")
		case err != nil:
			return err
		}
	}
	return nil
}

// Close ends the connection and fails the calls that have no reply. Commands not yet written are dropped.
// The JVM then clears all requests and resumes all threads, as for [Conn.Dispose]. It always returns nil.
func (c *Conn) Close() error {
	c.end(nil)
	c.goroutines.Wait()
	return nil
}

// Done is closed when the connection has ended. [Conn.NextEvents] may still have sets to deliver.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Err returns nil while the connection lasts, and then an error that matches [ErrClosed].
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// end records the first cause, and releases everyone who waits.
func (c *Conn) end(cause error) {
	c.mu.Lock()
	if c.err == nil {
		c.err = ErrClosed
		if cause != nil && !errors.Is(cause, io.EOF) {
			c.err = fmt.Errorf("%w: %w", ErrClosed, cause)
		}
		for _, r := range c.pending {
			r.finish(c.err)
		}
		c.pending = nil
		close(c.done)
	}
	c.mu.Unlock()
	c.socket.Close()
}
