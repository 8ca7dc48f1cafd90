package js

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// What Location.Method says where there is no name.
const (
	topLevel  = "<module>"
	anonymous = "<anonymous>"
)

// origin is a place in a source, as the user knows it.
type origin struct {
	file   string // on this machine, or empty
	source string // as in a target.Location
	line   int    // from 1
	// index is that of the source in the script's map, or -1.
	index int
	// madeUp marks code of a mapped script that comes from no source.
	madeUp bool
}

// place finds the origin of a location. It asks the program nothing.
func (t *nodeTarget) place(s *loaded, at cdp.Location) origin {
	maps := t.mapOf(s)
	if maps != nil {
		if mapping, found := maps.Original(positionOf(at)); found {
			file := t.sourceFile(s, mapping.Source)
			name := cmp.Or(t.sourceName(file), maps.Sources[mapping.Source].Name)
			return origin{file: file, source: name, line: mapping.Original.Line + 1, index: mapping.Source}
		}
	}
	found := t.placeInScript(s, at)
	found.madeUp = maps != nil
	return found
}

// placeInScript is place without the source map.
func (t *nodeTarget) placeInScript(s *loaded, at cdp.Location) origin {
	file := t.fileOf(s)
	return origin{file: file, source: cmp.Or(t.sourceName(file), withoutQuery(scriptKey(s.URL))), line: at.Line + 1, index: -1}
}

func (t *nodeTarget) sourceName(file string) string {
	workspace := t.observer.Workspace()
	for _, root := range []func(string) string{filepath.Clean, source.Real} {
		if relative, err := filepath.Rel(root(workspace), file); file != "" && err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(file)
}

func (o origin) named(class, function string) target.Location {
	module := o.source
	if !strings.HasPrefix(module, "node:") {
		module = moduleName(module)
	}
	return target.Location{Class: cmp.Or(class, module, "<eval>"), Method: cmp.Or(function, anonymous), Line: o.line, Source: o.source}
}

func moduleName(file string) string {
	name := path.Base(filepath.ToSlash(file))
	return strings.TrimSuffix(name, path.Ext(name))
}

// describe names the function around a location. It runs in the loop.
func (t *nodeTarget) describe(ctx context.Context, s *loaded, at cdp.Location, from origin, v8Name string) target.Location {
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return from.named("", v8Name)
	}
	function := outline.FunctionAt(outline.Offset(positionOf(at)))
	if function == nil {
		return from.named("", topLevel)
	}
	return from.named(function.Class, cmp.Or(outline.FunctionName(function, t.mapOf(s)), v8Name))
}

// inside moves a return location into its function, since V8 puts it just past the statement or the arrow.
func (t *nodeTarget) inside(ctx context.Context, s *loaded, at cdp.Location, returns bool) cdp.Location {
	if outline := t.outlineOf(ctx, s); returns && outline != nil && at.Column > 0 {
		if function, statement := outline.Returning(outline.Offset(positionOf(at))); statement != nil || function != nil && function.Concise {
			at.Column--
		}
	}
	return at
}

func (t *nodeTarget) originOf(ctx context.Context, frame cdp.CallFrame) origin {
	s := t.script(frame.Location.Script)
	return t.place(s, t.inside(ctx, s, frame.Location, frame.Return != nil))
}

// locateFrame leaves File empty.
func (t *nodeTarget) locateFrame(ctx context.Context, frame cdp.CallFrame) target.Location {
	s := t.script(frame.Location.Script)
	return t.describe(ctx, s, t.inside(ctx, s, frame.Location, frame.Return != nil), t.originOf(ctx, frame), frame.Function)
}

const staleReason = "the file has changed since the running code was built or loaded; build it again and restart the program"

