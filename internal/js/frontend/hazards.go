package frontend

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/frontend/proxy"
)

// hazards is what the proxy has seen that can keep a probe from a page, or a page's reports from us. Texts are empty when all is well.
type hazards struct {
	pageServed bool
	// policy and elsewhere are of the latest page that had the trouble.
	policy, elsewhere, unreadable string
	serviceWorker                 bool
	// pins has, for the path of a page, those of the scripts that it allows only with a certain hash.
	pins map[string][]string
}

// maxPinningPages bounds hazards.pins.
const maxPinningPages = 1000

func (h *hazards) notePage(code *proxy.Code, pinned []string) {
	h.pageServed = true
	h.policy = cmp.Or(whyBlocked(policyOf(code)), h.policy)
	h.elsewhere = cmp.Or(scriptElsewhere(code), h.elsewhere)
	delete(h.pins, code.URL.Path)
	if h.pins == nil || len(h.pins) >= maxPinningPages {
		h.pins = map[string][]string{}
	}
	for _, written := range pinned {
		if address, err := url.Parse(written); err == nil && address.Host == "" && address.Path != "" {
			// A relative one is matched by its end, since the page may have a base element.
			h.pins[code.URL.Path] = append(h.pins[code.URL.Path], (&url.URL{Path: "/"}).ResolveReference(address).Path)
		}
	}
}

func (h *hazards) isPinned(path string) bool {
	for _, pins := range h.pins {
		if slices.ContainsFunc(pins, func(pin string) bool { return strings.HasSuffix(path, pin) }) {
			return true
		}
	}
	return false
}

// bypass says how a script may have got to a page without its probes.
func (h *hazards) bypass() string {
	worker := ""
	if h.serviceWorker {
		worker = "a service worker may be serving scripts from its cache: unregister it, or reload with Shift"
	}
	return sentences(h.unreadable, h.elsewhere, worker)
}

// hint is Reach.Hint. It needs mu.
func (g *gateway) hint() string {
	troubles := g.proxy.Troubles()
	all := []string{troubles.Down, g.hazards.policy}
	if n := troubles.NoToken; n > 0 {
		all = append(all, fmt.Sprintf("%s came without the token: open the whole address, with cookies allowed", requests(n)))
	}
	if n := troubles.Foreign; n > 0 {
		all = append(all, fmt.Sprintf("%s came for another host name or from another origin", requests(n)))
	}
	if g.loads == 0 && g.hazards.pageServed && g.hazards.policy == "" {
		all = append(all, cmp.Or(g.hazards.unreadable, "a page was served, but it has not reported: its browser may be too old, or run no scripts"))
	}
	return sentences(all...)
}

func requests(n int) string {
	if n == 1 {
		return "1 request"
	}
	return fmt.Sprintf("%d requests", n)
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), "; ")
}

var (
	policyTag     = regexp.MustCompile(`(?i)<meta[^>]+http-equiv\s*=\s*["']?content-security-policy["'\s][^>]*>`)
	policyContent = regexp.MustCompile(`(?i)\scontent\s*=\s*"([^"]*)"`)
	scriptAddress = regexp.MustCompile(`(?i)<script[^>]*\ssrc\s*=\s*["']?((?:https?:)?//[^"'\s>]+)`)
)

// policyOf returns a page's content security policies, with commas between them.
func policyOf(code *proxy.Code) string {
	policies := slices.Clone(code.Response.Values("Content-Security-Policy"))
	for _, tag := range policyTag.FindAllString(code.Text, -1) {
		if content := policyContent.FindStringSubmatch(tag); content != nil {
			policies = append(policies, html.UnescapeString(content[1]))
		}
	}
	return strings.Join(policies, ",")
}

// whyBlocked is empty if the policies let our script load and report.
func whyBlocked(policies string) string {
	for policy := range strings.SplitSeq(strings.ToLower(policies), ",") {
		if name, sources := directive(policy, "connect-src", "default-src"); name != "" && !allowsSelf(sources) {
			return "the page's content security policy keeps probes from reporting: while you debug, give it connect-src 'self'"
		}
		name, sources := directive(policy, "script-src-elem", "script-src", "default-src")
		hasNonce := slices.ContainsFunc(sources, func(s string) bool { return strings.HasPrefix(s, "'nonce-") })
		if name != "" && !hasNonce && (!allowsSelf(sources) || slices.Contains(sources, "'strict-dynamic'")) {
			return "the page's content security policy blocks Tandem's script: while you debug, allow 'self' or a nonce in its " + name
		}
	}
	return ""
}

// directive returns the first of the named ones that a policy has.
func directive(policy string, names ...string) (name string, sources []string) {
	for _, name := range names {
		for text := range strings.SplitSeq(policy, ";") {
			if words := strings.Fields(text); len(words) > 0 && words[0] == name {
				return name, words[1:]
			}
		}
	}
	return "", nil
}

func allowsSelf(sources []string) bool {
	return slices.ContainsFunc(sources, func(s string) bool { return s == "'self'" || s == "*" || s == "http:" })
}

// scriptElsewhere names a script that the page takes from the dev server, or from another on its host, past the proxy.
func scriptElsewhere(code *proxy.Code) string {
	for _, match := range scriptAddress.FindAllStringSubmatch(code.Text, -1) {
		if address, err := url.Parse(match[1]); err == nil && slices.Contains([]string{code.URL.Hostname(), "localhost", "127.0.0.1", "::1"}, address.Hostname()) {
			return fmt.Sprintf("the page loads %.100q past the proxy: have it name its scripts by their paths alone", address.Host+address.Path)
		}
	}
	return ""
}
