package jvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

func (t *vmTarget) newProbes() *probe.Manager {
	return probe.NewManager(probe.Host{
		VM: t.vm, Requests: t.requests, Log: t.log, Life: t.life, Go: t.inBackground,
		Replaced: t.replacedByOthers, Imports: t.importsInPassing, NameThread: namedThread,
		Freeze: t.traffic.freezeBriefly, Occupy: t.traffic.occupy, Shifted: t.shifted, Started: t.hasStarted,
	})
}

func (t *vmTarget) hasStarted() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running || !t.info.Waiting
}

// Flush is part of target.Target.
func (t *vmTarget) Flush(ctx context.Context) error { return t.probes.Flush(ctx) }

// Rearm is part of target.Target. The stop engine asks for the Reading and the verdict at each pass, so only probes need it.
func (t *vmTarget) Rearm(ctx context.Context, breakpoint target.Breakpoint) (target.Binding, error) {
	p := t.point(breakpoint.ID)
	if p == nil {
		return target.Binding{}, fmt.Errorf("%s is not armed", breakpoint.ID)
	}
	r := t.vm.NewReader(t.life) // once begun it must finish, or neither engine would have the breakpoint
	p.probes.Update(r, breakpoint, p.site.Load())
	r.Close()
	return t.Explain(ctx, breakpoint.ID)
}

// prepared binds sites in a class whose prepare event holds a thread. All their probes go in with one redefinition.
func (t *vmTarget) prepared(r *mirror.Reader, event jdwp.Event, sites []*bind.Site) {
	class := t.vm.KnownClass(event.Type.Kind, event.Type.ID, event.Signature)
	sites = slices.DeleteFunc(sites, func(site *bind.Site) bool {
		belongs, err := site.Prepared(r, class)
		if err != nil {
			t.log.WithError(err).Debugf("could not bind in %s", class.Name)
		}
		return !belongs
	})
	at := probe.Occasion{Prepared: class, InCall: t.vm.Calling(event.Thread)}
	mayInline := func(site *bind.Site) bool { return pointOf(site).probes.MayInline() && site.HasPlacements(class) }
	if !at.InCall && event.Thread != 0 && slices.ContainsFunc(sites, mayInline) {
		defer t.traffic.enter(event.Thread)()
		t.mu.Lock()
		stepping := t.steps[event.Thread] != nil
		t.mu.Unlock()
		if !stepping { // no call runs under a step request
			at.Thread, _ = agent.Callable(r, event.Thread) // without it another is borrowed
		}
	}
	t.place(r, sites, at)
}

// place gives the sites' new placements their engine, and tells the observer.
func (t *vmTarget) place(r *mirror.Reader, sites []*bind.Site, at probe.Occasion) {
	byPoint := make([]probe.Bound, len(sites))
	for i, site := range sites {
		byPoint[i] = probe.Bound{Point: pointOf(site).probes, Site: site}
	}
	t.probes.Place(r, byPoint, at)
	for _, site := range sites {
		site.Report(t.life, r)
	}
}

func pointOf(site *bind.Site) *point {
	p, _ := site.Owner().(*point)
	return p
}

// engineChanged tells the observer of a fallback.
func (t *vmTarget) engineChanged(p *point) {
	if site := p.site.Load(); site != nil { // otherwise Arm is about to tell
		r := t.vm.NewReader(t.life)
		defer r.Close()
		site.Report(t.life, r)
	}
}

// rebinding takes every breakpoint out of some classes while their code changes. All threads must stay suspended meanwhile.
func (t *vmTarget) rebinding(r *mirror.Reader, classes []*mirror.Class, change func()) error {
	defer t.setStepsAside()()
	return t.rebind(r, classes, probe.Occasion{Frozen: true}, change)
}

func (t *vmTarget) rebind(r *mirror.Reader, classes []*mirror.Class, at probe.Occasion, change func()) (err error) {
	t.mu.Lock()
	points := slices.Collect(maps.Values(t.points))
	t.mu.Unlock()
	unbound := make([][]*mirror.Class, len(points))
	for i, p := range points {
		unbound[i] = p.site.Load().Unbind(classes)
	}
	change()
	var sites []*bind.Site
	for i, p := range points {
		for _, class := range unbound[i] {
			_, failure := p.site.Load().Prepared(r, class)
			err = errors.Join(err, failure)
		}
		if len(unbound[i]) > 0 {
			sites = append(sites, p.site.Load())
		}
	}
	t.place(r, sites, at)
	return err
}

// shifted follows a redefinition of ours that another agent has added to.
func (t *vmTarget) shifted(r *mirror.Reader, class *mirror.Class) {
	classes := []*mirror.Class{class}
	if err := t.rebind(r, classes, probe.Occasion{Prepared: class}, func() { t.vm.Redefined(classes) }); err != nil {
		t.log.WithError(err).Debugf("could not bind again in %s", class.Name)
	}
}

// replacedByOthers follows a redefinition that was not ours, which has dropped the class's breakpoints.
func (t *vmTarget) replacedByOthers(class *mirror.Class) {
	t.reloading <- struct{}{}
	defer func() { <-t.reloading }()
	defer t.traffic.freezeBriefly()()
	r := t.vm.NewReader(t.life)
	defer r.Close()
	classes := []*mirror.Class{class}
	if err := t.rebinding(r, classes, func() { t.vm.Redefined(classes) }); err != nil {
		t.log.WithError(err).Debugf("could not bind again in %s", class.Name)
	}
}
