//go:build unix

package hub

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// eachMode runs a test in a hub and in process, where a client must fare alike.
func eachMode(t *testing.T, test func(t *testing.T, w world, mode string)) {
	t.Parallel()
	for _, mode := range []string{"shared", "standalone"} {
		t.Run(mode, func(t *testing.T) { test(t, newWorld(t), mode) })
	}
}

func TestClientsShareAHubInEitherOrder(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"dap", "mcp"}, {"mcp", "dap"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			w := newWorld(t)
			first := w.with("HOME=/one", "TMPDIR=/two", "XDG_RUNTIME_DIR=/three").start(order[0])
			hub := first.servedBy()
			same(t, hub, jvmtest.HubPID(w.env))
			second := w.with("TEST_BUILD=other").start(order[1], "read-only")
			same(t, second.servedBy(), hub)
			same(t, first.ask("who"), order[0]+" /space false plain plain")
			same(t, second.ask("who"), order[1]+" /space true other plain")
			same(t, second.ask("why"), "")

			first.stdin.Close()
			same(t, first.wantExit(0), "eof\n")
			same(t, second.servedBy(), hub)
		})
	}
}

func TestRacingClientsGetOneHub(t *testing.T) {
	w := newWorld(t)
	// Holding the lock lines the clients up behind it.
	unlock, err := lockStart(w.dir)
	check(t, err)
	var clients []*peer
	for range 8 {
		clients = append(clients, w.start("mcp"))
	}
	unlock()
	for _, client := range clients {
		same(t, client.servedBy(), jvmtest.HubPID(w.env))
	}
	same(t, strings.Count(w.takeLog(), "hub started"), 1)
}

func TestProgramsRunInTheirClientsPlace(t *testing.T) {
	w := newWorld(t)
	first := w.with("SECRET=first").start("dap")
	same(t, first.ask("self SECRET"), "/")
	second := w.with("SECRET=second").start("mcp")
	for client, secret := range map[*peer]string{first: "first", second: "second"} {
		same(t, client.ask("client SECRET"), client.cmd.Dir+" "+secret)
		same(t, client.ask("run sh~-c~echo $(pwd -P) $SECRET"), client.cmd.Dir+" "+secret)
	}
}

func TestProgramsRunAndFail(t *testing.T) {
	eachMode(t, func(t *testing.T, w world, mode string) {
		client := w.start("dap", mode)
		contains(t, client.ask("run tandem-no-such-program"), "no such file")
		same(t, client.ask("run sh~-c~echo up; read code; exit $code"), "up")
		same(t, client.ask("finish 42"), "exit 42")
	})
}

func TestProgramOutlivesItsClient(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*peer){
		"left":   func(p *peer) { p.stdin.Close(); p.wantExit(0) },
		"killed": func(p *peer) { p.kill(); p.wantExit(-1) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			starter := w.start("dap")
			same(t, starter.ask("run sh~-c~echo up; read code; exit $code"), "up")
			other := w.start("mcp")
			other.servedBy()
			leave(starter)
			same(t, other.ask("finish 9"), "exit 9")
		})
	}
}

func TestKilledHubEndsTheTreeAndIsReplaced(t *testing.T) {
	w := newWorld(t)
	client := w.start("dap")
	hub, tree := client.servedBy(), client.numbers("run sh~-c~sleep 600 & echo $PPID $$ $!; wait")
	check(t, syscall.Kill(hub, syscall.SIGKILL))
	client.wantExit(1, "the hub ended unexpectedly", logName)
	awaitGone(t, tree...)

	same(t, exists(w.dir.file(socketName)), true)
	same(t, w.start("mcp").servedBy(), jvmtest.HubPID(w.env))
}

func TestKilledStandaloneEndsTheTree(t *testing.T) {
	w := newWorld(t)
	client := w.start("dap", "standalone")
	same(t, client.servedBy(), client.cmd.Process.Pid)
	contains(t, client.ask("why"), "--standalone")
	tree := client.numbers("run sh~-c~sleep 600 & echo $PPID $$ $!; wait")
	client.kill()
	awaitGone(t, tree...)
	same(t, exists(w.dir.file(logName)), false)
}

func TestEndOfInputLeavesTimeToAnswerThenCancels(t *testing.T) {
	eachMode(t, func(t *testing.T, w world, mode string) {
		client := w.start("mcp", mode)
		client.tell("who\nlinger " + filepath.Join(t.TempDir(), "done"))
		client.stdin.Close()
		same(t, client.wantExit(0), "mcp /space false plain plain\nlingering\ncancelled\n")
	})
}

func TestKilledClientCancelsItsHandler(t *testing.T) {
	client, done := newWorld(t).start("mcp"), filepath.Join(t.TempDir(), "done")
	same(t, client.ask("linger "+done), "lingering")
	client.kill()
	eventually(t, "the handler's end", func() bool { return exists(done) })
}

func TestHandlersEndEndsTheClient(t *testing.T) {
	eachMode(t, func(t *testing.T, w world, mode string) {
		flooded := w.start("dap", mode)
		flooded.tell("flood\n" + strings.Repeat("unread\n", 4000))
		same(t, len(flooded.wantExit(0)), floodSize)

		failed := w.start("dap", mode)
		failed.tell("fail for a reason")
		failed.wantExit(1, "for a reason")
	})
}

