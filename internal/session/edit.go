package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Assign stores a value in a variable, a field or an element, under the rules of Eval. A refusal is a result.
func (m *Member) Assign(ctx context.Context, at At, assignment target.Assignment) (target.Evaluation, Stop, error) {
	r, err := m.open(at, Eval)
	if err != nil {
		return target.Evaluation{}, Stop{}, err
	}
	stored, err := r.halt.Assign(ctx, r.frame, assignment, r.reading)
	if r.redact {
		stored.Result = stored.Redact()
	}
	if stored.Status == capture.StatusOK {
		m.announce(Event{Kind: Assigned})
	}
	return stored, r.stop, r.explain(err)
}

// Complete lists the names that can stand at a column of text, counted in UTF-16 units from 0.
func (m *Member) Complete(ctx context.Context, at At, text string, column int) ([]target.Completion, error) {
	r, err := m.open(at, Peek)
	if err != nil {
		return nil, err
	}
	completions, err := r.halt.Complete(ctx, r.frame, text, column)
	return completions, r.explain(err)
}

// Calls lists the calls that StepIntoCall can go into.
func (m *Member) Calls(ctx context.Context, at At) ([]target.Call, error) {
	r, err := m.open(at, Peek)
	if err != nil {
		return nil, err
	}
	calls, err := r.halt.Calls(ctx, r.frame.Thread)
	return calls, r.explain(err)
}

// Exception describes what was thrown at a stop, with its causes.
func (m *Member) Exception(ctx context.Context, at At) (target.Thrown, error) {
	r, err := m.open(at, Peek)
	if err != nil {
		return target.Thrown{}, err
	}
	r.reading.Level = min(r.reading.Level, capture.Getters)
	thrown, err := r.halt.Exception(ctx, r.reading)
	return thrown, r.explain(err)
}

// Reload replaces the code of the loaded classes that have been compiled anew, and returns their names.
// folders hold class files that the program's own class path does not lead to. A method that is running keeps its
// old code until it is called again.
func (m *Member) Reload(ctx context.Context, folders []string) ([]string, error) {
	s := m.session
	s.mu.Lock()
	err := m.mayControl("reloading classes")
	if err == nil && m.client.Settings().SafeMode {
		err = errors.New("reloading classes is refused: safeMode is on; turn it off with configure")
	}
	if err == nil && len(s.liveTargets()) == 0 {
		err = s.run.noTarget()
	}
	s.mu.Unlock()
	folders = slices.Clone(folders)
	for i := 0; i < len(folders) && err == nil; i++ {
		folders[i] = resolve(s.workspace, folders[i])
		if info, missing := os.Stat(folders[i]); missing != nil || !info.IsDir() {
			err = fmt.Errorf("%s is not a folder; name the root of the compiled classes, such as target/classes", folders[i])
		}
	}
	if err != nil {
		return nil, err
	}
	var classes []string
	err = m.eachTarget(func(t *liveTarget) error {
		reloaded, err := t.Reload(ctx, folders)
		classes = append(classes, reloaded...)
		return err
	})
	slices.Sort(classes)
	if classes = slices.Compact(classes); len(classes) > 0 {
		m.announce(Event{Kind: Reloaded, Classes: classes})
	}
	return classes, err
}

// AnnounceChange tells the others that an editor's evaluation may have changed what they show.
func (m *Member) AnnounceChange() { m.announce(Event{Kind: Assigned}) }

// announce tells the others that this member changed the program.
func (m *Member) announce(event Event) {
	s := m.session
	s.mu.Lock()
	defer s.mu.Unlock()
	event.By = m.Who()
	s.publish(event)
	for _, other := range s.members {
		if other != m && event.Kind == Reloaded {
			other.notify("%s reloaded %d classes, such as %s; lines may have moved", event.By, len(event.Classes), event.Classes[0])
		}
	}
}
