//go:build all

package probe

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

const callValues = "void values('k-1')"

const shownValues = `
	s            → "héllo 😀"
	lone         → "\ud800"
	long         → "x…x"...(501 chars)
	[big, negativeZero, NaN, nothing, none, symbol, true, 0.1 + 0.2] → [1180591620717411303424n, -0, NaN, undefined, null, Symbol(tag), true, 0.30000000000000004]
	sparse       → [1, <empty>, 3]
	many         → [0, 1, …19, … 230 more]
	[bytes, floats, set] → [[97, 98], [0.5, NaN], ["a", 1]]
	map          → {"tea"=3, Object{sku="jam", qty=1}="by object", "authorization"=<redacted>}
	[date, pattern, boxed] → [1970-01-01T00:00:00.000Z, /a+/gi, 5]
	error        → RangeError{message="too far", cause=Error{message="why"}}
	[counted, Order] → [[function counted], [class Order]]
	order        → Order{id=9, customer=null} (its #private members show at a stop…)
	loop         → Object{name="loop", self=<Object> (cycle)}
	lazy         → Object{plain=1, heavy=<getter: not run>}
	trapped      → [1, <getter: not run>]
	proxy        → Proxy{} (its traps are not run…)
	[heir, bare] → [Object{}, Object{a b=1}]
	done         → Promise{…} (its state shows only at a stop)
	deep         → Object{a=Object{b=Object{c=Object{d=Object{e=<Object>}}}}}`

func TestCaptures(t *testing.T) {
	eachNode(t, func(t *testing.T, p *program) {
		agent := at(capture.Safe)
		agent.AgentPaths = true
		names := Names{Dead: []string{"late"}, Known: []string{"order", "items", "fail"}, Params: []string{"apiKey", "n"}}
		p.expect("values", callValues, at(capture.Eval), names, shownValues)
		p.expect("values", callValues, agent, names, `
			order.customer.name     → null_break <customer is null>
			items[5].sku.length     → null_break <[5] is null>
			map.get("no").x         → null_break <get() is null>
			order.customer?.name.x  → undefined
			oder                    → not_found <oder is not defined here; did you mean order?>
			typeof oder             → "undefined"
			typeof fail             → not_found <fail is not defined here: the engine keeps…>
			late                    → not_found <late is not initialised yet…>
			typeof late             → not_found <late is not initialised yet…>
			order.nope()            → not_found <nope is not a function>
			deep.a.b.c.d.e.f        → depth_limit <the path has 6 segments and maxDepth is 5…>
			[args[1], map.size, bytes.length, process.pid > 0] → [7, 3, 2, true]
			order.total             → not_found <total is a getter, and safeMode is on…>
			order.getLabel()        → not_found …
			order + ""              → not_found …
			order == 1              → not_found …
			list[order]             → not_found …
			s.includes(order)       → not_found …
			[order].join()          → not_found …
			list instanceof Order   → not_found …
			proxy instanceof Map    → not_found …
			proxy.a                 → not_found <reading a runs a trap of a Proxy…>
			heir.a                  → not_found …
			"a" in heir             → not_found …
			Object.keys(proxy)      → not_found …
			Object.values(lazy)     → not_found …
			trapped.includes(2)     → not_found …
			[...trapped]            → not_found …
			list.map(counted)       → not_found …
			error.stack             → not_found …
			lazyGlobal              → not_found …
			pattern.test(s)         → not_found …
			/(x+)+y/.test(long)     → not_found …
			2n ** big               → not_found …
			n = 1                   → not_found <an assignment…>
			many.map(a => many.map(b => many.map(c => 0))) → error <the expression takes more than 1000000 steps…>
			args[0]                 → <redacted>
			"is " + headers[key]    → <redacted>
			map.get("author" + "ization") → <redacted>
			Object.values(headers)  → ["h", <redacted>]
			[...map.values()]       → [3, "by object", <redacted>]
			message                 → Object{rawHeaders=["Host", "h", "Cookie", <redacted>], _header=<redacted>, typed=Object{data=<redacted>, target=Object{type="password", value=<redacted>}}}
			message.typed.target.value → <redacted>
			message.rawHeaders[3]   → <redacted>
			message.rawHeaders.join() → <redacted>
			headers["ho" + "st"]    → "h"
			({secret: bytes})       → Object{secret=<redacted>}`)
		p.expect("method", "new Order(1).pay(new Order(2))", agent, Names{}, `
			this.#pin + other.#pin  → 2468
			this.#code              → not_found <#code is a getter…>
			this.#nope              → not_found <#nope cannot be read here…>`)
		if ran := p.run("ran"); ran != "0" {
			t.Errorf("the program's code ran %s times", ran)
		}

		p.expect("values", callValues, at(capture.Getters), Names{}, `
			[order.total, order.getLabel(), order + "", proxy.a, lazyGlobal] → [42, "order 9", "Order", 1, 1]
			order.cancel()          → not_found <cancel() may run the program's code or change its data, and that needs allowEval…>
			list.pop()              → not_found …
			order.#pin              → not_found <#pin cannot be read here…>
			config.getUrl()         → <redacted>
			config.getPort()        → error <Error: <redacted>>`)
		p.expect("method", "new Order(1).pay(new Order(2))", at(capture.Eval), Names{Privates: []string{"#pin"}}, `
			[other].map(o => o.#pin) → [1234]
			this.#code              → not_found <#code cannot be read here…>`)

		renamed := Names{Spellings: map[string]string{"rate": "n", "sku": "deep.a", "list": "", "evil": "ran++"}}
		for _, level := range []capture.Level{capture.Safe, capture.Eval} {
			p.expect("values", callValues, at(level), renamed, `
				[1, 2].map(n => n * rate)   → [7, 14]
				[1].map(rate => ({rate}))   → [Object{rate=1}]
				[1].map(x => ({rate}))      → [Object{rate=7}]
				items[0].sku + typeof sku.b → "teaobject"
				list                        → not_found <list is not in the compiled code here…>
				list.map(x => x)            → not_found <list is not in the compiled code here…>
				evil                        → not_found …`)
		}
	})
}

