package eval

import (
	"errors"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// inJVM returns a value as the JVM has it, and makes there an object that only the debugger held.
// Only the level that may do anything gets here with such an object.
func (ev evaluator) inJVM(v value) (jdwp.Value, error) {
	if v.held == nil {
		return v.Value, nil
	}
	if units, isText := v.held.(text); isText {
		return ev.textInJVM(units, v.identity)
	}
	if ev.dry {
		return jdwp.Value{}, errWouldRun
	}
	switch h := v.held.(type) {
	case box:
		return ev.runJDK(h.className(), "valueOf", "("+string(primitiveType(h.Kind()))+")", wire(h.Value))
	case *list:
		return ev.listInJVM(h)
	case mapView:
		return ev.run(mirror.Call{Method: h.method, Receiver: h.of.Object()})
	case *entry:
		pair, err := ev.allInJVM([]value{h.key, h.value})
		if err != nil {
			return jdwp.Value{}, err
		}
		return ev.runJDK("java.util.AbstractMap$SimpleImmutableEntry", "<init>", "(Ljava/lang/Object;Ljava/lang/Object;)", pair...)
	case optional:
		if h.content == nil {
			return ev.runJDK(h.className(), "empty", "()")
		}
		content, err := ev.inJVM(*h.content)
		if err != nil {
			return jdwp.Value{}, err
		}
		return ev.runJDK(h.className(), "of", "(", content)
	}
	return jdwp.Value{}, ev.onlyInPipelines(v)
}

// expandable moves a result that has members into the JVM, if the thread can run code.
func (ev evaluator) expandable(v value) (value, error) {
	switch h := v.held.(type) {
	case nil, text, box:
		return v, nil
	case stream:
		elements, err := h.all(ev)
		if err != nil {
			return value{}, err
		}
		for i, element := range elements {
			elements[i] = element.boxed()
		}
		v = heldValue(&list{listClass, elements})
	}
	if raw, err := ev.inJVM(v); err == nil {
		moved := typed(raw, v.static)
		moved.secret = secretIf(func() bool { return ev.quotes(typed(raw, v.static), ev.survey(v, true).Secrets()) })
		return moved, nil
	}
	return v, nil
}

func (ev evaluator) allInJVM(values []value) ([]jdwp.Value, error) {
	raw := make([]jdwp.Value, len(values))
	for i, v := range values {
		var err error
		if raw[i], err = ev.inJVM(v); err != nil {
			return nil, err
		}
	}
	return raw, nil
}

func (ev evaluator) listInJVM(l *list) (jdwp.Value, error) {
	array, err := ev.arrayOf("["+string(objectType), ev.Frame.Method.Owner, l.elements)
	if err != nil {
		return jdwp.Value{}, err
	}
	view, err := ev.runJDK("java.util.Arrays", "asList", "(", array.Value)
	if err != nil {
		return jdwp.Value{}, err
	}
	class := "java.util.ArrayList"
	if l.class == setClass {
		class = "java.util.LinkedHashSet"
	}
	return ev.runJDK(class, "<init>", "(Ljava/util/Collection;)", view)
}

// arrayClass returns an array type as a class names it, and has the JVM make that type if need be.
func (ev evaluator) arrayClass(signature string, from *mirror.Class) (*mirror.Type, error) {
	name := mirror.TypeName(signature)
	if class, err := ev.loadedClass(name, from); class != nil || err != nil {
		return class, err
	}
	if err := ev.needEval("the program has not loaded " + name + ", and loading it"); err != nil {
		return nil, err
	}
	class, err := ev.loadFrom(strings.ReplaceAll(signature, "/", "."), from)
	if class == nil && err == nil {
		err = ev.unknownClass(name)
	}
	return class, err
}

// emptyArray makes an array of zeros or nulls, which is kept until the reader closes.
func (ev evaluator) emptyArray(signature string, from *mirror.Class, length int) (value, error) {
	const attempts = 5 // the collector can take a new object before it is pinned
	if ev.dry {
		return value{}, errWouldRun
	}
	class, err := ev.arrayClass(signature, from)
	if err != nil {
		return value{}, err
	}
	var array jdwp.Value
	for range attempts {
		var id jdwp.ObjectID
		if id, err = mirror.Await(ev.Reader, ev.Reader.VM.Conn.NewArray(class.ID, length)); err != nil {
			break
		}
		array = jdwp.Value{Tag: jdwp.TagArray, Bits: uint64(id)}
		ev.Reader.Received(array)
		if err = ev.Reader.Keep(id); !errors.Is(err, jdwp.ErrInvalidObject) {
			break
		}
	}
	return typed(array, staticType(signature)), err
}

// arrayOf makes an array of elements that have been through coerce.
func (ev evaluator) arrayOf(signature string, from *mirror.Class, elements []value) (value, error) {
	array, err := ev.emptyArray(signature, from, len(elements))
	if err != nil || len(elements) == 0 {
		return array, err
	}
	raw, err := ev.allInJVM(elements)
	if err == nil {
		_, err = mirror.Await(ev.Reader, ev.Reader.VM.Conn.SetArrayValues(array.Object(), 0, raw))
	}
	return ev.madeOf(array, elements...), err
}
