package dap

import (
	"testing"

	"github.com/tandem-debug/tandem/capture"
)

func TestATracesHitSaysWhereItStands(t *testing.T) {
	total := capture.Result{Expr: "total", Status: capture.StatusOK, Value: capture.Value{Kind: capture.KindPrimitive, Text: "3"}}
	for step, want := range map[capture.Step]string{
		{Phase: capture.PhaseLine}:                  "bp-1 before Cart.java:7: total=3",
		{Phase: capture.PhaseLeave}:                 "bp-1 leaves for Cart.java:7: total=3",
		{Phase: capture.PhaseLeave, Suspends: true}: "bp-1 is suspended at Cart.java:7: total=3",
		{Phase: capture.PhaseThrow, Unwinds: true}:  "bp-1 throws out of Cart.java:7: total=3",
	} {
		hit := capture.Hit{BreakpointID: "bp-1", Source: "shop/Cart.java", Line: 7, Step: &step, Captures: []capture.Result{total}}
		if got := hitLine(hit); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
