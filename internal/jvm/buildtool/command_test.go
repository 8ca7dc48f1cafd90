package buildtool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/launch"
)

const (
	agent      = "-AGENT"
	testAgents = "|-Dmaven.surefire.debug=-AGENT|-Dmaven.failsafe.debug=-AGENT"
	maven      = "org.codehaus.plexus.classworlds.launcher.Launcher"
	bootParent = "<project><parent><artifactId>spring-boot-starter-parent</artifactId></parent></project>"
)

type host struct{ launch.Host }

func (host) Getenv(name string) string { return map[string]string{ToolOptions: "-Xss2m"}[name] }

// instrument takes the arguments between bars, and the project's files by name.
func instrument(t *testing.T, line string, files map[string]string) (Plan, error) {
	dir, scratch := t.TempDir(), launch.NewScratch(host{})
	t.Cleanup(func() { _ = scratch.Remove() })
	for name, text := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Instrument(launch.Command{Argv: strings.Split(line, "|"), Dir: dir}, agent, host{}, scratch)
}

func TestHowTheAgentIsPassed(t *testing.T) {
	for name, c := range map[string]struct {
		line        string
		files       map[string]string
		added       string // empty when it goes into the environment
		debugsMaven bool
	}{
		"tests":       {line: "./mvnw|-pl|:app|-D|test=a:b|clean|verify", added: testAgents},
		"a test goal": {line: "mvnd|org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test@unit", added: testAgents},
		"Spring Boot": {
			line: "mvn|spring-boot:run", files: map[string]string{"pom.xml": bootParent},
			added: testAgents + "|-Dspring-boot.run.jvmArguments=-AGENT",
		},
		"Spring Boot with arguments": {
			line:  "mvn.cmd|spring-boot:run|-Dspring-boot.run.jvmArguments=-Xmx1g -Da=b",
			added: testAgents + "|-Dspring-boot.run.jvmArguments=-Xmx1g -Da=b -AGENT",
		},
		"Spring Boot with arguments in a parent": {line: "mvn|-f|app|spring-boot:run", files: map[string]string{
			"app/pom.xml": "<project><parent><artifactId>top</artifactId></parent></project>",
			"pom.xml":     "<project><artifactId>top</artifactId><jvmArguments>-Xmx1g</jvmArguments></project>",
		}},
		"Spring Boot with arguments in maven.config": {
			line: "mvn|spring-boot:run", files: map[string]string{".mvn/maven.config": "-Dspring-boot.run.jvmArguments=-Xmx1g -ea"},
		},
		"Spring Boot with a parent that cannot be read": {
			line: "mvn|spring-boot:run", files: map[string]string{"pom.xml": "<project><parent><artifactId>company</artifactId></parent></project>"},
		},
		"a module whose tests do not fork": {line: "mvn|test", debugsMaven: true, files: map[string]string{
			"pom.xml": "<project><modules><module>app</module></modules></project>", "app/pom.xml": "<project><forkCount>0</forkCount></project>",
		}},
		"another plugin": {line: "mvn|quarkus:dev"},
		"a script":       {line: "bin/catalina.sh|run"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := instrument(t, c.line, c.files)
			if err != nil {
				t.Fatal(err)
			}
			want := launch.Command{Argv: strings.Split(c.line+c.added, "|"), Dir: plan.Command.Dir}
			if c.added == "" {
				want.Env = map[string]string{ToolOptions: "-Xss2m -AGENT"}
			}
			if diff := cmp.Diff(want, plan.Command); diff != "" {
				t.Error(diff)
			}
			if plan.Wants(maven+" test") != c.debugsMaven {
				t.Errorf("Maven's own JVM is debugged: want %v", c.debugsMaven)
			}
		})
	}
}

func TestCommandsThatAreRefused(t *testing.T) {
	for line, words := range map[string]string{
		"mvn|test|-Dmaven.surefire.debug":            "takes only one",
		"mvn|test|-DargLine=-agentlib:jdwp=server=y": "takes only one",
		"./gradlew|test|--debug-jvm":                 "takes only one",
		"mvnd|exec:java":                             "run them with mvn",
	} {
		if _, err := instrument(t, line, nil); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", line, err, words)
		}
	}
}

func TestWhichJVMsAreWanted(t *testing.T) {
	const worker = "worker.org.gradle.process.internal.worker.GradleWorkerMain "
	for command, want := range map[string]bool{
		"shop.Main org.gradle.launcher.Main":                                      true,
		"org.apache.catalina.startup.Bootstrap start":                             true,
		"/shop/target/surefire/surefirebooter1.jar /shop/target":                  true,
		"jdk.compiler/com.sun.tools.javac.launcher.Main Sum.java":                 true,
		worker + "'Gradle Test Executor 2'":                                       true,
		maven + " org.codehaus.mojo:exec-maven-plugin:3.1.0:java":                 true,
		maven + " spring-boot:run -Dspring-boot.run.fork=false":                   true,
		"org.apache.maven.wrapper.MavenWrapperMain jetty:run":                     true,
		maven + " spring-boot:run":                                                false,
		worker + "'Gradle Worker Daemon 1'":                                       false,
		"org.gradle.launcher.daemon.bootstrap.GradleDaemon 9.3.1":                 false,
		"/my shop/gradle/wrapper/gradle-wrapper.jar test":                         false,
		"/gradle/lib/gradle-gradle-cli-main-9.3.1.jar run":                        false,
		"org.jetbrains.kotlin.daemon.KotlinCompileDaemon --daemon-runFilesPath x": false,
		"jdk.compiler/com.sun.tools.javac.Main -d out":                            false,
	} {
		if (Plan{}).Wants(command) != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}
