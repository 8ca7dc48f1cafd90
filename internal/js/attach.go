package js

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	defaultAttachTimeout = 3 * time.Second
	attachRetryDelay     = 50 * time.Millisecond
	listedPages          = 8
)

// Address is part of target.Backend. That of a page ends with its id, since one port serves them all.
func (*Backend) Address(ctx context.Context, attach launch.Attach) (string, error) {
	if attach.PID == 0 && (attach.Port < 1 || attach.Port > 65535) {
		return "", fmt.Errorf("attach needs a process id, or a port from 1 to 65535 (it is %d)", attach.Port)
	}
	deadline := time.Now().Add(cmp.Or(attach.Timeout, defaultAttachTimeout))
	for {
		address, err := findAddress(ctx, attach)
		if !errors.As(err, new(notYet)) || time.Now().After(deadline) {
			return address, err
		}
		select {
		case <-time.After(attachRetryDelay):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// notYet is a failure that may pass while the program starts.
type notYet struct{ error }

func findAddress(ctx context.Context, attach launch.Attach) (string, error) {
	host, port := strings.ToLower(strings.Trim(attach.Host, "[] ")), attach.Port
	if attach.PID != 0 {
		at, err := inspectorOf(ctx, attach.PID)
		if err != nil {
			return "", err
		}
		if host, port = at.Addr().String(), int(at.Port()); at.Addr().IsUnspecified() {
			host = ""
		}
	}
	if host == "" || host == "127.0.0.1" {
		host = "localhost"
	}
	address := net.JoinHostPort(host, strconv.Itoa(port))
	_, all, err := list(ctx, address)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(all, func(d cdp.Debuggee) bool { return d.Type == "node" }) {
		return address, nil
	}
	page, err := choosePage(all, attach.URL)
	return address + "/" + page.ID, err
}

// list tries IPv4's loopback first, since that is what the address may have said and localhost need not resolve to it.
func list(ctx context.Context, address string) (reached string, all []cdp.Debuggee, err error) {
	candidates := []string{address}
	if port, local := strings.CutPrefix(address, "localhost:"); local {
		candidates = []string{"127.0.0.1:" + port, "[::1]:" + port}
	}
	var first error
	for _, reached = range candidates {
		switch all, err = cdp.List(ctx, reached); {
		case err == nil:
			return reached, all, nil
		case errors.Is(err, cdp.ErrNotInspector):
			return "", nil, fmt.Errorf("%s: %w; give the port of --inspect (9229 by default), not the program's own", address, err)
		}
		first = cmp.Or(first, err)
	}
	return "", nil, notYet{fmt.Errorf("cannot connect to %s: %w; check that node runs with --inspect=127.0.0.1:PORT, "+
		"or the browser with --remote-debugging-port=PORT", address, first)}
}

func choosePage(all []cdp.Debuggee, part string) (cdp.Debuggee, error) {
	pages := slices.DeleteFunc(all, func(d cdp.Debuggee) bool { return d.Type != "page" || strings.HasPrefix(d.URL, "devtools:") })
	matching := slices.DeleteFunc(slices.Clone(pages), func(d cdp.Debuggee) bool { return !strings.Contains(d.URL, part) })
	if exact := slices.DeleteFunc(slices.Clone(matching), func(d cdp.Debuggee) bool { return d.URL != part }); len(exact) > 0 {
		matching = exact
	}
	switch len(matching) {
	case 1:
		return matching[0], nil
	case 0:
		return cdp.Debuggee{}, notYet{fmt.Errorf("no page has %.100q in its address; the browser has %s", part, describePages(pages))}
	}
	return cdp.Debuggee{}, fmt.Errorf("%d pages could be meant; give a url that only one of them has: %s", len(matching), describePages(matching))
}

func describePages(pages []cdp.Debuggee) string {
	var addresses []string
	for _, page := range pages[:min(len(pages), listedPages)] {
		addresses = append(addresses, fmt.Sprintf("%.100q", withoutQuery(page.URL)))
	}
	return cmp.Or(strings.Join(addresses, ", "), "none")
}

// withoutQuery leaves out the parts of a URL that may hold a secret.
func withoutQuery(address string) string {
	return address[:strings.IndexAny(address+"?", "?#")]
}

// Attach is part of target.Backend.
func (b *Backend) Attach(ctx context.Context, address string, attach launch.Attach) (target.Target, error) {
	port, page, _ := strings.Cut(address, "/")
	reached, all, err := list(ctx, port)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(d cdp.Debuggee) bool { return page == "" && d.Type == "node" || page != "" && d.ID == page })
	if at < 0 {
		return nil, fmt.Errorf("what was at %s has gone; attach again", address)
	}
	transport, err := cdp.Dial(ctx, reached, all[at])
	if err != nil {
		return nil, fmt.Errorf("cannot attach to %s: %w", address, err)
	}
	who := identity{pid: attach.PID, address: reached, thread: "main", info: target.Info{Name: all[at].Title, Description: "Node.js"}}
	if page != "" {
		who.page, who.info = all[at].URL, target.Info{Name: withoutQuery(all[at].URL), Description: "a page in Chromium"}
	}
	t := newTarget(transport, b.log, who)
	opening, cancel := context.WithTimeoutCause(ctx, max(attach.Timeout, target.SilenceLimit), errBusy)
	defer cancel()
	if err := t.open(opening); err != nil {
		t.conn.Close()
		return nil, fmt.Errorf("cannot attach to %s: %w", address, err)
	}
	return t, nil
}
