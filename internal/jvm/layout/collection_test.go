package layout_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/jdwp"
)

// must ends the test binary on an error that no case expects.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type program struct {
	r      *mirror.Reader
	thread *mirror.Thread
}

func (p program) array(array jdwp.Value) []jdwp.Value {
	return must(p.r.Elements(array.Object(), 0, must(p.r.Length(array.Object()))))
}

func (p program) open(value jdwp.Value) *layout.Collection {
	return must(layout.Open(p.r, value.Object(), must(p.r.TypeOf(value.Object()))))
}

func (p program) local(t *testing.T, name string) *layout.Collection {
	return p.open(mirrortest.Local(t, p.r, p.thread, name))
}

func (p program) unboxed(values []jdwp.Value) (numbers []int64) {
	for _, value := range values {
		number, _, _ := layout.Unbox(p.r, value.Object(), must(p.r.TypeOf(value.Object())))
		numbers = append(numbers, number.Int())
	}
	return numbers
}

func TestCollections(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		vm, thread := mirrortest.StopAt(t, jvmtest.Compile(t, jdk, "values/collections"), "Containers", "BUILT")
		p := program{mirrortest.Reader(t, vm), thread}
		for _, c := range p.array(mirrortest.Local(t, p.r, thread, "cases")) {
			fields := must(layout.Read(p.r, c.Object(), must(p.r.TypeOf(c.Object())), "name", "subject", "keys", "values", "hashes"))
			name := must(layout.Name(p.r, fields[0]))
			t.Run(name, func(t *testing.T) { p.matchesIterator(t, name, fields[1], fields[2], fields[3], fields[4]) })
		}
		t.Run("unknown layouts and stale views are not opened", func(t *testing.T) {
			for i, value := range p.array(mirrortest.Local(t, p.r, thread, "unreadable")) {
				if p.open(value) != nil {
					t.Errorf("value %d, a %s, was opened", i, must(p.r.TypeOf(value.Object())).Name)
				}
			}
		})
		t.Run("rounds", p.rounds)
		t.Run("bounds", p.bounds)
	})
}

func (p program) matchesIterator(t *testing.T, name string, subject, keys, values, hashes jdwp.Value) {
	collection := p.open(subject)
	if collection == nil {
		t.Fatalf("%s was not opened", must(p.r.TypeOf(subject.Object())).Name)
	}
	var want []layout.Entry
	for _, key := range p.array(keys) {
		want = append(want, layout.Entry{Key: key})
	}
	if (collection.Kind == layout.Map) == values.IsNull() {
		t.Fatalf("kind is %d", collection.Kind)
	}
	if !values.IsNull() {
		for i, value := range p.array(values) {
			want[i].Value = value
		}
	}
	if size, err := collection.Size(); size != len(want) || err != nil {
		t.Errorf("size is %d, %v; want %d", size, err, len(want))
	}
	n := len(want)
	for _, page := range [][2]int{{0, n + 5}, {0, 1}, {0, 3}, {n / 2, 4}, {max(0, n-2), 5}, {n, 1}} {
		got, err := collection.Entries(page[0], page[1])
		if want := want[page[0]:min(n, page[0]+page[1])]; !slices.Equal(got, want) || err != nil {
			t.Errorf("page %v is %v, %v; want %v", page, got, err, want)
		}
	}
	mustHash := name == "HashMap" || name == "HashSet" || name == "Hashtable" || name == "Set.of 40" || strings.HasSuffix(name, " ConcurrentHashMap")
	for i, hash := range p.array(hashes) {
		candidates, hashed, err := collection.Candidates(int32(hash.Int()))
		if err != nil || mustHash && !hashed || hashed && !slices.Contains(candidates, want[i]) {
			t.Fatalf("candidates of entry %d are %v, %v, %v", i, candidates, hashed, err)
		}
	}
	if subclass := strings.Contains(name, "Basket") || strings.Contains(name, "Cache"); collection.Exact == subclass {
		t.Errorf("Exact is %v", collection.Exact)
	}
	if own := strings.Contains(name, "Identity") || strings.Contains(name, "SetFromMap") || strings.HasPrefix(name, "reversed"); collection.NaturalEquality == own {
		t.Errorf("NaturalEquality is %v", collection.NaturalEquality)
	}
}

