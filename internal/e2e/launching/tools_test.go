//go:build all && unix

package launching

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/sessiontest"
)

// buildPatience bounds a build tool's run.
const buildPatience = 4 * time.Minute

func tool(t *testing.T, variable, what string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		jvmtest.Missing(t, what+" in "+variable)
	}
	return path
}

// project is a copy of the shop, which both tools can build.
type project struct {
	jvmtest.Fixture
	env map[string]string
}

func newProject(t *testing.T, toolPath string, without ...string) project {
	p := project{copied(t, "shop"), map[string]string{
		"PATH": filepath.Dir(toolPath) + ":" + os.Getenv("PATH"), "JAVA_HOME": jvmtest.Default(t).Home,
		"MAVEN_OPTS": strings.Join(jvmtest.QuickStart(), " "),
	}}
	for _, name := range without {
		check(t, os.Remove(filepath.Join(p.Sources, name)))
	}
	return p
}

func (p project) start(t *testing.T, spec launch.Spec) *sessiontest.Driver {
	t.Helper()
	d := agentIn(t, p.Fixture)
	_, err := d.Client.Configure(func(s *session.Settings) { s.StopWait = buildPatience })
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), buildPatience)
	defer cancel()
	spec.Dir, spec.Env = p.Sources, p.env
	d.Member, err = d.Client.Start(ctx, spec, session.StartOptions{})
	check(t, err)
	return d
}

func goOn(t *testing.T, d *sessiontest.Driver, want session.OutcomeKind) {
	t.Helper()
	outcome, err := d.Resume(t.Context(), "", true)
	if err != nil || outcome.Kind != want || want == session.Exited && *outcome.ExitCode != 0 {
		t.Fatalf("got %+v (%v):\n%s", outcome, err, d.Printed())
	}
}

// prices runs spec to its end and returns what was captured in Prices. atStop looks at the first of these.
func (p project) prices(t *testing.T, spec launch.Spec, atStop func(session.Status)) string {
	t.Helper()
	d := p.start(t, spec)
	price := d.Set(session.BreakpointSpec{Place: d.At("PRICE"), Captures: []string{"quantity", "own"}, Stop: session.StopOnce})
	goOn(t, d, session.Reached)
	status := d.Status(d.Context())
	equal(t, "the targets", len(status.Targets), 1)
	if atStop != nil {
		atStop(status)
	}
	goOn(t, d, session.Exited)
	return d.Captured(price)
}

func command(line string) launch.Spec { return launch.Spec{Command: strings.Fields(line)} }

func expectNoAgent(t *testing.T, pid int) {
	t.Helper()
	env, err := (&process.Process{Pid: int32(pid)}).Environ()
	check(t, err)
	for _, text := range append(env, commandLine(t, pid)...) {
		if strings.HasPrefix(text, "-agentlib") || strings.HasPrefix(text, "JAVA_TOOL_OPTIONS=") && strings.Contains(text, "jdwp") {
			t.Errorf("process %d has %s", pid, text)
		}
	}
}

func mavenRepository(t *testing.T) string {
	return tool(t, "TANDEM_TEST_MAVEN_REPO", "a copy of Debian's Maven repository")
}

func TestMaven(t *testing.T) {
	p := newProject(t, tool(t, "TANDEM_TEST_MAVEN", "the mvn program"), "build.gradle", "settings.gradle")
	write(t, filepath.Join(p.Sources, ".mvn", "maven.config"), "--offline\n-Dmaven.repo.local="+mavenRepository(t)+"\n")

	write(t, filepath.Join(p.Sources, "mvnw"), "#!/bin/sh\ntouch wrapped\nexec mvn \"$@\"\n")
	check(t, os.Chmod(filepath.Join(p.Sources, "mvnw"), 0o755))

	t.Run("a class path is built across modules", func(t *testing.T) {
		spec := launch.Spec{MainClass: "shop.app.Main", Project: "shop-app"}
		equal(t, "the hits", p.prices(t, spec, func(status session.Status) {
			equal(t, "it has the tests' libraries", strings.Contains(fmt.Sprint(commandLine(t, status.PID)), "junit"), false)
		}), "3,null")
		equal(t, "the wrapper ran", exists(filepath.Join(p.Sources, "wrapped")), true)
	})
	t.Run("$Test serves a library's main class", func(t *testing.T) {
		spec := launch.Spec{MainClass: "org.junit.runner.JUnitCore", Args: []string{"shop.app.ManyTest"}, Project: "shop-app", ClassPaths: []string{"$Test"}}
		equal(t, "the hits", p.prices(t, spec, nil), "7,null")
	})
	t.Run("each fork of the tests keeps its argLine", func(t *testing.T) {
		equal(t, "the hits", p.prices(t, command("./mvnw test"), func(status session.Status) { expectNoAgent(t, status.PID) }), `1,"pom" 7,"pom"`)
	})
	t.Run("tests in Maven's own JVM", func(t *testing.T) {
		equal(t, "the hits", p.prices(t, command("mvn test -Dtest=ManyTest -DfailIfNoTests=false -DforkCount=0"), nil), "7,null")
	})
	t.Run("exec:java runs in Maven's own JVM", func(t *testing.T) {
		equal(t, "the hits", p.prices(t, command("mvn compile exec:java"), nil), "3,null")
	})
	t.Run("another plugin's fork is a target and Maven is not", func(t *testing.T) {
		spec := launch.Spec{Command: []string{"mvn", "compile", "exec:exec", "-Dexec.args=-Down=exec -cp %classpath shop.app.Main"}}
		equal(t, "the hits", p.prices(t, spec, func(status session.Status) { equal(t, "the target", status.Targets[0].Name, "shop.app.Main") }), `3,"exec"`)
	})
	t.Run("a build that fails gives its own words", func(t *testing.T) {
		write(t, filepath.Join(p.Sources, "core/src/main/java/shop/core/Draft.java"), "package shop.core; class Draft { Missing m; }")
		contains(t, refusal(t, p.Fixture, launch.Spec{MainClass: "shop.app.Main", Dir: p.Sources, Env: p.env}), "mvnw exited with code 1", "Draft.java")
	})
}

