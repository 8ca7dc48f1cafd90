package bind

import (
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/target"
)

// Placement is one breakpoint request of a site. A probe can stand in for it.
type Placement struct {
	// Class is where the site was bound, which may have inherited Method.
	Class    *mirror.Class
	Method   *mirror.Method
	Index    int64
	Location target.Location
	Trigger  *Trigger
	Request  *events.Request
}

// Owner returns what Bind was given.
func (s *Site) Owner() any { return s.owner }

// Placements returns the site's breakpoint requests as they are now, in one class or with nil in all.
// drops grows whenever the site clears some, so that its owner need look for those only then.
func (s *Site) Placements(class *mirror.Class) (all []*Placement, drops int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
	case class == nil:
		for _, in := range s.classes {
			all = append(all, in.placements...)
		}
	case s.classes[class] != nil:
		all = s.classes[class].placements
	}
	return all, s.drops
}

// HasPlacements reports whether the site has a breakpoint request for a class.
func (s *Site) HasPlacements(class *mirror.Class) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.classes[class] != nil && len(s.classes[class].placements) > 0
}
