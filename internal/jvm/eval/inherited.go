package eval

import (
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// inheritedArgument finds what a type variable of a supertype stands for in one of the program's classes,
// as E does in one that extends ArrayList<Long>. It returns "" if the declarations do not tell.
func (ev evaluator) inheritedArgument(variable, owner string, receiver staticType, class *mirror.Type) string {
	if receiver.erased() != class.Signature {
		receiver = unknownType
	}
	if isJDK(class.Name) || class.Name == owner && receiver.writtenArguments() == nil {
		return ""
	}
	for {
		names, supertypes := splitClassSignature(ev.genericSignature(class))
		arguments := receiver.writtenArguments()
		meaning := func(name string) staticType {
			if at := slices.Index(names, name); at >= 0 && len(arguments) == len(names) {
				return staticType(arguments[at])
			}
			return unknownType
		}
		if class.Name == owner {
			return string(meaning(variable))
		}
		direct := append([]*mirror.Type{class.Super}, class.Interfaces...)
		at := slices.IndexFunc(direct, func(t *mirror.Type) bool { return t != nil && t.Is(owner) })
		if at < 0 {
			return ""
		}
		class, receiver = direct[at], unknownType
		for _, written := range supertypes {
			if staticType(written).erased() == class.Signature {
				receiver = staticType(substitute(written, meaning))
			}
		}
	}
}

// genericSignature returns "" for a class without one, which leaves its type arguments unchecked.
func (ev evaluator) genericSignature(class *mirror.Type) string {
	generic, _ := ev.Reader.GenericSignature(class.Class)
	return generic
}

// splitClassSignature reads "<A:Bound;B::Bound;>Super;Interface;".
func splitClassSignature(generic string) (variables, supertypes []string) {
	rest, declares := strings.CutPrefix(generic, "<")
	for declares && !strings.HasPrefix(rest, ">") {
		name, bounds, _ := strings.Cut(rest, ":")
		if name != "" { // else it is a further bound of the variable before
			variables = append(variables, name)
		}
		bounds = strings.TrimPrefix(bounds, ":")
		following := splitSignatures(bounds)
		if len(following) == 0 {
			return nil, nil
		}
		rest = bounds[len(following[0]):]
	}
	return variables, splitSignatures(strings.TrimPrefix(rest, ">"))
}
