//go:build all

package probe_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
	"github.com/tandem-debug/tandem/jdwp"
)

// counter is the fixture Counter, with its classes loaded.
type counter struct {
	*jvmtest.JVM
	t       *testing.T
	fixture jvmtest.Fixture
}

func startCounter(t *testing.T, jdk jvmtest.JDK, options ...string) counter {
	t.Helper()
	fixture := jvmtest.Compile(t, jdk, "probes")
	c := counter{fixture.Listen(t, false, append(options, "Counter")...), t, fixture}
	c.do("pass 1")
	return c
}

// do returns the program's own count of passes once it has done a command.
func (c counter) do(command string) int {
	c.t.Helper()
	c.Send(c.t, command)
	passes, _ := strconv.Atoi(c.Expect(c.t, strings.Fields(command)[0]+` done (\d+)\.`)[1])
	return passes
}

func (c counter) attach(port int) *sessiontest.Driver {
	c.t.Helper()
	d := sessiontest.Connect(c.t, sessiontest.NewRegistry(c.t), session.Editor, c.fixture).Using(target.EngineAuto)
	return d.Start(launch.Spec{Attach: &launch.Attach{Port: port}})
}

func unguarded(spec session.BreakpointSpec) session.BreakpointSpec {
	spec.MaxRate, spec.MaxLoad = 1<<29, 1
	return spec
}

func remove(t *testing.T, d *sessiontest.Driver, b session.Breakpoint) {
	t.Helper()
	if _, err := d.RemoveBreakpoint(b.ID); err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(jvmtest.Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

// relay stands between Tandem and a JVM, so that the connection can be cut as by Tandem's death.
func relay(t *testing.T, to string) (port int, cut func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var copying sync.WaitGroup
	copying.Go(func() {
		tandem, err := listener.Accept()
		if err != nil {
			return
		}
		defer tandem.Close()
		// Only now, since the JVM gives up on a handshake that is slow to come.
		if jvm, err := net.Dial("tcp", to); err == nil {
			context.AfterFunc(ctx, func() { _ = jvm.Close() })
			copying.Go(func() { _, _ = io.Copy(jvm, tandem) })
			_, _ = io.Copy(tandem, jvm)
		}
	})
	cut = sync.OnceFunc(func() { cancel(); _ = listener.Close(); copying.Wait() })
	t.Cleanup(cut)
	address, _ := listener.Addr().(*net.TCPAddr)
	return address.Port, cut
}

// look connects once the JVM listens again. It returns the methods of Counter.Work that differ from its class file, and
// whether the runtime has been defined.
func (c counter) look() (changed []string, runtime bool) {
	t := c.t
	t.Helper()
	socket, err := net.Dial("tcp", c.Address())
	must(t, err)
	conn, err := jdwp.Open(t.Context(), socket)
	must(t, err)
	defer func() { _ = conn.Close() }()
	data, err := os.ReadFile(filepath.Join(c.fixture.Classes, "Counter$Work.class"))
	must(t, err)
	file, err := classfile.Parse(data)
	must(t, err)
	classes, err := conn.AllClasses().Wait(t.Context())
	must(t, err)
	work := classes[slices.IndexFunc(classes, func(class jdwp.Class) bool { return class.Signature == "LCounter$Work;" })]
	methods, err := conn.Methods(work.ID).Wait(t.Context())
	must(t, err)
	for _, compiled := range file.Methods {
		method := methods[slices.IndexFunc(methods, func(m jdwp.Method) bool { return m.Name == compiled.Name })]
		code, err := conn.Bytecodes(work.ID, method.ID).Wait(t.Context())
		if must(t, err); !bytes.Equal(code, compiled.Code) {
			changed = append(changed, compiled.Name)
		}
	}
	return changed, slices.ContainsFunc(classes, func(class jdwp.Class) bool { return strings.HasPrefix(class.Signature, "Ljava/lang/Tandem") })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Both of these leave a probe in Work.other alone, after two passes and a thread that lingered.
func changeSeveralMethods(t *testing.T, c counter, d *sessiontest.Driver) {
	removed, kept, lingering := d.Capture(d.At("PASS"), "n"), d.Capture(d.At("OTHER"), "n"), d.Capture(d.At("ENTERED"), "entered == null")
	wantInline(t, d, removed, kept, lingering)
	c.do("pass 2")
	want(t, "the hits", d.Captured(removed), "0 1")
	remove(t, d, removed)

	// A method that is running keeps its bytes, and so takes new breakpoints.
	c.do("linger platform")
	want(t, "the hit before the wait", d.Captured(lingering), "false")
	remove(t, d, lingering)
	after := d.Capture(d.At("RELEASED"), "entered == null")
	wantFallback(t, d, after, "already running")
	c.do("join")
	want(t, "the hit after the wait", d.Captured(after), "false")
	remove(t, d, d.Capture(d.At("PASS"), "n")) // any change also sweeps the class
}

// A second method must stay as it is, since a breakpoint in it could then crash these JVMs.
func changeOneMethodOnly(t *testing.T, c counter, d *sessiontest.Driver) {
	first, second := d.Capture(d.At("OTHER"), "n"), d.Capture(d.At("PASS"), "n")
	wantInline(t, d, first)
	wantFallback(t, d, second, "before JDK 17")
	c.do("pass 2")
	want(t, "the hits", d.Captured(second), "0 1")
	c.do("linger platform")
	c.do("join")
	remove(t, d, first)
	wantInline(t, d, d.Capture(d.At("OTHER"), "n"))
}

func TestRemovalRestoresAndDeathSwitchesOff(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		c := startCounter(t, jdk)
		port, cut := relay(t, c.Address())
		d := c.attach(port)
		if jdk.Release < 17 {
			changeOneMethodOnly(t, c, d)
		} else {
			changeSeveralMethods(t, c, d)
		}

		classes, err := d.Classes(d.Context(), "Tandem", true)
		want(t, "the runtime's classes", fmt.Sprint(classes, err), "[] <nil>")
		threads, err := d.Threads(d.Context())
		dump, _ := d.DumpThreads(d.Context(), 1)
		if all := fmt.Sprint(threads, dump); err != nil || strings.Contains(all, "Tandem") || !strings.Contains(all, "main") {
			t.Errorf("the threads are %s, %v", all, err)
		}

		cut()
		died := time.Now()
		c.AwaitListening(t)
		c.do("watchdog") // which ends as it switches the probes off
		if took := time.Since(died); took > 10*time.Second || !strings.Contains(c.Output(), "waiting for Tandem") {
			t.Errorf("the probes were on for %s; output: %s", took, c.Output())
		}
		want(t, "the program's passes", c.do("pass 5"), 9)
		changed, _ := c.look()
		want(t, "the methods with probes", changed, "[other]")
	})
}

func TestAFloodIsCountedAndDetachRestores(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		c := startCounter(t, jdk)
		d := c.attach(c.Port)
		flood := d.Set(unguarded(session.BreakpointSpec{Place: d.At("PASS"), Captures: []string{"n"}}))
		passes := c.do("pass 1000000") - 1
		eventually(t, "all passes", func() bool { return d.State(flood).Passes >= passes }) // a read waits only so long for a backlog
		state := d.State(flood)
		want(t, "the passes", state.Passes, passes)
		want(t, "the hits", state.Hits, passes)
		want(t, "kept and dropped", len(d.HitsOf(flood))+state.Dropped, passes)
		wantInline(t, d, flood)
		d.Client.Close()
		c.AwaitListening(t)
		changed, _ := c.look()
		want(t, "the methods with probes", changed, "[]")
	})
}

