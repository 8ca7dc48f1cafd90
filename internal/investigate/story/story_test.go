package story

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tandem-debug/tandem/capture"
)

var update = flag.Bool("update", false, "rewrite the stories under testdata")

// script makes up the hits of a program whose lines are listing, numbered from 1.
type script struct {
	*Trace
	listing []string
	id      int
}

type frame struct {
	*script
	breakpoint, method string
	thread, depth      int
	entered            bool
}

func newScript(listing ...string) *script { return &script{Trace: New(), listing: listing} }

func (s *script) call(method string, thread, depth int) *frame {
	return &frame{script: s, breakpoint: "bp", method: method, thread: thread, depth: depth}
}

func (f *frame) hit(step capture.Step, line int, values ...capture.Result) *frame {
	f.id++
	step.Thread, step.Depth = f.thread, f.depth
	f.Add(capture.Hit{
		ID: f.id, BreakpointID: f.breakpoint, Run: 1, Class: "shop.Shop", Method: f.method, Source: "shop/Shop.java",
		Line: line, Thread: "worker-" + strconv.Itoa(f.thread), Captures: values, Step: &step,
	})
	return f
}

func (f *frame) at(line int, values ...capture.Result) *frame {
	phase := capture.PhaseLine
	if !f.entered {
		phase, f.entered = capture.PhaseEnter, true
	}
	return f.hit(capture.Step{Phase: phase}, line, values...)
}

func (f *frame) returns(line int, values ...capture.Result) {
	f.hit(capture.Step{Phase: capture.PhaseReturn}, line, values...)
}

func (f *frame) throws(line int, unwinds bool, values ...capture.Result) *frame {
	return f.hit(capture.Step{Phase: capture.PhaseThrow, Unwinds: unwinds}, line, values...)
}

func is(expr string, value any) capture.Result {
	return capture.Result{Expr: expr, Status: capture.StatusOK, Value: valueOf(value)}
}

func absent(expr string) capture.Result {
	return capture.Result{Expr: expr, Status: capture.StatusNotFound, Error: "no variable " + expr}
}

func valueOf(value any) capture.Value {
	switch v := value.(type) {
	case nil:
		return capture.Value{Kind: capture.KindNull}
	case string:
		return capture.Value{Kind: capture.KindString, Text: v, Textual: true}
	case capture.Value:
		return v
	}
	return capture.Value{Kind: capture.KindPrimitive, Text: fmt.Sprint(value)}
}

func object(class string, members ...any) capture.Value {
	value := capture.Value{Kind: capture.KindObject, Type: class, Total: len(members) / 2}
	for i := 0; i < len(members); i += 2 {
		value.Fields = append(value.Fields, capture.Field{Name: members[i].(string), Value: valueOf(members[i+1])})
	}
	return value
}

func (s *script) tell(options Options) Told {
	options.Source = func(_ capture.Hit, line int) string { return "\t" + s.listing[line-1] }
	return s.Tell(options)
}

func (s *script) matches(t *testing.T, options Options) {
	t.Helper()
	got, path := s.tell(options).Text, filepath.Join("testdata", strings.TrimPrefix(t.Name(), "Test")+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("the story differs from %s:\n%s", path, diff)
	}
}

func TestCaptures(t *testing.T) {
	s := newScript("int net = price * 2;", "if (net > 99) {", "net = 99;", "String note = label();", "return net;")
	all := func(net, note capture.Result) []capture.Result {
		return []capture.Result{is("price", 4), net, note, absent("typo")}
	}
	note := is("note", "a\nb\x1b[31m\u202e")
	s.call("price", 1, 1).at(1, all(absent("net"), absent("note"))...).at(2, all(is("net", 8), absent("note"))...).
		at(4, all(is("net", 8), absent("note"))...).at(5, all(is("net", 8), note)...).
		returns(5, append(all(is("net", 8), note), is("$return", 8))...)
	s.matches(t, Options{Lines: map[string][]int{"bp": {1, 2, 3, 4, 5}}})
}

