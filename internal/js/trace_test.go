//go:build all

package js_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
)

// trace sets a range from the marker "file#name" to "name end".
func (r rig) trace(name, condition string, captures ...string) session.Breakpoint {
	r.t.Helper()
	place := r.mark(name)
	place.EndLine = r.mark(name + " end").Line
	return r.Set(session.BreakpointSpec{Place: place, Condition: condition, Captures: captures})
}

// hasSteps wants a row for each hit: its task, its depth below the first hit, its phase, its line from the range's first, and its values.
func (r rig) hasSteps(trace session.Breakpoint, name, want string) {
	r.t.Helper()
	var rows strings.Builder
	hits, first := r.HitsOf(trace), r.mark(name).Line
	for _, hit := range hits {
		row := fmt.Sprintf("%s%s %d", strings.Repeat(">", max(0, hit.Step.Depth-hits[0].Step.Depth)), hit.Step.Phase, hit.Line-first+1)
		if hit.Step.Thread > 1 {
			row = fmt.Sprint("task ", hit.Step.Thread, " ", row)
		}
		if hit.Step.Unwinds {
			row += " unwinds"
		}
		for _, result := range hit.Captures {
			switch {
			case result.Error != "":
				row += " " + result.Expr + "?"
			case result.Expr == "$exception" || result.Expr == "error":
				row += " " + result.Expr + "=" + result.Value.Type
			default:
				row += " " + result.Expr + "=" + result.Value.String()
			}
		}
		rows.WriteString("\n" + row)
	}
	if diff := cmp.Diff(want, rows.String()); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

type traceCase struct {
	name, condition string
	captures        []string
	want            string
}

// traceAll runs a program once for each version of Node.js, with all the ranges set.
func traceAll(t *testing.T, program, printed string, cases []traceCase) {
	jstest.Each(t, func(t *testing.T, node string) {
		r := start(t, launch.Spec{Program: program, RuntimeExec: node})
		var traces []session.Breakpoint
		for _, c := range cases {
			traces = append(traces, r.trace(program+"#"+c.name, c.condition, c.captures...))
		}
		r.RunToExit()
		r.contains(r.Printed(), printed)
		for i, c := range cases {
			r.hasSteps(traces[i], program+"#"+c.name, c.want)
		}
	})
}

func TestTraces(t *testing.T) {
	traceAll(t, "traced/flow.js", "7,6,22,Error,a,RangeError,2,2,1,5,6,2,3,7,EARLY!,again\n", []traceCase{
		{name: "loops", want: `
enter 1 items=[1, 2]
line 2 total=0
line 2 total=1 i=0
line 2 total=3 i=1
line 3
>enter 3 item=1
>return 3 $return=2
>enter 3 item=2
>return 3 $return=4
line 4 doubled=[2, 4]
line 5 value=2
line 4
line 5 value=4
return 5 $return=7`},
		{name: "factorial", want: `
enter 1 n=3 calls=0
line 2 calls=1
line 3
>enter 1 n=2 calls=1
>line 2 calls=2
>line 3
>>enter 1 n=1 calls=2
>>line 2 calls=3
>>return 2 $return=1
>return 3 calls=3 $return=2
return 3 calls=3 $return=6`},
		{name: "factorial", condition: "calls !== 2", captures: []string{"n"}, want: `
enter 1 n=3
line 2 n=3
line 3 n=3
>enter 1 n=2
>leave 2 n=2
>>enter 2 n=1
>>return 2 n=1 $return=1
return 3 n=3 $return=6`},
		{name: "partly", want: `
enter 1 n=3 sum=0
line 2 n=2
line 3
leave 4 sum=10
enter 1 n=2 sum=11
line 2 n=1
leave 0
enter 1 n=1 sum=11
line 2 n=0
line 3
leave 4 sum=21`},
		{name: "read", want: `
enter 2 file="no such file" log=[] this=Till{count=0, note=[function note]}
throw 2 $exception=SyntaxError
line 4
line 7 this.count=1
throw 7 $exception=Error
line 9
leave 7 unwinds`},
		{name: "deferred", want: `
enter 2 text="a" calls=3
line 4
return 2 $return?
>>enter 2 text="" calls=0
>>throw 2 $exception=RangeError
>>line 4
>>leave 2 unwinds`},
		{name: "parse", want: `
enter 1 text="a"
line 2
return 2 $return="a"
>>enter 1 text=""
>>throw 1 unwinds $exception=RangeError`},
		{name: "shadowed", captures: []string{"value"}, want: `
enter 2 value?
line 3 value=2
return 3 value? $return="2"
enter 2 value?
line 3 value=1
line 4 value=1
line 5 value?
return 5 value? $return=2`},
		{name: "count", want: `
enter 1 from=1
line 2 next=1
task 2 enter 1 from=5
task 2 line 2 next=5
task 2 line 3 next=6
line 3 next=2
line 4 next=3
return 4 $return="3"
task 2 line 4 next=7
task 2 return 4 $return="7"`},
		{name: "order", want: `
enter 1 wait=[function wait]
line 2 state="new"
task 2 enter 1 wait=[function wait]
task 2 line 2 state="new"
task 2 line 4 state="early"
task 2 throw 4 $exception=Error
task 2 line 6 error=Error
task 2 line 8 state="early!"
task 2 line 9
task 2 return 9 $return="EARLY!"
line 4 state="late"
throw 4 $exception=Error
line 6 error=Error
line 8 state="late!"
throw 8 unwinds $exception=Error`},
	})
}

func TestTraceOfModule(t *testing.T) {
	traceAll(t, "traced/top.mjs", "1 TypeError\n", []traceCase{
		{name: "ticks", want: `
enter 1 count=2
line 2 tick=0
line 3
line 1
line 2 tick=1
line 3
line 1
line 5
return 5 $return?`},
		{name: "fetch", want: `
enter 1 ids=[1, 2]
task 2 enter 2 id=1
task 3 enter 2 id=2
task 3 line 3
task 3 return 3 $return=20
task 2 line 3
task 2 return 3 $return=10
line 5 rows=[10, 20]
>enter 5 _=[function (anonymous)] reject=[function (anonymous)]
>return 5
line 6
throw 6 unwinds $exception=TypeError`},
		{name: "missing", want: `
enter 2 box=[10, 20]
throw 2 unwinds $exception=TypeError`},
		{name: "top", want: `
enter 1
line 2 sum=0
line 2
line 2 sum=1
line 3
task 2 enter 3 error=TypeError
task 2 return 3 $return="TypeError"
line 4 failure="TypeError"
return 4`},
	})
}

func TestTraceThatStopsAndCrashes(t *testing.T) {
	const outer = "traced/crash.js#outer"
	r := start(t, launch.Spec{Program: "traced/crash.js"})
	place := r.mark(outer)
	place.EndLine = place.Line + 1
	trace := r.Set(session.BreakpointSpec{Place: place, Stop: session.StopOnce})
	r.isAt(r.NextStop().Location, outer)
	r.equal(r.RunToExit(), 1)
	r.hasSteps(trace, outer, "\nenter 1\nline 2 box=Object{}\nthrow 2 unwinds $exception=TypeError")
}

func TestTraceInPage(t *testing.T) {
	const load = "traced/page.js#load"
	server := httptest.NewServer(http.FileServer(http.Dir(fixtures)))
	defer server.Close()
	r := connect(t)
	r.Start(launch.Spec{Attach: &launch.Attach{Port: jstest.Browse(t, server.URL+"/traced/").Port, URL: "/traced", Timeout: jvmtest.Patience}})
	r.stopAt("traced/page.js#wait", "")
	r.NextStop()
	trace := r.trace(load, "", "name")
	r.stopAt("traced/page.js#done", "")
	r.eval("go = true")
	r.isAt(r.NextStop().Location, "traced/page.js#done")
	r.hasSteps(trace, load, `
enter 1 name="slow"
line 2 name="slow"
task 2 enter 1 name="a"
task 2 line 2 name="a"
task 2 line 3 name="a"
task 2 return 3 name="a" $return=11
line 3 name="slow"
return 3 name="slow" $return=24`)
}

func TestTraceOfCompiledCode(t *testing.T) {
	const sum = "../../internal/js/script/testdata/shop/cart.ts#sum"
	out := t.TempDir()
	packages := filepath.Join(jvmtest.Root(), "vscode-extension", "node_modules")
	if _, err := os.Stat(filepath.Join(packages, "typescript")); err != nil {
		jvmtest.Missing(t, "the extension's npm packages (make tools)")
	}
	compile := exec.CommandContext(t.Context(), jstest.Node(t), "script/testdata/compile.cjs", out)
	compile.Env = append(os.Environ(), "NODE_PATH="+packages)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	const declared, inBundle = "enter 1 items=[3] total=100 rate=2", `enter 1 items=[3] limit=10 settings=Object{currency="EUR"} rate=2 total=100`
	const loop = "\nline 2 count=1\nline 3 item=3\nline 4 count=6 rate=3\nline 5 total=127.6\nline 2 count=1\n"
	for compiler, want := range map[string]string{
		"tsc":      declared + loop + "line 7\nline 8",
		"es5":      declared + loop + "line 7 item=3\nline 8",
		"minified": inBundle + loop + "line 7\nline 8 limit=13",
	} {
		r := start(t, launch.Spec{Program: filepath.Join(out, compiler, "cart.js")})
		trace := r.trace(sum, "")
		r.equal(r.RunToExit(), 0)
		r.hasSteps(trace, sum, "\n"+want+"\nreturn 8 $return=\"EUR/1\"")
	}
}
