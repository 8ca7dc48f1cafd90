package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/investigate/evidence"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// inquirer is an agent whose workspace is a copy of a fixture's sources, since a run writes its evidence there.
type inquirer struct {
	agent
	workspace string
}

func newInquirer(t *testing.T, fixture string, options mcptest.Options) inquirer {
	t.Helper()
	compiled, workspace := jvmtest.Compile(t, jvmtest.Default(t), fixture), t.TempDir()
	if err := os.CopyFS(workspace, os.DirFS(compiled.Sources)); err != nil {
		t.Fatal(err)
	}
	options.Dir = workspace
	return inquirer{agent{mcptest.Start(t, options), t, compiled}, workspace}
}

func onlyInvestigating(flags ...string) mcptest.Options {
	return mcptest.Options{Flags: append(flags, "--tools", "investigate")}
}

func (s inquirer) lines(from, to string, more with) with {
	s.t.Helper()
	file, first := s.shop.Mark(s.t, from)
	return merged(with{"path": filepath.Base(file), "startLine": first, "endLine": s.line(to)}, more)
}

func (s inquirer) pricing(more with) with { return s.lines("price-first", "price-last", more) }

func (s inquirer) till(scene string, jvmArgs ...string) with {
	return with{
		"mainClass": "Till", "classpath": []string{s.shop.Classes}, "jdkPath": s.shop.JDK.Home,
		"jvmArgs": append(jvmtest.QuickStart(), jvmArgs...), "args": []string{scene},
	}
}

func (s inquirer) control(action string, more with, wanted want) mcptest.Reply {
	s.t.Helper()
	return s.expect("debug_control", merged(with{"action": action}, more), wanted)
}

// fails also checks that the refusal has a next step, and that the agent has the tools which it names.
func (s inquirer) fails(tool string, arguments with, code, part string) mcptest.Reply {
	s.t.Helper()
	refusal := s.refused(tool, arguments, "").Expect(s.t, want{"code": code})
	contains(s.t, refusal.Text("error"), part)
	if refusal.Text("next") == "" || toolSetNamed("investigate").absent.MatchString(refusal.Raw) {
		s.t.Errorf("no next step that can be followed: %s", refusal.Raw)
	}
	return refusal
}

func (s inquirer) saved(reply mcptest.Reply) (*evidence.Run, string) {
	s.t.Helper()
	path := filepath.Join(s.workspace, reply.Text("evidence"))
	run, err := evidence.Open(path)
	text, _ := os.ReadFile(path)
	if err != nil || run.End == nil {
		s.t.Fatalf("the evidence is not complete (%v):\n%s", err, text)
	}
	return run, string(text)
}

func TestARunTellsTheWholeStory(t *testing.T) {
	t.Parallel()
	s := newInquirer(t, "investigate", onlyInvestigating())
	story := s.expect("debug_start", with{"launch": merged(s.till("crash"), with{"redact": false}), "targets": []with{
		s.pricing(nil), s.lines("refund", "refund", nil), s.lines("unused", "unused", nil),
	}}, want{
		"status": "ended", "exitCode": 1, "targets.0.passes": 2, "targets.0.empty": nil,
		"targets.1.empty": "never_reached", "targets.2.empty": "class_never_loaded",
	})
	contains(t, story.Text("trace"), "total -= REBATE", "total=16", "hunter3", `throws IllegalStateException "the drawer is open"`, fmt.Sprint(s.line("thrown"), " throw new"))
	contains(t, story.Text("output"), "sum 23")
	if len(story.Raw) > 3000 {
		t.Errorf("the story has %d bytes: %s", len(story.Raw), story.Raw)
	}
	s.control("wait", with{"cursor": story.Int("cursor")}, want{"trace": nil, "output": nil, "targets.0.empty": "program_gone"})
	s.control("read", nil, want{"trace": story.Text("trace"), "output": story.Text("output")})
	s.control("read", with{"cursor": story.Int("cursor") + 1}, want{"trace": story.Text("trace")}) // as if of an earlier program
	s.fails("debug_start", with{"targets": []with{s.pricing(nil)}}, "RUN_ALREADY_ACTIVE", "run-1")
	s.fails("debug_control", with{"action": "scopes"}, "NOT_READY", "the program is gone")
	s.fails("debug_control", with{"action": "compare"}, "NOT_READY", "no other run")

	// A relaunch that is refused can be tried again.
	comment := with{"path": "Till.java", "startLine": s.line("after-comment") - 1}
	s.fails("debug_control", with{"action": "reinstrument", "targets": []with{comment}}, "INVALID_TARGETS",
		fmt.Sprintf("the nearest lines with code: %d, %d", s.line("after-comment")-2, s.line("after-comment")))
	again := s.control("reinstrument", nil, want{"status": "ended", "targets.0.passes": 2})
	s.control("compare", nil, want{"differs": false, "before": evidence.Name(story.Text("evidence")), "after": evidence.Name(again.Text("evidence"))})
	receipt := s.expect("debug_finish", with{"outcome": "diagnosed"}, want{"program": "had ended", "notRestored": []string{}})
	run, text := s.saved(receipt)
	if run.End.Outcome != "diagnosed" || *run.End.ExitCode != 1 || strings.Contains(text, "hunter3") || !strings.Contains(text, "redacted") {
		t.Errorf("the evidence lacks its end, or has a secret:\n%s", text)
	}
	s.fails("debug_finish", with{"outcome": "diagnosed"}, "NO_ACTIVE_RUN", "no active run")

	fixed := s.call("debug_start", with{"launch": s.till("crash", "-Drebate=1"), "targets": []with{s.pricing(nil)}})
	if strings.Contains(fixed.Raw, "hunter3") {
		t.Errorf("redact outlasted its run: %s", fixed.Raw)
	}
	contains(t, s.control("compare", nil, want{"differs": true}).Text("difference"), "16", "20")
	s.Close()
	run, _ = s.saved(fixed)
	equal(t, "the outcome when the client has left", run.End.Outcome, "abandoned")
}

