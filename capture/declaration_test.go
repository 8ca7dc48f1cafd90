package capture

import (
	"slices"
	"strings"
	"testing"
)

func TestLogMessages(t *testing.T) {
	for _, c := range []struct{ message, expressions, filled string }{
		{"total={order.total} for { name }", "order.total|name", "total=v for v"},
		{`{a} {a} {m["}"]} {new int[]{1}.length}`, `a|m["}"]|new int[]{1}.length`, "v v v v"},
		{`plain \{x\} {} }`, "", "plain {x} {} }"},
		{`@capture order.id, f(a, b), m["x,y"], ',',`, `order.id|f(a, b)|m["x,y"]|','`, ""},
		{"@captured {a}", "a", "@captured v"},
	} {
		parsed, err := ParseLogMessage(c.message)
		if err != nil {
			t.Errorf("%s: %v", c.message, err)
			continue
		}
		var hit Hit
		for _, expression := range parsed.Expressions() {
			hit.Captures = append(hit.Captures, Result{Expr: expression, Status: StatusOK, Value: text("v")})
		}
		parsed.Fill(&hit)
		if got := strings.Join(parsed.Expressions(), "|"); got != c.expressions || hit.Message != c.filled {
			t.Errorf("%s captures %s and prints %q; want %s and %q", c.message, got, hit.Message, c.expressions, c.filled)
		}
	}
	for message, problem := range map[string]string{"a {b": "column 3", "{": "not closed", `{"a}`: "not closed", "@capture ,": "names no value"} {
		if _, err := ParseLogMessage(message); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%s gave %v, want %s", message, err, problem)
		}
	}
}

func TestHitConditions(t *testing.T) {
	for text, want := range map[string][]int{
		"": {1, 2, 3, 4, 5, 6}, "3": {3}, "== 3": {3}, ">4": {5, 6}, ">= 4": {4, 5, 6}, "<3": {1, 2}, "<=3": {1, 2, 3}, " %3 ": {3, 6},
	} {
		condition, err := ParseHitCondition(text)
		if err != nil {
			t.Fatal(err)
		}
		var picked []int
		for pass := 1; pass <= 6; pass++ {
			if condition.Holds(pass) {
				picked = append(picked, pass)
			}
			if over := condition.Over(pass); pass < 6 && over != (pass >= want[len(want)-1]) {
				t.Errorf("%q: over after pass %d is %t", text, pass, over)
			}
		}
		if !slices.Equal(picked, want) {
			t.Errorf("%q picks %v, want %v", text, picked, want)
		}
	}
	for _, text := range []string{"0", "%0", "<1", "-2", "x>3", "99999999999999999999"} {
		if _, err := ParseHitCondition(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
