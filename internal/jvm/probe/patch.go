package probe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/probe/rewrite"
	"github.com/tandem-debug/tandem/jdwp"
)

// A frame whose method is replaced runs on in the old code, where no breakpoint reaches it and its variables cannot be
// read. So the bytes of a method on any stack never change, even if all its probes are off.

var errAltered = errors.New("another agent in the JVM changes this class too")

// patchedClass is a loaded class whose code has probes. It is replaced, never changed.
type patchedClass struct {
	file    *rewrite.Class
	probes  []*probe // on or off, in the order of their insertion
	bytes   []byte
	methods map[jdwp.MethodID]*mirror.Probed
	// outlived are the methods that were running when the class got this code.
	outlived map[jdwp.MethodID]bool
}

func (m *Manager) patched(class *mirror.Class) *patchedClass {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.classes[class]
}

// insert puts planned probes into their class and switches them on, or refuses them. Breakpoints that are set
// side by side share a redefinition: whoever comes first takes those of the others along.
func (m *Manager) insert(r *mirror.Reader, file *rewrite.Class, probes []*probe, at Occasion) {
	class := probes[0].Method.Owner
	m.mu.Lock()
	m.queued[class] = append(m.queued[class], probes...)
	m.mu.Unlock()
	busy := func(all stacks) bool {
		running := all.running(class)
		return slices.ContainsFunc(probes, func(p *probe) bool { return running[p.Method.ID] })
	}
	m.whenKnownClear(r, at, busy, func(all stacks, err error) {
		running := all.running(class)
		m.mu.Lock()
		queued := m.queued[class]
		delete(m.queued, class)
		m.mu.Unlock()
		probes := slices.DeleteFunc(queued, func(p *probe) bool {
			why := m.admit(p, running, err)
			if why != nil {
				m.refuse(r, why.Error(), p)
			}
			return why != nil
		})
		if len(probes) > 0 {
			m.repatch(r, class, file, probes, running, at.Prepared == nil && m.Started())
		}
	})
}

func (m *Manager) admit(p *probe, running map[jdwp.MethodID]bool, unknown error) error {
	m.mu.Lock()
	settled := m.settled(p.Method)
	m.mu.Unlock()
	switch {
	case unknown != nil:
		return unknown
	case running[p.Method.ID]:
		return fmt.Errorf("%s was already running, and a probe would not reach that call; set the breakpoint before the method is entered", nameOf(p.Method))
	case settled:
		return fmt.Errorf("%s has been changed while in use, and before JDK 17 a change to another of its methods can then crash the JVM; "+
			"set the class's breakpoints before it loads", p.Method.Owner.Name)
	}
	return m.newSite(p)
}

// repatch gives a class the added probes, and rids it of those that are off. It needs the patching token.
func (m *Manager) repatch(r *mirror.Reader, class *mirror.Class, file *rewrite.Class, added []*probe, running map[jdwp.MethodID]bool, hasRun bool) {
	before := m.patched(class)
	if before != nil && m.abandonIfAltered(r, class, before) {
		m.withdraw(r, errAltered, added...)
		return
	}
	var kept []*probe
	if before == nil {
		before = unpatched(file)
		if runs, _ := agent.Runs(r, class, before.bytes); !runs {
			m.withdraw(r, errors.New("the code of "+class.Name+" changed while its probe was being placed"), added...)
			return
		}
	} else {
		m.mu.Lock()
		kept = slices.DeleteFunc(slices.Clone(before.probes), func(p *probe) bool { return !p.on && !running[p.Method.ID] && !m.settled(p.Method) })
		m.mu.Unlock()
	}
	next, err := m.build(r, before.file, slices.Concat(kept, added))
	for refusal := (*rewrite.Refusal)(nil); errors.As(err, &refusal) && len(added) > 0; {
		// The last one of that method goes. There may be room for the others.
		at := len(added) - 1
		for at > 0 && added[at].inserted.Method != refusal.Method {
			at--
		}
		m.withdraw(r, cannotChange(added[at].Method, err), added[at])
		added = slices.Delete(added, at, at+1)
		next, err = m.build(r, before.file, slices.Concat(kept, added))
	}
	if err == nil && !slices.Equal(next.probes, before.probes) {
		next.outlived = running
		if err = m.redefine(r, class, before, next); hasRun {
			m.settle(class, before, next)
		}
	}
	if err != nil {
		m.Log.WithError(err).Debugf("could not change %s", class.Name)
		m.withdraw(r, fmt.Errorf("%s could not be changed: %w", class.Name, err), added...)
		return
	}
	m.switchOn(r, added)
}

// withdraw refuses probes that have a site already.
func (m *Manager) withdraw(r *mirror.Reader, why error, probes ...*probe) {
	for _, p := range probes {
		p.site.Free()
	}
	m.refuse(r, why.Error(), probes...)
}

func unpatched(file *rewrite.Class) *patchedClass {
	same, _ := file.Patch("", nil) // without sites there is nothing to refuse
	return &patchedClass{file: file, bytes: same.Bytes}
}

