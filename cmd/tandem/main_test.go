package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
)

func TestCommandLine(t *testing.T) {
	env := jvmtest.Hub(t)
	for _, c := range []struct {
		args, want string
		fails      bool
	}{
		{"version", "tandem dev\n", false},
		{"--version", "tandem dev\n", false},
		{"mcp --help", "--read-only", false},
		{"dap --read-only", "tandem dap --help", true},
		{"mcp --workspace absent", "absent", true},
		{"mpc", "mcp", true},
		{"help status", "--watch", false},
		{"help stats", "Did you mean", true},
		{"setup codex", `"TANDEM_RUNTIME_DIR"`, false}, // or its agent would be at another hub than the editor
		{"status", "No hub is running", false},
		{"status --json", `{"version":"dev","hub":null,"sessions":[]}` + "\n", false},
		{"status --workspace absent", "absent", true},
		{"setup", "claude-code, cursor", true},
		{"setup codx", "did you mean codex?", true},
		{"completion bash", "__start_tandem", false},
		{"completion csh", "bash, fish", true},
		{"__complete setup cu", "cursor\n:4\n", false},
		{"__complete status --workspace .", ":16\n", false}, // folders only
		{"__complete mcp --workspace .", ":16\n", false},
	} {
		cmd := exec.Command(jvmtest.Binary(t), strings.Fields(c.args)...)
		cmd.Env = env
		if out, err := cmd.CombinedOutput(); (err != nil) != c.fails || !strings.Contains(string(out), c.want) {
			t.Errorf("tandem %s: %v, %q; want %q", c.args, err, out, c.want)
		}
	}
	if jvmtest.HubPID(env) != 0 {
		t.Error("one of these started a hub")
	}
}

func TestOnlyASharingClientStartsTheHub(t *testing.T) {
	env := jvmtest.Hub(t)
	for _, args := range [][]string{{"dap", "--standalone"}, {"dap"}} {
		cmd := exec.Command(jvmtest.Binary(t), args...)
		cmd.Env = env
		out, _ := cmd.CombinedOutput()
		if started := jvmtest.HubPID(env) != 0; started != (len(args) == 1) {
			t.Errorf("tandem %v: hub started: %v; it said %q", args, started, out)
		}
	}
}

func TestBinarySupervises(t *testing.T) {
	var out strings.Builder
	binary := jvmtest.Binary(t)
	command := launch.Command{Argv: []string{binary, "--version"}}
	p, err := launch.Local{Executable: binary}.Start(t.Context(), command, &out, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	<-p.Done()
	if p.ExitCode() != 0 || out.String() != "tandem dev\n" {
		t.Errorf("exit code %d after %q", p.ExitCode(), &out)
	}
}