func sumLoop(turns int) *script {
	s := newScript("int sum = 0;", "for (int i = 0; i < n; i++) {", "if (skips(i))", "continue;", "sum += i;", "return sum;")
	f, sum := s.call("sum", 1, 1).at(1, is("n", turns)).at(2, is("sum", 0)), 0
	for i := range turns {
		if f.at(3, is("i", i)); i == 617 {
			f.at(4).at(2)
		} else if sum += i; i == 0 {
			f.at(5).at(2)
		} else {
			f.at(5).at(2, is("sum", sum))
		}
	}
	f.at(6).returns(6, is("$return", sum))
	return s
}

func TestLoop(t *testing.T) { sumLoop(1000).matches(t, Options{}) }

func TestNestedLoops(t *testing.T) {
	s := newScript("for (int row = 0; row < 40; row++)", "for (int col = 0; col < 3; col++)", "cells++;", "}")
	f := s.call("fill", 1, 1).at(1, is("cells", 0))
	for row := range 40 {
		f.at(2, is("row", row))
		for col := range 3 {
			f.at(3, is("col", col)).at(2, is("cells", 3*row+col+1))
		}
		f.at(1)
	}
	f.hit(capture.Step{Phase: capture.PhaseLeave}, 4)
	s.matches(t, Options{})
}

func orders(n int, odd func(i int, order capture.Value)) *script {
	s := newScript("long total = order.cents * order.count;", "return total;")
	for i := range n {
		cents, count := 500+i*37%1000, 1+i%4
		order := object("shop.Order", "id", fmt.Sprintf("ORD-%d", i), "cents", cents, "count", count, "currency", []string{"EUR", "USD"}[i%2])
		odd(i, order)
		s.call("total", 1, 2).at(1, is("order", order)).at(2, is("total", cents*count)).returns(2, is("$return", cents*count))
	}
	return s
}

func TestOneBadOrder(t *testing.T) {
	orders(10_000, func(i int, order capture.Value) {
		if i == 7311 {
			order.Fields[3].Value = valueOf("eur")
		}
	}).matches(t, Options{})
}

func TestOutliersSurviveATightBudget(t *testing.T) {
	for name, odd := range map[string]struct {
		field int
		value any
		want  string
	}{
		"null":               {0, nil, "order.id=null"},
		"pattern":            {0, "ORD-312 ", `order.id="ORD-312 "`},
		"negative":           {1, -3, "order.cents=-3"},
		"far above the rest": {1, 90_000, "order.cents=90000"},
		"not a number":       {1, "NaN", `order.cents="NaN"`},
		"rare among few":     {2, 0, "order.count=0"},
	} {
		told := orders(600, func(i int, order capture.Value) {
			if i == 312 {
				order.Fields[odd.field].Value = valueOf(odd.value)
			}
		}).tell(Options{MaxBytes: 420})
		if !strings.Contains(told.Text, odd.want) || !strings.Contains(told.Text, "#937 ") || !told.Cut || told.Passes != 600 {
			t.Errorf("%s: want hit 937 with %s, got %+v", name, odd.want, told)
		}
	}
}

func TestExceptions(t *testing.T) {
	s := newScript("try { n = parse(text);", "} catch (Exception e) {", "check(n);", "return Integer.parseInt(text);")
	bad := is("$exception", object("java.lang.NumberFormatException", "message", "not 1,5"))
	outer := s.call("load", 1, 1).at(1, is("text", "1,5"), is("n", 0))
	inner := s.call("parse", 1, 2)
	inner.breakpoint = "other"
	inner.at(4, is("text", "1,5")).throws(4, true, bad)
	wrapped := is("$exception", object("java.lang.IllegalStateException", "message", "zero", "cause", bad.Value))
	outer.throws(1, false, bad).at(2).at(3).throws(3, true, wrapped)
	s.Add(capture.Hit{ID: s.id + 1, BreakpointID: "uncaught", Run: 1, Class: "shop.Shop", Method: "check", Source: "shop/Shop.java", Line: 3, Thread: "main", Captures: []capture.Result{wrapped}})
	s.matches(t, Options{})
}

