//go:build all && unix

package e2e

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const canary = "yellow-bird"

// unrulyRoom logs all that it can, and has the canary in its environment.
func unrulyRoom(t *testing.T) *room {
	t.Parallel()
	r := emptyRoom(t)
	r.fixture = jvmtest.Compile(t, jvmtest.Default(t), "security")
	r.hub = append(r.hub, "TANDEM_LOG=trace", "CANARY="+canary)
	return r
}

// run runs a command of Tandem's to its end, whatever its exit code.
func (r *room) run(arguments ...string) (stdout, stderr string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), jvmtest.Patience)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, jvmtest.Binary(r.t), arguments...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.workspace, slices.Concat(os.Environ(), r.hub), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		r.t.Fatalf("tandem %q: %v\n%s", arguments, err, &errs)
	}
	return out.String(), errs.String()
}

func (r *room) unrulyCommand(arguments ...string) []string {
	return slices.Concat([]string{r.fixture.JDK.Tool("java")}, jvmtest.QuickStart(), []string{"-cp", r.fixture.Classes, "Unruly"}, arguments)
}

// inert wants text to hold the parts, which shows that the program's text got there, and nothing that a terminal obeys.
func inert(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	contains(t, text, parts...)
	if at := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }); at >= 0 {
		t.Errorf("%s has a control character in %q", what, text[max(0, at-80):min(len(text), at+20)])
	}
}

func (r *room) expectDiscreetLog() {
	r.t.Helper()
	log, err := os.ReadFile(filepath.Join(strings.TrimPrefix(r.hub[0], "TANDEM_RUNTIME_DIR="), "hub.log"))
	equal(r.t, "reading the log", err, nil)
	inert(r.t, "the log", string(log), "client left")
	lacks(r.t, string(log), canary)
}

func TestWatchPrintsNoCommandsAndLogsNoValues(t *testing.T) {
	r := unrulyRoom(t)
	file, line := r.fixture.Mark(t, "visit")
	watch := func(more ...string) (string, string) {
		return r.run(slices.Concat([]string{"watch", fmt.Sprint(file, ":", line), "text", "kept", "guest", "failure", "fail(text)"}, more)...)
	}
	hits, notes := watch(append([]string{"--"}, r.unrulyCommand()...)...)
	inert(t, "the table", hits, `thread\u001b`, `value\u001b`, `Guest\u001bc\u009b`, `message\u001b`, canary+"-captured", "--allow-eval")
	inert(t, "the notes", notes, `output\u001b`, `uncaught\u001b`)

	// In process the log is on standard error.
	shared := r.hub
	r.hub = append(slices.Clone(shared), "TANDEM_RUNTIME_DIR="+os.DevNull)
	hits, notes = watch(append([]string{"--json", "--allow-eval", "--condition", `kept != null`, "--"}, r.unrulyCommand()...)...)
	inert(t, "the JSON", hits, `IllegalArgumentException: value`, canary+"-captured")
	inert(t, "the notes", notes, "level=warning")
	lacks(t, notes, canary)
	r.hub = shared

	// A failed start quotes the command's output to the client, and to nobody else.
	_, notes = watch("--", "sh", "-c", `printf '\033c%s' "$CANARY"`)
	inert(t, "the error", notes, `\u001bc`+canary)
	r.expectDiscreetLog()
}

// verbatim returns a tool's answer as a client would print it.
func (a agent) verbatim(tool string) string {
	a.t.Helper()
	result, err := a.Session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool})
	if err != nil {
		a.t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text
}

// texts collects the strings of a JSON value that an editor shows. The others are handles that it only sends back.
func texts(value any, key string) (all string) {
	switch value := value.(type) {
	case string:
		if !slices.Contains([]string{"evaluateName", "path", "dataId"}, key) {
			return key + "=" + value + "\n"
		}
	case []any:
		for _, item := range value {
			all += texts(item, key)
		}
	case map[string]any:
		for key, item := range value {
			all += texts(item, key)
		}
	}
	return all
}

func TestEditorsAgentsAndStatusShowNoCommandsAndLogNoValues(t *testing.T) {
	r := unrulyRoom(t)
	e, a := r.newEditor("vim"), r.newAgent("bot")
	file, line := r.fixture.Mark(t, "visit")
	e.Launch(merged(daptest.LaunchAttributes(r.fixture, "Unruly"), args{"env": args{"OTHER": canary}}))
	e.request("setBreakpoints", args{"source": args{"path": file}, "breakpoints": []args{
		r.logpoint("first", "{text} {kept} {guest} {fail(kept)}"), r.dot("visit"),
	}})
	e.request("setExceptionBreakpoints", args{"filters": []string{"uncaught"}})
	a.set(r.at("visit", capturing("text", "kept", "guest"), args{"stack": 3}))
	a.set(r.at("visit", args{"condition": "Integer.parseInt(kept) > 0"}))
	e.ConfigurationDone()
	stop := e.AwaitStop()
	e.request("threads", nil)
	for _, frame := range e.StackTrace(stop.ThreadId) {
		for _, local := range e.Locals(frame.Id) {
			if local.Name == "guest" || local.Name == "this" || local.Name == "failure" {
				e.Variables(local.VariablesReference)
			}
		}
	}
	e.refused("evaluate", args{"frameId": stop.Frame.Id, "expression": "fail(text + kept)", "context": "repl"}, canary)
	e.request("evaluate", args{"frameId": stop.Frame.Id, "expression": "guest", "context": "repl"})
	e.request("completions", args{"frameId": stop.Frame.Id, "text": "this", "column": 1})

	inert(t, "list_hits", a.verbatim("list_hits"), `Guest\u001bc\u009b`, canary+"-captured")
	inert(t, "get_output", a.verbatim("get_output"), `\u009b`)
	for _, command := range [][]string{{"status"}, {"status", "--json"}} {
		printed, _ := r.run(command...)
		inert(t, "the status", printed, `thread\u001b`, fmt.Sprint(line))
		lacks(t, printed, canary)
	}
	e.Move("continue", stop.ThreadId)
	e.request("exceptionInfo", args{"threadId": e.AwaitStop().ThreadId})
	e.Move("continue", stop.ThreadId)
	e.Await("terminated", nil)

	var shown string
	for _, m := range e.Client.Received() {
		var body any
		if !strings.HasPrefix(m.Event, "tandem/") && json.Unmarshal(m.Body, &body) == nil { // those are data, which the plugins spell out
			shown += m.Text + texts(body, "")
		}
	}
	inert(t, "what the editor shows", shown, `output\u001b`, `thread\u001b`, `method\u001bc`, `field\u001bc`, `local\u001bc`, `uncaught\u001b`)
	a.Close()
	r.expectDiscreetLog()
}

