package javacmd

import (
	"archive/zip"
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/jdk"
)

// The values of Spec.Shorten, beside auto.
const (
	shortenNone     = "none"
	shortenManifest = "jarmanifest"
	shortenArgfile  = "argfile"
)

const (
	// Linux takes 128 KB in one argument, and Windows 32 K characters in all.
	longPaths        = 100_000
	longPathsWindows = 20_000
	// manifestLine is the most bytes in a manifest's line, without the blank that continues it.
	manifestLine = 70
)

// pathArguments returns the options for the class path and the module path.
func (b *builder) pathArguments() ([]string, error) {
	inLine := pathOptions(b.ClassPaths, b.ModulePaths)
	switch b.shortening(len(strings.Join(inLine, " "))) {
	case shortenArgfile:
		file, err := b.scratch.Write("java-arguments", argfileOf(pathOptions(b.expand(b.ClassPaths), b.ModulePaths)))
		return []string{"@" + file}, err
	case shortenManifest:
		content, err := pathingJar(b.expand(b.ClassPaths))
		if err != nil {
			return nil, err
		}
		jar, err := b.scratch.Write("classpath.jar", content)
		return pathOptions([]string{jar}, b.ModulePaths), err
	}
	return inLine, nil
}

// shortening prefers an argfile, with which java.class.path stays what a program expects. But Windows reads one in
// its code page, while a manifest is plain ASCII.
func (b *builder) shortening(length int) string {
	windows := runtime.GOOS == "windows"
	long := length > longPaths || windows && length > longPathsWindows
	readsArgfile := len(b.ModulePaths) > 0 || jdk.HasModules(b.java) // both came with JDK 9
	switch asked := b.Shorten == shortenManifest || b.Shorten == shortenArgfile; {
	case b.Shorten == shortenNone || !long && !asked || length == 0:
		return shortenNone
	case len(b.ClassPaths) == 0:
		return shortenArgfile
	case b.Shorten == shortenManifest || !readsArgfile || windows && !isASCII(b.ClassPaths):
		return shortenManifest
	}
	return shortenArgfile
}

func pathOptions(classPaths, modulePaths []string) (options []string) {
	if len(modulePaths) > 0 {
		options = []string{"--module-path", joinPaths(modulePaths)}
	}
	if len(classPaths) > 0 {
		options = append(options, "-cp", joinPaths(classPaths))
	}
	return options
}

func joinPaths(paths []string) string { return strings.Join(paths, string(os.PathListSeparator)) }

// expand gives absolute paths, and the jars that "dir/*" stands for, which only a command line may leave to java.
func (b *builder) expand(entries []string) (paths []string) {
	for _, entry := range filepath.SplitList(joinPaths(entries)) {
		path := b.absolute(entry)
		if filepath.Base(path) != "*" {
			paths = append(paths, path)
			continue
		}
		files, _ := os.ReadDir(filepath.Dir(path))
		for _, file := range files {
			if strings.EqualFold(filepath.Ext(file.Name()), ".jar") {
				paths = append(paths, filepath.Join(filepath.Dir(path), file.Name()))
			}
		}
	}
	return paths
}

func argfileOf(args []string) []byte {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	var text bytes.Buffer
	for _, arg := range args {
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	return text.Bytes()
}

// pathingJar returns an empty jar whose manifest names the paths, as URLs. That of a folder must end in a slash.
func pathingJar(paths []string) ([]byte, error) {
	header := []byte("Class-Path:")
	for _, path := range paths {
		location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), OmitHost: true}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			location.Path += "/"
		}
		header = append(header, " "+location.String()...)
	}
	lines := slices.Collect(slices.Chunk(header, manifestLine))
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, err := archive.Create("META-INF/MANIFEST.MF")
	if err == nil {
		_, err = manifest.Write(slices.Concat([]byte("Manifest-Version: 1.0\r\n"), bytes.Join(lines, []byte("\r\n ")), []byte("\r\n\r\n")))
	}
	if err == nil {
		err = archive.Close()
	}
	return jar.Bytes(), err
}
