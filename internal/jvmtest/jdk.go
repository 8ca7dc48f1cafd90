// Package jvmtest gives tests real JDKs, compiled fixtures and running JVMs.
package jvmtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
)

// JDK is an installed JDK.
type JDK struct {
	Home    string
	Release int // 8, 11, 17…
}

// Tool returns the path of one of the JDK's programs, such as "java".
func (j JDK) Tool(name string) string { return filepath.Join(j.Home, "bin", name) }

// Missing ends a test that lacks a tool: a loud skip on a user's machine, a failure in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	fmt.Fprintf(os.Stderr, "SKIPPED %s: needs %s\n", t.Name(), what)
	t.Skipf("needs %s", what)
}

// Default returns the JDK of JAVA_HOME, else the one on PATH.
func Default(t testing.TB) JDK {
	t.Helper()
	jdk, err := defaultJDK()
	if err != nil {
		Missing(t, "a JDK on PATH or in JAVA_HOME: "+err.Error())
	}
	return jdk
}

// Each runs test on every JDK home listed in TANDEM_TEST_JDKS, or on the default JDK when that is unset.
func Each(t *testing.T, test func(t *testing.T, jdk JDK)) {
	t.Helper()
	EachFrom(t, 0, test)
}

// EachFrom is Each for tests of a feature that came with the given release.
// Only a run that lists its JDKs must have one that is new enough.
func EachFrom(t *testing.T, release int, test func(t *testing.T, jdk JDK)) {
	t.Helper()
	homes := filepath.SplitList(os.Getenv("TANDEM_TEST_JDKS"))
	if len(homes) == 0 {
		jdk := Default(t)
		if jdk.Release < release {
			fmt.Fprintf(os.Stderr, "SKIPPED %s: needs JDK %d or later; `make test-all` runs it\n", t.Name(), release)
			t.Skipf("needs JDK %d or later", release)
		}
		homes = []string{jdk.Home}
	}
	ran := false
	for _, home := range homes {
		jdk, err := inspect(home)
		if err != nil {
			t.Fatalf("TANDEM_TEST_JDKS: %v", err)
		}
		if jdk.Release >= release {
			ran = true
			t.Run(fmt.Sprintf("jdk%d", jdk.Release), func(t *testing.T) { test(t, jdk) })
		}
	}
	if !ran {
		Missing(t, fmt.Sprintf("JDK %d or later in TANDEM_TEST_JDKS", release))
	}
}

var defaultJDK = sync.OnceValues(func() (JDK, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return inspect(home)
	}
	javac, err := exec.LookPath("javac")
	if err != nil {
		return JDK{}, err
	}
	// Asking the tool sees through the links and shims that put it on PATH.
	settings, err := exec.Command(javac, "-J-XshowSettings:properties", "-version").CombinedOutput()
	match := regexp.MustCompile(`java\.home = (.+?)([/\\]jre)?\r?\n`).FindSubmatch(settings)
	if match == nil {
		return JDK{}, fmt.Errorf("%s did not name its home: %w", javac, err)
	}
	return inspect(string(match[1]))
})

func inspect(home string) (JDK, error) {
	jdk := JDK{Home: home}
	text, err := os.ReadFile(filepath.Join(home, "release"))
	if err != nil {
		text, err = exec.Command(jdk.Tool("java"), "-version").CombinedOutput()
	}
	match := regexp.MustCompile(`(?:JAVA_VERSION=|version )"(?:1\.)?(\d+)`).FindSubmatch(text)
	if match == nil {
		return JDK{}, fmt.Errorf("%s is not a JDK home: %w", home, err)
	}
	jdk.Release, err = strconv.Atoi(string(match[1]))
	return jdk, err
}
