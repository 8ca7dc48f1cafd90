package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// startTimeout bounds the wait for a supervisor to say whether its program started.
const startTimeout = 30 * time.Second

var (
	errExited          = errors.New("the program has exited")
	errSupervisorEnded = errors.New("the supervisor ended before it started the program")
)

// StartOver has the supervisor at the other end of conn run command, as Host.Start describes. It owns conn.
func StartOver(ctx context.Context, conn io.ReadWriteCloser, command Command, stdout, stderr io.Writer) (Process, error) {
	limit := startTimeout
	if command.Replace != nil && ctx.Err() == nil { // the signal cannot be taken back, so what comes of it must be heard
		ctx, limit = context.WithoutCancel(ctx), limit+ServiceStopWait+ServicePortWait
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the supervisor did not answer in %v", limit))
	defer cancel()
	if ctx.Err() != nil {
		conn.Close()
		return nil, context.Cause(ctx)
	}
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	frames := &frameReader{from: conn}
	command, mark := withMark(command)
	pid, err := requestStart(conn, frames, command)
	if !keep() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		conn.Close()
		if errors.Is(err, errSupervisorEnded) { // perhaps just after it had started the program
			killMarked(mark)
		}
		return nil, err
	}
	p := &process{
		conn: conn, pid: pid, mark: mark, turn: make(chan struct{}, 1), taken: make(chan string, 1),
		done: make(chan struct{}), gone: make(chan struct{}), closed: make(chan struct{}),
	}
	if command.Replace != nil {
		p.receipt.Problem = supervisorLost // until it says otherwise
	}
	go p.receive(frames, stdout, stderr)
	return p, nil
}

func requestStart(conn io.Writer, frames *frameReader, command Command) (pid int, err error) {
	request, err := json.Marshal(command)
	if err == nil {
		err = writeFrame(conn, frameStart, request)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot send the command to the supervisor: %w", err)
	}
	switch kind, payload, err := frames.next(); {
	case err != nil:
		err = fmt.Errorf("%w: %w", errSupervisorEnded, err)
		if command.Replace != nil {
			err = &ServiceError{Err: err, Receipt: Receipt{Problem: supervisorLost}}
		}
		return 0, err
	case kind == frameReceipt:
		return 0, readOutcome(payload).err()
	case kind == frameStarted:
		return int(decodeNumber(payload)), nil
	case kind == frameFailed:
		return 0, errors.New(string(payload))
	default:
		return 0, fmt.Errorf("the supervisor answered with a frame of kind %d", kind)
	}
}

// process is the near end of a supervisor's connection. Its goroutines: receive, which ends with the connection,
// and one for each End, which ends once its frame is sent.
type process struct {
	conn  io.ReadWriteCloser
	pid   int
	mark  string        // see withMark
	lost  bool          // the frames ended before the tree had
	turn  chan struct{} // held by the one Write in progress
	taken chan string
	done  chan struct{}
	gone  chan struct{}
	code  int

	closed  chan struct{} // closed with the connection, when receipt is final
	receipt Receipt
}

func (p *process) PID() int              { return p.pid }
func (p *process) Done() <-chan struct{} { return p.done }
func (p *process) Gone() <-chan struct{} { return p.gone }

func (p *process) ExitCode() int {
	select {
	case <-p.done:
		return p.code
	default:
		return -1
	}
}

// End works after Done too: the supervisor stays for as long as any descendant does.
func (p *process) End(grace time.Duration) {
	go func() {
		// This fails only when the connection is gone, which ends the tree as well.
		_ = writeFrame(p.conn, frameEnd, encodeNumber(int64(grace)))
	}()
}

// Write sends one chunk at a time, so that a program which does not read never stands in the way of End.
func (p *process) Write(input []byte) (int, error) {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	written := 0
	for chunk := range slices.Chunk(input, chunkSize) {
		if err := p.writeChunk(chunk); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

func (p *process) writeChunk(chunk []byte) error {
	select {
	case <-p.done:
		return errExited
	default:
	}
	if writeFrame(p.conn, frameInput, chunk) != nil {
		return errExited
	}
	var failure string
	select {
	case failure = <-p.taken:
	case <-p.done:
		select {
		case failure = <-p.taken:
		default:
			return errExited
		}
	}
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}

func (p *process) receive(frames *frameReader, stdout, stderr io.Writer) {
	defer close(p.closed)
	defer p.conn.Close()
	p.code = p.deliver(frames, stdout, stderr)
	close(p.done)
	// Closing now would end the descendants that the program left running.
	p.deliver(frames, stdout, stderr)
	if p.lost {
		killMarked(p.mark)
	}
	close(p.gone)
	if p.receipt.Problem == supervisorLost {
		p.deliver(frames, io.Discard, io.Discard)
	}
}

// deliver returns at the exit code, or with -1 at the end of the frames. A writer that fails loses its output but does not stop the program.
func (p *process) deliver(frames *frameReader, stdout, stderr io.Writer) int {
	for {
		kind, payload, err := frames.next()
		if p.lost = err != nil; p.lost || kind == frameGone {
			return -1
		}
		switch kind {
		case frameStdout:
			_, _ = stdout.Write(payload)
		case frameStderr:
			_, _ = stderr.Write(payload)
		case frameInputTaken:
			select {
			case p.taken <- string(payload):
			default:
			}
		case frameReceipt:
			p.receipt = readOutcome(payload).Receipt
			return -1
		case frameExit:
			return int(decodeNumber(payload))
		}
	}
}
