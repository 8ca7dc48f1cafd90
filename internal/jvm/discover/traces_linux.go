package discover

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

// readTraces goes by what the process has mapped, which no stale file and no program's name can fake.
func readTraces(_ context.Context, p *process.Process) (traces, error) {
	pid := int(p.Pid)
	maps, err := os.Open(proc(pid, "maps"))
	if errors.Is(err, fs.ErrPermission) {
		return traces{}, notOurs(p.Pid)
	} else if err != nil {
		return traces{}, noProcess(pid)
	}
	defer maps.Close()

	var (
		found     traces
		isJVM     bool
		perfFiles []string
	)
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		_, path, _ := strings.Cut(lines.Text(), " /")
		switch name := filepath.Base(strings.TrimSuffix(path, " (deleted)")); {
		case name == "libjvm.so":
			isJVM = true
		case name == "libjdwp.so":
			found.agentLoaded = true
		case strings.Contains(path, "/hsperfdata_"):
			perfFiles = append(perfFiles, path)
		}
	}
	if !isJVM {
		return traces{}, notJVM(p.Pid)
	}
	ours, _ := os.Readlink("/proc/self/ns/net")
	if theirs, err := os.Readlink(proc(pid, "ns/net")); err == nil && theirs != ours {
		return traces{}, fmt.Errorf("JVM %d has a network of its own, as in a container; publish its debug port and attach by host and port", pid)
	}

	// A JVM loads its agents before it makes its performance file. Until then, it may only be starting.
	found.agentAbsent = !found.agentLoaded && len(perfFiles) > 0
	found.attachDir, found.ownPID = proc(pid, "root/tmp"), pid
	if pids := status(pid, "NSpid"); len(pids) > 0 {
		found.ownPID, _ = strconv.Atoi(pids[len(pids)-1])
	}
	for _, path := range perfFiles {
		if filepath.Base(path) == strconv.Itoa(found.ownPID) { // a monitoring tool also maps those of others
			data, _ := readFile(proc(pid, "root/"+path))
			found.perf = parsePerfData(data)
		}
	}
	return found, nil
}

// hasDebugger looks for the thread that the agent runs only while connected. False proves nothing:
// older JVMs do not tell the system their threads' names.
func hasDebugger(pid int) bool {
	threads, _ := os.ReadDir(proc(pid, "task"))
	for _, thread := range threads {
		if name, _ := os.ReadFile(proc(pid, "task/"+thread.Name()+"/comm")); strings.HasPrefix(string(name), "JDWP Command R") {
			return true
		}
	}
	return false
}

// handlesQuit is true of a process of this user that catches SIGQUIT.
func handlesQuit(pid int) bool {
	uids, caught := status(pid, "Uid"), status(pid, "SigCgt")
	if len(uids) < 2 || uids[1] != strconv.Itoa(os.Geteuid()) || len(caught) == 0 {
		return false
	}
	mask, err := strconv.ParseUint(caught[0], 16, 64)
	return err == nil && mask&(1<<(syscall.SIGQUIT-1)) != 0
}

func peerPID(socket int) (int, error) {
	peer, err := syscall.GetsockoptUcred(socket, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Pid), nil
}

// status returns the values of one line of /proc/PID/status.
func status(pid int, key string) []string {
	text, _ := os.ReadFile(proc(pid, "status"))
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

func proc(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }
