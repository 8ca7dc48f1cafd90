package js

import (
	"context"
	"encoding/json"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/probe"
)

// keptLogs is how many of the console's calls V8 may keep the arguments of, for us who never look at them.
const keptLogs = 200

// onEvent runs in the reader.
func (t *nodeTarget) onEvent(method string, params json.RawMessage) {
	switch method {
	case "Runtime.bindingCalled":
		called := decode[struct {
			Name, Payload string
			Context       int `json:"executionContextId"`
		}](params)
		if called.Name == probe.Binding {
			t.received(called.Context, called.Payload)
		}
	case "Debugger.scriptParsed":
		t.addScript(decode[cdp.Script](params))
	case "Debugger.scriptFailedToParse":
		t.addBroken(decode[cdp.Script](params))
	case "Debugger.paused":
		p := &pause{Paused: decode[cdp.Paused](params), forBinding: t.prolonged}
		if t.prolonged = false; p.Reason == beforeScript && t.page != "" {
			t.prolong(p)
			return
		}
		t.setPause(p)
		t.later(func(ctx context.Context) { t.onPause(ctx, p) })
	case "Debugger.resumed":
		t.setPause(nil)
	case "Runtime.executionContextCreated":
		t.addRealm(decode[struct{ Context createdContext }](params).Context)
	case "Runtime.executionContextDestroyed":
		id := decode[struct{ ExecutionContextID int }](params).ExecutionContextID
		t.dropRealms(func(r *realm) bool { return r.id == id })
	case "Runtime.executionContextsCleared":
		t.dropRealms(func(*realm) bool { return true })
	case "Runtime.consoleAPICalled":
		if t.logged++; t.logged%keptLogs == 0 {
			t.later(func(context.Context) { t.conn.Send("Runtime.releaseObjectGroup", cdp.Params{"objectGroup": "console"}) })
		}
	case "NodeRuntime.waitingForDebugger":
		t.held.Store(true)
	case "NodeRuntime.waitingForDisconnect":
		t.leaving.Store(true)
		go t.seeOff()
	case "Inspector.detached": // the page was closed
		t.leaving.Store(true)
	case "NodeWorker.attachedToWorker", "NodeWorker.receivedMessageFromWorker", "NodeWorker.detachedFromWorker":
		t.onWorkerEvent(method, decode[workerEvent](params))
	}
}

// decode leaves at zero what a peer has got wrong.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// seeOff lets a process exit, which waits for the end of the connection.
func (t *nodeTarget) seeOff() {
	defer t.conn.Close()
	ctx, cancel := context.WithTimeout(t.life, 2*busyLimit)
	defer cancel()
	t.note("fetch the last records", t.flush(ctx))
	_ = t.conn.Call(ctx, "Runtime.getIsolateId", nil, nil) // its answer follows every earlier event
}
