package jdwp

import (
	"io"
	"net"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

const (
	// stall is a little under the 40 ms for which Linux delays an acknowledgement.
	stall = 30 * time.Millisecond
	// quickReads is how many reads acknowledge at once after a stall.
	quickReads = 4096

	// pollTime is how long a read keeps asking before it sleeps.
	pollTime = 250 * time.Microsecond
	// pollMisses is how many slow packets in a row end the polling, until one comes quickly again.
	pollMisses = 2
)

// tunedSocket cuts the two delays that would otherwise make up most of a round trip.
//
// A JVM on this machine answers in less time than it takes to put a thread to sleep and wake it, so while packets come
// quickly a read polls. A distant or quiet peer is never polled for.
//
// A relay that uses Nagle's algorithm, such as a port forwarder, holds back the second reply of a batch until our
// delayed acknowledgement of the first. TCP_QUICKACK prevents that, but wears off, and costs a system call and a packet
// for each read. So it is set only for a while after a stall. A silence while no reply is due is no stall.
type tunedSocket struct {
	socket      net.Conn
	raw         syscall.RawConn
	awaitsReply func() bool
	quickLeft   int
	pollsLeft   int
}

func tune(socket net.Conn, awaitsReply func() bool) io.Reader {
	if tcp, ok := socket.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &tunedSocket{socket: socket, raw: raw, awaitsReply: awaitsReply}
		}
	}
	return socket
}

func (s *tunedSocket) Read(p []byte) (n int, err error) {
	if s.quickLeft > 0 {
		s.quickLeft--
		_ = s.raw.Control(setQuickAck) // a failure costs only speed
	}
	start, due := time.Now(), s.awaitsReply()
	if s.pollsLeft > 0 && len(p) > 0 {
		n, err = s.poll(p, start)
	}
	if n == 0 && err == nil {
		n, err = s.socket.Read(p)
	}
	waited := time.Since(start)
	if s.pollsLeft--; waited < 2*pollTime && runtime.NumCPU() > 1 {
		s.pollsLeft = pollMisses
	}
	if due && waited >= stall {
		s.quickLeft = quickReads
	}
	return n, err
}

// poll gives way to other goroutines and other processes each time round. It leaves the end of the stream for an
// ordinary read to report.
func (s *tunedSocket) poll(p []byte, start time.Time) (n int, err error) {
	_ = s.raw.Read(func(fd uintptr) bool {
		for time.Since(start) < pollTime {
			runtime.Gosched()
			got, _, errno := syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
			switch errno {
			case 0:
				n = int(got)
			case syscall.EAGAIN, syscall.EINTR:
				_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
				continue
			default:
				err = errno
			}
			break
		}
		return true
	})
	return n, err
}

func setQuickAck(fd uintptr) {
	_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
}
