// Package probe is the JavaScript that runs inside a debugged program, and its Go side.
//
// An expression is parsed here and sent once, as a tree that the runtime interprets under a capture.Level. What is
// compiled into the program's scope is only a reader: a function that gives the values of the expression's free names.
package probe

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/internal/record"
)

const (
	// URL names the runtime's script, and those of its evaluations.
	URL = "tandem:probe"
	// ConditionURL names the script that V8 makes of a breakpoint's condition at each pass.
	ConditionURL = "tandem:condition"
	// Binding is the name in the Runtime.bindingCalled events whose payload is for Received.
	Binding = "__tandemSend"

	sourceURL = "\n//# sourceURL=" + URL
	// acknowledgeAfter is how long the runtime may hold back counts.
	acknowledgeAfter = 50 * time.Millisecond
)

//go:embed runtime/*.js
var files embed.FS

// library is the runtime's files, which share one scope, in the order in which they need each other at load.
var library = sync.OnceValue(func() string {
	var out strings.Builder
	for name := range strings.FieldsSeq("intrinsics reflect secrets values evaluate operators calls outbox stack points trial activations views trace awaits stop members main") {
		text, err := files.ReadFile("runtime/" + name + ".js")
		if err != nil {
			panic(err)
		}
		out.Write(text)
	}
	return out.String()
})

// Source installs the runtime in a context that has the Binding.
func Source() string {
	return "(function(require){'use strict';\n" + library() + "return installForDebugger('" + Binding + "',require)})" +
		"(typeof require=='function'&&require)" + sourceURL
}

// Caller makes a call of the DevTools protocol. result may be nil.
type Caller interface {
	Call(ctx context.Context, method string, params, result any) error
}

// Remote is the runtime in one JavaScript context. Its methods may be called concurrently.
//
// Received starts one goroutine at a time, which ends when its Flush is answered, the connection ends, or Close is called.
type Remote struct {
	caller    Caller
	contextID int
	objectID  string
	closed    context.Context
	close     context.CancelFunc

	// patience bounds the program's code in a pass that has paused. Zero is defaultTimeout.
	patience time.Duration

	// asking is held across a request at a stop, since the runtime keeps only the last one.
	asking sync.Mutex

	mu       sync.Mutex
	points   map[string]*point
	sites    map[int]site
	received int64
	// acknowledging is set from a batch until a Flush has been answered with no further batch since.
	acknowledging bool
}

type params map[string]any

// Install puts the runtime into a context, running or paused. Zero is the default context.
func Install(ctx context.Context, caller Caller, contextID int) (*Remote, error) {
	r := &Remote{caller: caller, contextID: contextID, points: map[string]*point{}, sites: map[int]site{}}
	if err := caller.Call(ctx, "Runtime.addBinding", params{"name": Binding}, nil); err != nil {
		return nil, err
	}
	installed, err := r.do(ctx, "Runtime.evaluate", r.inContext(params{"expression": Source(), "includeCommandLineAPI": true}))
	if err != nil {
		return nil, fmt.Errorf("installing the probe: %w", err)
	}
	if r.objectID = installed.ObjectID; r.objectID == "" {
		return nil, errors.New("installing the probe: the context has no binding to send through")
	}
	r.closed, r.close = context.WithCancel(context.Background())
	return r, nil
}

// Close sends what is left, and takes the runtime out of the program.
func (r *Remote) Close(ctx context.Context) error {
	r.close()
	return r.invoke(ctx, nil, "close")
}

// Received decodes the payload of a Binding event. It does not wait.
func (r *Remote) Received(payload string) ([]record.Entry, error) {
	var batch struct {
		Sent    int64          `json:"sent"`
		Entries []record.Entry `json:"entries"`
	}
	if err := record.Decode([]byte(payload), &batch); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.received = max(r.received, batch.Sent)
	if !r.acknowledging {
		r.acknowledging = true
		go r.acknowledge()
	}
	return batch.Entries, nil
}

func (r *Remote) acknowledge() {
	for again := true; again; {
		select {
		case <-r.closed.Done():
			return
		case <-time.After(acknowledgeAfter):
		}
		received := r.taken()
		err := r.invoke(r.closed, nil, "flush", received)
		r.mu.Lock()
		again = err == nil && r.received > received
		r.acknowledging = again
		r.mu.Unlock()
	}
}

func (r *Remote) taken() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.received
}

// Flush has the runtime send what it holds. Those events precede the answer on the wire.
func (r *Remote) Flush(ctx context.Context) error { return r.invoke(ctx, nil, "flush", r.taken()) }

// remoteObject is the protocol's Runtime.RemoteObject. Without its type, it is a CallArgument too.
type remoteObject struct {
	Value          json.RawMessage `json:"value,omitempty"`
	Unserializable string          `json:"unserializableValue,omitempty"`
	ObjectID       string          `json:"objectId,omitempty"`
}

func byValue(value any) remoteObject { return remoteObject{Value: json.RawMessage(literal(value))} }

// thrownError is an exception that ended one of our scripts.
type thrownError string

func (e thrownError) Error() string { return string(e) }

func (r *Remote) do(ctx context.Context, method string, with params) (remoteObject, error) {
	var reply struct {
		Result           remoteObject
		ExceptionDetails *struct {
			Text      string
			Exception struct{ Description string }
		}
	}
	with["silent"] = true
	if err := r.caller.Call(ctx, method, with, &reply); err != nil {
		return remoteObject{}, err
	}
	if thrown := reply.ExceptionDetails; thrown != nil {
		if line, _, _ := strings.Cut(thrown.Exception.Description, "\n"); line != "" {
			return remoteObject{}, thrownError(line)
		}
		return remoteObject{}, thrownError(thrown.Text)
	}
	return reply.Result, nil
}

// decode reads the JSON text that the runtime's functions return.
func (o remoteObject) decode(into any) error {
	if into == nil {
		return nil
	}
	var text string
	if err := json.Unmarshal(o.Value, &text); err != nil {
		return fmt.Errorf("the program answered what no probe would: %w", err)
	}
	return record.Decode([]byte(text), into)
}

func (r *Remote) inContext(with params) params {
	if r.contextID != 0 {
		with["contextId"] = r.contextID
	}
	with["disableBreaks"] = true
	return with
}

// code is an argument that is JavaScript already.
type code string

func callText(function string, args ...any) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		if text, is := arg.(code); is {
			texts[i] = string(text)
		} else {
			texts[i] = literal(arg)
		}
	}
	return global + "." + function + "(" + strings.Join(texts, ",") + ")" + sourceURL
}

// invoke calls a function of the runtime.
func (r *Remote) invoke(ctx context.Context, into any, function string, args ...any) error {
	answer, err := r.do(ctx, "Runtime.evaluate", r.inContext(params{"expression": callText(function, args...)}))
	if err != nil {
		return err
	}
	return answer.decode(into)
}

// invokeWith is invoke for arguments that are objects of the program.
func (r *Remote) invokeWith(ctx context.Context, function string, args ...remoteObject) (remoteObject, error) {
	return r.do(ctx, "Runtime.callFunctionOn", params{
		"objectId": r.objectID, "objectGroup": objectGroup, "arguments": append([]remoteObject{}, args...),
		"functionDeclaration": "function(){return this." + function + "(" + argumentList(len(args)) + ")" + sourceURL + "\n}",
	})
}

// argumentList spares a spread, which would call the program's array iterator.
func argumentList(count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("arguments[%d]", i)
	}
	return strings.Join(list, ",")
}
