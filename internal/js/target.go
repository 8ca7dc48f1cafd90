package js

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// onlyThread is the one thread of a target.
	onlyThread target.ThreadID = 1
	// busyLimit is how long a running program may leave a call unanswered before its caller stops waiting.
	busyLimit = 2 * time.Second
	// collectedScriptBytes bounds what V8 keeps of scripts that it has collected, as it would of every condition.
	collectedScriptBytes = 1 << 20
)

var errBusy = errors.New("the program is not answering just now; a blocking call, such as execSync, keeps its inspector from running")

// identity is what is known of a target before it is asked.
type identity struct {
	info     target.Info
	thread   string
	pid      int    // zero when it is not known
	main     string // the file that it runs, if known
	launched bool
	worker   bool
	address  string // of an attached program's inspector
	page     string // the address of a page
}

// nodeTarget is one process, worker thread or page.
//
// Its goroutines: the reader, which books scripts and hands over records, and waits for no call; the loop, which runs
// jobs one at a time and does all else; and, for an attached program, one that watches for silence. All end with the connection.
type nodeTarget struct {
	identity
	conn *cdp.Conn
	log  logrus.FieldLogger
	life context.Context
	// offer gives a worker thread to the launch. It is nil for an attached program.
	offer func(*nodeTarget)
	// observer is set before served is closed.
	observer target.Observer
	served   chan struct{}
	setUp    chan struct{} // closed at the first script that is not the runtime's
	jobAdded chan struct{}
	leaving  atomic.Bool // the end of the connection is expected
	held     atomic.Bool // it waits for Start
	pausing  sync.Mutex  // held through Pause

	mu      sync.Mutex // for what the reader shares with the loop
	jobs    []func(context.Context)
	scripts map[string]*loaded
	byURL   map[string]*loaded
	ours    []string  // the ids of our own scripts
	unseen  []*loaded // scripts that no breakpoint has been tried in
	realms  map[int]*realm
	points  map[target.BreakpointID]*point
	sites   map[int]*site
	paused  *pause

	// The reader's own.
	workers   map[string]*workerLine
	prolonged bool // the next pause is one that prolong asked for
	isSetUp   bool
	logged    int

	// The loop's own.
	places     map[cdp.Location]*place
	placesByID map[string]*place
	lastSite   int
	gates      gates
	exceptions exceptionWatch
	step       *stepping
	skipped    []string // the patterns of scripts that V8 steps through
	nudged     bool     // pauseIdle has run for pauser
	diverting  bool
	pauser     chan target.Arrival
}

// newTarget starts the reader.
func newTarget(transport cdp.Transport, log logrus.FieldLogger, who identity) *nodeTarget {
	t := &nodeTarget{
		identity: who, conn: cdp.NewConn(transport), log: log, served: make(chan struct{}), setUp: make(chan struct{}), jobAdded: make(chan struct{}, 1),
		scripts: map[string]*loaded{}, byURL: map[string]*loaded{}, realms: map[int]*realm{},
		points: map[target.BreakpointID]*point{}, sites: map[int]*site{}, workers: map[string]*workerLine{},
		places: map[cdp.Location]*place{}, placesByID: map[string]*place{}, gates: gates{planted: map[gate]string{}},
	}
	t.held.Store(who.info.Waiting)
	var end context.CancelCauseFunc
	t.life, end = context.WithCancelCause(context.Background())
	go func() {
		defer end(target.ErrGone)
		defer t.closeWorkers()
		defer t.contain()
		log.WithError(t.conn.Serve(t.onEvent)).Debug("an inspector's connection has ended")
	}()
	return t
}

// contain makes a panic cost one target, whose program runs on.
func (t *nodeTarget) contain() {
	if failure := recover(); failure != nil {
		t.log.Errorf("detaching from a JavaScript program after a panic: %v\n%s", failure, debug.Stack())
		t.conn.Close()
	}
}

// open has the inspector report its scripts and contexts.
func (t *nodeTarget) open(ctx context.Context) error {
	// Older runtimes and browsers lack some of these.
	t.conn.Send("NodeRuntime.enable", nil)
	if !t.worker { // one that waited would keep its process, which carries its connection, from exiting
		t.conn.Send("NodeRuntime.notifyWhenWaitingForDisconnect", cdp.Params{"enabled": true})
	}
	if t.offer != nil {
		t.conn.Send("NodeWorker.enable", cdp.Params{"waitForDebuggerOnStart": false})
	}
	t.conn.Send("Runtime.enable", nil)
	t.conn.Send("Runtime.setMaxCallStackSizeToCapture", cdp.Params{"size": 0})
	if err := t.conn.Call(ctx, "Debugger.enable", cdp.Params{"maxScriptsCacheSize": collectedScriptBytes}, nil); err != nil {
		return err
	}
	if t.worker {
		if err := t.awaitSetUp(ctx); err != nil {
			return err
		}
	}
	if t.info.Waiting = t.held.Load(); t.info.Waiting {
		t.info.Entry = &target.Place{Method: entryMethod}
		if isFile(t.main) && !isLibrary(t.main) {
			t.info.Entry.File = t.main
		}
	}
	return t.skip(ctx, target.DefaultStepFilter())
}

// Info is part of target.Target.
func (t *nodeTarget) Info() target.Info { return t.info }

