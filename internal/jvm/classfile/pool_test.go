package classfile

import (
	"encoding/binary"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// HotSpot rebuilds the pool that it sends from its own structures.
func TestPoolFromAJVM(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		jvm := jvmtest.Compile(t, jdk, "classfiles/idle").Listen(t, false, "demo.Idle")
		jvm.Expect(t, "main started")
		conn, err := net.Dial("tcp", jvm.Address())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(jvmtest.Patience))
		exchange := func(send []byte, size int) []byte {
			reply := make([]byte, size)
			_, _ = conn.Write(send)
			if _, err := io.ReadFull(conn, reply); err != nil {
				t.Fatal(err)
			}
			return reply
		}
		call := func(set, command byte, data []byte) []byte {
			header := exchange(slices.Concat([]byte{0, 0, 0, byte(11 + len(data)), 0, 0, 0, 1, 0, set, command}, data), 11)
			return exchange(nil, int(binary.BigEndian.Uint32(header))-11)
		}
		exchange([]byte("JDWP-Handshake"), 14)
		classes := call(1, 2, []byte("\x00\x00\x00\x0bLdemo/Idle;")) // VirtualMachine.ClassesBySignature
		reply := call(2, 18, classes[5:13])                          // ReferenceType.ConstantPool

		count, constants := int(binary.BigEndian.Uint32(reply)), reply[8:]
		pool, err := ParsePool(count, constants)
		if err != nil || !slices.Contains(pool.ClassNames(), "java.net.ServerSocket") {
			t.Errorf("got %q, %v", pool.ClassNames(), err)
		}
		if _, err := ParsePool(count, constants[:len(constants)-1]); err == nil {
			t.Error("the last constant was not read")
		}
	})
}
