// Command tandem is a debugger that a person in an editor (DAP) and an AI agent (MCP) use together.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem-debug/tandem/internal/dist/lifeline"
	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/printable"
)

func main() {
	lifeline.Watch()
	if err := rootCommand().Execute(); err != nil {
		// An error can quote a hub or a program. Cobra's own have several lines.
		for line := range strings.Lines("tandem: " + strings.TrimSpace(err.Error())) {
			fmt.Fprintln(os.Stderr, printable.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		}
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	web := &httpOptions{}
	root := &cobra.Command{
		Use:           "tandem",
		Short:         "A debugger that an editor and an AI agent use together",
		Version:       build(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(*cobra.Command, []string) {
			web.takeToken()
			slimDown()
		},
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetVersionTemplate("tandem {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		clientCommand("dap", "Serve an editor: the Debug Adapter Protocol on standard input and output", web),
		clientCommand("mcp", "Serve an agent: the Model Context Protocol on standard input and output, or over HTTP", web),
		watchCommand(),
		statusCommand(), processesCommand(), setupCommand(), doctorCommand(), evidenceCommand(),
		versionCommand(),
		&cobra.Command{
			Use: hub.ServeCommand + " RUNTIME_DIR", Hidden: true, Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				tuneHub()
				return hub.Serve(untilSignal(cmd.Context()), args[0], build(), newHandler)
			},
		},
		&cobra.Command{
			Use: jvm.RescueCommand + " ADDRESS PID FROM TO", Hidden: true,
			RunE: func(_ *cobra.Command, args []string) error { return jvm.Rescue(args, os.Stdin) },
		},
		&cobra.Command{
			Use: launch.SuperviseCommand + " [RUNTIME_DIR TICKET | SOCKET]", Hidden: true,
			RunE: func(_ *cobra.Command, args []string) error { return hub.Supervise(args, build()) },
		},
	)
	addCompletion(root)
	addHelp(root)
	return root
}

// addCompletion refuses an unknown shell. Cobra would print its help, into the file that a shell is to read.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Use, completion.Short, completion.Args = "completion SHELL", "Print the completion script for bash, fish, powershell or zsh", cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("completion takes a shell: bash, fish, powershell or zsh")
	}
}

// addHelp makes an unknown topic an error. Cobra would exit with 0.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
}

func clientCommand(protocol, summary string, web *httpOptions) *cobra.Command {
	options := hub.Options{Protocol: protocol, Build: build(), NewHandler: newHandler}
	toolSets := []string{"all", "investigate"}
	cmd := &cobra.Command{
		Use: protocol, Short: summary, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if protocol == "mcp" && !slices.Contains(toolSets, options.Tools) {
				return fmt.Errorf("--tools is %q; give %s", options.Tools, strings.Join(toolSets, " or "))
			}
			if options.Workspace, err = findWorkspace(options.Workspace); err != nil {
				return err
			}
			if options.Standalone {
				tuneHub()
			}
			switch overHTTP, err := web.wanted(cmd); {
			case err != nil:
				return err
			case overHTTP:
				return web.serve(untilSignal(cmd.Context()), cmd.OutOrStdout(), options)
			}
			return hub.Run(untilSignal(cmd.Context()), options)
		},
	}
	cmd.Flags().StringVar(&options.Workspace, "workspace", "",
		"the `folder` whose sessions this client shares (default: the git root, else the current folder)")
	_ = cmd.MarkFlagDirname("workspace")
	cmd.Flags().BoolVar(&options.Standalone, "standalone", false, "run without the hub, and share no session")
	if protocol == "mcp" {
		web.addFlags(cmd)
		cmd.Flags().BoolVar(&options.ReadOnly, "read-only", false,
			"let the agent only observe: it runs no code in the program, and starts and stops no process")
		cmd.Flags().StringVar(&options.Tools, "tools", toolSets[0],
			"the `set` of tools to offer: all, or investigate for debug_start, debug_control and debug_finish alone")
		_ = cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(toolSets, cobra.ShellCompDirectiveNoFileComp))
	}
	return cmd
}

// untilSignal is cancelled by the first request to stop. A second one ends the process at once.
func untilSignal(parent context.Context) context.Context {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx
}
