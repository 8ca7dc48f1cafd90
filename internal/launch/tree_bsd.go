//go:build unix && !linux

package launch

import "syscall"

const adoptsOrphans = false

// tieToSupervisor has no means here. If a supervisor is killed, only killLeftovers ends its program.
func tieToSupervisor(*syscall.SysProcAttr) {}
