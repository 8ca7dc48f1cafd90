package source

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// In Shift-JIS, 表 ends in the byte of a backslash, 本 in that of { and 図 in that of }. In GBK, 誠 ends as 表 does.
func TestSourcesAsPeopleSaveThem(t *testing.T) {
	const template = "package a.WORD;\nclass A {\n  void f() { g(\"WORD\"); }\n  // WORD\n  void h() {\n    g(\"WORD\"); }\n}\n"
	for name, c := range map[string]struct {
		encoding            encoding.Encoding
		word, file, setting string
	}{
		"UTF-8 in a GBK project": {unicode.UTF8, "größe", "pom.xml", "<encoding>GBK</encoding>"},
		"byte order mark":        {unicode.UTF8BOM, "größe", "pom.xml", ""},
		"UTF-16":                 {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "größe", "pom.xml", ""},
		"Maven":                  {simplifiedchinese.GBK, "誠", "pom.xml", "<project.build.sourceEncoding> GBK </project.build.sourceEncoding>"},
		"Gradle":                 {japanese.ShiftJIS, "表", "build.gradle", "// options.encoding = 'GBK'\r\ncompileJava.options.encoding = 'MS932'"},
		"VS Code":                {japanese.ShiftJIS, "本図表", ".vscode/settings.json", `{"files.encoding": "shiftjis"}`},
		"Eclipse":                {charmap.Windows1251, "счёт", ".settings/org.eclipse.core.resources.prefs", "encoding/<project>=Cp1251"},
		"EditorConfig":           {charmap.ISO8859_1, "größe", ".editorconfig", "[*]\ncharset = utf-8\n[*.java]\ncharset = latin1"},
		"undeclared Latin-1":     {charmap.ISO8859_1, "größe", "", ""},
		"undeclared Shift-JIS":   {japanese.ShiftJIS, "表", "", ""},
		"undeclared GBK":         {simplifiedchinese.GBK, "誠", "", ""},
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll(template, "WORD", c.word)
			saved, err := c.encoding.NewEncoder().String(strings.ReplaceAll(text, "\n", ending))
			if err != nil {
				t.Fatal(err)
			}
			relative := "a/" + c.word + "/A.java"
			files, declared := map[string]string{"src/" + relative: saved}, c.file != ""
			if declared {
				files[c.file] = c.setting
			}
			found := NewFinder(write(t, t.TempDir(), files)).Find(relative)
			if len(found) != 1 {
				t.Fatalf("%s: found %q", name, found)
			}
			content, err := Load(found[0])
			lines := Content{Text: text}.Lines()
			if err != nil || len(content.Lines()) != len(lines) || declared != slices.Equal(content.Lines(), lines) || declared != (content.Unreadable == nil) {
				t.Errorf("%s: %+v, %v", name, content, err)
			}
			shape, err := Read(found[0])
			if err != nil {
				t.Fatal(err)
			}
			methods := []Method{{"f", []int{3}}, {"h", []int{6}}}
			if problem := shape.Mismatch(methods); problem != "" {
				t.Errorf("%s: a true source is accused: %s", name, problem)
			}
			if shape.Mismatch([]Method{{"f", []int{4}}}) == "" || declared && shape.Mismatch([]Method{{"f", []int{6}}}) == "" {
				t.Errorf("%s: moved code passes", name)
			}
		}
	}
}

func TestUnknownBytesMatterOnlyOutsideComments(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{"A.kt": "// \xe9\nval a = 1", "B.kt": "// \xe9\r\nval a = \"\xe9\""})
	if content, err := Load(filepath.Join(dir, "A.kt")); err != nil || content != (Content{Text: "// \uFFFD\nval a = 1", Converted: true}) {
		t.Errorf("got %+v, %v", content, err)
	}
	if content, _ := Load(filepath.Join(dir, "B.kt")); content.Unreadable == nil || !strings.HasPrefix(content.Unreadable.Error(), "line 2 of") {
		t.Errorf("got %+v", content)
	}
}
