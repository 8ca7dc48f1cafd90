//go:build all

package probe

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestPassesAreCounted(t *testing.T) {
	p := start(t, "node")
	for _, c := range []struct {
		point target.Breakpoint
		want  string
	}{
		{target.Breakpoint{Condition: "i % 4 === 0 // every fourth"}, "5 hits, 15 false, 0 limited, 0 failed "},
		{target.Breakpoint{Condition: "i > 1", MaxHits: 3}, "3 hits, 2 false, 0 limited, 0 failed "},
		{target.Breakpoint{MaxRate: 1000}, "20 hits, 0 false, 0 limited, 0 failed "},
		{target.Breakpoint{Condition: "order.items[i].qty"}, "1 hits, 0 false, 0 limited, 19 failed [i] is null or undefined…"},
	} {
		sum, result := p.watch("count", "count(20)", c.point, at(capture.Safe), Names{})
		got := fmt.Sprintf("%d hits, %d false, %d limited, %d failed %s", len(sum.hits), sum.False, sum.RateLimited, sum.Failed, sum.Failure)
		if !fits(got, c.want) || result != "210" {
			t.Errorf("%+v: %s, and the program gave %s; want %s", c.point, got, result, c.want)
		}
	}
	sum, _ := p.watch("count", "count(50)", target.Breakpoint{MaxRate: 2, Stack: 1}, at(capture.Safe), Names{})
	if len(sum.hits) < 2 || sum.RateLimited == 0 || len(sum.hits)+sum.RateLimited != 50 {
		t.Fatalf("%d hits and %d limited", len(sum.hits), sum.RateLimited)
	}
	if stack := sum.hits[0].Stack; len(stack) != 1 || stack[0].Function != "count" || !strings.HasSuffix(string(stack[0].File), "program.js") {
		t.Errorf("the stack is %+v", stack)
	}
	if err := p.Define(p.ctx, target.Breakpoint{ID: "bp", Condition: "new Set(/(/)"}, at(capture.Eval)); err == nil {
		t.Error("a condition that V8 cannot compile was accepted")
	}

	p.breakAt("count", p.condition(target.Breakpoint{ID: "exit", Condition: "i === 0"}, at(capture.Safe), Names{}))
	p.call("NodeRuntime.notifyWhenWaitingForDisconnect", params{"enabled": true}, nil)
	p.begin("process.on('exit', () => count(10)); setImmediate(() => { count(30); process.exit() })")
	<-p.ended
	if sum := p.take(); len(sum.hits) != 2 || sum.False != 38 {
		t.Errorf("at exit: %d hits and %d false, want 2 and 38", len(sum.hits), sum.False)
	}
}

func TestGetterThatNeverReturnsIsEnded(t *testing.T) {
	eachNode(t, func(t *testing.T, p *program) {
		how := at(capture.Getters)
		sum, _ := p.watch("rings", "rings(20)", target.Breakpoint{Condition: "!ring.isEmpty", Captures: []string{"ring.isEmpty"}, Stack: 1}, how, Names{})
		if len(sum.hits) != 20 || p.deferred != 1 || sum.hits[0].Stack[0].Function != "rings" {
			t.Errorf("%d hits and %d pauses, want 20 and 1", len(sum.hits), p.deferred)
		}

		p.patience = 400 * time.Millisecond
		texts := []string{"ring.size", "i"}
		sum, _ = p.watch("rings", "rings(4)", target.Breakpoint{Captures: texts}, how, Names{})
		var got []string
		for _, hit := range sum.hits {
			for _, result := range hit.Recorded(texts, nowhere{}).Captures {
				got = append(got, brief(result))
			}
		}
		const ended = "error <size is a getter; it did not return in time…>"
		if all := strings.Join(got, " "); !fits(all, "1 0 1 1 "+ended+" 2 "+ended+" 3") {
			t.Errorf("the captures are %s", all)
		}

		p.breakAt("rings", p.condition(target.Breakpoint{ID: "stop", Captures: []string{"ring.never", "i"}, Stops: true}, how, Names{}))
		finish := p.begin("rings(1)")
		stop, frame := p.paused()
		taken := must(p.Snapshot(p.ctx, frame.ID, must(p.Passes(p.ctx, frame.ID))(t)[0]))(t).Captures
		if !fits(brief(taken[0])+" "+brief(taken[1]), "error <never is a getter; it did not return…> 0") {
			t.Errorf("at a stop, the captures are %+v", taken)
		}
		ring := must(stop.Evaluate(p.ctx, frame, []string{"ring"}, how))(t)[0]
		members := must(stop.Members(p.ctx, ring.Ref, target.Page{Named: true}, how))(t)
		how.CallTimeout = 50 * time.Millisecond
		if _, err := stop.Members(p.ctx, members[len(members)-1].Ref, target.Page{}, how); !fits(fmt.Sprint(err), "the evaluation took more…") {
			t.Errorf("opening the getter gave %v", err)
		}
		p.resume()
		finish()
	})
}

