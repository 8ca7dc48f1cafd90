package patch

import (
	"slices"
	"sync"
)

// Limits on what is remembered. Beyond them, a frame in an old script keeps its served address and line.
const (
	maxServed      = 2000
	maxServedBytes = 256 << 20
	// maxVersions is for each address.
	maxVersions = 4
)

// history has what was served, oldest first, for the source lines of stacks.
type history struct {
	mu  sync.Mutex
	all []*served
}

func (h *history) add(s *served) {
	h.mu.Lock()
	defer h.mu.Unlock()
	kept, size, versions := []*served{s}, s.size(), 1
	for _, old := range slices.Backward(h.all) {
		if old.URL == s.URL {
			// Nothing tells a page's copy of an unpatched script from a later one.
			if versions == maxVersions || slices.Equal(old.scripts, s.scripts) {
				continue
			}
			versions++
		}
		if size += old.size(); size > maxServedBytes || len(kept) == maxServed {
			break
		}
		kept = append(kept, old)
	}
	slices.Reverse(kept)
	h.all = kept
}

// list returns a slice that does not change.
func (h *history) list() []*served {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.all
}

// find returns what a page has from an address, or nil. Another page may have got other text or other probes since.
func (h *history) find(address string, loaded []string) (found *served) {
	for _, s := range slices.Backward(h.list()) {
		switch {
		case s.URL != address:
		case slices.ContainsFunc(s.scripts, func(id string) bool { return slices.Contains(loaded, id) }):
			return s
		case found == nil, len(s.scripts) == 0:
			found = s
		}
	}
	return found
}

// size estimates its memory. A map's segments take about as much as the text.
func (s *served) size() int { return 2*len(s.Text) + len(s.OnDisk) + s.sourceBytes }
