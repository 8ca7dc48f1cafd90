package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/dap"
	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/js"
	"github.com/tandem-debug/tandem/internal/js/frontend"
	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/overview"
	"github.com/tandem-debug/tandem/internal/python"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/source"
	watching "github.com/tandem-debug/tandem/internal/watch"
	"github.com/tandem-debug/tandem/mcp"
)

type frontEnd struct {
	role  session.Role
	serve func(context.Context, io.ReadWriteCloser, *session.Client, logrus.FieldLogger) error
}

// newHandler wires the front ends to the sessions of one hub, or of one standalone process.
func newHandler(log *logrus.Logger) hub.Handler {
	backend := jvm.New(log)
	backend.Executable, _ = os.Executable()
	registry := session.NewRegistry(log, backend, python.New(log), js.New(log), frontend.New(log))
	registry.SourceCache = sourceCache()
	frontEnds := map[string]frontEnd{"dap": {session.Editor, dap.Serve}, watching.Protocol: {session.Agent, watching.Serve}, "mcp": {session.Agent, mcp.Serve}}
	return func(ctx context.Context, peer hub.Client) error {
		if peer.Protocol == hub.StatusProtocol {
			return overview.Serve(ctx, peer, registry)
		}
		front, known := frontEnds[peer.Protocol]
		if !known {
			return fmt.Errorf("the hub (%s) does not speak %q; close its clients so that a newer one can start", peer.HubBuild, peer.Protocol)
		}
		client := registry.Connect(session.Identity{
			Role: front.role, Workspace: peer.Workspace, ReadOnly: peer.ReadOnly, Tools: peer.Tools, Host: peer.Host,
			Build: peer.Build, HubBuild: peer.HubBuild, NotShared: peer.NotShared,
		})
		defer client.Close()
		return front.serve(ctx, peer.Stream, client, log.WithField("client", client.Who().ID))
	}
}

// sourceCache follows TANDEM_RUNTIME_DIR, so that a hub which is kept apart keeps its files apart too.
func sourceCache() *source.Cache {
	if dir, err := filepath.Abs(os.Getenv("TANDEM_RUNTIME_DIR")); err == nil && os.Getenv("TANDEM_RUNTIME_DIR") != "" {
		return source.NewCache(filepath.Join(dir, "sources"))
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return source.NewCache(filepath.Join(dir, "tandem", "sources"))
	}
	return nil
}
