package dap

import (
	"context"
	"fmt"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/launch"
)

// terminal returns where the console attribute has a program run: nil for the debug console.
func (c *connection) terminal(console string) (launch.Terminal, error) {
	kind, known := map[string]string{"": "", "internalConsole": "", "integratedTerminal": "integrated", "externalTerminal": "external"}[console]
	switch {
	case !known:
		return nil, fmt.Errorf("console is %q; give internalConsole, integratedTerminal or externalTerminal", console)
	case kind == "":
		return nil, nil
	case !c.dialect.Load().hasTerminal:
		c.say("This editor offers no terminal, so the program's output is shown here.")
		return nil, nil
	}
	return func(ctx context.Context, argv []string, dir string) error {
		return c.out.ask(ctx, "runInTerminal", dap.RunInTerminalRequestArguments{Kind: kind, Title: "Tandem", Cwd: dir, Args: argv})
	}, nil
}
