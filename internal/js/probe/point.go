package probe

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

// point is a defined breakpoint. It is not changed once it is in the Remote.
type point struct {
	table    table
	captures []string
}

type site struct {
	breakpoint target.BreakpointID
	reader     string
}

// reading is Reading of types.d.ts. Unlike record.Reading it leaves nothing out.
type reading struct {
	capture.Limits
	Level        capture.Level `json:"level"`
	WhySafe      string        `json:"whySafe"`
	AgentPaths   bool          `json:"agentPaths"`
	ShallowRoots bool          `json:"shallowRoots"`
}

func readingOf(r target.Reading) reading {
	return reading{r.Limits, r.Level, r.WhySafe, r.AgentPaths, r.ShallowRoots}
}

// Define tells the runtime of a breakpoint, or of a change in its Stops or Reading. Counts and sites stay.
func (r *Remote) Define(ctx context.Context, b target.Breakpoint, how target.Reading) error {
	p := &point{captures: b.Captures}
	var condition *expression
	if b.Condition != "" {
		var err error
		if condition, err = p.table.add(b.Condition); err != nil {
			return fmt.Errorf("the condition: %w", err)
		}
	}
	captures := make([]*expression, len(b.Captures))
	for i, text := range b.Captures {
		var err error
		if captures[i], err = p.table.add(text); err != nil {
			return fmt.Errorf("the capture %.80q: %w", text, err)
		}
	}
	reader, _ := p.table.reader(Names{})
	if err := r.checkSyntax(ctx, &p.table, reader); err != nil {
		return err
	}
	err := r.invoke(ctx, nil, "definePoint", params{
		"id": b.ID, "condition": condition, "captures": captures, "reading": readingOf(how), "stack": b.Stack,
		"maxHits": b.MaxHits, "maxRate": b.MaxRate, "stops": b.Stops, "waits": b.Waits,
	})
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.points[string(b.ID)] = p
	}
	return err
}

// checkSyntax asks the engine, since it takes a condition that it cannot compile for false and says nothing.
func (r *Remote) checkSyntax(ctx context.Context, t *table, reader string) error {
	if !t.hasNative() {
		return nil
	}
	_, err := r.do(ctx, "Runtime.evaluate", r.inContext(params{"expression": "'use strict';void(" + reader + ")" + sourceURL}))
	if thrown := thrownError(""); errors.As(err, &thrown) {
		return fmt.Errorf("not a JavaScript expression: %w", err)
	}
	return err
}

// Site registers one place of a breakpoint, and returns the condition to set there. number comes back as
// record.Frame.Site. The condition is false where there is no runtime.
func (r *Remote) Site(ctx context.Context, id target.BreakpointID, number int, names Names) (string, error) {
	return r.addSite(ctx, id, number, names, func(*table) any { return nil })
}

// addSite lets trace add slots to the breakpoint's, and describe the site to trace.js.
func (r *Remote) addSite(ctx context.Context, id target.BreakpointID, number int, names Names, trace func(*table) any) (string, error) {
	p, err := r.point(id)
	if err != nil {
		return "", err
	}
	slots := table{slices.Clone(p.table.slots)}
	traced := trace(&slots)
	reader, infos := slots.reader(names)
	seal := crc32.ChecksumIEEE([]byte(reader)) >> 8
	if err := r.invoke(ctx, nil, "defineSite", id, number, seal, infos, traced); err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sites[number] = site{id, reader}
	return fmt.Sprintf("typeof %s=='object'&&%[1]s.hit(%d,%d,%s)", global, number, seal, reader), nil
}

func (r *Remote) point(id target.BreakpointID) (*point, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := r.points[string(id)]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("the probe has no breakpoint %s", id)
}

// Join makes one condition of several. Each is evaluated.
func Join(conditions ...string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return "!!((" + strings.Join(conditions, ")|(") + "))"
}

// Named gives a whole condition the ConditionURL, by which V8 can be told to skip it. Otherwise V8 sets its breakpoint
// before scripts in each, which throws away what the optimiser is working on, at every pass.
func Named(condition string) string {
	if condition == "" {
		return ""
	}
	return condition + "\n//# sourceURL=" + ConditionURL
}

// Remove sends what a breakpoint has seen, and forgets it and its sites.
func (r *Remote) Remove(ctx context.Context, id target.BreakpointID) error {
	r.mu.Lock()
	delete(r.points, string(id))
	maps.DeleteFunc(r.sites, func(_ int, s site) bool { return s.breakpoint == id })
	r.mu.Unlock()
	return r.invoke(ctx, nil, "removePoint", id)
}

// Pass is a site whose condition has stopped the thread.
type Pass struct {
	Breakpoint target.BreakpointID
	Site       int
	target.Pass
}

// Passes says, once for each pause, which sites want it. There are none when a full buffer made the thread wait, or when
// a pass only paused to run the program's code. frameID is that of the top frame.
func (r *Remote) Passes(ctx context.Context, frameID string) ([]Pass, error) {
	var told []struct {
		Breakpoint target.BreakpointID `json:"bp"`
		Site       int
		Failure    record.Text
		Phase      capture.Phase
	}
	if err := r.persist(ctx, frameID, &told, "takePasses"); err != nil {
		return nil, err
	}
	passes := make([]Pass, len(told))
	for i, p := range told {
		passes[i] = Pass{p.Breakpoint, p.Site, target.Pass{
			Holds: p.Failure == "", Failure: string(p.Failure), Phase: p.Phase, Follows: p.Phase == capture.PhaseReturn,
		}}
	}
	return passes, nil
}

// Snapshot reads the captures of a pass, and its step in a range.
func (r *Remote) Snapshot(ctx context.Context, frameID string, pass Pass) (target.Snapshot, error) {
	p, err := r.point(pass.Breakpoint)
	if err != nil || len(p.captures) == 0 && pass.Phase == "" {
		return target.Snapshot{Breakpoint: pass.Breakpoint}, err
	}
	var hit record.Hit
	if err := r.persist(ctx, frameID, &hit, "snapshot", pass.Site); err != nil {
		unread := target.Snapshot{Breakpoint: pass.Breakpoint}
		for _, text := range p.captures {
			unread.Captures = append(unread.Captures, capture.Result{Expr: text, Status: capture.StatusError, Error: err.Error()})
		}
		return unread, err
	}
	snapshot := hit.Recorded(p.captures, nowhere{}).Snapshot
	snapshot.Breakpoint = pass.Breakpoint
	return snapshot, nil
}

// persist is bounded, once more after each piece of the program's code that had to be ended.
func (r *Remote) persist(ctx context.Context, frameID string, into any, function string, args ...any) error {
	for {
		err := r.bounded(ctx, frameID, r.patience, into, function, args...)
		var again bool
		if !errors.As(err, new(timeoutError)) || r.invoke(ctx, &again, "giveUp") != nil || !again {
			return err
		}
	}
}

// nowhere is the record.Context of a hit whose place the caller knows.
type nowhere struct{ record.Context }

func (nowhere) Locate(record.Frame) target.Location { return target.Location{} }
