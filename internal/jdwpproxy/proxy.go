// Package jdwpproxy is a loopback relay between a debugger and a JVM. It can add a delay each way, cut the connection
// or go silent, and it counts the round trips for which the debugger keeps a thread suspended. It shares no code with
// the debugger that it measures.
package jdwpproxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	handshakeSize = len("JDWP-Handshake")
	headerSize    = 11
	maxPacket     = 64 << 20
	// maxInFlight is how many packets may wait out the delay in one direction; more hold up their sender.
	maxInFlight = 1 << 14
)

// Proxy serves one debugger at a time, as a JVM's agent does.
//
// One goroutine accepts, and ends at Close. Each direction of a connection has one that reads and one that writes;
// they end when either side hangs up, at Cut, or at Close.
type Proxy struct {
	listener net.Listener
	jvm      string
	delay    time.Duration
	counter  counter
	cancel   context.CancelFunc
	running  sync.WaitGroup
	current  atomic.Pointer[link]
}

// link is one debugger's connection to the JVM.
type link struct {
	healed atomic.Pointer[chan struct{}] // nil unless it is silent
	closed context.Context
	close  context.CancelFunc
	over   chan struct{} // closed when nothing is relayed any more
}

// pass waits while the link is silent.
func (l *link) pass() {
	if healed := l.healed.Load(); healed != nil {
		select {
		case <-*healed:
		case <-l.closed.Done():
		}
	}
}

// hangUp passes on one side's end. Across a lost network, nobody hears that either.
func (l *link) hangUp() {
	l.pass()
	l.close()
}

// Start relays to the JVM whose agent listens on a loopback port, and holds each packet for delay.
func Start(jvmPort int, delay time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &Proxy{listener: listener, jvm: fmt.Sprintf("127.0.0.1:%d", jvmPort), delay: delay, cancel: cancel}
	p.running.Go(func() {
		for {
			debugger, err := listener.Accept()
			if err != nil {
				return
			}
			p.serve(ctx, debugger)
		}
	})
	return p, nil
}

// Port is where the debugger attaches, on 127.0.0.1.
func (p *Proxy) Port() int { return p.listener.Addr().(*net.TCPAddr).Port }

// RoundTrips returns a count for each suspension that has ended since the last call. A debugger that resumes as soon
// as it hears of an event needs one. The counts hold where one thread is suspended at a time, and may be too high,
// never too low, unless the delay is longer than the debugger takes to send a batch.
func (p *Proxy) RoundTrips() []int { return p.counter.take() }

// ThreadEvents counts the starts and ends of threads that the JVM has reported.
func (p *Proxy) ThreadEvents() int { return int(p.counter.threadEvents.Load()) }

// Freezes counts the debugger's commands to suspend all threads.
func (p *Proxy) Freezes() int { return int(p.counter.freezes.Load()) }

// Cut hangs up on both sides of the present connection, if there is one. The next debugger is served as usual.
func (p *Proxy) Cut() {
	if l := p.current.Load(); l != nil {
		l.close()
		<-l.over
	}
}

// BlackHole makes the present connection half-open: until Heal, Cut or Close, nothing that either side sends arrives,
// and neither hears that the other has hung up.
func (p *Proxy) BlackHole() {
	if l := p.current.Load(); l != nil {
		l.healed.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// Heal ends a BlackHole and delivers what it held, as TCP does when a network comes back.
func (p *Proxy) Heal() {
	if l := p.current.Load(); l != nil {
		if healed := l.healed.Swap(nil); healed != nil {
			close(*healed)
		}
	}
}

// Close hangs up on both sides.
func (p *Proxy) Close() {
	p.cancel()
	p.listener.Close()
	p.running.Wait()
}

func (p *Proxy) serve(ctx context.Context, debugger net.Conn) {
	defer debugger.Close()
	jvm, err := new(net.Dialer).DialContext(ctx, "tcp", p.jvm)
	if err != nil {
		return
	}
	defer jvm.Close()
	l := &link{over: make(chan struct{})}
	l.closed, l.close = context.WithCancel(ctx)
	defer close(l.over)
	p.current.Store(l)
	// Both directions are observed at the debugger's end, since what counts is what it knew when it asked.
	unobserved := func(packet) {}
	var directions sync.WaitGroup
	directions.Go(func() { p.relay(l, debugger, jvm, p.counter.fromDebugger, unobserved) })
	directions.Go(func() { p.relay(l, jvm, debugger, unobserved, p.counter.toDebugger) })
	<-l.closed.Done()
	debugger.Close()
	jvm.Close()
	directions.Wait()
}

func (p *Proxy) relay(l *link, from io.Reader, to io.Writer, onRead, onWrite func(packet)) {
	defer l.hangUp()
	if _, err := io.CopyN(to, from, int64(handshakeSize)); err != nil {
		return
	}
	type delayed struct {
		packet packet
		due    time.Time
	}
	queue := make(chan delayed, maxInFlight)
	go func() {
		defer close(queue)
		for buffered := bufio.NewReader(from); ; {
			next, err := readPacket(buffered)
			if err != nil {
				return
			}
			onRead(next)
			queue <- delayed{next, time.Now().Add(p.delay)}
		}
	}()
	for next := range queue {
		time.Sleep(time.Until(next.due))
		if l.pass(); l.closed.Err() != nil {
			continue
		}
		onWrite(next.packet)
		if _, err := to.Write(next.packet); err != nil {
			l.hangUp() // which ends the reader, and so this loop
		}
	}
}

func readPacket(from *bufio.Reader) (packet, error) {
	header, err := from.Peek(headerSize)
	if err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header)
	if size < headerSize || size > maxPacket {
		return nil, fmt.Errorf("not a JDWP packet: its length is %d", size)
	}
	whole := make(packet, size)
	_, err = io.ReadFull(from, whole)
	return whole, err
}
