package main

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// internal/dist sets these, with -ldflags "-X main.version=… -X main.commit=…".
var version, commit string

// build names this binary: its release, else the version that Go derived from the checkout.
func build() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

// versionCommand's first line, "tandem VERSION", is read by programs such as `tandem doctor`.
func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "tandem %s\ncommit    %s\ngo        %s\nplatform  %s/%s\n",
				build(), cmp.Or(commit, recordedCommit(), "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// recordedCommit is what Go itself noted. `go install …@version` notes no revision, only the module's version:
// a tag, or a pseudo-version that ends with the start of the commit id.
func recordedCommit() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	if pseudo := regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(info.Main.Version); pseudo != nil {
		return pseudo[1]
	}
	if strings.HasPrefix(info.Main.Version, "v") {
		return "tag " + info.Main.Version
	}
	return ""
}
