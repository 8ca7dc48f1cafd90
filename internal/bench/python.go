package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/python/debugpy"
)

const (
	// goalLogpoints is how many of debugpy's logpoints a capture may cost.
	goalLogpoints = 2

	describePython = `import sys, debugpy; print("Python %d.%d, debugpy %s" % (*sys.version_info[:2], debugpy.__version__.split("+")[0]), end="")`
)

func (b *bench) python(ctx context.Context) (rows []row, err error) {
	if b.pythons == "" {
		return nil, errors.New("-pythons is missing; `make bench` finds or installs them")
	}
	for _, interpreter := range filepath.SplitList(b.pythons) {
		name, err := exec.CommandContext(ctx, interpreter, "-c", describePython).Output()
		if err != nil {
			return nil, fmt.Errorf("%s is no Python with debugpy: %w", interpreter, err)
		}
		s, err := newScript(interpreter, "workload.py", "len(order.items)")
		if err != nil {
			return nil, err
		}
		micros, more, err := b.compareScript(ctx, s, logpoint)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(append(rows, timesMore(string(name)+": time per hit", "%.1f us", micros, goalLogpoints)), more...)
	}
	return rows, nil
}

// logpoint sets debugpy's own logpoint. The program connects straight to the benchmark, which spares it debugpy's
// adapter process.
func logpoint(ctx context.Context, undo *cleanups, s script) (r *reader, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	hits := make(chan values, scriptHitsPerRound)
	onEvent := func(event string, body []byte) {
		var output dap.OutputEventBody
		if event == "output" && json.Unmarshal(body, &output) == nil && output.Category == "stdout" {
			var hit values
			copy(hit[:], strings.Split(strings.TrimSpace(output.Output), "|"))
			hits <- hit
		}
	}
	r = arrivals(hits)
	r.workload, err = awaitWorkload(undo, func(controlPort string) error {
		cmd := exec.CommandContext(ctx, s.interpreter, "-m", "debugpy", "--connect", listener.Addr().String(), "--wait-for-client", s.path, controlPort)
		cmd.Env = append(os.Environ(), "PYDEVD_DISABLE_FILE_VALIDATION=1")
		if err := undo.start(cmd); err != nil {
			return err
		}
		_ = listener.SetDeadline(time.Now().Add(patience))
		socket, err := listener.Accept()
		if err != nil {
			return err
		}
		client, err := debugpy.Attach(ctx, socket, 0, onEvent)
		if err != nil {
			return err
		}
		undo.later(client.Close)
		if err := client.Call(ctx, "setBreakpoints", dap.SetBreakpointsArguments{
			Source:      dap.Source{Path: s.path},
			Breakpoints: []dap.SourceBreakpoint{{Line: s.line, LogMessage: "{" + strings.Join(s.captures[:], "}|{") + "}"}},
		}, nil); err != nil {
			return err
		}
		return client.Run(ctx)
	})
	return r, err
}
