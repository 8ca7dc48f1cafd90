package dap

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

var errStartCancelled = errors.New("the start was cancelled, since the editor ended this debug session")

// debuggee is the editor's place in its session.
type debuggee struct {
	member  *session.Member
	noDebug bool
	guards  atomic.Pointer[session.Guards] // of its logpoints
	plan    plan                           // guarded by startTurn
	// capturePoints are those of the captures attribute. They have no mark in the editor that could tell of trouble.
	capturePoints sync.Map // by id
	// configuring is cancelled by configurationDone.
	configuring context.Context
	configured  context.CancelFunc
	fed         chan struct{} // closed when the feed has sent its last event
}

func (c *connection) launch(ctx context.Context, attributes launchAttributes) (any, error) {
	p, err := c.planLaunch(attributes)
	if err != nil {
		return nil, err
	}
	return c.begin(ctx, p)
}

func (c *connection) attach(ctx context.Context, attributes attachAttributes) (any, error) {
	p, err := c.planAttach(attributes)
	if err != nil {
		return nil, err
	}
	return c.begin(ctx, p)
}

func (c *connection) planLaunch(attributes launchAttributes) (plan, error) {
	p, err := attributes.plan()
	if err != nil {
		return p, err
	}
	if p.spec, err = attributes.Spec(c.client.Identity().Host.Dir()); err != nil {
		return p, err
	}
	p.options.StopOnEntry = attributes.StopOnEntry && !attributes.NoDebug
	if attributes.NoDebug {
		p.noDebug, p.captures = true, nil
	}
	if p.spec.Terminal, err = c.terminal(attributes.Console); err != nil {
		return p, err
	}
	return p.withRuntime(c.leaving, c.client)
}

func (c *connection) planAttach(attributes attachAttributes) (plan, error) {
	p, err := attributes.plan()
	if err != nil {
		return p, err
	}
	p.join = attributes.Session
	if p.spec, err = attributes.Spec(); err != nil {
		return p, err
	}
	return p.withRuntime(c.leaving, c.client)
}

// configure comes before a start, since the run takes its default engine from the settings.
func (c *connection) configure(p plan) {
	_, _ = c.client.Configure(func(s *session.Settings) { s.StepFilter, s.Engine = p.stepFilter, p.engine }) // the plan has checked them
}

func (c *connection) enter(p plan) (*session.Member, error) {
	c.configure(p)
	if p.join != "" {
		return c.join(p.join, p.options)
	}
	return c.client.Start(c.leaving, p.spec, p.options)
}

func (c *connection) join(id string, options session.StartOptions) (*session.Member, error) {
	member, err := c.client.Join(id, options.Workspace)
	if err != nil {
		return nil, err
	}
	member.SetSuspendAll(options.SuspendAll)
	if options.Access != "" {
		err = member.SetAgentAccess(options.Access)
	}
	return member, err
}

// begin enters a session. The editor hears of it after the response.
func (c *connection) begin(ctx context.Context, p plan) (any, error) {
	c.startTurn <- struct{}{}
	defer func() { <-c.startTurn }()
	if c.current.Load() != nil {
		return nil, errors.New("this adapter has a debug session already; start another adapter for another one")
	}
	if c.leaving.Err() != nil {
		return nil, errStartCancelled
	}
	member, err := c.enter(p)
	if err != nil && c.leaving.Err() != nil {
		return nil, errStartCancelled
	}
	if err != nil {
		return nil, err
	}
	d := &debuggee{member: member, noDebug: p.noDebug, plan: p, fed: make(chan struct{})}
	d.configuring, d.configured = context.WithCancel(ctx)
	c.applyPlan(d)
	status := member.Status(ctx)
	c.current.Store(d)
	return afterwards(func() {
		c.introduce(status)
		c.out.event("initialized", nil)
		c.work.Go(func() { newFeed(c, d, status.Access).run(ctx) })
	}), nil
}

// applyPlan sets what belongs to the editor and not to the program.
func (c *connection) applyPlan(d *debuggee) {
	d.guards.Store(new(d.plan.guards))
	for i, point := range d.member.ReplaceBreakpoints("captures", d.plan.captures) {
		if point.Err != nil {
			c.say("captures[%d] is not set: %v", i, point.Err)
		} else {
			d.capturePoints.Store(point.ID, true)
		}
	}
}

func (d *debuggee) isCapturePoint(id target.BreakpointID) bool {
	_, is := d.capturePoints.Load(id)
	return is
}

func (c *connection) introduce(status session.Status) {
	if reason := c.client.Identity().NotShared; reason != "" {
		c.say("Tandem session %s is not shared: %s", status.ID, reason)
	} else {
		c.say("Tandem session %s: agents and other editors can join it by this id.", status.ID)
	}
	c.tellProgram(status)
}

func (c *connection) tellProgram(status session.Status) {
	if status.Listening != "" {
		c.say("Listening on %s. Start the program with %s", status.Listening, status.Option)
		return
	}
	if reach := status.Reach; reach != nil {
		c.say("Open %s in a browser.", reach.Local)
		if reach.LAN != "" {
			c.say("On another device open %s, which tandem status shows as a QR code.", reach.LAN)
		}
		return
	}
	process := dap.ProcessEventBody{Name: status.Program, SystemProcessId: status.PID, IsLocalProcess: status.PID != 0, StartMethod: "attach"}
	if status.Launched && status.Created {
		process.StartMethod = "launch"
	}
	c.out.event("process", process)
}

func (c *connection) configurationDone(_ context.Context, member *session.Member, _ struct{}) (any, error) {
	c.current.Load().configured()
	// An editor that is gone must not start its program on the way out.
	if c.leaving.Err() == nil {
		member.Go()
	}
	return nil, nil
}

func (c *connection) terminate(context.Context, struct{}) (any, error) {
	c.end(true)
	return nil, nil
}

// disconnectArguments tells an absent terminateDebuggee from false, which go-dap cannot.
type disconnectArguments struct {
	TerminateDebuggee *bool `json:"terminateDebuggee"`
}

func (c *connection) disconnect(_ context.Context, arguments disconnectArguments) (any, error) {
	c.end(arguments.TerminateDebuggee == nil || *arguments.TerminateDebuggee)
	return afterwards(c.hangUp), nil
}

// end ends a program that this editor launched, if asked to, and otherwise leaves. It returns after terminated.
func (c *connection) end(endProgram bool) {
	c.leave()
	c.startTurn <- struct{}{} // a start in progress has now given up, or succeeded
	<-c.startTurn
	if d := c.current.Load(); d != nil {
		d.member.CloseGateway() // or a port on the LAN would stay open for as long as an agent stays in
		if !endProgram || !d.member.EndProgram() {
			c.client.Leave()
		}
		<-d.fed
	}
	c.sendTerminated()
}

func (c *connection) sendTerminated() {
	c.terminated.Do(func() { c.out.event("terminated", nil) })
}
