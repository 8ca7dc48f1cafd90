package session

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Limits on what a client may declare.
const (
	maxBreakpoints = 1000
	maxCaptures    = 100
	maxHitStack    = 200
)

// StopMode says which of a breakpoint's hits stop their thread.
type StopMode int

const (
	// StopNever makes a capture point or logpoint: an agent's mode A.
	StopNever StopMode = iota
	// StopOnce stops at the first hit of a run and captures after that: an agent's mode B.
	StopOnce
	// StopAlways is a person's breakpoint.
	StopAlways
)

// BreakpointSpec is a breakpoint as a client declares it.
type BreakpointSpec struct {
	// Place.File may be absolute, relative to the workspace, or just the end of a path.
	Place        target.Place
	Condition    string
	HitCondition string
	// LogMessage adds its expressions to Captures; see capture.ParseLogMessage.
	LogMessage string
	Captures   []string
	Stop       StopMode
	SuspendAll bool
	// MaxHits disarms the breakpoint after that many hits of a run. Zero means never.
	MaxHits int
	// Stack is how many frames each hit records.
	Stack int
	// Limits replace the owner's where they are not zero.
	Limits capture.Limits
	// SafeMode runs no target code for this breakpoint, whatever its owner's level.
	SafeMode bool
	// StopWait replaces the owner's setting while a StopOnce is waited for.
	StopWait time.Duration
	// Engine replaces the owner's setting, unless it is empty.
	Engine target.Engine
	Guards
}

// Breakpoint is a breakpoint's state at one moment.
type Breakpoint struct {
	ID    target.BreakpointID
	Owner Who
	// Spec has Place.File resolved, and the log message's expressions among its Captures.
	Spec BreakpointSpec
	// Binding is the best that any target has; its Locations are those of all. Once it is bound it names its engine.
	Binding target.Binding
	// FellBack says that it asked for target.EngineInline and did not get it, or not everywhere.
	FellBack bool
	// Hits counts over all runs, dropped ones too. The counts after Dropped are of this run.
	Hits, Dropped int
	// Passes counts the times it was reached, and Probed those of them that a probe dealt with alone.
	Passes, Probed  int
	ConditionFalse  int
	ConditionErrors int
	// ConditionError is the latest reason for which the condition had no value.
	ConditionError string
	// WillStop says that a hit can still stop a thread. Spent says that it is disarmed by MaxHits or its hit condition.
	WillStop, Spent bool
	// Paused says which guard has disarmed it, if one has. RateLimited counts the hits that MaxRate left out.
	Paused      string
	RateLimited int
	// CallsOff says why it no longer calls into the program, if it does not.
	CallsOff string
	// HeldFor is how long it has kept threads waiting in all, apart from stops.
	HeldFor time.Duration
	// RoundTrips is how often the thread waited for us at the latest hit.
	RoundTrips int
	// WhyNoHits is empty once there are hits.
	WhyNoHits string
}

// String gives, for example, "capture point bp-3 at Order.java:42 (order.id, total)".
func (b Breakpoint) String() string {
	kind, place := "breakpoint", b.Spec.Place
	if b.Spec.Stop == StopNever {
		kind = "capture point"
	}
	if place.EndLine > 0 {
		kind = "trace"
	}
	owner := cmp.Or(place.Class, filepath.Base(place.File))
	where := fmt.Sprintf("at %s:%s", owner, describeLines(place))
	switch {
	case place.Exception == target.AnyException:
		where = "on any exception"
	case place.Exception != "":
		where = "on " + place.Exception
	case place.Field != "":
		where = "on " + owner + "." + place.Field
	case place.Line == 0:
		where = "at " + owner + "." + place.Method
	}
	if place.AtExit {
		where += ", on exit"
	}
	if len(b.Spec.Captures) > 0 {
		where += " (" + listed(b.Spec.Captures) + ")"
	}
	return fmt.Sprintf("%s %s %s", kind, b.ID, where)
}

