package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tandem-debug/tandem/internal/source"
)

// findWorkspace returns the given folder, else the git root of the current folder, else the current folder.
// Links are resolved, so that clients which spell the path differently still meet.
func findWorkspace(given string) (string, error) {
	if given == "" {
		return workspaceAround(".")
	}
	return workspaceAt(given)
}

func workspaceAt(path string) (string, error) {
	dir, err := realDir(path)
	if err != nil {
		return "", fmt.Errorf("cannot use the workspace: %w; pass --workspace with a folder that exists", err)
	}
	return dir, nil
}

// workspaceAround returns the workspace of a client that is started in a folder.
func workspaceAround(path string) (string, error) {
	dir, err := workspaceAt(path)
	if err != nil {
		return "", err
	}
	for root := dir; ; root = filepath.Dir(root) {
		// In a worktree or a submodule, .git is a file.
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			return root, nil
		}
		if root == filepath.Dir(root) {
			return dir, nil
		}
	}
}

func realDir(path string) (string, error) {
	if err := source.CheckLocal(path); err != nil {
		return "", err
	}
	var current string
	if !filepath.IsAbs(path) {
		// The current folder is resolved first, or ".." would lead to the parent of a link.
		dir, err := os.Getwd()
		if err == nil {
			current, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		}
	}
	path, err := filepath.EvalSymlinks(source.Resolve(current, path))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return path, nil
}
