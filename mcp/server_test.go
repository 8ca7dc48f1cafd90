package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
	"github.com/tandem-debug/tandem/internal/session"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"script","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// script pipes lines through the binary, and returns the answers by their id. Those without one share "".
func script(t *testing.T, lines ...string) map[string][]mcptest.Reply {
	t.Helper()
	cmd := exec.Command(jvmtest.Binary(t), "mcp")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), jvmtest.Hub(t)...)
	cmd.Stdin = strings.NewReader(handshake + strings.Join(lines, "\n"))
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v after %s", err, out)
	}
	answers := map[string][]mcptest.Reply{}
	for line := range strings.Lines(string(out)) {
		answer, err := mcptest.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		answers[answer.Text("id")] = append(answers[answer.Text("id")], answer)
	}
	return answers
}

func TestTheWire(t *testing.T) {
	answers := script(t,
		`this is not JSON`, `[1]`, `"`+strings.Repeat("x", maxMessageBytes)+`"`, ``,
		`{"jsonrpc":"2.0","id":"list","method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":"shape","method":"tools/call","params":{"name":"resume","arguments":[1]}}`,
		`{"jsonrpc":"2.0","id":"status","method":"tools/call","params":{"name":"session_status"}}`,
	)
	equal(t, "codes for bad lines", column(answers[""], "error.code"), "-32700 -32600 -32600")
	for _, id := range []string{"hello", "list", "shape", "status"} {
		if len(answers[id]) != 1 {
			t.Fatalf("%s has the answers %v", id, answers[id])
		}
	}
	answers["hello"][0].Expect(t, want{"result.protocolVersion": "2024-11-05", "result.serverInfo.name": "tandem", "result.instructions": instructions})
	answers["shape"][0].Expect(t, want{"result.isError": true, "result.content.0.text": `{"error":"the arguments must be a JSON object"}`})
	answers["status"][0].Expect(t, want{"result.isError": false, "result.content.0.type": "text", "result.structuredContent": nil})

	const listBytes = 20_000
	list := answers["list"][0]
	if t.Logf("the tool list has %d bytes", len(list.Raw)); len(list.Raw) > listBytes {
		t.Errorf("that is more than %d", listBytes)
	}
	named := func(annotation, value string) string {
		return column(slices.DeleteFunc(list.List("result.tools"), func(tool mcptest.Reply) bool { return tool.Text("annotations."+annotation) != value }), "name")
	}
	equal(t, "read-only tools", named("readOnlyHint", "true"),
		"explore get_frames get_output get_threads get_variables list_classes list_debuggable_jvms list_hits resolve_class session_status")
	equal(t, "destructive tools", named("destructiveHint", "true"), "debug_control debug_finish debug_start eval reload_classes remove_breakpoint start_session stop_session")
}

func TestBadArguments(t *testing.T) {
	a := newAgent(t, mcptest.Options{})
	for _, bad := range []struct {
		tool  string
		given with
		error string
	}{
		{"set_breakpoint", with{"capture": "a"}, `unknown argument "capture"; did you mean "captures"?`},
		{"configure", with{"max_depth": 2}, `unknown argument "max_depth"; did you mean "maxDepth"?`},
		{"resume", with{"zzz": 2}, `unknown argument "zzz"; the known ones are: wait, `},
		{"set_breakpoint", with{"mode": "C"}, `mode must be one of A, B, not "C"`},
		{"set_breakpoint", with{"line": 1.5}, `line must be an integer, not 1.5`},
		{"set_breakpoint", with{"line": "1e30"}, `line must be an integer`},
		{"set_breakpoint", with{"max_load": 0}, `max_load must be a number above 0, up to 1`},
		{"set_breakpoint", with{"expires_sec": -1}, `expires_sec must be an integer from 0`},
		{"configure", with{"stepFilters": "java.*"}, `stepFilters must be true, false or a list of strings`},
		{"set_breakpoint", with{"hold": 1}, `hold must be true or false`},
		{"set_breakpoint", with{"captures": []any{with{}}}, `captures must be a list of strings`},
		{"start_session", with{"args": "a b"}, `args must be a list of strings`},
		{"start_session", with{"env": with{"A": []any{}}}, `env must be an object of strings`},
		{"start_session", with{"attach": with{"prot": 1}}, `attach: unknown argument "prot"`},
		{"start_session", with{"breakpoints": []with{{"exception_class": "E", "line": 1}}}, `breakpoints: item 0: unknown argument "line"`},
		{"start_session", with{"attach": with{}}, `failed to start target/attach: attach needs either port or pid`},
		{"start_session", with{"jar": "a.jar", "session": "auto"}, `failed to start target/attach: give exactly one of`},
		{"start_session", with{"jar": "a.jar", "stepBudget": -1}, `a budget cannot be negative`},
		{"list_hits", with{"id": "bp-1", "breakpoint_id": "bp-2"}, `breakpoint_id is given under two names`},
		{"explore", with{"expr": nil}, `expr is required`},
		{"resolve_class", nil, `pattern is required`},
		{"list_hits", nil, `not attached`},
		{"stop_session", nil, `not attached`},
	} {
		a.refused(bad.tool, bad.given, bad.error)
	}
}

