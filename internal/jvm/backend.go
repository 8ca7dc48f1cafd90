// Package jvm is the back end for Java virtual machines. It speaks JDWP to them directly.
package jvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm/discover"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// defaultAttachTimeout covers the gap after another debugger has left, in which the agent does not listen.
	defaultAttachTimeout = 3 * time.Second
	attachRetryDelay     = 25 * time.Millisecond
	dialTimeout          = 10 * time.Second
)

// Backend debugs JVMs.
type Backend struct {
	// Executable, given RescueCommand, must call Rescue with its standard input. Without one no rescuer stands by.
	Executable string

	log logrus.FieldLogger
}

// New returns the back end.
func New(log logrus.FieldLogger) *Backend { return &Backend{log: log} }

// CheckExpression is part of target.Backend.
func (*Backend) CheckExpression(text string) error {
	_, err := eval.Compile(text)
	return err
}

// Discover is part of target.Discoverer.
func (*Backend) Discover(ctx context.Context) ([]target.Process, error) {
	jvms, err := discover.List(ctx)
	processes := make([]target.Process, len(jvms))
	for i, jvm := range jvms {
		processes[i] = target.Process{PID: jvm.PID, Name: jvm.MainClass}
		if agent := jvm.Agent; agent != nil {
			processes[i].Agent = &target.Agent{Server: agent.Server, Address: agent.Address, Port: agent.Port, Attachable: agent.Server && agent.Listening}
		}
	}
	return processes, err
}

// Address is part of target.Backend.
func (*Backend) Address(ctx context.Context, attach launch.Attach) (string, error) {
	host, port := attach.Host, strconv.Itoa(attach.Port)
	if attach.PID != 0 {
		address, err := retry(ctx, attach, func() (string, error) { return discover.Address(ctx, attach.PID) },
			func(err error) bool { return errors.Is(err, discover.ErrNotListening) })
		if err != nil {
			return "", err
		}
		if host, port, err = net.SplitHostPort(address); err != nil {
			return "", err
		}
	} else if attach.Port < 1 || attach.Port > 65535 {
		return "", fmt.Errorf("attach needs a process id, or a port from 1 to 65535 (it is %d)", attach.Port)
	}
	host = strings.ToLower(strings.Trim(host, "[] "))
	if host == "" || host == "127.0.0.1" {
		host = "localhost"
	}
	return net.JoinHostPort(host, port), nil
}

// Attach is part of target.Backend. It connects once and keeps that connection, since a handshake followed by
// a close would release a JVM that waits in suspend=y.
func (b *Backend) Attach(ctx context.Context, address string, attach launch.Attach) (target.Target, error) {
	dialer := net.Dialer{Timeout: max(attach.Timeout, dialTimeout)}
	socket, err := retry(ctx, attach, func() (net.Conn, error) { return dial(ctx, dialer, address) },
		func(err error) bool { return !errors.As(err, new(*net.DNSError)) })
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w; check that the JVM runs with "+
			"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:PORT and that no other debugger holds it. "+
			"If it is no JVM, give runtime", address, err)
	}
	t, err := connect(ctx, socket, b.log)
	if errors.Is(err, jdwp.ErrNotJVM) {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	if err != nil {
		return nil, err
	}
	if b.Executable != "" {
		t.startRescuer(b.Executable, address, attach.PID)
	}
	if err := t.finishAttach(ctx); err != nil {
		t.Detach(context.WithoutCancel(ctx))
		return nil, err
	}
	return t, nil
}

// dial tries IPv4's loopback first, since that is what the address may have said and localhost need not resolve to it.
func dial(ctx context.Context, dialer net.Dialer, address string) (net.Conn, error) {
	if port, local := strings.CutPrefix(address, "localhost:"); local {
		socket, err := dialer.DialContext(ctx, "tcp", "127.0.0.1:"+port)
		if err == nil {
			return socket, nil
		}
		if socket, other := dialer.DialContext(ctx, "tcp", "[::1]:"+port); other == nil {
			return socket, nil
		}
		return nil, err
	}
	return dialer.DialContext(ctx, "tcp", address)
}

func retry[T any](ctx context.Context, attach launch.Attach, try func() (T, error), mayPass func(error) bool) (T, error) {
	deadline := time.Now().Add(cmp.Or(attach.Timeout, defaultAttachTimeout))
	for delay := attachRetryDelay; ; delay = min(2*delay, 10*attachRetryDelay) {
		value, err := try()
		if err == nil || !mayPass(err) || time.Now().After(deadline) {
			return value, err
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}
