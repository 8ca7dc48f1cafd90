package js

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/js/cdp"
)

// resultOf returns what a frame is about to return, or nil. Of an async function V8 gives the promise.
func (t *nodeTarget) resultOf(ctx context.Context, frame cdp.CallFrame) json.RawMessage {
	promise := decode[cdp.Object](frame.Return)
	if promise.Class != "Promise" {
		return frame.Return
	}
	outline := t.outlineOf(ctx, t.script(frame.Location.Script))
	if outline == nil {
		return frame.Return
	}
	if function, _ := outline.Returning(outline.Offset(positionOf(frame.Location))); function == nil || !function.Async {
		return frame.Return
	}
	inside, _ := t.conn.Properties(ctx, promise.ID) // without them the promise is shown
	if string(inside["[[PromiseState]]"].Value) != `"fulfilled"` {
		return frame.Return
	}
	result, _ := json.Marshal(inside["[[PromiseResult]]"])
	return result
}

// returnsSecret reports whether what a frame is about to return comes through a secret's name: the function's, or one
// in the returned expression. An object literal names its own secrets.
func (t *nodeTarget) returnsSecret(ctx context.Context, frame cdp.CallFrame) bool {
	if frame.Return == nil {
		return false
	}
	var returned string
	if outline := t.outlineOf(ctx, t.script(frame.Location.Script)); outline != nil {
		if function, statement := outline.Returning(outline.Offset(positionOf(frame.Location))); statement != nil {
			returned = outline.Slice(statement.Value)
		} else if function != nil && function.Concise {
			returned = outline.Slice(function.Body)
		}
	}
	return capture.NamesSecret(t.locateFrame(ctx, frame).Method) || !strings.HasPrefix(strings.TrimLeft(returned, "( "), "{") && capture.NamesSecret(returned)
}

// keep gives a value a handle that outlasts the pause, until the group is released.
func (t *nodeTarget) keep(ctx context.Context, value json.RawMessage, group string) json.RawMessage {
	object := decode[cdp.Object](value)
	if object.ID == "" {
		return value
	}
	var answer struct{ Result json.RawMessage }
	t.note("keep a value", t.conn.Call(ctx, "Runtime.callFunctionOn", cdp.Params{
		"objectId": object.ID, "objectGroup": group, "silent": true,
		"functionDeclaration": "function () { 'use strict'; return this }" + ourSource,
	}, &answer))
	return answer.Result
}
