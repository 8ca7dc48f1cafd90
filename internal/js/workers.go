package js

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/preload"
	"github.com/tandem-debug/tandem/internal/target"
)

var releaseWorker = cdp.Params{"expression": preload.ReleaseWorker + ourSource, "disableBreaks": true}

type workerEvent struct {
	SessionID  string
	Message    string
	WorkerInfo struct{ WorkerID, URL string }
}

// workerLine is the cdp.Transport of a worker thread, within its process's connection.
type workerLine struct {
	parent   *cdp.Conn
	session  string
	messages chan []byte
	closed   chan struct{}
	end      func()
}

// onWorkerEvent runs in the reader.
func (t *nodeTarget) onWorkerEvent(method string, event workerEvent) {
	line := t.workers[event.SessionID]
	switch {
	case method == "NodeWorker.attachedToWorker":
		t.addWorker(event)
	case line == nil:
	case method == "NodeWorker.detachedFromWorker":
		delete(t.workers, event.SessionID)
		line.end()
	default:
		select {
		case line.messages <- []byte(event.Message):
		case <-line.closed:
		}
	}
}

func (t *nodeTarget) addWorker(event workerEvent) {
	line := &workerLine{parent: t.conn, session: event.SessionID, messages: make(chan []byte), closed: make(chan struct{})}
	line.end = sync.OnceFunc(func() { close(line.closed) })
	if strings.HasSuffix(event.WorkerInfo.URL, preload.Bridge) || strings.HasPrefix(event.WorkerInfo.URL, "node:") { // as that of module hooks
		go line.Close()
		return
	}
	t.workers[event.SessionID] = line
	name := path.Base(cmp.Or(event.WorkerInfo.URL, "worker"))
	go t.offer(newTarget(line, t.log, identity{
		launched: true, worker: true, thread: fmt.Sprintf("%s (%d, thread %s)", name, t.pid, event.WorkerInfo.WorkerID),
		info: target.Info{Name: name, Description: t.info.Description, Waiting: true},
	}))
}

// awaitSetUp waits until a worker has the code that gates are set in: until it is held, or runs without the preload.
func (t *nodeTarget) awaitSetUp(ctx context.Context) error {
	select {
	case <-t.setUp:
		return nil
	case <-t.life.Done():
		return target.ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *nodeTarget) closeWorkers() {
	for _, line := range t.workers {
		line.end()
	}
}

func (l *workerLine) Read() ([]byte, error) {
	select {
	case message := <-l.messages:
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	}
}

func (l *workerLine) Write(message []byte) error {
	l.parent.Send("NodeWorker.sendMessageToWorker", cdp.Params{"sessionId": l.session, "message": string(message)})
	return nil
}

func (l *workerLine) Close() error {
	l.end()
	release, _ := json.Marshal(cdp.Params{"id": -1, "method": "Runtime.evaluate", "params": releaseWorker})
	_ = l.Write(release)
	l.parent.Send("NodeWorker.detach", cdp.Params{"sessionId": l.session})
	return nil
}