func TestGradle(t *testing.T) {
	gradle := tool(t, "TANDEM_TEST_GRADLE", "the gradle program")
	p := newProject(t, gradle, "pom.xml", "core/pom.xml", "app/pom.xml")
	var junit []string
	for _, pattern := range []string{"junit/junit/4.13.2/*.jar", "org/hamcrest/hamcrest/debian/*.jar"} {
		jars, _ := filepath.Glob(filepath.Join(mavenRepository(t), pattern))
		junit = append(junit, jars...)
	}
	// The folder in the daemon's arguments tells this test's daemons from all others.
	mark := "-XX:ErrorFile=" + filepath.Join(p.Sources, "crash")
	write(t, filepath.Join(p.Sources, "gradle.properties"), fmt.Sprintf("junit=%s\norg.gradle.jvmargs=%s %s\n",
		strings.Join(junit, ":"), strings.Join(jvmtest.QuickStart(), " "), mark))
	p.env["GRADLE_USER_HOME"] = t.TempDir()
	daemons := func() []int { return processesWith("GradleDaemon", mark) }

	t.Run("a daemon that a launch started ends with it", func(t *testing.T) {
		equal(t, "the hits", p.prices(t, command("gradle --offline run"), func(session.Status) {
			equal(t, "the daemons", len(daemons()), 1)
		}), `3,"application"`)
		equal(t, "the daemons", len(daemons()), 0)
	})

	asUser := func(args ...string) {
		cmd := exec.Command(gradle, args...)
		cmd.Dir, cmd.Env = p.Sources, os.Environ()
		for name, value := range p.env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("gradle %v: %v\n%s", args, err, out)
		}
	}
	t.Cleanup(func() {
		asUser("--stop")
		eventually(t, "the daemon stops", func() bool { return len(daemons()) == 0 })
	})
	asUser("--offline", "test")
	own := fmt.Sprint(daemons())

	t.Run("tests that are up to date run again, with their own arguments", func(t *testing.T) {
		spec := command("gradle --offline --configuration-cache --build-cache test --tests *ManyTest")
		equal(t, "the hits", p.prices(t, spec, func(session.Status) { expectNoAgent(t, daemons()[0]) }), `7,"gradle"`)
	})
	t.Run("a class path is built across projects", func(t *testing.T) {
		spec := launch.Spec{MainClass: "shop.app.Main", Project: "shop-app", ClassPaths: []string{"$Auto"}}
		equal(t, "the hits", p.prices(t, spec, nil), "3,null")
	})
	t.Run("Stop ends a frozen JVM that the user's daemon started", func(t *testing.T) {
		d := p.start(t, command("gradle --offline run"))
		d.Set(session.BreakpointSpec{Place: d.At("PRICE"), Stop: session.StopOnce, SuspendAll: true})
		goOn(t, d, session.Reached)
		application := func() int { return len(processesWith("shop.app.Main", p.Sources)) }
		equal(t, "the applications", application(), 1)
		d.EndProgram()
		eventually(t, "the application ends", func() bool { return application() == 0 })
	})
	t.Run("a script that calls Gradle", func(t *testing.T) {
		spec := launch.Spec{Command: []string{"sh", "-c", "gradle --offline test --tests '*FewTest'; exit"}}
		equal(t, "the hits", p.prices(t, spec, nil), `1,"gradle"`)
	})
	equal(t, "the user's daemon", fmt.Sprint(daemons()), own)
	asUser("--offline", "run") // it would abort on an agent with nobody to connect to
}

func TestTomcat(t *testing.T) {
	home := tool(t, "TANDEM_TEST_TOMCAT", "Tomcat 10's home")
	jdk, base := jvmtest.Default(t), copied(t, "tomcat")
	servlet := jvmtest.Compile(t, jdk, "launching/tomcat", "-g", "-cp", filepath.Join(home, "lib", "servlet-api.jar"))
	check(t, os.CopyFS(filepath.Join(base.Sources, "webapps/ROOT/WEB-INF/classes"), os.DirFS(servlet.Classes)))
	port := jvmtest.FreePort(t)
	write(t, filepath.Join(base.Sources, "bin", "setenv.sh"), fmt.Sprintf(`CATALINA_OPTS="-Down=setenv -Dport=%d"`, port))
	check(t, os.Mkdir(filepath.Join(base.Sources, "logs"), 0o755))

	for _, how := range []string{"run", "start"} {
		d := agentIn(t, base).Start(launch.Spec{
			Command: []string{filepath.Join(home, "bin", "catalina.sh"), how}, JDK: jdk.Home,
			Env: map[string]string{"CATALINA_BASE": base.Sources},
		})
		greet := d.Capture(d.At("GREET"), "name")
		d.RunTo("UP")
		equal(t, "own", d.Value("own"), `"setenv"`)
		_, err := d.Continue(session.At{})
		check(t, err)

		client := http.Client{Timeout: jvmtest.Patience}
		response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/?name=%s", port, how))
		check(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		equal(t, "the answer", string(body), "hello "+how)
		equal(t, "the hit", d.Captured(greet), `"`+how+`"`)

		d.EndProgram()
		log, _ := os.ReadFile(filepath.Join(base.Sources, "logs", "catalina.out"))
		contains(t, d.Printed()+string(log), "greeter is down")
	}
}
