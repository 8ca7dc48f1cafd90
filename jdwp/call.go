package jdwp

import (
	"context"
	"sync"
	"sync/atomic"
)

// Call is a command that has been queued. It is safe to drop a Call, and to wait on one from several goroutines.
type Call[T any] struct {
	reply  reply
	decode func(*decoder) T
	once   sync.Once
	value  T
}

// reply is the part of a call that the reader fills. A call with a small reply is a single allocation.
type reply struct {
	conn     *Conn
	end      int64 // where the command ends in the outgoing stream
	finished atomic.Bool
	done     chan struct{} // made only when someone has to block; guarded by conn.mu
	body     decoder
	err      error
	text     *textLimit // set for a string that the reader is to cut
	small    [48]byte
}

// finish needs conn.mu.
func (r *reply) finish(err error) {
	r.err = err
	r.finished.Store(true)
	if r.done != nil {
		close(r.done)
	}
}

// Done sends the command if it is unsent, and returns a channel that is closed once Wait would not block.
func (c *Call[T]) Done() <-chan struct{} {
	r, conn := &c.reply, c.reply.conn
	conn.mu.Lock()
	if r.done == nil {
		r.done = make(chan struct{})
		if r.finished.Load() {
			close(r.done)
		}
	}
	unsent := r.end > conn.out.flushed
	conn.mu.Unlock()
	if unsent {
		_ = conn.Flush() // a failure reaches the call
	}
	return r.done
}

// Wait sends the command if it is unsent, and returns its reply. Every Wait returns the same value, sharing its slices.
// The JVM cannot cancel a command: if ctx ends first the command still runs, and a later Wait gets its reply.
func (c *Call[T]) Wait(ctx context.Context) (T, error) {
	r := &c.reply
	if !r.finished.Load() {
		select {
		case <-c.Done():
		case <-ctx.Done():
			if !r.finished.Load() {
				var zero T
				return zero, ctx.Err()
			}
		}
	}
	c.once.Do(func() {
		if r.err != nil {
			return
		}
		value := c.decode(&r.body)
		if r.err = r.body.err; r.err == nil {
			c.value = value
		}
		r.body.rest = nil
	})
	return c.value, r.err
}
