// Package frontend is the back end for web pages in any browser. It serves a dev server's scripts through a proxy that
// puts probes into them, and collects what those report. It cannot stop a page.
package frontend

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/js/frontend/proxy"
	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

var webRuntime = target.Runtime{
	Name: "frontend", Title: "web pages", RootException: target.AnyException,
	Extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".html", ".htm"},
}

var errNoURL = errors.New("the runtime frontend needs url, the address of the project's running dev server, and no port or process; it starts no server")

// Backend debugs the pages of a dev server.
type Backend struct {
	log logrus.FieldLogger
	// addresses lists those that a LAN endpoint may have.
	addresses func() []netip.Addr
}

// New returns the back end.
func New(log logrus.FieldLogger) *Backend { return &Backend{log, proxy.LANAddresses} }

// Runtime is part of target.Backend.
func (*Backend) Runtime() target.Runtime { return webRuntime }

// Recognises is part of target.Backend. A command that starts a dev server is a program for Node.js.
func (*Backend) Recognises([]string, string, func(string) string) bool { return false }

// CheckExpression is part of target.Backend.
func (*Backend) CheckExpression(text string) error { return probe.CheckExpression(text) }

// Prepare is part of target.Backend.
func (*Backend) Prepare(context.Context, launch.Spec, launch.Host) (target.Launch, error) {
	return nil, errNoURL
}

// Listen is part of target.Backend.
func (*Backend) Listen(launch.Listen) (target.Listener, error) { return nil, errNoURL }

// Address is part of target.Backend.
func (*Backend) Address(_ context.Context, attach launch.Attach) (string, error) {
	server, err := serverOf(attach)
	if err != nil {
		return "", err
	}
	return proxy.Origin(server), nil
}

func serverOf(attach launch.Attach) (*url.URL, error) {
	switch scope := attach.Scope; {
	case !attach.Proxied():
		return nil, errNoURL
	case scope != "" && scope != launch.ScopeAuto && scope != launch.ScopeLocal && scope != launch.ScopeLAN:
		return nil, fmt.Errorf("reproductionScope is %.40q; give auto, local or lan", scope)
	case scope == launch.ScopeLocal && attach.LANAddress != "":
		return nil, errors.New("lanAddress has no use with the reproductionScope local; give lan, or leave it out")
	}
	return proxy.ParseServer(attach.URL)
}

// Attach is part of target.Backend.
func (b *Backend) Attach(ctx context.Context, _ string, attach launch.Attach) (target.Target, error) {
	server, err := serverOf(attach)
	if err != nil {
		return nil, err
	}
	if err := awaitServer(ctx, server, attach.Timeout); err != nil {
		return nil, err
	}
	g, err := b.openGateway(server, attach)
	if err != nil {
		return nil, err
	}
	if attach.Scope == launch.ScopeLAN {
		err = g.OpenLAN(ctx, "")
	} else if attach.LANAddress != "" {
		_, err = g.proxy.Choose(attach.LANAddress)
	}
	if err != nil {
		g.proxy.Close()
		return nil, err
	}
	return g, nil
}

func awaitServer(ctx context.Context, server *url.URL, patience time.Duration) error {
	const retry = 200 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		err := proxy.Check(ctx, server)
		if err == nil || !time.Now().Before(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retry):
		}
	}
}
