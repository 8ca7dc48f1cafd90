//go:build unix

package launch

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// orphanPoll is how often a supervisor looks for descendants that it cannot wait for.
const orphanPoll = 250 * time.Millisecond

// tree is a program with its descendants. Its one goroutine, reap, ends with the last of them.
type tree struct {
	pid    int
	exited chan int      // gets the program's exit code
	gone   chan struct{} // closed when no descendant is left either
	reaped atomic.Bool   // from then on, pid may be another process's
}

// startTree leaves a program in a terminal in the supervisor's group, since only the foreground group may read there.
func startTree(cmd *exec.Cmd, inTerminal bool) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !inTerminal}
	tieToSupervisor(cmd.SysProcAttr)
	var line *tether
	if !adoptsOrphans {
		var err error
		if line, err = newTether(); err != nil {
			return nil, err
		}
	}
	if err := cmd.Start(); err != nil {
		line.release()
		return nil, err
	}
	line.hold(cmd.Process.Pid, !inTerminal)
	t := &tree{pid: cmd.Process.Pid, exited: make(chan int, 1), gone: make(chan struct{})}
	go t.reap(line)
	return t, nil
}

func (t *tree) reap(line *tether) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil {
			break
		}
		if pid == t.pid && !t.reaped.Swap(true) {
			t.exited <- exitCode(status)
		}
	}
	line.release()
	for !adoptsOrphans && len(family(os.Getpid())) > 0 {
		time.Sleep(orphanPoll)
	}
	close(t.gone)
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// terminate also wakes stopped processes, which could not obey otherwise.
func (t *tree) terminate() { t.signal(syscall.SIGTERM, syscall.SIGCONT) }
func (t *tree) kill()      { t.signal(syscall.SIGKILL) }

// signal reaches each process once: some programs take a second SIGTERM as an order to skip their clean-up.
func (t *tree) signal(signals ...syscall.Signal) {
	targets := family(os.Getpid())
	if !t.reaped.Load() {
		targets = slices.DeleteFunc(targets, func(pid int) bool {
			group, err := syscall.Getpgid(pid)
			return err == nil && group == t.pid
		})
		targets = append(targets, -t.pid)
	}
	for _, signal := range signals {
		for _, target := range targets {
			_ = syscall.Kill(target, signal)
		}
	}
}

// family lists the other processes in a supervisor's session, and all descendants of it and of them.
func family(supervisor int) []int {
	pids, _ := ps.Pids()
	members := []int{supervisor}
	children := map[int][]int{}
	for _, id := range pids {
		pid := int(id)
		if pid == supervisor {
			continue
		}
		if session, err := unix.Getsid(pid); err == nil && session == supervisor {
			members = append(members, pid)
		} else if parent, err := (&ps.Process{Pid: id}).Ppid(); err == nil {
			children[int(parent)] = append(children[int(parent)], pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
	}
	return members[1:]
}

// killLeftovers ends what a dead supervisor left. The system does not reuse its id while its session has members.
func killLeftovers(supervisor int) {
	for _, pid := range family(supervisor) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// Detach makes cmd independent of this process: it gets a session of its own, and none of the open files that this
// process inherited, on whose closing somebody may wait.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
