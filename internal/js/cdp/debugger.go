package cdp

import (
	"context"
	"encoding/json"
)

// Location is a place in a script. Lines and columns count from 0, and columns in UTF-16 units.
type Location struct {
	Script string `json:"scriptId"`
	Line   int    `json:"lineNumber"`
	Column int    `json:"columnNumber"`
}

// BreakLocation is a place at which V8 can break.
type BreakLocation struct {
	Location
	// Type is "call", "return", "debuggerStatement" or empty.
	Type string `json:"type"`
}

// Script is the event Debugger.scriptParsed.
type Script struct {
	ID        string `json:"scriptId"`
	URL       string `json:"url"`
	SourceMap string `json:"sourceMapURL"`
	// Hash is the SHA-256 of the text, in hex.
	Hash    string `json:"hash"`
	Context int    `json:"executionContextId"`
	// A script within a page starts where its element does.
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// Object is a RemoteObject.
type Object struct {
	ID          string          `json:"objectId,omitempty"`
	Type        string          `json:"type"`
	Class       string          `json:"className,omitempty"`
	Description string          `json:"description,omitempty"`
	Value       json.RawMessage `json:"value,omitempty"`
	// Unserializable stands for a Value that JSON lacks, such as NaN.
	Unserializable string `json:"unserializableValue,omitempty"`
}

// Evaluated is the answer to an evaluation.
type Evaluated struct {
	Result Object          `json:"result"`
	Thrown json.RawMessage `json:"exceptionDetails"`
}

// Scope is one of a frame's scopes.
type Scope struct {
	Type   string `json:"type"`
	Object Object `json:"object"`
}

// CallFrame is a frame of a pause.
type CallFrame struct {
	ID          string   `json:"callFrameId"`
	Function    string   `json:"functionName"`
	Start       Location `json:"functionLocation"`
	Location    Location `json:"location"`
	Scopes      []Scope  `json:"scopeChain"`
	Restartable bool     `json:"canBeRestarted"`
	// Return is a RemoteObject, and set only at a return location.
	Return json.RawMessage `json:"returnValue"`
}

// Paused is the event Debugger.paused.
type Paused struct {
	Frames []CallFrame `json:"callFrames"`
	Reason string      `json:"reason"`
	// Data is a RemoteObject with the further member "uncaught", at an exception.
	Data        json.RawMessage `json:"data"`
	Breakpoints []string        `json:"hitBreakpoints"`
	Async       *AsyncStack     `json:"asyncStackTrace"`
}

// AsyncStack is the stack from which the running task was scheduled.
type AsyncStack struct {
	// Description says how, such as "await".
	Description string      `json:"description"`
	Frames      []Location  `json:"callFrames"`
	Parent      *AsyncStack `json:"parent"`
}

// BreakLocations lists those from start to before end, in order. V8 gives the first 1,000.
func (c *Conn) BreakLocations(ctx context.Context, start, end Location) ([]BreakLocation, error) {
	return c.breakLocations(ctx, Params{"start": start, "end": end})
}

// FunctionLocations lists those of the function that holds start, from there on, without the functions within it.
func (c *Conn) FunctionLocations(ctx context.Context, start Location) ([]BreakLocation, error) {
	return c.breakLocations(ctx, Params{"start": start, "restrictToFunction": true})
}

func (c *Conn) breakLocations(ctx context.Context, params Params) ([]BreakLocation, error) {
	var answer struct{ Locations []BreakLocation }
	err := c.Call(ctx, "Debugger.getPossibleBreakpoints", params, &answer)
	return answer.Locations, err
}

// SetBreakpoint returns the id of a new breakpoint. V8 takes only one for a location.
func (c *Conn) SetBreakpoint(ctx context.Context, at Location, condition string) (string, error) {
	var answer struct{ BreakpointID string }
	err := c.Call(ctx, "Debugger.setBreakpoint", Params{"location": at, "condition": condition}, &answer)
	return answer.BreakpointID, err
}

// RemoveBreakpoint does not wait, so that the next command follows closely.
func (c *Conn) RemoveBreakpoint(id string) *Call {
	return c.Send("Debugger.removeBreakpoint", Params{"breakpointId": id})
}

// ScriptSource returns the text that V8 compiled.
func (c *Conn) ScriptSource(ctx context.Context, script string) (string, error) {
	var answer struct{ ScriptSource string }
	err := c.Call(ctx, "Debugger.getScriptSource", Params{"scriptId": script}, &answer)
	return answer.ScriptSource, err
}

// Properties returns an object's own and internal properties, without running a getter.
func (c *Conn) Properties(ctx context.Context, object string) (map[string]Object, error) {
	type property struct {
		Name  string
		Value Object
	}
	var answer struct{ Result, InternalProperties []property }
	err := c.Call(ctx, "Runtime.getProperties", Params{"objectId": object, "ownProperties": true}, &answer)
	byName := map[string]Object{}
	for _, p := range append(answer.Result, answer.InternalProperties...) {
		byName[p.Name] = p.Value
	}
	return byName, err
}
