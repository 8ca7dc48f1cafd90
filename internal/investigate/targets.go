package investigate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// Limits on what a run traces.
const (
	MaxTargets    = 5
	MaxRangeLines = 200
	// maxTargetHits lets a program with a hot loop in a range get to its end.
	maxTargetHits = 100_000

	maxExceptions  = 20
	exceptionStack = 5
)

const fixTargets = "correct the targets and call again"

// Target is a range of lines to trace.
type Target struct {
	// Path is absolute, relative to the workspace, or the end of a path.
	Path string
	// EndLine is included. Zero means StartLine.
	StartLine, EndLine int
	// Captures replace the default, which is the variables that each line changes.
	Captures  []string
	Condition string
	Stop      bool
}

// located is a Target that was checked against its file.
type located struct {
	Target
	file  string   // absolute
	lines []string // as the file was then
	// unreadable says why some of the lines' text is lost.
	unreadable error
}

func (t located) String() string {
	name := fmt.Sprintf("%s:%d", filepath.Base(t.file), t.StartLine)
	if t.EndLine > t.StartLine {
		name += fmt.Sprint("-", t.EndLine)
	}
	return name
}

func (t located) spec() session.BreakpointSpec {
	return session.BreakpointSpec{
		Place:    target.Place{File: t.file, Line: t.StartLine, EndLine: t.EndLine},
		Captures: t.Captures, Condition: t.Condition, MaxHits: maxTargetHits,
	}
}

// locator checks targets with no program at hand.
type locator struct {
	client  *session.Client
	runtime target.Runtime
	roots   []string
}

func (l locator) locateAll(targets []Target) ([]located, error) {
	if len(targets) < 1 || len(targets) > MaxTargets {
		return nil, refuse(InvalidTargets, fixTargets, "there are %d targets; give 1 to %d, each with path, startLine and endLine", len(targets), MaxTargets)
	}
	finder := source.NewFinder(l.roots...)
	var all []located
	for i, given := range targets {
		t, refusal := l.locate(given, finder)
		overlaps := func(other located) bool {
			return source.Same(other.file, t.file) && other.StartLine <= t.EndLine && t.StartLine <= other.EndLine
		}
		if at := slices.IndexFunc(all, overlaps); refusal == nil && at >= 0 {
			refusal = refuse(InvalidTargets, "make one range of the two", "%s overlaps %s", t, all[at])
		}
		if refusal != nil {
			refusal.Message = fmt.Sprintf("targets[%d]: %s", i, refusal.Message)
			return nil, refusal
		}
		all = append(all, t)
	}
	return all, nil
}

func (l locator) locate(given Target, finder *source.Finder) (located, *Error) {
	t := located{Target: given}
	t.EndLine = cmp.Or(t.EndLine, t.StartLine)
	switch {
	case t.StartLine < 1 || t.EndLine < t.StartLine:
		return t, refuse(InvalidTargets, fixTargets, "the lines are %d to %d; they count from 1, and endLine is not before startLine", t.StartLine, t.EndLine)
	case t.EndLine-t.StartLine >= MaxRangeLines:
		return t, refuse(InvalidTargets, "trace the few lines that would settle your hypothesis",
			"the range has %d lines; the limit is %d", t.EndLine-t.StartLine+1, MaxRangeLines)
	}
	var refusal *Error
	if t.file, refusal = l.find(t.Path, finder); refusal != nil {
		return t, refusal
	}
	if !l.runtime.Owns(t.file) {
		return t, refuse(UnsupportedTarget, "name a file that ends in "+strings.Join(l.runtime.Extensions, " "),
			"%.200s is not a source file of the runtime %s", t.Path, l.runtime.Name)
	}
	content, err := source.Load(t.file)
	if err != nil {
		return t, refuse(UnsupportedTarget, fixTargets, "%v", err)
	}
	t.lines, t.unreadable = content.Lines(), content.Unreadable
	if t.EndLine > len(t.lines) {
		return t, refuse(InvalidTargets, fixTargets, "%.200s has %d lines, so there is no line %d", t.Path, len(t.lines), t.EndLine)
	}
	if err := l.client.CheckBreakpoint(t.spec(), l.runtime); err != nil {
		return t, refuse(InvalidTargets, fixTargets, "%v", err)
	}
	return t, nil
}

func (l locator) find(path string, finder *source.Finder) (string, *Error) {
	const listed = 5
	for _, root := range l.roots {
		if info, err := os.Stat(resolve(root, path)); err == nil && info.Mode().IsRegular() {
			return resolve(root, path), nil
		}
	}
	if err := source.CheckLocal(path); err != nil {
		return "", refuse(InvalidTargets, fixTargets, "%v", err)
	}
	matches := finder.Match(path)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", refuse(InvalidTargets, "give more of the path", "%d files are called %.200s: %s", len(matches), path, l.some(matches, listed))
	}
	if alike := finder.Match(filepath.Base(path)); len(alike) > 0 {
		return "", refuse(InvalidTargets, fixTargets, "there is no file %.200q; did you mean %s?", path, l.some(alike, listed))
	}
	return "", refuse(InvalidTargets, "give an absolute path, or one from the workspace", "there is no file %.200q in %s", path, l.roots[0])
}

func (l locator) some(paths []string, count int) string {
	var names []string
	for _, path := range paths[:min(count, len(paths))] {
		names = append(names, relative(l.roots[0], path))
	}
	return strings.Join(names, ", ")
}

func readLines(file string) ([]string, error) {
	content, err := source.Load(file)
	return content.Lines(), err
}

// checkCode refuses a range without code. It passes one whose file the program does not know yet.
func checkCode(ctx context.Context, member *session.Member, t located) error {
	lines, _ := member.CodeLines(ctx, t.file, 1, len(t.lines))
	at, _ := slices.BinarySearch(lines, t.StartLine)
	if len(lines) == 0 || at < len(lines) && lines[at] <= t.EndLine {
		return nil
	}
	nearest := strings.Trim(fmt.Sprint(lines[max(0, at-1):min(at+1, len(lines))]), "[]")
	return refuse(InvalidTargets, "move the range, or compile if the file has changed",
		"no code at %s; the nearest lines with code: %s", t, strings.ReplaceAll(nearest, " ", ", "))
}

func resolve(base, path string) string { return source.Resolve(base, path) }

func relative(base, path string) string {
	if inside, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
