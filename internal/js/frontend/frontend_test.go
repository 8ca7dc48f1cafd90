package frontend

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/patch"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

// scene is a gateway with the test as its session and as its page, which can say what no probe would.
// internal/e2e/web has real browsers.
type scene struct {
	target.Observer
	*testing.T
	gateway   *gateway
	workspace string
	base      string
	client    *http.Client

	mu       sync.Mutex
	bindings map[target.BreakpointID]target.Binding
	entries  []target.Entry
}

func (s *scene) Workspace() string                                { return s.workspace }
func (*scene) Reading(target.BreakpointID) (target.Reading, bool) { return target.Reading{}, true }
func (*scene) ConnectionIs(target.Connection)                     {}
func (*scene) Gone()                                              {}

func (s *scene) Rebound(id target.BreakpointID, binding target.Binding) {
	s.gateway.Info() // as the session may, from under its lock
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bindings[id] = binding
}

func (s *scene) Drained(batch target.Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = append(s.entries, batch.Entries...)
}

func (s *scene) taken() []target.Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := s.entries
	s.entries = nil
	return entries
}

// newScene has files in the folder web of a workspace, and a server that gives them or else what served has.
func newScene(t *testing.T, files, served map[string]string) *scene {
	s := &scene{T: t, workspace: t.TempDir(), bindings: map[target.BreakpointID]target.Binding{}}
	all := map[string]string{"package.json": "{}"}
	maps.Copy(all, files)
	if err := os.Mkdir(filepath.Join(s.workspace, "web"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range all {
		if err := os.WriteFile(filepath.Join(s.workspace, "web", name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	maps.Copy(all, served)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".ts") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		if policy := r.URL.Query().Get("policy"); policy != "" {
			w.Header().Set("Content-Security-Policy", policy)
		}
		http.ServeContent(w, r, r.URL.Path, time.Time{}, strings.NewReader(all[r.URL.Path[1:]]))
	}))
	t.Cleanup(server.Close)
	backend := &Backend{logrus.New(), func() []netip.Addr { return nil }}
	attached, err := backend.Attach(t.Context(), "", launch.Attach{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	s.gateway = attached.(*gateway)
	s.gateway.Serve(s)
	t.Cleanup(func() { s.gateway.Detach(t.Context()) })
	jar, _ := cookiejar.New(nil)
	s.client = &http.Client{Jar: jar, Transport: &http.Transport{}}
	base, query, _ := strings.Cut(attached.Info().Reach.Local, "/?")
	s.base = base
	s.ask(http.MethodGet, "/?"+query, "")
	return s
}

func (s *scene) ask(method, path, body string) (int, string) {
	s.Helper()
	request, _ := http.NewRequest(method, s.base+path, strings.NewReader(body))
	if strings.Contains(path, ".html") {
		request.Header.Set("Sec-Fetch-Dest", "document")
	}
	response, err := s.client.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s *scene) get(path string) string {
	s.Helper()
	_, text := s.ask(http.MethodGet, path, "")
	return text
}

func (s *scene) report(members string) int {
	s.Helper()
	status, _ := s.ask(http.MethodPost, collectorPath, fmt.Sprintf(`{"run":%q,"page":"p1","path":"/cart\u001b[2J"%s}`, s.gateway.run, members))
	return status
}

func (s *scene) arm(b target.Breakpoint) {
	s.Helper()
	b.Place.File = filepath.Join(s.workspace, "web", b.Place.File)
	binding, err := s.gateway.Arm(s.Context(), b)
	if err != nil {
		s.Fatal(err)
	}
	s.Rebound(b.ID, binding)
}

func (s *scene) expect(id target.BreakpointID, state target.BindState, reason string) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := s.bindings[id]; got.State != state || !strings.Contains(got.Reason, reason) {
		s.Errorf("%s is %+v, want state %d and %q", id, got, state, reason)
	}
}

func line(id target.BreakpointID, file string, number int) target.Breakpoint {
	return target.Breakpoint{ID: id, Place: target.Place{File: file, Line: number}, Captures: []string{"sum"}, Stack: 2}
}

const cart = "function add(sum) {\n  sum += 1;\n  return sum;\n}\n"

// load gets a script, and reports that it has run. It returns the name that the page has for the point in it.
func (s *scene) load(path string) (key string) {
	s.Helper()
	text := s.get(path)
	s.report(fmt.Sprintf(`,"loaded":[%q]`, regexp.MustCompile(`function __tandem_(\w+)\(`).FindStringSubmatch(text)[1]))
	return regexp.MustCompile(`bp-\d+/\d+`).FindString(text)
}

func TestBindings(t *testing.T) {
	compiled := func(from string) string {
		sources, _ := json.Marshal(map[string]any{"version": 3, "sources": []string{"tax.ts"}, "sourcesContent": []string{from}, "mappings": "AACA"})
		return "let sum = 1;\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString(sources)
	}
	const tax = "type Cents = number;\nlet sum: Cents = 1;\n"
	s := newScene(t, map[string]string{"cart.js": cart, "pinned.js": cart, "tax.ts": tax, "template.html": "<p>{{name}}</p>\n<script>\nlet sum = 1;\n</script>"},
		map[string]string{
			"static/cart.js": cart, "old.js": compiled("// older\n" + tax), "new.js": compiled(tax), "tax.ts": "export default 'text';",
			"home.html": "<script src=pinned.js integrity=sha256-x></script>\n\n\n<script>\nlet sum = 1;\n</script>",
		})
	s.arm(line("bp-1", "cart.js", 2))
	s.arm(line("bp-2", "pinned.js", 2))
	s.arm(line("bp-3", "tax.ts", 2))
	s.arm(line("bp-4", "template.html", 3))
	s.expect("bp-1", target.Pending, "no page has come")
	s.load("/home.html")
	s.expect("bp-4", target.Bound, "")
	s.expect("bp-1", target.Pending, "no script that a page has loaded holds cart.js")
	s.get("/static/cart.js")
	s.expect("bp-1", target.Pending, "no page has reported running it")
	s.load("/static/cart.js")
	s.expect("bp-1", target.Bound, "")
	if s.get("/pinned.js") != cart || strings.Contains(s.get("/old.js"), "__tandem") {
		t.Error("a pinned script or a stale one was patched")
	}
	s.expect("bp-2", target.Unbindable, "integrity")
	s.expect("bp-3", target.Unbindable, "another text than tax.ts")
	s.load("/new.js")
	s.expect("bp-3", target.Bound, "")
	s.get("/tax.ts?raw")
	if got := s.bindings["bp-3"]; got.State != target.Bound || got.Reason != "" {
		t.Errorf("after its file was served as text: %+v", got)
	}
	s.get("/old.js")
	s.expect("bp-3", target.Bound, "another text than tax.ts")

	s.arm(line("bp-5", "cart.js", 3))
	s.expect("bp-5", target.Pending, "reload the page")
	stopping := line("bp-5", "cart.js", 3)
	stopping.Stops = true
	s.arm(stopping)
	s.expect("bp-5", target.Unbindable, "stopping is not available in web pages")
	if err := s.gateway.Disarm(t.Context(), "bp-1"); err != nil || s.get("/cart.js") != cart {
		t.Errorf("a script has probes without a point: %v", err)
	}
	if _, err := s.gateway.Arm(t.Context(), target.Breakpoint{Place: target.Place{Exception: "*", Caught: true}}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("caught exceptions: %v", err)
	}
	s.report(`,"closing":true`)
	if reach := s.gateway.Info().Reach; reach.Loads != 1 || reach.Open != 0 {
		t.Errorf("after the page has closed: %+v", reach)
	}
}

func TestSaysWhichPageLacksAPoint(t *testing.T) {
	s := newScene(t, map[string]string{"cart.js": cart}, nil)
	s.report("")
	s.report(`,"page":"tab","path":"/caf%C3%A9"`)
	s.arm(line("bp-1", "cart.js", 2))
	s.load("/cart.js")
	s.expect("bp-1", target.Bound, "page 2 /café (a browser) was loaded before")
	s.report(`,"page":"tab","closing":true`)
	if got := s.bindings["bp-1"]; got.Reason != "" {
		t.Errorf("after that page has closed: %+v", got)
	}
}

func TestReportsAreData(t *testing.T) {
	s := newScene(t, map[string]string{"cart.js": cart, "private.js": cart}, nil)
	s.arm(line("bp-1", "cart.js", 2))
	key := s.load("/cart.js")
	batch := `,"batches":[{"sent":1,"entries":[{"bp":"bp-9/1","dropped":1},{"bp":KEY,"hit":{"at":{"site":77}}},{"bp":KEY,"hit":{"at":{"file":"web/private.js","line":1}}},
		{"bp":KEY,"hit":{"at":{"site":1},"phase":"line"}},
		{"bp":KEY,"false":-5,"dropped":999999999999,"hit":{"time":1e15,"at":{"site":1,"line":9},"captures":[{"v":{"k":"p","v":"7"}},{"q":"more"}],
		"stack":[{},{"file":"web/private.js","line":1},{},{}]}},{"bp":KEY,"dropped":999999999999}]}]`
	for range 2 {
		s.report(strings.ReplaceAll(batch, "KEY", `"`+key+`"`))
	}
	entries := s.taken()
	if len(entries) != 2 || entries[0].False != 0 || entries[0].Dropped+entries[1].Dropped > 5*dropsPerSecond {
		t.Fatalf("entries: %+v", entries)
	}
	hit := entries[0].Hit
	if hit.Location.Source != "web/cart.js" || hit.Location.Line != 2 || hit.Time.After(time.Now()) || strings.Contains(hit.Thread.Name, "\x1b") ||
		len(hit.Captures) != 1 || hit.Captures[0].Value.Text != "7" || len(hit.Stack) != 2 || hit.Stack[1].Source != "web:web/private.js" {
		t.Errorf("hit: %+v", hit)
	}
	if s.gateway.SourcePaths(t.Context(), "web/private.js") != nil || len(s.gateway.SourcePaths(t.Context(), "web/cart.js")) != 1 {
		t.Error("exactly the files that were served should be found")
	}

	for members, want := range map[string]int{
		`,"page":"../x"`: http.StatusBadRequest, `,{`: http.StatusBadRequest, `,"run":"earlier","page":"p2"`: http.StatusOK,
		strings.Repeat(" ", patch.MaxReport): http.StatusRequestEntityTooLarge,
	} {
		if got := s.report(members); got != want {
			t.Errorf("%.30q: status %d, want %d", members, got, want)
		}
	}
	s.gateway.limits.reports.SetBurst(0)
	if got, loads := s.report(`,"page":"p3"`), s.gateway.Info().Reach.Loads; got != http.StatusTooManyRequests || loads != 1 {
		t.Errorf("over the rate: status %d, and %d pages", got, loads)
	}
}

func TestTraceKeepsItsResult(t *testing.T) {
	hit := &target.Recorded{Snapshot: target.Snapshot{Step: &target.TraceStep{}, Captures: []capture.Result{{Expr: "other"}, {Expr: "$return"}}}}
	(&gateway{}).vetHit(hit, &point{})
	if len(hit.Captures) != 1 || hit.Captures[0].Expr != "$return" {
		t.Errorf("captures: %+v", hit.Captures)
	}
}

func TestPhoneClock(t *testing.T) {
	now := time.Now().Round(0)
	entries := []target.Entry{{Hit: &target.Recorded{Time: now.Add(time.Hour)}}, {Hit: &target.Recorded{Time: now.Add(time.Hour + time.Second)}}}
	new(page).setClock(entries, now.Add(-time.Minute), now, false)
	if !entries[0].Hit.Time.Equal(now.Add(-time.Second)) || !entries[1].Hit.Time.Equal(now) {
		t.Errorf("at %v, the hits are at %v and %v", now, entries[0].Hit.Time, entries[1].Hit.Time)
	}
}

func TestHints(t *testing.T) {
	s := newScene(t, map[string]string{"cart.js": cart, "a.html": "<p>", "b.html": `<meta http-equiv="Content-Security-Policy" content="connect-src 'none'">`}, nil)
	for _, step := range [][2]string{
		{"/a.html?policy=" + url.QueryEscape("default-src 'self'; script-src 'nonce-a' 'strict-dynamic'"), "a page was served, but it has not reported"},
		{"/a.html?policy=" + url.QueryEscape("script-src 'unsafe-inline'"), "allow 'self' or a nonce in its script-src"},
		{"/b.html", "give it connect-src 'self'"},
	} {
		s.get(step[0])
		if hint := s.gateway.Info().Reach.Hint; !strings.Contains(hint, step[1]) {
			t.Errorf("%s: the hint is %q", step[0], hint)
		}
	}
	s.client.Jar = nil
	s.get("/")
	if hint := s.gateway.Info().Reach.Hint; !strings.Contains(hint, "1 request came without the token") {
		t.Errorf("the hint is %q", hint)
	}
}

func TestScopes(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	backend := &Backend{logrus.New(), func() []netip.Addr { return []netip.Addr{netip.MustParseAddr("127.0.0.1")} }}
	for attach, want := range map[launch.Attach]string{
		{}:                         "lan false, offers 1, opening <nil>",
		{Scope: launch.ScopeLAN}:   "lan true, offers 0, opening <nil>",
		{Scope: launch.ScopeLocal}: "lan false, offers 0, opening this run has the reproductionScope local",
		{LANAddress: "127.0.0.9"}:  "not a private address of this machine",
		{Scope: "world"}:           "give auto, local or lan",
	} {
		attach.URL = server.URL
		attached, err := backend.Attach(t.Context(), "", attach)
		got := fmt.Sprint(err)
		if err == nil {
			reach := attached.Info().Reach
			got = fmt.Sprintf("lan %t, offers %d, opening %v", reach.LAN != "", len(reach.Offers), attached.(target.Gateway).OpenLAN(t.Context(), ""))
			attached.Detach(t.Context())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", attach, got, want)
		}
	}
}

func TestWebpackReloadsThroughProxy(t *testing.T) {
	const client = `var __resourceQuery = "?protocol=ws%%3A&hostname=%s&port=%d&pathname=%%2Fws";`
	server := &url.URL{Host: "localhost:8080"}
	if got := reloadThroughProxy(fmt.Sprintf(client, "localhost", 8080), server); got != fmt.Sprintf(client, "0.0.0.0", 0) {
		t.Errorf("got %s", got)
	}
	if elsewhere := fmt.Sprintf(client, "localhost", 9000); reloadThroughProxy(elsewhere, server) != elsewhere {
		t.Error("the socket of another server was moved")
	}
}
