package script

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

func mustParse(t *testing.T, text string) *Script {
	t.Helper()
	s, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFunctions(t *testing.T) {
	s := mustParse(t, `const Cart = class { add = ({ a }, b = 0) => (b); async *'all of'(...rest) { 'use strict'
		if (rest) return 0755; return function () {} } }
		exports.total = function () {}; const result = function () {}(); run(async x => {})`)
	var got []string
	for _, f := range s.Functions {
		got = append(got, fmt.Sprintf("%s.%s%q returns %d, starts %.4q", f.Class, f.Name, f.Params, len(f.Returns), s.text[f.Entry:]))
		if s.FunctionAt(f.End-1) != f || s.FunctionAt(f.End) != f.Parent {
			t.Errorf("%s is not found at its end", s.Slice(f.Span))
		}
	}
	want := []string{
		`Cart.add["" "b"] returns 0, starts "(b);"`, `Cart.all of["rest"] returns 2, starts "\n\t\ti"`, `Cart.[] returns 0, starts "} } "`,
		`.total[] returns 0, starts "}; c"`, `.[] returns 0, starts "}();"`, `.["x"] returns 0, starts "})"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if at := s.StatementAt(strings.Index(s.text, "0755")); s.Slice(at.Span) != "return 0755;" || !at.Bare || at.Parent.Kind != If || at.Parent.Parent != nil {
		t.Errorf("StatementAt gives %+v", at)
	}
}

func TestVariables(t *testing.T) {
	s := mustParse(t, `let top, shadowed
		function f(kept, [changed], shadowed) {
			{ let gone; var hoisted }
			for (const item of list) { const early = 1; HERE; let late = () => top++ }
			({ a: changed, b: kept.field } = item)
		}`)
	here := strings.Index(s.text, "HERE")
	var got []string
	for _, v := range s.Variables(here) {
		got = append(got, v.Name+map[bool]string{true: " assigned"}[v.Assigned]+map[bool]string{true: " dead"}[v.Dead(s, here)])
	}
	if diff := cmp.Diff([]string{"early", "late dead", "item", "kept", "changed assigned", "shadowed", "hoisted", "top assigned", "f"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPositions(t *testing.T) {
	text := NewText("é😀a\r\nb\rc\u2028😀d")
	for letter, want := range map[string]sourcemap.Position{"a": {Column: 3}, "b": {Line: 1}, "c": {Line: 2}, "d": {Line: 3, Column: 2}} {
		if offset := strings.Index(text.text, letter); text.Position(offset) != want || text.Offset(want) != offset {
			t.Errorf("%s is at %v, and %v at %d", letter, text.Position(offset), want, text.Offset(want))
		}
	}
	if got := text.Offset(sourcemap.Position{Line: 1, Column: 50}); text.text[got] != '\r' {
		t.Errorf("a column beyond its line gives offset %d", got)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"let a\nlet b: number": `line 2, column 6: unexpected ":"`, "f(<a/>)": `unexpected "<"`, "f(1": "ends too soon", "}": `unexpected "}"`,
		"'a": "unterminated string", "a = /b": "does not end", "a b": `unexpected "b"`, "`${a": "ends too soon", "/*": "EOF in comment",
		strings.Repeat("(", 1e6): "nests deeper", strings.Repeat("{", 1e6): "nests deeper", strings.Repeat(" ", MaxSize+1): "larger than 64 MiB",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	syntax, err := os.ReadFile("testdata/syntax.txt")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(syntax))
	for line := range strings.Lines(string(syntax)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			if text == string(syntax) {
				t.Fatal(err)
			}
			return
		}
		for _, statement := range s.Statements {
			if s.Slice(statement.Span) == "" || s.StatementAt(statement.Start) != statement || s.Offset(s.Position(statement.Start)) != statement.Start {
				t.Fatalf("%q is not found at its start", s.Slice(statement.Span))
			}
			s.Variables(statement.Start)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat("function f(a, { b }) { for (const c of a) { if (c.d > b) return [c, 'e'] } }\n", 10000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
