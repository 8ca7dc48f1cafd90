package launch

import (
	"strings"
	"testing"
)

func TestEntriesOfOtherDebuggers(t *testing.T) {
	file := func(attributes string) string { return `{"configurations": [{"name": "App", ` + attributes + `}]}` }
	const python, node = `"type": "debugpy", "request": `, `"type": "pwa-node", "request": `
	for attributes, want := range map[string]Configuration{
		python + `"launch", "module": "flask", "args": ["run"], "python": "python3.12", "pythonArgs": ["-O"], "jinja": true`: {
			Spec:  Spec{Runtime: "python", Module: "flask", Args: []string{"run"}, RuntimeExec: "python3.12", RuntimeArgs: []string{"-O"}},
			Notes: []string{"Tandem does not apply jinja"},
		},
		python + `"attach", "connect": {"host": "localhost", "port": "${env:PORT}"}`: {Spec: Spec{Runtime: "python", Attach: &Attach{Host: "localhost", Port: 5005}}},
		node + `"launch", "program": "a.js", "runtimeArgs": ["--no-warnings"], "skipFiles": ["<node_internals>/**"]`: {
			Spec: Spec{Runtime: "node", Program: "a.js", RuntimeArgs: []string{"--no-warnings"}}, Notes: []string{"Tandem does not apply skipFiles"},
		},
		node + `"launch", "runtimeExecutable": "npm", "runtimeArgs": ["run", "dev"], "args": ["--", "-v"]`: {
			Spec: Spec{Runtime: "node", Command: []string{"npm", "run", "dev"}, Args: []string{"--", "-v"}},
		},
		node + `"attach"`: {Spec: Spec{Runtime: "node", Attach: &Attach{Host: "127.0.0.1", Port: 9229}}},
	} {
		want.Spec.Dir = workspaceWith(t, file(attributes))
		expectApp(t, want.Spec.Dir, want)
	}
	for attributes, want := range map[string]string{
		python + `"attach", "listen": {"port": 5678}`:                "only its own debugger applies listen",
		python + `"attach", "connect": 5678`:                         "connect must be an object",
		node + `"launch", "program": "a.js", "runtimeVersion": "18"`: "only its own debugger applies runtimeVersion",
	} {
		if _, err := FindConfiguration(workspaceWith(t, file(attributes)), "App", clientEnv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", attributes, err, want)
		}
	}
}
