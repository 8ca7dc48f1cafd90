package main

import "testing"

func TestAScriptsWrongOrMissingHitFailsTheRun(t *testing.T) {
	first, second := values{"1025", "1", "Customer 1", "4", "c1@example.com"}, values{"1026", "2", "Customer 2", "5", "c2@example.com"}
	if err := checkValues([]values{first, second}, 1025, 2); err != nil {
		t.Error(err)
	}
	blank := second
	blank[4] = ""
	for _, hits := range [][]values{{first}, {second, first}, {first, blank}, {first, second, second}} {
		if checkValues(hits, 1025, 2) == nil {
			t.Errorf("%q passed", hits)
		}
	}
}

func TestACaptureMayCostTwoLogpoints(t *testing.T) {
	for micros, met := range map[float64]bool{0: false, 5: true, 20: true, 20.1: false} {
		if got := timesMore("", "%f", pair[float64]{micros, 10}, goalLogpoints); got.met != met {
			t.Errorf("%g against 10: %+v", micros, got)
		}
	}
}
