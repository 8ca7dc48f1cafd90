package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// StartOptions are the choices that go with a launch or an attach.
type StartOptions struct {
	// Workspace replaces the client's own.
	Workspace string
	// Access, from an editor, is set before any breakpoint is armed. Empty is Full for a new run, and no change for a join.
	Access      Access
	StopOnEntry bool
	// SuspendAll is Member.SetSuspendAll, in time for the stop on entry.
	SuspendAll bool
}

// Start launches, attaches or listens. It returns when the program is there, or, where targets come later, once
// the command runs or the address is open. Targets then wait for Member.Go. Attaching to an address that the hub
// already holds joins that session. An editor reuses a session of its workspace whose program is over while an
// agent is still in it. With spec.Replace it fails with a *service.Refusal, or, once the supervisor was asked, with a
// *launch.ServiceError.
func (c *Client) Start(ctx context.Context, spec launch.Spec, options StartOptions) (*Member, error) {
	if err := c.mayStart(spec); err != nil {
		return nil, err
	}
	if err := checkPaths(spec, options.Workspace); err != nil {
		return nil, err
	}
	spec.Dir = c.absolute(spec.Dir)
	backend, err := c.backendOf(ctx, spec, nil)
	if err != nil {
		return nil, err
	}
	if spec, err = c.confirmService(ctx, backend, spec); err != nil {
		return nil, err
	}
	if err := c.leaveImplicitJoin(); err != nil {
		return nil, err
	}
	address, err := c.addressOf(ctx, backend, spec.Attach)
	if err != nil {
		return nil, err
	}
	m, r, err := c.takePlace(backend, spec, address, c.workspaceOr(options.Workspace))
	if err != nil {
		return nil, err
	}
	m.SetSuspendAll(options.SuspendAll)
	m.noteSpelling(append([]string{spec.Dir, options.Workspace}, spec.SourcePaths...)...)
	if r.creator == m && m.role() == Editor {
		options.Access = cmp.Or(options.Access, Full)
	}
	if options.Access != "" {
		err = m.SetAgentAccess(options.Access)
	}
	if r.creator == m {
		if err == nil {
			err = m.session.connect(ctx, r, options.StopOnEntry)
		}
		m.session.settle(r, err)
	}
	if err == nil {
		err = m.session.awaitConnected(ctx, r)
	}
	if err != nil {
		c.exit(m)
		return nil, m.session.withReceipt(ctx, r, err)
	}
	return m, nil
}

func (c *Client) mayStart(spec launch.Spec) error {
	if launches(spec) && c.identity.ReadOnly {
		return errors.New("launching is refused: this server runs with --read-only; attach to a running program or join a session")
	}
	if spec.Attach != nil && spec.Attach.Scope == launch.ScopeLAN && c.identity.ReadOnly {
		return errors.New("opening a LAN address is refused: this server runs with --read-only; use the scope local")
	}
	return nil
}

// addressOf asks the hub before the machine, since a debug agent stops listening while it has a debugger.
func (c *Client) addressOf(ctx context.Context, backend target.Backend, attach *launch.Attach) (string, error) {
	if attach == nil {
		return "", nil
	}
	if attach.PID != 0 {
		if held := c.registry.addressOfProcess(ctx, attach.PID); held != "" {
			return held, nil
		}
	}
	return backend.Address(ctx, *attach)
}

// addressOfProcess returns the address of the run that debugs a process, or "". A run that was attached by its
// port does not know its process, so its targets are asked.
func (r *Registry) addressOfProcess(ctx context.Context, pid int) (held string) {
	addresses := map[*liveTarget]string{}
	r.mu.Lock()
	for _, s := range r.sessions {
		s.mu.Lock()
		if s.live() && s.run.pid == pid {
			held = s.run.address
		}
		for _, t := range s.liveTargets() {
			addresses[t] = s.run.address
		}
		s.mu.Unlock()
	}
	r.mu.Unlock()
	for t, address := range addresses {
		if held == "" && t.IsProcess(ctx, pid) {
			held = address
		}
	}
	return held
}

// takePlace enters the session that the request belongs in, and returns its run, which is new unless it is joined.
func (c *Client) takePlace(backend target.Backend, spec launch.Spec, address, workspace string) (*Member, *run, error) {
	registry := c.registry
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if c.member != nil {
		return nil, nil, c.alreadyIn(c.member)
	}
	s := last(registry.where(func(s *Session) bool { return address != "" && s.live() && s.run.address == address }))
	joining := s != nil
	if !joining && c.identity.Role == Editor {
		s = last(registry.where(func(s *Session) bool { return s.workspace == workspace && !s.live() && s.has(Agent) }))
	}
	if s == nil {
		s = registry.create(workspace)
	}
	m, err := c.enter(s, false)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !joining {
		s.finishRun(s.run) // the one before may still be dying
		before := s.saveRun()
		s.beginRun(m, backend, spec, address)
		s.run.undo = before
		m.feed = s.newFeed()
		s.noteActivity(Activity{By: m.Who(), Action: "start", Text: "started debugging " + cmp.Or(listed([]string{s.run.program}), "programs that connect")})
	}
	return m, s.run, nil
}

