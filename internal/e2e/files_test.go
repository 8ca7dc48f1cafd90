package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-dap"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// savedFile is written by the test and not kept in testdata, where git and editors would tidy it.
type savedFile struct {
	path     string
	encoding encoding.Encoding
	ending   string
	text     string
}

func (f savedFile) save(t *testing.T, dir string) {
	t.Helper()
	path := filepath.Join(dir, f.path)
	data, err := f.encoding.NewEncoder().String(strings.ReplaceAll(f.text, "\n", f.ending))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(data), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// here returns the marked line's number and its code.
func (f savedFile) here() (int, string) {
	before, _, _ := strings.Cut(f.text, " // here")
	return 1 + strings.Count(before, "\n"), strings.TrimSpace(before[strings.LastIndex(before, "\n"):])
}

func savedClass(pkg, name, word string, as encoding.Encoding, ending string) savedFile {
	text := strings.NewReplacer("PKG", pkg, "NAME", name, "WORD", word).Replace(`package PKG;
// WORD
public class NAME {
    public static String WORD(String given) {
        String WORD = given.concat("WORD"); // here
        return WORD;
    }
}
`)
	return savedFile{"src/" + pkg + "/" + name + ".java", as, ending, text}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this is about Linux reading what other systems save")
	}
	t.Parallel()
	jvmtest.Default(t)
	const composed, decomposed = "caf\u00e9 #1 100%", "cafe\u0301 #1 100%"
	top, utf16 := t.TempDir(), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	workspace, link := filepath.Join(top, decomposed), filepath.Join(top, "link")
	classes := []savedFile{
		savedClass("de", "Größe", "maß", charmap.ISO8859_1, "\r"),
		savedClass("jp", "Table", "本図表", japanese.ShiftJIS, "\r\n"),
		savedClass("cn", "Word", "誠", simplifiedchinese.GBK, "\n"),
		savedClass("ru", "Sum", "счёт", utf16, "\r\n"),
	}
	for _, file := range append([]savedFile{
		{"src/app/Main.java", unicode.UTF8BOM, "\r\n", `package app;
public class Main {
    public static void main(String[] args) {
        String all = ru.Sum.счёт(cn.Word.誠(jp.Table.本図表(de.Größe.maß(args[0]))));
        System.out.println(all + " " + System.getenv("HOME_DIR") + " " + System.getenv("WORD"));
    }
}`},
		{"src/app/Lost.java", charmap.ISO8859_1, "\n", "package app;\nclass Lost { String s = \"é\"; }"},
		{"src/de/.editorconfig", unicode.UTF8, "\r\n", "[*]\ncharset = latin1\n"},
		{"src/jp/.vscode/settings.json", unicode.UTF8BOM, "\r\n", `{"files.encoding": "shiftjis"}`},
		{"src/cn/.settings/org.eclipse.core.resources.prefs", unicode.UTF8, "\n", "encoding/<project>=GBK\n"},
	}, classes...) {
		file.save(t, filepath.Join(top, "elsewhere"))
	}
	savedFile{"conf/.env", utf16, "\r\n", "export HOME_DIR=\"C:\\new\\\" # é\nWORD=pä$$W0RD#1\n"}.save(t, workspace)
	savedFile{".vscode/launch.json", unicode.UTF8BOM, "\r\n", `{"configurations": [ // größe
		{"type": "java", "name": "App", "request": "launch", "mainClass": "app.Main", "cwd": "${workspaceFolder}\\module",
		 "envFile": "${workspaceFolder}\\conf\\.env", "args": "wrong", "linux": {"args": "é"},},
		{"type": "java", "name": "Windows", "request": "launch", "mainClass": "app.Main", "cwd": "C:\\shop"},
	]}`}.save(t, workspace)
	savedFile{"module/README", unicode.UTF8, "\n", ""}.save(t, workspace)
	for from, to := range map[string]string{link: workspace, filepath.Join(workspace, "module/src"): filepath.Join(top, "elsewhere/src")} {
		if err := os.Symlink(to, from); err != nil {
			t.Fatal(err)
		}
	}
	uri := func(path string) string {
		return (&url.URL{Scheme: "file", Path: filepath.Join(top, composed, path)}).String()
	}
	env := append(jvmtest.Hub(t), "LANG=C", "LC_ALL=", "LC_CTYPE=")

	a := startAgent(t, mcptest.Options{Env: env, Dir: top, Flags: []string{"--workspace", uri("")}})
	var targets []args
	for i, path := range []string{"Gro\u0308ße.java", `module\src\jp\Table.java`, uri("module/src/cn/Word.java"), link + "/module/src/ru/Sum.java"} {
		line, _ := classes[i].here()
		targets = append(targets, args{"path": path, "startLine": line})
	}
	contains(t, a.Refused(t, "start_session", args{"launchId": "Windows"}, "").String(), "is a Windows path")
	story := a.call("debug_start", args{"launchId": "App", "targets": targets, "timeoutMs": waitMs})
	for _, class := range classes {
		_, code := class.here()
		contains(t, story.Text("trace"), code)
	}
	contains(t, story.String(), `émaß本図表誠счёт C:\\new\\ pä$$W0RD#1`)
	lacks(t, story.String(), "does not match")

	e := startEditor(t, "vim", link, env)
	e.Launch(args{"cwd": uri("module"), "mainClass": `src\app\Main.java`, "args": "é", "sourcePaths": []string{`.\src`}})
	for _, class := range classes {
		line, _ := class.here()
		e.SetBreakpoints(filepath.Join(link, "module", class.path), dap.SourceBreakpoint{Line: line})
	}
	e.ConfigurationDone()
	for _, class := range classes {
		stop := e.AwaitStop()
		frame := e.StackTrace(stop.ThreadId)[0]
		line, _ := class.here()
		equal(t, "the line", frame.Line, line)
		equal(t, "the file", frame.Source.Path, filepath.Join(link, "module", class.path))
		equal(t, "the doubt", frame.Source.Origin, "")
		e.Move("continue", stop.ThreadId)
	}
	startEditor(t, "other", link, env).refused("launch", args{"program": "module/src/app/Lost.java"}, "line 2 of", "Lost.java is not UTF-8")
}
