//go:build all

package patch

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/target"
)

var corpus = flag.String("corpus", "", "a folder whose scripts are all patched on every line and compiled; it also turns on the slow comparison of real packages")

// awkward are captures that are syntax errors in some places.
var awkward = []string{"this", "arguments", "named", "this.#own"}

// everywhere patches a script with a capture point on every line, and ranges of several lengths over all of them.
func everywhere(t *testing.T, p *Patcher, text string, captures []string, maxHits int, lengths ...int) string {
	t.Helper()
	lines := strings.Count(text, "\n") + 1
	for _, length := range append(lengths, 0) {
		for line := 1; line <= lines; line += max(1, length) {
			b := target.Breakpoint{ID: target.BreakpointID(fmt.Sprint(line, "+", length)), Place: target.Place{File: "/a.js", Line: line}, MaxHits: maxHits}
			if length > 0 {
				b.Place.EndLine = line + length - 1
			} else {
				b.Captures, b.Stack = captures, 2
			}
			if err := p.Set(b, testReading); err != nil {
				t.Fatal(err)
			}
		}
	}
	result := p.Script(Source{URL: "/a.js", File: "/a.js", Text: text})
	for _, o := range result.Outcomes {
		if strings.Contains(o.Reason, "served unchanged") {
			t.Fatal(o.Reason)
		}
	}
	return result.Text
}

// sameResult runs a script as it is and patched everywhere.
func sameResult(t *testing.T, text string, captures []string, maxHits int, lengths ...int) {
	t.Helper()
	r := newRig(t)
	want, patched := r.run("a.js", text), everywhere(t, r.Patcher, text, captures, maxHits, lengths...)
	const fewest = 500
	if diff := cmp.Diff(want, r.run("a.js", patched)); diff != "" || len(r.taken()) < fewest {
		t.Errorf("with %d entries:\n%s", len(r.taken()), diff)
	}
	if diff := cmp.Diff(want, r.run("a.js", "delete globalThis.location;"+patched)); diff != "" {
		t.Errorf("where the runtime cannot start:\n%s", diff)
	}
	t.Log(len(r.taken()), "entries")
}

func TestProbesChangeNothing(t *testing.T) {
	sameResult(t, read(t, "testdata/tricky.js"), awkward, 2, 1, 3, 1000)
}

func TestRealPackagesAnswerAlike(t *testing.T) {
	if *corpus == "" {
		t.Skip("it needs -corpus")
	}
	for file, use := range map[string]string{
		"acorn/dist/acorn.js": `[sample, 'let a, a', '/(?<a>.)\\k<b>/u'].map((text) => {
			try { return acorn.parse(text, { ecmaVersion: 'latest' }) } catch (error) { return error.message } })`,
		"esquery/dist/esquery.js": `['Function > * ReturnStatement', 'CallExpression[callee.name=/^se/]:not(:has(Literal))'].map((query) =>
			esquery(require('acorn').parse(sample, { ecmaVersion: 'latest' }), query).map((node) => node.start))`,
	} {
		t.Run(file, func(t *testing.T) {
			text := fmt.Sprintf("%s\nconst sample = %q\nglobalThis.result = %s", read(t, filepath.Join(packages(t), file)), read(t, "testdata/tricky.js"), use)
			sameResult(t, text, []string{"this.pos"}, 2, 40)
		})
	}
}

func TestCorpusStillCompiles(t *testing.T) {
	if *corpus == "" {
		t.Skip("it needs -corpus")
	}
	r, dir := newRig(t), t.TempDir()
	var pairs []string
	err := filepath.WalkDir(*corpus, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(file, "js") {
			return err
		}
		if text := read(t, file); len(text) < 100<<10 {
			t.Run(file, func(t *testing.T) {
				patched := filepath.Join(dir, fmt.Sprint(len(pairs)))
				pairs, err = append(pairs, file, patched), os.WriteFile(patched, []byte(everywhere(t, newPatcher(), text, awkward, 0, 7)), 0o600)
			})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	const compare = `const fs = require('fs'), vm = require('vm'), files = fs.readFileSync(0, 'utf8').split('\n')
		const compiles = (file) => [vm.Script, vm.SourceTextModule].map((Kind) => { try { return !!new Kind(fs.readFileSync(file, 'utf8')) } catch { return false } }).join()
		for (let i = 0; i < files.length; i += 2) if (compiles(files[i]) !== compiles(files[i + 1])) console.log(files[i])`
	if differing := r.node(strings.Join(pairs, "\n"), "--experimental-vm-modules", "-e", compare); differing != "" {
		t.Errorf("these compile differently:\n%s", differing)
	}
	t.Log(len(pairs)/2, "scripts")
}
