//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// tetherScript reads whom to kill, and does so if its input ends without a second line. It goes into the background,
// so that it is no descendant for the supervisor to wait for. Nothing but a number ever reaches it.
const tetherScript = `{ read -r target && { read -r released || kill -s KILL -- "$target"; }; } <&3 &`

// tether kills a program when its supervisor dies, on systems that cannot be asked to. It is a shell that waits on a
// pipe, which costs a fraction of the memory of another Tandem. A nil tether does nothing.
type tether struct {
	pipe   *os.File
	target int // as for kill: a process, or the negative of a group
}

// newTether must be called before the supervisor starts to collect its children.
func newTether() (*tether, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := exec.Command("/bin/sh", "-c", tetherScript)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", []string{}, []*os.File{theirs}
	Detach(cmd)
	if err := cmd.Run(); err != nil {
		// Not wrapped: it would be taken for a fault of the program's file.
		return nil, errors.Join(errors.New("cannot start /bin/sh to end it should its supervisor die: "+err.Error()), ours.Close())
	}
	return &tether{pipe: ours}, nil
}

// hold takes a process with its group, if it leads one.
func (t *tether) hold(pid int, leadsGroup bool) {
	if t == nil {
		return
	}
	if t.target = pid; leadsGroup {
		t.target = -pid
	}
	_, _ = fmt.Fprintln(t.pipe, t.target)
}

// release waits until nothing of the target is left, from when on its id may be another's.
func (t *tether) release() {
	if t == nil {
		return
	}
	defer t.pipe.Close()
	if t.target == 0 {
		return
	}
	for syscall.Kill(t.target, 0) == nil {
		time.Sleep(orphanPoll)
	}
	_, _ = fmt.Fprintln(t.pipe)
}
