package mirror

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/jdwp"
)

// Thread is one suspension of a thread. One Reader at a time may use it: see Enter.
//
// A call that outlasts its timeout has a goroutine wait for its reply, or for the end of the connection.
type Thread struct {
	ID jdwp.ThreadID

	vm         *VM
	top        jdwp.Location // zero unless an event stopped the thread, in code that is still current
	byEvent    bool
	generation int64
	turn       chan struct{}

	frames       map[int]*Cell[jdwp.Frame]
	guess        frameGuess
	noted        bool // its top frame's id is in the thread's history
	frameCount   Cell[int]
	framesOfCall int // frames on top of those that the user sees, while an overdue call runs

	framesOfProbe Cell[int]

	mu      sync.Mutex
	overdue *overdueCall
}

type overdueCall struct {
	method   *Method
	returned chan struct{}
}

// StoppedAt returns a thread that an event stopped at a location. Only such a thread can run calls.
func (vm *VM) StoppedAt(id jdwp.ThreadID, location jdwp.Location) *Thread {
	return &Thread{
		ID: id, vm: vm, top: location, byEvent: location != jdwp.Location{}, generation: vm.generation.Load(),
		turn: make(chan struct{}, 1), frames: map[int]*Cell[jdwp.Frame]{}, guess: vm.guessTopFrame(id),
	}
}

// Paused returns a thread that a command suspended.
func (vm *VM) Paused(id jdwp.ThreadID) *Thread {
	thread := vm.StoppedAt(id, jdwp.Location{})
	if vm.HasProbes() { // its top frame may be a probe's
		thread.forgetFrames()
	}
	return thread
}

func (t *Thread) frameCell(depth int) *Cell[jdwp.Frame] {
	cell := t.frames[depth]
	if cell == nil {
		cell = &Cell[jdwp.Frame]{}
		t.frames[depth] = cell
	}
	return cell
}

// Refresh forgets the frames if classes have been redefined since they were read. Enter does that too.
func (t *Thread) Refresh() {
	if now := t.vm.generation.Load(); now != t.generation {
		t.generation, t.top = now, jdwp.Location{}
		t.forgetFrames()
	}
}

// Overdue returns nil, or, after a call that timed out, a channel that is closed when that call has returned.
// The JVM suspends the thread again at that moment.
func (t *Thread) Overdue() <-chan struct{} {
	if call := t.overdueCall(); call != nil {
		return call.returned
	}
	return nil
}

func (t *Thread) overdueCall() *overdueCall {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.overdue
}

// Enter waits until no other reader uses the thread. A thread that is still inside an overdue call is suspended
// meanwhile, so that the frames beneath that call stay readable.
func (t *Thread) Enter(ctx context.Context) (leave func(), err error) {
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t.Refresh()
	if t.overdueCall() == nil {
		return func() { <-t.turn }, nil
	}
	conn := t.vm.Conn
	leave = func() {
		t.framesOfCall = 0
		t.forgetFrames()
		conn.ResumeThread(t.ID)
		_ = conn.Flush()
		<-t.turn
	}
	conn.SuspendThread(t.ID)
	count, err := conn.FrameCount(t.ID).Wait(ctx)
	if err != nil {
		leave()
		return nil, err
	}
	t.framesOfCall = count - *t.frameCount.value.Load()
	return leave, nil
}

// Call is a call of a method or constructor. The JVM checks neither the receiver nor the arguments, and crashes
// on wrong ones: the caller must have checked and converted them.
type Call struct {
	Method     *Method
	Receiver   jdwp.ObjectID // unless static or a constructor
	Arguments  []jdwp.Value
	NonVirtual bool
	Timeout    time.Duration
}

// ThrownError says that a call ended with an exception. That object is kept until the reader closes.
type ThrownError struct {
	Method    *Method
	Exception jdwp.Value
}

func (e *ThrownError) Error() string { return e.Method.Name + "() threw an exception" }

// Invoke runs a call on the thread, alone, once the reader's other branches have read all that they can.
// An object that it returns is kept until the reader closes.
func (r *Reader) Invoke(thread *Thread, call Call) (jdwp.Value, error) {
	if err := call.check(); err != nil {
		return jdwp.Value{}, err
	}
	if err := r.readyToCall(thread, call.Method); err != nil {
		return jdwp.Value{}, err
	}
	r.VM.setCalling(thread.ID, true)
	r.called = true
	reply := call.send(r.VM.Conn, thread.ID)
	thread.forgetFrames() // a call is a resume, which ends every frame id
	r.rounds++
	waiting, cancel := context.WithTimeout(r.ctx, call.Timeout)
	defer cancel()
	outcome, err := reply.Wait(waiting)
	if err != nil && waiting.Err() != nil {
		thread.awaitInBackground(call.Method, reply.Done())
		return jdwp.Value{}, fmt.Errorf("%s() timed out after %s and the thread is still inside it; "+
			"it may be waiting for a lock or for a stopped thread", call.Method.Name, call.Timeout)
	}
	r.VM.setCalling(thread.ID, false)
	if errors.Is(err, jdwp.ErrAlreadyInvoking) {
		return jdwp.Value{}, fmt.Errorf("%s() cannot run: an earlier debugger left during a call on this thread, "+
			"and the JVM allows no other on it; read fields instead, or use another thread", call.Method.Name)
	}
	if err != nil {
		return jdwp.Value{}, fmt.Errorf("calling %s(): %w", call.Method.Name, err)
	}
	return r.keepOutcome(call.Method, outcome)
}

