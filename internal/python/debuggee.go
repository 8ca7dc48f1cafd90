package python

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-dap"
	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/python/control"
	"github.com/tandem-debug/tandem/internal/python/debugpy"
	"github.com/tandem-debug/tandem/internal/python/probe"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// detachTimeout bounds the goodbye. Without one, the program cleans up when it sees the connection end.
const detachTimeout = 3 * time.Second

// debuggee is one Python process. Its goroutines are the connection's reader, one that watches the connection, and
// one for each event that needs requests. All end with the connection.
type debuggee struct {
	log     logrus.FieldLogger
	client  *debugpy.Client
	probe   *probe.Probe
	control *control.Control
	// address is that of debugpy's adapter. It is empty for a launched program, which has none.
	address string
	info    target.Info
	// family has the *debuggee of each process of its launch, by id.
	family *sync.Map
	// born is when the process started. It is zero unless that was on this machine.
	born time.Time

	observer target.Observer // valid once served
	served   atomic.Bool
	started  atomic.Bool
	closing  atomic.Bool // the end of the connection is no surprise
	asking   atomic.Int32
	silent   atomic.Bool

	// arming is held across each change of breakpoints.
	arming sync.Mutex

	mu     sync.Mutex
	points map[target.BreakpointID]*point
	// sources maps the program's paths to this machine's.
	sources map[string]string
	// untraced says that a thread passes breakpoints unseen, once one does.
	untraced string
}

// connect closes the socket on a failure.
func connect(ctx context.Context, socket net.Conn, address string, log logrus.FieldLogger) (_ *debuggee, err error) {
	ctx, cancel := context.WithTimeout(ctx, openingTimeout)
	defer cancel()
	t := &debuggee{log: log, address: address, points: map[target.BreakpointID]*point{}, sources: map[string]string{}}
	if t.client, err = debugpy.Attach(ctx, socket, 0, t.onEvent); err != nil {
		return nil, err
	}
	t.control, err = control.Load(ctx, t.evaluate, func() (err error) {
		t.probe, err = probe.Load(ctx, func(ctx context.Context, expression string) (string, error) {
			return t.evaluate(ctx, expression, "repl")
		})
		return err
	})
	if err != nil {
		t.client.Close()
		return nil, err
	}
	t.describe(ctx)
	return t, nil
}

// ask makes a request, and words its failure.
func (t *debuggee) ask(request func() error) error {
	t.asking.Add(1)
	defer t.asking.Add(-1)
	err := request()
	switch {
	case errors.Is(err, debugpy.ErrClosed) && t.lost():
		return target.ErrLost
	case errors.Is(err, debugpy.ErrClosed):
		return target.ErrGone
	case errors.Is(err, context.DeadlineExceeded) && t.silent.Load():
		return target.ErrSilent
	}
	return err
}

func (t *debuggee) evaluate(ctx context.Context, expression, purpose string) (result string, err error) {
	err = t.ask(func() error {
		result, err = t.client.Evaluate(ctx, expression, purpose)
		return err
	})
	return result, err
}

func (t *debuggee) lost() bool { return t.address != "" && !t.closing.Load() }

func (t *debuggee) onEvent(event string, body []byte) {
	if !t.served.Load() {
		return
	}
	var err error
	switch event {
	case probe.Event:
		var entries []record.Entry
		if entries, err = probe.Entries(body); err == nil {
			t.observer.Drained(record.Batch(entries, t))
		}
	case probe.UntracedEvent:
		var untraced probe.Untraced
		if err = json.Unmarshal(body, &untraced); err == nil {
			t.noteUntraced(untraced.Thread)
		}
	case control.Event:
		var stopped control.Stopped
		if err = json.Unmarshal(body, &stopped); err == nil {
			go t.onStop(stopped)
		}
	case control.KillEvent:
		var kill control.Kill
		if err = json.Unmarshal(body, &kill); err == nil && t.family != nil {
			go t.beforeKill(kill)
		}
	case "thread":
		var thread dap.ThreadEventBody
		if err = json.Unmarshal(body, &thread); err == nil && thread.Reason == "exited" {
			t.observer.StepAbandoned(target.ThreadID(thread.ThreadId))
		}
	case childEvent:
		t.onChild(body)
	case "terminated":
		// debugpy waits for us to close. But this event also comes ahead of the answer to disconnect, and an adapter
		// that cannot send that answer exits, which leaves the program without a debug port.
		if !t.closing.Swap(true) {
			t.client.Close()
		}
	}
	if err != nil {
		t.log.WithError(err).Warnf("could not read the event %.40q", event)
	}
}

// beforeKill saves the records that would die with a process.
func (t *debuggee) beforeKill(kill control.Kill) {
	ctx, cancel := context.WithTimeout(context.Background(), detachTimeout)
	defer cancel()
	if victim, known := t.family.Load(kill.PID); known {
		_ = victim.(*debuggee).Flush(ctx)
	}
	_ = t.control.AllowKill(ctx, kill)
}

