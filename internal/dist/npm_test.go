//go:build all && unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func testNPM(t *testing.T, r release, dist string) {
	tarball := func(name string) string { return filepath.Join(dist, name+"-"+r.version+".tgz") }
	registry := serveRegistry(t, r.version, tarball)
	settings := func() []string {
		home := t.TempDir()
		return []string{
			"npm_config_registry=" + registry, "npm_config_noproxy=127.0.0.1", "npm_config_cache=" + home,
			"npm_config_userconfig=" + filepath.Join(home, "user"), "npm_config_globalconfig=" + filepath.Join(home, "global"),
			"npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false",
		}
	}
	t.Run("npx without arguments", func(t *testing.T) {
		must(t, dist, nil, "npx", "--version")
		expectCapture(t, settings(), "npx", "-y", npmName)
	})

	prefix := filepath.Join(t.TempDir(), "my tööls")
	must(t, t.TempDir(), settings(), "npm", "install", "--global", "--prefix", prefix, "--offline", tarball(npmName), tarball(npmPackage(host())))
	tandem := filepath.Join(prefix, "bin", "tandem")
	binary := filepath.Join(prefix, "lib", "node_modules", npmPackage(host()), "tandem")
	t.Run("from files", func(t *testing.T) {
		expectBuild(t, tandem, r.version, r.commit)
		expectLicences(t, binary)
		expectCapture(t, nil, filepath.Join(prefix, "bin", npmName))
	})
	t.Run("killed", func(t *testing.T) { testKilledLauncher(t, filepath.Join(prefix, "bin", npmName)) })
	t.Run("launcher", func(t *testing.T) { testLauncher(t, tandem, binary) })
}

// serveRegistry offers the two packages on loopback, so that npm itself has to pick the platform's.
func serveRegistry(t *testing.T, version string, tarball func(name string) string) string {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	for _, name := range []string{npmName, npmPackage(host())} {
		var manifest map[string]any
		check(t, json.Unmarshal([]byte(must(t, "", nil, "tar", "-xzOf", tarball(name), "package/package.json")), &manifest))
		if manifest["scripts"] != nil {
			t.Errorf("%s has scripts", name)
		}
		manifest["dist"] = map[string]string{"tarball": server.URL + "/files/" + name}
		mux.HandleFunc("/files/"+name, func(w http.ResponseWriter, req *http.Request) { http.ServeFile(w, req, tarball(name)) })
		mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(map[string]any{
				"name": name, "dist-tags": map[string]string{"latest": version}, "versions": map[string]any{version: manifest},
			})
		})
	}
	return server.URL
}

// startHeld starts a command whose input stays open, as a client's does that only killed it. It writes a line and
// reads one. The rest of the output ends only when all processes that hold it are gone.
func startHeld(t *testing.T, cmd *exec.Cmd, line string) (first string, rest func() string) {
	stdin, toStdin, err := os.Pipe()
	check(t, err)
	fromStdout, stdout, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { toStdin.Close(); fromStdout.Close() })
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.TempDir(), stdin, stdout, stdout
	check(t, errors.Join(cmd.Start(), stdin.Close(), stdout.Close(), fromStdout.SetReadDeadline(time.Now().Add(jvmtest.Patience))))
	fmt.Fprintln(toStdin, line)
	lines := bufio.NewReader(fromStdout)
	first, err = lines.ReadString('\n')
	check(t, err)
	return first, func() string {
		out, err := io.ReadAll(lines)
		check(t, err)
		return fmt.Sprint(string(out), cmd.Wait())
	}
}

func testKilledLauncher(t *testing.T, command string) {
	cmd := exec.Command(command, "--read-only")
	cmd.Env = append(os.Environ(), jvmtest.Hub(t)...)
	first, rest := startHeld(t, cmd, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	if !strings.Contains(first, `"result"`) {
		t.Errorf("a ping gave %q", first)
	}
	check(t, cmd.Process.Kill())
	if got := rest(); got != "signal: killed" {
		t.Errorf("got %q", got)
	}
}

// testLauncher puts a script in the program's place, which shows what reaches it.
func testLauncher(t *testing.T, tandem, binary string) {
	check(t, os.Remove(binary))
	check(t, os.WriteFile(binary, []byte(`#!/bin/sh
trap 'echo INT; exit 11' INT; trap 'echo TERM; exit 12' TERM; trap 'echo HUP; exit 13' HUP
printf '[%s]' "$@"; echo
read -r line; eval "$line"
`), 0o755))
	start := func(line string) (*exec.Cmd, func() string) {
		cmd := exec.Command(tandem, "two words", "$HOME", "")
		first, rest := startHeld(t, cmd, line)
		if first != "[two words][$HOME][]\n" {
			t.Errorf("the program's arguments were %q", first)
		}
		return cmd, rest
	}
	for line, want := range map[string]string{
		"echo out; echo err >&2; exit 7": "out\nerr\nexit status 7",
		"trap - TERM; kill -TERM $$":     "signal: terminated",
	} {
		_, rest := start(line)
		if got := rest(); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	for signal, want := range map[syscall.Signal]string{
		syscall.SIGINT: "INT\nexit status 11", syscall.SIGTERM: "TERM\nexit status 12", syscall.SIGHUP: "HUP\nexit status 13",
	} {
		// A shell can miss a signal that comes just before it blocks in read, so it polls.
		cmd, rest := start("while kill -0 $PPID; do sleep 0.01; done")
		check(t, cmd.Process.Signal(signal))
		if got := rest(); got != want {
			t.Errorf("%v: got %q, want %q", signal, got, want)
		}
	}

	refused := func(want string) {
		t.Helper()
		if _, err := output("", nil, tandem); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "    at ") {
			t.Errorf("got %v; want a plain message with %q", err, want)
		}
	}
	check(t, os.Chmod(binary, 0o644))
	refused("cannot run")
	check(t, os.WriteFile(filepath.Join(filepath.Dir(binary), "package.json"), []byte(`{"version":"9.9.9"}`), 0o644))
	refused("has the version 9.9.9")
	check(t, os.RemoveAll(filepath.Dir(binary)))
	refused(npmPackage(host()) + ", which holds the program, is not installed")
}
