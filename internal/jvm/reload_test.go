package jvm_test

import (
	"fmt"
	"os"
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
        for (Scanner in = new Scanner(System.in); in.hasNextInt(); ) System.out.println("price " + Price.of(in.nextInt()));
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
	})
}
