package launch

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEnvFileMayNameSeveralFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"base.env": "A=base\nB=base\n", "local.env": "B=local\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	specOf := func(envFile string) (Spec, error) {
		var a Attributes
		if err := json.Unmarshal([]byte(`{"jar":"a.jar","env":{"A":"env","C":"env"},"envFile":`+envFile+`}`), &a); err != nil {
			t.Fatal(err)
		}
		return a.Spec(dir)
	}
	want := map[string]string{"A": "base", "B": "local", "C": "env"}
	if spec, err := specOf(`["base.env","local.env"]`); err != nil || !maps.Equal(spec.Env, want) {
		t.Errorf("got %v, %v; want %v", spec.Env, err, want)
	}
	for envFile, cause := range map[string]string{`["base.env","lost.env"]`: "lost.env", `[{}]`: "array of strings"} {
		if _, err := specOf(envFile); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error with %q", envFile, err, cause)
		}
	}
}
