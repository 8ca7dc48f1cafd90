package mirror

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/tandem-debug/tandem/jdwp"
)

// A waiting branch holds a stack of some 10 kB. So once a reader has mostBranches, a wide Each starts the rest of its work
// as earlier branches finish. A narrow one, such as that of a hit's expressions, always starts whole.
const (
	mostBranches = 1024
	narrowEach   = 128
)

var errAbandoned = errors.New("the read was abandoned")

// Reader is one piece of work against a VM, such as the captures of one hit. Each splits it into branches.
// Branches are coroutines: one runs at a time, in a fixed order, so they share memory without locks. When all of
// them wait for the JVM, their commands go out in one write, and a tree is read in as many round trips as it is deep.
//
// A Reader belongs to one goroutine. Object ids that it returns are valid until Close, unless pinned.
type Reader struct {
	VM *VM
	// TrustStrings reads strings without asking for their size first. That saves two round trips, but makes
	// the JVM send a huge string whole. SawHugeString tells the caller to stop trusting.
	TrustStrings  bool
	SawHugeString bool

	ctx context.Context
	err error

	running     *branch // nil at the root
	branches    int     // that have started and not finished
	rounds      int
	called      bool
	outstanding []interface{ Done() <-chan struct{} } // Done flushes, so only advance calls it
	unblocked   bool                                  // a branch finished something that another may be waiting for
	loading     map[any]bool
	turnsAsked  int
	turnsGiven  int

	fieldReads []*fieldRead
	slotReads  []*slotRead
	types      map[jdwp.ObjectID]*Cell[*Type]
	receipts   []jdwp.ObjectID
	pinned     []jdwp.ObjectID
}

// NewReader starts a piece of work. The caller must Close it.
func (vm *VM) NewReader(ctx context.Context) *Reader {
	return &Reader{VM: vm, ctx: ctx, loading: map[any]bool{}, types: map[jdwp.ObjectID]*Cell[*Type]{}}
}

// Close releases the reader's ids and pins, and sends whatever is queued.
func (r *Reader) Close() {
	r.VM.objects.unpin(r.pinned)
	if r.VM.objects.settle(r.receipts) {
		r.VM.objects.turnOver(r.VM.Remembered())
	}
	r.pinned, r.receipts = nil, nil
	_ = r.VM.Conn.Flush() // a broken connection is reported by whoever reads its events
}

// Rounds counts the round trips so far.
func (r *Reader) Rounds() int { return r.rounds }

// Called reports whether the reader has run code of the program.
func (r *Reader) Called() bool { return r.called }

// Err is set once the work has been cancelled. Every read fails with it from then on.
func (r *Reader) Err() error { return r.err }

// Each runs work(0) to work(n-1) side by side, as far as mostBranches allows, and returns when all have.
func (r *Reader) Each(n int, work func(i int)) {
	if n == 1 {
		work(0)
		return
	}
	waiting := make([]*branch, 0, 8)
	own := r.running
	defer func() { // only a panic leaves any
		for _, b := range waiting {
			if b != nil && b.work != nil {
				r.running = b
				b.stop()
			}
		}
		r.running = own
	}()
	for next := 0; ; {
		for ; next < n && (n <= narrowEach || len(waiting) == 0 || r.branches < mostBranches); next++ {
			b := r.VM.branches.take()
			r.branches++
			if b.work, b.index = work, next; !r.finishes(b) {
				waiting = append(waiting, b)
			}
		}
		if len(waiting) == 0 {
			return
		}
		r.running = own
		r.pause()
		for i, b := range waiting {
			if waiting[i] = nil; !r.finishes(b) { // a finished one may be another reader's by now
				waiting[i] = b
			}
		}
		waiting = slices.DeleteFunc(waiting, func(b *branch) bool { return b == nil })
	}
}

// finishes runs a branch until it waits or is done.
func (r *Reader) finishes(b *branch) bool {
	r.running = b
	if b.resume(); b.work != nil {
		return false
	}
	r.branches--
	r.VM.branches.put(b)
	return true
}

