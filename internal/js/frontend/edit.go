package frontend

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/frontend/proxy"
	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/target"
)

// edit puts the probes into a script or a page.
func (g *gateway) edit(code *proxy.Code) string {
	given := patch.Source{URL: code.URL.RequestURI(), Text: code.Text}
	if !code.IsPage {
		given.Map, given.MapError = loadMap(code)
	}
	g.arming.RLock()
	defer g.arming.RUnlock()
	g.mu.Lock()
	wanted, pinned := g.wantedFiles(), g.hazards.isPinned(code.URL.Path)
	g.mu.Unlock()
	project := g.files.projectOf(wanted)
	var result *patch.Result
	switch {
	case code.Unreadable != "":
		result = &patch.Result{}
	case code.IsPage:
		given.File, given.OnDisk = project.page(code.URL.Path, code.Text)
		given.Policy = strings.Join(code.Response.Values("Content-Security-Policy"), ",")
		result = g.patcher.Page(given)
	default:
		given.File, given.OnDisk = project.script(code.URL.Path, code.Text)
		if pinned {
			given.Refusal = fmt.Sprintf("%.200s is served unchanged, since its page pins it with an integrity attribute; remove that while you debug", code.URL.Path)
		} else {
			given.Text = reloadThroughProxy(code.Text, g.server)
		}
		result = g.patchScript(given, project)
	}
	g.tell(func() target.Batch {
		g.noteServed(code, result)
		return target.Batch{}
	})
	return result.Text
}

func loadMap(code *proxy.Code) (*sourcemap.Map, error) {
	reference := cmp.Or(code.Response.Get("SourceMap"), code.Response.Get("X-SourceMap"), sourcemap.Reference(code.Text))
	if reference == "" {
		return nil, nil
	}
	return sourcemap.Load(code.URL.String(), reference, func(address string) ([]byte, error) { return code.Fetch(address, sourcemap.MaxSize) })
}

// patchScript puts no probe into code that was compiled from another text than its file's, where a line means other code.
func (g *gateway) patchScript(given patch.Source, project *project) *patch.Result {
	var stale sync.Map // the patcher goes on calling FileOf, for the frames of stacks
	if sources := given.Map; sources != nil {
		given.FileOf = func(index int) string {
			file, current := project.source(sources, index)
			if !current {
				stale.Store(file, true)
				return ""
			}
			return file
		}
	}
	result := g.patcher.Script(given)
	g.mu.Lock()
	defer g.mu.Unlock()
	for file := range stale.Range {
		for id, p := range g.points {
			probed := slices.ContainsFunc(result.Outcomes, func(o patch.Outcome) bool { return o.Breakpoint == id && o.Script != "" })
			if !probed && patch.Holds(p.Place.File, file.(string)) {
				result.Outcomes = append(result.Outcomes, patch.Outcome{Breakpoint: id, Reason: fmt.Sprintf(
					"%.200s is served unchanged, since it was compiled from another text than %s has now; build again and reload, or check that url is this project's server",
					given.URL, filepath.Base(p.Place.File))})
			}
		}
	}
	return result
}

// webpackSocket is where webpack-dev-server tells its client the address of its WebSocket.
var webpackSocket = regexp.MustCompile(`(__resourceQuery = \\?"\?protocol=)wss?%3A&hostname=[^&"]*&port=(\d+)&`)

// reloadThroughProxy has webpack's client connect to the page's own host and port, which it spells 0.0.0.0 and 0.
// It would go straight to the dev server, which a phone cannot reach. Vite's does so by itself.
func reloadThroughProxy(script string, server *url.URL) string {
	if !strings.Contains(script, "__resourceQuery = ") {
		return script
	}
	return webpackSocket.ReplaceAllStringFunc(script, func(match string) string {
		if parts := webpackSocket.FindStringSubmatch(match); parts[2] == server.Port() {
			return parts[1] + "ws%3A&hostname=0.0.0.0&port=0&"
		}
		return match
	})
}

// The methods below need mu.

func (g *gateway) wantedFiles() (files []string) {
	for _, p := range g.points {
		if filepath.IsAbs(p.Place.File) {
			files = append(files, p.Place.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (g *gateway) noteServed(code *proxy.Code, result *patch.Result) {
	if code.Unreadable != "" {
		g.hazards.unreadable = fmt.Sprintf("%.200s was served unchanged, since %s", code.URL.Path, code.Unreadable)
	}
	g.hazards.serviceWorker = g.hazards.serviceWorker || code.Request.Get("Service-Worker") != ""
	if code.IsPage {
		g.hazards.notePage(code, result.Pinned)
		for _, p := range g.points {
			p.late = false
		}
	}
	query := code.URL.Query()
	query.Del("t") // the time of a hot update
	// Vite serves a file's styles, its text or its address as further scripts, which have none of its code.
	codeless := query.Get("type") == "style" || slices.ContainsFunc([]string{"raw", "url", "worker", "sharedworker"}, query.Has)
	for _, outcome := range result.Outcomes {
		if p := g.points[outcome.Breakpoint]; p != nil && (outcome.Script != "" || !codeless) {
			p.wasServed(code.URL.Path+"?"+query.Encode(), outcome)
		}
	}
}
