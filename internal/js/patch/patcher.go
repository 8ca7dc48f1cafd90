// Package patch writes probes into the scripts and pages that a browser is served, and reads what they report. It does
// no I/O. The folder page has the browser's half, which builds on the runtime of package probe.
//
// Text is only ever inserted, and never a line break before code, so a script's lines keep their numbers.
package patch

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/target"
)

// Config is what stays the same in a run.
type Config struct {
	// Run tells this run's pages from those that an earlier one left open. It is no secret.
	Run string
	// Collector is the path that pages post to, and Runtime the one that serves Patcher.Runtime.
	Collector, Runtime string
	// Name gives the Location.Source of a file.
	Name func(file string) string
	// Lines, if set, reads a file whose text a Source does not bring, or not in UTF-8.
	Lines func(file string) []string
}

// Source is a script or a page as its server sent it.
type Source struct {
	// URL is the path and the query that the browser asked for.
	URL  string
	Text string
	// File is its own file, and OnDisk that file's text. Either may be empty.
	File, OnDisk string
	Map          *sourcemap.Map
	// MapError is why a map that it names could not be read.
	MapError error
	// FileOf gives the file of one of the Map's sources, or "".
	FileOf func(source int) string
	// Policy is a page's Content-Security-Policy.
	Policy string
	// Refusal, if set, is why it must be served as it is.
	Refusal string
}

// Result is what to serve.
type Result struct {
	Text    string
	Changed bool
	// Outcomes has one for each breakpoint whose file the source holds.
	Outcomes []Outcome
	// Pinned are the addresses, as a page writes them, of scripts that its integrity attributes forbid to change.
	Pinned []string
}

// Outcome is what became of a breakpoint in one script.
type Outcome struct {
	Breakpoint target.BreakpointID
	// Script is the id in Report.Loaded once a page runs it. It is empty, as are Locations, if no probe went in.
	Script    string
	Locations []target.Location
	// Reason says why not, or what to know about where it is.
	Reason string
}

// Patcher holds a run's breakpoints and what has been served for them. It is safe for concurrent use.
type Patcher struct {
	config Config
	// global names the runtime in a page.
	global string

	mu      sync.Mutex
	version int
	points  map[target.BreakpointID]*point
	// sites are numbered from 1, in blocks that blocks finds again when the same script is patched in the same way.
	sites    map[int]site
	blocks   map[string]int
	lastSite int
	history  history
}

// point is a breakpoint at one version of the settings. It does not change.
type point struct {
	target.Breakpoint
	// key names it in pages. A new one is made when its probes would differ, so that the old ones go quiet.
	key     string
	version int
	reading target.Reading
	inline  *probe.Inline
}

type site struct {
	key      string
	location target.Location
}

// New makes a Patcher without breakpoints.
func New(config Config) *Patcher {
	return &Patcher{
		config: config, global: "__tandemPage_" + digest(config.Run),
		points: map[target.BreakpointID]*point{}, sites: map[int]site{}, blocks: map[string]int{},
	}
}

// Set adds or changes a breakpoint on a line, a range or uncaught exceptions.
func (p *Patcher) Set(b target.Breakpoint, how target.Reading) error {
	inline, err := probe.CompileInline(b)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version++
	key := fmt.Sprintf("%s/%d", b.ID, p.version)
	if old := p.points[b.ID]; old != nil && old.Place == b.Place && old.Condition == b.Condition && slices.Equal(old.Captures, b.Captures) {
		key = old.key
	} else {
		p.forget(b.ID)
	}
	p.points[b.ID] = &point{b, key, p.version, how, inline}
	return nil
}

// Remove forgets a breakpoint. Open pages learn of it with their next report.
func (p *Patcher) Remove(id target.BreakpointID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version++
	p.forget(id)
}

func (p *Patcher) forget(id target.BreakpointID) {
	if old := p.points[id]; old != nil {
		delete(p.points, id)
		maps.DeleteFunc(p.sites, func(_ int, s site) bool { return s.key == old.key })
	}
}

// current returns the breakpoints, and the version at which they are so.
func (p *Patcher) current() ([]*point, int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.SortedFunc(maps.Values(p.points), func(a, b *point) int { return cmp.Compare(a.key, b.key) }), p.version
}

// number gives a script's sites their numbers, and returns the first.
func (p *Patcher) number(script string, sites []site) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.blocks[script] == 0 {
		p.blocks[script] = p.lastSite + 1
		p.lastSite += len(sites)
	}
	for i, s := range sites {
		p.sites[p.blocks[script]+i] = s
	}
	return p.blocks[script]
}

// Holds reports whether a Place.File, which may be the end of a path, names a file.
func Holds(file, candidate string) bool {
	return candidate != "" && (candidate == file || !filepath.IsAbs(file) && strings.HasSuffix(filepath.ToSlash(candidate), "/"+filepath.ToSlash(file)))
}