// isStale reports whether the script does not come from the origin's file as it is now. It runs in the loop.
func (t *nodeTarget) isStale(ctx context.Context, s *loaded, from origin) bool {
	onDisk, err := os.ReadFile(from.file)
	switch {
	case err != nil:
		return false
	case from.index >= 0:
		return s.maps.Stale(from.index, onDisk)
	case hashOf(onDisk) == s.Hash:
		return false
	}
	running, written := t.textOf(ctx, s), strings.TrimPrefix(string(onDisk), "\uFEFF")
	switch filepath.Ext(from.file) {
	case ".html":
		return !strings.Contains(strings.ReplaceAll(written, "\r\n", "\n"), running)
	case ".ts", ".mts", ".cts": // node blanks out the types, and may add a comment
		code, _, _ := strings.Cut(running, "\n\n//# sourceURL=")
		return strings.Count(code, "\n") != strings.Count(written, "\n")
	}
	if strings.HasPrefix(written, "#!") {
		_, written, _ = strings.Cut(written, "\n")
	}
	return !strings.Contains(running, written) // a test runner wraps it
}

// namesAt tells the probe how the source's names are reached at a location. It runs in the loop.
func (t *nodeTarget) namesAt(ctx context.Context, s *loaded, at cdp.Location) (names probe.Names) {
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return names
	}
	offset, maps := outline.Offset(positionOf(at)), t.mapOf(s)
	originals := map[string]string{}
	names.Withheld = map[string]string{}
	inSource := func(v *script.Variable) string {
		name, known := outline.SourceName(v, offset, maps)
		if known {
			originals[v.Name] = name
			names.Known = append(names.Known, name)
		}
		return name
	}
	for _, variable := range outline.Variables(offset) {
		inSource(variable)
		if variable.Dead(outline, offset) {
			names.Dead = append(names.Dead, variable.Name)
		}
	}
	if function := outline.FunctionAt(offset); function != nil {
		if function.Arrow && !function.UsesThis {
			names.Withheld["this"] = "the engine keeps it for an arrow function only if that uses it"
		}
		for _, name := range function.Params {
			names.Params = append(names.Params, cmp.Or(originals[name], name))
		}
	}
	names.Spellings = outline.Spellings(offset, maps)
	return names
}

// namesAtBreak is namesAt for a location that may be a return, where V8 sees only the function's outermost scope.
func (t *nodeTarget) namesAtBreak(ctx context.Context, s *loaded, at cdp.Location, returns bool) probe.Names {
	inside := t.inside(ctx, s, at, returns)
	names := t.namesAt(ctx, s, inside)
	if returns && s.outline != nil {
		function, _ := s.outline.Returning(s.outline.Offset(positionOf(at)))
		withholdLost(names, s.outline, function, s.outline.Offset(positionOf(inside)))
	}
	return names
}

// droppableAt lists the variables whose undefined is in doubt. A breakpoint keeps its own function from being
// optimised, so there only a call that has been waiting can have dropped any. It runs in the loop.
func (t *nodeTarget) droppableAt(ctx context.Context, s *loaded, at cdp.Location, atBreakpoint bool) (names []string) {
	outline := t.outlineOf(ctx, s)
	if outline == nil {
		return nil
	}
	offset := outline.Offset(positionOf(at))
	if f := outline.FunctionAt(offset); atBreakpoint && (f == nil || len(f.Suspensions) == 0 || f.Suspensions[0] > offset) {
		return nil
	}
	for _, v := range outline.Droppable(offset) {
		names = append(names, v.Name)
	}
	return names
}

// withholdLost keeps a return from reading a namesake in the place of a variable that V8 hides there.
func withholdLost(names probe.Names, outline *script.Script, returning *script.Function, offset int) {
	for _, v := range outline.Variables(offset) {
		if v.LostAtReturn(returning) {
			names.Withheld[v.Name] = "V8 hides it as the function returns; read it on the line of the return"
		}
	}
}

// SourcePaths is part of target.Target.
func (t *nodeTarget) SourcePaths(_ context.Context, relative string) []string {
	if file := within(t.observer.Workspace(), filepath.FromSlash(relative)); isFile(file) {
		return []string{file}
	}
	return nil
}
