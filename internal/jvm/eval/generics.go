package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// genericCall is a call of a method that has a generic signature.
type genericCall struct {
	owner     *mirror.Class
	receiver  staticType
	arguments []value
	// inherited is asked about a variable of the owner that the receiver's type does not plainly give. It may be nil.
	inherited func(variable string) string

	variables  string   // the declarations of the method's own type variables, or ""
	parameters []string // what each argument has to fit
	result     string
}

func newGenericCall(o overload, receiver staticType, arguments []value) (genericCall, bool) {
	variables, rest, _ := strings.Cut(o.Generic, "(")
	written, result, _ := strings.Cut(rest, ")")
	declared := splitSignatures(written)
	if o.Generic == "" || len(declared) != len(o.Parameters) { // a constructor's leaves out what the compiler added
		return genericCall{}, false
	}
	call := genericCall{owner: o.Owner, receiver: receiver, arguments: arguments, variables: variables}
	call.result, _, _ = strings.Cut(result, "^")
	for i := range arguments {
		if last := len(declared) - 1; o.spread && i >= last {
			call.parameters = append(call.parameters, declared[last][1:])
		} else {
			call.parameters = append(call.parameters, declared[i])
		}
	}
	return call, true
}

// declares reports whether a type variable is the method's own. Those are written as in "<K:Bound;V:Bound;>".
func (c genericCall) declares(variable string) bool {
	return strings.HasPrefix(c.variables, "<"+variable+":") || strings.Contains(c.variables, ";"+variable+":")
}

// alignedArguments returns the type arguments of a parameter and of what is given for it, where they plainly correspond.
func alignedArguments(parameter, given staticType) (wanted, actual []string) {
	isCollection := func(s staticType) bool {
		return strings.HasPrefix(string(s), "Ljava/util/") && !strings.HasPrefix(string(s), "Ljava/util/function/") ||
			strings.HasPrefix(string(s), "Ljava/lang/Iterable<")
	}
	wanted, actual = parameter.writtenArguments(), given.writtenArguments()
	if len(wanted) != len(actual) || parameter.erased() != given.erased() && (!isCollection(parameter) || !isCollection(given)) {
		return nil, nil
	}
	return wanted, actual
}

// accepted returns the type argument that limits what may be passed as a type variable, or "".
// For the method's own variable it comes from an argument, as the list's does in Collections.addAll(list, 1).
func (c genericCall) accepted(variable string) string {
	if !c.declares(variable) {
		if plain := typeArgument(variable, c.owner, c.receiver); plain != "" || c.inherited == nil {
			return plain
		}
		return c.inherited(variable)
	}
	for i, parameter := range c.parameters {
		// The type of a call such as asList(1) may itself depend on the other arguments.
		_, isCall := c.arguments[i].from.(*syntax.Call)
		wanted, actual := alignedArguments(staticType(parameter), c.arguments[i].static)
		for j := range wanted {
			if wanted[j] == "-T"+variable+";" || wanted[j] == "T"+variable+";" && !isCall {
				return actual[j]
			}
		}
	}
	return ""
}

// checkTypeArguments refuses an argument that fits its parameter only through erasure. The JVM would take it,
// and the program would fail later, far from the cause.
func (ev evaluator) checkTypeArguments(o overload, receiver staticType, class *mirror.Type, arguments []value) error {
	call, isGeneric := newGenericCall(o, receiver, arguments)
	if !isGeneric {
		return nil
	}
	call.inherited = func(variable string) string { return ev.inheritedArgument(variable, o.Owner.Name, receiver, class) }
	accepted := func(variable string) staticType { return certain(strings.TrimLeft(call.accepted(variable), "+-")) }
	for i, parameter := range call.parameters {
		v := arguments[i].boxed()
		if len(parameter) == 1 || v.held == nil && !v.isObject() {
			continue
		}
		if variable, isVariable := strings.CutPrefix(parameter, "T"); isVariable {
			if written := call.accepted(strings.TrimSuffix(variable, ";")); written == "*" || strings.HasPrefix(written, "+") {
				return fmt.Errorf("incompatible types: %s() takes only null here, since the type argument is a wildcard; "+
					"cast to the raw type to pass %s anyway", nameOfMethod(o.Method), ev.typeName(v))
			}
		}
		wanted := certain(substitute(parameter, accepted))
		if wanted == unknownType {
			continue
		}
		if erased := wanted.erased(); erased != o.parameter(i) && erased != v.static.erased() {
			if fits, err := ev.isInstance(v, erased, nil); err != nil {
				return err
			} else if !fits {
				return fmt.Errorf("incompatible types: %s cannot be converted to %s", ev.typeName(v), wanted.name())
			}
		}
		if err := ev.checkContents(wanted, v); err != nil {
			return err
		}
	}
	return nil
}

// checkContents refuses a List<Integer> for a Collection<? extends Long>.
func (ev evaluator) checkContents(parameter staticType, v value) error {
	wanted, actual := alignedArguments(parameter, v.static)
	for i := range wanted {
		to, from := upperBound(wanted[i]), upperBound(actual[i])
		if to == unknownType || from == unknownType || to.erased() == from.erased() || to == objectType || from.isArray() {
			continue
		}
		class, err := ev.loadedClass(from.name(), ev.Frame.Method.Owner)
		if err != nil {
			return err
		}
		if class != nil && !class.Is(to.name()) {
			return fmt.Errorf("incompatible types: %s holds %s, which cannot be converted to %s", ev.nameOf(v), from.name(), to.name())
		}
	}
	return nil
}

