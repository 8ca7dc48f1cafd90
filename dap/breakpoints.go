package dap

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	filterCaught   = "caught"
	filterUncaught = "uncaught"
	anyException   = "java.lang.Throwable"
)

// declaration is one breakpoint of a request, or the reason why it could not be translated.
type declaration struct {
	spec session.BreakpointSpec
	err  error
}

func (c *connection) setBreakpoints(_ context.Context, member *session.Member, arguments dap.SetBreakpointsArguments) (any, error) {
	d := c.dialect.Load()
	path, pathErr := d.pathIn(arguments.Source.Path)
	if arguments.Source.Path == "" {
		pathErr = errors.New("the source has no path; save the file first")
	}
	if arguments.Breakpoints == nil {
		for _, line := range arguments.Lines {
			arguments.Breakpoints = append(arguments.Breakpoints, dap.SourceBreakpoint{Line: line})
		}
	}
	declared := make([]declaration, len(arguments.Breakpoints))
	for i, b := range arguments.Breakpoints {
		declared[i] = declaration{err: pathErr, spec: session.BreakpointSpec{
			Place:     target.Place{File: path, Line: d.lineIn(b.Line)},
			Condition: b.Condition, HitCondition: b.HitCondition, LogMessage: b.LogMessage,
		}}
		if b.LogMessage == "" {
			declared[i].spec.Stop = session.StopAlways
		}
	}
	return c.replace(member, "file "+path, declared), nil
}

func (c *connection) setFunctionBreakpoints(_ context.Context, member *session.Member, arguments dap.SetFunctionBreakpointsArguments) (any, error) {
	declared := make([]declaration, len(arguments.Breakpoints))
	for i, b := range arguments.Breakpoints {
		declared[i].spec = session.BreakpointSpec{Condition: b.Condition, HitCondition: b.HitCondition, Stop: session.StopAlways}
		declared[i].spec.Place, declared[i].err = parseFunction(b.Name)
	}
	return c.replace(member, "functions", declared), nil
}

func parseFunction(name string) (target.Place, error) {
	name = strings.TrimSpace(name)
	at := strings.LastIndexAny(name, ".#")
	if at < 1 || at == len(name)-1 || strings.ContainsAny(name, "()") {
		return target.Place{}, fmt.Errorf("%q does not name a method; write Class.method or Class#method, without parameters", name)
	}
	return target.Place{Class: name[:at], Method: name[at+1:]}, nil
}

func (c *connection) setExceptionBreakpoints(_ context.Context, member *session.Member, arguments dap.SetExceptionBreakpointsArguments) (any, error) {
	declared := make([]declaration, len(arguments.Filters))
	for i, filter := range arguments.Filters {
		place := target.Place{Exception: anyException, Caught: filter == filterCaught, Uncaught: filter == filterUncaught}
		declared[i].spec = session.BreakpointSpec{Place: place, Stop: session.StopAlways}
		if !place.Caught && !place.Uncaught {
			declared[i].err = fmt.Errorf("there is no exception filter %q; give %q or %q", filter, filterCaught, filterUncaught)
		}
	}
	return c.replace(member, "exceptions", declared), nil
}

// replace answers for each declaration in its place. One that is refused does not spoil the others.
func (c *connection) replace(member *session.Member, group string, declared []declaration) dap.SetBreakpointsResponseBody {
	var specs []session.BreakpointSpec
	for i := range declared {
		if c.current.Load().noDebug {
			declared[i].err = errors.New("the program runs without debugging")
		}
		if declared[i].err == nil {
			specs = append(specs, declared[i].spec)
		}
	}
	placed := member.ReplaceBreakpoints(group, specs)
	answers := make([]dap.Breakpoint, len(declared))
	kept := map[target.BreakpointID]*dap.Breakpoint{}
	for i, d := range declared {
		outcome := session.Placed{Err: d.err}
		if d.err == nil {
			outcome, placed = placed[0], placed[1:]
		}
		if outcome.Err != nil {
			answers[i] = dap.Breakpoint{Message: printable(outcome.Err.Error()), Line: c.dialect.Load().lineOut(d.spec.Place.Line)}
			continue
		}
		answers[i] = c.breakpointOut(member, outcome.Breakpoint)
		kept[outcome.ID] = &answers[i]
	}
	c.shown.replace(group, kept)
	return dap.SetBreakpointsResponseBody{Breakpoints: answers}
}

// breakpointOut leaves the id to shownBreakpoints.
func (c *connection) breakpointOut(member *session.Member, b session.Breakpoint) dap.Breakpoint {
	d := c.dialect.Load()
	out := dap.Breakpoint{Verified: b.Binding.State == target.Bound, Message: printable(b.Binding.Reason), Line: d.lineOut(b.Spec.Place.Line)}
	if out.Verified && len(b.Binding.Locations) > 0 && b.Spec.Place.Exception == "" {
		at := b.Binding.Locations[0]
		out.Line = d.lineOut(at.Line)
		if b.Spec.Place.File == "" {
			out.Source = d.sourceOut(member.SourcePath(at.Source))
		}
	}
	return out
}

// shownBreakpoints are those that the editor set itself and so has a mark for, as it was last told of them.
type shownBreakpoints struct {
	mu     sync.Mutex
	lastID int
	byID   map[target.BreakpointID]shownBreakpoint
}

type shownBreakpoint struct {
	dap.Breakpoint
	group string
}

// replace also fills in the ids. A breakpoint that stays keeps its own.
func (s *shownBreakpoints) replace(group string, kept map[target.BreakpointID]*dap.Breakpoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[target.BreakpointID]shownBreakpoint{}
	}
	for id, old := range s.byID {
		if old.group == group && kept[id] == nil {
			delete(s.byID, id)
		}
	}
	for id, b := range kept {
		if b.Id = s.byID[id].Id; b.Id == 0 {
			s.lastID++
			b.Id = s.lastID
		}
		s.byID[id] = shownBreakpoint{*b, group}
	}
}

// number returns the editor's id for a breakpoint, or zero if it has no mark for it.
func (s *shownBreakpoints) number(id target.BreakpointID) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id].Id
}

// change fills in the id, and reports whether the editor's mark is out of date.
func (s *shownBreakpoints) change(id target.BreakpointID, b *dap.Breakpoint) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, shown := s.byID[id]
	if !shown || old.Verified == b.Verified && old.Message == b.Message && old.Line == b.Line {
		return false
	}
	b.Id = old.Id
	s.byID[id] = shownBreakpoint{*b, old.group}
	return true
}

// remove returns the mark that the editor still has, if any.
func (s *shownBreakpoints) remove(id target.BreakpointID) (dap.Breakpoint, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, shown := s.byID[id]
	delete(s.byID, id)
	return old.Breakpoint, shown
}
