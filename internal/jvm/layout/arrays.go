package layout

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

func arrayPage(r *mirror.Reader, array jdwp.Value, start, count int) ([]item, error) {
	values, err := slots(r, array, start, count)
	return convert(values, element), err
}

// arrayPrefix reads a collection that fills an array from its start.
func (o instance) arrayPrefix(sizeField, arrayField string) (store, error) {
	return o.clearing([]string{sizeField, arrayField}, func(fields []jdwp.Value, start, count int) ([]item, error) {
		return arrayPage(o.r, fields[1], start, count)
	})
}

// clearing is the store of a collection that writes null where it removes an element. Its first field is its size.
// A null is believed only of a list that has not been modified since that size was read; a queue holds none.
func (o instance) clearing(names []string, page func(fields []jdwp.Value, start, count int) ([]item, error)) (store, error) {
	isList := o.t.Is("java.util.List")
	if isList {
		names = append(names, "modCount")
	}
	head, err := o.header(names...)
	return store{size: head.first, page: func(start, count int) ([]item, error) {
		fields, err := head()
		if err != nil {
			return nil, err
		}
		items, err := page(fields, start, count)
		believed, doubt := beforeNull(items)
		if doubt == nil || isList && o.unmodified(fields[len(fields)-1]) == nil {
			return items, err
		}
		return believed, doubt
	}}, err
}

func beforeNull(items []item) ([]item, error) {
	if removed := slices.IndexFunc(items, func(it item) bool { return it.Key.IsNull() }); removed >= 0 {
		return items[:removed], ErrChanged
	}
	return items, nil
}

// backing is a collection's fields, and the length of the array in the last of them.
type backing struct {
	fields []jdwp.Value
	array  jdwp.Value
	length int
}

func (o instance) backing(head header) func() (backing, error) {
	return once(o.r, func() (b backing, err error) {
		if b.fields, err = head(); err != nil {
			return b, err
		}
		b.array = b.fields[len(b.fields)-1]
		b.length, err = length(o.r, b.array)
		return b, err
	})
}

func (b backing) int(field int) int { return int(b.fields[field].Int()) }

func (o instance) wholeArray(arrayField string) (store, error) {
	head, err := o.header(arrayField)
	load := o.backing(head)
	return store{
		size: func() (int, error) { b, err := load(); return b.length, err },
		page: func(start, count int) ([]item, error) {
			b, err := load()
			if err != nil {
				return nil, err
			}
			return arrayPage(o.r, b.array, start, count)
		},
	}, err
}

func (o instance) arrayDeque() (store, error) {
	head, err := o.header("tail", "head", "elements")
	load := o.backing(head)
	return store{page: o.ring(load), size: func() (int, error) {
		b, err := load()
		if err != nil || b.length == 0 {
			return 0, err
		}
		return floorMod(b.int(0)-b.int(1), b.length), nil
	}}, err
}

func (o instance) arrayBlockingQueue() (store, error) {
	head, err := o.header("count", "takeIndex", "items")
	return store{size: head.first, page: o.ring(o.backing(head))}, err
}

// ring reads a circular buffer whose second field is the index of its first element. It holds no nulls.
func (o instance) ring(load func() (backing, error)) func(start, count int) ([]item, error) {
	return func(start, count int) ([]item, error) {
		b, err := load()
		if err != nil || b.length == 0 {
			return nil, err
		}
		from := (b.int(1) + start) % b.length
		beforeEnd := min(count, b.length-from)
		parts, err := mirror.Map(o.r, [][2]int{{from, beforeEnd}, {0, count - beforeEnd}}, func(part [2]int) ([]item, error) {
			return arrayPage(o.r, b.array, part[0], part[1])
		})
		if err != nil {
			return nil, err
		}
		return beforeNull(slices.Concat(parts...))
	}
}

func floorMod(n, modulus int) int { return (n%modulus + modulus) % modulus }

// fixed is the store of a collection so small that it is read whole.
func fixed(all func() ([]item, error)) store {
	return store{
		size: func() (int, error) { items, err := all(); return len(items), err },
		page: walk(func(int) ([]item, error) { return all() }).page,
	}
}

// singleton reads one element, or one key and value.
func (o instance) singleton(fields ...string) (store, error) {
	head, err := o.header(fields...)
	s := fixed(func() ([]item, error) {
		values, err := head()
		if err != nil {
			return nil, err
		}
		return []item{itemOf(values)}, nil
	})
	s.size = func() (int, error) { return 1, nil }
	return s, err
}

func itemOf(values []jdwp.Value) item {
	if len(values) == 1 {
		return element(values[0])
	}
	return item{Entry: Entry{values[0], values[1]}}
}

func (o instance) copies() (store, error) {
	head, err := o.header("n", "element")
	return store{size: head.first, page: func(_, count int) ([]item, error) {
		values, err := head()
		if err != nil {
			return nil, err
		}
		return slices.Repeat([]item{element(values[1])}, count), nil
	}}, err
}

// enumSet reads a bit for each constant, from a long or from an array of them.
func (o instance) enumSet() (store, error) {
	head, err := o.header("elements", "universe")
	load := o.backing(head)
	return fixed(once(o.r, func() ([]item, error) {
		b, err := load()
		if err != nil {
			return nil, err
		}
		words := b.fields[:1]
		if words[0].Tag.IsObject() {
			if words, err = slots(o.r, words[0], 0, (b.length+63)/64); err != nil {
				return nil, err
			}
		}
		constants, err := slots(o.r, b.array, 0, b.length)
		var items []item
		for ordinal, constant := range constants {
			if words[ordinal/64].Bits>>(ordinal%64)&1 != 0 {
				items = append(items, element(constant))
			}
		}
		return items, err
	})), err
}

func (o instance) enumMap() (store, error) {
	head, err := o.header("size", "keyUniverse", "vals")
	load := o.backing(head)
	return store{size: head.first, page: walk(func(int) ([]item, error) {
		b, err := load()
		if err != nil {
			return nil, err
		}
		var keys, values []jdwp.Value
		var mask jdwp.Value
		if err := o.r.All(
			func() (err error) { keys, err = slots(o.r, b.fields[1], 0, b.length); return err },
			func() (err error) { values, err = slots(o.r, b.array, 0, b.length); return err },
			func() (err error) { mask, err = static(o.r, o.t, "NULL"); return err },
		); err != nil {
			return nil, err
		}
		var items []item
		for i, value := range values {
			if !value.IsNull() {
				items = append(items, item{Entry: Entry{keys[i], unmask(value, mask)}})
			}
		}
		return items, nil
	}).page}, err
}