// resultType is the type of a call of a method on a receiver.
func (ev evaluator) resultType(o overload, receiver staticType, arguments []value) staticType {
	call, isGeneric := newGenericCall(o, receiver, arguments)
	if !isGeneric {
		return staticType(o.Result)
	}
	return certain(substitute(call.result, func(variable string) staticType {
		if call.declares(variable) {
			return ev.infer(call, variable)
		}
		return upperBound(typeArgument(variable, call.owner, receiver))
	}))
}

// infer finds one of a method's own type variables from the static types of the arguments.
func (ev evaluator) infer(call genericCall, variable string) staticType {
	use := "T" + variable + ";"
	var bounds []staticType
	for i, parameter := range call.parameters {
		given := call.arguments[i].static
		for strings.HasPrefix(parameter, "[") && given.isArray() {
			parameter, given = parameter[1:], given[1:]
		}
		switch {
		case given == nullType:
		case parameter == use:
			bounds = append(bounds, boxedType(given))
		default:
			// Each use of the variable, but for "? super", has to be accounted for.
			uses := strings.Count(parameter, use) - strings.Count(parameter, "-"+use)
			wanted, actual := alignedArguments(staticType(parameter), given)
			for j := range wanted {
				if strings.TrimPrefix(wanted[j], "+") == use {
					bounds, uses = append(bounds, upperBound(actual[j])), uses-1
				}
			}
			if uses > 0 {
				return unknownType
			}
		}
	}
	if len(bounds) == 0 || slices.Contains(bounds, unknownType) {
		return unknownType
	}
	common := bounds[0]
	for _, bound := range bounds[1:] {
		common = ev.commonType(common, bound)
	}
	return common
}

// commonType returns the wider of two reference types, or else the nearest class that both extend.
func (ev evaluator) commonType(a, b staticType) staticType {
	own := ev.Frame.Method.Owner
	if a != b && a.erased() == b.erased() {
		return staticType(a.erased())
	}
	for _, pair := range [][2]staticType{{a, b}, {b, a}} {
		if is, _ := ev.isSubtype(pair[0].erased(), pair[1].erased(), own); is {
			return pair[1]
		}
	}
	class, err := ev.loadedClass(a.name(), own)
	for ; class != nil && err == nil; class = class.Super {
		if is, _ := ev.isSubtype(b.erased(), class.Signature, own); is {
			return staticType(class.Signature)
		}
	}
	return objectType
}

func isNumber(kind arith.Kind) bool { return kind > arith.Boolean && kind != arith.Char }

// keyFor boxes the key of map[key]. A number becomes one of the map's declared key type, if that loses nothing.
func (ev evaluator) keyFor(container, key value) (value, error) {
	if plain := container.static.argument(0, 2); plain != unknownType && plain.unboxed() == 0 && isJDK(container.static.name()) {
		return key.boxed(), nil // which spares reading the key
	}
	p, ok, err := ev.unbox(key)
	if !ok || err != nil || !isNumber(p.Kind()) {
		return key.boxed(), err
	}
	declared := container.static.argument(0, 2)
	if !strings.HasPrefix(string(container.static), "Ljava/") {
		class, err := ev.viewOf(container)
		if err != nil {
			return value{}, err
		}
		declared = upperBound(ev.inheritedArgument("K", "java.util.Map", container.static, class))
	}
	kind := declared.unboxed()
	if !isNumber(kind) || kind == p.Kind() {
		return key.boxed(), nil
	}
	converted, _ := arith.Cast(p, kind) // any number casts to any other
	if back, _ := arith.Cast(converted, p.Kind()); back.Bits() != p.Bits() {
		return key.boxed(), nil
	}
	return ev.madeOf(primitiveValue(converted), key).boxed(), nil
}

// noteOtherBox explains why a search of a collection cannot succeed, as get(1) cannot among Long keys.
func (ev evaluator) noteOtherBox(method *mirror.Method, receiver staticType, arguments []value) {
	searches := []string{"get", "getOrDefault", "containsKey", "containsValue", "contains", "remove", "indexOf", "lastIndexOf"}
	if len(arguments) == 0 || !slices.Contains(searches, method.Name) || method.Parameters[0] != string(objectType) ||
		!strings.HasPrefix(string(receiver), "Ljava/util/") {
		return
	}
	what, declared := "elements", receiver.argument(0, 1)
	if method.Name == "containsValue" {
		what, declared = "values", receiver.argument(1, 2)
	} else if declared == unknownType {
		what, declared = "keys", receiver.argument(0, 2)
	}
	if held, given := declared.unboxed(), arguments[0].static.unboxed(); held != 0 && given != 0 && held != given {
		ev.addNote(fmt.Sprintf("the %s are %s, and no %s equals one", what, simpleName(boxNames[held]), simpleName(boxNames[given])))
	}
}
