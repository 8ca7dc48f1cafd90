package eval

import (
	"fmt"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// function is a lambda or a method reference. It takes the caller's evaluator, which may be dry when its maker was not.
type function func(ev evaluator, arguments ...value) (value, error)

func (function) className() string { return "lambda" }

// isInterpreted reports a part of a pipeline, which has no form in the JVM.
func isInterpreted(v value) bool {
	switch v.held.(type) {
	case function, comparator, collector, stream:
		return true
	}
	return false
}

func (ev evaluator) onlyInPipelines(v value) error {
	return fmt.Errorf("%s works only within a stream pipeline or on an Optional, which the debugger interprets; "+
		"handing it to the program would need a compiler", ev.nameOf(v))
}

func (ev evaluator) lambda(x *syntax.Lambda) value {
	outer := ev.variables
	return heldValue(function(func(ev evaluator, arguments ...value) (value, error) {
		if len(arguments) != len(x.Params) {
			return value{}, fmt.Errorf("the lambda %s has %d parameters where %d are needed", x.Text(ev.text), len(x.Params), len(arguments))
		}
		ev.variables = &variables{values: map[string]value{}, outer: outer}
		for i, name := range x.Params {
			arguments[i].constant = false
			ev.variables.values[name] = arguments[i]
		}
		return ev.eval(x.Body)
	}))
}

func (ev evaluator) methodRef(x *syntax.MethodRef) (value, error) {
	var receiver value
	var class *mirror.Type
	var err error
	switch {
	case x.Type == nil:
		receiver, class, err = ev.qualifier(x.X)
	case x.Type.Dims > 0:
		return ev.arrayConstructor(x)
	default:
		class, err = ev.writtenClass(*x.Type)
	}
	if err == nil && receiver.IsNull() {
		err = ev.nullBreak(receiver)
	}
	return heldValue(function(func(ev evaluator, arguments ...value) (value, error) {
		switch {
		case class == nil:
			return ev.callOn(receiver, x.Name, arguments)
		case x.Name == "new":
			return ev.construct(class, value{}, arguments)
		}
		return ev.callThroughClass(class, x.Name, arguments)
	})), err
}

// callThroughClass applies Class::name, which is a static method or one of the first argument's.
func (ev evaluator) callThroughClass(class *mirror.Type, name string, arguments []value) (value, error) {
	chosen, err := ev.choose(class, name, arguments)
	if err != nil {
		return value{}, err
	}
	if len(arguments) == 0 || chosen != nil && chosen.Static() {
		return ev.callStatic(class, name, arguments)
	}
	receiver, err := ev.coerce(arguments[0], class.Signature, class.Class)
	if err != nil {
		return value{}, err
	}
	return ev.callOn(receiver, name, arguments[1:])
}

func (ev evaluator) arrayConstructor(x *syntax.MethodRef) (value, error) {
	static, _, err := ev.resolveType(*x.Type)
	return heldValue(function(func(ev evaluator, arguments ...value) (value, error) {
		if x.Name != "new" || len(arguments) != 1 {
			return value{}, fmt.Errorf("%s is not supported; write a lambda", x.Text(ev.text))
		}
		if err := ev.needEval("making an array"); err != nil {
			return value{}, err
		}
		return ev.arrayWithLengths(string(static), arguments)
	})), err
}

// functionOf returns an argument that has to be a function. One of the program's is called through its method.
func (ev evaluator) functionOf(v value, method string) (function, error) {
	if f, isFunction := v.held.(function); isFunction {
		return f, nil
	}
	if !v.isObject() || v.isString() {
		return nil, fmt.Errorf("%s is of type %s where a lambda or a method reference is needed", ev.nameOf(v), ev.typeName(v))
	}
	return func(ev evaluator, arguments ...value) (value, error) { return ev.callOn(v, method, arguments) }, nil
}

func (f function) test(ev evaluator, element value) (bool, error) {
	result, err := f(ev, element)
	if err != nil {
		return false, err
	}
	return ev.truth(result)
}

// callOnOptional interprets the methods of an Optional, with those that take a function.
func (ev evaluator) callOnOptional(receiver value, name string, arguments []value) (value, error) {
	o, err := ev.optionalOf(receiver)
	if err != nil {
		return value{}, err
	}
	method := map[string]string{"map": "apply", "flatMap": "apply", "filter": "test", "orElseGet": "get"}[name]
	if method == "" || len(arguments) != 1 {
		if name == "toString" {
			return ev.heldToString(heldValue(o))
		}
		return ev.answerOptional(o, name, arguments)
	}
	f, err := ev.functionOf(arguments[0], method)
	switch {
	case err != nil:
		return value{}, err
	case name == "orElseGet" && o.content == nil:
		result, err := f(ev)
		if err != nil {
			return value{}, err
		}
		return ev.asElement(result, o.kind)
	case name == "orElseGet":
		return *o.content, nil
	case o.content == nil:
		return heldValue(o), nil
	case name == "filter":
		keep, err := f.test(ev, *o.content)
		if !keep {
			o.content = nil
		}
		return heldValue(o), err
	}
	result, err := f(ev, *o.content)
	if result = result.boxed(); err != nil || name == "flatMap" {
		return result, err
	}
	if result.IsNull() {
		return heldValue(optional{}), nil
	}
	return heldValue(optional{content: &result}), nil
}
