//go:build all && unix

package web

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// browser is one tab of Chromium. It is worked through pipes, which reach into another network namespace as no port does.
type browser struct {
	t    *testing.T
	conn *cdp.Conn

	mu sync.Mutex
	// events are those since the last visit began.
	events  []event
	changed chan struct{}
}

type event struct {
	method string
	params reply
}

// startBrowser can reach loopback and the given hosts alone. The command of wrapper, if any, runs it.
func startBrowser(t *testing.T, wrapper []string, hosts ...string) *browser {
	t.Helper()
	profile, err := os.MkdirTemp("", "tandem-browser")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // not TempDir, which fails if a child of the browser still writes
	rules := "MAP * ~NOTFOUND, EXCLUDE " + strings.Join(append(hosts, "127.0.0.1", "localhost"), ", EXCLUDE ")
	argv := slices.Concat(wrapper, []string{
		jstest.Chromium(t), "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--no-proxy-server",
		"--disable-background-networking", "--disable-component-update", "--disable-extensions", "--host-resolver-rules=" + rules,
		"--remote-debugging-pipe", "--no-startup-window", "--user-data-dir=" + profile,
	})
	commands, commandsEnd, err := os.Pipe()
	check(t, err)
	answers, answersEnd, err := os.Pipe()
	check(t, err)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{commands, answersEnd}, &syscall.SysProcAttr{Setpgid: true}
	check(t, errors.Join(cmd.Start(), commands.Close(), answersEnd.Close()))

	wire := &pipes{in: answers, messages: bufio.NewReader(answers), out: commandsEnd}
	b := &browser{t: t, conn: cdp.NewConn(wire), changed: make(chan struct{})}
	go func() { _ = b.conn.Serve(b.note) }()
	t.Cleanup(func() {
		b.conn.Close() // at which it exits
		defer time.AfterFunc(3*time.Second, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
		_ = cmd.Wait()
	})
	tab := b.call("Target.createTarget", cdp.Params{"url": "about:blank"}).Text("targetId")
	wire.session = b.call("Target.attachToTarget", cdp.Params{"targetId": tab, "flatten": true}).Text("sessionId")
	for _, domain := range []string{"Page", "Runtime", "Network"} {
		b.call(domain+".enable", nil)
	}
	return b
}

// pipes carries messages that each end with a zero byte. Once it has a session, commands go to that tab.
type pipes struct {
	in, out  *os.File
	messages *bufio.Reader
	session  string
}

func (p *pipes) Read() ([]byte, error) {
	message, err := p.messages.ReadBytes(0)
	return bytes.TrimSuffix(message, []byte{0}), err
}

func (p *pipes) Write(message []byte) error {
	if p.session != "" {
		message = fmt.Appendf(nil, `{"sessionId":%q,%s`, p.session, message[1:])
	}
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p *pipes) Close() error { return errors.Join(p.out.Close(), p.in.Close()) }

func (b *browser) note(method string, params json.RawMessage) {
	parsed, _ := mcptest.Parse(string(params))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, event{method, parsed})
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *browser) call(method string, params cdp.Params) reply {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), jvmtest.Patience)
	defer cancel()
	var raw json.RawMessage
	if err := b.conn.Call(ctx, method, merged(params), &raw); err != nil {
		b.t.Fatalf("%s %v: %v\nthe console has %q", method, params, err, b.console())
	}
	answer, err := mcptest.Parse(string(raw))
	check(b.t, err)
	return answer
}

// seen returns one member of each event of a kind.
func (b *browser) seen(method, path string) (texts []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.events {
		if e.method == method {
			texts = append(texts, e.params.Text(path))
		}
	}
	return texts
}

func (b *browser) errors() []string {
	return b.seen("Runtime.exceptionThrown", "exceptionDetails.exception.description")
}

func (b *browser) console() []string {
	lines, second := b.seen("Runtime.consoleAPICalled", "args.0.value"), b.seen("Runtime.consoleAPICalled", "args.1.value")
	for i := range min(len(lines), len(second)) {
		lines[i] = strings.TrimSpace(lines[i] + " " + second[i])
	}
	return append(lines, b.errors()...)
}

