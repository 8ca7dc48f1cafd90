package jdwp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	greeting = "JDWP-Handshake"
	// greetingTimeout is shorter than HandshakeTimeout, since an agent greets even while its JVM is still starting.
	greetingTimeout = 5 * time.Second

	// nudge is an IDSizes command whose id is an empty line. A server of lines, as for HTTP, keeps silent until it has
	// one. A JVM that is only slow answers it, and the reader skips that reply.
	nudge      = "\x00\x00\x00\x0b" + "\r\n\r\n" + "\x00\x01\x07"
	nudgeDelay = 500 * time.Millisecond

	checkThePort = "use the port of the JVM's -agentlib:jdwp option, not the application's"
)

// errEcho ends a connection on which a debugger's command arrives. An echo passes the handshake.
var errEcho = errors.New("it sends a debugger's commands, so it is an echo server or another debugger")

func handshake(ctx context.Context, socket net.Conn) error {
	ctx, cancel := context.WithTimeoutCause(ctx, greetingTimeout, fmt.Errorf("no answer in %v", greetingTimeout))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { socket.Close() })
	err := exchangeGreetings(socket)
	switch {
	case stop():
		return err
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w; %s. If it is that port, the JVM is frozen or a tunnel to it is down", ErrNotJVM, context.Cause(ctx), checkThePort)
}

func exchangeGreetings(socket net.Conn) error {
	if _, err := io.WriteString(socket, greeting); err != nil {
		return hungUp()
	}
	nudged := make(chan struct{})
	timer := time.AfterFunc(nudgeDelay, func() {
		defer close(nudged)
		_, _ = io.WriteString(socket, nudge) // the read reports a failure
	})
	defer func() {
		if !timer.Stop() {
			<-nudged // no command may be written into the middle of it
		}
	}()
	answer := make([]byte, len(greeting))
	for have := 0; have < len(answer); {
		n, err := socket.Read(answer[have:])
		if have += n; string(answer[:have]) != greeting[:have] {
			return fmt.Errorf("%w: %s; %s", ErrNotJVM, describeStranger(string(answer[:have])), checkThePort)
		}
		if err != nil {
			return hungUp()
		}
	}
	return nil
}

// hungUp is the same for an orderly close and a reset, since only timing decides between them.
func hungUp() error {
	return fmt.Errorf("%w: it closed the connection at once, as a TLS port does, or a port-forward with no JVM listening behind it; "+
		"%s, and detach any other debugger, since a JVM takes one at a time", ErrNotJVM, checkThePort)
}

func describeStranger(sent string) string {
	switch {
	case strings.HasPrefix(sent, "HTTP/"), strings.HasPrefix(sent, "GET /"), strings.HasPrefix(sent, "POST /"):
		return fmt.Sprintf("it speaks HTTP (it sent %q)", sent)
	case strings.HasPrefix(sent, "\x15\x03"), strings.HasPrefix(sent, "\x16\x03"): // an alert, or a hello
		return "it speaks TLS"
	}
	return fmt.Sprintf("it sent %q", sent)
}
