package mcp

import (
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func TestModeB(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		a := newAgent(t, mcptest.Options{})
		a.shop = jvmtest.Compile(t, jdk, "agent")
		a.launch("orders", nil)
		for tool, given := range map[string]with{"get_frames": nil, "get_variables": nil, "step": nil, "explore": {"expr": "count"}} {
			a.refused(tool, given, "not suspended; ")
		}
		a.refused("eval", with{"code": "count"}, "eval is disabled. ")

		a.expect("set_breakpoint", a.at("price", with{"mode": "b", "captures": []string{"total"}}), want{"mode": "B", "jvmSuspended": false})
		a.expect("resume", nil, want{
			"status": "hit", "mode": "B", "breakpointId": "bp-1", "stopId": "stop-1", "jvmSuspended": true, "heldBy": nil,
			"hit.hitId": 1, "hit.mode": "B", "hit.line": a.line("price"), "hit.captures.0.value.value": 10,
			"exploreBudgetRemaining": 5, "evalBudgetRemaining": 2, "stepBudgetRemaining": 5,
		})
		a.expect("session_status", nil, want{
			"suspended": true, "state": "stopped", "stepBudgetRemaining": 5, "stops.0.stopId": "stop-1", "stops.0.thread": "main", "stops.0.reason": "breakpoint",
		})
		a.expect("get_frames", nil, want{"count": 2, "total": nil, "frames.1": with{
			"index": 1, "className": shopClass, "method": "main", "line": a.line("call"), "sourceFile": "Shop.java", "path": "agent/Shop.java",
		}})
		a.expect("get_frames", with{"max_frames": 1, "stop_id": "stop-1"}, want{"count": 1, "total": 2})
		a.refused("get_frames", with{"stop_id": "stop-7"}, `there is no stop "stop-7"`)

		variables := a.expect("get_variables", with{"expand_paths": []string{"this.sold"}}, want{
			"frameIndex": 0, "variables.0.type": "agent.Shop$Order", "variables.0.value.fields.customer.fields.visits.value": 0,
			"expanded.0.expr": "this.sold", "expanded.0.result.status": "ok", "expanded.0.result.value.value": 0,
		})
		equal(t, "variables", column(variables.List("variables"), "name"), "order count total")
		contains(t, column(a.call("get_variables", with{"frame_index": 1}).List("variables"), "name"), "shop")
		a.refused("get_variables", with{"frame_index": 9}, "get_variables failed: ")
		a.expect("explore", with{"expr": "args[0]", "frame_index": 1},
			want{"status": "ok", "result.value.elements.0.value": "orders", "exploreBudgetRemaining": 4})

		a.refused("step", with{"kind": "up"}, "step kind must be ")
		a.expect("step", with{"kind": "into"}, want{
			"status": "stepped", "kind": "into", "className": shopClass, "method": "tax", "line": a.line("tax"), "sourceFile": "Shop.java", "stepBudgetRemaining": 4,
		})
		a.expect("step", with{"kind": "out"}, want{"method": "price", "line": a.line("price")})
		a.expect("step", nil, want{"kind": "over", "line": a.line("taxed"), "stepBudgetRemaining": 2})
		a.refused("explore", with{"expr": "total", "stop_id": "stop-1"}, "stop-1 was already resumed by ")

		a.call("set_exception_breakpoint", with{"exception_class": "agent.Shop$Refusal", "mode": "B", "captures": []string{"code"}})
		a.expect("resume", nil, want{"status": "resumed", "thread": "main", "resumed": true})
		a.expect("resume", nil, want{"status": "hit", "breakpointId": "bp-2", "exception": "agent.Shop$Refusal", "hit.hitId": 13, "stepBudgetRemaining": 5})
		equal(t, "modes", column(a.call("list_hits", with{"to_hit": 2, "id": "bp-1"}).List("hits"), "mode"), "B A")

		a.call("set_breakpoint", a.at("exit", with{"mode": "B"}))
		a.expect("resume", with{"wait": true}, want{"status": "hit", "hit.line": a.line("exit")})
		a.expect("step", nil, want{"status": "exited", "exitCode": 3})
	})
}

func TestBudgetsLevelsAndTheWarning(t *testing.T) {
	a := newAgent(t, mcptest.Options{})
	a.launch("orders", with{"exploreBudget": 2, "stepBudget": 1, "evalBudget": 1, "breakpoints": []with{a.at("price", with{"mode": "B"})}})
	a.call("resume", nil)
	greeting, visit := with{"expr": "order.customer.getGreeting()"}, with{"code": "order.customer.visit()"}

	a.expect("explore", greeting, want{"result.value.value": "hello <ann> & co", "exploreBudgetRemaining": 1})
	a.expect("explore", with{"expr": "order.customer.visit()"}, want{"status": "ok", "result.status": "not_found", "exploreBudgetRemaining": 0})
	a.refused("explore", greeting, "explore budget exhausted ")
	a.expect("step", nil, want{"stepBudgetRemaining": 0})
	a.refused("step", nil, "step budget exhausted (1 per suspend).")

	a.expect("configure", with{"allowEval": true, "safeMode": true, "exploreBudget": 9}, want{
		"status": "configured", "allowEval": true, "budgets": with{"explore": 9, "eval": 1, "step": 1, "modeBTimeoutSec": 60},
		"warning": "limits raised above default (exploreBudget=9, allowEval=true, safeMode=true)",
	})
	a.refused("eval", visit, "eval is disabled. ")
	a.expect("explore", greeting, want{"result.status": "not_found", "exploreBudgetRemaining": 6})
	a.refused("configure", with{"safeMode": false, "maxDepth": -1}, "maxDepth is -1")
	a.expect("configure", with{"safeMode": false, "exploreBudget": 5}, want{"warning": nil})
	a.expect("session_status", nil, want{"debugActions": 7})

	eighth := a.expect("eval", visit, want{"status": "ok", "result.value.value": 1, "evalBudgetRemaining": 0})
	contains(t, eighth.Text("warning"), "Debug-action count this session: 8.")
	a.refused("eval", visit, "eval budget exhausted ")
	a.expect("get_variables", with{"expand_paths": "order.customer.visits"}, want{"expanded.0.result.value.value": 1, "warning": nil})
	if warning := a.call("configure", with{"maxDepth": 9}).Text("warning"); !strings.HasPrefix(warning, "Debug-action count this session: 9.") {
		t.Errorf("configure warns %q", warning)
	}

	a.call("stop_session", nil)
	a.expect("session_status", nil, want{"allowEval": false, "budgets.eval": 2})
}

