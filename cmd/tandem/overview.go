package main

import (
	"os"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/js"
	"github.com/tandem-debug/tandem/internal/jvm"
	"github.com/tandem-debug/tandem/internal/overview"
	"github.com/tandem-debug/tandem/internal/python"
)

func statusCommand() *cobra.Command {
	options, watch := overview.Options{Query: hub.Query{Build: build()}}, false
	cmd := &cobra.Command{
		Use: "status", Short: "List the sessions with their clients, breakpoints and stops", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("workspace") {
				if options.Workspace, err = workspaceAround(options.Workspace); err != nil {
					return err
				}
			}
			if !watch {
				return overview.Status(cmd.OutOrStdout(), options)
			}
			// Neither a write to a full pipe nor the wait can be stopped, so the process ends with the first that returns.
			ended := make(chan error, 2)
			parent := os.Getppid() // before any output: an orphan would get its adopter
			go func() { ended <- overview.Watch(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), options) }()
			go func() {
				overview.AwaitNoAudience(parent)
				ended <- nil
			}()
			return <-ended
		},
	}
	cmd.Flags().BoolVar(&options.JSON, "json", false, "print one line of JSON")
	cmd.Flags().BoolVar(&watch, "watch", false, "go on, and print the status again whenever it changes")
	cmd.Flags().StringVar(&options.Workspace, "workspace", "", "only the sessions that a client started in this `folder` would share")
	_ = cmd.MarkFlagDirname("workspace")
	return cmd
}

func processesCommand() *cobra.Command {
	asJSON := false
	cmd := &cobra.Command{
		Use: "processes", Short: "List the JVMs and the Python and Node.js processes on this machine, and whether each can be attached to", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := logrus.New()
			return overview.Processes(cmd.Context(), cmd.OutOrStdout(), []overview.Runtime{
				{Name: "jvm", Discover: jvm.New(log).Discover, Option: "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005"},
				{Name: "python", Discover: python.New(log).Discover, Option: "-m debugpy --listen 127.0.0.1:5678"},
				{Name: "node", Discover: js.New(log).Discover, Option: "--inspect=127.0.0.1:9229"},
			}, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	return cmd
}
