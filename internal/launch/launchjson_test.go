package launch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

func workspaceWith(t *testing.T, launchJSON string) string {
	t.Helper()
	workspace := filepath.Join(t.TempDir(), "my shop")
	if err := os.MkdirAll(filepath.Join(workspace, ".vscode"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(workspace, ".vscode", "launch.json"), []byte(launchJSON), 0o600); err != nil {
		t.Fatal(err)
	}
	return workspace
}

// appWith is a file with one configuration, App.
func appWith(attributes string) string {
	return `{"configurations": [{"type": "java", "name": "App", ` + attributes + `}]}`
}

func clientEnv(name string) string {
	return map[string]string{"HOME": "/home/u", "USERPROFILE": "/home/u", "PORT": "5005", "ODD": `"\${file}`}[name]
}

func expectApp(t *testing.T, workspace string, want Configuration) {
	t.Helper()
	got, err := FindConfiguration(workspace, "App", clientEnv)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLaunchJSONAsPeopleSaveIt(t *testing.T) {
	const text = `// Use IntelliSense to learn about possible attributes.
{
	"version": "0.2.0", /* "configurations": [] */
	"configurations": [
		{"type": "node", "name": "App", "request": "launch", "program": "${file}"},
		{
			"type": "java", "name": "App", "request": "launch", // größe
			"mainClass": "shop.Main", "args": ["http://x/*y*/", "größe", 3,],
		},
	],
}
// no line end follows`
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, saved := range map[string]string{
		"plain": text, "byte order mark": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":       strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"Latin-1 in a comment": strings.Replace(text, "größe", "gr\xf6\xdfe", 1),
	} {
		t.Run(name, func(t *testing.T) {
			workspace := workspaceWith(t, saved)
			expectApp(t, workspace, Configuration{Spec: Spec{MainClass: "shop.Main", Args: []string{"http://x/*y*/", "größe", "3"}, Dir: workspace}})
		})
	}
}

func TestConfigurationIsFoundHoweverItsAccentsAreComposed(t *testing.T) {
	const composed, decomposed = "Caf\u00e9", "Cafe\u0301"
	for saved, asked := range map[string]string{composed: decomposed, decomposed: composed} {
		workspace := workspaceWith(t, strings.Replace(appWith(`"request": "launch", "mainClass": "shop.Main"`), "App", saved, 1))
		if got, err := FindConfiguration(workspace, asked, clientEnv); err != nil || got.Spec.MainClass != "shop.Main" {
			t.Errorf("%+q: got %+v, %v", asked, got, err)
		}
	}
}

func TestLaunchJSONVariables(t *testing.T) {
	workspace := workspaceWith(t, appWith(`"request": "launch", "jar": "${workspaceFolder}${/}a.jar", "cwd": "run", "jdkPath": "jdk", "javaExec": "java",
		"args": ["${workspaceFolderBasename}", "${userHome}${pathSeparator}", "<${env:UNSET}>", "${env:ODD}", "${server.port:80}", "${workspaceFolder:my shop}", 9007199254740993],
		"vmArgs": "-Da=\"${workspaceRoot}\" -ea", "env": {"A": "${env:PORT}", "B": "loses"}, "envFile": "${workspaceFolder}/.env",
		"preLaunchTask": "${defaultBuildTask}", "postDebugTask": "clean", "console": "integratedTerminal", "agentAccess": "full",
		"stopOnEntry": true, "noDebug": false, "captures": [{"file": "${file}"}]`))
	if err := os.WriteFile(filepath.Join(workspace, ".env"), []byte("B=wins\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectApp(t, workspace, Configuration{
		Spec: Spec{
			Jar: filepath.Join(workspace, "a.jar"), Dir: filepath.Join(workspace, "run"), JDK: filepath.Join(workspace, "jdk"), JavaExec: "java",
			Args:   []string{"my shop", "/home/u" + string(filepath.Separator), "<>", `"\${file}`, "${server.port:80}", workspace, "9007199254740993"},
			VMArgs: []string{"-Da=" + workspace, "-ea"}, Env: map[string]string{"A": "5005", "B": "wins"},
		},
		Notes: []string{
			`preLaunchTask "${defaultBuildTask}" was not run, so what it builds may be stale`, `postDebugTask "clean" will not be run`,
			"the program gets no terminal, so nobody can type to it", "only an editor applies captures, stopOnEntry",
		},
	})
}

func TestEveryVariableOfAnEditorIsRefusedByName(t *testing.T) {
	for _, name := range strings.Fields(`file fileWorkspaceFolder relativeFile relativeFileDirname fileBasename fileBasenameNoExtension
		fileExtname fileDirname fileDirnameBasename lineNumber columnNumber selectedText execPath defaultBuildTask
		config:java.home command:pick input:port extensionInstallFolder:a.b`) {
		variable := "${" + name + "}"
		if _, err := (variables{}).value(variable); err == nil || !strings.Contains(err.Error(), variable+"; write the value") {
			t.Errorf("%s: %v", variable, err)
		}
	}
}

func TestCodeWorkspace(t *testing.T) {
	workspace := workspaceWith(t, `{"configurations": [{"type": "java", "name": "Job"}]}`)
	save := func(folders, jar string) {
		text := "\ufeff{\"folders\": [" + folders + "], // window\r\n\"launch\": " + appWith(`"request": "launch", "jar": "`+jar+`"`) + "}"
		if err := os.WriteFile(filepath.Join(workspace, "shop.code-workspace"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const one, two = `{"path": "api"}`, `{"path": "api"}, {"name": "Web", "path": "../ui"}`
	save(one, "${workspaceFolder}")
	api := filepath.Join(workspace, "api")
	expectApp(t, workspace, Configuration{Spec: Spec{Jar: api, Dir: api}})
	save(two, "${workspaceFolder:Web}+${workspaceFolderBasename:api}")
	expectApp(t, workspace, Configuration{Spec: Spec{Jar: filepath.Join(workspace, "../ui+api"), Dir: workspace}})
	save(two, "${workspaceFolder}")
	for name, want := range map[string]string{"App": "write ${workspaceFolder:NAME}", "Other": `the known ones are "App"`} {
		if _, err := FindConfiguration(workspace, name, clientEnv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestLaunchJSONAttaches(t *testing.T) {
	for attributes, want := range map[string]Configuration{
		`"hostName": "localhost", "port": "${env:PORT}", "timeout": 50`: {Spec: Spec{Attach: &Attach{Host: "localhost", Port: 5005, Timeout: 50 * time.Millisecond}}},
		`"processId": 12`:   {Spec: Spec{Attach: &Attach{PID: 12}}},
		`"listen": true`:    {Spec: Spec{Listen: &Listen{}}},
		`"session": "auto"`: {Session: "auto"},
	} {
		want.Spec.Dir = workspaceWith(t, appWith(`"request": "attach", `+attributes))
		expectApp(t, want.Spec.Dir, want)
	}
}

func TestLaunchJSONSystemSections(t *testing.T) {
	var e entry
	if err := json.Unmarshal([]byte(`{"request": "launch", "jar": "all.jar", "env": {"A": "1"},
		"windows": {"jar": "windows.jar"}, "osx": {"env": {"B": "2"}}, "linux": {"jar": "linux.jar"}}`), &e); err != nil {
		t.Fatal(err)
	}
	for goos, want := range map[string]Spec{
		"windows": {Jar: "windows.jar", Env: map[string]string{"A": "1"}},
		"darwin":  {Jar: "all.jar", Env: map[string]string{"B": "2"}},
		"linux":   {Jar: "linux.jar", Env: map[string]string{"A": "1"}},
	} {
		got, err := e.configuration(variables{}, goos)
		if diff := cmp.Diff(want, got.Spec, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", goos, err, diff)
		}
	}
}

func TestLaunchJSONRefusals(t *testing.T) {
	const launch, web = `"request": "launch", "mainClass": "A", `, `{"type": "tandem", "name": "Web"}`
	for _, c := range []struct{ file, want string }{
		{`{"configurations": [` + web + `, {"type": "go", "name": "Go"}, {"type": "java", "name": "Job"}]}`, `no configuration is named "App"; the known ones are "Web", "Job"`},
		{`{"configurations": [` + strings.Repeat(web+",", maxNamesListed+2) + `]}`, `"Web", and 2 more`},
		{`{"configurations": [null]}`, "no named one has any of the types tandem, java, debugpy"},
		{`{"configurations": [{"type": "go", "name": "App"}]}`, `"App" has the type "go"`},
		{`{"configurations": [` + web + `], "compounds": [{"name": "App"}]}`, `"App" is a compound`},
		{`{"configurations": [{"type": "java", "name": "App"}, {"type": "tandem", "name": "App"}]}`, `2 configurations are named "App"`},
		{`{"configurations": {}}`, "arrays of objects"},
		{"", "the file is empty"},
		{"{\x00}\x00", "UTF-16 without a byte order mark"},
		{"{\r\n  \"version\": \"1\"\r\n  \"configurations\": []}", "line 3, column 3"},
		{"{\n \"password\": \"C:\\hunter2\"}", "line 2, column 14: this is no JSON value"},
		{strings.Repeat(" ", maxLaunchJSON+1), "at most 256 KB"},
		{strings.Repeat("[", maxLaunchJSON), "more than 10000 opening brackets"},
		{appWith(`"mainClass": "A"`), `request is ""`},
		{appWith(`"request": "launch", "mainClass": ""`), "nothing to launch"},
		{appWith(`"request": "launch", "mainClass": "${file}"`), "mainClass: only an editor knows ${file};"},
		{appWith(`"request": "attach", "processId": "${command:PickJavaProcess}"`), "processId: only an editor knows ${command:PickJavaProcess}"},
		{appWith(launch + `"env": {"A": "${input:a}"}`), "env: only an editor knows ${input:a}"},
		{appWith(launch + `"cwd": "${workspaceFolder:other}"`), "another folder"},
		{appWith(launch + `"args": "${env:}"`), "names no variable"},
		{appWith(launch + "\"args\": \"gr\xf6\xdfe\""), "args: it has a character that is not UTF-8"},
		{appWith(launch + `"classPaths": "lib"`), "classPaths must be an array of strings"},
		{appWith(launch + `"linux": 1, "osx": 1, "windows": 1`), "must be an object of attributes"},
		{appWith(launch + `"envFile": "absent.env"`), "cannot read the env file"},
		{appWith(launch + `"agentAccess": "observe"`), "for a person to start"},
		{appWith(`"request": "attach", "port": 1, "agentAccess": "off"`), "for a person to start"},
	} {
		_, err := FindConfiguration(workspaceWith(t, c.file), "App", clientEnv)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "launch.json") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.100s: got %v, want %s", c.file, err, c.want)
		}
	}
	if _, err := FindConfiguration(t.TempDir(), "App", clientEnv); err == nil || !strings.HasPrefix(err.Error(), "there is no ") {
		t.Errorf("without a file: %v", err)
	}
}
