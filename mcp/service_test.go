package mcp

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// writeJar makes a jar with one entry.
func writeJar(t *testing.T, path, entry, content string) {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	file, err := archive.Create(entry)
	if err == nil {
		_, err = io.WriteString(file, content)
	}
	if err := errors.Join(err, archive.Close(), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestChainedLambdasAreArmedAndHitOncePerItem(t *testing.T) {
	t.Parallel()
	a := debugging(t, jvmtest.Compile(t, jvmtest.Default(t), "placement"))
	a.launch("", with{"mainClass": "place.Main"})
	a.call("set_breakpoint", with{"class": "place.Main", "method": "main", "mode": "B"})
	a.call("resume", nil)
	for marker, parameter := range map[string]string{"MAP-LAMBDA": "n", "FILTER-LAMBDA": "m"} {
		armed := a.expect("set_breakpoint", with{"file": "Main.java", "line": a.line(marker), "captures": parameter}, want{"status": "armed"})
		contains(t, armed.Text("locations"), "place.Main.lambda$")
	}
	a.expect("resume", with{"wait": true}, want{"status": "exited"})
	var values []string
	for _, hit := range a.call("list_hits", nil).List("hits") {
		if strings.HasPrefix(hit.Text("methodName"), "lambda$") {
			values = append(values, hit.Text("captures.0.value.value"))
		}
	}
	equal(t, "parameters", strings.Join(values, " "), "1 10 2 20 3 30")
}

func TestRedefinedAndLaterCopiesAreHitAndNameTheirLoaders(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		jar := filepath.Join(t.TempDir(), "agent.jar")
		writeJar(t, jar, "META-INF/MANIFEST.MF", "Premain-Class: desk.Copies\nCan-Redefine-Classes: true\n")
		d := openDesk(t, jdk, "-javaagent:"+jar)
		for _, action := range []string{"load", "load", "redefine"} {
			d.play("Copies", action)
		}
		d.attach(d.jvm.Port)
		d.expect("set_breakpoint", with{"file": "Copies.java", "line": d.line("page"), "captures": "edition"}, want{"status": "armed"})
		d.play("Copies", "load")
		d.play("Copies", "show")
		hits := d.call("list_hits", nil).List("hits")
		equal(t, "editions", column(hits, "captures.0.value.value"), "revised printed printed")
		loaders := strings.Fields(column(hits, "loader"))
		equal(t, "loaders of compact hits", column(d.call("list_hits", with{"compact": true}).List("hits"), "loader"), strings.Join(loaders, " "))
		contains(t, d.call("session_status", nil).Text("breakpoints.0.locations"), append(loaders, "PageLoader@")...)
		slices.Sort(loaders)
		equal(t, "different loaders", len(slices.Compact(loaders)), 3)
	})
}

func TestObjectsShowWhateverTheirToStringDoes(t *testing.T) {
	t.Parallel()
	d := openDesk(t, jvmtest.Default(t))
	d.Client = mcptest.Start(t, mcptest.Options{}) // its workspace is empty: the port is all that it knows
	d.attach(d.jvm.Port)
	misspelt := d.expect("set_breakpoint", with{"class": "Valuse", "method": "awkward"}, want{"status": "armed_deferred"})
	contains(t, misspelt.Text("note"), "nearest: desk.Values")
	d.stopIn("Values", "awkward")
	d.expect("explore", with{"expr": "order.items.size()"}, want{"result.value.value": 3})
	fieldsShow := want{"variables.1.value.fields.size.value": 1, "variables.2.value.fields.size.value": 2, "variables.3.value.fields.calls.value": 0}
	d.expect("get_variables", nil, fieldsShow)
	contains(t, d.call("explore", with{"expr": "throwing.toString()"}).Text("result.error"), "IllegalStateException", "no text")
	d.expect("get_variables", nil, fieldsShow)
	d.call("resume", nil)
	d.jvm.Expect(t, "calls 0")

	d.stopIn("Values", "awkward")
	contains(t, d.call("explore", with{"expr": "stuck.toString()"}).Text("result.error"), "toString", "still inside")
	contains(t, d.call("get_threads", with{"name": "awkward"}).Text("threads"), "desk.Values$Stuck.toString")
	d.expect("resume", nil, want{"status": "resumed"})
	d.play("Work", "enough")
	d.call("stop_session", nil)
}

