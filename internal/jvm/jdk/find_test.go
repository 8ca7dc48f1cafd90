//go:build unix

package jdk

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/launch"
)

type env = map[string]string

type host struct {
	launch.Host
	dir string
	env env
}

func (h host) Dir() string               { return h.dir }
func (h host) Getenv(name string) string { return h.env[name] }

func TestFind(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string, mode os.FileMode) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, home := range []string{"a", "b", "mac.jdk/Contents/Home", ".jdks/jdk1.8.0_402", ".jdks/zulu-9", ".jdks/corretto-21.0.9", ".sdkman/candidates/java/current"} {
		write(home+"/bin/java", "", 0o755)
	}
	write(".sdkman/candidates/java/current/release", "JAVA_VERSION=\"21.0.10\"\n", 0o644)
	write("plain/bin/java", "", 0o644)
	t.Setenv("JAVA_HOME", filepath.Join(dir, "b")) // not the host's

	both := env{"JAVA_HOME": "a", "PATH": "b/bin"}
	for name, c := range map[string]struct {
		spec          launch.Spec
		env           env
		home, failure string
	}{
		"javaExec wins":     {spec: launch.Spec{JavaExec: "b/bin/java", JDK: "a"}, env: both, home: "b"},
		"bare javaExec":     {spec: launch.Spec{JavaExec: "java"}, env: both, home: "b"},
		"home":              {spec: launch.Spec{JDK: filepath.Join(dir, "b")}, env: both, home: "b"},
		"bundle":            {spec: launch.Spec{JDK: "mac.jdk"}, home: "mac.jdk/Contents/Home"},
		"java as home":      {spec: launch.Spec{JDK: "b/bin/java"}, home: "b"},
		"JAVA_HOME":         {env: both, home: "a"},
		"stale JAVA_HOME":   {env: env{"JAVA_HOME": "gone", "PATH": "plain/bin::b/bin:a/bin"}, home: "b"},
		"newest installed":  {env: env{"HOME": dir}, home: ".sdkman/candidates/java/current"},
		"missing javaExec":  {spec: launch.Spec{JavaExec: "gone/java"}, env: both, failure: "gone/java does not exist"},
		"unknown javaExec":  {spec: launch.Spec{JavaExec: "jaav"}, env: both, failure: `"jaav" is neither on PATH`},
		"not executable":    {spec: launch.Spec{JavaExec: "plain/bin/java"}, env: both, failure: "plain/bin/java is not an executable"},
		"home without java": {spec: launch.Spec{JDK: "plain"}, env: both, failure: "plain has no executable bin/java"},
		"nothing":           {env: env{"JAVA_HOME": "gone"}, failure: "JAVA_HOME (gone) has no bin/java"},
	} {
		h := host{dir: dir, env: c.env}
		// The folders of Windows all come from the environment, so this machine's JDKs stay out.
		folders := installFolders("windows", func(name string) string { return c.env[strings.Replace(name, "USERPROFILE", "HOME", 1)] })
		got, err := find(h, c.spec, folders)
		if c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
			t.Errorf("%s: got %q, %v; want an error with %q", name, got, err, c.failure)
		}
		if want := filepath.Join(dir, c.home, "bin/java"); c.failure == "" && got != want {
			t.Errorf("%s: got %q, %v; want %s", name, got, err, want)
		}
	}
	if got, _ := newestIn([]string{filepath.Join(dir, ".jdks")}); !strings.Contains(got, "corretto-21") {
		t.Errorf("the newest by name is %s", got)
	}
}

func TestRealJDKs(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		java, err := FindJava(host{dir: t.TempDir()}, launch.Spec{JDK: jdk.Home})
		if java != jdk.Tool("java") {
			t.Fatalf("got %q, %v", java, err)
		}
		// The folder's name counts only for a JDK with no release file.
		name := "jdk-99"
		if _, err := os.Stat(filepath.Join(jdk.Home, "release")); err != nil {
			name = "jdk-" + strconv.Itoa(jdk.Release)
		}
		if got := version(java, name); len(got) == 0 || got[0] != jdk.Release {
			t.Errorf("version = %v", got)
		}
	})
}
