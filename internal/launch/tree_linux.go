package launch

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const adoptsOrphans = true

// tieToSupervisor makes the program die with its supervisor, and keeps even daemons among the supervisor's descendants.
func tieToSupervisor(attributes *syscall.SysProcAttr) {
	attributes.Pdeathsig = syscall.SIGKILL
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}
