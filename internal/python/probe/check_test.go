package probe

import (
	"strings"
	"testing"
)

func TestCheckExpression(t *testing.T) {
	for _, text := range []string{
		"a.b[0].c", "x is not None and not y", "-1.5e-3 + .5 + 1. + 0x1f + 1_0j", "xs[::2], xs[1:], m[:, 0]", "f(*a, k=1, **b)", "()", "(1,)",
		`'a' "b" rb'\''`, `f"{d["k"]!r:>{n}} {{"`, `f"{x:'>5}"`, "'''a\n'b'''", "[x for x in xs if x]", "lambda a, b=1, *, c: a", "$return.größe",
		"(n := 1)", "a if b else ...", "x # why", "1.e3.real", `f'{"{"}'`,
	} {
		if err := CheckExpression(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		" ": "empty", "a +": `must follow "+"`, "a.": `must follow "."`, "(a": "')' is missing", "a)": "closes nothing", "(a]": "closes nothing",
		"a b": "column 3: an operator is missing", "a = 1": `"=="`, "a && b": "use and", "!a": "use not", "a?.b": "plain dot", "'a": "not closed",
		"import os": "statement", "a; b": "cannot stand", "$x": "$return and $exception", "f(a +)": "must follow", "== 1": "must come before",
		"a\x00": "not text", strings.Repeat("(", 100): "nested", strings.Repeat("a", 20000): "limit",
	} {
		if err := CheckExpression(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}
