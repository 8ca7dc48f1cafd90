package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-debug/tandem/internal/doctor"
	"github.com/tandem-debug/tandem/internal/doctor/java"
	"github.com/tandem-debug/tandem/internal/doctor/scripts"
	"github.com/tandem-debug/tandem/internal/setup"
)

func setupCommand() *cobra.Command {
	clients := strings.Join(setup.Clients(), ", ")
	return &cobra.Command{
		Use: "setup CLIENT", Short: "Print the configuration for an editor or an agent", ValidArgs: setup.Clients(),
		Long: "Print the configuration for an editor or an agent, and on standard error where to put it. No file is written.\n" +
			"CLIENT is one of " + clients + ".",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("setup takes one client: %s", clients)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			executable, err := os.Executable()
			if err != nil {
				return fmt.Errorf("cannot find Tandem's own binary: %w", err)
			}
			config, err := setup.For(args[0], executable)
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.ErrOrStderr(), config.Advice, "\n\n")
			_, err = fmt.Fprint(cmd.OutOrStdout(), config.Text)
			return err
		},
	}
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the JDK, Python, Node.js, the hub and versions, and say what to do", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return fmt.Errorf("cannot find Tandem's own binary: %w", err)
			}
			others := scripts.Check(cmd.Context())
			return doctor.Report(cmd.OutOrStdout(), slices.Concat(doctor.Install(cmd.Context(), executable, build()), java.Check(cmd.Context(), others), others))
		},
	}
}
