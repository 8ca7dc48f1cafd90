//go:build unix

package launching

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

type attributes = map[string]any

func mark(t *testing.T, e *daptest.Editor, fixture jvmtest.Fixture, marker string) dap.Breakpoint {
	t.Helper()
	file, line := fixture.Mark(t, marker)
	return e.SetBreakpoints(file, dap.SourceBreakpoint{Line: line})[0]
}

func capturing(t *testing.T, fixture jvmtest.Fixture, marker, expression string) attributes {
	t.Helper()
	file, line := fixture.Mark(t, marker)
	return attributes{"file": file, "line": line, "captures": []string{expression}}
}

func exitCode(e *daptest.Editor) int {
	var exited dap.ExitedEventBody
	e.Await("exited", &exited)
	return exited.ExitCode
}

func startedProcess(e *daptest.Editor) int {
	var started dap.ProcessEventBody
	e.Await("process", &started)
	return started.SystemProcessId
}

func TestAnEntryWrittenForJavaDebug(t *testing.T) {
	t.Parallel()
	fixture := copied(t, "jobs")
	file, _ := fixture.Mark(t, "NAMED")
	e := daptest.Start(t, daptest.Options{Dir: fixture.Sources})
	e.Launch(attributes{
		"type": "tandem", "name": "Current File", "request": "launch", "mainClass": file, "projectName": "jobs_5f3a9c",
		"classPaths": []string{"$Auto", "!absent"}, "shortenCommandLine": "jarmanifest", "console": "integratedTerminal",
		"encoding": "GBK", "args": "one greet 6", "vmArgs": "-Down=editor", "stepFilters": attributes{"skipSynthetics": true},
	})
	e.AwaitOutput("console", "offers no terminal")
	mark(t, e, fixture, "NAMED")
	e.ConfigurationDone()
	stop := e.AwaitStop()
	equal(t, "name", e.Locals(stop.Frame.Id)["name"].Value, `"one"`)
	e.Move("continue", stop.ThreadId)
	equal(t, "the exit code", exitCode(e), 6)
	e.AwaitOutput("stdout", `^job one editor\n(你好)+ in GBK\n$`)
}

func TestAnEditorDebugsACommand(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	spec := script(t, fixture, `until [ -e go ]; do sleep 0.05; done; job one 0; job two 5`)
	e := daptest.Start(t, daptest.Options{Dir: fixture.Sources})
	e.Launch(attributes{"command": spec.Command, "env": spec.Env, "cwd": spec.Dir})
	pending := mark(t, e, fixture, "NAMED")
	equal(t, "verified", pending.Verified, false)
	contains(t, pending.Message, "waiting for the command")
	e.ConfigurationDone()
	write(t, filepath.Join(spec.Dir, "go"), "")
	for _, name := range []string{`"one"`, `"two"`} {
		stop := e.AwaitStop()
		equal(t, "name", e.Locals(stop.Frame.Id)["name"].Value, name)
		e.Move("continue", stop.ThreadId)
	}
	equal(t, "the exit code", exitCode(e), 5)
}

func TestAnEditorListens(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	e := daptest.Start(t, daptest.Options{Dir: fixture.Sources})
	e.Attach(attributes{"listen": jvmtest.FreePort(t)})
	option := e.AwaitOutput("console", `Start the program with (\S+=127.0.0.1:\d+)`)[1]
	mark(t, e, fixture, "FIRST")
	e.ConfigurationDone()

	job := exec.CommandContext(e.Context(), fixture.JDK.Tool("java"), option, "-cp", fixture.Classes, "jobs.Job", "one")
	check(t, job.Start())
	stop := e.AwaitStop()
	check(t, job.Process.Kill())
	_ = job.Wait()
	var continued dap.ContinuedEventBody
	e.Await("continued", &continued) // the session goes on, so only this clears the stop
	equal(t, "the thread", continued.ThreadId, stop.ThreadId)

	e.Call("restart", nil, nil)
	job = exec.CommandContext(e.Context(), job.Path, job.Args[1:]...)
	check(t, job.Start())
	e.AwaitStop()
	e.Disconnect()
	check(t, job.Wait())
}

func TestAnAgentStartsInEveryWay(t *testing.T) {
	t.Parallel()
	fixture, single := jobs(t, jvmtest.Default(t)), copied(t, "single")
	a := mcptest.Start(t, mcptest.Options{Dir: single.Sources})
	named := []attributes{capturing(t, fixture, "NAMED", "name")}
	finish := func(hits mcptest.Want) {
		t.Helper()
		a.Must(t, "list_hits", nil).Expect(t, hits)
		a.Must(t, "stop_session", nil)
	}

	spec := script(t, fixture, `job one; job two`)
	a.Must(t, "start_session", attributes{"command": spec.Command, "env": spec.Env, "breakpoints": named})
	a.Must(t, "resume", attributes{"wait": true}).Expect(t, mcptest.Want{"exitCode": 0})
	finish(mcptest.Want{"count": 2, "hits.1.captures.0.value.value": "two"})

	a.Must(t, "start_session", attributes{"program": "Sum.java", "args": []string{"1"}, "breakpoints": []attributes{capturing(t, single, "TOTAL", "total")}})
	a.Must(t, "resume", attributes{"wait": true}).Expect(t, mcptest.Want{"exitCode": 0})
	finish(mcptest.Want{"hits.0.captures.0.value.value": 3})

	listening := a.Must(t, "start_session", attributes{"listen": attributes{}, "breakpoints": named}).Expect(t, mcptest.Want{"mode": "listen"})
	a.Must(t, "session_status", nil).Expect(t, mcptest.Want{"address": listening.Text("address")})
	check(t, exec.CommandContext(t.Context(), fixture.JDK.Tool("java"), listening.Text("jvmOption"), "-cp", fixture.Classes, "jobs.Job", "three").Run())
	finish(mcptest.Want{"hits.0.captures.0.value.value": "three"})

	observer := mcptest.Start(t, mcptest.Options{Flags: []string{"--read-only"}})
	observer.Refused(t, "start_session", attributes{"command": []string{"true"}}, "failed to start target/attach: launching is refused")
}

