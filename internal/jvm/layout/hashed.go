package layout

import (
	"errors"
	"math"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// hashed describes a hash table whose buckets are chains of nodes.
type hashed struct {
	r        *mirror.Reader
	load     func() (backing, error)
	size     func() (int, error)
	backward bool
	// spread turns a hashCode into the hash that nodes record.
	spread func(hash int32) int32
	// contents reads a bucket until it has enough items; only its nodes with a hash, if one is given.
	contents func(b bucket, buckets, enough int, hash *int32) ([]item, error)
}

func (h hashed) store() store {
	return store{size: h.size, page: walk(h.walk).page, bin: h.bin, hasNodes: true}
}

func (h hashed) walk(n int) ([]item, error) {
	b, err := h.load()
	if err != nil {
		return nil, err
	}
	size, err := h.size()
	if err != nil {
		return nil, err
	}
	t := table{r: h.r, array: b.array, buckets: b.length, width: 1, backward: h.backward}
	if h.backward {
		t.first = b.length - 1
	}
	return t.scan(min(n, size), size, func(used bucket) ([]item, error) { return h.contents(used, b.length, n, nil) })
}

func (h hashed) bin(hashCode int32) ([]item, error) {
	b, err := h.load()
	if err != nil || b.length == 0 {
		return nil, err
	}
	hash := h.spread(hashCode)
	return h.at(b.array, int(hash&math.MaxInt32)%b.length, b.length, maxNodes, &hash)
}

func (h hashed) at(array jdwp.Value, index, buckets, enough int, hash *int32) ([]item, error) {
	first, err := slots(h.r, array, index, 1)
	if err != nil {
		return nil, err
	}
	return h.contents(bucket{index, first}, buckets, enough, hash)
}

// chained reads buckets whose nodes are of one class. The nodes of a tree bin are chained too, in iteration order.
func chained(r *mirror.Reader, class, keyField string) func(bucket, int, int, *int32) ([]item, error) {
	return func(b bucket, _, enough int, hash *int32) ([]item, error) {
		return chain{r, class, []string{"next", keyField, "value|val", "hash"}}.follow(b.slots[0], enough,
			func(node jdwp.Value, fields []jdwp.Value) (item, bool) {
				return item{Entry{fields[1], fields[2]}, node}, hash == nil || int64(*hash) == fields[3].Int()
			})
	}
}

func foldHash(hash int32) int32 { return hash ^ int32(uint32(hash)>>16) }

func (o instance) hashMap() (store, error) {
	head, err := o.header("size", "table")
	return hashed{
		r: o.r, load: o.backing(head), size: head.first, spread: foldHash, contents: chained(o.r, "java.util.HashMap$Node", "key"),
	}.store(), err
}

func (o instance) hashtable() (store, error) {
	head, err := o.header("count", "table")
	return hashed{
		r: o.r, load: o.backing(head), size: head.first, backward: true,
		spread: func(hash int32) int32 { return hash }, contents: chained(o.r, "java.util.Hashtable$Entry", "key"),
	}.store(), err
}

// linkedHashMap follows the map's order, which costs a round trip for each entry. So where a good part of the map is
// wanted, it reads all nodes through the table, side by side, and puts them in order here.
func (o instance) linkedHashMap() (store, error) {
	const class, worthReadingWhole = "java.util.LinkedHashMap$Entry", 16
	head, err := o.header("size", "head", "table")
	whole := hashed{r: o.r, load: o.backing(head), size: head.first, spread: foldHash, contents: chained(o.r, class, "key")}
	s := whole.store()
	s.page = walk(func(n int) ([]item, error) {
		values, err := head()
		if err != nil {
			return nil, err
		}
		size := int(values[0].Int())
		if n == 1 || size > min(n*worthReadingWhole, maxNodes) {
			return chain{o.r, class, []string{"after", "key", "value"}}.follow(values[1], n,
				func(node jdwp.Value, fields []jdwp.Value) (item, bool) {
					return item{Entry{fields[1], fields[2]}, node}, true
				})
		}
		items, err := whole.walk(size)
		if err != nil {
			return nil, err
		}
		after, err := mirror.Map(o.r, items, func(it item) ([]jdwp.Value, error) { return ReadAs(o.r, it.node.Object(), class, "after") })
		if err != nil {
			return nil, err
		}
		unvisited := make(map[jdwp.Value]int, len(items))
		for i, it := range items {
			unvisited[it.node] = i
		}
		var ordered []item
		for at, found := unvisited[values[1]]; found; at, found = unvisited[after[at][0]] {
			ordered = append(ordered, items[at])
			delete(unvisited, items[at].node)
		}
		return ordered, nil
	}).page
	return s, err
}

// weakHashMap counts its entries, since the size field includes those whose keys have been collected.
func (o instance) weakHashMap() (store, error) {
	head, err := o.header("size", "table")
	load := o.backing(head)
	return walk(func(n int) ([]item, error) {
		b, err := load()
		if err != nil || b.int(0) == 0 {
			return nil, err
		}
		mask, err := static(o.r, o.t, "NULL_KEY")
		if err != nil {
			return nil, err
		}
		nodes := chain{o.r, "java.util.WeakHashMap$Entry", []string{"next", "referent", "value"}}
		t := table{r: o.r, array: b.array, buckets: b.length, width: 1, first: b.length - 1, backward: true}
		return t.scan(n, b.int(0), func(used bucket) ([]item, error) {
			return nodes.follow(used.slots[0], n, func(_ jdwp.Value, fields []jdwp.Value) (item, bool) {
				return item{Entry: Entry{unmask(fields[1], mask), fields[2]}}, !fields[1].IsNull()
			})
		})
	}).counted(o.r), err
}

func (o instance) concurrentHashMap() (store, error) {
	head, err := o.header("baseCount", "counterCells", "table")
	h := &hashed{r: o.r, load: o.backing(head), spread: func(hash int32) int32 { return foldHash(hash) & math.MaxInt32 }}
	h.size = once(o.r, func() (int, error) {
		values, err := head()
		if err != nil {
			return 0, err
		}
		sum, err := sumCells(o.r, values[0], values[1], o.t.Name+"$CounterCell", false)
		return int(min(max(0, sum.Int()), math.MaxInt32)), err
	})
	h.contents = h.concurrentBucket
	return h.store(), err
}

// concurrentBucket reads a bucket of a ConcurrentHashMap, where a negative hash marks a node that is no entry.
func (h *hashed) concurrentBucket(b bucket, buckets, enough int, hash *int32) ([]item, error) {
	const class, moved, tree = "java.util.concurrent.ConcurrentHashMap", -1, -2
	var marker int64
	nodes := chain{h.r, class + "$Node", []string{"next", "key", "val", "hash"}}
	keep := func(node jdwp.Value, fields []jdwp.Value) (item, bool) {
		marker = min(marker, fields[3].Int())
		return item{Entry{fields[1], fields[2]}, node}, fields[3].Int() >= 0 && (hash == nil || int64(*hash) == fields[3].Int())
	}
	items, err := nodes.follow(b.slots[0], enough, keep)
	switch marker {
	case tree:
		first, err := ReadAs(h.r, b.slots[0].Object(), class+"$TreeBin", "first")
		if err != nil {
			return nil, err
		}
		return nodes.follow(first[0], enough, keep)
	case moved: // a resize has split the bucket in two, in a table of twice the length
		next, err := ReadAs(h.r, b.slots[0].Object(), class+"$ForwardingNode", "nextTable")
		if err != nil {
			return nil, err
		}
		halves, err := mirror.Map(h.r, []int{b.index, b.index + buckets}, func(index int) ([]item, error) {
			return h.at(next[0], index, 2*buckets, enough, hash)
		})
		return slices.Concat(halves...), err
	}
	return items, err
}

// collected turns the loss of a node, which another thread must have unlinked, into ErrChanged.
func collected(err error) error {
	if errors.Is(err, jdwp.ErrInvalidObject) {
		return ErrChanged
	}
	return err
}
