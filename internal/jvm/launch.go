package jvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/buildtool"
	"github.com/tandem-debug/tandem/internal/jvm/discover"
	"github.com/tandem-debug/tandem/internal/jvm/javacmd"
	"github.com/tandem-debug/tandem/internal/jvm/jdk"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	// exitTimeout bounds the wait for JVMs that are told to exit.
	exitTimeout = 2 * time.Second
	// killedCode is what a killed process exits with.
	killedCode = 128 + 9
)

// jvmLaunch listens, and has the JVMs connect to it. So there is no port to race for and no output to parse,
// and no JVM has an open debug port afterwards.
type jvmLaunch struct {
	*listener
	command launch.Command
	shape   target.Shape
	scratch *launch.Scratch

	mu      sync.Mutex
	adopted []*vmTarget
}

// Prepare is part of target.Backend.
func (b *Backend) Prepare(ctx context.Context, spec launch.Spec, host launch.Host) (target.Launch, error) {
	in, err := b.listen(launch.Listen{})
	if err != nil {
		return nil, err
	}
	l := &jvmLaunch{listener: in, scratch: launch.NewScratch(host)}
	switch {
	case spec.Replace != nil:
		var options []string
		if options, err = discover.Options(ctx, spec.Replace.PID); err == nil {
			l.command.Replace = &launch.Replacement{Service: *spec.Replace, Options: []string{l.Option()}}
			l.expectOne("", options)
		}
	case len(spec.Command) > 0:
		err = l.prepareCommand(spec, host)
	default:
		var mainClass string
		if l.command, mainClass, err = javacmd.Build(ctx, spec, l.Option(), host, l.scratch); err == nil {
			l.expectOne(mainClass, l.options(host))
		}
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	l.command.Scratch = l.scratch.Dir()
	return l, nil
}

// SameProgram is part of service.Runtime.
func (*Backend) SameProgram(ctx context.Context, spec launch.Spec) ([]int, error) {
	return discover.Running(ctx, javacmd.Program(spec))
}

// NeedsRestart is part of service.Runtime.
func (*Backend) NeedsRestart(ctx context.Context, pid int) (bool, error) {
	return discover.NeedsRestart(ctx, pid)
}

// BuildTool is part of service.Runtime.
func (*Backend) BuildTool(argv []string) string { return javacmd.BuildTool(argv) }

func (l *jvmLaunch) prepareCommand(spec launch.Spec, host launch.Host) (err error) {
	if spec.MainClass+spec.Jar+spec.Program != "" || len(spec.VMArgs)+len(spec.ClassPaths)+len(spec.ModulePaths) > 0 {
		return errors.New("a command says itself what to run and how; leave out the main class, jar, program, paths and JVM arguments")
	}
	command := launch.Command{Argv: slices.Concat(spec.Command, spec.Args), Dir: spec.Dir}
	if command.Env, err = withChosenJDK(spec, host); err != nil {
		return err
	}
	command.Env = javacmd.WithLocale(command, host)
	if buildtool.ProgramName(command.Argv[0]) == "java" {
		if buildtool.HasAgent(command.Argv...) {
			return buildtool.ErrSecondAgent
		}
		l.command = command
		l.command.Argv = slices.Insert(command.Argv, 1, l.Option())
		l.expectOne("", l.options(host))
		return nil
	}
	plan, err := buildtool.Instrument(command, l.Option(), host, l.scratch)
	if err != nil {
		return err
	}
	if l.command, l.shape = plan.Command, target.Build; plan.Script {
		l.shape = target.Script
	}
	l.serve(func(ctx context.Context, t *vmTarget) error {
		err := t.finishForked(ctx, plan.Wants)
		if err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.adopted = append(slices.DeleteFunc(l.adopted, func(old *vmTarget) bool { return old.life.Err() != nil }), t)
		}
		return err
	})
	return nil
}

// withChosenJDK returns an environment in which build tools and scripts find the JDK that spec names, if it names one.
func withChosenJDK(spec launch.Spec, host launch.Host) (map[string]string, error) {
	if spec.JDK == "" && spec.JavaExec == "" {
		return spec.Env, nil
	}
	java, err := jdk.FindJava(host, spec)
	env := map[string]string{"JAVA_HOME": jdk.Home(java), "PATH": host.Getenv("PATH")}
	for name, value := range spec.Env {
		if runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") { // usually spelt Path there
			name = "PATH"
		}
		env[name] = value
	}
	env["PATH"] = filepath.Dir(java) + string(os.PathListSeparator) + env["PATH"]
	return env, err
}

// options returns the texts that the command's JVM takes its options from.
func (l *jvmLaunch) options(host launch.Host) []string {
	return slices.Concat(l.command.Argv, []string{l.command.Env[buildtool.ToolOptions], host.Getenv(buildtool.ToolOptions)})
}

// expectOne stops listening once the command's own JVM is there, so that nothing else can connect.
func (l *jvmLaunch) expectOne(mainClass string, options []string) {
	// With these, code of the user's runs before the launcher has found the main class.
	runsEarly := slices.ContainsFunc(options, func(option string) bool {
		return strings.Contains(option, "-javaagent:") || strings.Contains(option, "-Djava.system.class.loader=")
	})
	l.shape = target.Direct
	l.serve(func(ctx context.Context, t *vmTarget) error {
		_ = l.socket.Close()
		if err := t.finishLaunch(ctx, mainClass, !runsEarly); err != nil {
			return launchFailure{fmt.Errorf("the JVM could not be readied: %w", err)}
		}
		return nil
	})
}

func (l *jvmLaunch) Command() launch.Command { return l.command }

func (l *jvmLaunch) Shape() target.Shape { return l.shape }

// Close also ends the JVMs that no signal has reached: those that a Gradle daemon of the user's started.
func (l *jvmLaunch) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), exitTimeout)
	defer cancel()
	l.mu.Lock()
	left := l.adopted
	l.adopted = nil
	l.mu.Unlock()
	for _, t := range left {
		_, _ = t.vm.Conn.Exit(killedCode).Wait(ctx)
		_ = t.vm.Conn.Close()
	}
	return errors.Join(l.listener.Close(), l.scratch.Remove())
}
