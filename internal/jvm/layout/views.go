package layout

import (
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

func (o instance) wrapped(field string) (store, error) {
	names := []string{field}
	if o.t.Field("reversed") != nil { // the views of a LinkedHashMap, from JDK 21
		names = append(names, "reversed")
	}
	values, err := o.read(names...)
	if err != nil {
		return store{}, err
	}
	if len(values) > 1 && values[1].Bool() {
		return store{}, ErrUnknownLayout
	}
	s, _, err := o.inner(values[0])
	return s, err
}

func (o instance) inner(value jdwp.Value) (store, *mirror.Type, error) {
	if value.IsNull() { // while a constructor runs
		return store{}, nil, ErrUnknownLayout
	}
	t, err := o.r.TypeOf(value.Object())
	if err != nil {
		return store{}, nil, err
	}
	inner, err := open(o.r, value.Object(), t, o.nesting+1)
	if err != nil {
		return store{}, nil, err
	}
	inner.overridable = !inner.Exact
	return inner.store, t, nil
}

// subList reads a range of a list. Once that list has been changed directly, the stamps differ and Java refuses
// the view, so it has no elements to show.
func (o instance) subList(listField, stampField, listStampField string) (store, error) {
	values, err := o.read(listField, "offset", "size")
	if err != nil {
		return store{}, err
	}
	list, t, err := o.inner(values[0])
	if err != nil {
		return store{}, err
	}
	if stampField != "" {
		for t.Super != nil && t.Package() != o.t.Package() { // past subclasses, which may shadow the field
			t = t.Super
		}
		var own, lists []jdwp.Value
		if err := o.r.All(
			func() (err error) { own, err = o.read(stampField); return err },
			func() (err error) { lists, err = Read(o.r, values[0].Object(), t, listStampField); return err },
		); err != nil {
			return store{}, err
		}
		if own[0] != lists[0] {
			return store{}, ErrUnknownLayout
		}
	}
	return store{
		size:        func() (int, error) { return int(values[2].Int()), nil },
		page:        func(start, count int) ([]item, error) { return list.items(int(values[1].Int())+start, count) },
		overridable: list.overridable,
	}, nil
}

func (o instance) keys(mapField string) (store, error) {
	s, err := o.wrapped(mapField)
	view := s.projected(func(it item) jdwp.Value { return it.Key })
	view.ownEquality = s.ownEquality
	if s.bin != nil {
		view.bin = func(hash int32) ([]item, error) {
			items, err := s.bin(hash)
			return convert(items, func(it item) item { return element(it.Key) }), err
		}
	}
	return view, err
}

func (o instance) values(mapField string) (store, error) {
	s, err := o.wrapped(mapField)
	view := s.projected(func(it item) jdwp.Value { return it.Value })
	view.ownEquality = s.ownEquality // an IdentityHashMap compares its values by identity too
	return view, err
}

// nodes reads an entry set. Only a map whose nodes are its entries has objects to give.
func (o instance) nodes(mapField string) (store, error) {
	s, err := o.wrapped(mapField)
	if err == nil && !s.hasNodes {
		err = ErrUnknownLayout
	}
	return s.projected(func(it item) jdwp.Value { return it.node }), err
}

func (s store) projected(part func(item) jdwp.Value) store {
	return store{
		size: s.size,
		page: func(start, count int) ([]item, error) {
			items, err := s.page(start, count)
			return convert(items, func(it item) item { return element(part(it)) }), err
		},
		overridable: s.overridable,
	}
}

// Pair returns the key and value of one of the JDK's Map.Entry objects.
func Pair(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type) (Entry, bool, error) {
	if pkg := t.Package(); pkg != "java.util" && pkg != "java.util.concurrent" || !t.Is("java.util.Map$Entry") {
		return Entry{}, false, nil
	}
	fields, err := fieldsNamed(t, []string{"key", "value|val"})
	if err != nil {
		return Entry{}, false, nil
	}
	values, err := r.Fields(object, fields...)
	if err != nil {
		return Entry{}, false, err
	}
	return Entry{values[0], values[1]}, true, nil
}
