package eval_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/eval"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/target"
)

// stop is a thread at a marker. Its scope is the pattern for each evaluation.
type stop struct {
	vm     *mirror.VM
	thread *mirror.Thread
	scope  eval.Scope
}

func stopAt(t *testing.T, fixture jvmtest.Fixture, mainClass, marker string) stop {
	t.Helper()
	return newStop(mirrortest.StopAt(t, fixture, mainClass, marker))
}

func newStop(vm *mirror.VM, thread *mirror.Thread) stop {
	return stop{vm, thread, eval.Scope{Reading: target.Reading{Limits: capture.DefaultLimits(), CallTimeout: jvmtest.Patience}}}
}

func stopInPaths(t *testing.T, jdk jvmtest.JDK, marker string) stop {
	t.Helper()
	return stopAt(t, jvmtest.Compile(t, jdk, "expressions"), "paths.Paths", marker)
}

func (s stop) at(level capture.Level) stop {
	s.scope.Reading.Level = level
	return s
}

func (s stop) asAgent() stop {
	s.scope.Reading.AgentPaths = true
	return s
}

func (s stop) importing(declarations ...string) stop {
	s.scope.Imports = func() []string { return declarations }
	return s
}

// with runs use with a reader of its own.
func (s stop) with(t *testing.T, use func(scope eval.Scope)) {
	t.Helper()
	scope := s.scope
	scope.Reader = s.vm.NewReader(t.Context())
	defer scope.Reader.Close()
	var err error
	if scope.Frame, err = scope.Reader.Frame(s.thread, 0); err != nil {
		t.Fatal(err)
	}
	use(scope)
}

func compile(t *testing.T, text string) *eval.Expression {
	t.Helper()
	expression, err := eval.Compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return expression
}

func (s stop) capture(t *testing.T, text string) (result capture.Result) {
	t.Helper()
	s.with(t, func(scope eval.Scope) { result, _ = compile(t, text).Capture(scope) })
	return result
}

func outcome(result capture.Result) string {
	if result.Status == capture.StatusOK {
		return result.Value.String()
	}
	return fmt.Sprintf("%s: %s%s", result.Status, result.NullBreakAt, result.Error)
}

// rows yields the two sides of each "expression  =>  outcome".
func rows(t *testing.T, table string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(strings.TrimSpace(table)) {
			text, want, ok := strings.Cut(line, " => ")
			if !ok {
				t.Fatalf("no outcome in %q", line)
			}
			if !yield(strings.TrimSpace(text), strings.TrimSpace(want)) {
				return
			}
		}
	}
}

// expectHolds is expect for conditions, whose outcome is true, false or an error's text.
func (s stop) expectHolds(t *testing.T, table string) {
	t.Helper()
	for text, want := range rows(t, table) {
		s.with(t, func(scope eval.Scope) {
			holds, err := compile(t, text).Test(scope)
			got := fmt.Sprint(holds)
			if err != nil {
				got = err.Error()
			}
			if got != want || holds && err != nil {
				t.Errorf("%s gave %v, %v; want %s", text, holds, err, want)
			}
		})
	}
}

// expect evaluates a table, in order. Each line is "expression  =>  outcome", where … stands for any text,
// and an outcome may start with the value's type in angle brackets.
func (s stop) expect(t *testing.T, table string) {
	t.Helper()
	for text, want := range rows(t, table) {
		result := s.capture(t, text)
		got := outcome(result)
		if strings.HasPrefix(want, "<") {
			got = "<" + result.Value.Type + "> " + got
		}
		if !matches(got, want) {
			t.Errorf("%s\n got %.300s\nwant %s", text, got, want)
		}
	}
}

func matches(got, pattern string) bool {
	parts := strings.Split(pattern, "…")
	rest, ok := strings.CutPrefix(got, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
