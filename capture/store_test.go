package capture

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func hitOf(breakpoint string, bytes int) Hit {
	return Hit{BreakpointID: breakpoint, Captures: []Result{{Status: StatusOK, Value: text(strings.Repeat("x", bytes))}}}
}

func ordinals(page Page) (all []int) {
	for _, hit := range page.Hits {
		all = append(all, hit.Ordinal)
	}
	return all
}

func TestAHotBreakpointKeepsItsEndsAndSparesARareOne(t *testing.T) {
	store := NewStore(1 << 20)
	for i := range 50_000 {
		if store.Add(hitOf("hot", 10)); i%10_000 == 5 {
			store.Add(hitOf("rare", 5000))
		}
	}
	if rare := store.Find(Query{BreakpointID: "rare"}); len(rare.Hits) != 5 || rare.Dropped != 0 {
		t.Errorf("the rare one kept %v and dropped %d", ordinals(rare), rare.Dropped)
	}
	hot := store.Find(Query{BreakpointID: "hot"})
	kept := ordinals(hot)
	if kept[0] != 1 || kept[firstHits-1] != firstHits || kept[len(kept)-1] != 50_000 || hot.Dropped == 0 || len(kept)+hot.Dropped != 50_000 {
		t.Errorf("the hot one kept %d, from %d to %d, and dropped %d", len(kept), kept[0], kept[len(kept)-1], hot.Dropped)
	}
}

func TestQueries(t *testing.T) {
	store := NewStore(1 << 20)
	for range 6 {
		store.Add(hitOf("a", 1))
		store.Add(hitOf("b", 1))
	}
	for query, want := range map[Query][]int{
		{BreakpointID: "a", Limit: 2}:                     {5, 6},
		{BreakpointID: "a", FromOrdinal: 2, ToOrdinal: 4}: {2, 3, 4},
		{After: 7, Limit: 3, Oldest: true}:                {4, 5, 5},
		{BreakpointID: "c"}:                               nil,
	} {
		if got := ordinals(store.Find(query)); !slices.Equal(got, want) {
			t.Errorf("%+v found %v, want %v", query, got, want)
		}
	}
	if cleared := store.Clear("a"); cleared != 6 || store.Find(Query{Limit: 1}).Matching != 6 {
		t.Errorf("cleared %d, and %d are left", cleared, store.Find(Query{}).Matching)
	}
}

func TestTheStoreStaysBoundedOrderedAndCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const maxBytes = 20_000
		store, received := NewStore(maxBytes), 0
		for range rapid.IntRange(1, 300).Draw(t, "hits") {
			store.Add(hitOf(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "breakpoint"), rapid.SampledFrom([]int{0, 10, 3000, 30_000}).Draw(t, "size")))
			received++
			page, bytes := store.Find(Query{}), 0
			for _, hit := range page.Hits {
				bytes += hit.size()
			}
			ordered := slices.IsSortedFunc(page.Hits, func(a, b Hit) int { return a.ID - b.ID })
			if bytes > maxBytes || bytes != store.bytes || !ordered || len(page.Hits)+page.Dropped != received {
				t.Fatalf("%d bytes (%d on the books), %d kept and %d dropped of %d", bytes, store.bytes, len(page.Hits), page.Dropped, received)
			}
		}
	})
}
