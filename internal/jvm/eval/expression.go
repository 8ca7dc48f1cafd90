// Package eval interprets Java expressions against a stopped JVM.
//
// It follows the language where javac would accept an expression, and is lenient where javac would not: private
// members are visible, a member that the static type lacks is looked for in the runtime type, lists and maps take
// an index, and in a condition == with a string literal or computed text compares the text.
//
// Whatever fields can answer exactly is answered from fields. The program's own code runs only for the rest, and
// only as far as the level allows. No error quotes a value of the program before its first ": ".
// What came from a secret is marked, for capture's Redact.
package eval

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/arith"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/syntax"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// Expression is a parsed expression. Threads and VMs may share one.
type Expression struct {
	text string
	root syntax.Expr
	row  *row // set by CompileRowAssignment
	// classes maps a classKey to its *mirror.Type, since a JVM searches all its classes for each lookup.
	classes sync.Map
}

// Scope is where an expression is evaluated.
type Scope struct {
	Reader  *mirror.Reader
	Frame   *mirror.Frame
	Reading target.Reading
	// Bindings are names that win over the frame's variables, such as "e" at a throw.
	Bindings map[string]jdwp.Value
	// Imports returns the import declarations of the frame's source file, such as "java.util.*" or "static a.B.c".
	// It is called only when a name needs it. It is nil, or returns nil, when no source is at hand.
	Imports func() []string
	// Expandable asks for a list, entry or Optional that the debugger computed to be made in the JVM too, so that
	// a variables view can open the result later. That runs code, so it happens only at the level Eval.
	Expandable bool
}

// Compile checks an expression's syntax. Names are resolved at each evaluation.
func Compile(text string) (*Expression, error) {
	root, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return &Expression{text: text, root: root}, nil
}

// Capture evaluates the expression and renders its value. It also returns the JVM's object behind that value,
// or the zero Value if there is none.
func (e *Expression) Capture(scope Scope) (capture.Result, jdwp.Value) {
	ev := e.start(scope)
	if err := ev.checkDepth(); err != nil {
		return ev.result(value{}, err)
	}
	return ev.result(ev.eval(e.root))
}

// Test evaluates the expression as a condition. Its error is plain text for anyone to read, so a secret in it is masked.
func (e *Expression) Test(scope Scope) (bool, error) {
	ev := e.start(scope)
	ev.isCondition = true
	v, err := ev.eval(e.root)
	if ev.isSecretError(err) {
		err = errors.New(capture.Result{Status: capture.StatusError, Error: err.Error(), SecretError: true}.Redact().Error)
	}
	if err != nil {
		return false, err
	}
	return ev.truth(v)
}

// truth returns the value of a boolean, boxed or not.
func (ev evaluator) truth(v value) (bool, error) {
	if v.IsNull() {
		return false, ev.nullBreak(v)
	}
	p, ok, err := ev.unbox(v)
	if err == nil && (!ok || p.Kind() != arith.Boolean) {
		err = fmt.Errorf("a condition must be true or false, but %s is of type %s", ev.nameOf(v), ev.typeName(v))
	}
	return p.Bool(), err
}

func (ev evaluator) result(v value, err error) (capture.Result, jdwp.Value) {
	result := capture.Result{Expr: ev.text, Status: capture.StatusOK}
	if err == nil && ev.Expandable && ev.Reading.Level == capture.Eval {
		v, err = ev.expandable(v)
	}
	if err == nil {
		result.Value, err = ev.showResult(v)
	}
	if err == nil {
		err = ev.Reader.Err()
	}
	if err != nil && ev.argsHint != "" {
		err = fmt.Errorf("%w (%s)", err, ev.argsHint)
	}
	var failed *failure
	switch {
	case err == nil && v.isObject():
		return result, v.Value
	case err == nil:
	case !errors.As(err, &failed):
		result = capture.Result{Expr: ev.text, Status: capture.StatusError, Error: err.Error(), SecretError: ev.isSecretError(err)}
	case failed.status == capture.StatusNullBreak:
		result = capture.Result{Expr: ev.text, Status: failed.status, NullBreakAt: failed.segment}
	default:
		result = capture.Result{Expr: ev.text, Status: failed.status, Error: err.Error()}
	}
	return result, jdwp.Value{}
}

// checkDepth refuses a plain path from a variable that has more segments than an agent's limit.
func (ev evaluator) checkDepth() error {
	if !ev.Reading.AgentPaths {
		return nil
	}
	root, segments := ev.root, 0
	for inner := ev.pathBefore(root); inner != nil; inner = ev.pathBefore(root) {
		root, segments = inner, segments+1
	}
	if segments <= ev.Reading.Limits.MaxDepth || !ev.isRoot(root) || ev.startsWithClass(root) {
		return nil
	}
	return &failure{status: capture.StatusDepthLimit, message: fmt.Sprintf(
		"the path has %d segments and maxDepth is %d; shorten it or raise maxDepth", segments, ev.Reading.Limits.MaxDepth)}
}

// pathBefore returns a path without its last segment, or nil if x is not a longer path.
func (ev evaluator) pathBefore(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Field:
		return x.X
	case *syntax.Call:
		if len(x.Args) == 0 {
			return x.X
		}
	case *syntax.Index:
		if !ev.isRoot(x) {
			return x.X
		}
	}
	return nil
}

func (ev evaluator) isRoot(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Name, *syntax.This:
		return true
	case *syntax.Index:
		_, isParameter := ev.parameterIndex(x)
		return isParameter
	}
	return false
}
