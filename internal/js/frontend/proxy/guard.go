package proxy

import (
	"crypto/subtle"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	tokenParameter = "tandem"
	// A browser keeps cookies by host alone, so each run's is named after its port.
	cookiePrefix = "__tandem_"
	cookieLife   = 24 * time.Hour
)

// admit answers the requests that are to go no further, and takes the token out of the others.
func (p *Proxy) admit(w http.ResponseWriter, r *http.Request) bool {
	query, inAddress := p.withoutToken(r.URL.RawQuery)
	switch {
	case r.Method == http.MethodConnect || !strings.HasPrefix(r.RequestURI, "/"):
		p.refuse(w, &p.troubles.Foreign, "This is not a forward proxy. It serves one dev server, by path alone.")
	case !p.isOwnHost(r.Host):
		p.refuse(w, &p.troubles.Foreign, "The proxy answers only under its own address. Open the one that tandem status shows; a forwarded port must keep its number.")
	case !p.isFromOwnPage(r):
		p.refuse(w, &p.troubles.Foreign, "The proxy takes no requests from the pages of other origins.")
	case r.Method == http.MethodOptions && r.Header.Get("Origin") != "" && r.Header.Get("Access-Control-Request-Method") != "":
		answerPreflight(w, r) // which never has cookies
	case inAddress && r.Method == http.MethodGet && r.Header.Get("Upgrade") == "":
		http.SetCookie(w, &http.Cookie{
			Name: p.cookieName(), Value: p.token, Path: "/", MaxAge: int(cookieLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		r.URL.RawQuery = query
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Location", "http://"+r.Host+r.URL.RequestURI())
		w.WriteHeader(http.StatusSeeOther)
	case inAddress || slices.ContainsFunc(r.CookiesNamed(p.cookieName()), func(c *http.Cookie) bool { return p.isToken(c.Value) }):
		r.URL.RawQuery = query
		removeOwnCookies(r.Header)
		return true
	default:
		p.refuse(w, &p.troubles.NoToken, "This request lacks the token of the run. Open the whole address that your agent or tandem status gives, "+
			"with its ?"+tokenParameter+"=… part, and allow cookies for it. Each run has a new address.")
	}
	return false
}

func (p *Proxy) cookieName() string { return fmt.Sprint(cookiePrefix, p.port) }

func (p *Proxy) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(p.token)) == 1
}

// withoutToken leaves the rest of a query as it is spelt.
func (p *Proxy) withoutToken(query string) (rest string, found bool) {
	parts := strings.Split(query, "&")
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		value, named := strings.CutPrefix(part, tokenParameter+"=")
		return named && p.isToken(value)
	})
	return strings.Join(kept, "&"), len(kept) < len(parts)
}

// removeOwnCookies removes those of other runs too.
func removeOwnCookies(header http.Header) {
	var kept []string
	for _, line := range header.Values("Cookie") {
		for pair := range strings.SplitSeq(line, ";") {
			if pair = strings.TrimSpace(pair); pair != "" && !strings.HasPrefix(pair, cookiePrefix) {
				kept = append(kept, pair)
			}
		}
	}
	header.Del("Cookie")
	if len(kept) > 0 {
		header.Set("Cookie", strings.Join(kept, "; "))
	}
}

// isOwnHost refuses a name that another site has pointed at this machine.
func (p *Proxy) isOwnHost(host string) bool {
	if name, onPort := strings.CutSuffix(host, fmt.Sprint(":", p.port)); onPort && isLoopbackName(name) {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lan != nil && host == p.lan.address.String()
}

func isLoopbackName(name string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "[::1]", "::1"}, strings.ToLower(name))
}

// isFromOwnPage also admits a link from anywhere. The cookie is no proof, since pages on this host's other ports send it too.
func (p *Proxy) isFromOwnPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	switch origin := r.Header.Get("Origin"); origin {
	case "":
		return site != "same-site" && site != "cross-site" || r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
	case "null": // a form or a beacon, under the referrer policy no-referrer
		return site == "same-origin"
	default:
		host, plain := strings.CutPrefix(origin, "http://")
		return plain && p.isOwnHost(host)
	}
}

func answerPreflight(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	allowOrigin(header, r.Header.Get("Origin"))
	header.Set("Access-Control-Allow-Methods", r.Header.Get("Access-Control-Request-Method"))
	header["Access-Control-Allow-Headers"] = r.Header.Values("Access-Control-Request-Headers")
	w.WriteHeader(http.StatusNoContent)
}

func allowOrigin(header http.Header, origin string) {
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Allow-Credentials", "true")
	header.Add("Vary", "Origin")
}

// refuse adds one to a count of p.troubles.
func (p *Proxy) refuse(w http.ResponseWriter, count *int, why string) {
	p.note(func(*Troubles) { *count++ })
	w.Header().Set("Connection", "close")
	// The server reads what is left of a body before it closes, however slowly that comes.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second))
	if !p.refusals.Allow() {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	writePage(w, http.StatusForbidden, why)
}

func writePage(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<!doctype html>\n<meta name=viewport content=\"width=device-width\">\n<title>Tandem</title>\n<h1>Tandem</h1>\n<p>%s</p>\n", html.EscapeString(text))
}
