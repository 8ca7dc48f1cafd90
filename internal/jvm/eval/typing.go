package eval

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
)

// conditional evaluates one branch of c ? a : b, and converts it to the type that both branches give the whole.
func (ev evaluator) conditional(x *syntax.Conditional) (value, error) {
	holds, constant, err := ev.condition(x.Cond)
	if err != nil {
		return value{}, err
	}
	taken, other := x.Then, x.Else
	if !holds {
		taken, other = other, taken
	}
	v, err := ev.eval(taken)
	if err != nil {
		return value{}, err
	}
	takenType := v.static
	if takenType == unknownType && !v.IsNull() {
		takenType = classType(ev.typeName(v))
	}
	whole := ev.conditionalType(taken, other, takenType, ev.typeOf(other))
	if whole.kind() == 0 {
		if whole == unknownType && v.isPrimitive() {
			return ev.madeOf(primitiveValue(v.primitive()), v), nil
		}
		result := v.boxed().as(whole)
		if constant && v.constant && whole == stringType {
			untaken, err := ev.dryRun().eval(other)
			result.constant = err == nil && untaken.constant
		}
		return result, nil
	}
	p, err := ev.primitiveOf(v)
	if err == nil {
		p, err = arith.Cast(p, whole.kind())
	}
	result := ev.madeOf(primitiveValue(p), v)
	result.constant = constant && v.constant && ev.constantOf(other).Kind() != 0
	return result, err
}

// conditionalType follows JLS 15.25.
func (ev evaluator) conditionalType(x, y syntax.Expr, a, b staticType) staticType {
	switch {
	case a == unknownType || b == unknownType:
		return unknownType
	case a == b:
		return a
	case a.unboxed() != 0 && b.unboxed() != 0:
		var constantA, constantB arith.Value
		if min(a.unboxed(), b.unboxed()) < arith.Int && max(a.unboxed(), b.unboxed()) == arith.Int {
			constantA, constantB = ev.constantOf(x), ev.constantOf(y)
		}
		if kind, ok := arith.ConditionalKind(a.unboxed(), b.unboxed(), constantA, constantB); ok {
			return primitiveType(kind)
		}
	}
	a, b = boxedType(a), boxedType(b)
	for _, pair := range [][2]staticType{{a, b}, {b, a}} {
		if is, _ := ev.isSubtype(pair[0].erased(), pair[1].erased(), ev.Frame.Method.Owner); is {
			return pair[1]
		}
	}
	return objectType
}

func boxedType(s staticType) staticType {
	if kind := s.kind(); kind != 0 {
		return classType(boxNames[kind])
	}
	return s
}

// constantOf returns the value of a primitive constant expression, and the zero Value for any other.
func (ev evaluator) constantOf(x syntax.Expr) arith.Value {
	return remember(&ev.variables.constants, x, func() arith.Value {
		if v, err := ev.dryRun().eval(x); err == nil && v.constant && v.isPrimitive() {
			return v.primitive()
		}
		return arith.Value{}
	})
}

// typeOf returns an expression's static type without changing the program. Where declarations do not tell,
// it tries a dry run.
func (ev evaluator) typeOf(x syntax.Expr) staticType {
	ev = ev.dryRun()
	return remember(&ev.variables.types, x, func() staticType {
		if static := ev.declaredTypeOf(x); static != unknownType {
			return static
		}
		v, err := ev.eval(x)
		switch {
		case err != nil:
			return unknownType
		case v.static == unknownType && v.isObject():
			return staticType(mirror.Signature(ev.typeName(v)))
		}
		return v.static
	})
}

