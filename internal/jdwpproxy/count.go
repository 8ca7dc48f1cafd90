package jdwpproxy

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
)

// A command is its set in the high byte and its number in the low one.
const (
	suspendVM      = 1<<8 | 8
	resumeVM       = 1<<8 | 9
	resumeThread   = 11<<8 | 3
	compositeEvent = 64<<8 | 100

	replyFlag   = 0x80
	suspendNone = 0

	threadStart = 6
	threadDeath = 7
)

// packet has at least a header: length (4 bytes), id (4), flags (1), and a command or an error code (2).
type packet []byte

func (p packet) id() uint32      { return binary.BigEndian.Uint32(p[4:]) }
func (p packet) isReply() bool   { return p[8]&replyFlag != 0 }
func (p packet) command() uint16 { return binary.BigEndian.Uint16(p[9:]) }

// suspends reads an event set's suspend policy, the first byte of its body.
func (p packet) suspends() bool {
	return !p.isReply() && p.command() == compositeEvent && len(p) > headerSize && p[headerSize] != suspendNone
}

// startsOrEndsAThread reads the kind of a set's first event, after the policy and the count. No other kind shares a set with these.
func (p packet) startsOrEndsAThread() bool {
	const kind = headerSize + 5
	return !p.isReply() && p.command() == compositeEvent && len(p) > kind && (p[kind] == threadStart || p[kind] == threadDeath)
}

// counter finds the longest chain of commands, each sent after the reply to the one before, from an event to its
// resume. Commands that are in flight together thus count once, however they were cut into writes.
type counter struct {
	mu sync.Mutex
	// depths holds the place in the chain of each command of this suspension, by id. It is nil between suspensions.
	depths   map[uint32]int
	answered int // the greatest depth whose reply the debugger has
	finished []int

	threadEvents, freezes atomic.Int64
}

func (c *counter) toDebugger(p packet) {
	if p.startsOrEndsAThread() {
		c.threadEvents.Add(1)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case p.isReply():
		c.answered = max(c.answered, c.depths[p.id()])
	case p.suspends() && c.depths == nil:
		c.depths, c.answered = map[uint32]int{}, 0
	}
}

func (c *counter) fromDebugger(p packet) {
	if p.command() == suspendVM {
		c.freezes.Add(1)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.depths == nil:
	case p.command() == resumeThread || p.command() == resumeVM:
		c.depths, c.finished = nil, append(c.finished, c.answered+1)
	default:
		c.depths[p.id()] = c.answered + 1
	}
}

func (c *counter) take() []int {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.finished
	c.finished = nil
	return taken
}
