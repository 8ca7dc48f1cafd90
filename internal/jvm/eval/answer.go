package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// answer gives the result of one of the JDK's methods without running it, or errInexact.
// method is the one that the call dispatches to, so an override is never answered for.
func (ev evaluator) answer(method *mirror.Method, receiver value, arguments []value) (value, error) {
	owner := method.Owner.Name
	if !isJDK(owner) || method.Name == "<init>" {
		return value{}, errInexact
	}
	key := method.Name + method.Descriptor[:len(method.Descriptor)-len(method.Result)]
	switch {
	case method.Static():
		return ev.answerStatic(method, arguments)
	case key == "getClass()" && (receiver.held == nil || receiver.isString() || boxKind(receiver.held.className()) != 0):
		runtime, err := ev.runtimeType(receiver)
		if err != nil {
			return value{}, err
		}
		return ev.classObject(runtime)
	case key == "equals(Ljava/lang/Object;)":
		equal, err := ev.equals(receiver, arguments[0])
		return boolValue(equal), err
	case owner == "java.lang.String":
		return ev.answerString(key, receiver, arguments)
	case owner == "java.lang.StringBuilder" || owner == "java.lang.StringBuffer" || owner == "java.lang.AbstractStringBuilder":
		return ev.answerBuilder(key, receiver)
	case boxKind(owner) != 0:
		return ev.answerBox(method, receiver, arguments)
	case owner == "java.lang.Enum" && method.Name == "compareTo":
		return ev.compareConstants(receiver, arguments[0])
	case owner == "java.lang.Class":
		return ev.answerClass(key, receiver)
	case key == "getMessage()" && owner == "java.lang.NullPointerException":
		// Its override makes up a message only where the field has none.
		if message, err := ev.jdkField(receiver, "java.lang.Throwable", "detailMessage"); !message.IsNull() {
			return message, err
		}
	case key == "getCause()" && owner == "java.lang.Throwable":
		cause, err := ev.jdkField(receiver, owner, "cause")
		if cause.Object() == receiver.Object() { // a cause that was never set
			return nullValue(), err
		}
		return cause, err
	case owner == "java.util.concurrent.atomic.AtomicBoolean" && key == "get()":
		flag, err := ev.jdkField(receiver, owner, "value")
		return boolValue(flag.Bits != 0), err
	case owner == "java.util.Optional" && method.Name != "toString":
		content, err := ev.optionalOf(receiver)
		if err != nil {
			return value{}, err
		}
		return ev.answerOptional(content, method.Name, arguments)
	default:
		return ev.answerCollection(method, key, receiver, arguments)
	}
	return value{}, errInexact
}

func (ev evaluator) answerStatic(method *mirror.Method, arguments []value) (value, error) {
	name := method.Owner.Name + "." + method.Name
	switch {
	case name == "java.util.Objects.equals":
		equal, err := ev.equals(arguments[0], arguments[1])
		return boolValue(equal), err
	case name == "java.util.Objects.isNull" || name == "java.util.Objects.nonNull":
		return boolValue(arguments[0].IsNull() == (method.Name == "isNull")), nil
	case len(arguments) == 1 && name == "java.lang.String.valueOf" && method.Parameters[0] != "[C":
		return ev.stringOf(arguments[0])
	case len(arguments) == 0 || slices.ContainsFunc(arguments, func(v value) bool { return !v.isPrimitive() }):
	case method.Name == "valueOf" && boxKind(method.Owner.Name) != 0:
		return arguments[0].boxed(), nil
	case method.Name == "compare" && boxKind(method.Owner.Name) != 0:
		return intValue(compareBoxes(arguments[0].primitive(), arguments[1].primitive())), nil
	case method.Name == "sum" && boxKind(method.Owner.Name) != 0:
		return ev.operate("+", arguments[0], arguments[1])
	case slices.Contains([]string{"abs", "min", "max"}, method.Name) && (method.Owner.Name == "java.lang.Math" || boxKind(method.Owner.Name) != 0):
		return primitiveValue(answerMath(method.Name, arguments[0].primitive(), arguments[len(arguments)-1].primitive())), nil
	}
	return value{}, errInexact
}

// answerMath relies on Go's min and max, which treat NaN and -0.0 as Java's do.
func answerMath(name string, a, b arith.Value) arith.Value {
	x, y, m, n := a.Float64(), b.Float64(), a.Int64(), b.Int64()
	switch name {
	case "abs":
		x, m = math.Abs(x), max(m, -m)
	case "min":
		x, m = min(x, y), min(m, n)
	case "max":
		x, m = max(x, y), max(m, n)
	}
	result := arith.OfLong(m)
	if a.Kind().IsFloating() {
		result = arith.OfDouble(x)
	}
	result, _ = arith.Cast(result, a.Kind())
	return result
}

func (ev evaluator) answerBox(method *mirror.Method, receiver value, arguments []value) (value, error) {
	p, err := ev.primitiveOf(receiver)
	switch {
	case err != nil:
		return value{}, err
	case len(arguments) == 0 && strings.HasSuffix(method.Name, "Value"):
		p, err = arith.Cast(p, staticType(method.Result).kind())
		return primitiveValue(p), err
	case method.Name == "toString":
		return heldValue(text(p.UTF16())), nil
	case method.Name == "hashCode":
		return intValue(int(hashOfBox(p))), nil
	case method.Name == "isNaN":
		return boolValue(math.IsNaN(p.Float64())), nil
	case method.Name == "compareTo":
		if other, ok, err := ev.unbox(arguments[0]); err != nil || ok && other.Kind() == p.Kind() {
			return intValue(compareBoxes(p, other)), err
		}
	}
	return value{}, errInexact
}

