package classpath

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// EntryOf returns the first folder or jar with the class that is named after a source, such as "shop/Order.java".
// Kotlin files of one name that have no such class need not hide each other, so no entry speaks for them.
func (x *Index) EntryOf(ctx context.Context, source string) (string, bool) {
	pkg := packageOf(source)
	stem := strings.ReplaceAll(strings.TrimSuffix(source, path.Ext(source)), "/", ".")
	for _, root := range x.roots.get(ctx, x.scan) {
		if names := root.inPackage(pkg); slices.Contains(names, stem) || slices.Contains(names, stem+"Kt") {
			return root.location(), true
		}
	}
	return "", false
}

// SourceArchives lists the archives that may hold a source, in the order of the class path: for each jar with classes
// of its package, the -sources.jar files that exist and then the jar itself.
func (x *Index) SourceArchives(ctx context.Context, source string) []string {
	var archives []string
	for _, root := range x.roots.get(ctx, x.scan) {
		if jar, isJar := root.(jar); isJar && len(jar.inPackage(packageOf(source))) > 0 {
			archives = append(append(archives, jar.sourceJars()...), jar.path)
		}
	}
	return archives
}

func packageOf(source string) string {
	if folder := path.Dir(source); folder != "." {
		return strings.ReplaceAll(folder, "/", ".")
	}
	return ""
}

func (j jar) sourceJars() []string {
	dir, name := filepath.Dir(j.path), strings.TrimSuffix(filepath.Base(j.path), filepath.Ext(j.path))+"-sources.jar"
	candidates := []string{filepath.Join(dir, name)}
	if slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), gradleFiles) {
		candidates = append(candidates, inSubfolders(filepath.Dir(dir), name)...)
	}
	if home, err := os.UserHomeDir(); err == nil && j.artifact != (artifact{}) {
		candidates = append(candidates, j.artifact.cachedSources(home)...)
	}
	return slices.DeleteFunc(candidates, func(path string) bool { return checkRegular(path) != nil })
}

// gradleFiles is the folder below which Gradle keeps each downloaded file in a folder named by its hash.
const gradleFiles = "files-2.1"

func inSubfolders(dir, name string) (paths []string) {
	const maxHashes = 100
	for _, entry := range readDir(dir, maxHashes) {
		paths = append(paths, filepath.Join(dir, entry.Name(), name))
	}
	return paths
}

// artifact is a jar's Maven coordinates, which lead back to its sources when it has been copied out of a cache.
type artifact struct{ group, name, version string }

// artifactOf reads an entry META-INF/maven/GROUP/NAME/pom.properties of the jar NAME-VERSION.jar.
// A jar that bundles others has their entries too, which its name rules out.
func artifactOf(jar, entry string) (artifact, bool) {
	rest, ok := strings.CutPrefix(entry, "META-INF/maven/")
	if !ok {
		return artifact{}, false
	}
	parts := strings.Split(rest, "/")
	if len(parts) != 3 || parts[2] != "pom.properties" || strings.Contains(rest, "..") || strings.Contains(rest, `\`) {
		return artifact{}, false
	}
	version, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(jar), ".jar"), parts[1]+"-")
	return artifact{parts[0], parts[1], version}, ok
}

func (a artifact) cachedSources(home string) []string {
	name := a.name + "-" + a.version + "-sources.jar"
	return append(
		inSubfolders(filepath.Join(home, ".gradle", "caches", "modules-2", gradleFiles, a.group, a.name, a.version), name),
		filepath.Join(home, ".m2", "repository", strings.ReplaceAll(a.group, ".", "/"), a.name, a.version, name))
}
