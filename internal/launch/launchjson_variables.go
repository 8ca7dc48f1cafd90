package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	variablePattern = regexp.MustCompile(`\$\{[^{}]*\}`)
	// stringPattern finds the strings of valid JSON.
	stringPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

	editorVariables = []string{
		"file", "fileBasename", "fileBasenameNoExtension", "fileDirname", "fileDirnameBasename", "fileExtname",
		"fileWorkspaceFolder", "fileWorkspaceFolderBasename", "relativeFile", "relativeFileDirname",
		"lineNumber", "columnNumber", "selectedText", "execPath", "execInstallFolder", "defaultBuildTask",
	}
	// editorLookups take an argument, as in ${command:pickProcess}.
	editorLookups = []string{"command", "input", "config", "extensionInstallFolder"}
)

// variables are VS Code's ${…}, as far as they can be known without it.
type variables struct {
	workspace string // where relative paths start
	file      launchFile
	getenv    func(string) string
}

// expandJSON expands each string of a value once. What a variable stands for is never read as JSON or as a variable.
func (v variables) expandJSON(raw json.RawMessage) (_ json.RawMessage, err error) {
	if strings.ContainsRune(string(raw), utf8.RuneError) {
		return nil, errors.New("it has a character that is not UTF-8; save the file as UTF-8")
	}
	expanded := stringPattern.ReplaceAllFunc(raw, func(quoted []byte) []byte {
		text, _ := scalar(quoted)
		quoted, _ = json.Marshal(variablePattern.ReplaceAllStringFunc(text, func(variable string) string {
			value, problem := v.value(variable)
			err = cmp.Or(err, problem)
			return value
		}))
		return quoted
	})
	return expanded, err
}

// value leaves a name that VS Code does not know as it is, as VS Code does: Spring and Log4j have the same syntax.
func (v variables) value(variable string) (string, error) {
	name, argument, hasArgument := strings.Cut(variable[len("${"):len(variable)-len("}")], ":")
	switch name {
	case "env":
		if argument == "" {
			return "", fmt.Errorf("%s names no variable; write ${env:NAME}", variable)
		}
		return v.getenv(argument), nil
	case "workspaceFolder", "workspaceRoot", "cwd":
		return v.file.folder(variable, argument)
	case "workspaceFolderBasename", "workspaceRootFolderName":
		folder, err := v.file.folder(variable, argument)
		return filepath.Base(folder), err
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	case "userHome":
		return v.home()
	}
	if slices.Contains(editorVariables, name) || hasArgument && slices.Contains(editorLookups, name) {
		return "", fmt.Errorf("only an editor knows %.80s; write the value in its place, or say what to run in place of a configuration's name", variable)
	}
	return variable, nil
}

func (v variables) home() (string, error) {
	name := "HOME"
	if runtime.GOOS == "windows" {
		name = "USERPROFILE"
	}
	if home := v.getenv(name); home != "" {
		return home, nil
	}
	return "", fmt.Errorf("${userHome} is not known, since %s is not set", name)
}
