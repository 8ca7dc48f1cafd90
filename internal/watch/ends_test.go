//go:build unix && all

package watch

import (
	"fmt"
	"os"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
)

func TestNoHitsSaysWhy(test *testing.T) {
	t := newTerminal(test)
	stdout, stderr := t.run(t.watch("n --json --condition n<0 -- TILL 5 0"), 0)
	t.matches(stdout, `^\{"event":"end","reason":"program_ended","hits":0,"dropped":0,"exitCode":0,"whyNoHits":"reached 5 times`)
	t.matches(stderr, `no hits: reached 5 times; the condition was false each time`)
}

func TestTheCodeOfACommandThatFailsAtOnceIsPassedOn(test *testing.T) {
	t := newTerminal(test)
	cmd := t.watch("n --")
	cmd.Args = append(cmd.Args, "sh", "-c", "echo broken; exit 4")
	_, stderr := t.run(cmd, 4)
	t.matches(stderr, "broken")
	_, stderr = t.run(t.watch("n -- true"), 1)
	t.matches(stderr, "exited with code 0 and started nothing")
}

func TestCtrlCAndAClosedPipeEndALaunchedProgram(test *testing.T) {
	t := newTerminal(test)
	for _, end := range []func(running){
		func(r running) { _ = r.cmd.Process.Signal(os.Interrupt) },
		func(r running) { r.pipe.Close() },
	} {
		r := t.start("n -- TILL")
		t.await(r.stderr, "open")
		program := descendant(&process.Process{Pid: int32(r.cmd.Process.Pid)}, "java")
		if program == nil {
			t.Fatal("the watch has started no java")
		}
		end(r)
		t.ends(r, "ended the program", interrupted)
		if alive, _ := program.IsRunning(); alive {
			t.Errorf("process %d is still there", program.Pid)
		}
	}
}

// tunnelled watches a program through a proxy.
func (t terminal) tunnelled(words string) (running, *jdwpproxy.Proxy) {
	jvm := t.till.Listen(t, false, "till.Till")
	jvm.Expect(t, "open")
	proxy, err := jdwpproxy.Start(jvm.Port, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	return t.start(fmt.Sprint(words, " --attach 127.0.0.1:", proxy.Port())), proxy
}

func TestACutConnectionIsNotCalledTheProgramsEnd(test *testing.T) {
	t := newTerminal(test)
	r, proxy := t.tunnelled("n --json")
	proxy.Cut()
	t.await(r.stdout, `"reason":"connection_lost"`)
	t.ends(r, "the program may still be running", 1)
}

func TestASilentProgramIsNotSaidToRunOn(test *testing.T) {
	t := newTerminal(test)
	r, proxy := t.tunnelled("n")
	proxy.BlackHole()
	t.await(r.stderr, "half-open")
	_ = r.cmd.Process.Signal(os.Interrupt)
	t.ends(r, "can stay suspended", interrupted)
}

func descendant(of *process.Process, wanted string) *process.Process {
	if name, _ := of.Name(); name == wanted {
		return of
	}
	children, _ := of.Children()
	for _, child := range children {
		if found := descendant(child, wanted); found != nil {
			return found
		}
	}
	return nil
}
