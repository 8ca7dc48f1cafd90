package probe

import (
	"errors"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/probe/program"
	"github.com/tandem-debug/tandem/internal/target"
)

// A piece of a batch is decoded side by side, and handed over before the next. Values take up to a hundred times
// the memory of their records.
const (
	pieceRecords = 512
	pieceBytes   = 64 << 10
)

var errLapsed = errors.New("the JVM heard nothing from Tandem for 8 s and switched its probes off; passes since then are missing")

// drops are a point's dropped hits that have no place among the others yet. The counts are read a moment before the
// records, so a gap between those can take from since, which leaves counted below zero.
type drops struct{ counted, since int64 }

// deliver hands a batch to the observer.
func (m *Manager) deliver(r *mirror.Reader, drained agent.Batch) {
	batch := target.Batch{Entries: make([]target.Entry, 0, min(len(drained.Records), pieceRecords)+2*len(drained.Counts))}
	dropped := map[*Point]*drops{}
	for _, counts := range drained.Counts {
		p, _ := counts.Point.Owner.(*Point)
		m.mu.Lock()
		p.inline += counts.Passes()
		m.mu.Unlock()
		if dropped[p] == nil {
			dropped[p] = &drops{counted: -p.droppedEarly}
		}
		dropped[p].counted += counts.Dropped
		dropped[p].since += counts.DroppedSince
		batch.Costs = append(batch.Costs, target.Cost{Breakpoint: p.id, Held: counts.Cost, Threads: counts.Threads})
		// These go first, since a hit can be its breakpoint's last.
		missed := target.Unrecorded{False: int(counts.False), Filtered: int(counts.Filtered), RateLimited: int(counts.Limited)}
		if missed.OutOfScope = int(counts.OutOfScope); missed.OutOfScope > 0 {
			missed.ScopeError = p.scopeError()
		}
		if missed.Passes() > 0 {
			batch.Entries = append(batch.Entries, target.Entry{Breakpoint: p.id, Unrecorded: missed})
		}
	}
	for rest := drained.Records; len(rest) > 0; {
		piece := firstPiece(rest)
		batch.Entries = m.appendHits(r, batch.Entries, piece, dropped)
		if rest = rest[len(piece):]; len(rest) > 0 {
			m.Observer.Drained(target.Batch{Entries: batch.Entries})
			batch.Entries = make([]target.Entry, 0, len(piece))
		}
	}
	for p, rest := range dropped {
		if p.droppedEarly = max(0, -rest.counted); rest.counted > 0 {
			p.lastPick += rest.counted
			batch.Entries = append(batch.Entries, target.Entry{Breakpoint: p.id, Unrecorded: target.Unrecorded{Dropped: int(rest.counted)}})
		}
	}
	for _, counts := range drained.Counts {
		if p, _ := counts.Point.Owner.(*Point); p.Tracer != nil && counts.Dropped > 0 {
			p.Tracer.Missed()
		}
	}
	m.Observer.Drained(batch)
	if drained.Lapsed {
		m.giveUp(errLapsed)
		for _, p := range pointsOf(m.liveProbes(func(*probe) bool { return true })) {
			m.fallBack(p, errLapsed.Error())
		}
	}
}

func firstPiece(records []agent.Record) []agent.Record {
	count := 0
	for bytes := 0; count < min(len(records), pieceRecords) && bytes < pieceBytes; count++ {
		bytes += records[count].Input().Len()
	}
	return records[:count]
}

// appendHits takes from dropped the hits that are missing before each.
func (m *Manager) appendHits(r *mirror.Reader, entries []target.Entry, records []agent.Record, dropped map[*Point]*drops) []target.Entry {
	hits := make([]target.Recorded, len(records))
	r.Each(len(records), func(i int) { hits[i] = m.decode(r, &records[i]) })
	for i := range hits {
		p, _ := records[i].Site.Point.Owner.(*Point)
		if !replay(&records[i], &hits[i]) {
			continue
		}
		pick := picksUpTo(p.hitCondition, records[i].Match)
		var gap int64 // so that each hit gets its own ordinal
		if left := dropped[p]; left != nil {
			gap = max(0, min(pick-p.lastPick-1, left.counted+left.since))
			left.counted -= gap
		}
		p.lastPick = max(p.lastPick, pick)
		entries = append(entries, target.Entry{Breakpoint: p.id, Unrecorded: target.Unrecorded{Dropped: int(gap)}, Hit: &hits[i]})
	}
	return entries
}

// picksUpTo counts the matches that a hit condition picks, up to one that it does.
func picksUpTo(condition capture.HitCondition, match int64) int64 {
	switch operator, operand := condition.Parts(); operator {
	case "%":
		return match / int64(operand)
	case ">":
		return match - int64(operand)
	case ">=", "==":
		return match - int64(operand) + 1
	}
	return match
}

func (m *Manager) decode(r *mirror.Reader, record *agent.Record) target.Recorded {
	p, _ := record.Site.Owner.(*probe)
	compiled, _ := record.Decoder.(*program.Program)
	captures, variables, err := compiled.Decode(r, m.catalog, record.Input())
	var step *target.TraceStep // replay completes it
	if p.traces() && err == nil {
		step = &target.TraceStep{Variables: variables}
	}
	if err != nil {
		captures = nil
		for _, text := range m.programSite(p, false).Captures {
			captures = append(captures, capture.Result{Expr: text, Status: capture.StatusError, Error: "the probe's record could not be read: " + err.Error()})
		}
	}
	return target.Recorded{
		Time: record.Time, Thread: m.NameThread(record.Thread, record.ThreadName), Location: p.Location,
		Snapshot: target.Snapshot{Breakpoint: p.point.id, Verdict: target.Record, Captures: captures, Step: step},
	}
}
