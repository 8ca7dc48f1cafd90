//go:build all

package jvm_test

import (
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/sessiontest"
)

// The virtual threads run on during a dump, but for those that are found to own a lock.
func TestDumpsAmongVirtualThreadsFindTheOneDeadlockAndLetAllGo(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "virtual")
		jvm := fixture.Listen(t, false, "Contend")
		jvm.Expect(t, "ready")
		d := sessiontest.Attach(t, fixture, jvm)
		for range 15 {
			dump, err := d.DumpThreads(d.Context(), 10)
			if err != nil || len(dump.Deadlocks) != 1 || len(dump.Deadlocks[0]) != 2 {
				t.Fatalf("the deadlocks are %+v, %v", dump.Deadlocks, err)
			}
			for _, s := range dump.Deadlocks[0] {
				if want := map[bool]string{true: "stuck-virtual", false: "stuck-platform"}[s.Virtual]; s.Thread.Name != want || len(s.Frames) == 0 {
					t.Fatalf("in the deadlock: %+v", s)
				}
			}
		}
		jvm.Send(t, "")
		jvm.Expect(t, "all done")
	})
}
