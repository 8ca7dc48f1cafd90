package js

import (
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/target"
)

type workerEvent struct {
	SessionID          string
	Message            string
	WaitingForDebugger bool
	WorkerInfo         struct{ WorkerID, URL string }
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
	case method == "NodeWorker.attachedToWorker" && event.WaitingForDebugger: // the preload's own thread does not wait
		t.addWorker(event)
	case method == "NodeWorker.attachedToWorker":
		go t.conn.Send("NodeWorker.detach", cdp.Params{"sessionId": event.SessionID})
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
	t.workers[event.SessionID] = line
	if address := event.WorkerInfo.URL; address == "" || strings.HasPrefix(address, "node:") || strings.HasPrefix(address, "internal/") {
		event.WorkerInfo.URL = "worker"
	}
	name := path.Base(event.WorkerInfo.URL)
	go t.offer(newTarget(line, t.log, identity{
		launched: true, thread: fmt.Sprintf("%s (%d, thread %s)", name, t.pid, event.WorkerInfo.WorkerID),
		info: target.Info{Name: name, Description: t.info.Description, Waiting: true},
	}))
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
	_ = l.Write([]byte(`{"id":-1,"method":"Runtime.runIfWaitingForDebugger"}`))
	l.parent.Send("NodeWorker.detach", cdp.Params{"sessionId": l.session})
	return nil
}
