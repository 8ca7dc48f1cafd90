package investigate

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/service"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// Run is one investigation. It has one goroutine, its follower, which ends with stopFollowing or when the client
// leaves the session.
type Run struct {
	// Fixed once it has started.
	in       *Investigator
	name     string
	member   *session.Member
	locator  locator
	launched *launch.Spec     // what it launched, if anything
	replaced *service.Running // the service that this stands in for, if any
	proxied  bool             // it asked for a proxy for web pages
	inPages  bool             // its session has one, whoever asked for it
	// What the client had before the run.
	settings session.Settings
	outside  *session.Member
	// configured says that the run changed those settings.
	configured bool

	stopFollowing func() // guarded by the Investigator's turn

	mu         sync.Mutex
	changed    chan struct{} // nil while nobody waits
	events     int           // counts what the follower has seen besides hits and output
	finished   bool
	waited     bool // for a reproduction
	access     session.Access
	probes     []*probe
	exceptions *probe
	made       []target.BreakpointID // of replaced targets too
	steppedTo  []session.StopID
	stepping   session.ThreadID // the thread of a step that outlasted its wait
	recording  *recording
	notes      []string // for the next report
}

// probe is a target that is armed.
type probe struct {
	located
	id target.BreakpointID
	// Guarded by Run.mu.
	ordinal, lastHit int // of its latest hit
	passes           int
	edited           bool               // its file, since it was armed
	reported         session.Breakpoint // at the last report
}

// prepare checks all that it can before anything is started.
func (r *Run) prepare(ctx context.Context, request Request) ([]located, error) {
	client := r.in.client
	runtime, err := r.in.runtimeOf(ctx, request)
	if err != nil {
		return nil, err
	}
	identity := client.Identity()
	r.locator = locator{client, runtime, []string{identity.Workspace}}
	if spec := request.Spec; spec != nil {
		dir := resolve(identity.Host.Dir(), spec.Dir)
		for _, root := range spec.SourcePaths {
			r.locator.roots = append(r.locator.roots, resolve(dir, root))
		}
		if spec.Dir != "" {
			r.locator.roots = append(r.locator.roots, dir)
		}
	}
	if wanted := r.settings; request.Configure != nil {
		request.Configure(&wanted)
		if err := wanted.Validate(); err != nil {
			return nil, coded(err, UnsupportedAction, "correct the settings in launch")
		}
		r.configured = !reflect.DeepEqual(wanted, r.settings)
	}
	if identity.ReadOnly && request.Spec != nil && launches(*request.Spec) {
		return nil, refuse(UnsupportedAction, "attach to a running program, or join a session", "launching is refused: this server runs with --read-only")
	}
	return r.locator.locateAll(request.Targets)
}

func (in *Investigator) runtimeOf(ctx context.Context, request Request) (target.Runtime, error) {
	var spec launch.Spec
	if request.Spec != nil {
		spec = *request.Spec
	}
	if named := (launch.Spec{Runtime: request.Runtime}).NamedRuntime(); named != "" {
		spec.Runtime = named
	}
	var files []string
	for _, t := range request.Targets {
		files = append(files, t.Path)
	}
	runtime, err := in.client.RuntimeOf(ctx, spec, files...)
	return runtime, coded(err, RuntimeUnavailable, "leave out runtime, and the targets' files will tell it")
}

func launches(spec launch.Spec) bool { return spec.Attach == nil && spec.Listen == nil }

// enter launches, attaches, listens or joins.
func (r *Run) enter(ctx context.Context, request Request) (err error) {
	client := r.in.client
	if request.Spec == nil && request.Session == "" {
		if r.member, err = client.Member(); errors.Is(err, session.ErrNoSession) {
			return refuse(NotReady, "give launch or launchId, or for a web page the url of its dev server", "there is nothing to debug: you are in no session, and no editor has one in this workspace")
		}
		return coded(err, NotReady, "name a session in launch.session, or ask the person for access")
	}
	if r.outside != nil && request.Spec != nil {
		if status := r.outside.Status(ctx); !status.Implicit {
			return refuse(NotReady, "leave out launch to investigate that program, or call stop_session first", "you are already in session %s", status.ID)
		}
	}
	if request.Spec == nil {
		r.member, err = client.Join(request.Session, "")
		return coded(err, NotReady, "name a session that you may join, or launch the program")
	}
	spec := *request.Spec
	spec.Runtime, request.Spec = r.locator.runtime.Name, &spec
	if r.replaced, err = r.in.withService(ctx, request); err != nil {
		return err
	}
	if r.replaced != nil {
		spec.Attach, spec.Replace = nil, &r.replaced.Service
	}
	if r.member, err = client.Start(ctx, spec, session.StartOptions{}); err != nil {
		return failedStart(err)
	}
	r.proxied = spec.Attach.Proxied()
	if r.member.Launched() {
		r.launched = &spec
	}
	return nil
}

