package layout

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

const immutables = "java.util.ImmutableCollections"

// salt is the number, new in each JVM, that shuffles the iteration of Set.of and Map.of.
type salt struct {
	value    int64
	scaled   bool // from JDK 15 it is a fraction of the table's length, and before that a hash
	backward bool
}

func readSalt(r *mirror.Reader) (salt, error) {
	t, err := r.JDKType(immutables)
	if err != nil {
		return salt{}, err
	}
	if t.Field("SALT32L") == nil {
		value, err := static(r, t, "SALT")
		return salt{value: value.Int(), backward: value.Int() < 0}, err
	}
	values, err := mirror.Map(r, []string{"SALT32L", "REVERSE"}, func(name string) (jdwp.Value, error) { return static(r, t, name) })
	return salt{value: values[0].Int(), scaled: true, backward: !values[1].Bool()}, err
}

// first returns the bucket that an iterator visits first: the one next to where the salt points.
func (s salt) first(buckets int) int {
	at := floorMod(int(s.value), buckets)
	if s.scaled {
		at = int(s.value * int64(buckets) >> 32)
	}
	if s.backward {
		return floorMod(at-1, buckets)
	}
	return (at + 1) % buckets
}

// oneOrTwo reads List.of and Set.of with up to two elements. A missing second is null on JDK 11, and later a constant.
func (o instance) oneOrTwo(salted bool) (store, error) {
	head, err := o.header("e0", "e1")
	return fixed(once(o.r, func() ([]item, error) {
		var values []jdwp.Value
		missing, order := null, salt{backward: true}
		if err := o.r.All(
			func() (err error) { values, err = head(); return err },
			func() error {
				t, err := o.r.JDKType(immutables)
				if err == nil && t.Field("EMPTY") != nil {
					missing, err = static(o.r, t, "EMPTY")
				}
				return err
			},
			func() (err error) {
				if salted {
					order, err = readSalt(o.r)
				}
				return err
			},
		); err != nil {
			return nil, err
		}
		items := convert(values, element)
		if unmask(values[1], missing).IsNull() {
			return items[:1], nil
		}
		if !order.backward {
			slices.Reverse(items)
		}
		return items, nil
	})), err
}

// saltedTable reads the larger forms of Set.of and Map.of, which probe linearly.
func (o instance) saltedTable(arrayField string, width int) (store, error) {
	head, err := o.header("size", arrayField)
	load := o.backing(head)
	return store{
		size: head.first,
		page: walk(func(n int) ([]item, error) {
			var b backing
			var order salt
			if err := o.r.All(
				func() (err error) { b, err = load(); return err },
				func() (err error) { order, err = readSalt(o.r); return err },
			); err != nil || b.length == 0 {
				return nil, err
			}
			t := table{r: o.r, array: b.array, buckets: b.length / width, width: width, backward: order.backward}
			t.first = order.first(t.buckets)
			return t.scan(n, b.int(0), inPlace)
		}).page,
		bin: func(hash int32) ([]item, error) {
			b, err := load()
			if err != nil || b.length == 0 {
				return nil, err
			}
			t := table{r: o.r, array: b.array, buckets: b.length / width, width: width}
			t.first = floorMod(int(hash), t.buckets)
			return t.run()
		},
	}, err
}

// run returns the items from the first bucket up to the next hole.
func (t table) run() ([]item, error) {
	var items []item
	for chunk := 16; len(items) < t.buckets; chunk = min(2*chunk, maxChunk/t.width) {
		if len(items) >= maxNodes {
			return items, ErrTooFar
		}
		seen := len(items)
		used, read, err := t.read(seen, chunk)
		for _, b := range used {
			if b.index == (t.first+len(items))%t.buckets {
				items = append(items, itemOf(b.slots))
			}
		}
		if err != nil || len(items) < seen+read {
			return items, err
		}
	}
	return items, nil
}
