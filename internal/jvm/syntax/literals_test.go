package syntax

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

var literals = strings.Fields(`
	0 00 0_7 017 1__000 2147483647 -2147483648 0x7fff_ffff 0xFFFFFFFF 0X80000000 037777777777 0b101 0B1000_0000L 0xfd 0x1e
	0l 2147483648L 9223372036854775807L -9223372036854775808L 0xffffffffffffffffL 01777777777777777777777L
	1. .5 1.e2 1e1_0 1E-5 1e+5d 09.5 09f 08e1 1f 1D 0.0e999 0.1f 1.00000017881393421514957253748434595763683319091796875001f
	4.9e-324 2.5e-324 1.7976931348623157e308 1.4e-45f 3.4028235e38f 0x1p3 0x.8P-1f 0x1.p1d 0x1.fffffffffffffp1023 0x1p-1074 0x0p0
	'a' 'é' '"' '\'' '\\' '\0' '\377' '\u0041' '\uuu0041' '\ud800' '\b' '\u005cn'
	"" "'" "\t\n\f\r\"" "\400\18\0000" "😀" "\ud83d\ude00" "\ude00\ud83d" "\\u0041" "\\\u0041" "/*//" \u0022a\u0022 1\u0030`)

var textBlocks = []string{
	"\"\"\"\n\"\"\"",
	"\"\"\" \t\n    a\n      b  \n\n  \n    \"\"\"",
	"\"\"\"\n    a\n  \"\"\"",
	"\"\"\"\n  a\n      \"\"\"",
	"\"\"\"\r\n  a\r\n   b\r  c \"\"\"",
	"\"\"\"\n  a \\\n   b\\s \n  \\\n  \\tc\\040\\n\"\"\"",
	"\"\"\"\n\t\"a\"\" \\\"\"\" \\\\\n\t😀\u2003\n\t\u00a0\"\"\"",
}

var badLiterals = strings.Fields(`
	2147483648 -(2147483648) 1-2147483648 -2147483649 0x100000000 040000000000 9223372036854775808L 0x10000000000000000L
	08 0b2 0b 0x 0x_1 1_ 1_.0 1._0 1e 1e_1 1.0L 1x 0x1.8 0x.p1 0b1f 1e309 2e-324 3.5e38f 1e-46f 0x1p1024 0x1p-1076
	'' 'ab' 'a '\400' "\8" "a "\u000a" """a"""`)

const printLiterals = `public class Literals {
	static void show(char v) { System.out.println("char " + (int) v); }
	static void show(int v) { System.out.println("int " + v); }
	static void show(long v) { System.out.println("long " + v); }
	static void show(float v) { System.out.println("float " + Double.doubleToLongBits(v)); }
	static void show(double v) { System.out.println("double " + Double.doubleToLongBits(v)); }
	static void show(String v) { System.out.println(java.util.Arrays.toString(v.chars().toArray()).replace(",", "")); }
	public static void main(String[] args) { show(%s); }
}`

func asJavaShows(e *Literal) string {
	switch e.Kind {
	case StringLiteral:
		return fmt.Sprint(e.UTF16)
	case FloatLiteral:
		return fmt.Sprint("float ", int64(math.Float64bits(e.Float)))
	case DoubleLiteral:
		return fmt.Sprint("double ", int64(math.Float64bits(e.Float)))
	default:
		return fmt.Sprint(map[LiteralKind]string{CharLiteral: "char ", IntLiteral: "int ", LongLiteral: "long "}[e.Kind], e.Int)
	}
}

func write(t *testing.T, folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLiteralsMatchJavac(t *testing.T) {
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		texts := literals
		if jdk.Release >= 15 {
			texts = slices.Concat(literals, textBlocks)
		}
		folder := t.TempDir()
		write(t, folder, "Literals.java", fmt.Sprintf(printLiterals, strings.Join(texts, ");\nshow(")))
		args := append(jvmtest.QuickStart(), "-cp", jvmtest.Compile(t, jdk, folder).Classes, "Literals")
		output, err := exec.CommandContext(t.Context(), jdk.Tool("java"), args...).Output()
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		if err != nil || len(lines) != len(texts) {
			t.Fatalf("java: %v\n%s", err, output)
		}
		for i, text := range texts {
			if got, want := asJavaShows(mustParse(t, text).(*Literal)), strings.TrimSpace(lines[i]); got != want {
				t.Errorf("%q: got %s, javac gives %s", text, got, want)
			}
		}
	})
}

func TestBadLiteralsAreRefusedAsByJavac(t *testing.T) {
	javac := exec.CommandContext(t.Context(), jvmtest.Default(t).Tool("javac"), "-J-XX:TieredStopAtLevel=1", "-Xmaxerrs", "999")
	javac.Dir = t.TempDir()
	file := func(i int) string { return fmt.Sprintf("Bad%d.java", i) }
	for i, text := range badLiterals {
		write(t, javac.Dir, file(i), fmt.Sprintf("class Bad%d { Object o = %s\n; }", i, text))
		javac.Args = append(javac.Args, file(i))
	}
	output, javacErr := javac.CombinedOutput()
	for i, text := range badLiterals {
		if e, err := Parse(text); err == nil {
			t.Errorf("%s parsed as %s", text, show(e))
		}
		if !strings.Contains(string(output), file(i)+":") {
			t.Errorf("javac did not refuse %s: %v", text, javacErr)
		}
	}
}
