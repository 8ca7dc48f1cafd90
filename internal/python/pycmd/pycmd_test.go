package pycmd

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for command, want := range map[string]string{
		"python app.py -I":                            `app.py "" "" [-I]`,
		"python3.12 -X dev -Wignore -u -m pkg.app a":  `pkg.app "" "" [a]`,
		"python -uImpytest -q":                        `pytest "-I" "" [-q]`,
		"python -XS -c print(1) app.py":               ` "" "" []`,
		"python -m debugpy --listen 5678 -m flask":    `flask "" "5678" [--listen 5678 -m flask]`,
		"python bin/debugpy --listen h:1 src/app.py":  `app.py "" "h:1" [--listen h:1 src/app.py]`,
		"python --check-hash-based-pycs never app.py": `app.py "" "" []`,
		"python -m": ` "" "" []`,
	} {
		line := Parse(strings.Fields(command))
		listen, _ := line.Debugpy()
		if got := fmt.Sprintf("%s %q %q %v", line.Name(), line.Isolating, listen, line.Args); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestInterpreterAndItsInstallCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the layout is that of Unix")
	}
	root := t.TempDir()
	for name, text := range map[string]string{
		"active/bin/python": "", "conda/bin/python": "", "conda/conda-meta/history": "", "path/python3": "", ".venv/bin/python": "",
		"work/venv/bin/python": "", "work/venv/pyvenv.cfg": "", "work/my api/.venv/bin/python": "", "work/my api/.venv/pyvenv.cfg": "home = x\nuv = 0.5",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o700) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for _, c := range []struct{ workspace, from, variable, value, want string }{
		{"work", "work/my api/src", "VIRTUAL_ENV", "active", "/active/bin/python -m pip install debugpy"},
		{"work", "work/my api/src", "CONDA_PREFIX", "conda", "uv pip install --python '/work/my api/.venv/bin/python' debugpy"},
		{"work", "work/web", "VIRTUAL_ENV", "deleted", "/work/venv/bin/python -m pip install debugpy"},
		{"bare", "bare", "CONDA_PREFIX", "conda", "conda install --prefix /conda debugpy"},
		{"bare", "bare", "PATH", "path", "/path/python3 -m pip install debugpy"},
	} {
		env, workspace := map[string]string{c.variable: filepath.Join(root, c.value)}, filepath.Join(root, c.workspace)
		project := Project{Dir: workspace, Workspace: workspace, Getenv: func(name string) string { return env[name] }}
		path, err := project.Interpreter("", filepath.Join(root, c.from))
		if got := strings.ReplaceAll(InstallCommand(path, filepath.Dir(filepath.Dir(path))), root, ""); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
