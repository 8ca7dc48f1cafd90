package jdwp

// ThreadState is what a thread is doing, or was doing when it was suspended.
type ThreadState int

// The states of a thread. HotSpot reports -1 for one that has not started.
const (
	ThreadZombie   ThreadState = 0
	ThreadRunning  ThreadState = 1
	ThreadSleeping ThreadState = 2
	ThreadMonitor  ThreadState = 3 // waiting to enter a monitor
	ThreadWaiting  ThreadState = 4
)

// ThreadStatus is a thread's state. One at a breakpoint is running and suspended.
type ThreadStatus struct {
	State     ThreadState
	Suspended bool
}

// Frame is a frame of a suspended thread.
type Frame struct {
	ID       FrameID
	Location Location
}

// OwnedMonitor is a monitor that a thread holds.
type OwnedMonitor struct {
	Object Value
	Depth  int // of the frame that took it; -1 when that is not known
}

// AllFrames is the count that makes [Conn.Frames] read to the bottom of the stack.
const AllFrames = -1

// ThreadName returns a thread's name.
func (c *Conn) ThreadName(thread ThreadID) *Call[string] {
	return send(c, c.begin(setThread, 1).thread(thread), (*decoder).string)
}

// SuspendThread adds one to a thread's suspend count. That is not enough to invoke methods on it.
func (c *Conn) SuspendThread(thread ThreadID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setThread, 2).thread(thread))
}

// ResumeThread takes one from a thread's suspend count.
func (c *Conn) ResumeThread(thread ThreadID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setThread, 3).thread(thread))
}

// ThreadStatus returns a thread's state.
func (c *Conn) ThreadStatus(thread ThreadID) *Call[ThreadStatus] {
	return send(c, c.begin(setThread, 4).thread(thread), func(d *decoder) ThreadStatus {
		return ThreadStatus{ThreadState(d.int()), d.int()&1 != 0}
	})
}

// Frames lists count frames of a suspended thread from depth start, where 0 is the top.
// A range past the bottom is an error; see [AllFrames].
func (c *Conn) Frames(thread ThreadID, start, count int) *Call[[]Frame] {
	return send(c, c.begin(setThread, 6).thread(thread).int(start).int(count), func(d *decoder) []Frame {
		return list(d, func(d *decoder) Frame { return Frame{d.frame(), d.location()} })
	})
}

// FrameCount returns the depth of a suspended thread's stack.
func (c *Conn) FrameCount(thread ThreadID) *Call[int] {
	return send(c, c.begin(setThread, 7).thread(thread), (*decoder).int)
}

// OwnedMonitors lists the objects whose monitors a suspended thread holds.
func (c *Conn) OwnedMonitors(thread ThreadID) *Call[[]Value] {
	return send(c, c.begin(setThread, 8).thread(thread), func(d *decoder) []Value {
		return list(d, (*decoder).value)
	})
}

// ContendedMonitor returns the object whose monitor a suspended thread is waiting for, or null.
func (c *Conn) ContendedMonitor(thread ThreadID) *Call[Value] {
	return send(c, c.begin(setThread, 9).thread(thread), (*decoder).value)
}

// Interrupt interrupts a thread, as Thread.interrupt does.
func (c *Conn) Interrupt(thread ThreadID) *Call[struct{}] {
	return sendEmpty(c, c.begin(setThread, 11).thread(thread))
}

// SuspendCount returns how many resumes a thread needs before it runs.
func (c *Conn) SuspendCount(thread ThreadID) *Call[int] {
	return send(c, c.begin(setThread, 12).thread(thread), (*decoder).int)
}

// OwnedMonitorsStackDepth is [Conn.OwnedMonitors] with the frame that took each.
func (c *Conn) OwnedMonitorsStackDepth(thread ThreadID) *Call[[]OwnedMonitor] {
	return send(c, c.begin(setThread, 13).thread(thread), func(d *decoder) []OwnedMonitor {
		return list(d, func(d *decoder) OwnedMonitor { return OwnedMonitor{d.value(), d.int()} })
	})
}

// IsVirtual reports whether a thread is virtual. Ask only from JDK 19: an older agent does not know the command.
func (c *Conn) IsVirtual(thread ThreadID) *Call[bool] {
	return send(c, c.begin(setThread, 15).thread(thread), (*decoder).bool)
}