func TestVariablesWithoutDebugInfo(t *testing.T) {
	a := newAgent(t, mcptest.Options{})
	a.shop = jvmtest.Compile(t, a.shop.JDK, "agent", "-g:source,lines")
	a.launch("orders", with{"breakpoints": []with{a.at("price", with{"mode": "B"})}})
	a.call("resume", nil)
	scope := a.expect("get_variables", nil, want{"variables.1.value.value": 1, "variables.2": nil})
	contains(t, scope.Text("note"), "-g")
}

func TestWaitsThatRunOut(t *testing.T) {
	t.Parallel()
	var progress atomic.Int32
	a := newAgent(t, mcptest.Options{OnProgress: func(*sdk.ProgressNotificationParams) { progress.Add(1) }})
	jvm := a.serve()
	a.refused("resume", nil, "not suspended and no mode-B wait pending. ")
	a.call("set_breakpoint", a.at("price", with{"mode": "B", "timeout": 2}))
	a.refused("resume", nil, "mode-B timed out after 2s ")
	jvm.Send(t, "1")
	jvm.Expect(t, "total 11")
	a.expect("list_hits", nil, want{"count": 1, "hits.0.mode": "A"})
	a.call("stop_session", nil)

	a.launch("sleep", with{"breakpoints": []with{a.at("sleep", with{"mode": "B"})}})
	a.call("resume", nil)
	a.call("configure", with{"modeBTimeoutSec": 1})
	a.expect("step", nil, want{"status": "running"})
	a.expect("resume", with{"wait": true}, want{"status": "running"})
	a.expect("stop_session", nil, want{"status": "stopped"})
	if progress.Load() == 0 {
		t.Error("no wait sent progress")
	}
}

func TestTwoAgentsInOneSession(t *testing.T) {
	hub := jvmtest.Hub(t)
	a := newAgent(t, mcptest.Options{Env: hub, Name: "first"})
	b := newAgent(t, mcptest.Options{Env: hub, Name: "second"})
	jvm := a.serve()
	id := b.expect("session_status", nil, want{"attached": false, "sessions.0.state": "running"}).Text("sessions.0.sessionId")
	b.refused("list_hits", nil, "not attached")
	contains(t, b.refused("start_session", with{"session": "s-none"}, "failed to start target/attach: ").Text("error"), id)
	b.expect("start_session", with{"session": id}, want{"mode": "join", "sessionId": id})

	a.call("set_breakpoint", a.at("price", with{"mode": "B", "suspend": "all"}))
	jvm.Send(t, "2")
	a.expect("resume", nil, want{"status": "hit", "allThreads": true})
	contains(t, b.expect("resume", nil, want{"status": "hit"}).Text("heldBy"), "first")
	b.refused("remove_breakpoint", with{"id": "bp-1"}, "bp-1 belongs to first")

	b.expect("step", nil, want{"stopId": "stop-2"})
	contains(t, a.refused("step", nil, "stop-1 was already resumed by second").Text("notices"), "already resumed by second")
	stepped := a.expect("resume", nil, want{"status": "stopped", "reason": "step", "stopId": "stop-2", "line": a.line("taxed"), "hit": nil, "notices": nil})
	contains(t, stepped.Text("by"), "second")
	a.expect("resume", nil, want{"status": "held", "resumed": false})
	a.expect("resume", with{"stop_id": "stop-2"}, want{"status": "resumed"})
	jvm.Expect(t, "total 22")
	contains(t, b.call("session_status", nil).Text("notices"), "stop-2 was already resumed by first")
}

func TestReadOnlyStandalone(t *testing.T) {
	a := newAgent(t, mcptest.Options{Flags: []string{"--read-only", "--standalone"}})
	contains(t, a.expect("session_status", nil, want{"shared": false, "readOnly": true}).Text("whyNotShared"), "--standalone")
	contains(t, a.refused("start_session", with{"mainClass": shopClass}, "failed to start").Text("error"), "--read-only")
	jvm := a.serve()
	a.refused("set_breakpoint", a.at("price", with{"mode": "B"}), "a breakpoint that stops is refused")
	a.call("configure", with{"redact": false})
	a.call("set_breakpoint", a.at("price", with{"captures": "order.customer.password"}))
	jvm.Send(t, "1")
	a.expect("list_hits", with{"wait_ms": 60_000}, want{"hits.0.captures.0.value.redacted": true})
	a.expect("session_status", nil, want{"agentAccess": "observe"})
}
