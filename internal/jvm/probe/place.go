package probe

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/program"
	"github.com/tandem-debug/tandem/internal/jvm/probe/rewrite"
	"github.com/tandem-debug/tandem/internal/target"
)

// Occasion is what is known of the program while probes are placed.
type Occasion struct {
	// Thread is one that an event holds, on which the Manager may make calls. It may be nil.
	Thread *mirror.Thread
	// Prepared is the class whose prepare event holds a thread, so that none of its code can be running.
	// Only that class is changed.
	Prepared *mirror.Class
	// InCall says that this thread is inside a call of ours.
	InCall bool
	// Frozen says that the caller has suspended every thread.
	Frozen bool
}

// Bound is a point with its site.
type Bound struct {
	Point *Point
	Site  *bind.Site
}

// Place decides on the engine of each placement that the points' sites have gained. Each ends up with a probe or with
// its request in force. A class is redefined once for all of them.
func (m *Manager) Place(r *mirror.Reader, points []Bound, at Occasion) {
	byClass := map[*mirror.Class][]*probe{}
	for _, bound := range points {
		added, gone := bound.Point.claim(bound.Site, at.Prepared)
		if m.retire(gone); !bound.Point.MayInline() {
			m.refuse(r, "", added...)
			continue
		}
		slices.SortStableFunc(added, linesFirst)
		for _, probe := range added {
			if why := whyNotAt(probe.Placement, added); why != "" {
				m.refuse(r, why, probe)
			} else {
				byClass[probe.Method.Owner] = append(byClass[probe.Method.Owner], probe)
			}
		}
	}
	for class, probes := range byClass {
		file, err := m.originalOf(r, class, at)
		if err != nil {
			if loader := probes[0].Location.Loader; loader != "" {
				err = fmt.Errorf("for %s in %s, %w", class.Name, loader, err)
			}
			m.refuse(r, err.Error(), probes...)
			continue
		}
		probes = slices.DeleteFunc(probes, func(probe *probe) bool {
			err := m.plan(r, file, probe)
			if err != nil {
				m.refuse(r, err.Error(), probe)
			}
			return err != nil
		})
		if len(probes) > 0 {
			m.insert(r, file, probes, at)
		}
	}
}

// claim brings the point's probes in line with its site. With a class, it takes only new placements that its prepare can have made.
func (p *Point) claim(site *bind.Site, class *mirror.Class) (added, gone []*probe) {
	placements, drops := site.Placements(class)
	p.manager.mu.Lock()
	defer p.manager.mu.Unlock()
	for _, placement := range placements {
		if p.probes[placement] == nil {
			p.probes[placement] = &probe{Placement: placement, point: p}
			added = append(added, p.probes[placement])
		}
	}
	if class != nil && drops == p.drops { // or each copy of a class would cost a look at all the others
		return added, nil
	}
	p.drops = drops
	maps.DeleteFunc(p.probes, func(placement *bind.Placement, probe *probe) bool {
		dropped := placement.Request.Cleared()
		if dropped && probe.on {
			gone = append(gone, probe)
		}
		return dropped
	})
	return added, gone
}

// refuse leaves placements to their requests.
func (m *Manager) refuse(r *mirror.Reader, why string, probes ...*probe) {
	if err := m.Requests.Unmute(r, requestsOf(m.withWholeRanges(why, probes))...); err != nil {
		m.Log.WithError(err).Debug("could not set a breakpoint")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, probe := range probes {
		probe.why = why
	}
}

// whyNotInline goes by the declaration alone.
func whyNotInline(spec target.Breakpoint) string {
	switch place := spec.Place; {
	case place.Exception != "":
		return "only the JVM can report an exception, wherever it is thrown"
	case place.Field != "":
		return "only the JVM can report the use of a field, wherever that is"
	case place.EndLine > 0 && whyNotTraced(spec) != "":
		return whyNotTraced(spec)
	case spec.Stack > 0 && !spec.Stops:
		return "a probe does not record stacks"
	case spec.Stops && spec.Condition == "" && !counts(spec) && len(spec.Captures) == 0:
		return "it stops at every pass, so a probe would save nothing"
	}
	captures := spec.Captures
	if spec.Stops { // they are read at the stop
		captures = nil
	}
	if err := program.Check(spec.Condition, captures); err != nil {
		return err.Error()
	}
	return ""
}

func counts(spec target.Breakpoint) bool {
	operator, _ := spec.HitCondition.Parts()
	return operator != ""
}

// whyNotAt judges a placement among the others of its point.
func whyNotAt(at *bind.Placement, all []*probe) string {
	loops := func(other *probe) bool { return other.Method == at.Method && other.Trigger.Role == bind.Loops }
	switch {
	case bind.IsJDK(at.Method.Owner.Name):
		return "the JDK's own classes are never changed, and " + at.Method.Owner.Name + " is one"
	case at.Trigger.Receiver != nil || at.Class != at.Method.Owner:
		return fmt.Sprintf("%s is inherited from %s; name that class to have it inline", at.Method.Name, at.Method.Owner.Name)
	case slices.ContainsFunc(all, loops):
		return nameOf(at.Method) + " begins with a loop, whose turns a probe would count as calls; name a line to have it inline"
	}
	return ""
}

// plan works out the probe's call.
func (m *Manager) plan(r *mirror.Reader, file *rewrite.Class, probe *probe) error {
	role := probe.Trigger.Role
	probe.inserted = rewrite.Site{Method: keyOf(probe.Method), PC: int(probe.Index), Result: role == bind.Exits || role == bind.Returns}
	loadable, err := file.Locals(probe.inserted.Method, probe.inserted.PC)
	if err != nil {
		return cannotChange(probe.Method, err)
	}
	if table, _ := r.Locals(probe.Method); !table.Named { // the rewriter refuses one whose slot has been put to another use
		for _, parameter := range table.Locals {
			loadable = append(loadable, rewrite.Local{Name: parameter.Name, Descriptor: parameter.Signature, Slot: parameter.Slot})
		}
	}
	probe.inserted.Locals, err = program.Inputs(r, m.programSite(probe, false), loadable)
	if err == nil && probe.traces() {
		return checkTraceable(r, m.programSite(probe, false))
	}
	return err
}

func cannotChange(method *mirror.Method, err error) error {
	if refusal := (*rewrite.Refusal)(nil); errors.As(err, &refusal) {
		err = refusal.Cause
	}
	return fmt.Errorf("%s cannot take a probe: %w", nameOf(method), err)
}

func keyOf(method *mirror.Method) rewrite.Method {
	return rewrite.Method{Name: method.Name, Descriptor: method.Descriptor}
}

func nameOf(method *mirror.Method) string { return method.Owner.Name + "." + method.Name }
