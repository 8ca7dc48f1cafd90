package proxy

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"go.uber.org/goleak"

	"github.com/tandem-debug/tandem/internal/target"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a proxy that marks the code it edits, before a dev server of the test's.
type rig struct {
	*Proxy
	t      *testing.T
	server *httptest.Server
	// base is the proxy's origin, and lan the addresses that it may open, which are all loopback.
	base string
	lan  []netip.Addr
	edit func(*Code) string
}

func newRig(t *testing.T, handler http.HandlerFunc) *rig {
	r := &rig{t: t, server: httptest.NewServer(handler), edit: func(c *Code) string { return "edited:" + c.Text }}
	t.Cleanup(r.server.Close)
	server, err := ParseServer(r.server.URL + "/shop?a=%20b")
	if err != nil {
		t.Fatal(err)
	}
	r.Proxy, err = Start(Config{
		Server: server, Log: logrus.New(), Own: http.NotFoundHandler(),
		Edit: func(c *Code) string { return r.edit(c) }, Addresses: func() []netip.Addr { return r.lan },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.base = "http://" + r.local
	return r
}

// send writes a request as it is given. It has the run's cookie and host, unless the headers name others.
func (r *rig) send(line, body string, headers ...string) (*http.Response, net.Conn, *bufio.Reader) {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.local)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	for name, value := range map[string]string{"Host:": r.local, "Cookie:": r.cookieName() + "=" + r.token, "Content-Length:": fmt.Sprint(len(body))} {
		if !slices.ContainsFunc(headers, func(h string) bool { return strings.HasPrefix(h, name) }) {
			headers = append(headers, name+" "+value)
		}
	}
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n%s", line, strings.Join(headers, "\r\n"), body)
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		r.t.Fatal(err)
	}
	return response, conn, reader
}

type answer struct {
	status int
	http.Header
	body string
}

