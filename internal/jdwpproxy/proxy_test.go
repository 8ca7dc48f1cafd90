package jdwpproxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const version = 1<<8 | 1

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func command(id uint32, code uint16, body ...byte) packet {
	p := binary.BigEndian.AppendUint32(nil, uint32(headerSize+len(body)))
	p = append(binary.BigEndian.AppendUint32(p, id), 0)
	return append(binary.BigEndian.AppendUint16(p, code), body...)
}

func TestCountsChainsAndNotCommands(t *testing.T) {
	// E suspends and e does not; a to d are commands, A to D their replies; r resumes.
	for script, want := range map[string][]int{
		"Er":         {1},
		"EaAbBcCr":   {4},
		"EabcABCr":   {2},
		"EabcrABC":   {1},
		"EabAcBdCDr": {3},
		"eaAr":       nil,
		"aEAr":       {1},
		"EaAbrEBcCr": {2, 2},
		"EaAEbBr":    {3},
	} {
		var c counter
		for _, step := range script {
			switch {
			case step == 'E':
				c.toDebugger(command(0, compositeEvent, 1))
			case step == 'e':
				c.toDebugger(command(0, compositeEvent, suspendNone))
			case step == 'r':
				c.fromDebugger(command(0, resumeThread))
			case step >= 'a':
				c.fromDebugger(command(uint32(step-'a'), version))
			default:
				reply := command(uint32(step-'A'), 0)
				reply[8] = replyFlag
				c.toDebugger(reply)
			}
		}
		if got := c.take(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", script, got, want)
		}
	}
}

func TestCountsTheStartsOfRealThreads(t *testing.T) {
	jvm := jvmtest.Compile(t, jvmtest.Default(t), "workload").Listen(t, true, "shop.Workload")
	proxy, err := Start(jvm.Port, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", proxy.Port()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(jvmtest.Patience))
	_, _ = conn.Write([]byte("JDWP-Handshake"))
	_, _ = io.ReadFull(conn, make([]byte, handshakeSize))
	packets := bufio.NewReader(conn)
	awaitEvent := func() {
		for next, err := readPacket(packets); err != nil || next.isReply(); next, err = readPacket(packets) {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if awaitEvent(); proxy.ThreadEvents() != 0 {
		t.Error("the start of the JVM was counted")
	}
	const setRequest = 15<<8 | 1
	_, _ = conn.Write(slices.Concat(command(1, setRequest, threadStart, suspendNone, 0, 0, 0, 0), command(2, resumeVM)))
	if awaitEvent(); proxy.ThreadEvents() == 0 {
		t.Error("the start of a thread was not counted")
	}
}

func TestRelaysARealJVM(t *testing.T) {
	jvm := jvmtest.Compile(t, jvmtest.Default(t), "workload").Listen(t, true, "shop.Workload")
	const delay = 20 * time.Millisecond
	proxy, err := Start(jvm.Port, delay)
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", proxy.Port()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(jvmtest.Patience))
	send := func(p []byte) {
		if _, err := conn.Write(p); err != nil {
			t.Fatal(err)
		}
	}
	read := func(size int) packet {
		p := make(packet, size)
		if _, err := io.ReadFull(conn, p); err != nil {
			t.Fatal(err)
		}
		return p
	}
	receive := func() packet {
		header := read(headerSize)
		return append(header, read(int(binary.BigEndian.Uint32(header))-headerSize)...)
	}

	send([]byte("JDWP-Handshake"))
	read(handshakeSize)
	if start := receive(); !start.suspends() {
		t.Fatalf("the JVM began with % x", start)
	}
	for id := range uint32(2) {
		sent := time.Now()
		send(command(id, version))
		if reply := receive(); reply.id() != id || !bytes.Contains(reply, []byte("Java")) {
			t.Errorf("command %d was answered with %q", id, reply)
		}
		if took := time.Since(sent); took < 2*delay {
			t.Errorf("a round trip took %v, less than the delay each way", took)
		}
	}
	send(command(2, resumeVM))
	jvm.Expect(t, "ready")
	if got := proxy.RoundTrips(); !slices.Equal(got, []int{3}) {
		t.Errorf("counted %v, want [3]", got)
	}
}
