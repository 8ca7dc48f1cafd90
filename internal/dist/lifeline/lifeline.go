// Package lifeline ends a tandem process whose npm launcher was killed, and so could not pass the signal on.
package lifeline

import (
	"io"
	"os"
	"syscall"
)

// The launcher (../npm/launcher.mjs) sets this variable, and holds the other end of this descriptor.
// On Windows it needs neither: there Node.js puts its children into a job that ends with it.
const (
	variable   = "TANDEM_LIFELINE"
	descriptor = 3
)

// Watch sends this process SIGTERM when its launcher is gone. Its one goroutine ends then, or with the process.
// Without a launcher it does nothing.
func Watch() {
	if os.Getenv(variable) == "" {
		return
	}
	// The hub and the debugged programs are meant to outlive the launcher.
	_ = os.Unsetenv(variable)
	syscall.CloseOnExec(descriptor)
	go func() {
		// An error means that the descriptor is no lifeline, which says nothing about a launcher.
		if _, err := io.Copy(io.Discard, os.NewFile(descriptor, "lifeline")); err != nil {
			return
		}
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(syscall.SIGTERM)
		}
	}()
}
