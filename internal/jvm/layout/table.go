package layout

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// maxChunk bounds the slots of one read. Every object in them costs the JVM an id.
const maxChunk = 32 << 10

// table is an array with holes, and the order in which its iterator visits it.
type table struct {
	r        *mirror.Reader
	array    jdwp.Value
	buckets  int
	width    int // slots in a bucket: two where keys alternate with values
	first    int
	backward bool
}

// bucket is a used place of a table.
type bucket struct {
	index int
	slots []jdwp.Value
}

// scan returns at least the first n items, where size is how many the table should have in all.
// It reads as much of the table as should hold them, and twice as much each time that falls short.
func (t table) scan(n, size int, contents func(bucket) ([]item, error)) ([]item, error) {
	const slack = 16
	var items []item
	chunk := int(min(2*int64(n)*int64(t.buckets)/int64(max(1, size)), maxChunk)) + slack
	for seen := 0; seen < t.buckets && len(items) < n; chunk *= 2 {
		if seen*t.width >= maxSlots {
			return items, ErrTooFar
		}
		chunk = min(chunk, maxChunk/t.width)
		used, read, err := t.read(seen, chunk)
		if err != nil {
			return items, err
		}
		seen += read
		for len(used) > 0 && len(items) < n {
			batch := used[:min(len(used), n-len(items))]
			found, err := mirror.Map(t.r, batch, contents)
			if err != nil {
				return items, err
			}
			items, used = append(items, slices.Concat(found...)...), used[len(batch):]
		}
	}
	return items, nil
}

// read visits up to count buckets after the seen ones, but does not wrap around the array's end.
func (t table) read(seen, count int) (used []bucket, read int, err error) {
	from := (t.first + seen) % t.buckets
	read = min(count, t.buckets-seen, t.buckets-from)
	if t.backward {
		last := floorMod(t.first-seen, t.buckets)
		read = min(count, t.buckets-seen, last+1)
		from = last + 1 - read
	}
	values, err := slots(t.r, t.array, from*t.width, read*t.width)
	for at := 0; at+t.width <= len(values); at += t.width {
		if !values[at].IsNull() {
			used = append(used, bucket{from + at/t.width, values[at : at+t.width]})
		}
	}
	if t.backward {
		slices.Reverse(used)
	}
	return used, read, err
}

func inPlace(b bucket) ([]item, error) { return []item{itemOf(b.slots)}, nil }

func (o instance) identityHashMap() (store, error) {
	head, err := o.header("size", "modCount", "table")
	load := o.backing(head)
	return store{size: head.first, ownEquality: true, page: walk(func(n int) ([]item, error) {
		b, err := load()
		if err != nil {
			return nil, err
		}
		mask, err := static(o.r, o.t, "NULL_KEY")
		if err != nil {
			return nil, err
		}
		items, err := table{r: o.r, array: b.array, buckets: b.length / 2, width: 2}.scan(n, b.int(0), inPlace)
		// A removal moves keys and values one slot at a time.
		if err := o.unmodified(b.fields[1]); err != nil {
			return nil, err
		}
		for i := range items {
			items[i].Key = unmask(items[i].Key, mask)
		}
		return items, err
	}).page}, err
}
