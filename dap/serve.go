// Package dap serves one editor over the Debug Adapter Protocol. It translates requests to the session and the
// session's updates back, and holds nothing but that editor's handles.
package dap

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/google/go-dap"
	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/session"
)

// maxPending bounds the requests that have not been answered yet.
const maxPending = 1024

var errNoSession = errors.New("there is no debug session; send launch or attach first")

// connection is one editor. Its goroutines, which all end before Serve returns: one reads until the stream ends or
// is closed, one writes until the outbox is closed, one runs the requests that keep their order, one runs each other
// request, and the feed pushes events until the session is over for this editor.
type connection struct {
	client *session.Client
	log    logrus.FieldLogger
	out    *outbox
	hangUp context.CancelFunc

	work    sync.WaitGroup
	pending atomic.Int32
	queue   chan *request

	// startTurn holds a token while a launch or an attach is in progress. leaving is cancelled to cut that short.
	startTurn chan struct{}
	leaving   context.Context
	leave     context.CancelFunc

	dialect       atomic.Pointer[dialect]
	current       atomic.Pointer[debuggee] // nil until launch or attach has succeeded
	holds         eventHolds
	cancellations cancellations
	handles       stopHandles
	hitHandles    hitHandles
	shown         shownBreakpoints
	terminated    sync.Once
}

// Serve speaks the protocol on stream until the editor disconnects, its input ends or ctx is cancelled. Work in
// progress is then cancelled, and has ended when Serve returns. Serve closes stream; the caller closes client.
func Serve(ctx context.Context, stream io.ReadWriteCloser, client *session.Client, log logrus.FieldLogger) error {
	// Closing also frees a write to an editor that no longer reads.
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c := &connection{
		client: client, log: log, out: newOutbox(stream, hangUp), hangUp: hangUp,
		queue: make(chan *request, maxPending), startTurn: make(chan struct{}, 1),
	}
	c.leaving, c.leave = context.WithCancel(ctx)
	c.dialect.Store(&dialect{firstLine: 1, firstColumn: 1})

	messages := make(chan []byte)
	readFailure := make(chan error, 1)
	go func() {
		readFailure <- read(ctx, stream, messages)
		hangUp()
	}()
	c.work.Go(func() {
		for r := range c.queue {
			c.run(ctx, r)
		}
	})
	for ctx.Err() == nil {
		select {
		case message := <-messages:
			c.dispatch(ctx, message)
		case <-ctx.Done():
		}
	}
	close(c.queue)
	c.work.Wait()
	c.out.close()
	stream.Close()
	return <-readFailure
}

// read fails only on broken framing, after which the next message cannot be found.
func read(ctx context.Context, stream io.Reader, messages chan<- []byte) error {
	reader := bufio.NewReader(stream)
	for {
		message, err := dap.ReadBaseMessage(reader)
		if _, framing := errors.AsType[*dap.BaseProtocolError](err); framing {
			return fmt.Errorf("the input is not the Debug Adapter Protocol: %w", err)
		}
		if err != nil {
			return nil
		}
		select {
		case messages <- message:
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *connection) needMember() (*session.Member, error) {
	if d := c.current.Load(); d != nil {
		return d.member, nil
	}
	return nil, errNoSession
}
