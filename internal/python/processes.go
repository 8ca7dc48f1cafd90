package python

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/python/pycmd"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

// running is a Python process of this user's.
type running struct {
	pycmd.Line
	pid, parent      int
	dir, interpreter string
}

func inspect(ctx context.Context, pid int) (running, error) {
	info, err := launch.Inspect(pid)
	if err != nil {
		return running{}, fmt.Errorf("there is no process %d; `tandem processes` lists those that can be debugged", pid)
	}
	p := process.Process{Pid: int32(pid)}
	argv, _ := p.CmdlineSliceWithContext(ctx)
	switch {
	case !info.Ours:
		return running{}, fmt.Errorf("process %d is another user's; attach by its port", pid)
	case len(argv) == 0 || !pycmd.IsInterpreter(argv[0]):
		return running{}, fmt.Errorf("process %d is no Python program, or has rewritten its command line", pid)
	}
	dir, _ := p.CwdWithContext(ctx)
	return running{Line: pycmd.Parse(argv), pid: pid, parent: info.Parent, dir: dir, interpreter: argv[0]}, nil
}

func listRunning(ctx context.Context) (found []running, err error) {
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	for _, pid := range slices.Sorted(slices.Values(pids)) {
		if p, err := inspect(ctx, int(pid)); err == nil && p.Name() != "" && !slices.Contains(p.Args, "--for-server") { // debugpy's adapter
			found = append(found, p)
		}
	}
	return found, ctx.Err()
}

// started errs on the late side, since the system keeps it in whole seconds.
func (p running) started(ctx context.Context) time.Time {
	millis, err := (&process.Process{Pid: int32(p.pid)}).CreateTimeWithContext(ctx)
	if err != nil {
		return time.Now()
	}
	return time.UnixMilli(millis).Add(time.Second)
}

// endpoint reads the address of --listen. Its port is zero if there is none.
func (p running) endpoint() (host string, port int) {
	listen, _ := p.Debugpy()
	at := strings.LastIndex(listen, ":")
	host = strings.Trim(listen[:max(0, at)], "[]")
	if net.ParseIP(host).IsUnspecified() {
		host = ""
	}
	port, _ = strconv.Atoi(listen[at+1:])
	return host, port
}

// Discover is part of target.Discoverer.
func (*Backend) Discover(ctx context.Context) (processes []target.Process, err error) {
	found, err := listRunning(ctx)
	for _, p := range found {
		listed := target.Process{PID: p.pid, Name: p.Name()}
		if listen, debugged := p.Debugpy(); debugged {
			_, port := p.endpoint()
			listed.Agent = &target.Agent{Server: listen != "", Address: listen, Port: port, Attachable: port != 0}
		}
		processes = append(processes, listed)
	}
	return processes, err
}

// SameProgram is part of service.Runtime. The workers that a server has forked are part of it.
func (*Backend) SameProgram(ctx context.Context, spec launch.Spec) (pids []int, err error) {
	wanted := pycmd.Line{Script: spec.Program, Module: spec.Module}
	named := "" // a command on PATH, such as uvicorn
	if command := spec.Command; len(command) > 0 {
		if wanted.Script = command[0]; pycmd.IsInterpreter(command[0]) {
			wanted = pycmd.Parse(command)
		} else if !strings.ContainsAny(command[0], `/\`) {
			named = command[0]
		}
	}
	found, err := listRunning(ctx)
	found = slices.DeleteFunc(found, func(p running) bool {
		if _, debugged := p.Debugpy(); debugged {
			return true
		}
		if named != "" || wanted.Script == "" {
			return p.Name() != named+wanted.Module || !source.Same(p.dir, spec.Dir)
		}
		return p.Script == "" || !source.Same(source.Resolve(p.dir, p.Script), source.Resolve(spec.Dir, wanted.Script))
	})
	for _, p := range found {
		if !slices.ContainsFunc(found, func(other running) bool { return other.pid == p.parent }) {
			pids = append(pids, p.pid)
		}
	}
	return pids, err
}

// NeedsRestart is part of service.Runtime.
func (*Backend) NeedsRestart(ctx context.Context, pid int) (bool, error) {
	p, err := inspect(ctx, pid)
	if _, debugged := p.Debugpy(); err != nil || debugged {
		return false, err
	}
	switch {
	case p.Isolating != "":
		return false, isolated(p.Isolating)
	case p.Script == "" && p.Module == "":
		return false, errors.New("it runs neither a script nor a module")
	case p.Script != "":
		if _, err := os.Stat(source.Resolve(p.dir, p.Script)); err != nil {
			return false, fmt.Errorf("%s is gone", source.Resolve(p.dir, p.Script))
		}
	}
	return true, nil
}

const reportIfLacking = `import sys, importlib.util as u
u.find_spec("debugpy") or print("lacking", sys.executable, sys.prefix, sep="\t")`

// checkService spares a service a stop in vain. Where its interpreter cannot be asked, the launch will tell.
func checkService(ctx context.Context, pid int, host launch.Host) error {
	p, err := inspect(ctx, pid)
	if err != nil {
		return err
	}
	variables, _ := (&process.Process{Pid: int32(pid)}).EnvironWithContext(ctx)
	env := map[string]string{"PATH": "", "HOME": "", "PYTHONPATH": "", "PYTHONHOME": "", "PYTHONUSERBASE": "", "PYTHONNOUSERSITE": ""}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if _, matters := env[name]; matters {
			env[name] = value
		}
	}
	interpreter := pycmd.Project{Dir: p.dir, Getenv: func(name string) string { return env[name] }}.OnPath(p.interpreter)
	if interpreter == "" || len(variables) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, openingTimeout)
	defer cancel()
	said, _ := launch.RunTool(ctx, host, launch.Command{Argv: []string{interpreter, "-c", reportIfLacking}, Dir: p.dir, Env: env})
	if words := strings.Split(said, "\t"); len(words) == 3 && words[0] == "lacking" {
		return lacksDebugpy(words[1], words[2])
	}
	return nil
}

// BuildTool is part of service.Runtime.
func (*Backend) BuildTool(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	return pycmd.Launcher(argv)
}
