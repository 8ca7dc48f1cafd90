package buildtool

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/source"
)

const (
	pomName = "pom.xml"
	// Limits on what is read of a project.
	maxPOMs     = 1000
	maxPOMBytes = 4 << 20
)

// pom is the little of a pom that is needed before Maven runs. Nothing in it is inherited or interpolated.
type pom struct {
	ArtifactID string `xml:"artifactId"`
	Parent     struct {
		ArtifactID   string  `xml:"artifactId"`
		RelativePath *string `xml:"relativePath"`
	} `xml:"parent"`
	Modules []string `xml:"modules>module"`
	Build   struct {
		Directory           string `xml:"directory"`
		OutputDirectory     string `xml:"outputDirectory"`
		TestOutputDirectory string `xml:"testOutputDirectory"`
	} `xml:"build"`

	dir  string
	text []byte
}

// readPOM gives an empty pom for one that cannot be read, since Maven says best what is wrong with it.
func readPOM(path string) pom {
	p := pom{dir: filepath.Dir(path)}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxPOMBytes {
		p.text, _ = os.ReadFile(path)
	}
	// A byte order mark wins over the declaration, which an editor that converts a file leaves as it was.
	p.text, _, _ = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), p.text)
	text := p.text
	if prolog, _, found := bytes.Cut(text, []byte("?>")); !found || !bytes.Contains(prolog, []byte("encoding")) ||
		bytes.Contains(bytes.ToUpper(prolog), []byte("UTF-8")) {
		text = bytes.ToValidUTF8(text, nil) // the parser would stop at a stray byte, which Maven lets pass
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict = false
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		if declared, err := launch.FindEncoding(name); err == nil && !utf8.Valid(text) {
			return declared.NewDecoder().Reader(input), nil
		}
		return input, nil
	}
	_ = decoder.Decode(&p)
	p.ArtifactID, p.Parent.ArtifactID = strings.TrimSpace(p.ArtifactID), strings.TrimSpace(p.Parent.ArtifactID)
	return p
}

// pomAt resolves a module's or a parent's path, which names a pom or its folder.
func (p pom) pomAt(path string) string {
	if path = source.Resolve(p.dir, strings.TrimSpace(path)); isFile(path) {
		return path
	}
	return filepath.Join(path, pomName)
}

// output returns a class folder: the configured one, else the one of that name in the build folder.
func (p pom) output(configured, name string) string {
	base := strings.NewReplacer("${project.basedir}", p.dir, "${basedir}", p.dir)
	build := source.Resolve(p.dir, base.Replace(cmp.Or(strings.TrimSpace(p.Build.Directory), "target")))
	configured = strings.ReplaceAll(strings.TrimSpace(configured), "${project.build.directory}", build)
	return source.Resolve(p.dir, base.Replace(cmp.Or(configured, filepath.Join(build, name))))
}

// family is a pom with its modules and parents.
type family struct {
	text string
	// complete is false when some parent is only in a repository, and could configure anything.
	complete bool
}

func readFamily(path string) family {
	var text strings.Builder
	complete := true
	paths := []string{path}
	for i := 0; i < min(len(paths), maxPOMs); i++ {
		p := readPOM(paths[i])
		text.Write(p.text)
		var related []string
		for _, module := range p.Modules {
			related = append(related, p.pomAt(module))
		}
		if parent := p.Parent.ArtifactID; parent != "" && parent != "spring-boot-starter-parent" {
			at := p.pomAt(*cmp.Or(p.Parent.RelativePath, new("..")))
			if readPOM(at).ArtifactID == parent {
				related = append(related, at)
			} else {
				complete = false
			}
		}
		for _, other := range related {
			if !slices.Contains(paths, other) {
				paths = append(paths, other)
			}
		}
	}
	return family{text.String(), complete && len(paths) <= maxPOMs}
}

// reactorRoot returns the folder of the highest pom that has the module in dir among its modules, or theirs.
func reactorRoot(dir string) string {
	root := dir
	for above := range upwards(filepath.Dir(dir)) {
		p := readPOM(filepath.Join(above, pomName))
		if slices.ContainsFunc(p.Modules, func(module string) bool { return filepath.Dir(p.pomAt(module)) == root }) {
			root = above
		}
	}
	return root
}
