// Package buildtool knows Maven and Gradle: how to get a debug agent into the JVMs that a command starts, which JVMs
// are the tools' own, and how to ask for a project's class path.
package buildtool

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
)

// ToolOptions is the variable whose options every JVM takes.
const ToolOptions = "JAVA_TOOL_OPTIONS"

// ErrSecondAgent refuses a launch that has a debug agent of its own.
var ErrSecondAgent = errors.New("the JVM's arguments already have a debug agent, and a JVM takes only one; leave that argument out")

var (
	// ownJVMs matches the command (main class or jar, then arguments) of a JVM that builds the program.
	ownJVMs = regexp.MustCompile(`^(` + strings.Join([]string{
		`(worker\.)?org\.gradle\.(launcher|wrapper|process)\.`, `(.*[/\\])?gradle-(wrapper|launcher|(gradle-)?cli-main)[^/\\]*\.jar`,
		`org\.mvndaemon\.`, `org\.apache\.tools\.ant\.`, `org\.jetbrains\.kotlin\.(daemon|preloading|cli)\.`,
		`(jdk\.[a-z.]+|java\.base)/`, `com\.sun\.tools\.`, `sun\.(security\.)?tools\.`,
	}, "|") + `)`)
	// hostJVMs are those among them that run the user's code.
	hostJVMs = regexp.MustCompile(`^(jdk\.compiler/com\.sun\.tools\.javac\.launcher\.|worker\.org\.gradle\..*Gradle Test Executor)`)
	mavenJVM = regexp.MustCompile(`^(org\.codehaus\.plexus\.classworlds\.launcher\.Launcher|org\.apache\.maven\.wrapper\.MavenWrapperMain)\b`)
)

// Plan is a command whose JVMs connect to the debugger.
type Plan struct {
	Command launch.Command
	// Script is true for a command that is no build tool, and so may leave JVMs to start in the background.
	Script bool

	testsInMaven bool
}

// Instrument gives agent, a JVM option, to the JVMs that command starts. Where a build tool can pass it on, the
// tool's own JVMs get none. Otherwise it goes into the environment, and Wants sorts the JVMs that connect.
func Instrument(command launch.Command, agent string, host launch.Host, scratch *launch.Scratch) (Plan, error) {
	getenv := func(name string) string {
		if value, given := command.Env[name]; given {
			return value
		}
		return host.Getenv(name)
	}
	if HasAgent(command.Argv...) || HasAgent(getenv(ToolOptions)) {
		return Plan{}, ErrSecondAgent
	}
	if err := checkScript(command.Dir, command.Argv[0]); err != nil {
		return Plan{}, err
	}
	plan := Plan{Command: command}
	var options []string
	var err error
	switch name := ProgramName(command.Argv[0]); name {
	case "gradle", "gradlew":
		options, err = gradleOptions(command.Argv[1:], agent, scratch)
	case "mvn", "mvnw", "mvnd":
		call := parseMavenCall(command.Argv[1:], command.Dir, getenv("MAVEN_ARGS"))
		plan.testsInMaven = call.testsInMaven()
		if options, err = call.options(agent); options == nil && err == nil && name == "mvnd" {
			err = errors.New("these goals would leave mvnd's daemon with a debug agent; run them with mvn")
		}
	default:
		plan.Script = true
	}
	if err != nil {
		return Plan{}, err
	}
	if options != nil {
		plan.Command.Argv = withOptions(command.Argv, options)
		return plan, nil
	}
	plan.Command.Env = map[string]string{}
	maps.Copy(plan.Command.Env, command.Env)
	plan.Command.Env[ToolOptions] = strings.TrimSpace(getenv(ToolOptions) + " " + agent)
	return plan, nil
}

// withOptions puts options last, where they win over earlier ones, but before a "--", after which Gradle takes none.
func withOptions(argv, options []string) []string {
	at := slices.Index(argv, "--")
	if at < 0 {
		at = len(argv)
	}
	return slices.Concat(argv[:at], options, argv[at:])
}

// Wants reports whether a JVM runs the user's code. javaCommand is its main class or jar, and then its arguments.
func (p Plan) Wants(javaCommand string) bool {
	if mavenJVM.MatchString(javaCommand) {
		call := parseMavenArguments(strings.Fields(javaCommand)[1:])
		return p.testsInMaven || call.testsInMaven() || call.runsInMaven()
	}
	return !ownJVMs.MatchString(javaCommand) || hostJVMs.MatchString(javaCommand)
}

// HasAgent reports whether any of the texts gives a JVM a debug agent.
func HasAgent(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, "-agentlib:jdwp") || strings.Contains(text, "-Xrunjdwp")
	})
}

// ProgramName returns a program's name without its folder and the endings that Windows adds.
func ProgramName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	if ending := filepath.Ext(name); ending == ".exe" || ending == ".cmd" || ending == ".bat" {
		return strings.TrimSuffix(name, ending)
	}
	return name
}
