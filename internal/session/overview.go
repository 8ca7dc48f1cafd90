package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/tandem-debug/tandem/internal/target"
)

// Overview describes a session to someone outside it. It holds no value of the program.
type Overview struct {
	Summary
	Run         int
	StartedBy   *Who // of the latest run; it may have left since
	Access      Access
	Breakpoints []Breakpoint
	Stops       []Stop
	Reach       *target.Reach
}

// Overviews describes the sessions of a workspace, or all of them if that is empty. It asks no target anything.
func (r *Registry) Overviews(workspace string) []Overview {
	var all []Overview
	for _, s := range r.inWorkspace(workspace) {
		all = append(all, s.overview())
	}
	return all
}

// Refresh asks the targets of those sessions for their latest hits, and anew why breakpoints are not bound.
func (r *Registry) Refresh(ctx context.Context, workspace string) {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	for _, s := range r.inWorkspace(workspace) {
		s.mu.Lock()
		s.flush(ctx)
		s.explainPending(ctx)
		s.mu.Unlock()
	}
}

// Revision is cheap, and changes when the Overviews do in more than their counts.
func (r *Registry) Revision(workspace string) string {
	var revision []byte
	for _, s := range r.inWorkspace(workspace) {
		s.mu.Lock()
		revision = fmt.Appendln(revision, s.summary(), s.run.number, s.events.end())
		s.mu.Unlock()
	}
	return string(revision)
}

func (r *Registry) inWorkspace(workspace string) []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.where(func(s *Session) bool { return workspace == "" || s.workspace == workspace })
}

func (s *Session) overview() Overview {
	s.mu.Lock()
	defer s.mu.Unlock()
	overview := Overview{Summary: s.summary(), Run: s.run.number, Access: s.access}
	_, overview.Reach = s.gateway()
	if creator := s.run.creator; creator != nil {
		overview.StartedBy = new(creator.Who())
	}
	for _, b := range s.breakpoints {
		if !b.announced {
			continue
		}
		view := b.view(false)
		// A condition's error can quote the program's text.
		view.ConditionError = ""
		if view.Hits == 0 {
			view.WhyNoHits = strings.TrimSuffix(s.whyNoHits(b, view), ": ")
		}
		overview.Breakpoints = append(overview.Breakpoints, view)
	}
	for _, st := range s.stops {
		view := st.view(nil)
		view.Hits = nil
		overview.Stops = append(overview.Stops, view)
	}
	return overview
}
