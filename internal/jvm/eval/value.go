package eval

import (
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// value is a primitive, a reference into the JVM, or an object that only the debugger holds.
type value struct {
	jdwp.Value      // zero when held is set
	held       held // made in the JVM only if a call or an assignment needs it there
	static     staticType

	// Either of these gives the static type's fields without asking for the object's class.
	known       *mirror.Type
	declaration *mirror.Declaration

	from     syntax.Expr
	constant bool   // of a constant expression
	isThis   bool   // the frame's own receiver
	note     string // what a reader must know to trust the value
	secret   *secrecy
	identity *textIdentity // set for a held text
}

// held is an object that an expression made.
type held interface {
	// className names the JDK type whose methods the object has.
	className() string
}

type (
	// text is a String.
	text []uint16
	// box is an Integer, a Boolean or the like.
	box struct{ arith.Value }
	// list is a stream's result.
	list struct {
		class    string
		elements []value
	}
	// entry is a pair of a map.
	entry struct{ key, value value }
	// optional is an Optional, or with a kind an OptionalInt or the like.
	optional struct {
		kind    arith.Kind
		content *value
	}
)

func (text) className() string       { return "java.lang.String" }
func (b box) className() string      { return boxNames[b.Kind()] }
func (l *list) className() string    { return l.class }
func (*entry) className() string     { return "java.util.Map$Entry" }
func (o optional) className() string { return "java.util.Optional" + kindInName(o.kind) }

// kindInName returns the "Int" of OptionalInt and IntStream, and "" for no kind.
func kindInName(kind arith.Kind) string {
	if kind == 0 {
		return ""
	}
	return strings.ToUpper(kind.String()[:1]) + kind.String()[1:]
}

// kindTags has the signature of each arith.Kind, at the kind's number.
const kindTags = " ZBSCIJFD"

var boxNames = [...]string{
	arith.Boolean: "java.lang.Boolean", arith.Byte: "java.lang.Byte", arith.Short: "java.lang.Short",
	arith.Char: "java.lang.Character", arith.Int: "java.lang.Integer", arith.Long: "java.lang.Long",
	arith.Float: "java.lang.Float", arith.Double: "java.lang.Double",
}

// kindOf returns the kind of a primitive's tag, and zero for any other.
func kindOf(tag jdwp.Tag) arith.Kind {
	return arith.Kind(max(0, strings.IndexByte(kindTags, byte(tag))))
}

// boxKind returns the kind that a class boxes, or zero.
func boxKind(className string) arith.Kind {
	for kind := arith.Boolean; kind <= arith.Double; kind++ {
		if boxNames[kind] == className {
			return kind
		}
	}
	return 0
}

func wire(p arith.Value) jdwp.Value {
	return jdwp.Value{Tag: jdwp.Tag(kindTags[p.Kind()]), Bits: p.Bits()}
}

func primitiveValue(p arith.Value) value {
	return value{Value: wire(p), static: primitiveType(p.Kind())}
}
func boolValue(b bool) value     { return primitiveValue(arith.OfBool(b)) }
func intValue(n int) value       { return primitiveValue(arith.OfInt(int32(n))) }
func nullValue() value           { return value{Value: jdwp.ObjectValue(0), static: nullType} }
func voidValue() value           { return value{Value: jdwp.Value{Tag: jdwp.TagVoid}, static: "V"} }
func stringValue(s string) value { return heldValue(text(mirror.Units(s))) }

func heldValue(h held) value {
	v := value{held: h, static: classType(h.className())}
	if _, isText := h.(text); isText {
		v.identity = &textIdentity{}
	}
	return v
}

// typed returns a value of the JVM that was declared with a type.
func typed(v jdwp.Value, static staticType) value {
	if kind := kindOf(v.Tag); kind != 0 {
		static = primitiveType(kind)
	}
	return value{Value: v, static: static}
}

func (v value) isPrimitive() bool { return kindOf(v.Tag) != 0 }
func (v value) isVoid() bool      { return v.Tag == jdwp.TagVoid }

// isObject reports an object that is in the JVM.
func (v value) isObject() bool { return v.Object() != 0 }

func (v value) isString() bool {
	_, isText := v.held.(text)
	return isText || v.Tag == jdwp.TagString && v.isObject()
}

func (v value) primitive() arith.Value { return arith.OfBits(kindOf(v.Tag), v.Bits) }

// boxed returns a primitive as an object, and anything else as it is.
func (v value) boxed() value {
	if !v.isPrimitive() {
		return v
	}
	boxed := heldValue(box{v.primitive()})
	boxed.from, boxed.secret = v.from, v.secret
	return boxed
}

// as returns a reference with another static type.
func (v value) as(static staticType) value {
	return value{Value: v.Value, held: v.held, static: static, from: v.from, note: v.note, secret: v.secret, identity: v.identity}
}
