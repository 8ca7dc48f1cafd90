// Package discover finds the JVMs on this machine and the addresses of their debug agents.
//
// It never connects to a JVM's port: a bare connection makes the agent complain in the program's output,
// a handshake releases a JVM that waits in suspend=y, and the port may be the application's own.
package discover

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
)

const agentOption = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005"

// ErrNotListening is in an error of Address that may pass, so that the caller can try again.
var ErrNotListening = errors.New("not listening")

// JVM is a running JVM. It holds no more of the command line than this, since that can have secrets.
type JVM struct {
	PID       int
	MainClass string // or the jar or source file; empty when unknown
	Agent     *Agent // nil when it has no debug agent
}

// Agent is a JVM's debug agent.
type Agent struct {
	Server    bool   // it waits for a debugger, and does not call one
	Address   string // as written on the command line
	Host      string // where to connect; without Server, whom the agent calls
	Port      int    // the real one; 0 when the agent chose it and List cannot tell which it is
	Listening bool   // false while a debugger holds the agent
}

// List returns the JVMs that this user may inspect, by pid, without those in another network namespace.
// It disturbs none of them. So for an agent on port 0, Port and Listening are only likely: to connect, use Address.
func List(ctx context.Context) ([]JVM, error) {
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	slices.Sort(pids)
	var jvms []JVM
	for _, pid := range pids {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vm, err := inspect(ctx, int(pid))
		if err != nil {
			continue
		}
		jvm := JVM{PID: int(pid), MainClass: vm.mainClass}
		if vm.agent != nil {
			jvm.Agent = vm.describeAgent(ctx)
		}
		jvms = append(jvms, jvm)
	}
	return jvms, nil
}

func (vm *runningVM) describeAgent(ctx context.Context) *Agent {
	agent := &Agent{Server: vm.agent.server, Address: vm.agent.address, Host: dialHost(vm.agent.host), Port: vm.agent.port}
	if !agent.Server || vm.agent.sharedMemory {
		return agent
	}
	open, _ := readSockets(ctx, vm.pid) // it may have just ended
	listeners := vm.possibleListeners(open)
	agent.Listening = len(listeners) > 0
	if port, ok := onlyPort(listeners); ok {
		agent.Host, agent.Port = vm.hostOf(listeners[0]), port
	}
	return agent
}

// Address returns the host and port on which the debug agent of a JVM waits now.
// For an agent on port 0 it asks the JVM through the Attach API, where that is safe.
func Address(ctx context.Context, pid int) (hostPort string, err error) {
	if pid <= 0 || pid > math.MaxInt32 {
		return "", noProcess(pid)
	}
	if exists, err := process.PidExistsWithContext(ctx, int32(pid)); err != nil {
		return "", fmt.Errorf("cannot look for process %d: %w", pid, err)
	} else if !exists {
		return "", noProcess(pid)
	}
	vm, err := inspect(ctx, pid)
	if err != nil {
		return "", err
	}
	switch {
	case vm.agent == nil:
		return "", fmt.Errorf("JVM %d has no debug agent, and a running JVM cannot load one; restart it with %s", pid, agentOption)
	case vm.agent.sharedMemory:
		return "", fmt.Errorf("the debug agent of JVM %d uses shared memory, not a socket; restart it with %s", pid, agentOption)
	case !vm.agent.server:
		return "", fmt.Errorf("the debug agent of JVM %d has server=n: it calls a debugger at startup and never listens; restart it with %s", pid, agentOption)
	}
	listener, err := vm.listener(ctx)
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(vm.hostOf(listener), strconv.Itoa(int(listener.Port()))), nil
}

func noProcess(pid int) error {
	return fmt.Errorf("there is no process %d; list the running JVMs for a current pid", pid)
}
