// Command demo finds the bug in testdata/demo with an editor and an agent in one session. Run it with `make demo`.
// Every value that it prints has come over DAP or MCP, and it fails if they do not show the bug.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/demo/rig"
)

const (
	timeLimit = 2 * time.Minute
	exitTime  = 10 * time.Second
)

func main() {
	tandem := flag.String("tandem", "bin/tandem", "Tandem's `binary`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, *tandem, rig.JDK(os.Getenv("JAVA_HOME")), "testdata/demo", nil)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// run compiles the program, starts both clients on a hub of their own, and tells the story.
func run(ctx context.Context, out io.Writer, tandem string, jdk rig.JDK, sources string, observe dapclient.Observer) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	s := &story{out: out, jdk: jdk}
	if s.sources, err = filepath.Abs(sources); err != nil {
		return err
	}
	if s.classes, err = os.MkdirTemp("", "demo"); err != nil {
		return err
	}
	defer os.RemoveAll(s.classes)
	if err := jdk.Compile(ctx, filepath.Dir(s.file()), s.classes); err != nil {
		return err
	}

	hub, err := rig.NewHub(tandem)
	if err != nil {
		return err
	}
	defer hub.Close()
	if s.editor, err = dapclient.Start(hub.Command(ctx, "dap", "--workspace", s.sources), observe); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, exitTime)
		defer cancel()
		_ = s.editor.Close(ctx)
	}()
	if s.agent, err = rig.Connect(ctx, hub.Command(ctx, "mcp", "--workspace", s.sources), "demo agent", ""); err != nil {
		return err
	}
	defer s.agent.Close()
	return s.tell(ctx)
}
