// Package probe is the code that runs inside a debugged Python program, and the calls to it. The program does the
// reading, so a hit costs no round trip. Calls are DAP evaluate requests that the probe takes over from debugpy,
// and whatever a user wrote travels in them as JSON, never as code.
package probe

import (
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"

	"github.com/tandem-debug/tandem/internal/record"
)

//go:embed source/*.py
var sources embed.FS

// callPrefix marks an evaluate request as the probe's. As Python it is a comment.
const callPrefix = "#tandem-probe "

// Send makes a DAP evaluate request in the context "repl" and without a frame, and returns its result.
type Send func(ctx context.Context, expression string) (string, error)

// Probe is the probe of one process. Its methods may be called concurrently.
type Probe struct {
	send    Send
	program Program
	halts   atomic.Int64
}

// Program describes the process.
type Program struct {
	Version    string   `json:"version"`
	PID        int      `json:"pid"`
	Dir        string   `json:"dir"`
	Executable string   `json:"executable"`
	Argv       []string `json:"argv"`
}

// Load puts a probe into the program, in place of any that is there.
func Load(ctx context.Context, send Send) (*Probe, error) {
	statement, err := loadStatement("server", "install()")
	if err != nil {
		return nil, err
	}
	if _, err := send(ctx, statement); err != nil {
		return nil, fmt.Errorf("could not load the probe, which needs CPython 3.8 and debugpy 1.6 or later: %w", err)
	}
	p := &Probe{send: send}
	if err := p.call(ctx, "program", nil, &p.program); err != nil {
		return nil, fmt.Errorf("the probe was loaded, but does not answer: %w", err)
	}
	return p, nil
}

// loadStatement is one line of Python that imports a module of the probe, makes a call on it, and leaves no name behind.
func loadStatement(module, call string) (string, error) {
	files, err := fs.Glob(sources, "source/*.py")
	if err != nil {
		return "", err
	}
	modules := map[string]string{}
	for _, file := range files {
		text, err := sources.ReadFile(file)
		if err != nil {
			return "", err
		}
		modules[strings.TrimSuffix(path.Base(file), ".py")] = string(text)
	}
	packed, err := json.Marshal(modules)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`(lambda sources, scope: exec(compile(sources["loader"], "<builtin tandem.loader>", "exec"), scope) or `+
		`scope["load"](sources, %q).%s)(__import__("json").loads(__import__("binascii").a2b_base64(%q)), {"__name__": "loader"})`,
		module, call, base64.StdEncoding.EncodeToString(packed)), nil
}

// Program describes the process as it was at Load.
func (p *Probe) Program() Program { return p.program }

// Unload sends what is buffered, and takes the probe out. It also goes by itself when the debugger disconnects.
func (p *Probe) Unload(ctx context.Context) error { return p.call(ctx, "unload", nil, nil) }

type arguments map[string]any

func (p *Probe) call(ctx context.Context, name string, with arguments, result any) error {
	request, err := json.Marshal(map[string]any{"call": name, "with": with})
	if err != nil {
		return err
	}
	text, err := p.send(ctx, callPrefix+string(request))
	if err != nil {
		return err
	}
	var answer struct {
		Result json.RawMessage `json:"result"`
		Error  record.Text     `json:"error"`
	}
	if err := record.Decode([]byte(text), &answer); err != nil {
		return err
	}
	if answer.Error != "" {
		return errors.New(string(answer.Error))
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Result, result)
}

// CodeLines returns the sorted lines of a file that have code. The program's Python compiles it, and runs nothing.
func (p *Probe) CodeLines(ctx context.Context, file string) (lines []int, err error) {
	err = p.call(ctx, "code_lines", arguments{"path": file}, &lines)
	return lines, err
}

// Function is a def in a source file.
type Function struct {
	// Class is the enclosing class, or else the module's short name.
	Class string `json:"class"`
	Name  string `json:"name"`
	// Line is that of the def, First the first of its body that has code, and Last its end.
	Line  int `json:"line"`
	First int `json:"first"`
	Last  int `json:"last"`
}

// Functions lists those of a file, outer ones before those in them.
func (p *Probe) Functions(ctx context.Context, file string) (functions []Function, err error) {
	err = p.call(ctx, "functions", arguments{"path": file}, &functions)
	return functions, err
}
