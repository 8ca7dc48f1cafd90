package jdk

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

var (
	releaseVersion = regexp.MustCompile(`(?m)^JAVA_VERSION="([^"]*)"`)
	versionNumbers = regexp.MustCompile(`\d+(?:[._u]\d+)*`)
	number         = regexp.MustCompile(`\d+`)
)

// installFolders lists the folders whose children are often JDKs.
func installFolders(goos string, getenv func(string) string) []string {
	var folders []string
	under := func(variable string, children ...string) {
		if base := getenv(variable); filepath.IsAbs(base) {
			for _, child := range children {
				folders = append(folders, filepath.Join(base, child))
			}
		}
	}
	home := "HOME"
	if goos == "windows" {
		home = "USERPROFILE"
	}
	under("SDKMAN_DIR", "candidates/java")
	under(home, ".sdkman/candidates/java", ".jdks", ".asdf/installs/java", ".local/share/mise/installs/java", ".gradle/jdks")
	switch goos {
	case "windows":
		under("ProgramFiles", "Java", "Eclipse Adoptium", "Microsoft", "Amazon Corretto", "Zulu", "BellSoft")
	case "darwin":
		under(home, "Library/Java/JavaVirtualMachines")
		folders = append(folders, "/Library/Java/JavaVirtualMachines", "/opt/homebrew/opt", "/usr/local/opt")
	default:
		folders = append(folders, "/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java", "/opt/java")
	}
	return folders
}

// newestIn returns the java of the newest JDK in any of the folders; of equals, the first.
func newestIn(folders []string) (java string, ok bool) {
	var newest []int
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most of them are absent
		for _, entry := range entries {
			candidate, found := javaIn(filepath.Join(folder, entry.Name()))
			if !found {
				continue
			}
			if v := version(candidate, entry.Name()); !ok || slices.Compare(v, newest) > 0 {
				java, newest, ok = candidate, v, true
			}
		}
	}
	return java, ok
}

// version reads a JDK's release file, or else its folder's name. Java 8 calls itself 1.8.
func version(java, folderName string) []int {
	text := folderName
	release, _ := os.ReadFile(filepath.Join(filepath.Dir(filepath.Dir(java)), "release"))
	if match := releaseVersion.FindSubmatch(release); match != nil {
		text = string(match[1])
	}
	var numbers []int
	for _, digits := range number.FindAllString(versionNumbers.FindString(text), -1) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	if len(numbers) > 1 && numbers[0] == 1 {
		return numbers[1:]
	}
	return numbers
}
