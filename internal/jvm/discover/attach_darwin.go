package discover

import (
	"os"

	"golang.org/x/sys/unix"
)

// handlesQuit is true of a process of this user that catches SIGQUIT.
func handlesQuit(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && int(info.Eproc.Ucred.Uid) == os.Geteuid() && info.Proc.P_sigcatch&(1<<(unix.SIGQUIT-1)) != 0
}

func peerPID(socket int) (int, error) {
	return unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