func TestASuspensionIsTheEffectOfItsLine(t *testing.T) {
	s := newScript("n = 1", "yield n")
	s.call("count", 1, 1).at(1).at(2, is("n", 1)).hit(capture.Step{Phase: capture.PhaseLeave, Suspends: true}, 2)
	if got := s.tell(Options{}).Text; !strings.HasSuffix(strings.TrimSpace(got), "2 yield n → suspends") {
		t.Errorf("got:\n%s", got)
	}
}

func TestRecursion(t *testing.T) {
	s := newScript("if (n < 2) return 1;", "int rest = factorial(n - 1);", "return n * rest;")
	var factorial func(n, depth int) int
	factorial = func(n, depth int) int {
		f := s.call("factorial", 1, depth).at(1, is("n", n))
		if n < 2 {
			f.returns(1, is("$return", 1))
			return 1
		}
		f.at(2)
		rest := factorial(n-1, depth+1)
		f.at(3, is("rest", rest)).returns(3, is("$return", n*rest))
		return n * rest
	}
	factorial(4, 1)
	s.matches(t, Options{})
}

func TestLostUpdate(t *testing.T) {
	s := newScript("int seen = count;", "count = seen + 1;", "}")
	for count := range 200 {
		one := s.call("add", 1+count%2, 3).at(1, is("this.count", count))
		if count == 120 {
			two := s.call("add", 2, 3).at(1, is("this.count", count))
			one.at(2, is("seen", count))
			two.at(2, is("seen", count)).at(3, is("this.count", count+1)).returns(3)
		} else {
			one.at(2, is("seen", count))
		}
		one.at(3, is("this.count", count+1)).returns(3)
	}
	s.matches(t, Options{})
}

func TestDeadlock(t *testing.T) {
	s := newScript("synchronized (from) {", "synchronized (to) {")
	one, two := s.call("move", 1, 2).at(1, is("from", "A"), is("to", "B")), s.call("move", 2, 2).at(1, is("from", "B"), is("to", "A"))
	one.at(2)
	two.at(2)
	s.matches(t, Options{})
}

func TestGap(t *testing.T) {
	s := newScript("a = 1;", "b = 2;", "c = 3;", "d = 4;")
	f := s.call("set", 1, 1).at(1).at(2, is("a", 1))
	s.id++
	s.Missed(1)
	f.at(4, is("c", 3)).returns(4, is("d", 4))
	s.matches(t, Options{})
}

func TestAfter(t *testing.T) {
	s := orders(30, func(int, capture.Value) {})
	s.matches(t, Options{After: s.id - 6})
	if told := s.tell(Options{After: s.id}); told.Text != "" || told.Shown != 0 {
		t.Errorf("with nothing new: %+v", told)
	}
}

func TestAChangeAtTheEndOfALongValueShows(t *testing.T) {
	s := newScript("cart.state = PAID;", "}")
	cart := func(state string) capture.Result {
		return is("cart", object("Cart", "note", strings.Repeat("x", 900), "state", state))
	}
	s.call("pay", 1, 1).at(1, cart("NEW")).returns(1, cart("PAID"))
	if text := s.tell(Options{}).Text; !strings.Contains(text, `→ cart=…, state="PAID"}`) {
		t.Error(text)
	}
}

func TestEveryBudgetIsKeptAndACutIsSaid(t *testing.T) {
	s := sumLoop(700)
	whole := s.tell(Options{})
	for budget := 1; budget <= len(whole.Text)+1; budget += 3 {
		told := s.tell(Options{MaxBytes: budget})
		if len(told.Text) > budget || told.Cut != (budget < len(whole.Text)) || told.Cut && budget > 20 && !strings.Contains(told.Text, "cut to fit") {
			t.Fatalf("in %d bytes: %+v", budget, told)
		}
	}
}

