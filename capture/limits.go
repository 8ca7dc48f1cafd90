// Package capture holds what a capture point declares and what it yields: limits, value trees, hits and the
// store that keeps them. It knows no protocol and no runtime.
package capture

import "fmt"

// Level says how much of the debugged program's own code a read may run.
type Level int

const (
	// Safe runs nothing.
	Safe Level = iota
	// Getters may also call no-argument JavaBeans getters, size, isEmpty, length, toString and hashCode.
	Getters
	// Eval may do anything.
	Eval
)

// Limits bound one read of a value.
type Limits struct {
	// MaxDepth is how many levels of members are shown. With zero, only the value itself is read.
	MaxDepth int `json:"maxDepth"`
	// MaxStrLen is how many characters of a string are shown.
	MaxStrLen int `json:"maxStrLen"`
	// MaxCollSize is how many elements or entries of a collection are shown.
	MaxCollSize int `json:"maxCollSize"`
	// MaxFields is how many fields of an object are shown.
	MaxFields int `json:"maxFields"`
	// MaxRenderNodes is how many values the whole tree may hold.
	MaxRenderNodes int `json:"maxRenderNodes"`
}

// DefaultLimits returns the limits that a client starts with.
func DefaultLimits() Limits {
	return Limits{MaxDepth: 5, MaxStrLen: 500, MaxCollSize: 20, MaxFields: 50, MaxRenderNodes: 1000}
}

// Validate refuses limits that are not positive, or so high that one read could exhaust memory.
func (l Limits) Validate() error {
	for _, limit := range []struct {
		name           string
		value, ceiling int
	}{
		{"maxDepth", l.MaxDepth, 64},
		{"maxStrLen", l.MaxStrLen, 1_000_000},
		{"maxCollSize", l.MaxCollSize, 100_000},
		{"maxFields", l.MaxFields, 10_000},
		{"maxRenderNodes", l.MaxRenderNodes, 100_000},
	} {
		if limit.value < 1 || limit.value > limit.ceiling {
			return fmt.Errorf("%s is %d; give a value from 1 to %d", limit.name, limit.value, limit.ceiling)
		}
	}
	return nil
}

// Tighter returns limits that show less, or false when nothing more can be left out.
// Breadth and depth go first, since a short string says more than a deep tree of stubs.
func (l Limits) Tighter() (Limits, bool) {
	const fewNodes, shortText = 64, 16
	next := l
	next.MaxRenderNodes = max(1, l.MaxRenderNodes*2/3)
	if l.MaxStrLen > DefaultLimits().MaxStrLen || l.MaxRenderNodes <= fewNodes {
		next.MaxStrLen = min(l.MaxStrLen, max(shortText, l.MaxStrLen*2/3))
	}
	return next, next != l
}
