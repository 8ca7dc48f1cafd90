package rig

import (
	"context"
	"fmt"
	"os/exec"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/mcptest"
)

// Args are a tool's arguments.
type Args = mcptest.Args

// Agent is the official Go MCP client, connected to a server's process.
type Agent struct{ session *sdk.ClientSession }

// Connect starts the server and returns once it has answered. An empty protocol is the newest version of MCP.
func Connect(ctx context.Context, server *exec.Cmd, name, protocol string) (*Agent, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, nil)
	session, err := client.Connect(ctx, &sdk.CommandTransport{Command: server}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", server, err)
	}
	return &Agent{session}, nil
}

// Call calls a tool that has to succeed.
func (a *Agent) Call(ctx context.Context, tool string, args Args) (mcptest.Reply, error) {
	result, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return mcptest.Reply{}, fmt.Errorf("%s: %w", tool, err)
	}
	text := ""
	for _, content := range result.Content {
		if block, ok := content.(*sdk.TextContent); ok {
			text += block.Text
		}
	}
	if result.IsError {
		return mcptest.Reply{}, fmt.Errorf("%s: %s", tool, text)
	}
	return mcptest.Parse(text)
}

// Close ends the server's input and waits for it to exit.
func (a *Agent) Close() { _ = a.session.Close() }
