//go:build all && linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const (
	// The fault comes after up to mostActions, or when the clients have had longestWork for them.
	mostActions = 60
	longestWork = 2 * time.Second
)

// round is one fault, from the start of its session to the last check.
type round struct {
	scene
	*lane
	t    *testing.T
	dice *rand.Rand
	// mill is the lane's, unless the program is launched.
	mill      *mill
	proxy     *jdwpproxy.Proxy
	workspace string
	engines   []string // placing a probe takes long, so only some rounds have any
	session   string
	clients   []*client // the first starts the session
	counter   *mcptest.Client
	countedBy string // its breakpoint

	began     time.Time
	actions   atomic.Int64
	underWay  tally
	journalMu sync.Mutex
	journal   strings.Builder
}

// play reports whether all went well.
func (l *lane) play(s scene) bool {
	if s.fault == hubKilled || s.fault == hubTerminated { // what earlier faults have left would go with it
		must(l.t, l.auditHub())
	}
	l.startHub()
	l.served = append(l.served, s.seed)
	if s.program == waiting || s.program == running && l.jvm == nil {
		l.startJVM(s.program == waiting)
	}
	return l.t.Run(fmt.Sprint("seed=", s.seed), func(t *testing.T) {
		r := l.newRound(t, s)
		r.work()
		r.check()
		l.seen.add(fmt.Sprintf("fault: %s, %s", s.program, s.fault), 1)
	})
}

func (l *lane) newRound(t *testing.T, s scene) *round {
	r := &round{scene: s, lane: l, t: t, dice: rand.New(rand.NewPCG(s.seed, 1)), mill: l.mill, workspace: t.TempDir(), began: time.Now()}
	r.engines = pick(r.dice, []string{"stop"}, []string{"stop", "auto"})
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s; repeat it with: make soak SEED=%d FAULTS=1\n%s", s, s.seed, &r.journal)
		}
		if t.Failed() && s.program != launched && l.jvm != nil {
			t.Logf("the JVM printed last:\n%s", l.jvm.Output()[max(0, len(l.jvm.Output())-2000):])
		}
	})
	if s.program == launched {
		r.mill = newMill(t)
		return r
	}
	var err error
	r.proxy, err = jdwpproxy.Start(l.jvm.Port, pick(r.dice, 0, 0, 0, time.Millisecond))
	must(t, err)
	t.Cleanup(r.proxy.Close)
	return r
}

func (r *round) note(format string, args ...any) {
	r.journalMu.Lock()
	defer r.journalMu.Unlock()
	fmt.Fprintf(&r.journal, "%6d ms %.300s\n", time.Since(r.began).Milliseconds(), fmt.Sprintf(format, args...))
}

func (r *round) sleepUpTo(limit time.Duration) {
	time.Sleep(time.Duration(r.dice.Int64N(int64(limit))))
}

// work lets the clients work until the fault has come.
func (r *round) work() {
	count := 1
	if !r.early {
		count += r.dice.IntN(3)
	}
	for i := range count {
		r.clients = append(r.clients, r.newClient(i))
	}
	ctx, stop := context.WithCancel(patience(r.t))
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	creator := r.clients[0]
	if r.early {
		r.mill.begin()
		working.Go(func() {
			if _, err := creator.create(ctx); err == nil {
				creator.start(ctx)
			}
		})
		r.sleepUpTo(map[program]time.Duration{running: 60 * time.Millisecond, launched: 600 * time.Millisecond}[r.program])
		r.strike()
		return
	}
	var err error
	r.session, err = creator.create(ctx)
	must(r.t, err)
	if r.counted {
		r.startCounter()
	}
	r.mill.begin()
	if r.program != waiting || r.dice.IntN(3) == 0 {
		creator.start(ctx)
	}
	if r.program == launched && r.dice.IntN(4) > 0 {
		select {
		case <-r.mill.opened:
		case <-ctx.Done():
			r.t.Fatal("the program did not start")
		}
	}
	for _, c := range r.clients {
		working.Go(func() { c.work(ctx) })
	}
	r.awaitMoment()
	r.strike()
}

