package launching

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/sessiontest"
)

// temporaryFile returns the argument of a launched JVM that names one of Tandem's files.
func temporaryFile(t *testing.T, d *sessiontest.Driver) string {
	t.Helper()
	return temporaryFileOf(t, d.Status(d.Context()).PID)
}

func temporaryFileOf(t *testing.T, pid int) string {
	t.Helper()
	line := commandLine(t, pid)
	at := slices.IndexFunc(line, func(arg string) bool { return strings.Contains(arg, "tandem-launch") })
	if at < 0 {
		t.Fatalf("no temporary file in %.300q", line)
	}
	path := filepath.SplitList(strings.TrimPrefix(line[at], "@"))[0]
	equal(t, path+" exists", exists(path), true)
	return path
}

func TestALongClassPathInAChineseFolder(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jobs(t, jdk)
		dir := filepath.Join(t.TempDir(), "我的 项目 #1 100%")
		check(t, os.CopyFS(filepath.Join(dir, "classes"), os.DirFS(fixture.Classes)))
		spec := sessiontest.Spec(fixture, "jobs.Job", "名字")
		spec.Dir, spec.ClassPaths, spec.Env = dir, nil, map[string]string{"LANG": "", "LC_ALL": "", "LC_CTYPE": ""}
		for size := 0; size < 200<<10; size += len(spec.ClassPaths[0]) {
			spec.ClassPaths = append(spec.ClassPaths, filepath.Join(dir, strings.Repeat("library", 20), fmt.Sprint(size, ".jar")))
		}
		spec.ClassPaths = append(spec.ClassPaths, "classes")
		for _, spec.Shorten = range []string{"", "jarmanifest"} {
			d := agentIn(t, fixture).Start(spec)
			file := temporaryFile(t, d)
			equal(t, "it is a jar", filepath.Ext(file) == ".jar", jdk.Release == 8 || spec.Shorten != "")
			named := d.Capture(d.At("NAMED"), "name")
			equal(t, "the class, found before it runs", named.Binding.Class, "jobs.Job")
			equal(t, "the exit code", d.RunToExit(), 0)
			equal(t, "the hit", d.Captured(named), `"名字"`)
			equal(t, "the output", d.Printed(), "job 名字 null\n")
			equal(t, "the temporary folder is left", exists(filepath.Dir(file)), false)
		}
	})
}

func TestOutputIsDecoded(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jobs(t, jdk)
		spec := sessiontest.Spec(fixture, "jobs.Job", "one", "greet")
		spec.Env = map[string]string{"LC_ALL": "C"}
		for _, spec.Encoding = range []string{"GBK", ""} {
			d := agentIn(t, fixture).Start(spec)
			d.RunToExit()
			page, err := d.Output(d.Context(), 0, 1<<20, 0)
			check(t, err)
			var text strings.Builder
			for _, chunk := range page.Chunks {
				text.WriteString(chunk.Text)
			}
			equal(t, "the greetings in "+spec.Encoding, strings.Count(text.String(), "你好"), 20000)
			contains(t, text.String()[text.Len()-30:], " in "+spec.Encoding)
		}
		spec.Encoding = "Klingon"
		contains(t, refusal(t, fixture, spec), `the encoding "Klingon" is not known`)
	})
}

func TestASingleSourceFile(t *testing.T) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := copied(t, "single")
		d := agentIn(t, fixture).Start(launch.Spec{Program: "Sum.java", Args: []string{"40"}, Dir: fixture.Sources, JDK: jdk.Home})
		classes := temporaryFile(t, d)
		total := d.Capture(d.At("TOTAL"), "total")
		equal(t, "the exit code", d.RunToExit(), 0)
		equal(t, "the hit", d.Captured(total), "42")
		equal(t, "the classes are left", exists(classes), false)
		files, _ := os.ReadDir(fixture.Sources)
		equal(t, "the files beside the source", len(files), 1)
	})
}

