package discover

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"
)

// relistenGap outlasts the moment between a debugger's leaving and the agent's listening again.
const relistenGap = 300 * time.Millisecond

// sockets are the TCP sockets of one process.
type sockets struct {
	listening []netip.AddrPort
	connected []uint16 // local ports
}

func readSockets(ctx context.Context, pid int) (sockets, error) {
	connections, err := psnet.ConnectionsPidWithoutUidsWithContext(ctx, "tcp", int32(pid))
	if err != nil {
		return sockets{}, fmt.Errorf("cannot read the sockets of JVM %d; attach by host and port: %w", pid, err)
	}
	var open sockets
	for _, c := range connections {
		port := uint16(c.Laddr.Port)
		if c.Status != "LISTEN" {
			open.connected = append(open.connected, port)
			continue
		}
		ip, err := netip.ParseAddr(c.Laddr.IP)
		if err != nil { // macOS says "*"
			ip = netip.IPv4Unspecified()
		}
		open.listening = append(open.listening, netip.AddrPortFrom(ip.Unmap(), port))
	}
	slices.SortFunc(open.listening, netip.AddrPort.Compare)
	return open, nil
}

// IsPeer reports whether a process has the other end of a connection of ours on this machine.
func IsPeer(ctx context.Context, pid int, ours, theirs *net.TCPAddr) bool {
	connections, _ := psnet.ConnectionsPidWithoutUidsWithContext(ctx, "tcp", int32(pid))
	return slices.ContainsFunc(connections, func(c psnet.ConnectionStat) bool {
		return int(c.Laddr.Port) == theirs.Port && int(c.Raddr.Port) == ours.Port
	})
}

// possibleListeners leaves out the sockets that cannot be the agent's.
func (vm *runningVM) possibleListeners(open sockets) []netip.AddrPort {
	if vm.agent.port == 0 && hasDebugger(vm.pid) {
		return nil
	}
	written, err := netip.ParseAddr(vm.agent.host)
	oneAddress := err == nil && !written.IsUnspecified()
	return slices.DeleteFunc(slices.Clone(open.listening), func(socket netip.AddrPort) bool {
		return vm.agent.port != 0 && int(socket.Port()) != vm.agent.port ||
			oneAddress && socket.Addr().WithZone("") != written.Unmap().WithZone("")
	})
}

// listener returns the agent's socket, and only when it is sure.
func (vm *runningVM) listener(ctx context.Context) (netip.AddrPort, error) {
	open, err := readSockets(ctx, vm.pid)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port := vm.agent.port
	// A JVM that listens on anything has also started far enough to take an attach request.
	if port == 0 && len(vm.possibleListeners(open)) > 0 {
		if port, err = vm.chosenPort(ctx, open); err != nil {
			return netip.AddrPort{}, err
		}
		if open, err = readSockets(ctx, vm.pid); err != nil {
			return netip.AddrPort{}, err
		}
	}
	for _, socket := range vm.possibleListeners(open) {
		if int(socket.Port()) == port {
			return socket, nil
		}
	}
	otherwise := "the JVM is still starting"
	if vm.agent.mayStartLate {
		otherwise = "the agent has not been started (onthrow, onuncaught, onjcmd)"
	}
	return netip.AddrPort{}, fmt.Errorf("the debug agent of JVM %d is %w: another debugger holds it, or %s; "+
		"a JVM takes one debugger at a time, so disconnect the other and try again", vm.pid, ErrNotListening, otherwise)
}

// chosenPort finds the port of an agent that was given port 0. It is 0 when the agent is not listening.
func (vm *runningVM) chosenPort(ctx context.Context, open sockets) (int, error) {
	port, askErr := vm.askPort(ctx)
	if askErr == nil {
		return port, nil
	}
	if port, ok := vm.deducePort(open); ok {
		select {
		case <-time.After(relistenGap):
			open, _ = readSockets(ctx, vm.pid)
			if again, ok := vm.deducePort(open); ok && again == port {
				return port, nil
			}
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return 0, fmt.Errorf("the debug agent of JVM %d chose its own port, and the JVM cannot be asked which (%w); "+
		"unless another debugger holds it, attach to the port in its last \"Listening for transport\" line, or restart it with a fixed port", vm.pid, askErr)
}

// deducePort relies on a started agent having either a listener or a debugger. It closes the one when it gets
// the other, so a debugger shows as a connection on a port that is not listening.
func (vm *runningVM) deducePort(open sockets) (int, bool) {
	mayBeDebugger := func(port uint16) bool {
		return !slices.ContainsFunc(open.listening, func(socket netip.AddrPort) bool { return socket.Port() == port })
	}
	if vm.agent.mayStartLate || slices.ContainsFunc(open.connected, mayBeDebugger) {
		return 0, false
	}
	return onlyPort(vm.possibleListeners(open))
}

// onlyPort returns the port of sockets that all have the same.
func onlyPort(listeners []netip.AddrPort) (int, bool) {
	if len(listeners) == 0 || slices.ContainsFunc(listeners, func(l netip.AddrPort) bool { return l.Port() != listeners[0].Port() }) {
		return 0, false
	}
	return int(listeners[0].Port()), true
}

// hostOf says where to reach a socket. The agent's wildcard takes IPv4 too, which works where IPv6 is turned off.
func (vm *runningVM) hostOf(socket netip.AddrPort) string {
	switch {
	case !socket.Addr().IsUnspecified():
		return socket.Addr().String()
	case vm.agent.host == "::":
		return dialHost("::")
	}
	return dialHost("*")
}