// IsProcess is part of target.Target.
func (t *nodeTarget) IsProcess(ctx context.Context, pid int) bool {
	if t.pid != 0 || t.page != "" {
		return t.page == "" && t.pid == pid
	}
	at, err := netip.ParseAddrPort(t.address)
	return err == nil && at.Addr().IsLoopback() && slices.Contains(launch.Ports(launch.Listeners(ctx, pid)), int(at.Port()))
}

// Serve is part of target.Target.
func (t *nodeTarget) Serve(observer target.Observer) {
	t.observer = observer
	close(t.served)
	go func() {
		var watching sync.WaitGroup
		if !t.launched { // a launched process that is silent usually waits for a child that is being debugged
			watching.Go(t.watchSilence)
		}
		t.loop()
		<-t.life.Done()
		watching.Wait()
		if t.leaving.Load() {
			observer.ConnectionIs(target.Closed)
		} else {
			observer.ConnectionIs(target.Lost)
		}
		observer.Gone()
	}()
}

func (t *nodeTarget) loop() {
	defer t.contain()
	for {
		select {
		case <-t.life.Done():
			return
		case <-t.jobAdded:
		}
		t.mu.Lock()
		jobs := t.jobs
		t.jobs = nil
		t.mu.Unlock()
		for _, job := range jobs {
			job(t.life)
		}
	}
}

func (t *nodeTarget) watchSilence() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for state := target.Answering; ; {
		select {
		case <-t.life.Done():
			return
		case <-ticker.C:
		}
		now := target.Answering
		if t.conn.Unanswered() > target.SilenceLimit {
			now = target.Silent
		}
		if now != state {
			state = now
			t.observer.ConnectionIs(state)
		}
	}
}

// later gives the loop a job.
func (t *nodeTarget) later(job func(context.Context)) {
	t.mu.Lock()
	t.jobs = append(t.jobs, job)
	t.mu.Unlock()
	select {
	case t.jobAdded <- struct{}{}:
	default:
	}
}

// inLoop waits for a job of the loop. The job is seen through even if the wait ends with errBusy or with ctx.
func inLoop[T any](ctx context.Context, t *nodeTarget, job func(context.Context) (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	t.later(func(ctx context.Context) {
		var err error
		value, err = job(ctx)
		done <- err
	})
	if err := t.await(ctx, done); err != nil {
		return none, err
	}
	return value, nil
}

func (t *nodeTarget) do(ctx context.Context, job func(context.Context) error) error {
	_, err := inLoop(ctx, t, func(ctx context.Context) (struct{}, error) { return struct{}{}, job(ctx) })
	return err
}

func (t *nodeTarget) await(ctx context.Context, done <-chan error) error {
	ticker := time.NewTicker(busyLimit / 20)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if errors.Is(err, cdp.ErrClosed) {
				return target.ErrGone
			}
			return err
		case <-t.life.Done():
			return target.ErrGone
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if t.conn.Unanswered() > busyLimit && !t.held.Load() && t.currentPause() == nil {
				return errBusy
			}
		}
	}
}

// note logs the failure of work that nobody waits for.
func (t *nodeTarget) note(what string, err error) {
	if err != nil && !errors.Is(err, cdp.ErrClosed) && !errors.Is(err, target.ErrGone) {
		t.log.WithError(err).Warn("could not " + what)
	}
}

// Start is part of target.Target.
func (t *nodeTarget) Start(ctx context.Context) error {
	return t.do(ctx, func(context.Context) error {
		if t.held.Swap(false) && t.worker {
			t.conn.Send("Runtime.evaluate", releaseWorker)
		}
		t.conn.Send("Runtime.runIfWaitingForDebugger", nil) // older runtimes do not say that they wait
		return nil
	})
}

// KeepStopped is part of target.Target. A paused program runs no signal handler.
func (t *nodeTarget) KeepStopped(context.Context) error { return nil }

// Detach is part of target.Target. V8 drops a session's breakpoints, and ends its pause, when the session ends.
func (t *nodeTarget) Detach(ctx context.Context) {
	t.leaving.Store(true)
	select {
	case <-t.served:
		t.note("remove the probes", t.do(ctx, t.leave))
	default:
	}
	t.conn.Close()
}

func (t *nodeTarget) leave(ctx context.Context) error {
	t.conn.Send("Debugger.setBreakpointsActive", cdp.Params{"active": false})
	t.conn.Send("Debugger.setSkipAllPauses", cdp.Params{"skip": true})
	var failure error
	for _, r := range t.installedRealms() {
		failure = errors.Join(failure, r.remote.Close(ctx))
	}
	if t.held.Load() {
		failure = errors.Join(failure, t.conn.Call(ctx, "Runtime.runIfWaitingForDebugger", nil, nil))
	}
	return failure
}

func (t *nodeTarget) threadOf() target.Thread { return target.Thread{ID: onlyThread, Name: t.thread} }

// Threads is part of target.Target.
func (t *nodeTarget) Threads(context.Context) ([]target.Thread, error) {
	return []target.Thread{t.threadOf()}, nil
}

// Reload is part of target.Target.
func (t *nodeTarget) Reload(context.Context, []string) ([]string, error) {
	return nil, nodeRuntime.Lacks("reloading code", "restart the program; breakpoints are kept")
}

// Classes is part of target.Target.
func (t *nodeTarget) Classes(context.Context, string) ([]target.Class, error) {
	return nil, nodeRuntime.Lacks("a list of classes", "set a breakpoint by file and line")
}

func unknownBreakpoint(id target.BreakpointID) error { return fmt.Errorf("%s is not armed", id) }
