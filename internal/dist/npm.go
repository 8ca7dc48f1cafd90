package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const npmName = "tandem-debug"

// npmManifest is a package.json. It has no scripts: an install runs and downloads nothing.
type npmManifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Bin         map[string]string `json:"bin,omitempty"`
	Engines     map[string]string `json:"engines,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	// Yarn would otherwise keep the package zipped, where nothing can run.
	PreferUnplugged bool `json:"preferUnplugged,omitempty"`
}

func npmPackage(p platform) string { return npmName + "-" + p.target() }

func (r release) packNPMBinary(p program, dir string) error {
	system, cpu, _ := strings.Cut(p.platform.target(), "-")
	return r.packNPM(dir, npmManifest{
		Name: npmPackage(p.platform), Description: fmt.Sprintf("The program that %s runs on %s", npmName, p.platform),
		OS: []string{system}, CPU: []string{cpu}, PreferUnplugged: true,
	}, p.binary, p.licence, p.notices)
}

// packNPMLauncher names all platforms, whichever were built: the package is the same from every builder.
func (r release) packNPMLauncher(dir string) error {
	manifest := npmManifest{
		Name: npmName, Description: "A Java debugger that an editor (DAP) and an AI agent (MCP) use together",
		// npx runs the command that has the package's name.
		Bin:      map[string]string{"tandem": "tandem.mjs", npmName: npmName + ".mjs"},
		Engines:  map[string]string{"node": ">=18"},
		Optional: map[string]string{},
	}
	for _, p := range allPlatforms() {
		manifest.Optional[npmPackage(p)] = r.version
	}
	const sources = "internal/dist/npm/"
	files := []file{
		{name: sources + "tandem.mjs", mode: 0o755}, {name: sources + npmName + ".mjs", mode: 0o755},
		{name: sources + "launcher.mjs", mode: 0o644}, {name: sources + "README.md", mode: 0o644}, {name: "LICENSE", mode: 0o644},
	}
	for i, f := range files {
		data, err := os.ReadFile(filepath.Join(r.root, f.name))
		if err != nil {
			return err
		}
		// Git on Windows can check out CRLF, which breaks a #! line.
		files[i] = file{filepath.Base(f.name), f.mode, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))}
	}
	return r.packNPM(dir, manifest, files...)
}

// packNPM writes what `npm pack` would, under the same name.
func (r release) packNPM(dir string, manifest npmManifest, files ...file) error {
	manifest.Version, manifest.License = r.version, "MIT"
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(manifest); err != nil {
		return err
	}
	files = append([]file{{"package.json", 0o644, text.Bytes()}}, files...)
	return writeArchive(filepath.Join(dir, manifest.Name+"-"+r.version+".tgz"), "package", r.time, files...)
}