func (r *rig) ask(line string, headers ...string) answer {
	r.t.Helper()
	response, conn, _ := r.send(line, "", headers...)
	defer conn.Close()
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const navigation = "Upgrade-Insecure-Requests: 1"

func TestGuards(t *testing.T) {
	var forwarded atomic.Int32
	r := newRig(t, func(http.ResponseWriter, *http.Request) { forwarded.Add(1) })
	other := newRig(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to another server") })
	preflight := "Access-Control-Request-Method: PUT"
	for _, request := range [][]string{
		{"GET /", "Cookie: a=b"},
		{"GET /?tandem=" + other.token, "Cookie: " + r.cookieName() + "=" + other.token},
		{"POST /__tandem/collect", "Cookie: " + other.cookieName() + "=" + other.token},
		{"GET /", "Cookie: a=b", "Connection: Upgrade", "Upgrade: websocket"},
		{"GET /", fmt.Sprint("Host: shop.test:", r.port)},
		{"GET /", "Host: " + other.server.Listener.Addr().String()},
		{"GET " + other.server.URL + "/"},
		{"CONNECT " + other.server.Listener.Addr().String()},
		{"POST /", "Origin: " + other.base},
		{"POST /", "Origin: null"},
		{"GET /", "Origin: " + other.base, "Connection: Upgrade", "Upgrade: websocket"},
		{"GET /app.js", "Sec-Fetch-Site: same-site", "Sec-Fetch-Mode: no-cors"},
		{"OPTIONS /", "Origin: " + other.base, preflight},
	} {
		if got := r.ask(request[0], request[1:]...); got.status != http.StatusForbidden || got.Get("Access-Control-Allow-Origin") != "" || strings.Contains(got.body, r.token) {
			t.Errorf("%q: %+v", request, got)
		}
	}
	equal(t, "troubles", r.Troubles(), Troubles{NoToken: 4, Foreign: 9})
	own := fmt.Sprint("http://localhost:", r.port)
	equal(t, "an own preflight", r.ask("OPTIONS /", "Cookie: a=b", "Origin: "+own, preflight).Get("Access-Control-Allow-Origin"), own)

	local, _ := r.URLs()
	equal(t, "the address", local, r.base+"/shop?a=%20b&tandem="+r.token)
	entered := r.ask("GET //shop?a=%20b&tandem="+r.token+"&c", "Cookie: a=b")
	equal(t, "the address bar", entered.Get("Location"), r.base+"//shop?a=%20b&c")
	equal(t, "the cookie", entered.Get("Set-Cookie"), r.cookieName()+"="+r.token+"; Path=/; Max-Age=86400; HttpOnly; SameSite=Lax")
	equal(t, "forwarded so far", forwarded.Load(), 0)
	equal(t, "a link from another site", r.ask("GET /", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate").status, http.StatusOK)
	equal(t, "huge headers", r.ask("GET /", "X: "+strings.Repeat("x", maxHeaderBytes+8192)).status, http.StatusRequestHeaderFieldsTooLarge)

	r.refusals.SetLimit(0)
	r.refusals.SetBurst(0)
	equal(t, "a flood", r.ask("GET /", "Cookie: a=b").status, http.StatusTooManyRequests)
	equal(t, "the token in a flood", r.ask("GET /").status, http.StatusOK)
}

func TestPassesThrough(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, in *http.Request) {
		self := "http://" + in.Host
		switch in.URL.Path {
		case "/moved":
			w.Header().Set("Location", self+"/next?back="+self)
			w.Header().Set("Refresh", "1; url="+self+"/later")
			w.Header().Set("Link", "<"+self+"/a.css>; rel=preload, <http://cdn.test/b.css>")
			w.Header()["Set-Cookie"] = []string{"user=1; Domain=127.0.0.1; Path=/", cookiePrefix + "1=x"}
			w.WriteHeader(http.StatusFound)
		case "/film":
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, in, "film.mp4", time.Time{}, strings.NewReader("0123456789"))
		case "/packed":
			w.Header().Set("Content-Encoding", in.Header.Get("Accept-Encoding"))
			fmt.Fprint(w, "opaque")
		default:
			size, _ := io.Copy(io.Discard, in.Body)
			fmt.Fprintln(w, in.Host, in.RequestURI, in.Header["Cookie"], in.Header["Origin"], in.Referer(), size)
		}
	})
	response, _, _ := r.send("POST /a%2Fb?x=1;y&tandem="+r.token, strings.Repeat("u", 3<<20),
		"Cookie: a=1; "+r.cookieName()+"="+r.token+"; __tandem_9=other; b=2", "Origin: "+r.base, "Referer: "+r.base+"/cart?tandem="+r.token)
	defer response.Body.Close()
	seen, _ := io.ReadAll(response.Body)
	equal(t, "what the server saw", string(seen), fmt.Sprintf("%s /a%%2Fb?x=1;y [a=1; b=2] [%s] %[2]s/cart %d\n", r.server.Listener.Addr(), r.server.URL, 3<<20))

	moved := r.ask("GET /moved")
	equal(t, "Location", moved.Get("Location"), r.base+"/next?back="+r.server.URL)
	equal(t, "Refresh", moved.Get("Refresh"), "1; url="+r.base+"/later")
	equal(t, "Link", moved.Get("Link"), "<"+r.base+"/a.css>; rel=preload, <http://cdn.test/b.css>")
	equal(t, "cookies", fmt.Sprint(moved.Values("Set-Cookie")), "[user=1; Path=/]")
	equal(t, "a range", r.ask("GET /film", "Range: bytes=2-4").body, "234")
	equal(t, "a cached film", r.ask("GET /film", `If-None-Match: "1"`).status, http.StatusNotModified)
	packed := r.ask("GET /packed", "Accept-Encoding: br")
	equal(t, "a compressed answer", packed.Get("Content-Encoding")+" "+packed.body, "br opaque")
}

func TestEditsCode(t *testing.T) {
	other := newRig(t, func(http.ResponseWriter, *http.Request) { t.Error("a map was fetched from another server") })
	r := newRig(t, func(w http.ResponseWriter, in *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		switch in.URL.Path {
		case "/gzip.js":
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			fmt.Fprint(packer, "code")
			packer.Close()
		case "/brotli.js":
			w.Header().Set("Content-Encoding", "br")
			fmt.Fprint(w, "opaque")
		case "/away.map":
			http.Redirect(w, in, other.server.URL, http.StatusFound)
		case "/page":
			w.Header().Set("Content-Type", "text/html")
			fallthrough
		default:
			w.Header().Set("ETag", `"1"`)
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
			http.ServeContent(w, in, "", time.Unix(1e9, 0), strings.NewReader("code"))
		}
	})
	for _, request := range [][]string{{"GET /app.js", `If-None-Match: "1"`}, {"GET /gzip.js"}, {"GET /page", navigation, `If-None-Match: "1"`}} {
		got := r.ask(request[0], request[1:]...)
		equal(t, request[0], got.body+" "+got.Get("Cache-Control")+got.Get("ETag")+got.Get("Last-Modified")+got.Get("Content-Encoding"), "edited:code no-store")
	}
	equal(t, "HTML that a script fetches", r.ask("GET /page", "Accept: text/html", "Referer: "+r.base).body, "code")
	equal(t, "an unknown encoding", r.ask("GET /brotli.js").body, "opaque")

	r.edit = func(c *Code) (fetched string) {
		for _, address := range []string{r.server.URL + "/app.map", other.server.URL + "/app.map", r.server.URL + "/away.map"} {
			data, err := c.Fetch(address, 100)
			fetched += fmt.Sprintf("%s %v\n", data, err)
		}
		return fetched
	}
	equal(t, "maps", r.ask("GET /app.js").body, "code <nil>\n it is not on the dev server, and no other is asked\n the dev server answers 302\n")
}

func TestStreamsAndClosing(t *testing.T) {
	more, ended := make(chan bool), make(chan bool, 1)
	r := newRig(t, func(w http.ResponseWriter, in *http.Request) {
		if in.Header.Get("Upgrade") != "" {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			_, _ = io.Copy(conn, conn)
			ended <- true
			return
		}
		w.Header().Set("Content-Type", in.URL.Path[1:])
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-more
		fmt.Fprint(w, "second")
	})
	for kind, want := range map[string]string{"text/event-stream": "first\n", "application/x-ndjson": "first\n", "text/html": "edited:first\n"} {
		response, _, _ := r.send("GET /"+kind, "", navigation)
		body := bufio.NewReader(response.Body)
		first, _ := body.ReadString('\n')
		more <- true
		rest, _ := io.ReadAll(body)
		response.Body.Close()
		equal(t, kind, first+string(rest), want+"second")
	}

	response, socket, reader := r.send("GET /", "", "Connection: Upgrade", "Upgrade: websocket", "Origin: "+r.base)
	response.Body.Close()
	fmt.Fprintln(socket, "ping")
	echo, _ := reader.ReadString('\n')
	equal(t, "the echo", echo, "ping\n")
	r.Close()
	_, err := reader.ReadByte()
	equal(t, "the WebSocket after Close", err, io.EOF)
	<-ended
}

func TestServerDownAndBack(t *testing.T) {
	var down atomic.Bool
	r := newRig(t, func(http.ResponseWriter, *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
	})
	down.Store(true)
	if got := r.ask("GET /"); got.status != http.StatusBadGateway || got.Get("Refresh") == "" || !strings.Contains(got.body, r.server.URL) || r.Troubles().Down == "" {
		t.Errorf("while it is down: %+v", got)
	}
	if err := Check(t.Context(), r.config.Server); err == nil || !strings.Contains(err.Error(), "no dev server answers") {
		t.Errorf("Check: %v", err)
	}
	down.Store(false)
	equal(t, "once it is back", r.ask("GET /").status, http.StatusOK)
	equal(t, "troubles", r.Troubles(), Troubles{})
	equal(t, "Check", Check(t.Context(), r.config.Server), nil)

	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = r.errorLog()
	secure.StartTLS()
	defer secure.Close()
	address, _ := url.Parse(secure.URL)
	if err := Check(t.Context(), address); err == nil || !strings.Contains(err.Error(), "does not trust") {
		t.Errorf("Check of an unknown certificate: %v", err)
	}
}

func TestConnectionLimit(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) {})
	var last net.Conn
	for range maxConnections + 1 {
		conn, err := net.Dial("tcp", r.local)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		last = conn
	}
	_ = last.SetDeadline(time.Now().Add(headerTimeout / 2))
	_, err := last.Read(make([]byte, 1))
	equal(t, "one too many", err, io.EOF)
}