func (p program) rounds(t *testing.T) {
	for _, c := range []struct {
		local            string
		open, size, page int
	}{
		{"list", 0, 1, 1},
		{"million", 0, 1, 3},
		{"small", 0, 1, 7},    // through the table, not link by link
		{"ordered", 0, 1, 20}, // link by link
		{"sorted", 1, 0, 18},
	} {
		value := mirrortest.Local(t, p.r, p.thread, c.local)
		must(p.r.TypeOf(value.Object()))
		start := p.r.Rounds()
		collection := p.open(value)
		opened := p.r.Rounds()
		must(collection.Size())
		sized := p.r.Rounds()
		must(collection.Entries(0, 20))
		if paged := p.r.Rounds(); opened-start != c.open || sized-opened != c.size || paged-sized > c.page {
			t.Errorf("open, size and page took %d, %d and %d rounds; want %+v", opened-start, sized-opened, paged-sized, c)
		}
	}
}

func (p program) bounds(t *testing.T) {
	million, linked, uncounted := p.local(t, "million"), p.local(t, "linked"), p.local(t, "uncounted")
	if size := must(million.Size()); size != 1_000_000 {
		t.Errorf("size is %d", size)
	}
	if got := p.unboxed(must(million.Elements(500, 2))); !slices.Equal(got, []int64{500, 501}) {
		t.Errorf("keys 500 and 501 are %v", got)
	}
	if got := p.unboxed(must(linked.Elements(49_998, 9))); !slices.Equal(got, []int64{49_998, 49_999}) {
		t.Errorf("the end of the linked list is %v", got)
	}
	if got, err := million.Elements(999_000, 1); !errors.Is(err, layout.ErrTooFar) {
		t.Errorf("deep in the map: %v, %v", got, err)
	}
	if got, err := linked.Elements(25_000, 1); !errors.Is(err, layout.ErrTooFar) {
		t.Errorf("deep in the linked list: %v, %v", got, err)
	}
	if size, err := uncounted.Size(); !errors.Is(err, layout.ErrUncounted) || size < 1000 {
		t.Errorf("size of a long queue: %d, %v", size, err)
	}
	if got := p.unboxed(must(uncounted.Elements(1100, 1))); !slices.Equal(got, []int64{1100}) {
		t.Errorf("past the counted part: %v", got)
	}
	if got, err := p.local(t, "wide").Elements(0, 100_000); len(got) != 100_000 || err != nil {
		t.Errorf("the largest page has %d elements, %v", len(got), err)
	}
}

func TestChangingCollections(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		vm, thread := mirrortest.StopAt(t, jvmtest.Compile(t, jdk, "values/collections"), "Churn", "FILLED")
		p := program{mirrortest.Reader(t, vm), thread}
		churn := must(p.r.MethodsNamed(must(p.r.Type(must(p.r.Frame(thread, 0)).Method.Owner)), "churn"))[0]
		for _, value := range must(p.local(t, "changing").Elements(0, 99)) {
			collection, name := p.open(value), must(p.r.TypeOf(value.Object())).Name
			size := must(collection.Size())
			must(p.r.Invoke(thread, mirror.Call{Method: churn, Timeout: jvmtest.Patience}))
			entries, err := collection.Entries(0, size)
			movesEntries := name == "java.util.TreeMap" || name == "java.util.IdentityHashMap"
			if !errors.Is(err, layout.ErrChanged) && (err != nil || len(entries) != size || movesEntries) {
				t.Errorf("%s gave %d of %d entries, and error %v", name, len(entries), size, err)
			}
			for _, entry := range entries {
				if entry.Key.IsNull() || collection.Kind == layout.Map && entry.Key != entry.Value {
					t.Fatalf("%s never held %v", name, entry)
				}
			}
		}
	})
}
