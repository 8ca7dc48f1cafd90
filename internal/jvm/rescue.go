package jvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/exec"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/jvm/discover"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/jdwp"
)

// RescueCommand is the argument that makes the binary call Rescue.
const RescueCommand = "rescue"

const (
	// rescueTime is how long a JVM gets to take a debugger again. It is short, since what answers later may be a new
	// JVM that waits in suspend=y, which the visit would start.
	rescueTime = 5 * time.Second
	// rescueStay lets the agent finish with the event that it was reporting.
	rescueStay = 200 * time.Millisecond
)

// startRescuer starts the process of Rescue, and a goroutine that ends with it. Attaching goes on without one.
func (t *vmTarget) startRescuer(executable, address string, pid int) {
	cmd := exec.Command(executable, RescueCommand, address, strconv.Itoa(pid), t.socket.LocalAddr().String(), t.socket.RemoteAddr().String())
	launch.Detach(cmd)
	line, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.log.WithError(err).Warn("cannot start the process that frees the JVM's threads should this one die")
		return
	}
	go func() {
		if <-t.dispatched; t.died.Load() || t.disposing.Load() {
			_, _ = line.Write([]byte{0})
		}
		line.Close()
		_ = cmd.Wait()
	}()
}

// Rescue is the whole life of a process that stands by while a JVM is attached.
//
// When its connection ends, the agent resumes all threads, but then still suspends the thread of an event that it was
// reporting at that moment. That thread stays suspended until another debugger has come and gone. So unless a byte on
// line says that all ended in good order, Rescue is that debugger. Being a process, it outlives one that is killed.
//
// args are the JVM's address, its process id or 0, and the debugger's and the JVM's end of the connection.
func Rescue(args []string, line io.Reader) error {
	if len(args) != 4 {
		return errors.New("a rescuer takes an address, a process id and the two ends of a connection")
	}
	pid, pidErr := strconv.Atoi(args[1])
	ours, oursErr := netip.ParseAddrPort(args[2])
	theirs, theirsErr := netip.ParseAddrPort(args[3])
	if err := errors.Join(pidErr, oursErr, theirsErr); err != nil {
		return err
	}
	if pid == 0 && ours.Addr() == theirs.Addr() {
		pid = peerProcess(ours, theirs)
	}
	if _, err := io.ReadFull(line, make([]byte, 1)); err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), rescueTime)
	defer cancel()
	_, err := retry(ctx, launch.Attach{Timeout: rescueTime},
		func() (any, error) { return nil, revisit(ctx, args[0], pid) },
		func(err error) bool { return !errors.Is(err, jdwp.ErrVMDead) })
	if err != nil {
		return fmt.Errorf("cannot reach %s again: %w", args[0], err)
	}
	return nil
}

// peerProcess returns 0 for a JVM behind a tunnel or in a container.
func peerProcess(ours, theirs netip.AddrPort) int {
	ctx, cancel := context.WithTimeout(context.Background(), rescueTime)
	defer cancel()
	jvms, _ := discover.List(ctx)
	for _, jvm := range jvms {
		if agent := jvm.Agent; agent != nil && agent.Server && (agent.Port == 0 || agent.Port == int(theirs.Port())) &&
			discover.IsPeer(ctx, jvm.PID, net.TCPAddrFromAddrPort(ours), net.TCPAddrFromAddrPort(theirs)) {
			return jvm.PID
		}
	}
	return 0
}

// revisit attaches and leaves. Where it knows the process, it follows an agent on port 0 to its new port.
func revisit(ctx context.Context, address string, pid int) error {
	if pid != 0 {
		if exists, err := process.PidExistsWithContext(ctx, int32(pid)); err == nil && !exists {
			return jdwp.ErrVMDead
		}
		if now, err := discover.Address(ctx, pid); err == nil {
			address = now
		} else if errors.Is(err, discover.ErrNotListening) {
			return err
		}
	}
	socket, err := dial(ctx, net.Dialer{}, address)
	if err != nil {
		return err
	}
	conn, err := jdwp.Open(ctx, socket)
	if err != nil {
		return err
	}
	time.Sleep(rescueStay)
	return conn.Close()
}
