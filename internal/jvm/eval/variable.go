package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/jdwp"
)

// variable is where a value is kept: a local, a field of an object or class, or an element of an array.
// With none of those it is a value that cannot be assigned, such as an array's length.
type variable struct {
	local  *mirror.Local
	field  *mirror.Field
	object jdwp.ObjectID // known to have the field, or else the array
	index  int
	static staticType
	value  *value   // set if it has been read already
	within *secrecy // of the object or array
}

// locate finds the variable that a Name or Field stands for.
func (ev evaluator) locate(x syntax.Expr) (variable, error) {
	if name, isName := x.(*syntax.Name); isName {
		return ev.variableNamed(name.Name)
	}
	field := x.(*syntax.Field)
	holder, class, err := ev.qualifier(field.X)
	switch {
	case err != nil:
		return variable{}, err
	case class == nil:
		return ev.fieldOf(holder, field.Name)
	}
	found := class.Field(field.Name)
	if found == nil {
		return variable{}, noSuchField(class, field.Name)
	}
	if !found.Static() {
		return variable{}, notFound("%s is not static, so it needs an instance of %s", field.Name, class.Name)
	}
	return variable{field: found, static: declaredType(&found.Declaration)}, nil
}

// qualifier evaluates the X of X.member, which is a value or a class.
func (ev evaluator) qualifier(x syntax.Expr) (value, *mirror.Type, error) {
	if super, isSuper := x.(*syntax.Super); isSuper {
		v, err := ev.super(super)
		return v, nil, err
	}
	if class, err := ev.classNamedBy(x); class != nil || err != nil {
		return value{}, class, err
	}
	v, err := ev.eval(x)
	if name, isDotted := syntax.DottedName(x); err != nil && isDotted && ev.startsWithClass(x) && ev.namesNoClass(name) {
		err = ev.unknownClass(name)
	}
	return v, nil, err
}

// namesNoClass reports a name such as Strng or java.util.Lst, which was meant as a class and is none.
func (ev evaluator) namesNoClass(name string) bool {
	parts := strings.Split(name, ".")
	last := parts[len(parts)-1]
	if slices.IndexFunc(parts, isCapitalised) != len(parts)-1 || last == strings.ToUpper(last) {
		return false
	}
	class, err := ev.dryRun().findClass(name)
	return class.name == "" && (err == nil || !ev.dry)
}

func (ev evaluator) read(v variable) (value, error) {
	r := ev.Reader
	var raw jdwp.Value
	var declaration *mirror.Declaration
	var err error
	switch {
	case v.value != nil:
		return *v.value, nil
	case v.local != nil:
		declaration = &v.local.Declaration
		raw, err = r.Local(ev.Frame, v.local)
	case v.field != nil && v.field.Static():
		return ev.readStatic(v)
	case v.field != nil:
		declaration = &v.field.Declaration
		raw, err = r.Field(v.object, v.field)
	default:
		var elements []jdwp.Value
		if elements, err = r.Elements(v.object, v.index, 1); err == nil {
			raw = elements[0]
		}
	}
	result := typed(raw, v.static)
	result.declaration, result.secret = declaration, ev.secrecyOf(v)
	return result, err
}

// readStatic never gives the zero that a field has before its class's initialiser has run.
func (ev evaluator) readStatic(v variable) (value, error) {
	var raw jdwp.Value
	var ready bool
	err := ev.Reader.All(
		func() (err error) { ready, err = ev.Reader.Initialized(v.field.Owner.Class); return err },
		func() (err error) { raw, err = ev.Reader.Static(v.field); return err })
	// The JVM sets constants when it loads a class, so a final field that is not zero is right anyway.
	if err == nil && !ready && (raw.Bits == 0 || !v.field.Final()) {
		if err = ev.initialise(v.field.Owner); err == nil {
			raw, err = ev.Reader.Static(v.field)
		}
	}
	result := typed(raw, v.static)
	result.declaration, result.secret = &v.field.Declaration, ev.secrecyOf(v)
	result.constant = v.field.Final() && (result.isPrimitive() || result.isString() && v.static == stringType)
	return result, err
}

// initialise makes a class's static fields what the frame's code would find in them.
func (ev evaluator) initialise(class *mirror.Type) error {
	const mostFrames = 1024
	r := ev.Reader
	if ready, err := r.Initialized(class.Class); ready || err != nil {
		return err
	}
	stack, _, err := r.Stack(ev.Frame.Thread, 0, mostFrames)
	if err != nil {
		return err
	}
	for _, location := range stack {
		if location.Class != class.ID {
			continue
		}
		if method, err := r.MethodAt(location); err != nil || method.Name == "<clinit>" {
			return err
		}
	}
	if err := ev.needEval(class.Name + " is not initialised, so its static fields have no values yet, and initialising it"); err != nil {
		return err
	}
	_, err = ev.loadFrom(class.Name, class.Class)
	return err
}

