package jvm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %q, want %q", what, got, want)
	}
}

func wantPart(t *testing.T, what string, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("%s = %q, want it to hold %q", what, fmt.Sprint(got), part)
	}
}

func TestLinesBindBeforeTheyFirstRun(t *testing.T) {
	t.Parallel()
	cases := []struct{ marker, capture, want string }{
		{"STATIC-INIT", "1", "1"},
		{"FIELD-INIT", "this.size", "0 0"},
		{"NESTED", "other.size", "1"},
		{"DEFAULT-METHOD", "1", "1"},
		{"ANONYMOUS", "1", "1"},
		{"LOCAL", "n", "1"},
		{"MAP-LAMBDA", "n", "1 2 3"},
		{"FILTER-LAMBDA", "m", "10 20 30"},
		{"FIRST-BLOCK", "1", "1"},
		{"SECOND-BLOCK", "1", "1"},
		{"SHARED-LINE", "seed", "57 57"},
		{"SPREAD", "1", "1"},
		{"LOOP-HEAD", "spread", "2 3 4"},
		{"FINALLY", "cleanups", "0 10"},
	}
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := sessiontest.Launch(t, jvmtest.Compile(t, jdk, "placement"), "place.Main")
		set := map[string][]session.Breakpoint{}
		for _, c := range cases {
			byFile := d.At(c.marker)
			for _, place := range []target.Place{byFile, {File: "Main.java"}, {Class: "place.Main"}, {Class: "Main"}} {
				place.Line = byFile.Line
				set[c.marker] = append(set[c.marker], d.Capture(place, c.capture))
			}
		}
		sibling := d.Capture(d.At("SIBLING"), "n")
		nestedByName := d.Capture(target.Place{Class: "Main.Nested", Line: d.At("NESTED").Line}, "size")
		neverLoaded := d.Capture(d.At("NEVER-LOADED"))
		d.RunToExit()

		for _, c := range cases {
			for _, breakpoint := range set[c.marker] {
				got := d.Captured(breakpoint)
				if strings.HasSuffix(c.marker, "-LAMBDA") { // the line is also in main, where the parameter is not
					got = strings.Join(onlyIn("lambda$", d, breakpoint), " ")
				}
				wantText(t, fmt.Sprintf("%s by %+v", c.marker, breakpoint.Spec.Place), got, c.want)
			}
		}
		wantText(t, "another top-level class", d.Captured(sibling), "5")
		wantText(t, "a nested class by name", d.Captured(nestedByName), "3")
		wantPart(t, "why no hits", d.State(neverLoaded).WhyNoHits, "waiting for place.Main$NeverLoaded to load")
	})
}

func onlyIn(methodPrefix string, d *sessiontest.Driver, breakpoint session.Breakpoint) (values []string) {
	for _, hit := range d.HitsOf(breakpoint) {
		if strings.HasPrefix(hit.Method, methodPrefix) {
			values = append(values, hit.Captures[0].String())
		}
	}
	return values
}

func TestMethodsAndExceptionsBindByName(t *testing.T) {
	t.Parallel()
	cases := []struct {
		place         target.Place
		capture, want string
	}{
		{target.Place{Class: "Main", Method: "twice"}, "args[0]", `4 "ab"`},
		{target.Place{Class: "Main", Method: "countDown"}, "n", "3 2"},
		{target.Place{Class: "Main", Method: "drain"}, "n", "3 2"},
		{target.Place{Class: "Main$Nested", Method: "compareTo"}, "size", "3"},
		{target.Place{Class: "Nested", Method: "<init>"}, "1", "1 1"},
		{target.Place{Class: "Nested", Method: "Nested"}, "1", "1 1"},
		{target.Place{Class: "Cat", Method: "speak"}, "this.getClass().getName()", `"place.Cat"`},
		{target.Place{Class: "Invoice", Method: "total"}, "this.getClass().getName()", `"place.Invoice"`},
		{target.Place{Class: "Service", Method: "total"}, "this.getClass().getName()", `"place.InvoiceService"`},
		{target.Place{Class: "Stack", Method: "depth"}, "this.getClass().getName()", `"place.Stack"`},
		{target.Place{File: "Main.java", Method: "work"}, "n", "5"},
		{target.Place{Exception: "Refused", Caught: true, Uncaught: true}, "e.getMessage()", `"no" "at last"`},
		{target.Place{Exception: "place.Refused", Uncaught: true}, "e.getMessage()", `"at last"`},
		{target.Place{Exception: "NumberFormatException", Caught: true}, "e.getMessage()", `"For input string: \"x\""`},
	}
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := sessiontest.Launch(t, jvmtest.Compile(t, jdk, "placement"), "place.Main")
		var set []session.Breakpoint
		for _, c := range cases {
			set = append(set, d.Capture(c.place, c.capture))
		}
		if code := d.RunToExit(); code != 1 {
			t.Errorf("exit code %d, want 1", code)
		}
		for i, c := range cases {
			wantText(t, fmt.Sprintf("%+v", c.place), d.Captured(set[i]), c.want)
		}
	})
}

