//go:build all && unix

package e2e

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const silent, lost = "not answering", "connection to the program was lost"

// tunnelled has the room's agent and editor attached to a service through a proxy.
func tunnelled(t *testing.T) (*room, *shop, *jvmtest.JVM, *jdwpproxy.Proxy) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim"), r.newAgent("bot")
	s, jvm := r.service()
	proxy, err := jdwpproxy.Start(jvm.Port, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	r.agent.call("start_session", args{"attach": args{"port": proxy.Port()}, "engine": "auto"})
	r.editor.join("auto")
	return r, s, jvm, proxy
}

func TestHalfOpenConnectionIsToldAndHoldsUpNoCall(t *testing.T) {
	r, s, jvm, proxy := tunnelled(t)
	probed := r.agent.set(r.at("priced", capturing("rounded")))
	r.agentStops(s, "ann", 1, "net")
	proxy.BlackHole()

	// Nobody asks anything, and still it is noticed.
	r.editor.awaitConsole(silent, "half-open")
	contains(t, r.agent.status().Expect(t, want{"connection": "silent", "state": "stopped"}).Text("notices"), silent)
	r.editor.status().Expect(t, want{"connection": "silent"})
	for tool, given := range map[string]args{"get_frames": nil, "explore": {"expr": "quantity"}, "step": nil, "get_threads": nil, "pause": nil} {
		r.agent.refused(tool, given, silent)
	}
	r.agent.call("list_hits", nil).Expect(t, want{"count": 1})
	r.agent.call("remove_breakpoint", args{"breakpoint_id": probed})
	contains(t, r.agent.call("set_breakpoint", r.at("gross", capturing("net"))).Raw, silent)
	r.agent.refused("resume", args{"wait": true}, silent)
	r.editor.request("disconnect", nil)
	r.agent.call("stop_session", nil)

	proxy.Cut() // only now can the JVM notice
	s.expectPriced("ann", 1)
	jvm.AwaitListening(t)
	r.agent.call("start_session", attaching(jvm))
	r.agentStops(s, "bob", 2, "net")
}

func TestInvestigationDoesNotVouchForASilentProgram(t *testing.T) {
	r, _, _, proxy := tunnelled(t)
	at := r.at("gross", nil)
	r.agent.call("debug_start", args{"targets": []args{{"path": at["file"], "startLine": at["line"]}}, "timeoutMs": 0})
	proxy.BlackHole()
	r.editor.awaitConsole(silent)
	report := r.agent.call("debug_control", args{"action": "read"}).Expect(t, want{"targets.0.empty": "not_answering"})
	contains(t, report.Text("next"), silent)
	receipt := r.agent.call("debug_finish", args{"outcome": "cancelled"}).Expect(t, want{"program": "unknown: it is not answering"})
	contains(t, receipt.Text("notRestored.0"), "can stay suspended")
}

func TestFrozenJVMKeepsItsSession(t *testing.T) {
	r, s, jvm, _ := tunnelled(t)
	stop := r.agentStops(s, "ann", 1, "net")
	signal := func(which syscall.Signal) {
		if err := syscall.Kill(jvm.PID, which); err != nil {
			t.Fatal(err)
		}
	}
	signal(syscall.SIGSTOP)
	eventually(t, "the JVM is frozen", func() bool {
		states, _ := (&process.Process{Pid: int32(jvm.PID)}).Status()
		return slices.Contains(states, process.Stop)
	})
	for _, underWay := range []<-chan answer{r.agent.begin("pause", nil), r.agent.begin("explore", args{"expr": "getWeight()"})} {
		contains(t, fmt.Sprint((<-underWay).err), silent)
	}
	r.editor.awaitConsole(silent)
	late := r.agent.set(r.at("gross", capturing("net")))

	signal(syscall.SIGCONT)
	r.editor.awaitConsole("answers again")
	r.agent.status().Expect(t, want{"connection": nil, "stops.0.stopId": stop, "stops.1": nil})
	equal(t, "quantity", r.agent.explore("quantity"), "1")
	r.editor.awaitEvent("tandem/breakpoint", want{"breakpoint.id": late, "breakpoint.state": "bound"})
	r.agent.call("resume", nil)
	s.expectPriced("ann", 1) // so the pause that failed has been undone
	r.agent.expectHits(late, "10")
}

