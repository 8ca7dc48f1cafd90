package jvm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/jvm/classpath"
	"github.com/tandem-debug/tandem/internal/jvm/jdk"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

// jvmLaunch listens, and has the JVM connect to it. So there is no port to race for and no output to parse,
// and the JVM has no open debug port afterwards.
type jvmLaunch struct {
	listener  *net.TCPListener
	command   launch.Command
	mainClass string
	// runsEarly is true when code of the user's runs before the launcher has found the main class.
	runsEarly bool
	log       logrus.FieldLogger
}

// Prepare is part of target.Backend.
func (b *Backend) Prepare(_ context.Context, spec launch.Spec, host launch.Host) (target.Launch, error) {
	program, mainClass, err := programArguments(spec)
	if err != nil {
		return nil, err
	}
	java, err := jdk.FindJava(host, spec)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on loopback for the JVM: %w", err)
	}
	agent := "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=" + listener.Addr().String()
	return &jvmLaunch{
		listener: listener, mainClass: mainClass, log: b.log,
		command: launch.Command{Argv: slices.Concat([]string{java, agent}, spec.VMArgs, program, spec.Args), Dir: spec.Dir, Env: spec.Env},
		runsEarly: slices.ContainsFunc(spec.VMArgs, func(arg string) bool {
			return strings.HasPrefix(arg, "-javaagent:") || strings.HasPrefix(arg, "-Djava.system.class.loader=")
		}),
	}, nil
}

func programArguments(spec launch.Spec) (arguments []string, mainClass string, err error) {
	if slices.ContainsFunc(spec.VMArgs, func(arg string) bool {
		return strings.HasPrefix(arg, "-agentlib:jdwp") || strings.HasPrefix(arg, "-Xrunjdwp")
	}) {
		return nil, "", errors.New("the JVM's arguments already have a debug agent, and a JVM takes only one; leave that argument out")
	}
	join := func(paths []string) string { return strings.Join(paths, string(os.PathListSeparator)) }
	if len(spec.ModulePaths) > 0 {
		arguments = []string{"--module-path", join(spec.ModulePaths)}
	}
	classPaths := spec.ClassPaths
	switch {
	case spec.MainClass == "" && spec.Jar == "":
		return nil, "", errors.New("nothing to run: give a jar, a mainClass with its class path, or a JVM to attach to")
	case spec.MainClass == "":
		jar := spec.Jar
		if !filepath.IsAbs(jar) {
			jar = filepath.Join(spec.Dir, jar)
		}
		mainClass, _ = classpath.MainClass(jar) // the JVM says best what is wrong with a jar
		return append(arguments, "-jar", spec.Jar), mainClass, nil
	case strings.HasPrefix(spec.MainClass, "-") || strings.HasPrefix(spec.MainClass, "@"):
		return nil, "", fmt.Errorf("mainClass %q is not a class's name; options go in the JVM's arguments", spec.MainClass)
	case spec.Jar != "":
		classPaths = append([]string{spec.Jar}, classPaths...)
	}
	if len(classPaths) > 0 {
		arguments = append(arguments, "-cp", join(classPaths))
	}
	_, class, inModule := strings.Cut(spec.MainClass, "/")
	switch {
	case inModule && len(spec.ModulePaths) > 0:
		return append(arguments, "-m", spec.MainClass), class, nil
	case len(spec.ModulePaths) > 0:
		arguments = append(arguments, "--add-modules", "ALL-MODULE-PATH")
	}
	return append(arguments, spec.MainClass), spec.MainClass, nil
}

func (l *jvmLaunch) Command() launch.Command { return l.command }

func (l *jvmLaunch) Close() error { return l.listener.Close() }

// Accept gives one target. The listener is then closed, so that nothing else can connect.
func (l *jvmLaunch) Accept(ctx context.Context) (target.Target, error) {
	defer l.Close()
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	socket, err := l.listener.Accept()
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	t, err := connect(ctx, socket, l.log)
	if err != nil {
		return nil, err
	}
	// On a failure the connection stays, and holds the program until the caller has ended its process.
	if err := t.finishLaunch(ctx, l.mainClass, !l.runsEarly); err != nil {
		return nil, err
	}
	return t, nil
}
