package dap

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// editorAttributes are those of both launch and attach that concern the editor, not the program.
// Unknown attributes are ignored, since editors add their own.
type editorAttributes struct {
	Workspace   string              `json:"workspace"`
	AgentAccess string              `json:"agentAccess"`
	Suspend     string              `json:"suspend"`
	Engine      string              `json:"engine"`
	Captures    []json.RawMessage   `json:"captures"`
	StepFilters stepFilterAttribute `json:"stepFilters"`
	guardAttributes
}

type launchAttributes struct {
	launch.Attributes
	editorAttributes
	Console     string `json:"console"`
	StopOnEntry bool   `json:"stopOnEntry"`
	NoDebug     bool   `json:"noDebug"`
}

type attachAttributes struct {
	launch.AttachAttributes
	editorAttributes
}

// plan is what the attributes ask for.
type plan struct {
	spec       launch.Spec
	join       string // a session's id, in place of spec
	options    session.StartOptions
	captures   []session.BreakpointSpec
	guards     session.Guards
	stepFilter target.StepFilter
	engine     target.Engine
	noDebug    bool
}

func (a editorAttributes) plan() (p plan, err error) {
	if !slices.Contains([]string{"", "thread", "all"}, a.Suspend) {
		return p, fmt.Errorf(`suspend is %q; give "thread" or "all"`, a.Suspend)
	}
	p.options = session.StartOptions{Workspace: a.Workspace, SuspendAll: a.Suspend == "all"}
	if a.AgentAccess != "" {
		if p.options.Access, err = session.ParseAccess(a.AgentAccess); err != nil {
			return p, err
		}
	}
	if p.engine, err = target.ParseEngine(a.Engine); err != nil {
		return p, err
	}
	if p.stepFilter, err = a.StepFilters.filter(); err != nil {
		return p, fmt.Errorf("stepFilters: %w", err)
	}
	if p.guards, err = a.over(p.guards); err != nil {
		return p, err
	}
	for i, raw := range a.Captures {
		spec, err := parseCapture(raw, p.guards)
		if err != nil {
			return p, fmt.Errorf("captures[%d]: %w", i, err)
		}
		p.captures = append(p.captures, spec)
	}
	return p, nil
}

// withRuntime settles the runtime, and checks the captures in its language before anything is started.
func (p plan) withRuntime(ctx context.Context, client *session.Client) (plan, error) {
	if p.join != "" {
		return p, nil
	}
	runtime, err := client.RuntimeOf(ctx, p.spec, each(p.captures, func(c session.BreakpointSpec) string { return c.Place.File })...)
	if err != nil {
		return p, err
	}
	p.spec.Runtime = runtime.Name
	for i, spec := range p.captures {
		if err := client.CheckBreakpoint(spec, runtime); err != nil {
			return p, fmt.Errorf("captures[%d]: %w", i, err)
		}
	}
	return p, nil
}
