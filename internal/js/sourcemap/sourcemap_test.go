package sourcemap

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// plain has, by generated line: columns 0 and 4 from a.ts, and 9 from nowhere; nothing; 2 from b.ts and 18 from a.ts.
const plain = `{"version":3,"sources":["a.ts","b.ts"],"names":["total"],"mappings":"AAAA,IAEEA,K;;ECGF,gBDHM"}`

func mustParse(t *testing.T, text, base string) *Map {
	t.Helper()
	m, err := Parse([]byte(text), base)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestBothDirections(t *testing.T) {
	m := mustParse(t, "\ufeff)]}'\r\n"+plain, "")
	total := Mapping{Position{0, 4}, 0, Position{2, 2}, "total"}
	last := Mapping{Position{2, 18}, 0, Position{2, 6}, ""}
	for at, want := range map[Position]*Mapping{
		{0, 3}: {}, {0, 4}: &total, {0, 8}: &total, {0, 9}: nil, {1, 0}: nil, {2, 1}: nil,
		{2, 2}: {Position{2, 2}, 1, Position{5, 0}, ""}, {2, 99}: &last, {3, 0}: nil, {-1, 0}: nil,
	} {
		if got, ok := m.Original(at); ok != (want != nil) || ok && got != *want {
			t.Errorf("Original(%v) = %v, %v; want %v", at, got, ok, want)
		}
	}
	if diff := cmp.Diff([]Mapping{total, last}, m.Generated(0, 2)); diff != "" {
		t.Error(diff)
	}
	if got := m.Generated(0, 1); got != nil {
		t.Errorf("a line without code has %v", got)
	}
	if line, ok := m.NextLine(0, 1); line != 2 || !ok {
		t.Errorf("NextLine(0, 1) = %d, %v", line, ok)
	}
	if line, ok := m.NextLine(0, 3); ok {
		t.Errorf("NextLine ran into the next source, to line %d", line)
	}
}

func TestIndexMap(t *testing.T) {
	m := mustParse(t, `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":`+plain+`},
		{"offset":{"line":2,"column":30},"map":{"version":3,"sources":["c.ts"],"names":["n"],"mappings":"CAAAA;CACA"}}]}`, "")
	want := []Mapping{{Position{2, 31}, 2, Position{0, 0}, "n"}, {Position{3, 1}, 2, Position{1, 0}, ""}}
	if diff := cmp.Diff(want, slices.Concat(m.Generated(2, 0), m.Generated(2, 1))); diff != "" {
		t.Error(diff)
	}
}

func TestBadMaps(t *testing.T) {
	with := func(mappings string) string { return `{"version":3,"sources":["a"],"mappings":"` + mappings + `"}` }
	for text, want := range map[string]string{
		"<html>": "not valid", `{"version":2,"mappings":""}`: "version is 2", `{"version":3}`: "no mappings",
		with("AA"): "damaged", with(";D"): "line 2 are damaged", with("g"): "damaged", with("A!"): "damaged",
		with("AAAAAA"): "damaged", with("gggggggggB"): "damaged", with("+/////D,C"): "damaged", with("ACAA"): "not listed",
		`{"sections":[{"offset":{"line":-1},"map":` + plain + `}]}`: "negative",
	} {
		if _, err := Parse([]byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestLoad(t *testing.T) {
	dir := write(t, map[string]string{"maps/a b.map": plain, "maps/c#.map": plain, "huge.map": ""})
	if err := os.Truncate(filepath.Join(dir, "huge.map"), MaxSize+1); err != nil {
		t.Fatal(err)
	}
	script, page := filepath.Join(dir, "a.js"), "http://localhost:5173/src/a.js?t=1"
	beside, inMaps := FileURL(filepath.Join(dir, "a.ts")), FileURL(filepath.Join(dir, "maps/a.ts"))
	fetch := func(address string) ([]byte, error) {
		if address != "http://localhost:5173/maps/a.map" {
			return nil, os.ErrNotExist
		}
		return []byte(plain), nil
	}
	for _, c := range []struct {
		script, reference string
		fetch             Fetch
		want              string
	}{
		{script, "data:application/json;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(plain)), nil, beside},
		{script, "data:application/json," + url.PathEscape(plain), nil, beside},
		{script, "data:;base64,!", nil, "damaged"},
		{script, "maps/a%20b.map", nil, inMaps},
		{FileURL(script), "maps/a b.map", nil, inMaps},
		{script, "maps/c#.map", nil, inMaps},
		{script, "gone.map", nil, "gone.map"},
		{script, "maps", nil, "not a regular file"},
		{script, "huge.map", nil, "larger than 128 MiB"},
		{page, "../maps/a.map", fetch, "http://localhost:5173/maps/a.ts"},
		{page, "../maps/a.map", nil, "not a local file"},
		{page, FileURL(filepath.Join(dir, "maps/a b.map")), fetch, "may not name a local file"},
	} {
		m, err := Load(c.script, c.reference, c.fetch)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && m.Sources[0].URL != c.want {
			t.Errorf("%s: got %v, %v; want %s", c.reference, m, err, c.want)
		}
	}
}

func TestReference(t *testing.T) {
	for script, want := range map[string]string{
		"a()\r\n//# sourceMappingURL=a.map\r\n":                     "a.map",
		"a();//@ sourceMappingURL=a.map\n//# sourceURL=b\n":         "a.map",
		"//# sourceMappingURL=old\n/*# sourceMappingURL=new.map */": "new.map",
		"s = `\n//# sourceMappingURL=a.map\n`":                      "",
		`s = "//# sourceMappingURL=" + name`:                        "",
		"sourceMappingURL=1":                                        "",
	} {
		if got := Reference(script); got != want {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	const text = "let a\nlet b\n"
	dir := write(t, map[string]string{
		"src/a.ts": "other", "web/package.json": "{}", "web/src/a.ts": "\ufefflet a\r\nlet b\r\n", "web/src/50% #1.ts": text, "lib/b.ts": text,
	})
	web, bundle, page := filepath.Join(dir, "web"), filepath.Join(dir, "web/dist/main.js"), "http://localhost/src/a.ts?t=1"
	for _, c := range []struct{ base, sourceRoot, name, content, root, want string }{
		{bundle, "", "../src/a.ts", "", dir, "web/src/a.ts"},
		{bundle, "", "../src/a.ts", "edited since", dir, "web/src/a.ts"},
		{bundle, "../src", "a.ts", "", dir, "web/src/a.ts"},
		{bundle, "", `..\src\a.ts`, "", dir, "web/src/a.ts"},
		{bundle, "", "../src/50% #1.ts", "", dir, "web/src/50% #1.ts"},
		{bundle, "", "../src/50%25%20%231.ts", "", dir, "web/src/50% #1.ts"},
		{bundle, "x", FileURL(filepath.Join(dir, "lib/b.ts")), "", dir, "lib/b.ts"},
		{bundle, "", "webpack://shop/./src/a.ts", "", dir, "web/src/a.ts"},
		{bundle, "", "webpack://@scope/shop/./src/a.ts", text, dir, "web/src/a.ts"},
		{bundle, "webpack:///", "src/a.ts", text, dir, "web/src/a.ts"},
		{bundle, "", "webpack://shop/../lib/b.ts", text, dir, "lib/b.ts"},
		{bundle, "", "webpack://shop/./src/a.ts?1f2e", "a loader's output", dir, ""},
		{bundle, "", "webpack://shop/webpack/bootstrap", text, dir, ""},
		{bundle, "", "/built/elsewhere/lib/b.ts", text, dir, "lib/b.ts"},
		{bundle, "", "/built/elsewhere/lib/b.ts", "", dir, ""},
		{page, "", "a.ts", text, web, "web/src/a.ts"},
		{page, "", "/@fs" + strings.TrimPrefix(FileURL(dir), "file://") + "/lib/b.ts", "", web, "lib/b.ts"},
	} {
		doc := map[string]any{"version": 3, "sourceRoot": c.sourceRoot, "sources": []string{c.name}, "mappings": ""}
		if c.content != "" {
			doc["sourcesContent"] = []string{c.content}
		}
		data, _ := json.Marshal(doc)
		m := mustParse(t, string(data), c.base)
		want := ""
		if c.want != "" {
			want = filepath.Join(dir, c.want)
			onDisk, _ := os.ReadFile(want)
			if len(m.Find(want, c.root)) != 1 || m.Stale(0, onDisk) != (c.content == "edited since") {
				t.Errorf("%s: Find = %v, Stale = %v", c.name, m.Find(want, c.root), m.Stale(0, onDisk))
			}
		}
		if got := m.Path(0, c.root); got != want {
			t.Errorf("%s: Path = %q, want %q", c.name, got, want)
		}
		if m.Find(filepath.Join(dir, "src/a.ts"), c.root) != nil {
			t.Errorf("%s is taken for its namesake", c.name)
		}
	}
	served := mustParse(t, `{"version":3,"sources":["a.ts"],"sourcesContent":["let a\nlet b"],"mappings":""}`, page)
	if served.Find(filepath.Join(web, "src/a.ts"), dir) == nil {
		t.Error("the file of a project below the root is not found")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain, "file:///a/b.js")
	f.Add(`{"sections":[{"offset":{"line":1,"column":2},"map":`+plain+`}]}`, "http://a/b?c")
	f.Fuzz(func(t *testing.T, text, base string) {
		Reference(text)
		m, err := Parse([]byte(text), base)
		if err != nil {
			return
		}
		for _, s := range m.segments {
			if at, ok := m.Original(s.generated()); ok && !slices.Contains(m.Generated(at.Source, at.Original.Line), at) {
				t.Fatalf("%v does not lead back", at)
			} else if ok {
				m.Sources[at.Source].inProject()
			}
		}
	})
}
