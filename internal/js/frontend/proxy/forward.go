package proxy

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// incomingKey holds, in a request's context, the request as the browser made it.
type incomingKey struct{}

// rewriteRequest makes a request look as if the page had come from the dev server, whose own checks of Host and
// Origin would refuse a LAN address. The guard has made those checks in its place.
func (p *Proxy) rewriteRequest(r *httputil.ProxyRequest) {
	server, header := p.config.Server, r.Out.Header
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = server.Scheme, server.Host, server.Host
	r.Out.URL.RawQuery = r.In.URL.RawQuery // ReverseProxy drops what it cannot parse
	if origin := header.Get("Origin"); origin != "" && origin != "null" {
		header.Set("Origin", Origin(server))
	}
	if from, err := url.Parse(header.Get("Referer")); err == nil && p.isOwnHost(from.Host) {
		from.Scheme, from.Host = server.Scheme, server.Host
		from.RawQuery, _ = p.withoutToken(from.RawQuery)
		header.Set("Referer", from.String())
	}
	askForEditable(r.Out)
}

func (p *Proxy) rewriteResponse(response *http.Response) error {
	p.note(func(t *Troubles) { t.Down = "" })
	in, header := response.Request.Context().Value(incomingKey{}).(*http.Request), response.Header
	for _, name := range []string{"Location", "Content-Location", "Refresh", "Link", "Access-Control-Allow-Origin"} {
		for i, value := range header[name] {
			header[name][i] = p.relocate(value, in.Host)
		}
	}
	if origin := in.Header.Get("Origin"); origin != "" && origin != "null" && origin != "http://"+in.Host {
		allowOrigin(header, origin)
	}
	cookies := slices.DeleteFunc(header["Set-Cookie"], func(line string) bool { return strings.HasPrefix(line, cookiePrefix) })
	for i, line := range cookies {
		cookies[i] = cookieDomain.ReplaceAllString(line, "")
	}
	header["Set-Cookie"] = cookies
	return p.edit(in, response)
}

var (
	cookieDomain = regexp.MustCompile(`(?i);\s*domain\s*=[^;]*`)
	// headerOrigin is the start of an address: a whole header, Refresh's or one of Link's. One in a query is another's business.
	headerOrigin = regexp.MustCompile(`(?i)(^|^[\d.]+\s*[;,]\s*url=['"]?|<)((?:https?:)?//[^/?#>'"\s]+)`)
)

// relocate turns the dev server's addresses in a header into the proxy's.
func (p *Proxy) relocate(value, host string) string {
	return headerOrigin.ReplaceAllStringFunc(value, func(match string) string {
		parts := headerOrigin.FindStringSubmatch(match)
		if address, err := url.Parse(parts[2]); err == nil && IsServer(p.config.Server, address) {
			return parts[1] + "http://" + host
		}
		return match
	})
}

func (p *Proxy) serverDown(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return // the browser has gone
	}
	why := fmt.Sprintf("the dev server at %s does not answer (%.200v)", Origin(p.config.Server), err)
	p.note(func(t *Troubles) { t.Down = why })
	next := "Start it, and try again."
	if r.Method == http.MethodGet {
		w.Header().Set("Refresh", "2")
		next = "Start it; this page tries again every two seconds."
	}
	writePage(w, http.StatusBadGateway, "The proxy is running, but "+why+". "+next)
}
