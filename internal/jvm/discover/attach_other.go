//go:build !linux && !darwin

package discover

import (
	"context"
	"errors"
)

// askPort fails here: on Windows the Attach API works by injecting a thread into the JVM.
func (*runningVM) askPort(context.Context) (int, error) {
	return 0, errors.New("the Attach API is used only on Linux and macOS")
}
