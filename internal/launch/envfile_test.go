package launch

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func envFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadEnvFile(t *testing.T) {
	const text = "A=1\n# note é\nexport B=\"two é\"\n\nC='$A\nnext'\nD="
	wide := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	want := map[string]string{"A": "1", "B": "two é", "C": "$A\nnext", "D": ""}
	for _, text := range []string{
		text, "\uFEFF" + text, wide(unicode.LittleEndian), wide(unicode.BigEndian), strings.Replace(text, "é", "\xe9", 1),
		strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
	} {
		path := strings.Replace(envFile(t, text), "/.env", `\.env`, 1)
		if got, err := ReadEnvFile(path); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestEnvValues(t *testing.T) {
	for written, want := range map[string]string{
		`pa$$W0RD$`: `pa$$W0RD$`, `"$2A$10$XY"`: `$2A$10$XY`, `${server.port:80}`: `${server.port:80}`, `${UNSET}`: `${UNSET}`,
		`$base/${base}s/${base`: `b/bs/${base`, `"\$base $base"`: `$base b`, `'$base\n'`: `$base\n`,
		`a#b`: `a#b`, `#fff`: `#fff`, ` # none`: ``, `a # one # two`: `a`, `"a # b" # c`: `a # b`, `  a = b  `: `a = b`,
		`C:\new\$Recycle.Bin\`: `C:\new\$Recycle.Bin\`, `"C:\new\run\"`: `C:\new\run\`, `"C:\\new\\"`: `C:\new\`,
		`"\\nas\new"`: `\\nas\new`, `"\\\\nas\\new"`: `\\nas\new`, `"..\new"`: `..\new`, `'C:\new\'`: `C:\new\`, `"\\"`: `\`,
		`"one\ntwo \d+"`: "one\ntwo \\d+", `"\n"`: "\n", `"say \"it\""`: `say "it"`, `{"a": "it's"}`: `{"a": "it's"}`,
	} {
		got, err := ReadEnvFile(envFile(t, "base: b\nmy-app.v ="+written+"\nZ='z'"))
		if err != nil || got["my-app.v"] != want || got["Z"] != "z" {
			t.Errorf("%s gave %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestReadEnvFileErrorsQuoteNoValue(t *testing.T) {
	for path, want := range map[string]string{
		envFile(t, "what is this?\nKEY=hunter2\n"):               "not NAME=value",
		envFile(t, "\r\nA='\r\n'\r\nset A=hunter2"):              "line 4 of",
		envFile(t, "A=hunter2\xe9"):                              "not UTF-8",
		envFile(t, "A\x00=\x00"):                                 "UTF-16",
		envFile(t, "A='it's hunter2'"):                           "after its closing quote",
		envFile(t, "A=hunter2\n"+strings.Repeat("A=$A$A\n", 64)): "longer than",
		envFile(t, "A=1\nhunter2"):                               "not NAME=value",
		envFile(t, "KEY=\"hunter2\n"):                            "never closed",
		envFile(t, strings.Repeat("#", maxEnvFile+1)):            "at most",
		t.TempDir():                          "plain file",
		filepath.Join(t.TempDir(), "absent"): "absent",
	} {
		_, err := ReadEnvFile(path)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v; want %q and no value", err, want)
		}
	}
}
