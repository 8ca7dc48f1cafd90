package classpath

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestSourcesOfACopiedJarAreInTheCaches(t *testing.T) {
	const maven = ".m2/repository/org/shop/till/1.0/till-1.0-sources.jar"
	const gradle = ".gradle/caches/modules-2/files-2.1/org.shop/till/1.0/2e/till-1.0-sources.jar"
	home, err := filepath.EvalSymlinks(tree(t, map[string]string{
		"lib/other.jar": archive(t, map[string]string{"other/A.class": class("other/A", "B")}),
		"lib/till-1.0.jar": archive(t, map[string]string{
			"shop/Till.class": class("shop/Till", "B"), "META-INF/maven/org.shop/till/pom.properties": "", "META-INF/maven/org.x/bundled/pom.properties": "",
		}),
		maven: "", gradle: "",
	}))
	must(t, err)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	index, jar := New(home, []string{"lib/*"}), filepath.Join(home, "lib/till-1.0.jar")
	want := []string{filepath.Join(home, gradle), filepath.Join(home, maven), jar}
	if got := index.SourceArchives(t.Context(), "shop/Till.java"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, _ := index.EntryOf(t.Context(), "shop/Till.java"); got != jar {
		t.Errorf("the entry is %q", got)
	}
	if got, ok := index.EntryOf(t.Context(), "shop/Gone.java"); ok {
		t.Errorf("a file without classes has the entry %q", got)
	}
}
