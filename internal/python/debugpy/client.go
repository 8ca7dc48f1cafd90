package debugpy

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/google/go-dap"
)

// Client is a connection on which breakpoints can be set.
type Client struct {
	*Conn
}

// Attach goes through the protocol's opening, up to but without configurationDone. child is zero, or the process that
// an event debugpyAttach has named. onEvent is as for Open. The socket is closed on a failure.
func Attach(ctx context.Context, socket net.Conn, child int, onEvent func(event string, body []byte)) (*Client, error) {
	opening, opened := context.WithCancel(ctx)
	defer opened()
	ready := make(chan struct{})
	initialized := sync.OnceFunc(func() { close(ready); opened() })
	c := &Client{Open(socket, func(event string, body []byte) {
		if event == "initialized" {
			initialized()
		}
		onEvent(event, body)
	})}
	err := c.Call(ctx, "initialize", dap.InitializeRequestArguments{
		ClientID: "tandem", AdapterID: "debugpy", PathFormat: "path", LinesStartAt1: true, ColumnsStartAt1: true,
	}, nil)
	arguments := map[string]any{"justMyCode": false, "steppingResumesAllThreads": false, "redirectOutput": false, "showReturnValue": false}
	if child != 0 {
		arguments["subProcessId"] = child
	}
	var attached Reply
	if err == nil {
		attached, err = c.Send(ctx, "attach", arguments)
	}
	if err == nil { // the adapter answers only after configurationDone, unless it refuses
		err = attached.Wait(opening, nil)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		select {
		case <-ready:
			return c, nil
		case <-c.done:
			err = ErrClosed
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	c.Close()
	return nil, err
}

// Run lets a program that waits for its debugger go on. The adapter holds back all events until then.
func (c *Client) Run(ctx context.Context) error {
	return c.Call(ctx, "configurationDone", struct{}{}, nil)
}

// Disconnect removes all breakpoints, lets every thread run and ends the connection.
func (c *Client) Disconnect(ctx context.Context) {
	_ = c.Call(ctx, "disconnect", map[string]bool{"terminateDebuggee": false}, nil)
	c.Close()
}
