//go:build all && linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const pollTime = 30 * time.Millisecond

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), jvmtest.Patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually polls for what has no event. It returns the last error that was not for lack of time.
func eventually(ctx context.Context, check func() error) error {
	err := check()
	for err != nil && ctx.Err() == nil {
		time.Sleep(pollTime)
		if next := check(); next == nil || ctx.Err() == nil {
			err = next
		}
	}
	return err
}

// lane is one hub at a time and one attached JVM at a time, which each live through many faults.
type lane struct {
	t       *testing.T
	fixture jvmtest.Fixture
	seen    *tally
	env     []string
	// dir is the runtime folder. The command line of the hub, and of all that is launched, names it.
	dir string

	hub      int   // 0 while there is none
	served   []any // the seeds that this hub has been through
	baseline []string
	keeper   *daptest.Editor

	jvm  *jvmtest.JVM // nil while there is none
	mill *mill
	// stepped says that a fault may have left the JVM's agent with a note of where a step ended: see forgetSteps.
	stepped atomic.Bool
}

func newLane(t *testing.T, fixture jvmtest.Fixture, seen *tally) *lane {
	l := &lane{t: t, fixture: fixture, seen: seen, env: jvmtest.Hub(t)}
	_, l.dir, _ = strings.Cut(l.env[0], "=")
	must(t, os.WriteFile(l.followed(), nil, 0o600))
	t.Cleanup(func() {
		for _, left := range l.launchedProcesses() {
			_ = left.Kill()
		}
	})
	l.startHub()
	l.baseline, _ = l.holdings()
	return l
}

// followed is the file that a launched program's children have on their command lines.
func (l *lane) followed() string { return filepath.Join(l.dir, "followed") }

// startHub keeps the hub alive with an editor that is in no session.
func (l *lane) startHub() {
	if l.hub == 0 {
		l.keeper = daptest.Start(l.t, daptest.Options{Env: l.env})
		l.hub, l.served = jvmtest.HubPID(l.env), nil
		if l.hub == 0 {
			l.t.Fatal("no hub has started")
		}
	}
}

func (l *lane) startJVM(suspend bool) {
	l.finishJVM()
	l.mill = newMill(l.t)
	l.stepped.Store(false)
	l.jvm = l.fixture.ListenOn(l.t, jvmtest.FreePort(l.t), suspend, "Mill", l.mill.port)
	if !suspend {
		select {
		case <-l.mill.opened:
		case <-l.jvm.Exited():
			l.t.Fatalf("the program did not start:\n%s", l.jvm.Output())
		}
	}
}

func (l *lane) finishJVM() {
	if l.jvm == nil {
		return
	}
	l.mill.close()
	l.jvm.Expect(l.t, `finished\n`)
	select {
	case <-l.jvm.Exited():
	case <-patience(l.t).Done():
		l.t.Fatalf("the program finished, but its JVM did not exit:\n%s", l.jvm.Output())
	}
	l.jvm = nil
}

func (l *lane) finish() {
	l.finishJVM()
	must(l.t, l.auditHub())
}

func processes(wanted func(argv []string) bool) (found []*process.Process) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		if argv, _ := p.CmdlineSlice(); len(argv) > 2 && wanted(argv) {
			found = append(found, p)
		}
	}
	return found
}

// launchedProcesses lists the lane's supervisors, launched JVMs and their children.
func (l *lane) launchedProcesses() []*process.Process {
	return processes(func(argv []string) bool {
		return slices.Contains(argv, l.followed()) || argv[1] == "supervise" && argv[2] == l.dir
	})
}

func rescuersOf(port int) func() []*process.Process {
	return func() []*process.Process {
		return processes(func(argv []string) bool { return argv[1] == "rescue" && argv[2] == fmt.Sprint("localhost:", port) })
	}
}

func noneLeft(ctx context.Context, list func() []*process.Process) error {
	return eventually(ctx, func() (err error) {
		for _, left := range list() {
			line, _ := left.Cmdline()
			err = errors.Join(err, fmt.Errorf("process %d is left: %s", left.Pid, line))
		}
		return err
	})
}

func (l *lane) hubEnded(ctx context.Context) error {
	return eventually(ctx, func() error {
		// Its files, and so its lock, are closed only with its last thread.
		if open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/fd/*", l.hub)); len(open) > 0 {
			return errors.New("the hub still runs")
		}
		return nil
	})
}

func (l *lane) log() string {
	text, _ := os.ReadFile(filepath.Join(l.dir, "hub.log"))
	return string(text)
}

// threadStates has a letter for each thread of a process: R if it wants to run, S if it sleeps, T if it is stopped.
func threadStates(pid int) (letters string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		if _, state, _ := strings.Cut(string(stat), ") "); state != "" {
			letters += state[:1]
		}
	}
	return letters
}

// hubAtRest holds once only the keeper is connected, and no thread of the hub has wanted to run for a while.
func (l *lane) hubAtRest(ctx context.Context) error {
	const restingPolls = 10
	resting := 0
	return eventually(ctx, func() error {
		log := l.log()
		log = log[max(0, strings.LastIndex(log, "hub started")):]
		if clients := strings.Count(log, "client came") - strings.Count(log, "client left"); clients > 1 {
			return fmt.Errorf("the hub still serves %d clients that have gone", clients-1)
		}
		if resting++; strings.Trim(threadStates(l.hub), "S") != "" {
			resting = 0
		}
		if resting < restingPolls {
			return errors.New("the hub stays busy with no session")
		}
		return nil
	})
}

// holdings ends the hub with SIGQUIT, and names its sockets and pipes, and each of its goroutines by its starter.
func (l *lane) holdings() (names []string, dump string) {
	restless := l.hubAtRest(patience(l.t))
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", l.hub))
	for _, file := range files {
		link, _ := os.Readlink(file)
		if kind, _, _ := strings.Cut(link, ":"); kind == "socket" || kind == "pipe" {
			names = append(names, "a "+kind)
		}
	}
	must(l.t, syscall.Kill(l.hub, syscall.SIGQUIT))
	must(l.t, l.hubEnded(patience(l.t)))
	l.hub = 0
	log, dump, dumped := strings.Cut(l.log(), "SIGQUIT: quit")
	if !dumped || restless != nil || regexp.MustCompile(`DATA RACE|\bpanic|abandoned`).MatchString(log) {
		l.t.Fatalf("the hub was not well after the seeds %v (%v)", l.served, restless)
	}
	must(l.t, os.Truncate(filepath.Join(l.dir, "hub.log"), 0))
	var stacks []string
	starter := regexp.MustCompile(`(?m)^created by (\S+)`)
	for stack := range strings.SplitSeq(dump, "\n\n") {
		by := starter.FindStringSubmatch(stack)
		if by != nil && !strings.HasPrefix(by[1], "runtime.") && !strings.Contains(stack, "main.slimDown") {
			names, stacks = append(names, "a goroutine of "+by[1]), append(stacks, stack)
		}
	}
	return names, strings.Join(stacks, "\n\n")
}

// auditHub ends the hub, and compares it with one that has never had a session.
func (l *lane) auditHub() error {
	if l.hub == 0 {
		return nil
	}
	left, dump := l.holdings()
	for _, usual := range l.baseline {
		if at := slices.Index(left, usual); at >= 0 {
			left = slices.Delete(left, at, at+1)
		}
	}
	l.seen.add("checked: the goroutines of a hub", 1)
	if len(left) > 0 {
		return fmt.Errorf("after the seeds %v the hub is left with\n%s\n\n%s", l.served, strings.Join(left, "\n"), dump)
	}
	return nil
}
