package patch

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/tandem-debug/tandem/internal/js/script"
)

// inline is a script in a page.
type inline struct {
	script.Span
	// lineShift is the number of its file's lines before it.
	lineShift int
}

// document is what patching needs of a page.
type document struct {
	// start is where the runtime's tag goes: before any script, and after what must come first.
	start   int
	scripts []script.Span
	pinned  []string
	policy  string
	// manifests are where an attribute can go, in the links to a web app manifest on the page's own server.
	manifests []int
}

var scriptTypes = []string{"", "module", "text/javascript", "application/javascript", "text/ecmascript", "application/ecmascript"}

func readDocument(text string) (d document) {
	const byteOrderMark = "\ufeff"
	offset := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	tokens, leading, inScript, foreign := html.NewTokenizer(strings.NewReader(text[offset:])), true, false, 0
	d.start = offset
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		span := script.Span{Start: offset, End: offset + len(tokens.Raw())}
		offset = span.End
		token, attributes := tokens.Token(), map[string]string{}
		for _, a := range slices.Backward(token.Attr) {
			attributes[a.Key] = a.Val
		}
		opens := kind == html.StartTagToken || kind == html.SelfClosingTagToken
		_, external := attributes["src"]
		switch {
		case kind == html.TextToken && inScript:
			d.scripts = append(d.scripts, span)
		case token.Data == "svg" && kind == html.StartTagToken: // its scripts are not raw text
			foreign++
		case token.Data == "svg" && kind == html.EndTagToken:
			foreign = max(0, foreign-1)
		case opens && token.Data == "link" && strings.EqualFold(attributes["rel"], "manifest") && !namesServer.MatchString(attributes["href"]):
			d.manifests = append(d.manifests, span.Start+len("<link"))
		case opens && attributes["integrity"] != "":
			d.pinned = append(d.pinned, cmp.Or(attributes["src"], attributes["href"]))
		case opens && strings.EqualFold(attributes["http-equiv"], "content-security-policy"):
			d.policy += "," + attributes["content"]
		}
		inScript = opens && token.Data == "script" && !external && foreign == 0 &&
			slices.Contains(scriptTypes, strings.ToLower(strings.TrimSpace(attributes["type"])))
		// A charset counts only near the page's start, and a policy in the page is to hold for our script too.
		switch {
		case !leading, kind == html.CommentToken, kind == html.TextToken && strings.TrimSpace(token.Data) == "":
		case kind == html.DoctypeToken, opens && slices.Contains([]string{"html", "head", "meta"}, token.Data):
			d.start = span.End
		default:
			leading = false
		}
	}
	return d
}

var (
	namesServer = regexp.MustCompile(`(?i)^\s*([a-z][a-z\d+.-]*:|//)`)
	policyNonce = regexp.MustCompile(`(?i)script-src[^;,]*?'nonce-([\w+/=-]+)'`)
	anyNonce    = regexp.MustCompile(`'nonce-([\w+/=-]+)'`)
	policyHash  = regexp.MustCompile(`(?i)(script|default)-src[^;,]*'sha(256|384|512)-`)
)

// Page adds the runtime's tag to an HTML page, and patches its inline scripts.
func (p *Patcher) Page(source Source) *Result {
	d := readDocument(source.Text)
	source.Map = nil
	s := p.newServed(source)
	s.isPage, s.inlines = true, findInlines(source, d.scripts)
	defer p.history.add(s)
	policy, nonce := source.Policy+d.policy, ""
	for _, pattern := range []*regexp.Regexp{anyNonce, policyNonce} {
		if match := pattern.FindStringSubmatch(policy); match != nil {
			nonce = ` nonce="` + match[1] + `"`
		}
	}
	s.insertions = []insertion{{d.start, `<script src="` + html.EscapeString(p.config.Runtime) + `"` + nonce + `></script>`}}
	for _, at := range d.manifests { // a browser would ask for it without the cookie, and so without the token
		s.insertions = append(s.insertions, insertion{at, ` crossorigin="use-credentials"`})
	}
	if policyHash.MatchString(policy) {
		source.Refusal = cmp.Or(source.Refusal, "the page's content security policy allows inline scripts by their hashes, which a probe would change; move the code to a file")
	}
	result := &Result{Changed: true, Pinned: d.pinned}
	points, _ := p.current()
	points = slices.DeleteFunc(points, func(b *point) bool { return !Holds(b.Place.File, source.File) })
	for _, b := range points {
		reason := fmt.Sprintf("no inline script of the served page is at line %d; a probe cannot go into an attribute", b.Place.Line)
		result.Outcomes = append(result.Outcomes, Outcome{Breakpoint: b.ID, Reason: cmp.Or(source.Refusal, reason)})
	}
	for _, in := range s.inlines {
		text := source.Text[in.Start:in.End]
		var requests []request
		for _, b := range points {
			if max(b.Place.Line, b.Place.EndLine) > in.lineShift && b.Place.Line <= in.lineShift+1+strings.Count(text, "\n") {
				requests = append(requests, request{b, ownFile})
			}
		}
		if len(requests) == 0 || source.Refusal != "" {
			continue
		}
		insertions, outcomes := p.patch(s, text, in.lineShift, requests, p.global)
		for _, added := range insertions {
			s.insertions = append(s.insertions, insertion{in.Start + added.at, added.text})
		}
		result.Outcomes = append(result.Outcomes, outcomes...)
	}
	slices.SortStableFunc(s.insertions, func(a, b insertion) int { return a.at - b.at })
	result.Text, result.Outcomes = insert(source.Text, s.insertions), merged(result.Outcomes)
	return result
}

// findInlines finds a page's scripts in its file, to which a server may have added lines and scripts.
func findInlines(source Source, scripts []script.Span) (found []inline) {
	written, from := strings.ReplaceAll(source.OnDisk, "\r\n", "\n"), 0
	for _, span := range scripts {
		if written == "" {
			found = append(found, inline{span, strings.Count(source.Text[:span.Start], "\n")})
			continue
		}
		text := ">" + strings.ReplaceAll(source.Text[span.Start:span.End], "\r\n", "\n") + "</"
		if at := strings.Index(written[from:], text); at >= 0 {
			found = append(found, inline{span, strings.Count(written[:from+at], "\n")})
			from += at + len(text)
		}
	}
	return found
}
