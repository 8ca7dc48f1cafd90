package dap

import (
	"context"
	"errors"
	"sync"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// Handles must fit in 31 bits. Those of stops lie below firstHitHandle and those of hits from there on.
const (
	firstHitHandle = 1 << 30
	// keptHitHandles is how many of the newest rows of hits can be expanded.
	keptHitHandles = 20_000
)

var (
	errStopOver   = errors.New("this belongs to a stop that is over: its thread has been resumed")
	errHitExpired = errors.New("this hit has expired: newer ones took its place, or its breakpoint was removed with its hits")
)

// stopHandle names a frame, which stands for its variables too, or with ref something that has members
// and was reached from that frame.
type stopHandle struct {
	at    session.At
	ref   target.Ref
	paged bool // it has members that the back end pages by index
}

// stopHandles numbers frames and variables for as long as their stop lasts. No number is used twice.
type stopHandles struct {
	mu      sync.Mutex
	last    int
	handles map[int]stopHandle
	numbers map[session.StopID]map[stopHandle]int
}

func (h *stopHandles) add(handle stopHandle) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.handles == nil {
		h.handles, h.numbers = map[int]stopHandle{}, map[session.StopID]map[stopHandle]int{}
	}
	if h.numbers[handle.at.Stop] == nil {
		h.numbers[handle.at.Stop] = map[stopHandle]int{}
	}
	numbers := h.numbers[handle.at.Stop]
	if numbers[handle] == 0 {
		h.last++
		numbers[handle], h.handles[h.last] = h.last, handle
	}
	return numbers[handle]
}

func (h *stopHandles) get(number int) (stopHandle, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if number < 1 || number > h.last {
		return stopHandle{}, errors.New("there is no such frame or variable; use an id from stackTrace, scopes or variables")
	}
	handle, live := h.handles[number]
	if !live {
		return stopHandle{}, errStopOver
	}
	return handle, nil
}

func (h *stopHandles) release(stop session.StopID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, number := range h.numbers[stop] {
		delete(h.handles, number)
	}
	delete(h.numbers, stop)
}

// expansion lists the children of one row of a hit.
type expansion func(context.Context, *session.Member) ([]dap.Variable, error)

// hitHandles numbers the rows of hits, and forgets the oldest.
type hitHandles struct {
	mu         sync.Mutex
	count      int
	expansions map[int]expansion
}

func (h *hitHandles) add(expand expansion) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.expansions == nil {
		h.expansions = map[int]expansion{}
	}
	number := firstHitHandle + h.count
	h.count++
	h.expansions[number] = expand
	delete(h.expansions, number-keptHitHandles)
	return number
}

func (h *hitHandles) get(number int) (expansion, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if expand := h.expansions[number]; expand != nil {
		return expand, nil
	}
	return nil, errHitExpired
}
