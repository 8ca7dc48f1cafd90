//go:build all

package mcp

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jdwpproxy"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// A call of these tests gives up after 60 s, as the TypeScript client's does.
func TestTheDefaultWaitEndsBeforeAClientGivesUp(t *testing.T) {
	t.Parallel()
	waiting := newAgent(t, mcptest.Options{})
	waiting.serve()
	waiting.call("set_breakpoint", waiting.at("price", with{"mode": "B"}))
	stepping := attachToDesk(t, jvmtest.Default(t))
	stepping.stopIn("Work", "nap")
	stepped := make(chan struct{})
	defer func() { <-stepped }()
	go func() {
		defer close(stepped)
		if reply, err := stepping.Call(t.Context(), "step", nil); reply.Text("status") != "running" {
			t.Errorf("the step gave %s, %v", reply, err)
		}
	}()
	waiting.refused("resume", nil, "mode-B timed out after 60s ")
}

func TestAStepOverAHeavyCallArrives(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.stopIn("Work", "heavy")
	began := time.Now()
	arrival := d.call("step", nil)
	for waits := 0; arrival.Text("status") == "running" && waits < 5; waits++ {
		arrival = d.call("resume", with{"wait": true})
	}
	arrival.Expect(t, want{"line": d.line("after-heavy")})
	t.Logf("on JDK %d, a step over a call of 2 s took %s", d.shop.JDK.Release, time.Since(began).Round(time.Millisecond))
}

func TestAHundredThousandVirtualThreadsSendNoEvents(t *testing.T) {
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		const threads = "100000"
		a := debugging(t, jvmtest.Compile(t, jdk, "virtual"))
		alone := a.shop.Listen(t, false, "Virtual", threads)
		began := time.Now()
		alone.Expect(t, "all done")
		unattached := time.Since(began)

		jvm := a.shop.Listen(t, true, "Virtual", threads)
		proxy, err := jdwpproxy.Start(jvm.Port, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer proxy.Close()
		a.attach(proxy.Port())
		began = time.Now()
		a.call("set_breakpoint", with{"class": "Virtual", "line": a.line("HANDLE"), "mode": "B", "condition": "job.id() == 1000", "max_hits": 1, "max_load": 1})
		stop := a.expect("resume", nil, want{"status": "hit"})
		toTheStop := time.Since(began)
		a.expect("get_threads", nil, want{"threads.0.name": stop.Text("hit.threadName"), "threads.0.virtual": true, "threads.0.stopId": stop.Text("stopId")})
		began = time.Now()
		a.call("resume", nil)
		jvm.Expect(t, "all done")
		t.Logf("unattached: %s; attached: %s to the stop in thread 1000, and %s after it", unattached, toTheStop, time.Since(began))
		equal(t, "start and end events", proxy.ThreadEvents(), 0)
	})
}

func frameworkJars(t *testing.T) []string {
	t.Helper()
	const folder = "/usr/share/java"
	jars := []string{cmp.Or(os.Getenv("H2_JAR"), folder+"/h2.jar")}
	for name := range strings.FieldsSeq(`spring3-aop spring3-beans spring3-core aopalliance commons-logging
		hibernate-core hibernate-commons-annotations geronimo-jpa_2.0_spec geronimo-jta-1.2-spec javassist dom4j antlr
		commons-collections3 slf4j-api slf4j-nop`) {
		jars = append(jars, filepath.Join(folder, name+".jar"))
	}
	for _, jar := range jars {
		if _, err := os.Stat(jar); err != nil {
			jvmtest.Missing(t, jar+", from Debian's libspring-aop-java, libhibernate3-java, libjavassist-java and libh2-java")
		}
	}
	return jars
}

func TestSpringAndHibernateProxiesShowTheirTargets(t *testing.T) {
	t.Parallel()
	jars := frameworkJars(t)
	jvmtest.EachFrom(t, 11, func(t *testing.T, jdk jvmtest.JDK) { // Debian's H2 needs 11
		a := debugging(t, jvmtest.Compile(t, jdk, "agent-frameworks", "-g", "-proc:none", "-cp", strings.Join(jars, string(filepath.ListSeparator))))
		a.launch("", with{
			"mainClass": "beans.Beans", "classpath": append([]string{a.shop.Classes}, jars...),
			"jvmArgs": append(jvmtest.QuickStart(), "--add-opens=java.base/java.lang=ALL-UNNAMED"),
			"breakpoints": []with{{
				"class": "beans.Beans", "line": a.line("proxies"), "mode": "B",
				"captures": []string{"byInterface.rate", "loaded.name", "loaded.getName()", "lazy.name"}, "safe_mode": true,
			}},
		})
		stop := a.call("resume", nil)
		if !stop.Has("hit") {
			t.Fatalf("%s after %s", stop, a.call("get_output", nil))
		}
		stop.Expect(t, want{"hit.captures.0.value.value": 7, "hit.captures.1.value.value": "ann", "hit.captures.3.value": nil})
		variables := a.call("get_variables", with{"max_bytes": 200_000}).List("variables")
		for name, wanted := range map[string]want{
			"byInterface": {"note": "behind a JDK proxy", "fields.rate.value": 7, "fields.currency.value": "NOK"},
			"loaded":      {"note": "behind a Hibernate proxy", "fields.name.value": "ann", "fields.id.value": 1},
			"lazy":        {"note": "Hibernate proxy, not initialised", "fields.name": nil, "fields.id.value": 2},
		} {
			rowOf(t, variables, name).Get("value").Expect(t, wanted)
		}
		a.expect("step", with{"kind": "into"}, want{"className": "beans.Beans$FlatPricer", "line": a.line("price")})
		a.expect("resume", with{"wait": true}, want{"status": "exited", "exitCode": 0})
		contains(t, a.call("get_output", nil).Text("output"), "initialised false")
	})
}
