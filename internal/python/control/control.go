// Package control is the code that holds and steps threads and sets line breakpoints inside a Python program, and the
// calls to it. It works pydevd's machinery where debugpy's requests are too coarse: those stop and resume all threads
// together, and replace all of a file's breakpoints together.
package control

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/tandem-debug/tandem/internal/record"
	"github.com/tandem-debug/tandem/internal/target"
)

var (
	//go:embed server.py
	server string
	//go:embed threads.py
	threads string
	//go:embed lines.py
	lines string
	//go:embed uncaught.py
	uncaught string
	//go:embed kills.py
	kills string
	//go:embed events.py
	events string
)

// Event is the DAP event whose body is a Stopped.
const Event = "tandemStopped"

// KillEvent is the DAP event whose body is a Kill.
const KillEvent = "tandemKilling"

// Kill is a signal that would end a process. It is sent after AllowKill, or after two seconds.
type Kill struct {
	Number int `json:"number"`
	PID    int `json:"pid"`
}

// Hold keeps one thread, or all, from running until it is released.
type Hold int

// Stopped is a thread that has come to a breakpoint, an exception or the end of its step.
type Stopped struct {
	Hold    Hold            `json:"hold"`
	Thread  target.ThreadID `json:"thread"`
	Name    string          `json:"name"`
	Stepped bool            `json:"stepped"`
	// Returned names the function that the step has left with a result.
	Returned string `json:"returned"`
}

// Evaluate makes a DAP evaluate request without a frame, and returns its result.
type Evaluate func(ctx context.Context, expression, purpose string) (string, error)

// Control is that of one process. Its methods may be called concurrently.
type Control struct{ evaluate Evaluate }

// Load puts the code into the program. It goes by itself when the debugger disconnects. The probe must be loaded by
// between: it is to see a stop before the threads' hooks do, and a line only after the lines' hooks.
func Load(ctx context.Context, evaluate Evaluate, between func() error) (*Control, error) {
	packed, err := json.Marshal(map[string]string{
		"server": server, "threads": threads, "lines": lines, "uncaught": uncaught, "kills": kills, "events": events,
	})
	if err != nil {
		return nil, err
	}
	// pydevd neither traces nor shows a file whose name begins with "<builtin".
	_, err = evaluate(ctx, fmt.Sprintf(`(lambda sources, scope: exec(compile(sources["server"], "<builtin tandem.control>", "exec"), scope) or `+
		`scope["install"](sources))(__import__("json").loads(__import__("binascii").a2b_base64(%q)), {"__name__": "server"})`,
		base64.StdEncoding.EncodeToString(packed)), "repl")
	c := &Control{evaluate}
	if err == nil {
		err = c.call(ctx, "add", arguments{"parts": []string{"threads", "uncaught", "events"}}, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("could not take control, which needs CPython 3.8 and debugpy 1.6 or later: %w", err)
	}
	if err := between(); err != nil {
		return nil, err
	}
	return c, c.call(ctx, "add", arguments{"parts": []string{"lines"}}, nil)
}

type arguments map[string]any

func (c *Control) call(ctx context.Context, name string, with arguments, result any) error {
	request, err := json.Marshal(arguments{"call": name, "arguments": with})
	if err != nil {
		return err
	}
	text, err := c.evaluate(ctx, string(request), "tandem")
	if err != nil || result == nil {
		return err
	}
	return record.Decode([]byte(text), result)
}

// Unload lets every thread run, and takes the code out.
func (c *Control) Unload(ctx context.Context) error { return c.call(ctx, "close", arguments{}, nil) }

// Hold stops a thread, or all for zero, before its next line.
func (c *Control) Hold(ctx context.Context, thread target.ThreadID) (hold Hold, err error) {
	err = c.call(ctx, "hold", arguments{"thread": thread}, &hold)
	return hold, err
}

// AwaitsDebugger reports whether the program is in debugpy's wait for a client.
func (c *Control) AwaitsDebugger(ctx context.Context) (waits bool, err error) {
	err = c.call(ctx, "awaits_debugger", arguments{}, &waits)
	return waits, err
}

// Parked lists the threads that have obeyed a hold.
func (c *Control) Parked(ctx context.Context) (threads []target.ThreadID, err error) {
	err = c.call(ctx, "parked", arguments{}, &threads)
	return threads, err
}

// Release ends holds, even if it fails to begin the step, which may be nil.
func (c *Control) Release(ctx context.Context, step *target.Step, holds ...Hold) error {
	with := arguments{"holds": holds}
	if step != nil {
		with["step"] = arguments{
			"thread": step.From.Thread, "kind": step.Kind,
			"skip": append([]string{}, step.Filter.Skip...), "allow": append([]string{}, step.Filter.Allow...),
		}
	}
	return c.call(ctx, "release", with, nil)
}

// CancelStep does nothing for a thread that is in no step.
func (c *Control) CancelStep(ctx context.Context, thread target.ThreadID) error {
	return c.call(ctx, "cancel_step", arguments{"thread": thread}, nil)
}

// AnnounceKills turns on KillEvent.
func (c *Control) AnnounceKills(ctx context.Context) error {
	return c.call(ctx, "add", arguments{"parts": []string{"kills"}}, nil)
}

// AllowKill lets the signal go.
func (c *Control) AllowKill(ctx context.Context, kill Kill) error {
	return c.call(ctx, "allow_kill", arguments{"number": kill.Number}, nil)
}

// SetLines gives lines of a file their conditions. An empty one removes the line's breakpoint.
func (c *Control) SetLines(ctx context.Context, path string, conditions map[int]string) error {
	return c.call(ctx, "set_lines", arguments{"path": path, "conditions": conditions}, nil)
}

// Locate lists the program's files that a path, or the end of one, can mean: loaded ones, then those on sys.path.
func (c *Control) Locate(ctx context.Context, name string) (paths []string, err error) {
	err = c.call(ctx, "locate", arguments{"name": name}, &paths)
	return paths, err
}

// Namesakes lists the loaded files that have a base name.
func (c *Control) Namesakes(ctx context.Context, name string) (paths []string, err error) {
	err = c.call(ctx, "namesakes", arguments{"name": name}, &paths)
	return paths, err
}
