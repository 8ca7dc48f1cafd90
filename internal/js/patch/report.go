package patch

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// MaxReport is the most bytes that a page posts at once.
	MaxReport = 1<<20 + 1<<16
	// Heartbeat is how often an idle page in view reports.
	Heartbeat = 2 * time.Second
	// MaxTasks bounds the threads of one page. Traced calls that overlap in time each have their own.
	MaxTasks = 1000

	maxLoaded = 500
)

// Report is one message from a page or a worker.
type Report struct {
	// Run is the Config.Run of its scripts, and Page a random id of this load.
	Run, Page string
	Path      string
	Worker    bool
	// Closing says that the page is going away, and Hidden that its timers may be slowed to one a minute.
	Closing, Hidden bool
	// Loaded has the Outcome.Script of each patched script that has begun to run.
	Loaded []string

	version int
	batches []batch
}

type batch struct {
	// Sent grows from each batch of a page to the next.
	Sent    int64
	Entries []record.Entry
}

var pageID = regexp.MustCompile(`^\w{1,32}$`)

// Decode reads a report.
func Decode(body []byte) (*Report, error) {
	if len(body) > MaxReport {
		return nil, fmt.Errorf("the report has %d bytes, and the limit is %d", len(body), MaxReport)
	}
	var message struct {
		Report
		Version int
		Batches []batch
	}
	if err := record.Decode(body, &message); err != nil {
		return nil, err
	}
	const longestPath = 1000
	if !pageID.MatchString(message.Page) || len(message.Path) > longestPath || len(message.Loaded) > maxLoaded {
		return nil, errors.New("the report is not one that a probe would send")
	}
	message.version, message.batches = message.Version, message.Batches
	return &message.Report, nil
}

// Cursor is how far the reports of one page have been taken.
type Cursor struct{ sent int64 }

// Take returns what a report has that the page has not delivered before. Its hits are on the thread, or on one of the MaxTasks from its ID on.
func (p *Patcher) Take(r *Report, c *Cursor, thread target.Thread) target.Batch {
	k := p.knownTo(r.Loaded)
	points, _ := p.current()
	ids := map[string]target.BreakpointID{}
	for _, b := range points {
		k.points[b.ID], ids[b.key] = b, b.ID
	}
	var entries []record.Entry
	for _, b := range r.batches {
		if b.Sent <= c.sent {
			continue
		}
		c.sent = b.Sent
		for _, e := range b.Entries {
			key := string(e.Breakpoint)
			if e.Breakpoint = ids[key]; e.Breakpoint != "" && (e.Hit == nil || k.points[e.Breakpoint].Place.Exception != "" || p.site(e.Hit.At.Site).key == key) {
				entries = append(entries, e)
			}
		}
	}
	taken := record.Batch(entries, k)
	for _, e := range taken.Entries {
		if e.Hit == nil {
			continue
		}
		task := min(e.Hit.Thread.ID, MaxTasks)
		if e.Hit.Thread = thread; task > 1 {
			e.Hit.Thread = target.Thread{ID: thread.ID + task - 1, Name: fmt.Sprintf("%s, task %d", thread.Name, task)}
		}
		// The engine knows a probe's frame by the place of the inserted call, and by the generated code's names.
		if len(e.Hit.Stack) > 0 {
			e.Hit.Stack[0] = e.Hit.Location
		}
	}
	return taken
}

// Answer returns the reply to a report that has been taken, or that is of another run.
func (p *Patcher) Answer(r *Report) []byte {
	answer := members{"acknowledged": 0, "stop": r.Run != p.config.Run, "settings": nil}
	if len(r.batches) > 0 {
		answer["acknowledged"] = r.batches[len(r.batches)-1].Sent
	}
	if points, version := p.current(); r.Run == p.config.Run && r.version != version {
		answer["settings"] = settingsOf(points, version)
	}
	return []byte(literal(answer))
}

func (p *Patcher) site(number int) site {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sites[number]
}

// known is the record.Context of a report.
type known struct {
	*Patcher
	points map[target.BreakpointID]*point
	loaded []string
	// scripts keeps what history has found, by address.
	scripts map[string]*served
}

func (p *Patcher) knownTo(loaded []string) known {
	return known{p, map[target.BreakpointID]*point{}, loaded, map[string]*served{}}
}

func (k known) Captures(id target.BreakpointID) ([]string, bool) { return k.points[id].Captures, true }

func (k known) Locate(frame record.Frame) target.Location {
	if frame.Site != 0 {
		return k.site(frame.Site).location
	}
	address, err := url.Parse(string(frame.File))
	if err != nil || address.Path == "" || frame.Line < 1 {
		return target.Location{Class: cmp.Or(string(frame.Class), "<browser>"), Method: cmp.Or(string(frame.Function), "<unknown>"), Line: -1}
	}
	s, asked := k.scripts[address.RequestURI()]
	if !asked {
		s = k.history.find(address.RequestURI(), k.loaded)
		k.scripts[address.RequestURI()] = s
	}
	if s != nil {
		return s.locateFrame(frame)
	}
	// The query is left out, since a page's own may have the run's token.
	return target.Location{
		Class: cmp.Or(string(frame.Class), moduleName(address.Path)), Method: cmp.Or(string(frame.Function), "<anonymous>"),
		Line: frame.Line, Source: address.Host + address.Path,
	}
}