func TestRestartIsANewRunOfTheSameSession(t *testing.T) {
	t.Parallel()
	fixture, hub := jobs(t, jvmtest.Default(t)), jvmtest.Hub(t)
	e := daptest.Start(t, daptest.Options{Env: hub, Dir: fixture.Sources})
	id := e.Launch(daptest.LaunchAttributes(fixture, "jobs.Job", "one", "hook", "sleep"))
	first := startedProcess(e)
	mark(t, e, fixture, "ASLEEP")
	a := mcptest.Start(t, mcptest.Options{Env: hub, Dir: fixture.Sources})
	a.Must(t, "start_session", attributes{"session": id, "breakpoints": []attributes{capturing(t, fixture, "NAMED", "name")}})
	guest := daptest.Start(t, daptest.Options{Env: hub, Dir: fixture.Sources})
	guest.Attach(attributes{"session": id})
	guest.ConfigurationDone()
	e.ConfigurationDone()
	e.AwaitStop()
	guest.AwaitStop()

	contains(t, guest.Refused("restart", nil), "only the client that started")
	contains(t, e.Refused("restart", attributes{"arguments": attributes{}}), "nothing to launch")
	equal(t, "the program outlives a refusal", alive(first), true)

	changed := daptest.LaunchAttributes(fixture, "jobs.Job", "two", "sleep")
	changed["stopOnEntry"] = true
	e.Call("restart", attributes{"arguments": changed}, nil)
	equal(t, "the first process lives", alive(first), false)
	e.AwaitOutput("stdout", "hook ran")
	for range 2 {
		e.Await("continued", nil)
		second := startedProcess(e)
		entry := e.AwaitStop()
		equal(t, "the reason", entry.Reason, "entry")
		equal(t, "the new process lives", alive(second), true)
		e.Move("continue", entry.ThreadId)
		e.Await("continued", nil)
		equal(t, "the line", e.AwaitStop().Frame.Line, fixture.Line(t, "ASLEEP"))
		e.Call("restart", nil, nil)
	}
	guest.AwaitOutput("console", "restarted the program")
	equal(t, "ends that the editors saw", len(e.Client.Events("terminated"))+len(guest.Client.Events("terminated")), 0)
	a.Must(t, "list_hits", attributes{"id": "bp-2"}).Expect(t, mcptest.Want{
		"count": 3, "hits.0.captures.0.value.value": "one", "hits.1.captures.0.value.value": "two", "hits.2.run": 3,
	})

	changed["mainClass"] = "jobs.Jbo"
	contains(t, e.Refused("restart", attributes{"arguments": changed}), "Could not find or load main class")
	e.Await("terminated", nil)
	guest.Await("terminated", nil)
}

func TestTemporaryFilesGoWithAKilledHub(t *testing.T) {
	t.Parallel()
	fixture, hub := jobs(t, jvmtest.Default(t)), jvmtest.Hub(t)
	e := daptest.Start(t, daptest.Options{Env: hub})
	launch := daptest.LaunchAttributes(fixture, "jobs.Job", "one", "sleep")
	launch["shortenCommandLine"] = "argfile"
	e.Launch(launch)
	pid := startedProcess(e)
	file := temporaryFileOf(t, pid)
	check(t, syscall.Kill(jvmtest.HubPID(hub), syscall.SIGKILL))
	eventually(t, "the program and its files are gone", func() bool { return !alive(pid) && !exists(filepath.Dir(file)) })
}

func TestRestartOfAnAttachConnectsAgain(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	running := fixture.ListenOn(t, jvmtest.FreePort(t), false, "jobs.Job", "one", "read")
	running.Expect(t, "job one")
	e := daptest.Start(t, daptest.Options{Dir: fixture.Sources})
	e.Attach(attributes{"port": running.Port})
	mark(t, e, fixture, "READ")
	e.ConfigurationDone()
	e.Call("restart", nil, nil)
	running.AwaitListening(t)
	running.Send(t, "again")
	equal(t, "line", e.Locals(e.AwaitStop().Frame.Id)["line"].Value, `"again"`)
}

func TestStopEndsTheBuildOfAClassPath(t *testing.T) {
	t.Parallel()
	project, temporary := copied(t, "shop"), t.TempDir()
	// A shell writes it, since another test's fork could hold a file of ours open and make it too busy to run.
	wrapper := exec.Command("sh", "-c", `printf '#!/bin/sh\necho $$ >id; mv id building; exec sleep 600' >mvnw; chmod +x mvnw`)
	wrapper.Dir = project.Sources
	check(t, wrapper.Run())
	e := daptest.Start(t, daptest.Options{Dir: project.Sources, Env: append(jvmtest.Hub(t), "TMPDIR="+temporary)})
	_, err := e.Client.Send("launch", attributes{"mainClass": "shop.app.Main"})
	check(t, err)
	var build int
	eventually(t, "the build runs", func() bool {
		id, _ := os.ReadFile(filepath.Join(project.Sources, "building"))
		_, err := fmt.Sscan(string(id), &build)
		return err == nil
	})
	files := func() int {
		entries, _ := os.ReadDir(temporary)
		return len(entries)
	}
	equal(t, "the temporary folders during the build", files(), 1)
	e.Disconnect()
	equal(t, "the build lives", alive(build), false)
	equal(t, "the temporary folders", files(), 0)
}
