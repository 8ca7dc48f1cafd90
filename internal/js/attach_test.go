//go:build all && unix

package js_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/service"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestAttachPauseAndDetach(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		pipe := filepath.Join(t.TempDir(), "pipe")
		rig{t: t}.check(syscall.Mkfifo(pipe, 0o600))
		program := jstest.Inspected(t, fixtures, node, "--inspect=127.0.0.1:0", "service.js", pipe)
		program.Await("ready")
		r := start(t, launch.Spec{Attach: &launch.Attach{PID: program.PID}})

		runtime, err := r.Client.RuntimeOf(r.Context(), launch.Spec{Attach: &launch.Attach{PID: program.PID}}, "Other.java")
		r.check(err)
		r.equal(runtime.Name, "node")

		idle, err := r.Pause(r.Context(), 0)
		r.check(err)
		r.equal([]any{idle.Location.Method, r.Value("typeof setTimeout")}, `[<idle> "function"]`)
		_, err = r.Continue(session.At{})
		r.check(err)

		fmt.Fprintln(program.Stdin, "block")
		program.Await("blocking")
		answers := r.Capture(r.mark("service.js#answer"), "line")
		r.contains(answers.Binding.Reason, "blocking call")
		r.check(os.WriteFile(pipe, []byte("\n"), 0))
		program.Await("answered block")

		fmt.Fprintln(program.Stdin, "spin")
		program.Await("spinning")
		dump, err := r.DumpThreads(r.Context(), 1)
		r.check(err)
		r.equal([]any{dump.Threads[0].State, len(dump.Threads[0].Frames)}, "[running 1]")
		r.isAt(dump.Threads[0].Frames[0], "service.js#spin")
		r.stopAt("service.js#answer", "line === 'last'")
		busy, err := r.Pause(r.Context(), 0)
		r.check(err)
		r.isAt(busy.Location, "service.js#spin")
		r.eval("spinning = false")
		fmt.Fprintln(program.Stdin, "last")
		r.isAt(r.NextStop().Location, "service.js#answer")
		r.contains(r.Captured(answers), `"spin" "last"`)
		r.Client.Close() // at a stop
		program.Await("answered last false")
	})
}

func TestAttachToAProgramThatWaits(t *testing.T) {
	jstest.Each(t, func(t *testing.T, node string) {
		program := jstest.Inspected(t, fixtures, node, "--inspect-brk=127.0.0.1:0", "shop.js")
		r := start(t, launch.Spec{Attach: &launch.Attach{Port: program.Port}})
		first, leaving := r.Capture(r.mark("shop.js#first"), "typeof require"), r.Capture(r.mark("shop.js#leaving"), "code")
		r.stopAt("lib/tax.mjs#first", "")
		r.isAt(r.NextStop().Location, "lib/tax.mjs#first")
		r.RunToExit()
		r.equal(r.Captured(first)+r.Captured(leaving), `"function"3`)
	})
}

func TestAPageThroughAReload(t *testing.T) {
	server := httptest.NewServer(http.StripPrefix("/site", http.FileServer(http.Dir(filepath.Join(fixtures, "page")))))
	defer server.Close()
	browser := jstest.Browse(t, server.URL+"/site/")
	r := connect(t)
	r.Start(launch.Spec{Attach: &launch.Attach{Port: browser.Port, URL: "/site", Timeout: jvmtest.Patience}})
	r.stopAt("page/clock.js#tick", "")
	r.isAt(r.NextStop().Location, "page/clock.js#tick")
	first := r.Capture(r.mark("page/clock.js#first"), "typeof start")
	second := r.Set(session.BreakpointSpec{Place: r.mark("page/clock.js#tick"), Condition: "visit === 2", Captures: []string{"loadedAfter"}, MaxHits: 1})
	r.eval("location.reload()")
	_, err := r.Continue(session.At{})
	r.check(err)
	_, err = r.Hits(r.Context(), capture.Query{BreakpointID: string(second.ID)}, jvmtest.Patience)
	r.check(err)
	r.equal(r.Captured(first)+r.Captured(second), `"function""1"`)
	r.equal(r.State(first).Binding.State, target.Bound)

	_, err = connect(t).Client.Start(r.Context(), launch.Spec{Attach: &launch.Attach{Port: browser.Port, URL: "elsewhere", Timeout: 1}}, session.StartOptions{})
	r.contains(err, server.URL)
}

func TestAServiceIsRunUnderTheDebuggerAndRestored(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "ticker.js")
	r := connect(t)
	r.check(os.WriteFile(program, []byte("console.log('ready');\nsetInterval(() => {\n  process.exitCode = 0;\n}, 10);\n"), 0o600))
	original := jstest.Start(t, dir, jstest.Node(t), "ticker")
	original.Await("ready")
	running, err := r.Client.FindService(r.Context(), service.Wanted{Spec: launch.Spec{Program: program, Dir: dir}})
	r.check(err)
	r.equal(running.PID, original.PID)
	r.Start(launch.Spec{Replace: &running.Service, Dir: dir})
	r.Set(session.BreakpointSpec{Place: target.Place{File: program, Line: 3}, Stop: session.StopOnce})
	r.NextStop()
	receipt := r.EndService(r.Context(), true)
	if !receipt.Restored {
		t.Fatalf("the receipt is %+v", receipt)
	}
	defer syscall.Kill(receipt.PID, syscall.SIGKILL) //nolint:errcheck // it is this test's
	if environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", receipt.PID)); strings.Contains(string(environment), "tandem-preload") {
		t.Error("the restored service has the preload")
	}
}
