package inspect_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/inspect"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// must ends the test binary on an error that no case expects.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type stop struct {
	*inspect.Handles
	r       *mirror.Reader
	thread  *mirror.Thread
	reading target.Reading
}

func stopAt(t *testing.T, jdk jvmtest.JDK, flags ...string) stop {
	vm, thread := mirrortest.StopAt(t, jvmtest.Compile(t, jdk, "values/frames", flags...), "Frames", "WORKING")
	reading := target.Reading{Limits: capture.DefaultLimits(), Level: capture.Eval, CallTimeout: jvmtest.Patience}
	reading.Limits.MaxDepth = 0
	return stop{inspect.New(vm), mirrortest.Reader(t, vm), thread, reading}
}

func (s stop) scope(depth int) target.Scope {
	return must(s.Variables(s.r, must(s.r.Frame(s.thread, depth)), s.reading))
}

func (s stop) variable(name string) target.Variable {
	variables := s.scope(0).Variables
	return variables[slices.IndexFunc(variables, func(v target.Variable) bool { return v.Name == name })]
}

func (s stop) open(v target.Variable) []target.Variable {
	return must(s.Members(s.r, v.Ref, target.Page{Named: true, Indexed: true}, s.reading))
}

var id = regexp.MustCompile(`@[0-9a-f]+`)

