package eval

import (
	"errors"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// runtimeType returns the class of a reference that is not null.
func (ev evaluator) runtimeType(v value) (*mirror.Type, error) {
	switch {
	case isInterpreted(v):
		return nil, ev.onlyInPipelines(v)
	case v.held != nil:
		return ev.jdkType(v.held.className())
	case v.Tag == jdwp.TagString:
		return ev.Reader.JDKType("java.lang.String")
	case !v.isObject():
		return nil, errors.New("a primitive or null has no class")
	}
	return ev.Reader.TypeOf(v.Object())
}

// jdkType returns a class of the JDK, and loads it if need be and the level allows.
func (ev evaluator) jdkType(name string) (*mirror.Type, error) {
	class, err := ev.Reader.JDKType(name)
	if err != nil && ev.Reader.Err() == nil {
		return ev.require(namedClass{name: name})
	}
	return class, err
}

// viewOf returns the static type of a reference that is not null, or its runtime type where the static one is unknown.
// The object is sure to have the fields and methods of the result.
func (ev evaluator) viewOf(v value) (*mirror.Type, error) {
	if v.known != nil {
		return v.known, nil
	}
	signature := v.static.erased()
	if v.declaration != nil && v.declaration.Signature == signature && v.isObject() {
		return ev.Reader.DeclaredType(v.declaration, v.Object())
	}
	runtime, err := ev.runtimeType(v)
	if err != nil {
		return nil, err
	}
	for super := range runtime.Supertypes() {
		if super.Signature == signature {
			return super, nil
		}
	}
	return runtime, nil
}

// typeName names a value's runtime type for a message.
func (ev evaluator) typeName(v value) string {
	switch {
	case v.held != nil:
		return v.held.className()
	case v.IsNull():
		return "null"
	case v.isObject():
		if runtime, err := ev.runtimeType(v); err == nil {
			return runtime.Name
		}
	}
	return v.static.name()
}

// isInstance reports whether a reference that is not null is of a type. class tells that type from others of its name;
// it may be nil.
func (ev evaluator) isInstance(v value, signature string, class *mirror.Type) (bool, error) {
	runtime, err := ev.runtimeType(v)
	if err != nil {
		return false, err
	}
	if runtime.Kind == jdwp.TypeArray || signature == string(objectType) {
		return ev.isSubtype(runtime.Signature, signature, runtime.Class)
	}
	for super := range runtime.Supertypes() {
		if super.Signature == signature && (class == nil || class == super) {
			return true, nil
		}
	}
	return false, nil
}

// isSubtype compares the signatures of two reference types, as the class from names them.
// A class that is not loaded counts as a subtype of itself and Object only.
func (ev evaluator) isSubtype(sub, super string, from *mirror.Class) (bool, error) {
	switch {
	case sub == super:
		return true, nil
	case len(sub) == 1 || len(super) == 1:
		return false, nil
	case super == string(objectType) || sub == string(nullType):
		return true, nil
	case strings.HasPrefix(sub, "[") && strings.HasPrefix(super, "["):
		return ev.isSubtype(sub[1:], super[1:], from)
	case strings.HasPrefix(sub, "["):
		return super == "Ljava/lang/Cloneable;" || super == "Ljava/io/Serializable;", nil
	}
	class, err := ev.loadedClass(mirror.TypeName(sub), from)
	return class != nil && class.Is(mirror.TypeName(super)), err
}
