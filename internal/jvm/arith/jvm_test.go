package arith

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

var kinds = []Kind{Boolean, Byte, Short, Char, Int, Long, Float, Double}

// operation is Java statements over the variables a and b that pass a result to show, and our answer to them.
type operation struct {
	java  string
	a, b  Kind // b is zero when unused
	apply func(a, b Value) (Value, error)
}

func operations() []operation {
	var all []operation
	for _, a := range kinds {
		for _, op := range strings.Fields("+ - ~ ! ++ --") {
			all = append(all, operation{"show(" + op + "a);", a, 0, func(a, _ Value) (Value, error) { return Unary(op, a) }})
		}
		for _, b := range kinds {
			all = append(all,
				operation{fmt.Sprintf("show((%s) a);", b), a, 0, func(a, _ Value) (Value, error) { return Cast(a, b) }},
				operation{fmt.Sprintf("%s v = a; show(v);", b), a, 0, func(a, _ Value) (Value, error) { return Assign(a, b, false) }})
			for _, op := range strings.Fields("+ - * / % << >> >>> & | ^ && || == != < <= > >=") {
				all = append(all, operation{"show(a " + op + " b);", a, b, func(a, b Value) (Value, error) { return Binary(op, a, b) }})
			}
			for _, op := range []string{"*", ">>>"} {
				all = append(all, operation{"show(a " + op + "= b);", a, b, func(a, b Value) (Value, error) { return Compound(op, a, b) }})
			}
			if kind, ok := ConditionalKind(a, b, Value{}, Value{}); ok {
				all = append(all, operation{"show(yes ? a : b);", a, b, func(a, _ Value) (Value, error) { return Cast(a, kind) }})
			}
		}
		all = append(all, withConstants(a)...)
	}
	return all
}

func withConstants(a Kind) []operation {
	var all []operation
	for _, n := range []int64{-32769, -129, -128, -1, 0, 127, 128, 32767, 32768, 65535, 65536} {
		for _, kind := range []Kind{Byte, Short, Char, Int, Long} {
			constant, text := OfBits(kind, uint64(n)), fmt.Sprintf("(%s) %d", kind, n)
			all = append(all, operation{"show(a = " + text + ");", a, 0, func(_, _ Value) (Value, error) { return Assign(constant, a, true) }})
			if result, ok := ConditionalKind(a, kind, Value{}, constant); ok {
				all = append(all, operation{"show(yes ? a : " + text + ");", a, 0, func(a, _ Value) (Value, error) { return Cast(a, result) }})
			}
			if result, ok := ConditionalKind(kind, a, constant, Value{}); ok {
				all = append(all, operation{"show(!yes ? " + text + " : a);", a, 0, func(a, _ Value) (Value, error) { return Cast(a, result) }})
			}
		}
	}
	return all
}

func (o operation) typeError() error {
	_, err := o.apply(OfBits(o.a, 1), OfBits(o.b, 1))
	return err
}

func (o operation) String() string { return fmt.Sprintf("%s (a is %s, b is %s)", o.java, o.a, o.b) }

// method is the operation as one line of Java.
func (o operation) method(i int) string {
	return fmt.Sprintf("static void op%d(%s a, %s b) { %s }\n", i, o.a, max(o.b, Boolean), o.java)
}

