package js

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

// realm is a JavaScript context: a global object, and so a probe runtime of its own.
type realm struct {
	id int
	// guest is set for a context of the vm module, which can run scripts that were compiled in another.
	guest bool
	// remote is nil until something needs it. The loop sets it under nodeTarget.mu.
	remote *probe.Remote
	// The loop's own: the version of each point that it has, and its sites.
	defined map[*point]int
	sites   map[int]bool
}

type createdContext struct {
	ID      int
	AuxData struct{ IsDefault bool }
}

func (t *nodeTarget) addRealm(created createdContext) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.realms[created.ID] = &realm{
		id: created.ID, guest: t.page == "" && len(t.realms) > 0 && !created.AuxData.IsDefault, defined: map[*point]int{}, sites: map[int]bool{},
	}
}

// dropRealms also forgets their scripts, as after a page's reload.
func (t *nodeTarget) dropRealms(gone func(*realm) bool) {
	t.mu.Lock()
	var dropped []*loaded
	for id, r := range t.realms {
		if !gone(r) || t.page == "" && !r.guest { // a process's own is reported gone before its last records are fetched
			continue
		}
		delete(t.realms, id)
		dropped = append(dropped, t.forgetScripts(id)...)
	}
	t.mu.Unlock()
	if len(dropped) > 0 {
		t.later(func(ctx context.Context) { t.unbindScripts(ctx, dropped) })
	}
}

func (t *nodeTarget) realmsWhere(wanted func(*realm) bool) []*realm {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(t.realms)), func(r *realm) bool { return !wanted(r) })
}

func (t *nodeTarget) installedRealms() []*realm {
	return t.realmsWhere(func(r *realm) bool { return r.remote != nil })
}

// realm installs the probe runtime in a context that lacks it.
func (t *nodeTarget) realm(ctx context.Context, id int) (*realm, error) {
	t.mu.Lock()
	r := t.realms[id]
	t.mu.Unlock()
	if r == nil {
		return nil, errors.New("the code's context is gone")
	}
	if r.remote != nil {
		return r, nil
	}
	remote, err := probe.Install(ctx, t.conn, id)
	if err != nil {
		return nil, fmt.Errorf("cannot install the probe: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r.remote = remote
	return r, nil
}

// realmOf returns the context that a frame runs in. Only the ids of its objects tell: "isolate.context.number".
func (t *nodeTarget) realmOf(ctx context.Context, frame cdp.CallFrame) (*realm, error) {
	for _, scope := range frame.Scopes {
		if parts := strings.Split(scope.Object.ID, "."); len(parts) == 3 {
			if id, err := strconv.Atoi(parts[1]); err == nil {
				return t.realm(ctx, id)
			}
		}
	}
	return t.realm(ctx, t.script(frame.Location.Script).Context)
}

// define gives a context the point as it is now.
func (r *realm) define(ctx context.Context, p *point) error {
	if r.defined[p] == p.version {
		return nil
	}
	err := r.remote.Define(ctx, p.Breakpoint, p.reading)
	if err == nil {
		r.defined[p] = p.version
	}
	return err
}

// register gives a context a site, and returns the site's condition.
func (t *nodeTarget) register(ctx context.Context, id int, s *site) (string, error) {
	r, err := t.realm(ctx, id)
	if err == nil {
		err = r.define(ctx, s.point)
	}
	if err != nil {
		return "", err
	}
	r.sites[s.number] = true
	return s.register(ctx, r.remote, s.number)
}

// equipGuests gives each context of the vm module the sites of the scripts that it could be made to run.
func (t *nodeTarget) equipGuests(ctx context.Context) {
	for _, guest := range t.realmsWhere(func(r *realm) bool { return r.guest }) {
		for _, s := range t.sites {
			if s.register == nil || guest.sites[s.number] || len(t.realmsWhere(func(r *realm) bool { return r.id == s.script.Context && r.guest })) > 0 {
				continue
			}
			if _, err := t.register(ctx, guest.id, s); err != nil {
				t.log.WithError(err).Debug("could not give a context a breakpoint") // it may have been collected
				break
			}
		}
	}
}

// received runs in the reader, so that records are reported before whatever follows them.
func (t *nodeTarget) received(contextID int, payload string) {
	t.mu.Lock()
	var remote *probe.Remote
	if r := t.realms[contextID]; r != nil {
		remote = r.remote
	}
	t.mu.Unlock()
	if remote == nil {
		return
	}
	entries, err := remote.Received(payload)
	t.note("read a probe's records", err)
	for _, entry := range entries {
		if entry.Hit != nil && entry.Hit.ThreadName == "" {
			entry.Hit.ThreadName = record.Text(t.thread)
		}
	}
	if len(entries) > 0 {
		t.observer.Drained(record.Batch(entries, known{t}))
	}
}

// known is the target as a record.Context.
type known struct{ *nodeTarget }

func (k known) Captures(id target.BreakpointID) ([]string, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if p := k.points[id]; p != nil {
		return p.Captures, true
	}
	return nil, false
}

func (k known) Locate(frame record.Frame) target.Location {
	k.mu.Lock()
	at, s := k.sites[frame.Site], k.byURL[scriptKey(string(frame.File))]
	k.mu.Unlock()
	if at != nil {
		return at.location
	}
	if s == nil {
		s = &loaded{Script: cdp.Script{URL: string(frame.File)}}
	}
	return k.place(s, cdp.Location{Line: frame.Line - 1, Column: frame.Column - 1}).named(string(frame.Class), string(frame.Function))
}

// Flush is part of target.Target.
func (t *nodeTarget) Flush(ctx context.Context) error {
	switch {
	case len(t.installedRealms()) == 0:
		return nil
	case t.conn.Unanswered() > busyLimit:
		return errBusy
	}
	done := make(chan error, 1)
	go func() { done <- t.flush(ctx) }()
	return t.await(ctx, done)
}

func (t *nodeTarget) flush(ctx context.Context) (failure error) {
	for _, r := range t.installedRealms() {
		if err := r.remote.Flush(ctx); !r.guest {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}
