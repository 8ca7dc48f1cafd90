//go:build all

package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestStop(t *testing.T) {
	eachNode(t, func(t *testing.T, p *program) {
		p.breakAt("values", "")
		finish := p.begin("values('k-1').slice(0, 2)")
		stop, frame := p.paused()
		frame.Names.Dead = []string{"late"}
		safe, eval := at(capture.Safe), at(capture.Eval)
		is := func(what, got, want string) {
			t.Helper()
			if !fits(got, want) {
				t.Errorf("%s\n got %s\nwant %s", what, got, want)
			}
		}
		evaluate := func(text string, how target.Reading) target.Evaluation {
			return must(stop.Evaluate(p.ctx, frame, []string{text}, how))(t)[0]
		}
		members := func(ref target.Ref, how target.Reading) []target.Variable {
			return must(stop.Members(p.ctx, ref, target.Page{Named: true, Indexed: true}, how))(t)
		}

		variables := must(stop.Variables(p.ctx, frame, safe))(t).Variables
		named := func(name string) target.Ref {
			return variables[slices.IndexFunc(variables, func(v target.Variable) bool { return v.Name == name })].Ref
		}
		is("variables", rows(variables), `apiKey "k-1" apiKey; n 7 n; s "héllo 😀" s; …; deep Object{…} deep; [closure] <… of outer scopes> `)
		is("order", rows(members(named("order"), safe)), "#code <getter: not run> order.#code; #pin 1234 order.#pin; id 9 order.id; customer null order.customer; total <getter: not run> order.total")
		is("map", rows(members(named("map"), safe)), `["tea"] 3 map.get("tea"); #1 Object{key=…, value="by object"} ; ["authorization"] …`)
		is("set", rows(members(named("set"), safe)), `[0] "a" [...set][0]; [1] 1 [...set][1]`)
		is("bare", rows(members(named("bare"), safe)), `a b 1 bare["a b"]`)
		is("error", rows(members(named("error"), safe)), `stack <getter: not run> error.stack; message "too far" error.message; cause …`)
		is("closure", rows(members(named("[closure]"), safe)), `…Order [class Order] Order…`)
		is("a page", rows(must(stop.Members(p.ctx, named("many"), target.Page{Indexed: true, Start: 248, Count: 5}, safe))(t)), "[248] 248 many[248]; [249] 249 many[249]")
		getter := members(named("lazy"), safe)[1]
		is("a getter at Safe", rows(members(getter.Ref, safe)), "heavy <heavy is a getter, and safeMode is on…> lazy.heavy")

		texts, wants := cases(`
			[order]          → [Order{#code=<getter: not run>, #pin=1234, id=9, customer=null}]
			order.#pin + 1   → 1235
			order.#nope      → not_found <the object has no field #nope>
			done             → Promise{[[PromiseState]]="fulfilled", [[PromiseResult]]=Object{ok=true}…}
			proxy            → Proxy{[[Target]]=Object{a=1}}
			1 +              → error <not a JavaScript expression…>
			ran              → 0`)
		for i, got := range must(stop.Evaluate(p.ctx, frame, texts, safe))(t) {
			is(texts[i], brief(got.Result), wants[i])
		}
		if is("a getter", rows(members(getter.Ref, eval)), "heavy 2 lazy.heavy"); !getter.Lazy {
			t.Error("a getter is not lazy")
		}

		for text, want := range map[string]string{
			"1 + ord": "order", "f(items[0].s": "sku", "order?.t": "toLocaleString toString total", "'😀' + Ma": "Map Math", "proxy.": "", "order.total.": "",
		} {
			var names []string
			for _, c := range must(stop.Complete(p.ctx, frame, text+")", len(unitsOf(text))))(t) {
				names = append(names, c.Name)
			}
			is("completing "+text, strings.Join(names, " "), want)
		}

		for _, c := range []struct {
			in                        string
			target, value, want, then string
		}{
			{"", "n", "n * 2", "14", "n"},
			{"", "order.id", "'x'", `"x"`, "order.id"},
			{"bytes", "[0]", "257", "1", "bytes[0]"},
			{"map", `["tea"]`, "n", "14", "map.get('tea')"},
			{"frozen", "a", "2", "error <it is read-only…>", ""},
			{"", "frozen.a", "2", "error <TypeError…>", ""},
			{"", "nosuch", "2", "not_found <nosuch is not defined>", ""},
			{"", "n", "1), (2", "error <not a JavaScript expression…>", ""},
		} {
			a := target.Assignment{Target: c.target, Value: c.value}
			if c.in != "" {
				a.In = named(c.in)
				members(a.In, safe)
			}
			if is("assigning "+c.target, brief(must(stop.Assign(p.ctx, frame, a, eval))(t).Result), c.want); c.then != "" {
				is(c.then, brief(evaluate(c.then, safe).Result), c.want)
			}
		}

		eval.CallTimeout = 50 * time.Millisecond
		is("a loop", brief(evaluate("(() => { for (;;); })()", eval).Result), "error <the evaluation took more than 50ms…>")
		p.check(stop.Release(p.ctx))
		p.resume()
		is("the program's result", finish(), "[14,14]")

		p.call("Debugger.setPauseOnExceptions", params{"state": "all"}, nil)
		finish = p.begin("fail()")
		stop, frame = p.paused()
		frame.Return = json.RawMessage(`{"type":"number","unserializableValue":"-0"}`)
		var chain []string
		thrown := must(stop.Exception(p.ctx, safe))(t)
		for link := &thrown; link != nil; link = link.Cause {
			chain = append(chain, link.Type+" "+brief(link.Message)+" "+link.Expression)
		}
		is("the exception", strings.Join(chain, "; "), `TypeError "outer" $exception; RangeError "inner" $exception.cause; string "text" $exception.cause.cause`)
		is("its classes", strings.Join(must(stop.Classes(p.ctx))(t), " "), "TypeError Error Object")
		is("its names", brief(evaluate("[e === $exception, $return]", safe).Result), "[true, -0]")
		if pass := must(stop.Test(p.ctx, frame, "e.cause instanceof RangeError", safe))(t); !pass.Holds {
			t.Errorf("the condition gave %+v", pass)
		}
		p.resume()
		finish()
	})
}

func rows(variables []target.Variable) string {
	texts := make([]string, len(variables))
	for i, v := range variables {
		texts[i] = v.Name + " " + brief(capture.Result{Status: capture.StatusOK, Value: v.Value}) + " " + v.Expression
	}
	return strings.Join(texts, "; ")
}
