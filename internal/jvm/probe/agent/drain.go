package agent

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// The layout of TandemRing.
const (
	laneCount  = 16
	laneBytes  = 256 << 10
	laneRefs   = 8192
	laneStride = 8
	issuedCell = laneCount * laneStride
	// A record has the ring's header, that of its site, what the program wrote, and perhaps its thread's name.
	ringHeader = 20
	siteHeader = 32
)

var phases = [8]capture.Phase{1: capture.PhaseEnter, 2: capture.PhaseLine, 3: capture.PhaseLeave, 4: capture.PhaseReturn}

// Batch is what the probes have seen since the last one.
type Batch struct {
	// Records are in the order in which they were made.
	Records []Record
	// Counts has the points that had passes.
	Counts []Counts
	// Lapsed says, once, that the runtime has missed the heartbeat and has switched all probes off for good.
	// Close it; another Install can follow.
	Lapsed bool
}

// reading is how far the ring has been read.
type reading struct {
	lanes  [laneCount]lane
	ticket int64
	lapsed bool
}

// lane is a lane's tail, and the thread of its last record. The counts wrap as in TandemRing.
type lane struct {
	bytes, doubleRefs uint32
	thread            jdwp.ThreadID
	name              string
}

// survey is the first round trip of a drain.
type survey struct {
	points   []*Point
	sites    []*Site // those that were free before it
	freed    []*Point
	counts   []*jdwp.Call[[]jdwp.Value] // each for a run of adjacent points
	later    []*jdwp.Call[[]jdwp.Value] // the same, read after the heads
	ticket   *jdwp.Call[[]jdwp.Value]
	heads    *jdwp.Call[[]jdwp.Value]
	watchdog *jdwp.Call[[]jdwp.Value]
}

func (rt *Runtime) survey() (s survey) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if len(rt.points) == 0 {
		return s
	}
	conn := rt.vm.Conn
	slots := slices.Sorted(maps.Keys(rt.points))
	var runs [][2]int // the first cell, and how many
	for i, start := 0, 0; i < len(slots); i++ {
		p := rt.points[slots[i]]
		if s.points = append(s.points, p); p.freed {
			s.freed = append(s.freed, p)
		}
		if i+1 == len(slots) || slots[i+1] != slots[i]+1 {
			runs = append(runs, [2]int{slots[start] * pointCells, (i + 1 - start) * pointCells})
			start = i + 1
		}
	}
	readCounts := func() (calls []*jdwp.Call[[]jdwp.Value]) {
		for _, run := range runs {
			calls = append(calls, conn.ArrayValues(rt.counts, run[0], run[1]))
		}
		return calls
	}
	s.counts = readCounts()
	for _, site := range rt.sites {
		if site.freed {
			s.sites = append(s.sites, site)
		}
	}
	s.watchdog = conn.FieldValues(rt.table, []jdwp.FieldID{rt.lapsedField})
	// The ticket is read before the heads. A thread publishes each record before it draws its next ticket, so of those
	// below this one, none is seen without the earlier ones of its thread.
	s.ticket = conn.ArrayValues(rt.heads, issuedCell, 1)
	s.heads = conn.ArrayValues(rt.heads, 0, issuedCell)
	s.later = readCounts()
	return s
}