func TestLAN(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) {})
	if r.OpenLAN("") == nil {
		t.Error("opened without an address")
	}
	r.lan = []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2")}
	if choice, _ := errors.AsType[*target.AddressChoiceError](r.OpenLAN("")); choice == nil || len(choice.Candidates) != 2 {
		t.Errorf("among two: %v", choice)
	}
	if _, err := r.Choose("127.0.0.3"); err == nil {
		t.Error("took an address that is not listed")
	}
	r.lan = r.lan[:1]
	equal(t, "opening", r.OpenLAN(""), nil)
	opened := r.Proxy.lan
	host := opened.address.String()
	_, lan := r.URLs()
	equal(t, "the address", lan, "http://"+host+"/shop?a=%20b&tandem="+r.token)
	r.local = host
	equal(t, "from its own page", r.ask("POST /", "Origin: http://"+host).status, http.StatusOK)
	equal(t, "without the token", r.ask("GET /", "Cookie: a=b").status, http.StatusForbidden)
	r.Close()
	if _, err := opened.AcceptTCP(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("its port after Close: %v", err)
	}
	equal(t, "opening after Close", r.OpenLAN(""), errClosed)
}

func TestParseServer(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:5173": "http://localhost:5173/", "HTTP://Shop.test/a?b#c": "http://shop.test/a?b#c", "http://0.0.0.0:81": "http://localhost:81/",
		"file:///index.html": "not an http", "http://me:secret@shop.test": "user name", "http://shop.test:70000": "no valid port", "http://": "not an http",
	} {
		server, err := ParseServer(text)
		if got := fmt.Sprint(server, err); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
