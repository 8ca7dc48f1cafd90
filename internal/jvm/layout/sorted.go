package layout

import (
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

func (o instance) treeMap() (store, error) {
	values, err := o.read("size", "root", "comparator", "modCount")
	if err != nil {
		return store{}, err
	}
	return store{
		size: func() (int, error) { return int(values[0].Int()), nil },
		page: walk(func(n int) ([]item, error) {
			items, err := inOrder(o.r, values[1], n)
			// A removal copies one entry over another, so a key could be paired with another's value.
			if err := o.unmodified(values[3]); err != nil {
				return nil, err
			}
			return items, err
		}).page,
		hasNodes:    true,
		ownEquality: !values[2].IsNull(),
	}, nil
}

// inOrder reads the first n nodes of a tree in as many rounds as it is deep. It keeps a row of entries and unread
// subtrees, in order. Each stands for at least one entry, so only the first n of the row matter.
func inOrder(r *mirror.Reader, root jdwp.Value, n int) ([]item, error) {
	const maxHeight = 64 // of a red-black tree with 2^31 nodes
	type place struct {
		item
		read bool
	}
	unread := func(node jdwp.Value) []place {
		if node.IsNull() {
			return nil
		}
		return []place{{item: item{node: node}}}
	}
	visited := map[jdwp.Value]bool{}
	row := unread(root)
	for range maxHeight {
		if !slices.ContainsFunc(row, func(p place) bool { return !p.read }) {
			return convert(row, func(p place) item { return p.item }), nil
		}
		expanded, err := mirror.Map(r, row, func(p place) ([]place, error) {
			if p.read {
				return []place{p}, nil
			}
			if visited[p.node] { // a rotation
				return nil, ErrChanged
			}
			visited[p.node] = true
			fields, err := ReadAs(r, p.node.Object(), "java.util.TreeMap$Entry", "key", "value", "left", "right")
			if err != nil {
				return nil, collected(err)
			}
			p.Entry, p.read = Entry{fields[0], fields[1]}, true
			return slices.Concat(unread(fields[2]), []place{p}, unread(fields[3])), nil
		})
		if err != nil {
			return nil, err
		}
		row = slices.Concat(expanded...)
		row = row[:min(n, len(row))]
	}
	return nil, ErrChanged
}

// skipList walks the lowest level. Its header and its deletion markers have no key, and a deleted node has no value.
func (o instance) skipList() (store, error) {
	names := []string{"head", "comparator"}
	if o.t.Field("adder") != nil { // JDK 8 keeps no count
		names = append(names, "adder")
	}
	values, err := o.read(names...)
	if err != nil {
		return store{}, err
	}
	all := walk(func(n int) ([]item, error) {
		if values[0].IsNull() {
			return nil, nil
		}
		base, err := ReadAs(o.r, values[0].Object(), o.t.Name+"$Index", "node")
		if err != nil {
			return nil, err
		}
		return chain{o.r, o.t.Name + "$Node", []string{"next", "key", "val|value"}}.follow(base[0], n,
			func(_ jdwp.Value, fields []jdwp.Value) (item, bool) {
				return itemOf(fields[1:]), !fields[1].IsNull() && !fields[2].IsNull()
			})
	})
	s := all.counted(o.r)
	if len(values) > 2 && !values[2].IsNull() {
		s = store{page: all.page, size: once(o.r, func() (int, error) {
			sum, err := Sum(o.r, values[2].Object(), false)
			return int(max(0, sum.Int())), err
		})}
	}
	s.ownEquality = !values[1].IsNull()
	return s, nil
}
