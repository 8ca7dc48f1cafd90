package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func launchTill(t *testing.T, jdk jvmtest.JDK, more with) agent {
	t.Helper()
	a := debugging(t, jvmtest.Compile(t, jdk, "debugging"))
	a.launch("", merged(with{"mainClass": "shop.Till"}, more))
	return a
}

func (a agent) runTo(marker string) {
	a.t.Helper()
	a.call("set_breakpoint", a.at(marker, with{"class": "shop.Till", "mode": "B", "max_hits": 1}))
	a.expect("resume", with{"wait": true}, want{"hit.line": a.line(marker)})
}

func TestWaysToStep(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		a := launchTill(t, jdk, with{"stepBudget": 20, "allowEval": true, "stepFilters": false})
		a.runTo("JDK-CALL")
		a.expect("session_status", nil, want{"stepFilters": false})
		a.expect("step", with{"kind": "into"}, want{"className": "java.util.ArrayList"})
		a.expect("configure", with{"stepFilters": []string{"$JDK", "*Pricer"}}, want{"stepFilters": []string{"$JDK", "*Pricer"}})
		a.runTo("PROXY-CALL")
		a.expect("step", with{"kind": "into"}, want{"line": a.line("HANDLER")})
		if into := a.call("step", with{"kind": "into"}); into.Text("className") != "shop.Till" {
			t.Errorf("a step did not pass through the JDK and the pricer: %s", into)
		}
		a.refused("configure", with{"stepFilters": []string{"a.*.b"}}, `the step filter "a.*.b" takes one star`)
		a.expect("configure", with{"stepFilters": true}, want{"stepFilters": nil})

		a.runTo("CHOICE")
		contains(t, a.refused("step", with{"call": "middle"}, `call "middle" fits 0 `).Text("error"), "1 Till.left(), 2 Till.right(), 3 Math.max()")
		a.refused("step", with{"call": "left", "kind": "out"}, "call is for kind into")
		a.refused("step", with{"frame_index": 1}, "frame_index is for kind restart")
		a.expect("step", with{"call": "right"}, want{"kind": "into", "line": a.line("RIGHT"), "returned": nil, "stepBudgetRemaining": 19})
		a.expect("step", with{"kind": "out"}, want{"returned.method": "right", "returned.value.value": 2, "line": a.line("CHOICE")})
		a.expect("step", with{"kind": "into", "call": 1}, want{"method": "max"})

		a.runTo("LOW")
		a.expect("step", with{"kind": "restart"}, want{"reason": "restart", "line": a.line("GRADE")})
		a.refused("step", with{"kind": "restart", "frame_index": 1}, "a thread's first frame cannot be restarted")
		a.expect("eval", with{"code": `score = Integer.parseInt("4" + score)`}, want{"result.value.value": 42})
		a.expect("step", with{"kind": "out"}, want{"returned.value.value": "high42"})

		a.call("set_breakpoint", a.at("FIB", with{"class": "shop.Till", "mode": "B", "condition": "n == 16", "max_hits": 1}))
		a.call("resume", with{"wait": true})
		a.call("step", with{"kind": "restart", "frame_index": 2})
		a.expect("explore", with{"expr": "n"}, want{"result.value.value": 18})
		a.runTo("DEPOSIT")
		a.expect("step", with{"kind": "out"}, want{"status": "stepped", "returned": nil})
	})
}

