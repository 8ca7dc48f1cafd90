package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	objectGroup    = "tandem-probe"
	defaultTimeout = 5 * time.Second
	exceptionName  = "$exception"
	returnName     = "$return"
)

// Scope is one of a call frame's scopeChain.
type Scope struct{ Type, ObjectID string }

// Frame is a paused call frame.
type Frame struct {
	ID     string
	Scopes []Scope
	Names  Names
	// Return is the Runtime.RemoteObject that $return stands for, if any.
	Return json.RawMessage
	// SecretReturn says that it came through a secret's name.
	SecretReturn bool
}

// Stop reads the program during one pause. Its methods may be called concurrently.
type Stop struct {
	*Remote
	frameID   string
	exception json.RawMessage
	// held are the handles of the exception and of results, by their JSON. It needs Remote.asking.
	held map[string]int
}

// Stop begins a pause. frameID is that of any frame in the runtime's context.
// exception is the data of Debugger.paused at an exception, and else nil.
func (r *Remote) Stop(frameID string, exception json.RawMessage) *Stop {
	return &Stop{Remote: r, frameID: frameID, exception: exception, held: map[string]int{}}
}

// Release lets go of the objects that the pause has shown.
func (s *Stop) Release(ctx context.Context) error {
	return errors.Join(s.invoke(ctx, nil, "release"), s.caller.Call(ctx, "Runtime.releaseObjectGroup", params{"objectGroup": objectGroup}, nil))
}

func (s *Stop) handle(ctx context.Context, object json.RawMessage) (ref int, err error) {
	if ref = s.held[string(object)]; ref == 0 {
		ref, err = s.hold(ctx, object)
		s.held[string(object)] = ref
	}
	return ref, err
}

// names adds what a frame has besides variables.
func (s *Stop) names(ctx context.Context, frame Frame) (Names, error) {
	names := frame.Names
	names.bound, names.secretReturn = map[string]string{}, frame.SecretReturn
	for name, object := range map[string]json.RawMessage{returnName: frame.Return, exceptionName: s.exception} {
		if len(object) == 0 {
			continue
		}
		ref, err := s.handle(ctx, object)
		if err != nil {
			return names, err
		}
		names.bound[name] = heldText(ref)
	}
	if thrown, is := names.bound[exceptionName]; is {
		if own, absent := frame.Names.spell("e"); absent != "" {
			names.bound["e"] = thrown
		} else if own == "e" { // the frame's own e wins
			names.bound["e"] = "(typeof e=='undefined'?" + thrown + ":e)"
		}
	}
	return names, nil
}

// timeoutError is an evaluation that the engine has ended.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("the evaluation took more than %v and was ended; what it had changed stays changed", time.Duration(e))
}

// bounded calls a function of the runtime that may run the program's code. It needs a frame even where it reads
// none: at a pause, V8 ignores the timeout of Runtime.evaluate.
func (r *Remote) bounded(ctx context.Context, frameID string, timeout time.Duration, into any, function string, args ...any) error {
	timeout = cmp.Or(timeout, defaultTimeout)
	answer, err := r.do(ctx, "Debugger.evaluateOnCallFrame", params{"callFrameId": frameID, "expression": callText(function, args...), "timeout": timeout.Milliseconds()})
	switch {
	case err != nil && strings.Contains(err.Error(), "Execution was terminated"):
		return timeoutError(timeout)
	case err != nil:
		return err
	}
	return answer.decode(into)
}

// plan is Plan of stop.js, with the text of its reader.
type plan struct {
	Slots       []slotInfo    `json:"slots"`
	Expressions []*expression `json:"expressions"`
	Paths       []string      `json:"paths"`
	Reading     reading       `json:"reading"`

	reader code
}

// inputError is the fault of an expression's text.
type inputError struct{ error }

func (s *Stop) plan(ctx context.Context, frame Frame, texts []string, how target.Reading) (plan, error) {
	p := plan{Reading: readingOf(how), Expressions: []*expression{}, Paths: []string{}}
	var slots table
	for _, text := range texts {
		x, err := slots.add(text)
		if err != nil {
			return p, inputError{err}
		}
		path := ""
		if x.Segments >= 0 && !strings.Contains(text, "//") {
			path = strings.TrimSpace(text)
		}
		p.Expressions, p.Paths = append(p.Expressions, x), append(p.Paths, path)
	}
	names, err := s.names(ctx, frame)
	var reader string
	reader, p.Slots = slots.reader(names)
	p.reader = code(reader)
	return p, err
}

// row is a variable, a member or the result of an expression.
type row struct {
	record.Result
	Path    record.Text `json:"path"`
	Ref     target.Ref  `json:"ref"`
	Indexed int         `json:"indexed"`
	Lazy    bool        `json:"lazy"`
}

func (r row) evaluation(text string) target.Evaluation {
	out := target.Evaluation{Result: r.Capture(), Ref: r.Ref, Indexed: r.Indexed}
	out.Expr = text
	return out
}

