//go:build all

package jvm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

func launchKotlin(t *testing.T, jdk jvmtest.JDK) *sessiontest.Driver {
	t.Helper()
	fixture, library := jvmtest.CompileKotlin(t, jdk, "kotlin")
	spec := sessiontest.Spec(fixture, "shop.app.MainKt")
	spec.ClassPaths = append(spec.ClassPaths, library)
	registry := sessiontest.NewRegistry(t)
	registry.SourceCache = source.NewCache(t.TempDir())
	return sessiontest.Connect(t, registry, session.Agent, fixture).Start(spec)
}

func TestKotlinCaptures(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchKotlin(t, jdk)
		byClass := func(class, marker string) target.Place { return target.Place{Class: class, Line: d.At(marker).Line} }
		const everyCaller = "3,6 6,12 12,24 10,20 2,4 4,8 1,2 2,4 1,2 2,4 50,100"
		cases := []struct {
			place          target.Place
			captures, want string
		}{
			{d.At("top-level"), "net taxPercent", "100,20"},
			{d.At("companion"), "id", "7"},
			{d.At("object"), "order.id", "7"},
			{d.At("anonymous"), "prefix", `"heard"`},
			{d.At("lambda"), "base more", "40,2"},
			{d.At("suspend-before"), "key", "5"},
			{d.At("suspend-after"), "before answer", "6,1000"},
			{d.At("suspend-lambda"), "key", "5 5"}, // the line starts, and later goes on
			{d.At("extension"), "this.name price percent", `"pot",30,10`},
			{d.At("member-extension"), "this.name id Order.this.id taxPercent", `"tea",7,7,20`},
			{d.At("in-apply"), "this.id note count", `7,"none",1000`},
			{d.At("properties"), "order.note order.total order.isEmpty order.label order.items.size", `"rush",34,false,"order 7",2`},
			{byClass("Orders", "top-level"), "net", "100"},
			{byClass("shop.orders.Order", "companion"), "id", "7"},
			{target.Place{Class: "Orders", Method: "gross"}, "net", "100"},
			{target.Place{File: "Orders.kt", Line: d.At("top-level").Line}, "net", "100"},

			{d.At("twice-body"), "amount doubled", everyCaller},
			{byClass("Inlines", "twice-body"), "amount doubled", everyCaller},
			{d.At("four-last"), "amount half", "6,12 2,4"},
			{d.At("measured-call"), "label", `"sum" "walk" "inner"`},
			{d.At("shouted-body"), "this loud times", `"hey","HEY",2`},
			{d.At("reified-body"), "value", "133"},
			{d.At("member-inline"), "count step this.label", `0,10,"outer"`},
			{d.At("deferred-run"), "1", "1"},

			{d.At("calls-twice"), "amount", "103"},
			{d.At("calls-measured"), "second", "24"},
			{d.At("in-block"), "sum amount heading", `30,103,"[sum]"`},
			{d.At("field-before-foreign"), "label", `"outer"`},
			{d.At("in-deferred"), "third", "133"},
			{d.At("in-finally"), "fails", "false true"},
			{d.At("only-inlined-finally"), "fails", "false true"},
			{d.At("calls-use"), "count", "1000"},
			{d.At("in-loop"), "it", "1 2 3"},

			{d.At("shared-in-lambda"), "acc acc+step", "1,3"},
			{d.At("shared-in-object"), "acc word word.length()", `3,"a",1`},
			{d.At("shared"), "acc+1 word acc>9?0.5:acc", `4,"a3",3.0`},
		}
		set := make([]session.Breakpoint, len(cases))
		for i, c := range cases {
			set[i] = d.Capture(c.place, strings.Fields(c.captures)...)
			if strings.HasSuffix(c.place.File, "Orders.kt") && set[i].Binding.State != target.Pending {
				t.Errorf("%+v is %+v before it is installed", c.place, set[i].Binding)
			}
		}
		if code := d.RunToExit(); code != 0 {
			t.Fatalf("exit code %d:\n%s", code, d.Printed())
		}
		for i, c := range cases {
			if got := d.Captured(set[i]); got != c.want {
				t.Errorf("%s at %+v: got %s, want %s", c.captures, c.place, got, c.want)
			}
			if binding := d.State(set[i]).Binding; binding.State != target.Bound || binding.Reason != "" {
				t.Errorf("%+v ended as %+v", c.place, binding)
			}
			for _, hit := range d.HitsOf(set[i]) {
				if c.place.Line > 0 && hit.Line != c.place.Line || !strings.HasSuffix(c.place.File, d.SourcePath(hit.Source)) && filepath.IsAbs(c.place.File) {
					t.Errorf("a hit of %+v is at %s:%d", c.place, hit.Source, hit.Line)
				}
			}
		}
	})
}

