package mirror

import (
	"strings"

	"github.com/tandem-debug/tandem/jdwp"
)

var primitiveNames = map[byte]string{
	'Z': "boolean", 'B': "byte", 'S': "short", 'C': "char", 'I': "int", 'J': "long", 'F': "float", 'D': "double", 'V': "void",
}

// A hidden class is "p/N.suffix" in a signature and "p.N/suffix" by name.
var swapSeparators = strings.NewReplacer("/", ".", ".", "/")

// TypeName turns a JNI signature such as "[Ljava/util/Map$Entry;" into "java.util.Map$Entry[]".
func TypeName(signature string) string {
	element := strings.TrimLeft(signature, "[")
	brackets := strings.Repeat("[]", len(signature)-len(element))
	if len(element) < len("La;") {
		if element == "" {
			return signature
		}
		return primitiveNames[element[0]] + brackets
	}
	return swapSeparators.Replace(element[1:len(element)-1]) + brackets
}

// Signature is the reverse of TypeName.
func Signature(typeName string) string {
	if element, isArray := strings.CutSuffix(typeName, "[]"); isArray {
		return "[" + Signature(element)
	}
	for letter, name := range primitiveNames {
		if name == typeName {
			return string(letter)
		}
	}
	return "L" + swapSeparators.Replace(typeName) + ";"
}

// TagOf returns the tag under which values of a type travel.
func TagOf(signature string) jdwp.Tag { return jdwp.Tag(signature[0]) }

// splitDescriptor takes "(I[JLa/B;)V" apart.
func splitDescriptor(descriptor string) (parameters []string, result string) {
	rest, result, _ := strings.Cut(strings.TrimPrefix(descriptor, "("), ")")
	for rest != "" {
		end := len(rest) - len(strings.TrimLeft(rest, "["))
		if strings.HasPrefix(rest[end:], "L") {
			end += max(0, strings.IndexByte(rest[end:], ';'))
		}
		end = min(end+1, len(rest))
		parameters, rest = append(parameters, rest[:end]), rest[end:]
	}
	return parameters, result
}

// Modifiers are the access flags of a field or method.
type Modifiers uint32

// Private reports the private modifier.
func (m Modifiers) Private() bool { return m&0x0002 != 0 }

// Static reports the static modifier.
func (m Modifiers) Static() bool { return m&0x0008 != 0 }

// Final reports the final modifier.
func (m Modifiers) Final() bool { return m&0x0010 != 0 }

// Synthetic reports a member that the compiler made.
func (m Modifiers) Synthetic() bool { return m&0xf0001000 != 0 }
