// Package events keeps track of a JVM's event requests and of whom each is for.
package events

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

// Table holds the requests of one connection. It is safe for concurrent use.
//
// Each request has a goroutine that waits for its id and ends with that reply, or with the connection.
type Table struct {
	conn *jdwp.Conn

	mu      sync.Mutex
	byID    map[jdwp.RequestID]*Request
	unnamed map[*Request]bool // sent, with no reply yet
}

// Request is an event request. Its events suspend their own thread only, so that a condition or a capture
// never holds up another.
type Request struct {
	kind  jdwp.EventKind
	owner any
	call  *jdwp.Call[jdwp.RequestID]
	named chan struct{}

	// Guarded by Table.mu.
	id      jdwp.RequestID
	cleared bool
}

// NewTable returns an empty table.
func NewTable(conn *jdwp.Conn) *Table {
	return &Table{conn: conn, byID: map[jdwp.RequestID]*Request{}, unnamed: map[*Request]bool{}}
}

// Set makes a request on behalf of owner. On an error, also when the reader is cancelled, none stays behind.
func (t *Table) Set(r *mirror.Reader, owner any, kind jdwp.EventKind, modifiers ...jdwp.Modifier) (*Request, error) {
	request := &Request{kind: kind, owner: owner, named: make(chan struct{})}
	t.mu.Lock()
	t.unnamed[request] = true
	t.mu.Unlock()
	request.call = t.conn.SetEventRequest(kind, jdwp.SuspendEventThread, modifiers...)
	go t.awaitID(request)
	if _, err := mirror.Await(r, request.call); err != nil {
		t.Clear(request)
		return nil, err
	}
	<-request.named
	return request, nil
}

func (t *Table) awaitID(request *Request) {
	defer close(request.named)
	<-request.call.Done()
	id, err := request.call.Wait(context.Background())
	t.mu.Lock()
	delete(t.unnamed, request)
	abandoned := err == nil && request.cleared
	if err == nil && !abandoned {
		request.id, t.byID[id] = id, request
	}
	t.mu.Unlock()
	if abandoned {
		t.conn.ClearEventRequest(request.kind, id)
		_ = t.conn.Flush()
	}
}

// Clear ends requests, with the next flush. Events that are already on their way have no owner from now on.
// A nil request is ignored.
func (t *Table) Clear(requests ...*Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, request := range requests {
		if request == nil || request.cleared {
			continue
		}
		request.cleared = true
		if t.byID[request.id] == request {
			delete(t.byID, request.id)
			t.conn.ClearEventRequest(request.kind, request.id)
		}
	}
}

// ClearAll ends every request.
func (t *Table) ClearAll() {
	t.mu.Lock()
	all := slices.AppendSeq(slices.Collect(maps.Values(t.byID)), maps.Keys(t.unnamed))
	t.mu.Unlock()
	t.Clear(all...)
}

// Owner returns whom an event is for, or nil. An event can overtake the reply that names its request,
// so an unknown id waits for the requests that are under way.
func (t *Table) Owner(id jdwp.RequestID) any {
	owner, unnamed := t.lookUp(id)
	if owner != nil || len(unnamed) == 0 {
		return owner
	}
	_ = t.conn.Flush()
	for _, request := range unnamed {
		<-request.named
	}
	owner, _ = t.lookUp(id)
	return owner
}

func (t *Table) lookUp(id jdwp.RequestID) (owner any, unnamed []*Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if request := t.byID[id]; request != nil {
		return request.owner, nil
	}
	return nil, slices.Collect(maps.Keys(t.unnamed))
}
