package mirror

import (
	"errors"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/smap"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/jdwp"
)

// The names that kotlinc gives to variables.
const (
	functionMarker = "$i$f$" // holds nothing, and is in scope where an inlined function's body runs
	lambdaMarker   = "$i$a$" // likewise for a lambda that was passed to one
	inlinedSuffix  = "$iv"   // once for each time that the variable's function was inlined
	callerSuffix   = "$caller"
)

// IsKotlin reports whether a class was compiled from Kotlin.
func (r *Reader) IsKotlin(class *Class) (bool, error) {
	file, err := r.SourceFile(class)
	return source.IsKotlin(file), err
}

// SourceMap returns the map of a Kotlin class that has inlined code, and otherwise nil.
func (r *Reader) SourceMap(class *Class) (*smap.Map, error) {
	return class.sourceMap.Load(r, func() (*smap.Map, error) {
		if kotlin, err := r.IsKotlin(class); !kotlin {
			return nil, err
		}
		text, err := orAbsent(Await(r, r.VM.Conn.SourceDebugExtension(class.ID)))
		if errors.Is(err, jdwp.ErrNotImplemented) {
			err = nil
		}
		sourceMap, _ := smap.Parse(text) // a bad one is as good as none
		return sourceMap, err
	})
}

// Inlining is the inlined code around one place in a method.
type Inlining struct {
	// Markers are the variables that mark each inlined function and lambda, the outermost first.
	Markers []*Local
	// Functions are those of them through which the place's own text was called. A lambda's text is its
	// writer's, so the function that it was passed to is not among them.
	Functions []*Local
}

// InliningAt returns the inlined code around a place in a Kotlin method.
func (r *Reader) InliningAt(method *Method, index int64) (in Inlining, err error) {
	var table LocalTable
	var lines []Line
	err = r.All(
		func() (err error) { table, err = r.Locals(method); return err },
		func() (err error) { lines, err = r.Lines(method); return err })
	for _, local := range table.Locals {
		if index < local.Start || local.End <= index {
			continue
		}
		if strings.HasPrefix(local.Name, functionMarker) {
			if len(lines) > 0 && local.Start <= lines[0].Index { // an inline function marks its own body too
				continue
			}
			in.Markers, in.Functions = append(in.Markers, local), append(in.Functions, local)
		} else if rest, isLambda := strings.CutPrefix(local.Name, lambdaMarker); isLambda {
			in.Markers = append(in.Markers, local)
			for i, function := range slices.Backward(in.Functions) { // let, apply and their like leave no marker
				if strings.HasPrefix(rest, "-"+strings.TrimPrefix(function.Name, functionMarker)+"-") {
					in.Functions = in.Functions[:i]
					break
				}
			}
		}
	}
	return in, err
}

// owns reports whether the text of the place declares a variable. An inlined function's parameters come into
// scope before its marker, but after the marker before that.
func (in Inlining) owns(local *Local) bool {
	if strings.Count(local.Name, inlinedSuffix) != len(in.Functions) {
		return false
	}
	if len(in.Functions) == 0 {
		return true
	}
	at := slices.Index(in.Markers, in.Functions[len(in.Functions)-1])
	return at == 0 || local.Start >= in.Markers[at-1].Start
}

// asInKotlin gives the variables in scope at a place the names that its source has for them.
func (r *Reader) asInKotlin(frame *Frame, inScope []*Local) ([]*Local, error) {
	// The result is kept because each Local learns its declared type.
	if known, ok := frame.Method.kotlinLocals.Load(frame.Index); ok {
		return slices.Clone(known.([]*Local)), nil
	}
	in, err := r.InliningAt(frame.Method, frame.Index)
	if err != nil {
		return nil, err
	}
	var locals []*Local
	for _, local := range inScope {
		if strings.HasPrefix(local.Name, functionMarker) || strings.HasPrefix(local.Name, lambdaMarker) {
			continue
		}
		named := &Local{
			Declaration: Declaration{Signature: local.Signature, Generic: local.Generic},
			Slot:        local.Slot, Start: local.Start, End: local.End, IsParameter: local.IsParameter,
			Alias: local.Name, Foreign: !in.owns(local),
		}
		if named.Foreign && !strings.HasSuffix(local.Name, inlinedSuffix) {
			named.Alias += callerSuffix
		}
		named.Name, named.Receiver = kotlinName(local)
		locals = append(locals, named)
	}
	locals = settleNames(locals)
	frame.Method.kotlinLocals.Store(frame.Index, locals)
	return slices.Clone(locals), nil
}

func kotlinName(local *Local) (name string, receiver bool) {
	name = strings.ReplaceAll(local.Name, inlinedSuffix, "")
	switch {
	case strings.HasPrefix(name, "$this"), name == "$receiver", name == "this_", name == "this$0":
		return "this", true
	case local.IsParameter && name != "$completion" && name != "$result" && len(name) > 1:
		return strings.TrimPrefix(name, "$"), false // a lambda's method gets the variables that it uses as parameters
	}
	return name, false
}

// settleNames leaves a source name to the innermost of the place's own variables, or else to a foreign one that
// has no namesake. The others go by their aliases.
func settleNames(locals []*Local) []*Local {
	holder, count := map[string]*Local{}, map[string]int{}
	for _, local := range locals {
		if count[local.Name]++; !local.Foreign {
			holder[local.Name] = local
		}
	}
	for _, local := range locals {
		alone := count[local.Name] == 1 && !local.Receiver
		if holder[local.Name] != local && !alone {
			local.Name = local.Alias
		}
	}
	// Of those that still share a name, the innermost keeps it.
	var settled []*Local
	for _, local := range slices.Backward(locals) {
		if !slices.ContainsFunc(settled, func(other *Local) bool { return other.Name == local.Name }) {
			settled = append(settled, local)
		}
	}
	slices.Reverse(settled)
	return settled
}
