// Package setup writes the configuration that gives Tandem to an editor or an agent.
package setup

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tandem-debug/tandem/internal/suggest"
)

// placeholderModule stands for Neovim's module where no clone is in sight.
const placeholderModule = "/path/to/tandem/dap/nvim"

//go:embed clients
var templates embed.FS

// Config is what one client needs.
type Config struct {
	Text   string // in the client's own format
	Advice string // where to put it
}

type client struct {
	name, format string
	advice       string
}

func clients() []client {
	return []client{
		{"claude-code", "json", "Put this in .mcp.json at the root of your project, beside any servers that it has. Or, for all projects, run:\n" +
			"  claude mcp add --scope user --transport stdio tandem -- @COMMAND@ mcp"},
		{"cursor", "json", "Put this in .cursor/mcp.json in your project, or in ~/.cursor/mcp.json for all, beside any servers that it has.\n" +
			"If you open a folder below the git root, give --workspace that root, where editors look for sessions."},
		{"codex", "toml", "Add this to ~/.codex/config.toml, or to .codex/config.toml in a trusted project."},
		{"vscode", "json", "With the Tandem extension you need none of this: it brings the debugger and registers the MCP server.\n" +
			"Without it, put this in .vscode/mcp.json in your project, beside any servers that it has. That serves only the agent."},
		{"neovim", "lua", "Add this to your init.lua (~/.config/nvim/init.lua), after nvim-dap is loaded."},
		{"helix", "toml", "Add this to ~/.config/helix/languages.toml, or to .helix/languages.toml in your project. Then run :debug-start.\n" +
			"If that file has a [[language]] of the same name, put the debugger's tables under that one. A language has one\n" +
			"debugger, so leave out those for which you want to keep another."},
	}
}

// Clients names those that For knows.
func Clients() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

// For returns a client's configuration for the binary at an absolute path.
func For(name, executable string) (Config, error) {
	at := slices.Index(Clients(), name)
	if at < 0 {
		return Config{}, unknownClient(name)
	}
	c, command := clients()[at], commandFor(executable)
	template, err := templates.ReadFile("clients/" + c.name + "." + c.format + ".tmpl")
	if err != nil {
		return Config{}, err
	}
	config := Config{Advice: strings.ReplaceAll(c.advice, "@COMMAND@", quoteShell(command, runtime.GOOS))}
	if c.format == "lua" {
		module := findModule(executable)
		if module == placeholderModule {
			config.Advice += "\nReplace " + placeholderModule + ", or run this command in your clone of Tandem."
		}
		// An option's list is split at commas.
		module = strings.ReplaceAll(module, ",", `\,`)
		config.Text = strings.NewReplacer("@COMMAND@", quoteLua(command), "@MODULE@", quoteLua(module)).Replace(string(template))
		return config, nil
	}
	if !utf8.ValidString(command) {
		return Config{}, fmt.Errorf("the path %q is not UTF-8, which %s needs; move the binary, or put it on PATH", command, strings.ToUpper(c.format))
	}
	config.Text = strings.ReplaceAll(string(template), "@COMMAND@", quoteString(command))
	return config, nil
}

func unknownClient(name string) error {
	known := strings.Join(Clients(), ", ")
	nearest := map[string]string{"nvim": "neovim", "hx": "helix", "code": "vscode"}[name] // as their programs are called
	if nearest == "" {
		nearest = suggest.Nearest(name, Clients())
	}
	if nearest != "" {
		return fmt.Errorf("unknown client %.60q; did you mean %s? The clients are %s", name, nearest, known)
	}
	return fmt.Errorf("unknown client %.60q; give one of %s. Any other runs `tandem mcp` or `tandem dap` on standard input and output", name, known)
}

// commandFor prefers the bare name, which survives a move and suits a file that a team shares.
func commandFor(executable string) string {
	if found, err := exec.LookPath("tandem"); err == nil {
		theirs, _ := os.Stat(found)
		if ours, _ := os.Stat(executable); os.SameFile(ours, theirs) {
			return "tandem"
		}
	}
	return executable
}

// findModule looks in the clone whose bin folder holds the binary, then in the current folder.
func findModule(executable string) string {
	for _, clone := range []string{filepath.Dir(filepath.Dir(executable)), "."} {
		module, err := filepath.Abs(filepath.Join(clone, "dap", "nvim"))
		if _, absent := os.Stat(filepath.Join(module, "lua", "tandem", "init.lua")); err == nil && absent == nil {
			return module
		}
	}
	return placeholderModule
}
