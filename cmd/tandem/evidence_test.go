package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/investigate/evidence"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestEvidenceCommands(t *testing.T) {
	workspace := t.TempDir()
	check := func(args string, status int, want string) {
		t.Helper()
		cmd := exec.Command(jvmtest.Binary(t), append([]string{"evidence"}, strings.Fields(args)...)...)
		cmd.Dir = workspace
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
			t.Errorf("evidence %s: want status %d and %q, got %v and:\n%s", args, status, want, err, out)
		}
	}
	check("list", 0, "No saved runs")
	check("show", 1, "has no saved runs")
	check("diff", statusTrouble, "takes two runs")
	for _, name := range []string{"broken", "fixed", "again"} {
		w, err := evidence.Create(workspace, evidence.Header{Run: name, Program: "Till\x1b"})
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(w.End(evidence.End{ExitCode: new(len(name))}), w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	check("", 0, `Till\u001b`)
	check("show", 0, "-again\n")
	check("show broken", 0, "Exit code: 6")
	check("diff", 0, "No difference")
	check("diff broken", statusDifferent, "Exit code: 6 in A, 5 in B")
	check("diff fixed broken", statusDifferent, "Exit code: 5 in A, 6 in B")
	check("diff fixed missing", statusTrouble, "neither a file nor a run")
	check("diff --unknown", statusTrouble, "unknown flag")
}
