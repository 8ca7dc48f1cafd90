package python

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/python/pycmd"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/internal/target"
)

//go:embed sitecustomize.py
var sitecustomize []byte

const pathSeparator = string(os.PathListSeparator)

// pythonLaunch leaves the command line as it is, and gets into each process through PYTHONPATH. So sys.argv, __main__
// and tracebacks are those of a plain run, and no process has an open debug port.
type pythonLaunch struct {
	*listener
	command launch.Command
	shape   target.Shape
	scratch *launch.Scratch
}

// Prepare is part of target.Backend.
func (b *Backend) Prepare(ctx context.Context, spec launch.Spec, host launch.Host) (_ target.Launch, err error) {
	l := &pythonLaunch{scratch: launch.NewScratch(host)}
	project := pycmd.Project{Dir: cmp.Or(spec.Dir, host.Dir()), Workspace: spec.Workspace, Getenv: func(name string) string {
		if value, set := spec.Env[name]; set {
			return value
		}
		return host.Getenv(name)
	}}
	if spec.Replace == nil {
		err = l.plan(spec, project)
	} else {
		err = checkService(ctx, spec.Replace.PID, host)
	}
	if err != nil {
		return nil, err
	}
	if l.listener, err = listen(l.shape == target.Direct, b.log); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(l.invitation)
	if err == nil {
		_, err = l.scratch.Write("launch.json", settings)
	}
	if err == nil {
		_, err = l.scratch.Write("sitecustomize.py", sitecustomize)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	folder := l.scratch.Dir()
	l.command.Scratch = folder
	switch others := project.Getenv("PYTHONPATH"); {
	case spec.Replace != nil:
		l.command.Replace = &launch.Replacement{
			Service: *spec.Replace, Additions: []launch.Addition{{Name: "PYTHONPATH", Value: folder, Separator: pathSeparator}},
		}
	case others != "":
		l.command.Env["PYTHONPATH"] = folder + pathSeparator + others
	default:
		l.command.Env["PYTHONPATH"] = folder
	}
	return l, nil
}

// plan sets the command and the shape.
func (l *pythonLaunch) plan(spec launch.Spec, project pycmd.Project) (err error) {
	if err := checkFields(spec); err != nil {
		return err
	}
	from := project.Dir
	var argv []string
	switch {
	case len(spec.Command) > 0:
		argv = slices.Clone(spec.Command)
		argv[0] = cmp.Or(project.Command(argv[0], from), argv[0])
	case spec.Module != "":
		argv = []string{"-m", spec.Module}
	default:
		argv = []string{source.Resolve(project.Dir, spec.Program)}
		if _, err := os.Stat(argv[0]); err != nil {
			return fmt.Errorf("the program %s does not exist; give the path of a script, or a module", argv[0])
		}
		from = filepath.Dir(argv[0])
	}
	if len(spec.Command) == 0 {
		interpreter, err := project.Interpreter(spec.RuntimeExec, from)
		if err != nil {
			return err
		}
		argv = slices.Concat([]string{interpreter}, spec.RuntimeArgs, argv)
	}
	argv = append(argv, spec.Args...)
	l.command = launch.Command{Argv: argv, Dir: spec.Dir, Env: environment(spec, project, from)}
	l.shape, err = shapeOf(argv)
	return err
}

func checkFields(spec launch.Spec) error {
	for _, field := range []struct {
		name, instead string
		set           bool
	}{
		{"mainClass", "give program or module", spec.MainClass != ""},
		{"jar", "give program or module", spec.Jar != ""},
		{"projectName", "give cwd", spec.Project != ""},
		{"classPaths", "set PYTHONPATH in env", len(spec.ClassPaths) > 0},
		{"modulePaths", "set PYTHONPATH in env", len(spec.ModulePaths) > 0},
		{"vmArgs", "give runtimeArgs", len(spec.VMArgs) > 0},
		{"a JDK", "give runtimeExecutable", spec.JDK+spec.JavaExec != ""},
	} {
		if field.set {
			return python.Lacks(field.name, field.instead)
		}
	}
	switch commanded := len(spec.Command) > 0; {
	case commanded && (spec.Program+spec.Module+spec.RuntimeExec != "" || len(spec.RuntimeArgs) > 0):
		return errors.New("a command says itself what to run and how; leave out the program, the module, the interpreter and its arguments")
	case !commanded && (spec.Program == "") == (spec.Module == ""):
		return errors.New("give one of program, module and command")
	}
	return nil
}

// environment activates the project's environment, unless the user has chosen an interpreter.
func environment(spec launch.Spec, project pycmd.Project, from string) map[string]string {
	env := map[string]string{"PYTHONUNBUFFERED": "1"} // so that output is there at a stop
	maps.Copy(env, spec.Env)
	if own := project.Environment(from); own != "" && spec.RuntimeExec == "" && own != project.Getenv("CONDA_PREFIX") {
		env["VIRTUAL_ENV"], env["PATH"] = own, pycmd.Programs(own)+pathSeparator+project.Getenv("PATH")
	}
	return env
}

func shapeOf(argv []string) (target.Shape, error) {
	if pycmd.Launcher(argv) != "" {
		return target.Build, nil
	}
	if !pycmd.IsInterpreter(argv[0]) {
		interpreter := pycmd.Shebang(argv[0])
		if interpreter == nil {
			return target.Script, nil
		}
		argv = slices.Concat(interpreter, argv)
	}
	line := pycmd.Parse(argv)
	if _, debugged := line.Debugpy(); debugged {
		return 0, errors.New("the command starts debugpy itself; leave that part out, or run it yourself and attach")
	}
	if line.Isolating != "" {
		return 0, isolated(line.Isolating)
	}
	return target.Direct, nil
}

func isolated(option string) error {
	return fmt.Errorf("with the option %s, Python does not load the debugger; leave it out, or start the program with %s and attach", option, howToListen)
}

func (l *pythonLaunch) Command() launch.Command { return l.command }

func (l *pythonLaunch) Shape() target.Shape { return l.shape }

func (l *pythonLaunch) Close() error { return errors.Join(l.scratch.Remove(), l.listener.Close()) }
