//go:build all

package script

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

// TestSpellings has each compiler's output print the source's names, as they are said to be spelt.
func TestSpellings(t *testing.T) {
	out := t.TempDir()
	if err := node(t, "testdata/compile.cjs", out).Run(); err != nil {
		t.Fatal(err)
	}
	const want = "count=6 item=3 items=3 rate=3 total=127.6 limit=10 vat(5)=11 settings.currency=EUR join('a')=a hidden=none\n"
	for _, compiler := range []string{"tsc", "es5", "esbuild", "bundle", "minified"} {
		path := filepath.Join(out, compiler, "cart.js")
		text, _ := os.ReadFile(path)
		m, err := sourcemap.Load(path, sourcemap.Reference(string(text)), nil)
		if err != nil {
			t.Fatal(err)
		}
		s := mustParse(t, string(text))
		cart, _ := filepath.Abs("testdata/shop/cart.ts")
		here := s.StatementFrom(s.Offset(m.Generated(m.Find(cart)[0], 12)[0].Generated))
		spellings := s.Spellings(here.Start, m)
		var parts []string
		for pair := range strings.FieldsSeq(want) {
			expression, _, _ := strings.Cut(pair, "=")
			name := leadingName(expression)
			spelling, differs := spellings[name]
			if !differs {
				spelling = name
			}
			spelling = cmp.Or(spelling, "undefined")
			parts = append(parts, expression+"=${typeof "+spelling+" === 'undefined' ? 'none' : "+spelling+expression[len(name):]+"}")
		}
		patched := s.text[:here.Start] + "console.log(`" + strings.Join(parts, " ") + "`);" + s.text[here.End:]
		if err := os.WriteFile(path, []byte(patched), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := node(t, path).Output(); string(got) != want {
			t.Errorf("%s: got %q, %v, with %q", compiler, got, err, spellings)
		}
		var locals []string
		for _, v := range s.Variables(here.Start) {
			if name, ok := s.SourceName(v, here.Start, m); ok && v.Function == here.Function && !slices.Contains(locals, name) {
				locals = append(locals, name)
			}
		}
		if slices.Sort(locals); !slices.Equal(locals, []string{"count", "item", "items"}) || s.FunctionName(here.Function, m) != "sum" {
			t.Errorf("%s: %s has the locals %q", compiler, s.FunctionName(here.Function, m), locals)
		}
	}
}