func TestKotlinStopInInlinedCode(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchKotlin(t, jdk)
		d.RunTo("calls-twice")
		body := d.At("twice-body")
		inline := d.Set(session.BreakpointSpec{Place: body, Stop: session.StopOnce, Captures: []string{"amount"}})
		if inline.Binding.State != target.Bound {
			t.Fatalf("with its caller loaded it is %+v", inline.Binding)
		}
		d.NextStop()
		stack, err := d.Frames(d.Context(), session.At{}, 1)
		want := target.File{Path: filepath.Join("tools", "Inlines.kt")}
		if err != nil || stack.Frames[0].Line != body.Line || stack.Frames[0].File != want {
			t.Errorf("the top frame is %+v (%v)", stack.Frames, err)
		}
		scope, _, err := d.Variables(d.Context(), session.At{})
		var shown []string
		for _, v := range scope.Variables {
			if shown = append(shown, v.Name+"="+v.Value.String()); d.Value(v.Expression) != v.Value.String() {
				t.Errorf("%s is read again by %s, which gives %s", v.Name, v.Expression, d.Value(v.Expression))
			}
		}
		if got := strings.Join(shown, " "); got != "seed=3 amount$caller=103 amount=3 doubled=6" || err != nil {
			t.Errorf("the variables are %s (%v)", got, err)
		}
		lines, err := d.CodeLines(d.Context(), d.At("main-end").File, 1, 1000)
		text, _ := os.ReadFile(d.At("main-end").File)
		if err != nil || !slices.Contains(lines, d.At("in-deferred").Line) || slices.Max(lines) > strings.Count(string(text), "\n") {
			t.Errorf("the lines with code are %v (%v)", lines, err)
		}
		if d.RunToExit(); !strings.HasSuffix(d.Captured(inline), " 50") {
			t.Errorf("the caller that loaded later is missing from %s", d.Captured(inline))
		}
	})
}

func TestKotlinSteps(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := launchKotlin(t, jdk)
		walk := func(kind target.StepKind, markers ...string) {
			t.Helper()
			for _, marker := range markers {
				d.StepTo(kind, marker)
			}
		}
		d.RunTo("calls-twice")
		walk(target.StepInto, "twice-first", "twice-body", "calls-twice", "calls-four", "four-first")
		walk(target.StepOver, "four-last")
		walk(target.StepInto, "twice-first")
		walk(target.StepOut, "four-last", "calls-four")
		walk(target.StepInto, "calls-measured", "measured-first")
		walk(target.StepOver, "measured-call", "measured-after")

		d.RunTo("walk-one")
		walk(target.StepOver, "walk-two", "walk-three", "walk-block", "walk-three", "walk-four", "walk-print")

		d.RunTo("late-call")
		if d.At("late-call").Line != d.At("twice-first").Line {
			t.Fatal("the fixture must have these two on lines of one number")
		}
		walk(target.StepInto, "twice-first")
	})
}

func TestKotlinLibraryIsSkippedUnlessWanted(t *testing.T) {
	d := launchKotlin(t, jvmtest.Default(t))
	d.RunTo("walk-two")
	d.StepTo(target.StepInto, "walk-two") // the lambda, which map calls
	if got := d.Value("it"); got != "20" {
		t.Errorf("it is %s", got)
	}
	setFilter(t, d, target.StepFilter{Skip: []string{"java.*"}})
	step(t, d, target.StepInto)
	stack, err := d.Frames(d.Context(), session.At{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	top := stack.Frames[0]
	text, _ := os.ReadFile(top.File.Path)
	if lines := strings.Split(string(text), "\n"); top.File.Stale || len(lines) < top.Line || !strings.Contains(lines[top.Line-1], "transform(item)") {
		t.Errorf("want the line of the library that calls the lambda, got %+v", top)
	}
}

func TestKotlinInlineFunctionIsRefusedByName(t *testing.T) {
	d := launchKotlin(t, jvmtest.Default(t))
	refused := func(class, method, file, marker string) {
		t.Helper()
		for _, atExit := range []bool{false, true} {
			_, err := d.SetBreakpoint(session.BreakpointSpec{Place: target.Place{Class: class, Method: method, AtExit: atExit}})
			wantPart(t, method, err, "is an inline function")
			wantPart(t, method, err, fmt.Sprintf("%s:%d,", file, d.At(marker).Line))
		}
	}
	refused("InlinesKt", "twice", "Inlines.kt", "twice-first")
	refused("InlinesKt", "measured", "Inlines.kt", "measured-first")
	refused("InlinesKt", "nameOf", "Inlines.kt", "reified-body")
	d.RunTo("properties")
	refused("Meter", "add", "Main.kt", "member-inline") // its class is loaded
	if binding := d.Capture(target.Place{Class: "Meter", Method: "report"}, "1").Binding; binding.State != target.Bound || binding.Reason != "" {
		t.Errorf("a function that starts with an inlined call is %+v", binding)
	}
}

func TestKotlinCapturedVarIsAVariable(t *testing.T) {
	d := launchKotlin(t, jvmtest.Default(t))
	if _, err := d.Client.Configure(func(s *session.Settings) { s.AllowEval = true }); err != nil {
		t.Fatal(err)
	}
	d.RunTo("shared")
	for name, value := range map[string]string{"acc": "acc + 4", "word": `"b"`} {
		if _, _, err := d.Assign(d.Context(), session.At{}, target.Assignment{Target: name, Value: value}); err != nil {
			t.Fatal(err)
		}
	}
	scope, _, err := d.Variables(d.Context(), session.At{})
	var shown []string
	for _, v := range scope.Variables {
		shown = append(shown, v.Name+"="+v.Value.String())
	}
	wantPart(t, fmt.Sprint("the variables ", err), strings.Join(shown, " "), `acc=7 word="b"`)
	d.RunToExit()
	wantPart(t, "the output", d.Printed(), "tally 7 b")
}
