package frontend

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/printable"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// maxPages are remembered, and maxLoads are taken in a run, since the session keeps a name for each thread.
	maxPages = 500
	maxLoads = 20_000
	// A browser lets a page that is out of view run a timer once a minute.
	silenceInView = 3 * patch.Heartbeat
	silenceHidden = 90 * time.Second
)

// page is one load of a page, or one worker. It is a thread to the session.
type page struct {
	thread    target.Thread
	cursor    patch.Cursor
	seen      time.Time
	openUntil time.Time
	// lag is the least that a hit's time has been behind its arrival: how far its device's clock is from ours, and the way here.
	lag      time.Duration
	measured bool
	lastHit  time.Time
}

// pageOf notes a heartbeat. It returns nil when the run has had too many pages. It needs mu.
func (g *gateway) pageOf(report *patch.Report, userAgent string) *page {
	p := g.pages[report.Page]
	if p == nil {
		if g.loads == maxLoads {
			return nil
		}
		if len(g.pages) == maxPages {
			delete(g.pages, slices.MinFunc(slices.Collect(maps.Keys(g.pages)), func(a, b string) int { return g.pages[a].seen.Compare(g.pages[b].seen) }))
		}
		kind := "page"
		if report.Worker {
			kind = "worker"
		}
		path, _ := url.PathUnescape(report.Path)
		path = strings.ToValidUTF8(cmp.Or(path, report.Path), "\uFFFD")
		name := fmt.Sprintf("%s %d %s (%s)", kind, g.loads+1, printable.Line(clip(path, 60)), browserOf(userAgent))
		p = &page{thread: target.Thread{ID: target.ThreadID(1 + g.loads*patch.MaxTasks), Name: name}}
		g.pages[report.Page] = p
		g.loads++
	}
	switch p.seen = time.Now(); {
	case report.Closing:
		p.openUntil = p.seen
	case report.Hidden:
		p.openUntil = p.seen.Add(silenceHidden)
	default:
		p.openUntil = p.seen.Add(silenceInView)
	}
	return p
}

// setClock puts the times of hits on this machine's clock, in order and within the run.
func (p *page) setClock(entries []target.Entry, started, now time.Time, sameMachine bool) {
	for _, e := range entries {
		if e.Hit != nil && !sameMachine && (!p.measured || now.Sub(e.Hit.Time) < p.lag) {
			p.lag, p.measured = now.Sub(e.Hit.Time), true
		}
	}
	for _, e := range entries {
		if e.Hit != nil {
			earliest := slices.MaxFunc([]time.Time{e.Hit.Time.Add(p.lag), p.lastHit, started}, time.Time.Compare)
			p.lastHit = slices.MinFunc([]time.Time{earliest, now}, time.Time.Compare).Round(0)
			e.Hit.Time = p.lastHit
		}
	}
}

// openPages needs mu.
func (g *gateway) openPages() (open []target.Thread) {
	now := time.Now()
	for _, p := range g.pages {
		if p.openUntil.After(now) {
			open = append(open, p.thread)
		}
	}
	return open
}

// Threads is part of target.Target.
func (g *gateway) Threads(context.Context) ([]target.Thread, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.SortedFunc(slices.Values(g.openPages()), func(a, b target.Thread) int { return cmp.Compare(a.ID, b.ID) }), nil
}

// browserOf goes through the names in an order, since each browser also claims to be those after it.
func browserOf(userAgent string) string {
	first := func(names ...[2]string) string {
		for _, name := range names {
			if strings.Contains(userAgent, name[0]) {
				return name[1]
			}
		}
		return ""
	}
	browser := first([][2]string{
		{"Edg", "Edge"}, {"Firefox", "Firefox"}, {"FxiOS", "Firefox"}, {"SamsungBrowser", "Samsung Internet"},
		{"Chrome", "Chrome"}, {"CriOS", "Chrome"}, {"Safari", "Safari"}, {"", "a browser"},
	}...)
	return browser + first([][2]string{{"iPhone", " on iPhone"}, {"iPad", " on iPad"}, {"Android", " on Android"}}...)
}
