package frontend

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/internal/js/frontend/proxy"
	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	collectorPath = proxy.OwnPath + "collect"
	runtimePath   = proxy.OwnPath + "runtime.js"
	// flushWait is twice what a page lets a hit wait. Pages push, so there is nothing to ask.
	flushWait = 200 * time.Millisecond
)

// gateway is the one target of a run: the proxy, and all pages that come through it. Its only goroutines are the proxy's.
//
// Locks are taken in the order arming, telling, the session's, mu. The session calls Info under its own.
type gateway struct {
	server   *url.URL
	attach   launch.Attach
	run      string
	started  time.Time
	proxy    *proxy.Proxy
	patcher  *patch.Patcher
	limits   *limits
	observer target.Observer
	files    *files

	// arming keeps points and the patcher in step. It is held for reading while a script is patched.
	arming sync.RWMutex
	// telling keeps what the observer hears in order.
	telling sync.Mutex

	mu      sync.Mutex
	points  map[target.BreakpointID]*point
	pages   map[string]*page
	loads   int
	hazards hazards
	flushed time.Time
	offers  []string
	offered time.Time
	gone    bool
}

func (b *Backend) openGateway(server *url.URL, attach launch.Attach) (g *gateway, err error) {
	g = &gateway{
		server: server, attach: attach, run: rand.Text(), started: time.Now(), limits: newLimits(), files: &files{},
		points: map[target.BreakpointID]*point{}, pages: map[string]*page{},
	}
	g.patcher = patch.New(patch.Config{Run: g.run, Collector: collectorPath, Runtime: runtimePath, Name: g.files.name, Lines: readLines})
	own := http.NewServeMux()
	own.HandleFunc("POST "+collectorPath, g.collect)
	own.HandleFunc("GET "+runtimePath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, g.patcher.Runtime())
	})
	g.proxy, err = proxy.Start(proxy.Config{Server: server, Edit: g.edit, Own: own, Addresses: b.addresses, Log: b.log})
	return g, err
}

// Serve is part of target.Target. Nobody has the token before it.
func (g *gateway) Serve(observer target.Observer) {
	g.arming.Lock()
	defer g.arming.Unlock()
	g.observer, g.files.workspace = observer, observer.Workspace()
}

// Info is part of target.Target.
func (g *gateway) Info() target.Info {
	reach := &target.Reach{}
	reach.Local, reach.LAN = g.proxy.URLs()
	g.mu.Lock()
	defer g.mu.Unlock()
	reach.Loads, reach.Open, reach.Hint = g.loads, len(g.openPages()), g.hint()
	if reach.LAN == "" && g.attach.Scope != launch.ScopeLocal {
		if time.Since(g.offered) > time.Second { // listing the interfaces is slow on some systems
			g.offers, g.offered = g.proxy.Offers(), time.Now()
		}
		reach.Offers = g.offers
	}
	return target.Info{Name: proxy.Origin(g.server), Description: "web pages, through a proxy", Reach: reach}
}

// OpenLAN is part of target.Gateway.
func (g *gateway) OpenLAN(_ context.Context, address string) error {
	if g.attach.Scope == launch.ScopeLocal {
		return errors.New("this run has the reproductionScope local, which opens no LAN address; start another with lan")
	}
	return g.proxy.OpenLAN(cmp.Or(address, g.attach.LANAddress))
}

// Flush is part of target.Target. It gives the open pages time to send what they have.
func (g *gateway) Flush(ctx context.Context) error {
	g.mu.Lock()
	// One operation of the session flushes several times.
	idle := len(g.openPages()) == 0 || len(g.points) == 0 || time.Since(g.flushed) < flushWait/10
	g.mu.Unlock()
	if idle {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(flushWait):
	}
	g.telling.Lock() // a report may be half told
	defer g.telling.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.flushed = time.Now()
	return nil
}

// Detach is part of target.Target. The probes of open pages give up when the collector no longer answers.
func (g *gateway) Detach(ctx context.Context) {
	_ = g.Flush(ctx)
	g.proxy.Close()
	g.telling.Lock()
	defer g.telling.Unlock()
	g.mu.Lock()
	again := g.gone
	g.gone = true
	g.mu.Unlock()
	if g.observer != nil && !again {
		g.observer.ConnectionIs(target.Closed)
		g.observer.Gone()
	}
}

// IsProcess is part of target.Target.
func (*gateway) IsProcess(context.Context, int) bool { return false }

// Start is part of target.Target. Pages wait for nothing.
func (*gateway) Start(context.Context) error { return nil }

// KeepStopped is part of target.Target. Nothing is ever stopped.
func (*gateway) KeepStopped(context.Context) error { return nil }

// CancelStep is part of target.Target. Nothing ever steps.
func (*gateway) CancelStep(context.Context, target.ThreadID) error { return nil }

const insteadOfStops = "use a capture point or a trace, or attach to Chromium's debug port with the runtime node"

// Pause is part of target.Target.
func (*gateway) Pause(context.Context, target.ThreadID, bool) (target.Arrival, error) {
	return target.Arrival{}, webRuntime.Lacks("pausing", insteadOfStops)
}

// ThreadStates is part of target.Target.
func (*gateway) ThreadStates(context.Context, []target.ThreadID, int) ([]target.ThreadState, error) {
	return nil, webRuntime.Lacks("looking at what threads do", insteadOfStops)
}

// Reload is part of target.Target.
func (*gateway) Reload(context.Context, []string) ([]string, error) {
	return nil, webRuntime.Lacks("reloading classes", "the dev server's hot reload works, and so does a reload of the page")
}

// Classes is part of target.Target.
func (*gateway) Classes(context.Context, string) ([]target.Class, error) {
	return nil, webRuntime.Lacks("a list of classes", "set a capture point by file and line")
}

// SourcePaths is part of target.Target.
func (g *gateway) SourcePaths(_ context.Context, relative string) []string {
	if file := g.files.named(relative); file != "" {
		return []string{file}
	}
	return nil
}