// fieldOf finds a field by the holder's static type, and failing that by its runtime type.
func (ev evaluator) fieldOf(holder value, name string) (variable, error) {
	switch {
	case holder.IsNull():
		return variable{}, ev.nullBreak(holder)
	case !holder.isObject():
		return ev.fieldOfHeld(holder, name)
	case holder.Tag == jdwp.TagArray && name == "length":
		length, err := ev.Reader.Length(holder.Object())
		v := intValue(length)
		return variable{value: &v, static: v.static}, err
	}
	view, err := ev.viewOf(holder)
	if err != nil {
		return variable{}, err
	}
	found := fieldVariable(holder, view.Field(name))
	// The frame's code reads the fields of its own receiver, even if that is a proxy.
	if found.field != nil && (found.field.Static() || holder.isThis) {
		return found, nil
	}
	runtime, err := ev.readBesideType(holder, &found)
	if err != nil {
		return variable{}, err
	}
	if found.field == nil {
		found = fieldVariable(holder, runtime.Field(name))
	}
	if mirror.IsProxyName(runtime.Name) && (found.field == nil || found.field.Owner != runtime && !found.field.Static()) {
		target, err := ev.behindProxy(holder, runtime)
		if err != nil {
			return variable{}, err
		}
		if target.Value != holder.Value {
			return ev.fieldOf(target, name)
		}
	}
	if found.field != nil {
		return found, nil
	}
	v, err := ev.property(holder, runtime, name)
	if v == nil || err != nil {
		return variable{}, cmp.Or(err, noSuchField(runtime, name))
	}
	return variable{value: v, static: v.static}, nil
}

func fieldVariable(holder value, field *mirror.Field) variable {
	if field == nil {
		return variable{}
	}
	if holder.isThis {
		return variable{object: holder.Object(), field: field, static: declaredType(&field.Declaration)}
	}
	return variable{object: holder.Object(), field: field, static: fieldType(field, holder.static), within: holder.secret}
}

// readBesideType returns the holder's runtime type, and in the same round trip reads a field that it is sure to have.
func (ev evaluator) readBesideType(holder value, v *variable) (runtime *mirror.Type, err error) {
	if v.field == nil {
		return ev.runtimeType(holder)
	}
	err = ev.Reader.All(
		func() (err error) { runtime, err = ev.runtimeType(holder); return err },
		func() error {
			content, err := ev.read(*v)
			v.value = &content
			return err
		})
	return runtime, err
}

func (ev evaluator) fieldOfHeld(holder value, name string) (variable, error) {
	if pair, isEntry := holder.held.(*entry); isEntry && name == "key" {
		return variable{value: &pair.key}, nil
	} else if isEntry && name == "value" {
		return variable{value: &pair.value}, nil
	}
	return variable{}, notFound("%s is of type %s, which has no field %s", ev.nameOf(holder), ev.typeName(holder), name)
}

// behindProxy returns the object that a proxy stands for, or the holder itself if its fields are its own.
func (ev evaluator) behindProxy(holder value, runtime *mirror.Type) (value, error) {
	const mostLayers = 8
	for range mostLayers {
		proxy, isProxy, err := layout.ProxyTarget(ev.Reader, holder.Object(), runtime)
		switch {
		case err != nil || !isProxy:
			return holder, err
		case !proxy.Initialized:
			return value{}, notFound("%s is a %s proxy that is not initialised, so its fields are empty; a getter would load it", ev.nameOf(holder), proxy.Kind)
		case proxy.Target.Object() == 0:
			return value{}, notFound("%s is a %s proxy whose own fields are empty, and no field leads to its target; use a getter", ev.nameOf(holder), proxy.Kind)
		}
		holder = value{Value: proxy.Target, static: holder.static, from: holder.from, secret: holder.secret}
		if runtime, err = ev.runtimeType(holder); err != nil {
			return value{}, err
		}
	}
	return value{}, fmt.Errorf("%s is a proxy with more than %d layers", ev.nameOf(holder), mostLayers)
}

func noSuchField(class *mirror.Type, name string) error {
	var known []string
	for _, field := range fieldsOf(class) {
		known = append(known, field.Name)
	}
	if class.Kind == jdwp.TypeArray {
		known = append(known, "length")
	}
	return notFound("%s has no field %s%s", class.Name, name, didYouMean(name, known))
}
