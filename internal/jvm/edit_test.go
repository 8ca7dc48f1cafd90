package jvm_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestARowKeepsItsBoxOnlyForANumberThatFits(t *testing.T) {
	t.Parallel()
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "expressions")
	d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Editor, fixture).Start(sessiontest.Spec(fixture, "paths.Generics"))
	d.RunTo("generics")
	for _, c := range []struct{ in, row, value, want string }{
		{"objects", "[1]", `"77"`, "String"},
		{"objects", "[1]", "7", "Integer"},
		{"objects", "[1]", "true", "Boolean"},
		{"objects", "[2]", "7", "Long"},
		{"objects", "[2]", "2.5", "Double"},
		{"settings", `"k"`, "2.5", "Double"},
		{"settings", `"k"`, `"77"`, "String"},
		{"longs", "[0]", "null", ""},
		{"longs", "[0]", "7", "Long"},
		{"longs", "[0]", `"77"`, "Long"}, // refused, as the next is
		{"longs", "[0]", "2.5", "Long"},
	} {
		containers, _, err := d.Evaluate(d.Context(), session.At{}, session.Peek, c.in)
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := d.Assign(d.Context(), session.At{}, target.Assignment{In: containers[0].Ref, Target: c.row, Value: c.value}); err != nil {
			t.Fatal(err)
		}
		element := c.in + c.row
		if c.row[0] != '[' {
			element = c.in + "[" + c.row + "]"
		}
		wantText(t, fmt.Sprint(c), d.Value(element+` == null ? "" : `+element+".getClass().getSimpleName()"), `"`+c.want+`"`)
	}
	d.RunToExit()
	wantPart(t, "the output", d.Printed(), "{1=x} [7] [s, true, 2.5] {k=77}")
}

func TestOldCodeSaysWhyItsVariablesAreGone(t *testing.T) {
	t.Parallel()
	jdk, sources, classes := jvmtest.Default(t), t.TempDir(), t.TempDir()
	build := func(addedLine string) jvmtest.Fixture {
		if err := os.WriteFile(filepath.Join(sources, "Swap.java"), fmt.Appendf(nil, swapSource, "int", addedLine), 0o644); err != nil {
			t.Fatal(err)
		}
		fixture := jvmtest.Compile(t, jdk, sources)
		if err := errors.Join(os.RemoveAll(classes), os.CopyFS(classes, os.DirFS(fixture.Classes))); err != nil {
			t.Fatal(err)
		}
		fixture.Classes = classes
		return fixture
	}
	fixture := build("")
	running := fixture.Listen(t, false, "Swap")
	d := sessiontest.Attach(t, fixture, running)
	d.Set(session.BreakpointSpec{Place: d.At("RESULT"), Stop: session.StopOnce})
	running.Send(t, "2")
	d.NextStop()
	build("base++;")
	if _, err := d.Reload(d.Context(), nil); err != nil {
		t.Fatal(err)
	}
	wantPart(t, "a local", d.Value("base"), "restart the frame")
}
