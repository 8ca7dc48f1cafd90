package jvm_test

import (
	"slices"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestSourcesGiveImportsAndCodeLines(t *testing.T) {
	d := sessiontest.Launch(t, jvmtest.Compile(t, jvmtest.Default(t), "sources"), "shop.Till")
	// The class files know nothing of an import that is unused.
	byFile := d.Capture(d.At("sells"), "MAX_VALUE")
	byClass := d.Capture(target.Place{Class: "Till", Method: "sell"}, "MAX_VALUE")
	d.RunTo("taxes")
	for _, got := range []string{d.Captured(byFile), d.Captured(byClass), d.Value("MAX_VALUE")} {
		if got != "2147483647" {
			t.Errorf("an imported constant is %s", got)
		}
	}

	from, unloaded := d.At("sells"), d.At("not-loaded").Line
	lines, err := d.CodeLines(d.Context(), from.File, from.Line, unloaded)
	blank := d.At("taxes").Line - 2
	if err != nil || len(lines) == 0 || lines[0] != from.Line || lines[len(lines)-1] != unloaded || slices.Contains(lines, blank) {
		t.Errorf("the lines with code from %d to %d are %v (%v)", from.Line, unloaded, lines, err)
	}
}
