package discover

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// SourceLaunchers is the package of the class that `java X.java` really runs, with the file as its first argument.
// The class's name differs among JDKs.
const SourceLaunchers = "jdk.compiler/com.sun.tools.javac.launcher."

// runningVM is what can be learnt of a JVM from outside.
type runningVM struct {
	traces
	pid       int
	mainClass string
	agent     *agentOptions
	program   Program
	options   []string
}

// traces are what the operating system shows of a JVM. Each system has its own readTraces.
type traces struct {
	perf        perfData // zero unless the file is this process's own
	agentLoaded bool     // it certainly has a debug agent
	agentAbsent bool     // it certainly has none
	attachDir   string   // the folder of its Attach API files, as this process reaches it
	ownPID      int      // its pid as it knows it, which differs in a container
}

func inspect(ctx context.Context, pid int) (*runningVM, error) {
	p := &process.Process{Pid: int32(pid)}
	found, err := readTraces(ctx, p)
	if err != nil {
		return nil, err
	}
	// Whatever cannot be read leaves the other sources.
	argv, _ := p.CmdlineSliceWithContext(ctx)
	environment, _ := p.EnvironWithContext(ctx)
	dir, _ := p.CwdWithContext(ctx)
	command := parseCommand(argv, environment, dir)

	vm := &runningVM{traces: found, pid: pid, mainClass: mainClass(found.perf, command)}
	vm.program, vm.options = command.program(environment, dir), command.options
	if !found.agentAbsent {
		vm.agent = findAgent(found.perf, command)
	}
	if vm.agent == nil && found.agentLoaded { // as when its @argfile is gone
		vm.agent = &agentOptions{server: true, mayStartLate: true}
	}
	return vm, nil
}

// mainClass trusts the JVM's own record, in which only the command line can show where a path with spaces ends.
func mainClass(perf perfData, command command) string {
	recorded := perf.command
	if strings.HasPrefix(recorded, SourceLaunchers) {
		_, recorded, _ = strings.Cut(recorded, " ")
	}
	if recorded == "" || command.main != "" && strings.HasPrefix(recorded+" ", command.main+" ") {
		return command.main
	}
	main, _, _ := strings.Cut(recorded, " ")
	return main
}

// findAgent trusts the JVM's own record first, since an @argfile may have changed.
func findAgent(perf perfData, command command) *agentOptions {
	recorded := strings.Fields(perf.options)
	if len(perf.options) >= maxPerfString-1 && len(recorded) > 0 {
		recorded = recorded[:len(recorded)-1] // it may have been cut in the middle
	}
	// The record joins options with spaces, so a part of -DargLine="-ea -agentlib:jdwp=…" looks like one.
	recorded = slices.DeleteFunc(recorded, func(word string) bool {
		return !slices.Contains(command.options, word) &&
			slices.ContainsFunc(command.options, func(option string) bool { return strings.Contains(option, " "+word) })
	})
	for _, option := range slices.Concat(recorded, command.options) {
		if agent, ok := parseAgent(option); ok {
			return &agent
		}
	}
	return nil
}

func notJVM(pid int32) error {
	return fmt.Errorf("process %d is not a JVM; if it is a script or build tool, use the pid of the JVM that it started", pid)
}

func notOurs(pid int32) error {
	return fmt.Errorf("process %d cannot be inspected, as happens when it is another user's; attach by host and port", pid)
}
