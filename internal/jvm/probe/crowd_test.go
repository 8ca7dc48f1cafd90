//go:build all

package probe_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

// With 100,000 virtual threads, each suspension of all costs the program seconds.
func TestTooManyVirtualThreadsAreNotSuspendedInVain(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "virtual")
		jvm := fixture.Listen(t, false, "-Xmn256m", "Crowd")
		jvm.Expect(t, "ready")
		proxy, err := jdwpproxy.Start(jvm.Port, 0)
		must(t, err)
		t.Cleanup(proxy.Close)
		d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Editor, fixture).Using(target.EngineAuto)
		d.Start(launch.Spec{Attach: &launch.Attach{Port: proxy.Port()}})

		// Threads that have ended are no crowd, though they have ids and are not collected yet.
		visits := d.Set(unguarded(session.BreakpointSpec{Place: d.At("CROWD_VISIT"), Captures: []string{"1"}}))
		jvm.Send(t, "-6000")
		jvm.Expect(t, "passed -12000")
		remove(t, d, visits)

		early := d.Capture(d.At("CROWD_FIRST"), "count")
		freezes := proxy.Freezes()
		if early.Binding.Engine != target.EngineInline || freezes == 0 {
			t.Fatalf("before the crowd: %+v, after %d suspensions", early.Binding, freezes)
		}
		jvm.Send(t, "5001")
		jvm.Expect(t, "passed 10002")

		remove(t, d, early)
		late := d.Capture(d.At("CROWD_SECOND"), "doubled")
		if late.Binding.Engine != target.EngineStop || !strings.Contains(late.Binding.EngineReason, "more than 5000 virtual threads") {
			t.Errorf("in the crowd: %+v", late.Binding)
		}
		jvm.Send(t, "2")
		jvm.Expect(t, "passed 4")
		if got := d.Captured(late); got != "4" {
			t.Errorf("captured %q", got)
		}
		dump, err := d.DumpThreads(d.Context(), 5)
		if err != nil || !slices.ContainsFunc(dump.Threads, func(s session.ThreadState) bool { return s.Thread.Name == "main" && len(s.Frames) > 0 }) {
			t.Errorf("the dump is %+v, %v", dump, err)
		}
		if more := proxy.Freezes() - freezes; more != 0 {
			t.Errorf("the crowd was suspended %d times", more)
		}
	})
}
