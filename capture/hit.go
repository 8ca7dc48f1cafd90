package capture

import "slices"

// Status says how the reading of one expression ended.
type Status string

// The statuses of a Result.
const (
	StatusOK         Status = "ok"
	StatusNullBreak  Status = "null_break"  // a segment before the last was null
	StatusNotFound   Status = "not_found"   // no such name, index or method, or one that the level does not allow
	StatusDepthLimit Status = "depth_limit" // the path has more segments than MaxDepth
	StatusError      Status = "error"
)

// Result is what one expression gave.
type Result struct {
	Expr   string `json:"expr"`
	Status Status `json:"status"`
	// Value is set when Status is StatusOK.
	Value Value `json:"value,omitzero"`
	// NullBreakAt is the segment that was null: "none", "getNone()" or "[1]".
	NullBreakAt string `json:"nullBreakAt,omitempty"`
	Error       string `json:"error,omitempty"`
	// SecretError says that Error may quote a secret after its first ": ". Redact masks that part.
	SecretError bool `json:"-"`
}

// String shows the value on one line, or why there is none.
func (r Result) String() string {
	switch r.Status {
	case StatusOK:
		return r.Value.String()
	case StatusNullBreak:
		return "<" + r.NullBreakAt + " is null>"
	}
	return "<" + r.Error + ">"
}

// Frame is one caller in a hit's stack.
type Frame struct {
	Class      string `json:"className"`
	Method     string `json:"method"`
	Line       int    `json:"line"` // -1 without line data
	SourceFile string `json:"sourceFile,omitempty"`
}

// Phase says what a hit of a range trace stands for. An activation is one frame's stay in the range.
type Phase string

// The phases of a Step.
const (
	PhaseEnter  Phase = "enter"  // the first recorded line of an activation
	PhaseLine   Phase = "line"   // a further line; the values show what the line before it did
	PhaseLeave  Phase = "leave"  // control has gone to Hit.Line outside the range, or the condition no longer holds there
	PhaseReturn Phase = "return" // Hit.Line returns, with $return unless there is no result
	PhaseThrow  Phase = "throw"  // $exception surfaces in Hit.Line
)

// Step places a hit within a range trace. Thread and Depth name its activation.
type Step struct {
	Phase Phase `json:"phase"`
	// Thread is the session's id of the thread, and Depth counts the frames on its stack.
	Thread int `json:"thread"`
	Depth  int `json:"depth"`
	// Unwinds says that a throw leaves the frame. Otherwise a handler in the frame follows.
	Unwinds bool `json:"unwinds,omitempty"`
	// Suspends says that a leave is a yield or an await within its line. The function enters anew when it is resumed.
	Suspends bool `json:"suspends,omitempty"`
}

// Ends reports whether the step is the last of its activation.
func (s Step) Ends() bool { return s.Phase == PhaseLeave || s.Phase == PhaseReturn || s.Unwinds }

// Hit is one recorded pass of a breakpoint.
type Hit struct {
	// ID counts across the store and Ordinal within the breakpoint, both from 1.
	ID           int    `json:"hitId"`
	Ordinal      int    `json:"hitOrdinal"`
	BreakpointID string `json:"breakpointId"`
	// DroppedBefore counts the breakpoint's hits, just before this one, that the program had no room to record.
	DroppedBefore int `json:"droppedBefore,omitempty"`
	// Run counts the session's launches from 1.
	Run    int    `json:"run"`
	Class  string `json:"className"`
	Method string `json:"methodName"`
	Line   int    `json:"line"`
	// Source names the source file relative to its root: "shop/Order.java".
	Source string `json:"source,omitempty"`
	// Loader tells apart copies of one class. It is empty for the usual class loaders.
	Loader      string `json:"loader,omitempty"`
	Thread      string `json:"threadName"`
	TimestampMs int64  `json:"timestampMs"`
	// Mode is "B" when the hit stopped its thread, and "A" when the thread went on.
	Mode     string   `json:"mode"`
	Captures []Result `json:"captures"`
	// Message is a logpoint's text. LogMessage.Fill sets it.
	Message string  `json:"message,omitempty"`
	Stack   []Frame `json:"stack,omitempty"`
	// Step is set for the hits of a range trace. Their values are those before Line runs.
	Step *Step `json:"step,omitempty"`
	// SourceLines are those of Source as the running code had it, where that is known. Hits share them, and must not change them.
	SourceLines []string `json:"-"`

	logMessage *LogMessage
}

// Within returns the hit with each captured value cut down to limits.
func (h Hit) Within(limits Limits) Hit {
	return h.mapResults(func(r Result) Result {
		r.Value = r.Value.Within(limits)
		return r
	})
}

// mapResults keeps the message true to the captures.
func (h Hit) mapResults(change func(Result) Result) Hit {
	h.Captures = slices.Clone(h.Captures)
	for i, result := range h.Captures {
		h.Captures[i] = change(result)
	}
	if h.logMessage != nil {
		h.logMessage.Fill(&h)
	}
	return h
}
