package jvm_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

const swapSource = `import java.util.Scanner;
class Untouched implements Comparable<Untouched> { public int compareTo(Untouched other) { return 0; } }
class Price {
    static int of(%s quantity) {
        int base = 10; // BASE
        %s
        return (int) (base * quantity); // RESULT
    }
}
public class Swap {
    public static void main(String[] args) {
        new Untouched();
        Scanner in = new Scanner(System.in);
        while (true) {
            int quantity = in.nextInt(); // READ
            System.out.println("price " + Price.of(quantity)); // PRINT
        }
    }
}
`

func TestReloadedCodeRunsAndTakesBreakpoints(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		sources, classes := t.TempDir(), t.TempDir()
		build := func(parameterType, addedLine string) jvmtest.Fixture {
			if err := os.WriteFile(filepath.Join(sources, "Swap.java"), fmt.Appendf(nil, swapSource, parameterType, addedLine), 0o644); err != nil {
				t.Fatal(err)
			}
			fixture := jvmtest.Compile(t, jdk, sources)
			if err := os.RemoveAll(classes); err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(classes, os.DirFS(fixture.Classes)); err != nil {
				t.Fatal(err)
			}
			fixture.Classes = classes
			return fixture
		}
		fixture := build("int", "")
		running := fixture.Listen(t, false, "Swap")
		price := func(quantity, want string) {
			running.Send(t, quantity)
			wantText(t, "the price", running.Expect(t, `price (\d+)\s`)[1], want)
		}
		price("1", "10")
		d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture).Start(launch.Spec{Attach: &launch.Attach{Port: running.Port}})
		reload := func() string {
			reloaded, err := d.Reload(d.Context(), nil)
			return strings.TrimSpace(fmt.Sprintln(reloaded, err))
		}
		wantText(t, "with no change", reload(), "[] <nil>")
		old := d.Capture(d.At("RESULT"), "base")
		d.Set(session.BreakpointSpec{Place: d.At("BASE"), Stop: session.StopOnce})
		running.Send(t, "2")
		d.NextStop()

		build("int", "int surcharge = 5; base += surcharge; // ADDED")
		wantText(t, "a longer body", reload(), "[Price] <nil>")
		wantText(t, "again", reload(), "[] <nil>")
		scope, _, err := d.Variables(d.Context(), session.At{})
		wantPart(t, "the frame that runs the old code", fmt.Sprint(scope.Note, err), "has been replaced")
		added := d.Capture(d.At("ADDED"), "base")
		d.StepTo(target.StepRestart, "BASE")
		if _, err := d.Resume(d.Context(), "", false); err != nil {
			t.Fatal(err)
		}
		running.Expect(t, "price 30")
		price("3", "45")
		wantText(t, "the old capture point", d.Captured(old), "15 15")
		wantText(t, "the new one", d.Captured(added), "10 10")

		build("long", "base++;")
		wantPart(t, "a changed signature", reload(), "signature changed")
		price("4", "60")
		wantText(t, "after the refusal", d.Captured(old), "15 15 15")

		d.Set(session.BreakpointSpec{Place: d.At("PRINT"), Stop: session.StopOnce})
		running.Send(t, "5")
		d.NextStop()
		d.RunTo("READ")
		if outcome, err := d.Step(d.Context(), session.At{}, target.StepOver, 0); err != nil || outcome.Kind != session.Running {
			t.Fatalf("a step over a read gave %+v, %v", outcome, err)
		}
		build("int", "base = 1;")
		wantText(t, "during a step", reload(), "[Price] <nil>")
		running.Send(t, "6")
		if stop := d.NextStop(); stop.Reason != target.ReasonStep || stop.Location.Line != d.At("PRINT").Line {
			t.Errorf("the step ended for %s at %+v", stop.Reason, stop.Location)
		}

		d.RunTo("BASE")
		build("int", "base = 2;")
		wantText(t, "at a stop", reload(), "[Price] <nil>")
		d.StepTo(target.StepOver, "PRINT") // out of the old code, which has no lines
	})
}

func TestAClassThatAJarShadowsIsNotReloaded(t *testing.T) {
	t.Parallel()
	jdk, sources, jar := jvmtest.Default(t), t.TempDir(), filepath.Join(t.TempDir(), "first.jar")
	build := func(addedLine string) jvmtest.Fixture {
		if err := os.WriteFile(filepath.Join(sources, "Swap.java"), fmt.Appendf(nil, swapSource, "int", addedLine), 0o644); err != nil {
			t.Fatal(err)
		}
		return jvmtest.Compile(t, jdk, sources)
	}
	if out, err := exec.Command(jdk.Tool("jar"), "cf", jar, "-C", build("base = 7;").Classes, "Price.class").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	fixture := build("")
	running := fixture.Listen(t, false, "-cp", jar+string(os.PathListSeparator)+fixture.Classes, "Swap")
	running.Send(t, "1")
	running.Expect(t, "price 7")
	d := sessiontest.Attach(t, fixture, running)
	for _, c := range []struct {
		folders []string
		want    string
	}{{nil, "[] <nil>"}, {[]string{fixture.Classes}, "[Price] <nil>"}} {
		reloaded, err := d.Reload(d.Context(), c.folders)
		wantText(t, fmt.Sprint("with the folders ", c.folders), fmt.Sprint(reloaded, " ", err), c.want)
	}
}
