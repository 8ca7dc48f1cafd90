//go:build all

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func TestOfficialTypeScriptClientDrivesTheBinary(t *testing.T) {
	t.Parallel()
	t.Run("stdio", func(t *testing.T) {
		env := map[string]string{}
		for _, entry := range jvmtest.Hub(t) {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		driveFromTypeScript(t, args{"binary": jvmtest.Binary(t), "env": env})
	})
	t.Run("HTTP", func(t *testing.T) {
		server := mcptest.Listen(t, mcptest.Options{})
		driveFromTypeScript(t, args{"url": server.URL, "token": server.Token})
	})
}

// The suite's other scenarios call tools, prompts and resources of its own reference server by name, or need the
// capabilities for resources, logging or completions, which Tandem does not claim.
func TestGenericScenariosOfTheConformanceSuite(t *testing.T) {
	t.Parallel()
	suite := filepath.Join(jvmtest.Root(), "testdata", "tsclient", "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js")
	if _, err := os.Stat(suite); err != nil {
		jvmtest.Missing(t, "`npm ci` in testdata/tsclient")
	}
	node := cmp.Or(os.Getenv("TANDEM_TEST_NODE22"), "node")
	if exec.Command(node, "-e", "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)").Run() != nil {
		jvmtest.Missing(t, "Node.js 22 or later, on PATH or in TANDEM_TEST_NODE22")
	}
	server := mcptest.Listen(t, mcptest.Options{})
	behind, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The suite cannot send a token. Host and Origin pass unchanged, so it is Tandem that judges them.
	proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(t.Output(), "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = behind.Scheme, behind.Host
		r.Out.Header.Set("Authorization", "Bearer "+server.Token)
	}})
	defer proxy.Close()
	for scenario, checks := range map[string]int{
		"server-initialize": 1, "ping": 1, "tools-list": 1, "prompts-list": 1, "server-sse-multiple-streams": 2, "dns-rebinding-protection": 2,
	} {
		t.Run(scenario, func(t *testing.T) {
			output := runNode(t, node, suite, "server", "--url", proxy.URL+behind.Path, "--scenario", scenario)
			contains(t, output, fmt.Sprintf("Passed: %d/%d, 0 failed, 0 warnings", checks, checks))
		})
	}
}

func driveFromTypeScript(t *testing.T, server args) {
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
	given, err := json.Marshal(merged(server, args{
		"launch":    launchArgs(fixture, "reports.Main", "crowd"),
		"crowdLine": fixture.Line(t, "crowd-4"), "unreachedLine": fixture.Line(t, "names-loaded"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	contains(t, runNode(t, node, script, string(given)), "ok tools\nok capture\nok progress\nok cancel\nok stop\n")
}

func runNode(t *testing.T, node string, arguments ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*jvmtest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, arguments...)
	cmd.Dir, cmd.WaitDelay = t.TempDir(), jvmtest.Patience
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", arguments[0], err, output)
	}
	return string(output)
}
