package jdwp

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// peer plays the JVM from the test's own goroutine, for what a real one will not do on demand. Its ids have 4 bytes.
type peer struct {
	t *testing.T
	net.Conn
}

func socketPair(t *testing.T) (net.Conn, peer) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ours := dial(t, listener.Addr().String())
	theirs, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { theirs.Close() })
	if err := theirs.SetDeadline(time.Now().Add(jvmtest.Patience)); err != nil {
		t.Fatal(err)
	}
	return ours, peer{t, theirs}
}

// scripted opens a connection to a peer that sends early before its id sizes.
func scripted(t *testing.T, early ...[]byte) (*Conn, peer) {
	t.Helper()
	socket, p := socketPair(t)
	var c *Conn
	ctx, opened := patience(t), make(chan error, 1)
	go func() {
		var err error
		c, err = Open(ctx, socket)
		opened <- err
	}()
	p.write([]byte(greeting))
	p.read(len(greeting))
	p.write(early...)
	p.reply(p.command(), words(4, 4, 4, 4, 4))
	if err := <-opened; err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c, p
}

func words(values ...uint32) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint32(data, v)
	}
	return data
}

func packet(id uint32, flags, set, command byte, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return slices.Concat(words(uint32(headerSize+len(joined)), id), []byte{flags, set, command}, joined)
}

func eventPacket(policy SuspendPolicy, kind EventKind, rest ...[]byte) []byte {
	return packet(1, 0, 64, 100, []byte{byte(policy)}, words(1), []byte{byte(kind)}, slices.Concat(rest...))
}

func (p peer) read(n int) []byte {
	p.t.Helper()
	data := make([]byte, n)
	if _, err := io.ReadFull(p, data); err != nil {
		p.t.Fatal(err)
	}
	return data
}

func (p peer) write(data ...[]byte) {
	p.t.Helper()
	if _, err := p.Write(slices.Concat(data...)); err != nil {
		p.t.Fatal(err)
	}
}

func (p peer) command() []byte {
	p.t.Helper()
	for {
		length := p.read(4)
		if command := slices.Concat(length, p.read(int(binary.BigEndian.Uint32(length))-4)); string(command) != nudge {
			return command
		}
	}
}

func (p peer) reply(command []byte, body ...[]byte) {
	p.t.Helper()
	p.write(packet(binary.BigEndian.Uint32(command[4:]), flagReply, 0, 0, body...))
}

func TestVMStartBeforeIDSizes(t *testing.T) {
	ddm := packet(1, 0, 199, 1, []byte("HELO"))
	strayReply := packet(999, flagReply, 0, 0, words(1))
	c, _ := scripted(t, ddm, strayReply, eventPacket(SuspendAll, EventVMStart, words(0, 77)))
	same(t, nextSet(t, c), EventSet{SuspendAll, []Event{{Kind: EventVMStart, Thread: 77}}})
}

func TestFourByteIDs(t *testing.T) {
	c, p := scripted(t)
	call := c.FieldValues(0xfffffff0, []FieldID{5, 6})
	call.Done()
	command := p.command()
	same(t, command[8:], slices.Concat([]byte{0, 9, 2}, words(0xfffffff0, 2, 5, 6)))
	p.reply(command, words(2), []byte{'s'}, words(0x80000000), []byte{'I'}, words(0x80000000))
	same(t, get(t, call), []Value{{TagString, 0x80000000}, IntValue(-1 << 31)})
}

