package frontend

import (
	"errors"
	"io"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	reportTimeout = 30 * time.Second
	// reportsAtOnce bounds the memory of those that are being read.
	reportsAtOnce    = 32
	reportsPerSecond = 200
	bytesPerSecond   = 8 << 20
	// dropsPerSecond is more than a page can pass a probe. The session may count them one by one.
	dropsPerSecond = 20_000_000
)

// limits are on all of a run's pages together. A page that is turned away keeps its records and comes again.
type limits struct {
	reading               chan struct{}
	reports, bytes, drops *rate.Limiter
}

func newLimits() *limits {
	return &limits{
		reading: make(chan struct{}, reportsAtOnce), reports: rate.NewLimiter(reportsPerSecond, 2*reportsPerSecond),
		bytes: rate.NewLimiter(bytesPerSecond, 2*bytesPerSecond), drops: rate.NewLimiter(dropsPerSecond, 5*dropsPerSecond),
	}
}

// collect takes one report of a page.
func (g *gateway) collect(w http.ResponseWriter, r *http.Request) {
	busy := func() { http.Error(w, "too many reports; send it again later", http.StatusTooManyRequests) }
	select {
	case g.limits.reading <- struct{}{}:
		defer func() { <-g.limits.reading }()
	default:
		busy()
		return
	}
	if !g.limits.reports.Allow() {
		busy()
		return
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(reportTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, patch.MaxReport))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the report is too large", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || !g.limits.bytes.AllowN(time.Now(), len(body)) {
		busy()
		return
	}
	report, err := patch.Decode(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if report.Run == g.run && !g.take(report, r) {
		http.Error(w, "this run takes no more pages", http.StatusGone)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(g.patcher.Answer(report))
}

func (g *gateway) take(report *patch.Report, r *http.Request) (taken bool) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	g.tell(func() target.Batch {
		from := g.pageOf(report, r.UserAgent())
		if taken = from != nil; !taken {
			return target.Batch{}
		}
		for _, p := range g.points {
			p.wasLoaded(report)
		}
		batch := g.patcher.Take(report, &from.cursor, from.thread)
		batch.Entries = g.vetted(batch.Entries)
		from.setClock(batch.Entries, g.started, time.Now(), peer.Addr().IsLoopback())
		return batch
	})
	return taken
}
