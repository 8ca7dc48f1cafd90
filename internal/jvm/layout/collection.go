package layout

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// The limits of one read.
const (
	maxNodes   = 100_000 // of a table or tree, whose nodes are read side by side
	maxLinks   = 10_000  // of a chain, where each costs a round trip
	maxSlots   = 1 << 22 // of a table, empty ones included
	maxCounted = 1_000   // of a collection that does not record its size
	maxNesting = 32      // wrappers around wrappers
)

// The ways in which a read of a collection falls short.
var (
	ErrChanged   = errors.New("the collection changed while it was read")
	ErrTooFar    = errors.New("the rest lies too deep in the collection to be read from its fields")
	ErrUncounted = fmt.Errorf("the collection does not record its size, which is over %d", maxCounted)
)

// Kind is the interface that a collection implements.
type Kind int

// The kinds of collection.
const (
	List Kind = iota + 1
	Set
	Queue // also a collection that is none of the others, such as a map's values
	Map
)

// Entry is a pair of a map.
type Entry struct{ Key, Value jdwp.Value }

// Collection is a collection or map, opened for one reader. It remembers what it has read of its size and storage,
// so open it again after target code has run.
type Collection struct {
	Kind Kind
	// NaturalEquality is false where keys are matched by identity or by a comparator. A sorted collection without
	// a comparator has it, although it uses compareTo.
	NaturalEquality bool
	// Exact says that the class and all that it wraps are the JDK's own, so size and get mean what the fields say.
	Exact bool
	// OwnFields are those that a subclass outside the JDK adds.
	OwnFields []*mirror.Field

	store
}

// item is an entry, or an element as its Key.
type item struct {
	Entry
	node jdwp.Value // the Map.Entry that holds it, in a store that hasNodes
}

// store reads one layout.
type store struct {
	size func() (int, error)
	// page is asked for at least one item, and only within the size. It may return fewer, or more.
	page func(start, count int) ([]item, error)
	// bin is nil without a hash table.
	bin func(hash int32) ([]item, error)

	hasNodes    bool
	ownEquality bool
	overridable bool // it wraps a subclass
}

// Open returns the collection or map that an object is, or nil if its layout is not known. Arrays are not
// collections. Only wrappers, views and sorted collections cost round trips.
func Open(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type) (*Collection, error) {
	collection, err := open(r, object, t, 0)
	if errors.Is(err, ErrUnknownLayout) {
		return nil, nil
	}
	return collection, err
}

func open(r *mirror.Reader, object jdwp.ObjectID, t *mirror.Type, nesting int) (*Collection, error) {
	if mirror.IsProxyName(t.Name) || nesting > maxNesting {
		return nil, ErrUnknownLayout
	}
	switch t.Name {
	case "kotlin.collections.EmptyList", "kotlin.collections.EmptySet", "kotlin.collections.EmptyMap":
		return &Collection{Kind: kindOf(t), NaturalEquality: true, Exact: true, store: fixed(noItems)}, nil
	}
	var jdkClass *mirror.Type
	for class := t; class != nil; class = class.Super {
		name, inJDK := strings.CutPrefix(class.Name, "java.util.")
		if !inJDK {
			continue
		}
		if jdkClass == nil {
			jdkClass = class
		}
		s, known, err := instance{r, object, class, nesting}.store(name)
		if err != nil {
			return nil, err
		}
		if known {
			return &Collection{
				Kind: kindOf(jdkClass), NaturalEquality: !s.ownEquality, Exact: jdkClass == t && !s.overridable,
				OwnFields: InstanceFields(t, jdkClass), store: s,
			}, nil
		}
	}
	return nil, ErrUnknownLayout
}

func kindOf(t *mirror.Type) Kind {
	switch {
	case t.Is("java.util.List"):
		return List
	case t.Is("java.util.Map"):
		return Map
	case t.Is("java.util.Set"):
		return Set
	}
	return Queue
}

// Size returns the number of elements or entries. With ErrUncounted it returns how many there are at least.
func (c *Collection) Size() (int, error) { return c.size() }

// Elements returns up to count elements from start, in the order of iteration; for a map, its keys.
// With an error it returns those that it did get.
func (c *Collection) Elements(start, count int) ([]jdwp.Value, error) {
	items, err := c.items(start, count)
	return convert(items, func(it item) jdwp.Value { return it.Key }), err
}

// Entries is Elements for a map. Another collection's elements come as keys.
func (c *Collection) Entries(start, count int) ([]Entry, error) {
	items, err := c.items(start, count)
	return convert(items, item.entry), err
}

// Candidates returns the entries among which a key with this hashCode must be, if it is there at all. A set's
// elements come as keys. It returns false for a collection that is not searched by hashCode.
func (c *Collection) Candidates(hash int32) ([]Entry, bool, error) {
	if c.bin == nil {
		return nil, false, nil
	}
	items, err := c.bin(hash)
	return convert(items, item.entry), true, err
}

func (it item) entry() Entry { return it.Entry }

func (s store) items(start, count int) ([]item, error) {
	size, err := s.size()
	uncounted := errors.Is(err, ErrUncounted)
	if err != nil && !uncounted {
		return nil, err
	}
	if !uncounted {
		count = min(count, size-start)
	}
	if start < 0 || count <= 0 {
		return nil, nil
	}
	items, err := s.page(start, min(count, maxNodes))
	switch {
	case len(items) >= count:
		return items[:count], nil
	case err != nil:
		return items, err
	case len(items) >= maxNodes:
		return items, ErrTooFar
	case uncounted:
		return items, nil
	}
	return items, ErrChanged
}

// walk returns at least the first n items of a structure that cannot be entered in the middle, or all that it has.
type walk func(n int) ([]item, error)

func (w walk) page(start, count int) ([]item, error) {
	if start >= maxNodes {
		return nil, ErrTooFar
	}
	n := min(start+count, maxNodes)
	items, err := w(n)
	if err == nil && n < start+count && len(items) >= n {
		err = ErrTooFar
	}
	return items[min(start, len(items)):], err
}

// counted is the store of a structure whose size is known only by walking it.
func (w walk) counted(r *mirror.Reader) store {
	counted := once(r, func() ([]item, error) { return w(maxCounted + 1) })
	return store{
		size: func() (int, error) {
			items, err := counted()
			if err == nil && len(items) > maxCounted {
				return maxCounted + 1, ErrUncounted
			}
			return len(items), err
		},
		page: func(start, count int) ([]item, error) {
			if items, err := counted(); err == nil && start+count <= len(items) {
				return items[start:], nil
			}
			return w.page(start, count)
		},
	}
}

func convert[T, U any](items []T, to func(T) U) []U {
	converted := make([]U, len(items))
	for i, it := range items {
		converted[i] = to(it)
	}
	return converted
}

func noItems() ([]item, error) { return nil, nil }

func element(value jdwp.Value) item { return item{Entry: Entry{Key: value}} }
