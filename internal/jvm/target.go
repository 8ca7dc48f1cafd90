package jvm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm/bind"
	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/discover"
	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/origin"
	"github.com/tandem-debug/tandem/internal/jvm/probe"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// detachTimeout bounds an orderly detach. After it the connection is just closed, and the rest is left to Rescue.
const detachTimeout = 5 * time.Second

// quietTime is how long a JVM must have sent no event before a detach ends the connection.
const quietTime = 50 * time.Millisecond

// callGrace is how long a detach waits for calls of ours. The agent never learns of the return of one that outlives
// its connection, and refuses every debugger's calls on that thread from then on.
const callGrace = time.Second

// vmTarget is one connected JVM.
//
// Goroutines: the dispatcher ends with the connection, once every event set is dealt with; each set has one until
// it has resumed its thread or handed it to a halt, and a few of those stay until the dispatcher ends; a thread in an overdue call has one that ends when
// that call returns; and Serve starts one that watches the connection and reports its end.
type vmTarget struct {
	vm       *mirror.VM
	requests *events.Table
	binder   bind.Binder
	probes   *probe.Manager
	log      logrus.FieldLogger
	socket   net.Conn
	local    bool // its class path can be read here
	info     target.Info
	observer target.Observer

	life         context.Context // ends with the connection, or when a detach begins
	endLife      context.CancelFunc
	handlers     sync.WaitGroup
	idleHandlers atomic.Int32
	dispatched   chan struct{} // closed when the dispatcher has ended
	died         atomic.Bool   // the JVM has said that it ends
	eventSets    atomic.Int64  // how many have come
	disposing    atomic.Bool   // a detach has got as far as its last command
	startEvent   chan struct{}
	roundTrip    time.Duration
	traffic      *traffic
	reloading    chan struct{} // holds a token during a Reload

	mu           sync.Mutex
	hold         func() // lets the JVM run, while it waits for that
	running      bool
	points       map[target.BreakpointID]*point
	steps        map[jdwp.ThreadID]*stepper
	stepEnds     map[*halt]bool
	decoys       map[*events.Request]chan struct{} // each is closed when its decoy has gone
	exits        map[jdwp.ThreadID]*exitWait
	reloaded     map[*mirror.Class][sha256.Size]byte // the class files that Reload installed
	virtualStops int
}

func connect(ctx context.Context, socket net.Conn, log logrus.FieldLogger) (*vmTarget, error) {
	conn, err := jdwp.Open(ctx, socket)
	if err != nil {
		return nil, err
	}
	asked := time.Now()
	vm, err := mirror.Open(ctx, conn)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	peer, isTCP := socket.RemoteAddr().(*net.TCPAddr)
	t := &vmTarget{
		vm: vm, requests: events.NewTable(conn), log: log, socket: socket, local: isTCP && peer.IP.IsLoopback(),
		traffic: newTraffic(conn), reloading: make(chan struct{}, 1),
		dispatched: make(chan struct{}), startEvent: make(chan struct{}, 1),
		points: map[target.BreakpointID]*point{}, steps: map[jdwp.ThreadID]*stepper{},
		stepEnds: map[*halt]bool{}, decoys: map[*events.Request]chan struct{}{},
		exits: map[jdwp.ThreadID]*exitWait{}, reloaded: map[*mirror.Class][sha256.Size]byte{}, roundTrip: time.Since(asked),
	}
	vm.Remembered = t.tracedObjects
	t.binder = bind.Binder{Requests: t.requests, ClassPath: classpath.New("", nil), Go: t.inBackground}
	t.binder.LeavesMuted = func(owner any) bool {
		p, _ := owner.(*point)
		return p.probes.MayInline()
	}
	t.binder.Sources = &origin.Locator{ClassPath: t.binder.ClassPath, Log: log}
	t.life, t.endLife = context.WithCancel(context.Background())
	context.AfterFunc(t.life, t.traffic.close)
	t.probes, vm.Steady = t.newProbes(), t.traffic.steady
	go t.dispatch()
	return t, nil
}

// Info is part of target.Target.
func (t *vmTarget) Info() target.Info { return t.info }

// IsProcess is part of target.Target. JDWP does not tell a JVM's process id, so the system is asked.
func (t *vmTarget) IsProcess(ctx context.Context, pid int) bool {
	ours, isTCP := t.socket.LocalAddr().(*net.TCPAddr)
	theirs, _ := t.socket.RemoteAddr().(*net.TCPAddr)
	return isTCP && discover.IsPeer(ctx, pid, ours, theirs)
}

// Serve is part of target.Target. No event needs the observer before there is a breakpoint or a halt.
func (t *vmTarget) Serve(observer target.Observer) {
	t.observer, t.probes.Observer = observer, observer
	t.binder.Sources.Finder, t.binder.Sources.Cache = observer.Sources()
	go func() {
		t.watchHealth()
		<-t.dispatched
		observer.Gone()
	}()
}

// Detach is part of target.Target. Disposing alone would resume every thread, but an event that the agent is
// reporting at that moment can suspend its thread afterwards. So the requests go first, and their last events are answered.
func (t *vmTarget) Detach(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, detachTimeout)
	defer cancel()
	conn := t.vm.Conn
	stopWaiting := context.AfterFunc(ctx, t.endLife)
	t.probes.Close(ctx)
	stopWaiting()
	t.endLife()
	t.awaitDecoys()
	t.requests.ClearAll()
	t.leaveStepEnds(ctx)
	if t.awaitLastEvent(ctx) == nil {
		t.disposing.Store(true)
		_, _ = conn.Dispose().Wait(ctx)
	}
	_ = conn.Close()
	<-t.dispatched
}

// awaitLastEvent follows the end of all requests. The agent reports its queued events on a thread of its own, which
// no reply waits for, so only a quiet while shows that it has none left.
func (t *vmTarget) awaitLastEvent(ctx context.Context) error {
	lastCall := time.Now().Add(callGrace)
	for before := int64(-1); ; time.Sleep(quietTime) {
		if _, err := t.vm.Conn.Version().Wait(ctx); err != nil {
			return err
		}
		now := t.eventSets.Load()
		if now == before && (!t.vm.AnyCalling() || time.Now().After(lastCall)) {
			return nil
		}
		before = now
	}
}

// read runs one piece of work against the JVM.
func read[T any](ctx context.Context, t *vmTarget, work func(r *mirror.Reader) (T, error)) (T, error) {
	r := t.vm.NewReader(ctx)
	defer r.Close()
	value, err := work(r)
	if errors.Is(err, jdwp.ErrClosed) || errors.Is(err, jdwp.ErrVMDead) {
		err = target.ErrGone
	}
	return value, err
}

// Classes is part of target.Target.
func (t *vmTarget) Classes(ctx context.Context, part string) ([]target.Class, error) {
	loaded, err := read(ctx, t, func(r *mirror.Reader) ([]jdwp.Class, error) { return mirror.Await(r, t.vm.Conn.AllClasses()) })
	var classes []target.Class
	for _, class := range loaded {
		if name := mirror.TypeName(class.Signature); strings.Contains(name, part) && !mirror.IsProbeRuntime(name) {
			classes = append(classes, target.Class{
				Name: name, Proxy: mirror.IsProxyName(name), Interface: class.Kind == jdwp.TypeInterface,
				Prepared: class.Kind == jdwp.TypeArray || class.Status&jdwp.ClassPrepared != 0,
			})
		}
	}
	slices.SortFunc(classes, func(a, b target.Class) int { return cmp.Compare(a.Name, b.Name) })
	return classes, err
}
