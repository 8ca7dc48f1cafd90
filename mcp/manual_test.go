package mcp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/manual"
)

func TestTheManualListsTheToolsAsTheyAre(t *testing.T) {
	manual.Check(t, "../docs/mcp.md", "mcp", toolReference())
}

func toolReference() string {
	var out strings.Builder
	effects := map[effect]string{reads: " *Read-only.*", destroys: " *Destructive.*"}
	for _, t := range allTools() {
		fmt.Fprintf(&out, "\n### %s\n\n%s%s\n", t.name, t.doc, effects[t.effect])
		if len(t.params) > 0 {
			out.WriteString("\n| Argument | Value | Default | Meaning |\n|---|---|---|---|\n")
		}
		var borrowed []string
		for _, p := range t.params {
			if p.doc == "" {
				borrowed = append(borrowed, "`"+p.name+"`")
				continue
			}
			out.WriteString(argumentRow("", p))
			for _, member := range p.members {
				out.WriteString(argumentRow(p.name+".", member))
			}
		}
		if len(borrowed) > 0 {
			fmt.Fprintf(&out, "\nAlso: %s.\n", strings.Join(borrowed, ", "))
		}
	}
	return out.String() + "\n"
}

func argumentRow(prefix string, p param) string {
	name, fallback := "`"+prefix+p.name+"`", ""
	if len(p.aliases) > 0 {
		name += " (or `" + strings.Join(p.aliases, "`, `") + "`)"
	}
	if p.required {
		fallback = "required"
	} else if p.fallback != nil {
		fallback = fmt.Sprint(p.fallback)
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", name, p.wanted, fallback, strings.NewReplacer("<", `\<`, "*", `\*`).Replace(p.doc))
}