// Cost is the mean time for which a pass of this run held its thread, apart from stops.
func (b Breakpoint) Cost() time.Duration { return b.HeldFor / time.Duration(max(1, b.Passes)) }

// CostText gives Cost to about three digits, such as "160 ns" or "1.25 ms". It is empty before the first pass.
func (b Breakpoint) CostText() string {
	if b.HeldFor == 0 {
		return ""
	}
	amount, units := float64(b.HeldFor)/float64(max(1, b.Passes)), []string{"ns", "µs", "ms", "s"}
	for ; amount >= 999.5 && len(units) > 1; units = units[1:] {
		amount /= 1000
	}
	return fmt.Sprintf("%.3g %s", amount, units[0])
}

func (b Breakpoint) firstLocation() target.Location {
	at := target.Location{Line: b.Spec.Place.Line}
	if len(b.Binding.Locations) > 0 {
		at = b.Binding.Locations[0]
	}
	if filepath.IsAbs(b.Spec.Place.File) {
		at.File.Path = b.Spec.Place.File
	}
	return at
}

type breakpoint struct {
	id           target.BreakpointID
	owner        *Member
	group        string // the set that its editor replaces as a whole
	entry        bool   // ours, for stopOnEntry: never listed
	spec         BreakpointSpec
	declared     BreakpointSpec // as the client gave it
	hitCondition capture.HitCondition
	logMessage   *capture.LogMessage
	reconciling  chan struct{} // holds a token while targets are being brought in line

	// Guarded by session.mu.
	announced, removed bool
	cleared            bool // its hits went with it
	bindings           map[*liveTarget]target.Binding
	armedIn            map[*liveTarget]*arming
	rebound            []*liveTarget // those that have reported a binding since the latest arming began
	hits               int
	progress
}

// progress is what a breakpoint has seen in the current run.
type progress struct {
	passes, conditionFalse, conditionErrors int
	conditionError                          string
	matches, admitted                       int // passes whose condition held; those that became hits
	probed                                  int
	stopUsed, spent                         bool
	stopsComing                             int // verdicts to stop whose threads have not arrived yet
	heldFor                                 time.Duration
	guardState
	scopeMisses
	callsOff   string
	roundTrips int

	saidFellBack, saidCostly bool
}

// CheckBreakpoint refuses a declaration that no program of a runtime could satisfy, such as one with a syntax error.
func (c *Client) CheckBreakpoint(spec BreakpointSpec, runtime target.Runtime) error {
	backend, err := c.registry.backendNamed(runtime.Name)
	if err == nil {
		_, err = c.declare(spec, backend)
	}
	return err
}

func (c *Client) declare(spec BreakpointSpec, debugged target.Backend) (*breakpoint, error) {
	b, language := &breakpoint{spec: spec, declared: spec}, c.registry.languageOf(spec.Place, debugged)
	if spec.Place.Exception == target.AnyException {
		b.spec.Place.Exception = debugged.Runtime().RootException
	}
	b.spec.Condition = strings.TrimSpace(spec.Condition)
	err := cmp.Or(checkRange(spec.Place), checkPlace(spec.Place),
		checkNumbers(spec), spec.checkGuards(), overridden(capture.DefaultLimits(), spec.Limits).Validate())
	if err != nil {
		return nil, err
	}
	if _, err = target.ParseEngine(string(spec.Engine)); err != nil {
		return nil, err
	}
	if b.hitCondition, err = capture.ParseHitCondition(spec.HitCondition); err != nil {
		return nil, err
	}
	if spec.LogMessage != "" {
		if b.logMessage, err = capture.ParseLogMessage(spec.LogMessage); err != nil {
			return nil, err
		}
		b.spec.Captures = slices.Clone(spec.Captures)
		for _, expression := range b.logMessage.Expressions() {
			if !slices.Contains(spec.Captures, expression) {
				b.spec.Captures = append(b.spec.Captures, expression)
			}
		}
	}
	if len(b.spec.Captures) > maxCaptures {
		return nil, fmt.Errorf("%d captures are too many for one breakpoint; the limit is %d", len(b.spec.Captures), maxCaptures)
	}
	for _, expression := range b.spec.Captures {
		if err := language.CheckExpression(expression); err != nil {
			return nil, fmt.Errorf("capture %s: %w", quoteShort(expression), err)
		}
	}
	if len(b.spec.Captures) == 0 {
		b.spec.Captures = defaultCaptures(spec.Place)
	}
	if b.spec.Condition != "" {
		if err := language.CheckExpression(b.spec.Condition); err != nil {
			return nil, fmt.Errorf("condition %s: %w", quoteShort(b.spec.Condition), err)
		}
	}
	return b, nil
}

