// Package pycmd knows Python's command lines: which interpreter a project has, and what a process runs. It starts nothing.
package pycmd

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var interpreterName = regexp.MustCompile(`^(python|pypy)(\d+(\.\d+)?)?[dtw]?$`)

// Launchers start a project's Python programs, and are none themselves.
var launchers = []string{"uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "tox", "nox", "rye", "py"}

// programName is a command's name without its folder and Windows's ending.
func programName(command string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(command)), ".exe")
}

// IsInterpreter goes by the name.
func IsInterpreter(command string) bool { return interpreterName.MatchString(programName(command)) }

// Launcher names the tool, such as uv, that a command line runs, or is empty.
func Launcher(argv []string) string {
	name := programName(argv[0])
	if line := Parse(argv); IsInterpreter(argv[0]) {
		name = line.Module + programName(line.Script)
		name = strings.TrimSuffix(name, ".")
	}
	if slices.Contains(launchers, name) {
		return name
	}
	return ""
}

// Shebang returns the command in the first line of a Python script, or nil for any other file.
func Shebang(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n')
	command, isScript := strings.CutPrefix(first, "#!")
	words := strings.Fields(command)
	if at := slices.IndexFunc(words, IsInterpreter); isScript && at >= 0 {
		return words[at:]
	}
	return nil
}

// Line is what an interpreter's command line says.
type Line struct {
	// At most one of Script and Module is set; neither with -c or for standard input.
	Script, Module string
	// Args follow the script or module.
	Args []string
	// Isolating is the option, if any, with which Python ignores PYTHONPATH or sitecustomize.
	Isolating string
}

// Parse reads the command line of an interpreter.
func Parse(argv []string) (line Line) {
	for args := argv[1:]; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "-":
			return line
		case !strings.HasPrefix(arg, "-"):
			line.Script, line.Args = arg, args
			return line
		case arg == "--check-hash-based-pycs" && len(args) > 0:
			args = args[1:]
		case !strings.HasPrefix(arg, "--"):
			flags, option, value := arg[1:], byte(0), ""
			if at := strings.IndexAny(flags, "cmWX"); at >= 0 {
				flags, option, value = flags[:at], flags[at], flags[at+1:]
			}
			if at := strings.IndexAny(flags, "EIS"); at >= 0 {
				line.Isolating = "-" + flags[at:at+1]
			}
			if option != 0 && value == "" && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			if option == 'm' {
				line.Module, line.Args = value, args
			}
			if option == 'm' || option == 'c' {
				return line
			}
		}
	}
	return line
}

// Debugpy reports whether the line runs debugpy, and the address of its --listen, if it has one.
func (l Line) Debugpy() (listen string, runs bool) {
	if l.Module != "debugpy" && programName(l.Script) != "debugpy" {
		return "", false
	}
	if at := slices.Index(l.Args, "--listen"); at >= 0 && at+1 < len(l.Args) {
		listen = l.Args[at+1]
	}
	return listen, true
}

// Name is that of the program: for debugpy, of the one that it runs.
func (l Line) Name() string {
	if _, debugged := l.Debugpy(); debugged {
		for i, arg := range l.Args {
			if strings.HasSuffix(arg, ".py") || i > 0 && l.Args[i-1] == "-m" {
				return filepath.Base(arg)
			}
		}
	}
	if l.Script != "" {
		return filepath.Base(l.Script)
	}
	return l.Module
}