// Serve is part of target.Target.
func (t *debuggee) Serve(observer target.Observer) {
	t.observer = observer
	t.served.Store(true)
	go func() {
		t.watch()
		if t.lost() {
			observer.ConnectionIs(target.Lost)
		} else {
			observer.ConnectionIs(target.Closed)
		}
		observer.Gone()
	}()
}

// watch reports silences until the connection ends. A call of C that keeps the interpreter's lock causes one.
func (t *debuggee) watch() {
	tick := time.NewTicker(target.SilenceLimit / 20)
	defer tick.Stop()
	var asked time.Time // when the program was given a question that it answers at once
	for {
		select {
		case <-t.client.Done():
			t.silent.Store(false)
			return
		case <-tick.C:
		}
		switch {
		case t.client.Heard().After(asked):
			if t.silent.Swap(false) {
				t.observer.ConnectionIs(target.Answering)
			}
			if t.asking.Load() > 0 {
				asked = time.Now()
				go func() { _, _ = t.client.Send(context.Background(), "threads", struct{}{}) }()
			}
		case time.Since(asked) > target.SilenceLimit && !t.silent.Swap(true):
			t.observer.ConnectionIs(target.Silent)
		}
	}
}

func (t *debuggee) describe(ctx context.Context) {
	program := t.probe.Program()
	launched := t.address == ""
	t.info = target.Info{Description: "Python " + program.Version, Waiting: launched}
	if !launched {
		t.info.Waiting, _ = t.control.AwaitsDebugger(ctx)
	}
	if len(program.Argv) > 0 && program.Argv[0] != "" {
		t.info.Name = filepath.Base(program.Argv[0])
	}
	p, err := inspect(ctx, program.PID)
	switch {
	case launched:
		t.born = time.Now()
		if err == nil {
			t.info.Name, t.info.Entry = p.Name(), entryOf(p)
		}
	case err == nil && source.Same(p.dir, program.Dir): // the id alone may be one from another machine
		t.born = p.started(ctx)
	}
}

// Info is part of target.Target.
func (t *debuggee) Info() target.Info { return t.info }

// IsProcess is part of target.Target.
func (t *debuggee) IsProcess(_ context.Context, pid int) bool {
	return pid == t.probe.Program().PID && !t.born.IsZero()
}

// Start is part of target.Target.
func (t *debuggee) Start(ctx context.Context) error {
	if t.started.Swap(true) {
		return nil
	}
	return t.ask(func() error { return t.client.Run(ctx) })
}

// Flush is part of target.Target.
func (t *debuggee) Flush(ctx context.Context) error {
	t.mu.Lock()
	idle := len(t.points) == 0
	t.mu.Unlock()
	if idle {
		return nil
	}
	return t.probe.Flush(ctx)
}

// Threads is part of target.Target.
func (t *debuggee) Threads(ctx context.Context) (threads []target.Thread, err error) {
	var body dap.ThreadsResponseBody
	err = t.ask(func() error { return t.client.Call(ctx, "threads", struct{}{}, &body) })
	for _, thread := range body.Threads {
		threads = append(threads, target.Thread{ID: target.ThreadID(thread.Id), Name: thread.Name})
	}
	return threads, err
}

// ThreadStates is part of target.Target. Python does not say who owns a lock, nor what a call of C is doing.
func (t *debuggee) ThreadStates(ctx context.Context, _ []target.ThreadID, count int) (states []target.ThreadState, err error) {
	threads, err := t.Threads(ctx)
	for _, thread := range threads {
		frames, err := t.probe.Frames(ctx, thread.ID)
		if err != nil { // it has ended
			continue
		}
		state := target.ThreadState{Thread: thread, State: "running", Depth: len(frames)}
		if len(frames) > 0 && isWait(frames[0]) {
			state.State = "waiting"
		}
		for i, frame := range frames[:min(count, len(frames))] {
			state.Frames = append(state.Frames, t.Locate(frame))
			if state.RuntimeFrames == i && isStandard(string(frame.File)) {
				state.RuntimeFrames++
			}
		}
		states = append(states, state)
	}
	return states, err
}

func isWait(top record.Frame) bool {
	waits := []record.Text{"wait", "join", "_wait_for_tstate_lock", "select", "accept", "readinto", "_worker", "_shutdown"}
	return isStandard(string(top.File)) && slices.Contains(waits, top.Function)
}

// Reload is part of target.Target.
func (*debuggee) Reload(context.Context, []string) ([]string, error) {
	return nil, python.Lacks("reloading code", "restart the program")
}

// Classes is part of target.Target.
func (*debuggee) Classes(context.Context, string) ([]target.Class, error) {
	return nil, python.Lacks("listing classes", "set breakpoints by file and line")
}

// KeepStopped is part of target.Target. A stopped thread stays so by itself.
func (*debuggee) KeepStopped(context.Context) error { return nil }

// Detach is part of target.Target.
func (t *debuggee) Detach(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, detachTimeout)
	defer cancel()
	t.closing.Store(true)
	err := errors.Join(t.control.Unload(ctx), t.probe.Unload(ctx), t.Start(ctx))
	if err != nil {
		t.log.WithError(err).Debug("could not tidy up before detaching")
	}
	t.client.Disconnect(ctx)
}
