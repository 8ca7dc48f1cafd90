package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

// UnknownRuntimeError refuses the name of a runtime that has no back end.
type UnknownRuntimeError struct {
	Name  string
	Known []string
}

func (e *UnknownRuntimeError) Error() string {
	return fmt.Sprintf("there is no runtime %.40q; give one of %s", e.Name, strings.Join(e.Known, ", "))
}

// RuntimeOf tells the runtime that spec would debug. files are the sources that the client means to set breakpoints in.
func (c *Client) RuntimeOf(ctx context.Context, spec launch.Spec, files ...string) (target.Runtime, error) {
	backend, err := c.backendOf(ctx, spec, files)
	if err != nil {
		return target.Runtime{}, err
	}
	return backend.Runtime(), nil
}

// Runtime is that of the session's latest run.
func (m *Member) Runtime() target.Runtime { return m.backend().Runtime() }

func (m *Member) backend() target.Backend {
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	return m.session.run.backend
}

// backendOf goes from what the client said to what the machine shows. The files come before a command, which may
// be a launcher in one language of a program in another, and before a port, which may be a tunnel's.
func (c *Client) backendOf(ctx context.Context, spec launch.Spec, files []string) (target.Backend, error) {
	r := c.registry
	if name := spec.NamedRuntime(); name != "" {
		if implied := (launch.Spec{Attach: spec.Attach}).NamedRuntime(); spec.Attach.Proxied() && name != implied {
			return nil, fmt.Errorf("url alone names a dev server, which is for the runtime %s; give port too, or leave out runtime", implied)
		}
		return r.backendNamed(name)
	}
	if spec.Attach != nil && spec.Attach.PID != 0 {
		if backend := c.recognise(ctx, spec); backend != nil {
			return backend, nil
		}
	}
	for _, file := range append([]string{spec.Program}, files...) {
		if backend := r.ownerOf(file); backend != nil {
			return backend, nil
		}
	}
	return cmp.Or(c.recognise(ctx, spec), r.backends[0]), nil
}

// recognise returns the back end that knows the spec's command or process, or nil.
func (c *Client) recognise(ctx context.Context, spec launch.Spec) target.Backend {
	for _, argv := range spec.CommandLines(ctx) {
		for _, backend := range c.registry.backends {
			if backend.Recognises(argv, c.absolute(spec.Dir), c.identity.Host.Getenv) {
				return backend
			}
		}
	}
	return nil
}

func (r *Registry) backendNamed(name string) (target.Backend, error) {
	known := []string{"auto"}
	for _, backend := range r.backends {
		if backend.Runtime().Name == name {
			return backend, nil
		}
		known = append(known, backend.Runtime().Name)
	}
	return nil, &UnknownRuntimeError{name, known}
}

// ownerOf returns the first back end whose sources end as the file does, or nil.
func (r *Registry) ownerOf(file string) target.Backend {
	if at := slices.IndexFunc(r.backends, func(b target.Backend) bool { return b.Runtime().Owns(file) }); at >= 0 {
		return r.backends[at]
	}
	return nil
}

// languageOf returns the back end that reads the expressions at a place. An editor sends the breakpoints of all its
// languages, whatever is being debugged.
func (r *Registry) languageOf(place target.Place, debugged target.Backend) target.Backend {
	if owner := r.ownerOf(place.File); owner != nil && !debugged.Runtime().Owns(place.File) {
		return owner
	}
	return debugged
}

// whyForeign is empty unless the place is in another runtime's file.
func (t *liveTarget) whyForeign(place target.Place) string {
	owner := t.session.registry.languageOf(place, t.run.backend).Runtime()
	if owner.Name == t.run.runtime.Name {
		return ""
	}
	return fmt.Sprintf("%s is a file for %s, and this session debugs %s; start one with runtime %q for it",
		filepath.Base(place.File), owner.Title, t.run.runtime.Title, owner.Name)
}
