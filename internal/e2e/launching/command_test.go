//go:build unix

package launching

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

// script runs shell text in which `job` starts the fixture.
func script(t *testing.T, fixture jvmtest.Fixture, text string) launch.Spec {
	return launch.Spec{
		Command: []string{"sh", "-c", `job() { java jobs.Job "$@"; }; ` + text}, JDK: fixture.JDK.Home, Dir: t.TempDir(),
		Env: map[string]string{"CLASSPATH": fixture.Classes, "JAVA_TOOL_OPTIONS": strings.Join(jvmtest.QuickStart(), " ") + " -Down=kept"},
	}
}

func TestAScriptsJVMsAreArmedBeforeTheyStart(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jobs(t, jdk)
		spec := script(t, fixture, `java -version; javac -version; echo tools ran; until [ -e go ]; do sleep 0.05; done; job 'a $b'; job two 4`)
		d := agentIn(t, fixture).Start(spec)
		named := d.Capture(d.At("NAMED"), "name")
		equal(t, "the state", named.Binding.State, target.Pending)
		contains(t, named.WhyNoHits, "waiting for the command")

		awaitPrinted(t, d, "tools ran") // although nothing has been let run: the JDK's tools are no targets
		write(t, filepath.Join(spec.Dir, "go"), "")
		equal(t, "the exit code", d.RunToExit(), 4)
		equal(t, "the hits", d.Captured(named), `"a $b" "two"`)
		equal(t, "the locations", len(d.State(named).Binding.Locations), 1)
		contains(t, d.Printed(), "job a $b kept", "job two kept")
	})
}

func TestTwoJVMsStopSideBySideAndEndTogether(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	d := agentIn(t, fixture).Start(script(t, fixture, `job left hook sleep & job right hook sleep; wait`))
	d.Set(session.BreakpointSpec{Place: d.At("ASLEEP"), Stop: session.StopAlways})
	d.Go()
	var status session.Status
	eventually(t, "both stop", func() bool { status = d.Status(d.Context()); return len(status.Stops) == 2 })
	equal(t, "a target's name", status.Targets[1].Name, "jobs.Job")
	names := map[string]bool{}
	for _, stop := range status.Stops {
		values, _, err := d.Evaluate(d.Context(), session.At{Stop: stop.ID, Depth: 1}, session.Peek, "name")
		check(t, err)
		names[values[0].String()] = true
	}
	equal(t, "each stop has its own JVM", names[`"left"`] && names[`"right"`], true)

	d.EndProgram()
	equal(t, "the hooks that ran", strings.Count(d.Printed(), "hook ran"), 2)
	equal(t, "a stopped thread ran on", strings.Contains(d.Printed(), "asleep"), false)
}

func TestAJVMInTheBackgroundKeepsTheRunGoing(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	// It starts when the script is gone.
	d := agentIn(t, fixture).Start(script(t, fixture, `(while kill -0 $$ 2>/dev/null; do sleep 0.05; done; job late) &`))
	d.RunTo("NAMED")
	equal(t, "name", d.Value("name"), `"late"`)
	equal(t, "the exit code", d.RunToExit(), 0)
	contains(t, d.Printed(), "job late")
}

func TestAJVMThatStartsDuringTheEndIsLetRun(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	d := agentIn(t, fixture).Start(script(t, fixture, `trap 'job stopper; exit' TERM; sleep 600 & echo ready; wait`))
	d.Set(session.BreakpointSpec{Place: d.At("NAMED"), Stop: session.StopAlways})
	d.Go()
	awaitPrinted(t, d, "ready")
	d.EndProgram()
	contains(t, d.Printed(), "job stopper")
}

func TestWhatAProgramLeavesBehindEndsWithIt(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	d := agentIn(t, fixture).Start(script(t, fixture, `sleep 600 & echo child $!; job one 3`))
	equal(t, "the exit code", d.RunToExit(), 3)
	var child int
	_, printed, _ := strings.Cut(d.Printed(), "child ") // the JVM's line on the other stream may be read first
	_, err := fmt.Sscanf(printed, "%d", &child)
	check(t, err)
	equal(t, "the child lives", alive(child), false)
}

func TestACommandWithoutAJVMSaysSo(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	spec := script(t, fixture, `until [ -e go ]; do sleep 0.05; done`)
	d := agentIn(t, fixture).Start(spec)
	named := d.Capture(d.At("NAMED"))
	write(t, filepath.Join(spec.Dir, "go"), "")
	equal(t, "the exit code", d.RunToExit(), 0)
	contains(t, d.State(named).WhyNoHits, "the command ended without starting a program")
}