// Line N sets only vN, so whatever the calls, threads, loops and gaps, a step must show no other variable.
func TestNoChangeIsPutDownToAnotherLine(t *testing.T) {
	attribution := regexp.MustCompile(`(\d+) → v(\d+)=\d+( v\d+=)?`)
	rapid.Check(t, func(t *rapid.T) {
		s := newScript()
		type running struct {
			*frame
			line int
		}
		stacks, lost := map[int][]*running{}, 0
		for range rapid.IntRange(1, 200).Draw(t, "hits") {
			thread, line := rapid.IntRange(1, 2).Draw(t, "thread"), rapid.IntRange(1, 5).Draw(t, "line")
			stack, action, trace := stacks[thread], rapid.IntRange(0, 9).Draw(t, "action"), s.Trace
			if rapid.IntRange(0, 15).Draw(t, "lose") == 7 {
				s.Trace, lost = New(), lost+1
			} else {
				s.Missed(lost)
				lost = 0
			}
			if len(stack) == 0 || action == 0 {
				stacks[thread] = append(stack, &running{s.call("m", thread, len(stack)+1).at(line), line})
			} else {
				top := stack[len(stack)-1]
				set := is(fmt.Sprint("v", top.line), s.id)
				switch action {
				case 1:
					top.returns(top.line, set)
					stacks[thread] = stack[:len(stack)-1]
				case 2:
					top.throws(top.line, true, set)
					stacks[thread] = stack[:len(stack)-1]
				default:
					top.at(line, set)
					top.line = line
				}
			}
			s.Trace = trace
		}
		text := s.Tell(Options{}).Text
		found := attribution.FindAllStringSubmatch(text, -1)
		if len(found) != strings.Count(text, "→ v") {
			t.Fatalf("a change has no line:\n%s", text)
		}
		for _, match := range found {
			if match[1] != match[2] || match[3] != "" {
				t.Fatalf("%q in:\n%s", match[0], text)
			}
		}
	})
}

func TestMemoryDoesNotGrowWithTheHits(t *testing.T) {
	s := newScript()
	heapAfter := func(calls int) uint64 {
		for range calls {
			f := s.call("m", s.id, 1).at(1, is("id", s.id)).at(2+s.id%97, is(fmt.Sprint("name", s.id), s.id))
			if s.id%2 == 0 { // the others never end
				f.returns(1)
			}
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc
	}
	if early, late := heapAfter(3000), heapAfter(6000); late > early+1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	if text := s.Tell(Options{}).Text; !strings.Contains(text, "too many paths or values") {
		t.Errorf("the story does not say what it gave up:\n%s", text)
	}
}

func TestThreadsThatEnterWithOneNumberAreNoLostUpdate(t *testing.T) {
	s := newScript("synchronized (lock) { count++; }")
	for count := 0; count < 4; count += 2 {
		first, second := s.call("add", 1, 1).at(1, is("count", count)), s.call("add", 2, 1).at(1, is("count", count))
		first.returns(1, is("count", count+1))
		second.returns(1, is("count", count+2))
	}
	if text := s.tell(Options{}).Text; strings.Contains(text, "two threads got") || !strings.Contains(text, "count=4") {
		t.Error(text)
	}
}

func TestPassesBeforeTheCursorAreNotCalledLeftOut(t *testing.T) {
	const hitsInPass = 2
	for _, c := range []struct {
		before, after int
		want          string
	}{{1, 1, ""}, {50, 3, ""}, {3, 30, "… 26 passes left out"}, {50, 30, "… up to 60 passes left out; … 6 passes left out"}} {
		s := newScript("return;")
		for range c.before + c.after {
			s.call("serve", 1, 1).at(1).returns(1)
		}
		text := s.tell(Options{After: c.before * hitsInPass}).Text
		if got := strings.Join(regexp.MustCompile("….*left out").FindAllString(text, -1), "; "); got != c.want {
			t.Errorf("%d passes, then %d: want %q in\n%s", c.before, c.after, c.want, text)
		}
	}
}

func TestAChangeThatCannotBeSeenIsWarnedOf(t *testing.T) {
	long := is("cells", capture.Value{Kind: capture.KindArray, Total: 1000, Elements: []capture.Value{valueOf(0)}})
	changes, captures := newScript("cells[700] = 4;"), newScript("cells[700] = 4;")
	changes.call("set", 1, 1).at(1, long).returns(1)
	captures.call("set", 1, 1).at(1, long).returns(1, long)
	if text := changes.tell(Options{}).Text; !strings.Contains(text, "is not seen") {
		t.Errorf("no warning:\n%s", text)
	}
	if text := captures.tell(Options{}).Text; strings.Contains(text, "is not seen") {
		t.Errorf("a warning for captures:\n%s", text)
	}
}
