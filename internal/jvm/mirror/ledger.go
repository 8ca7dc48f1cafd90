package mirror

import (
	"sync"

	"github.com/tandem-debug/tandem/jdwp"
)

// MostIDs is about how many ids the JVM keeps for us at most, beside those in use.
const MostIDs = 2 * idsPerGeneration

const idsPerGeneration = 20_000

// objectLedger counts pins, and the ids that we were sent. Each id costs the JVM native memory until it is disposed
// of, but a disposed object comes back under a new id. So only ids that a whole generation has not seen are
// disposed of, and <Type@id> stays the same from hit to hit.
//
// Commands are queued under the lock, which keeps their order; queueing is not I/O.
type objectLedger struct {
	conn *jdwp.Conn

	mu          sync.Mutex
	pins        map[jdwp.ObjectID]int
	recent, old map[jdwp.ObjectID]int
	carried     int // how many of recent came over from the last generation
}

func newObjectLedger(conn *jdwp.Conn) *objectLedger {
	return &objectLedger{conn: conn, pins: map[jdwp.ObjectID]int{}, recent: map[jdwp.ObjectID]int{}}
}

// pin sends only the first of several, since DisableCollection nests on some JDKs and not on others.
// It returns nil when the object was pinned already.
func (l *objectLedger) pin(object jdwp.ObjectID) *jdwp.Call[struct{}] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pins[object]++; l.pins[object] > 1 {
		return nil
	}
	return l.conn.DisableCollection(object)
}

func (l *objectLedger) unpin(objects []jdwp.ObjectID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, object := range objects {
		if l.pins[object]--; l.pins[object] == 0 {
			delete(l.pins, object)
			l.conn.EnableCollection(object)
		}
	}
}

// settle takes over the receipts of a reader that has finished, and reports that the generation is full.
func (l *objectLedger) settle(receipts []jdwp.ObjectID) (full bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, object := range receipts {
		l.recent[object] += 1 + l.old[object]
		delete(l.old, object)
	}
	return l.full()
}

func (l *objectLedger) full() bool { return len(l.recent)-l.carried >= idsPerGeneration }

// turnOver begins a generation, in which the remembered ids count as seen. An id that another reader uses has receipts
// that are not settled yet, or a pin, so it survives. Disposing of more receipts than were sent would abort the JVM.
func (l *objectLedger) turnOver(remembered []jdwp.ObjectID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.full() { // another reader was first
		return
	}
	next := map[jdwp.ObjectID]int{}
	for _, object := range remembered {
		if count := l.recent[object] + l.old[object]; count > 0 {
			next[object] = count
			delete(l.recent, object)
			delete(l.old, object)
		}
	}
	var disposals []jdwp.Receipt
	for object, count := range l.old {
		if l.pins[object] > 0 {
			l.recent[object] = count
		} else {
			disposals = append(disposals, jdwp.Receipt{Object: object, Count: count})
		}
	}
	l.recent, l.old, l.carried = next, l.recent, len(next)
	if len(disposals) > 0 {
		l.conn.DisposeObjects(disposals)
	}
}
