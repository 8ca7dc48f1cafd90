package classpath

import (
	"archive/zip"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// maxFileBytes bounds one class file or manifest.
const maxFileBytes = 16 << 20

// MainClass returns the class that `java -jar` runs.
func MainClass(jar string) (string, error) {
	archive, err := openJar(jar)
	if err != nil {
		return "", fmt.Errorf("cannot read the jar %s: %w", jar, err)
	}
	defer archive.Close()
	main, err := manifestValue(archive, "Main-Class")
	if err != nil {
		return "", fmt.Errorf("cannot read the manifest of %s: %w", jar, err)
	}
	if main == "" {
		return "", fmt.Errorf("%s names no Main-Class in its manifest; put it on the class path and name the main class", jar)
	}
	return strings.ReplaceAll(main, "/", "."), nil
}

// manifestValue returns an attribute of the main section, or "" if there is none.
func manifestValue(archive *zip.ReadCloser, key string) (string, error) {
	for _, file := range archive.File {
		if !strings.EqualFold(file.Name, "META-INF/MANIFEST.MF") {
			continue
		}
		data, err := readBounded(file.Open())
		if err != nil {
			return "", err
		}
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
		main, _, _ := strings.Cut(text, "\n\n")
		// Lines wrap at 72 bytes, even inside a word or a character, and go on after one space.
		found := ""
		for line := range strings.SplitSeq(strings.ReplaceAll(main, "\n ", ""), "\n") {
			if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, key) {
				found = strings.TrimSpace(value)
			}
		}
		return found, nil
	}
	return "", nil
}

// linkedPaths resolves a Class-Path attribute: URLs, relative to the jar. Only local files count.
func linkedPaths(jar, attribute string) []string {
	var paths []string
	for _, link := range strings.Fields(attribute) {
		parsed, err := url.Parse(link)
		if err != nil || parsed.Scheme != "" && parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
			continue
		}
		path := parsed.Path
		if parsed.Opaque != "" { // file:lib/a.jar
			path, _ = url.PathUnescape(parsed.Opaque)
		}
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" { // file:/C:/lib/a.jar
			path = drive
		}
		if path != "" {
			paths = append(paths, resolve(filepath.Dir(jar), filepath.FromSlash(path)))
		}
	}
	return paths
}

func openJar(path string) (*zip.ReadCloser, error) {
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	return zip.OpenReader(path)
}

// checkRegular comes before each open, since opening a pipe can block for ever.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	return err
}

// readBounded reads and closes what an open call returned.
func readBounded(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d bytes", maxFileBytes)
	}
	return data, err
}