// expect compares rows of the form "name = value | expression", with a + for those that can be opened.
func expect(t *testing.T, variables []target.Variable, want ...string) {
	t.Helper()
	var got []string
	for _, v := range variables {
		row := fmt.Sprintf("%s = %s | %s", v.Name, id.ReplaceAllString(v.Value.String(), ""), v.Expression)
		if v.Ref != 0 {
			row = "+" + row
		}
		got = append(got, strings.TrimSuffix(row, " | "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHandles(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		s := stopAt(t, jdk)
		t.Run("variables", s.variables)
		t.Run("one bad slot", s.badSlot)
		t.Run("pages", s.pages)
		t.Run("map", s.entries)
		t.Run("concurrent", s.concurrent)
		t.Run("pins", s.pins)
		t.Run("toString", s.toString) // last: it leaves the thread inside a call
	})
}

func (s stop) variables(t *testing.T) {
	expect(t, s.scope(0).Variables,
		"+this = <Frames> | this", "count = 42 | count", `label = "job" | label`,
		"+counting = <Frames$Counting> | counting", "+throwing = <Frames$Throwing> | throwing",
		"+blocking = <Frames$Blocking> | blocking", "+plain = <Frames$Base> | plain", "+numbers = <int[]> size=50 | numbers",
		"+basket = <Frames$Basket> size=1 | basket", "+map = <LinkedHashMap> size=3 | map")
	expect(t, s.scope(1).Variables, "+args = <String[]> size=0 | args")
	first, second := s.variable("plain"), s.variable("plain")
	if thread, _ := s.Thread(first.Ref); first.Ref != second.Ref || first.DeclaredType != "java.lang.Object" || thread != s.thread {
		t.Errorf("read twice: %+v and %+v", first, second)
	}
	expect(t, s.open(first), "x = 1 | plain.x")
	ref, _ := s.Offer(s.r, s.thread, mirrortest.Local(t, s.r, s.thread, "plain"), first.Value, "true ? plain : null")
	expect(t, s.open(target.Variable{Ref: ref}), "x = 1 | (true ? plain : null).x")
}

// badSlot imitates a compiler whose variable table names a slot that the frame lacks.
func (s stop) badSlot(t *testing.T) {
	count := must(s.r.InScope(must(s.r.Frame(s.thread, 0)))).Locals[0]
	defer func(slot int) { count.Slot = slot }(count.Slot)
	count.Slot = 999
	variables := s.scope(0).Variables
	if bad := variables[1].Value; bad.Kind != capture.KindUnexpanded || bad.Note == "" {
		t.Errorf("the unreadable variable shows as %v", bad)
	}
	expect(t, variables[2:3], `label = "job" | label`)
}

func (s stop) pages(t *testing.T) {
	numbers := s.variable("numbers")
	page := func(v target.Variable, page target.Page) []target.Variable {
		return must(s.Members(s.r, v.Ref, page, s.reading))
	}
	expect(t, page(numbers, target.Page{Indexed: true, Start: 3, Count: 1}), "[3] = 9 | numbers[3]")
	expect(t, page(numbers, target.Page{Indexed: true, Start: 49, Count: 10}), "[49] = 2401 | numbers[49]")
	expect(t, page(numbers, target.Page{Indexed: true, Start: 50}))
	expect(t, page(numbers, target.Page{Named: true}))
	first := s.open(numbers)
	expect(t, first[19:], "[19] = 361 | numbers[19]", "+… = 30 more")
	expect(t, s.open(first[20])[19:], "[39] = 1521 | numbers[39]", "+… = 10 more")
	if numbers.Indexed != 50 || first[20].Indexed != 30 {
		t.Errorf("indexed: %d, then %d", numbers.Indexed, first[20].Indexed)
	}
	if _, err := s.Members(s.r, numbers.Ref, target.Page{Start: -1}, s.reading); err == nil {
		t.Error("a negative start was accepted")
	}
	s.reading.Level, s.reading.Limits.MaxDepth = capture.Safe, 2
	basket := s.variable("basket")
	expect(t, s.open(basket), `owner = "bob" | basket.owner`, `[0] = "egg" | basket.get(0)`)
	if basket.Indexed != 1 {
		t.Errorf("a subclass of a list has %d indexed members", basket.Indexed)
	}
}

func (s stop) entries(t *testing.T) {
	entries := s.open(s.variable("map"))
	expect(t, entries, `"a" = 1 | map.get("a")`, "+2 = <Frames$Base> | map.get(2L)", `+Frames$Login{user="ann", password=<redacted>} = "by object"`)
	expect(t, s.open(entries[2]), "+key = <Frames$Login>", `value = "by object"`)
}

func (s stop) concurrent(t *testing.T) {
	ref := s.variable("map").Ref
	results := make([][]target.Variable, 4)
	var group sync.WaitGroup
	for i := range results {
		r := mirrortest.Reader(t, s.r.VM)
		group.Go(func() { results[i] = must(s.Members(r, ref, target.Page{}, s.reading)) })
	}
	group.Wait()
	for _, result := range results[1:] {
		if diff := cmp.Diff(results[0], result); diff != "" {
			t.Error(diff)
		}
	}
}

func (s stop) pins(t *testing.T) {
	call := func(r *mirror.Reader, name string) jdwp.Value {
		owner := must(r.Type(must(r.Frame(s.thread, 0)).Method.Owner))
		return must(r.Invoke(s.thread, mirror.Call{Method: must(r.MethodsNamed(owner, name))[0], Timeout: jvmtest.Patience}))
	}
	s.Handles = inspect.New(s.r.VM)
	r := s.r.VM.NewReader(t.Context())
	value := call(r, "fresh")
	shown := render.Tree(r, value, s.reading.Limits)
	ref, _ := s.Offer(r, s.thread, value, shown, "")
	r.Close()
	call(s.r, "collect")
	expect(t, s.open(target.Variable{Ref: ref}), "x = 1")

	s.Release()
	call(s.r, "collect")
	if _, err := mirror.Await(s.r, s.r.VM.Conn.ObjectType(value.Object())); !errors.Is(err, jdwp.ErrInvalidObject) {
		t.Errorf("the object outlived its handle: %v", err)
	}
	if _, err := s.Members(s.r, ref, target.Page{}, s.reading); err == nil {
		t.Error("a released handle was opened")
	}
	if ref, _ := s.Offer(s.r, s.thread, value, shown, ""); ref != 0 {
		t.Error("a handle was made after Release")
	}
}

func (s stop) toString(t *testing.T) {
	counting := s.open(s.variable("counting"))
	expect(t, counting, "x = 2 | counting.x", "calls = 0 | counting.calls", "Frames$Base.x = 1 | ((Frames.Base) counting).x",
		"+toString() = (runs when opened) | counting.toString()")
	lazy := counting[3]
	safe := s
	safe.reading.Level = capture.Getters
	if _, err := s.Members(s.r, lazy.Ref, target.Page{}, safe.reading); err == nil || !lazy.Lazy || len(safe.open(s.variable("counting"))) != 3 {
		t.Errorf("toString is on offer below Eval, or is not lazy: %+v, %v", lazy, err)
	}
	expect(t, s.open(lazy), `toString() = "call 1" | counting.toString()`)
	expect(t, s.open(s.open(s.variable("throwing"))[1]),
		`toString() = toString() threw IllegalStateException{message="no text"} | throwing.toString()`)

	blocking := s.variable("blocking")
	s.reading.CallTimeout = 50 * time.Millisecond
	if got := s.open(s.open(blocking)[1])[0].Value.Text; !strings.Contains(got, "timed out") {
		t.Errorf("a toString that blocks gave %q", got)
	}
	defer must(s.thread.Enter(t.Context()))()
	expect(t, s.open(blocking)[:1], "kept = 4 | blocking.kept")
	expect(t, s.scope(0).Variables[1:2], "count = 42 | count")
}

func TestVariablesWithoutNames(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		scope := stopAt(t, jdk, "-g:lines,source").scope(0)
		expect(t, scope.Variables, "+this = <Frames> | this", "arg0 = 42 | arg0", `arg1 = "job" | arg1`)
		if !strings.Contains(scope.Note, "javac -g") {
			t.Errorf("the note is %q", scope.Note)
		}
	})
}
