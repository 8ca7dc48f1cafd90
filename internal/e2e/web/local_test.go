//go:build all && unix

package web

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const refused = "net::ERR_CONNECTION_REFUSED"

var (
	status    = args{"action": "status"}
	shortWait = args{"action": "wait", "timeoutMs": 1}
)

func TestOnThisMachine(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	b := startBrowser(t, nil)
	agentInvestigates(s, b)
	personAttaches(s, b)
	s.expectFilesUnchanged()
}

// agentInvestigates finds why tea and a cup at 10% off cost 1260, and sees the person's fix arrive without a reload.
func agentInvestigates(s *scene, b *browser) {
	t := s.t
	started := s.expect("debug_start", args{
		"runtime": "frontend", "url": s.devServer, "reproductionScope": "local",
		"targets": []args{s.target(pricingFile, "TOTAL_START", "TOTAL_END"), s.target(checkoutFile, "PAY_START", "PAY_END")},
	}, want{"status": "waiting_for_reproduction", "lanUrl": nil})
	address := started.Text("openUrl")
	s.expectListening(address)
	put := s.capture(shopFile, "PUT", "item.name", "count")
	due := s.capture(checkoutFile, "DUE", "customer.name", "customer.password", "apiToken", "customer")
	plain, inline := s.capture("public/banner.js", "PLAIN", "closes"), s.capture("index.html", "INLINE", "opens")
	editor := s.startEditor()
	editor.Attach(args{"session": "auto"})
	editor.ConfigurationDone()
	editor.AwaitOutput("console", regexp.QuoteMeta(address))

	expectTokenNeeded(s, address)
	equal(t, "the proxy in a browser, without the token", b.visit(withoutToken(t, address)), "403")
	s.expect("debug_control", shortWait, want{"targets.0.empty": "no_heartbeat", "targets.1.empty": "no_heartbeat", "targets.1.why": nil, "candidates": nil})

	b.openShop(address)
	b.awaitText("banner", "Open from 9 to 17")
	s.until("debug_control", status, want{"targets.0.empty": "never_reached", "targets.1.empty": "script_never_loaded", "pages": 1})
	s.expectHits(plain, "17")
	s.expectHits(inline, "9")

	b.click("dearest", "tea", "cup", "checkout")
	s.until("debug_control", status, want{"targets.0.empty": "never_reached", "targets.1.empty": "never_reached"})
	b.click("pay")
	b.awaitText("receipt", "paid 1260 with 8 characters and 0 reads")
	const masked = "guest <redacted> <redacted> <ok>"
	secrets := s.expectHits(due, masked)[0].String() // and the trace has come with it
	report := s.expect("debug_control", args{"action": "read"}, want{"status": "running", "targets.0.passes": 1, "targets.1.passes": 1})
	s.expectTrace(report.Text("trace"), pricingFile,
		"TOTAL_START", "sum=0", "ADD", "sum=1000", "DISCOUNT", "discount=100", "SUBTRACT", "sum=900",
		"ADD", "sum=1400", "DISCOUNT", "discount=140", "SUBTRACT", "sum=1260", "TOTAL_END", "returns 1260")
	s.expectTrace(report.Text("trace"), checkoutFile, "PAY_START", "apiToken=<redacted>", "DUE", "due=1260")
	s.expectTrace(report.Text("trace"), pricingFile, "THROW", `throws RangeError "the cart is empty" (uncaught)`)
	contains(t, report.Text("trace"), "const discount: number = (sum * coupon.percent) / 100;", `coupon=Object{code="TEN", percent=10}`)

	s.expectHits(put, "tea 1", "cup 2")[0].Expect(t, want{
		"line": s.line(shopFile, "PUT"), "methodName": "add", "stack.1.method": "onClick", "stack.1.sourceFile": "Shop.tsx",
	})
	s.expect("list_hits", args{"breakpoint_id": put, "format": "summary"}, want{"summary.0.hits": 2, "summary.0.expressions.count.max.value": 2})
	editor.AwaitOutput("console", put+`.*item.name="cup", count=2`)
	var read any
	editor.Call("tandem/hits", args{"breakpointId": put}, &read)
	reply{Value: read}.Expect(t, want{"hits.1.path": s.path(shopFile), "hits.1.line": s.line(shopFile, "PUT"), "hits.1.captures.1.value.value": 2})

	// The cart outlives both updates, and the probes are in the new code.
	s.edit(shopFile, ">Tea shop<", ">Tea shop, updated<", "items.length + 1", "items.length + 101")
	b.awaitText("heading", "Tea shop, updated")
	s.edit(pricingFile, "(sum * coupon", "(item.cents * coupon")
	b.await("the second update", func() bool { return strings.Count(strings.Join(b.console(), ""), "hot updated: /"+shopFile) == 2 })
	b.click("cup")
	b.awaitText("cart", "tea, cup, cup")
	s.expectHits(put, "tea 1", "cup 2", "cup 103")
	b.click("checkout", "pay")
	b.awaitText("receipt", "paid 1800")
	s.expectHits(due, masked, masked)
	fixed := s.expect("debug_control", args{"action": "read", "cursor": report.Int("cursor")}, want{"targets.0.passes": 2, "targets.1.passes": 2})
	s.expectTrace(fixed.Text("trace"), pricingFile, "DISCOUNT", "discount=100", "DISCOUNT", "discount=50", "TOTAL_END", "returns 1800")
	contains(t, fixed.Text("note"), "pricing.ts", "was edited")
	eachWithItsText := []string{
		"(sum * coupon.percent) / 100; // DISCOUNT → discount=100", "(item.cents * coupon.percent) / 100; // DISCOUNT → discount=100",
	}
	contains(t, fixed.Text("trace"), eachWithItsText[1])
	contains(t, s.expect("debug_control", args{"action": "read", "traceBytes": 8000}, nil).Text("trace"), eachWithItsText...)
	b.expectOneLoadThrough(address)
	equal(t, "errors in the page", len(b.errors()), 1)

	receipt := s.expect("debug_finish", args{"outcome": "verified"}, want{"notRestored": []string{}})
	s.expectListening()
	editor.Await("terminated", nil)
	b.await("the end of Vite's socket", func() bool { return len(b.seen("Network.webSocketClosed", "")) > 0 })
	b.click("tea")
	b.awaitText("cart", "tea, cup, cup, tea")
	equal(t, "the proxy after the finish", b.visit(address), refused)
	editor.Disconnect()

	shown := s.command("evidence", "show")
	contains(t, shown, eachWithItsText...)
	s.expectTrace(shown, pricingFile, "DISCOUNT", "discount=140", "TOTAL_END", "returns 1260", "TOTAL_END", "returns 1800")
	saved, err := os.ReadFile(s.path(receipt.Text("evidence")))
	check(t, err)
	if leak := regexp.MustCompile(`correct-horse|"value":"tok-4711|` + token(t, address)).FindString(secrets + string(saved)); leak != "" {
		t.Errorf("a hit or the evidence has the secret %s", leak)
	}
}

