//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// tandem returns the standard output and the exit status.
func tandem(t *testing.T, env []string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.Command(jvmtest.Binary(t), args...)
	cmd.Env = env
	out, err := cmd.Output()
	if !errors.As(err, new(*exec.ExitError)) {
		check(t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func tandemJSON(t *testing.T, env []string, args ...string) mcptest.Reply {
	t.Helper()
	out, _ := tandem(t, env, append(args, "--json")...)
	reply, err := mcptest.Parse(out)
	check(t, err)
	return reply
}

type watcher struct {
	*exec.Cmd
	t      *testing.T
	output *os.File
	lines  *bufio.Reader
}

func watch(t *testing.T, env []string, argv ...string) watcher {
	t.Helper()
	output, theirs, err := os.Pipe()
	check(t, err)
	defer theirs.Close()
	argv = append(argv, jvmtest.Binary(t), "status", "--watch", "--json")
	w := watcher{exec.CommandContext(t.Context(), argv[0], argv[1:]...), t, output, bufio.NewReader(output)}
	w.Env, w.Stdout = env, theirs
	check(t, output.SetReadDeadline(time.Now().Add(jvmtest.Patience)))
	check(t, w.Start())
	t.Cleanup(func() {
		output.Close()
		_ = w.Wait()
	})
	return w
}

func (w watcher) await(part string) {
	w.t.Helper()
	for {
		line, err := w.lines.ReadString('\n')
		if err != nil {
			w.t.Fatalf("no line with %s: %v", part, err)
		}
		if strings.Contains(line, part) {
			return
		}
	}
}

func TestStatusOfASession(t *testing.T) {
	t.Parallel()
	env, fixture := jvmtest.Hub(t), jvmtest.Compile(t, jvmtest.Default(t), "demo")
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	check(t, errors.Join(err, os.MkdirAll(filepath.Join(workspace, ".git", "below"), 0o755)))
	w := watch(t, env)
	w.await(`"hub":null`)

	agent := mcptest.Start(t, mcptest.Options{Env: env, Dir: workspace, Name: "bot\x1b[2J\u009b\n"})
	w.await(fmt.Sprintf(`"pid":%d},"sessions":[]`, jvmtest.HubPID(env)))
	jvm := fixture.Listen(t, true, "shop.Checkout")
	process := func() mcptest.Reply {
		all := tandemJSON(t, env, "processes").List("processes")
		at := slices.IndexFunc(all, func(p mcptest.Reply) bool { return p.Int("pid") == jvm.PID })
		if at < 0 {
			t.Fatalf("no JVM %d in %v", jvm.PID, all)
		}
		return all[at]
	}
	process().Expect(t, mcptest.Want{"runtime": "jvm", "name": "shop.Checkout", "attachable": true, "port": jvm.Port})

	price, start := fixture.Line(t, "PRICE"), fixture.Line(t, "START")
	agent.Must(t, "configure", mcptest.Args{"allowEval": true})
	agent.Must(t, "start_session", mcptest.Args{"attach": mcptest.Args{"port": jvm.Port}, "breakpoints": []mcptest.Args{
		{"class": "shop.Checkout", "line": price, "mode": "B", "captures": []string{"item.name"}},
		{"class": "shop.Checkout", "line": start, "mode": "A", "condition": "Integer.parseInt(basket.get(0).name) > 0"},
		{"class": "shop.Chekout", "line": start, "mode": "A"},
	}})
	w.await(`"state":"stopped"`)
	contains(t, process().Text("reason"), "a debugger is attached")

	status := tandemJSON(t, env, "status", "--workspace", filepath.Join(workspace, ".git", "below"))
	status.Get("sessions.0").Expect(t, mcptest.Want{
		"workspace": workspace, "run": 1, "agentAccess": "full", "startedBy.role": "agent", "clients.0.name": "bot\x1b[2J\u009b\n",
		"breakpoints.0.hits": 1, "breakpoints.0.owner.id": "agent-1", "breakpoints.2.state": "pending", "stops.0.location.line": price,
	})
	if elsewhere := tandemJSON(t, env, "status", "--workspace", t.TempDir()); len(elsewhere.List("sessions")) != 0 || !elsewhere.Has("hub") {
		t.Errorf("another workspace has %v", elsewhere)
	}
	plain, _ := tandem(t, env, "status")
	t.Log("\n" + plain)
	contains(t, plain, `bot\u001b[2J\u009b\n (agent-1)`, fmt.Sprintf("shop.Checkout:%d", price), "the condition failed once\n", "shop.Checkout.total")
	contains(t, agent.Must(t, "session_status", nil).String(), "kettle")
	asJSON, _ := tandem(t, env, "status", "--json")
	if both := plain + asJSON; strings.ContainsAny(both, "\x1b\u009b") || strings.Contains(both, "kettle") {
		t.Errorf("a control character or a value of the program is in %q", both)
	}

	agent.Must(t, "stop_session", nil)
	w.await(`"sessions":[]`)
}

func TestOnlookersKeepNoHubAlive(t *testing.T) {
	t.Parallel()
	env := jvmtest.Hub(t)
	agent := mcptest.Start(t, mcptest.Options{Env: env})
	w := watch(t, env)
	w.await(`"pid"`)
	agent.Close()
	for deadline := time.Now().Add(jvmtest.Patience); tandemJSON(t, env, "status").Has("hub"); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the hub stays")
		}
	}
	w.await(`"hub":null`)

	mcptest.Start(t, mcptest.Options{Env: env})
	w.await(`"pid"`)
	check(t, syscall.Kill(jvmtest.HubPID(env), syscall.SIGKILL))
	w.await(`"hub":null`)
}

func TestWatcherEndsWithItsReader(t *testing.T) {
	t.Parallel()
	w := watch(t, jvmtest.Hub(t))
	w.await(`"hub":null`)
	w.output.Close()
	defer time.AfterFunc(jvmtest.Patience, func() { _ = w.Process.Kill() }).Stop()
	check(t, w.Wait())
}

func TestWatcherEndsWithItsParent(t *testing.T) {
	t.Parallel()
	w := watch(t, jvmtest.Hub(t), "sh", "-c", `"$@"; exit`, "sh")
	w.await(`"hub":null`)
	check(t, w.Process.Kill())
	_, err := io.ReadAll(w.lines)
	check(t, err)
}
