//go:build all && unix

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/pythontest"
)

// spelling is what the languages write differently. The suite has no other knowledge of them.
type spelling struct {
	runtime, title string
	// Expressions at the lines of price.
	length, getter, lookup, hasCustomer string
	// baseException is the class that SoldOut extends, and message the expression for its message.
	baseException, message string
	// foreign is a source file of another runtime.
	foreign string
	// classes says that the runtime has what only class files allow: lists of classes, reloading, watched fields.
	classes bool
	// listening are the interpreter's options that let a debugger attach to a port.
	listening func(port int) []string
}

var (
	java = spelling{
		runtime: "jvm", title: "a JVM", foreign: "other.py", classes: true,
		length: "order.items.size()", getter: "order.getWeight()", lookup: `order.stock["tea"]`, hasCustomer: "order.customer != null && quantity > 2",
		baseException: "RuntimeException", message: "e.getMessage()",
		listening: func(port int) []string {
			return []string{fmt.Sprintf("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:%d", port)}
		},
	}
	python = spelling{
		runtime: "python", title: "Python", foreign: "other.js",
		length: "len(order.items)", getter: "order.weight", lookup: `order.stock["tea"]`, hasCustomer: "order.customer is not None and quantity > 2",
		baseException: "RuntimeError", message: "e.args[0]",
		listening: func(port int) []string {
			return []string{"-m", "debugpy", "--listen", fmt.Sprintf("127.0.0.1:%d", port)}
		},
	}
	javaScript = spelling{
		runtime: "node", title: "Node.js", foreign: "other.py",
		length: "order.items.length", getter: "order.weight", lookup: `order.stock.get("tea")`, hasCustomer: "order.customer !== null && quantity > 2",
		baseException: "Error", message: "e.message",
		listening: func(port int) []string { return []string{fmt.Sprintf("--inspect=127.0.0.1:%d", port)} },
	}
)

// language is the program in one language, for one interpreter.
type language struct {
	spelling
	// folders are copied into each workspace, to which the other paths are relative.
	folders []string
	// source has the breakpoints, and program is the file that a launch names.
	source, program string
	executable      string
	// arguments make the executable run the program.
	arguments []string
}

func testdata(name string) string {
	return filepath.Join(jvmtest.Root(), "testdata", "conformance", name)
}

// eachLanguage runs a parallel subtest for each. A tool that is missing skips only those that need it.
func eachLanguage(t *testing.T, test func(*testing.T, language)) {
	run := func(name string, prepare func(t *testing.T) language) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, prepare(t))
		})
	}
	run("java", func(t *testing.T) language {
		fixture := jvmtest.Compile(t, jvmtest.Default(t), "conformance/java")
		return language{
			spelling: java, folders: []string{fixture.Sources, fixture.Classes}, source: "Shop.java", program: "Shop.java",
			executable: fixture.JDK.Tool("java"), arguments: append(jvmtest.QuickStart(), "-cp", ".", "Shop"),
		}
	})
	t.Run("python", func(t *testing.T) {
		t.Parallel()
		pythontest.Each(t, func(t *testing.T, interpreter pythontest.Python) {
			test(t, script(python, interpreter.Path, testdata("python"), "shop.py", "shop.py"))
		})
	})
	built := t.TempDir()
	compile := sync.OnceValue(func() error { return compileTypeScript(built) })
	for _, variant := range []struct {
		name, source, program string
		node                  func(testing.TB) string
	}{
		{"commonjs", "shop.cjs", "shop.cjs", jstest.Node},
		{"esm", "shop.mjs", "shop.mjs", jstest.Node22},
		{"typescript", "shop.ts", "out/shop.js", jstest.Node},
	} {
		run(variant.name, func(t *testing.T) language {
			node := variant.node(t)
			if _, err := os.Stat(typeScript()); err != nil {
				jvmtest.Missing(t, "TypeScript; `make vscode-extension/node_modules` installs it")
			}
			check(t, compile())
			return script(javaScript, node, filepath.Join(built, variant.name), variant.source, variant.program)
		})
	}
}

func script(spelt spelling, executable, folder, source, program string) language {
	return language{spelt, []string{folder}, source, program, executable, []string{program}}
}

func typeScript() string {
	return filepath.Join(jvmtest.Root(), "vscode-extension", "node_modules", "typescript")
}

func compileTypeScript(into string) error {
	out, err := exec.Command("node", filepath.Join(testdata("node"), "build.cjs"), typeScript(), into).CombinedOutput()
	if err != nil {
		return fmt.Errorf("compiling shop.ts: %w\n%s", err, out)
	}
	return nil
}
