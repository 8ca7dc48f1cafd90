package eval

import (
	"errors"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

func (ev evaluator) call(x *syntax.Call) (value, error) {
	if class := ev.factoryClass(x); class != "" {
		return ev.callFactory(class, x)
	}
	if x.X == nil {
		return ev.callByName(x)
	}
	if _, isSuper := x.X.(*syntax.Super); len(x.Args) > 0 && !isSuper && !ev.startsWithClass(x.X) {
		operands, err := ev.operands(append([]syntax.Expr{x.X}, x.Args...)...)
		if err != nil {
			return value{}, err
		}
		return ev.callOn(operands[0], x.Name, operands[1:])
	}
	receiver, class, err := ev.qualifier(x.X)
	if err != nil {
		return value{}, err
	}
	arguments, err := ev.operands(x.Args...)
	switch {
	case err != nil:
		return value{}, err
	case class != nil:
		return ev.callStatic(class, x.Name, arguments)
	}
	return ev.callOn(receiver, x.Name, arguments)
}

// classWithMethod returns the class in which a call without a receiver finds its method, or nil.
func (ev evaluator) classWithMethod(name string) (class *mirror.Type, imported bool, err error) {
	for class, err := range ev.enclosingClasses() {
		if err != nil {
			return nil, false, err
		}
		methods, err := ev.methodsOf(class, name)
		if err != nil || slices.ContainsFunc(methods, func(m *mirror.Method) bool { return isInherited(m.Modifiers, m.Owner, class.Class) }) {
			return class, false, err
		}
	}
	for class, err := range ev.staticImports(name) {
		if err != nil {
			return nil, false, err
		}
		if methods, err := ev.methodsOf(class, name); err != nil || slices.ContainsFunc(methods, (*mirror.Method).Static) {
			return class, true, err
		}
	}
	return nil, false, nil
}

func (ev evaluator) callByName(x *syntax.Call) (value, error) {
	class, imported, err := ev.classWithMethod(x.Name)
	if err != nil {
		return value{}, err
	}
	if class == nil { // the runtime type of this may have it
		if class, err = ev.Reader.Type(ev.Frame.Method.Owner); err != nil {
			return value{}, err
		}
	}
	arguments, err := ev.operands(x.Args...)
	if err != nil {
		return value{}, err
	}
	chosen, err := ev.choose(class, x.Name, arguments)
	if err != nil {
		return value{}, err
	}
	if imported || chosen != nil && chosen.Static() || chosen == nil && ev.Frame.Method.Static() {
		return ev.callStatic(class, x.Name, arguments)
	}
	receiver, err := ev.instanceOfEnclosing(class, x.Name+"()")
	if err != nil {
		return value{}, err
	}
	return ev.callOn(receiver, x.Name, arguments)
}

func (ev evaluator) callStatic(class *mirror.Type, name string, arguments []value) (value, error) {
	chosen, err := ev.choose(class, name, arguments)
	switch {
	case err != nil:
		return value{}, err
	case chosen == nil:
		return value{}, ev.noSuchMethod(class, name, arguments)
	case !chosen.Static():
		return value{}, notFound("%s() is not static, so it needs an instance of %s", name, class.Name)
	}
	return ev.apply(*chosen, chosen.Method, value{}, arguments)
}

// callOn calls a method of a receiver, or answers for it from fields.
func (ev evaluator) callOn(receiver value, name string, arguments []value) (value, error) {
	switch {
	case receiver.IsNull():
		return value{}, ev.nullBreak(receiver)
	case receiver.isPrimitive() || receiver.isVoid():
		return value{}, notFound("%s is of type %s, which has no method %s()", ev.nameOf(receiver), ev.typeName(receiver), name)
	}
	if result, err := ev.interpret(receiver, name, arguments); !errors.Is(err, errInexact) {
		return result, err
	}
	view, err := ev.viewOf(receiver)
	if err != nil {
		return value{}, err
	}
	chosen, err := ev.chooseOn(receiver.static, view, name, arguments)
	if err != nil {
		return value{}, err
	}
	// A getter is seldom overridden, so its field is read before we know.
	var guess variable
	if chosen != nil {
		if guess, err = ev.fieldBehind(chosen.Method, receiver); err != nil {
			return value{}, err
		}
	}
	runtime, err := ev.readBesideType(receiver, &guess)
	if err != nil {
		return value{}, err
	}
	if chosen == nil {
		if chosen, err = ev.chooseOn(receiver.static, runtime, name, arguments); err != nil {
			return value{}, err
		}
	}
	if chosen == nil {
		return value{}, ev.noSuchMethod(runtime, name, arguments)
	}
	method, err := ev.dispatch(chosen.Method, receiver, runtime)
	if err != nil {
		return value{}, err
	}
	if method != chosen.Method || guess.field == nil {
		if guess, err = ev.fieldBehind(method, receiver); err != nil {
			return value{}, err
		}
	}
	if guess.field == nil && ev.Reading.Level == capture.Safe && mirror.IsProxyName(runtime.Name) {
		return ev.callBehindProxy(receiver, runtime, name, arguments)
	}
	if guess.field == nil {
		return ev.apply(*chosen, method, receiver, arguments)
	}
	result, err := ev.read(guess)
	if !result.isPrimitive() {
		result.static = ev.resultType(*chosen, receiver.static, nil)
	}
	return result, err
}

// fieldBehind returns the field that a method only returns, or the zero variable.
func (ev evaluator) fieldBehind(method *mirror.Method, receiver value) (variable, error) {
	if !receiver.isObject() {
		return variable{}, nil
	}
	field, err := ev.Reader.FieldReturned(method)
	return fieldVariable(receiver, field), err
}

// callBehindProxy asks a proxy's target where the proxy itself may not run.
func (ev evaluator) callBehindProxy(proxy value, runtime *mirror.Type, name string, arguments []value) (value, error) {
	if name == "getClass" {
		return ev.classObject(runtime)
	}
	target, err := ev.behindProxy(proxy, runtime)
	if err != nil || target.Value == proxy.Value {
		return value{}, ev.needEval(name + "() is a method of a proxy, and calling it")
	}
	result, err := ev.callOn(target, name, arguments)
	result.note = "read from the proxy's target"
	return result, err
}

func isSuper(receiver value) bool {
	_, is := receiver.from.(*syntax.Super)
	return is
}

// dispatch returns the method that really runs when one is called on an object of a runtime type.
func (ev evaluator) dispatch(method *mirror.Method, receiver value, runtime *mirror.Type) (*mirror.Method, error) {
	if method.Static() || method.Private() || method.Final() || method.Owner == runtime.Class || isSuper(receiver) {
		return method, nil
	}
	all, err := ev.Reader.MethodsNamed(runtime, method.Name)
	for _, override := range all {
		if override.Descriptor != method.Descriptor || !isInherited(method.Modifiers, method.Owner, override.Owner) {
			continue
		}
		if len(method.Parameters) == 0 { // the bridge of a covariant result does nothing but forward
			override = bridged(override, all)
		}
		return override, err
	}
	return method, err
}

// apply checks and converts the arguments of a chosen method, and then answers for it or runs it.
func (ev evaluator) apply(chosen overload, method *mirror.Method, receiver value, arguments []value) (value, error) {
	converted := make([]value, len(arguments))
	for i, argument := range arguments {
		var err error
		if converted[i], err = ev.coerce(argument, chosen.parameter(i), chosen.Owner); err != nil {
			return value{}, err
		}
	}
	ev.noteOtherBox(chosen.Method, receiver.static, arguments)
	result, err := ev.answerOrInvoke(overload{method, chosen.spread}, receiver, converted)
	if result = ev.madeOf(ev.madeOf(result, receiver), arguments...); err != nil || result.isPrimitive() {
		return ev.madeOf(primitiveValue(result.primitive()), result), err
	}
	if method.Name == "<init>" {
		return result.as(staticType(method.Owner.Signature)), nil
	}
	if static := ev.resultType(chosen, receiver.static, arguments); static != unknownType {
		return result.as(static), nil
	}
	return result.as(result.static), nil
}
