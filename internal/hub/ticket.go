package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"
)

// tickets matches arriving connections with those who wait for them.
type tickets struct {
	waiting sync.Map // by id
}

// ticket is good for one connection.
type ticket struct {
	arrived chan *link
	failed  chan error
	void    chan struct{}
}

// await has invite hand out a new ticket, and waits for the connection that shows it.
func (ts *tickets) await(ctx context.Context, patience time.Duration, invite func(id string) error) (*link, error) {
	id, t := rand.Text(), &ticket{make(chan *link), make(chan error, 1), make(chan struct{})}
	ts.waiting.Store(id, t)
	defer ts.waiting.Delete(id)
	defer close(t.void)
	if err := invite(id); err != nil {
		return nil, err
	}
	select {
	case l := <-t.arrived:
		return l, nil
	case err := <-t.failed:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(patience):
		return nil, fmt.Errorf("it did not connect to the hub within %v", patience)
	}
}

// claim returns nil if nobody waits for the id.
func (ts *tickets) claim(id string) *ticket {
	t, _ := ts.waiting.LoadAndDelete(id)
	claimed, _ := t.(*ticket)
	return claimed
}

func (ts *tickets) fail(id, reason string) {
	if t := ts.claim(id); t != nil {
		t.failed <- errors.New(reason)
	}
}

// deliver reports whether the link has a new owner.
func (t *ticket) deliver(l *link) bool {
	select {
	case t.arrived <- l:
		return true
	case <-t.void:
		return false
	}
}
