package jdwp

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"sync/atomic"
)

const (
	readBufferSize   = 64 << 10
	commandComposite = 100
)

// reader hands each packet to its call or to the event queue. It decodes nothing: waiters do, in parallel.
type reader struct {
	conn   *Conn
	in     *bufio.Reader
	header [headerSize]byte
}

func newReader(c *Conn) *reader {
	return &reader{conn: c, in: bufio.NewReaderSize(counted{tune(c.socket, c.awaitsReply), &c.received}, readBufferSize)}
}

type counted struct {
	from  io.Reader
	total *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.total.Add(int64(n))
	return n, err
}

func (c *Conn) awaitsReply() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) > 0
}

func (r *reader) run() error {
	for {
		if err := r.packet(); err != nil {
			return err
		}
	}
}

func (r *reader) packet() error {
	header := r.header[:]
	if _, err := io.ReadFull(r.in, header); err != nil {
		return err
	}
	length := int32(binary.BigEndian.Uint32(header))
	if length < headerSize {
		return fmt.Errorf("%w: its length is %d", errMalformed, length)
	}
	size := int(length) - headerSize
	switch {
	case header[8]&flagReply != 0: // the agent numbers its own packets too, so the id does not tell
		return r.reply(binary.BigEndian.Uint32(header[4:]), Error(binary.BigEndian.Uint16(header[9:])), size)
	case header[9] == setEvent && header[10] == commandComposite:
		return r.eventSet(size)
	case header[9] == setVM:
		return errEcho
	default: // such as Android's DDM chunks
		return r.skip(size)
	}
}

func (r *reader) skip(size int) error {
	_, err := r.in.Discard(size)
	return err
}

func (r *reader) eventSet(size int) error {
	if size > MaxPacket-headerSize {
		return fmt.Errorf("an event set of %d bytes exceeds the limit of %d", size, MaxPacket)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r.in, body); err != nil {
		return err
	}
	return r.conn.queueEvents(body)
}

func (r *reader) reply(id uint32, code Error, size int) error {
	c := r.conn
	c.mu.Lock()
	to := c.pending[id]
	c.mu.Unlock()
	if to == nil {
		return r.skip(size)
	}
	var err error
	switch {
	case code != 0:
		c.answer(id, to, code)
		return r.skip(size)
	case to.text != nil:
		err = r.text(to, size)
	case size > MaxPacket-headerSize:
		c.answer(id, to, fmt.Errorf("%w: a reply of %d bytes, and the limit is %d; ask for less", ErrTooLarge, size, MaxPacket))
		return r.skip(size)
	default:
		err = r.body(to, size)
	}
	if err == nil {
		c.answer(id, to, nil)
	}
	return err
}

func (c *Conn) answer(id uint32, to *reply, refusal error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A Close in the meantime has failed the call, whose waiter then leaves the body alone.
	if c.err == nil {
		delete(c.pending, id)
		c.out.answered = max(c.out.answered, to.end)
		to.finish(refusal)
	}
}

func (r *reader) body(to *reply, size int) error {
	if size <= len(to.small) {
		to.body.rest = to.small[:size]
	} else {
		to.body.rest = make([]byte, size)
	}
	_, err := io.ReadFull(r.in, to.body.rest)
	return err
}

// text keeps the start of a string reply, with enough to spare to see where a character ends, and counts the rest.
func (r *reader) text(to *reply, size int) error {
	kept := min(size, 4+to.text.maxBytes+longestChar)
	if err := r.body(to, kept); err != nil {
		return err
	}
	to.text.droppedBytes = size - kept
	for left := size - kept; left > 0; {
		piece, err := r.in.Peek(min(left, readBufferSize))
		if err != nil {
			return err
		}
		to.text.droppedUnits += countUnits(piece)
		left -= len(piece)
		if err := r.skip(len(piece)); err != nil {
			return err
		}
	}
	return nil
}
