package bind

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/bytecode"
	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/source"
)

// facadeSuffix ends the name of the class that has a Kotlin file's top-level functions.
const facadeSuffix = "Kt"

// kotlinSource returns the Kotlin file of the class that a site names, or "".
func (s *Site) kotlinSource(ctx context.Context) string {
	known, _ := s.surveyLoaded()
	if len(known.codes) == 0 {
		if names := s.namesOnClassPath(ctx); len(names) > 0 {
			if class, ok := s.binder.ClassPath.Class(ctx, names[0]); ok {
				known.codes = append(known.codes, origin.InFile(class))
			}
		}
	}
	if len(known.codes) == 0 || !source.IsKotlin(known.codes[0].Source) {
		return ""
	}
	return known.codes[0].Source
}

// withoutInline drops the entries of inline functions, whose methods Kotlin's callers never enter, and says so.
func (s *Site) withoutInline(r *mirror.Reader, entries []spot) (kept []spot, why string, err error) {
	for _, entry := range entries {
		file, err := r.SourceFile(entry.method.Owner)
		var lines []mirror.Line
		var code []byte
		if err == nil && source.IsKotlin(file) {
			err = r.All(
				func() (err error) { lines, err = r.Lines(entry.method); return err },
				func() (err error) { code, err = r.Code(entry.method); return err })
		}
		if err != nil {
			return nil, "", err
		}
		if len(lines) > 0 && marksItself(code, lines[0].Index) {
			why = cmp.Or(why, s.whyInline(file, lines[0].Number))
		} else {
			kept = append(kept, entry)
		}
	}
	return kept, why, nil
}

func isInlineInFile(class *classfile.Class, method classfile.Method) bool {
	return source.IsKotlin(class.SourceFile) && len(method.Lines) > 0 && marksItself(method.Code, int64(firstLine(method).PC))
}

func firstLine(method classfile.Method) classfile.Line {
	return slices.MinFunc(method.Lines, func(a, b classfile.Line) int { return cmp.Compare(a.PC, b.PC) })
}

// marksItself recognises an inline function by its code, which a class that is not loaded shows too:
// kotlinc stores a zero in the function's marker variable just before the first line.
func marksItself(code []byte, firstLine int64) bool {
	const iconst0, istore, istore0, istore3 = 0x03, 0x36, 0x3b, 0x3e
	var previous, last byte
	for instruction := range bytecode.Instructions(code) {
		if instruction.Index >= firstLine {
			break
		}
		previous, last = last, instruction.Bytes[0]
	}
	return previous == iconst0 && (last == istore || istore0 <= last && last <= istore3)
}

func (s *Site) whyInline(file string, line int) string {
	return fmt.Sprintf("%s is an inline function, which Kotlin's callers copy and never enter; use its first line, %s:%d, which hits in each of them",
		s.place.Method, path.Base(file), line)
}

// resumes reports whether an entry of a Kotlin method's line table only takes its line up again after inlined code.
// A breakpoint there would count each pass of the line twice.
func resumes(r *mirror.Reader, code origin.Code, method *mirror.Method, table []mirror.Line, entry int) (bool, error) {
	here := table[entry]
	written, _ := code.Written(here.Number)
	writtenHere := func(line mirror.Line) bool { at, ok := code.Written(line.Number); return ok && at == written }
	if !slices.ContainsFunc(table[:entry], writtenHere) {
		return false, nil
	}
	around, err := r.InliningAt(method, here.Index)
	if err != nil {
		return false, err
	}
	for _, earlier := range slices.Backward(table[:entry]) {
		in, err := r.InliningAt(method, earlier.Index)
		if err != nil {
			return false, err
		}
		_, isLine := code.Written(earlier.Number)
		depth := len(around.Markers)
		switch {
		case !isLine || len(in.Markers) > depth && slices.Equal(in.Markers[:depth], around.Markers):
		case writtenHere(earlier) && slices.Equal(in.Markers, around.Markers):
			return onePath(r, method, earlier.Index, here.Index, depth)
		default:
			return false, nil
		}
	}
	return false, nil
}

// onePath reports whether the code up to an index is all reached from an earlier one, leaving aside what is inlined
// deeper than there. The copy of a finally block for an exception is not, and need not begin with an entry of its own.
func onePath(r *mirror.Reader, method *mirror.Method, from, to int64, depth int) (bool, error) {
	code, err := r.Code(method)
	reached := map[int64]bool{from: true}
	for instruction := range bytecode.Instructions(code) {
		at := instruction.Index
		if at < from || at >= to {
			continue
		}
		if !reached[at] {
			if in, err := r.InliningAt(method, at); len(in.Markers) <= depth {
				return false, err
			}
		}
		if next := at + int64(len(instruction.Bytes)); instruction.RunsOn() {
			reached[next] = true
		}
		if next, jumps := instruction.Jump(); jumps {
			reached[next] = true
		}
	}
	return reached[to], err
}
