package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// buildFiles mark the folder of a module.
var buildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts", "build.xml"}

// Real resolves the links of a path, if it exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Within reports whether a path is a folder or lies below it, going by the text of both.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Respell returns a file's path as someone would write it who wrote the samples, the most telling of them last.
// An editor takes two spellings of one file for two files.
func Respell(path string, samples []string) string {
	resolved := Real(path)
	var spelled, meant string
	nearest := 0
	for _, sample := range samples {
		target := Real(sample)
		if target == resolved {
			spelled, meant, nearest = sample, target, len(resolved)
		} else if shared := sharedSegments(target, resolved); shared >= nearest {
			spelled, meant, nearest = sample, target, shared
		}
	}
	for ; spelled != "" && Real(spelled) == meant; spelled, meant = filepath.Dir(spelled), filepath.Dir(meant) {
		if below, err := filepath.Rel(meant, resolved); err == nil && filepath.IsLocal(below) {
			return filepath.Join(spelled, below)
		}
		if meant == filepath.Dir(meant) {
			break
		}
	}
	return resolved
}

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

func sharedSegments(a, b string) (shared int) {
	for first, second := segments(a), segments(b); shared < min(len(first), len(second)) && first[shared] == second[shared]; {
		shared++
	}
	return shared
}

// BuiltInto returns those of the files, which all have one package-relative name, that a class path entry was
// most likely built from. It returns them all when the entry tells nothing.
func BuiltInto(entry string, files []string, relative string) []string {
	entry = Real(entry)
	var best []string
	most, outer := 0, ""
	for _, file := range files {
		switch score := kinship(entry, Real(file), relative); {
		case score > most:
			best, most, outer = []string{file}, score, moduleOf(Real(file), relative)
		case score == most:
			best = append(best, file)
		}
	}
	if most == 0 || hasBuildFile(outer) || !Within(outer, entry) {
		return best
	}
	// Without a build file, a folder's output may as well have been compiled from any folder inside it.
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !Within(outer, Real(file)) })
}

func hasBuildFile(dir string) bool {
	return slices.ContainsFunc(buildFiles, func(name string) bool { return isFile(filepath.Join(dir, name)) })
}

// kinship is zero unless the entry is inside the file's module or named after it. The innermost such module wins,
// and within one module the main or the test sources, as the entry is.
func kinship(entry, file, relative string) int {
	module := moduleOf(file, relative)
	apart := segments(entry)[sharedSegments(entry, module):]
	if !Within(module, entry) && !namedAfter(apart, filepath.Base(module)) {
		return 0
	}
	depth := len(segments(module))
	isTest := func(segment string) bool { return segment == "test" || segment == "test-classes" }
	if slices.ContainsFunc(apart, isTest) == slices.ContainsFunc(segments(rootOf(file, relative))[depth:], isTest) {
		return 2*depth + 1
	}
	return 2 * depth
}

// namedAfter knows out/production/NAME, NAME.jar and NAME-1.0.jar.
func namedAfter(entry []string, module string) bool {
	if len(entry) == 0 {
		return false
	}
	rest, ok := strings.CutPrefix(entry[len(entry)-1], module)
	return ok && (rest == "" || rest == ".jar" || len(rest) > 1 && rest[0] == '-' && '0' <= rest[1] && rest[1] <= '9')
}

// rootOf returns the folder in which a file's package starts, or its own where the folders do not spell the package.
func rootOf(file, relative string) string {
	if root, ok := strings.CutSuffix(file, string(filepath.Separator)+filepath.FromSlash(relative)); ok {
		return root
	}
	return filepath.Dir(file)
}

// moduleOf returns the nearest folder with a build file or with the "src" that leads to the file, else the file's root.
func moduleOf(file, relative string) string {
	root := rootOf(file, relative)
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if hasBuildFile(dir) {
			return dir
		}
		if filepath.Base(dir) == "src" {
			return filepath.Dir(dir)
		}
	}
	return root
}