func TestHugeValuesShowAFirstPageInAFullHeap(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := attachToDesk(t, jdk, "-Xms256m", "-Xmx256m")
		d.stopIn("Values", "huge")
		variables := d.call("get_variables", nil).List("variables")
		contains(t, rowOf(t, variables, "text").Text("value.value"), "...(50000000 chars)")
		rowOf(t, variables, "map").Expect(t, want{"value.totalElements": 1_000_000, "value.truncated": true, "value.entries.1.key.value": 1})
		contains(t, rowOf(t, variables, "ring").Text("value.fields.next"), "<cycle>")
		d.expect("explore", with{"expr": "map", "offset": 500}, want{"elements.0.name": "500", "elements.0.value.value": 500, "next": 520})
		far := d.expect("explore", with{"expr": "map", "offset": 999_000}, want{"elements": []any{}, "next": nil})
		contains(t, far.Text("note"), "too deep")
		d.call("resume", nil)
		d.jvm.Expect(t, "kept 1000000 50000000 true")
	})
}

func TestCapturesWaitNeitherForEachOtherNorForTheClassPath(t *testing.T) {
	t.Parallel()
	jdk, jars := jvmtest.Default(t), t.TempDir()
	for i := range 500 {
		writeJar(t, filepath.Join(jars, fmt.Sprint(i, ".jar")), fmt.Sprintf("library%d/Part.class", i), "")
	}
	late := filepath.Join(t.TempDir(), "late.jar")
	classPath := []string{jvmtest.Compile(t, jdk, "agent-desk").Classes, late, filepath.Join(jars, "*")}
	d := attachToDesk(t, jdk, "-cp", strings.Join(classPath, string(filepath.ListSeparator)))
	d.call("set_breakpoint", with{"class": "desk.Work", "line": d.line("slow"), "captures": "gate.getAnswer()"})
	d.call("set_breakpoint", with{"class": "desk.Work", "line": d.line("fast"), "captures": "ticket"})
	d.jvm.Send(t, "Work fast")
	d.jvm.Expect(t, "fast is ready")
	d.play("Work", "slow")
	equal(t, "captured", column(d.call("list_hits", nil).List("hits"), "captures.0.value.value"), "7 after the fast one")

	// The class path is listed once, in order. A jar that appears now is on the list only if that has not begun.
	writeJar(t, late, "late/Ledger.class", "")
	contains(t, d.call("set_breakpoint", with{"class": "Ledgre", "method": "add"}).Text("note"), "nearest: late.Ledger")
}

func TestAStepOverAHeavyCallCanBeCancelled(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.stopIn("Work", "endless")
	d.call("configure", with{"modeBTimeoutSec": 1})
	d.expect("step", nil, want{"status": "running"})
	d.expect("pause", nil, want{"thread": "endless", "className": "desk.Work", "reason": "pause"})
	d.call("resume", nil)
	d.jvm.Send(t, "Work enough")
	d.jvm.Expect(t, "done endless") // a step that was left behind would have stopped it
	d.expect("session_status", nil, want{"stops": nil})
}

func TestALongStepLeavesTheSessionUsable(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.stopIn("Work", "nap")
	d.call("configure", with{"modeBTimeoutSec": 5})
	d.expect("step", nil, want{"status": "running"})
	d.call("configure", with{"modeBTimeoutSec": 1})
	d.expect("resume", with{"wait": true}, want{"status": "running"})
	d.expect("pause", nil, want{"thread": "nap", "className": "java.lang.Thread"})
	d.expect("stop_session", nil, want{"status": "stopped"})
	d.play("Work", "enough")
}

func TestAThousandCapturesOfAGraphAreReadInPages(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.call("set_breakpoint", with{"class": "desk.Values", "line": d.line("visit"), "captures": "this", "max_load": 1})
	d.play("Values", "graph")
	page := d.cut("list_hits", with{"after": 0}, want{"dropped": nil, "hits.0.captures.0.value.fields.orders.totalElements": 2000})
	equal(t, "shown and omitted", page.Int("count")+page.Int("omitted"), 1000)
	d.cut("list_hits", with{"after": page.Int("next")}, want{"hits.0.hitOrdinal": page.Int("count") + 1})
}
