package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/tandem-debug/tandem/internal/launch"
)

// relay is a client's process once it has a hub. Its goroutines: one copies the input and ends with it, one obeys
// orders until the last, and one for each supervisor ends with that supervisor.
type relay struct {
	executable      string
	dir             runtimeDir
	stream, control *link
}

func (r *relay) close() {
	r.stream.Close()
	if r.control != nil {
		r.control.Close()
	}
}

func (r *relay) run(in io.Reader, out io.Writer) error {
	defer r.close()
	go func() {
		_, _ = io.Copy(r.stream, in)
		_ = r.stream.conn.CloseWrite()
		_ = r.control.send(report{InputEnded: true})
	}()
	outcome := make(chan error, 1)
	go func() { outcome <- r.obey() }()
	if _, err := io.Copy(out, r.stream); err != nil {
		return fmt.Errorf("cannot write to the client: %w", err)
	}
	return <-outcome
}

// runUntil leaves run behind when ctx is cancelled, since a write to a client that does not read cannot be stopped.
func (r *relay) runUntil(ctx context.Context, in io.Reader, out io.Writer) error {
	result := make(chan error, 1)
	go func() { result <- r.run(in, out) }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		r.close()
		return nil
	}
}

func (r *relay) obey() error {
	for {
		var o order
		switch err := r.control.receive(&o); {
		case err != nil:
			return fmt.Errorf("the hub ended unexpectedly, and its debug sessions with it; see %s", r.dir.file(logName))
		case o.Exit && o.Error != "":
			return errors.New(o.Error)
		case o.Exit:
			return nil
		case o.Supervise != "":
			go r.startSupervisor(o.Supervise)
		}
	}
}

func (r *relay) startSupervisor(ticket string) {
	ended, err := launch.StartSupervisor(exec.Command(r.executable, launch.SuperviseCommand, string(r.dir), ticket))
	if err == nil {
		if err = <-ended; err == nil {
			return
		}
		err = fmt.Errorf("it ended with %w; if Tandem was replaced since this client started, restart the client", err)
	}
	_ = r.control.send(report{Failed: ticket, Error: err.Error()})
}

// Supervise is the whole life of a supervisor's process. args follow launch.SuperviseCommand: a runtime directory and
// a ticket; the socket of launch.StartInTerminal; or nothing if the connection is the standard input and output.
func Supervise(args []string, build string) error {
	if len(args) == 0 {
		return launch.Supervise(struct {
			io.Reader
			io.Writer
		}{os.Stdin, os.Stdout})
	}
	if len(args) == 1 {
		return launch.SuperviseInTerminal(args[0])
	}
	if len(args) != 2 {
		return errors.New("a supervisor takes a runtime directory and a ticket, a socket, or nothing")
	}
	dir, err := openRuntimeDir(args[0])
	if err != nil {
		return err
	}
	l, err := dir.dial()
	if err != nil {
		return err
	}
	defer l.Close()
	if _, err := introduce(l, hello{identity: identity{helloVersion, build}, Ticket: args[1]}); err != nil {
		return err
	}
	return launch.Supervise(l)
}
