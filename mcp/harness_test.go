package mcp

import (
	"maps"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const shopClass = "agent.Shop"

type (
	with = mcptest.Args
	want = mcptest.Want
)

// agent is a client, with the program that it debugs.
type agent struct {
	*mcptest.Client
	t    *testing.T
	shop jvmtest.Fixture
}

func newAgent(t *testing.T, options mcptest.Options) agent {
	t.Helper()
	shop := jvmtest.Compile(t, jvmtest.Default(t), "agent")
	options.Flags = append(options.Flags, "--workspace", shop.Sources)
	return agent{mcptest.Start(t, options), t, shop}
}

func (a agent) call(tool string, arguments with) mcptest.Reply {
	a.t.Helper()
	return a.Must(a.t, tool, arguments)
}

func (a agent) expect(tool string, arguments with, wanted want) mcptest.Reply {
	a.t.Helper()
	return a.call(tool, arguments).Expect(a.t, wanted)
}

func (a agent) refused(tool string, arguments with, prefix string) mcptest.Reply {
	a.t.Helper()
	return a.Refused(a.t, tool, arguments, prefix)
}

func (a agent) launch(scene string, more with) mcptest.Reply {
	a.t.Helper()
	return a.call("start_session", merged(with{
		"mainClass": shopClass, "classpath": []string{a.shop.Classes}, "jdkPath": a.shop.JDK.Home,
		"jvmArgs": append(jvmtest.QuickStart(), "-Dshop.city=Oslo"), "args": strings.Fields(scene),
	}, more))
}

// serve starts a program that prices each count that it is sent, and attaches to it.
func (a agent) serve() *jvmtest.JVM {
	a.t.Helper()
	jvm := a.shop.Listen(a.t, false, shopClass, "serve")
	jvm.Expect(a.t, "open")
	a.expect("start_session", with{"attach": with{"host": "127.0.0.1", "port": jvm.Port}}, want{"status": "attached", "mode": "attach", "pid": nil})
	return jvm
}

// debugging is newAgent for another fixture.
func debugging(t *testing.T, fixture jvmtest.Fixture) agent {
	t.Helper()
	return agent{mcptest.Start(t, mcptest.Options{Flags: []string{"--workspace", fixture.Sources}}), t, fixture}
}

func (a agent) attach(port int) {
	a.t.Helper()
	a.call("start_session", with{"attach": with{"port": port}})
}

// desk is an agent and a service that plays scenes on request.
type desk struct {
	agent
	jvm *jvmtest.JVM
}

func openDesk(t *testing.T, jdk jvmtest.JDK, jvmArgs ...string) desk {
	t.Helper()
	a := debugging(t, jvmtest.Compile(t, jdk, "agent-desk"))
	jvm := a.shop.Listen(t, false, append(jvmArgs, "desk.Desk")...)
	jvm.Expect(t, "open")
	return desk{a, jvm}
}

func attachToDesk(t *testing.T, jdk jvmtest.JDK, jvmArgs ...string) desk {
	t.Helper()
	d := openDesk(t, jdk, jvmArgs...)
	d.attach(d.jvm.Port)
	return d
}

func (d desk) play(class, method string) {
	d.t.Helper()
	d.jvm.Send(d.t, class+" "+method)
	d.jvm.Expect(d.t, "done "+method)
}

// stopIn plays a scene up to the marker that has its name.
func (d desk) stopIn(class, method string) {
	d.t.Helper()
	d.call("set_breakpoint", with{"class": "desk." + class, "line": d.line(method), "mode": "B"})
	d.jvm.Send(d.t, class+" "+method)
	d.expect("resume", nil, want{"status": "hit"})
}

func (a agent) line(marker string) int {
	a.t.Helper()
	return a.shop.Line(a.t, marker)
}

// at is the arguments of a breakpoint on a marked line.
func (a agent) at(marker string, more with) with {
	a.t.Helper()
	return merged(with{"class": shopClass, "line": a.line(marker)}, more)
}

func merged(base, more with) with {
	maps.Copy(base, more)
	return base
}

func column(rows []mcptest.Reply, path string) string {
	return strings.Join(each(rows, func(row mcptest.Reply) string { return row.Text(path) }), " ")
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}