// awaitMoment waits for some amount of work, or for one kind of it.
func (r *round) awaitMoment() {
	enough, ambush := r.dice.Int64N(mostActions), pick(r.dice, "", "", "step", "a slow call", "a stop of all threads")
	for late := time.Now().Add(longestWork); time.Now().Before(late); time.Sleep(2 * time.Millisecond) {
		if ambush == "" && r.actions.Load() >= enough || slices.Contains(r.underWay.present(), ambush) {
			break
		}
	}
	r.sleepUpTo(5 * time.Millisecond)
}

func (r *round) strike() {
	if r.fault == supervisorKilled && r.counted && r.dice.IntN(3) > 0 {
		r.clients[0].kill() // the supervisor's parent, which would see it die
	}
	r.note("FAULT: %s", r.fault)
	r.seen.add(struck, 1)
	for _, action := range r.underWay.present() {
		r.seen.add("under way at a fault: "+action, 1)
	}
	switch r.fault {
	case clientKilled:
		pick(r.dice, r.clients...).kill()
	case clientsKilled:
		for _, c := range r.clients {
			c.kill()
		}
	case clientFrozen:
		r.freeze(pick(r.dice, r.clients...))
	case hubKilled:
		must(r.t, syscall.Kill(r.hub, syscall.SIGKILL))
	case hubTerminated:
		must(r.t, syscall.Kill(r.hub, syscall.SIGTERM))
	case connectionCut:
		if r.dice.IntN(2) == 0 { // then many requests and events are under way
			r.note("the connection is silent first")
			r.proxy.BlackHole()
			r.sleepUpTo(200 * time.Millisecond)
		}
		r.proxy.Cut()
	case jvmKilled, supervisorKilled:
		r.killProcess()
	}
	r.sleepUpTo(40 * time.Millisecond) // those who live go on
}

// killProcess waits for its victim, which an early fault may be ahead of.
func (r *round) killProcess() {
	if r.program != launched {
		must(r.t, syscall.Kill(r.jvm.PID, syscall.SIGKILL))
		<-r.jvm.Exited()
		r.jvm = nil
		return
	}
	word := map[fault]string{jvmKilled: " Mill ", supervisorKilled: " supervise "}[r.fault]
	must(r.t, eventually(patience(r.t), func() error {
		for _, p := range r.launchedProcesses() {
			// A child of the JVM has its command line until it has called exec.
			if line, _ := p.Cmdline(); strings.Contains(line, word) {
				if threads, _ := p.NumThreads(); threads > 1 {
					return p.Kill()
				}
			}
		}
		return errors.New("there is no process to kill")
	}))
}

// freeze stops a client's process with answers on their way to it. The others must still be served.
func (r *round) freeze(victim *client) {
	victim.flood()
	_ = victim.process.Signal(syscall.SIGSTOP) // it may have left
	defer func() {
		if r.dice.IntN(2) == 0 || r.t.Failed() {
			victim.kill()
		}
		_ = victim.process.Signal(syscall.SIGCONT)
	}()
	r.sleepUpTo(300 * time.Millisecond)
	for _, c := range r.clients {
		if c != victim {
			must(r.t, c.served(patience(r.t)))
		}
	}
	if r.counted {
		r.counter.Must(r.t, "session_status", nil)
	}
}

func (r *round) startCounter() {
	r.counter = mcptest.Start(r.t, mcptest.Options{Env: r.env, Dir: r.workspace, Name: "counter"})
	r.counter.Must(r.t, "start_session", args{"session": r.session})
	if r.program == running && r.stepped.Swap(false) {
		r.forgetSteps()
	}
	engine := pick(r.dice, r.engines...)
	r.note("the counter uses the engine %s", engine)
	r.countedBy = r.counter.Must(r.t, "set_breakpoint", args{
		"class": "Stone", "line": r.fixture.Line(r.t, "counted"), "captures": []string{"turn", "id", "grain"},
		"engine": engine, "max_load": 1, "hold": true,
	}).Text("breakpointId")
}

// forgetSteps gives each worker an event. Otherwise the agent drops one hit on the line where an earlier round's step had
// ended when the fault came, which is a limit that docs/safety.md states.
func (r *round) forgetSteps() {
	first := args{"class": "Stone", "line": r.fixture.Line(r.t, "begun"), "engine": "stop", "max_load": 1, "hold": true}
	id := r.counter.Must(r.t, "set_breakpoint", first).Text("breakpointId")
	r.mill.begin()
	r.settle(patience(r.t))
	r.counter.Must(r.t, "remove_breakpoint", args{"breakpoint_id": id})
}