func TestCutConnectionIsNotCalledTheProgramsEnd(t *testing.T) {
	r, s, _, proxy := tunnelled(t)
	r.agent.set(r.at("gross", capturing("net")))
	r.agentStops(s, "ann", 1, "net")
	proxy.Cut()
	r.editor.awaitConsole(lost, "may still be running")
	r.editor.awaitEvent("terminated", nil)
	status := r.agent.status().Expect(t, want{"connection": "lost", "exitCode": nil})
	contains(t, status.Text("notices"), lost)
	lacks(t, status.Raw, "program ended")
	for _, tool := range []string{"get_frames", "resume", "step", "pause"} {
		r.agent.refused(tool, nil, lost)
	}
	s.expectPriced("ann", 1)
}

func TestAttachedProgramThatExitsIsNotCalledLost(t *testing.T) {
	r, s, _, _ := tunnelled(t)
	s.tell("exit", 0)
	r.agent.call("resume", args{"wait": true}).Expect(t, want{"status": "exited"})
	r.agent.status().Expect(t, want{"connection": nil, "state": "ended"})
}

// serving returns the port of a loopback server that treats each connection with talk.
func serving(t *testing.T, talk func(net.Conn)) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			talk(conn)
			conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestWhatIsNoJVMOnThePortIsNamed(t *testing.T) {
	t.Parallel()
	web := func(start func(*httptest.Server)) int {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		start(server)
		t.Cleanup(server.Close)
		return server.Listener.Addr().(*net.TCPAddr).Port
	}
	saying := func(text string) int {
		return serving(t, func(c net.Conn) {
			_, _ = io.WriteString(c, text)
			_, _ = io.Copy(io.Discard, c)
		})
	}
	const notJVM, nextStep = "did not answer as a JVM", "the port of the JVM's -agentlib:jdwp option"
	r := emptyRoom(t)
	r.agent = r.newAgent("bot")
	for cause, port := range map[string]int{
		"it speaks HTTP":     web((*httptest.Server).Start),
		"as a TLS port does": web((*httptest.Server).StartTLS),
		"it speaks TLS":      saying("\x15\x03\x03\x00\x02\x02\x46"),
		`it sent "SSH-2.0`:   saying("SSH-2.0-Test\r\n"),
		"no answer in 5s":    saying(""),
		"but no id sizes":    saying("JDWP-Handshake\x00\x00\x00\x01 is no packet"),
		"an echo server":     serving(t, func(c net.Conn) { _, _ = io.Copy(c, c) }),
		"any other debugger": serving(t, func(net.Conn) {}),
	} {
		r.agent.refused("start_session", args{"attach": args{"port": port}}, notJVM, cause, nextStep)
	}
	r.agent.status().Expect(t, want{"attached": false})
	r.newEditor("vim").refused("attach", args{"port": web((*httptest.Server).Start)}, notJVM, "it speaks HTTP", nextStep)
}

func TestStrangerAtAListeningAddressIsToldAndTurnedAway(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim"), r.newAgent("bot")
	address := r.agent.call("start_session", args{"listen": args{"port": jvmtest.FreePort(t)}}).Text("address")
	r.editor.join("auto")
	for range 2 { // it still listens after the first
		stranger, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(stranger, "GET / HTTP/1.1\r\n\r\n")
		r.editor.awaitConsole(stranger.LocalAddr().String(), "not a JVM", "server=n")
		stranger.Close()
	}
	contains(t, r.agent.status().Expect(t, want{"address": address}).Text("notices"), "not a JVM")
}
