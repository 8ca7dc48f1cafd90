// Command dist builds Tandem and packs it. The Makefile runs it at the top of the checkout:
//
//	dist [flags] binary FILE   the program alone
//	dist [flags] vsix FILE     one VS Code package
//	dist [flags] all FOLDER    for each platform an archive, a VS Code package and an npm package, with checksums
//
// The same commit, Go and Node.js give the same bytes.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func main() {
	version := flag.String("version", "", "a semantic `version` (default: from git)")
	platforms := flag.String("platforms", "", "a `list` such as \"linux/amd64 darwin/arm64\" (default: all six)")
	flag.Parse()
	if err := run(*version, *platforms, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(version, platformList string, args []string) error {
	const usage = "usage: dist [-version V] [-platforms LIST] binary FILE | vsix FILE | all FOLDER"
	if len(args) != 2 {
		return errors.New(usage)
	}
	r, err := describe(".", version)
	if err != nil {
		return err
	}
	if args[0] == "binary" { // for any platform that Go has
		system, arch, _ := strings.Cut(platformList, "/")
		return r.compile(platform{system, arch}, args[1])
	}
	platforms, err := parsePlatforms(platformList)
	if err != nil {
		return err
	}
	switch {
	case args[0] == "all":
		return r.packAll(platforms, args[1])
	case args[0] == "vsix" && len(platforms) == 1:
		program, err := r.build(platforms[0])
		if err != nil {
			return err
		}
		return r.packExtension(program, args[1])
	}
	return errors.New(usage)
}

// output runs a program with env added to the environment, and returns what it printed.
func output(dir string, env []string, argv ...string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
