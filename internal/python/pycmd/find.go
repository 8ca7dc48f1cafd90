package pycmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/tandem-debug/tandem/internal/source"
)

// Project is where a program is launched.
type Project struct {
	Dir, Workspace string
	// Getenv reads the environment that the program will have.
	Getenv func(string) string
}

// Environment returns the project's virtual or conda environment, or "". The search for .venv and venv starts in from.
func (p Project) Environment(from string) string {
	candidates := []string{p.Getenv("VIRTUAL_ENV")}
	for _, start := range []string{from, p.Dir} {
		for dir := start; dir != ""; dir = filepath.Dir(dir) {
			candidates = append(candidates, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
			if p.Workspace == "" || dir == filepath.Dir(dir) || !source.Within(p.Workspace, filepath.Dir(dir)) {
				break
			}
		}
	}
	for _, environment := range append(candidates, p.Getenv("CONDA_PREFIX")) {
		if environment != "" && interpreterOf(environment) != "" {
			return environment
		}
	}
	return ""
}

// Programs is the folder of an environment's commands.
func Programs(environment string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(environment, "Scripts")
	}
	return filepath.Join(environment, "bin")
}

func interpreterOf(environment string) string {
	if path := executable(filepath.Join(Programs(environment), "python")); path != "" || runtime.GOOS != "windows" {
		return path
	}
	return executable(filepath.Join(environment, "python")) // conda's place
}

// Interpreter returns the one that the user named, or else the project's own.
func (p Project) Interpreter(named, from string) (string, error) {
	if named != "" {
		if path := p.Command(named, from); path != "" {
			return path, nil
		}
		return "", fmt.Errorf("the interpreter %.200q was not found; give the path of a python, or leave it out for the project's own", named)
	}
	for _, name := range []string{"python3", "python"} {
		if environment := p.Environment(from); environment != "" {
			return interpreterOf(environment), nil
		}
		if path := p.Command(name, from); path != "" {
			return path, nil
		}
	}
	return "", errors.New("no Python was found in VIRTUAL_ENV, .venv, venv, CONDA_PREFIX or PATH; install one, or name it in runtimeExecutable")
}

// Command finds a command as a shell would with the project's environment activated. It is "" if there is none.
func (p Project) Command(name, from string) string {
	if environment := p.Environment(from); environment != "" && filepath.Base(name) == name {
		if path := executable(filepath.Join(Programs(environment), name)); path != "" {
			return path
		}
	}
	return p.OnPath(name)
}

// OnPath finds a command as a shell would. It is "" if there is none.
func (p Project) OnPath(name string) string {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.Dir, name)
		}
		return executable(name)
	}
	for _, folder := range filepath.SplitList(p.Getenv("PATH")) {
		if path := executable(filepath.Join(folder, name)); path != "" && filepath.IsAbs(folder) {
			return path
		}
	}
	return ""
}

func executable(path string) string {
	windows := runtime.GOOS == "windows"
	if windows && filepath.Ext(path) == "" {
		path += ".exe"
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() || !windows && info.Mode()&0o111 == 0 {
		return ""
	}
	return path
}

var (
	madeByUV  = regexp.MustCompile(`(?m)^uv *=`)
	plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)
)

// InstallCommand gets debugpy into the interpreter that has this sys.executable and sys.prefix.
func InstallCommand(interpreter, prefix string) string {
	exists := func(parts ...string) bool {
		found, _ := filepath.Glob(filepath.Join(parts...))
		return len(found) > 0
	}
	settings, err := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
	switch {
	case madeByUV.Match(settings): // such an environment has no pip
		return "uv pip install --python " + quote(interpreter) + " debugpy"
	case err == nil:
	case exists(prefix, "conda-meta"):
		return "conda install --prefix " + quote(prefix) + " debugpy"
	case prefix == "/usr" && exists("/etc/debian_version"):
		return "sudo apt-get install python3-debugpy"
	}
	return quote(interpreter) + " -m pip install debugpy"
}

func quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
