package smap

import (
	"strings"
	"testing"
)

const sample = `SMAP
Main.kt
Kotlin
*S Kotlin
*F
+ 1 Main.kt
app/MainKt
+ 2 My Tools.kt
ToolsKt
+ 3 fake.kt
kotlin/jvm/internal/FakeKt
*L
1#1,20:1
4#2,2:21
9:23
1#3:24
*E
*S KotlinDebug
*F
+ 1 Main.kt
app/MainKt
*L
7#1:21,3
-1#1:24
*E
`

func TestMap(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		m, err := Parse(strings.ReplaceAll(sample, "\n", ending))
		if err != nil {
			t.Fatal(err)
		}
		for number, want := range map[int]struct {
			body, call Position
			inlined    bool
		}{
			20: {body: Position{"app/Main.kt", 20}},
			22: {Position{"My Tools.kt", 5}, Position{"app/Main.kt", 7}, true},
			23: {Position{"My Tools.kt", 9}, Position{"app/Main.kt", 7}, true},
			24: {inlined: true},
			25: {inlined: true},
		} {
			body, ok := m.Body(number)
			if ok != (want.body != Position{}) || ok && body != want.body {
				t.Errorf("Body(%d) = %v, %v; want %v", number, body, ok, want.body)
			}
			if call, ok := m.Call(number); ok != (want.call != Position{}) || ok && call != want.call || m.Inlined(number) != want.inlined {
				t.Errorf("%d: called at %v, inlined %v; want %+v", number, call, m.Inlined(number), want)
			}
		}
	}
}

func TestBadMaps(t *testing.T) {
	for name, text := range map[string]string{
		"empty":        "",
		"no header":    strings.TrimPrefix(sample, "SMAP"),
		"unknown file": strings.Replace(sample, "4#2", "4#9", 1),
		"huge number":  strings.Replace(sample, "9:23", "9:99999999999999999999", 1),
		"bad line":     strings.Replace(sample, "9:23", "9-23", 1),
		"bad file":     strings.Replace(sample, "+ 3 fake.kt", "fake.kt", 1),
		"too long":     sample + strings.Repeat("\n", maxBytes),
	} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, 22)
	f.Add(strings.Replace(sample, "9:23", "9,3:23,0", 1), 23)
	f.Fuzz(func(t *testing.T, text string, number int) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		at, ok := m.Body(number)
		if ok && (at.Line < 0 || !m.Has(func(source string) bool { return source == at.Source })) {
			t.Errorf("invented %+v", at)
		}
		if ok && !m.Inlined(number) && at.Source != m.Own() {
			t.Errorf("%+v is not inlined, and not in %s", at, m.Own())
		}
		if call, ok := m.Call(number); ok && (call.Line < 0 || call.Source == "") {
			t.Errorf("invented the call %+v", call)
		}
	})
}
