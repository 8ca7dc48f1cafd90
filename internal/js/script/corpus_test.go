//go:build all

package script

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

var corpus = flag.String("corpus", "", "a folder whose scripts are all compared with acorn, in place of a sample")

// packages returns the folder of the extension's npm packages, which has acorn, esbuild and TypeScript.
func packages(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(jvmtest.Root(), "vscode-extension", "node_modules")
	if _, err := os.Stat(filepath.Join(dir, "acorn")); err != nil {
		jvmtest.Missing(t, "the extension's npm packages (make tools)")
	}
	if _, err := exec.LookPath("node"); err != nil {
		jvmtest.Missing(t, "node")
	}
	return dir
}

func node(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), "node", args...)
	command.Env, command.Stderr = append(os.Environ(), "NODE_PATH="+packages(t)), os.Stderr
	return command
}

func sample(t *testing.T) []string {
	t.Helper()
	dir, every, largest := *corpus, 1, int64(4<<20)
	if dir == "" {
		dir, every, largest = packages(t), 12, 100<<10
	}
	paths, count := []string{"testdata/syntax.txt"}, 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".js", ".cjs", ".mjs"}, filepath.Ext(path)) {
			return err
		}
		if info, err := entry.Info(); err == nil && info.Size() <= largest {
			if count++; count%every == 0 {
				paths = append(paths, path)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAgreesWithAcorn(t *testing.T) {
	paths := sample(t)
	acorn := node(t, "testdata/acorn.cjs")
	acorn.Stdin = strings.NewReader(strings.Join(paths, "\n"))
	output, err := acorn.StdoutPipe()
	if err != nil || acorn.Start() != nil {
		t.Fatal("cannot start node", err)
	}
	defer func() { _ = acorn.Wait() }()
	files, size, compared := 0, 0, 0
	for i, lines := 0, json.NewDecoder(output); i < len(paths); i++ {
		var want []string
		if err := lines.Decode(&want); err != nil {
			t.Fatal(paths[i], err)
		}
		if want == nil && i > 0 {
			continue
		}
		text, _ := os.ReadFile(paths[i])
		s, err := Parse(string(text))
		if err != nil {
			t.Errorf("%s: %v", paths[i], err)
			continue
		}
		got := facts(s)
		for _, fact := range want {
			// The outline does not list the names in "export { a }", nor a callee named async.
			if _, known := got[fact]; !known && (!strings.HasPrefix(fact, "name") || got[fact[:strings.LastIndex(fact, " ")]]) {
				t.Errorf("%s lacks %q", paths[i], fact)
				break
			}
			got[fact] = false
		}
		for fact, open := range got {
			if open && !strings.HasPrefix(fact, "name") && !strings.HasPrefix(fact, "suspension") {
				t.Errorf("%s has %q too", paths[i], fact)
				break
			}
		}
		files, size, compared = files+1, size+len(text), compared+len(want)
	}
	if t.Logf("%d files, %d bytes, %d facts", files, size, compared); files < 100 {
		t.Error("too few files to tell")
	}
}

// facts describes a script as testdata/acorn.cjs does.
func facts(s *Script) map[string]bool {
	all := map[string]bool{}
	add := func(format string, args ...any) { all[fmt.Sprintf(format, args...)] = true }
	at := func(offset int) string {
		position := s.Position(offset)
		if s.Offset(position) != offset {
			return "a position that does not lead back"
		}
		return fmt.Sprintf("%d:%d", position.Line+1, position.Column)
	}
	span := func(span Span) string {
		if span == (Span{}) {
			return ""
		}
		return at(span.Start) + "-" + at(span.End)
	}
	for _, statement := range s.Statements {
		add("statement %s %t %t %s", span(statement.Span), statement.Bare, statement.Kind == Directive, span(statement.Value))
	}
	suspensions := slices.Clone(s.Suspensions)
	for _, f := range s.Functions {
		if suspensions = append(suspensions, f.Suspensions...); f.Name != staticBlock {
			add("function %s %s %t %t %d", span(f.Span), span(f.Body), f.Async, f.Generator, len(f.Params))
		}
	}
	for _, offset := range suspensions {
		add("suspension %s", at(offset))
	}
	for _, r := range s.references {
		declared := ""
		if v := s.Lookup(r.name, r.start); v != nil {
			declared = at(v.Declared)
		}
		add("name %s", at(r.start))
		add("name %s %s", at(r.start), declared)
	}
	return all
}
