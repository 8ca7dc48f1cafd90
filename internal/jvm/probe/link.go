package probe

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/probe/agent"
	"github.com/tandem-debug/tandem/internal/jvm/probe/rewrite"
	"github.com/tandem-debug/tandem/jdwp"
)

// ThreadName is the name of the runtime's own thread.
const ThreadName = "Tandem watchdog"

var (
	errNotNow    = errors.New("its class was bound while no thread was free to set a probe up; set it again to have it inline")
	errOvertaken = errors.New("it was changed while its probe was being placed")
)

// originalOf returns a class's code without our probes. The runtime is installed first, if need be.
func (m *Manager) originalOf(r *mirror.Reader, class *mirror.Class, at Occasion) (*rewrite.Class, error) {
	m.mu.Lock()
	refusal, in, data := m.noRuntime, m.classes[class], m.reloaded[class]
	if m.disowned[class] {
		refusal = errAltered
	}
	m.mu.Unlock()
	switch {
	case refusal != nil:
		return nil, refusal
	case in != nil:
		return in.file, nil
	case data != nil && m.Installed():
		return parseChangeable(data)
	case at.Frozen:
		return nil, errNotNow
	}
	err := m.withThread(r, at, func(thread *mirror.Thread) (err error) {
		// Another breakpoint may have had its turn meanwhile, and the live code then has its probes.
		if in = m.patched(class); in == nil && data == nil {
			data, err = m.runtime.Load().ClassBytes(r, thread, class)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if in != nil {
		return in.file, nil
	}
	return parseChangeable(data)
}

// floatNaN is the constant as compilers write it: its tag, and its bits.
const floatNaN = "\x04\x7f\xc0\x00\x00"

// parseChangeable refuses a class whose code the JVM would shift. A redefinition merges the constants by ==, so it
// appends a NaN each time. Past index 255 the ldc that loads it becomes an ldc_w, even in the class's own bytes.
func parseChangeable(data []byte) (*rewrite.Class, error) {
	file, err := rewrite.Parse(data)
	if err == nil && bytes.Contains(data[classfile.PoolStart:][:file.File().PoolSize], []byte(floatNaN)) {
		return nil, errors.New(file.File().Name + " has the constant Float.NaN, and the JVM moves the code of such a class when it is changed")
	}
	return file, err
}

// withThread runs work with the runtime installed, and with a thread for calls.
func (m *Manager) withThread(r *mirror.Reader, at Occasion, work func(*mirror.Thread) error) error {
	if at.Thread != nil && m.Installed() {
		return work(at.Thread)
	}
	if !at.InCall {
		m.preparing <- struct{}{}
	} else {
		select { // that call may be the token's holder's
		case m.preparing <- struct{}{}:
		default:
			return errNotNow
		}
	}
	defer func() { <-m.preparing }()
	thread := at.Thread
	if thread == nil {
		defer m.VM.Steady()()
		defer m.Occupy(0)() // a stop that caught the thread in a call would leave that to time out
		loan, err := m.borrow(r)
		if err != nil {
			return err
		}
		defer m.Occupy(loan.Thread.ID)()
		defer loan.Return()
		thread = loan.Thread
	}
	if err := m.install(r, thread); err != nil {
		return err
	}
	return work(thread)
}

// borrow waits out an event that holds the thread for a moment, as the exception of its last interrupt can.
func (m *Manager) borrow(r *mirror.Reader) (*agent.Loan, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(betweenLooks) {
		if loan, err := m.borrowNow(r); !errors.Is(err, agent.ErrNoThread) || time.Now().After(deadline) {
			return loan, err
		}
	}
}

func (m *Manager) borrowNow(r *mirror.Reader) (*agent.Loan, error) {
	if runtime := m.runtime.Load(); runtime != nil {
		return runtime.Borrow(r)
	}
	m.woken.Store(new(threadsNamed(r, "Finalizer", "Common-Cleaner")))
	return agent.Borrow(r, m.Requests)
}

// install needs the preparing token.
func (m *Manager) install(r *mirror.Reader, thread *mirror.Thread) error {
	if m.Installed() {
		return nil
	}
	var runtime *agent.Runtime
	can, err := mirror.Await(r, m.VM.Conn.Capabilities())
	if can.UnrestrictedlyRedefineClasses {
		err = &agent.Refusal{Cause: agent.ErrUnsupported, Detail: "it can move the fields of a loaded class, which a probe reads by their position"}
	} else if err == nil {
		runtime, err = agent.Install(r, thread, agent.Options{Requests: m.Requests, Log: m.Log, Compile: m.compile, Answer: m.answer, Deliver: m.deliver})
	}
	if refusal := (*agent.Refusal)(nil); errors.As(err, &refusal) {
		m.giveUp(err)
	}
	if err != nil {
		return err
	}
	m.ownThreads.Store(new(threadsNamed(r, ThreadName)))
	m.VM.OnCall(runtime.Calling)
	m.runtime.Store(runtime)
	m.Go(m.watch)
	return nil
}

func (m *Manager) giveUp(why error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noRuntime = why
}

// threadsNamed leaves out what it cannot read.
func threadsNamed(r *mirror.Reader, names ...string) (threads []jdwp.ThreadID) {
	all, _ := mirror.Await(r, r.VM.Conn.AllThreads())
	r.Each(len(all), func(i int) {
		if name, _ := mirror.Await(r, r.VM.Conn.ThreadName(all[i])); slices.Contains(names, name) {
			threads = append(threads, all[i])
		}
	})
	return threads
}

// Owns reports the runtime's own thread.
func (m *Manager) Owns(thread jdwp.ThreadID) bool { return among(m.ownThreads.Load(), thread) }

// Caused reports an event that is the engine's doing, and not the program's. A thread is borrowed by an interrupt,
// and may throw its exception on after it has been returned.
func (m *Manager) Caused(r *mirror.Reader, event jdwp.Event) bool {
	if event.Kind == jdwp.EventException && among(m.woken.Load(), event.Thread) {
		thrown, err := r.TypeOf(event.Exception)
		return err == nil && thrown.Name == "java.lang.InterruptedException"
	}
	return m.Owns(event.Thread)
}

func among(threads *[]jdwp.ThreadID, thread jdwp.ThreadID) bool {
	return threads != nil && slices.Contains(*threads, thread)
}

// Flush is target.Target's.
func (m *Manager) Flush(ctx context.Context) error {
	runtime := m.runtime.Load()
	if runtime == nil {
		return nil
	}
	if err := runtime.Drain(ctx); !errors.Is(err, agent.ErrClosed) {
		return err
	}
	return nil
}

// newSite gives a probe its id. It needs the patching token.
func (m *Manager) newSite(p *probe) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	point := p.point
	if !point.mayInline() || p.Request.Cleared() {
		return errOvertaken
	}
	if point.counter == nil {
		if point.counter, err = m.runtime.Load().NewPoint(point, point.rules()); err != nil {
			return err
		}
		point.counter.Credit(point.outside.matches, point.outside.hits)
	}
	if p.site, err = point.counter.NewSite(p, p.role(), p.Trigger.Span); err == nil {
		p.inserted.ID = p.site.ID
	}
	return err
}

// switchOn lets probes take over from their requests. No thread may be in their methods.
func (m *Manager) switchOn(r *mirror.Reader, probes []*probe) {
	m.mu.Lock()
	var on, late []*probe
	for _, p := range probes {
		if p.on = p.point.mayInline(); p.on {
			p.site.Enable()
			on = append(on, p)
		} else {
			late = append(late, p)
		}
	}
	m.mu.Unlock()
	m.Requests.Mute(requestsOf(on)...)
	m.withdraw(r, errOvertaken, late...)
	m.awaitWrites(r)
}

// awaitWrites returns once the JVM has acted on all that was sent, so that the very next pass goes by it.
func (m *Manager) awaitWrites(r *mirror.Reader) {
	_, _ = mirror.Await(r, m.VM.Conn.Version()) // a JVM that has gone has no next pass
}

// recompile has the points' programs made anew, at their next pass.
func (m *Manager) recompile(points ...*Point) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range points {
		if p.counter != nil {
			p.counter.Recompile(p.rules())
		}
	}
}
