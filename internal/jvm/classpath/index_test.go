package classpath

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

const manifest = "META-INF/MANIFEST.MF"

// class is an empty class file, whose superclass tells it from its namesakes.
func class(name, super string) string {
	data := []byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\x00\x05\x07\x00\x03\x07\x00\x04")
	for _, text := range []string{name, super} {
		data = append(binary.BigEndian.AppendUint16(append(data, 1), uint16(len(text))), text...)
	}
	return string(data) + "\x00\x00\x00\x01\x00\x02" + strings.Repeat("\x00", 8)
}

func archive(t *testing.T, files map[string]string) string {
	t.Helper()
	var data bytes.Buffer
	writer := zip.NewWriter(&data)
	for name, content := range files {
		file, err := writer.Create(name)
		must(t, err)
		_, err = file.Write([]byte(content))
		must(t, err)
	}
	must(t, writer.Close())
	return data.String()
}

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestIndex(t *testing.T) {
	dir := tree(t, map[string]string{
		"Top.class":                class("Top", "dot"),
		"classes/a/First.class":    class("a/First", "folder"),
		"classes/a/First$In.class": class("a/First$In", "folder"),
		"app.jar": archive(t, map[string]string{
			manifest:                                "Class-Path: app.jar gone.jar my%20de\r\n ps/dep.jar more/\r\n\r\n",
			"a/First.class":                         class("a/First", "app"),
			"a/Multi.class":                         class("a/Multi", "base"),
			"META-INF/versions/11/a/Multi.class":    class("a/Multi", "eleven"),
			"META-INF/versions/11/a/Only.class":     class("a/Only", "eleven"),
			"META-INF/versions/9/module-info.class": "",
			"module-info.class":                     "",
		}),
		"my deps/dep.jar":   archive(t, map[string]string{"b/Dep.class": class("b/Dep", "linked")}),
		"more/b/More.class": class("b/More", "linked"),
		"lib/boot.jar": "#!/bin/sh\nexit\n" + archive(t, map[string]string{
			"BOOT-INF/classes/c/Boot.class": class("c/Boot", "boot"),
			"b/Dep.class":                   class("b/Dep", "boot"),
		}),
		"lib/broken.jar":  "not a zip",
		"lib/ignored.zip": archive(t, map[string]string{"Ignored.class": class("Ignored", "zip")}),
		"web.war":         archive(t, map[string]string{"WEB-INF/classes/c/Web.class": class("c/Web", "web")}),
	})
	index := New(dir, []string{"missing", "classes", "app.jar", "lib/*", "missing/*", filepath.Join(dir, "web.war"), "."})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if names := index.Names(cancelled); len(names) > 0 {
		t.Errorf("a cancelled call listed %q", names)
	}

	var callers sync.WaitGroup
	for name, from := range map[string]string{
		"Top": "dot", "a.First": "folder", "a.Multi": "base", "a.Only": "eleven", "b.Dep": "linked", "b.More": "linked", "c.Boot": "boot", "c.Web": "web",
	} {
		callers.Go(func() {
			if got, ok := index.Class(t.Context(), name); !ok || got.Super != from {
				t.Errorf("%s: got %+v, want the one from %s", name, got, from)
			}
		})
	}
	want := []string{"Top", "a.First", "a.First$In", "a.Multi", "a.Only", "b.Dep", "b.More", "c.Boot", "c.Web"}
	if got := index.Names(t.Context()); !slices.Equal(got, want) {
		t.Errorf("Names = %q, want %q", got, want)
	}
	callers.Wait()
	for _, name := range []string{"", "a.Missing", "classes.a.First", "a/First", "..Top"} {
		if got, ok := index.Class(t.Context(), name); ok {
			t.Errorf("%q found %s", name, got.Name)
		}
	}
}

func TestWhatTheJarToolWrites(t *testing.T) {
	fixture := jvmtest.Compile(t, jvmtest.Default(t), "classfiles/shapes")
	jar, main := filepath.Join(t.TempDir(), "app.jar"), strings.Repeat("long.", 40)+"Main"
	if out, err := exec.Command(fixture.JDK.Tool("jar"), "cfe", jar, main, "-C", fixture.Classes, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got, err := MainClass(jar); got != main {
		t.Errorf("MainClass = %q, %v", got, err)
	}
	for _, entry := range []string{jar, fixture.Classes} {
		if got := New("", []string{entry}).Names(t.Context()); !slices.Equal(got, []string{"demo.Shapes", "demo.Shapes$Inner"}) {
			t.Errorf("%s has %q", entry, got)
		}
	}
}

func TestMainClassErrors(t *testing.T) {
	dir := tree(t, map[string]string{
		"section.jar": archive(t, map[string]string{manifest: "Manifest-Version: 1.0\r\n\r\nName: x\r\nMain-Class: a.B\r\n"}),
		"bare.jar":    archive(t, nil),
		"huge.jar":    archive(t, map[string]string{manifest: strings.Repeat(" ", maxFileBytes+1)}),
		"text.jar":    "text",
	})
	for name, want := range map[string]string{
		"section.jar": "no Main-Class", "bare.jar": "no Main-Class", "huge.jar": "larger than", "text.jar": "cannot read", "gone.jar": "cannot read", ".": "not a file",
	} {
		path := filepath.Join(dir, name)
		if _, err := MainClass(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
