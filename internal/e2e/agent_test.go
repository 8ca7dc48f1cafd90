package e2e

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

type (
	args  = mcptest.Args
	want  = mcptest.Want
	reply = mcptest.Reply
)

// waitMs leaves a wait time to fail with its own answer before the client gives up.
const waitMs = int(jvmtest.Patience/time.Millisecond) * 3 / 4

// agent is a `tandem mcp` process, with the steps that many tests take.
type agent struct {
	*mcptest.Client
	t *testing.T
}

func startAgent(t *testing.T, options mcptest.Options) agent {
	t.Helper()
	return agent{mcptest.Start(t, options), t}
}

func (a agent) call(tool string, given args) reply {
	a.t.Helper()
	return a.Must(a.t, tool, given)
}

// refused calls a tool that has to fail with an error that contains every part.
func (a agent) refused(tool string, given args, parts ...string) {
	a.t.Helper()
	contains(a.t, a.Refused(a.t, tool, given, "").Text("error"), parts...)
}

type answer struct {
	reply
	err error
}

// begin calls a tool without waiting for it.
func (a agent) begin(tool string, given args) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		got, err := a.Call(context.Background(), tool, given)
		done <- answer{got, err}
	}()
	return done
}

func (a agent) kill() {
	a.t.Helper()
	if err := a.Process.Kill(); err != nil {
		a.t.Fatal(err)
	}
}

func (a agent) status() reply {
	a.t.Helper()
	return a.call("session_status", nil)
}

// set sets a breakpoint and returns its id.
func (a agent) set(given args) string {
	a.t.Helper()
	return a.call("set_breakpoint", given).Text("breakpointId")
}

// awaitStop returns the stop that the agent has not been shown yet, once there is one.
func (a agent) awaitStop() reply {
	a.t.Helper()
	stop := a.call("resume", nil)
	if !stop.Has("jvmSuspended") {
		a.t.Fatalf("want a stop, got %s", stop)
	}
	return stop
}

// finish lets the program run to its end, which must be a good one.
func (a agent) finish() {
	a.t.Helper()
	a.call("resume", args{"wait": true}).Expect(a.t, want{"status": "exited", "exitCode": 0})
}

func (a agent) hits(breakpoint string) []reply {
	a.t.Helper()
	return a.call("list_hits", args{"breakpoint_id": breakpoint}).List("hits")
}

// awaitHit returns a breakpoint's hit of that ordinal, once there is one.
func (a agent) awaitHit(breakpoint string, ordinal int) reply {
	a.t.Helper()
	page := a.call("list_hits", args{"breakpoint_id": breakpoint, "from_hit": ordinal, "to_hit": ordinal, "wait_ms": waitMs})
	if page.Int("count") != 1 {
		a.t.Fatalf("hit %d of %s did not come: %s", ordinal, breakpoint, a.status())
	}
	return page.Get("hits.0")
}

// expectHits compares all of a breakpoint's hits, each as its captured values with spaces between.
func (a agent) expectHits(breakpoint string, wanted ...string) {
	a.t.Helper()
	var got []string
	for _, hit := range a.hits(breakpoint) {
		got = append(got, captured(hit))
	}
	if !slices.Equal(got, wanted) {
		a.t.Errorf("%s captured %q, want %q", breakpoint, got, wanted)
	}
}

// explore returns the value of an expression at the agent's stop, as shown does.
func (a agent) explore(expr string) string {
	a.t.Helper()
	return shown(a.call("explore", args{"expr": expr}).Get("result"))
}

// printed returns what the program wrote to one stream.
func (a agent) printed(stream string) string {
	a.t.Helper()
	var text strings.Builder
	for _, run := range a.call("get_output", args{"after": 0}).List("output") {
		if run.Text("stream") == stream {
			text.WriteString(run.Text("text"))
		}
	}
	return text.String()
}

// awaitPrinted waits until the program has written text.
func (a agent) awaitPrinted(text string) {
	a.t.Helper()
	for seen, next := "", 0; !strings.Contains(seen, text); {
		page := a.call("get_output", args{"after": next, "wait_ms": waitMs})
		if len(page.List("output")) == 0 {
			a.t.Fatalf("the program did not print %q; it printed %q", text, seen)
		}
		for _, run := range page.List("output") {
			seen += run.Text("text")
		}
		next = page.Int("next")
	}
}

// shown returns a capture's plain value, or its status in angle brackets if it has none.
func shown(result reply) string {
	if result.Text("status") != "ok" {
		return "<" + result.Text("status") + ">"
	}
	return result.Text("value.value")
}

func captured(hit reply) string {
	var values []string
	for _, result := range hit.List("captures") {
		values = append(values, shown(result))
	}
	return strings.Join(values, " ")
}

// named returns the item of a list that has a value under key.
func named(t *testing.T, items []reply, key, value string) reply {
	t.Helper()
	at := slices.IndexFunc(items, func(item reply) bool { return item.Text(key) == value })
	if at < 0 {
		t.Fatalf("nothing has %s %q in %s", key, value, items)
	}
	return items[at]
}

// launchArgs are the arguments of start_session that run a fixture's class.
func launchArgs(fixture jvmtest.Fixture, mainClass string, arguments ...string) args {
	return args{
		"mainClass": mainClass, "classpath": []string{fixture.Classes}, "args": append([]string{}, arguments...),
		"jdkPath": fixture.JDK.Home, "jvmArgs": jvmtest.QuickStart(),
	}
}

func merged(all ...args) args {
	sum := args{}
	for _, one := range all {
		maps.Copy(sum, one)
	}
	return sum
}

func capturing(expressions ...string) args { return args{"captures": expressions} }

func stopping() args { return args{"mode": "B"} }

func holding() args { return args{"hold": true} }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not contain %q", text, part)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q contains %q", text, part)
	}
}