func TestBadArgumentsFailOnlyTheirCall(t *testing.T) {
	c, p := scripted(t)
	c.SuspendVM()
	for want, call := range map[string]*Call[struct{}]{
		"not from this JVM": c.ResumeThread(1 << 32),
		"cannot be sent":    c.SetArrayValues(1, 0, []Value{{}}),
	} {
		if _, err := call.Wait(patience(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	c.ResumeVM().Done()
	same(t, p.command()[9:], []byte{1, 8})
	same(t, p.command()[9:], []byte{1, 9})
}

func TestWaitAgainAfterGivingUp(t *testing.T) {
	c, p := scripted(t)
	slow, fast := c.FrameCount(1), c.FrameCount(2)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := slow.Wait(cancelled)
	same(t, errors.Is(err, context.Canceled), true)
	first, second := p.command(), p.command()
	p.reply(second, words(20))
	same(t, get(t, fast), 20)
	p.reply(first, words(10))
	same(t, []int{get(t, slow), get(t, slow)}, []int{10, 10})
}

func TestPeerThatStopsReadingBlocksNobody(t *testing.T) {
	c, _ := scripted(t)
	call := c.SetArrayBytes(1, 0, make([]byte, 32<<20))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := call.Wait(cancelled)
	same(t, errors.Is(err, context.Canceled), true)
	behind := c.Version()
	behind.Done()
	c.Close()
	fails(t, call, ErrClosed)
	fails(t, behind, ErrClosed)
}

func TestEndOfFile(t *testing.T) {
	const backlog = 20_000
	c, p := scripted(t)
	answered, half, unanswered := c.FrameCount(1), c.StringValue(2, 1), c.FrameCount(3)
	answered.Done()
	first, second, _ := p.command(), p.command(), p.command()
	unsent := c.Version()
	for i := range uint32(backlog) {
		p.write(eventPacket(SuspendNone, EventThreadStart, words(1, i)))
	}
	p.write(eventPacket(SuspendNone, EventClassUnload, words(2, 3), []byte("La;")))
	p.reply(first, words(5))
	same(t, get(t, answered), 5) // although nobody has taken an event
	p.write(packet(binary.BigEndian.Uint32(second[4:]), flagReply, 0, 0, words(100), make([]byte, 100))[:60])
	p.Close()

	fails(t, half, ErrClosed)
	fails(t, unanswered, ErrClosed)
	fails(t, unsent, ErrClosed)
	<-c.Done()
	for i := range ThreadID(backlog) {
		if got := nextSet(t, c).Events[0].Thread; got != i {
			t.Fatalf("event %d came in place of %d", got, i)
		}
	}
	same(t, nextSet(t, c).Events, []Event{{Kind: EventClassUnload, Request: 2, Signature: "La;"}})
	_, err := c.NextEvents(patience(t))
	same(t, errors.Is(err, ErrClosed), true)
}

func TestMalformedReplyFailsOnlyItsCall(t *testing.T) {
	c, p := scripted(t)
	short, falseLength, tooFew := c.FrameCount(1), c.AllThreads(), c.FieldValues(1, []FieldID{1})
	short.Done()
	p.reply(p.command(), []byte{1})
	p.reply(p.command(), words(1<<30))
	p.reply(p.command(), words(0))
	fails(t, short, errMalformed)
	fails(t, falseLength, errMalformed)
	fails(t, tooFew, errMalformed)
	same(t, c.Err(), nil)
}

func TestMalformedStreamEndsTheConnection(t *testing.T) {
	for name, data := range map[string][]byte{
		"unknown event":  eventPacket(SuspendAll, 200, words(1)),
		"short length":   slices.Concat(words(3, 1), []byte{0, 0, 0}),
		"huge event set": slices.Concat(words(MaxPacket+1, 1), []byte{0, 64, 100}),
	} {
		t.Run(name, func(t *testing.T) {
			c, p := scripted(t)
			p.write(data)
			_, err := c.NextEvents(patience(t))
			same(t, errors.Is(err, ErrClosed), true)
			if _, err := p.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
				t.Errorf("the peer read %v, want end of file", err)
			}
		})
	}
}

func TestEventBacklogIsBounded(t *testing.T) {
	c, p := scripted(t)
	c.mu.Lock()
	c.events.bytes = maxEventBacklog
	c.mu.Unlock()
	p.write(eventPacket(SuspendNone, EventThreadStart, words(1, 1)))
	if _, err := c.NextEvents(patience(t)); !errors.Is(err, ErrClosed) || !strings.Contains(err.Error(), "faster") {
		t.Errorf("got %v", err)
	}
}

func TestPeerIsNotAJVM(t *testing.T) {
	for want, act := range map[string]func(peer) time.Duration{
		`it sent "+OK`: func(p peer) time.Duration {
			p.write([]byte("+OK\r\n"))
			return jvmtest.Patience
		},
		"it closed": func(p peer) time.Duration {
			_ = p.Conn.(*net.TCPConn).CloseWrite()
			return jvmtest.Patience
		},
		"deadline": func(peer) time.Duration { return time.Millisecond },
	} {
		socket, p := socketPair(t)
		ctx, cancel := context.WithTimeout(t.Context(), act(p))
		_, err := Open(ctx, socket)
		cancel()
		if !errors.Is(err, ErrNotJVM) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := socket.Write([]byte{0}); !errors.Is(err, net.ErrClosed) {
			t.Errorf("%s: the socket is still open", want)
		}
	}
}

func TestOversizedReplyIsRefusedByItsHeader(t *testing.T) {
	c, p := scripted(t)
	call := c.AllThreads()
	call.Done()
	p.write(words(1<<31-1), p.command()[4:8], []byte{flagReply, 0, 0})
	fails(t, call, ErrTooLarge)
}

func TestSlowJVMIsNotUpsetByTheNudge(t *testing.T) {
	t.Parallel()
	jvm := jvmtest.Compile(t, jvmtest.Default(t), "wire").Listen(t, true, "wire.Wire")
	socket, p := socketPair(t)
	agent := dial(t, jvm.Address())
	go func() { // a tunnel that delivers nothing until the nudge has come
		held := make([]byte, len(greeting)+len(nudge))
		_, _ = io.ReadFull(p, held)
		go func() { _, _ = io.Copy(p, agent) }()
		_, _ = io.Copy(agent, io.MultiReader(bytes.NewReader(held), p))
	}()
	c, err := Open(patience(t), socket)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	same(t, nextSet(t, c).Events[0].Kind, EventVMStart)
	same(t, get(t, c.Version()).VMName != "", true)
}