func TestNoPassIsLostOrDoubledUnderLoad(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		c := startCounter(t, jdk)
		d := c.attach(c.Port)
		moved := d.Set(unguarded(session.BreakpointSpec{Place: d.At("PASS"), Condition: "n < 0", Captures: []string{"n"}}))
		c.do("spin")
		eventually(t, "passes", func() bool { return d.State(moved).Probed > 0 })

		threads, err := d.Threads(d.Context())
		must(t, err)
		spinner := threads[slices.IndexFunc(threads, func(thread session.Thread) bool { return thread.Name == "spinner" })]
		for range 5 {
			stop, err := d.Pause(d.Context(), spinner.ID)
			must(t, err)
			frames, err := d.Frames(d.Context(), session.At{}, 20)
			if must(t, err); strings.Contains(fmt.Sprint(stop.Location, frames), "Tandem") {
				t.Errorf("a pause shows %v", frames)
			}
			outcome, err := d.Step(d.Context(), session.At{}, target.StepOver, jvmtest.Patience)
			must(t, err)
			frames, err = d.Frames(d.Context(), session.At{}, 20)
			if must(t, err); outcome.Kind != session.Reached || strings.Contains(fmt.Sprint(frames), "Tandem") {
				t.Errorf("a step from %v ends in %v", stop.Location, frames)
			}
			_, err = d.Continue(session.At{})
			must(t, err)
		}

		standing := d.Set(unguarded(session.BreakpointSpec{Place: d.At("OTHER"), Condition: "n < 0", Captures: []string{"n"}, Engine: target.EngineStop}))
		c.Send(t, "pass 500")
		for range 3 { // each redefines the class twice
			remove(t, d, d.Capture(d.At("ENTERED"), "entered"))
		}
		c.Expect(t, `pass done`)
		want(t, "the passes of a breakpoint in a class that kept changing", d.State(standing).Passes, 500)

		_, err = d.Client.Configure(func(s *session.Settings) { s.Engine = target.EngineStop })
		must(t, err)
		eventually(t, "passes by the stop engine", func() bool { state := d.State(moved); return state.Passes > state.Probed+10 })
		passes := c.do("join") - 1
		want(t, "the passes over both engines", d.State(moved).Passes, passes)
	})
}