// defaultCaptures are what a place is chosen for.
func defaultCaptures(place target.Place) []string {
	switch {
	case place.AtExit:
		return []string{"$return"}
	case place.Field != "" && !place.OnRead:
		return []string{"$old", "$new"}
	case place.Field != "":
		return []string{"$old"}
	}
	return nil
}

func quoteShort(text string) string { return fmt.Sprintf("%.120q", text) }

func checkPlace(place target.Place) error {
	switch {
	case place.Exception != "":
		if !place.Caught && !place.Uncaught && !place.Unhandled {
			return errors.New("an exception breakpoint needs caught or uncaught, or it could never be hit")
		}
	case place.Class == "" && place.File == "":
		return errors.New("class is required, or file with line")
	case place.Field != "":
		if place.Class == "" || place.Line != 0 || place.Method != "" || place.AtExit || !place.OnRead && !place.OnWrite {
			return errors.New("a field is watched by its class and its name alone; a condition can narrow that")
		}
	case place.Line < 0:
		return fmt.Errorf("line is %d; lines count from 1", place.Line)
	case place.Line == 0 && place.Method == "":
		return fmt.Errorf("no executable location for %s: give a line or a method", describePlace(place))
	}
	return nil
}

func checkNumbers(spec BreakpointSpec) error {
	switch {
	case spec.MaxHits < 0:
		return fmt.Errorf("max_hits is %d; give a positive number, or leave it out for no limit", spec.MaxHits)
	case spec.Stack < 0 || spec.Stack > maxHitStack:
		return fmt.Errorf("stack is %d; give a number of frames from 0 to %d", spec.Stack, maxHitStack)
	case spec.StopWait < 0 || spec.StopWait > MaxWait:
		return fmt.Errorf("timeout is %.0f; give seconds from 1 to %.0f", spec.StopWait.Seconds(), MaxWait.Seconds())
	}
	return nil
}

func describePlace(place target.Place) string {
	where := "class=" + cmp.Or(place.Exception, place.Class)
	if place.Class == "" && place.File != "" {
		where = "file=" + place.File
	}
	switch {
	case place.Line > 0:
		return fmt.Sprintf("%s line=%s", where, describeLines(place))
	case place.Field != "":
		return where + " field=" + place.Field
	case place.Method != "":
		return where + " method=" + place.Method
	}
	return where
}

func overridden(base, override capture.Limits) capture.Limits {
	return capture.Limits{
		MaxDepth:       cmp.Or(override.MaxDepth, base.MaxDepth),
		MaxStrLen:      cmp.Or(override.MaxStrLen, base.MaxStrLen),
		MaxCollSize:    cmp.Or(override.MaxCollSize, base.MaxCollSize),
		MaxFields:      cmp.Or(override.MaxFields, base.MaxFields),
		MaxRenderNodes: cmp.Or(override.MaxRenderNodes, base.MaxRenderNodes),
	}
}

// The methods below need session.mu.

func (b *breakpoint) wanted() bool {
	return !b.removed && !b.spent && b.paused == "" && b.owner.access() != Off
}