func TestWhatCannotBindSaysWhy(t *testing.T) {
	t.Parallel()
	d := sessiontest.Launch(t, jvmtest.Compile(t, jvmtest.Default(t), "placement"), "place.Main")
	blank := d.At("NO-CODE").Line
	nearest := fmt.Sprintf("the nearest lines with code are %d and %d", d.At("NEVER-LOADED").Line, blank+3)
	for place, reason := range map[target.Place]string{
		d.At("NO-CODE"):                               nearest,
		{Class: "Main", Line: blank}:                  nearest,
		{Class: "Main", Line: 9999}:                   "is the class compiled from this source?",
		{Class: "Main", Method: "twise"}:              "has no method twise; the nearest is twice",
		{Class: "Refus*", Method: "x"}:                "has a wildcard",
		{Exception: "java.lang.String", Caught: true}: "is not a Throwable",
		{Class: "Runnable", Method: "run"}:            "abstract or native",
		{Class: "place.Sibling", Line: blank}:         "has no code",
	} {
		_, err := d.SetBreakpoint(session.BreakpointSpec{Place: place})
		wantPart(t, fmt.Sprintf("the refusal of %+v", place), err, reason)
	}
	for place, reason := range map[target.Place]string{
		{Class: "Invoic", Method: "total"}:                  "nearest: place.Invoice",
		{Class: "other.Invoice", Method: "total"}:           "nearest: place.Invoice",
		{File: "Mian.java", Line: 3}:                        "no class compiled from Mian.java",
		{Exception: "IllegalStateExcepton", Uncaught: true}: "no class called IllegalStateExcepton",
	} {
		binding := d.Capture(place).Binding
		if wantPart(t, fmt.Sprintf("the reason of %+v", place), binding.Reason, reason); binding.State != target.Pending {
			t.Errorf("%+v is in state %d, want pending", place, binding.State)
		}
	}
	_, err := d.SetBreakpoint(session.BreakpointSpec{Place: target.Place{Class: "place", Method: "total"}})
	if ambiguous := new(target.AmbiguousError); !errors.As(err, &ambiguous) || len(ambiguous.Candidates) < 2 {
		t.Errorf("a package's name gave %v, want the candidates", err)
	}
}

func TestClassesWithoutLinesSayHowToGetThem(t *testing.T) {
	t.Parallel()
	d := sessiontest.Launch(t, jvmtest.Compile(t, jvmtest.Default(t), "placement", "-g:none"), "place.Main")
	_, err := d.SetBreakpoint(session.BreakpointSpec{Place: target.Place{Class: "Main", Line: d.At("FINALLY").Line}})
	wantPart(t, "the refusal", err, "compile with -g")
	byMethod := d.Capture(target.Place{Class: "Sibling", Method: "work"}, "args[0]")
	d.RunToExit()
	wantText(t, "the argument", d.Captured(byMethod), "5")
}

func TestEveryLoadersCopyIsHit(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		plugin := jvmtest.Compile(t, jdk, "placement-plugin")
		host := jvmtest.Compile(t, jdk, "placement").Listen(t, false, "loaders.Host", plugin.Classes)
		command := func(line string) {
			host.Send(t, line)
			host.Expect(t, "done "+line)
		}
		command("load")
		command("load")
		d := sessiontest.Attach(t, plugin, host)
		byFile := d.Capture(d.At("PLUGIN"), "copy")
		byName := d.Capture(target.Place{Class: "Plugin", Method: "accept"}, "copy")
		unsure := d.Capture(target.Place{Class: "Plugin", Line: d.At("PLUGIN-NO-CODE").Line})
		command("load")
		command("run")
		wantText(t, "by file", d.Captured(byFile), "0 1 2")
		wantText(t, "by name", d.Captured(byName), "0 1 2")
		wantPart(t, "a line off the class path", unsure.Binding.Reason, "it may be in plugin.Plugin$Unused, which is not loaded")
	})
}

func TestAttachCatchesTheFirstPassOfAWaitingJVM(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "placement")
		d := sessiontest.Attach(t, fixture, fixture.Listen(t, true, "place.Main"))
		if state := d.Status(d.Context()).State; state != session.Waiting {
			t.Fatalf("the session is %s, want waiting", state)
		}
		first := d.Capture(d.At("STATIC-INIT"), "1")
		d.RunToExit()
		wantText(t, "after the exit", d.Captured(first), "1")
	})
}
