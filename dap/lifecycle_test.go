package dap_test

import (
	"archive/zip"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-dap"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d desk) jar() string {
	path := filepath.Join(d.t.TempDir(), "desk.jar")
	file, err := os.Create(path)
	must(d.t, err)
	defer file.Close()
	archive := zip.NewWriter(file)
	manifest, err := archive.Create("META-INF/MANIFEST.MF")
	must(d.t, err)
	fmt.Fprint(manifest, "Manifest-Version: 1.0\nMain-Class: desk.Desk\n")
	must(d.t, archive.AddFS(os.DirFS(d.Classes)))
	must(d.t, archive.Close())
	return path
}

func TestLaunchAttributes(t *testing.T) {
	d := newDesk(t)
	cwd := filepath.Join(d.options.Dir, "inner")
	must(t, os.Mkdir(cwd, 0o755))
	must(t, os.WriteFile(filepath.Join(cwd, ".env"), []byte("DESK_B=file\n"), 0o600))
	e := d.editor()
	id := e.Launch(with(d.program(), attrs{
		"args": `echo "two words" three`, "vmArgs": `-Dcolour="dark red" -XX:TieredStopAtLevel=1`, "cwd": "inner",
		"env": attrs{"DESK_A": "a", "DESK_B": "b", "DESK_C": 5}, "envFile": ".env", "stopOnEntry": true, "suspend": "all",
		"type": "tandem", "projectName": "ignored", "__sessionId": "ignored",
	}))
	e.AwaitOutput("console", "session "+id)
	matches(t, e.Refused("launch", d.program("echo")), "has a debug session already")
	same(t, "state", statusOf(e).State, "waiting")
	e.ConfigurationDone()
	stop := d.stopsAt(e, "entry", "ENTRY")
	var continued dap.ContinueResponseBody
	e.Call("continue", attrs{"threadId": stop.ThreadId}, &continued)
	same(t, "all threads", []bool{stop.AllThreadsStopped, continued.AllThreadsContinued}, []bool{true, true})
	same(t, "exit code", exitCode(t, e), 3)
	matches(t, e.Client.Output("stdout"), `^args=\[echo, two words, three\]\s+colour=dark red\s+env=a,file,5\s+dir=inner\s`)
	matches(t, e.Client.Output("stderr"), `goodbye`)
	e.Disconnect()
	same(t, "terminated events", len(e.Client.Events("terminated")), 1)
}

func TestJarWithoutDebugging(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		d := newDeskOn(t, jdk)
		d.options.Args = []string{"--standalone"}
		e := d.editor()
		e.Launch(attrs{"jar": d.jar(), "javaExec": jdk.Tool("java"), "args": []any{"echo", "a b", 1}, "noDebug": true, "stopOnEntry": true})
		e.AwaitOutput("console", "is not shared")
		matches(t, statusOf(e).NotShared, "standalone")
		if b := d.breakAt(e, "ECHO")[0]; b.Verified || b.Message == "" {
			t.Errorf("a breakpoint without debugging: %+v", b)
		}
		e.ConfigurationDone()
		same(t, "exit code", exitCode(t, e), 3)
		matches(t, e.Client.Output("stdout"), fmt.Sprintf(`(?s)args=\[echo, a b, 1\].*release=(1\.)?%d\s`, jdk.Release))
	})
}

func TestModulePaths(t *testing.T) {
	jvmtest.EachFrom(t, 9, func(t *testing.T, jdk jvmtest.JDK) {
		d := newDeskOn(t, jdk)
		e := d.editor()
		e.Launch(with(d.program("echo"), attrs{"mainClass": "desk/desk.Desk", "classPaths": nil, "modulePaths": []string{d.jar()}}))
		d.breakAt(e, "ECHO")
		e.ConfigurationDone()
		d.stopsAt(e, "breakpoint", "ECHO")
	})
}

func TestBadRequestsAreAnswered(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	launch := func(more attrs) attrs { return with(d.program("echo"), more) }
	for _, bad := range []struct {
		command   string
		arguments any
		want      string
	}{
		{"invented", nil, `"invented" is not supported`},
		{"initialize", attrs{"pathFormat": "url"}, `pathFormat is "url"`},
		{"stackTrace", attrs{"threadId": 1}, "send launch or attach first"},
		{"stackTrace", attrs{"threadId": "one"}, "threadId: found a JSON string where a whole number belongs"},
		{"launch", []int{1}, "arguments: found a JSON array"},
		{"launch", nil, "give mainClass"},
		{"launch", launch(attrs{"command": []string{"mvn"}}), "a command says itself what to run"},
		{"launch", launch(attrs{"program": "A.java"}), "program cannot go with mainClass"},
		{"attach", attrs{"listen": "soon"}, `listen is "soon"; give a port`},
		{"launch", launch(attrs{"listen": 5005}), `needs "request": "attach"`},
		{"launch", launch(attrs{"session": "auto"}), "attach"},
		{"launch", launch(attrs{"classPaths": "out"}), "classPaths: found a JSON string where an array belongs"},
		{"launch", launch(attrs{"console": "tty"}), `console is "tty"`},
		{"launch", launch(attrs{"args": `"open`}), "args: .*never closed"},
		{"launch", launch(attrs{"vmArgs": attrs{}}), "vmArgs must be a string or an array"},
		{"launch", launch(attrs{"envFile": "absent"}), "cannot read the env file"},
		{"launch", launch(attrs{"suspend": "some"}), `suspend is "some"`},
		{"launch", launch(attrs{"agentAccess": "none"}), `agentAccess is "none"`},
		{"launch", launch(attrs{"captures": []attrs{{"class": "Desk", "line": 1, "capture": "x"}}}), `captures\[0\]: unknown field "capture"`},
		{"launch", launch(attrs{"captures": []attrs{{"class": "Desk", "line": 1, "captures": []string{"a +"}}}}), `captures\[0\]: capture "a \+"`},
		{"launch", launch(attrs{"vmArgs": "-XX:+NoSuchFlag"}), "NoSuchFlag"},
		{"attach", attrs{}, "exactly one of"},
		{"attach", attrs{"port": "five"}, `port is "five"`},
		{"attach", attrs{"session": "auto"}, "no session is running"},
		{"attach", attrs{"session": "s-none"}, `no session "s-none"`},
	} {
		matches(t, e.Refused(bad.command, bad.arguments), bad.want)
	}
	must(t, e.Client.SendRaw([]byte("{not json")))
	e.AwaitOutput("console", "cannot be answered")
	must(t, e.Client.SendRaw([]byte(`{"seq":9000,"type":"request","command":7}`)))
	if response, _ := e.Client.Response(e.Context(), 9000); response.Success || response.Text == "" {
		t.Errorf("a command that is a number got %+v", response)
	}
	same(t, "threads", e.Threads(), []dap.Thread{})
	e.Disconnect()
}