func (b *breakpoint) full() bool { return b.spec.MaxHits > 0 && b.admitted >= b.spec.MaxHits }

func (b *breakpoint) willStop() bool {
	stops := b.spec.Stop == StopAlways || b.spec.Stop == StopOnce && !b.stopUsed
	return stops && b.wanted() && b.owner.access() == Full
}

func (b *breakpoint) binding() target.Binding {
	best := target.Binding{Reason: b.owner.session.run.whyNoTarget()}
	var locations []target.Location
	first, inline, whyNot := true, false, ""
	for _, t := range b.owner.session.run.targets {
		if binding, known := b.bindings[t]; known {
			if first || binding.State > best.State {
				best, first = binding, false
			}
			if binding.State == target.Bound {
				inline, whyNot = inline || binding.Engine == target.EngineInline, cmp.Or(whyNot, binding.EngineReason)
			}
			inOthers := func(at target.Location) bool { return slices.Contains(locations, at) }
			locations = append(locations, slices.DeleteFunc(slices.Clone(binding.Locations), inOthers)...)
		}
	}
	best.Locations, best.Engine, best.EngineReason = locations, "", whyNot
	if inline {
		best.Engine = target.EngineInline
	} else if best.State == target.Bound {
		best.Engine = target.EngineStop
	}
	return best
}

// view masks the condition's error when asked to, since that can quote the program's text.
func (b *breakpoint) view(redact bool) Breakpoint {
	s := b.owner.session
	_, dropped := s.hits.Count(string(b.id))
	view := Breakpoint{
		ID: b.id, Owner: b.owner.Who(), Spec: b.spec, Binding: b.binding(), Hits: b.hits, Dropped: dropped,
		Passes: b.passes, Probed: b.probed, ConditionFalse: b.conditionFalse, ConditionErrors: b.conditionErrors, ConditionError: b.conditionError,
		WillStop: b.willStop(), Spent: b.spent, HeldFor: b.heldFor, RoundTrips: b.roundTrips,
		Paused: b.paused, RateLimited: b.rateLimited, CallsOff: b.callsOff,
	}
	view.FellBack = b.fellBack(view.Binding)
	b.countScopeMisses(&view)
	if redact {
		view.ConditionError = capture.Result{Expr: b.spec.Condition, Status: capture.StatusError, Error: view.ConditionError}.Redact().Error
	}
	if b.hits == 0 {
		view.WhyNoHits = s.whyNoHits(b, view)
	}
	return view
}

// Times says how often something happened.
func Times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (s *Session) whyNoHits(b *breakpoint, view Breakpoint) string {
	switch {
	case b.owner.access() == Off:
		return "it is disarmed while agentAccess is off"
	case b.paused != "":
		return fmt.Sprintf("reached %s, then paused: %s", Times(view.Passes), b.paused)
	case view.ConditionErrors > 0:
		return fmt.Sprintf("reached %s; the condition failed %s: %s", Times(view.Passes), Times(view.ConditionErrors), view.ConditionError)
	case b.matches > 0:
		return fmt.Sprintf("reached %s; the hit condition %s has not held", Times(view.Passes), b.spec.HitCondition)
	case view.Passes == 1:
		return "reached once; the condition was false"
	case view.Passes > 0:
		return fmt.Sprintf("reached %d times; the condition was false each time", view.Passes)
	case view.Binding.State != target.Bound && !s.live() && len(b.bindings) > 0:
		return s.run.howItEnded() + " before it could bind: " + view.Binding.Reason
	case view.Binding.State != target.Bound:
		return view.Binding.Reason
	case s.live() && !s.run.started:
		return "the program has not been started"
	}
	why := "it is armed and has not been reached"
	if !s.live() {
		why = s.run.howItEnded() + " without reaching it"
	}
	if view.Binding.Reason != "" && !s.run.runtime.TwoEngines {
		why += "; " + view.Binding.Reason
	}
	return why
}
