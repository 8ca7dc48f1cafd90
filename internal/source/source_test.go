package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPackage(t *testing.T) {
	spread := func(text, format string) string {
		var wide strings.Builder
		for _, char := range text {
			wide.WriteString(strings.Replace(format, "c", string(char), 1))
		}
		return wide.String()
	}
	for name, c := range map[string]struct{ text, want string }{
		"Plain.java":      {"package a.b;\nclass A {}", "a.b"},
		"Comments.java":   {"// package x;\r/* /* package y; */ package /**/ a .\r\n b_1;", "a.b_1"},
		"Annotated.java":  {`@a.B(v = ")\" package x;", c = ')', d = @D(1) /* ) */) @C package a;`, "a"},
		"Default.java":    {"import a.B;\n// package x;\nclass A { String s = \"package y;\"; }", ""},
		"Annotation.java": {"@interface packaged {}", ""},
		"Empty.java":      {"", ""},
		"Mark.java":       {"\ufeffpackage größe;", "größe"},
		"Little.java":     {"\xff\xfe" + spread("package a.b;", "c\x00"), "a.b"},
		"Big.java":        {"\xfe\xff" + spread("package a.b;", "\x00c"), "a.b"},
		"NoMark.java":     {spread("package a.b;", "c\x00"), "a.b"},
		"Latin.java":      {"/* \xa9 \x95\x5c*/ // \xe9\npackage caf\xe9;", "café"},
		"Escape.java":     {`package caf\u00e9;`, "café"},
		"Long.java":       {"package a;" + strings.Repeat(" class A {}", maxHeaderBytes/8), "a"},
		"Nested.kt":       {"/* /* */ package x */\npackage a.`in`.b\r\nimport c.D", "a.in.b"},
		"File.kts":        {"#!/bin/kotlin\n@file:JvmName(\"\"\"\\\"\"\")\n@file:[A B(\"]\")]\npackage a", "a"},
	} {
		dir := write(t, t.TempDir(), map[string]string{name: c.text})
		if got, err := Package(filepath.Join(dir, name)); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
	dir := write(t, t.TempDir(), map[string]string{
		"Far.java":    "/*" + strings.Repeat(" ", maxHeaderBytes) + "*/ package a;",
		"Broken.java": "package a.;",
	})
	for _, name := range []string{"Far.java", "Broken.java", "Gone.java", "."} {
		if got, err := Package(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s: got %q and no error", name, got)
		}
	}
}

func FuzzPackage(f *testing.F) {
	f.Add("@file:A(\"\\\"\", ')') /* */ package a.`b`.\\u0041", true)
	f.Fuzz(func(t *testing.T, text string, kotlin bool) {
		text = decode("A.java", []byte(text))
		if name, _ := (&lexer{rest: text, kotlin: kotlin}).packageName(); name != "" && !strings.Contains(text, "package") {
			t.Errorf("invented the package %q", name)
		}
	})
}

func project(t *testing.T) string {
	return write(t, t.TempDir(), map[string]string{
		"one/pom.xml":                                  "",
		"one/src/main/java/demo/Vals.java":             "package demo;",
		"one/mod/src/main/java/demo/Order.java":        "package demo;",
		"one/mod/src/main/java/other/demo/Line.java":   "package other.demo;",
		"one/mod/src/main/java/demo/target/Aim.java":   "package demo.target;",
		"one/mod/src/main/groovy/demo/Job.groovy":      "",
		"one/mod/build/resources/demo/Copy.java":       "package demo;",
		"one/target/classes/demo/Order.java":           "package demo;",
		"one/target/generated-sources/x/demo/Gen.java": "package demo;",
		"one/node_modules/x/demo/Copy.java":            "package demo;",
		"one/.git/demo/Copy.java":                      "package demo;",
		"one/Order.java":                               "package demo;",
		"one/Flat.kt":                                  "package demo.flat",
		"one/demo/Liar.java":                           "package other;",
		"two/demo/Order.java":                          "package demo;",
		"two/demo/BackOrder.java":                      "package demo;",
		"two/Main.java":                                "class Main {}",
		"outside.txt":                                  "",
	})
}

func TestFind(t *testing.T) {
	dir := project(t)
	finder := NewFinder(filepath.Join(dir, "gone"), filepath.Join(dir, "one"), filepath.Join(dir, "two"))
	var callers sync.WaitGroup
	for relative, want := range map[string]string{
		"demo/Vals.java":       "one/src/main/java/demo/Vals.java",
		"demo/Order.java":      "one/mod/src/main/java/demo/Order.java",
		"demo/target/Aim.java": "one/mod/src/main/java/demo/target/Aim.java",
		"demo/Gen.java":        "one/target/generated-sources/x/demo/Gen.java",
		"demo/Job.groovy":      "one/mod/src/main/groovy/demo/Job.groovy",
		"demo/flat/Flat.kt":    "one/Flat.kt",
		"Main.java":            "two/Main.java",
		"Order.java":           "",
		"demo/Line.java":       "",
		"demo/Liar.java":       "",
		"demo/Copy.java":       "",
		"other/Job.groovy":     "",
		"../outside.txt":       "",
		"":                     "",
	} {
		callers.Go(func() {
			if got := finder.Find(relative); (got != nil) != (want != "") || got != nil && got[0] != filepath.Join(dir, want) {
				t.Errorf("Find(%q) = %q; want %q first", relative, got, want)
			}
		})
	}
	callers.Wait()
}

func TestMatch(t *testing.T) {
	dir := project(t)
	finder := NewFinder(filepath.Join(dir, "two"), dir)
	for name, want := range map[string][]string{
		"Order.java":                        {"two/demo/Order.java", "one/Order.java", "one/mod/src/main/java/demo/Order.java"},
		"./java/demo/Order.java":            {"one/mod/src/main/java/demo/Order.java"},
		filepath.Join(dir, "two/Main.java"): {"two/Main.java"},
		"emo/Order.java":                    nil,
		"demo":                              nil,
		"":                                  nil,
	} {
		for i := range want {
			want[i] = filepath.Join(dir, want[i])
		}
		if got := finder.Match(name); !slices.Equal(got, want) {
			t.Errorf("Match(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestMissRefreshesAfterARest(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	finder := NewFinder(dir)
	finder.now = func() time.Time { return now }
	check := func(when string, want bool) {
		t.Helper()
		if ok := finder.Find("demo/New.java") != nil; ok != want {
			t.Errorf("%s: found = %v", when, ok)
		}
	}
	check("before it exists", false)
	write(t, dir, map[string]string{"deep/New.java": "package demo;"})
	check("straight after a walk", false)
	now = now.Add(minRest)
	check("after the rest", true)
	write(t, dir, map[string]string{"deep/New.java": "package moved;"})
	check("once it declares another package", false)
}
