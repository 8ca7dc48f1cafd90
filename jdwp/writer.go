package jdwp

import (
	"encoding/binary"
	"fmt"
	"time"
)

const (
	// maxDirectWrite is how many unanswered bytes surely fit the socket's buffers. Beyond it a write to a frozen JVM
	// could block, so a goroutine makes it and the caller stays free to give up.
	maxDirectWrite = 8 << 10
	// maxKeptBuffer is the largest write buffer that is used again.
	maxKeptBuffer = 64 << 10
	// lastWords is how long the reader may go on after a failed write, to collect what a dying JVM sent.
	lastWords = time.Second
)

// outbox holds commands until they are written. Its offsets count bytes since the handshake.
type outbox struct {
	encoder
	start    int    // where in buf the command being encoded begins
	spare    []byte // the buffer that takes over while buf is written
	writing  bool
	queued   int64
	flushed  int64 // someone has undertaken to write up to here
	answered int64 // the JVM has read up to here, at least
}

// The command sets.
const (
	setVM            = 1
	setReferenceType = 2
	setClassType     = 3
	setArrayType     = 4
	setInterfaceType = 5
	setMethod        = 6
	setObject        = 9
	setString        = 10
	setThread        = 11
	setArray         = 13
	setClassLoader   = 14
	setEventRequest  = 15
	setFrame         = 16
	setClassObject   = 17
	setEvent         = 64
)

// begin starts a command in the shared buffer. It takes c.mu, and send, which must follow, releases it.
func (c *Conn) begin(set, command byte) *encoder {
	c.mu.Lock()
	out := &c.out
	out.start, out.err, out.sizes = len(out.buf), nil, c.sizes
	out.buf = append(out.buf, 0, 0, 0, 0, 0, 0, 0, 0, 0, set, command)
	return &out.encoder
}

// send completes the command that e holds.
func send[T any](c *Conn, e *encoder, decode func(*decoder) T) *Call[T] {
	call := &Call[T]{decode: decode}
	c.queue(e, &call.reply)
	return call
}

// sendEmpty is send for a command whose reply has no body.
func sendEmpty(c *Conn, e *encoder) *Call[struct{}] { return send(c, e, (*decoder).nothing) }

func (c *Conn) queue(e *encoder, r *reply) {
	defer c.mu.Unlock()
	r.conn, r.body.sizes = c, c.sizes
	packet := e.buf[c.out.start:]
	if len(packet) > MaxPacket {
		e.fail("%w: a command of %d bytes, and the limit is %d", ErrTooLarge, len(packet), MaxPacket)
	}
	if c.err != nil {
		e.err = c.err
	}
	if e.err != nil {
		e.buf = e.buf[:c.out.start]
		r.finish(e.err)
		return
	}
	// Ids wrap, and an invoke can stay unanswered for any time.
	c.lastID++
	for c.pending[c.lastID] != nil {
		c.lastID++
	}
	binary.BigEndian.PutUint32(packet, uint32(len(packet)))
	binary.BigEndian.PutUint32(packet[4:], c.lastID)
	c.out.queued += int64(len(packet))
	r.end = c.out.queued
	c.pending[c.lastID] = r
}

// Flush sends the queued commands, in one write where it can. It fails only if the connection had already ended.
// It does not wait for a JVM that is not reading, nor for another goroutine's write: only a reply proves that a
// command has arrived.
func (c *Conn) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	c.out.flushed = c.out.queued
	if !c.out.writing {
		c.out.writing = true
		c.drain(true)
	}
	return nil
}

// drain writes until all that was flushed is out. It needs c.mu, and releases it for each write.
func (c *Conn) drain(direct bool) {
	out := &c.out
	for c.err == nil && out.flushed > out.queued-int64(len(out.buf)) {
		if direct && out.queued-out.answered > maxDirectWrite {
			c.goroutines.Go(func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.drain(false)
			})
			return
		}
		batch := out.buf
		out.buf, out.spare, out.flushed = out.spare, nil, out.queued
		c.mu.Unlock()
		_, err := c.socket.Write(batch)
		if err != nil && c.socket.SetReadDeadline(time.Now().Add(lastWords)) != nil {
			c.end(fmt.Errorf("writing: %w", err))
		}
		c.mu.Lock()
		if err != nil {
			return // writing stays set: nothing may follow half a packet, and the reader ends the connection
		}
		if cap(batch) <= maxKeptBuffer {
			out.spare = batch[:0]
		}
	}
	out.writing = false
}
