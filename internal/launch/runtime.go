package launch

import (
	"context"
	"net/netip"
	"strings"

	psnet "github.com/shirou/gopsutil/v4/net"
	psprocess "github.com/shirou/gopsutil/v4/process"
)

// NamedRuntime returns Runtime, or else the runtime that alone has a field which is set. It is empty without either.
func (s Spec) NamedRuntime() string {
	switch name := strings.ToLower(strings.TrimSpace(s.Runtime)); {
	case name != "" && name != "auto" && name != "backend":
		return name
	case s.Jar != "" || s.MainClass != "":
		return "jvm"
	case s.Module != "":
		return "python"
	case s.Attach.Proxied():
		return "frontend"
	case s.Attach != nil && s.Attach.URL != "":
		return "node"
	}
	return ""
}

// CommandLines returns what the spec runs, or what the local process that it names is running. None is empty.
func (s Spec) CommandLines(ctx context.Context) [][]string {
	switch {
	case s.Replace != nil:
		return commandLinesOf(ctx, s.Replace.PID)
	case s.Attach != nil && s.Attach.PID != 0:
		return commandLinesOf(ctx, s.Attach.PID)
	case s.Attach != nil:
		return commandLinesOf(ctx, localListener(ctx, s.Attach.Host, s.Attach.Port))
	case len(s.Command) > 0:
		return [][]string{s.Command}
	case s.RuntimeExec != "":
		return [][]string{{s.RuntimeExec}}
	case s.Program != "":
		return [][]string{{s.Program}}
	}
	return nil
}

// commandLinesOf starts with the executable, since a program can overwrite its command line.
func commandLinesOf(ctx context.Context, pid int) (lines [][]string) {
	if pid == 0 {
		return nil
	}
	process := psprocess.Process{Pid: int32(pid)}
	if executable, err := process.ExeWithContext(ctx); err == nil && executable != "" {
		lines = append(lines, []string{executable})
	}
	if argv, err := process.CmdlineSliceWithContext(ctx); err == nil && len(argv) > 0 {
		lines = append(lines, argv)
	}
	return lines
}

// localListener returns the process that listens on a port of this machine, or zero. Connecting to find out would
// disturb a debug agent.
func localListener(ctx context.Context, host string, port int) int {
	if ip, err := netip.ParseAddr(host); host != "" && host != "localhost" && (err != nil || !ip.IsLoopback()) {
		return 0
	}
	sockets, _ := psnet.ConnectionsWithoutUidsWithContext(ctx, "tcp")
	for _, socket := range sockets {
		if socket.Status == "LISTEN" && int(socket.Laddr.Port) == port {
			return int(socket.Pid)
		}
	}
	return 0
}
