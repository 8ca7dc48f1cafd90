//go:build all

package patch

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/target"
)

// rig is a Patcher with a collector, and Node.js in the place of a browser.
type rig struct {
	*Patcher
	t      *testing.T
	origin string

	taking  sync.Mutex
	cursor  Cursor
	entries []target.Entry
	loaded  []string
	// onHit is called for each, before the report is answered.
	onHit func(target.Entry)
}

func newRig(t *testing.T) *rig {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		jvmtest.Missing(t, "node")
	}
	r := &rig{Patcher: newPatcher(), t: t, onHit: func(target.Entry) {}}
	server := httptest.NewServer(http.HandlerFunc(r.collect))
	t.Cleanup(server.Close)
	r.origin = server.URL
	return r
}

func (r *rig) collect(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // the host has ended
	}
	report, err := Decode(body)
	if err != nil {
		r.t.Errorf("%v: %.300s", err, body)
		return
	}
	r.taking.Lock()
	defer r.taking.Unlock()
	for _, e := range r.Take(report, &r.cursor, target.Thread{ID: 1, Name: "page"}).Entries {
		if r.entries = append(r.entries, e); e.Hit != nil {
			r.onHit(e)
		}
	}
	r.loaded = report.Loaded
	_, _ = w.Write(r.Answer(report))
}

// run returns what a script leaves as its result.
func (r *rig) run(name, text string) string {
	r.t.Helper()
	file := filepath.Join(r.t.TempDir(), name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
	r.taking.Lock()
	r.cursor = Cursor{}
	r.taking.Unlock()
	return r.node("", "testdata/host.cjs", r.origin, file)
}

func (r *rig) node(input string, args ...string) string {
	r.t.Helper()
	command := exec.CommandContext(r.t.Context(), "node", args...)
	var errors strings.Builder
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), "NODE_PATH="+packages(r.t)), strings.NewReader(input), &errors
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("%v: %s", err, errors.String()[max(0, errors.Len()-2000):])
	}
	return string(output)
}

// packages returns the folder of the extension's npm packages, which has acorn and esbuild.
func packages(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(jvmtest.Root(), "vscode-extension", "node_modules")
	if _, err := os.Stat(filepath.Join(dir, "acorn")); err != nil {
		jvmtest.Missing(t, "the extension's npm packages (make tools)")
	}
	return dir
}

func (r *rig) taken() []target.Entry {
	r.taking.Lock()
	defer r.taking.Unlock()
	return r.entries
}

// told writes a breakpoint's hits in one line each. A trace's are indented by their depth.
func (r *rig) told(id string) string {
	var lines []string
	for _, e := range r.taken() {
		if string(e.Breakpoint) != id || e.Hit == nil {
			continue
		}
		words, results := []string{fmt.Sprint(e.Hit.Location.Line)}, e.Hit.Captures
		if step := e.Hit.Step; step != nil {
			words = []string{strings.Repeat(">", step.Depth-1) + string(step.Phase), words[0]}
			if e.Hit.Thread.ID > 1 {
				words[0] = fmt.Sprintf("#%d %s", e.Hit.Thread.ID, words[0])
			}
			if step.Unwinds {
				words = append(words, "unwinds")
			}
			results = append(capture.Changes(step.Before, step.Variables), results...)
		}
		for _, result := range results {
			if result.Status == capture.StatusOK {
				words = append(words, result.Expr+"="+brief(result.Value))
			} else {
				words = append(words, result.Expr+":"+string(result.Status))
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func brief(v capture.Value) string {
	var parts []string
	for _, element := range v.Elements {
		parts = append(parts, brief(element))
	}
	for _, field := range v.Fields {
		parts = append(parts, field.Name+":"+brief(field.Value))
	}
	for _, entry := range v.Entries {
		parts = append(parts, brief(entry.Key)+":"+brief(entry.Value))
	}
	if v.Text != "" {
		return v.Text
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
