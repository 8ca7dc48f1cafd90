package js

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/script"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	unwoundNote = "V8 had expected a handler for this exception, so its frames are gone and only it can be read; " +
		"to stop where it is thrown, ask for caught exceptions too"
	// asyncCallers is how many awaiting callers are asked whether they handle an exception.
	asyncCallers = 8
)

// fatalGate is where Node.js takes up an exception or a rejection that nothing handled. V8 only predicts that as it
// is thrown, and takes the module loader for a handler.
var fatalGate = gate{function: "process._fatalException"}

// exceptionWatch is the state of V8's pauses at exceptions.
type exceptionWatch struct {
	state string
	async bool
	// judged describes the last exception that was taken for uncaught, and by says which points have seen it.
	judged string
	by     []*point
}

func (p *pause) isException() bool { return p.Reason == "exception" || p.Reason == "promiseRejection" }

func (t *nodeTarget) adjustExceptions(ctx context.Context) error {
	var caught, uncaught, unhandled bool
	for _, p := range t.pointsWhere(func(p *point) bool { return !p.inCode() }) {
		caught, uncaught, unhandled = caught || p.Place.Caught, uncaught || p.Place.Uncaught, unhandled || p.Place.Unhandled
	}
	var state string
	switch {
	case caught || unhandled || t.tracing():
		state = "all"
	case uncaught:
		state = "uncaught"
	}
	var err error
	if uncaught || unhandled {
		err = t.plantGate(ctx, fatalGate, "")
	} else {
		t.removeGates(fatalGate)
	}
	if unhandled != t.exceptions.async {
		t.exceptions.async = unhandled
		depth := 0
		if unhandled {
			depth = asyncCallers
		}
		t.conn.Send("Runtime.setMaxCallStackSizeToCapture", cdp.Params{"size": depth})
		t.conn.Send("Debugger.setAsyncCallStackDepth", cdp.Params{"maxDepth": depth})
	}
	if state == t.exceptions.state {
		return err
	}
	if state != "" && t.exceptions.state == "" {
		t.exceptions.state = state
		t.reinstall(ctx)
	}
	t.exceptions.state = state
	err = errors.Join(err, t.conn.Call(ctx, "Debugger.setPauseOnExceptions", cdp.Params{"state": cmp.Or(state, "none")}, nil))
	if state == "" {
		t.reinstall(ctx)
	}
	return err
}

func (h *halt) judgeException(ctx context.Context, arrival *target.Arrival) (failure error) {
	t := h.target
	switch {
	case h.pause.isException():
		caught := !decode[struct{ Uncaught bool }](h.pause.Data).Uncaught
		if top := t.script(h.pause.Frames[0].Location.Script); top.isOurs() || caught && top.isRuntime() {
			return nil
		}
		h.thrown, h.caught = h.pause.Data, caught
	case slices.Contains(h.pause.Breakpoints, t.gates.planted[fatalGate]):
		if err := h.takeFatal(ctx); err != nil {
			return err
		}
		arrival.Note = unwoundNote
		defer func() { t.exceptions.by = nil }()
	default:
		return nil
	}
	watch, thrown := &t.exceptions, decode[cdp.Object](h.thrown)
	if description := thrown.Description + string(thrown.Value); description != watch.judged {
		watch.judged, watch.by = description, nil
	}
	arrival.Reason, arrival.Exception = target.ReasonException, thrown.Type
	var classes []string
	for _, p := range t.pointsWhere(func(p *point) bool { return !p.inCode() && h.concerns(ctx, p) }) {
		if classes == nil {
			stop, _, err := h.enter(ctx, 0)
			if err == nil {
				classes, err = stop.Classes(ctx)
			}
			if err != nil {
				return err
			}
			classes = append(classes, thrown.Type)
			arrival.Exception = classes[0]
		}
		if p.Place.Exception == target.AnyException || slices.Contains(classes, p.Place.Exception) {
			watch.by = append(slices.DeleteFunc(watch.by, func(other *point) bool { return other == p }), p)
			failure = errors.Join(failure, h.judgeHere(ctx, p, arrival))
		}
	}
	return failure
}

func (h *halt) concerns(ctx context.Context, p *point) bool {
	switch {
	case !h.pause.isException() && slices.Contains(h.target.exceptions.by, p):
		return false
	case !h.caught:
		return p.Place.Uncaught || p.Place.Unhandled
	}
	return p.Place.Caught || p.Place.Unhandled && h.leavesOwnCode(ctx)
}

// leavesOwnCode reports whether the user's code is on the stack, and none of it, nor any that awaits it, has a handler.
func (h *halt) leavesOwnCode(ctx context.Context) bool {
	t := h.target
	var callers []cdp.Location
	for _, frame := range h.frames {
		callers = append(callers, frame.Location)
	}
	if !slices.ContainsFunc(callers, func(at cdp.Location) bool { return t.script(at.Script).isOwn() }) {
		return false
	}
	for earlier := h.pause.Async; earlier != nil && slices.Contains([]string{"await", "async function", "Promise.then"}, earlier.Description); earlier = earlier.Parent {
		callers = append(callers, earlier.Frames...)
	}
	return !slices.ContainsFunc(callers, func(at cdp.Location) bool {
		s := t.script(at.Script)
		return s.isOwn() && t.outlineOf(ctx, s) != nil && isGuarded(s.outline, s.outline.Offset(positionOf(at)))
	})
}

var catchFollows = regexp.MustCompile(`^(\s|//.*|/\*(?s:.*?)\*/)*catch\b`)

// isGuarded reports whether an offset is in the first block of a try that has a catch, or in a statement that calls catch.
func isGuarded(outline *script.Script, offset int) bool {
	inner := outline.StatementAt(offset)
	if inner != nil && inner.Kind != script.Block && strings.Contains(outline.Slice(script.Span{Start: offset, End: inner.End}), ".catch(") {
		return true
	}
	for ; inner != nil && inner.Parent != nil; inner = inner.Parent {
		if around := inner.Parent; around.Kind == script.Try && catchFollows.MatchString(outline.Slice(script.Span{Start: inner.End, End: around.End})) {
			return true
		}
	}
	return false
}

var stackLine = regexp.MustCompile(`(?m)^\s+at (?:async )?(?:(.+?) \()?(.+?):(\d+):(\d+)\)?$`)

// takeFatal reads the exception at fatalGate, and where its stack says that it was made.
func (h *halt) takeFatal(ctx context.Context) error {
	t := h.target
	var answer struct{ Result json.RawMessage }
	const thrown = `typeof error == "undefined" ? er : error` // a worker has another handler
	params := cdp.Params{"callFrameId": h.pause.Frames[0].ID, "expression": thrown + ourSource, "objectGroup": "backtrace", "silent": true}
	if err := t.conn.Call(ctx, "Debugger.evaluateOnCallFrame", params, &answer); err != nil {
		return err
	}
	h.thrown = answer.Result
	for _, match := range stackLine.FindAllStringSubmatch(decode[cdp.Object](h.thrown).Description, -1) {
		line, _ := strconv.Atoi(match[3])
		column, _ := strconv.Atoi(match[4])
		h.unwound = append(h.unwound, known{t}.Locate(record.Frame{Function: record.Text(match[1]), File: record.Text(match[2]), Line: line, Column: column}))
	}
	if h.unwound == nil {
		h.unwound = []target.Location{{Class: "<event loop>", Method: "<uncaught>", Line: -1}}
	}
	return nil
}
