//go:build all

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// helix is Helix in a tmux server of its own, configured by `tandem setup helix` alone.
type helix struct {
	t    *testing.T
	tmux func(arguments ...string) string
}

func (r *room) newHelix(file string) helix {
	t := r.t
	t.Helper()
	hx, tmux, home := editorProgram(t, "TANDEM_TEST_HELIX", "hx"), editorProgram(t, "TANDEM_TEST_TMUX", "tmux"), t.TempDir()
	env := append(r.editorEnv(home), "LC_ALL=C.UTF-8")
	setup := exec.Command(jvmtest.Binary(t), "setup", "helix")
	setup.Env = env
	configuration, err := setup.Output()
	if err == nil {
		err = os.Mkdir(filepath.Join(home, "helix"), 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(home, "helix", "languages.toml"), configuration, 0o600)
	}
	if err != nil {
		t.Fatalf("tandem setup helix: %v", err)
	}

	h := helix{t, func(arguments ...string) string {
		t.Helper()
		cmd := exec.Command(tmux, append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(home, "tmux")}, arguments...)...)
		cmd.Dir, cmd.Env = r.workspace, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", arguments, err, out)
		}
		return string(out)
	}}
	h.tmux("new-session", "-d", "-x", "160", "-y", "50", hx, file)
	t.Cleanup(func() { h.tmux("kill-server") })
	h.await("NOR")
	return h
}

func (h helix) keys(keys ...string) {
	h.t.Helper()
	h.tmux(append([]string{"send-keys"}, keys...)...)
}

// await waits until the screen matches a pattern.
func (h helix) await(pattern string, values ...any) {
	h.t.Helper()
	wanted := regexp.MustCompile(fmt.Sprintf(pattern, values...))
	for deadline := time.Now().Add(jvmtest.Patience); ; time.Sleep(50 * time.Millisecond) {
		screen := h.tmux("capture-pane", "-p")
		if wanted.MatchString(screen) {
			return
		}
		if time.Now().After(deadline) {
			h.t.Fatalf("the screen never matched %s:\n%s", wanted, screen)
		}
	}
}

func TestHelixStopsAtABreakpointAndContinues(t *testing.T) {
	t.Parallel()
	r := roomWith(t, "nvim")
	h := r.newHelix("till/Till.java")
	second, last := r.line("second"), r.line("last")
	// Space G opens the debug menu, which stays open.
	h.keys(fmt.Sprint(second, "G"), "Space", "G", "b", "Escape")
	h.await(`◯ +%d `, second)
	h.keys(fmt.Sprint(last, "G"), "Space", "G", "b", "Escape")
	h.await(`◯ +%d `, last)

	h.keys(":debug-start main till/Till.java", "Enter")
	h.await(`▶ +%d `, second)
	h.keys("Space", "G", "v")
	h.await("serial.*9007199254740993")

	h.keys("n")
	h.await(`▶ +%d `, r.line("third"))
	h.keys("c")
	h.await(`▶ +%d `, last)
	h.keys("v")
	h.await("total.*720600")
	h.keys("c")
	h.await("Terminated debugging session")
}

func TestHelixDebugsAScript(t *testing.T) {
	t.Parallel()
	r := roomWith(t, "nvim")
	if err := os.CopyFS(r.workspace, os.DirFS(filepath.Join(jvmtest.Root(), "testdata", "vscode", "scripts"))); err != nil {
		t.Fatal(err)
	}
	h := r.newHelix("basket.js")
	h.keys("8G", "Space", "G", "b", "Escape")
	h.await(`◯ +8 `)
	h.keys(":debug-start main basket.js", "Enter")
	h.await(`▶ +8 `)
	h.keys("Space", "G", "v")
	h.await(`net.*= 1`)
}
