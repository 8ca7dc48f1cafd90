package mirror

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tandem-debug/tandem/jdwp"
)

// Type is a class with its hierarchy and fields. There is one *Type for each class, so pointers compare.
type Type struct {
	*Class
	Super      *Type // nil for Object and for interfaces
	Interfaces []*Type
	Fields     []*Field // its own, static ones too, in the order of declaration
}

// Declaration is a variable or field as it was declared.
type Declaration struct {
	Name      string
	Signature string
	Generic   string // the signature with type arguments, where it has any

	declared Cell[*Type]
}

// Field is a field of a class.
type Field struct {
	Declaration
	Modifiers
	ID    jdwp.FieldID
	Owner *Type
}

// Supertypes yields the type, then its superclasses, then all its interfaces, each once.
func (t *Type) Supertypes() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		var interfaces []*Type
		for class := t; class != nil; class = class.Super {
			if !yield(class) {
				return
			}
			interfaces = append(interfaces, class.Interfaces...)
		}
		for i := 0; i < len(interfaces); i++ {
			if slices.Index(interfaces, interfaces[i]) < i {
				continue
			}
			if !yield(interfaces[i]) {
				return
			}
			interfaces = append(interfaces, interfaces[i].Interfaces...)
		}
	}
}

// Supertype returns the type itself or the supertype with a name, or nil.
func (t *Type) Supertype(name string) *Type {
	for super := range t.Supertypes() {
		if super.Name == name {
			return super
		}
	}
	return nil
}

// Is reports whether the type has a name, or extends or implements a type that has.
func (t *Type) Is(name string) bool { return t.Supertype(name) != nil }

// Field returns the field that a name means in this type, its own before inherited ones, or nil.
func (t *Type) Field(name string) *Field {
	for super := range t.Supertypes() {
		for _, field := range super.Fields {
			if field.Name == name {
				return field
			}
		}
	}
	return nil
}

// Type reads a prepared class's hierarchy and fields.
func (r *Reader) Type(class *Class) (*Type, error) { return r.link(class, nil) }

// typeWithID asks for all of an unknown class at once, so that each level of a hierarchy costs one round trip.
func (r *Reader) typeWithID(kind jdwp.TypeTag, id jdwp.TypeID) (*Type, error) {
	var asked *typeQuestions
	if !r.loading[id] && r.VM.cachedClass(id) == nil {
		asked = r.askAboutType(kind, id)
	}
	class, err := r.Class(kind, id)
	if err != nil {
		return nil, err
	}
	return r.link(class, asked)
}

// typeQuestions are nil where they do not apply to the kind of type.
type typeQuestions struct {
	super      *jdwp.Call[jdwp.TypeID]
	interfaces *jdwp.Call[[]jdwp.TypeID]
	fields     *jdwp.Call[[]jdwp.Field]
	round      int
}

func (r *Reader) askAboutType(kind jdwp.TypeTag, id jdwp.TypeID) *typeQuestions {
	asked := &typeQuestions{round: r.rounds}
	if kind != jdwp.TypeInterface {
		asked.super = r.VM.Conn.Superclass(id)
	}
	if kind != jdwp.TypeArray {
		asked.interfaces, asked.fields = r.VM.Conn.Interfaces(id), r.VM.Conn.Fields(id)
	}
	return asked
}

// answer does not spend a round on a command that went out before one that has been answered.
func answer[T any](r *Reader, call *jdwp.Call[T], askedIn int) (none T, err error) {
	switch {
	case call == nil:
		return none, nil
	case r.rounds > askedIn:
		return call.Wait(r.ctx)
	}
	return Await(r, call)
}

func (r *Reader) link(class *Class, asked *typeQuestions) (*Type, error) {
	return class.linked.Load(r, func() (*Type, error) {
		if asked == nil {
			asked = r.askAboutType(class.Kind, class.ID)
		}
		t := &Type{Class: class}
		err := r.All(
			func() error {
				id, err := answer(r, asked.super, asked.round)
				if err == nil && id != 0 {
					t.Super, err = r.typeWithID(jdwp.TypeClass, id)
				}
				return err
			},
			func() error {
				ids, err := answer(r, asked.interfaces, asked.round)
				if err == nil {
					t.Interfaces, err = Map(r, ids, func(id jdwp.TypeID) (*Type, error) { return r.typeWithID(jdwp.TypeInterface, id) })
				}
				return err
			},
			func() error {
				fields, err := answer(r, asked.fields, asked.round)
				for _, f := range fields {
					t.Fields = append(t.Fields, &Field{
						Declaration: Declaration{Name: f.Name, Signature: f.Signature, Generic: f.Generic},
						Modifiers:   Modifiers(f.Modifiers), ID: f.ID, Owner: t,
					})
				}
				return err
			})
		if err != nil {
			return nil, err
		}
		return t, nil
	})
}

// TypeOf returns an object's runtime type.
func (r *Reader) TypeOf(object jdwp.ObjectID) (*Type, error) {
	known := r.types[object]
	if known == nil {
		known = &Cell[*Type]{}
		r.types[object] = known
	}
	return known.Load(r, func() (*Type, error) {
		ref, err := Await(r, r.VM.Conn.ObjectType(object))
		if err != nil {
			return nil, err
		}
		return r.typeWithID(ref.Kind, ref.ID)
	})
}

// DeclaredType returns the declared type of a variable or field that holds the given object. It is learnt from the
// first object seen there, which is exact whatever the class loaders do, and costs no round trip from then on.
// For an array, or where the debug information names a type that the object does not have, it is the runtime type.
func (r *Reader) DeclaredType(declaration *Declaration, object jdwp.ObjectID) (*Type, error) {
	if known := declaration.declared.value.Load(); known != nil {
		return *known, nil
	}
	runtime, err := r.TypeOf(object)
	if err != nil {
		return nil, err
	}
	declared := runtime.Supertype(TypeName(declaration.Signature))
	if declared == nil || declared.Kind == jdwp.TypeArray {
		return runtime, nil
	}
	declaration.declared.value.Store(&declared)
	return declared, nil
}

// JDKType returns a class of the java.* packages, of which there is only ever one. It fails while that is not loaded.
func (r *Reader) JDKType(name string) (*Type, error) {
	r.VM.mu.Lock()
	known := r.VM.jdk[name]
	if known == nil {
		known = &Cell[*Type]{}
		r.VM.jdk[name] = known
	}
	r.VM.mu.Unlock()
	return known.Load(r, func() (*Type, error) {
		classes, err := r.ClassesNamed(name)
		if err != nil {
			return nil, err
		}
		if len(classes) == 0 {
			return nil, fmt.Errorf("class %s is not loaded", name)
		}
		return r.Type(classes[0])
	})
}
