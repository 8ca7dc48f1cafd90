package jvm

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/target"
)

// isInlined reports a position in the body of a Kotlin inline function, in the frame of its caller.
func isInlined(r *mirror.Reader, at position) bool {
	if sourceMap, _ := r.SourceMap(at.Method.Owner); !sourceMap.Inlined(at.line) {
		return false
	}
	in, _ := r.InliningAt(at.Method, at.Index)
	return len(in.Functions) > 0
}

// passesInlined treats Kotlin's inline functions as the calls that they are in the source. To the JVM they are
// only more lines of the caller. A lambda that is inlined with one counts as lines of the function that wrote it.
func (s *stepper) passesInlined(r *mirror.Reader, at position) bool {
	code, err := origin.Of(r, at.Method.Owner)
	if err != nil || code.Map == nil || at.depth < s.origin.depth {
		return false
	}
	here, isLine := code.Written(at.line)
	if !isLine || here.Source != code.Source && s.filter.skipsSource(here.Source) {
		return true
	}
	if at.depth != s.origin.depth || at.Method != s.origin.Method {
		return false
	}
	began, _ := code.Written(s.origin.line)
	from, _ := r.InliningAt(at.Method, s.origin.Index) // without the markers, the lines alone decide
	now, _ := r.InliningAt(at.Method, at.Index)
	switch {
	case s.kind == target.StepInto:
		return here == began && slices.Equal(from.Markers, now.Markers)
	case !startsWith(from.Functions, now.Functions), code.Map.Inlined(at.line) && len(now.Markers) == 0 && !code.Map.Inlined(s.origin.line):
		return true // in a function that was called from here
	case len(now.Functions) < len(from.Functions):
		return !startsWith(from.Markers, now.Markers) // back in the caller, or else in a lambda that this function calls
	}
	return s.leavesInlined || here == began
}

// startsWith goes by names, since a suspend function declares its markers anew after each suspension.
func startsWith(markers, start []*mirror.Local) bool {
	return len(start) <= len(markers) && slices.EqualFunc(markers[:len(start)], start, func(a, b *mirror.Local) bool { return a.Name == b.Name })
}

// skipsSource applies the patterns to the file that inlined code came from, as they would apply to its class.
func (f *stepFilter) skipsSource(relative string) bool {
	name := strings.ReplaceAll(strings.TrimSuffix(relative, ".kt"), "/", ".") + "Kt"
	return matchesAny(f.Skip, name) && !matchesAny(f.Allow, name)
}
