package render_test

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/mirrortest"
	"github.com/tandem-debug/tandem/internal/jvm/render"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/jdwp"
)

var varying = regexp.MustCompile(`@[0-9a-f]+|\$Proxy\d+`)

// text is a value on one line, without what differs from run to run.
func text(value capture.Value) string { return varying.ReplaceAllString(value.String(), "#") }

type program struct {
	vm     *mirror.VM
	r      *mirror.Reader
	thread *mirror.Thread
}

func (p program) local(t *testing.T, name string) jdwp.Value {
	return mirrortest.Local(t, p.r, p.thread, name)
}

func (p program) tree(t *testing.T, name string) capture.Value {
	return render.Tree(p.r, p.local(t, name), capture.DefaultLimits())
}

func TestTree(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		vm, thread := mirrortest.StopAt(t, jvmtest.Compile(t, jdk, "values/objects"), "Shapes", "BUILT")
		p := program{vm, mirrortest.Reader(t, vm), thread}
		t.Run("cancelled", p.cancelled) // first, while no type is known
		t.Run("as the program prints them", p.printable)
		t.Run("forms", p.forms)
		t.Run("limits", p.limits)
		t.Run("rounds", p.rounds)
		t.Run("unreadable", p.unreadable)
	})
}

// impatient is a context that is cancelled when it has been waited on often enough.
type impatient struct {
	context.Context
	cancel    context.CancelFunc
	waitsLeft atomic.Int32
}

func (c *impatient) Done() <-chan struct{} {
	if c.waitsLeft.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Done()
}

// cancelled cuts a render short at one wait after another. None may panic, or spoil what the next one reads.
func (p program) cancelled(t *testing.T) {
	for _, name := range strings.Fields("jdkProxy springProxy loadedEntity lazyEntity op order failure stamp worker") {
		value := p.local(t, name)
		for waits, cut := int32(0), true; cut; waits++ {
			ctx := &impatient{}
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			ctx.waitsLeft.Store(waits)
			r := p.vm.NewReader(ctx)
			got := render.Tree(r, value, capture.DefaultLimits())
			if cut = ctx.Err() != nil; !cut && (waits == 0 || text(got) != text(p.tree(t, name))) {
				t.Errorf("%s shows as %v after %d cancelled renders", name, got, waits)
			}
			r.Close()
			ctx.cancel()
		}
	}
}

func (p program) printable(t *testing.T) {
	limits := capture.DefaultLimits()
	limits.MaxCollSize, limits.MaxDepth = 1000, 1
	got, want := render.Tree(p.r, p.local(t, "printable"), limits), render.Tree(p.r, p.local(t, "printed"), limits)
	if len(got.Elements) == 0 || got.Truncated() || len(got.Elements) != len(want.Elements) {
		t.Fatalf("got %v for %v", got, want)
	}
	for i, value := range got.Elements {
		if value.Text != want.Elements[i].Text || value.Kind == capture.KindUnexpanded {
			t.Errorf("a %s shows as %v; the program prints %v", value.Type, value, want.Elements[i])
		}
	}
}

