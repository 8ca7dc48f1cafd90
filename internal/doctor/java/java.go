// Package java checks the JDK that a launch would use.
package java

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/doctor"
	"github.com/tandem-debug/tandem/internal/jvm/jdk"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/jdwp"
)

const (
	oldestRelease = 8
	// trialTime bounds the life of the JVM that proves the debug agent.
	trialTime = 30 * time.Second
	// maxComplaint is how many characters of that JVM's output are shown.
	maxComplaint = 400
)

// Check finds java as a launch from this process would, and starts it under its debug agent.
// Having no JDK is only a warning where the findings of other runtimes show one that works.
func Check(ctx context.Context, others []doctor.Finding) []doctor.Finding {
	findings := check(ctx, launch.Spec{})
	if hasNone := len(findings) == 1; hasNone && slices.ContainsFunc(others, func(f doctor.Finding) bool { return f.Verdict == doctor.OK }) {
		findings[0].Verdict = doctor.Warning
	}
	return findings
}

func check(ctx context.Context, spec launch.Spec) []doctor.Finding {
	java, err := jdk.FindJava(launch.Local{}, spec)
	if err != nil {
		return []doctor.Finding{{Verdict: doctor.Broken, Subject: "JDK", Text: err.Error()}}
	}
	return []doctor.Finding{checkChoice(java), checkAgent(ctx, java), checkCompiler(java)}
}

func checkChoice(java string) doctor.Finding {
	home, release := os.Getenv("JAVA_HOME"), jdk.Release(java)
	from := "the usual install folders"
	if home != "" && (holds(filepath.Join(home, "bin"), java) || holds(filepath.Join(home, "Contents", "Home", "bin"), java)) {
		from = "JAVA_HOME"
	} else if slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir != "" && holds(dir, java) }) {
		from = "PATH"
	}
	f := doctor.Finding{Verdict: doctor.OK, Subject: "JDK", Text: java + ", from " + from}
	if release != 0 {
		f.Text = fmt.Sprintf("%d at %s", release, f.Text)
	}
	switch {
	case release != 0 && release < oldestRelease:
		f.Verdict, f.Advice = doctor.Broken, fmt.Sprintf("Install JDK %d or later, and name it in JAVA_HOME.", oldestRelease)
	case home != "" && from != "JAVA_HOME":
		f.Verdict, f.Advice = doctor.Warning, fmt.Sprintf("JAVA_HOME (%s) has no bin/java, and is passed over. Correct it, or unset it.", home)
	}
	return f
}

func holds(dir, file string) bool {
	dir, err := filepath.Abs(dir)
	return err == nil && dir == filepath.Dir(file)
}

func checkCompiler(java string) doctor.Finding {
	javac, err := jdk.FindJavac(java)
	if err != nil {
		return doctor.Finding{Verdict: doctor.Warning, Subject: "Compiler", Text: err.Error(), Advice: "Until then only programs that are already compiled can be launched."}
	}
	return doctor.Finding{Verdict: doctor.OK, Subject: "Compiler", Text: javac}
}

func checkAgent(ctx context.Context, java string) doctor.Finding {
	f := doctor.Finding{Verdict: doctor.Broken, Subject: "Debug agent"}
	version, output, err := trial(ctx, java)
	if err == nil {
		f.Verdict, f.Text = doctor.OK, fmt.Sprintf("%s %s started, and answered over JDWP on loopback", version.VMName, version.VMVersion)
		return f
	}
	// The JVM echoes its variables of options, which may hold secrets.
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.Contains(line, "Picked up ") })
	if f.Text = err.Error(); strings.TrimSpace(strings.Join(lines, "")) != "" {
		f.Text += fmt.Sprintf(": %.*s", maxComplaint, strings.Join(strings.Fields(strings.Join(lines, " ")), " "))
	}
	f.Advice = "Check that this java runs, and that no firewall or sandbox keeps it from 127.0.0.1. Or name another JDK in JAVA_HOME."
	if strings.Contains(output, "Could not find agent library") {
		f.Advice = "This runtime lacks the debug agent (the module jdk.jdwp.agent). Install a full JDK, and name it in JAVA_HOME."
		return f
	}
	for _, name := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"} {
		if options := os.Getenv(name); strings.Contains(options, "jdwp") {
			f.Advice = "Take the debug agent out of " + name + ": a JVM takes only one."
			break
		} else if options != "" {
			f.Advice = "Try it without " + name + ", whose options every JVM takes."
		}
	}
	return f
}

// trial has a JVM call us, as a launch does, so that it never has an open debug port. Its goroutine ends with the JVM,
// which does not outlive the call.
func trial(ctx context.Context, java string) (version jdwp.Version, output string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return version, "", fmt.Errorf("cannot listen on loopback: %w", err)
	}
	defer listener.Close()
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	var printed strings.Builder
	cmd := exec.CommandContext(ctx, java, "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address="+listener.Addr().String(), "-version")
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &printed, &printed, time.Second
	if err := cmd.Start(); err != nil {
		return version, "", fmt.Errorf("cannot start java: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
		listener.Close()
	}()
	if version, err = askVersion(ctx, listener); err != nil && !errors.Is(err, net.ErrClosed) {
		cancel()
	}
	<-ended
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("java did not connect within %v", trialTime)
	case errors.Is(err, net.ErrClosed):
		err = fmt.Errorf("java ended (%v) before it connected", cmd.ProcessState)
	}
	return version, printed.String(), err
}

// askVersion hangs up at its end, upon which the JVM runs on and exits.
func askVersion(ctx context.Context, listener net.Listener) (jdwp.Version, error) {
	socket, err := listener.Accept()
	if err != nil {
		return jdwp.Version{}, err
	}
	conn, err := jdwp.Open(ctx, socket)
	if err != nil {
		return jdwp.Version{}, err
	}
	defer conn.Close()
	return conn.Version().Wait(ctx)
}
