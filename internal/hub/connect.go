package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tandem-debug/tandem/internal/launch"
)

const (
	// startTime bounds the wait for the start lock, and then the wait for a new hub.
	startTime = 15 * time.Second
	// maxAttempts is how often a client tries hubs that hang up on it, as one does that is just ending.
	maxAttempts = 4
)

var errHungUp = errors.New("the hub hung up")

// refusal is a hub's own no. The user must hear it, so it does not lead to running in process.
type refusal struct{ error }

// connect reaches the user's hub, and starts it if need be.
func connect(executable string, h hello) (*relay, error) {
	path, err := findRuntimeDir()
	if err != nil {
		return nil, err
	}
	dir, err := openRuntimeDir(path)
	if err != nil {
		return nil, err
	}
	for range maxAttempts {
		r := &relay{executable: executable, dir: dir}
		if err = r.open(h); err == nil {
			return r, nil
		}
		if !errors.Is(err, errHungUp) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w; see %s", err, dir.file(logName))
}

// open makes a client's two connections.
func (r *relay) open(h hello) (err error) {
	if r.stream, err = r.dir.dial(); err != nil {
		if r.stream, err = dialOrStart(r.dir, r.executable); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	welcome, err := introduce(r.stream, h)
	if err != nil {
		return err
	}
	if r.control, err = r.dir.dial(); err == nil {
		_, err = introduce(r.control, hello{identity: h.identity, Ticket: welcome.Ticket})
	}
	if err == nil {
		err = r.control.send(place{Binary: r.executable, Dir: launch.Local{}.Dir(), Env: os.Environ()})
	}
	if err != nil {
		// Not wrapped: a successor's refusal of the ticket is no reason to give up.
		return fmt.Errorf("%w (%s)", errHungUp, err.Error())
	}
	return nil
}

// introduce sends a hello and returns its answer, even one that refuses.
func introduce(l *link, h hello) (a answer, err error) {
	// A hub may refuse and hang up before all is sent, so the answer is what counts.
	_ = l.send(h)
	line, err := l.promptLine(maxHello)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return a, fmt.Errorf("the hub did not answer within %v; end the process that %s names", greetTime, pidName)
	}
	if err != nil {
		return a, errHungUp
	}
	err = json.Unmarshal(line, &a)
	switch {
	case a.Version != 0 && a.Version != h.Version:
		return a, refusal{mismatch(h.identity, a.identity)}
	case err != nil || a.Version == 0:
		return a, errors.New("something other than a hub listens on the hub's socket")
	case a.Error != "":
		return a, refusal{fmt.Errorf("the hub refused: %s", a.Error)}
	}
	return a, nil
}

// dialOrStart holds the start lock, so that of many clients one starts the hub and the others find it.
func dialOrStart(dir runtimeDir, executable string) (*link, error) {
	unlock, err := lockStart(dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	l, err := dir.dial()
	if err == nil {
		return l, nil
	}
	if !nobodyListens(err) {
		return nil, fmt.Errorf("cannot reach the hub: %w", err)
	}
	if err := os.Remove(dir.file(socketName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot remove a stale socket: %w", err)
	}
	if err := startHub(dir, executable); err != nil {
		return nil, fmt.Errorf("cannot start a hub: %w", err)
	}
	if l, err = dir.dial(); err != nil {
		return nil, fmt.Errorf("%w (%w)", errHungUp, err)
	}
	return l, nil
}

// lockStart waits in the kernel, since polling would slow a cold start. Its goroutine ends when the lock is given up.
func lockStart(dir runtimeDir) (unlock func(), err error) {
	locked, done := make(chan error, 1), make(chan struct{})
	go func() {
		lock := flock.New(dir.file(lockName))
		defer lock.Close()
		locked <- lock.Lock()
		<-done
	}()
	select {
	case err = <-locked:
	case <-time.After(startTime):
		err = fmt.Errorf("another process has held it for %v", startTime)
	}
	if err != nil {
		close(done)
		return nil, fmt.Errorf("cannot lock %s: %w", dir.file(lockName), err)
	}
	return func() { close(done) }, nil
}

// startHub returns once the hub listens or has died. Its goroutine ends with the hub.
func startHub(dir runtimeDir, executable string) error {
	log, err := dir.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(executable, ServeCommand, string(dir))
	cmd.Dir = filepath.VolumeName(string(dir)) + string(filepath.Separator)
	cmd.Env, cmd.Stderr = hubEnvironment(), log
	launch.Detach(cmd)
	readiness, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	timeout := time.AfterFunc(startTime, func() { _ = cmd.Process.Kill() })
	failure, _ := io.ReadAll(io.LimitReader(readiness, maxHello))
	go func() { _ = cmd.Wait() }()
	if !timeout.Stop() {
		return fmt.Errorf("it was not ready within %v", startTime)
	}
	if len(failure) > 0 {
		return errors.New(string(failure))
	}
	return nil
}

// hubEnvironment is the little that a hub keeps of its first client's environment. The rest may hold secrets, and
// would be wrong for the other clients.
func hubEnvironment() []string {
	env := []string{} // nil would pass on everything
	for _, name := range []string{
		"TANDEM_LOG", "JDB_MCP_LOG", "GORACE", "GOTRACEBACK", "GOCOVERDIR", "GOMAXPROCS", "GOGC",
		"HOME", "PATH", "SystemRoot", "USERPROFILE", "TEMP", "TMP",
		dirVariable, "LocalAppData", // these and HOME place the cache of source files
	} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
