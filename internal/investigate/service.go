package investigate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/net"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/service"
	"github.com/tandem-debug/tandem/internal/session"
)

const (
	// tokenLife is how long a person has to agree.
	tokenLife = 5 * time.Minute
	// portPoll is how often a service under the debugger is checked for its ports. No event tells of a new socket.
	portPoll = 100 * time.Millisecond
)

// Confirmation is a service that a person must agree to have stopped.
type Confirmation struct {
	service.Running
	Token string
}

// offer is the latest Confirmation. It is good once, for that very process.
type offer struct {
	token   string
	service launch.Service
	expires time.Time
}

// redeem spends the offer, and says why the request does not have the consent that it stands for.
func (o *offer) redeem(request Request, found launch.Service, now time.Time) (objection string) {
	spent := *o
	*o = offer{}
	switch {
	case !request.StopExisting:
		return "to debug it, it must be stopped and started again"
	case spent.token == "" || request.ConfirmToken != spent.token:
		return "stopExisting needs the confirmToken of the latest reply, which is good once"
	case now.After(spent.expires):
		return "the confirmToken has expired"
	case found != spent.service:
		return "the confirmToken was for another process"
	}
	return ""
}

// withService returns the service that the request would replace, if any, and once the person has agreed. It needs the turn.
func (in *Investigator) withService(ctx context.Context, request Request) (*service.Running, error) {
	wanted := service.Wanted{Spec: *request.Spec}
	if attach := wanted.Spec.Attach; attach != nil {
		wanted.PID = attach.PID
	}
	if wanted.PID == 0 && !launches(wanted.Spec) {
		return nil, nil
	}
	running, err := in.client.FindService(ctx, wanted)
	switch {
	case err != nil:
		return nil, failedStart(err)
	case running == nil:
		return nil, nil
	case in.client.Identity().ReadOnly:
		return nil, refuse(UnsupportedAction, "ask the person to restart it with a debug agent, then attach",
			"process %d has no debug agent, and restarting it is refused: this server runs with --read-only", running.PID)
	}
	objection := in.offer.redeem(request, running.Service, time.Now())
	if objection == "" {
		return running, nil
	}
	in.offer = offer{rand.Text(), running.Service, time.Now().Add(tokenLife)}
	refusal := refuse(ConfirmationRequired,
		"show the person this process and ask whether it may be restarted. Only if they agree, repeat the call with stopExisting: true and this confirmToken",
		"process %d is running without a debug agent; %s. Nothing was changed", running.PID, objection)
	refusal.Confirmation = &Confirmation{*running, in.offer.token}
	return nil, refusal
}

// Decline withdraws the latest Confirmation, and returns the refusal that says so.
func (in *Investigator) Decline(ctx context.Context) error {
	release, err := in.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	in.offer = offer{}
	return refuse(ConfirmationRequired, "leave the service alone, and ask the person how to go on",
		"the person did not agree to restart the service. Nothing was changed")
}

func failedStart(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	if refusal := askForAddress(err); refusal != nil {
		return refusal
	}
	refusal := refuse(NotReady, "correct launch, or build the program, and call again", "%v", err)
	if refused, ok := errors.AsType[*service.Refusal](err); ok {
		refusal = refuse(UnsupportedTarget, refused.Next, "%s", refused.Problem)
	}
	if failed, ok := errors.AsType[*launch.ServiceError](err); ok {
		refusal.Service, refusal.Next = &failed.Receipt, "tell the person what became of the service"
	}
	return refusal
}

// awaitPorts waits until the service under the debugger listens as it did before, so that a reproduction can reach it.
func (r *Run) awaitPorts(ctx context.Context, limit time.Duration) error {
	for deadline := time.Now().Add(limit); ; {
		status := r.member.Status(ctx)
		if r.needsAttention(status) {
			return nil
		}
		silent := silentPorts(ctx, status, r.replaced.Ports)
		if len(silent) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			r.note(fmt.Sprintf("the service does not listen on %v yet", silent))
			return nil
		}
		if err := r.await(ctx, portPoll, func() bool { return false }); err != nil {
			return err
		}
	}
}

func silentPorts(ctx context.Context, status session.Status, wanted []int) []int {
	sockets, _ := net.ConnectionsPidWithoutUidsWithContext(ctx, "tcp", int32(status.PID))
	return slices.DeleteFunc(slices.Clone(wanted), func(port int) bool {
		return slices.ContainsFunc(sockets, func(s net.ConnectionStat) bool { return s.Status == "LISTEN" && int(s.Laddr.Port) == port })
	})
}

func (r *Run) endService(ctx context.Context, restart bool) (_ *launch.Receipt, notRestored []string) {
	receipt := r.member.EndService(ctx, restart)
	switch {
	case receipt.Problem != "":
		notRestored = []string{receipt.Problem}
	case !receipt.Restored:
		notRestored = []string{"the service is left stopped"}
	case len(receipt.SilentPorts) > 0:
		notRestored = []string{fmt.Sprintf("the service does not answer on %v", receipt.SilentPorts)}
	}
	return &receipt, notRestored
}
