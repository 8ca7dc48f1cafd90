package launch

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

const (
	// toolTimeout leaves a build tool time to download a project's dependencies.
	toolTimeout = 10 * time.Minute
	toolGrace   = 2 * time.Second
	// toolOutputBytes is how much of the end of a tool's output is kept.
	toolOutputBytes = 3000
)

// RunTool runs a command to its end, and returns the end of its output. It fails, quoting that, unless the exit
// code is zero. Nothing that the command started is left running.
func RunTool(ctx context.Context, host Host, command Command) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, toolTimeout, fmt.Errorf("it did not finish within %v", toolTimeout))
	defer cancel()
	var output tail
	process, err := host.Start(ctx, command, &output, &output)
	if err != nil {
		return "", err
	}
	name := filepath.Base(command.Argv[0])
	select {
	case <-process.Done():
		if code := process.ExitCode(); code != 0 {
			err = fmt.Errorf("%s exited with code %d", name, code)
		}
	case <-ctx.Done():
		err = fmt.Errorf("%s was ended: %w", name, context.Cause(ctx))
	}
	process.End(toolGrace)
	<-process.Gone()
	text := strings.TrimSpace(strings.ToValidUTF8(string(output), ""))
	if err != nil && text != "" {
		err = fmt.Errorf("%w:\n%s", err, text)
	}
	return text, err
}

type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-toolOutputBytes):]
	return len(p), nil
}
