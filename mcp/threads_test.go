package mcp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func rowOf(t *testing.T, rows []mcptest.Reply, name string) mcptest.Reply {
	t.Helper()
	at := slices.IndexFunc(rows, func(row mcptest.Reply) bool { return row.Text("name") == name })
	if at < 0 {
		t.Fatalf("%s is not among %s", name, column(rows, "name"))
	}
	return rows[at]
}

func TestOneCallGivesDeadlocksWithOwnersAndLines(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		a := debugging(t, jvmtest.Compile(t, jdk, "debugging"))
		jvm := a.shop.Listen(t, false, "shop.Locked")
		jvm.Expect(t, "stuck")
		a.attach(jvm.Port)
		dump := a.expect("get_threads", nil, want{"deadlockCount": 2, "cut": nil})
		cycles := slices.Concat(dump.List("deadlocks.0"), dump.List("deadlocks.1"))
		equal(t, "deadlocked threads", len(cycles), 4)
		for waiter, owner := range map[string]string{"ann": "bob", "bob": "ann", "cy": "di", "di": "cy"} {
			holder := rowOf(t, cycles, owner)
			row := rowOf(t, cycles, waiter).Expect(t, want{"owner.name": owner, "owner.id": holder.Int("id")})
			contains(t, holder.Text("holds"), row.Text("waitsFor"))
		}
		rowOf(t, cycles, "ann").Expect(t, want{
			"state": "blocked", "waitsFor": "shop.Locked.class", "frames.0": fmt.Sprint("#0 shop.Locked.both:", a.line("SECOND-MONITOR")),
		})
		parked := rowOf(t, cycles, "cy")
		contains(t, parked.Text("frames.0"), "ReentrantLock.lock:")
		contains(t, parked.Text("frames.1"), "shop.Locked.lambda$main$")
		rowOf(t, dump.List("threads"), "timed").Expect(t, want{"timed": true, "owner.name": "patient"})
		contains(t, dump.Text("idle.names"), "Finalizer", "Reference Handler", "Signal Dispatcher")
		a.expect("get_threads", with{"name": "Finalizer"}, want{"deadlockCount": 2, "threads.0.name": "Finalizer", "threads.1": nil, "idle": nil})
	})
}

func TestHundredsOfThreads(t *testing.T) {
	t.Parallel()
	d := attachToDesk(t, jvmtest.Default(t))
	d.play("Crowd", "alike")
	dump := d.expect("get_threads", nil, want{"deadlockCount": 0, "deadlocks": nil, "cut": nil})
	clerks := rowOf(t, dump.List("threads"), "clerk-0").Expect(t, want{"alike": with{"count": 199, "names": []string{"clerk-* (199)"}}})
	contains(t, clerks.Text("frames.1"), fmt.Sprint("desk.Crowd.descend:", d.line("waiting")))
	contains(t, dump.Text("idle.names"), "pool-1-thread-* (")

	t.Run("a pause of all lets each be read", func(t *testing.T) {
		d := desk{agent{d.Client, t, d.shop}, d.jvm}
		d.refused("get_frames", with{"thread": "clerk-7"}, "not suspended; that thread is running")
		stop := d.expect("pause", nil, want{"status": "stopped", "reason": "pause", "thread": "main", "allThreads": true}).Text("stopId")
		d.expect("pause", with{"thread": "clerk-7"}, want{"stopId": stop})
		row := d.expect("get_threads", with{"name": "clerk-77"}, want{"threads.0.stopId": stop, "threads.1": nil}).Get("threads.0")
		index, _, _ := strings.Cut(strings.TrimPrefix(row.Text("frames.1"), "#"), " ")
		d.expect("get_frames", with{"thread": row.Int("id"), "offset": index}, want{"frames.0.line": d.line("waiting")})
		d.expect("get_variables", with{"thread": "clerk-77", "frame_index": index}, want{"variables.1.name": "number", "variables.1.value.value": 77})
		d.expect("explore", with{"thread": "clerk-78", "frame_index": index, "expr": "number"}, want{"result.value.value": 78})
		d.refused("get_frames", with{"thread": "twin"}, `2 threads are called "twin"; give an id`)
		d.refused("pause", with{"thread": 99999}, `no thread has the name or id "99999"`)
		d.expect("resume", nil, want{"status": "resumed"})

		stop = d.expect("pause", with{"thread": "clerk-7"}, want{"thread": "clerk-7", "allThreads": nil}).Text("stopId")
		d.refused("get_frames", with{"thread": "clerk-8", "stop_id": stop}, "not suspended; "+stop+" does not hold that thread")
		d.expect("get_threads", nil, want{"threads.0.name": "clerk-7", "threads.0.stopId": stop})
		d.play("Crowd", "unlike") // the others run
		d.expect("resume", nil, want{"status": "resumed"})
	})

	page, runners := d.cut("get_threads", nil, nil), map[string]bool{}
	for {
		for _, row := range page.List("threads") {
			if name := row.Text("name"); strings.HasPrefix(name, "runner-") {
				runners[name] = true
			}
		}
		if !page.Has("next") {
			break
		}
		page = d.call("get_threads", with{"offset": page.Int("next")})
	}
	equal(t, "runners on all pages", len(runners), 200)
}

func TestGuardsAndStepsInABusyThread(t *testing.T) {
	t.Parallel()
	a := debugging(t, jvmtest.Compile(t, jvmtest.Default(t), "debugging"))
	jvm := a.shop.Listen(t, false, "shop.Busy")
	jvm.Expect(t, "ready")
	a.attach(jvm.Port)
	a.call("set_breakpoint", with{"class": "shop.Busy", "line": a.line("HOT"), "max_rate": 1, "expires_sec": 0, "max_load": 1, "max_hits": 2})
	a.call("list_hits", with{"after": 1, "wait_ms": 50_000})
	limited := a.expect("session_status", nil, want{"breakpoints.0.hitCount": 2, "breakpoints.0.paused": nil})
	if limited.Int("breakpoints.0.rateLimited") == 0 {
		t.Errorf("no hit was left out: %s", limited)
	}

	a.call("set_breakpoint", with{"class": "shop.Busy", "line": a.line("HOT"), "condition": "n < 0", "expires_sec": 1})
	jvm.Send(t, "")
	jvm.Expect(t, "recovered")
	expired := a.call("session_status", nil)
	contains(t, expired.Text("breakpoints.1.paused"), "expired after 1s")
	contains(t, expired.Text("notices"), "bp-2 is paused")

	a.expect("pause", nil, want{"thread": "main"})
	a.expect("step", with{"thread": "worker", "kind": "into"}, want{"status": "stepped", "className": "shop.Busy", "allThreads": true})
	a.expect("session_status", nil, want{"stops.0.thread": "worker", "stops.1": nil})
}

func TestAStopSaysThatVirtualThreadsStarve(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		a := debugging(t, jvmtest.Compile(t, jdk, "virtual"))
		a.launch("50", with{
			"mainClass": "Virtual", "jvmArgs": append(jvmtest.QuickStart(), "-Djdk.virtualThreadScheduler.parallelism=1"),
			"breakpoints": []with{{"class": "Virtual", "line": a.line("HANDLED"), "mode": "B"}},
		})
		contains(t, a.call("resume", nil).Text("note"), "hold all 1 carrier threads")
		contains(t, a.call("session_status", nil).Text("stops.0.note"), "hold all 1 carrier threads")
		a.expect("resume", with{"wait": true}, want{"status": "exited"})
	})
}
