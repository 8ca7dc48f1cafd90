//go:build all && unix

package conformance

import (
	"fmt"
	"slices"
	"syscall"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// attach leaves a program twice at a stop: in good order, and by the hub's death, which ends a launched one.
func attach(s *scene) {
	t := s.t
	port := jvmtest.FreePort(t)
	p := s.run(s.listening(port)...)
	s.expect("start_session", args{"attach": args{"host": "127.0.0.1", "port": port}}, want{"mode": "attach"})
	weighing := s.set(s.at("priced", nil, "total", s.getter))
	p.sell(1, 2)
	s.expectHits(weighing, "14 3", "24 6")
	s.call("remove_breakpoint", args{"breakpoint_id": weighing})
	s.stopAt(p, "net", 3)
	s.set(s.at("fee", args{"mode": "B", "condition": "amount == 40"}))
	s.set(s.at("priced", args{"condition": "quantity > 3"}, s.getter))
	s.call("stop_session", nil)
	p.expectSold(3)
	p.sell(4)
	p.expectRan(2)

	s.call("start_session", args{"attach": args{"pid": p.Pid}})
	s.set(s.at("fee", args{"mode": "B", "condition": "amount == 60"}))
	s.stopAt(p, "net", 5)
	s.startAgent()
	s.call("start_session", args{"command": s.command(), "suspend": false})
	launched := s.awaitProgram()
	s.stopAt(launched, "net", 1)
	hub := jvmtest.HubPID(s.hub)
	if hub == 0 {
		t.Fatal("there is no hub")
	}
	check(t, syscall.Kill(hub, syscall.SIGKILL))
	launched.awaitEnd()
	p.expectSold(5)
	p.sell(6)
	p.expectRan(2)
}

// service traces a program that runs without a debugger, which has to be stopped and restored.
func service(s *scene) {
	t := s.t
	s.ownPort = jvmtest.FreePort(t)
	original := s.run()
	before := original.identity()
	start := args{"launch": args{"command": s.command()}, "targets": []args{s.target("net", "gross")}}
	asked := s.refused("debug_start", start).Expect(t, want{
		"code": "CONFIRMATION_REQUIRED", "pid": original.Pid, "directory": s.workspace, "ports": []int{s.ownPort},
	})
	original.sell(1)

	s.expect("debug_start", merged(start, args{"stopExisting": true, "confirmToken": asked.Text("confirmToken")}), want{"status": "waiting_for_reproduction"})
	original.awaitEnd()
	debugged := s.awaitProgram()
	s.expectLoopbackOnly(debugged)
	debugged.sell(2)
	contains(t, s.expect("debug_control", args{"action": "wait"}, want{"status": "running", "targets.0.passes": 1}).Text("trace"), "net=20", "gross=25")

	receipt := s.expect("debug_finish", args{"outcome": "diagnosed"}, want{"service.restored": true, "service.ports": []int{s.ownPort}, "notRestored": []string{}})
	debugged.awaitEnd()
	restored := s.awaitProgram()
	equal(t, "the restored process", int(restored.Pid), receipt.Int("service.pid"))
	equal(t, "its command, directory and environment", restored.identity(), before)
	s.agent.Close()
	restored.sell(3)
}

func (p *program) identity() string {
	p.t.Helper()
	argv, err := p.CmdlineSlice()
	check(p.t, err)
	dir, err := p.Cwd()
	check(p.t, err)
	env, err := p.Environ()
	check(p.t, err)
	return fmt.Sprintf("%q %s %q", argv, dir, slices.Sorted(slices.Values(env)))
}
