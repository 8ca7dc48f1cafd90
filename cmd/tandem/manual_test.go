package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/tandem-debug/tandem/internal/manual"
)

func TestTheManualListsTheCommandsAsTheyAre(t *testing.T) {
	manual.Check(t, "../../docs/commands.md", "cmd/tandem", commandReference())
}

func commandReference() string {
	commands, flags := "\n| Command | Does |\n|---|---|\n", "\n| Command | Flag | Meaning |\n|---|---|---|\n"
	for _, cmd := range rootCommand().Commands() {
		if cmd.Hidden {
			continue
		}
		commands += fmt.Sprintf("| `tandem %s` | %s |\n", cmd.Use, cmd.Short)
		listed := map[string]bool{}
		for _, owner := range append(cmd.Commands(), cmd) {
			owner.Flags().VisitAll(func(f *pflag.Flag) {
				if value, usage := pflag.UnquoteUsage(f); !listed[f.Name] {
					listed[f.Name] = true
					flags += fmt.Sprintf("| `%s` | `%s` | %s |\n", cmd.Name(), strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
				}
			})
		}
	}
	return commands + flags + "\n"
}