func (ev evaluator) declaredTypeOf(x syntax.Expr) staticType {
	switch x := x.(type) {
	case *syntax.Literal:
		return literal(x).static
	case *syntax.Paren:
		return ev.declaredTypeOf(x.X)
	case *syntax.Name:
		if found, err := ev.lookUp(x.Name); found != nil && err == nil {
			return found.staticType()
		}
	case *syntax.Field:
		return ev.typeOfField(x)
	case *syntax.Index:
		if _, isParameter := ev.parameterIndex(x); !isParameter {
			return elementType(ev.typeOf(x.X))
		}
	case *syntax.Call:
		return ev.typeOfCall(x)
	case *syntax.Unary:
		if kind, err := arith.UnaryKind(x.Op, ev.typeOf(x.X).unboxed()); err == nil {
			return primitiveType(kind)
		}
	case *syntax.Binary:
		return ev.typeOfBinary(x)
	case *syntax.Conditional:
		return ev.conditionalType(x.Then, x.Else, ev.typeOf(x.Then), ev.typeOf(x.Else))
	case *syntax.InstanceOf:
		return primitiveType(arith.Boolean)
	case *syntax.IncDec:
		return ev.typeOf(x.X)
	case *syntax.Assign:
		return ev.typeOf(x.Target)
	case *syntax.Cast:
		return ev.writtenType(x.Type)
	case *syntax.New:
		return ev.writtenType(x.Type)
	case *syntax.NewArray:
		return ev.writtenType(x.Type)
	}
	return unknownType
}

// writtenType takes a class that it cannot find for Object, which at least tells it from a number.
func (ev evaluator) writtenType(t syntax.Type) staticType {
	if static, _, err := ev.resolveType(t); err == nil {
		return static
	}
	return objectType
}

// elementType returns the type of x[i] for an array, a list or a map.
func elementType(container staticType) staticType {
	if container.isArray() {
		return container[1:]
	}
	if arguments := container.arguments(); len(arguments) > 0 && isJDK(container.name()) {
		return arguments[len(arguments)-1]
	}
	return unknownType
}

func (ev evaluator) typeOfBinary(x *syntax.Binary) staticType {
	if slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "&&", "||"}, x.Op) {
		return primitiveType(arith.Boolean)
	}
	a, b := ev.typeOf(x.X), ev.typeOf(x.Y)
	if x.Op == "+" && (a == stringType || b == stringType) {
		return stringType
	}
	if kind, err := arith.BinaryKind(x.Op, a.unboxed(), b.unboxed()); err == nil {
		return primitiveType(kind)
	}
	return unknownType
}

// typeOfQualifier returns the type of the X of X.member, and its class if that is loaded.
func (ev evaluator) typeOfQualifier(x syntax.Expr) (staticType, *mirror.Type) {
	if super, isSuper := x.(*syntax.Super); isSuper {
		v, _ := ev.super(super)
		return v.static, v.known
	}
	if class, _ := ev.classNamedBy(x); class != nil {
		return staticType(class.Signature), class
	}
	static := ev.typeOf(x)
	if len(static) <= 1 || static == nullType {
		return static, nil
	}
	class, _ := ev.loadedClass(static.name(), ev.Frame.Method.Owner)
	return static, class
}

func (ev evaluator) typeOfField(x *syntax.Field) staticType {
	holder, class := ev.typeOfQualifier(x.X)
	if holder.isArray() && x.Name == "length" {
		return primitiveType(arith.Int)
	}
	if class == nil || class.Field(x.Name) == nil {
		return unknownType
	}
	return fieldType(class.Field(x.Name), holder)
}

func (ev evaluator) typeOfCall(x *syntax.Call) staticType {
	var receiver staticType
	var class *mirror.Type
	if x.X == nil {
		class, _, _ = ev.classWithMethod(x.Name)
	} else {
		receiver, class = ev.typeOfQualifier(x.X)
	}
	if class == nil {
		return unknownType
	}
	arguments := make([]value, len(x.Args))
	for i, argument := range x.Args {
		if arguments[i].static = ev.typeOf(argument); arguments[i].static == unknownType {
			return unknownType
		}
	}
	chosen, err := ev.choose(class, x.Name, arguments)
	if chosen == nil || err != nil {
		return unknownType
	}
	return ev.resultType(*chosen, receiver, arguments)
}
