//go:build linux || darwin

package discover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	attachTimeout = 10 * time.Second
	attachPoll    = 10 * time.Millisecond
	maxReplyBytes = 4 << 20
)

// askPort reads the agent's port through HotSpot's Attach API. It is 0 when the agent is not listening.
func (vm *runningVM) askPort(ctx context.Context) (int, error) {
	if !vm.perf.attachable {
		return 0, errors.New("its Attach API or its performance data is turned off")
	}
	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	conn, err := vm.dialAttach(ctx)
	if err != nil {
		conn, err = vm.startAttach(ctx)
	}
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	// Version 1 of the protocol: a command and exactly three arguments.
	if _, err := io.WriteString(conn, "1\x00agentProperties\x00\x00\x00\x00"); err != nil {
		return 0, err
	}
	reply, err := io.ReadAll(io.LimitReader(conn, maxReplyBytes))
	if err != nil {
		return 0, errors.New("it did not answer")
	}
	// The other properties repeat the command line, so the reply goes into no error.
	if !strings.HasPrefix(string(reply), "0\n") {
		return 0, errors.New("it refused the request")
	}
	_, rest, _ := strings.Cut(string(reply), "\nsun.jdwp.listenerAddress=")
	address, _, _ := strings.Cut(rest, "\n") // dt_socket\:PORT, or blank
	_, port := splitAddress(address)
	return port, nil
}

func (vm *runningVM) attachFile(kind string) string {
	return filepath.Join(vm.attachDir, fmt.Sprintf(".%s_pid%d", kind, vm.ownPID))
}

// dialAttach checks who answers, since anyone can make a socket in the temporary folder.
func (vm *runningVM) dialAttach(ctx context.Context) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", vm.attachFile("java"))
	if err != nil {
		return nil, err
	}
	peer := 0
	if raw, err := conn.(*net.UnixConn).SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) { peer, _ = peerPID(int(socket)) })
	}
	if peer != vm.pid {
		conn.Close()
		return nil, errors.New("its attach socket belongs to another process")
	}
	return conn, nil
}

// startAttach has HotSpot open its attach socket, which it does on SIGQUIT if a trigger file exists.
// Without the file, or the second time, the signal prints all threads into the program's output.
// So only whoever makes the file sends it, and the file stays until the JVM has acted.
func (vm *runningVM) startAttach(ctx context.Context) (net.Conn, error) {
	// On Linux this handle cannot reach a later process with the same pid.
	target, err := os.FindProcess(vm.pid)
	if err != nil {
		return nil, err
	}
	defer func() { _ = target.Release() }()
	if !handlesQuit(vm.pid) {
		return nil, errors.New("it is another user's, or it does not handle SIGQUIT")
	}

	trigger := vm.attachFile("attach")
	if info, err := os.Lstat(trigger); err == nil && time.Since(info.ModTime()) > 2*attachTimeout {
		_ = os.Remove(trigger) // left by a tool that died
	}
	file, err := os.OpenFile(trigger, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return vm.awaitAttach(ctx)
	} else if err != nil {
		return nil, err
	}
	file.Close()
	defer os.Remove(trigger)
	if _, err := os.Lstat(vm.attachFile("java")); err == nil { // another caller has just finished
		return vm.dialAttach(ctx)
	}
	if err := target.Signal(syscall.SIGQUIT); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), attachTimeout)
	defer cancel()
	return vm.awaitAttach(ctx)
}

func (vm *runningVM) awaitAttach(ctx context.Context) (net.Conn, error) {
	for {
		if conn, err := vm.dialAttach(ctx); err == nil {
			return conn, nil
		}
		select {
		case <-time.After(attachPoll):
		case <-ctx.Done():
			return nil, errors.New("it did not open its attach socket")
		}
	}
}
