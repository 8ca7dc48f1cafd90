package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// editor is a `tandem dap` process, whose messages are read in the same way as an agent's replies.
type editor struct {
	*daptest.Editor
	t *testing.T
}

func startEditor(t *testing.T, name, dir string, env []string, flags ...string) editor {
	t.Helper()
	hello := args{"adapterID": "tandem", "clientName": name}
	return editor{daptest.Start(t, daptest.Options{Env: env, Dir: dir, Args: flags, Initialize: hello}), t}
}

// decoded gives an empty reply for a message without a body.
func decoded(body json.RawMessage) reply {
	parsed, _ := mcptest.Parse(string(body))
	return parsed
}

func (e editor) request(command string, arguments args) reply {
	e.t.Helper()
	var body json.RawMessage
	e.Call(command, merged(arguments), &body)
	return decoded(body)
}

// refused sends a request that has to fail with a message that contains every part.
func (e editor) refused(command string, arguments args, parts ...string) {
	e.t.Helper()
	contains(e.t, e.Refused(command, arguments), parts...)
}

func (e editor) status() reply {
	e.t.Helper()
	return e.request("tandem/status", nil)
}

func (e editor) join(session string) {
	e.t.Helper()
	e.Attach(args{"session": session})
	e.ConfigurationDone()
}

func (e editor) take(what any, wanted func(dapclient.Message) bool) {
	e.t.Helper()
	if _, err := e.Client.Take(e.Context(), wanted); err != nil {
		e.t.Fatalf("waiting for %q: %v", what, err)
	}
}

// awaitEvent takes the first event of a name whose body has these values.
func (e editor) awaitEvent(name string, values want) {
	e.t.Helper()
	e.take([]any{name, values}, func(m dapclient.Message) bool {
		for path, value := range values {
			if decoded(m.Body).Get(path).String() != (reply{Value: value}).String() {
				return false
			}
		}
		return m.Event == name
	})
}

// awaitConsole takes the first message in the debug console that contains every part.
func (e editor) awaitConsole(parts ...string) {
	e.t.Helper()
	e.take(parts, func(m dapclient.Message) bool {
		var body dap.OutputEventBody
		return m.Event == "output" && m.Decode(&body) == nil && body.Category == "console" &&
			!slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(body.Output, part) })
	})
}

// awaitStop takes the next stop, which must be of that thread at that line.
func (e editor) awaitStop(thread string, line int) daptest.Stop {
	e.t.Helper()
	stop := e.AwaitStop()
	if !slices.Contains(e.Threads(), dap.Thread{Id: stop.ThreadId, Name: thread}) || stop.Frame.Line != line {
		e.t.Fatalf("want a stop of %s at line %d, got %+v", thread, line, stop)
	}
	return stop
}

func (e editor) evaluate(at daptest.Stop, expression string) string {
	e.t.Helper()
	return e.Evaluate(at.Frame.Id, expression).Result
}

// hangUp ends the adapter's input without a word, as an editor that quits does.
func (e editor) hangUp() {
	e.t.Helper()
	if err := e.Client.Close(e.Context()); err != nil {
		e.t.Fatal(err)
	}
}

func (e editor) kill() {
	e.t.Helper()
	if err := e.Client.Process().Kill(); err != nil {
		e.t.Fatal(err)
	}
}

func (e editor) awaitExit() {
	e.t.Helper()
	select {
	case <-e.Client.Done():
	case <-e.Context().Done():
		e.t.Fatal("the adapter did not exit")
	}
}
