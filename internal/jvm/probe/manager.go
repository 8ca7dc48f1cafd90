// Package probe is the inline engine. It puts probes where a breakpoint's requests would be, keeps track of the classes
// that it has changed for that, and hands back to those requests whatever a probe cannot do.
package probe

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm/events"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/probe/values"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Host is the target that a Manager works for.
type Host struct {
	VM       *mirror.VM
	Requests *events.Table
	// Observer is set before the first point is added.
	Observer target.Observer
	Log      logrus.FieldLogger
	// Life ends with the connection.
	Life context.Context
	// Freeze suspends every thread. It waits for the captures under way, so none may call it, and for VM.Steady.
	Freeze func() (thaw func())
	// Occupy makes pauses and stops of all threads wait until leave, and pauses of that one thread unless it is 0.
	Occupy func(jdwp.ThreadID) (leave func())
	// Started reports whether any of the program's own code may have run.
	Started func() bool
	// Go starts a goroutine.
	Go func(work func())
	// Replaced binds all breakpoints anew in a class whose code another agent has replaced.
	Replaced func(*mirror.Class)
	// Shifted is Replaced for a caller that keeps all threads out of the class. It places nothing in any other.
	Shifted func(*mirror.Reader, *mirror.Class)
	// NameThread names a thread as the stop engine does.
	NameThread func(jdwp.ThreadID, string) target.Thread
	// Imports is eval.Scope.Imports for a frame.
	Imports func(*mirror.Reader, *mirror.Frame) func() []string
}

// Manager holds the probes of one JVM. It changes nothing there until a Point that may be inline is placed.
// It is safe for concurrent use.
//
// Goroutines: once the runtime is installed, one watches the patched classes until Life ends; and each fallback that
// the Manager decides on has one until it is done.
type Manager struct {
	Host
	catalog           *values.Catalog
	runtime           atomic.Pointer[agent.Runtime] // nil until it is installed
	ownThreads, woken atomic.Pointer[[]jdwp.ThreadID]

	// Each holds a token while in use. preparing is taken before a freeze, and patching after it.
	preparing, patching chan struct{}

	mu          sync.Mutex
	closed      bool
	noRuntime   error // why this JVM gets no probes, if that is final
	points      map[*Point]bool
	classes     map[*mirror.Class]*patchedClass // changed only under patching too
	queued      map[*mirror.Class][]*probe      // waiting for the patching token
	reloaded    map[*mirror.Class][]byte
	disowned    map[*mirror.Class]bool                   // never changed again
	changeable  map[*mirror.Class]map[jdwp.MethodID]bool // see settled
	escalations map[*Escalation]bool
}

// NewManager returns a manager without probes.
func NewManager(host Host) *Manager {
	return &Manager{
		Host: host, catalog: values.NewCatalog(), preparing: make(chan struct{}, 1), patching: make(chan struct{}, 1),
		points: map[*Point]bool{}, classes: map[*mirror.Class]*patchedClass{}, reloaded: map[*mirror.Class][]byte{},
		queued: map[*mirror.Class][]*probe{}, escalations: map[*Escalation]bool{}, disowned: map[*mirror.Class]bool{},
		changeable: map[*mirror.Class]map[jdwp.MethodID]bool{},
	}
}

// Installed reports whether the JVM has been given the runtime.
func (m *Manager) Installed() bool { return m.runtime.Load() != nil }

// Close reports the last hits, and restores every class that can be. Nothing is placed after it.
func (m *Manager) Close(ctx context.Context) {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	if !m.Installed() {
		return
	}
	r := m.VM.NewReader(ctx)
	defer r.Close()
	m.retire(m.liveProbes(func(*probe) bool { return true }))
	m.restore(r)
	if err := m.runtime.Load().Close(ctx); err != nil {
		m.Log.WithError(err).Debug("could not close the probe runtime")
	}
}

func hold(token chan struct{}) (release func()) {
	token <- struct{}{}
	return func() { <-token }
}

// inBackground runs work with a reader of its own.
func (m *Manager) inBackground(work func(r *mirror.Reader)) {
	m.Go(func() {
		r := m.VM.NewReader(m.Life)
		defer r.Close()
		work(r)
	})
}
