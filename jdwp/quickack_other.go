//go:build !linux

package jdwp

import (
	"io"
	"net"
)

// withQuickAcks changes nothing here: TCP_QUICKACK is Linux's.
func withQuickAcks(socket net.Conn, _ func() bool) io.Reader { return socket }
