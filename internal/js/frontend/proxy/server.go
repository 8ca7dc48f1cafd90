package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// ParseServer reads the address of a dev server, or of one of its pages.
func ParseServer(text string) (*url.URL, error) {
	const example = "give the dev server's address, such as http://localhost:5173"
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	server, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@") && (err != nil || server.User != nil):
		return nil, errors.New("url has a user name or a password; leave them out, and the browser will ask for them")
	case err != nil || server.Hostname() == "" || server.Scheme != "http" && server.Scheme != "https":
		return nil, fmt.Errorf("url %.100q is not an http or https address; %s", text, example)
	}
	if port, err := strconv.ParseUint(portOf(server), 10, 16); err != nil || port == 0 {
		return nil, fmt.Errorf("url %.100q has no valid port; %s", text, example)
	}
	server.Host, server.Path = strings.ToLower(server.Host), cmp.Or(server.Path, "/")
	if ip := net.ParseIP(server.Hostname()); ip != nil && ip.IsUnspecified() { // as many servers print it
		server.Host = "localhost:" + portOf(server)
	}
	return server, nil
}

// Origin returns the scheme, the host and the port.
func Origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

func portOf(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// IsServer reports whether an address is on the server. All names of loopback count as one.
func IsServer(server, address *url.URL) bool {
	a, b := server.Hostname(), address.Hostname()
	return cmp.Or(address.Scheme, server.Scheme) == server.Scheme && portOf(address) == portOf(server) &&
		(strings.EqualFold(a, b) || isLoopbackName(a) && isLoopbackName(b))
}

// Check fails unless a web server is at the address. One that is slow, as with its first build, passes.
func Check(ctx context.Context, server *url.URL) error {
	const patience = 2 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var slow atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		time.AfterFunc(patience, func() { slow.Store(true); cancel() })
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, Origin(server)+"/", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := newTransport().RoundTrip(request)
	switch _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case err == nil:
		return response.Body.Close()
	case slow.Load():
		return nil
	case untrusted:
		return fmt.Errorf("this machine does not trust the certificate of %s (%w); run the dev server with plain http, or trust its authority", Origin(server), err)
	}
	return fmt.Errorf("no dev server answers at %s (%w); start it, and give the address that it prints", Origin(server), err)
}