func TestASourceFileThatCannotRun(t *testing.T) {
	t.Parallel()
	fixture := jvmtest.Fixture{Sources: t.TempDir()}
	write(t, filepath.Join(fixture.Sources, "Broken.java"), "class Broken { int i = missing; }")
	write(t, filepath.Join(fixture.Sources, "Idle.java"), "class Idle {}")
	for program, words := range map[string]string{
		"Broken.java": "cannot find symbol", "Idle.java": "has a main method", "Absent.java": "Absent.java", "tool.rb": "must be a .java file",
	} {
		contains(t, refusal(t, fixture, launch.Spec{Program: program, Dir: fixture.Sources, JDK: jvmtest.Default(t).Home}), words)
	}
}

func TestAPlainFolderIsCompiled(t *testing.T) {
	t.Parallel()
	fixture, jdk := copied(t, "jobs"), jvmtest.Default(t)
	file, _ := fixture.Mark(t, "NAMED")
	run := func(mainClass string, orders ...string) string {
		d := agentIn(t, fixture).Start(launch.Spec{MainClass: mainClass, Args: orders, Dir: fixture.Sources, JDK: jdk.Home})
		named := d.Capture(d.At("NAMED"), "name")
		equal(t, "the exit code", d.RunToExit(), 0)
		equal(t, "the hit", d.Captured(named), `"one"`)
		return d.Printed()
	}
	contains(t, run("jobs.Job", "one", "load"), "loaded ByName")
	write(t, filepath.Join(fixture.Sources, "jobs", "Draft.java"), "package jobs; class Draft {")
	run(file, "one")

	contains(t, refusal(t, fixture, launch.Spec{MainClass: "jobs.Jbo", Dir: fixture.Sources}), "jobs.Jbo has no source file in "+fixture.Sources)
	write(t, filepath.Join(fixture.Sources, "old", "jobs", "Job.java"), "package jobs; class Job {}")
	contains(t, refusal(t, fixture, launch.Spec{MainClass: "jobs.Job", Dir: fixture.Sources}), "2 files hold jobs.Job")
}

func TestLibrariesAreFoundAndCanBeLeftOut(t *testing.T) {
	t.Parallel()
	jdk := jvmtest.Default(t)
	fixture := jvmtest.Fixture{Sources: t.TempDir()}
	for _, name := range []string{"kept.jar", "old/dropped.jar"} {
		jar := filepath.Join(fixture.Sources, "lib", name)
		check(t, os.MkdirAll(filepath.Dir(jar), 0o755))
		check(t, exec.Command(jdk.Tool("jar"), "cf", jar, "-C", jobs(t, jdk).Classes, ".").Run())
	}
	d := agentIn(t, fixture).Start(launch.Spec{
		MainClass: "jobs.Job", ClassPaths: []string{"first", "$Auto", "!lib/old", "last"}, Dir: fixture.Sources, JDK: jdk.Home,
	})
	line := commandLine(t, d.Status(d.Context()).PID)
	want := []string{"first", filepath.Join(fixture.Sources, "lib", "kept.jar"), "last"}
	equal(t, "the class path", line[len(line)-2], strings.Join(want, string(os.PathListSeparator)))
}

func TestAModuleRunsFromTheModulePath(t *testing.T) {
	t.Parallel()
	jvmtest.EachFrom(t, 9, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := copied(t, "jobs")
		write(t, filepath.Join(fixture.Sources, "module-info.java"), "module work {}")
		d := agentIn(t, fixture).Start(launch.Spec{
			MainClass: "work/jobs.Job", ModulePaths: []string{"$Auto"}, Args: []string{"one"}, Dir: fixture.Sources, JDK: jdk.Home,
		})
		contains(t, strings.Join(commandLine(t, d.Status(d.Context()).PID), " "), "--module-path", "-m work/jobs.Job")
		equal(t, "the exit code", d.RunToExit(), 0)
	})
}
