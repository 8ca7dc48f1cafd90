// Package overview tells people and programs what there is to debug: the sessions of the hub, and local processes.
package overview

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// checkInterval is how often a watched hub compares its revision. Waiting on the sessions instead would wake it for
// each hit and each line of output.
const checkInterval = 250 * time.Millisecond

// The names and fields of this JSON are a promise: see docs/commands.md.

type clientInfo struct {
	ID   string       `json:"id"`
	Role session.Role `json:"role"`
	Name string       `json:"name,omitempty"`
}

type sessionInfo struct {
	ID          string           `json:"id"`
	Workspace   string           `json:"workspace"`
	Program     string           `json:"program"`
	Runtime     string           `json:"runtime"`
	State       session.State    `json:"state"`
	Run         int              `json:"run"`
	StartedBy   *clientInfo      `json:"startedBy,omitempty"`
	Clients     []clientInfo     `json:"clients"`
	AgentAccess session.Access   `json:"agentAccess"`
	Breakpoints []breakpointInfo `json:"breakpoints"`
	Stops       []stopInfo       `json:"stops"`
	OpenURL     string           `json:"openUrl,omitempty"`
	LANURL      string           `json:"lanUrl,omitempty"`
	Pages       int              `json:"pages,omitempty"`
}

type breakpointInfo struct {
	ID        target.BreakpointID `json:"id"`
	Owner     clientInfo          `json:"owner"`
	File      string              `json:"file,omitempty"`
	Class     string              `json:"class,omitempty"`
	Line      int                 `json:"line,omitempty"`
	Method    string              `json:"method,omitempty"`
	AtExit    bool                `json:"atExit,omitempty"`
	Field     string              `json:"field,omitempty"`
	Exception string              `json:"exception,omitempty"`
	Captures  []string            `json:"captures"`
	Condition string              `json:"condition,omitempty"`
	Stops     string              `json:"stops"`
	State     string              `json:"state"`
	Hits      int                 `json:"hits"`
	Spent     bool                `json:"spent,omitempty"`
	Paused    string              `json:"paused,omitempty"`
	WhyNoHits string              `json:"whyNoHits,omitempty"`

	Dropped      int           `json:"dropped,omitempty"`
	Engine       target.Engine `json:"engine,omitempty"`
	EngineReason string        `json:"engineReason,omitempty"`
	Cost         string        `json:"cost,omitempty"`
}

type stopInfo struct {
	ID         session.StopID `json:"id"`
	ThreadName string         `json:"threadName"`
	Reason     target.Reason  `json:"reason"`
	AllThreads bool           `json:"allThreads"`
	Location   locationInfo   `json:"location"`
	HeldBy     []clientInfo   `json:"heldBy"`
}

type locationInfo struct {
	ClassName  string `json:"className"`
	MethodName string `json:"methodName"`
	Line       int    `json:"line"`
}

// Serve is the hub's side of hub.StatusProtocol.
func Serve(ctx context.Context, peer hub.Client, registry *session.Registry) error {
	send := func() error {
		return json.NewEncoder(peer.Stream).Encode(each(registry.Overviews(peer.Workspace), sessionOut))
	}
	if !peer.Watch {
		registry.Refresh(ctx, peer.Workspace)
		return send()
	}
	for {
		sent := registry.Revision(peer.Workspace)
		if err := send(); err != nil {
			return err
		}
		for registry.Revision(peer.Workspace) == sent {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(checkInterval):
			}
		}
	}
}

func sessionOut(s session.Overview) sessionInfo {
	info := sessionInfo{
		ID: s.ID, Workspace: s.Workspace, Program: s.Program, Runtime: s.Runtime, State: s.State, Run: s.Run, AgentAccess: s.Access,
		Clients: each(s.Clients, clientOut), Breakpoints: each(s.Breakpoints, breakpointOut), Stops: each(s.Stops, stopOut),
	}
	if s.Reach != nil {
		info.OpenURL, info.LANURL, info.Pages = s.Reach.Local, s.Reach.LAN, s.Reach.Open
	}
	if s.StartedBy != nil {
		info.StartedBy = new(clientOut(*s.StartedBy))
	}
	return info
}

func clientOut(who session.Who) clientInfo { return clientInfo{who.ID, who.Role, who.Name} }

func breakpointOut(b session.Breakpoint) breakpointInfo {
	place := b.Spec.Place
	return breakpointInfo{
		ID: b.ID, Owner: clientOut(b.Owner),
		File: place.File, Class: place.Class, Line: place.Line, Method: place.Method,
		AtExit: place.AtExit, Field: place.Field, Exception: place.Exception,
		Captures: append([]string{}, b.Spec.Captures...), Condition: b.Spec.Condition,
		Stops: map[session.StopMode]string{session.StopNever: "never", session.StopOnce: "once", session.StopAlways: "always"}[b.Spec.Stop],
		State: map[target.BindState]string{target.Pending: "pending", target.Unbindable: "failed", target.Bound: "bound"}[b.Binding.State],
		Hits:  b.Hits, Spent: b.Spent, Paused: b.Paused, WhyNoHits: b.WhyNoHits,
		Dropped: b.Dropped, Engine: b.Binding.Engine, EngineReason: b.Binding.EngineReason, Cost: b.CostText(),
	}
}

func stopOut(stop session.Stop) stopInfo {
	return stopInfo{
		ID: stop.ID, ThreadName: stop.Thread.Name, Reason: stop.Reason, AllThreads: stop.AllThreads,
		Location: locationInfo{stop.Location.Class, stop.Location.Method, stop.Location.Line}, HeldBy: each(stop.Holders, clientOut),
	}
}

// each never gives nil, which would go out as null.
func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
