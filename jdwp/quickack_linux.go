package jdwp

import (
	"io"
	"net"
	"syscall"
	"time"
)

const (
	// stall is a little under the 40 ms for which Linux delays an acknowledgement.
	stall = 30 * time.Millisecond
	// quickReads is how many reads acknowledge at once after a stall.
	quickReads = 4096
)

// quickAcker keeps a relay that uses Nagle's algorithm, such as a port forwarder, from holding back the second reply
// of a batch until our delayed acknowledgement of the first. TCP_QUICKACK wears off, so it is set before each read.
// That costs a system call and a packet, which a peer that never stalls is spared. A silence while no reply is due is no stall.
type quickAcker struct {
	socket      net.Conn
	raw         syscall.RawConn
	awaitsReply func() bool
	left        int
}

func withQuickAcks(socket net.Conn, awaitsReply func() bool) io.Reader {
	if tcp, ok := socket.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &quickAcker{socket: socket, raw: raw, awaitsReply: awaitsReply}
		}
	}
	return socket
}

func (q *quickAcker) Read(p []byte) (int, error) {
	if q.left > 0 {
		q.left--
		_ = q.raw.Control(setQuickAck) // a failure costs only speed
	}
	start, due := time.Now(), q.awaitsReply()
	n, err := q.socket.Read(p)
	if due && time.Since(start) >= stall {
		q.left = quickReads
	}
	return n, err
}

func setQuickAck(fd uintptr) {
	_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
}