func TestARunInAProgramThatGoesOn(t *testing.T) {
	t.Parallel()
	s := newInquirer(t, "investigate", mcptest.Options{})
	if err := os.WriteFile(filepath.Join(s.workspace, ".tandem"), nil, 0o600); err != nil { // where its folder would be
		t.Fatal(err)
	}
	jvm := s.shop.Listen(t, false, "Till", "serve")
	jvm.Expect(t, "open")
	sell := func(count, total int) {
		jvm.Send(t, fmt.Sprint(count))
		jvm.Expect(t, fmt.Sprint("total ", total))
	}
	s.attach(jvm.Port)
	own := s.call("set_breakpoint", with{"class": "Till", "method": "refund"}).Text("breakpointId")
	started := s.expect("debug_start", with{"targets": []with{s.pricing(with{"condition": "count > 2", "captures": "total"})}},
		want{"status": "waiting_for_reproduction", "targets.0.empty": "never_reached", "evidence": nil})
	contains(t, started.Text("note"), "no evidence is saved")
	sell(1, 7)
	s.control("wait", with{"timeoutMs": 0}, want{"targets.0.empty": "condition_false"})
	sell(4, 23)
	contains(t, s.control("read", nil, want{"status": "running", "targets.0.passes": 1}).Text("trace"), "total=23")
	contains(t, s.control("stack", nil, nil).Text("threads"), "main: running", "Till.main")

	s.control("reinstrument", with{"targets": []with{s.pricing(with{"stop": true})}}, want{"status": "waiting_for_reproduction"})
	jvm.Send(t, "5")
	s.control("wait", nil, want{"status": "stopped", "stop": fmt.Sprintf("main, in price (Till.java:%d)", s.line("price-first"))})
	s.control("next", nil, want{"status": "stopped"})
	s.control("scopes", nil, want{"variables": []string{"count = 5", "password = <redacted>"}})
	s.control("evaluate", with{"expression": "line", "frameId": 1}, want{"value": `"5"`})
	contains(t, s.control("stack", nil, nil).Text("frames.1"), "#1 Till.main")
	s.expect("debug_finish", with{"outcome": "cancelled"}, want{"program": "left running", "removedTargets": 1, "releasedStops": 1})
	jvm.Expect(t, "total 30")
	equal(t, "the breakpoints that are left", column(s.call("session_status", nil).List("breakpoints"), "breakpointId"), own)

	s.call("debug_start", with{"targets": []with{s.pricing(nil)}})
	s.call("stop_session", nil)
	s.fails("debug_control", with{"action": "status"}, "NO_ACTIVE_RUN", "no active run")
	sell(2, 14)
}

func TestARunIsRefusedBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	s := newInquirer(t, "investigate", onlyInvestigating("--read-only"))
	for name, text := range map[string]string{"a.py": "pass\n", "pom.xml": "<project/>\n"} {
		if err := os.WriteFile(filepath.Join(s.workspace, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	one := func(changes with) with { return with{"targets": []with{s.pricing(changes)}} }
	for _, bad := range []struct {
		given      with
		code, part string
	}{
		{nil, "INVALID_TARGETS", "targets is required"},
		{with{"targets": []with{}}, "INVALID_TARGETS", "give 1 to 5"},
		{with{"targets": slices.Repeat([]with{s.pricing(nil)}, 6)}, "INVALID_TARGETS", "give 1 to 5"},
		{with{"targets": slices.Repeat([]with{s.pricing(nil)}, 2)}, "INVALID_TARGETS", "overlaps"},
		{one(with{"path": "src/Till.java"}), "INVALID_TARGETS", "did you mean Till.java?"},
		{one(with{"path": "Nope.java"}), "INVALID_TARGETS", "there is no file"},
		{one(with{"endLine": 1}), "INVALID_TARGETS", "endLine is not before startLine"},
		{one(with{"endLine": 150}), "INVALID_TARGETS", "there is no line 150"},
		{one(with{"endLine": 1000}), "INVALID_TARGETS", "the limit is 200"},
		{one(with{"condition": "a +"}), "INVALID_TARGETS", `condition "a +"`},
		{one(with{"capture": "a"}), "INVALID_TARGETS", `did you mean "captures"`},
		{one(with{"path": "pom.xml"}), "UNSUPPORTED_TARGET", "not a source file"},
		{merged(one(nil), with{"runtime": "node"}), "UNSUPPORTED_TARGET", "not a source file of the runtime node"},
		{merged(one(nil), with{"runtime": "ruby"}), "RUNTIME_UNAVAILABLE", "give one of auto, jvm"},
		{merged(one(nil), with{"runtime": "frontend"}), "UNSUPPORTED_TARGET", "not a source file of the runtime frontend"},
		{merged(one(nil), with{"reproductionScope": "lan"}), "UNSUPPORTED_ACTION", "need the url"},
		{merged(one(nil), with{"runtime": "backend"}), "NOT_READY", "nothing to debug"},
		{merged(one(nil), with{"launch": s.till("crash")}), "UNSUPPORTED_ACTION", "--read-only"},
		{merged(one(nil), with{"launch": with{"attach": with{}}}), "UNSUPPORTED_ACTION", "either port or pid"},
		{merged(one(nil), with{"launch": with{"session": "s9"}}), "NOT_READY", "there is no session"},
	} {
		s.fails("debug_start", bad.given, bad.code, bad.part)
	}
	s.fails("debug_control", with{"action": "pause"}, "UNSUPPORTED_ACTION", "must be one of status")
	s.fails("debug_control", with{"action": "wait"}, "NO_ACTIVE_RUN", "no active run")
	if _, err := os.Stat(filepath.Join(s.workspace, ".tandem")); err == nil {
		t.Error("a refused run left a folder")
	}
}

func TestOnlyTheInvestigationToolsCanBeOffered(t *testing.T) {
	t.Parallel()
	a := mcptest.Start(t, onlyInvestigating())
	list, err := a.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the tools", fmt.Sprint(each(list.Tools, func(tool *sdk.Tool) string { return tool.Name })), "[debug_control debug_finish debug_start]")
	equal(t, "the number of all tools", len(allTools()), 24)
	listed := string(encode(list))
	if t.Logf("they list in %d bytes", len(listed)); len(listed) > 5000 {
		t.Error("that is more than 5 KB")
	}
	prompt, err := a.Session.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "debug", Arguments: map[string]string{"problem": "totals are negative"}})
	if err != nil {
		t.Fatal(err)
	}
	guidance := a.Session.InitializeResult().Instructions
	contains(t, guidance, "hypothesis", "debug_finish")
	contains(t, string(encode(prompt)), "hypothesis", "totals are negative")
	set := toolSetNamed("investigate")
	equal(t, "a tool that is named and not offered", set.absent.FindString(listed+guidance+string(encode(prompt))), "")

	for text, wanted := range map[string]string{
		"agentAccess is off; ask them to raise it, or call stop_session":  "agentAccess is off; ask them to raise it",
		"already attached; leave s1 first (an agent calls stop_session)":  "already attached; leave s1 first",
		"list_classes has them all. The step failed; call resume; retry":  "The step failed; retry",
		"stop-1 was resumed during a step, so eval and pause are refused": "stop-1 was resumed during a step, so eval and pause are refused",
	} {
		equal(t, "reworded", set.reword(text), wanted)
	}
}
