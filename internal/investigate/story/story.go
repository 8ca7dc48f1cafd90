// Package story turns the hits of range traces into a short text that a bug can be diagnosed from.
package story

import (
	"slices"
	"sort"
	"strings"

	"github.com/tandem-debug/tandem/capture"
)

// Options say what Tell tells.
type Options struct {
	// MaxBytes bounds the text. Zero is no bound.
	MaxBytes int
	// After is a hit id: only what is newer is told.
	After int
	// Source returns the text of a line in the hit's file, or "". The hit has no captures. Source may be nil.
	Source func(hit capture.Hit, line int) string
	// Lines holds, by breakpoint id, the lines of a range that have code. Those that never ran are listed.
	Lines map[string][]int
}

// Told is a story.
type Told struct {
	Text string
	// Cut says that something was dropped to fit MaxBytes. Folding alone is no cut.
	Cut bool
	// Passes counts the calls, turns of loops and single hits since New, and Shown those in Text.
	Passes, Shown int
}

// Tell tells the story so far. It changes nothing, so it can be told again.
func (t *Trace) Tell(options Options) Told {
	told := Told{}
	for _, s := range t.sites {
		told.Passes += s.passes
	}
	choices := t.choose(options.After)
	fits := func(text string) bool { return options.MaxBytes <= 0 || len(text) <= options.MaxBytes }
	tell := func(shown, valueBytes int) string {
		p := page{trace: t, options: options, valueBytes: valueBytes}
		return p.write(choices[:shown], len(choices)-shown)
	}
	told.Text, told.Shown = tell(len(choices), 0), len(choices)
	if fits(told.Text) {
		return told
	}
	// Long values go first, then the least telling passes, then the middle of the one that is left.
	told.Cut = true
	told.Shown = sort.Search(len(choices), func(n int) bool { return !fits(tell(n+1, 2*briefBytes)) })
	if told.Shown > 0 {
		told.Text = tell(told.Shown, 2*briefBytes)
		return told
	}
	told.Shown = min(1, len(choices))
	told.Text = squeeze(tell(told.Shown, briefBytes), options.MaxBytes)
	return told
}

// Places returns a hit as Options.Source will be asked for it: at its own line, and at each caller that is told.
func Places(hit capture.Hit) []capture.Hit {
	hit = bare(hit)
	places := []capture.Hit{hit}
	for _, frame := range hit.Stack {
		places = append(places, atFrame(hit, frame))
	}
	return places
}

func atFrame(hit capture.Hit, frame capture.Frame) capture.Hit {
	hit.Class, hit.Method, hit.Line, hit.Source = frame.Class, frame.Method, frame.Line, ""
	if frame.SourceFile != "" {
		folder := frame.Class[:strings.LastIndexByte(frame.Class, '.')+1]
		hit.Source = strings.ReplaceAll(folder, ".", "/") + frame.SourceFile
	}
	return hit
}

// squeeze leaves out lines from the middle, since a pass begins with its inputs and ends with its outcome.
func squeeze(text string, maxBytes int) string {
	const mark = "(cut to fit)\n"
	if len(text) <= maxBytes {
		return text
	}
	if maxBytes < len(mark) {
		return ""
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.HasPrefix(line, cutNote) })
	start, end := "", ""
	for fromStart := false; len(lines) > 0; fromStart = !fromStart {
		switch room := maxBytes - len(start) - len(mark) - len(end); {
		case len(lines[0]) <= room && (fromStart || len(lines[len(lines)-1]) > room):
			start, lines = start+lines[0], lines[1:]
		case len(lines[len(lines)-1]) <= room:
			end, lines = lines[len(lines)-1]+end, lines[:len(lines)-1]
		default:
			lines = nil
		}
	}
	return start + mark + end
}
