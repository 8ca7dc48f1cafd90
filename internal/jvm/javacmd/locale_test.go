//go:build linux

package javacmd

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tandem-debug/tandem/internal/launch"
)

type env = map[string]string

type hostWith struct {
	launch.Host
	env
}

func (h hostWith) Getenv(name string) string { return h.env[name] }

func TestALocaleIsSuppliedOnlyWhereItIsNeeded(t *testing.T) {
	supplied := env{"LC_CTYPE": "C.UTF-8"}
	for name, c := range map[string]struct {
		argument, class     string
		client, given, want env
	}{
		"ASCII":        {argument: "a"},
		"none":         {argument: "é", want: supplied},
		"LANG=C":       {argument: "é", client: env{"LANG": "C"}, want: supplied},
		"LC_ALL=POSIX": {argument: "é", client: env{"LC_ALL": "POSIX"}, want: env{"LC_CTYPE": "C.UTF-8", "LC_ALL": "C.UTF-8"}},
		"the client's": {argument: "é", client: env{"LANG": "de_DE"}},
		"asked for":    {argument: "é", given: env{"LANG": "C"}, want: env{"LANG": "C"}},
		"a variable":   {given: env{"A": "é"}, want: env{"A": "é", "LC_CTYPE": "C.UTF-8"}},
		"a class file": {class: "é", want: supplied},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.class+"A.class"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		b := builder{Spec: launch.Spec{Dir: dir, ClassPaths: []string{"."}, Env: c.given}, host: hostWith{env: c.client}}
		if got := b.environment([]string{c.argument}); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestClassPathsFromWindows(t *testing.T) {
	b := builder{Spec: launch.Spec{Dir: "/shop"}}
	got := b.respellAll([]string{"$Auto", "./a:b", `lib\*;out\main`, "file:///my%20lib/c.jar", `!lib\d.jar`})
	if want := []string{"$Auto", "./a", "b", "/shop/lib/*", "/shop/out/main", "/my lib/c.jar", `!lib\d.jar`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