// counterIsAlone holds once the session has forgotten the others, with their breakpoints and their stops.
func (r *round) counterIsAlone(ctx context.Context) error {
	return eventually(ctx, func() error {
		status := r.counter.Must(r.t, "session_status", nil)
		if len(status.List("clients")) != 1 || len(status.List("breakpoints")) != 1 || status.Has("stops") {
			return fmt.Errorf("the session keeps something of a client that has gone: %s", status)
		}
		return nil
	})
}

// checkHits compares what Tandem has recorded with the program's own count.
func (r *round) checkHits(passes int) error {
	page := r.counter.Must(r.t, "list_hits", args{"breakpoint_id": r.countedBy, "limit": 20})
	if kept, dropped := page.Int("count")+page.Int("omitted"), page.Int("dropped"); kept+dropped != passes {
		return fmt.Errorf("%d hits were kept and %d dropped, but the program made %d passes: %s",
			kept, dropped, passes, r.counter.Must(r.t, "session_status", nil).Get("breakpoints"))
	}
	for _, hit := range page.List("hits") {
		value := func(i int) int { return hit.Int(fmt.Sprintf("captures.%d.value.value", i)) }
		if value(0) == 0 || value(0)*workers+value(1) != value(2) || hit.Text("threadName") != fmt.Sprint("worker-", value(1)) {
			return fmt.Errorf("a hit has wrong values: %s", hit)
		}
	}
	r.seen.add("checked: hits against the program's count", passes)
	return nil
}

func (r *round) check() {
	t, ctx := r.t, patience(r.t)
	hubLives := r.fault != hubKilled && r.fault != hubTerminated
	programLives := r.fault != jvmKilled && r.fault != supervisorKilled && (hubLives || r.program != launched)
	sessionLives := hubLives && programLives && r.fault != connectionCut

	// What the fault has ended must be over before anybody leaves in good order, which would tidy up.
	if !hubLives {
		must(t, r.hubEnded(ctx))
		r.hub = 0
	}
	if r.program == launched && !programLives {
		must(t, noneLeft(ctx, r.launchedProcesses))
	}
	settled := programLives && !sessionLives && !r.early
	if settled {
		r.settle(ctx)
	}
	for _, c := range r.clients {
		if hubLives && !sessionLives && !r.early {
			must(t, c.toldOfTheEnd(ctx))
		}
		must(t, c.depart(ctx, hubLives))
	}
	if r.counted && sessionLives {
		must(t, r.counterIsAlone(ctx))
		must(t, r.checkHits(r.settle(ctx)))
		settled = true
	}
	if r.counted {
		r.counter.Close()
	}
	if r.program == launched {
		must(t, noneLeft(ctx, r.launchedProcesses))
		return
	}
	must(t, noneLeft(ctx, rescuersOf(r.proxy.Port())))
	if programLives {
		if !settled {
			r.settle(ctx)
		}
		must(t, eventually(ctx, func() error {
			if len(launch.Listeners(ctx, r.jvm.PID)) == 0 {
				return errors.New("the JVM is still attached")
			}
			return nil
		}))
		r.mill.begin() // on whatever the session has left in the code
		r.settle(ctx)
	}
}

func (r *round) settle(ctx context.Context) (passes int) {
	r.t.Helper()
	r.note("the program is to settle")
	passes, err := r.mill.settle(ctx)
	if err == nil {
		err = eventually(ctx, func() error { return r.mill.suspended(ctx) })
	}
	if err != nil && r.program != launched {
		_ = syscall.Kill(r.jvm.PID, syscall.SIGQUIT)
		r.t.Logf("the JVM's threads:\n%s", r.threadDump())
	}
	must(r.t, err)
	return passes
}

// threadDump leaves out the workers that rest.
func (r *round) threadDump() (dump string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = eventually(ctx, func() error {
		if _, dump, _ = strings.Cut(r.jvm.Output(), "Full thread dump"); !strings.Contains(dump, "JNI global ref") {
			return errors.New("not yet")
		}
		return nil
	})
	var busy strings.Builder
	for thread := range strings.SplitSeq(dump, "\n\n") {
		if strings.Contains(thread, "\tat ") && !strings.Contains(thread, "acquireUninterruptibly") || strings.Contains(thread, "JDWP") {
			fmt.Fprintf(&busy, "%.900s\n", thread)
		}
	}
	return busy.String()
}
