package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"Invoice", "InvoiceLine", "max_hits", "mainClass", "breakpoint_id", "line"}
	for name, want := range map[string]string{
		"Invoic":     "Invoice",
		"maxHits":    "max_hits",
		"main_class": "mainClass",
		"breakpoint": "breakpoint_id",
		"lin":        "line",
		"zebra":      "",
		"":           "",
	} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}
