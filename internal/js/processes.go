package js

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	ps "github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/js/cdp"
	"github.com/tandem-debug/tandem/internal/js/preload"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

const defaultInspectorPort = 9229

// process is a Node.js process or a browser of this machine.
type process struct {
	pid     int
	node    bool
	argv    []string
	options []string // with those of NODE_OPTIONS
	script  string   // as the command line has it
	dir     string
}

func readProcess(ctx context.Context, pid int) (process, error) {
	if pid < 1 || pid > math.MaxInt32 {
		return process{}, fmt.Errorf("there is no process %d", pid)
	}
	running := &ps.Process{Pid: int32(pid)}
	argv, err := running.CmdlineSliceWithContext(ctx)
	if err != nil || len(argv) == 0 {
		return process{}, fmt.Errorf("there is no process %d, or it cannot be read; list the running programs for a current pid", pid)
	}
	executable, _ := running.ExeWithContext(ctx)
	p := process{pid: pid, argv: argv, node: isNode(executable) || isNode(argv[0])}
	if !p.node {
		p.options = strings.Fields(strings.Join(argv, " ")) // Chromium joins its words
		return p, nil
	}
	p.dir, _ = running.CwdWithContext(ctx)
	environment, _ := running.EnvironWithContext(ctx)
	inherited, _ := option(environment, optionsVariable)
	p.options, p.script = splitCommand(argv[1:])
	p.options = append(strings.Fields(inherited), p.options...)
	return p, nil
}

// agent returns its inspector, or nil. It connects to none of the process's ports unless it may ask, which is the
// only way to tell an inspector on a port that the system chose from the program's own.
func (p process) agent(ctx context.Context, mayAsk bool) (*target.Agent, netip.AddrPort) {
	_, given := option(p.options, "--inspect", "--inspect-brk", "--inspect-wait", "--remote-debugging-port")
	agent := &target.Agent{Server: true, Port: defaultInspectorPort}
	for _, word := range p.options {
		if value, _ := option([]string{word}, "--inspect", "--inspect-brk", "--inspect-wait", "--inspect-port", "--remote-debugging-port"); value != "" {
			agent.Address = value
			if port, err := strconv.Atoi(value[strings.LastIndex(value, ":")+1:]); err == nil {
				agent.Port = port
			}
		}
	}
	listening := launch.Listeners(ctx, p.pid)
	for _, at := range listening {
		found := int(at.Port()) == agent.Port || given && agent.Port == 0 && len(listening) == 1
		if !found && given && agent.Port == 0 && mayAsk && at.Addr().IsLoopback() {
			_, err := cdp.List(ctx, at.String())
			found = err == nil
		}
		if found {
			agent.Port, agent.Attachable = int(at.Port()), true
			return agent, at
		}
	}
	if !given {
		return nil, netip.AddrPort{}
	}
	agent.Attachable = agent.Port == 0 && len(listening) > 0
	return agent, netip.AddrPort{}
}

func inspectorOf(ctx context.Context, pid int) (netip.AddrPort, error) {
	p, err := readProcess(ctx, pid)
	if err != nil {
		return netip.AddrPort{}, err
	}
	switch agent, at := p.agent(ctx, true); {
	case at.IsValid():
		return at, nil
	case agent != nil:
		return at, notYet{fmt.Errorf("process %d asks for an inspector, but does not listen on its port; see whether another program has that", pid)}
	case p.node:
		return at, fmt.Errorf("process %d has no inspector; start it with --inspect, or open one on loopback with kill -USR1 %d, and attach again", pid, pid)
	}
	return netip.AddrPort{}, fmt.Errorf("process %d is not Node.js, nor a browser with --remote-debugging-port", pid)
}

// ownProcesses lists this user's Node.js processes, without the package managers.
func ownProcesses(ctx context.Context) ([]process, error) {
	all, err := ps.ProcessesWithContext(ctx)
	var found []process
	for _, running := range all {
		if executable, err := running.ExeWithContext(ctx); err != nil || !isNode(executable) {
			continue
		}
		if users, err := running.UidsWithContext(ctx); err == nil && len(users) > 0 && int(users[0]) != os.Getuid() {
			continue
		}
		if p, err := readProcess(ctx, int(running.Pid)); err == nil && launcherIn(p.argv) == "" {
			found = append(found, p)
		}
	}
	return found, err
}

// Discover is part of target.Discoverer.
func (*Backend) Discover(ctx context.Context) ([]target.Process, error) {
	all, err := ownProcesses(ctx)
	var found []target.Process
	for _, p := range all {
		agent, _ := p.agent(ctx, false)
		found = append(found, target.Process{PID: p.pid, Name: strings.TrimSpace("node " + p.script), Agent: agent})
	}
	return found, err
}

// SameProgram is part of service.Runtime.
func (*Backend) SameProgram(ctx context.Context, spec launch.Spec) ([]int, error) {
	script := spec.Program
	if len(spec.Command) > 0 && isNode(spec.Command[0]) {
		_, script = splitCommand(spec.Command[1:])
	}
	if script == "" {
		return nil, nil
	}
	all, err := ownProcesses(ctx)
	var pids []int
	for _, p := range all {
		if p.script == "" || mainFile(p.dir, p.script) != mainFile(spec.Dir, script) {
			continue
		}
		if agent, _ := p.agent(ctx, false); agent == nil {
			pids = append(pids, p.pid)
		}
	}
	return pids, err
}

// mainFile finds a script as node does, which adds the ending.
func mainFile(dir, script string) string {
	path := source.Resolve(dir, script)
	if !isFile(path) && isFile(path+".js") {
		path += ".js"
	}
	return source.Real(path)
}

// NeedsRestart is part of service.Runtime.
func (*Backend) NeedsRestart(ctx context.Context, pid int) (bool, error) {
	p, err := readProcess(ctx, pid)
	if err != nil {
		return false, err
	}
	switch agent, _ := p.agent(ctx, false); {
	case agent != nil:
		return false, nil
	case !p.node:
		return false, errors.New("it is not Node.js")
	case !isNode(p.argv[0]) || p.script == "" && len(p.argv) < 3 || slices.Contains(p.argv, ""):
		return false, errors.New("its command line names no script, or was overwritten by process.title")
	}
	return true, nil
}

// BuildTool is part of service.Runtime.
func (*Backend) BuildTool(argv []string) string { return launcherIn(argv) }

// launcherIn names the program that only starts others, if a command line runs one. npm overwrites its own with "npm start".
func launcherIn(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(argv[0], " ")
	if isNode(argv[0]) {
		options, script := splitCommand(argv[1:])
		if _, watches := option(options, "--watch", "--watch-path"); watches {
			return "node --watch"
		}
		if name = script; preload.Launchers.MatchString(filepath.ToSlash(script)) {
			name = strings.TrimSuffix(strings.Replace(script, "tsx/dist/cli", "tsx", 1), filepath.Ext(script))
		}
	}
	if name = strings.TrimSuffix(programName(name), "-cli"); slices.Contains([]string{"npm", "npx", "yarn", "pnpm", "tsx", "nodemon"}, name) {
		return name
	}
	return ""
}