func TestACommandThatFailsAtOnce(t *testing.T) {
	t.Parallel()
	fixture := jobs(t, jvmtest.Default(t))
	for words, spec := range map[string]launch.Spec{
		"exited with code 9 and started nothing to debug: no such goal": script(t, fixture, `echo no such goal >&2; exit 9`),
		`"tandem-absent": no such file on PATH`:                         {Command: []string{"tandem-absent"}},
		"Could not find or load main class jobs.Jbo":                    {Command: []string{fixture.JDK.Tool("java"), "jobs.Jbo"}},
		"already have a debug agent":                                    {Command: []string{"sh"}, Env: map[string]string{"JAVA_TOOL_OPTIONS": "-agentlib:jdwp=x"}},
		"a command says itself what to run":                             {Command: []string{"sh"}, VMArgs: []string{"-ea"}},
	} {
		contains(t, refusal(t, fixture, spec), words)
	}
}

func TestAJavaCommandStopsAtItsJarsEntry(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture, dir := jobs(t, jdk), t.TempDir()
		if out, err := exec.Command(jdk.Tool("jar"), "cfe", filepath.Join(dir, "my job.jar"), "jobs.Job", "-C", fixture.Classes, ".").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		d := agentIn(t, fixture)
		var err error
		spec := launch.Spec{Command: []string{"java", "-jar", "my job.jar"}, Args: []string{"one"}, Dir: dir, JDK: jdk.Home}
		d.Member, err = d.Client.Start(d.Context(), spec, session.StartOptions{StopOnEntry: true})
		check(t, err)
		equal(t, "the entry", d.NextStop().Location.Line, fixture.Line(t, "FIRST"))
		equal(t, "the name", d.Status(d.Context()).Targets[0].Name, "my job.jar")
		equal(t, "the exit code", d.RunToExit(), 0)
		equal(t, "the output", d.Printed(), "job one null\n")
	})
}

func TestListenArmsEveryJVMBeforeMain(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jobs(t, jdk)
		d := agentIn(t, fixture).Start(launch.Spec{Listen: &launch.Listen{}})
		status := d.Status(d.Context())
		contains(t, status.Listening, "127.0.0.1:")
		first := d.Capture(d.At("FIRST"), "args")
		contains(t, first.WhyNoHits, "waiting for a program to connect to "+status.Listening)
		d.Go()
		_, err := d.Pause(d.Context(), 0)
		contains(t, fmt.Sprint(err), "no program is connected")

		silent, err := net.Dial("tcp", status.Listening)
		check(t, err)
		defer silent.Close()
		job := func(name string) *exec.Cmd {
			return exec.CommandContext(d.Context(), jdk.Tool("java"), status.Option, "-cp", fixture.Classes, "jobs.Job", name)
		}
		check(t, job("one").Run())
		check(t, job("two").Run())
		equal(t, "the hits", d.Captured(first), `["one"] ["two"]`)

		_, port, _ := net.SplitHostPort(status.Listening)
		taken, _ := strconv.Atoi(port)
		contains(t, refusal(t, fixture, launch.Spec{Listen: &launch.Listen{Port: taken}}), "cannot listen for JVMs on "+status.Listening)

		stopped := job("three")
		d.Set(session.BreakpointSpec{Place: d.At("NAMED"), Stop: session.StopOnce})
		check(t, stopped.Start())
		d.NextStop()
		d.Client.Leave()
		check(t, stopped.Wait())
		again, err := net.Listen("tcp", status.Listening)
		check(t, err)
		again.Close()
	})
}

func TestEndingRunsShutdownHooksAndThenKills(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		for orders, want := range map[string]struct {
			printed string
			code    int
		}{"hook sleep": {"hook ran\n", 128 + 15}, "stuck sleep": {"hook is stuck\n", 128 + 9}, "sleep": {"", 128 + 15}} {
			d := sessiontest.Launch(t, jobs(t, jdk), "jobs.Job", strings.Fields("one "+orders)...)
			d.RunTo("ASLEEP")
			d.Set(session.BreakpointSpec{Place: d.At("HOOK"), Stop: session.StopAlways}) // it must not hold the hook
			d.EndProgram()
			status := d.Status(d.Context())
			equal(t, "the exit code", *status.ExitCode, want.code)
			equal(t, "the process lives", alive(status.PID), false)
			equal(t, "the output, without a word from the stopped thread", d.Printed(), "job one null\n"+want.printed)
		}
	})
}
