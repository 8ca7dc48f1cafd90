package launching

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-dap"
	"golang.org/x/sys/unix"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// terminal is a real pseudo-terminal whose shell runs what the adapter asked for, and then says "prompt".
type terminal struct {
	*os.File
	t      *testing.T
	screen *bufio.Reader
}

func openTerminal(t *testing.T, asked dap.RunInTerminalRequestArguments) terminal {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	check(t, err)
	check(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	check(t, err)
	keyboard := os.NewFile(uintptr(fd), "terminal")
	check(t, keyboard.SetDeadline(time.Now().Add(jvmtest.Patience)))
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer tty.Close()

	// Under nohup or in a background job these are ignored, and the shell would inherit that. A caught one it does not.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGHUP, syscall.SIGINT)
	defer signal.Stop(caught)
	bounded, cancel := context.WithTimeout(context.Background(), 2*jvmtest.Patience)
	shell := exec.CommandContext(bounded, "sh", append([]string{"-mc", `"$@"; echo prompt`, "sh"}, asked.Args...)...)
	shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr = asked.Cwd, tty, tty, tty
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t, shell.Start())
	t.Cleanup(func() {
		keyboard.Close()
		_ = shell.Wait()
		cancel()
	})
	return terminal{keyboard, t, bufio.NewReader(keyboard)}
}

func (term terminal) expect(text string) {
	term.t.Helper()
	for shown := ""; !strings.Contains(shown, text); {
		line, err := term.screen.ReadString('\n')
		if shown += line; err != nil {
			term.t.Fatalf("the terminal did not show %q (%v):\n%s", text, err, shown)
		}
	}
}

func editorWithTerminal(t *testing.T, flags ...string) *daptest.Editor {
	return daptest.Start(t, daptest.Options{Args: flags, Initialize: attributes{"adapterID": "tandem", "supportsRunInTerminalRequest": true}})
}

// answerTerminal sends a request that makes the adapter ask for a terminal, and opens one unless it has an excuse.
func answerTerminal(t *testing.T, e *daptest.Editor, command string, arguments attributes, excuse string) (term terminal, kind string, err error) {
	t.Helper()
	seq, err := e.Client.Send(command, arguments)
	check(t, err)
	request, err := e.Client.Take(e.Context(), func(m dapclient.Message) bool { return m.Type == "request" && m.Command == "runInTerminal" })
	check(t, err)
	var asked dap.RunInTerminalRequestArguments
	check(t, json.Unmarshal(request.Arguments, &asked))
	equal(t, "the shell sees the program's arguments or environment", strings.Contains(string(request.Arguments), "private"), false)
	if excuse == "" {
		term = openTerminal(t, asked)
	}
	answer, _ := json.Marshal(attributes{
		"seq": 1000 + request.Seq, "type": "response", "request_seq": request.Seq, "command": request.Command, "success": excuse == "", "message": excuse,
		"body": attributes{},
	})
	check(t, e.Client.SendRaw(answer))
	_, err = e.Client.Response(e.Context(), seq)
	return term, asked.Kind, err
}

func TestAProgramRunsInTheEditorsTerminal(t *testing.T) {
	t.Parallel()
	fixture, e := jobs(t, jvmtest.Default(t)), editorWithTerminal(t)
	launch := daptest.LaunchAttributes(fixture, "jobs.Job", "$private;", "hook", "read", "sleep")
	launch["console"], launch["env"] = "integratedTerminal", attributes{"JAVA_TOOL_OPTIONS": "-Down=private"}
	term, kind, err := answerTerminal(t, e, "launch", launch, "")
	check(t, err)
	equal(t, "the kind", kind, "integrated")
	mark(t, e, fixture, "READ")
	e.ConfigurationDone()
	term.expect("job $private; private")
	fmt.Fprintln(term, "typed")
	stop := e.AwaitStop()
	equal(t, "line", e.Locals(stop.Frame.Id)["line"].Value, `"typed"`)

	next, _, err := answerTerminal(t, e, "restart", nil, "")
	check(t, err)
	term.expect("hook ran")
	term.expect("prompt")

	fmt.Fprintln(next, "again")
	e.AwaitStop()
	e.Call("terminate", nil, nil)
	next.expect("hook ran")
	next.expect("prompt")
	equal(t, "the exit code", exitCode(e), 128+15)
}

func TestTheTerminalsKeysAndClosingEndTheProgram(t *testing.T) {
	t.Parallel()
	launch := daptest.LaunchAttributes(jobs(t, jvmtest.Default(t)), "jobs.Job", "one", "hook", "sleep")
	launch["console"] = "externalTerminal"
	for _, closing := range []bool{false, true} {
		e := editorWithTerminal(t, "--standalone")
		_, _, err := answerTerminal(t, e, "launch", launch, "no window")
		contains(t, fmt.Sprint(err), "the editor refused: no window")

		term, kind, err := answerTerminal(t, e, "launch", launch, "")
		check(t, err)
		equal(t, "the kind", kind, "external")
		pid := startedProcess(e)
		e.ConfigurationDone()
		term.expect("asleep")
		if closing {
			term.Close()
			exitCode(e)
		} else {
			fmt.Fprint(term, "\x03")
			term.expect("hook ran")
			equal(t, "the exit code", exitCode(e), 128+2)
		}
		equal(t, "the program lives", alive(pid), false)
	}
}
