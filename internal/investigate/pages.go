package investigate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// SwitchEndpoint opens the proxy on a LAN address, which may be left out where there is only one.
func (r *Run) SwitchEndpoint(ctx context.Context, lanAddress string) (Report, error) {
	if err := r.openLAN(ctx, lanAddress); err != nil {
		return Report{}, err
	}
	return r.Status(ctx)
}

func (r *Run) openLAN(ctx context.Context, address string) error {
	err := r.member.OpenLAN(ctx, address)
	if refusal := askForAddress(err); refusal != nil {
		return refusal
	}
	return coded(err, UnsupportedAction, "go on with the address that the run has, or call debug_finish")
}

// widenJoined gives a proxy that was already running the scope that the request asks for.
func (r *Run) widenJoined(ctx context.Context, request Request) error {
	if request.Spec == nil || request.Spec.Attach == nil || request.Spec.Attach.Scope != launch.ScopeLAN {
		return nil
	}
	if reach := r.member.Status(ctx).Reach; reach != nil && reach.LAN == "" {
		return r.openLAN(ctx, request.Spec.Attach.LANAddress)
	}
	return nil
}

// noteEdits tells once of each target's file that has changed, since a dev server serves each edit within the run.
// It returns the targets that have had one.
func (r *Run) noteEdits() (edited []target.BreakpointID) {
	for _, p := range r.allProbes() {
		if p.lines == nil {
			continue
		}
		now, err := readLines(p.file)
		changed := err == nil && !slices.Equal(now, p.lines)
		r.locked(func() {
			note := filepath.Base(p.file) + " was edited. Each pass is quoted from the text that its page ran. " +
				"A range does not move with its code: if that has moved, reinstrument and reload"
			if changed && !p.edited && !slices.Contains(r.notes, note) {
				r.notes = append(r.notes, note)
			}
			if p.edited = p.edited || changed; p.edited {
				edited = append(edited, p.id)
			}
		})
	}
	return edited
}

// explainSilenceOnce leaves the reason for a missing heartbeat, which is the same for all, with the first target.
func explainSilenceOnce(targets []TargetReport) {
	told := false
	for i := range targets {
		if t := &targets[i]; t.Empty == NoHeartbeat {
			if told {
				t.Why = ""
			}
			told = true
		}
	}
}

// askForAddress is nil for any other error than a choice among addresses.
func askForAddress(err error) *Error {
	choice, open := errors.AsType[*target.AddressChoiceError](err)
	if !open {
		return nil
	}
	refusal := refuse(ConfirmationRequired, "ask the person which network their device is on, and repeat the call with that lanAddress", "%v", err)
	refusal.Candidates = choice.Candidates
	return refusal
}

// emptyInPages tells how far a page got, for a target that was not reached or not loaded.
func emptyInPages(reach *target.Reach, cause Cause, why string) (Cause, string) {
	switch {
	case cause != NeverLoaded && cause != NeverReached:
	case reach.Loads == 0:
		return NoHeartbeat, strings.TrimSuffix("no page has reached the proxy; "+reach.Hint, "; ")
	case cause == NeverLoaded:
		return ScriptNeverLoaded, why
	case reach.Open == 0:
		return cause, why + "; no page is open now"
	}
	return cause, why
}

// adviseOnPages is the next step while no target has been reached.
func adviseOnPages(status session.Status, report Report) string {
	switch reach := status.Reach; {
	case len(report.LANOffers) > 0:
		return "no page has come through openUrl. If the person is on another device, debug_control switch_endpoint opens a LAN address; " +
			"otherwise have them open openUrl, not the dev server's own address, then debug_control wait"
	case reach.Loads == 0 && reach.LAN != "":
		return "have the person open lanUrl on their device (tandem status shows it as a QR code) or openUrl here, and reproduce the problem; then debug_control wait"
	case reach.Loads == 0:
		return "have the person open openUrl, not the dev server's own address, and reproduce the problem; then debug_control wait"
	}
	return "have the person reproduce the problem, after a reload if the targets have changed; then debug_control wait"
}
