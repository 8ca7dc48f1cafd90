package js

import (
	"context"
	"encoding/json"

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
