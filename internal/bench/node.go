package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
)

const goalPause = 3

func (b *bench) node(ctx context.Context) (rows []row, err error) {
	if b.nodes == "" {
		return nil, errors.New("-nodes is missing; `make bench` finds or installs them")
	}
	for _, interpreter := range filepath.SplitList(b.nodes) {
		version, err := exec.CommandContext(ctx, interpreter, "--version").Output()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", interpreter, err)
		}
		name := "Node.js " + strings.Trim(string(version), "v\r\n")
		s, err := newScript(interpreter, "workload.cjs", "order.items.length")
		if err != nil {
			return nil, err
		}
		micros, more, err := b.compareScript(ctx, s, pausing)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(append(rows, timesLess(name+": time per hit", "%.1f us", micros, goalPause)), more...)
	}
	return rows, nil
}

// pausing sets a plain breakpoint. At each pause it sends one evaluation for all five values and the resume together,
// so the program waits for one round trip, which is the least that a pause allows.
func pausing(ctx context.Context, undo *cleanups, s script) (r *reader, err error) {
	hits := make(chan values, scriptHitsPerRound)
	r = arrivals(hits)
	var address string
	if r.workload, err = awaitWorkload(undo, func(controlPort string) (err error) {
		address, err = startInspected(ctx, undo, s, controlPort)
		return err
	}); err != nil {
		return nil, err
	}
	inspector, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	socket, err := cdp.Dial(ctx, inspector.Host, cdp.Debuggee{Socket: address})
	if err != nil {
		return nil, err
	}
	conn := cdp.NewConn(socket)
	evaluations := make(chan *cdp.Call, scriptHitsPerRound)
	undo.later(conn.Close)
	expression := "[" + strings.Join(s.captures[:], ",") + `].join("|")`
	go func() {
		defer close(evaluations)
		_ = conn.Serve(func(method string, params json.RawMessage) {
			var paused struct {
				CallFrames [1]struct{ CallFrameID string }
			}
			if method == "Debugger.paused" && json.Unmarshal(params, &paused) == nil {
				evaluations <- conn.Send("Debugger.evaluateOnCallFrame", cdp.Params{"callFrameId": paused.CallFrames[0].CallFrameID, "expression": expression})
				conn.Send("Debugger.resume", nil)
			}
		})
	}()
	go func() {
		for evaluation := range evaluations {
			var answer struct{ Result struct{ Value string } }
			_ = evaluation.Wait(ctx, &answer) // a failure shows as wrong values
			var hit values
			copy(hit[:], strings.Split(answer.Result.Value, "|"))
			hits <- hit
		}
	}()
	if err := conn.Call(ctx, "Debugger.enable", nil, nil); err != nil {
		return nil, err
	}
	return r, conn.Call(ctx, "Debugger.setBreakpointByUrl", cdp.Params{"url": sourcemap.FileURL(s.path), "lineNumber": s.line - 1}, nil)
}

// startInspected returns the address of the script's inspector.
func startInspected(ctx context.Context, undo *cleanups, s script, controlPort string) (address string, err error) {
	cmd := exec.CommandContext(ctx, s.interpreter, "--inspect=127.0.0.1:0", s.path, controlPort)
	pipe, err := cmd.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := undo.start(cmd); err != nil {
		return "", err
	}
	if _, err := fmt.Fscanf(bufio.NewReader(pipe), "Debugger listening on %s\n", &address); err != nil {
		return "", fmt.Errorf("node did not name its inspector: %w", err)
	}
	go func() { _, _ = io.Copy(io.Discard, pipe) }()
	return address, nil
}
