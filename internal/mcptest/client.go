// Package mcptest drives `tandem mcp` as an agent does: the real binary, through the official Go client.
package mcptest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// Options say how the server is started. The zero value gives it a hub and an empty workspace of its own.
type Options struct {
	// Env is added to the few variables that MCP clients pass on. Give jvmtest.Hub's entries to share that hub.
	Env   []string
	Dir   string
	Flags []string
	// HTTP reaches the server over streamable HTTP, and not its standard input and output.
	HTTP bool
	// Name is the client's own, which others in the session see.
	Name string
	// Protocol is the version of MCP to speak; empty means the newest.
	Protocol string
	// OnProgress makes every call ask for progress.
	OnProgress func(*sdk.ProgressNotificationParams)
	// OnQuestion gives the client elicitation, and answers for the person.
	OnQuestion func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error)
}

// Args are a tool's arguments.
type Args = map[string]any

// Client is one `tandem mcp` process. It is closed when the test ends.
type Client struct {
	Process *os.Process
	Session *sdk.ClientSession

	progress bool
	close    func()
}

// ToolError is the answer of a tool that failed.
type ToolError struct{ Reply Reply }

func (e *ToolError) Error() string { return e.Reply.Text("error") }

// Start starts the server and connects to it.
func Start(t testing.TB, options Options) *Client {
	t.Helper()
	if options.HTTP {
		return Listen(t, options).Connect(t, options)
	}
	cmd := command(t, options)
	c := connect(t, &sdk.CommandTransport{Command: cmd, TerminateDuration: jvmtest.Patience}, options)
	c.Process = cmd.Process
	return c
}

func command(t testing.TB, options Options) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(jvmtest.Binary(t), append([]string{"mcp"}, options.Flags...)...)
	if cmd.Dir = options.Dir; cmd.Dir == "" {
		cmd.Dir = t.TempDir()
	}
	for _, name := range []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "SYSTEMROOT", "USERPROFILE", "TEMP"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if !slices.ContainsFunc(options.Env, func(entry string) bool { return strings.HasPrefix(entry, "TANDEM_RUNTIME_DIR=") }) {
		cmd.Env = append(cmd.Env, jvmtest.Hub(t)...)
	}
	cmd.Env = append(cmd.Env, options.Env...)
	// A file, since waiting for a pipe would also wait for each process that inherits it.
	stderr, err := os.CreateTemp(t.TempDir(), "stderr")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = stderr
	t.Cleanup(func() {
		defer stderr.Close()
		text, _ := os.ReadFile(stderr.Name())
		if strings.Contains(string(text), "DATA RACE") {
			t.Errorf("tandem mcp has a data race:\n%s", text)
		} else if t.Failed() && len(text) > 0 {
			t.Logf("tandem mcp printed:\n%s", text)
		}
	})
	return cmd
}

func connect(t testing.TB, transport sdk.Transport, options Options) *Client {
	t.Helper()
	if options.Name == "" {
		options.Name = "mcptest"
	}
	client := sdk.NewClient(&sdk.Implementation{Name: options.Name, Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: options.OnQuestion,
		ProgressNotificationHandler: func(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
			options.OnProgress(request.Params)
		},
	})
	ctx, cancel := context.WithTimeout(context.Background(), jvmtest.Patience)
	defer cancel()
	session, err := client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: options.Protocol})
	if err != nil {
		t.Fatalf("connecting to tandem mcp: %v", err)
	}
	c := &Client{Session: session, progress: options.OnProgress != nil, close: sync.OnceFunc(func() { _ = session.Close() })}
	t.Cleanup(c.Close)
	return c
}

// Close ends the server's input and waits for it to exit. Calls in progress are waited for first.
func (c *Client) Close() { c.close() }

// Call calls a tool. When the tool itself fails, the error is a *ToolError.
func (c *Client) Call(ctx context.Context, tool string, args Args) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, jvmtest.Patience)
	defer cancel()
	params := &sdk.CallToolParams{Name: tool, Arguments: withEngine(tool, args)}
	if c.progress {
		params.SetProgressToken(tool)
	}
	result, err := c.Session.CallTool(ctx, params)
	if err != nil {
		return Reply{}, err
	}
	if len(result.Content) != 1 || result.StructuredContent != nil {
		return Reply{}, fmt.Errorf("the answer is not one block alone: %+v", result)
	}
	block, ok := result.Content[0].(*sdk.TextContent)
	if !ok {
		return Reply{}, fmt.Errorf("the answer is not text but %T", result.Content[0])
	}
	reply, err := Parse(block.Text)
	if err == nil && result.IsError {
		err = &ToolError{reply}
	}
	return reply, err
}

// withEngine applies jvmtest.Engine to a call that starts a session.
func withEngine(tool string, args Args) Args {
	if jvmtest.Engine() == "" || args["engine"] != nil {
		return args
	}
	args = maps.Clone(args)
	if launch, given := args["launch"].(Args); given && tool == "debug_start" {
		args["launch"] = withEngine("start_session", launch)
	} else if args != nil && tool == "start_session" {
		args["engine"] = jvmtest.Engine()
	}
	return args
}

// Must calls a tool that has to succeed.
func (c *Client) Must(t testing.TB, tool string, args Args) Reply {
	t.Helper()
	reply, err := c.Call(context.Background(), tool, args)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, args, err)
	}
	return reply
}

// Refused calls a tool that has to fail with an error that begins with prefix, and returns its answer.
func (c *Client) Refused(t testing.TB, tool string, args Args, prefix string) Reply {
	t.Helper()
	reply, err := c.Call(context.Background(), tool, args)
	if err == nil || !reply.Has("error") || !strings.HasPrefix(err.Error(), prefix) {
		t.Fatalf("%s %v: want an error that begins %q, got %s (%v)", tool, args, prefix, reply, err)
	}
	return reply
}
