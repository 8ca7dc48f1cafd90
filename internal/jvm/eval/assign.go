package eval

import (
	"errors"
	"fmt"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// CompileAssignment compiles "target = value" from its two sides.
func CompileAssignment(target, value string) (*Expression, error) {
	left, err := syntax.Parse(target)
	if err != nil {
		return nil, err
	}
	right, err := syntax.Parse(value)
	if err != nil {
		return nil, err
	}
	switch syntax.Unparen(left).(type) {
	case *syntax.Name, *syntax.Field, *syntax.Index:
		return Compile(left.Text(target) + " = " + right.Text(value))
	}
	return nil, fmt.Errorf("%s is not a variable, a field or an element, so it cannot be assigned", target)
}

// assignable is a variable, or else an element of a list or map, which setter writes.
type assignable struct {
	variable
	container, key value
	setter         string
}

func (ev evaluator) assignableOf(x syntax.Expr) (target assignable, err error) {
	if err := ev.needEval("assignment"); err != nil {
		return target, err
	}
	if ev.dry {
		return target, errWouldRun
	}
	index, isIndex := x.(*syntax.Index)
	if !isIndex {
		target.variable, err = ev.locate(x)
	} else if n, isParameter := ev.parameterIndex(index); isParameter {
		target.variable, err = ev.parameter(n)
	} else {
		var operands []value
		if operands, err = ev.operands(index.X, index.Index); err == nil {
			target, err = ev.assignableElement(ev.asDeclared(x, operands[0]), operands[1])
		}
	}
	if err != nil {
		return target, err
	}
	return target, checkWritable(target)
}

func (ev evaluator) assignableElement(container, key value) (target assignable, err error) {
	kind, err := ev.indexedKind(container)
	switch {
	case err != nil:
		return target, err
	case container.Tag == jdwp.TagArray:
		target.variable, err = ev.arrayElement(container, key)
		return target, err
	case kind == layout.Map:
		key, err = ev.keyFor(container, key)
		return assignable{container: container, key: key, setter: "put"}, err
	}
	at, err := ev.intOf(key)
	return assignable{container: container, key: intValue(at), setter: "set"}, err
}

// checkWritable refuses final fields too: compiled code may have folded their values, and the JVM may crash.
func checkWritable(target assignable) error {
	switch {
	case target.field != nil && target.field.Final():
		return fmt.Errorf("%s is final and cannot be assigned", target.field.Name)
	case target.local == nil && target.field == nil && target.value != nil:
		return errors.New("this is a value, not a variable of the program, so it cannot be assigned")
	}
	return nil
}

func (ev evaluator) assign(x *syntax.Assign) (value, error) {
	target, err := ev.assignableOf(x.Target)
	if err != nil {
		return value{}, err
	}
	var old value
	if x.Op != "" {
		if old, err = ev.oldValue(target, x.Target); err != nil {
			return value{}, err
		}
	}
	v, err := ev.eval(x.Value)
	if err == nil && x.Op != "" {
		v, err = ev.compound(x.Op, old, v)
	}
	if err == nil && ev.isRow(x.Target) {
		v, err = ev.reboxed(target, v)
	}
	if err != nil {
		return value{}, err
	}
	return ev.write(target, v)
}

func (ev evaluator) incDec(x *syntax.IncDec) (value, error) {
	target, err := ev.assignableOf(x.X)
	if err != nil {
		return value{}, err
	}
	old, err := ev.oldValue(target, x.X)
	if err != nil {
		return value{}, err
	}
	p, err := ev.primitiveOf(old)
	if err == nil {
		p, err = arith.Unary(x.Op, p)
	}
	if err != nil {
		return value{}, err
	}
	updated, err := ev.write(target, primitiveValue(p))
	if x.Postfix {
		return old, err
	}
	return updated, err
}

func (ev evaluator) oldValue(target assignable, from syntax.Expr) (old value, err error) {
	if target.setter == "" {
		old, err = ev.read(target.variable)
	} else {
		old, err = ev.callOn(target.container, "get", []value{target.key})
	}
	if old.from = from; err == nil && old.isObject() { // the write may leave it unreachable
		err = ev.Reader.Keep(old.Object())
	}
	return old, err
}

// compound computes "old op= operand", which casts back to the variable's type.
func (ev evaluator) compound(op string, old, operand value) (value, error) {
	result, err := ev.operate(op, old, operand)
	if err != nil || !old.isPrimitive() || !result.isPrimitive() {
		return result, err
	}
	p, err := arith.Cast(result.primitive(), old.primitive().Kind())
	return primitiveValue(p), err
}

// write stores a value and returns it as it is stored.
func (ev evaluator) write(target assignable, v value) (value, error) {
	signature, from, err := ev.typeOfTarget(target)
	if err != nil {
		return value{}, err
	}
	if v, err = ev.coerce(v, signature, from); err != nil {
		return value{}, err
	}
	raw, err := ev.inJVM(v)
	if err != nil {
		return value{}, err
	}
	stored := typed(raw, target.static)
	stored.secret = ev.anyOf(v.secret, ev.secrecyOf(target.variable), ev.underKey(target.container, target.key))
	if target.setter != "" {
		_, err := ev.callOn(target.container, target.setter, []value{target.key, stored})
		return stored, err
	}
	if target.field != nil && target.field.Static() {
		err = ev.initialise(target.field.Owner) // or the initialiser would overwrite it
	}
	if err == nil {
		err = ev.store(target.variable, raw)
	}
	return stored, err
}

// typeOfTarget returns the type that a value must have to be stored, and the class that names that type.
func (ev evaluator) typeOfTarget(target assignable) (string, *mirror.Class, error) {
	own := ev.Frame.Method.Owner
	switch {
	case target.local != nil:
		return target.local.Signature, own, nil
	case target.field != nil && target.static != unknownType:
		return ev.narrower(target.field.Signature, target.static), target.field.Owner.Class, nil
	case target.field != nil:
		return target.field.Signature, target.field.Owner.Class, nil
	case target.setter != "":
		return ev.narrower(string(objectType), elementType(target.container.static)), own, nil
	}
	array, err := ev.Reader.TypeOf(target.object)
	if err != nil {
		return "", nil, err
	}
	return array.Signature[1:], array.Class, nil
}

// narrower prefers a type argument to its erasure, so that a List<Long> is not given an Integer.
func (ev evaluator) narrower(erasure string, static staticType) string {
	if is, _ := ev.isSubtype(static.erased(), erasure, ev.Frame.Method.Owner); is && static != unknownType {
		return static.erased()
	}
	return erasure
}

func (ev evaluator) store(v variable, raw jdwp.Value) error {
	r, conn := ev.Reader, ev.Reader.VM.Conn
	if err := ev.beforeChange(); err != nil {
		return err
	}
	if err := r.AwaitTurn(); err != nil {
		return err
	}
	var call *jdwp.Call[struct{}]
	switch {
	case v.local != nil:
		frame, err := r.FrameID(ev.Frame)
		if err != nil {
			return err
		}
		call = conn.SetFrameValues(ev.Frame.Thread.ID, frame, []jdwp.SlotValue{{Index: v.local.Slot, Value: raw}})
	case v.field == nil:
		call = conn.SetArrayValues(v.object, v.index, []jdwp.Value{raw})
	case v.field.Static():
		call = conn.SetStaticValues(v.field.Owner.ID, []jdwp.FieldValue{{Field: v.field.ID, Value: raw}})
	default:
		call = conn.SetFieldValues(v.object, []jdwp.FieldValue{{Field: v.field.ID, Value: raw}})
	}
	if _, err := mirror.Await(r, call); err != nil {
		return fmt.Errorf("the JVM refused the assignment: %w", err)
	}
	return nil
}
