package buildtool

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const bootArguments = "spring-boot.run.jvmArguments"

var (
	mavenOptionsWithValue = strings.Fields(`-D --define -f --file -pl --projects -rf --resume-from -P --activate-profiles
		-s --settings -gs --global-settings -t --toolchains -gt --global-toolchains -T --threads -l --log-file -b --builder`)
	// inMavenGoals run the application in Maven's own JVM.
	inMavenGoals = regexp.MustCompile(`^(exec:java|(jetty|jetty-ee\d+|tomcat\d*|camel|hpi):run(-war|-exploded)?)$`)
	unforked     = regexp.MustCompile(`<forkCount>\s*0\s*<|<forkMode>\s*(never|none)\s*<`)
)

// mavenCall is what a Maven command line asks for.
type mavenCall struct {
	goals      []string // as "plugin:goal"; phases are left out
	properties map[string]string
	file       string
	poms       family
}

// parseMavenCall also reads what Maven adds to its command line, and the project's poms.
func parseMavenCall(args []string, dir, fromEnvironment string) mavenCall {
	pom := within(dir, cmp.Or(parseMavenArguments(args).file, "."))
	if !isFile(pom) {
		pom = filepath.Join(pom, pomName)
	}
	var configured []string
	if base := nearest(filepath.Dir(pom), "", ".mvn"); base != "" {
		text, _ := os.ReadFile(filepath.Join(base, ".mvn", "maven.config"))
		configured = strings.Fields(string(text))
	}
	implicit := slices.Concat(configured, strings.Fields(fromEnvironment))
	call := parseMavenArguments(slices.Concat(implicit, args))
	call.poms = readFamily(pom)
	// Versions of Maven split these differently, so they are only searched.
	call.poms.text += strings.Join(implicit, " ")
	return call
}

func parseMavenArguments(args []string) mavenCall {
	call := mavenCall{properties: map[string]string{}}
	for i := 0; i < len(args); i++ {
		option, value := args[i], ""
		switch {
		case slices.Contains(mavenOptionsWithValue, option) && i+1 < len(args):
			i++
			value = args[i]
		case strings.HasPrefix(option, "--"):
			option, value, _ = strings.Cut(option, "=")
		case strings.HasPrefix(option, "-D"):
			option, value = "-D", option[len("-D"):]
		case !strings.HasPrefix(option, "-") && strings.Contains(option, ":"):
			call.goals = append(call.goals, shortGoal(option))
		}
		switch option {
		case "-D", "--define":
			name, text, _ := strings.Cut(value, "=")
			call.properties[name] = text
		case "-f", "--file":
			call.file = value
		}
	}
	return call
}

// shortGoal turns "org.codehaus.mojo:exec-maven-plugin:3.1.0:java@id" into "exec:java".
func shortGoal(goal string) string {
	goal, _, _ = strings.Cut(goal, "@")
	parts := strings.Split(goal, ":")
	plugin := parts[0]
	if len(parts) > 2 && strings.HasSuffix(parts[1], "-plugin") {
		plugin = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(parts[1], "-plugin"), "-maven"), "maven-")
	}
	return plugin + ":" + parts[len(parts)-1]
}

func isBootGoal(goal string) bool {
	return goal == "spring-boot:run" || goal == "spring-boot:test-run"
}

func (c mavenCall) runsInMaven() bool {
	return slices.ContainsFunc(c.goals, inMavenGoals.MatchString) ||
		slices.ContainsFunc(c.goals, isBootGoal) && c.properties["spring-boot.run.fork"] == "false"
}

func (c mavenCall) testsInMaven() bool {
	return c.properties["forkCount"] == "0" || unforked.MatchString(c.poms.text)
}

// options returns the properties that pass the agent on, or nil if some goal has none that is safe to set.
// Surefire and Failsafe add their debug property to argLine, which therefore stays the project's own.
func (c mavenCall) options(agent string) ([]string, error) {
	var options []string
	for _, name := range []string{"maven.surefire.debug", "maven.failsafe.debug"} {
		if _, given := c.properties[name]; given {
			return nil, errors.New("-D" + name + " adds a debug agent, and a JVM takes only one; leave it out")
		}
		options = append(options, "-D"+name+"="+agent)
	}
	if c.runsInMaven() || c.testsInMaven() {
		return nil, nil
	}
	for _, goal := range c.goals {
		switch {
		case strings.HasPrefix(goal, "surefire:") || strings.HasPrefix(goal, "failsafe:"):
		// A pom's jvmArguments element would win over our property, and its property would lose.
		case isBootGoal(goal) && c.poms.complete && !strings.Contains(c.poms.text, "jvmArguments"):
			options = append(options, "-D"+bootArguments+"="+strings.TrimSpace(c.properties[bootArguments]+" "+agent))
		default:
			return nil, nil
		}
	}
	return options, nil
}

// mavenClassPath compiles a module with those that it needs. Only in the run that compiled them does Maven resolve
// these to their class folders, and not to whatever was last installed.
func mavenClassPath(ctx context.Context, project Project, tool Tool, sourceSet string) ([]string, error) {
	answer, err := tool.Scratch.Path("maven-classpath")
	if err != nil {
		return nil, err
	}
	module := readPOM(filepath.Join(project.dir, pomName))
	phase, scope, paths := "compile", "runtime", []string{module.output(module.Build.OutputDirectory, "classes")}
	if sourceSet == TestSources {
		phase, scope = "test-compile", "test"
		paths = slices.Insert(paths, 0, module.output(module.Build.TestOutputDirectory, "test-classes"))
	}
	root := reactorRoot(project.dir)
	argv := []string{
		wrapperOr(root, "mvnw", ".cmd", "mvn"), "--batch-mode", "--quiet", phase, "dependency:build-classpath",
		"-DincludeScope=" + scope, "-Dmdep.outputFile=" + answer, "-Dmdep.regenerateFile=true", "-DoutputEncoding=UTF-8",
	}
	if relative, err := filepath.Rel(root, project.dir); err == nil && relative != "." {
		// Each module writes the answer in turn, and this one is the last.
		argv = append(argv, "--projects", relative, "--also-make")
	}
	if err := tool.run(ctx, root, argv); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(answer)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return append(paths, filepath.SplitList(strings.TrimSpace(string(text)))...), nil
}