func TestAttachAndLeave(t *testing.T) {
	d := newDesk(t)
	jvm := d.Listen(t, true, "desk.Desk", "serve")
	e := d.editor()
	id := e.Attach(attrs{"hostName": "127.0.0.1", "port": strconv.Itoa(jvm.Port), "timeout": 30_000, "sourcePaths": []string{d.Sources}})
	e.ConfigurationDone()
	jvm.Expect(t, "serving")

	second := d.editor()
	same(t, "the session at the same port", second.Attach(attrs{"port": jvm.Port}), id)
	second.Disconnect()
	d.breakAt(e, "TICK")
	d.stopsAt(e, "breakpoint", "TICK")
	e.Call("terminate", nil, nil)
	e.Await("terminated", nil)
	e.Disconnect()

	jvm.AwaitListening(t)
	again := d.editor()
	again.Attach(attrs{"processId": jvm.PID})
	d.breakAt(again, "AFTER_TICK")
	again.ConfigurationDone()
	d.stopsAt(again, "breakpoint", "AFTER_TICK")
}

func TestTerminateEndsALaunchedProgram(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.program("serve"))
	e.ConfigurationDone()
	e.AwaitOutput("stdout", "serving")
	e.Call("terminate", nil, nil)
	exitCode(t, e)
	if runtime.GOOS != "windows" {
		matches(t, e.Client.Output("stdout"), "hook ran")
	}
	same(t, "state", statusOf(e).State, "ended")
}

func TestQuittingEndsAProgramThatHasNotStarted(t *testing.T) {
	d := newDesk(t)
	e := d.editor()
	e.Launch(d.program("serve"))
	var started dap.ProcessEventBody
	e.Await("process", &started)
	running := func() bool {
		exists, _ := process.PidExists(int32(started.SystemProcessId))
		return exists
	}
	same(t, "running", running(), true)
	must(t, e.Client.Close(e.Context()))
	// Only its parent can wait for a process.
	for deadline := time.Now().Add(jvmtest.Patience); running(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the JVM outlived its editor")
		}
	}
}

func TestAStartInProgressBlocksNothing(t *testing.T) {
	d := newDesk(t)
	for _, end := range []func(*daptest.Editor){
		(*daptest.Editor).Disconnect,
		func(e *daptest.Editor) { must(t, e.Client.Close(e.Context())) },
	} {
		// This agent never speaks, so the attach lasts until it is cancelled.
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer silent.Close()
		e := d.editor()
		seq, err := e.Client.Send("attach", attrs{"port": silent.Addr().(*net.TCPAddr).Port, "timeout": time.Hour.Milliseconds()})
		must(t, err)
		conn, err := silent.Accept()
		must(t, err)
		defer conn.Close()
		same(t, "threads", e.Threads(), []dap.Thread{})
		end(e)
		response, _ := e.Client.Response(e.Context(), seq)
		matches(t, response.Text, "cancelled")
	}
}

func TestDialect(t *testing.T) {
	d := newDesk(t)
	d.options.Initialize = attrs{"adapterID": "tandem", "linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri"}
	e := d.editor()
	id := e.Launch(d.program("tour"))
	uri := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(d.file("CALL")), "/")}).String()
	same(t, "line", e.SetBreakpoints(uri, dap.SourceBreakpoint{Line: d.line("CALL") - 1})[0].Line, d.line("CALL")-1)
	e.ConfigurationDone()
	frame := e.AwaitStop().Frame
	same(t, "place", []any{frame.Source.Path, frame.Line, frame.Column}, []any{uri, d.line("CALL") - 1, 0})
	same(t, "a type that was not asked for", e.Locals(frame.Id)["order"].Type, "")

	d.options.Initialize = attrs{"adapterID": "tandem"}
	plain := d.editor()
	plain.Attach(attrs{"session": id})
	plain.ConfigurationDone()
	same(t, "the default first column", d.stopsAt(plain, "breakpoint", "CALL").Frame.Column, 1)
}