// All runs the branches side by side and returns the first of their errors.
func (r *Reader) All(branches ...func() error) error {
	var first error
	r.Each(len(branches), func(i int) {
		if err := branches[i](); first == nil {
			first = err
		}
	})
	return first
}

// Map reads every item side by side. It returns all results, and the first error.
func Map[T, U any](r *Reader, items []T, read func(T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	var first error
	r.Each(len(items), func(i int) {
		var err error
		if results[i], err = read(items[i]); first == nil {
			first = err
		}
	})
	return results, first
}

// Await waits for a command's reply while other branches go on. Object ids in the reply are not accounted for:
// pass them to Received.
func Await[T any](r *Reader, call *jdwp.Call[T]) (T, error) {
	r.outstanding = append(r.outstanding, call)
	if err := r.awaitRound(); err != nil {
		var none T
		return none, err
	}
	return call.Wait(r.ctx)
}

// Received notes values that the JVM sent, so that their ids are released in time.
// Ids of threads, classes and loaders also name things that we cache, and stay.
func (r *Reader) Received(values ...jdwp.Value) {
	for _, value := range values {
		if (value.Tag == jdwp.TagObject || value.Tag == jdwp.TagString || value.Tag == jdwp.TagArray) && !value.IsNull() {
			r.receipts = append(r.receipts, value.Object())
		}
	}
}

// Keep pins an object until Close. It fails if the object has been collected already.
func (r *Reader) Keep(object jdwp.ObjectID) error {
	r.pinned = append(r.pinned, object)
	call := r.VM.objects.pin(object)
	if call == nil {
		return nil
	}
	_, err := Await(r, call)
	return err
}

// AwaitTurn returns when every other branch has finished or is waiting for its turn too.
// Whatever changes the program waits for its turn, so that plain reads see the program as it was.
func (r *Reader) AwaitTurn() error {
	r.turnsAsked++
	for turn := r.turnsAsked; r.turnsGiven < turn && r.err == nil; {
		r.pause()
	}
	return r.err
}

func (r *Reader) awaitRound() error {
	for round := r.rounds; r.rounds == round && r.err == nil; {
		r.pause()
	}
	return r.err
}

func (r *Reader) pause() {
	if r.running == nil {
		r.advance()
	} else if !r.running.yield(struct{}{}) {
		r.err = errAbandoned
	}
}

// advance runs at the root, when every branch waits.
func (r *Reader) advance() {
	if r.unblocked {
		r.unblocked = false
		return
	}
	r.sendGatheredReads()
	if len(r.outstanding) == 0 {
		r.turnsGiven = min(r.turnsGiven+1, r.turnsAsked)
		return
	}
	_ = r.VM.Conn.Flush() // on failure every call ends with the reason
	// Replies come in order, so waiting for the last one first wakes us only once.
	for _, call := range slices.Backward(r.outstanding) {
		select {
		case <-call.Done():
		case <-r.ctx.Done():
			r.err = r.ctx.Err()
		}
	}
	r.outstanding = r.outstanding[:0]
	r.rounds++
}

// Cell holds a fact that is read from the JVM once. It is safe for concurrent use; the zero value is empty.
type Cell[T any] struct{ value atomic.Pointer[T] }

// Load returns the cell's fact, fetching it if need be. Branches of one reader share a fetch. Errors are not kept.
func (c *Cell[T]) Load(r *Reader, fetch func() (T, error)) (T, error) {
	for c.value.Load() == nil && r.loading[c] && r.err == nil {
		r.pause()
	}
	if known := c.value.Load(); known != nil {
		return *known, nil
	}
	r.loading[c] = true
	rounds := r.rounds
	value, err := fetch()
	delete(r.loading, c)
	r.unblocked = r.unblocked || r.rounds != rounds
	if err == nil && !c.value.CompareAndSwap(nil, &value) {
		return c.Load(r, fetch)
	}
	return value, err
}

func (c *Cell[T]) forget() { c.value.Store(nil) }
