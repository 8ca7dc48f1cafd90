package launch

import (
	"strings"
	"testing"
)

func TestWindowsLine(t *testing.T) {
	const shell = `cmd.exe /d /e:on /v:off /s /c `
	for _, c := range []struct {
		path string
		args []string
		want string
	}{
		{`C:\Program Files\java.exe`, []string{"-Da=b", "", "a b", `C:\dir\`}, `"C:\Program Files\java.exe" -Da=b "" "a b" C:\dir\`},
		{`C:\java.exe`, []string{`say "hi"`, `a\"b`, `C:\a b\`, `a\\b c`}, `"C:\java.exe" "say \"hi\"" "a\\\"b" "C:\a b\\" "a\\b c"`},
		{`C:\java.exe`, []string{"*.txt", "why?", "%PATH%", "a&b"}, `"C:\java.exe" "*.txt" "why?" %PATH% a&b`},
		{`C:\R&D (old)\mvnw.cmd`, []string{"-q", "exec:java", "-Da=b,c"}, shell + `""C:\R&D (old)\mvnw.cmd" -q exec:java "-Da=b,c""`},
		{`C:\GRADLEW.BAT`, []string{"a&b", "a|b", ">out", "^", "", `C:\a b\`, "é"}, shell + `""C:\GRADLEW.BAT" "a&b" "a|b" ">out" "^" "" "C:\a b\\" "é""`},
	} {
		line, isBatch, err := windowsLine(c.path, c.args)
		if line != c.want || isBatch != strings.HasPrefix(c.want, shell) || err != nil {
			t.Errorf("got  %s (batch %v, %v)\nwant %s", line, isBatch, err, c.want)
		}
	}
}

func TestWindowsLineRefuses(t *testing.T) {
	for _, c := range []struct{ path, arg, want string }{
		{`C:\mvn.cmd`, `%USERNAME%`, `'%' in argument 2`},
		{`C:\mvn.cmd`, `say "hi"`, `'"' in argument 2`},
		{`C:\mvn.cmd`, "two\nlines", `'\n' in argument 2`},
		{`C:\%OS%\mvn.cmd`, "plain", "in its path"},
		{`C:\mvn.cmd`, strings.Repeat("x", maxBatchLine), "Windows takes 8191"},
		{`C:\java.exe`, strings.Repeat("😀", maxProgramLine/2), "Windows takes 32766"},
	} {
		if _, _, err := windowsLine(c.path, []string{"first", c.arg}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: got %v, want %s", c.path, c.arg, err, c.want)
		}
	}
}
