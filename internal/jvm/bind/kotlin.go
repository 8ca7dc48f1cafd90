package bind

import (
	"context"
	"slices"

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
			return fallsInto(r, method, here.Index)
		default:
			return false, nil
		}
	}
	return false, nil
}

// fallsInto reports whether the code before an index runs on into it. Otherwise it starts a path of its own, as the
// copies of a finally block do. An operand that looks like a jump costs a hit too many, never a miss.
func fallsInto(r *mirror.Reader, method *mirror.Method, index int64) (bool, error) {
	const jump, ireturn, vreturn, athrow = 0xa7, 0xac, 0xb1, 0xbf
	code, err := mirror.Await(r, r.VM.Conn.Bytecodes(method.Owner.ID, method.ID))
	if index < 1 || index > int64(len(code)) {
		return false, err
	}
	last := code[index-1]
	return last != athrow && (last < ireturn || last > vreturn) && (index < 3 || code[index-3] != jump), nil
}
