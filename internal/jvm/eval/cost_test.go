package eval_test

import (
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/jdwp"
)

// countCommands puts a relay in front of a JVM's agent. Its goroutines end with the connection.
func countCommands(t *testing.T, jvm *jvmtest.JVM) *atomic.Int32 {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	agent, err := net.Dial("tcp", jvm.Address())
	if err != nil {
		t.Fatal(err)
	}
	jvm.Port = listener.Addr().(*net.TCPAddr).Port
	var commands atomic.Int32
	go func() {
		defer agent.Close()
		debugger, err := listener.Accept()
		if err != nil {
			return
		}
		defer debugger.Close()
		go func() { _, _ = io.Copy(debugger, agent) }()
		_, err = io.CopyN(agent, debugger, int64(len("JDWP-Handshake")))
		for err == nil {
			packet := make([]byte, 4)
			if _, err = io.ReadFull(debugger, packet); err != nil {
				return
			}
			packet = append(packet, make([]byte, binary.BigEndian.Uint32(packet)-4)...)
			if _, err = io.ReadFull(debugger, packet[4:]); err == nil {
				commands.Add(1)
				_, err = agent.Write(packet)
			}
		}
	}()
	return &commands
}

func TestRoundTripsOfAWarmHit(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "expressions")
		jvm := fixture.Listen(t, true, "shop.Checkout")
		commands := countCommands(t, jvm)
		s := newStop(mirrortest.Attach(t, fixture, jvm, "checkout"))
		var expressions []*eval.Expression
		for text := range strings.FieldsSeq("qty order.id order.customer.name order.items.size() order.customer.getEmail()") {
			expressions = append(expressions, compile(t, text))
		}
		var location jdwp.Location
		s.with(t, func(scope eval.Scope) { location = scope.Frame.Method.At(scope.Frame.Index) })
		var rounds int
		for range 2 {
			commands.Store(0)
			s.thread = s.vm.StoppedAt(s.thread.ID, location) // as at a new hit, no frame id is known
			s.with(t, func(scope eval.Scope) {
				scope.Reader.TrustStrings = true
				got := make([]string, len(expressions))
				scope.Reader.Each(len(expressions), func(i int) {
					result, _ := expressions[i].Capture(scope)
					got[i] = outcome(result)
				})
				if got, want := strings.Join(got, " "), `3 7 "Ann" 1 "ann@example.com"`; got != want {
					t.Errorf("got %s, want %s", got, want)
				}
				rounds = scope.Reader.Rounds()
			})
		}
		// The frame, its locals, the types and the fields of three objects, and two strings.
		if rounds != 5 || commands.Load() != 10 {
			t.Errorf("a warm hit took %d round trips and %d commands, want 5 and 10", rounds, commands.Load())
		}

		condition := compile(t, `order.customer.name.equals(order.customer.getEmail()) | order.id > qty + order.items.size()`)
		for range 2 {
			s.with(t, func(scope eval.Scope) {
				scope.Reader.TrustStrings = true
				if holds, err := condition.Test(scope); !holds || err != nil {
					t.Errorf("the condition gave %v, %v", holds, err)
				}
				rounds = scope.Reader.Rounds()
			})
		}
		if rounds != 4 {
			t.Errorf("operands that are four reads deep took %d round trips", rounds)
		}
	})
}
