package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// phase is one of the three tries of JLS 15.12.2.
type phase int

const (
	withoutBoxing phase = iota
	withBoxing
	withVarargs
)

// overload is a method that fits a call.
type overload struct {
	*mirror.Method
	spread bool // the last arguments go into an array
}

// parameter returns the signature that the ith argument has to fit.
func (o overload) parameter(i int) string {
	if last := len(o.Parameters) - 1; o.spread && i >= last {
		return o.Parameters[last][1:]
	}
	return o.Parameters[i]
}

// methodsOf returns the methods of a name that the source can mean on a class.
func (ev evaluator) methodsOf(class *mirror.Type, name string) ([]*mirror.Method, error) {
	all, err := ev.Reader.MethodsNamed(class, name)
	if err == nil && class.Kind == jdwp.TypeInterface { // an interface has Object's methods too
		var object *mirror.Type
		if object, err = ev.Reader.JDKType("java.lang.Object"); err == nil {
			var inherited []*mirror.Method
			inherited, err = ev.Reader.MethodsNamed(object, name)
			all = append(all, inherited...)
		}
	}
	var methods []*mirror.Method
	for _, method := range all {
		overridden := slices.ContainsFunc(methods, func(m *mirror.Method) bool { return slices.Equal(m.Parameters, method.Parameters) })
		ofOtherInterface := method.Static() && method.Owner.Kind == jdwp.TypeInterface && method.Owner != class.Class
		if !overridden && !ofOtherInterface && bridged(method, all) == method {
			methods = append(methods, method)
		}
	}
	return methods, err
}

// bridged returns the method among others to which a bridge forwards, or else the method itself.
// A bridge that only makes an inherited method public has no such partner.
func bridged(method *mirror.Method, others []*mirror.Method) *mirror.Method {
	if !method.Bridge() {
		return method
	}
	alike := func(a, b string) bool { return a == b || len(a) > 1 && len(b) > 1 }
	for _, other := range others {
		if !other.Bridge() && other.Owner == method.Owner && slices.EqualFunc(other.Parameters, method.Parameters, alike) {
			return other
		}
	}
	return method
}

// choose picks the method that javac would. Failing that it takes one that the frame's code has no access to,
// and then one that fits the arguments' runtime types. It returns nil if none fits.
func (ev evaluator) choose(class *mirror.Type, name string, arguments []value) (*overload, error) {
	return ev.chooseOn(unknownType, class, name, arguments)
}

// chooseOn is choose for a receiver that may have type arguments. A method that fits only once they are erased is passed
// over, and is an error if no other fits.
func (ev evaluator) chooseOn(receiver staticType, class *mirror.Type, name string, arguments []value) (*overload, error) {
	methods, err := ev.methodsOf(class, name)
	if err != nil {
		return nil, err
	}
	var refusal error
	for len(methods) > 0 {
		chosen, err := ev.chooseAmong(methods, arguments)
		if chosen == nil || err != nil {
			return nil, cmp.Or(refusal, err)
		}
		if err = ev.checkTypeArguments(*chosen, receiver, class, arguments); err == nil {
			return chosen, nil
		}
		refusal = cmp.Or(refusal, err)
		methods = slices.DeleteFunc(methods, func(m *mirror.Method) bool { return m == chosen.Method })
	}
	return nil, refusal
}

func (ev evaluator) chooseAmong(methods []*mirror.Method, arguments []value) (*overload, error) {
	accessible := slices.DeleteFunc(slices.Clone(methods), func(m *mirror.Method) bool { return !ev.canAccess(m) })
	for _, byRuntime := range []bool{false, true} {
		types, err := ev.argumentTypes(arguments, byRuntime)
		if err != nil {
			return nil, err
		}
		for _, candidates := range [][]*mirror.Method{accessible, methods} {
			for phase := range withVarargs + 1 {
				if chosen, err := ev.chooseIn(phase, candidates, types); chosen != nil || err != nil {
					return chosen, err
				}
			}
		}
	}
	return nil, nil
}

func (ev evaluator) canAccess(method *mirror.Method) bool {
	own := ev.Frame.Method.Owner
	if method.Private() {
		theirs, _, _ := strings.Cut(method.Owner.Name, "$")
		ours, _, _ := strings.Cut(own.Name, "$")
		return theirs == ours
	}
	return isInherited(method.Modifiers, method.Owner, own)
}

// argumentType is an argument's signature, and its class where an object is at hand to tell it.
type argumentType struct {
	signature string
	class     *mirror.Type
}

