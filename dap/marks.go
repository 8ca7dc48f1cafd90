package dap

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/target"
)

// mark is one breakpoint as the editor knows it. It stands for one or more of the session's.
type mark struct {
	number      int
	group, note string
	parts       []markPart
}

type markPart struct {
	id    target.BreakpointID
	state dap.Breakpoint
}

// view is verified once every part is.
func (m *mark) view() dap.Breakpoint {
	view := m.parts[0].state
	var messages []string
	for _, part := range m.parts {
		view.Verified = view.Verified && part.state.Verified
		messages = append(messages, part.state.Message)
	}
	messages = slices.DeleteFunc(append(messages, m.note), func(message string) bool { return message == "" })
	view.Id, view.Message = m.number, strings.Join(messages, "; ")
	return view
}

func (m *mark) index(id target.BreakpointID) int {
	return slices.IndexFunc(m.parts, func(part markPart) bool { return part.id == id })
}

// shownBreakpoints are those that the editor set itself and so has a mark for, as it was last told of them.
type shownBreakpoints struct {
	mu         sync.Mutex
	lastNumber int
	byID       map[target.BreakpointID]*mark
}

// replace numbers the marks and returns their views. One that stays keeps its number; one without parts gets none.
func (s *shownBreakpoints) replace(group string, marks []*mark) []dap.Breakpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[target.BreakpointID]*mark{}
	}
	views := make([]dap.Breakpoint, len(marks))
	for i, m := range marks {
		if len(m.parts) == 0 {
			continue
		}
		if old := s.byID[m.parts[0].id]; old != nil && old.index(m.parts[0].id) == 0 {
			m.number = old.number
		} else {
			s.lastNumber++
			m.number = s.lastNumber
		}
		views[i] = m.view()
	}
	maps.DeleteFunc(s.byID, func(_ target.BreakpointID, old *mark) bool { return old.group == group })
	for _, m := range marks {
		for _, part := range m.parts {
			s.byID[part.id] = m
		}
	}
	return views
}

// find returns the editor's id for a breakpoint and its group, or zero if it has no mark for it.
func (s *shownBreakpoints) find(id target.BreakpointID) (number int, group string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.byID[id]; m != nil {
		return m.number, m.group
	}
	return 0, ""
}

// change returns the mark's new view, and whether the editor's is out of date.
func (s *shownBreakpoints) change(id target.BreakpointID, state dap.Breakpoint) (dap.Breakpoint, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.byID[id]
	if m == nil {
		return dap.Breakpoint{}, false
	}
	old := m.view()
	m.parts[m.index(id)].state = state
	view := m.view()
	return view, old.Verified != view.Verified || old.Message != view.Message || old.Line != view.Line
}

// remove returns the mark that the editor still has, if this was its last part.
func (s *shownBreakpoints) remove(id target.BreakpointID) (dap.Breakpoint, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.byID[id]
	if m == nil {
		return dap.Breakpoint{}, false
	}
	view, at := m.view(), m.index(id)
	m.parts = slices.Delete(m.parts, at, at+1)
	delete(s.byID, id)
	return view, len(m.parts) == 0
}
