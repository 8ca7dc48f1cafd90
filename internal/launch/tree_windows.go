package launch

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// orphanPoll is how often a supervisor looks for descendants that it cannot wait for.
	orphanPoll = 250 * time.Millisecond
	// maxListed processes are killed in one round.
	maxListed = 1024
	// killedCode is what a killed process exits with on the other systems.
	killedCode = 128 + 9
)

// tree is a program with its descendants. Its one goroutine, reap, ends with the last of them.
type tree struct {
	pid    int
	exited chan int      // gets the program's exit code
	gone   chan struct{} // closed when no descendant is left either
	job    windows.Handle
}

func startTree(cmd *exec.Cmd, _ bool) (*tree, error) {
	job, err := enterJob()
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{pid: cmd.Process.Pid, exited: make(chan int, 1), gone: make(chan struct{}), job: job}
	go t.reap(cmd)
	return t, nil
}

// enterJob puts the supervisor itself in a job, so that every descendant is born in it and dies with the supervisor.
func enterJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	limits := windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{}
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return 0, err
	}
	return job, windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

func (t *tree) reap(cmd *exec.Cmd) {
	_ = cmd.Wait()
	t.exited <- cmd.ProcessState.ExitCode()
	for len(t.members()) > 0 {
		time.Sleep(orphanPoll)
	}
	close(t.gone)
}

func (t *tree) members() []uint32 {
	var list struct {
		assigned, listed uint32
		pids             [maxListed]uintptr
	}
	// A list that is too short gives an error, but is filled all the same.
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	var pids []uint32
	for _, pid := range list.pids[:list.listed] {
		if int(pid) != os.Getpid() {
			pids = append(pids, uint32(pid))
		}
	}
	return pids
}

// terminate presses Ctrl+C in the supervisor's console. Ctrl+Break would only make a JVM print its threads.
func (t *tree) terminate() { _ = windows.GenerateConsoleCtrlEvent(windows.CTRL_C_EVENT, 0) }

func (t *tree) kill() {
	for _, pid := range t.members() {
		if handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, pid); err == nil {
			_ = windows.TerminateProcess(handle, killedCode)
			_ = windows.CloseHandle(handle)
		}
	}
}

// killLeftovers has nothing to do: the job ends with its supervisor.
func killLeftovers(int) {}

// Detach makes cmd independent of this process: it gets a hidden console of its own.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