func (m *Manager) build(r *mirror.Reader, file *rewrite.Class, probes []*probe) (*patchedClass, error) {
	sites := make([]rewrite.Site, len(probes))
	for i, p := range probes {
		sites[i] = p.inserted
	}
	patched, err := file.Patch(m.runtime.Load().Class(), sites)
	if err != nil {
		return nil, err
	}
	// What is read of a method while it changes could be translated for the wrong code, so all is read beforehand.
	codes, err := mirror.Map(r, probes, func(p *probe) (code []byte, err error) {
		err = r.All(
			func() (err error) { _, err = r.Lines(p.Method); return err },
			func() (err error) { _, err = r.Locals(p.Method); return err },
			func() (err error) { code, err = r.Code(p.Method); return err })
		return code, err
	})
	if err != nil {
		return nil, err
	}
	next := &patchedClass{file: file, probes: probes, bytes: patched.Bytes, methods: map[jdwp.MethodID]*mirror.Probed{}}
	for i, p := range probes {
		key := p.inserted.Method
		if len(codes[i]) != len(codeIn(file, key)) {
			return nil, errAltered
		}
		next.methods[p.Method.ID] = &mirror.Probed{
			Code:   codes[i],
			Before: func(index int64) int64 { return int64(patched.Entry(key, int(index))) },
			After:  func(index int64) int64 { return int64(patched.Instruction(key, int(index))) },
			Original: func(live int64) (int64, bool) {
				index, inProbe := patched.Original(key, int(live))
				return int64(index), inProbe
			},
		}
	}
	return next, nil
}

func codeIn(file *rewrite.Class, key rewrite.Method) []byte {
	methods := file.File().Methods
	if at := slices.IndexFunc(methods, func(m classfile.Method) bool { return m.Name == key.Name && m.Descriptor == key.Descriptor }); at >= 0 {
		return methods[at].Code
	}
	return nil
}

// redefine leaves the class as it was if it fails. Its breakpoints come back only once its code is known: HotSpot
// takes one in the middle of an instruction, and then crashes or computes something else.
func (m *Manager) redefine(r *mirror.Reader, class *mirror.Class, before, next *patchedClass) error {
	standing, err := m.define(r, class, next)
	if err != nil {
		standing = append(standing, m.Requests.SetAside(class, func() { m.note(class, before) })...)
	} else if runs, unread := agent.Runs(r, class, next.bytes); unread == nil && !runs { // a transformer has seen the new bytes
		more, failure := m.define(r, class, before)
		standing, err = append(standing, more...), errors.Join(errAltered, failure)
		if back, unread := agent.Runs(r, class, before.bytes); unread == nil && !back {
			m.disown(r, class)
		}
	}
	if unset := m.Requests.Unmute(r, standing...); unset != nil {
		m.Log.WithError(unset).Warnf("could not set a breakpoint again in %s", class.Name)
	}
	return err
}

// disown gives up a class that not even its former bytes have restored, since a transformer changed those too.
// Every code index in it is stale, so its breakpoints are bound anew before any thread gets there.
func (m *Manager) disown(r *mirror.Reader, class *mirror.Class) {
	m.retire(m.liveProbes(func(p *probe) bool { return p.Method.Owner == class }))
	m.dropEscalations(func(e *Escalation) bool { return e.probe.Method.Owner == class })
	m.note(class, nil)
	m.mu.Lock()
	m.disowned[class] = true
	m.mu.Unlock()
	m.Shifted(r, class)
}

// define returns the breakpoints that it has set aside.
func (m *Manager) define(r *mirror.Reader, class *mirror.Class, next *patchedClass) (standing []*events.Request, err error) {
	var redefined *jdwp.Call[struct{}]
	standing = m.Requests.SetAside(class, func() {
		redefined = m.VM.Conn.RedefineClasses([]jdwp.ClassDefinition{{Class: class.ID, Bytes: next.bytes}})
		m.note(class, next)
	})
	_, err = mirror.Await(r, redefined)
	return standing, err
}

// note records what a class's code is from now on. nil is code without probes.
func (m *Manager) note(class *mirror.Class, now *patchedClass) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if now == nil || len(now.probes) == 0 {
		delete(m.classes, class)
		m.VM.SetProbed(class, nil)
		return
	}
	m.classes[class] = now
	m.VM.SetProbed(class, now.methods)
}

// isIntact goes by the length of each method with probes, since a redefinition may renumber constants.
func isIntact(r *mirror.Reader, class *mirror.Class, in *patchedClass) (bool, error) {
	var ids []jdwp.MethodID
	for id := range in.methods {
		ids = append(ids, id)
	}
	same, err := mirror.Map(r, ids, func(id jdwp.MethodID) (bool, error) {
		live, err := mirror.Await(r, r.VM.Conn.Bytecodes(class.ID, id))
		probed := in.methods[id]
		return int64(len(live)) == probed.Before(int64(len(probed.Code))), err
	})
	return !slices.Contains(same, false), err
}
