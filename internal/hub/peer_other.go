//go:build !linux && !darwin

package hub

import "os"

// peerUser cannot be asked here, so the directory's permissions are the only guard.
func peerUser(uintptr) (int, error) { return os.Geteuid(), nil }
