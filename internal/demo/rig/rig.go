// Package rig is what the demo and the benchmark share: a compiled Java program, a private hub and an MCP client.
// It does outside tests what jvmtest and mcptest do inside them.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// JDK is a JDK's home. The empty one is that on PATH.
type JDK string

// Tool names one of the JDK's programs.
func (j JDK) Tool(name string) string {
	if j == "" {
		return name
	}
	return filepath.Join(string(j), "bin", name)
}

// Compile compiles the sources of one package's folder, with debug information.
func (j JDK) Compile(ctx context.Context, folder, classes string) error {
	files, _ := filepath.Glob(filepath.Join(folder, "*.java"))
	if len(files) == 0 {
		return fmt.Errorf("no Java sources in %s; run this from the top of the checkout", folder)
	}
	args := append([]string{"-g", "-encoding", "UTF-8", "-d", classes}, files...)
	if out, err := exec.CommandContext(ctx, j.Tool("javac"), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("compiling %s, which needs a JDK on PATH or in JAVA_HOME: %w\n%s", folder, err, out)
	}
	return nil
}

// Line returns the number of the line that ends with the comment "// MARKER" or "# MARKER".
func Line(file, marker string) (int, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); strings.HasSuffix(line, "// "+marker) || strings.HasSuffix(line, "# "+marker) {
			return i + 1, nil
		}
	}
	return 0, fmt.Errorf("no marker %s in %s", marker, file)
}
