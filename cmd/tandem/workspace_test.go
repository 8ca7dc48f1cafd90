//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindWorkspace(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	at := func(name string) string { return filepath.Join(top, name) }
	for _, dir := range []string{"repo/.git", "repo/src/deep", "repo/tree/src", "plain"} {
		err = errors.Join(err, os.MkdirAll(at(dir), 0o755))
	}
	if err := errors.Join(err,
		os.WriteFile(at("repo/tree/.git"), []byte("gitdir: ../.git/worktrees/tree\n"), 0o644),
		os.Symlink(at("repo/src/deep"), at("link")),
	); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, given, want string }{
		{"repo/src/deep", "", "repo"},
		{"repo/tree/src", "", "repo/tree"},
		{"link", "", "repo"},
		{"plain", "", "plain"},
		{"repo", "src", "repo/src"},
		{"link", "..", "repo/src"},
		{"plain", at("link"), "repo/src/deep"},
	} {
		t.Chdir(at(c.from))
		if got, err := findWorkspace(c.given); got != at(c.want) {
			t.Errorf("%q from %s: got %s, %v; want %s", c.given, c.from, got, err, at(c.want))
		}
	}
	for _, bad := range []string{at("absent"), at("repo/tree/.git")} {
		if _, err := findWorkspace(bad); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}
