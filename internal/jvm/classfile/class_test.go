package classfile

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// poolOffset is where the constants start in a class file, after their count.
const poolOffset = 10

func shapes(t testing.TB, jdk jvmtest.JDK) (jvmtest.Fixture, []byte) {
	t.Helper()
	fixture := jvmtest.Compile(t, jdk, "classfiles/shapes")
	data, err := os.ReadFile(filepath.Join(fixture.Classes, "demo", "Shapes.class"))
	if err != nil {
		t.Fatal(err)
	}
	return fixture, data
}

func TestParseWhatJavacWrites(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture, data := shapes(t, jdk)
		class, err := Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		if class.Name != "demo.Shapes" || class.Super != "java.lang.Thread" || class.SourceFile != "Shapes.java" {
			t.Errorf("got %s extends %s in %s", class.Name, class.Super, class.SourceFile)
		}
		wantFields := []Field{
			{"BIG", "J", 0x18}, {"PI", "D", 0x18}, {"HALF", "F", 0x18}, {"MILLION", "I", 0x18},
			{"größe", "I", 0x02}, {"𝒳", "Ljava/lang/String;", 0},
		}
		if diff := cmp.Diff(wantFields, class.Fields); diff != "" {
			t.Errorf("fields (-want +got):\n%s", diff)
		}
		methods := map[string]Method{}
		for _, method := range class.Methods {
			methods[method.Name] = method
		}
		for name, marker := range map[string]string{"size": "getter", "describe": "first", "lambda$describe$0": "lambda"} {
			if want := (Line{0, fixture.Line(t, marker)}); !slices.Contains(methods[name].Lines, want) {
				t.Errorf("%s has lines %v, without %v", name, methods[name].Lines, want)
			}
		}
		if diff := cmp.Diff(Method{Name: "draw", Descriptor: "()V", Flags: 0x400}, methods["draw"]); diff != "" {
			t.Errorf("draw (-want +got):\n%s", diff)
		}

		count := int(binary.BigEndian.Uint16(data[poolOffset-2:]))
		pool, err := ParsePool(count, data[poolOffset:])
		if err != nil {
			t.Fatal(err)
		}
		getfield := int(binary.BigEndian.Uint16(methods["size"].Code[2:])) // after aload_0 and the opcode
		members := map[string]int{}
		for index := -1; index <= count; index++ {
			if class, name, descriptor, ok := pool.Member(index); ok {
				members[class+" "+name+" "+descriptor] = index
			}
		}
		if members["demo.Shapes größe I"] != getfield || members["java.util.List size ()I"] == 0 || members["java.lang.Thread <init> ()V"] == 0 {
			t.Errorf("the getter reads %d; members: %v", getfield, members)
		}
		names := pool.ClassNames()
		if !slices.Contains(names, "demo.Shapes$Inner") || !slices.Contains(names, "java.lang.StringBuilder") ||
			slices.Contains(names, "I") || strings.ContainsAny(strings.Join(names, ""), "[/;") {
			t.Errorf("class names: %q", names)
		}

		for size := range data {
			if _, err := Parse(data[:size]); err == nil {
				t.Fatalf("no error for the first %d of %d bytes", size, len(data))
			}
		}
	})
}

// javac writes no SourceDebugExtension.
func TestSourceDebugExtension(t *testing.T) {
	class, err := Parse([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\x00\x04" +
		"\x01\x00\x01A" + "\x07\x00\x01" + "\x01\x00\x14SourceDebugExtension" +
		"\x00\x00\x00\x02\x00\x00" + "\x00\x00\x00\x00\x00\x00" + "\x00\x01\x00\x03\x00\x00\x00\x05SMAP\n"))
	if err != nil || class.SourceDebugExtension != "SMAP\n" || class.Super != "" {
		t.Errorf("got %+v, %v", class, err)
	}
}

func TestBadPools(t *testing.T) {
	for count, data := range map[int]string{-1: "", 1 << 20: "", 2: "\x02", 3: "\x01\x00\x00"} {
		if _, err := ParsePool(count, []byte(data)); err == nil {
			t.Errorf("no error for %d, %q", count, data)
		}
	}
}

func TestDecodeText(t *testing.T) {
	for encoded, want := range map[string]string{
		"a\xc0\x80é":               "a\x00é",
		"\xed\xa0\xbd\xed\xb8\x80": "😀",
		"\xed\xa0\xbdx\xff\xc0":    "\ufffdx\ufffd\ufffd",
	} {
		if got := decodeText([]byte(encoded)); got != want {
			t.Errorf("%q: got %q, want %q", encoded, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	_, data := shapes(f, jvmtest.Default(f))
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		class, classErr := Parse(data)
		if len(data) < poolOffset {
			return
		}
		count := int(binary.BigEndian.Uint16(data[poolOffset-2:]))
		pool, err := ParsePool(count, data[poolOffset:])
		if classErr == nil && err != nil {
			t.Errorf("%s parsed, but not its pool: %v", class.Name, err)
		}
		pool.ClassNames()
		for index := range count {
			pool.Member(index)
		}
	})
}