// boxBits are the bits by which a box is compared and hashed, in which all NaNs are one.
func boxBits(p arith.Value) uint64 {
	switch {
	case p.Kind() == arith.Float && math.IsNaN(p.Float64()):
		return 0x7fc00000
	case p.Kind() == arith.Double && math.IsNaN(p.Float64()):
		return 0x7ff8000000000000
	}
	return p.Bits()
}

func hashOfBox(p arith.Value) int32 {
	switch bits := boxBits(p); {
	case p.Bool():
		return 1231
	case p.Kind() == arith.Boolean:
		return 1237
	case p.Kind() == arith.Long || p.Kind() == arith.Double:
		return int32(bits ^ bits>>32)
	default:
		return int32(bits)
	}
}

// compareBoxes is compareTo for two boxes of one kind.
func compareBoxes(a, b arith.Value) int {
	switch x, y := a.Float64(), b.Float64(); {
	case a.Kind() < arith.Int:
		return int(a.Int64() - b.Int64())
	case !a.Kind().IsFloating():
		return cmp.Compare(a.Int64(), b.Int64())
	case x < y || x > y:
		return cmp.Compare(x, y)
	default: // -0.0 comes before 0.0, and NaN last
		return cmp.Compare(int64(boxBits(arith.OfDouble(x))), int64(boxBits(arith.OfDouble(y))))
	}
}

// compareConstants is compareTo for two constants of one enum.
func (ev evaluator) compareConstants(a, b value) (value, error) {
	if !b.isObject() {
		return value{}, errInexact
	}
	enums, err := both(ev, a, b, func(v value) (*mirror.Type, error) {
		class, err := ev.runtimeType(v)
		for class != nil && (class.Super == nil || class.Super.Name != "java.lang.Enum") { // a constant may have a body
			class = class.Super
		}
		return class, err
	})
	if err != nil || enums[0] != enums[1] {
		return value{}, cmp.Or(err, errInexact)
	}
	ordinals, err := both(ev, a, b, func(v value) (value, error) { return ev.jdkField(v, "java.lang.Enum", "ordinal") })
	if err != nil {
		return value{}, err
	}
	return intValue(int(ordinals[0].Int() - ordinals[1].Int())), nil
}

func (ev evaluator) answerClass(key string, receiver value) (value, error) {
	if key != "getName()" && key != "getSimpleName()" && key != "getTypeName()" {
		return value{}, errInexact
	}
	class, err := ev.reflected(receiver.Value)
	switch {
	case err != nil:
		return value{}, err
	case key == "getName()" && class.Kind == jdwp.TypeArray:
		return stringValue(strings.ReplaceAll(class.Signature, "/", ".")), nil
	case key != "getSimpleName()":
		return stringValue(class.Name), nil
	case outerName(class.Name) == "":
		return stringValue(simpleName(class.Name)), nil
	case class.Kind == jdwp.TypeArray || strings.Contains(class.Name, "$$") || strings.HasSuffix(class.Name, "$"):
		return value{}, errInexact
	}
	// A top-level class may have a dollar in its name. A nested one's constants name its outer class.
	if pool, err := ev.Reader.Pool(class); err != nil || !slices.Contains(pool.ClassNames(), outerName(class.Name)) || mirror.IsProxyName(class.Name) {
		return value{}, errInexact
	}
	return stringValue(simpleName(class.Name)), nil
}

// equals is a.equals(b), or errInexact where only the program's own code can tell. a may be null.
func (ev evaluator) equals(a, b value) (bool, error) {
	switch {
	case a.IsNull():
		return b.IsNull(), nil
	case a.isString():
		if !b.isString() {
			return false, nil
		}
		return ev.sameText(a, b)
	}
	if p, isBox, err := ev.unbox(a); isBox || err != nil {
		other, _, otherErr := ev.unbox(b)
		return p.Kind() == other.Kind() && boxBits(p) == boxBits(other), cmp.Or(err, otherErr)
	}
	byIdentity, err := ev.equalsByIdentity(a)
	if err == nil && !byIdentity {
		err = errInexact
	}
	return a.Object() == b.Object(), err
}

func (ev evaluator) equalsByIdentity(v value) (bool, error) {
	if !v.isObject() {
		return false, nil
	}
	runtime, err := ev.runtimeType(v)
	if err != nil {
		return false, err
	}
	methods, err := ev.Reader.MethodsNamed(runtime, "equals")
	return slices.ContainsFunc(methods, func(m *mirror.Method) bool {
		return m.Owner.Name == "java.lang.Object" || m.Owner.Name == "java.lang.Enum"
	}), err
}

// optionalOf reads an Optional of the JVM.
func (ev evaluator) optionalOf(v value) (optional, error) {
	if h, isHeld := v.held.(optional); isHeld {
		return h, nil
	}
	content, err := ev.jdkField(v, "java.util.Optional", "value")
	if content.IsNull() {
		return optional{}, err
	}
	return optional{content: &content}, err
}

func (ev evaluator) answerOptional(o optional, name string, arguments []value) (value, error) {
	switch {
	case name == "orElse" && len(arguments) == 1 && o.content != nil:
		return *o.content, nil
	case name == "orElse" && len(arguments) == 1 && o.kind != 0:
		return ev.coerce(arguments[0], string(primitiveType(o.kind)), nil)
	case name == "orElse" && len(arguments) == 1:
		return arguments[0].boxed(), nil
	case len(arguments) > 0:
	case name == "isPresent" || name == "isEmpty":
		return boolValue((o.content != nil) == (name == "isPresent")), nil
	case name == "get" || name == "orElseThrow" || name == "getAs"+kindInName(o.kind):
		if o.content == nil {
			return value{}, threw(name, "java.util.NoSuchElementException", "No value present")
		}
		return *o.content, nil
	}
	return value{}, errInexact
}