func TestCostlyEscalationsMoveAPointToStop(t *testing.T) {
	t.Parallel()
	c := startCounter(t, jvmtest.Default(t))
	d := c.attach(c.Port)
	b := d.Set(unguarded(session.BreakpointSpec{Place: d.At("PASS"), Condition: "1 / (n - n) == 0", Captures: []string{"n"}}))
	wantInline(t, d, b)
	c.do("pass 300")
	eventually(t, "the fallback", func() bool { return d.State(b).Binding.Engine == target.EngineStop })
	wantFallback(t, d, b, "needed the debugger")
	want(t, "the passes", d.State(b).Passes, 300)
}

func TestNothingIsInstalledWhereThatIsForbidden(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 11, func(t *testing.T, jdk jvmtest.JDK) {
		for reason, options := range map[string][]string{"EnableDynamicAgentLoading": {"-XX:-EnableDynamicAgentLoading"}, "safe_mode": nil} {
			c := startCounter(t, jdk, options...)
			d := c.attach(c.Port)
			b := d.Set(session.BreakpointSpec{Place: d.At("PASS"), Captures: []string{"n"}, SafeMode: options == nil})
			wantFallback(t, d, b, reason)
			c.do("pass 2")
			want(t, "the hits", d.Captured(b), "0 1")
			d.Client.Close()
			c.AwaitListening(t)
			changed, runtime := c.look()
			want(t, "what was changed, and the runtime", fmt.Sprint(changed, runtime), "[] false")
		}
	})
}

// A pause that caught the borrowed thread in a call would leave that call, and the breakpoint, to wait out a timeout.
func TestAPauseWaitsForTheRuntimesInstallation(t *testing.T) {
	t.Parallel()
	c := startCounter(t, jvmtest.Default(t))
	d := c.attach(c.Port)
	ctx := d.Context()
	threads, err := d.Threads(ctx)
	must(t, err)
	borrowed := threads[slices.IndexFunc(threads, func(thread session.Thread) bool { return thread.Name == "Finalizer" })].ID
	spec, set := session.BreakpointSpec{Place: d.At("PASS"), Captures: []string{"n"}}, make(chan error, 1)
	go func() {
		_, err := d.SetBreakpoint(spec)
		set <- err
	}()
	for ; len(set) == 0; time.Sleep(5 * time.Millisecond) {
		stop, err := d.Pause(ctx, 0)
		must(t, err)
		stack, err := d.Frames(ctx, session.At{Stop: stop.ID, Thread: borrowed}, 200)
		must(t, err)
		if frames := fmt.Sprint(stack.Frames); strings.Contains(frames, "TandemAgent") {
			t.Fatalf("the pause caught the thread in %s", frames)
		}
		_, err = d.Resume(ctx, stop.ID, false)
		must(t, err)
	}
	must(t, <-set)
}

