package jdwp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxPacket is the size limit in bytes of a packet, in either direction. Only [Conn.StringValue] can read more.
	MaxPacket = 64 << 20
	// HandshakeTimeout is the longest that [Open] waits for the peer.
	HandshakeTimeout = 10 * time.Second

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
	received   atomic.Int64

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
		if errors.Is(err, errEcho) {
			return nil, fmt.Errorf("%w: %w; %s", ErrNotJVM, errEcho, checkThePort)
		}
		if errors.Is(err, errMalformed) || errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("%w: it returned the handshake, but no id sizes (%w); %s", ErrNotJVM, cmp.Or(context.Cause(ctx), err), checkThePort)
		}
		return nil, fmt.Errorf("asking the JVM for its id sizes: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sizes = sizes
	return c, nil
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

// Received counts the bytes that have arrived. It grows in the middle of a long reply too, so it tells a slow
// connection from a silent one.
func (c *Conn) Received() int64 { return c.received.Load() }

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
