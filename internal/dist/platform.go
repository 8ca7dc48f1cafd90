package main

import (
	"fmt"
	"slices"
	"strings"
)

// platform has Go's names.
type platform struct{ system, arch string }

func allPlatforms() []platform {
	return []platform{
		{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"windows", "arm64"},
	}
}

// parsePlatforms reads a list with spaces or commas. An empty one means all.
func parsePlatforms(list string) ([]platform, error) {
	var chosen []platform
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		system, arch, _ := strings.Cut(name, "/")
		p := platform{system, arch}
		if !slices.Contains(allPlatforms(), p) {
			return nil, fmt.Errorf("there is no package for %q; choose from %v", name, allPlatforms())
		}
		if !slices.Contains(chosen, p) {
			chosen = append(chosen, p)
		}
	}
	if chosen == nil {
		return allPlatforms(), nil
	}
	return chosen, nil
}

func (p platform) String() string { return p.system + "/" + p.arch }

// target is the name that Node.js and VS Code use, such as win32-x64.
func (p platform) target() string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(p.system + "-" + p.arch)
}

func (p platform) executable() string {
	if p.system == "windows" {
		return "tandem.exe"
	}
	return "tandem"
}

// goEnv also pins the processor level, which a builder's own settings could raise past what users have.
func (p platform) goEnv() []string {
	return []string{"CGO_ENABLED=0", "GOOS=" + p.system, "GOARCH=" + p.arch, "GOAMD64=v1", "GOARM64=v8.0"}
}