func TestAClassThatAnotherAgentReplacesFallsBack(t *testing.T) {
	t.Parallel()
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, err := archive.Create("META-INF/MANIFEST.MF")
	must(t, err)
	_, err = io.WriteString(manifest, "Premain-Class: Rival\nCan-Redefine-Classes: true\n")
	must(t, errors.Join(err, archive.Close()))
	path := filepath.Join(t.TempDir(), "rival.jar")
	must(t, os.WriteFile(path, jar.Bytes(), 0o644))

	c := startCounter(t, jvmtest.Default(t), "-javaagent:"+path)
	d := c.attach(c.Port)
	b, plain := d.Capture(d.At("PASS"), "n"), d.Set(session.BreakpointSpec{Place: d.At("OTHER"), Captures: []string{"n"}, Engine: target.EngineStop})
	wantInline(t, d, b)
	c.do("redefine")
	eventually(t, "the fallback", func() bool { return d.State(b).Binding.Engine == target.EngineStop })
	wantFallback(t, d, b, "another agent")
	c.do("pass 2")
	want(t, "the hits", d.Captured(b)+", "+d.Captured(plain), "0 1, 0 1")

	// A transformer that moves the code at each redefinition, also at the one that should undo a patch.
	source, err := os.ReadFile(d.At("OTHER").File)
	must(t, err)
	sources := t.TempDir()
	moved := strings.NewReplacer("other(long n) {", "other(long n) { n += 100;", "Rival.", "// ").Replace(string(source))
	must(t, os.WriteFile(filepath.Join(sources, "Counter.java"), []byte(moved), 0o644))
	c.do("insist " + filepath.Join(jvmtest.Compile(t, jvmtest.Default(t), sources).Classes, "Counter$Work.class"))
	late := d.Capture(d.At("OTHER"), "n")
	wantFallback(t, d, late, "another agent")
	c.do("pass 2")
	want(t, "the hits in moved code", d.Captured(late)+", "+d.Captured(plain), "100 101, 0 1 100 101")
}

func TestEachLoadersCopyGetsAProbe(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		c := startCounter(t, jdk)
		d := c.attach(c.Port)
		// Tandem wakes threads of the JVM by interrupting them.
		thrown := d.Set(session.BreakpointSpec{Place: target.Place{Exception: "java.lang.InterruptedException", Caught: true}, Captures: []string{"e"}})
		b := d.Capture(d.At("OTHER"), "n")
		c.do("copy 7")
		c.do("copy 8")
		c.do("pass 1")
		want(t, "the hits", d.Captured(b), "7 8 0")
		want(t, "those that a probe took", d.State(b).Probed, 3)
		c.do("collect")
		remove(t, d, b)
		again := d.Capture(d.At("OTHER"), "n")
		c.do("copy 9")
		want(t, "the hits once copies have been unloaded", d.Captured(again), "9")
		wantInline(t, d, again)
		want(t, "the exceptions", d.State(thrown).Passes, 0)
	})
}

func TestAParkedVirtualThreadKeepsItsMethod(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 21, func(t *testing.T, jdk jvmtest.JDK) {
		c := startCounter(t, jdk)
		d := c.attach(c.Port)
		c.do("linger virtual")
		running, idle := d.Capture(d.At("RELEASED"), "entered == null"), d.Capture(d.At("PASS"), "n")
		wantFallback(t, d, running, "already running")
		wantInline(t, d, idle)
		c.do("join")
		want(t, "its hit", d.Captured(running), "false")
	})
}

const pricesSource = `public class Prices {
    static int of(int quantity) {
        int base = 10; %s
        return base * quantity; // RESULT
    }
    public static void main(String[] args) {
        for (java.util.Scanner in = new java.util.Scanner(System.in); ; ) {
            int quantity = in.nextInt();
            System.out.println("price " + of(quantity) + "."); // PRINT
        }
    }
}
`

func TestReloadedCodeGetsItsProbesAgain(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		sources := t.TempDir()
		build := func(added string) jvmtest.Fixture {
			must(t, os.WriteFile(filepath.Join(sources, "Prices.java"), fmt.Appendf(nil, pricesSource, added), 0o644))
			return jvmtest.Compile(t, jdk, sources)
		}
		fixture := build("")
		c := counter{fixture.Listen(t, true, "Prices"), t, fixture}
		d := c.attach(c.Port)
		result, printed := d.Capture(d.At("RESULT"), "base"), d.Capture(d.At("PRINT"), "quantity")
		d.Go()
		price := func(quantity, price string) {
			c.Send(t, quantity)
			want(t, "the price", c.Expect(t, `price (\d+)\.`)[1], price)
		}
		price("1", "10")
		wantInline(t, d, result, printed)
		reloaded, err := d.Reload(d.Context(), nil)
		want(t, "a reload of unchanged files", fmt.Sprint(reloaded, err), "[] <nil>")

		reloaded, err = d.Reload(d.Context(), []string{build("base += 100000;").Classes})
		want(t, "the reload", fmt.Sprint(reloaded, err), "[Prices] <nil>")
		price("2", "200020")
		if jdk.Release < 17 {
			wantFallback(t, d, result, "before JDK 17")
		} else {
			wantInline(t, d, result)
		}
		want(t, "the changed method", d.Captured(result), "10 100010")
		want(t, "the unchanged one, which is still running", d.Captured(printed), "1 2")
	})
}
