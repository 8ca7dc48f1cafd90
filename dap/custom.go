package dap

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// The tandem/ messages. Their names and fields are a promise: see docs/dap.md. Whatever the editor's dialect, lines
// count from 1 and paths are the system's own.

const (
	defaultHitsLimit = 100
	maxHitsLimit     = 10_000
)

type clientInfo struct {
	ID   string       `json:"id"`
	Role session.Role `json:"role"`
	Name string       `json:"name,omitempty"`
}

type sessionInfo struct {
	ID          string         `json:"id"`
	ClientID    string         `json:"clientId"`
	Clients     []clientInfo   `json:"clients"`
	AgentAccess session.Access `json:"agentAccess"`
	NotShared   string         `json:"notShared,omitempty"`
}

type locationInfo struct {
	ClassName  string `json:"className"`
	MethodName string `json:"methodName"`
	Line       int    `json:"line"`
	Path       string `json:"path,omitempty"`
	Loader     string `json:"loader,omitempty"`
}

type breakpointInfo struct {
	ID    target.BreakpointID `json:"id"`
	Owner clientInfo          `json:"owner"`

	File      string `json:"file,omitempty"`
	Class     string `json:"class,omitempty"`
	Line      int    `json:"line,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	Method    string `json:"method,omitempty"`
	Exception string `json:"exception,omitempty"`
	Caught    bool   `json:"caught,omitempty"`
	Uncaught  bool   `json:"uncaught,omitempty"`
	Unhandled bool   `json:"unhandled,omitempty"`
	AtExit    bool   `json:"atExit,omitempty"`
	Field     string `json:"field,omitempty"`
	OnRead    bool   `json:"onRead,omitempty"`
	OnWrite   bool   `json:"onWrite,omitempty"`

	Captures     []string `json:"captures"`
	Condition    string   `json:"condition,omitempty"`
	HitCondition string   `json:"hitCondition,omitempty"`
	LogMessage   string   `json:"logMessage,omitempty"`
	MaxHits      int      `json:"maxHits,omitempty"`
	Stack        int      `json:"stack,omitempty"`
	Stops        string   `json:"stops"`

	State        string         `json:"state"`
	Message      string         `json:"message,omitempty"`
	StaleSource  bool           `json:"staleSource,omitempty"`
	Locations    []locationInfo `json:"locations"`
	Engine       target.Engine  `json:"engine,omitempty"`
	EngineReason string         `json:"engineReason,omitempty"`
	FellBack     bool           `json:"fellBack,omitempty"`
	Passes       int            `json:"passes"`
	CostMicros   float64        `json:"costMicros,omitempty"`
	Hits         int            `json:"hits"`
	Dropped      int            `json:"dropped"`
	Spent        bool           `json:"spent,omitempty"`
	Paused       string         `json:"paused,omitempty"`
	RateLimited  int            `json:"rateLimited,omitempty"`
	WhyNoHits    string         `json:"whyNoHits,omitempty"`
}

type breakpointEvent struct {
	Reason     string         `json:"reason"`
	Breakpoint breakpointInfo `json:"breakpoint"`
}

type stopInfo struct {
	ID         session.StopID   `json:"id"`
	ThreadID   session.ThreadID `json:"threadId"`
	ThreadName string           `json:"threadName"`
	Reason     target.Reason    `json:"reason"`
	AllThreads bool             `json:"allThreads"`
	Location   locationInfo     `json:"location"`
	HeldBy     []clientInfo     `json:"heldBy"`
}

type statusBody struct {
	sessionInfo
	Workspace   string           `json:"workspace"`
	Program     string           `json:"program"`
	State       session.State    `json:"state"`
	Connection  string           `json:"connection,omitempty"`
	Run         int              `json:"run"`
	ProcessID   int              `json:"processId,omitempty"`
	ExitCode    *int             `json:"exitCode,omitempty"`
	Targets     []targetInfo     `json:"targets"`
	Breakpoints []breakpointInfo `json:"breakpoints"`
	Stops       []stopInfo       `json:"stops"`
	KeptHits    int              `json:"keptHits"`
	DroppedHits int              `json:"droppedHits"`
	Version     string           `json:"version"`
	HubVersion  string           `json:"hubVersion"`
}

type targetInfo struct {
	Description string `json:"description"`
}

type hitsArguments struct {
	BreakpointID string `json:"breakpointId"`
	After        int    `json:"after"`
	Limit        int    `json:"limit"`
}

type hitsBody struct {
	hitList
	Next    int  `json:"next"`
	More    bool `json:"more"`
	Dropped int  `json:"dropped"`
}

type hitsEvent struct {
	hitList
	Missed int `json:"missed"`
}

type activityEvent struct {
	By           clientInfo          `json:"by"`
	Action       string              `json:"action"`
	Text         string              `json:"text"`
	TimestampMs  int64               `json:"timestampMs"`
	Path         string              `json:"path,omitempty"`
	Line         int                 `json:"line,omitempty"`
	BreakpointID target.BreakpointID `json:"breakpointId,omitempty"`
}

func activityOut(a session.Activity, pathOf func(string) string) activityEvent {
	return activityEvent{
		By: clientOut(a.By), Action: a.Action, Text: printable(a.Text), TimestampMs: a.Time.UnixMilli(),
		Path: cmp.Or(a.At.File.Path, pathOf(a.At.Source)), Line: max(0, a.At.Line), BreakpointID: a.Breakpoint,
	}
}

func (c *connection) status(ctx context.Context, member *session.Member, _ struct{}) (any, error) {
	status, identity, pathOf := member.Status(ctx), c.client.Identity(), sourcePaths(member)
	return statusBody{
		sessionInfo: c.sessionOut(member, status.Clients, status.Access),
		Workspace:   status.Workspace, Program: status.Program, State: status.State, Connection: string(status.Connection), Run: status.Run,
		ProcessID: status.PID, ExitCode: status.ExitCode, KeptHits: status.KeptHits, DroppedHits: status.DroppedHits,
		Version: identity.Build, HubVersion: identity.HubBuild,
		Targets:     each(status.Targets, func(t target.Info) targetInfo { return targetInfo{t.Description} }),
		Breakpoints: each(status.Breakpoints, func(b session.Breakpoint) breakpointInfo { return breakpointInfoOut(b, pathOf) }),
		Stops: each(status.Stops, func(stop session.Stop) stopInfo {
			return stopInfo{
				ID: stop.ID, ThreadID: stop.Thread.ID, ThreadName: stop.Thread.Name, Reason: stop.Reason,
				AllThreads: stop.AllThreads, Location: locationOut(stop.Location, pathOf), HeldBy: each(stop.Holders, clientOut),
			}
		}),
	}, nil
}

func (c *connection) hits(ctx context.Context, member *session.Member, arguments hitsArguments) (any, error) {
	if arguments.Limit < 0 || arguments.Limit > maxHitsLimit {
		return nil, fmt.Errorf("limit is %d; give a number from 1 to %d", arguments.Limit, maxHitsLimit)
	}
	page, err := member.Hits(ctx, capture.Query{
		BreakpointID: arguments.BreakpointID, After: arguments.After, Limit: cmp.Or(arguments.Limit, defaultHitsLimit), Oldest: true,
	}, 0)
	if err != nil {
		return nil, err
	}
	body := hitsBody{hitList: encodeHits(page.Hits, sourcePaths(member)), Next: arguments.After, Dropped: page.Dropped}
	if body.More = len(body.Hits) < page.Matching; len(body.Hits) > 0 {
		body.Next = page.Hits[len(body.Hits)-1].ID
	}
	return body, nil
}

type removeBreakpointArguments struct {
	BreakpointID target.BreakpointID `json:"breakpointId"`
}

func (c *connection) removeBreakpoint(_ context.Context, member *session.Member, arguments removeBreakpointArguments) (any, error) {
	_, err := member.RemoveBreakpoint(arguments.BreakpointID)
	return nil, err
}

type setAgentAccessArguments struct {
	AgentAccess string `json:"agentAccess"`
}

func (c *connection) setAgentAccess(_ context.Context, member *session.Member, arguments setAgentAccessArguments) (any, error) {
	access, err := session.ParseAccess(arguments.AgentAccess)
	if err != nil {
		return nil, err
	}
	return nil, member.SetAgentAccess(access)
}

func (c *connection) sessionOut(member *session.Member, clients []session.Who, access session.Access) sessionInfo {
	return sessionInfo{
		ID: member.SessionID(), ClientID: member.Who().ID, Clients: each(clients, clientOut),
		AgentAccess: access, NotShared: c.client.Identity().NotShared,
	}
}

func clientOut(who session.Who) clientInfo { return clientInfo{who.ID, who.Role, who.Name} }

func locationOut(at target.Location, pathOf func(string) string) locationInfo {
	return locationInfo{at.Class, at.Method, at.Line, pathOf(at.Source), at.Loader}
}

func breakpointInfoOut(b session.Breakpoint, pathOf func(string) string) breakpointInfo {
	spec, place := b.Spec, b.Spec.Place
	if filepath.IsAbs(place.File) {
		pathOf = func(string) string { return place.File }
	}
	return breakpointInfo{
		ID: b.ID, Owner: clientOut(b.Owner),
		File: place.File, Class: place.Class, Line: place.Line, EndLine: place.EndLine, Method: place.Method,
		Exception: place.Exception, Caught: place.Caught, Uncaught: place.Uncaught, Unhandled: place.Unhandled,
		AtExit: place.AtExit, Field: place.Field, OnRead: place.OnRead, OnWrite: place.OnWrite,
		Captures: append([]string{}, spec.Captures...), Condition: spec.Condition, HitCondition: spec.HitCondition,
		LogMessage: spec.LogMessage, MaxHits: spec.MaxHits, Stack: spec.Stack,
		Stops:   map[session.StopMode]string{session.StopNever: "never", session.StopOnce: "once", session.StopAlways: "always"}[spec.Stop],
		State:   map[target.BindState]string{target.Pending: "pending", target.Unbindable: "failed", target.Bound: "bound"}[b.Binding.State],
		Message: b.Binding.Reason, StaleSource: b.Binding.Stale,
		Locations: each(b.Binding.Locations, func(at target.Location) locationInfo { return locationOut(at, pathOf) }),
		Engine:    b.Binding.Engine, EngineReason: b.Binding.EngineReason, FellBack: b.FellBack,
		Passes: b.Passes, CostMicros: float64(b.Cost()) / float64(time.Microsecond),
		Hits: b.Hits, Dropped: b.Dropped, Spent: b.Spent, WhyNoHits: b.WhyNoHits, Paused: whyPaused(b), RateLimited: b.RateLimited,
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