func (r *Run) begin(ctx context.Context, request Request, targets []located) error {
	if r.configured {
		if _, err := r.in.client.Configure(request.Configure); err != nil {
			return coded(err, UnsupportedAction, "correct the settings in launch")
		}
	}
	r.inPages = r.member.Status(ctx).Reach != nil
	if err := r.widenJoined(ctx, request); err != nil {
		return err
	}
	if err := r.arm(ctx, targets); err != nil {
		return err
	}
	r.openRecording(ctx, targets, r.in.previous)
	r.follow()
	r.member.Go()
	return nil
}

// arm replaces the run's breakpoints, all or none. The follower must not be running: it would not know the first hits.
func (r *Run) arm(ctx context.Context, targets []located) error {
	access := r.member.Status(ctx).Access
	if access == session.Off || access == session.Observe && slices.ContainsFunc(targets, func(t located) bool { return t.Stop }) {
		return r.forbidden(access)
	}
	for _, t := range targets {
		if err := checkCode(ctx, r.member, t); err != nil {
			return err
		}
		if t.unreadable != nil {
			r.note("the trace shows \uFFFD for some source text: " + t.unreadable.Error())
		}
	}
	var probes []*probe
	for _, t := range targets {
		spec := t.spec()
		if t.Stop {
			spec.Stop = r.stopMode()
		}
		b, err := r.member.SetBreakpoint(spec)
		if err != nil {
			r.remove(probes)
			return refuse(InvalidTargets, fixTargets, "%s: %v", t, err)
		}
		probes = append(probes, &probe{located: t, id: b.ID})
		r.locked(func() { r.made = append(r.made, b.ID) })
	}
	r.locked(func() { r.access, r.probes, probes = access, probes, r.probes })
	r.remove(probes)
	if r.exceptions == nil {
		r.watchExceptions()
	}
	return nil
}

// stopMode keeps a forgotten target from catching every thread of a program that others depend on.
func (r *Run) stopMode() session.StopMode {
	if r.runsByItself() {
		return session.StopAlways
	}
	return session.StopOnce
}

func (r *Run) watchExceptions() {
	b, err := r.member.SetBreakpoint(session.BreakpointSpec{
		Place:    target.Place{Exception: target.AnyException, Uncaught: true},
		Captures: []string{"$exception"}, Stack: exceptionStack, MaxHits: maxExceptions,
	})
	if err != nil {
		r.note("uncaught exceptions are not recorded: " + err.Error())
		return
	}
	r.locked(func() { r.exceptions = &probe{id: b.ID} })
}

// remove fails only for what a person has removed already, or while access is off, which withdraw reports.
func (r *Run) remove(probes []*probe) {
	for _, p := range probes {
		_, _ = r.member.RemoveBreakpoint(p.id)
	}
}

func (r *Run) forbidden(access session.Access) *Error {
	switch {
	case access == session.Off:
		return refuse(UnsupportedAction, "ask the person to raise agentAccess, or give up the run with debug_finish", "the person in this session set agentAccess to off")
	case r.in.client.Identity().ReadOnly:
		return refuse(UnsupportedAction, "trace without stop", "stopping or moving the program is refused: this server runs with --read-only")
	}
	return refuse(UnsupportedAction, "trace without stop, or ask the person to raise agentAccess",
		"stopping or moving the program is refused: the person in this session set agentAccess to observe")
}

// Reinstrument replaces the targets, or arms the same again if there are none. A program that the run launched and
// that has ended is launched again, with new evidence.
func (r *Run) Reinstrument(ctx context.Context, given []Target) error {
	release, err := r.in.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	if active, _ := r.in.Active(); active != r {
		return noRun()
	}
	if given == nil {
		for _, p := range r.probes {
			given = append(given, p.Target)
		}
	}
	targets, err := r.locator.locateAll(given)
	if err != nil {
		return err
	}
	status, err := r.settledStatus(ctx)
	if err != nil {
		return err
	}
	again := r.runsByItself() && status.Created && status.State == session.ProgramOver
	if again && status.Access != session.Full {
		return r.forbidden(status.Access)
	}
	r.stopFollowing()
	defer r.follow()
	if again {
		err = r.relaunch(ctx, targets)
	} else {
		err = r.arm(ctx, targets)
	}
	if err == nil {
		r.member.Go()
	}
	return err
}

// relaunch leaves the run with an ended program when it fails, so that it can be tried again.
func (r *Run) relaunch(ctx context.Context, targets []located) error {
	last := r.currentRecording()
	last.close(relaunched)
	r.remove(r.allProbes())
	r.locked(func() { r.exceptions = nil })
	if err := r.member.Restart(ctx, *r.launched, false); err != nil {
		return failedStart(err)
	}
	if err := r.arm(ctx, targets); err != nil {
		r.member.EndProgram()
		return err
	}
	r.openRecording(ctx, targets, last.path)
	return nil
}

// runsByItself reports whether the program can be expected to reach the targets by itself.
func (r *Run) runsByItself() bool { return r.launched != nil && r.replaced == nil }

func (r *Run) allProbes() []*probe {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.exceptions == nil {
		return r.probes
	}
	return append(slices.Clip(r.probes), r.exceptions)
}

func (r *Run) note(text string) { r.locked(func() { r.notes = append(r.notes, text) }) }

func (r *Run) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}
