//go:build all && unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

const module = "github.com/tandem-debug/tandem"

func host() platform { return platform{runtime.GOOS, runtime.GOARCH} }

func TestInstallFromPackages(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(filepath.Join(jvmtest.Root(), "vscode-extension", "node_modules")); err != nil {
		jvmtest.Missing(t, "the extension's node_modules, which `make vsix` installs")
	}
	r, err := describe(jvmtest.Root(), "")
	check(t, err)
	dist := t.TempDir()
	for _, name := range []string{"tandem_0.0.1_linux_amd64.tar.gz", "notes.txt"} {
		check(t, os.WriteFile(filepath.Join(dist, name), nil, 0o644))
	}
	check(t, r.packAll([]platform{host()}, dist))

	t.Run("checksums", func(t *testing.T) {
		verify := []string{"sha256sum", "-c", checksumFile}
		if runtime.GOOS == "darwin" {
			verify = []string{"shasum", "-a", "256", "-c", checksumFile}
		}
		if out := must(t, dist, nil, verify...); strings.Count(out, ": OK") != 4 || strings.Count(out, r.version) != 4 {
			t.Errorf("want this version's archive, VS Code package and two npm packages, got\n%s", out)
		}
		_, err := os.Stat(filepath.Join(dist, "notes.txt"))
		check(t, err)
	})
	t.Run("archive", func(t *testing.T) {
		home := filepath.Join(t.TempDir(), "my tööls")
		check(t, os.Mkdir(home, 0o755))
		must(t, home, nil, "tar", "-xzf", filepath.Join(dist, r.baseName(host())+".tar.gz"), "--strip-components=1")
		binary := filepath.Join(home, "tandem")
		expectBuild(t, binary, r.version, r.commit)
		expectLicences(t, binary)
		expectCapture(t, nil, binary, "mcp")
	})
	t.Run("npm", func(t *testing.T) { testNPM(t, r, dist) })
}

// The repository is a new one with the files of the checkout, so it does not matter how that was cloned.
func TestGoInstall(t *testing.T) {
	t.Parallel()
	origin, home := t.TempDir(), t.TempDir()
	git(t, origin, "init", "--bare")
	tree := []string{"--git-dir", origin, "--work-tree", jvmtest.Root(), "-c", "core.compression=0"}
	git(t, jvmtest.Root(), append(tree, "add", ".")...)
	git(t, jvmtest.Root(), append(tree, "commit", "-m", "snapshot")...)
	commit := git(t, origin, "rev-parse", "HEAD")

	// The libraries come from the user's module cache, which this made-up version must not enter.
	cache, proxy, _ := strings.Cut(must(t, home, nil, "go", "env", "GOMODCACHE", "GOPROXY"), "\n")
	env := append(host().goEnv(),
		"GOBIN="+home, "GOMODCACHE="+filepath.Join(home, "modules"), "GOFLAGS=-modcacherw", "GOSUMDB=off", "GONOPROXY="+module,
		"GOPROXY=file://"+filepath.Join(cache, "cache", "download")+","+proxy,
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+origin+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	// These flags only save time: -trimpath finds the libraries in the build cache, and our own packages,
	// which a new version always compiles again, are not optimised.
	must(t, home, env, "go", "install", "-trimpath", "-ldflags=-s -w", "-gcflags="+module+"/...=-N -l -dwarf=false", module+"/cmd/tandem@"+commit)

	binary := filepath.Join(home, "tandem")
	expectBuild(t, binary, "0.0.0-20260102030405-"+commit[:12], commit[:12])
	expectCapture(t, nil, binary, "mcp")
}

func expectBuild(t *testing.T, command, version, commit string) {
	t.Helper()
	if commit == "" {
		commit = "unknown"
	}
	got := must(t, t.TempDir(), nil, command, "version")
	want := []string{"tandem", version, "commit", commit, "go", runtime.Version(), "platform", host().String()}
	if !strings.HasPrefix(got, "tandem "+version+"\n") || !slices.Equal(strings.Fields(got), want) {
		t.Errorf("tandem version printed\n%s\nwant %v", got, want)
	}
}

// expectLicences compares the notices with the modules that the binary itself lists.
func expectLicences(t *testing.T, binary string) {
	t.Helper()
	dir := filepath.Dir(binary)
	_, err := os.Stat(filepath.Join(dir, "LICENSE"))
	check(t, err)
	notices, err := os.ReadFile(filepath.Join(dir, "THIRD-PARTY-NOTICES.txt"))
	check(t, err)
	wanted := []string{runtime.Version()}
	for line := range strings.Lines(must(t, dir, nil, "go", "version", "-m", binary)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "dep" {
			wanted = append(wanted, fields[1]+" "+fields[2])
		}
	}
	if len(wanted) == 1 {
		t.Error("the binary lists no library")
	}
	for _, library := range wanted {
		if !strings.Contains(string(notices), library+": ") {
			t.Errorf("the notices lack %s", library)
		}
	}
}

// expectCapture starts an MCP server outside the checkout, with a hub of its own, and has it launch a JVM.
func expectCapture(t *testing.T, env []string, argv ...string) {
	t.Helper()
	fixture := jvmtest.Compile(t, jvmtest.Default(t), filepath.Join(jvmtest.Root(), "internal", "dist", "testdata", "installed"))
	ctx, cancel := context.WithTimeout(t.Context(), jvmtest.Patience)
	defer cancel()
	cmd := exec.Command(argv[0], argv[1:]...)
	hub := jvmtest.Hub(t)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), slices.Concat(os.Environ(), env, hub), os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "installer"}, nil).Connect(ctx, &sdk.CommandTransport{Command: cmd}, nil)
	check(t, err)
	defer func() {
		if err := session.Close(); err != nil {
			t.Errorf("at the end of its input, the server ended with %v", err)
		}
	}()
	call := func(tool string, args mcptest.Args) mcptest.Reply {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
		check(t, err)
		reply, err := mcptest.Parse(result.Content[0].(*sdk.TextContent).Text)
		if err != nil || result.IsError {
			t.Fatalf("%s: %v, %v", tool, reply, err)
		}
		return reply
	}
	call("start_session", mcptest.Args{
		"command":     slices.Concat([]string{fixture.JDK.Tool("java")}, jvmtest.QuickStart(), []string{"-cp", fixture.Classes, "Sum", "6"}),
		"breakpoints": []mcptest.Args{{"class": "Sum", "line": fixture.Line(t, "product"), "captures": []string{"product"}}},
	})
	call("list_hits", mcptest.Args{"wait_ms": 30000}).Expect(t, mcptest.Want{"hits.0.captures.0.value.value": 42})
	if jvmtest.HubPID(hub) == 0 {
		t.Error("the installed binary started no hub")
	}
}