// drain delivers one batch, and returns by how much the ring had filled.
func (rt *Runtime) drain() (weight int64, err error) {
	s := rt.survey()
	if len(s.points) == 0 {
		return 0, nil
	}
	r := rt.vm.NewReader(rt.life)
	defer r.Close()
	replies, err := awaitAll(r, slices.Concat([]*jdwp.Call[[]jdwp.Value]{s.ticket, s.heads, s.watchdog}, s.counts, s.later))
	if err != nil {
		return 0, err
	}
	before, next := rt.reading, rt.reading
	next.ticket, next.lapsed = replies[0][0].Int(), replies[2][0].Bool()
	batch := Batch{Lapsed: next.lapsed && !before.lapsed}
	if batch.Records, err = rt.readLanes(r, &next, replies[1]); err != nil {
		return 0, err
	}
	rt.reading = next
	recorded := map[*Point]int64{}
	for i := range batch.Records {
		if record := &batch.Records[i]; record.Match != 0 {
			recorded[record.Site.Point]++
		}
	}
	cells := slices.Concat(replies[3:]...)
	later := cells[len(cells)/2:]
	for i, p := range s.points {
		if counts := p.tally.advance(p, cells[i*pointCells:], recorded[p]); counts.Passes() > 0 {
			counts.DroppedSince = max(0, later[i*pointCells+cellDropped].Int()-cells[i*pointCells+cellDropped].Int())
			batch.Counts = append(batch.Counts, counts)
		}
		delete(recorded, p)
	}
	for p, count := range recorded { // made since the survey
		batch.Counts = append(batch.Counts, Counts{Point: p, Recorded: count})
	}
	if len(batch.Records)+len(batch.Counts) > 0 || batch.Lapsed {
		rt.options.Deliver(r, batch)
	}
	rt.makeRoom(before)
	rt.forget(s)
	return next.ticket - before.ticket, nil
}

func awaitAll[T any](r *mirror.Reader, calls []*jdwp.Call[T]) ([]T, error) {
	return mirror.Map(r, calls, func(call *jdwp.Call[T]) (T, error) { return mirror.Await(r, call) })
}

// pieces calls visit for the one or two stretches of a lane's array that hold count elements from a wrapping position.
func pieces(lane, size int, from, count uint32, visit func(first, count int)) {
	at := int(from % uint32(size))
	if beforeWrap := min(int(count), size-at); beforeWrap > 0 {
		visit(lane*size+at, beforeWrap)
	}
	if rest := at + int(count) - size; rest > 0 {
		visit(lane*size, rest)
	}
}