func (p program) forms(t *testing.T) {
	const service = `Proxies$Service{name="real", calls=0} (behind a `
	const noTarget = ` proxy with no known target; fields that are null or zero are left out)`
	for name, want := range map[string]string{
		"order":     `Shapes$Order{id=7, op=PLUS, day=2024-02-29, customer=Shapes$Customer{name="ann"}, items=["a", "b", "c"], counts={"k"=[1, 2]}, note=null}`,
		"derived":   `Shapes$Derived{x=2, Shapes$Base.x=1}`,
		"ring":      `Shapes$Link{next=[<cycle> <Shapes$Link#>]}`,
		"twice":     `[Shapes$Customer{name="ann"}, Shapes$Customer{name="ann"}]`,
		"basket":    `Shapes$Basket{[contents]=["egg"], owner="bob"}`,
		"braces":    `{"0"=1}`,
		"entries":   `[HashMap$Node{key="a", value=1}]`,
		"optional":  `Optional{value="x"}`,
		"zero":      `OptionalInt{value=0}`,
		"reference": `AtomicReference{value="x"}`,
		"atomics":   `[1, 2]`,
		"empty":     `[]`,
		"failure":   `Shapes$Failure{message="outer", cause=IllegalStateException{message="inner"}, suppressed=[Error{}], code=4}`,
		"date":      `1970-01-02 00:00:00.123 UTC`,
		"sqlDate":   `1970-01-01 00:00:00 UTC`,
		"stamp":     `1969-12-31 23:59:59.123456789 UTC`,
		"vast":      `<BigInteger#> (unreadable: the number has more than 131072 bits)`,

		"longNumber": "1" + strings.Repeat("0", 499) + "...(601 chars)",
		"huge":       `"` + strings.Repeat("x", 500) + `"...(52428800 chars)`,

		"jdkProxy":        service + "JDK proxy)",
		"springProxy":     service + "CGLIB proxy)",
		"buddyProxy":      service + "ByteBuddy proxy)",
		"loadedEntity":    service + "Hibernate proxy)",
		"opaqueProxy":     `#{h=Proxies$Forwarder{target="no greeter"}} (JDK` + noTarget,
		"enhanced":        `Proxies$Service$$SpringCGLIB$$0{name="itself"} (CGLIB` + noTarget,
		"lazySpringProxy": `<Proxies$Service$$SpringCGLIB$$0#> (CGLIB proxy, not initialised)`,
		"lazyEntity":      `Proxies$Service$HibernateProxy$x1{id=7} (Hibernate proxy, not initialised)`,
	} {
		if got := text(p.tree(t, name)); got != want {
			t.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
	}
	if got := p.tree(t, "worker").String(); !regexp.MustCompile(`^Shapes\$Worker{Thread.name="worker", id=\d+, name="own"}$`).MatchString(got) {
		t.Errorf("a thread shows as %s", got)
	}
	if op := p.tree(t, "op"); op.Kind != capture.KindEnum || op.Type != "Shapes$Op" {
		t.Errorf("a constant with a body is %#v", op)
	}
	if edited := p.tree(t, "edited"); edited.Kind != capture.KindObject {
		t.Errorf("a date whose time is stale shows as %v", edited)
	}
	if root, inner := p.tree(t, "nothing"), p.tree(t, "order").Fields[6].Value; root.Kind != capture.KindNull || root.Type != "Object" || inner.Type != "null" {
		t.Errorf("null is %#v at the root and %#v inside", root, inner)
	}
}

func (p program) limits(t *testing.T) {
	order, limits := p.local(t, "order"), capture.DefaultLimits()
	want := `Shapes$Order{id=7, op=PLUS, day=2024-02-29, customer=<Shapes$Customer#>, items=<ArrayList#> size=3, counts=<TreeMap#> size=1, note=null}`
	if got := text(render.Shallow(p.r, order, limits)); got != want {
		t.Errorf("shallow\n got %s\nwant %s", got, want)
	}
	if got := render.Shallow(p.r, p.local(t, "twice"), limits); got.String() != p.tree(t, "twice").String() {
		t.Errorf("a shallow array is %v", got)
	}
	// Reading within limits must give what cutting the whole tree gives.
	whole := render.Tree(p.r, order, limits)
	var tight []capture.Limits
	for n := range 18 {
		tight = append(tight,
			capture.Limits{MaxDepth: 5, MaxStrLen: 50, MaxCollSize: 9, MaxFields: 9, MaxRenderNodes: n + 1},
			capture.Limits{MaxDepth: n % 4, MaxStrLen: n + 1, MaxCollSize: n%3 + 1, MaxFields: n%8 + 1, MaxRenderNodes: 99})
	}
	for _, limits := range tight {
		if got, want := render.Tree(p.r, order, limits).String(), whole.Within(limits).String(); got != want {
			t.Errorf("within %+v\n got %s\nwant %s", limits, got, want)
		}
	}
}

func (p program) rounds(t *testing.T) {
	for _, c := range []struct {
		local         string
		depth, rounds int
	}{{"printed", 0, 1}, {"basket", 0, 2}, {"derived", 1, 2}, {"order", 5, 12}} {
		r, limits := mirrortest.Reader(t, p.vm), capture.DefaultLimits()
		r.TrustStrings, limits.MaxDepth = true, c.depth
		if render.Tree(r, p.local(t, c.local), limits); r.Rounds() > c.rounds {
			t.Errorf("%s took %d rounds; want at most %d", c.local, r.Rounds(), c.rounds)
		}
	}
	r := mirrortest.Reader(t, p.vm)
	r.TrustStrings = true
	first, _ := p.r.Elements(p.local(t, "printed").Object(), 1, 1)
	if got := render.Tree(r, first[0], capture.DefaultLimits()); got.Text != "plain" || r.Rounds() != 1 {
		t.Errorf("a string gave %v in %d rounds", got, r.Rounds())
	}
}

func (p program) unreadable(t *testing.T) {
	if got := render.Tree(p.r, jdwp.ObjectValue(1<<40), capture.DefaultLimits()); got.Kind != capture.KindUnexpanded || !strings.Contains(got.Note, "collected") {
		t.Errorf("an object that is gone shows as %#v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := p.vm.NewReader(ctx)
	defer r.Close()
	if got := render.Tree(r, p.local(t, "order"), capture.DefaultLimits()).String(); !strings.Contains(got, "canceled") {
		t.Errorf("a cancelled read shows as %s", got)
	}
}

func TestRecord(t *testing.T) {
	jvmtest.EachFrom(t, 16, func(t *testing.T, jdk jvmtest.JDK) {
		vm, thread := mirrortest.StopAt(t, jvmtest.Compile(t, jdk, "values/records"), "Records", "BUILT")
		if got := (program{vm, mirrortest.Reader(t, vm), thread}).tree(t, "point").String(); got != `Records$Point{x=1, tags=["a"]}` {
			t.Errorf("got %s", got)
		}
	})
}