// operands returns the edge cases of each kind, and a few values by chance.
func operands(random *rand.Rand) map[Kind][]Value {
	values := map[Kind][]Value{
		0:       {OfBool(false)},
		Boolean: {OfBool(false), OfBool(true)},
		Byte:    {OfByte(0), OfByte(-1), OfByte(33), OfByte(math.MinInt8), OfByte(math.MaxInt8)},
		Short:   {OfShort(0), OfShort(-1), OfShort(math.MinInt16), OfShort(math.MaxInt16)},
		Char:    {OfChar(0), OfChar('A'), OfChar(0xd800), OfChar(0xffff)},
		Int:     {OfInt(0), OfInt(-1), OfInt(32), OfInt(1<<24 + 1), OfInt(math.MinInt32), OfInt(math.MaxInt32)},
		Long: {OfLong(0), OfLong(-1), OfLong(64), OfLong(1<<53 + 1), OfLong(math.MinInt64), OfLong(math.MaxInt64),
			OfLong(1<<60 + 1<<36 + 1)}, // becomes the wrong float if it is rounded twice
	}
	for _, f := range []float64{0, math.Copysign(0, -1), 0.1, -2.5, 1 << 24, 1 << 31, 1 << 63, -1e19, math.MaxFloat32,
		math.SmallestNonzeroFloat32, math.Inf(1), math.Inf(-1), math.NaN()} {
		values[Float] = append(values[Float], OfFloat(float32(f)))
		values[Double] = append(values[Double], OfDouble(f))
	}
	values[Double] = append(values[Double], OfDouble(math.MaxFloat64), OfDouble(math.SmallestNonzeroFloat64))
	for _, kind := range kinds[1:] {
		values[kind] = append(values[kind], OfBits(kind, random.Uint64()), convert(OfDouble(random.NormFloat64()*1000), kind))
	}
	return values
}

// printable returns values whose text is hard to get right.
func printable(random *rand.Rand) []Value {
	var values []Value
	add := func(f float64) {
		for _, v := range []Value{OfDouble(f), OfFloat(float32(f))} {
			values = append(values, v, OfBits(v.kind, v.bits+1), OfBits(v.kind, v.bits-1))
		}
	}
	for exponent := -1074; exponent < 1024; exponent++ {
		add(math.Ldexp(1, exponent))
	}
	for exponent := -323; exponent < 309; exponent++ {
		add(math.Pow10(exponent))
		add(2 * math.Pow10(exponent))
	}
	for i := range uint64(3000) {
		values = append(values, OfBits(Double, i), OfBits(Float, i), OfBits(Double, random.Uint64()), OfBits(Float, random.Uint64()))
		add(float64(random.IntN(1<<24)) / float64(int(1)<<random.IntN(30)))
	}
	return values
}

// harness reads lines of "method bitsOfA bitsOfB" and prints for each the kind and bits of the result, or its text.
const harness = `import java.io.*;
import java.lang.reflect.*;
import java.util.*;
public class Ops {
static boolean yes = true;
static StringBuilder out = new StringBuilder();
static void line(String text) { out.append(text).append('\n'); }
static void show(boolean v) { line("boolean " + (v ? 1 : 0)); }
static void show(byte v) { line("byte " + v); }
static void show(short v) { line("short " + v); }
static void show(char v) { line("char " + (int) v); }
static void show(int v) { line("int " + v); }
static void show(long v) { line("long " + v); }
static void show(float v) { line(v != v ? "float NaN" : "float " + (Float.floatToIntBits(v) & 0xffffffffL)); }
static void show(double v) { line(v != v ? "double NaN" : "double " + Double.doubleToLongBits(v)); }
static void floatText(float a, boolean b) { line(String.valueOf(a)); }
static void doubleText(double a, boolean b) { line(String.valueOf(a)); }
static Object decode(Class<?> type, String text) {
  long bits = Long.parseLong(text);
  if (type == boolean.class) return bits != 0;
  if (type == byte.class) return (byte) bits;
  if (type == short.class) return (short) bits;
  if (type == char.class) return (char) bits;
  if (type == int.class) return (int) bits;
  if (type == long.class) return bits;
  if (type == float.class) return Float.intBitsToFloat((int) bits);
  return Double.longBitsToDouble(bits);
}
public static void main(String[] args) throws Exception {
  Map<String, Method> methods = new HashMap<>();
  for (Method m : Ops.class.getDeclaredMethods()) methods.put(m.getName(), m);
  BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
  for (String request; (request = in.readLine()) != null; ) {
    String[] words = request.split(" ");
    Method m = methods.get(words[0]);
    Class<?>[] types = m.getParameterTypes();
    try {
      m.invoke(null, decode(types[0], words[1]), decode(types[1], words[2]));
    } catch (InvocationTargetException e) {
      line(e.getCause().toString());
    }
  }
  System.out.print(out);
}
`

