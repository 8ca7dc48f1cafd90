package python

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/python/probe"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/suggest"
	"github.com/tandem-debug/tandem/internal/target"
)

// site is the lines that a place means, in a file as the program names it.
type site struct {
	path    string
	lines   []int
	binding target.Binding
}

// noCode is why a place cannot be bound.
type noCode string

func (n noCode) Error() string { return string(n) }

// moduleCode, as a Place's Method, is the code outside all functions. It is Python's own name for that.
const moduleCode = "<module>"

func entryOf(p running) *target.Place {
	switch {
	case p.Module != "":
		return &target.Place{Class: p.Module, Method: moduleCode}
	case p.Script != "":
		return &target.Place{File: source.Resolve(p.dir, p.Script), Method: moduleCode}
	}
	return nil
}

func (t *debuggee) place(ctx context.Context, place target.Place) (site, error) {
	switch {
	case place.Field != "":
		return site{}, python.Lacks("watching a field", "set a breakpoint with a condition where it is assigned")
	case place.Exception != "":
		return site{binding: target.Binding{State: target.Bound, Class: place.Exception, Engine: target.EngineInline}}, nil
	}
	at, err := t.placeInFile(ctx, place)
	if why := noCode(""); errors.As(err, &why) {
		return site{binding: target.Binding{State: target.Unbindable, Reason: string(why)}}, nil
	}
	return at, err
}

func (t *debuggee) placeInFile(ctx context.Context, place target.Place) (at site, err error) {
	var o outline
	if at.path, o.class, err = t.findFile(ctx, place); err != nil {
		return at, err
	}
	if o.lines, err = t.probe.CodeLines(ctx, at.path); err == nil {
		o.functions, err = t.probe.Functions(ctx, at.path)
	}
	if err != nil {
		if ctx.Err() == nil && !errors.Is(err, target.ErrGone) {
			err = noCode(err.Error())
		}
		return at, err
	}
	if at.lines, at.binding.Reason, err = o.linesOf(place); err != nil {
		return at, err
	}
	at.binding.State, at.binding.Engine = target.Bound, target.EngineInline
	for _, line := range at.lines {
		f := o.around(line)
		location := t.Locate(record.Frame{File: record.Text(at.path), Class: record.Text(f.Class), Function: record.Text(f.Name), Line: line})
		at.binding.Locations = append(at.binding.Locations, location)
	}
	at.binding.Class = at.binding.Locations[0].Class
	if file := t.fileOf(at.path); file.Stale {
		at.binding.Stale, at.binding.Reason = true, file.Doubt
	}
	return at, nil
}

// outline is what a file has, and the class in it that a place names, if any.
type outline struct {
	lines     []int
	functions []probe.Function
	class     string
}

// around returns the innermost function whose body has a line.
func (o outline) around(line int) probe.Function {
	for _, f := range slices.Backward(o.functions) {
		if f.First <= line && line <= f.Last {
			return f
		}
	}
	return probe.Function{Name: moduleCode}
}

// linesOf also says what to know about its choice.
func (o outline) linesOf(place target.Place) (lines []int, note string, err error) {
	switch {
	case place.Line == 0:
		lines, err = o.entries(place.Method)
		return lines, "", err
	case place.EndLine != 0:
		lines = slices.DeleteFunc(slices.Clone(o.lines), func(line int) bool { return line < place.Line || line > place.EndLine })
		if len(lines) == 0 {
			err = noCode(fmt.Sprintf("lines %d to %d have no code", place.Line, place.EndLine))
		}
		return lines, "", err
	}
	line, note, err := o.move(place)
	if err != nil || !place.AtExit {
		return []int{line}, note, err
	}
	if f := o.around(line); f.First != 0 {
		return []int{f.First}, "", nil
	}
	return nil, "", noCode(fmt.Sprintf("line %d is in no function, so there is no exit to wait for", place.Line))
}

// move finds the line that a breakpoint stands for. A def runs once, as its module loads, and nobody means that.
func (o outline) move(place target.Place) (line int, note string, err error) {
	for _, f := range o.functions {
		if f.Line <= place.Line && place.Line < f.First {
			return f.First, fmt.Sprintf("moved from line %d to line %d, where %s begins to run", place.Line, f.First, f.Name), nil
		}
	}
	next, exact := slices.BinarySearch(o.lines, place.Line)
	switch {
	case exact:
		return place.Line, "", nil
	case len(o.lines) == 0:
		return 0, "", noCode("the file has no code")
	case next == len(o.lines):
		return 0, "", noCode(fmt.Sprintf("line %d has no code; the last that has is %d", place.Line, o.lines[next-1]))
	}
	line = o.lines[next]
	if o.around(line) != o.around(place.Line) || slices.ContainsFunc(o.functions, func(f probe.Function) bool { return f.Line == line }) {
		return 0, "", noCode(fmt.Sprintf("line %d has no code; the nearest that have are %d and %d", place.Line, o.lines[max(0, next-1)], line))
	}
	return line, fmt.Sprintf("moved from line %d, which has no code, to line %d", place.Line, line), nil
}

// entries returns the first lines of the functions with a name.
func (o outline) entries(name string) (lines []int, err error) {
	if name == moduleCode && len(o.lines) > 0 {
		return o.lines[:1], nil
	}
	var names []string
	for _, f := range o.functions {
		if o.class != "" && f.Class != o.class && !strings.HasSuffix(f.Class, "."+o.class) {
			continue
		}
		if names = append(names, f.Name); f.Name == name || f.Class+"."+f.Name == name {
			lines = append(lines, f.First)
		}
	}
	if len(lines) > 0 {
		return lines, nil
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return nil, noCode(fmt.Sprintf("there is no function %.80q; did you mean %s?", name, nearest))
	}
	return nil, noCode(fmt.Sprintf("there is no function %.80q; give a line", name))
}
