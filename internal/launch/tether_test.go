//go:build unix

package launch

import (
	"bufio"
	"fmt"
	"os/exec"
	"syscall"
	"testing"
)

func TestTetherKillsWhenItsPipeCloses(t *testing.T) {
	t.Parallel()
	for _, leadsGroup := range []bool{true, false} {
		tether, err := newTether()
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("sh", "-c", "echo $$; exec sleep 100")
		if leadsGroup {
			cmd = exec.Command("sh", "-c", "sleep 100 & echo $!; wait")
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: leadsGroup}
		output, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var sleeper int
		if _, err := fmt.Fscan(bufio.NewReader(output), &sleeper); err != nil {
			t.Fatal(err)
		}
		tether.hold(cmd.Process.Pid, leadsGroup)
		tether.pipe.Close() // as the death of the supervisor does
		awaitGone(t, sleeper)
		_ = cmd.Wait()
		if signal := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); signal != syscall.SIGKILL {
			t.Errorf("the program ended with %v", cmd.ProcessState)
		}
	}
}