func shown(v Value, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case v.Kind().IsFloating() && math.IsNaN(v.Float64()):
		return v.Kind().String() + " NaN"
	default:
		return v.Kind().String() + " " + strconv.FormatInt(int64(v.Bits()), 10)
	}
}

func writeOps(t *testing.T, methods string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "Ops.java"), []byte(harness+methods+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestResultsMatchTheJVM(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 17))
	values, texts := operands(random), printable(random)
	type result struct {
		op   *operation
		a, b Value
		ours string
	}
	var results []result
	var methods, input strings.Builder
	for i, op := range operations() {
		if op.typeError() != nil {
			continue
		}
		methods.WriteString(op.method(i))
		for _, a := range values[op.a] {
			for _, b := range values[op.b] {
				fmt.Fprintf(&input, "op%d %d %d\n", i, int64(a.Bits()), int64(b.Bits()))
				results = append(results, result{&op, a, b, shown(op.apply(a, b))})
			}
		}
	}
	for _, v := range texts {
		fmt.Fprintf(&input, "%sText %d 0\n", v.Kind(), int64(v.Bits()))
	}
	t.Logf("%d results, %d texts", len(results), len(texts))

	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		fixture := jvmtest.Compile(t, jdk, writeOps(t, methods.String()))
		java := exec.CommandContext(t.Context(), jdk.Tool("java"), append(jvmtest.QuickStart(), "-cp", fixture.Classes, "Ops")...)
		java.Stdin, java.Stderr = strings.NewReader(input.String()), t.Output()
		output, err := java.Output()
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		if err != nil || len(lines) != len(results)+len(texts) {
			t.Fatalf("java gave %d of %d lines: %v", len(lines), len(results)+len(texts), err)
		}
		for i, r := range results {
			if r.ours != lines[i] {
				t.Fatalf("%s with a=%q, b=%q: got %s, the JVM gives %s", r.op, r.a, r.b, r.ours, lines[i])
			}
		}
		for i, theirs := range lines[len(results):] {
			if v := texts[i]; v.String() != theirs && (jdk.Release >= 19 || !sameNumber(v, theirs)) {
				t.Errorf("%s %#x prints as %s, on the JVM as %s", v.Kind(), v.Bits(), v, theirs)
			}
		}
	})
}

// sameNumber allows for JDKs before 19, which do not always print the shortest or the nearest digits.
func sameNumber(v Value, theirs string) bool {
	size := map[Kind]int{Float: 32, Double: 64}[v.Kind()]
	a, errA := strconv.ParseFloat(v.String(), size)
	b, errB := strconv.ParseFloat(theirs, size)
	return errA == nil && errB == nil && math.Float64bits(a) == math.Float64bits(b)
}

// What we accept is compiled by the test above, so the two together pin the type rules.
func TestJavacRefusesWhatWeRefuse(t *testing.T) {
	var refused []operation
	var methods strings.Builder
	for i, op := range operations() {
		if op.typeError() != nil {
			refused = append(refused, op)
			methods.WriteString(op.method(i))
		}
	}
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		javac := exec.CommandContext(t.Context(), jdk.Tool("javac"),
			"-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", "-Xmaxerrs", "9999", "Ops.java")
		javac.Dir = writeOps(t, methods.String())
		output, err := javac.CombinedOutput()
		messages := map[string]string{}
		for _, match := range regexp.MustCompile(`Ops\.java:(\d+): error: ([^\r\n]*)`).FindAllStringSubmatch(string(output), -1) {
			messages[match[1]] = match[2]
		}
		if len(messages) != len(refused) {
			t.Errorf("javac refused %d lines, we refuse %d: %v", len(messages), len(refused), err)
		}
		for i, op := range refused {
			ours, theirs := op.typeError().Error(), messages[strconv.Itoa(strings.Count(harness, "\n")+1+i)]
			// For == and != the words differ between releases, and javac 8 calls unary plus '+++'.
			sameWords := jdk.Release == 8 || strings.HasPrefix(ours, theirs) || strings.HasPrefix(ours, "incomparable types")
			if theirs == "" || !sameWords {
				t.Fatalf("%s: we say %q, javac says %q", op, ours, theirs)
			}
		}
	})
}
