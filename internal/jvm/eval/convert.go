package eval

import (
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// unbox returns a primitive or the content of a box, and false for anything else.
func (ev evaluator) unbox(v value) (arith.Value, bool, error) {
	if b, isBox := v.held.(box); isBox {
		return b.Value, true, nil
	}
	if !v.isObject() || v.Tag != jdwp.TagObject {
		return v.primitive(), v.isPrimitive(), nil
	}
	classOf := ev.runtimeType
	if v.static.unboxed() != 0 { // boxes are final, so the declared type will do
		classOf = ev.viewOf
	}
	class, err := classOf(v)
	if err != nil {
		return arith.Value{}, false, err
	}
	content, ok, err := layout.Unbox(ev.Reader, v.Object(), class)
	return value{Value: content}.primitive(), ok, err
}

// primitiveOf is unbox for an operand that has to be a number or a boolean.
func (ev evaluator) primitiveOf(v value) (arith.Value, error) {
	if v.IsNull() {
		return arith.Value{}, ev.nullBreak(v)
	}
	p, ok, err := ev.unbox(v)
	if err == nil && !ok {
		err = fmt.Errorf("%s is of type %s, not a number or a boolean", ev.nameOf(v), ev.typeName(v))
	}
	return p, err
}

// intOf returns an index, a length or a count.
func (ev evaluator) intOf(v value) (int, error) {
	p, err := ev.primitiveOf(v)
	if err == nil {
		p, err = arith.Assign(p, arith.Int, false)
	}
	return int(p.Int64()), err
}

// coerce converts a value for a parameter or variable of a type, as an assignment does, or says why it cannot.
// The JVM checks nothing and crashes on a mistake. from is the class that declares the type.
func (ev evaluator) coerce(v value, signature string, from *mirror.Class) (value, error) {
	to := staticType(signature)
	if kind := to.kind(); kind != 0 {
		p, err := ev.primitiveOf(v)
		if err == nil {
			p, err = arith.Assign(p, kind, v.constant)
		}
		return ev.madeOf(primitiveValue(p), v), err
	}
	if kind := to.unboxed(); v.isPrimitive() && v.constant && kind != 0 && kind < arith.Int && arith.Assignable(v.primitive(), kind, true) {
		narrowed, _ := arith.Cast(v.primitive(), kind)
		v = primitiveValue(narrowed)
	}
	if v.IsNull() {
		return v, nil
	}
	if v = v.boxed(); v.isVoid() {
		return value{}, fmt.Errorf("%s has no value", ev.nameOf(v))
	}
	var class *mirror.Type
	if !to.isArray() && !strings.HasPrefix(signature, "Ljava/") {
		var err error
		if class, err = ev.loadedClass(to.name(), from); err != nil {
			return value{}, err
		}
	}
	fits, err := ev.isInstance(v, signature, class)
	if err != nil || fits {
		return v, err
	}
	if byName, _ := ev.isInstance(v, signature, nil); byName {
		return value{}, fmt.Errorf("incompatible types: %s is a %s of another class loader", ev.nameOf(v), to.name())
	}
	return value{}, fmt.Errorf("incompatible types: %s cannot be converted to %s", ev.typeName(v), to.name())
}

func (ev evaluator) cast(x *syntax.Cast) (value, error) {
	to, class, err := ev.resolveType(x.Type)
	if err != nil {
		return value{}, err
	}
	v, err := ev.eval(x.X)
	if err != nil {
		return value{}, err
	}
	if kind := to.kind(); kind != 0 {
		return ev.castToPrimitive(v, kind)
	}
	if v = v.boxed(); v.IsNull() {
		return v.as(to), nil
	}
	if err := ev.checkCast(v, to, class.loaded); err != nil {
		return value{}, err
	}
	for _, bound := range x.Bounds {
		also, class, err := ev.resolveType(bound)
		if err == nil {
			err = ev.checkCast(v, also, class.loaded)
		}
		if err != nil {
			return value{}, err
		}
	}
	cast := v.as(to)
	cast.constant = v.constant && to == stringType
	return cast, nil
}

func (ev evaluator) checkCast(v value, to staticType, class *mirror.Type) error {
	fits, err := ev.isInstance(v, string(to), class)
	if err == nil && !fits {
		err = fmt.Errorf("java.lang.ClassCastException: %s cannot be cast to %s", ev.typeName(v), to.name())
	}
	return err
}

func (ev evaluator) castToPrimitive(v value, kind arith.Kind) (value, error) {
	// Java casts an Object to the box first, so (long) of an Integer in an Object fails.
	if !v.IsNull() && v.static != unknownType && v.static.unboxed() == 0 {
		if err := ev.checkCast(v, classType(boxNames[kind]), nil); err != nil {
			return value{}, err
		}
	}
	p, err := ev.primitiveOf(v)
	if err == nil {
		p, err = arith.Cast(p, kind)
	}
	result := primitiveValue(p)
	result.constant, result.secret = v.constant, v.secret
	return result, err
}

func (ev evaluator) instanceOf(x *syntax.InstanceOf) (value, error) {
	v, err := ev.eval(x.X)
	if err != nil {
		return value{}, err
	}
	to, class, err := ev.resolveType(x.Type)
	if err != nil || v.IsNull() {
		return boolValue(false), err
	}
	if v.isPrimitive() || v.isVoid() {
		return value{}, fmt.Errorf("instanceof needs an object, but %s is of type %s", ev.nameOf(v), ev.typeName(v))
	}
	is, err := ev.isInstance(v, string(to), class.loaded)
	if is && x.Binding != "" {
		if ev.variables.values == nil {
			ev.variables.values = map[string]value{}
		}
		ev.variables.values[x.Binding] = v.as(to)
	}
	return boolValue(is), err
}

func (ev evaluator) classLiteral(x *syntax.ClassLiteral) (value, error) {
	signature, named, err := ev.resolveType(x.Type)
	if err != nil {
		return value{}, err
	}
	var class *mirror.Type
	switch {
	case len(signature) == 1:
		boxName := "java.lang.Void"
		if signature.kind() != 0 {
			boxName = boxNames[signature.kind()]
		}
		if class, err = ev.jdkType(boxName); err != nil {
			return value{}, err
		}
		return ev.readStatic(variable{field: class.Field("TYPE"), static: classType("java.lang.Class")})
	case signature.isArray():
		class, err = ev.arrayClass(string(signature), ev.Frame.Method.Owner)
	default:
		class, err = ev.require(named)
	}
	if err != nil {
		return value{}, err
	}
	return ev.classObject(class)
}

func (ev evaluator) classObject(class *mirror.Type) (value, error) {
	id, err := mirror.Await(ev.Reader, ev.Reader.VM.Conn.ClassObject(class.ID))
	return typed(jdwp.Value{Tag: jdwp.TagClassObject, Bits: uint64(id)}, classType("java.lang.Class")), err
}
