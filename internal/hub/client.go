package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/launch"
)

// Options describe a client's process.
type Options struct {
	Protocol   string // "dap", "mcp" or "watch"
	Workspace  string // absolute
	ReadOnly   bool
	Tools      string // for MCP: the set to offer
	Standalone bool
	Build      string
	// Input and Output replace the standard ones.
	Input  io.Reader
	Output io.Writer
	// NewHandler is called only if the client runs in process.
	NewHandler func(*logrus.Logger) Handler
}

// Run is the whole life of a client's process: it serves the standard input and output through the user's hub, or in
// process where no hub can run. The binary must pass ServeCommand to Serve and launch.SuperviseCommand to Supervise.
func Run(ctx context.Context, options Options) error {
	// With SIGPIPE caught, a client that stops reading is a failed write, and an orderly end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return RunClient(ctx, options)
}

// RunClient is Run for one of the many clients of a process. It leaves the process's signals alone.
func RunClient(ctx context.Context, options Options) error {
	executable, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find Tandem's own binary: %w", err)
	}
	in, out := cmp.Or[io.Reader](options.Input, os.Stdin), cmp.Or[io.Writer](options.Output, os.Stdout)
	log := newLogger(os.Stderr, logrus.WarnLevel)
	notShared := "started with --standalone"
	if !options.Standalone {
		r, err := connect(executable, hello{
			identity: identity{helloVersion, options.Build},
			Protocol: options.Protocol, Workspace: options.Workspace, ReadOnly: options.ReadOnly, Tools: options.Tools,
		})
		if err == nil {
			return r.runUntil(ctx, in, out)
		}
		if errors.As(err, &refusal{}) {
			return err
		}
		notShared = err.Error()
		log.Warnf("sessions are not shared: %s", notShared)
	}

	input, feed := io.Pipe()
	defer input.Close()
	inputEnded := make(chan struct{})
	// A read of the standard input cannot be stopped, so this goroutine may last as long as the process.
	go func() {
		_, _ = io.Copy(feed, in)
		feed.Close()
		close(inputEnded)
	}()
	stream := ownStream{input, out, feed}
	return runHandler(ctx, options.NewHandler(log), Client{
		Protocol: options.Protocol, Workspace: options.Workspace, ReadOnly: options.ReadOnly, Tools: options.Tools,
		Build: options.Build, HubBuild: options.Build, NotShared: notShared,
		Stream: stream, Host: launch.Local{Executable: executable},
	}, inputEnded, func() { stream.Close() }, log)
}

// ownStream is the stream of a client that runs in process. Closing it ends its input.
type ownStream struct {
	io.Reader
	io.Writer
	io.Closer
}
