package buildtool

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
)

// The scripts take their values as properties, so that Gradle compiles each once and not at every launch.
var (
	//go:embed agent.gradle
	agentScript []byte
	//go:embed classpath.gradle
	classPathScript []byte
)

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	gradleBuilds   = []string{"build.gradle", "build.gradle.kts"}
)

// gradleOptions last for one build, so a daemon keeps nothing of them.
func gradleOptions(args []string, agent string, scratch *launch.Scratch) ([]string, error) {
	if slices.Contains(args, "--debug-jvm") {
		return nil, errors.New("--debug-jvm adds a debug agent, and a JVM takes only one; leave it out")
	}
	script, err := scratch.Write("tandem-agent.gradle", agentScript)
	return []string{"--init-script", script, "-Ptandem.agent=" + agent}, err
}

func gradleClassPath(ctx context.Context, project Project, tool Tool, sourceSet string) ([]string, error) {
	script, err := tool.Scratch.Write("tandem-classpath.gradle", classPathScript)
	if err != nil {
		return nil, err
	}
	answer, err := tool.Scratch.Path("gradle-classpath")
	if err != nil {
		return nil, err
	}
	root := cmp.Or(nearest(project.dir, "", gradleSettings...), project.dir)
	err = tool.run(ctx, root, []string{
		wrapperOr(root, "gradlew", ".bat", "gradle"), "--quiet", "--console=plain", "--init-script", script, "tandemClassPath",
		"-Ptandem.place=" + project.place, "-Ptandem.sourceSet=" + sourceSet, "-Ptandem.answer=" + answer,
	})
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(answer)
	return strings.Split(string(text), "\n"), err
}
