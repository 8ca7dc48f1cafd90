package mcp

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/mcp.md")

func TestTheManualListsTheToolsAsTheyAre(t *testing.T) {
	const (
		path  = "../docs/mcp.md"
		begin = "<!-- Generated from the definitions in mcp/: go test ./mcp -run Manual -update -->\n"
		end   = "<!-- End of the generated part -->\n"
	)
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(manual), "\r\n", "\n"), begin)
	current, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has lost the marks around its generated part", path)
	}
	generated := toolReference()
	if *update {
		if err := os.WriteFile(path, []byte(before+begin+generated+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(current, generated); diff != "" {
		t.Errorf("%s is out of date; run go test ./mcp -run Manual -update\n%s", path, diff)
	}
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
