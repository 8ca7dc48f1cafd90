package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

const (
	// patience bounds the wait for one answer of the workload.
	patience = 2 * time.Minute
	// collector is named because the JVM's own choice depends on the machine.
	collector = "-XX:+UseSerialGC"
)

// workloadFlags keep each call of handle a real call, which the JIT can neither merge with its loop nor remove.
var workloadFlags = []string{collector, "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,shop.Workload::handle"}

// cleanups end what a measurement has started, newest first.
type cleanups []func()

func (c *cleanups) later(undo func()) { *c = append(*c, undo) }

func (c *cleanups) close() {
	for _, undo := range slices.Backward(*c) {
		undo()
	}
}

// start runs a command until the cleanups do.
func (c *cleanups) start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	c.later(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return nil
}

// startJVM runs java with a debug agent, and returns the agent's port and the rest of the output.
func (b *bench) startJVM(ctx context.Context, undo *cleanups, args ...string) (port int, output *bufio.Reader, err error) {
	const agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
	cmd := exec.CommandContext(ctx, b.jdk.Tool("java"), append([]string{agent}, args...)...)
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return 0, nil, err
	}
	if err := undo.start(cmd); err != nil {
		return 0, nil, err
	}
	output = bufio.NewReader(pipe)
	if _, err := fmt.Fscanf(output, "Listening for transport dt_socket at address: %d\n", &port); err != nil {
		return 0, nil, fmt.Errorf("the JVM did not name its debug port: %w", err)
	}
	return port, output, nil
}

// workload is the connection over which shop.Workload takes commands.
type workload struct {
	control net.Conn
	answers *bufio.Reader
}

// awaitWorkload calls start with the workload's argument, and waits until the workload is ready.
func awaitWorkload(undo *cleanups, start func(controlPort string) error) (*workload, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	if err := start(strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(patience)
	_ = listener.SetDeadline(deadline)
	control, err := listener.Accept()
	if err != nil {
		return nil, fmt.Errorf("the workload did not start: %w", err)
	}
	undo.later(func() { control.Close() }) // which ends a launched workload too
	_ = control.SetDeadline(deadline)
	w := &workload{control, bufio.NewReader(control)}
	if _, err := fmt.Fscanf(w.answers, "ready\n"); err != nil {
		return nil, fmt.Errorf("the workload did not get ready: %w", err)
	}
	return w, nil
}

// startWorkload returns a workload that a debugger can attach to, and its debug port.
func (b *bench) startWorkload(ctx context.Context, undo *cleanups) (w *workload, port int, err error) {
	w, err = awaitWorkload(undo, func(controlPort string) (err error) {
		port, _, err = b.startJVM(ctx, undo, slices.Concat(workloadFlags, []string{"-cp", b.classes, mainClass, controlPort})...)
		return err
	})
	return w, port, err
}

func (w *workload) begin(command string, count int) error {
	_ = w.control.SetDeadline(time.Now().Add(patience))
	_, err := fmt.Fprintf(w.control, "%s %d\n", command, count)
	return err
}

// call makes count calls, and returns the nanoseconds that one took by the workload's own clock.
func (w *workload) call(kind orders, count int) (nanos float64, err error) {
	if err = w.begin(string(kind), count); err == nil {
		_, err = fmt.Fscanf(w.answers, "ok %f\n", &nanos)
	}
	if err != nil {
		return 0, fmt.Errorf("the workload did not finish %q: %w", kind, err)
	}
	return nanos / float64(count), nil
}