// readLanes reads the records below to.ticket, and moves to's lanes past them.
func (rt *Runtime) readLanes(r *mirror.Reader, to *reading, heads []jdwp.Value) ([]Record, error) {
	var (
		data [laneCount][]byte
		refs [laneCount][]jdwp.Value
		work []func() error
	)
	for i, tail := range to.lanes {
		head := heads[i*laneStride].Bits
		var dataCalls []*jdwp.Call[[]byte]
		var refCalls []*jdwp.Call[[]jdwp.Value]
		pieces(i, laneBytes, tail.bytes, uint32(head>>32)-tail.bytes, func(first, count int) {
			dataCalls = append(dataCalls, rt.vm.Conn.ArrayBytes(rt.bytes, first, count))
		})
		pieces(i, laneRefs, tail.doubleRefs/2, (uint32(head)-tail.doubleRefs)/2, func(first, count int) {
			refCalls = append(refCalls, rt.vm.Conn.ArrayValues(rt.refs, first, count))
		})
		if len(dataCalls) == 0 {
			continue
		}
		work = append(work, func() error {
			parts, err := awaitAll(r, dataCalls)
			data[i] = slices.Concat(parts...)
			return err
		}, func() error {
			parts, err := awaitAll(r, refCalls)
			refs[i] = slices.Concat(parts...)
			r.Received(refs[i]...)
			return err
		})
	}
	if err := r.All(work...); err != nil {
		return nil, err
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	count := 0
	for _, rest := range data {
		for ; len(rest) >= ringHeader; count++ {
			rest = rest[min(len(rest), max(ringHeader, int(binary.BigEndian.Uint32(rest)))):]
		}
	}
	records := make([]Record, 0, count)
	var replaced []jdwp.Value
	for i := range to.lanes {
		var err error
		first, thread := len(records), to.lanes[i].thread
		if records, err = rt.parse(records, &to.lanes[i], data[i], refs[i], to.ticket); err != nil {
			return nil, err
		}
		for _, record := range records[first:] {
			if record.Thread != thread {
				replaced, thread = append(replaced, jdwp.ObjectValue(jdwp.ObjectID(thread))), record.Thread
			}
		}
	}
	// A lane sends its thread once, so that id must last until another takes its place. It is then released like any
	// object's, or each virtual thread would leave one in the JVM.
	r.Received(replaced...)
	return inOrder(records), nil
}

// inOrder sorts by ticket. Records are large, so it sorts their indexes.
func inOrder(records []Record) []Record {
	type place struct {
		ticket int64
		index  int
	}
	places := make([]place, len(records))
	for i := range records {
		places[i] = place{records[i].ticket, i}
	}
	byTicket := func(a, b place) int { return cmp.Compare(a.ticket, b.ticket) }
	if slices.IsSortedFunc(places, byTicket) {
		return records
	}
	slices.SortFunc(places, byTicket)
	sorted := make([]Record, len(records))
	for i, p := range places {
		sorted[i] = records[p.index]
	}
	return sorted
}

// parse appends a lane's records, up to a ticket. It needs Runtime.mu.
func (rt *Runtime) parse(records []Record, l *lane, data []byte, refs []jdwp.Value, limit int64) ([]Record, error) {
	for len(data) > 0 {
		in := Input{rest: data}
		size, ticket, refCount, nameUnits := int(in.Int()), in.Long(), int(in.Int()), int(in.Int())
		end := size - 2*max(nameUnits, 0)
		if in.err != nil || size > len(data) || end < ringHeader+siteHeader || refCount > len(refs) || refCount < 0 || nameUnits >= 0 && refCount == 0 {
			return nil, errShortRecord
		}
		if ticket >= limit {
			break
		}
		if nameUnits >= 0 {
			l.thread, l.name = jdwp.ThreadID(refs[refCount-1].Object()), wideText(data[end:size])
		}
		number, pass, match, millis, place := in.Int(), in.Long(), in.Long(), in.Long(), in.Int()
		if v := rt.programs[number]; v != nil && v.program != nil { // else its site was freed during the pass
			records = append(records, Record{
				Site: v.site, Decoder: v.program.Decoder, Pass: pass, Match: match, Time: time.UnixMilli(millis - rt.clockLead),
				Thread: l.thread, ThreadName: l.name, Phase: phases[place&7], Depth: int(place >> 3),
				ticket: ticket, data: data[ringHeader+siteHeader : end], refs: refs[:refCount],
			})
		}
		data, refs = data[size:], refs[refCount:]
		l.bytes += uint32(size)
		l.doubleRefs += 2 * uint32(refCount)
	}
	return records, nil
}

// makeRoom lets go of the objects that have been delivered, and only then gives their places back.
func (rt *Runtime) makeRoom(before reading) {
	if rt.reading == before {
		return
	}
	tails := make([]jdwp.Value, 0, laneCount+1)
	for i, l := range rt.reading.lanes {
		from := before.lanes[i].doubleRefs
		pieces(i, laneRefs, from/2, (l.doubleRefs-from)/2, func(first, count int) {
			rt.vm.Conn.SetArrayValues(rt.refs, first, zeros(jdwp.TagObject, count))
		})
		tails = append(tails, jdwp.LongValue(int64(l.bytes)<<32|int64(l.doubleRefs)))
	}
	rt.vm.Conn.SetArrayValues(rt.tails, 0, append(tails, jdwp.LongValue(rt.reading.ticket)))
}

// forget drops what had been freed before a drain that is now over.
func (rt *Runtime) forget(s survey) {
	if len(s.sites)+len(s.freed) == 0 {
		return
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for _, site := range s.sites {
		delete(rt.sites, site.slot())
	}
	for _, p := range s.freed {
		delete(rt.points, p.slot)
	}
	maps.DeleteFunc(rt.programs, func(_ int32, v *version) bool { return rt.sites[v.site.slot()] != v.site })
}
