// Package proxy is a reverse proxy for one dev server. It admits only requests with the run's token, lets its owner
// edit scripts and pages, and passes all else through as it comes. It knows nothing of probes.
package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/time/rate"
)

// OwnPath begins the paths that go to Config.Own, and never to the dev server.
const OwnPath = "/__tandem/"

// Config is what a Proxy is made of.
type Config struct {
	// Server is the dev server, as ParseServer gives it. The addresses to open lead to its path.
	Server *url.URL
	// Edit returns what to serve for a script or a page. It is called concurrently.
	Edit func(*Code) string
	// Own serves admitted requests below OwnPath.
	Own http.Handler
	// Addresses lists the LAN addresses that may be opened.
	Addresses func() []netip.Addr
	Log       logrus.FieldLogger
}

// Proxy listens on loopback, and on at most one LAN address. Each endpoint has a goroutine, and so has each of its
// connections; Close ends them.
type Proxy struct {
	config    Config
	token     string
	transport *http.Transport
	forwarder *httputil.ReverseProxy
	// local is what the addresses to open name; port is that of every loopback endpoint.
	local    string
	port     uint16
	refusals *rate.Limiter
	editing  chan struct{}

	mu       sync.Mutex
	loopback []*endpoint
	lan      *endpoint
	closed   bool
	troubles Troubles
}

// Troubles is what has gone wrong on the way from a browser to the dev server.
type Troubles struct {
	// NoToken and Foreign count the requests refused for want of the token, and for their Host or Origin.
	NoToken, Foreign int
	// Down says why the dev server did not answer the latest request, if it did not.
	Down string
}

// Start listens on loopback.
func Start(config Config) (*Proxy, error) {
	const refusalsPerSecond, editsAtOnce = 50, 4
	p := &Proxy{
		config: config, token: rand.Text(), transport: newTransport(),
		refusals: rate.NewLimiter(refusalsPerSecond, 2*refusalsPerSecond), editing: make(chan struct{}, editsAtOnce),
	}
	p.forwarder = &httputil.ReverseProxy{
		Transport: p.transport, FlushInterval: -1, ErrorLog: p.errorLog(),
		Rewrite: p.rewriteRequest, ModifyResponse: p.rewriteResponse, ErrorHandler: p.serverDown,
	}
	first, err := listen(netip.MustParseAddrPort("127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("cannot open a port for the proxy: %w", err)
	}
	p.loopback, p.local, p.port = []*endpoint{first}, first.address.String(), first.address.Port()
	// Under the dev server's own name the person keeps their cookies, and so their login. That name may mean ::1.
	if config.Server.Hostname() == "localhost" {
		if second, err := listen(netip.AddrPortFrom(netip.IPv6Loopback(), p.port)); err == nil {
			p.loopback, p.local = append(p.loopback, second), fmt.Sprint("localhost:", p.port)
		}
	}
	for _, e := range p.loopback {
		e.serve(http.HandlerFunc(p.handle), p.errorLog())
	}
	return p, nil
}

// newTransport heeds no proxy of the environment, and leaves encodings to the browser.
func newTransport() *http.Transport {
	return &http.Transport{
		DialContext: (&net.Dialer{Timeout: 5 * time.Second}).DialContext, TLSHandshakeTimeout: 5 * time.Second,
		DisableCompression: true, MaxIdleConnsPerHost: 16, MaxResponseHeaderBytes: 1 << 20,
		// Node.js closes an idle connection after five seconds, which would fail a POST that is just being sent.
		IdleConnTimeout: 3 * time.Second,
	}
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case !p.admit(w, r):
	case strings.HasPrefix(r.URL.Path, OwnPath):
		w.Header().Set("Cache-Control", "no-store")
		p.config.Own.ServeHTTP(w, r)
	default:
		w.Header()["Content-Type"] = nil // or net/http would guess one where the dev server gave none
		p.forwarder.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), incomingKey{}, r)))
	}
}

// URLs returns the addresses to open, with the token. lan is empty unless one is open.
func (p *Proxy) URLs() (local, lan string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lan != nil {
		lan = p.entrance(p.lan.address.String())
	}
	return p.entrance(p.local), lan
}

func (p *Proxy) entrance(host string) string {
	address := *p.config.Server
	address.Scheme, address.Host = "http", host
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+tokenParameter+"="+p.token, "&")
	return address.String()
}

// Troubles returns them as they are now.
func (p *Proxy) Troubles() Troubles {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.troubles
}

func (p *Proxy) note(change func(*Troubles)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.troubles)
}

var errClosed = errors.New("the proxy is closed")

// Close closes every port and connection, WebSockets too.
func (p *Proxy) Close() {
	p.mu.Lock()
	endpoints := slices.Clone(p.loopback)
	if p.lan != nil {
		endpoints = append(endpoints, p.lan)
	}
	p.lan, p.closed = nil, true
	p.mu.Unlock()
	for _, e := range endpoints {
		e.close()
	}
	p.transport.CloseIdleConnections()
}

func (p *Proxy) errorLog() *stdlog.Logger { return stdlog.New(logWriter{p.config.Log}, "", 0) }

type logWriter struct{ log logrus.FieldLogger }

func (w logWriter) Write(line []byte) (int, error) {
	w.log.Debugf("proxy: %s", line)
	return len(line), nil
}
