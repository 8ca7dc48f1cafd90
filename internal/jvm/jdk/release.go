package jdk

import (
	"fmt"
	"os"
	"path/filepath"
)

// Release returns the feature release (8, 11, 17…) of a java program, or zero if its files do not tell.
func Release(java string) int {
	if numbers := version(followLinks(java), ""); len(numbers) > 0 {
		return numbers[0]
	}
	return 0
}

// HasModules reports whether a java program is certainly of JDK 9 or later. Not every build has a release file.
func HasModules(java string) bool {
	_, err := os.Stat(filepath.Join(Home(java), "lib", "modules"))
	return err == nil
}

// FindJavac returns the compiler that belongs to a java program.
func FindJavac(java string) (string, error) {
	bin := filepath.Dir(followLinks(java))
	// JDK 8 has a second java in jre/bin, and a version manager's shims lie side by side.
	for _, dir := range []string{bin, filepath.Join(bin, "..", "..", "bin"), filepath.Dir(java)} {
		if javac, ok := program(filepath.Join(dir, "javac")); ok {
			return javac, nil
		}
	}
	return "", fmt.Errorf("there is no javac beside %s; install a JDK, or name one with JAVA_HOME or jdkPath", java)
}

// Home returns the folder that holds a java program's bin.
func Home(java string) string { return filepath.Dir(filepath.Dir(followLinks(java))) }

func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
