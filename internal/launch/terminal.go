package launch

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

// terminalTime bounds the wait for a terminal to open, its shell to start, and the supervisor to connect.
const terminalTime = time.Minute

// Terminal has an editor run argv in a terminal. It need not wait for that to start.
type Terminal func(ctx context.Context, argv []string, dir string) error

// StartInTerminal is Host.Start for a program that has a terminal's input, output and environment. The terminal is
// given only a supervisor to run, so the program's arguments and environment never meet its shell.
func StartInTerminal(ctx context.Context, host Host, terminal Terminal, command Command) (Process, error) {
	private, err := os.MkdirTemp("", "tandem") // not the client's folder, whose path may be too long for a socket
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the terminal's socket: %w", err)
	}
	defer os.RemoveAll(private)
	socket := filepath.Join(private, "terminal")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the terminal: %w", err)
	}
	defer listener.Close()
	waiting, cancel := context.WithTimeoutCause(ctx, terminalTime,
		fmt.Errorf("nothing started there within %v; see what the terminal shows, or use the debug console", terminalTime))
	defer cancel()
	context.AfterFunc(waiting, func() { listener.Close() })

	var conn net.Conn
	if err = terminal(waiting, []string{host.Binary(), SuperviseCommand, socket}, command.Dir); err == nil {
		conn, err = listener.Accept()
	}
	if err != nil {
		if waiting.Err() != nil {
			err = context.Cause(waiting)
		}
		return nil, fmt.Errorf("cannot run the program in the editor's terminal: %w", err)
	}
	return StartOver(ctx, conn, command, io.Discard, io.Discard)
}

// SuperviseInTerminal is Supervise for the command line that StartInTerminal hands out.
func SuperviseInTerminal(socket string) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return fmt.Errorf("no launch is waiting for this terminal; start it again from the editor: %w", err)
	}
	defer conn.Close()
	return supervise(conn, true)
}
