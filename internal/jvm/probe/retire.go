package probe

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	// A busy method is often off every stack a moment later, so the stacks are read again for this long.
	patience     = 150 * time.Millisecond
	betweenLooks = 3 * time.Millisecond
	// watchInterval is how often patched classes are checked, and the first wait of a restore that has to be put off.
	watchInterval = time.Second
	// Each look suspends the program, so the waits grow fourfold. After the last, only another change restores the class.
	longestRestoreWait = 256 * watchInterval
)

// whenClear does work with the patching token and with no thread moving, at a moment when the stacks are not busy if one comes soon.
func (m *Manager) whenClear(r *mirror.Reader, at Occasion, busy func(stacks) bool, work func(stacks, error)) {
	look := func(last bool) (done bool) {
		if at.Prepared == nil && !at.Frozen {
			defer m.Freeze()()
		}
		defer hold(m.patching)()
		var all stacks
		var err error
		if at.Prepared == nil {
			all, err = readStacks(r)
		}
		if done = last || err != nil || !busy(all); done {
			work(all, err)
		}
		return done
	}
	for deadline := time.Now().Add(patience); !look(at.Frozen || time.Now().After(deadline)); {
		time.Sleep(betweenLooks)
	}
}

// whenKnownClear is whenClear for work that changes nothing unless the stacks can be read. It spares a program with too
// many virtual threads the suspension, since HotSpot's time to resume them all grows with the square of their number.
func (m *Manager) whenKnownClear(r *mirror.Reader, at Occasion, busy func(stacks) bool, work func(stacks, error)) {
	if at.Prepared == nil && !at.Frozen {
		if _, err := virtualThreads(r, mostVirtualThreads); errors.Is(err, errTooManyThreads) {
			defer hold(m.patching)()
			work(nil, err)
			return
		}
	}
	m.whenClear(r, at, busy, work)
}

// retire switches probes off for good, and reports what they have seen.
func (m *Manager) retire(probes []*probe) {
	if len(probes) == 0 {
		return
	}
	m.mu.Lock()
	for _, p := range probes {
		p.on = false
		p.site.Free()
	}
	m.mu.Unlock()
	if err := m.Flush(m.Life); err != nil {
		m.Log.WithError(err).Debug("could not fetch a probe's last hits")
	}
}

// Barrier owns breakpoints that keep threads out of probes for a moment.
type Barrier struct{ open chan struct{} }

// Wait returns when the thread may go on.
func (b *Barrier) Wait() { <-b.open }

// handBack moves probes to their requests. A thread that has been through the probe but not yet reached the request's
// instruction would be counted twice. So threads are held before the probe until none is left inside it.
func (m *Manager) handBack(r *mirror.Reader, probes []*probe, why string) {
	if len(probes) == 0 {
		return
	}
	barrier := &Barrier{open: make(chan struct{})}
	defer close(barrier.open)
	requests, _ := mirror.Map(r, probes, func(p *probe) (*events.Request, error) { // without one, a pass may count twice
		return m.Requests.BeforeProbes(r, barrier, p.Method.At(p.Index))
	})
	inside := func(frame jdwp.Frame) bool {
		at, inProbe := m.VM.Original(frame.Location)
		return inProbe && frame.Location != m.VM.Live(at, true) && slices.ContainsFunc(probes, func(p *probe) bool { return p.Method.At(p.Index) == at })
	}
	busy := func(all stacks) bool {
		return slices.ContainsFunc(all, func(frames []jdwp.Frame) bool { return slices.ContainsFunc(frames, inside) })
	}
	m.whenClear(r, Occasion{}, busy, func(all stacks, err error) {
		m.retire(probes)
		m.refuse(r, why, probes...)
		m.Requests.Clear(requests...)
		if err == nil {
			m.sweep(r, all)
		}
	})
}

// fallBack moves a whole point to its requests for good, for a cause that no caller waits on.
func (m *Manager) fallBack(p *Point, why string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.refusal != "" {
		return
	}
	p.refusal = why
	m.inBackground(func(r *mirror.Reader) {
		m.handBack(r, p.liveProbes(), why)
		p.changed()
	})
}

// leftOver returns the probes that are off, and that can still be taken out of their class.
func (m *Manager) leftOver() (off []*probe) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.classes {
		off = append(off, slices.DeleteFunc(slices.Clone(in.probes), func(p *probe) bool { return p.on || m.settled(p.Method) })...)
	}
	return off
}

