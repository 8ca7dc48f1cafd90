package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

var sources = filepath.Join(jvmtest.Root(), "testdata", "demo")

func TestBothClientsShowTheBug(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		var out strings.Builder
		if err := run(t.Context(), &out, jvmtest.Binary(t), rig.JDK(jdk.Home), sources, daptest.CheckSchema(t)); err != nil {
			t.Fatalf("%v\n%s", err, &out)
		}
		for _, want := range []string{"Total: 11400 cents", `item.name="atlas"`, `the key is " books"`, "instead of 9900"} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("%s is missing from:\n%s", want, &out)
			}
		}
	})
}

func TestFailsOnceTheBugIsFixed(t *testing.T) {
	jdk, fixed := jvmtest.Default(t), t.TempDir()
	if err := os.CopyFS(fixed, os.DirFS(sources)); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(fixed, "shop", "Promotions.java")
	text, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, bytes.Replace(text, []byte("parts[0]"), []byte("parts[0].trim()"), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	err = run(t.Context(), io.Discard, jvmtest.Binary(t), rig.JDK(jdk.Home), fixed, daptest.CheckSchema(t))
	if err == nil || !strings.Contains(err.Error(), "show no bug") {
		t.Errorf("got %v", err)
	}
}
