package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// must runs a program that has to succeed.
func must(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	if _, err := exec.LookPath(argv[0]); err != nil && !filepath.IsAbs(argv[0]) {
		jvmtest.Missing(t, argv[0])
	}
	out, err := output(dir, env, argv...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// git ignores the user's settings. Its fixed date gives the same files the same commit id.
func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME=test", role+"EMAIL=test@example.invalid", role+"DATE=2026-01-02T05:04:05+02:00")
	}
	return must(t, dir, env, append([]string{"git"}, args...)...)
}

func TestVersionFollowsGit(t *testing.T) {
	dir := t.TempDir()
	expect := func(dir, want string) {
		t.Helper()
		r, err := describe(dir, "")
		check(t, err)
		if before, after, found := strings.Cut(want, "STAMP"); found {
			want = before + "20260102030405-" + git(t, dir, "rev-parse", "HEAD")[:12] + after
		}
		if r.version != want || parseVersion(r.version) == nil {
			t.Errorf("version %q, want %q", r.version, want)
		}
	}
	commit := func(text string) {
		check(t, os.WriteFile(filepath.Join(dir, "file"), []byte(text), 0o644))
		git(t, dir, "add", "file")
		git(t, dir, "commit", "-m", text)
	}
	expect(dir, "0.0.0-dev")
	git(t, dir, "init")
	commit("first")
	git(t, dir, "tag", "very-odd")
	expect(dir, "0.0.0-STAMP")
	git(t, dir, "tag", "v1.9.0-rc.1")
	expect(dir, "1.9.0-rc.1")
	commit("second")
	expect(dir, "1.9.0-rc.1.0.STAMP")
	git(t, dir, "tag", "v1.9.0")
	expect(dir, "1.9.0")
	check(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o644))
	expect(dir, "1.9.1-0.STAMP.dirty")
	commit("third")
	expect(dir, "1.9.1-0.STAMP")

	shallow := t.TempDir()
	git(t, dir, "clone", "--depth=1", "--no-local", ".", shallow)
	git(t, shallow, "switch", "--detach")
	expect(shallow, "0.0.0-STAMP")
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, version := range []string{"1.2", "abc1234", "1.2.3+build", "1.2.3-01", "01.2.3", "1.2.3 -X a=b", "../1.2.3"} {
		if _, err := describe(t.TempDir(), version); err == nil {
			t.Errorf("took the version %q", version)
		}
	}
	if _, err := parsePlatforms("linux/amd64 linux/x64"); err == nil || !strings.Contains(err.Error(), "windows/arm64") {
		t.Errorf("an unknown platform gave %v; want the choices", err)
	}
	got, err := parsePlatforms("windows/amd64,linux/arm64 windows/amd64")
	if want := []platform{{"windows", "amd64"}, {"linux", "arm64"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := joinLicences(map[string][]string{"example.org/bare": {t.TempDir()}}); err == nil {
		t.Error("a library without a licence was packed")
	}
}
