package frontend

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-debug/tandem/internal/js/frontend/proxy"
	"github.com/tandem-debug/tandem/internal/js/sourcemap"
	"github.com/tandem-debug/tandem/internal/source"
)

// files names the files behind what is served. Only a name that it gave leads back to a file, so a page cannot point at others.
type files struct {
	workspace string
	given     sync.Map // a Location.Source to its file
}

func (f *files) name(file string) string {
	name := filepath.ToSlash(file)
	for _, root := range []string{f.workspace, source.Real(f.workspace)} {
		if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
			name = filepath.ToSlash(relative)
			break
		}
	}
	f.given.Store(name, file)
	return name
}

// named returns the file of a name, or "".
func (f *files) named(name string) string {
	file, _ := f.given.Load(name)
	text, _ := file.(string)
	return text
}

// project finds the files that addresses stand for. A dev server does not say which folder it serves.
type project struct {
	// wanted are the files that have breakpoints.
	wanted []string
	// roots are the folders that may be served: those around the wanted files that look like a project's, and the workspace.
	roots []string
}

func (f *files) projectOf(wanted []string) *project {
	p, workspace := &project{wanted: wanted}, source.Real(f.workspace)
	for _, file := range wanted {
		for folder := filepath.Dir(file); folder != workspace && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if !slices.Contains(p.roots, folder) && (isFile(filepath.Join(folder, "package.json")) || isFile(filepath.Join(folder, "index.html"))) {
				p.roots = append(p.roots, folder)
			}
		}
	}
	p.roots = append(p.roots, workspace)
	return p
}

// at returns the files that are at the path of an address.
func (p *project) at(address string) (found []string) {
	relative := filepath.FromSlash(strings.TrimPrefix(path.Clean("/"+address), "/"))
	for _, root := range p.roots {
		for _, folder := range []string{"", "public"} {
			if file := filepath.Join(root, folder, relative); filepath.IsLocal(relative) && isFile(file) {
				found = append(found, source.Real(file))
			}
		}
	}
	return found
}

// namesakes returns the wanted files that have the last name of a path.
func (p *project) namesakes(address string) []string {
	return slices.DeleteFunc(slices.Clone(p.wanted), func(file string) bool { return filepath.Base(file) != path.Base(address) })
}

// script returns a script's own file and its text. One at another path counts only if it has the served text.
func (p *project) script(address, served string) (file, text string) {
	atPath := p.at(address)
	for _, file := range slices.Concat(atPath, p.namesakes(address)) {
		if text := readText(file); isServedAs(text, served) {
			return file, text
		}
	}
	if len(atPath) == 0 {
		return "", ""
	}
	return atPath[0], readText(atPath[0])
}

var inlineScript = regexp.MustCompile(`(?is)<script[^>]*>(.*?)</script`)

// page returns a page's file and its text. A template, or the one page of all routes, is known by its inline scripts.
func (p *project) page(address, served string) (file, text string) {
	atPath := slices.Concat(p.at(address), p.at(address+"/index.html"), p.at(address+".html"))
	if len(atPath) > 0 {
		file, text = atPath[0], readText(atPath[0])
	}
	served = withoutReturns(served)
	for _, candidate := range slices.Concat(atPath, p.wanted) {
		if ending := strings.ToLower(filepath.Ext(candidate)); ending != ".html" && ending != ".htm" {
			continue
		}
		written := readText(candidate)
		for _, match := range inlineScript.FindAllStringSubmatch(withoutReturns(written), -1) {
			if strings.TrimSpace(match[1]) != "" && strings.Contains(served, ">"+match[1]+"</") {
				return candidate, written
			}
		}
	}
	// Vite moves a page's inline modules into scripts of their own, which have source maps.
	if strings.Contains(served, "?html-proxy") {
		return "", ""
	}
	return file, text
}

// source returns the file of a map's source, and false if that file is not what was compiled.
func (p *project) source(m *sourcemap.Map, index int) (file string, current bool) {
	if file = m.Path(index, p.roots...); file != "" {
		file = source.Real(file)
	}
	compiled := m.Sources[index]
	if compiled.Content == nil {
		return file, true
	}
	name, _, _ := strings.Cut(filepath.ToSlash(compiled.Name), "?")
	for _, candidate := range append([]string{file}, p.namesakes(name)...) {
		if isServedAs(readText(candidate), *compiled.Content) {
			return candidate, true
		}
	}
	return file, file == ""
}

var importing = regexp.MustCompile(`\bimport\b|\bfrom\s*["']`)

// isServedAs reports whether a text has a file's lines. A dev server rewrites imports, and adds comments and code at the end.
func isServedAs(written, served string) bool {
	lines := func(text string) []string {
		return strings.Split(strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\r\n"), "\n")
	}
	a, b := lines(written), lines(served)
	if written == "" || len(b) < len(a) {
		return false
	}
	for i, line := range a {
		line, other := strings.TrimSpace(line), strings.TrimSpace(b[i])
		if line != other && (!importing.MatchString(other) || !importing.MatchString(line) && !strings.HasSuffix(other, line)) {
			return false
		}
	}
	return true
}

func withoutReturns(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() <= proxy.MaxCode
}

// readText returns "" for a file that cannot be read.
func readText(file string) string {
	if !isFile(file) {
		return ""
	}
	data, _ := os.ReadFile(file)
	return string(data)
}

// readLines heeds the encoding that a file's project declares.
func readLines(file string) []string {
	content, _ := source.Load(file)
	return content.Lines()
}