// restore takes the probes that are off out of every method that is not running.
func (m *Manager) restore(r *mirror.Reader) { m.restoreWhen(r, true) }

func (m *Manager) restoreWhen(r *mirror.Reader, patient bool) {
	off := m.leftOver()
	if len(off) == 0 {
		return
	}
	busy := func(all stacks) bool {
		return patient && slices.ContainsFunc(off, func(p *probe) bool {
			running := all.running(p.Method.Owner)
			return running[p.Method.ID] || !m.mayRestore(p.Method.Owner, running)
		})
	}
	m.whenKnownClear(r, Occasion{}, busy, func(all stacks, err error) {
		if err == nil {
			m.sweep(r, all)
		}
	})
}

// sweep is restore for one who has the stacks, and the patching token.
func (m *Manager) sweep(r *mirror.Reader, all stacks) {
	swept := map[*mirror.Class]bool{}
	for _, p := range m.leftOver() {
		if class := p.Method.Owner; !swept[class] {
			swept[class] = true
			if running := all.running(class); m.mayRestore(class, running) {
				m.repatch(r, class, nil, nil, running, m.Started())
			}
		}
	}
}

// mayRestore spares the program's own stack traces. There, a frame that has outlived a redefinition of its class reads
// "Unknown Source", even if its method is unchanged. A probe that is off does less harm, for as long as Tandem stays.
func (m *Manager) mayRestore(class *mirror.Class, running map[jdwp.MethodID]bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := m.classes[class]
	// Restoring a part would settle the rest.
	if in != nil && m.keepsStaleCopies() && !m.closed && slices.ContainsFunc(in.probes, func(p *probe) bool { return p.on || running[p.Method.ID] }) {
		return false
	}
	for method := range running {
		if in != nil && !in.outlived[method] && !m.closed {
			return false
		}
	}
	return true
}

// watch notices classes that have lost their probes, and tries again the restores that were put off.
func (m *Manager) watch() {
	ticks := time.NewTicker(watchInterval)
	defer ticks.Stop()
	var waiting []*probe
	var wait, waited time.Duration
	for {
		select {
		case <-m.Life.Done():
			return
		case <-ticks.C:
		}
		r := m.VM.NewReader(m.Life)
		m.checkClasses(r)
		off := m.leftOver()
		if slices.ContainsFunc(off, func(p *probe) bool { return !slices.Contains(waiting, p) }) {
			wait, waited = watchInterval, 0
		}
		if waiting, waited = off, waited+watchInterval; waited >= wait && wait <= longestRestoreWait {
			m.restoreWhen(r, false)
			wait, waited = 4*wait, 0
		}
		r.Close()
	}
}

func (m *Manager) checkClasses(r *mirror.Reader) {
	m.mu.Lock()
	classes := slices.Collect(maps.Keys(m.classes))
	m.mu.Unlock()
	suspect, _ := mirror.Map(r, classes, func(class *mirror.Class) (bool, error) {
		in := m.patched(class)
		if in == nil {
			return false, nil
		}
		intact, _ := isIntact(r, class, in)
		return !intact, nil
	})
	defer hold(m.patching)() // one may have been in the middle of a change of ours
	for i, class := range classes {
		if in := m.patched(class); suspect[i] && in != nil {
			m.abandonIfAltered(r, class, in)
		}
	}
}

// abandonIfAltered gives up a class that has been unloaded, or whose code another agent has replaced. The JVM tells of
// neither. It needs the patching token.
func (m *Manager) abandonIfAltered(r *mirror.Reader, class *mirror.Class, in *patchedClass) bool {
	intact, err := isIntact(r, class, in)
	unloaded := errors.Is(err, jdwp.ErrInvalidClass) || errors.Is(err, jdwp.ErrInvalidObject)
	if !unloaded && (intact || err != nil) {
		return false
	}
	live := m.liveProbes(func(p *probe) bool { return p.Method.Owner == class })
	m.retire(live)
	m.mu.Lock()
	delete(m.reloaded, class)
	m.mu.Unlock()
	m.dropEscalations(func(e *Escalation) bool { return e.probe.Method.Owner == class })
	m.note(class, nil)
	if !unloaded {
		for _, p := range pointsOf(live) {
			m.fallBack(p, "another agent replaced the code of "+class.Name+", and with it the probe; passes of the second before may be missing")
		}
		m.Go(func() { m.Replaced(class) })
	}
	return true
}