func (b *browser) await(what string, happened func() bool) {
	b.t.Helper()
	for limit := time.After(jvmtest.Patience); ; {
		b.mu.Lock()
		changed := b.changed
		b.mu.Unlock()
		if happened() {
			return
		}
		select {
		case <-changed:
		case <-limit:
			b.t.Fatalf("waited in vain for %s; the console has %q", what, b.console())
		}
	}
}

// visit returns the HTTP status of the page, or the browser's name for why there is none.
func (b *browser) visit(address string) string {
	b.t.Helper()
	b.navigate("about:blank") // so that no event of the page before comes late
	if failure := b.navigate(address); failure != "" {
		return failure
	}
	return b.seen("Network.responseReceived", "response.status")[0]
}

func (b *browser) navigate(address string) (failure string) {
	b.t.Helper()
	b.mu.Lock()
	b.events = nil
	b.mu.Unlock()
	failure = b.call("Page.navigate", cdp.Params{"url": address}).Text("errorText")
	b.await(address+" to load", func() bool { return len(b.seen("Page.loadEventFired", "")) > 0 })
	return failure
}

// openShop returns once the shop is shown and would take a hot update.
func (b *browser) openShop(address string) {
	b.t.Helper()
	if status := b.visit(address); status != "200" {
		b.t.Fatalf("%s gave %s", address, status)
	}
	b.awaitText("heading", "Tea shop")
	b.await("Vite's socket", func() bool { return slices.Contains(b.console(), "[vite] connected.") })
}

func (b *browser) evaluate(expression string) reply {
	b.t.Helper()
	answer := b.call("Runtime.evaluate", cdp.Params{"expression": expression, "awaitPromise": true, "returnByValue": true})
	if answer.Has("exceptionDetails") {
		b.t.Fatalf("%s\nthe console has %q", answer.Text("result.description"), b.console())
	}
	return answer.Get("result.value")
}

// awaitText returns the middle of an element, once its text begins with prefix.
func (b *browser) awaitText(id, prefix string) (middle reply) {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf(`((id, prefix, limit) => new Promise((resolve, reject) => {
		const look = () => {
			const element = document.getElementById(id);
			if (!element?.textContent.startsWith(prefix)) return;
			const { x, y, width, height } = element.getBoundingClientRect();
			resolve({ x: x + width / 2, y: y + height / 2 });
		};
		new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true });
		setTimeout(() => reject(new Error('#' + id + ' does not say "' + prefix + '" in: ' + document.body.innerText)), limit);
		look();
	}))(%q, %q, %d)`, id, prefix, jvmtest.Patience.Milliseconds()/2))
}

func (b *browser) click(ids ...string) {
	b.t.Helper()
	for _, id := range ids {
		at := b.awaitText(id, "")
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			b.call("Input.dispatchMouseEvent", cdp.Params{"type": kind, "x": at.Get("x").Value, "y": at.Get("y").Value, "button": "left", "clickCount": 1})
		}
	}
}

// expectOneLoadThrough checks that the page was never reloaded, and that all its traffic went to one address.
// Where a proxy does not pass its socket on, Vite quietly connects to the dev server itself.
func (b *browser) expectOneLoadThrough(address string) {
	b.t.Helper()
	equal(b.t, "loads of the page", len(b.seen("Page.frameNavigated", "")), 1)
	sockets := b.seen("Network.webSocketCreated", "url")
	equal(b.t, "WebSockets", len(sockets), 1)
	for _, asked := range append(sockets, b.seen("Network.requestWillBeSent", "request.url")...) {
		if host := parsed(b.t, asked).Host; host != "" && host != parsed(b.t, address).Host {
			b.t.Errorf("the page went around the proxy, to %s", asked)
		}
	}
}

func parsed(t *testing.T, address string) *url.URL {
	t.Helper()
	at, err := url.Parse(address)
	check(t, err)
	return at
}
