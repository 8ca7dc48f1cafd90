package eval

import (
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// staticType is the type that javac gives an expression, as a generic signature such as "Ljava/util/List<La/B;>;".
type staticType string

const (
	// unknownType stands for a type that erasure has hidden. The runtime type is used in its place.
	unknownType staticType = ""
	nullType    staticType = "null"
	objectType  staticType = "Ljava/lang/Object;"
	stringType  staticType = "Ljava/lang/String;"
)

func primitiveType(kind arith.Kind) staticType { return staticType(kindTags[kind : kind+1]) }

func classType(name string) staticType {
	return staticType("L" + strings.ReplaceAll(name, ".", "/") + ";")
}

// kind is zero unless the type is primitive.
func (s staticType) kind() arith.Kind {
	if len(s) != 1 {
		return 0
	}
	return kindOf(jdwp.Tag(s[0]))
}

// unboxed returns the kind of a primitive type or its box, or zero.
func (s staticType) unboxed() arith.Kind {
	if strings.HasPrefix(string(s), "Ljava/lang/") {
		return boxKind(s.name())
	}
	return s.kind()
}

func (s staticType) isArray() bool { return strings.HasPrefix(string(s), "[") }

// erased returns the plain signature.
func (s staticType) erased() string {
	if !strings.Contains(string(s), "<") {
		return string(s)
	}
	var plain []byte
	depth := 0
	for _, c := range []byte(s) {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth == 0 && c == '.': // an inner class of a generic one
			plain = append(plain, '$')
		case depth == 0:
			plain = append(plain, c)
		}
	}
	return string(plain)
}

func (s staticType) name() string {
	if s == nullType {
		return "null"
	}
	return mirror.TypeName(s.erased())
}

// arguments returns the type arguments. A wildcard counts as its upper bound.
func (s staticType) arguments() []staticType {
	var arguments []staticType
	for _, written := range s.writtenArguments() {
		arguments = append(arguments, upperBound(written))
	}
	return arguments
}

func upperBound(argument string) staticType { return certain(strings.TrimPrefix(argument, "+")) }

// writtenArguments returns the type arguments with their wildcards: "*", "+" for extends and "-" for super.
func (s staticType) writtenArguments() []string {
	_, rest, generic := strings.Cut(string(s), "<")
	if !generic || s.isArray() || strings.Contains(rest, ">.") {
		return nil
	}
	return splitSignatures(strings.TrimSuffix(rest, ">;"))
}

// splitSignatures splits a run of generic signatures.
func splitSignatures(run string) (signatures []string) {
	start, depth, inName := 0, 0, false
	for i, c := range []byte(run) {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth > 0, inName && c != ';', c == '[', c == '+', c == '-':
		case c == 'L', c == 'T':
			inName = true
		default:
			signatures = append(signatures, run[start:i+1])
			start, inName = i+1, false
		}
	}
	return signatures
}

// argument returns the ith of n type arguments, if the type has that many.
func (s staticType) argument(i, n int) staticType {
	if arguments := s.arguments(); len(arguments) == n {
		return arguments[i]
	}
	return unknownType
}

// certain turns a type variable or wildcard, or an array of one, into unknownType.
func certain(signature string) staticType {
	if element := strings.TrimLeft(signature, "["); element == "" || strings.ContainsAny(element[:1], "T*-") {
		return unknownType
	}
	return staticType(signature)
}

// declaredType is a variable's type as the code around it sees it, where a type variable counts as its bound.
func declaredType(d *mirror.Declaration) staticType {
	if generic := certain(d.Generic); generic != unknownType {
		return generic
	}
	return staticType(d.Signature)
}

// fieldType is a field's type when it is read through a receiver.
func fieldType(field *mirror.Field, receiver staticType) staticType {
	if field.Generic == "" {
		return staticType(field.Signature)
	}
	return certain(substitute(field.Generic, func(variable string) staticType {
		return upperBound(typeArgument(variable, field.Owner.Class, receiver))
	}))
}

// substitute replaces the type variables that have a meaning in a generic signature.
func substitute(generic string, meaning func(variable string) staticType) string {
	var filled strings.Builder
	for generic != "" {
		end := 1
		switch generic[0] {
		case 'L', '.':
			end = max(1, strings.IndexAny(generic, "<;"))
		case 'T':
			name, rest, _ := strings.Cut(generic[1:], ";")
			argument := meaning(name)
			if argument == unknownType {
				argument = staticType("T" + name + ";")
			}
			filled.WriteString(string(argument))
			generic = rest
			continue
		}
		filled.WriteString(generic[:end])
		generic = generic[end:]
	}
	return filled.String()
}

// typeArgument finds what a type variable stands for, where that is plain without the class's own list of them:
// the class has only one, or it is the JDK's, which names them by convention. Otherwise it returns "".
func typeArgument(variable string, owner *mirror.Class, receiver staticType) string {
	inJDK := isJDK(owner.Name) && strings.HasPrefix(string(receiver), "Ljava/")
	switch arguments := receiver.writtenArguments(); {
	case len(arguments) == 1 && (receiver.erased() == owner.Signature || inJDK && (variable == "E" || variable == "T")):
		return arguments[0]
	case len(arguments) == 2 && inJDK && variable == "K":
		return arguments[0]
	case len(arguments) == 2 && inJDK && variable == "V":
		return arguments[1]
	}
	return ""
}

func isJDK(className string) bool { return strings.HasPrefix(className, "java.") }
