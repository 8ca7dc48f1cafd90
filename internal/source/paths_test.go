package source

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBuiltInto(t *testing.T) {
	const root, core, web, webTest = "src/main/java/", "core/src/main/java/", "core-web/src/main/java/", "core-web/src/test/java/"
	const plain, nested = "../plain/", "../plain/day2/"
	dir := Real(filepath.Join(write(t, t.TempDir(), map[string]string{"built/pom.xml": "", "built/core-web/pom.xml": ""}), "built"))
	below := func(roots ...string) (files []string) {
		for _, root := range roots {
			files = append(files, filepath.Join(dir, root, "a/B.java"))
		}
		return files
	}
	all := below(root, core, web, webTest, plain, nested)
	for entry, want := range map[string][]string{
		"target/classes":                       below(root),
		"core/build/classes/java/main":         below(core),
		"core-web/target/classes":              below(web),
		"core-web/target/test-classes":         below(webTest),
		"out/production/core":                  below(core),
		"../repository/core-web-1.0.jar":       below(web),
		"../repository/core-2.1-SNAPSHOT.jar":  below(core),
		"../repository/core-elsewhere-1.0.jar": all,
		"../plain/day2":                        below(nested),
		"../plain/out":                         below(plain, nested),
	} {
		if got := BuiltInto(filepath.Join(dir, entry), all, "a/B.java"); !slices.Equal(got, want) {
			t.Errorf("%s is from %q, want %q", entry, got, want)
		}
	}
}

func TestRespell(t *testing.T) {
	dir := Real(write(t, t.TempDir(), map[string]string{"data/app/a/A.java": "", "data/app/b/B.java": "", "data/C.java": "", "home/D.java": ""}))
	in := func(path string) string { return filepath.Join(dir, path) }
	if err := os.Symlink(in("data/app"), in("home/app")); err != nil {
		t.Skipf("cannot make a link: %v", err)
	}
	for _, c := range []struct {
		path    string
		samples []string
		want    string
	}{
		{"data/app/b/B.java", []string{"home/app/a/A.java"}, "home/app/b/B.java"},
		{"data/app/b/B.java", []string{"home/app", "home/D.java"}, "home/app/b/B.java"},
		{"data/app/b/B.java", []string{"home/app", "data/app/a/A.java"}, "data/app/b/B.java"},
		{"data/C.java", []string{"home/app/a/A.java"}, "data/C.java"},
		{"home/app/a/A.java", nil, "data/app/a/A.java"},
	} {
		for i := range c.samples {
			c.samples[i] = in(c.samples[i])
		}
		if got := Respell(in(c.path), c.samples); got != in(c.want) {
			t.Errorf("%s after %q is %s, want %s", c.path, c.samples, got, c.want)
		}
	}
}
