// Package layout knows what the JDK's types hold, from their fields alone, on JDK 8 to 25. It runs no target code.
// Fields are looked up by name, so a JDK with other names gives no answer rather than a wrong one.
package layout

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// ErrUnknownLayout says that a class lacks a field that it has on the JDKs we know.
var ErrUnknownLayout = errors.New("this JDK lays the class out in an unknown way")

var null = jdwp.ObjectValue(0)

// Read reads the named fields of an object that is certainly of type t. Pass the JDK's class, not a subclass that
// may shadow its fields. A name such as "val|value" lists the names that different JDKs use.
func Read(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type, names ...string) ([]jdwp.Value, error) {
	fields, err := fieldsNamed(t, names)
	if err != nil {
		return nil, err
	}
	return r.Fields(object, fields...)
}

// ReadAs is Read for an object whose class is given by name.
func ReadAs(r *mirror.Reader, object jdwp.ObjectID, class string, names ...string) ([]jdwp.Value, error) {
	t, err := r.JDKType(class)
	if err != nil {
		return nil, err
	}
	return Read(r, object, t, names...)
}

func fieldsNamed(t *mirror.Type, names []string) ([]*mirror.Field, error) {
	fields := make([]*mirror.Field, len(names))
	for i, choices := range names {
		for name := range strings.SplitSeq(choices, "|") {
			if field := t.Field(name); field != nil && !field.Static() {
				fields[i] = field
				break
			}
		}
		if fields[i] == nil {
			return nil, fmt.Errorf("%s has no field %s: %w", t.Name, choices, ErrUnknownLayout)
		}
	}
	return fields, nil
}

// InstanceFields lists the fields that t declares and inherits, its own first, up to those of base, which may be nil.
func InstanceFields(t, base *mirror.Type) []*mirror.Field {
	var fields []*mirror.Field
	for class := t; class != nil && class != base; class = class.Super {
		for _, field := range class.Fields {
			if !field.Static() {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// instance is a collection that is being opened.
type instance struct {
	r       *mirror.Reader
	id      jdwp.ObjectID
	t       *mirror.Type // the class whose layout we know
	nesting int
}

func (o instance) read(names ...string) ([]jdwp.Value, error) { return Read(o.r, o.id, o.t, names...) }

// unmodified returns ErrChanged unless the collection's modCount is still the one that was read before.
func (o instance) unmodified(modCount jdwp.Value) error {
	now, err := o.read("modCount")
	if err == nil && now[0] != modCount {
		return ErrChanged
	}
	return err
}

// header reads a collection's own fields when they are first needed, all in one round.
type header func() ([]jdwp.Value, error)

func (o instance) header(names ...string) (header, error) {
	fields, err := fieldsNamed(o.t, names)
	return once(o.r, func() ([]jdwp.Value, error) { return o.r.Fields(o.id, fields...) }), err
}

// first returns the header's first field, which is the size wherever there is one.
func (h header) first() (int, error) {
	values, err := h()
	if err != nil {
		return 0, err
	}
	return int(values[0].Int()), nil
}

func once[T any](r *mirror.Reader, fetch func() (T, error)) func() (T, error) {
	var cell mirror.Cell[T]
	return func() (T, error) { return cell.Load(r, fetch) }
}

func static(r *mirror.Reader, t *mirror.Type, name string) (jdwp.Value, error) {
	field := t.Field(name)
	if field == nil || !field.Static() {
		return null, fmt.Errorf("%s has no constant %s: %w", t.Name, name, ErrUnknownLayout)
	}
	return r.Static(field)
}

// unmask undoes the stand-in that some maps store for null.
func unmask(value, mask jdwp.Value) jdwp.Value {
	if value.Object() == mask.Object() {
		return null
	}
	return value
}

// length takes an array that is not yet allocated as empty.
func length(r *mirror.Reader, array jdwp.Value) (int, error) {
	if array.IsNull() {
		return 0, nil
	}
	return r.Length(array.Object())
}

// slots reads part of an array whose bounds came from fields that another thread may have changed since.
func slots(r *mirror.Reader, array jdwp.Value, start, count int) ([]jdwp.Value, error) {
	values, err := r.Elements(array.Object(), start, count)
	if errors.Is(err, jdwp.ErrInvalidIndex) || errors.Is(err, jdwp.ErrInvalidLength) || errors.Is(err, jdwp.ErrInvalidObject) {
		return nil, ErrChanged
	}
	return values, err
}
