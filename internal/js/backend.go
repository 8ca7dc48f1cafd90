// Package js is the back end for Node.js, and for pages in Chromium. It speaks the Chrome DevTools Protocol to them.
package js

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/internal/js/probe"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/target"
)

var nodeRuntime = target.Runtime{
	Name: "node", Title: "Node.js", RootException: target.AnyException,
	Extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".html"},
}

var (
	nodeTools   = []string{"npm", "npx", "yarn", "pnpm", "corepack", "tsx", "ts-node", "nodemon", "jest", "vitest", "mocha"}
	browsers    = []string{"chrome", "chromium", "chromium-browser", "google-chrome", "google chrome", "msedge", "headless_shell", "chrome-headless-shell"}
	nodeShebang = regexp.MustCompile(`^#!.*\b(node|nodejs|tsx)\b`)
)

// Backend debugs Node.js processes and pages.
type Backend struct{ log logrus.FieldLogger }

// New returns the back end.
func New(log logrus.FieldLogger) *Backend { return &Backend{log: log} }

// Runtime is part of target.Backend.
func (*Backend) Runtime() target.Runtime { return nodeRuntime }

// CheckExpression is part of target.Backend.
func (*Backend) CheckExpression(text string) error { return probe.CheckExpression(text) }

// Listen is part of target.Backend.
func (*Backend) Listen(launch.Listen) (target.Listener, error) {
	return nil, nodeRuntime.Lacks("listening for programs", "launch their command, or start one with --inspect-brk and attach to it")
}

// Recognises is part of target.Backend.
func (*Backend) Recognises(argv []string, dir string, getenv func(string) string) bool {
	name := programName(argv[0])
	if isNode(argv[0]) || slices.Contains(nodeTools, name) || slices.Contains(browsers, name) || nodeRuntime.Owns(argv[0]) {
		return true
	}
	file, err := os.Open(findProgram(argv[0], dir, getenv("PATH")))
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	return nodeShebang.MatchString(line)
}

func programName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func isNode(path string) bool {
	name := programName(path)
	return name == "node" || name == "nodejs"
}

// findProgram returns the file that a command's first word names, or "".
func findProgram(name, dir, searchPath string) string {
	folders := []string{""}
	if filepath.Base(name) == name {
		folders = filepath.SplitList(searchPath)
	}
	for _, folder := range folders {
		if path := within(dir, filepath.Join(folder, name)); isFile(path) {
			return path
		}
	}
	return ""
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
