package js

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/js/preload"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

const optionsVariable = "NODE_OPTIONS"

// nodeLaunch gives out the processes that its preload has connected, and their worker threads.
//
// Its goroutines: one that accepts, which ends with Close, and one for each target until Accept has taken it.
type nodeLaunch struct {
	*preload.Server
	backend *Backend
	command launch.Command
	shape   target.Shape
	scratch *launch.Scratch
	ready   chan *nodeTarget
	life    context.Context
	end     context.CancelFunc
}

// Prepare is part of target.Backend.
func (b *Backend) Prepare(_ context.Context, spec launch.Spec, host launch.Host) (target.Launch, error) {
	l := &nodeLaunch{backend: b, scratch: launch.NewScratch(host), ready: make(chan *nodeTarget)}
	inherited, given := spec.Env[optionsVariable]
	if !given {
		inherited = host.Getenv(optionsVariable)
	}
	var argv []string
	var err error
	if spec.Replace == nil {
		if argv, err = commandOf(spec, host); err != nil {
			return nil, err
		}
		if l.shape, err = shapeOf(argv, spec.Dir, inherited); err != nil {
			return nil, err
		}
	}
	if l.Server, err = preload.Listen(l.scratch); err != nil {
		return nil, errors.Join(err, l.scratch.Remove())
	}
	if spec.Replace != nil {
		addition := launch.Addition{Name: optionsVariable, Value: l.Option(), Separator: " "}
		l.command.Replace = &launch.Replacement{Service: *spec.Replace, Additions: []launch.Addition{addition}}
	} else {
		l.command = launch.Command{Argv: argv, Dir: spec.Dir, Env: map[string]string{}}
		maps.Copy(l.command.Env, spec.Env)
		l.command.Env[optionsVariable] = strings.TrimSpace(l.Option() + " " + inherited)
	}
	l.command.Scratch = l.scratch.Dir()
	l.life, l.end = context.WithCancel(context.Background())
	go l.serve()
	return l, nil
}

func commandOf(spec launch.Spec, host launch.Host) ([]string, error) {
	if name := foreignField(spec); name != "" {
		return nil, nodeRuntime.Lacks(name, "leave it out; node's own options go into runtimeArgs")
	}
	if len(spec.Command) > 0 {
		if spec.Program+spec.RuntimeExec != "" || len(spec.RuntimeArgs) > 0 {
			return nil, errors.New("a command says itself what to run and how; leave out the program, and the runtime's executable and arguments")
		}
		return slices.Concat(spec.Command, spec.Args), nil
	}
	if spec.Program == "" && spec.RuntimeExec == "" && len(spec.RuntimeArgs) == 0 {
		return nil, errors.New("there is nothing to run: give a program, such as server.js, or a command, such as npm test")
	}
	if spec.Program == "" {
		return slices.Concat([]string{cmp.Or(spec.RuntimeExec, "node")}, spec.RuntimeArgs, spec.Args), nil
	}
	program := source.Resolve(cmp.Or(spec.Dir, host.Dir()), spec.Program)
	if !isFile(program) && !isFile(program+".js") && !isFile(filepath.Join(program, "package.json")) {
		return nil, fmt.Errorf("the program %s does not exist; a relative path starts at the working directory", program)
	}
	runner := spec.RuntimeExec
	if runner == "" && len(spec.RuntimeArgs) == 0 {
		runner = typeScriptRunner(program)
	}
	return slices.Concat([]string{cmp.Or(runner, "node")}, spec.RuntimeArgs, []string{program}, spec.Args), nil
}

func foreignField(spec launch.Spec) string {
	for _, field := range []struct {
		name  string
		given bool
	}{
		{"mainClass", spec.MainClass != ""}, {"jar", spec.Jar != ""}, {"projectName", spec.Project != ""}, {"module", spec.Module != ""},
		{"vmArgs", len(spec.VMArgs) > 0}, {"classPaths", len(spec.ClassPaths) > 0}, {"modulePaths", len(spec.ModulePaths) > 0},
		{"jdk", spec.JDK != ""}, {"javaExec", spec.JavaExec != ""},
	} {
		if field.given {
			return field.name
		}
	}
	return ""
}

// typeScriptRunner returns the project's own runner for a TypeScript file, or "" to leave it to node.
func typeScriptRunner(program string) string {
	if !slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(program)) {
		return ""
	}
	for dir := filepath.Dir(program); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{"tsx", "ts-node"} {
			if path := filepath.Join(dir, "node_modules", ".bin", name); isFile(path) {
				return path
			}
		}
	}
	return ""
}

// shapeOf also refuses the options with which node would wait for another debugger, before any preload.
func shapeOf(argv []string, dir, inherited string) (target.Shape, error) {
	options, script := splitCommand(argv[1:])
	if _, waits := option(append(strings.Fields(inherited), options...), "--inspect-brk", "--inspect-wait"); waits {
		return 0, errors.New("with --inspect-brk or --inspect-wait node would wait for another debugger; leave it out, since a launch holds the program itself")
	}
	_, runs := option(options, "--run", "--test", "--watch", "--watch-path")
	switch {
	case isNode(argv[0]) && !runs && !preload.Launchers.MatchString(filepath.ToSlash(source.Real(within(dir, script)))):
		return target.Direct, nil
	case isNode(argv[0]) || slices.Contains(nodeTools, programName(argv[0])):
		return target.Build, nil
	}
	return target.Script, nil
}

func (l *nodeLaunch) serve() {
	for {
		process, err := l.Server.Accept(l.life)
		if err != nil {
			return
		}
		name := "node"
		if process.Main != "" {
			name = filepath.Base(process.Main)
		}
		t := newTarget(process.Transport, l.backend.log, identity{
			pid: process.PID, main: process.Main, launched: true, thread: fmt.Sprintf("%s (%d)", name, process.PID),
			info: target.Info{Name: name, Description: "Node.js " + process.Version, Waiting: true},
		})
		t.offer = l.offer
		go l.offer(t)
	}
}

func (l *nodeLaunch) offer(t *nodeTarget) {
	if err := t.open(l.life); err != nil {
		l.backend.log.WithError(err).Debug("a process ended before it could be debugged")
		t.conn.Close()
		return
	}
	select {
	case l.ready <- t:
	case <-l.life.Done():
		t.conn.Close()
	}
}

func (l *nodeLaunch) Accept(ctx context.Context) (target.Target, error) {
	select {
	case t := <-l.ready:
		forget := context.AfterFunc(l.life, t.conn.Close)
		context.AfterFunc(t.life, func() { forget() })
		return t, nil
	case <-l.life.Done():
		return nil, target.ErrGone
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *nodeLaunch) Command() launch.Command { return l.command }

func (l *nodeLaunch) Shape() target.Shape { return l.shape }

func (l *nodeLaunch) Close() error {
	l.end()
	return errors.Join(l.Server.Close(), l.scratch.Remove())
}
