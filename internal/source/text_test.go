package source

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"A.java": {"package a;; /* import x.Y; */ import b . C;\nimport static d.E.*; import module java.sql; import module.F; class A {}", []string{"b.C", "static d.E.*", "module.F"}},
		"B.java": {"import a.*;", []string{"a.*"}},
		"C.java": {"package a; class C {}", []string{}},
		"D.kt":   {"package a\nimport b.*\nimport c.D as E\nimport `in`.F\nfun f() {}", []string{"b.*", "in.F"}},
	} {
		got, err := Imports(filepath.Join(write(t, t.TempDir(), map[string]string{name: c.text}), name))
		if err != nil || got == nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

const annotated = `package a;

@Data // data
class Order {
    @Getter
    private int id; // field
    String brace = "}", block = """
        { \""" // not a comment
        """;

    int getId(int base) {
        return base + id; // overload
    }

    void ship() throws java.io.IOException, Late {
        log(); // ship-first
        // ship-comment
        record Box(int size) {} // record
        class Local {
            int weight; // local-field
        }
    } // ship-last
}
`

func TestMismatch(t *testing.T) {
	at := func(markers ...string) (lines []int) {
		for _, marker := range markers {
			before, _, _ := strings.Cut(annotated, "// "+marker+"\n")
			lines = append(lines, 1+strings.Count(before, "\n"))
		}
		return lines
	}
	for name, c := range map[string]struct {
		method Method
		want   string
	}{
		"in place":                     {Method{"ship", at("ship-first", "ship-last")}, ""},
		"generated at an annotation":   {Method{"hashCode", at("data")}, ""},
		"generated beside an overload": {Method{"getId", at("field")}, ""},
		"generated from two places":    {Method{"setId", at("data", "field")}, ""},
		"of a local record":            {Method{"size", at("record")}, ""},
		"generated in a local class":   {Method{"getWeight", at("local-field")}, ""},
		"without a position":           {Method{"builder", []int{1}}, ""},
		"in another method":            {Method{"ship", at("overload")}, "declares it at"},
		"renamed":                      {Method{"send", at("ship-first")}, "no such method"},
		"on a comment":                 {Method{"", at("ship-comment")}, "where the file has none"},
		"past the end":                 {Method{"", []int{1000}}, "the file ends"},
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			got := parse(strings.ReplaceAll(annotated, "\n", ending), false).Mismatch([]Method{c.method})
			if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(annotated, false, 12)
	f.Add("fun (A).f() = \"${g(\"}\")}\"\nclass B { fun `g h`() { } }", true, 2)
	f.Fuzz(func(t *testing.T, content string, kotlin bool, line int) {
		text := parse(content, kotlin)
		problem := text.Mismatch([]Method{{"f", []int{line}}})
		if line > len(content)+2 && problem == "" {
			t.Errorf("line %d passes as a line of the text", line)
		}
		(&lexer{rest: content, kotlin: kotlin}).imports()
	})
}
