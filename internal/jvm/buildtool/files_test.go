package buildtool

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestPOMsAsPeopleSaveThem(t *testing.T) {
	const body = "<project>\r\n<artifactId>\r\n shop\r\n</artifactId><modules><module>parts\\größe</module></modules></project>"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, c := range []struct {
		declared string
		encoding encoding.Encoding
	}{{"UTF-8", unicode.UTF8}, {"UTF-8", unicode.UTF8BOM}, {"UTF-16", utf16}, {"UTF-8", utf16}, {"ISO-8859-1", charmap.ISO8859_1}} {
		dir := t.TempDir()
		saved, _ := c.encoding.NewEncoder().String(`<?xml version="1.0" encoding="` + c.declared + `"?>` + body)
		if err := os.WriteFile(filepath.Join(dir, pomName), []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if root := reactorRoot(filepath.Join(dir, "parts", "größe")); root != dir || readPOM(filepath.Join(dir, pomName)).ArtifactID != "shop" {
			t.Errorf("%v, declared as %s, is misread", c.encoding, c.declared)
		}
	}
}

func TestAWrapperWithWindowsLineEnds(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows runs gradlew.bat")
	}
	for ending, refused := range map[string]bool{"\n": false, "\r\n": true} {
		_, err := instrument(t, "./gradlew|run", map[string]string{"gradlew": "#!/bin/sh" + ending})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "CRLF") {
			t.Errorf("%q: %v", ending, err)
		}
	}
}
