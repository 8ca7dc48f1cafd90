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
	const text = "A=1\r\n# note\r\nexport B=\"two é\"\r\nC='$A'\r\nD=\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"A": "1", "B": "two é", "C": "$A", "D": ""}
	for _, text := range []string{text, "\uFEFF" + text, wide} {
		if got, err := ReadEnvFile(envFile(t, text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestReadEnvFileErrorsQuoteNoValue(t *testing.T) {
	for path, want := range map[string]string{
		envFile(t, "what is this?\nKEY=hunter2\n"):    "not NAME=value",
		envFile(t, "A=1\nhunter2"):                    "not NAME=value",
		envFile(t, "KEY=\"hunter2\n"):                 "never closed",
		envFile(t, strings.Repeat("#", maxEnvFile+1)): "at most",
		t.TempDir():                          "plain file",
		filepath.Join(t.TempDir(), "absent"): "absent",
	} {
		_, err := ReadEnvFile(path)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v; want %q and no value", err, want)
		}
	}
}
