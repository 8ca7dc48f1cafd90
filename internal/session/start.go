package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// launchTimeout bounds the time from starting a process to its first target.
	launchTimeout = 2 * time.Minute
	// lastWordsBytes is how much of a failed launch's output its error quotes.
	lastWordsBytes = 2000
)

// StartOptions are the choices that go with a launch or an attach.
type StartOptions struct {
	// Workspace replaces the client's own.
	Workspace string
	// Access, from an editor, is set before any breakpoint is armed. Empty leaves it as it is.
	Access      Access
	StopOnEntry bool
	// SuspendAll is Member.SetSuspendAll, in time for the stop on entry.
	SuspendAll bool
}

// Start launches or attaches, and returns when the first target is there. A launched program then waits for
// Member.Go. Attaching to an address that the hub already holds joins that session. An editor reuses a session of
// its workspace whose program is over while an agent is still in it.
func (c *Client) Start(ctx context.Context, spec launch.Spec, options StartOptions) (*Member, error) {
	if spec.Attach == nil && c.identity.ReadOnly {
		return nil, errors.New("launching is refused: this server runs with --read-only; attach to a running program or join a session")
	}
	if err := c.leaveImplicitJoin(); err != nil {
		return nil, err
	}
	spec.Dir = c.absolute(spec.Dir)
	address, err := c.addressOf(ctx, spec.Attach)
	if err != nil {
		return nil, err
	}
	m, r, err := c.takePlace(spec, address, c.workspaceOr(options.Workspace))
	if err != nil {
		return nil, err
	}
	m.SetSuspendAll(options.SuspendAll)
	if options.Access != "" {
		err = m.SetAgentAccess(options.Access)
	}
	if r.creator == m {
		if err == nil {
			err = m.connect(ctx, r, spec, options)
		}
		m.session.settle(r, err)
	}
	if err == nil {
		err = m.session.awaitConnected(ctx, r)
	}
	if err != nil {
		c.exit(m)
		return nil, err
	}
	return m, nil
}

// addressOf asks the hub before the machine, since a debug agent stops listening while it has a debugger.
func (c *Client) addressOf(ctx context.Context, attach *launch.Attach) (string, error) {
	if attach == nil {
		return "", nil
	}
	if attach.PID != 0 {
		if held := c.registry.addressOfProcess(ctx, attach.PID); held != "" {
			return held, nil
		}
	}
	return c.registry.backend.Address(ctx, *attach)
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
func (c *Client) takePlace(spec launch.Spec, address, workspace string) (*Member, *run, error) {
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
		s.beginRun(m, spec, address)
	}
	return m, s.run, nil
}

// beginRun needs s.mu.
func (s *Session) beginRun(creator *Member, spec launch.Spec, address string) {
	var roots []string
	for _, root := range spec.SourcePaths {
		roots = append(roots, resolve(spec.Dir, root))
	}
	s.finishRun(s.run, nil) // the one before may still be dying
	s.run = &run{
		number: s.run.number + 1, creator: creator, launched: spec.Attach == nil, address: address,
		program: cmp.Or(address, spec.MainClass, filepath.Base(spec.Jar)), firstOutput: s.output.end,
		sources: source.NewFinder(append(roots, s.workspace, spec.Dir)...), threads: map[ThreadID]threadRef{},
	}
	if spec.Attach != nil {
		s.run.pid = spec.Attach.PID
	}
	for _, b := range s.breakpoints {
		b.stopExpiry()
		b.progress = progress{}
		b.owner.notify("%s started run %d of this session; %s is armed again", creator.Who(), s.run.number, b.id)
	}
	creator.feed = s.newFeed()
}

func (m *Member) connect(ctx context.Context, r *run, spec launch.Spec, options StartOptions) error {
	s := m.session
	var first target.Target
	var err error
	if spec.Attach != nil {
		first, err = s.registry.backend.Attach(ctx, r.address, *spec.Attach)
	} else {
		first, err = s.launch(ctx, r, spec, m.client.identity.Host)
	}
	if err != nil {
		return err
	}
	if entry := first.Info().Entry; options.StopOnEntry && entry != nil {
		s.mu.Lock()
		s.add(&breakpoint{owner: m, entry: true, spec: BreakpointSpec{Place: *entry, Stop: StopOnce, MaxHits: 1, SuspendAll: m.suspendAll}})
		s.mu.Unlock()
	}
	s.adopt(r, first)
	return nil
}

// launch starts two goroutines, which end with the process: one waits for that, one adopts later targets.
func (s *Session) launch(ctx context.Context, r *run, spec launch.Spec, host launch.Host) (target.Target, error) {
	prepared, err := s.registry.backend.Prepare(ctx, spec, host)
	if err != nil {
		return nil, err
	}
	stdout, stderr := &outputWriter{session: s, stream: Stdout}, &outputWriter{session: s, stream: Stderr}
	process, err := host.Start(ctx, prepared.Command(), stdout, stderr)
	if err != nil {
		return nil, errors.Join(err, prepared.Close())
	}
	s.mu.Lock()
	r.process, r.pid, r.address = process, process.PID(), fmt.Sprint("process ", process.PID())
	abandoned := r.ending
	s.mu.Unlock()
	if abandoned {
		process.End(0)
	}
	alive, exited := context.WithCancel(context.Background())
	s.spawn(func() {
		defer exited()
		<-process.Done()
		_ = prepared.Close()
		stdout.flush()
		stderr.flush()
		code := process.ExitCode()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.finishRun(r, &code)
	})

	starting, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	first, err := prepared.Accept(starting)
	if err != nil {
		return nil, s.launchFailure(starting, alive, r, err)
	}
	s.spawn(func() {
		for {
			next, err := prepared.Accept(alive)
			if err != nil {
				return
			}
			s.adopt(r, next)
		}
	})
	return first, nil
}

// launchFailure prefers the program's own words to ours.
func (s *Session) launchFailure(starting, alive context.Context, r *run, cause error) error {
	const exitDelay = 5 * time.Second // a process closes its connection a little before it exits
	select {
	case <-alive.Done():
	case <-starting.Done():
	case <-time.After(exitDelay):
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var printed strings.Builder
	for _, chunk := range s.output.read(r.firstOutput, lastWordsBytes).Chunks {
		printed.WriteString(chunk.Text)
	}
	if r.exitCode != nil {
		cause = fmt.Errorf("the program exited with code %d before it could be debugged", *r.exitCode)
	} else if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("the program did not connect to the debugger within %s", launchTimeout)
	}
	if text := strings.TrimSpace(printed.String()); text != "" {
		return fmt.Errorf("%w: %s", cause, text)
	}
	return cause
}

// settle ends the connecting of a run, for its creator and for whoever joined meanwhile.
func (s *Session) settle(r *run, failure error) {
	s.mu.Lock()
	r.connected, r.failure = true, failure
	var after deferred
	if failure != nil && s.run == r {
		after = s.endRun()
	}
	s.wake()
	s.mu.Unlock()
	after.run()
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

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
