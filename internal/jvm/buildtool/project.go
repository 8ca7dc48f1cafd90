package buildtool

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/launch"
)

// The source sets that both tools have.
const (
	MainSources = "main"
	TestSources = "test"
)

// Project is the Maven module or Gradle project that a file or folder belongs to.
type Project struct {
	place string
	dir   string // that of the nearest build file
	maven bool
}

// BuildFiles lists the names of the files that make a folder a project.
func BuildFiles() []string { return slices.Concat([]string{pomName}, gradleBuilds, gradleSettings) }

// FindProject looks in place and above it, but not above top.
func FindProject(place, top string) (Project, bool) {
	dir := nearest(place, top, BuildFiles()...)
	return Project{place: place, dir: dir, maven: isFile(filepath.Join(dir, pomName))}, dir != ""
}

// IsCalled reports whether name is the project's artifact id or folder. Editors call a Gradle subproject "root-folder".
func (p Project) IsCalled(name string) bool {
	folder, _ := p.layout()
	folder = filepath.Base(folder)
	return name == folder || !p.maven && strings.HasSuffix(name, "-"+folder) ||
		p.maven && name == readPOM(filepath.Join(p.dir, pomName)).ArtifactID
}

// SourceSet returns the NAME of a place under src/NAME, and otherwise MainSources.
func (p Project) SourceSet() string {
	_, set := p.layout()
	return set
}

// layout also finds the folder of a Gradle project that has no build file of its own.
func (p Project) layout() (folder, sourceSet string) {
	relative, _ := filepath.Rel(p.dir, p.place)
	parts := strings.Split(relative, string(filepath.Separator))
	if at := slices.Index(parts, "src"); at >= 0 && at+2 < len(parts) {
		return filepath.Join(p.dir, filepath.Join(parts[:at]...)), parts[at+1]
	}
	return p.dir, MainSources
}

// ClassPath has the project's tool compile a source set, and returns all that it needs at run time.
func (p Project) ClassPath(ctx context.Context, tool Tool, sourceSet string) ([]string, error) {
	ask := gradleClassPath
	if p.maven {
		ask = mavenClassPath
	}
	paths, err := ask(ctx, p, tool, sourceSet)
	if err != nil {
		return nil, fmt.Errorf("cannot build the class path of %s: %w", p.dir, err)
	}
	return paths, nil
}

// Tool is how a build tool is run for a launch.
type Tool struct {
	Host    launch.Host
	Env     map[string]string
	Scratch *launch.Scratch
}

func (t Tool) run(ctx context.Context, dir string, argv []string) error {
	if err := checkScript(dir, argv[0]); err != nil {
		return err
	}
	_, err := launch.RunTool(ctx, t.Host, launch.Command{Argv: argv, Dir: dir, Env: t.Env})
	return err
}

// checkScript names a cause that the system reports as "no such file": it takes the CR for a part of the shell's name.
func checkScript(dir, program string) error {
	const maxFirstLine = 256
	path := within(dir, program)
	if runtime.GOOS == "windows" || filepath.Base(program) == program || !isFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, maxFirstLine)).ReadString('\n')
	if strings.HasPrefix(line, "#!") && strings.HasSuffix(line, "\r\n") {
		return fmt.Errorf("the script %s has Windows line ends (CRLF), so this system cannot run it; save it with LF", path)
	}
	return nil
}

// wrapperOr prefers the project's wrapper, which pins the tool's version, to the tool on PATH.
func wrapperOr(root, wrapper, windowsEnding, installed string) string {
	windows := runtime.GOOS == "windows"
	if wrapper = filepath.Join(root, wrapper); windows {
		wrapper += windowsEnding
	}
	if info, err := os.Stat(wrapper); err == nil && (windows || info.Mode()&0o111 != 0) {
		return wrapper
	}
	return installed
}

// nearest returns the first folder from dir upwards, to top if that is on the way, that holds one of the names; or "".
func nearest(dir, top string, names ...string) string {
	for above := range upwards(dir) {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(above, name)); err == nil {
				return above
			}
		}
		if above == top {
			break
		}
	}
	return ""
}

func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
