package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	if err := setCommandLine(cmd); err != nil {
		return nil, err
	}
	// A client that was started in a new process group ignores Ctrl+C, and the program would inherit that.
	_, _, _ = kernel32("SetConsoleCtrlHandler").Call(0, 0)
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

// kernel32 finds a function that x/sys lacks.
func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// setCommandLine replaces the quoting of os/exec, which is wrong for a batch file and leaves wildcards bare.
func setCommandLine(cmd *exec.Cmd) error {
	path, err := exec.LookPath(cmd.Path) // adds the ending, which for a relative path Start would do
	switch {
	case errors.Is(err, exec.ErrDot):
		return fmt.Errorf(`the working directory has a program of that name; write .\%s for that one, or give a full path`, cmd.Args[0])
	case errors.Is(err, exec.ErrNotFound) && filepath.Base(cmd.Path) != cmd.Path:
		return errors.New("no such program; its name must have an ending such as .exe, .cmd or .bat")
	case err != nil:
		return err
	}
	if cmd.Path, err = filepath.Abs(path); err != nil {
		return err
	}
	line, isBatch, err := windowsLine(cmd.Path, cmd.Args[1:])
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	if !isBatch {
		return nil
	}
	if dir, _ := os.Getwd(); strings.HasPrefix(dir, `\\`) { // cmd.exe would run it in the Windows folder instead
		return fmt.Errorf("it is a batch file, and cmd.exe cannot work in %s; give that share a drive letter", dir)
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	return err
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
	isProcessInJob := kernel32("IsProcessInJob")
	for _, pid := range t.members() {
		handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE|windows.PROCESS_QUERY_INFORMATION, false, pid)
		if err != nil {
			continue
		}
		var ours int32 // Windows is quick to give an id to another process
		_, _, _ = isProcessInJob.Call(uintptr(handle), uintptr(t.job), uintptr(unsafe.Pointer(&ours)))
		if ours != 0 {
			_ = windows.TerminateProcess(handle, killedCode)
		}
		_ = windows.CloseHandle(handle)
	}
}

// killLeftovers has nothing to do: the job ends with its supervisor.
func killLeftovers(int) {}

// Detach makes cmd independent of this process: it gets a hidden console of its own, and leaves this process's job,
// which a client may end with all that is in it. Where the job forbids that, asking would fail the start.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
	if err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
}
