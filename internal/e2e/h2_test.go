//go:build all

package e2e

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const (
	h2Insert = "org.h2.command.dml.Insert"
	h2Table  = "org.h2.mvstore.db.MVTable"
)

// H2 comes without sources, and Debian builds it without the names of locals.
func h2Jar(t *testing.T) string {
	t.Helper()
	jar := cmp.Or(os.Getenv("H2_JAR"), "/usr/share/java/h2.jar")
	if _, err := os.Stat(jar); err != nil {
		jvmtest.Missing(t, "H2: Debian's libh2-java, or a jar in H2_JAR")
	}
	if jvmtest.Default(t).Release < 11 {
		jvmtest.Missing(t, "JDK 11 or later as the default JDK, since Debian builds H2 for that")
	}
	return jar
}

// linesOf returns the lines of a method in the order of its code.
func linesOf(t *testing.T, jar, className, method string) (lines []int) {
	t.Helper()
	archive, err := zip.OpenReader(jar)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, strings.ReplaceAll(className, ".", "/")+".class")
	if err != nil {
		t.Fatal(err)
	}
	class, err := classfile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(class.Methods, func(m classfile.Method) bool { return m.Name == method })
	if at < 0 {
		t.Fatalf("%s has no method %s", className, method)
	}
	for _, entry := range slices.SortedFunc(slices.Values(class.Methods[at].Lines), func(a, b classfile.Line) int { return a.PC - b.PC }) {
		lines = append(lines, entry.Line)
	}
	return lines
}

// stopInInsert launches the program from the room's editor, and stops at the start of its first SQL insert.
func stopInInsert(r *room, jar string, fixture jvmtest.Fixture) (top daptest.Stop, lines []int) {
	r.t.Helper()
	r.editor.Launch(merged(daptest.LaunchAttributes(fixture, "Orders"), args{"classPaths": []string{fixture.Classes, jar}}))
	r.editor.request("setFunctionBreakpoints", args{"breakpoints": []args{{"name": h2Insert + ".insertRows"}}})
	r.editor.ConfigurationDone()
	lines = linesOf(r.t, jar, h2Insert, "insertRows")
	top = r.editor.awaitStop("main", lines[0])
	r.editor.request("setFunctionBreakpoints", args{"breakpoints": []args{}})
	return top, lines
}

func TestEditorAndAgentShareAStopInsideAnH2Insert(t *testing.T) {
	jar := h2Jar(t)
	inEitherOrder(t, func(t *testing.T, r *room) {
		fixture := jvmtest.Compile(t, r.fixture.JDK, "h2")
		top, lines := stopInInsert(r, jar, fixture)
		equal(t, "the editor's table", r.editor.evaluate(top, "this.table.getName()"), `"ORDERS"`)

		frames := r.agent.call("get_frames", nil).Expect(t, want{"frames.0.className": h2Insert, "frames.0.method": "insertRows"})
		contains(t, frames.Text("notices"), "joined session")
		named(t, frames.List("frames"), "className", "Orders").Expect(t, want{"line": fixture.Line(t, "insert")})
		equal(t, "the statement", r.agent.explore("this.sqlStatement"), "insert into orders values(?, ?, ?)")
		equal(t, "the second parameter", r.agent.explore("this.parameters[1].value.value"), "apple")
		r.editor.awaitConsole("bot", "joined")

		for _, line := range lines[1:3] {
			r.agent.call("step", nil).Expect(t, want{"status": "stepped", "className": h2Insert, "line": line})
			top = r.editor.awaitStop("main", line)
			contains(t, top.Description, "Stepped by bot")
		}

		id := r.agent.set(merged(args{"class": h2Table, "method": "addRow", "condition": `this.getName().equals("ORDERS")`},
			capturing("args[1].data[1].value", "args[1].data[2].getInt()")))
		r.editor.awaitConsole("bot", "set capture point "+id)
		r.editor.Move("continue", top.ThreadId)
		for _, item := range []string{"apple", "pear", "plum"} {
			r.editor.awaitConsole(id, item)
		}
		r.editor.awaitEvent("exited", want{"exitCode": 0})
		r.agent.expectHits(id, "apple 10", "pear 20", "plum 30")
		contains(t, r.agent.printed("stdout"), "pieces: 60")
	})
}

func TestH2ClassesResolveByExactNameAndRepliesStaySmall(t *testing.T) {
	t.Parallel()
	jar, r := h2Jar(t), emptyRoom(t)
	r.editor, r.agent = r.newEditor("vim"), r.newAgent("bot")
	stopInInsert(r, jar, jvmtest.Compile(t, r.fixture.JDK, "h2"))

	for _, class := range []string{
		"org.h2.command.Command", "org.h2.command.Parser", "org.h2.engine.Database", "org.h2.engine.SessionLocal",
		"org.h2.mvstore.MVMap", "org.h2.mvstore.MVStore", "org.h2.mvstore.Page", "org.h2.mvstore.tx.Transaction",
		"org.h2.table.Table", "org.h2.value.Value",
	} {
		if loaded := r.agent.call("list_classes", args{"prefix": class}); loaded.Int("total") < 2 {
			t.Errorf("no longer name is loaded beside %s: %s", class, loaded)
		}
		r.agent.call("set_breakpoint", args{"class": class, "method": "<init>"}).Expect(t, want{"status": "armed", "resolvedClass": class})
	}

	const expr = "this.session.database"
	cut := r.agent.call("explore", args{"expr": expr}).Expect(t, want{"truncated": true, "result.value.type": "org.h2.engine.Database"})
	whole := r.agent.call("explore", args{"expr": expr, "max_bytes": 1 << 20})
	if len(cut.Raw) > replyLimit || len(whole.Raw) <= replyLimit {
		t.Errorf("the reply has %d bytes, and %d with max_bytes raised", len(cut.Raw), len(whole.Raw))
	}
	cut.Expect(t, want{"result.value.fields.databaseName.value": "mem:shop"})
}