// wire is a client that writes its own lines, so that a test decides their order and when they end.
type wire struct {
	t       *testing.T
	cmd     *exec.Cmd
	in      io.WriteCloser
	answers *bufio.Scanner
}

func openWire(t *testing.T) wire {
	t.Helper()
	binary := jvmtest.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	cmd := exec.CommandContext(ctx, binary, "mcp")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), jvmtest.Hub(t)...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait()
	})
	if _, err := io.WriteString(in, handshake); err != nil {
		t.Fatal(err)
	}
	return wire{t, cmd, in, bufio.NewScanner(out)}
}

func (w wire) send(message with) {
	w.t.Helper()
	if _, err := fmt.Fprintf(w.in, "%s\n", encode(merged(message, with{"jsonrpc": "2.0"}))); err != nil {
		w.t.Fatal(err)
	}
}

// begin uses the tool's name as the id and the progress token.
func (w wire) begin(tool string, arguments with) {
	w.t.Helper()
	w.send(with{"id": tool, "method": "tools/call", "params": with{"name": tool, "arguments": arguments, "_meta": with{"progressToken": tool}}})
}

// await skips to the message that has a value at a path.
func (w wire) await(path, value string) mcptest.Reply {
	w.t.Helper()
	for w.answers.Scan() {
		if message, _ := mcptest.Parse(w.answers.Text()); message.Text(path) == value {
			return message
		}
	}
	w.t.Fatalf("no message came whose %s is %s", path, value)
	return mcptest.Reply{}
}

func (w wire) call(tool string, arguments with) mcptest.Reply {
	w.t.Helper()
	w.begin(tool, arguments)
	reply, _ := mcptest.Parse(w.await("id", tool).Text("result.content.0.text"))
	return reply.Expect(w.t, want{"error": nil})
}

func TestAWaitSendsProgressBlocksNothingAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	w, shop := openWire(t), jvmtest.Compile(t, jvmtest.Default(t), "agent")
	jvm := shop.Listen(t, false, shopClass, "serve")
	w.call("start_session", with{
		"attach": with{"host": "127.0.0.1", "port": jvm.Port}, "modeBTimeoutSec": 3600,
		"breakpoints": []with{{"class": shopClass, "method": "tax", "mode": "B"}},
	})
	w.begin("resume", nil)
	w.await("params.progressToken", "resume").Expect(t, want{"method": "notifications/progress", "params.progress": 1})
	w.call("session_status", nil).Expect(t, want{"suspended": false})
	w.send(with{"method": "notifications/cancelled", "params": with{"requestId": "resume"}})
	w.begin("list_hits", with{"wait_ms": 3_600_000})
	w.await("params.progressToken", "list_hits")
	jvm.Send(t, "1")
	contains(t, w.await("id", "list_hits").Text("result.content.0.text"), `"mode":"B"`)

	// Had the first wait gone on, it would have taken the stop, and this resume would release it.
	w.call("resume", nil).Expect(t, want{"status": "hit"})
	if err := w.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	jvm.Expect(t, "total 11")
}

func TestTheEndOfInputEndsAWaitAndTheProgram(t *testing.T) {
	w, shop := openWire(t), jvmtest.Compile(t, jvmtest.Default(t), "agent")
	pid := w.call("start_session", with{
		"mainClass": shopClass, "classpath": []string{shop.Classes}, "jdkPath": shop.JDK.Home, "args": []string{"sleep"}, "suspend": false,
	}).Int("pid")
	w.begin("list_hits", with{"wait_ms": 3_600_000})
	w.in.Close()
	w.await("id", "list_hits").Expect(t, want{"result.isError": true})
	if err := w.cmd.Wait(); err != nil {
		t.Error(err)
	}
	if alive, _ := process.PidExists(int32(pid)); alive {
		t.Errorf("the program (pid %d) is still there", pid)
	}
}

func TestAPanicEndsOneCall(t *testing.T) {
	log := logrus.New()
	log.Out = io.Discard
	// Without a back end, whatever needs one panics.
	client := session.NewRegistry(log).Connect(session.Identity{Role: session.Agent})
	defer client.Close()
	requests, toServer := io.Pipe()
	answers, toClient := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() {
		defer toClient.Close()
		served <- Serve(ctx, struct {
			io.ReadCloser
			io.Writer
		}{requests, toClient}, client, log)
	}()
	connected, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer connected.Close()
	a := agent{Client: &mcptest.Client{Session: connected}, t: t}
	a.refused("start_session", with{"command": []string{"true"}}, "an internal error ended this call")
	a.expect("session_status", nil, want{"attached": false})

	cancel()
	if err := <-served; err != nil {
		t.Errorf("Serve: %v", err)
	}
}
