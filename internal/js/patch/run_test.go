//go:build all

package patch

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/target"
)

// marked returns the line whose comment has a word, or 0.
func marked(text, word string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), regexp.MustCompile(`//(.* )?`+word+`( |$)`).MatchString)
}

func TestHitsAndTraces(t *testing.T) {
	r, text := newRig(t), read(t, "testdata/shop.js")
	// Lines count from the marked one.
	cases := []struct{ name, captures, want string }{
		{"factorial", "", "enter 1 n=2; line 2; >enter 1 n=1; >return 1 $return=1; return 2 $return=2"},
		{"loops", "", "enter 1 list=[-1,2]; line 2 total=0; line 3 item=-1; line 2; line 3 item=2; line 4; line 2 total=2; " +
			"line 6; line 7 i=0; line 6 total=4; line 8; return 9 list=[]"},
		{"callback", "", "enter 0 list=[3,4]; >enter 0 x=3; >return 0 $return=6; >enter 0 x=4; >return 0 $return=8; leave 1 out=[6,8]"},
		{"throws", "text", "enter 2 text=[]; throw 2 text=[] $exception=[message:Unexpected end of JSON input]; line 4 text=[]; " +
			"throw 4 text=[] $exception=bad; line 6 text=[]; leave 6 unwinds text=done"},
		{"awaits", "price", "enter 0 price:not_found; leave 22 price:not_found; enter 2 price=1; >enter 0 price=1; >return 0 price=1 $return=100; " +
			"#2 enter 2 price=2; #2 >enter 0 price=2; #2 >return 0 price=2 $return=200; " +
			"line 3 price=1; return 3 price=1 $return=100; #2 line 3 price=2; #2 return 3 price=2 $return=200"},
		{"yields", "", "enter 1; return 1"},
		{"leaves", "", "enter 0 a=1; leave 1; enter 0 a=-9; leave 2"},
		{"part", "", "enter 0 a=-1; return 0 $return=[-1,0]"},
		{"elseif", "a", "0 a=-9"},
		{"bare", "a", "0 a=-9"},
		{"case", "a", "1 a=-1"},
		{"shadow", "item this.#cash", "0 item:not_found this.#cash=5"},
		{"early", "later item", "0 later:not_found item=outer"},
		{"head", "later", "0 later=1; 0 later=2; 0 later=3"},
	}
	for _, c := range cases {
		set(t, r.Patcher, c.name, target.Place{File: "shop.js", Line: marked(text, c.name), EndLine: marked(text, "/"+c.name)}, strings.Fields(c.captures)...)
	}
	result := r.Script(Source{URL: "/shop.js", File: "/app/shop.js", Text: text})
	r.run("shop.mjs", result.Text)
	for _, c := range cases {
		for _, e := range r.taken() {
			if string(e.Breakpoint) == c.name && e.Hit != nil {
				e.Hit.Location.Line -= marked(text, c.name)
			}
		}
		if got := r.told(c.name); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
	if !slices.Equal(r.loaded, []string{result.Outcomes[0].Script}) {
		t.Errorf("the page has loaded %q", r.loaded)
	}
}

func TestMinifiedBundle(t *testing.T) {
	r, view := newRig(t), read(t, "testdata/view.tsx")
	text := r.node("", "testdata/bundle.cjs", "testdata/view.tsx")
	m, err := sourcemap.Load("http://localhost/out.js", sourcemap.Reference(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	at := target.Place{File: "view.tsx", Line: marked(view, "jsx")}
	if err := r.Set(target.Breakpoint{ID: "bp", Place: at, Captures: []string{"price", "rate", "items"}, Stack: 4}, testReading); err != nil {
		t.Fatal(err)
	}
	patched := r.Script(Source{URL: "/out.js", Text: text, Map: m, FileOf: func(i int) string { return "/app/" + path.Base(m.Sources[i].Name) }}).Text
	r.run("out.js", patched)
	moved, err := sourcemap.Load("http://localhost/out.js", sourcemap.Reference(patched), nil)
	if err != nil {
		t.Fatal(err)
	}
	before, _ := m.Original(sourcemap.Position{Column: strings.Index(text, "assign")})
	if after, _ := moved.Original(sourcemap.Position{Column: strings.Index(patched, "assign")}); after.Original != before.Original || after.Generated == before.Generated {
		t.Errorf("the browser's map has %+v, and had %+v", after, before)
	}
	if got, want := r.told("bp"), fmt.Sprint(at.Line, " price=5 rate=2 items=[5]"); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if stack := r.taken()[0].Hit.Stack; stack[2].Line != at.Line-1 || stack[3].Line != marked(view, "caller") || stack[3].Source != "view.tsx" {
		t.Errorf("the stack is %+v", stack)
	}
}

func TestCourier(t *testing.T) {
	const text = `function count(n) {
		return n
	}
	function flood(text) {
		return text
	}
	globalThis.result = (async () => {
		globalThis.fetch = null
		loseAnswers(1)
		count(1), count(2)
		await idle()
		count(3) // has the limits lowered
		await idle()
		count([1, 2]) // has the breakpoint removed
		await idle()
		count(5)
		fire('error', { message: '', error: new RangeError('late'), lineno: 1 })
		fire('unhandledrejection', { reason: 'no' })
		for (let i = 0; i < 60; i++) flood('x'.repeat(100_000))
		await idle()
		flood('fits'), flood('x'.repeat(100_000))
		fire('pagehide')
		await beaconTaken
		fire('pageshow') // sends them again
	})()`
	r := newRig(t)
	counting, large := target.Breakpoint{ID: "count", Place: target.Place{File: "a.js", Line: 2}, Captures: []string{"n"}}, testReading
	set(t, r.Patcher, "count", counting.Place, "n")
	large.Limits.MaxStrLen = 100_000
	if err := r.Set(target.Breakpoint{ID: "flood", Place: target.Place{File: "a.js", Line: 5}, Captures: []string{"text"}}, large); err != nil {
		t.Fatal(err)
	}
	set(t, r.Patcher, "any", target.Place{Exception: target.AnyException, Uncaught: true}, "e", "location")
	set(t, r.Patcher, "errors", target.Place{Exception: "Error", Uncaught: true}, "$exception.message")
	r.onHit = func(e target.Entry) {
		switch brief(e.Hit.Captures[0].Value) {
		case "3":
			narrow := testReading
			narrow.Limits.MaxCollSize = 1
			if err := r.Set(counting, narrow); err != nil {
				t.Error(err)
			}
		case "[1]":
			r.Remove("count")
		}
	}
	r.run("a.js", r.Script(Source{URL: "/a.js", File: "/a.js", Text: text}).Text)
	for id, want := range map[string]string{
		"count": "2 n=1; 2 n=2; 2 n=3; 2 n=[1]", "errors": "17 $exception.message=late", "any": "17 e=[message:late] location:not_found; -1 e=no location:not_found",
	} {
		if got := r.told(id); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
	hits, dropped := 0, 0
	for _, e := range r.taken() {
		if dropped += e.Dropped; e.Breakpoint == "flood" && e.Hit != nil {
			hits++
		}
	}
	if dropped == 0 || hits+dropped != 62 {
		t.Errorf("%d hits and %d dropped, of 62", hits, dropped)
	}
}

// The page's Proxies stand in for those of Vue, which tracks every read but those of its own flags, and for the arrays of MobX.
func TestProxies(t *testing.T) {
	const text = `globalThis.__VUE__ = true
		const tracked = []
		const raw = { list: [1] }, own = { __v_raw: raw, __v_isReadonly: false }
		const state = new Proxy(raw, { get: (raw, key) => own[key] ?? tracked.push(key), ownKeys: (raw) => (tracked.push('keys'), Object.keys(raw)) })
		const hidden = [7, 8], list = new Proxy([], { get: (_, key) => hidden[key], has: () => true })
		const ref = { dep: {}, __v_isRef: true, _rawValue: 2 }
		const component = new Proxy({}, { get: (_, key) => ({ __isVue: true, $: { ctx: { get n() { tracked.push(0) } }, props: { n: 2 }, data: {}, setupState: { n: 3 } } })[key], ownKeys: () => (tracked.push('warning'), []) })
		globalThis.result = tracked`
	r := newRig(t)
	set(t, r.Patcher, "bp", target.Place{File: "a.js", Line: 8}, "state", "list", "ref", "component")
	tracked := r.run("a.js", r.Script(Source{File: "/a.js", Text: text}).Text)
	if got := r.told("bp"); got != "8 state=[list:[1]] list=[7,8] ref=[value:2] component=[n:3]" || !strings.Contains(tracked, "[]") {
		t.Errorf("got %s, and the page has tracked %s", got, tracked)
	}
}
