package jvmtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// KotlinHome returns the Kotlin compiler's folder, which holds bin/kotlinc and lib/kotlin-stdlib.jar.
func KotlinHome(t testing.TB) string {
	t.Helper()
	home := os.Getenv("TANDEM_TEST_KOTLIN")
	if _, err := os.Stat(filepath.Join(home, "lib", "kotlin-stdlib.jar")); home == "" || err != nil {
		Missing(t, "the Kotlin compiler's home in TANDEM_TEST_KOTLIN")
	}
	return home
}

// CompileKotlin compiles the Kotlin files of testdata/NAME for Java 8, once for all JDKs.
// To run them, add the returned library to the class path.
func CompileKotlin(t testing.TB, jdk JDK, name string) (fixture Fixture, library string) {
	t.Helper()
	home := KotlinHome(t)
	fixture = Fixture{JDK: jdk, Sources: filepath.Join(Root(), "testdata", name)}
	fixture.compile(t, []any{home}, func(classes string, files []string) *exec.Cmd {
		args := append([]string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-jvm-target", "1.8", "-d", classes}, files...)
		cmd := exec.Command(filepath.Join(home, "bin", "kotlinc"), args...)
		cmd.Env = append(os.Environ(), "JAVA_HOME="+Default(t).Home)
		return cmd
	})
	return fixture, filepath.Join(home, "lib", "kotlin-stdlib.jar")
}