func TestPanicsSpareTheHub(t *testing.T) {
	w := newWorld(t)
	bystander := w.start("dap")
	hub := bystander.servedBy()
	victim := w.start("mcp")
	victim.tell("crash")
	victim.wantExit(1, "internal error")
	same(t, bystander.ask("run sh~-c~echo boom >&2; echo up; read code"), "up")
	same(t, bystander.ask("finish"), "exit 0")
	same(t, bystander.servedBy(), hub)
	contains(t, w.takeLog(), "panic: on purpose", "panic: in a writer")
}

func TestSIGTERMCancelsHandlersAndWaitsABoundedTime(t *testing.T) {
	w := newWorld(t)
	done := filepath.Join(t.TempDir(), "done")
	working, reading, stuck := w.start("mcp"), w.start("dap"), w.start("dap")
	hub := reading.servedBy()
	same(t, working.ask("linger "+done), "lingering")
	same(t, stuck.ask("hang"), "hanging")
	check(t, syscall.Kill(hub, syscall.SIGTERM))
	same(t, working.wantExit(1, "told to stop"), "cancelled\n")
	same(t, reading.wantExit(1, "told to stop"), "eof\n")
	stuck.wantExit(1, "told to stop")
	awaitGone(t, hub)
	same(t, exists(done), true)
}

func TestIdleHubExitsAndEndsItsPrograms(t *testing.T) {
	w := newWorld(t)
	client := w.start("dap")
	hub, tree := client.servedBy(), client.numbers("run sh~-c~echo $PPID $$; exec sleep 600")
	client.stdin.Close()
	client.wantExit(0)
	awaitGone(t, append(tree, hub)...)
	same(t, exists(w.dir.file(socketName)), false)
}

func TestClientOfAnEndingHubGetsANewOne(t *testing.T) {
	w := newWorld(t)
	listener, stopListening, err := w.dir.listen()
	check(t, err)
	client := w.start("mcp")
	conn, err := listener.Accept()
	check(t, err)
	stopListening()
	conn.Close()
	same(t, client.servedBy(), jvmtest.HubPID(w.env))
}

func TestHubRefusesBadHellos(t *testing.T) {
	w := newWorld(t)
	client := w.start("dap")
	hub := client.servedBy()
	ours := fmt.Sprintf(`{"tandem":%d,`, helloVersion)
	for line, want := range map[string][]string{
		`{"tandem":99,"build":"future","protocol":[]}`: {"future (hello version 99)", fmt.Sprintf("plain (hello version %d)", helloVersion)},
		"Content-Length: 2":                            {"expected a hello line"},
		strings.Repeat("x", 2*maxHello):                {"too long"},
		ours + `"protocol":"ftp"}`:                     {"unknown protocol"},
		ours + `"protocol":"dap","workspace":"here"}`:  {"absolute"},
		ours + `"ticket":"stale"}`:                     {"not waiting"},
	} {
		l, err := w.dir.dial()
		check(t, err)
		fmt.Fprintln(l, line)
		var a answer
		check(t, l.receive(&a))
		contains(t, a.Error, want...)
		l.Close()
	}
	same(t, client.servedBy(), hub)
}

func TestClientReportsAHubOfAnotherVersion(t *testing.T) {
	w := newWorld(t)
	listener, stopListening, err := w.dir.listen()
	check(t, err)
	defer stopListening()
	client := w.start("mcp")
	conn, err := listener.Accept()
	check(t, err)
	defer conn.Close()
	fmt.Fprintln(conn, `{"tandem":99,"build":"future","error":{"in":"a new shape"}}`)
	client.wantExit(1, "future (hello version 99)", fmt.Sprintf("plain (hello version %d)", helloVersion), "--standalone")
}

func TestUnsafeDirectoryIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	check(t, os.Chmod(string(w.dir), 0o750))
	client := w.start("mcp")
	same(t, client.servedBy(), client.cmd.Process.Pid)
	contains(t, client.ask("why"), string(w.dir), "chmod 700")
	client.stdin.Close()
	client.wantExit(0, "not shared")
	files, err := os.ReadDir(string(w.dir))
	check(t, err)
	same(t, len(files), 0)
}

func TestLongRuntimeDirectory(t *testing.T) {
	w := newWorld(t)
	w = w.with(dirVariable + "=" + w.dir.file(strings.Repeat("long", 40)))
	first := w.start("dap")
	hub := first.servedBy()
	same(t, first.ask("why"), "")
	same(t, w.start("mcp").servedBy(), hub)
	same(t, first.ask("run echo~up"), "up")
	check(t, syscall.Kill(hub, syscall.SIGTERM))
	awaitGone(t, hub)
}

func TestLogLevel(t *testing.T) {
	t.Parallel()
	for setting, logged := range map[string]bool{"TANDEM_LOG=debug": true, "JDB_MCP_LOG=DEBUG": true, "TANDEM_LOG=loud": false} {
		t.Run(setting, func(t *testing.T) {
			w := newWorld(t)
			same(t, w.with(setting).start("dap").ask("log a detail"), "logged")
			same(t, strings.Contains(w.takeLog(), "a detail"), logged)
		})
	}
}