func TestEvidenceAndErrorsPrintNoCommands(t *testing.T) {
	r := unrulyRoom(t)
	a := r.newAgent("bot")
	file, line := r.fixture.Mark(t, "first")
	a.call("debug_start", args{
		"launch": launchArgs(r.fixture, "Unruly"), "targets": []args{{"path": file, "startLine": line - 2, "endLine": line + 1}},
	})
	eventually(t, "the run ends", func() bool { return a.call("debug_control", args{"action": "wait"}).Text("status") == "ended" })
	a.call("debug_finish", args{"outcome": "diagnosed"})
	story, _ := r.run("evidence", "show")
	inert(t, "the evidence", story, `value\u001b`, `Guest\u001b`, canary+"-captured", "uncaught")
	_ = filepath.WalkDir(filepath.Join(r.workspace, ".tandem"), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to other users (%v)", path, err)
		}
		return nil
	})

	_, complaint := r.run("evidence", "list", "--workspace", "odd\x1b[2J")
	inert(t, "an error", complaint, "odd")
	a.Close()
	r.expectDiscreetLog()
}

func TestProcessesAndDoctorPrintNoCommands(t *testing.T) {
	t.Parallel()
	r, s := emptyRoom(t), newShop(t)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	manifest := fstest.MapFS{"META-INF/MANIFEST.MF": {Data: []byte("Main-Class: shop.Shop\n")}}
	jar := filepath.Join(r.workspace, "Odd\x1b[2J.jar")
	if err := errors.Join(archive.AddFS(manifest), archive.AddFS(os.DirFS(r.fixture.Classes)), archive.Close(), os.WriteFile(jar, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), r.fixture.JDK.Tool("java"), append(jvmtest.QuickStart(), "-jar", jar, s.port())...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	s.awaitOpen()
	for _, command := range [][]string{{"processes"}, {"processes", "--json"}} {
		printed, _ := r.run(command...)
		inert(t, "the processes", printed, `Odd\u001b`)
	}
	r.hub = append(r.hub, "JAVA_HOME="+jar)
	printed, _ := r.run("doctor")
	inert(t, "the doctor's report", printed, `Odd\u001b`)
}

// The terminal's path is tested in launching, and the output of `tandem setup` in internal/setup.
func TestArgumentsPassThroughNoShell(t *testing.T) {
	r := unrulyRoom(t)
	odd := []string{"$(touch mark)", "`touch mark`", "; touch mark", "$HOME ~ * ", `it's "so" \`, "a | b > mark", "%PATH%", ""}
	var wanted string
	for _, argument := range odd {
		wanted += "argument <" + argument + ">\n"
	}
	dir := filepath.Join(r.workspace, "$(touch mark); 'x")
	equal(t, "making a folder", os.Mkdir(dir, 0o700), nil)
	a := startAgent(t, mcptest.Options{Env: r.hub, Dir: dir})
	for _, launch := range []args{launchArgs(r.fixture, "Unruly", odd...), {"command": r.unrulyCommand(odd...)}} {
		a.call("start_session", merged(launch, args{"suspend": false}))
		a.awaitPrinted(wanted)
		a.call("stop_session", nil)
	}
	// Stand-ins, since only they can tell what a build tool was given.
	for tool, added := range map[string]string{"mvn": "<-Dmaven.surefire.debug=-agentlib", "gradlew": "<-Ptandem.agent=-agentlib"} {
		script := "#!/bin/sh\nprintf 'argument <%s>\\n' \"$@\"; echo done; read line\n"
		equal(t, "writing "+tool, os.WriteFile(filepath.Join(dir, tool), []byte(script), 0o700), nil)
		a.call("start_session", args{"command": append([]string{filepath.Join(dir, tool), "test"}, odd...), "suspend": false})
		a.awaitPrinted("done")
		contains(t, a.printed("stdout"), wanted, added)
		a.call("stop_session", nil)
	}
	for _, place := range []string{dir, r.workspace} {
		if _, err := os.Stat(filepath.Join(place, "mark")); err == nil {
			t.Errorf("a shell ran an argument in %s", place)
		}
	}
}
