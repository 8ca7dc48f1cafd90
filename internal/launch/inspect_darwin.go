package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

const (
	zombieState = 5 // SZOMB
	lsofTime    = 10 * time.Second
)

// Inspect reads a process without disturbing it.
func Inspect(pid int) (ProcessInfo, error) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(k.Proc.P_pid) != pid || k.Proc.P_stat == zombieState {
		return ProcessInfo{}, ErrNoProcess
	}
	session, _ := unix.Getsid(pid)
	us := uint32(os.Geteuid())
	return ProcessInfo{
		Service: Service{PID: pid, Birth: uint64(k.Proc.P_starttime.Nano())},
		Parent:  int(k.Eproc.Ppid), Session: session, Name: unix.ByteSliceToString(k.Proc.P_comm[:]),
		Ours: k.Eproc.Pcred.P_ruid == us && k.Eproc.Ucred.Uid == us,
	}, nil
}

func readOriginal(pid int) (original, error) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	argv, env, ok := parseProcArgs(raw)
	if err != nil || !ok {
		return original{}, errors.New("macOS does not show its environment")
	}
	o := original{argv: argv, env: env, umask: -1}
	process := &ps.Process{Pid: int32(pid)}
	if o.executable, err = process.Exe(); err == nil {
		o.dir, err = process.Cwd()
	}
	if err != nil {
		return original{}, fmt.Errorf("its program and directory cannot be read (%w)", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofTime)
	defer cancel()
	for i := range o.outputs {
		listed, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-a", "-p", strconv.Itoa(pid), "-d", strconv.Itoa(i+1), "-Fn").Output()
		_, path, _ := strings.Cut(strings.TrimSuffix(string(listed), "\n"), "\nn")
		if filepath.IsAbs(path) && canReopen(path) {
			o.outputs[i] = path
		}
	}
	return o, nil
}

// openClaim opens something that stands for the service alone, to be locked. Clients differ in their TMPDIR.
func openClaim(service Service) (claim *os.File, remove func(), err error) {
	path := fmt.Sprintf("/tmp/tandem-service-%d-%d", service.PID, service.Birth)
	claim, err = os.OpenFile(path, os.O_CREATE|os.O_RDONLY|unix.O_NOFOLLOW, 0o600)
	return claim, func() { _ = os.Remove(path) }, err
}

func peerOf(socket int) int {
	pid, _ := unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return max(pid, 0)
}
