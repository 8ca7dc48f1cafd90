package investigate

import (
	"context"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	maxStackFrames = 100
	lookAgain      = "debug_control status says where the program is"
)

// stop returns the stop that an action means.
func (r *Run) stop(ctx context.Context, moves bool) (session.Stop, error) {
	status := r.member.Status(ctx)
	if status.Access == session.Off || moves && status.Access != session.Full {
		return session.Stop{}, r.forbidden(status.Access)
	}
	if stop := r.currentStop(status); stop != nil {
		return *stop, nil
	}
	if status.Connection == target.Lost {
		return session.Stop{}, refuse(NotReady, "read the trace, or call debug_finish", "%v", target.ErrLost)
	}
	if status.State == session.ProgramOver {
		return session.Stop{}, refuse(NotReady, "read the trace, reinstrument with captures, or call debug_finish", "the program is gone, so no thread is stopped")
	}
	return session.Stop{}, refuse(NotReady, "reinstrument with captures, or with stop: true on a target and then wait", "no thread is stopped")
}

// Continue lets go of the client's stop, and waits as Watch does.
func (r *Run) Continue(ctx context.Context, ask Ask) (Report, error) {
	stop, err := r.stop(ctx, true)
	if err != nil {
		return Report{}, err
	}
	if !r.holds(stop) {
		return Report{}, refuse(UnsupportedAction, "leave it to them, and use wait", "%s is held by %s, and not by you", stop.ID, stop.Holders[0])
	}
	if !r.letGo(stop) {
		return Report{}, refuse(NotReady, lookAgain, "%s was resumed by another", stop.ID)
	}
	if !r.runsByItself() { // the rest of this pass comes at once, and the next needs a reproduction
		ask.Wait = new(ask.waitOr(quietTime))
	}
	return r.Watch(ctx, ask)
}

// letGo gives up the client's hold on a stop, which stays in force if others hold it too.
func (r *Run) letGo(stop session.Stop) bool {
	if _, err := r.member.Stop(session.At{Stop: stop.ID}); err != nil {
		return false
	}
	// Should another resume it just now, Resume would wait for the next stop.
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := r.member.Resume(noWait, "", false)
	return err == nil
}

// Step moves the stopped thread, and reports where it got to.
func (r *Run) Step(ctx context.Context, kind target.StepKind, ask Ask) (Report, error) {
	stop, err := r.stop(ctx, true)
	if err != nil {
		return Report{}, err
	}
	if stop.Remaining.Step == 0 {
		return Report{}, refuse(UnsupportedAction, "reinstrument the lines ahead and continue: a trace gives each line's values without steps",
			"the %d steps of this stop are spent (launch.stepBudget)", r.in.client.Settings().Budgets.Step)
	}
	r.locked(func() { r.stepping = stop.Thread.ID })
	outcome, err := r.member.Step(ctx, session.At{Stop: stop.ID}, kind, ask.waitOr(defaultWait))
	if err == nil && outcome.Kind == session.Running {
		r.note("the step is still under way, and wait reports its stop")
	} else if ctx.Err() == nil {
		r.locked(func() { r.stepping = 0 })
	}
	if err != nil {
		return Report{}, coded(err, NotReady, lookAgain)
	}
	if outcome.Kind == session.Reached {
		r.locked(func() { r.steppedTo = append(r.steppedTo, outcome.Stop.ID) })
	}
	return r.report(ctx, r.cursorOr(ask.Cursor), ask.TraceBytes, nil)
}

// madeStop tells the run's stops from those that the client made by other means.
func (r *Run) madeStop(stop session.Stop) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.steppedTo, stop.ID) || stop.Thread.ID == r.stepping ||
		slices.ContainsFunc(stop.Hits, func(hit capture.Hit) bool { return slices.Contains(r.made, target.BreakpointID(hit.BreakpointID)) })
}

// Stack returns the frames of the stopped thread. It returns nil when the program runs and nothing is stopped.
func (r *Run) Stack(ctx context.Context) (*session.Stack, error) {
	if status := r.member.Status(ctx); status.Access != session.Off && len(status.Targets) > 0 && len(status.Stops) == 0 {
		return nil, nil
	}
	stop, err := r.stop(ctx, false)
	if err != nil {
		return nil, err
	}
	stack, err := r.member.Frames(ctx, session.At{Stop: stop.ID}, maxStackFrames)
	return &stack, coded(err, NotReady, lookAgain)
}

// Scopes returns the variables of a frame of the stopped thread. The top frame is 0.
func (r *Run) Scopes(ctx context.Context, frame int) (target.Scope, error) {
	stop, err := r.stop(ctx, false)
	if err != nil {
		return target.Scope{}, err
	}
	scope, _, err := r.member.Variables(ctx, session.At{Stop: stop.ID, Depth: frame})
	return scope, coded(err, NotReady, "stack lists the frames")
}

// Evaluate reads an expression in a frame of the stopped thread. It calls getters at most, unless the client has AllowEval.
func (r *Run) Evaluate(ctx context.Context, frame int, expression string) (capture.Result, error) {
	if expression == "" {
		return capture.Result{}, refuse(UnsupportedAction, "give expression", "there is nothing to evaluate")
	}
	stop, err := r.stop(ctx, false)
	if err != nil {
		return capture.Result{}, err
	}
	purpose := session.Peek
	if settings := r.in.client.Settings(); settings.AllowEval && !settings.SafeMode && r.member.Status(ctx).Access == session.Full {
		if purpose = session.Eval; stop.Remaining.Eval == 0 {
			purpose = session.Peek
			r.note(fmt.Sprintf("the %d evaluations of this stop that may change the program are spent (launch.evalBudget)", settings.Budgets.Eval))
		}
	}
	results, _, err := r.member.Evaluate(ctx, session.At{Stop: stop.ID, Depth: frame}, purpose, expression)
	if err != nil {
		return capture.Result{}, coded(err, NotReady, "stack lists the frames")
	}
	return results[0].Result, nil
}

// TakeNotes returns what the next report would otherwise say.
func (r *Run) TakeNotes() (notes []string) {
	r.locked(func() { notes, r.notes = r.notes, nil })
	return notes
}
