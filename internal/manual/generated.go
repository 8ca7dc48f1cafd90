// Package manual is for tests. It keeps the generated parts of the docs in step with the code, and its own test
// follows the manual's links.
package manual

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// Check fails unless the marked part of the page at path is generated. With -update it rewrites that part.
// pkg is the caller's folder in the module, such as "mcp"; the first mark and the failure name it in the command to run.
func Check(t *testing.T, path, pkg, generated string) {
	t.Helper()
	begin := "<!-- Generated: " + command(pkg) + " -->\n"
	const end = "<!-- End of the generated part -->\n"
	CheckFile(t, path, pkg, func(page string) string {
		before, rest, _ := strings.Cut(page, begin)
		_, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("%s needs these marks around its generated part:\n%s%s", path, begin, end)
		}
		return before + begin + generated + end + after
	})
}

// CheckFile is Check for a file that cannot hold marks: regenerate turns its text into what it should be.
func CheckFile(t *testing.T, path, pkg string, regenerate func(text string) string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	current := strings.ReplaceAll(string(content), "\r\n", "\n") // as git may check it out on Windows
	switch wanted := regenerate(current); {
	case wanted == current:
	case *update:
		if err := os.WriteFile(path, []byte(wanted), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s is out of date; run %s\n%s", path, command(pkg), cmp.Diff(current, wanted))
	}
}

func command(pkg string) string {
	return "go test ./" + pkg + " -run Manual -update"
}
