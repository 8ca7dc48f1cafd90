//go:build linux || darwin

package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// servicePoll is how often a supervisor looks at a process that is not its child, and at ports.
const servicePoll = 25 * time.Millisecond

// takeover is a service in a supervisor's care.
type takeover struct {
	Replacement
	original
	files     [2]*os.File // its standard output and error; nil where they are lost
	addresses []netip.AddrPort
	release   func()
}

// takeOver reads the service and asks it to exit. After an error the service is untouched.
func takeOver(r Replacement) (*takeover, error) {
	// On Linux the handle stays with this very process, so no later one can get the signal.
	process, err := os.FindProcess(r.PID)
	if err != nil {
		return nil, err
	}
	defer func() { _ = process.Release() }()
	t := &takeover{Replacement: r, addresses: Listeners(context.Background(), r.PID)}
	if t.release, err = claim(r.Service); err != nil {
		return nil, err
	}
	err = t.read()
	switch info, gone := Inspect(r.PID); {
	case gone != nil || info.Birth != r.Birth:
		err = errors.New("it has exited since it was found; look for the service again")
	case !info.Ours:
		err = errors.New("it belongs to another user")
	case err == nil:
		err = process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	_ = process.Signal(syscall.SIGCONT) // a job that was suspended cannot obey otherwise
	return t, nil
}

func withAdditions(env []string, additions []Addition) []string {
	env = slices.Clone(env)
	for _, a := range additions {
		setting := a.Name + "=" + a.Value
		at := slices.IndexFunc(env, func(old string) bool { return strings.HasPrefix(old, a.Name+"=") })
		if at < 0 {
			env = append(env, setting)
			continue
		}
		if old := env[at][len(a.Name)+1:]; old != "" && a.Separator != "" {
			setting += a.Separator + old
		}
		env[at] = setting
	}
	return env
}

// claim keeps two supervisors from both restoring one service.
func claim(service Service) (release func(), err error) {
	file, remove, err := openClaim(service)
	if err != nil {
		return nil, err
	}
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		file.Close()
		return nil, errors.New("an earlier launch has already asked it to exit, and will start it again; wait for that")
	}
	return func() {
		remove()
		file.Close()
	}, nil
}

func (t *takeover) read() (err error) {
	if t.original, err = readRestartable(t.PID); err != nil {
		return err
	}
	for i, path := range t.outputs {
		if path == "" {
			continue
		}
		if t.files[i], err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return fmt.Errorf("the file that takes its output cannot be opened again: %w", err)
		}
	}
	return nil
}

// awaitExit reports whether the service has gone within limit.
func (t *takeover) awaitExit(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); t.Runs(); time.Sleep(servicePoll) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// command is the service's own, with options after its name. It also gives this process the service's umask to pass on.
func (t *takeover) command(options ...string) *exec.Cmd {
	if t.umask >= 0 {
		syscall.Umask(t.umask)
	}
	// Env is never nil, which would mean the supervisor's own.
	return &exec.Cmd{Path: t.executable, Args: slices.Concat(t.argv[:1], options, t.argv[1:]), Dir: t.dir, Env: t.env}
}

// restore starts the service again and checks its ports. The supervisor's tree is gone, or cannot be killed.
func (t *takeover) restore() Receipt {
	receipt := Receipt{SilentPorts: Ports(t.addresses)}
	cmd := t.command()
	if t.files[0] != nil {
		cmd.Stdout = t.files[0]
	}
	if t.files[1] != nil {
		cmd.Stderr = t.files[1]
	}
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		receipt.Problem = fmt.Sprintf("the service is DOWN: it could not be started again (%v); start it by hand in %s", err, t.dir)
		return receipt
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	pid := cmd.Process.Pid
	answering, silent := awaitPorts(pid, t.addresses, exited)
	info, err := Inspect(pid)
	if err != nil {
		<-exited
		receipt.Problem = fmt.Sprintf("the service is DOWN: it was started again, but ended (%v); see its output, and start it by hand in %s", cmd.ProcessState, t.dir)
		return receipt
	}
	receipt = Receipt{Restored: true, PID: pid, Birth: info.Birth, Ports: answering, SilentPorts: silent, Output: t.outputNote()}
	if len(silent) > 0 {
		receipt.Problem = fmt.Sprintf("the service runs again, but does not answer on %v; it may still be starting, or have chosen other ports", silent)
	}
	return receipt
}

// replace is supervise for a command that takes a service's place. It is the only caller of restore, once on each path.
func (s *supervisor) replace(r Replacement) error {
	t, err := takeOver(r)
	if err != nil {
		s.fail(fmt.Errorf("process %d was not stopped: %w", r.PID, err), Receipt{})
		return nil
	}
	defer t.release()
	if wait := min(cmp.Or(r.StopWait, ServiceStopWait), ServiceStopWait); !t.awaitExit(wait) {
		s.fail(fmt.Errorf("process %d did not exit within %v of SIGTERM, and was not killed", r.PID, wait), Receipt{
			PID: r.PID, Birth: r.Birth,
			Problem: fmt.Sprintf("the service was asked to exit and may still do so; process %d waits for that, however long, and then starts it again. "+
				"To prevent that, end that process with SIGKILL", os.Getpid()),
		})
		for t.Runs() {
			time.Sleep(orphanPoll)
		}
		t.restore()
		return nil
	}
	select {
	case <-s.signals:
		err = errors.New("the supervisor was told to stop")
	default:
		debugged := t.command(r.Options...)
		debugged.Env = withAdditions(debugged.Env, r.Additions)
		s.program, err = run(debugged, false)
	}
	if err != nil {
		s.fail(err, t.restore())
		return nil
	}
	s.orphanGrace = ServiceGrace
	s.begin()
	treeErr := s.awaitTree()
	// The service does not wait for the last words to a hub that may not be reading them.
	var receipt Receipt
	restored := make(chan struct{})
	go func() {
		defer close(restored)
		if !s.forgone.Load() {
			receipt = t.restore()
		}
	}()
	if treeErr == nil {
		s.reportGone()
	}
	<-restored
	s.sendJSON(frameReceipt, outcome{Receipt: receipt, Supervisor: os.Getpid()})
	return treeErr
}

func (s *supervisor) fail(cause error, receipt Receipt) {
	s.sendJSON(frameReceipt, outcome{Failure: cause.Error(), Receipt: receipt, Supervisor: os.Getpid()})
}
