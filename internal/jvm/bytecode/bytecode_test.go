package bytecode_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvm/bytecode"
	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestInstructionsStartWhereJavapSays(t *testing.T) {
	jdk := jvmtest.Default(t)
	files, err := filepath.Glob(filepath.Join(jvmtest.Compile(t, jdk, "debugging").Classes, "shop", "*.class"))
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	listing, err := exec.Command(jdk.Tool("javap"), append([]string{"-c", "-p"}, files...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var got, want []int64
	for _, match := range regexp.MustCompile(`(?m)^ +(\d+): [a-z]`).FindAllSubmatch(listing, -1) {
		index, _ := strconv.ParseInt(string(match[1]), 10, 64)
		want = append(want, index)
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		class, err := classfile.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, method := range class.Methods {
			for instruction := range bytecode.Instructions(method.Code) {
				got = append(got, instruction.Index)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("instructions start at\n%v, want\n%v", got, want)
	}
}

func FuzzInstructions(f *testing.F) {
	f.Add([]byte{0xc4, 0x84, 0, 1, 0, 1, 0xaa, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0x7f, 0, 0, 0, 0xb6, 0})
	f.Fuzz(func(t *testing.T, code []byte) {
		next := int64(0)
		for instruction := range bytecode.Instructions(code) {
			if instruction.Callee(); instruction.Index != next {
				t.Fatalf("an instruction starts at %d, not %d", instruction.Index, next)
			}
			next += int64(len(instruction.Bytes))
		}
	})
}
