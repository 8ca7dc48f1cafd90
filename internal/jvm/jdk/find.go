// Package jdk finds the java program that runs a launch.
package jdk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tandem-debug/tandem/internal/launch"
)

// FindJava returns the path of java: spec.JavaExec, else that of spec.JDK, else the one in the host's
// JAVA_HOME, on its PATH, or the newest in the usual install folders. A wrong choice in spec is an error.
// Relative paths start at the host's directory.
func FindJava(host launch.Host, spec launch.Spec) (path string, err error) {
	return find(host, spec, installFolders(runtime.GOOS, host.Getenv))
}

func find(host launch.Host, spec launch.Spec, folders []string) (string, error) {
	switch {
	case spec.JavaExec != "":
		return chosenProgram(host, spec.JavaExec)
	case spec.JDK != "":
		return chosenJDK(host, spec.JDK)
	}
	problem := "JAVA_HOME is not set"
	if home := host.Getenv("JAVA_HOME"); home != "" {
		if java, ok := javaIn(resolve(host, home)); ok {
			return java, nil
		}
		problem = fmt.Sprintf("JAVA_HOME (%s) has no bin/java", home)
	}
	if java, ok := onPath(host, "java"); ok {
		return java, nil
	}
	if java, ok := newestIn(folders); ok {
		return java, nil
	}
	return "", errors.New("no Java found: " + problem + ", and there is no java on PATH or in the usual install folders; " +
		"install a JDK, or name one with JAVA_HOME, jdkPath or javaExec")
}

func chosenProgram(host launch.Host, name string) (string, error) {
	path := resolve(host, name)
	if java, ok := program(path); ok {
		return java, nil
	}
	if filepath.Base(name) == name {
		if java, ok := onPath(host, name); ok {
			return java, nil
		}
		return "", fmt.Errorf("javaExec %q is neither on PATH nor in %s; give the path of a JDK's bin/java", name, host.Dir())
	}
	return "", fmt.Errorf("javaExec %s %s; give the path of a JDK's bin/java", path, fault(path, "is not an executable file"))
}

func chosenJDK(host launch.Host, name string) (string, error) {
	path := resolve(host, name)
	if java, ok := javaIn(path); ok {
		return java, nil
	}
	if base := filepath.Base(path); base == "java" || base == "java.exe" {
		if java, ok := program(path); ok {
			return java, nil
		}
	}
	return "", fmt.Errorf("the JDK %s %s; give a JDK's home, the folder that holds bin/java", path, fault(path, "has no executable bin/java"))
}

func fault(path, ifPresent string) string {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return "does not exist"
	}
	return ifPresent
}

// javaIn looks in a JDK home, or in the macOS bundle around one.
func javaIn(home string) (string, bool) {
	if java, ok := program(filepath.Join(home, "bin", "java")); ok {
		return java, true
	}
	return program(filepath.Join(home, "Contents", "Home", "bin", "java"))
}

// onPath stands in for exec.LookPath, which reads this process's PATH and not the host's.
func onPath(host launch.Host, name string) (string, bool) {
	for _, dir := range filepath.SplitList(host.Getenv("PATH")) {
		if dir == "" {
			continue
		}
		if path, ok := program(filepath.Join(resolve(host, dir), name)); ok {
			return path, true
		}
	}
	return "", false
}

func program(path string) (string, bool) {
	windows := runtime.GOOS == "windows"
	if windows && filepath.Ext(path) == "" {
		path += ".exe"
	}
	info, err := os.Stat(path)
	return path, err == nil && info.Mode().IsRegular() && (windows || info.Mode()&0o111 != 0)
}

func resolve(host launch.Host, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(host.Dir(), path)
}