func (r *Reader) keepOutcome(method *Method, outcome jdwp.InvokeResult) (jdwp.Value, error) {
	r.Received(outcome.Value, jdwp.ObjectValue(outcome.Exception))
	result, thrown := outcome.Value, outcome.Exception != 0
	if thrown {
		result = jdwp.ObjectValue(outcome.Exception)
	}
	if result.Tag.IsObject() && !result.IsNull() {
		if err := r.Keep(result.Object()); err != nil {
			return jdwp.Value{}, fmt.Errorf("%s() ran, but its result was collected before it could be read: %w", method.Name, err)
		}
	}
	if thrown {
		return jdwp.Value{}, &ThrownError{Method: method, Exception: result}
	}
	return result, nil
}

func (r *Reader) readyToCall(thread *Thread, method *Method) error {
	if !thread.byEvent {
		return fmt.Errorf("%s() cannot run: the JVM allows calls only on a thread that stopped at a breakpoint or after a step; "+
			"step once, or read fields instead", method.Name)
	}
	var suspensions int
	counted := r.VM.countSuspensions(thread.ID)
	err := r.All(
		func() error { _, err := r.frameCount(thread); return err },
		func() (err error) { suspensions, err = Await(r, counted); return err })
	if err == nil {
		err = r.AwaitTurn()
	}
	if overdue := thread.overdueCall(); overdue != nil {
		return fmt.Errorf("%s() cannot run: the thread is still inside %s(), which timed out", method.Name, overdue.method.Name)
	}
	if err == nil && suspensions > 1 { // the call would never start, and no error would come
		return fmt.Errorf("%s() cannot run while a stop of all threads holds this thread too; resume that stop first", method.Name)
	}
	return err
}

// AnyCalling is Calling for all threads.
func (vm *VM) AnyCalling() bool {
	vm.mu.Lock()
	defer vm.mu.Unlock()
	return len(vm.calling) > 0
}

// countSuspensions leaves out those that end by themselves. One that begins later only delays the call.
func (vm *VM) countSuspensions(thread jdwp.ThreadID) *jdwp.Call[int] {
	if vm.Steady != nil {
		defer vm.Steady()()
	}
	return vm.Conn.SuspendCount(thread)
}

// awaitInBackground keeps track of a call that timed out, since JDWP cannot cancel one.
func (t *Thread) awaitInBackground(method *Method, replied <-chan struct{}) {
	call := &overdueCall{method: method, returned: make(chan struct{})}
	t.mu.Lock()
	t.overdue = call
	t.mu.Unlock()
	go func() {
		<-replied
		t.vm.setCalling(t.ID, false)
		t.mu.Lock()
		t.overdue = nil
		t.mu.Unlock()
		close(call.returned)
	}()
}

// check is the last guard against the mistakes that crash a JVM outright.
func (c Call) check() error {
	method := c.Method
	if len(c.Arguments) != len(method.Parameters) {
		return fmt.Errorf("%s() takes %d arguments, not %d", method.Name, len(method.Parameters), len(c.Arguments))
	}
	for i, argument := range c.Arguments {
		if wanted := TagOf(method.Parameters[i]); wanted != argument.Tag && (!wanted.IsObject() || !argument.Tag.IsObject()) {
			return fmt.Errorf("argument %d of %s() is not a %s", i+1, method.Name, TypeName(method.Parameters[i]))
		}
	}
	if c.Receiver == 0 && !method.Static() && method.Name != "<init>" {
		return errors.New(method.Name + "() needs an object to be called on")
	}
	return nil
}

func (c Call) send(conn *jdwp.Conn, thread jdwp.ThreadID) *jdwp.Call[jdwp.InvokeResult] {
	method, options := c.Method, jdwp.InvokeSingleThreaded
	switch {
	case method.Name == "<init>":
		return conn.NewInstance(method.Owner.ID, thread, method.ID, c.Arguments, options)
	case method.Static() && method.Owner.Kind == jdwp.TypeInterface:
		return conn.InvokeInterfaceStatic(method.Owner.ID, thread, method.ID, c.Arguments, options)
	case method.Static():
		return conn.InvokeStatic(method.Owner.ID, thread, method.ID, c.Arguments, options)
	case c.NonVirtual:
		options |= jdwp.InvokeNonVirtual
	}
	return conn.InvokeMethod(c.Receiver, thread, method.Owner.ID, method.ID, c.Arguments, options)
}