// beginRun needs s.mu.
func (s *Session) beginRun(creator *Member, backend target.Backend, spec launch.Spec, address string) {
	var roots []string
	for _, root := range spec.SourcePaths {
		roots = append(roots, resolve(spec.Dir, root))
	}
	spec.Workspace = s.workspace
	s.run = &run{
		number: s.run.number + 1, creator: creator, spec: spec, launched: launches(spec), address: address,
		backend: backend, runtime: backend.Runtime(),
		program: cmp.Or(address, programOf(spec)), firstOutput: s.output.end, service: s.run.service,
		sources: source.NewFinder(append(roots, s.workspace, spec.Dir)...), threads: map[ThreadID]threadRef{},
	}
	if creator.role() == Editor {
		s.run.engine = creator.client.Settings().Engine
	}
	if spec.Attach != nil {
		s.run.pid = spec.Attach.PID
	}
	for _, b := range s.breakpoints {
		b.stopExpiry()
		b.progress = progress{}
	}
}

// saveRun returns what brings back the last run, for when the next never connects: a failed start must not replace
// what an agent is still reading. Both need s.mu.
func (s *Session) saveRun() (undo func()) {
	last, seen := s.run, map[*breakpoint]progress{}
	for _, b := range s.breakpoints {
		seen[b] = b.progress
	}
	return func() {
		s.run = last
		for b, before := range seen {
			b.progress = before
		}
	}
}

func launches(spec launch.Spec) bool {
	return spec.Replace != nil || spec.Attach == nil && spec.Listen == nil
}

// programOf leaves out a command's options, which may hold secrets.
func programOf(spec launch.Spec) string {
	if spec.Replace != nil {
		return "the service in " + filepath.Base(spec.Dir)
	}
	if len(spec.Command) == 0 {
		return cmp.Or(spec.MainClass, spec.Module, filepath.Base(cmp.Or(spec.Jar, spec.Program)))
	}
	name := filepath.Base(spec.Command[0])
	if len(spec.Command) > 1 && !strings.HasPrefix(spec.Command[1], "-") {
		name += " " + spec.Command[1]
	}
	return name
}

func (s *Session) connect(ctx context.Context, r *run, stopOnEntry bool) error {
	s.mu.Lock()
	r.stopOnEntry = stopOnEntry
	address := r.address
	s.mu.Unlock()
	switch {
	case r.launched:
		return s.launch(ctx, r)
	case r.spec.Listen != nil:
		return s.listen(r)
	}
	attached, err := r.backend.Attach(ctx, address, *r.spec.Attach)
	if err == nil {
		s.adopt(r, attached)
	}
	return err
}

// listen starts a goroutine that adopts targets until the run ends.
func (s *Session) listen(r *run) error {
	listener, err := r.backend.Listen(*r.spec.Listen)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ending {
		s.unlocked(func() { _ = listener.Close() })
		return target.ErrGone
	}
	r.listener, r.program = listener, "listening on "+listener.Address()
	r.address = r.program
	s.spawn(func() { s.adoptAll(context.Background(), r, listener) })
	return nil
}

// settle ends the connecting of a run, for its creator and for whoever joined meanwhile.
func (s *Session) settle(r *run, failure error) {
	s.mu.Lock()
	r.connected, r.failure = true, failure
	var after deferred
	if failure != nil && s.run == r {
		after = s.endRun()
	}
	for _, b := range s.breakpoints {
		if failure == nil && r.number > 1 && b.announced {
			b.owner.notify("%s started run %d of this session; %s is armed again", r.creator.Who(), r.number, b.id)
		}
	}
	undo := r.undo
	r.undo = nil
	s.wake()
	s.mu.Unlock()
	after.run()
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure != nil && s.run == r && undo != nil && r.number > 1 {
		undo()
	}
}

func (s *Session) awaitConnected(ctx context.Context, r *run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.await(ctx, -1, func() bool { return r.connected })
	return cmp.Or(err, r.failure)
}

func (c *Client) workspaceOr(given string) string {
	if given == "" {
		return c.identity.Workspace
	}
	given = c.absolute(given)
	if resolved, err := filepath.EvalSymlinks(given); err == nil {
		return resolved
	}
	return given
}

func (c *Client) absolute(path string) string { return resolve(c.identity.Host.Dir(), path) }

func resolve(base, path string) string { return source.Resolve(base, path) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
