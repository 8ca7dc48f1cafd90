package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/overview"
	"github.com/tandem-debug/tandem/internal/target"
	watching "github.com/tandem-debug/tandem/internal/watch"
)

func watchCommand() *cobra.Command {
	var request watching.Request
	var attach string
	options := hub.Options{Protocol: watching.Protocol, Build: build(), NewHandler: newHandler}
	cmd := &cobra.Command{
		Use:   "watch FILE:LINE EXPR... [-- COMMAND...]",
		Short: "Print values each time a line is reached, in a command that it runs or a program that it attaches to",
		Example: "  tandem watch Order.java:42 order.id 'items.size()' -- mvn test\n" +
			"  tandem watch cart.py:17 'len(items)' -- pytest\n" +
			"  tandem watch cart.ts:23 items.length -- npm test\n" +
			"  tandem watch Order.java:42 total --condition 'total < 0' --attach :5005 --json",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := readWatchArguments(&request, args, cmd.ArgsLenAtDash(), attach); err != nil {
				return err
			}
			if options.Workspace, err = findWorkspace(options.Workspace); err != nil {
				return err
			}
			ctx, stop := context.WithCancel(untilSignal(cmd.Context()))
			defer stop()
			go func() {
				awaitNoReader()
				stop()
			}()
			code, err := watching.Run(ctx, request, func(in io.Reader, out io.Writer) error {
				options.Input, options.Output = in, out
				return hub.Run(cmd.Context(), options) // not ctx: the last words come after that is cancelled
			}, cmd.OutOrStdout(), cmd.ErrOrStderr())
			if err == nil && code != 0 {
				os.Exit(code)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&attach, "attach", "", "watch the running program at this `address`: HOST:PORT, :PORT or a process id")
	flags.StringVar(&request.Condition, "condition", "", "only the passes where this `expression` is true")
	flags.IntVar(&request.MaxHits, "max-hits", 0, "end after this `number` of hits")
	flags.StringVar(&request.Engine, "engine", "", "the `engine`: auto, inline or stop (default: auto, and stop with --attach)")
	flags.BoolVar(&request.JSON, "json", false, "print JSON Lines")
	flags.BoolVar(&request.NoRedact, "no-redact", false, "show values that have a secret's name")
	flags.BoolVar(&request.AllowEval, "allow-eval", false, "let expressions call any method, and not only getters")
	flags.StringVar(&options.Workspace, "workspace", "", "the `folder` of the sources and the session (default: the git root, else the current folder)")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions([]string{"auto", "inline", "stop"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("workspace")
	return cmd
}

func readWatchArguments(request *watching.Request, args []string, dash int, attach string) (err error) {
	if dash >= 0 {
		args, request.Command = args[:dash], args[dash:]
	}
	switch {
	case len(args) < 2:
		return errors.New("watch needs FILE:LINE and at least one expression; see `tandem watch --help`")
	case (len(request.Command) == 0) == (attach == ""):
		return errors.New("give either a command after --, or --attach; see `tandem watch --help`")
	case request.MaxHits < 0:
		return fmt.Errorf("--max-hits is %d; give a positive number", request.MaxHits)
	case attach != "":
		if request.Attach, err = watching.ParseAttach(attach); err != nil {
			return err
		}
	}
	if _, err := target.ParseEngine(request.Engine); err != nil {
		return err
	}
	request.Expressions = args[1:]
	if request.File, request.Line, err = watching.ParsePlace(args[0]); err != nil {
		return err
	}
	// A shell completes paths from the current folder, where the session would start at the workspace.
	if _, missing := os.Stat(request.File); missing == nil {
		request.File, err = filepath.Abs(request.File)
	}
	return err
}

// awaitNoReader outlasts the parent, since a watch may be left in the background to fill a file.
func awaitNoReader() {
	for parent := -1; parent != os.Getppid(); {
		parent = os.Getppid()
		overview.AwaitNoAudience(parent)
	}
}
