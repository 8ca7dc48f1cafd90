//go:build all && unix

package hub

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const strangersID = 65534

// stranger returns the way to run this test binary as another user, who needs a copy that it may read.
func stranger(t *testing.T) func(args ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		jvmtest.Missing(t, "root, to run a child as another user")
	}
	dir, err := os.MkdirTemp("", "stranger")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	executable, err := os.Executable()
	check(t, err)
	copied := filepath.Join(dir, "test")
	check(t, exec.Command("install", "-m", "755", executable, copied).Run())
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), copied, args...)
		cmd.Dir, cmd.Env = dir, []string{"GORACE=atexit_sleep_ms=0"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: strangersID, Gid: strangersID}}
		return cmd
	}
}

func TestAnotherUserCannotReachTheHub(t *testing.T) {
	w, asStranger := newWorld(t), stranger(t)
	owner := w.start("mcp")
	hub := owner.servedBy()
	said := func(cmd *exec.Cmd) string {
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	contains(t, w.start("knock", w.dir.file(socketName)).hear(), "admitted")

	client := asStranger("mcp")
	client.Env, client.Stdin = w.env, strings.NewReader("why\n")
	contains(t, said(client), "not shared", "belongs to another user")
	contains(t, said(asStranger("knock", w.dir.file(socketName))), "permission denied")

	// The owner's mistake, made while the hub runs.
	check(t, os.Chmod(string(w.dir), 0o777))
	check(t, os.Chmod(w.dir.file(socketName), 0o777))
	contains(t, said(asStranger("knock", w.dir.file(socketName))), errHungUp.Error())
	contains(t, w.takeLog(), fmt.Sprintf("another user (id %d)", strangersID))
	same(t, owner.servedBy(), hub)
}

func TestAnotherUsersFolderOrSocketIsNotUsed(t *testing.T) {
	w, asStranger := newWorld(t), stranger(t)
	check(t, os.Chown(string(w.dir), strangersID, strangersID))
	client := asStranger("mcp")
	client.Env = w.env
	input, err := client.StdinPipe()
	check(t, err)
	output, err := client.StdoutPipe()
	check(t, err)
	check(t, client.Start())
	defer func() { _ = client.Wait() }()
	defer input.Close()
	var theirHub int
	fmt.Fprintln(input, "pid")
	_, err = fmt.Fscan(output, &theirHub)
	check(t, err)
	same(t, jvmtest.HubPID(w.env), theirHub)

	contains(t, w.start("mcp").ask("why"), "belongs to another user")
	link := filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(string(w.dir), link))
	contains(t, w.with(dirVariable+"="+link).start("mcp").ask("why"), "is a link")

	// As if the folder had been swapped after its check.
	check(t, os.Chown(string(w.dir), 0, 0))
	contains(t, w.start("mcp").ask("why"), "is not your hub")
	same(t, strings.Count(w.takeLog(), "client came"), 1)
}
