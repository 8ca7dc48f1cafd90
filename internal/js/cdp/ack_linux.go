package cdp

import (
	"net"

	"golang.org/x/sys/unix"
)

// acknowledging acknowledges what it reads at once. Node.js leaves Nagle's algorithm on, so an answer that follows
// an event would otherwise wait 40 ms for the event's delayed acknowledgement.
func acknowledging(conn *net.TCPConn) net.Conn { return quickAck{conn} }

type quickAck struct{ *net.TCPConn }

func (q quickAck) Read(into []byte) (int, error) {
	n, err := q.TCPConn.Read(into)
	if raw, failure := q.SyscallConn(); failure == nil {
		_ = raw.Control(func(socket uintptr) { _ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
	}
	return n, err
}
