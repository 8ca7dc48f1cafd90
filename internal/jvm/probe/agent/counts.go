package agent

import (
	"math/bits"
	"time"

	"github.com/tandem-debug/tandem/jdwp"
)

// The cells of a point, as in TandemSite.
const (
	cellFalse          = 0
	cellFiltered       = 1
	cellLimited        = 2
	cellDropped        = 3
	cellLost           = 4
	cellSamples        = 5
	cellSampledNanos   = 6
	cellOutsideMatches = 9 // and then the outside hits
	cellThreads        = 16
	cellOutOfScope     = 17
	pointCells         = 24
)

// Counts are what became of a point's passes since the last batch. Escalated passes are in none of them.
type Counts struct {
	Point *Point
	// False had a false condition, Filtered failed the hit condition, and Limited were over MaxRate.
	False, Filtered, Limited int64
	// OutOfScope had a range's condition name a variable that only other lines can see.
	OutOfScope int64
	// Recorded are in the batch, not counting ways out of a range.
	Recorded int64
	// Dropped found no room in the ring, or ran out of stack or memory. Ways out of a range are among them.
	Dropped int64
	// DroppedSince are in the next Dropped, though some may have come before the last of these records.
	DroppedSince int64
	// Cost estimates, from a sample, the time that all these passes took of their threads.
	Cost time.Duration
	// Threads estimates how many threads shared that time, from 1 to 64.
	Threads int
}

// Passes is the sum of the counts.
func (c Counts) Passes() int64 {
	return c.False + c.OutOfScope + c.Filtered + c.Limited + c.Recorded + c.Dropped
}

// tally is what has been delivered of a point's cells.
type tally struct {
	cells        [cellSampledNanos + 1]int64
	outOfScope   int64
	nanosPerPass float64
	threads      int
}

func (t *tally) advance(p *Point, cells []jdwp.Value, recorded int64) Counts {
	var more [len(t.cells)]int64
	for i := range more {
		// The runtime's count of lost passes is not atomic, and can step back.
		more[i] = max(0, cells[i].Int()-t.cells[i])
		t.cells[i] += more[i]
	}
	if more[cellSamples] > 0 {
		t.nanosPerPass = float64(more[cellSampledNanos]) / float64(more[cellSamples])
	}
	if threads := cells[cellThreads].Bits; threads != 0 {
		t.threads = bits.OnesCount64(threads)
		p.rt.vm.Conn.SetArrayValues(p.rt.counts, p.slot*pointCells+cellThreads, zeros(jdwp.TagLong, 1))
	}
	counts := Counts{
		Point: p, False: more[cellFalse], Filtered: more[cellFiltered], Limited: more[cellLimited],
		Recorded: recorded, Dropped: more[cellDropped] + more[cellLost], Threads: max(1, t.threads),
	}
	counts.OutOfScope = cells[cellOutOfScope].Int() - t.outOfScope
	t.outOfScope += counts.OutOfScope
	counts.Cost = time.Duration(t.nanosPerPass * float64(counts.Passes()))
	return counts
}
