package frontend

import (
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// Limits on what a page says of a hit, beside its values.
const (
	maxName    = 300
	maxMessage = 2000
	maxLine    = 10_000_000
	maxDepth   = 100_000
)

// vetted holds entries to what their breakpoints asked for. The patcher has checked their ids and sites. It needs mu.
func (g *gateway) vetted(entries []target.Entry) []target.Entry {
	entries = slices.DeleteFunc(entries, func(e target.Entry) bool {
		p := g.points[e.Breakpoint]
		return p == nil || e.Hit != nil && (e.Hit.Step != nil) != (p.Place.EndLine != 0)
	})
	now := time.Now()
	for i := range entries {
		e := &entries[i]
		e.Failure, e.ScopeError = clip(e.Failure, maxMessage), clip(e.ScopeError, maxMessage)
		if e.Dropped > 0 {
			e.Dropped = min(e.Dropped, max(0, int(g.limits.drops.TokensAt(now))))
			g.limits.drops.AllowN(now, e.Dropped)
		}
		if e.Hit != nil {
			g.vetHit(e.Hit, g.points[e.Breakpoint])
		}
	}
	return entries
}

func (g *gateway) vetHit(hit *target.Recorded, p *point) {
	asked := p.Captures
	if hit.Step != nil {
		asked = slices.Concat(asked, []string{"$return", "$exception"})
	}
	hit.Captures = slices.DeleteFunc(hit.Captures, func(r capture.Result) bool { return !slices.Contains(asked, r.Expr) })
	hit.Captures = slices.Clone(hit.Captures[:min(len(hit.Captures), len(asked))]) // a copy lets go of the rest
	hit.Stack = slices.Clone(hit.Stack[:min(len(hit.Stack), p.Stack)])
	for i := range hit.Stack {
		g.vetLocation(&hit.Stack[i])
	}
	g.vetLocation(&hit.Location)
	if hit.Step != nil {
		hit.Step.Depth = min(max(hit.Step.Depth, 0), maxDepth)
	}
}

// vetLocation turns a source that is no served file into a name that cannot be taken for a path.
func (g *gateway) vetLocation(at *target.Location) {
	at.Class, at.Method = clip(at.Class, maxName), clip(at.Method, maxName)
	if at.Line > maxLine {
		at.Line = -1
	}
	if at.Source != "" && g.files.named(at.Source) == "" {
		at.Source = "web:" + strings.ReplaceAll(clip(at.Source, maxName), "..", "")
	}
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
