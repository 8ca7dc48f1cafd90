//go:build unix

package watch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

type terminal struct {
	*testing.T
	binary string // built first, so that the build does not count against a command's patience
	till   jvmtest.Fixture
	env    []string
}

func newTerminal(t *testing.T) terminal {
	t.Parallel()
	return terminal{t, jvmtest.Binary(t), jvmtest.Compile(t, jvmtest.Default(t), "watch"), jvmtest.Hub(t)}
}

func (t terminal) tandem(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, t.binary, args...)
	cmd.Env, cmd.Dir = append(os.Environ(), t.env...), t.till.Sources
	return cmd
}

// watch takes its arguments as words. TILL stands for the program's command.
func (t terminal) watch(words string) *exec.Cmd {
	args := []string{"watch", fmt.Sprint("till/Till.java:", t.till.Line(t, "RING"))}
	for word := range strings.FieldsSeq(words) {
		if word == "TILL" {
			args = append(append(append(args, t.till.JDK.Tool("java")), jvmtest.QuickStart()...), "-cp", t.till.Classes)
			word = "till.Till"
		}
		args = append(args, word)
	}
	return t.tandem(args...)
}

func (t terminal) run(cmd *exec.Cmd, code int) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != code {
		t.Errorf("exit code %d, want %d: %s", cmd.ProcessState.ExitCode(), code, &errs)
	}
	return out.String(), errs.String()
}

type running struct {
	cmd            *exec.Cmd
	pipe           io.Closer
	stdout, stderr *bufio.Reader
}

func (t terminal) start(words string) running {
	t.Helper()
	cmd := t.watch(words)
	stdout, _ := cmd.StdoutPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	r := running{cmd, stdout, bufio.NewReader(stdout), bufio.NewReader(stderr)}
	t.await(r.stderr, "tandem: watching")
	return r
}

func (t terminal) await(from *bufio.Reader, part string) {
	t.Helper()
	for seen := ""; !strings.Contains(seen, part); {
		line, err := from.ReadString('\n')
		if seen += line; err != nil {
			t.Fatalf("%q never came: %.2000s", part, seen)
		}
	}
}

func (t terminal) ends(r running, lastWords string, code int) {
	t.Helper()
	t.await(r.stderr, lastWords)
	if _ = r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != code {
		t.Errorf("exit code %d, want %d", r.cmd.ProcessState.ExitCode(), code)
	}
}

func (t terminal) matches(text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) || strings.Contains(text, "\x1b") {
			t.Errorf("want %s, and no escape, in %q", pattern, text)
		}
	}
}

func TestALaunchedProgramsHitsOutputAndExitCode(test *testing.T) {
	t := newTerminal(test)
	stdout, stderr := t.run(t.watch("sale.note sale.customer.password n -- TILL 6 3"), 3)
	t.matches(stdout, `^# +time +thread +sale.note +sale.customer.password +n\n`, `main +null +<redacted> +0\n`, `main +"null" `,
		`main +1 `, `main +"1" +<customer is null> +3\n`, `main +"a\\n\\u001b`)
	t.matches(stderr, `\nopen \\u001b\[31mred\n`, `6 hits; the program exited with code 3\n$`)
}

func TestWatchesShareAnAttachedProgramAndLeaveItRunning(test *testing.T) {
	t := newTerminal(test)
	jvm := t.till.Listen(t, false, "till.Till")
	jvm.Expect(t, "open")
	first := t.start("n --attach " + jvm.Address())
	second := t.start("sale.customer.password --json --no-redact --condition n>0 --max-hits 1 --attach " + jvm.Address())
	status, _ := t.run(t.tandem("status"), 0)
	t.matches(status, `(?s)tandem watch.*tandem watch`)
	jvm.Send(t, "")
	t.await(first.stdout, "main")
	jvm.Send(t, "")
	t.await(second.stdout, `"value":"hunter1"`)
	t.await(second.stdout, `{"event":"end","reason":"max_hits","hits":1,"dropped":0}`)
	t.ends(second, "1 hit; the program runs on", 0)
	_ = first.cmd.Process.Signal(os.Interrupt)
	t.ends(first, "the program runs on", interrupted)
	jvm.Send(t, "")
	jvm.Expect(t, "rang 2")
}

func TestTheEngineIsChosenAndShown(test *testing.T) {
	t := newTerminal(test)
	_, stderr := t.run(t.watch("n --engine fast -- TILL"), 1)
	t.matches(stderr, `engine is "fast"`)
	jvm := t.till.Listen(t, false, "till.Till")
	jvm.Expect(t, "open")
	r := t.start("n --engine inline --attach " + jvm.Address())
	jvm.Send(t, "")
	t.await(r.stdout, "main")
	status, _ := t.run(t.tandem("status"), 0)
	t.matches(status, `HITS +ENGINE +COST`, `bound +1 +inline `)
	_ = r.cmd.Process.Signal(os.Interrupt)
	t.ends(r, "1 hit; the program runs on", interrupted)
}

func TestParsing(t *testing.T) {
	if file, line, err := ParsePlace(`C:\a\B.java:7`); file != `C:\a\B.java` || line != 7 || err != nil {
		t.Error(file, line, err)
	}
	if attach, err := ParseAttach("[::1]:5005"); err != nil || attach.Host != "::1" || attach.Port != 5005 {
		t.Error(attach, err)
	}
	for _, bad := range []string{"", "B.java", "B.java:0", ":", "-1", "a:b"} {
		_, _, placeErr := ParsePlace(bad)
		if _, attachErr := ParseAttach(bad); placeErr == nil || attachErr == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
