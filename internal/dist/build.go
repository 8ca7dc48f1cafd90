package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const mainPackage = "./cmd/tandem"

// program is what each kind of package holds for one platform.
type program struct {
	platform platform
	binary   file
	licence  file
	notices  file
}

func (r release) compile(p platform, path string, linkFlags ...string) error {
	linkFlags = append(linkFlags, "-X", "main.version="+r.version, "-X", "main.commit="+r.commit)
	_, err := output(r.root, p.goEnv(), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags", strings.Join(linkFlags, " "), "-o", path, mainPackage)
	return err
}

func (r release) build(p platform) (program, error) {
	dir, err := os.MkdirTemp("", "tandem-dist")
	if err != nil {
		return program{}, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, p.executable())
	// A panic's trace needs neither the symbol table nor DWARF.
	if err := r.compile(p, path, "-s", "-w"); err != nil {
		return program{}, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	licence, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return program{}, err
	}
	notices, err := r.notices(p)
	return program{p, file{p.executable(), 0o755, binary}, file{"LICENSE", 0o644, licence}, file{"THIRD-PARTY-NOTICES.txt", 0o644, notices}}, err
}

// notices gathers the licences of Go and of the modules that are linked in for a platform.
func (r release) notices(p platform) ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	packages, err := output(r.root, p.goEnv(), "go", "list", "-deps", "-f", format, mainPackage)
	if err != nil {
		return nil, err
	}
	toolchain, err := output(r.root, nil, "go", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	goVersion, goRoot, _ := strings.Cut(toolchain, "\n")
	// Distributions move Go's licence: Homebrew a folder up, Debian and Fedora to their own places.
	debian := "/usr/share/doc/golang-" + strings.TrimPrefix(filepath.Base(goRoot), "go-") + "-go"
	goFolders := []string{goRoot, filepath.Dir(goRoot), debian, "/usr/share/licenses/golang"}
	if i := slices.IndexFunc(goFolders, func(dir string) bool { return len(licenceFiles(dir)) > 0 }); i >= 0 {
		goRoot = goFolders[i]
	}

	folders := map[string][]string{"Go's runtime and standard library, " + goVersion: {goRoot}}
	for line := range strings.SplitSeq(packages, "\n") {
		if fields := strings.Split(line, "\t"); len(fields) == 3 {
			// A package can have a licence of its own, in any folder up to its module's.
			for dir := fields[2]; len(dir) >= len(fields[1]); dir = filepath.Dir(dir) {
				folders[fields[0]] = append(folders[fields[0]], dir)
			}
		}
	}
	return joinLicences(folders)
}

// joinLicences takes each library's folders. A library without a licence stops the build.
func joinLicences(folders map[string][]string) ([]byte, error) {
	text := bytes.NewBufferString("The tandem program includes the following libraries.\n")
	for _, library := range slices.Sorted(maps.Keys(folders)) {
		var paths []string
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(folders[library]))) {
			paths = append(paths, licenceFiles(dir)...)
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be handed on", library, slices.Min(folders[library]))
		}
		for _, path := range paths {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(text, "\n==== %s: %s ====\n\n%s\n", library, filepath.Base(path), bytes.TrimRight(licence, "\r\n"))
		}
	}
	return text.Bytes(), nil
}

func licenceFiles(dir string) (paths []string) {
	name := regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents)(-\w+)?(\.txt|\.md)?$`)
	entries, _ := os.ReadDir(dir) // the caller refuses a library that has none
	for _, entry := range entries {
		if !entry.IsDir() && name.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