// personAttaches has an editor start the proxy, which an agent's run then uses and leaves open.
func personAttaches(s *scene, b *browser) {
	t := s.t
	editor := s.startEditor()
	id := editor.Attach(args{"url": s.devServer, "reproductionScope": "local"})
	set := editor.SetBreakpoints(s.path(shopFile), dap.SourceBreakpoint{Line: s.line(shopFile, "PUT"), LogMessage: "{item.name} for {item.cents}", Condition: "item.cents < 600"})
	equal(t, "a logpoint is verified before any page has it", set[0].Verified, false)
	stopping := editor.SetBreakpoints(s.path(pricingFile), dap.SourceBreakpoint{Line: s.line(pricingFile, "ADD")})[0]
	equal(t, "a breakpoint that stops is verified", stopping.Verified, false)
	contains(t, stopping.Message, "stop")
	editor.ConfigurationDone()
	address := editor.AwaitOutput("console", `Open (\S+) in a browser`)[1]
	s.expect("debug_start", args{"targets": []args{s.target(pricingFile, "THROW", "THROW")}}, want{"openUrl": address})

	b.openShop(address)
	for changed := (dap.BreakpointEventBody{}); changed.Breakpoint.Id != set[0].Id || !changed.Breakpoint.Verified; {
		editor.Await("breakpoint", &changed)
	}
	b.click("dearest")
	trace := s.expect("debug_control", args{"action": "wait"}, want{"targets.0.passes": 1}).Text("trace")
	s.expectTrace(trace, pricingFile, "THROW", `throws RangeError "the cart is empty"`, "THROW", `throws RangeError "the cart is empty" (uncaught)`)

	// New targets are not in the page that is open.
	again := s.expect("debug_control", args{"action": "reinstrument", "targets": []args{s.target(shopFile, "PUT", "PUT")}}, want{"targets.0.empty": "script_never_loaded"})
	contains(t, again.Text("targets.0.why"), "reload the page")
	b.openShop(address)
	b.click("tea")
	s.until("debug_control", status, want{"targets.0.passes": 1, "pages": 1})
	s.expect("debug_finish", args{"outcome": "diagnosed"}, nil)
	s.expectListening(address)

	b.click("cup")
	editor.AwaitOutput("console", "cup for 500\n")
	equal(t, "a line for which the condition is false", strings.Contains(editor.Client.Output("console"), "tea for"), false)
	contains(t, s.command("status"), address, "Pages open:    1")
	s.expect("start_session", args{"attach": args{"url": s.devServer}}, want{"sessionId": id, "openUrl": address})
	editor.Disconnect() // which closes the proxy, though an agent is still in
	s.expectListening()
}

