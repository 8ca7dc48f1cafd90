package patch

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

var testReading = target.Reading{Level: capture.Getters, Limits: capture.Limits{MaxDepth: 3, MaxStrLen: 100, MaxCollSize: 10, MaxFields: 10, MaxRenderNodes: 50}}

func newPatcher() *Patcher {
	return New(Config{Run: "run", Collector: "/collect", Runtime: "/runtime.js", Name: path.Base})
}

func set(t *testing.T, p *Patcher, id string, at target.Place, captures ...string) {
	t.Helper()
	if err := p.Set(target.Breakpoint{ID: target.BreakpointID(id), Place: at, Captures: captures}, testReading); err != nil {
		t.Fatal(err)
	}
}

func TestSaysWhyNot(t *testing.T) {
	for _, c := range []struct {
		source Source
		end    int
		want   string
	}{
		{Source{Text: "let a: number = 1"}, 0, "served unchanged: not JavaScript at line 1"},
		{Source{Text: "// nothing"}, 0, "there is no code at line 1"},
		{Source{Text: "// nothing"}, 2, "there is no code in lines 1 to 2"},
		{Source{Text: "f()", Refusal: "pinned"}, 0, "pinned"},
		{Source{Text: "helper()\nf()", OnDisk: "f()"}, 0, "turn on source maps"},
		{Source{Text: "f()", FileOf: func(int) string { return "/app/a.js" }, Map: &sourcemap.Map{
			Sources: []sourcemap.Source{{Name: "a.js", Content: new("/*\u2028*/f()")}},
		}}, 0, "line 1 has the character U+2028"},
		{Source{Text: "function f(g) { function g() {} return g }"}, 1, "declares g twice"},
		{Source{Text: `eval("f()\n\n//# sourceURL=webpack://shop/./app/a.js?")`, File: "/dist/main.js"}, 0, "devtool"},
	} {
		p := newPatcher()
		set(t, p, "bp", target.Place{File: "/app/a.js", Line: 1, EndLine: c.end})
		if c.source.File == "" {
			c.source.File = "/app/a.js"
		}
		got := p.Script(c.source)
		if got.Changed || got.Text != c.source.Text || len(got.Outcomes) != 1 || got.Outcomes[0].Script != "" || !strings.Contains(got.Outcomes[0].Reason, c.want) {
			t.Errorf("%q: got %+v, want %q", c.source.Text, got.Outcomes, c.want)
		}
	}
	if err := newPatcher().Set(target.Breakpoint{Captures: []string{"a = 1"}}, testReading); err == nil {
		t.Error("an assignment is accepted, though nothing could run it")
	}
}

