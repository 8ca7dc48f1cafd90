//go:build all && unix

package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const webToken = "a-token-of-the-test"

func (r *room) webServer(flags ...string) *mcptest.Server {
	r.t.Helper()
	return mcptest.Listen(r.t, mcptest.Options{Env: slices.Concat(r.hub, []string{"TANDEM_MCP_TOKEN=" + webToken}), Dir: r.workspace, Flags: flags})
}

func (r *room) webAgent(server *mcptest.Server, name string) agent {
	r.t.Helper()
	return agent{server.Connect(r.t, mcptest.Options{Name: name}), r.t}
}

// postMessage is a client that keeps no stream open. It returns the session's id, and wants the parts in the answer.
func postMessage(t *testing.T, url, session, method string, params args, parts ...string) string {
	t.Helper()
	body, _ := json.Marshal(args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(string(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + webToken}, "Content-Type": {"application/json"}, "Mcp-Session-Id": {session}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	contains(t, string(answer), append(parts, `"result"`)...)
	lacks(t, string(answer), `"isError":true`)
	return response.Header.Get("Mcp-Session-Id")
}

func greeting() args {
	return args{"protocolVersion": "2025-11-25", "capabilities": args{}, "clientInfo": args{"name": "plain", "version": "1"}}
}

func TestAnAgentOverHTTPLeavesNothingFrozen(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	r.editor = r.newEditor("vim")
	s := r.editorRuns(r.editor)
	server := r.webServer()
	bystander := r.webAgent(server, "bystander")
	equal(t, "the protocol of a client that starts at the newest", bystander.Session.InitializeResult().ProtocolVersion, "2025-11-25")
	point := bystander.set(r.at("priced", capturing("rounded")))
	hold := func(server *mcptest.Server, name string) agent {
		a := r.webAgent(server, name)
		a.set(r.at("net", stopping()))
		s.order(name, 1)
		a.awaitStop()
		s.expectHeld(name)
		return a
	}

	hold(server, "deleted").Close()
	s.expectPriced("deleted", 1)
	equal(t, "what another agent of that server captured", captured(bystander.awaitHit(point, 1)), "15")

	hold(server, "stopped")
	equal(t, "the server's end", server.Stop(), nil)
	s.expectPriced("stopped", 1)

	hold(r.webServer(), "killed").kill()
	s.expectPriced("killed", 1)

	forgetful := r.webServer("--idle-timeout", "2s")
	session := postMessage(t, forgetful.URL, "", "initialize", greeting())
	postMessage(t, forgetful.URL, session, "tools/call", args{"name": "set_breakpoint", "arguments": r.at("net", stopping())})
	s.order("idle", 1)
	postMessage(t, forgetful.URL, session, "tools/call", args{"name": "resume"}, "jvmSuspended")
	s.expectPriced("idle", 1)

	observer := r.webAgent(r.webServer("--read-only"), "observer")
	observer.refused("set_breakpoint", r.at("net", stopping()), "--read-only")
	tools, err := r.webAgent(r.webServer("--tools", "investigate"), "inquirer").Session.ListTools(t.Context(), nil)
	if err != nil || len(tools.Tools) != 3 {
		t.Errorf("--tools investigate lists %v, %v", tools, err)
	}
}

func TestAProgramLaunchedOverHTTPHasNoTokenAndEndsWithItsSession(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--standalone"}} {
		r := emptyRoom(t)
		a := r.webAgent(r.webServer(flags...), "bot")
		s := r.agentRuns(a)
		equal(t, "the token in the program", s.ask("env", "TANDEM_MCP_TOKEN"), "null")
		equal(t, "another variable", s.ask("env", "GORACE"), "atexit_sleep_ms=0")
		equal(t, "there is a hub", jvmtest.HubPID(r.hub) != 0, flags == nil)
		a.Close()
		s.awaitEnded()
	}
}

func TestTheHTTPServerOutlivesItsHub(t *testing.T) {
	t.Parallel()
	r := emptyRoom(t)
	server := r.webServer()
	a := r.webAgent(server, "first")
	a.status()
	equal(t, "killing the hub", syscall.Kill(jvmtest.HubPID(r.hub), syscall.SIGKILL), nil)
	if got, err := a.Call(t.Context(), "session_status", nil); err == nil {
		t.Errorf("a session without a hub answers %s", got)
	}
	r.webAgent(server, "second").status()
}

func TestATokenFileIsUsedAndNotPrinted(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "token")
	equal(t, "writing the token", os.WriteFile(path, []byte(webToken+"\n"), 0o600), nil)
	cmd := exec.CommandContext(t.Context(), jvmtest.Binary(t), "mcp", "--standalone", "--http", "localhost:0", "--token-file", path)
	cmd.Env = []string{"TANDEM_MCP_TOKEN=one-that-the-file-beats"}
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	printed := bufio.NewReader(stdout)
	line, _ := printed.ReadString('\n')
	postMessage(t, strings.TrimSpace(strings.TrimPrefix(line, "URL:")), "", "initialize", greeting())
	equal(t, "interrupting", cmd.Process.Signal(os.Interrupt), nil)
	rest, _ := io.ReadAll(printed)
	equal(t, "what follows the URL", string(rest), "")
	equal(t, "the server's end", cmd.Wait(), nil)
}
