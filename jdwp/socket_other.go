//go:build !linux

package jdwp

import (
	"io"
	"net"
)

// tune changes nothing here: it has been measured only on Linux.
func tune(socket net.Conn, _ func() bool) io.Reader { return socket }
