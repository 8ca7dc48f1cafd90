// Package python is the back end for Python programs. It is a client of debugpy, through which it loads two things
// into the program: probe, which reads values, and control, which holds and steps threads.
package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/python/debugpy"
	"github.com/tandem-debug/tandem/internal/python/probe"
	"github.com/tandem-debug/tandem/internal/python/pycmd"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// defaultAttachTimeout covers the start of debugpy's adapter.
	defaultAttachTimeout = 5 * time.Second
	attachRetryDelay     = 50 * time.Millisecond
	// openingTimeout bounds the time from a connection to a target, on a busy machine.
	openingTimeout = 30 * time.Second

	howToListen = "python -m debugpy --listen 127.0.0.1:PORT"
)

var python = target.Runtime{Name: "python", Title: "Python", Extensions: []string{".py", ".pyw"}, RootException: "BaseException"}

// Backend debugs Python programs.
type Backend struct{ log logrus.FieldLogger }

// New returns the back end.
func New(log logrus.FieldLogger) *Backend { return &Backend{log: log} }

// Runtime is part of target.Backend.
func (*Backend) Runtime() target.Runtime { return python }

// Recognises is part of target.Backend.
func (*Backend) Recognises(argv []string, dir string, getenv func(string) string) bool {
	if pycmd.IsInterpreter(argv[0]) || pycmd.Launcher(argv) != "" || python.Owns(argv[0]) || slices.Contains([]string{"pytest", "py.test"}, argv[0]) {
		return true
	}
	return pycmd.Shebang(pycmd.Project{Dir: dir, Getenv: getenv}.Command(argv[0], dir)) != nil
}

// CheckExpression is part of target.Backend.
func (*Backend) CheckExpression(text string) error { return probe.CheckExpression(text) }

// Listen is part of target.Backend.
func (*Backend) Listen(launch.Listen) (target.Listener, error) {
	return nil, python.Lacks("listening for programs", "start the program with "+howToListen+" and attach, or launch its command")
}

// Address is part of target.Backend.
func (*Backend) Address(ctx context.Context, attach launch.Attach) (string, error) {
	host, port := attach.Host, attach.Port
	switch {
	case attach.URL != "":
		return "", python.Lacks("attaching to a page's URL", "give a port or a process id")
	case attach.PID != 0:
		p, err := inspect(ctx, attach.PID)
		if err != nil {
			return "", err
		}
		if host, port = p.endpoint(); port == 0 {
			return "", fmt.Errorf("process %d was not started with %s; start it so, or, if it calls debugpy.listen, attach by that port", attach.PID, howToListen)
		}
	case port < 1 || port > 65535:
		return "", fmt.Errorf("attach needs a process id, or a port from 1 to 65535 (it is %d)", port)
	}
	if host = strings.ToLower(strings.Trim(host, "[] ")); host == "" || host == "127.0.0.1" {
		host = "localhost"
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}

// Attach is part of target.Backend.
func (b *Backend) Attach(ctx context.Context, address string, attach launch.Attach) (target.Target, error) {
	socket, err := dial(ctx, address, cmp.Or(attach.Timeout, defaultAttachTimeout))
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w; check that the program runs with %s", address, err, howToListen)
	}
	t, err := connect(ctx, socket, address, b.log)
	if errors.Is(err, debugpy.ErrClosed) || errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s does not answer as debugpy does; check the port, and that no other debugger is attached", address)
	}
	if err != nil && strings.Contains(err.Error(), "already being debugged") {
		return nil, fmt.Errorf("another debugger is attached to %s; end its session first", address)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot attach to %s: %w", address, err)
	}
	return t, nil
}

func dial(ctx context.Context, address string, patience time.Duration) (net.Conn, error) {
	dialer := net.Dialer{Timeout: max(patience, defaultAttachTimeout)}
	for deadline := time.Now().Add(patience); ; {
		socket, err := dialer.DialContext(ctx, "tcp", address)
		if err == nil || errors.As(err, new(*net.DNSError)) || time.Now().After(deadline) {
			return socket, err
		}
		select {
		case <-time.After(attachRetryDelay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