// failed makes a result of the errors that are an expression's own.
func failed(text string, err error) (target.Evaluation, error) {
	if !errors.As(err, new(inputError)) && !errors.As(err, new(thrownError)) && !errors.As(err, new(timeoutError)) {
		return target.Evaluation{}, err
	}
	return target.Evaluation{Result: capture.Result{Expr: text, Status: capture.StatusError, Error: err.Error()}}, nil
}

// Evaluate reads expressions in order. One that fails is a result.
func (s *Stop) Evaluate(ctx context.Context, frame Frame, texts []string, how target.Reading) ([]target.Evaluation, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	out := make([]target.Evaluation, len(texts))
	for i, text := range texts {
		var err error
		if out[i], err = s.evaluate(ctx, frame, text, how); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// evaluate gives each expression an evaluation of its own: V8 stores assigned locals at its end, and ends it as a whole.
func (s *Stop) evaluate(ctx context.Context, frame Frame, text string, how target.Reading) (target.Evaluation, error) {
	return s.one(ctx, frame, text, how, "evaluateAll")
}

// one calls a function of the runtime that takes a plan, more arguments and a reader, and answers with one row.
func (s *Stop) one(ctx context.Context, frame Frame, text string, how target.Reading, function string, more ...any) (target.Evaluation, error) {
	p, err := s.plan(ctx, frame, []string{text}, how)
	if err != nil {
		return failed(text, err)
	}
	rows, err := s.ask(ctx, frame.ID, how, function, slices.Concat([]any{p}, more, []any{p.reader})...)
	switch {
	case err != nil:
		return failed(text, err)
	case len(rows) != 1:
		return target.Evaluation{}, fmt.Errorf("the program gave %d results for one expression", len(rows))
	}
	return rows[0].evaluation(text), nil
}

// Test evaluates a condition.
func (s *Stop) Test(ctx context.Context, frame Frame, condition string, how target.Reading) (target.Pass, error) {
	if condition == "" {
		return target.Pass{Holds: true}, nil
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	var told struct {
		Holds   bool
		Failure record.Text
	}
	p, err := s.plan(ctx, frame, []string{condition}, how)
	if err == nil {
		err = s.bounded(ctx, frame.ID, how.CallTimeout, &told, "test", p, p.reader)
	}
	if err != nil {
		result, err := failed(condition, err)
		return target.Pass{Failure: result.Error}, err
	}
	return target.Pass{Holds: told.Holds, Failure: string(told.Failure)}, nil
}

// Members returns part of what a value holds. For a Lazy variable it runs the getter.
func (s *Stop) Members(ctx context.Context, ref target.Ref, page target.Page, how target.Reading) ([]target.Variable, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	rows, err := s.ask(ctx, s.frameID, how, "members", ref,
		params{"named": page.Named, "indexed": page.Indexed, "start": max(0, page.Start), "count": min(max(0, page.Count), maxPage)}, readingOf(how))
	return variablesOf(rows), err
}

const maxPage = 10_000

func variablesOf(rows []row) []target.Variable {
	out := make([]target.Variable, len(rows))
	for i, r := range rows {
		out[i] = target.Variable{Name: string(r.Expr), Value: r.Value.Capture(), Expression: string(r.Path), Ref: r.Ref, Indexed: r.Indexed, Lazy: r.Lazy}
	}
	return out
}

type thrown struct {
	Classes  []string
	Message  record.Result
	IsObject bool
}

func (s *Stop) chain(ctx context.Context, how target.Reading) (chain []thrown, err error) {
	if len(s.exception) == 0 {
		return nil, errors.New("the thread did not stop at an exception")
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	ref, err := s.handle(ctx, s.exception)
	if err == nil {
		err = s.invoke(ctx, &chain, "exceptionChain", ref, readingOf(how))
	}
	if err == nil && (len(chain) == 0 || slices.ContainsFunc(chain, func(t thrown) bool { return len(t.Classes) == 0 })) {
		err = errors.New("the program did not describe its exception")
	}
	return chain, err
}

// Exception describes what was thrown, and its causes. The caller sets Caught.
func (s *Stop) Exception(ctx context.Context, how target.Reading) (target.Thrown, error) {
	chain, err := s.chain(ctx, how)
	if err != nil {
		return target.Thrown{}, err
	}
	var cause *target.Thrown
	for i, t := range slices.Backward(chain) {
		cause = &target.Thrown{Type: t.Classes[0], Expression: exceptionName + strings.Repeat(".cause", i), Message: t.Message.Capture(), Cause: cause}
		if cause.Message.Expr = cause.Expression; t.IsObject {
			cause.Message.Expr += ".message"
		}
	}
	return *cause, nil
}

// Classes names the exception's class and those that it extends. A primitive has its typeof.
func (s *Stop) Classes(ctx context.Context) ([]string, error) {
	chain, err := s.chain(ctx, target.Reading{Limits: capture.DefaultLimits()})
	if err != nil {
		return nil, err
	}
	return chain[0].Classes, nil
}