func (ev evaluator) argumentTypes(arguments []value, byRuntime bool) ([]argumentType, error) {
	return mirror.Map(ev.Reader, arguments, func(v value) (argumentType, error) {
		if v.IsNull() && (byRuntime || v.static == unknownType) {
			return argumentType{signature: string(nullType)}, nil
		}
		if v.held == nil && !v.isObject() || v.static.isArray() && !byRuntime || v.static == objectType && !byRuntime {
			return argumentType{signature: v.static.erased()}, nil
		}
		classOf := ev.viewOf
		if byRuntime {
			classOf = ev.runtimeType
		}
		class, err := classOf(v)
		if err != nil {
			return argumentType{}, err
		}
		return argumentType{class.Signature, class}, nil
	})
}

func (ev evaluator) chooseIn(phase phase, methods []*mirror.Method, types []argumentType) (*overload, error) {
	var applicable []overload
	for _, method := range methods {
		candidate := overload{method, phase == withVarargs}
		fits, err := ev.isApplicable(candidate, phase, types)
		if err != nil {
			return nil, err
		}
		if fits {
			applicable = append(applicable, candidate)
		}
	}
	for _, candidate := range applicable {
		if best, err := ev.isMostSpecific(candidate, applicable, len(types)); best || err != nil {
			return &candidate, err
		}
	}
	if len(applicable) == 0 {
		return nil, nil
	}
	return nil, fmt.Errorf("the call fits both %s and %s; cast an argument to pick one", describe(applicable[0].Method), describe(applicable[1].Method))
}

func (ev evaluator) isApplicable(o overload, phase phase, types []argumentType) (bool, error) {
	if o.spread && (!o.Varargs() || len(types) < len(o.Parameters)-1) || !o.spread && len(types) != len(o.Parameters) {
		return false, nil
	}
	for i, argument := range types {
		parameter := o.parameter(i)
		from, to := staticType(argument.signature), staticType(parameter)
		if phase >= withBoxing && to.kind() != 0 && from.unboxed() != 0 {
			argument = argumentType{signature: string(primitiveType(from.unboxed()))}
		} else if phase >= withBoxing && to.kind() == 0 && from.kind() != 0 {
			class, err := ev.jdkType(boxNames[from.kind()])
			if err != nil {
				return false, err
			}
			argument = argumentType{class.Signature, class}
		}
		if fits, err := ev.widens(argument, parameter, ev.Frame.Method.Owner); !fits || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (ev evaluator) widens(from argumentType, to string, seenFrom *mirror.Class) (bool, error) {
	if kind := staticType(from.signature).kind(); kind != 0 {
		return arith.Widens(kind, staticType(to).kind()), nil
	}
	if from.class != nil && from.class.Kind != jdwp.TypeArray {
		return to == string(objectType) || from.class.Is(mirror.TypeName(to)), nil
	}
	return ev.isSubtype(from.signature, to, seenFrom)
}

func (ev evaluator) isMostSpecific(candidate overload, all []overload, arguments int) (bool, error) {
	for _, other := range all {
		if other == candidate {
			continue
		}
		for i := range max(arguments, len(candidate.Parameters), len(other.Parameters)) {
			narrower, err := ev.widens(argumentType{signature: candidate.parameter(i)}, other.parameter(i), candidate.Owner)
			if !narrower || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// describe returns "indexOf(String, int)".
func describe(method *mirror.Method) string {
	names := make([]string, len(method.Parameters))
	for i, signature := range method.Parameters {
		names[i] = simpleName(mirror.TypeName(signature))
	}
	return nameOfMethod(method) + "(" + strings.Join(names, ", ") + ")"
}

func nameOfMethod(method *mirror.Method) string {
	if method.Name == "<init>" {
		return "new " + simpleName(method.Owner.Name)
	}
	return method.Name
}

// noSuchMethod says why no method of a class fits a call.
func (ev evaluator) noSuchMethod(class *mirror.Type, name string, arguments []value) error {
	const mostListed = 6
	methods, err := ev.methodsOf(class, name)
	if err != nil {
		return err
	}
	if len(methods) == 0 {
		var known []string
		for _, method := range ev.methodCompletions(class) {
			known = append(known, method.Name)
		}
		hint := didYouMean(name, known)
		if field := class.Field(name); field != nil {
			hint = "; for the field, leave out the parentheses"
		}
		return notFound("%s has no method %s()%s", class.Name, name, hint)
	}
	var given, offered []string
	for _, argument := range arguments {
		given = append(given, simpleName(ev.typeName(argument)))
	}
	for _, method := range methods[:min(len(methods), mostListed)] {
		offered = append(offered, describe(method))
	}
	if len(methods) > mostListed {
		offered = append(offered, fmt.Sprintf("and %d more", len(methods)-mostListed))
	}
	return notFound("%s has no %s(%s); it has %s", class.Name, nameOfMethod(methods[0]), strings.Join(given, ", "), strings.Join(offered, ", "))
}
