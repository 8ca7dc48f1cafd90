package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func statusTools() []tool {
	return []tool{{
		name: "session_status", effect: reads, run: sessionStatus, params: takes(maxBytesArg),
		doc: "Your settings, sessions to join, and of yours: clients, stops, exit code, each breakpoint's counts, cost and why it has no hits.",
	}}
}

func sessionStatus(ctx context.Context, c *call) (reply, error) {
	member, identity, sessions := c.client.Current(), c.client.Identity(), c.client.Sessions()
	var status session.Status
	if member != nil {
		status = member.Status(ctx)
	}
	body := fields{{"attached", member != nil}, {"suspended", status.Current != nil}}.and(describeSettings(c.client.Settings())).
		with("shared", identity.NotShared == "").withAny("whyNotShared", identity.NotShared).withAny("readOnly", identity.ReadOnly)
	if identity.HubBuild != "" && identity.HubBuild != identity.Build {
		body = body.with("build", identity.Build).with("hubBuild", identity.HubBuild)
	}
	if member != nil {
		body = body.and(describeSession(status, member.Who())).with("debugActions", c.client.Actions())
	}
	return reply{
		items: max(len(status.Breakpoints), len(status.Stops), len(sessions)),
		rest: func(v view) string {
			return fmt.Sprintf("only the first %d of each list are shown (%d breakpoints, %d stops, %d sessions); raise max_bytes",
				v.items, len(status.Breakpoints), len(status.Stops), len(sessions))
		},
		show: func(v view) fields {
			return body.withIf(member != nil, "breakpoints", each(first(v, status.Breakpoints), describeBreakpoint)).
				withAny("stops", each(first(v, status.Stops), describeHeldStop)).
				withAny("sessions", each(first(v, sessions), describeSummary))
		},
	}, nil
}

func describeSession(status session.Status, self session.Who) fields {
	clients := each(status.Clients, func(who session.Who) fields {
		return fields{{"id", who.ID}, {"role", who.Role}}.withAny("name", who.Name).withAny("you", who.ID == self.ID)
	})
	targets := each(status.Targets, func(info target.Info) fields {
		return fields{{"description", info.Description}}.withAny("name", info.Name)
	})
	body := fields{{"sessionId", status.ID}, {"runtime", status.Runtime}, {"state", status.State}, {"run", status.Run}}.
		withAny("connection", status.Connection).withAny("pid", status.PID).withAny("exitCode", status.ExitCode).with("agentAccess", status.Access).
		with("clients", clients).withAny("targets", targets).and(describeListening(status)).
		with("hitBufferSize", status.KeptHits).withAny("dropped", status.DroppedHits)
	if status.Current != nil {
		body = body.with("stopId", status.Current.ID).and(describeBudgets(status.Current.Remaining))
	}
	return body
}

func describeSummary(summary session.Summary) fields {
	return fields{
		{"sessionId", summary.ID}, {"program", summary.Program}, {"state", summary.State}, {"workspace", summary.Workspace},
		{"clients", each(summary.Clients, session.Who.String)},
	}
}

func describeHeldStop(stop session.Stop) fields {
	return describeStop(stop).with("heldBy", each(stop.Holders, session.Who.String)).withAny("note", stop.Note)
}

func describeBreakpoint(b session.Breakpoint) fields {
	place := b.Spec.Place
	class := cmp.Or(b.Binding.Class, place.Exception, place.Class, place.File)
	if b.Binding.State == target.Pending {
		class += " (pending load)"
	}
	cost := fields{{"heldMs", math.Round(b.HeldFor.Seconds()*1e4) / 10}}.withAny("perPass", b.CostText()).withAny("roundTrips", b.RoundTrips).
		withIf(b.Probed > 0 && b.Probed < b.Passes, "passesNotInline", b.Passes-b.Probed)
	return fields{{"breakpointId", b.ID}, {"class", class}, {"hitCount", b.Hits}, {"owner", b.Owner.String()}}.
		withAny("file", place.File).withAny("line", place.Line).withAny("method", place.Method).withAny("exception", place.Exception != "").
		withAny("field", place.Field).withIf(place.AtExit, "at", atExit).withAny("unhandled", place.Unhandled).
		withAny("paused", b.Paused).withAny("callsOff", b.CallsOff).withAny("rateLimited", b.RateLimited).
		withAny("captures", b.Spec.Captures).withAny("condition", b.Spec.Condition).withAny("hitCondition", b.Spec.HitCondition).
		withAny("willStop", b.WillStop).withAny("spent", b.Spent).withAny("locations", describeLocations(place, b.Binding.Locations)).
		withIf(b.Passes != b.Hits, "passes", b.Passes).withAny("conditionFalse", b.ConditionFalse).
		withAny("conditionErrors", b.ConditionErrors).withAny("conditionError", clip(b.ConditionError, longestNote)).
		withAny("dropped", b.Dropped).and(describeEngine(b)).withIf(b.Passes > 0, "cost", cost).withAny("whyNoHits", clip(b.WhyNoHits, longestNote)).
		withAny("staleSource", b.Binding.Stale).withIf(b.Binding.State == target.Bound && b.Binding.Reason != "", "note", b.Binding.Reason)
}

func describeLocations(place target.Place, locations []target.Location) []string {
	const listed = 10
	if place.Exception != "" || place.Field != "" { // its locations are classes, not code
		return nil
	}
	described := each(locations[:min(listed, len(locations))], func(at target.Location) string {
		if at.Loader != "" {
			return briefLocation(at) + " in " + at.Loader
		}
		return briefLocation(at)
	})
	if len(locations) > listed {
		described = append(described, fmt.Sprintf("and %d more", len(locations)-listed))
	}
	return described
}

func briefLocation(at target.Location) string {
	if at.Line < 0 {
		return at.Class + "." + at.Method
	}
	return fmt.Sprintf("%s.%s:%d", at.Class, at.Method, at.Line)
}
