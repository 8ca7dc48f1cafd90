//go:build unix && !linux

package launch

import "syscall"

const adoptsOrphans = false

// tieToSupervisor has no means here. A tether stands in for it.
func tieToSupervisor(*syscall.SysProcAttr) {}
