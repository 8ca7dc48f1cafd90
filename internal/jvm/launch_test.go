package jvm_test

import (
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
	"github.com/tandem-debug/tandem/internal/target"
)

func TestAFailedLaunchGivesTheJVMsOwnWords(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "placement")
		d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture)
		for words, change := range map[string]func(*launch.Spec){
			"Could not find or load main class place.Mian": func(s *launch.Spec) { s.MainClass = "place.Mian" },
			"Main method not found in class place.Sibling": func(s *launch.Spec) { s.MainClass = "place.Sibling" },
			"Unrecognized VM option":                       func(s *launch.Spec) { s.VMArgs = []string{"-XX:+NoSuchFlag"} },
			"Unable to access jarfile absent.jar":          func(s *launch.Spec) { s.MainClass, s.Jar = "", "absent.jar" },
		} {
			spec := sessiontest.Spec(fixture, "place.Main")
			change(&spec)
			_, err := d.Client.Start(d.Context(), spec, session.StartOptions{})
			wantPart(t, "the failure", err, words)
		}
		if left := d.Client.Sessions(); len(left) > 0 {
			t.Errorf("failed launches left %+v", left)
		}
	})
}

func TestAJarStopsAtItsEntry(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "stepping")
		jar := filepath.Join(t.TempDir(), "walk.jar")
		if out, err := exec.Command(jdk.Tool("jar"), "cfe", jar, "walk.Walk", "-C", fixture.Classes, ".").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture)
		var err error
		d.Member, err = d.Client.Start(d.Context(), launch.Spec{Jar: jar, JDK: jdk.Home, Args: []string{"two words"}}, session.StartOptions{StopOnEntry: true})
		if err != nil {
			t.Fatal(err)
		}
		if stop := d.NextStop(); stop.Reason != target.ReasonEntry || stop.Location.Method != "main" {
			t.Errorf("stopped for %s at %+v", stop.Reason, stop.Location)
		}
		wantText(t, "the arguments", d.Value("args"), `["two words"]`)
		if code := d.RunToExit(); code != 0 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestAttachByProcessIDAndAgainAfterLeaving(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, "stepping")
		running := fixture.Listen(t, false, "walk.Counters")
		running.Expect(t, "ready")
		for _, line := range []string{"first", "second"} {
			d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, fixture).Start(launch.Spec{Attach: &launch.Attach{PID: running.PID}})
			d.Set(session.BreakpointSpec{Place: d.At("ANSWER"), Stop: session.StopOnce})
			running.Send(t, line)
			d.NextStop()
			wantText(t, "line", d.Value("line"), `"`+line+`"`)
			d.Client.Leave()
			running.Expect(t, "got "+line)
		}
	})
}

func TestAttachToSomethingElseSaysSo(t *testing.T) {
	t.Parallel()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go func() {
		if peer, err := server.Accept(); err == nil {
			_, _ = peer.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
			_ = peer.Close()
		}
	}()
	d := sessiontest.Connect(t, sessiontest.NewRegistry(t), session.Agent, jvmtest.Fixture{Sources: t.TempDir()})
	_, err = d.Client.Start(d.Context(), launch.Spec{Attach: &launch.Attach{Port: server.Addr().(*net.TCPAddr).Port}}, session.StartOptions{})
	wantPart(t, "the failure", err, "it speaks HTTP")
	wantPart(t, "the failure", err, "use the port of the JVM's -agentlib:jdwp option")
}
