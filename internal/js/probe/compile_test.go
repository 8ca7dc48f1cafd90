package probe

import (
	"strings"
	"testing"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

var refusals = map[string]string{
	" ":                            "empty",
	"a +":                          "ends too early",
	"a b":                          "column 3",
	"a; b":                         "not a JavaScript expression",
	"x as number":                  "without statements or types",
	"a) + (b":                      "closes a parenthesis",
	"a); exit(); (b":               "closes a parenthesis",
	"a) => (b":                     "closes a parenthesis",
	"a)(":                          "closes a parenthesis",
	"a) /*":                        "not a JavaScript expression",
	"a)\x00":                       "NUL",
	"`${a":                         "not a JavaScript expression",
	"await p":                      "cannot await",
	"yield":                        "cannot name a variable",
	"import.meta.url":              "import.meta",
	"super.x":                      "super",
	"__tandem.close()":             "debugger's own",
	"(() => __ti)()":               "debugger's own",
	`\u005f_tandem`:                "escape",
	`"\u12"`:                       "hexadecimal",
	`"\1"`:                         "octal",
	`({...a, "1.0": 1})`:           "looks like a number",
	"f() = 1":                      "no variable or property",
	strings.Repeat("!", 300) + "a": "nested more than 200",
	strings.Repeat("a", 17000):     "the limit is 16384",
}

var accepted = []string{
	"a.b?.[c].d() // why", "this.#x + `${y}\n`", "items.filter(i => i.qty > n).length", "/[/)]/.test(s)", "x = {a, ...b}", "a /*! kept */ - -b",
	"(async () => await p)()", "new (a.b())(1).c", "1..toFixed(1) + 1 .toFixed()", "class { #p; m() { return super.m(this.#p) } }", "é",
}

func TestCheckExpression(t *testing.T) {
	for text, want := range refusals {
		if err := CheckExpression(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	for _, text := range accepted {
		if err := CheckExpression(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// Whatever is accepted must stay within its own argument of the call that it is compiled into.
func FuzzCompile(f *testing.F) {
	for _, text := range accepted {
		f.Add(text, "mod_1.a")
		f.Add(text, "mod_1.")
	}
	for text := range refusals {
		f.Add(text[:min(len(text), 40)], "b),(c")
	}
	f.Fuzz(func(t *testing.T, text, spelling string) {
		var slots table
		x, err := slots.add(text)
		if err != nil {
			return
		}
		literal(x)
		reader, _ := slots.reader(Names{Spellings: map[string]string{"a": spelling}})
		program, err := js.Parse(parse.NewInputString("hit("+reader+",end)"), js.Options{})
		if err != nil {
			t.Fatalf("%q became %s: %v", text, reader, err)
		}
		call, is := program.List[len(program.List)-1].(*js.ExprStmt).Value.(*js.CallExpr)
		if !is || source(call.X) != "hit" || len(call.Args.List) != 2 || source(call.Args.List[1].Value) != "end" {
			t.Fatalf("%q broke out: %s", text, reader)
		}
	})
}
