//go:build all && linux

package soak

import (
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// The agent's race cannot be had on demand, so this tests the visit that mends it. The agent announces each debugger's leaving.
func TestRescuerVisitsOnlyAfterALostConnection(t *testing.T) {
	fixture, m := jvmtest.Compile(t, jvmtest.Default(t), "soak"), newMill(t)
	jvm := fixture.ListenOn(t, jvmtest.FreePort(t), false, "Mill", m.port)
	<-m.opened
	proxy, err := jdwpproxy.Start(jvm.Port, 0)
	must(t, err)
	t.Cleanup(proxy.Close)
	env := jvmtest.Hub(t)
	bot := mcptest.Start(t, mcptest.Options{Env: env})
	announced := 1
	wantDebuggers := func(count int, end func()) {
		t.Helper()
		bot.Must(t, "start_session", args{"attach": args{"port": proxy.Port()}})
		end()
		must(t, noneLeft(patience(t), rescuersOf(proxy.Port())))
		for range count {
			jvm.AwaitListening(t)
		}
		if announced += count; strings.Count(jvm.Output(), "Listening") != announced {
			t.Fatalf("want %d debuggers so far; the JVM printed:\n%s", announced-1, jvm.Output())
		}
	}
	wantDebuggers(1, func() { bot.Must(t, "stop_session", nil) })
	wantDebuggers(2, proxy.Cut)
	bot.Must(t, "stop_session", nil)
	wantDebuggers(2, func() {
		hub := jvmtest.HubPID(env)
		if hub == 0 {
			t.Fatal("there is no hub")
		}
		must(t, syscall.Kill(hub, syscall.SIGKILL))
	})
}