func TestTagGoesFirst(t *testing.T) {
	for _, page := range []string{
		"|", "|<p>Hi", "\ufeff<!DOCTYPE html>|<title>a</title>", "<!-- <head> --><!doctype html>\r\n<HTML lang=en><head><meta charset=latin1>|\xe9<script>f()</script>",
	} {
		got := newPatcher().Page(Source{Text: strings.Replace(page, "|", "", 1)})
		if want := strings.Replace(page, "|", `<script src="/runtime.js"></script>`, 1); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestInlineScripts(t *testing.T) {
	const written = `<html><head>
<script type="application/json">{"a": 1}</script>
<script src="lib.js" integrity="sha256-x"></script>
<script type=module>
  // a comment
  greet("</p>")
</script><button onclick="f()">
<script>count++</script>`
	source := Source{File: "/app/index.html", OnDisk: written, Text: strings.Replace(written, "<head>", "<head>\n<script>\ninjected()\n</script>\n", 1)}
	p := newPatcher()
	for _, line := range []int{2, 5, 8} {
		set(t, p, fmt.Sprint(line), target.Place{File: "index.html", Line: line}, `"</script>"`)
	}
	got, lines := p.Page(source), []int{}
	for _, o := range got.Outcomes {
		for _, at := range o.Locations {
			lines = append(lines, at.Line)
		}
	}
	if !slices.Equal(lines, []int{6, 8}) || !strings.Contains(got.Outcomes[0].Reason, "no inline script") || !slices.Equal(got.Pinned, []string{"lib.js"}) {
		t.Errorf("got %+v, pinned %q", got.Outcomes, got.Pinned)
	}
	if strings.Count(got.Text, "\n") != strings.Count(source.Text, "\n") || strings.Count(got.Text, "</script") != strings.Count(source.Text, "</script")+1 {
		t.Errorf("its lines or tags have changed:\n%s", got.Text)
	}
	if lines := p.CodeLines("index.html", 1, 99); !slices.Equal(lines, []int{6, 8}) {
		t.Errorf("the code lines are %v", lines)
	}
	source.Policy = "style-src 'nonce-style'; script-src 'nonce-abc' 'sha256-x'"
	got = p.Page(source)
	if want := strings.Replace(source.Text, "<head>", `<head><script src="/runtime.js" nonce="abc"></script>`, 1); got.Text != want || !strings.Contains(got.Outcomes[1].Reason, "hashes") {
		t.Errorf("under a policy: %+v\n%s", got.Outcomes, got.Text)
	}
}

func TestReportsAreData(t *testing.T) {
	for _, body := range []string{``, `[]`, `{"page":""}`, `{"page":"<b>"}`, `{"page":"1","batches":[{"sent":"1"}]}`, strings.Repeat(" ", MaxReport) + `{"page":"1"}`} {
		if _, err := Decode([]byte(body)); err == nil {
			t.Errorf("%.40q is accepted", body)
		}
	}
	p := newPatcher()
	set(t, p, "bp", target.Place{File: "a.js", Line: 1})
	p.Script(Source{URL: "/a.js", File: "/a.js", Text: "f()"})
	report, err := Decode([]byte(`{"run":"old","page":"1","batches":[{"sent":1,"entries":[{"bp":"nobody","hit":{}},{"bp":"bp/1","hit":{"at":{"site":9}}},
		{"bp":"bp/1","hit":{"thread":99999,"at":{"site":1},"stack":[{},{"file":"http://h/a.js","line":99999,"column":-5},{"file":"http://h/?token=t","line":1}]}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	got := p.Take(report, &Cursor{}, target.Thread{ID: 1}).Entries
	if len(got) != 1 || got[0].Hit.Thread.ID != MaxTasks || strings.Contains(fmt.Sprint(got[0].Hit.Stack), "token") {
		t.Errorf("got %+v", got)
	}
	if answer := string(p.Answer(report)); answer != `{"acknowledged":1,"settings":null,"stop":true}` {
		t.Errorf("another run's page is told %s", answer)
	}
}

// frameAt returns where a page that has loaded some scripts is told to be, at a word of what it was served.
func frameAt(t *testing.T, p *Patcher, address string, got *Result, word string) target.Location {
	t.Helper()
	before, _, _ := strings.Cut(got.Text, word)
	frame := record.Frame{File: record.Text("http://h" + address), Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n")}
	if _, code, isPage := strings.Cut(before, "<script>"); isPage {
		before = code
	}
	frame.Line += strings.Count(before, "\u2028")
	return p.knownTo([]string{got.Outcomes[0].Script}).Locate(frame)
}

func TestLinesAreTheEditors(t *testing.T) {
	const code = "let s = '\u2028'\nfirst()\nsecond()\n"
	p := newPatcher()
	set(t, p, "bp", target.Place{File: "a", Line: 3})
	for address, got := range map[string]*Result{
		"/script": p.Script(Source{URL: "/script", File: "/a", Text: code}),
		"/page":   p.Page(Source{URL: "/page", File: "/a", Text: "<p>\u2028\u2029<script>" + code + "</script>"}),
	} {
		if at := frameAt(t, p, address, got, "second()"); at.Line != 3 || !strings.Contains(got.Text, "}second()") || !strings.Contains(got.Text, "\nfirst()") {
			t.Errorf("%s: line 3 is told as %d, in\n%.400s", address, at.Line, got.Text)
		}
	}
}

func TestFirstLineIsNotVites(t *testing.T) {
	p := newPatcher()
	set(t, p, "bp", target.Place{File: "a.js", Line: 1})
	got := p.Script(Source{File: "/a.js", Text: `import.meta.hot = __vite__createHotContext("/a.js");import.meta.env = {"DEV": true};export function f() {}`})
	if at := got.Outcomes[0].Locations; len(at) != 1 || at[0].Method != "f" {
		t.Errorf("it is at %+v", at)
	}
}

func TestEachPageKeepsItsText(t *testing.T) {
	p := newPatcher()
	set(t, p, "bp", target.Place{File: "a.js", Line: 2})
	texts := []string{"\ufeffone()\r\nold()\r\n", "// new\nlatest()\n"}
	var results []*Result
	for _, text := range texts {
		results = append(results, p.Script(Source{URL: "/a.js", File: "/a.js", Text: text, OnDisk: text}))
	}
	for i, want := range [][]string{{"one()", "old()"}, {"// new", "latest()"}} {
		for _, at := range []target.Location{results[i].Outcomes[0].Locations[0], frameAt(t, p, "/a.js", results[i], want[1])} {
			if !slices.Equal(at.Edition.Lines, want) {
				t.Errorf("page %d is quoted from %q", i, at.Edition.Lines)
			}
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	var h history
	for i := range 10 {
		h.add(&served{Source: Source{URL: fmt.Sprint("/bundle.js?v=", i)}, sourceBytes: maxServedBytes / 3})
	}
	for i := range 10 {
		h.add(&served{Source: Source{URL: "/a.js"}, scripts: []string{fmt.Sprint(i)}})
	}
	if len(h.list()) != 3+maxVersions || h.find("/bundle.js?v=9", nil) == nil {
		t.Errorf("%d are kept", len(h.list()))
	}
}

func TestManifestGetsTheCookie(t *testing.T) {
	const page = `<link rel=manifest href=//cdn/m><link rel=manifest href="data:,"><script>f()</script><LINK| href="/m" rel=manifest>`
	p := newPatcher()
	set(t, p, "bp", target.Place{File: "a.html", Line: 1})
	got := p.Page(Source{File: "/a.html", Text: strings.Replace(page, "|", "", 1)}).Text
	if !strings.HasSuffix(got, `</script><LINK crossorigin="use-credentials" href="/m" rel=manifest>`) || strings.Count(got, "crossorigin") != 1 {
		t.Errorf("got %s", got)
	}
}