func TestExitsFieldsAndExceptions(t *testing.T) {
	t.Parallel()
	a := launchTill(t, jvmtest.Default(t), nil)
	a.expect("set_breakpoint", with{"class": "shop.Till", "method": "grade", "at": "exit", "hold": true}, want{"at": "exit", "captures": []string{"$return"}})
	a.expect("set_breakpoint", with{"class": "Account", "field": "balance", "hold": true}, want{"field": "balance", "line": nil, "captures": []string{"$old", "$new"}})
	a.refused("set_breakpoint", with{"class": "Account", "field": "balance", "line": 3}, "a field is watched by its class and its name alone")
	for _, more := range []with{{}, {"caught": true}} {
		a.call("set_exception_breakpoint", merged(more, with{"exception_class": "java.lang.IllegalArgumentException", "unhandled": true, "hold": true}))
	}
	a.call("set_breakpoint", with{"class": "shop.Till", "method": "left", "at": "exit", "mode": "B", "hold": true})
	a.call("set_exception_breakpoint", with{"exception_class": "java.lang.IllegalArgumentException", "mode": "B", "max_rate": 100, "expires_sec": 0})
	a.expect("resume", nil, want{"hit.line": a.line("LEFT"), "returned.value.value": 1})
	a.expect("resume", with{"wait": true}, want{
		"exception": "java.lang.IllegalArgumentException", "message": "negative", "uncaught": nil,
		"causes": []with{{"exception": "java.lang.ArithmeticException", "message": "sign"}},
	})
	a.expect("resume", with{"wait": true}, want{"status": "exited"})

	hitsOf := func(id string) []mcptest.Reply { return a.call("list_hits", with{"id": id}).List("hits") }
	equal(t, "results", column(hitsOf("bp-1"), "captures.0.value.value"), "low  high50")
	writes := hitsOf("bp-2")
	equal(t, "writes", column(writes, "methodName")+", "+column(writes, "captures.0.value.value")+", "+column(writes, "captures.1.value.value"),
		"deposit charge, 0 10, 10 7")
	equal(t, "unhandled", column(hitsOf("bp-3"), "threadName"), "pool-1-thread-1 pool-1-thread-1")
	equal(t, "unhandled or caught", column(hitsOf("bp-4"), "threadName"), "main pool-1-thread-1 pool-1-thread-1")
	a.expect("session_status", nil, want{"breakpoints.0.at": "exit", "breakpoints.1.field": "balance", "breakpoints.2.unhandled": true})
	a.refused("get_threads", nil, "there are no threads")
	a.refused("pause", nil, "the program has ended")
}

func TestReloadingClasses(t *testing.T) {
	t.Parallel()
	a := newAgent(t, mcptest.Options{})
	jvm := a.serve()
	a.call("set_breakpoint", a.at("tax", with{"captures": "amount"}))
	a.expect("reload_classes", nil, want{"status": "unchanged", "count": 0})
	source, err := os.ReadFile(filepath.Join(a.shop.Sources, "agent", "Shop.java"))
	edited := t.TempDir()
	if err == nil {
		err = os.WriteFile(filepath.Join(edited, "Shop.java"), []byte(strings.Replace(string(source), "amount / 10", "amount / 2", 1)), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	folders := with{"folders": []string{jvmtest.Compile(t, a.shop.JDK, edited).Classes}}
	a.call("configure", with{"safeMode": true})
	a.refused("reload_classes", folders, "reloading classes is refused: safeMode")
	a.call("configure", with{"safeMode": false})
	missing := filepath.Join(edited, "none")
	a.refused("reload_classes", with{"folders": []string{missing}}, missing+" is not a folder")
	a.expect("reload_classes", folders, want{"status": "reloaded", "classes": []string{shopClass}})
	jvm.Send(t, "2")
	jvm.Expect(t, "total 30")
	a.expect("list_hits", nil, want{"count": 1, "hits.0.captures.0.value.value": 20})
}

func TestPagingThroughCollections(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.call("configure", with{"exploreBudget": 50})
	d.stopIn("Values", "collections")
	page := d.expect("explore", with{"expr": "squares"}, want{"next": 20, "note": "go on with offset 20"})
	seen := len(page.List("result.value.elements"))
	for page.Has("next") {
		page = d.expect("explore", with{"expr": "squares", "offset": page.Int("next"), "max_bytes": 1024}, want{"totalElements": 45})
		for _, element := range page.List("elements") {
			element.Expect(t, want{"name": fmt.Sprintf("[%d]", seen), "value.value": seen * seen})
			seen++
		}
	}
	equal(t, "elements seen", seen, 45)
	d.expect("explore", with{"expr": "squares", "offset": 99}, want{"elements": []any{}, "next": nil})
	d.expect("explore", with{"expr": "none", "offset": 0}, want{"elements": []any{}})
	d.expect("explore", with{"expr": "nothing", "offset": 1}, want{"result.status": "not_found"})
	d.refused("explore", with{"expr": "none.length", "offset": 1}, "offset is for an array")
	d.expect("explore", with{"expr": "settings", "offset": 20}, want{"elements.0.name": `"key20"`, "elements.0.value.value": "value20", "next": 40})
	for _, secrets := range []string{"settings", "passwords", "tokens"} {
		if page := d.expect("explore", with{"expr": secrets, "offset": 20}, want{"elements.1.value.redacted": true}); strings.Contains(page.Raw, "hunter") {
			t.Errorf("a secret shows in %s", page)
		}
	}
}
