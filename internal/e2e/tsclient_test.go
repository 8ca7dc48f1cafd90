//go:build all

package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestOfficialTypeScriptClientDrivesTheBinary(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(jvmtest.Root(), "testdata", "tsclient")
	script := filepath.Join(dir, "drive.mjs")
	node, err := exec.LookPath("node")
	if err != nil {
		jvmtest.Missing(t, "node on PATH")
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "@modelcontextprotocol", "sdk")); err != nil {
		jvmtest.Missing(t, "`npm ci` in testdata/tsclient")
	}
	// Looking at the script makes `go test` drop its cached result when that changes.
	if _, err := os.Stat(script); err != nil {
		t.Fatal(err)
	}
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "reports")
	env := map[string]string{}
	for _, entry := range jvmtest.Hub(t) {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	given, err := json.Marshal(args{
		"binary": jvmtest.Binary(t), "env": env, "launch": launchArgs(fixture, "reports.Main", "crowd"),
		"crowdLine": fixture.Line(t, "crowd-4"), "unreachedLine": fixture.Line(t, "names-loaded"),
	})
	if err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*jvmtest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, script, string(given))
	cmd.Dir, cmd.WaitDelay = t.TempDir(), jvmtest.Patience
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("drive.mjs: %v\n%s", err, output)
	}
	contains(t, string(output), "ok tools\nok capture\nok progress\nok cancel\nok stop\n")
}