// expectTokenNeeded asks for a page, a script and Vite's socket, which the dev server itself would all give.
func expectTokenNeeded(s *scene, address string) {
	bare := withoutToken(s.t, address)
	socket := http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"},
		"Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}, "Sec-Websocket-Protocol": {"vite-ping"},
	}
	for asked, header := range map[string]http.Header{
		bare: {}, bare + pricingFile: {}, bare + "?socket": socket,
		strings.Replace(address, token(s.t, address), strings.Repeat("a", len(token(s.t, address))), 1): {},
	} {
		request, err := http.NewRequest(http.MethodGet, asked, nil)
		check(s.t, err)
		request.Header = header
		response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: jvmtest.Patience}).Do(request)
		check(s.t, err)
		equal(s.t, asked, response.StatusCode, http.StatusForbidden)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		equal(s.t, "the refusal gives the token away", strings.Contains(fmt.Sprint(response.Header, string(body)), token(s.t, address)), false)
	}
}

func token(t *testing.T, address string) string {
	t.Helper()
	_, value, _ := strings.Cut(parsed(t, address).RawQuery, "=")
	if len(value) < 20 {
		t.Fatalf("%s has no token that is hard to guess", address)
	}
	return value
}

// expectTrace takes pairs of a marker and what its line did, and finds them in that order.
func (s *scene) expectTrace(trace, file string, pairs ...string) {
	s.t.Helper()
	rest := strings.ReplaceAll(trace, " | ", "\n")
	for ; len(pairs) > 0; pairs = pairs[2:] {
		step := fmt.Sprintf(`(?m)^ *(back in #\d+: )?%d .*→ (.* )?%s( |$)`, s.line(file, pairs[0]), regexp.QuoteMeta(pairs[1]))
		at := regexp.MustCompile(step).FindStringIndex(rest)
		if at == nil {
			s.t.Errorf("line %d of %s is not shown with %s, or not in turn:\n%s", s.line(file, pairs[0]), file, pairs[1], trace)
			return
		}
		rest = rest[at[1]:]
	}
}
