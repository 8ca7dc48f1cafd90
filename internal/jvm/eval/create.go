package eval

import (
	"fmt"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// Bounds of one array creation: its elements in all dimensions, and the arrays that hold them.
const maxNewElements, maxNewArrays = 1 << 24, 1 << 12

func (ev evaluator) create(x *syntax.New) (value, error) {
	if err := ev.needEval("new " + x.Type.Name); err != nil {
		return value{}, err
	}
	var outer value
	var class *mirror.Type
	var err error
	if x.Outer == nil {
		class, err = ev.writtenClass(x.Type)
	} else if outer, err = ev.eval(x.Outer); err == nil {
		class, err = ev.innerClassOf(outer, x.Type.Name)
	}
	if err != nil {
		return value{}, err
	}
	arguments, err := ev.operands(x.Args...)
	if err != nil {
		return value{}, err
	}
	return ev.construct(class, outer, arguments)
}

func (ev evaluator) writtenClass(t syntax.Type) (*mirror.Type, error) {
	_, named, err := ev.resolveType(t)
	if err != nil {
		return nil, err
	}
	return ev.require(named)
}

func (ev evaluator) innerClassOf(outer value, name string) (*mirror.Type, error) {
	if outer.IsNull() {
		return nil, ev.nullBreak(outer)
	}
	view, err := ev.viewOf(outer)
	if err != nil {
		return nil, err
	}
	for _, candidate := range memberNames(view, name) {
		if class, err := ev.loadFrom(candidate, view.Class); class != nil || err != nil {
			return class, err
		}
	}
	return nil, notFound("%s has no inner class %s", view.Name, name)
}

// construct runs a constructor. outer is the zero value unless the source names an enclosing instance.
func (ev evaluator) construct(class *mirror.Type, outer value, arguments []value) (value, error) {
	const abstract = 0x0400
	flags, err := mirror.Await(ev.Reader, ev.Reader.VM.Conn.Modifiers(class.ID))
	switch {
	case err != nil:
		return value{}, err
	case flags&abstract != 0:
		return value{}, fmt.Errorf("%s is abstract and cannot be instantiated", class.Name)
	case class.Is("java.lang.Enum") || class.Name == "java.lang.Class":
		return value{}, fmt.Errorf("only the JVM may instantiate %s", class.Name)
	}
	// An inner class's constructors take the enclosing instance first.
	if !outer.isObject() && flags&jdwp.AccStatic == 0 && outerName(class.Name) != "" {
		if outer, err = ev.enclosingInstanceFor(class); err != nil {
			return value{}, err
		}
	}
	if outer.isObject() {
		arguments = append([]value{outer}, arguments...)
	}
	chosen, err := ev.choose(class, "<init>", arguments)
	switch {
	case err != nil:
		return value{}, err
	case chosen == nil:
		return value{}, ev.noSuchMethod(class, "<init>", arguments)
	}
	return ev.apply(*chosen, chosen.Method, value{}, arguments)
}

// enclosingInstanceFor returns the zero value where the frame has none, as for a local class of a static method.
func (ev evaluator) enclosingInstanceFor(inner *mirror.Type) (value, error) {
	for class, err := range ev.enclosingClasses() {
		if err != nil {
			return value{}, err
		}
		if class.Is(outerName(inner.Name)) && !ev.Frame.Method.Static() {
			return ev.instanceOfEnclosing(class, "new "+simpleName(inner.Name))
		}
	}
	return value{}, nil
}

func (ev evaluator) createArray(x *syntax.NewArray) (value, error) {
	if err := ev.needEval("making an array"); err != nil {
		return value{}, err
	}
	static, _, err := ev.resolveType(x.Type)
	if err != nil {
		return value{}, err
	}
	signature, own := string(static), ev.Frame.Method.Owner
	if x.Lengths != nil {
		lengths, err := ev.operands(x.Lengths...)
		if err != nil {
			return value{}, err
		}
		return ev.arrayWithLengths(signature, lengths)
	}
	elements, err := ev.operands(x.Elements...)
	for i := 0; err == nil && i < len(elements); i++ {
		elements[i], err = ev.coerce(elements[i], signature[1:], own)
	}
	if err != nil {
		return value{}, err
	}
	return ev.arrayOf(signature, own, elements)
}

func (ev evaluator) arrayWithLengths(signature string, given []value) (value, error) {
	lengths := make([]int, len(given))
	count := 1
	for i, v := range given {
		var err error
		if lengths[i], err = ev.intOf(v); err != nil {
			return value{}, err
		}
		if lengths[i] < 0 {
			return value{}, fmt.Errorf("java.lang.NegativeArraySizeException: %d", lengths[i])
		}
		if count > maxNewArrays || int64(count)*int64(lengths[i]) > maxNewElements {
			return value{}, fmt.Errorf("an expression may make at most %d elements in %d arrays at once", maxNewElements, maxNewArrays)
		}
		count *= lengths[i]
	}
	return ev.nestedArrays(signature, lengths)
}

func (ev evaluator) nestedArrays(signature string, lengths []int) (value, error) {
	own := ev.Frame.Method.Owner
	if len(lengths) == 1 {
		return ev.emptyArray(signature, own, lengths[0])
	}
	rows := make([]value, lengths[0])
	for i := range rows {
		var err error
		if rows[i], err = ev.nestedArrays(signature[1:], lengths[1:]); err != nil {
			return value{}, err
		}
	}
	return ev.arrayOf(signature, own, rows)
}