func TestMonkeyPatchesDoNotReachTheProbe(t *testing.T) {
	p := start(t, "node")
	texts, wants := cases(shownValues)
	_, alone := p.watch("count", "patched(() => values('k-1'))", target.Breakpoint{}, at(capture.Safe), Names{})
	sum, probed := p.watch("values", "patched(() => values('k-1'))", target.Breakpoint{Captures: texts}, at(capture.Safe), Names{})
	if probed != alone || len(sum.hits) != 1 {
		t.Fatalf("%d hits; patched methods ran %s times with the probe, and %s without", len(sum.hits), probed, alone)
	}
	for i, result := range sum.hits[0].Captures {
		if got := brief(result.Capture().Redact()); !fits(got, wants[i]) {
			t.Errorf("%s is %s, want %s", texts[i], got, wants[i])
		}
	}
	if listed := p.run("Object.keys(globalThis).filter((key) => key.includes('tandem')).length"); listed != "0" {
		t.Errorf("%s enumerable globals", listed)
	}
	p.check(p.Close(p.ctx))
	if left := p.run("[Reflect.ownKeys(globalThis).filter((key) => String(key).includes('tandem')), process.listenerCount('exit')]"); left != "[[],0]" {
		t.Errorf("Close left %s", left)
	}
}

func TestSecretNamesAgreeWithRedact(t *testing.T) {
	p := start(t, "node")
	names := strings.Fields(`password DB_PASSWD x-api-key api.key private.key passphrase1 clientSecret secretary credentials Authorization accessKey
		signing_key encryptionKey token tokens2 tokenType tokenizer token.key set-cookie pwd jwt key host a.token.b`)
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = "bare[" + strconv.Quote(name) + ` + ""]`
	}
	for i, result := range p.captured("values", callValues, texts, at(capture.Safe), Names{}) {
		if result.Value.Secret != capture.NamesSecret(names[i]) {
			t.Errorf("%s is secret to the probe: %v", names[i], result.Value.Secret)
		}
	}
}
