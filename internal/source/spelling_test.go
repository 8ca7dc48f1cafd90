package source

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestResolve(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems take some of these names for one")
	}
	const odd, composed, decomposed = "a b#1 100%/A.java", "caf\u00e9", "cafe\u0301"
	dir := write(t, t.TempDir(), map[string]string{odd: "", decomposed + "/" + composed + ".java": "", `back\slash`: "", "a%20b": ""})
	uri := url.URL{Scheme: "file", Path: filepath.Join(dir, odd)}
	for written, want := range map[string]string{
		odd: odd, uri.String(): odd, "file://localhost" + uri.EscapedPath(): odd, "FILE:" + uri.Path: odd,
		`.\a b#1 100%\A.java`: odd, dir + `\x\..\` + odd: odd, `lib\*`: "lib/*", `back\slash`: `back\slash`, "a%20b": "a%20b",
		composed + `\` + decomposed + ".java": decomposed + "/" + composed + ".java", composed + "/absent": decomposed + "/absent",
	} {
		if got := Resolve(dir, written); got != filepath.Join(dir, want) {
			t.Errorf("%q is %q, want %q", written, got, want)
		}
		if err := CheckLocal(written); err != nil {
			t.Error(err)
		}
	}
	for _, written := range []string{`C:\shop`, "c:/shop", `\\nas\shop`, "file:///c%3A/shop", "file://nas/shop"} {
		if CheckLocal(written) == nil {
			t.Errorf("%s passes as a path of this machine", written)
		}
	}
}

func TestURIsOnWindows(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///c%3A/my%20shop": `c:\my shop`, "file:/C:/a": `C:\a`, "file://C:/a": `C:\a`, "file://nas/share/a": `\\nas\share\a`,
	} {
		if got := fromURI(uri, true); got != want {
			t.Errorf("%s is %s, want %s", uri, got, want)
		}
	}
}

func TestFinderFollowsLinksOnceAndComposesNames(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{
		"shop/app/B.java": "package a;", "shop/Cafe\u0301.java": "package a;", "shared/a/A.java": "package a;", "output/C.java": "",
	})
	in := func(path string) string { return filepath.Join(dir, path) }
	for link, target := range map[string]string{
		"shop/app/src": "shared", "shop/app/twice": "shared", "shop/up": ".", "shop/alias": "shop/app", "shared/back": "shop",
		"shop/app/z/B.java": "shop/app/B.java", "shop/bazel-out": "output",
	} {
		_ = os.MkdirAll(filepath.Dir(in(link)), 0o700)
		if err := os.Symlink(in(target), in(link)); err != nil {
			t.Skipf("cannot make a link: %v", err)
		}
	}
	finder := NewFinder(in("shop"))
	for name, path := range map[string]string{"A.java": "shop/app/src/a/A.java", "B.java": "shop/app/B.java", "Caf\u00e9.java": "shop/Cafe\u0301.java"} {
		for _, got := range [][]string{finder.Find("a/" + name), finder.Match(name)} {
			if len(got) != 1 || !Same(got[0], in(path)) {
				t.Errorf("%s is at %q, want %s", name, got, path)
			}
		}
	}
	if got := slices.Concat(finder.Match("C.java"), finder.Match(`a\A.java`)); len(got) != 1 || filepath.Base(got[0]) != "A.java" {
		t.Errorf("got %q, want A.java alone", got)
	}
}