func TestFullBufferDropsOrWaits(t *testing.T) {
	p := start(t, "node")
	p.mu.Lock()
	p.deaf = true
	p.mu.Unlock()
	how := at(capture.Safe)
	how.Limits.MaxStrLen = 1_000_000
	const script = "count(12, 'x'.repeat(1e6))"
	if sum, _ := p.watch("count", script, target.Breakpoint{Captures: []string{"text"}}, how, Names{}); len(sum.hits) != 10 || sum.Dropped != 2 {
		t.Errorf("%d hits and %d dropped, want 10 and 2", len(sum.hits), sum.Dropped)
	}

	p.breakAt("count", p.condition(target.Breakpoint{ID: "waits", Captures: []string{"text"}, Waits: true}, how, Names{}))
	finish := p.begin("count(7, 'x'.repeat(1e6))")
	_, frame := p.paused()
	if passes := must(p.Passes(p.ctx, frame.ID))(t); len(passes) != 0 {
		t.Errorf("a wait has the passes %+v", passes)
	}
	p.resume()
	finish()
	if sum := p.take(); len(sum.hits) != 7 || sum.Dropped != 0 {
		t.Errorf("with Waits, %d hits and %d dropped", len(sum.hits), sum.Dropped)
	}
}

func TestBreakpointsShareALine(t *testing.T) {
	p := start(t, "node")
	how := at(capture.Safe)
	p.breakAt("count", Join(
		p.condition(target.Breakpoint{ID: "stop", Condition: "i === 2", Captures: []string{"sum"}, Stops: true}, how, Names{}),
		p.condition(target.Breakpoint{ID: "log"}, how, Names{}),
	))
	finish := p.begin("count(4)")
	_, frame := p.paused()
	if sum := p.take(); len(sum.hits) != 3 || sum.False != 2 {
		t.Errorf("before the stop came %d hits and %d false, want 3 and 2", len(sum.hits), sum.False)
	}
	passes := must(p.Passes(p.ctx, frame.ID))(t)
	if len(passes) != 1 || passes[0].Breakpoint != "stop" || !passes[0].Holds {
		t.Fatalf("the passes are %+v", passes)
	}
	if got := must(p.Snapshot(p.ctx, frame.ID, passes[0]))(t).Captures; len(got) != 1 || got[0].Expr != "sum" || brief(got[0]) != "3" {
		t.Errorf("the captures are %+v", got)
	}
	p.resume()
	finish()
}

var fiveValues = []string{"i", "sum", "text", "order.id", "order.items"}

func BenchmarkFalseCondition(b *testing.B) {
	p := start(b, "node")
	b.ResetTimer()
	p.watch("count", fmt.Sprintf("count(%d)", b.N), target.Breakpoint{Condition: "i < 0"}, at(capture.Getters), Names{})
}

func BenchmarkCapture(b *testing.B) {
	p := start(b, "node")
	b.ResetTimer()
	if sum, _ := p.watch("count", fmt.Sprintf("count(%d)", b.N), target.Breakpoint{Captures: fiveValues}, at(capture.Getters), Names{}); len(sum.hits) != b.N {
		b.Errorf("%d hits of %d", len(sum.hits), b.N)
	}
}

func BenchmarkPauseEvaluateResume(b *testing.B) {
	p := start(b, "node")
	p.breakAt("count", "")
	b.ResetTimer()
	finish := p.begin(fmt.Sprintf("count(%d)", b.N))
	for range b.N {
		_, frame := p.paused()
		p.call("Debugger.evaluateOnCallFrame", params{"callFrameId": frame.ID, "expression": "[" + strings.Join(fiveValues, ",") + "]", "returnByValue": true}, nil)
		p.resume()
	}
	finish()
}
