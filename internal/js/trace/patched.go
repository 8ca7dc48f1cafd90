package trace

import "github.com/tandem-debug/tandem/internal/js/script"

// ChooseVariables sets the Variables and Outer of one function's sites, for a caller that has found them without V8.
func (r Range) ChooseVariables(f *script.Function, sites, inRange []*Site) {
	(&planner{Range: r, function: f}).chooseVariables(sites, inRange)
}
