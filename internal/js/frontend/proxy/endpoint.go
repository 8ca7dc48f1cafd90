package proxy

import (
	"context"
	stdlog "log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	// maxConnections is for each endpoint, so that a stranger on the LAN cannot crowd out this machine's browser.
	maxConnections = 512
	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	idleTimeout    = time.Minute
)

// endpoint is one listening address. It keeps its own list of connections, since http.Server forgets a WebSocket's.
type endpoint struct {
	*net.TCPListener
	address netip.AddrPort
	life    context.Context
	end     context.CancelFunc
	serving sync.WaitGroup

	mu   sync.Mutex
	open map[*net.TCPConn]bool
}

func listen(at netip.AddrPort) (*endpoint, error) {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(at))
	if err != nil {
		return nil, err
	}
	e := &endpoint{TCPListener: listener, open: map[*net.TCPConn]bool{}}
	e.address = netip.AddrPortFrom(at.Addr(), listener.Addr().(*net.TCPAddr).AddrPort().Port())
	e.life, e.end = context.WithCancel(context.Background())
	return e, nil
}

func (e *endpoint) serve(handler http.Handler, log *stdlog.Logger) {
	server := &http.Server{
		Handler: handler, ErrorLog: log, BaseContext: func(net.Listener) context.Context { return e.life },
		MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, DisableGeneralOptionsHandler: true,
	}
	e.serving.Go(func() { _ = server.Serve(e) })
}

// Accept turns away the connections that are over the limit.
func (e *endpoint) Accept() (net.Conn, error) {
	for {
		conn, err := e.AcceptTCP()
		if err != nil {
			return nil, err
		}
		e.mu.Lock()
		room := len(e.open) < maxConnections
		if room {
			e.open[conn] = true
		}
		e.mu.Unlock()
		if room {
			return listed{conn, e}, nil
		}
		conn.Close()
	}
}

func (e *endpoint) close() {
	e.Close()
	e.serving.Wait()
	e.end()
	e.mu.Lock()
	defer e.mu.Unlock()
	for conn := range e.open {
		conn.Close()
	}
}

type listed struct {
	*net.TCPConn
	in *endpoint
}

func (c listed) Close() error {
	c.in.mu.Lock()
	delete(c.in.open, c.TCPConn)
	c.in.mu.Unlock()
	return c.TCPConn.Close()
}
