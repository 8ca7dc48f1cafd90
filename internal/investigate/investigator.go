// Package investigate takes an agent from a suspicion to evidence. A run traces some ranges of a program, tells what
// happened there, and at its finish puts everything back. docs/investigations.md describes it.
package investigate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
)

// Investigator holds the one run of a client. Its methods may be called concurrently, and a wait blocks no other call.
type Investigator struct {
	client *session.Client
	log    logrus.FieldLogger
	// turn holds a token while a run is being started, changed or finished. It guards the fields below it.
	turn     chan struct{}
	offer    offer
	started  int
	previous string // the evidence of the last run

	mu  sync.Mutex
	run *Run
}

// New returns an Investigator, which must be closed before its client.
func New(client *session.Client, log logrus.FieldLogger) *Investigator {
	return &Investigator{client: client, log: log, turn: make(chan struct{}, 1)}
}

// Request says what a run traces, and in which program. With neither Spec nor Session that is the client's session.
type Request struct {
	Targets []Target
	Runtime string
	Spec    *launch.Spec
	Session string
	// Configure changes the client's settings, for the length of the run.
	Configure func(*session.Settings)
	// StopExisting, with the ConfirmToken of a Confirmation, lets the run stop a running service.
	StopExisting bool
	ConfirmToken string
}

func (in *Investigator) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case in.turn <- struct{}{}:
		return func() { <-in.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Active returns the client's run.
func (in *Investigator) Active() (*Run, error) {
	if r := in.latest(); r != nil && in.client.Current() == r.member {
		return r, nil
	}
	return nil, noRun()
}

// latest also returns a run whose session the client has left.
func (in *Investigator) latest() *Run {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.run
}

func (in *Investigator) setRun(r *Run) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.run = r
}

// Start checks the targets, gets hold of the program, arms it and lets it go. On an error nothing is left of it.
func (in *Investigator) Start(ctx context.Context, request Request) (*Run, error) {
	release, err := in.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if r, err := in.Active(); err == nil {
		return nil, refuse(RunAlreadyActive, "change its targets with debug_control reinstrument, or call debug_finish first", "%s is still active", r.name)
	}
	in.abandon()

	r := &Run{in: in, name: fmt.Sprint("run-", in.started+1), settings: in.client.Settings(), outside: in.client.Current()}
	targets, err := r.prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := r.enter(ctx, request); err != nil {
		return nil, err
	}
	if err := r.begin(ctx, request, targets); err != nil {
		receipt := r.putBack(ctx, true)
		if refusal, ok := errors.AsType[*Error](err); ok {
			refusal.Service = receipt.Service
		}
		return nil, err
	}
	in.started++
	in.setRun(r)
	return r, nil
}

// Outcome is what came of a run.
type Outcome string

// The outcomes. A client gives one of the first three.
const (
	Diagnosed Outcome = "diagnosed"
	Verified  Outcome = "verified"
	Cancelled Outcome = "cancelled"

	abandoned  Outcome = "abandoned" // the client left its session, or went
	relaunched Outcome = "relaunched"
)

// Finish ends the run and removes what it made. Once begun, that goes on even if ctx is cancelled.
func (in *Investigator) Finish(ctx context.Context, outcome Outcome, restartService bool) (Receipt, error) {
	release, err := in.takeTurn(ctx)
	if err != nil {
		return Receipt{}, err
	}
	defer release()
	r, err := in.Active()
	if err != nil {
		return Receipt{}, err
	}
	in.setRun(nil)
	return r.finish(ctx, outcome, restartService), nil
}

// Close completes the evidence of a run that was not finished. Closing the client then undoes the rest.
func (in *Investigator) Close() {
	in.turn <- struct{}{}
	defer func() { <-in.turn }()
	in.abandon()
}

// abandon needs the turn.
func (in *Investigator) abandon() {
	if r := in.latest(); r != nil {
		in.setRun(nil)
		r.endRecording(abandoned)
	}
}
