// Package scripts checks the Python and the Node.js that a launch would use. Neither has to be installed.
package scripts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/doctor"
	"github.com/tandem-debug/tandem/internal/python/pycmd"
)

const (
	answerTime = 20 * time.Second

	// describePython first drops the working directory from the path, so that none of its files is imported.
	describePython = `import sys; sys.path = [p for p in sys.path if p]
import importlib.util as u
print(sys.version.split()[0], sys.executable, sys.prefix, u.find_spec("debugpy") is not None, sep="\n")`
	describeNode = `[process.versions.node, process.execPath, process.features.inspector].join("\n")`
)

// Check has a finding for each runtime that is installed.
func Check(ctx context.Context) (findings []doctor.Finding) {
	// With no Dir it runs no .venv of the working directory, which may be a stranger's.
	if python, err := (pycmd.Project{Getenv: os.Getenv}).Interpreter("", ""); err == nil {
		findings = append(findings, checkPython(ctx, python))
	}
	if node, err := exec.LookPath("node"); err == nil {
		findings = append(findings, checkNode(ctx, node))
	}
	return findings
}

func checkPython(ctx context.Context, python string) doctor.Finding {
	f := doctor.Finding{Verdict: doctor.Warning, Subject: "Python"}
	switch lines, err := ask(ctx, 4, python, "-c", describePython); {
	case err != nil:
		f.Text = err.Error()
	case lines[3] != "True":
		f.Text, f.Advice = lines[0]+" at "+python+" has no debugpy", "A project's own .venv is not checked. To debug with this one, run: "+pycmd.InstallCommand(lines[1], lines[2])
	default:
		f.Verdict, f.Text = doctor.OK, lines[0]+" at "+python+", with debugpy"
	}
	return f
}

func checkNode(ctx context.Context, node string) doctor.Finding {
	f := doctor.Finding{Verdict: doctor.Warning, Subject: "Node.js"}
	switch lines, err := ask(ctx, 3, node, "-p", describeNode); {
	case err != nil:
		f.Text = err.Error()
	case lines[2] != "true":
		f.Text, f.Advice = lines[0]+" at "+lines[1]+" was built without the inspector", "To debug JavaScript, install a build that has it."
	default:
		f.Verdict, f.Text = doctor.OK, lines[0]+" at "+lines[1]
	}
	return f
}

// ask returns the last lines that a program prints.
func ask(ctx context.Context, count int, program string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s does not run (%w); try it in a terminal", program, err)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), "\r", "")), "\n")
	if len(lines) < count {
		return nil, fmt.Errorf("%s does not tell its version; try it in a terminal", program)
	}
	return lines[len(lines)-count:], nil
}
