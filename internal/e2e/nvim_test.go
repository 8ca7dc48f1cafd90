package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// No registry has nvim-dap, so this is the one test that CI may skip for want of a tool.
func TestPlainNvimDapBreaksStepsAndEvaluates(t *testing.T) {
	t.Parallel()
	plugin := os.Getenv("NVIM_DAP_DIR")
	if plugin == "" {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: needs nvim on PATH, and a checkout of nvim-dap in NVIM_DAP_DIR\n", t.Name())
		t.Skip("needs nvim-dap")
	}
	jdk := jvmtest.Default(t)
	fixture := jvmtest.Compile(t, jdk, "stepping")
	file, line := fixture.Mark(t, "FIRST")
	script, binary, home := filepath.Join(jvmtest.Root(), "testdata", "nvim", "plain.lua"), jvmtest.Binary(t), t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), 2*jvmtest.Patience)
	defer cancel()
	nvim := exec.CommandContext(ctx, "nvim", "--headless", "--clean", "-n", "-l", script, plugin, binary, fixture.Classes, file, fmt.Sprint(line))
	nvim.Dir = fixture.Sources
	nvim.Env = append(append(os.Environ(), jvmtest.Hub(t)...), "JAVA_HOME="+jdk.Home, "XDG_CACHE_HOME="+home, "XDG_STATE_HOME="+home)
	out, err := nvim.CombinedOutput()
	if want := fmt.Sprintf("line %d, value 42\n", fixture.Line(t, "SECOND")); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("nvim ended with %v and printed %s; want %s", err, out, want)
	}
}
